"""Keep islands awake while they are out of balance or coasting, however slow they are.

The engine looks at each body's speed alone. It would freeze a small pendulum in mid-swing, and a
still body in the moment that its support leaves. So each velocity is compared with that of the
check before: what damping does not explain comes from a net force. An island sleeps only after two
checks have found none, and its bodies share their lowest timer.
"""

import math

import numpy as np

from .._base.clock import Clock
from .._base.tuning import BALANCE_ERROR, BALANCE_ERROR_SHARE, BALANCE_PERIOD
from .._joints.links import Links
from .._model.part import Part, part
from .._munk import islands, table
from .coasting import are_coasting
from .iterations import Iterations


@part
class Balance(Part):
    """Checks at the end of some steps."""

    clock: Clock
    links: Links
    iterations: Iterations

    def check(self, dt: float) -> None:
        space, graph, time = self.space, self.iterations.graph, self.clock.time
        is_due = (time + dt / 2) // BALANCE_PERIOD != (time + 1.5 * dt) // BALANCE_PERIOD
        if not is_due or space.sleep_time == math.inf:
            return
        if graph.listed != (space.listed_constraints(), space.constraints_made):
            return  # a joint has broken since the solve, and its rows are gone
        rows, period = graph.bodies, max(BALANCE_PERIOD, dt)
        timers = islands.timers(rows)
        if not np.count_nonzero(timers > space.sleep_time - 3.5 * period):
            return
        linvels, angvels = table.linvel[rows], table.angvel[rows]
        gains = linvels - table.checked_linvel[rows] * np.exp(table.linear_damping[rows] * -period)
        spins = angvels - table.checked_angvel[rows] * np.exp(table.angular_damping[rows] * -period)
        table.checked_linvel[rows], table.checked_angvel[rows] = linvels, angvels
        radii, island_of = table.reach[rows], graph.of_node[1:]
        changes = np.abs(gains) + np.abs(spins) * np.where(radii > 0, radii, space.unit)
        contacts = np.bincount(graph.of_contact, None, len(graph.of_node))
        errors = (
            np.abs(table.constraint_accel[rows]) * BALANCE_ERROR_SHARE + BALANCE_ERROR * space.unit
        )
        unbalanced = changes > errors * np.maximum(contacts[island_of], 1) ** 2 * period
        unbalanced |= are_coasting(graph, self.links, space.unit)
        timers = np.where(unbalanced, np.minimum(timers, space.sleep_time - 2.5 * period), timers)
        lowest = np.full(len(graph.of_node), np.inf)
        np.minimum.at(lowest, island_of, timers)
        islands.set_timers(rows, np.maximum(lowest[island_of], 0))
