"""Keep friction from adding energy in a bounce.

A bounce off a corner can reverse the slip there. Friction stops the slip that the solve ends with,
so it then pushes along the one that the bodies came with: for an impulse P, and slips u before and
v after, it does the work P (u + v) / 2 > 0. Where that has happened, the solve goes on with
friction aiming at v = -e u instead of 0, as the normal does.
"""

import numpy as np

from .._base.checks import Rows
from .._munk import contact_graph, manifolds, table
from .._munk.layout import Ids, ids_of

_NEGLIGIBLE = 1e-3  # of the normal force


class RoughBounces:
    """The manifolds that bounce with friction in one solve. Make it in the hook, before gravity."""

    def __init__(self, places: Rows, listed: Ids) -> None:
        self._places = places
        self._ids = ids = listed[places]
        self._firsts = ids_of(manifolds.first_point.get(ids))
        rows = contact_graph.ends_of(ids)
        velocities = table.linvel[rows] + 1j * table.angvel[rows] * contact_graph.arms_of(
            self._firsts
        )
        self._tangents = manifolds.normal.get(ids) * 1j
        slips = velocities[1] - velocities[0] + manifolds.surface_velocity.get(ids)
        self._slips = (slips * self._tangents.conj()).real

    def aim_friction(self) -> Rows:
        """After the solve. Return the places of those whose friction has a new aim."""
        ids, firsts = self._ids, self._firsts
        lasts = firsts + (manifolds.point_count.get(ids) - 1) * manifolds.POINT_WORDS
        forces = manifolds.forces_both_ways.get(firsts) + manifolds.forces_both_ways.get(lasts)
        pushing = forces.imag * np.sign(self._slips) > _NEGLIGIBLE * forces.real
        rough: Rows = self._places[pushing]
        if len(ids := ids[pushing]):
            aims = (self._tangents * self._slips)[pushing] * manifolds.restitution.get(ids).clip(
                0, 1
            )
            manifolds.surface_velocity.set(ids, manifolds.surface_velocity.get(ids) + aims)
        return rough
