"""Prepare the joints for each solve, and measure their loads after it."""

import numpy as np

from .._base.checks import Floats, Rows
from .._base.limits import STALL
from .._engine import constraints, islands, table
from .._engine.active_links import ActiveLinks
from .._engine.links import ALONG, Links
from .._engine.space import Space
from .._state.records import Piece
from .._state.settings import Settings
from .joint_rows import FewRows, Geometry, JointRows
from .soft_rows import SoftRows

_STEADINESS = 2  # a quarter would be just stable, if a solve were exact


class JointStage:
    """Rows hold velocities only. What gaps are left, `gaps` closes without adding any speed."""

    def __init__(self, space: Space[Piece], links: Links, settings: Settings) -> None:
        self._settings = settings
        self._space = space
        self._links = links
        self._active: ActiveLinks | None = None
        self._pulled: ActiveLinks | None = None  # those whose springs' pulls are in the table
        self._pulls: Floats = np.empty(0)
        self.rows: JointRows | FewRows | None = None  # of the latest solve
        self._soft: SoftRows | None = None

    def prepare(self, new_substep: bool) -> None:
        """Runs in the hook, before the forces."""
        self.rows = self._soft = None
        if not (self._links.count and (listed := self._space.listed_constraints())):
            return
        if self._active is None or self._active.key != (listed, self._links.revision):
            self._active = ActiveLinks(self._links, listed)
        if not len((active := self._active).slots):
            return
        if active.has_chains:
            self._steady(active)
        active.read_drives()
        if active.limits_written != (dt := self._space.dt):
            active.limits_written = dt
            constraints.max_force.set(active.ids[active.motors], active.max_forces / dt)
        if active.few is not None:
            self.rows = FewRows(active, active.few, dt)
            self._keep_few_awake(self.rows)
            return
        self.rows = rows = JointRows(active, dt)
        self._keep_awake(rows)
        if len(active.ids):
            rows.hold()
        if len(active.springs):
            self._damp(active)
            if new_substep or active is not self._pulled:
                self._pull(rows)
        if len(active.soft_ids):
            self._soft = SoftRows(self._links, rows, self._settings.iterations)

    @property
    def strain(self) -> float:
        return 0.0 if self._soft is None else self._soft.strain

    def start_warm(self) -> None:
        """Runs in the hook, after the forces."""
        if self._soft is not None:
            self._soft.start_warm()

    def _steady(self, active: ActiveLinks) -> None:
        """A taut chain twangs faster than a solve can follow, which would tear it apart.

        So for this solve, each link gets enough inertia and mass to slow its twang to that.
        """
        pulls = np.abs(self._links.table["load"][active.slots]) * (_STEADINESS * self._space.dt)
        rows = active.bodies
        for column, stiffening in (
            (table.solver_inv_inertia, active.levers),
            (table.solver_inv_mass, active.bends),
        ):
            if stiffening is not None:
                most = 1 / np.bincount(active.body_of, (pulls * stiffening).ravel())
                column[rows] = np.fmin(column[rows], most)

    def _keep_awake(self, rows: JointRows) -> None:
        """Only a motor that is stalled at its limit may sleep."""
        active = rows.active
        if len(running := active.running):
            room = np.where(active.speeds[running] > 0, rows.above[running], -rows.below[running])
            islands.restart_timers(active.ends[:, active.link_of[running[room > STALL]]])

    def _keep_few_awake(self, rows: FewRows) -> None:
        active = rows.active
        rooms = rows.rooms() if len(active.running) else {}
        for number in active.running.tolist():
            below, above = rooms[number]
            if (above if active.speeds.item(number) > 0 else -below) > STALL:
                for row in active.ends[:, active.link_of.item(number)].tolist():
                    if table.flags.item(row) & table.DYNAMIC:
                        islands.set_rest_time(row, 0)

    def _damp(self, active: ActiveLinks) -> None:
        """The engine's own share would depend on the lighter body, even if that cannot move."""
        masses = constraints.damper_mass.get(active.damper_ids)
        constraints.damper_share.set(
            active.damper_ids, active.dampings / (active.dampings + masses)
        )

    def _pull(self, rows: JointRows) -> None:
        """A spring's pull is a force like any other, so it does not depend on the solves."""
        self._pulled = active = rows.active
        springs = active.springs
        self._pulls = -active.stiffnesses * rows.values[ALONG, springs]
        ends, forces = active.ends[:, springs], self._pulls * rows.axes[springs] * [[-1], [1]]
        table.spring_force[ends] = table.spring_torque[ends] = 0
        np.add.at(table.spring_force, ends, forces)
        np.add.at(table.spring_torque, ends, (rows.arms[:, springs].conj() * forces).imag)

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
        if len(springs := active.springs):
            pulls = self._pulls + constraints.damper_force.get(active.damper_ids)
            loads[springs] += pulls * rows.axes[springs]
        for column, values in ((links["load"], loads), (links["twist"], moments)):
            if weight < 1:
                values = values * weight + column[active.slots] * (1 - weight)
            column[active.slots] = values

    def end_solve(self) -> None:
        if self.rows is not None and self.rows.active.has_chains:
            self._space.reset_solver_masses(self.rows.active.bodies)
