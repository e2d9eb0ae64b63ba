"""The springs that the solver works out: those of wheels, grabs and servos.

Each is one of the engine's dampers, whose force is `damping * (target - speed)` at the speed that
the solve ends with. A target of `-stiffness * stretch / damping` makes that a spring's force too.
"""

import numpy as np

from .._base.checks import Floats
from .._engine import constraints, islands, table
from .._engine.links import ANGLE, Links
from .joint_rows import JointRows

# A spring is stable without damping up to a stiffness of 4 times mass / dt². Above this share of
# mass / dt², which leaves room for others on its bodies, it gets damping for this many solves.
_FREELY, _LAG = 0.25, 4
# Forces take time to travel along a chain, so a servo in one would shake itself apart above this
# stiffness, in mass / dt² for each iteration.
_BEARABLE = 0.3
_LEAST_DAMPING = 1e-9  # of mass / dt: the target divides by it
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

    def __init__(self, links: Links, rows: JointRows, iterations: int) -> None:
        dt, unit = links.space.dt, links.space.unit
        self._active = active = rows.active
        self._saved, self._places = (
            links.table["soft_forces"],
            (active.soft_slots, active.soft_roles),
        )
        self._ends = ends = active.ends[:, active.soft_links]
        self.geometry = geometry = rows.pick(active.soft_coordinates, active.soft_links)
        directions, levers, spins, masses, curves, _ = geometry
        goals, stiffnesses, dampings, limits = active.soft
        self.strain = 0.0  # the largest ratio of a stiffness to what this solve can bear
        if len(chained := active.chained_servos):
            stiffnesses, most = stiffnesses.copy(), masses[chained] * (_BEARABLE * iterations / dt)
            self.strain = float(np.fmax.reduce(stiffnesses[chained] * (most > 0) / most, initial=0))
            stiffnesses[chained] = np.minimum(stiffnesses[chained], most)
        pulls = stiffnesses * (goals - rows.values[active.soft_coordinates, active.soft_links])
        parts = (table.linvel[ends] * directions.conj()).real + table.angvel[ends] * spins
        speeds = parts[1] - parts[0] - curves
        slowest = _CREEP * np.where(active.soft_coordinates == ANGLE, 1, unit)
        islands.restart_timers(ends[:, (np.abs(speeds) > slowest) & (limits > 0)])

        limits = np.where(masses > 0, limits, 0.0)
        if (grabs := active.grabs).size:
            limits[grabs] = _share_limits(limits[grabs], (pulls - dampings * speeds)[grabs])
        least = np.maximum(_LAG * (stiffnesses * dt - _FREELY * masses), _LEAST_DAMPING * masses)
        dampings = np.maximum(dampings, least) + 1e-200
        self._forces = forces = np.minimum(np.maximum(self._saved[self._places], -limits), limits)
        ids = active.soft_ids
        constraints.max_force.set(ids, limits / dt)
        constraints.damper_arm1.set(ids, levers[0])
        constraints.damper_arm2.set(ids, levers[1])
        constraints.damper_direction.set(ids, directions)
        constraints.damper_mass.set(ids, masses)
        constraints.damper_share.set(ids, dampings / (dampings + masses))
        constraints.damper_force.set(ids, forces)
        constraints.damper_target.set(ids, (pulls - forces) * (masses > 0) / dampings + curves)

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
