"""Geometric stiffness: keep a taut chain from swinging across faster than a solve can follow.

A tension T on an arm r resists a turn with the stiffness T r, and in a rope of length L it resists
a move across with T / L. A solve of dt is stable only while mass > stiffness * dt² / 4. So a link
that is too light for its tension gets the inertia 2 T r dt² for that solve, and a rope's ends get
a mass of 2 T dt² / L between them, which a damper row carries.

Inertia that was added since the solve before starts at rest, or it would bring energy with it.
"""

import numpy as np

from .._base.limits import MAX_MASS
from .._joints.active import ActiveLinks
from .._joints.links import ACROSS, Links
from .._munk import constraints, table
from .joint_rows import JointRows

_SAFETY = 2  # a quarter would be just stable, if a solve were exact
_TINY = 1e-200  # stands for zero where we divide


def note_closing_loads(links: Links, active: ActiveLinks) -> None:
    """Closing its gaps pulls on a chain too, and would make its links zigzag."""
    loads = constraints.force.get(active.ids) * constraints.direction.get(active.ids)
    sums = np.zeros(len(active.slots), complex)
    np.add.at(sums, active.link_of, loads)
    links.table["closing_load"][active.slots] = np.fmin(np.abs(sums), MAX_MASS)


class GeometricStiffness:
    """Of the active links, for one solve. Masses are the solver's: over the solve's length."""

    def __init__(self, links: Links, active: ActiveLinks) -> None:
        dt, column = links.space.dt, links.table["stiffened"]
        tensions = np.abs(links.table["load"][active.slots])
        tensions += links.table["closing_load"][active.slots]
        links.table["closing_load"][active.slots] = 0
        now = tensions * (_SAFETY * dt)
        before = np.minimum(now, column[active.slots] / dt)
        column[active.slots] = now * dt
        self._active, self.turns_heavily, self.has_taut_ropes = active, False, False
        if active.levers is not None:
            own = table.solver_inv_inertia[active.bodies]
            eased = np.fmin(own, 1 / np.bincount(active.body_of, (now * active.levers).ravel()))
            if np.count_nonzero(eased < own):
                kept = np.fmin(
                    own, 1 / np.bincount(active.body_of, (before * active.levers).ravel())
                )
                table.solver_inv_inertia[active.bodies] = eased
                table.angvel[active.bodies] *= np.where(eased < kept, eased / kept, 1)
                self.turns_heavily = True
        if len(ropes := active.ropes):
            lengths = active.rope_lengths + tensions[ropes] * active.rope_compliances
            own = active.rope_masses / (2 * dt)
            self._added = np.fmax(now[ropes] / lengths - own, 0)
            self._kept = np.fmax(before[ropes] / lengths - own, 0)
            self.has_taut_ropes = bool(np.count_nonzero(self._added))

    def brace_ropes(self, rows: JointRows) -> None:
        """A mass m between two bodies is a damper of m / dt that aims at their present speed."""
        ids, ropes, added = self._active.rope_ids, self._active.ropes, self._added
        geometry = rows.pick(np.full(len(ropes), ACROSS), ropes)
        geometry.write_dampers(ids, added)
        speeds = geometry.speeds(self._active.ends[:, ropes])
        constraints.damper_target.set(ids, speeds * self._kept / (added + _TINY))
