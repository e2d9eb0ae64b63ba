"""Prepare the joints for each solve. After it, refine and measure their forces, and close gaps."""

from typing import TypeAlias

import numpy as np

from .._base.checks import Rows
from .._base.plan import Plan
from .._base.rows import is_in
from .._model.part import Follower, part
from .._model.records import JointRecord
from .._munk import constraints
from .._solver.contacts import Contacts
from .._solver.iterations import Iterations
from .._solver.velocities import Forces
from .._sweep.pressed import PressedBodies
from .active import ActiveLinks
from .gaps import close_gaps
from .links import CARRIED, Links, Role
from .passes import Passes
from .refine import refine_solve
from .store import Joints

_WIDE = 1e-2  # of a link's size: a gap that a wall may be holding open

# The widest gap, the greatest turn, the greatest in a free chain, and whether any spring is too
# stiff for the solve, or rings.
Strain: TypeAlias = tuple[float, float, float, bool, bool]


@part
class JointSolver(Follower):
    """Rows hold velocities only. A position pass closes what gaps are left, and adds no speed."""

    plan: Plan
    links: Links
    joints: Joints
    forces: Forces
    iterations: Iterations
    contacts: Contacts
    pressed: PressedBodies

    follows = JointRecord

    def start_over(self) -> None:
        self._kept: ActiveLinks | None = None
        self._passes = Passes(self.iterations)
        self.active: ActiveLinks | None = None  # in the latest solve

    def follow(self, _joint: JointRecord) -> None:
        self.use(self, self.links.count)

    def awake_links(self) -> ActiveLinks | None:
        if not (self.users and (listed := self.space.listed_constraints())):
            return None
        if self._kept is None or self._kept.key != (listed, self.links.revision):
            self._kept = ActiveLinks(self.links, listed)
        return self._kept if self._kept.batches else None

    def prepare(self) -> None:
        self.active = active = self.awake_links()
        if active is None:
            return
        dt = self.space.dt
        if (cold := self.contacts.cold) is not None:
            self._start_cold(active, cold)
        is_stiffened = active.stiffness.add(dt)
        for batch in active.batches:
            batch.prepare(dt, is_stiffened)
        if is_stiffened:
            active.stiffness.brace_ropes(dt)
        for springs in active.springs.values():
            springs.prepare(dt, self.iterations)

    def _start_cold(self, active: ActiveLinks, rows: Rows) -> None:
        places = np.flatnonzero(is_in(active.ends, rows).any(axis=0))
        pins, others = active.ids[places, Role.PIN], active.ids[places, : Role.MOTOR + 1]
        pins = pins[pins != 0]
        constraints.force.set(np.concatenate([pins, pins + 1, others[others != 0]]), 0.0)
        for name in (*CARRIED, "soft_forces"):
            self.links.table[name][active.slots[places]] = 0
        if len(places):
            active.checks.note_new(self.links.table["load"][active.slots])

    def refine(self, active: ActiveLinks) -> None:
        refine_solve(active, self._passes, self.space.dt, self.forces.pushed)

    def measure(self, active: ActiveLinks) -> Strain:
        """Note the loads of the solve just made, and close the gaps."""
        weight = 1 / self.plan.number
        is_open = is_too_stiff = is_ringing = False
        tautness = widest = turn = whip = 0.0
        for winches in active.winches:
            for slot, length in winches.wind(self.plan.move_dt):
                joint = self.joints.by_slot[slot]
                joint.spec = joint.spec._with(length=length)
        for batch in active.batches:
            forces = batch.forces()
            if springs := active.springs.get(batch):
                forces += springs.forces()
                is_too_stiff |= springs.is_too_stiff
                is_ringing |= springs.is_ringing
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
            walls = self.pressed if widest > _WIDE else None
            close_gaps(self.space, active, self._passes, walls)
        if len(active.stiffness.stiffened):
            self.space.reset_solver_masses(active.bodies)
        return widest, turn, whip, is_too_stiff, is_ringing
