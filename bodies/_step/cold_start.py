"""Drop the warm start of bodies whose latest forces say nothing about the next.

That goes for one that was teleported, locked or given another mass. It also goes for one that a
sweep holds still: the solver takes it to have moved, so its forces would grow without end.
"""

import numpy as np

from .._base.checks import Rows
from .._joints.active import ActiveLinks
from .._joints.links import CARRIED, Links
from .._munk import constraints, manifolds
from .._munk.manifolds import Manifolds


def start_contacts_cold(rows: Rows, found: Manifolds) -> None:
    """Runs in the hook."""
    if found.any:
        chosen = np.isin(found.rows(), rows).any(axis=0)
        manifolds.forces_both_ways.set(found.points[chosen.take(found.owners)], 0j)


def start_joints_cold(rows: Rows, links: Links, active: ActiveLinks) -> None:
    chosen = np.isin(active.ends, rows).any(axis=0)
    constraints.force.set(active.ids[chosen.take(active.link_of)], 0.0)
    for name in (*CARRIED, "soft_forces"):
        links.table[name][active.slots[chosen]] = 0
