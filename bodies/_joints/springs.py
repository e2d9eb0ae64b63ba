"""The springs that the solver works out: those of springs, wheels, grabs and servos.

Each is a soft row: one of the engine's dampers, whose force is F = c (target - v) at the speed v
that the solve ends with. A target of -k x / c makes that F = -k x - c v, a spring's force too. The
engine starts a damper from no force, so the latest force F0 is applied by hand, and the target is
(-k x - F0) / c.
"""

import numpy as np

from .._base.checks import Floats
from .._base.limits import MAX_MASS
from .._core.iterations import Iterations
from .._munk import constraints, islands, table
from .active import ActiveLinks
from .jacobians import JointRows
from .links import ACROSS, ANGLE, Links

# Springs on a body are stable without damping up to a total stiffness of 4 mass / dt². What a
# spring has above its share of mass / dt² gets damping for this many solves, and seconds.
_LAG, _LEAST_LAG = 4, 1 / 15
_RINGING = 0.25  # solves: with less damping over stiffness, a spring would feel their length change
# A torque takes many iterations to travel along an arm, so a servo in a chain would shake itself
# apart above this stiffness, in inertia / dt² for each iteration.
_BEARABLE = 0.3
_LEAST_DAMPING = 1e-14  # of mass / dt: the target divides by it
_CREEP = 0.002  # m/s or rad/s: a spring that moves faster keeps its bodies awake
_SIDES = np.array([[-1.0], [1.0]])


def _share_limits(limits: Floats, wanted: Floats) -> Floats:
    """Divide a limit between two rows at right angles, by the forces that they will want."""
    wanted = np.abs(wanted)
    total = np.hypot(*wanted)
    shared: Floats = wanted * np.fmin(limits / total, 1) + np.maximum(limits - total, 0) * 0.5**0.5
    return shared


class SoftRows:
    """Those of the active links, for one solve."""

    def __init__(self, links: Links, rows: JointRows, iterations: Iterations) -> None:
        dt, unit = links.space.dt, links.space.unit
        self._active = active = rows.active
        self._saved = links.table["soft_forces"]
        self._places = (active.soft_slots, active.soft_roles)
        self._ends = ends = active.ends[:, active.soft_links]
        self.geometry = geometry = rows.pick(active.soft_coordinates, active.soft_links)
        masses, centripetal = geometry.masses, geometry.centripetal
        (goals, stiffnesses, dampings, limits), is_capped = active.soft, False
        if len(chained := active.chained_servos):
            counts = iterations.of_bodies(ends[:, chained]).max(axis=0)
            most, stiffnesses = masses[chained] * counts * (_BEARABLE / dt), stiffnesses.copy()
            is_capped = bool(np.count_nonzero((stiffnesses[chained] > most) & (most > 0)))
            stiffnesses[chained] = np.minimum(stiffnesses[chained], most)
        pulls = stiffnesses * (goals - rows.values[active.soft_coordinates, active.soft_links])
        speeds = geometry.speeds(ends) - centripetal
        slowest = _CREEP * np.where(active.soft_coordinates == ANGLE, 1, unit)
        moving = (np.abs(speeds) > slowest) & (limits > 0)
        islands.restart_timers(ends[:, moving])

        limits = np.where(masses > 0, limits, 0.0)
        if (grabs := active.grabs).size:
            limits[grabs] = _share_limits(limits[grabs], (pulls - dampings * speeds)[grabs])
        excess = stiffnesses * dt - masses / active.peers
        self.is_too_stiff = bool(is_capped or np.count_nonzero(moving & (excess > dampings)))
        self.is_ringing = bool(np.count_nonzero(moving & (stiffnesses * dt * _RINGING > dampings)))
        least = np.maximum(max(_LAG, _LEAST_LAG / dt) * excess, _LEAST_DAMPING * masses)
        dampings = np.maximum(dampings, least) + 1e-200
        self._forces = forces = np.minimum(np.maximum(self._saved[self._places], -limits), limits)
        ids = active.soft_ids
        constraints.max_force.set(ids, limits / dt)
        geometry.write_dampers(ids, dampings)
        constraints.damper_force.set(ids, forces)
        constraints.damper_target.set(ids, (pulls - forces) * (masses > 0) / dampings + centripetal)

    def start_warm(self) -> None:
        """Apply the forces of the solve before, as the engine does for its other rows."""
        ends, forces = self._ends, self._forces * _SIDES
        np.add.at(
            table.linvel, ends, table.solver_inv_mass[ends] * forces * self.geometry.directions
        )
        np.add.at(table.angvel, ends, table.solver_inv_inertia[ends] * forces * self.geometry.spins)

    def forces(self) -> Floats:
        """Those of the solve just made. They are kept for the next."""
        forces: Floats = constraints.damper_force.get(self._active.soft_ids)
        self._saved[self._places] = np.where(np.isfinite(forces), forces, 0)
        return forces


# Geometric stiffness: keep a taut chain from swinging across faster than a solve can follow.
#
# A tension T on an arm r resists a turn with the stiffness T r, and in a rope of length L it
# resists a move across with T / L. A solve of dt is stable only while mass > stiffness * dt² / 4.
# So a link that is too light for its tension gets the inertia 2 T r dt² for that solve, and a
# rope's ends get a mass of 2 T dt² / L between them, which a damper row carries.
#
# Inertia that was added since the solve before starts at rest, or it would bring energy with it.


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
