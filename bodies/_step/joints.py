"""Prepare the joints for each solve, and measure their loads after it."""

import numpy as np

from .._base.checks import Floats
from .._base.limits import STALL
from .._engine import constraints, islands, table
from .._engine.active_links import ActiveLinks
from .._engine.links import ALONG, Links
from .._engine.space import Space
from .._state.records import Piece
from .joint_rows import JointRows

_STEADINESS = 2  # a quarter would be just stable, if a solve were exact


class JointStage:
    """Rows hold velocities only. What gaps are left, `gaps` closes without adding any speed."""

    def __init__(self, space: Space[Piece], links: Links) -> None:
        self._space = space
        self._links = links
        self._active: ActiveLinks | None = None
        self._pulled: ActiveLinks | None = None  # those whose springs' pulls are in the table
        self._pulls: Floats = np.empty(0)
        self.rows: JointRows | None = None  # of the latest solve

    def prepare(self, new_substep: bool) -> None:
        """Runs in the hook, before the forces."""
        self.rows = None
        if not (self._links.count and (listed := self._space.listed_constraints())):
            return
        if self._active is None or self._active.key != (listed, self._links.revision):
            self._active = ActiveLinks(self._links, listed)
        if not len((active := self._active).slots):
            return
        if active.has_chains:
            self._steady(active)
        self.rows = rows = JointRows(active, self._space.dt)
        if len(active.motors):
            self._run_motors(rows)
        if len(active.ids):
            rows.hold()
        if len(active.springs):
            self._damp(active)
            if new_substep or active is not self._pulled:
                self._pull(rows)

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

    def _run_motors(self, rows: JointRows) -> None:
        active = rows.active
        active.read_motors()
        constraints.max_force.set(active.ids[active.motors], active.max_forces / self._space.dt)
        if len(running := active.running):  # only a motor that is stalled at its limit may sleep
            room = np.where(active.speeds[running] > 0, rows.above[running], -rows.below[running])
            islands.restart_timers(active.ends[:, active.link_of[running[room > STALL]]])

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

    def after_solve(self, weight: float) -> None:
        """Blend the solve's forces into the loads, with this weight."""
        if (rows := self.rows) is None:
            return
        active, loads = rows.active, self._links.table["load"]
        if active.has_chains:
            self._space.reset_solver_masses(active.bodies)
        loads[active.slots] = 0 if weight == 1 else loads[active.slots] * (1 - weight)
        if len(active.ids):
            forces = constraints.force.get(active.ids)
            np.add.at(loads, active.slot_of, forces * weight * rows.directions)
        if len(springs := active.springs):
            forces = self._pulls + constraints.damper_force.get(active.damper_ids)
            loads[active.slots[springs]] += forces * weight * rows.axes[springs]
