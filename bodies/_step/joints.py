"""Prepare the joints for each solve, and measure their loads after it."""

import numpy as np

from .._base.checks import Floats, Rows
from .._base.limits import STALL
from .._joints.active import ActiveLinks
from .._joints.links import ANGLE, Links
from .._munk import constraints, islands, table
from .._munk.space import Space
from .._state.records import Piece
from .cold_start import start_joints_cold
from .iterations import Iterations
from .joint_rows import FewRows, Geometry, JointRows
from .soft_rows import SoftRows
from .stiffening import GeometricStiffness


class JointStage:
    """Rows hold velocities only. What gaps are left, `gaps` closes without adding any speed."""

    def __init__(self, space: Space[Piece], links: Links, iterations: Iterations) -> None:
        self._iterations = iterations
        self._space = space
        self._links = links
        self._active: ActiveLinks | None = None
        self.rows: JointRows | FewRows | None = None  # of the latest solve
        self._soft: SoftRows | None = None
        self._stiffness: GeometricStiffness | None = None

    def prepare(self, cold: Rows | None) -> None:
        """Runs in the hook, before the forces."""
        self.rows = self._soft = None
        if not (self._links.count and (listed := self._space.listed_constraints())):
            return
        if self._active is None or self._active.key != (listed, self._links.revision):
            self._active = ActiveLinks(self._links, listed)
        if not len((active := self._active).slots):
            return
        if cold is not None:
            start_joints_cold(cold, self._links, active)
        self._stiffness = stiffness = (
            GeometricStiffness(self._links, active) if active.has_chains else None
        )
        braced = stiffness is not None and stiffness.has_taut_ropes
        active.read_drives()
        if active.limits_written != (dt := self._space.dt):
            active.limits_written = dt
            constraints.max_force.set(active.ids[active.motors], active.max_forces / dt)
        if active.few is not None and not braced:
            self.rows = FewRows(active, active.few, dt)
            self._keep_few_awake(self.rows)
            return
        self.rows = rows = JointRows(active, dt)
        self._keep_awake(rows)
        if len(active.ids):
            rows.hold()
        if stiffness is not None and braced:
            stiffness.brace_ropes(rows)
        if len(active.soft_ids):
            self._soft = SoftRows(self._links, rows, self._iterations)

    @property
    def soft(self) -> SoftRows | None:
        return self._soft

    def start_warm(self) -> None:
        """Runs in the hook, after the forces."""
        if self._soft is not None:
            self._soft.start_warm()

    def _keep_awake(self, rows: JointRows) -> None:
        """Only a motor that is stalled at its limit may sleep."""
        active = rows.active
        if len(running := active.running):
            room = np.where(active.speeds[running] > 0, rows.above[running], -rows.below[running])
            stall = STALL * np.where(active.coordinates[running] == ANGLE, 1, self._space.unit)
            islands.restart_timers(active.ends[:, active.link_of[running[room > stall]]])

    def _keep_few_awake(self, rows: FewRows) -> None:
        active = rows.active
        rooms = rows.rooms() if len(active.running) else {}
        for number in active.running.tolist():
            below, above = rooms[number]
            stall = STALL if active.coordinates.item(number) == ANGLE else STALL * self._space.unit
            if (above if active.speeds.item(number) > 0 else -below) > stall:
                for row in active.ends[:, active.link_of.item(number)].tolist():
                    if table.flags.item(row) & table.DYNAMIC:
                        islands.set_rest_time(row, 0)

    def measure(self, weight: float) -> None:
        """Blend the solve's forces into the loads, with this weight."""
        if (rows := self.rows) is None:
            return
        active, links = rows.active, self._links.table
        if isinstance(rows, FewRows):
            forces, twists = links["load"], links["twist"]
            for slot, (load, twist) in zip(active.slots.tolist(), rows.loads(), strict=True):
                if weight < 1:
                    load = load * weight + forces.item(slot) * (1 - weight)
                    twist = twist * weight + twists.item(slot) * (1 - weight)
                forces[slot], twists[slot] = load, twist
            return
        loads, moments = np.zeros(len(active.slots), complex), np.zeros(len(active.slots))

        def add(places: Rows, forces: Floats, geometry: Geometry) -> None:
            np.add.at(loads, places, forces * geometry.directions)
            np.add.at(moments, places, forces * geometry.spins[1])

        if len(active.ids):
            add(active.link_of, constraints.force.get(active.ids), rows.hard)
        if self._soft is not None:
            add(active.soft_links, self._soft.forces(), self._soft.geometry)
        moments -= (rows.arms[1].conj() * loads).imag
        for column, values in ((links["load"], loads), (links["twist"], moments)):
            if weight < 1:
                values = values * weight + column[active.slots] * (1 - weight)
            column[active.slots] = values

    def end_solve(self) -> None:
        if self.rows is not None and self._stiffness and self._stiffness.turns_heavily:
            self._space.reset_solver_masses(self.rows.active.bodies)
