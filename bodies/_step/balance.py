"""Keep bodies awake while they are out of balance, however slow they are.

The engine looks at each body's speed alone. It would freeze a small pendulum in mid-swing, and a
still body in the moment that its support leaves. So ten times a second, each velocity is compared
with the one before: what damping does not explain comes from a net force. An island may sleep only
after two checks in a row have found none, and all its bodies share the lowest of their timers.
"""

import math

import numpy as np

from .._munk import islands, table
from .._munk.space import Space
from .._state.records import Piece
from .graph import IslandGraph

_PERIOD = 0.1  # seconds between checks
# The net force that is the solver's own error: this share of what a body's supports bear, and an
# acceleration in m/s². Like the iterations that it needs, that grows with the square of a pile.
_SHARE, _LEAST = 5e-4, 1e-4


def check_balance(space: Space[Piece], graph: IslandGraph, time: float, dt: float) -> None:
    """Runs at the end of a step that began at `time`."""
    if (time + dt / 2) // _PERIOD == (time + 1.5 * dt) // _PERIOD or space.sleep_time == math.inf:
        return
    rows, period = graph.bodies, max(_PERIOD, dt)
    timers = islands.timers(rows)
    if not np.count_nonzero(timers > space.sleep_time - 3.5 * period):
        return
    linvels, angvels = table.linvel[rows], table.angvel[rows]
    gains = linvels - table.checked_linvel[rows] * np.exp(table.linear_damping[rows] * -period)
    spins = angvels - table.checked_angvel[rows] * np.exp(table.angular_damping[rows] * -period)
    table.checked_linvel[rows], table.checked_angvel[rows] = linvels, angvels
    radii, island_of = table.reach[rows], graph.of_node[1:]
    changes = np.abs(gains) + np.abs(spins) * np.where(radii > 0, radii, space.unit)
    contacts = np.bincount(graph.of_edge[: len(graph.contacts)], None, len(graph.of_node))
    errors = np.abs(table.borne[rows]) * _SHARE + _LEAST * space.unit
    unbalanced = changes > errors * np.maximum(contacts[island_of], 1) ** 2 * period
    timers = np.where(unbalanced, np.minimum(timers, space.sleep_time - 2.5 * period), timers)
    lowest = np.full(len(graph.of_node), np.inf)
    np.minimum.at(lowest, island_of, timers)
    islands.set_timers(rows, np.maximum(lowest[island_of], 0))
