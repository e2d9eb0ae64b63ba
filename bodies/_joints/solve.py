"""Prepare the joints for each solve. After it, refine and measure their forces, and close gaps."""

import numpy as np

from .._base.checks import Rows
from .._base.rows import is_in
from .._core.feature import Feature
from .._core.records import JointRecord
from .._munk import constraints
from .active import ActiveLinks
from .gaps import close_gaps
from .links import CARRIED, Role
from .passes import Passes
from .refine import refine_solve

_WIDE = 1e-2  # of a link's size: a gap that a wall may be holding open


class JointSolver(Feature):
    """Rows hold velocities only. A position pass closes what gaps are left, and adds no speed."""

    follows = JointRecord

    def start_over(self) -> None:
        self._kept: ActiveLinks | None = None
        self._passes = Passes(self.sim.iterations)
        self.active: ActiveLinks | None = None  # in the latest solve

    def follow(self, _joint: JointRecord) -> None:
        self.use(self, self.sim.links.count)

    def awake_links(self) -> ActiveLinks | None:
        if not (self.users and (listed := self.space.listed_constraints())):
            return None
        if self._kept is None or self._kept.key != (listed, self.sim.links.revision):
            self._kept = ActiveLinks(self.sim.links, listed)
        return self._kept if self._kept.batches else None

    def prepare_constraints(self) -> None:
        self.active = active = self.awake_links()
        if active is None:
            return
        dt = self.space.dt
        if (cold := self.sim.contacts.cold) is not None:
            self._start_cold(active, cold)
        is_stiffened = active.stiffness.add(dt)
        for batch in active.batches:
            batch.prepare(dt, is_stiffened)
        if is_stiffened:
            active.stiffness.brace_ropes(dt)
        for springs in active.springs.values():
            springs.prepare(dt, self.sim.iterations)

    def _start_cold(self, active: ActiveLinks, rows: Rows) -> None:
        places = np.flatnonzero(is_in(active.ends, rows).any(axis=0))
        pins, others = active.ids[places, Role.PIN], active.ids[places, : Role.MOTOR + 1]
        pins = pins[pins != 0]
        constraints.force.set(np.concatenate([pins, pins + 1, others[others != 0]]), 0.0)
        for name in (*CARRIED, "soft_forces"):
            self.sim.links.table[name][active.slots[places]] = 0
        if len(places):
            active.checks.note_new(self.sim.links.table["load"][active.slots])

    def warm_start(self) -> None:
        if self.active is not None:
            for springs in self.active.springs.values():
                springs.start_warm()

    def finish_solve(self) -> None:
        if self.active is not None:
            refine_solve(self.active, self._passes, self.space.dt, self.sim.forces.pushed)

    def after_solve(self) -> None:
        if (active := self.active) is None:
            return
        weight, effort, is_open = 1 / self.sim.plan.number, self.sim.effort, False
        tautness = widest = turn = whip = 0.0
        for winches in active.winches:
            for slot, length in winches.wind(self.sim.plan.move_dt):
                joint = self.sim.joints.by_slot[slot]
                joint.spec = joint.spec._with(length=length)
        for batch in active.batches:
            forces = batch.forces()
            if springs := active.springs.get(batch):
                forces += springs.forces()
                if springs.is_too_stiff or springs.is_ringing:
                    effort.see_springs(springs.is_too_stiff)
            if (taut := batch.measure(forces, weight)) > tautness:
                tautness = taut
            if batch.turn > turn:
                turn = batch.turn
            if batch.can_whip and batch.turn > whip:
                whip = batch.turn
            if batch.is_open:
                is_open, widest = True, max(batch.ops.largest(batch.gaps / batch.size), widest)
        active.stiffness.tautness = tautness
        if is_open:
            walls = self.sim.pressed if widest > _WIDE else None
            close_gaps(self.space, active, self._passes, walls)
        effort.see_joints(widest, turn, whip)
        if len(active.stiffness.stiffened):
            self.space.reset_solver_masses(active.bodies)
