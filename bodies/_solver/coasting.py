"""Find the bodies that nothing would ever stop. They must not sleep, however slowly they move.

Damping brakes an island, and so does friction against what cannot move, in a contact or a joint.
Friction within an island only makes it move as one.
"""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from .._base.tuning import COASTING_SPEED
from .._joints.links import DAMPING, MOTOR_FORCE, Links, read_tags
from .._munk import manifolds, table
from .._munk.island_graph import IslandGraph

_SLIPPERY = 1e-20  # the engine's stand-in for no friction is less than this


def are_coasting(graph: IslandGraph, links: Links, unit: float) -> NDArray[np.bool_]:
    """For each of the graph's bodies, as of the latest solve."""
    rows, island_of, count = graph.bodies, graph.of_node[1:], len(graph.of_node)

    def anywhere(islands: Rows) -> NDArray[np.bool_]:
        truths: NDArray[np.bool_] = np.bincount(islands, None, count)[island_of] > 0
        return truths

    ends = np.concatenate([graph.contact_ends, graph.row_ends], axis=1)
    islands, is_outer = graph.of_node[ends.max(axis=0)], ends.min(axis=0) == 0
    rubs = np.concatenate([_contacts_rub(graph), _joints_rub(graph, links)])
    linvels, masses = table.linvel[rows], table.mass[rows]
    is_sliding = np.abs(linvels) > COASTING_SPEED * unit
    is_turning = np.abs(table.angvel[rows]) > COASTING_SPEED
    drags, spin_drags = table.linear_damping[rows] > 0, table.angular_damping[rows] > 0

    momenta = np.zeros(count, complex)
    np.add.at(momenta, island_of, masses * linvels)
    totals: Floats = np.bincount(island_of, masses, count).astype(float)
    drifts = (np.abs(momenta) > totals * (COASTING_SPEED * unit))[island_of]
    as_one = drifts | (is_turning & ~anywhere(islands[is_outer]))
    moves = np.where(anywhere(islands[rubs]), as_one, is_sliding | is_turning)
    is_braked = anywhere(islands[rubs & is_outer]) | anywhere(island_of[drags | spin_drags])
    alone = (is_sliding & ~drags) | (is_turning & ~spin_drags)
    coasting: NDArray[np.bool_] = np.where(anywhere(islands), moves & ~is_braked, alone)
    return coasting


def _contacts_rub(graph: IslandGraph) -> NDArray[np.bool_]:
    is_loaded = manifolds.are_loaded(graph.contacts)
    rubs: NDArray[np.bool_] = is_loaded & (manifolds.friction.get(graph.contacts) > _SLIPPERY)
    return rubs


def _joints_rub(graph: IslandGraph, links: Links) -> NDArray[np.bool_]:
    """For each constraint, whether its joint has friction, a damper or a motor."""
    slots = read_tags(graph.rows)[0]
    entries, drives = links.table, links.drives[slots]
    resistance = entries["grip"][slots].sum(axis=1) + entries["spring"][slots, 1]
    rubs: NDArray[np.bool_] = resistance + drives[:, DAMPING] + drives[:, MOTOR_FORCE] > 0
    return rubs
