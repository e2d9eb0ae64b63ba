"""Ask for more solves before a sudden gain of speed does harm, and not only after it has.

A joint's rows follow the arcs of the speeds that a solve begins with. A sudden gain of dv swings an
arm r further, which opens a gap of about (dv dt)² / (2 r) in that one move. A motor that starts or
a new force could also take a body past another, since landings know only the speeds before it.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows, Vectors
from .._base.limits import MAX_MASS, MAX_SPEED, MAX_TRAVEL
from .._base.rows import MANY, ONE, Arithmetic, Selection, Values, listed, read, where
from .._core.feature import Feature
from .._core.records import BodyRecord, JointRecord
from .._joints.kinds import kind_of
from .._joints.links import ANGLE, MOTOR_FORCE, SPEED
from .._munk import table

_LONGEST = 0.1  # metres: the dv dt that opens a link of half a metre by a twenty-fifth
_GENTLE = 3  # rad/s or m/s: a motor that changes by no more is not looked at
_ONE_BY_ONE = 4  # bodies, up to which a loop beats NumPy


def _gain(ops: Arithmetic, old: Values, new: Values) -> Values:
    """A stop is no jolt, so resetting a machine costs nothing."""
    return ops.min(abs(new - old), abs(new))


class Jolts(Feature):
    """Its users are the joints that can open."""

    follows = JointRecord

    def follow(self, joint: JointRecord) -> None:
        is_new = joint not in self.users
        self.use(joint, kind_of(joint).can_open and not joint.removed)
        if is_new and joint in self.users:
            first, second = (table.linvel.item(body.row) for body in joint.ends)
            self.see(joint.body2.row, abs(second - first))

    def collide(self, first: int, second: int) -> None:
        """A sweep has brought two dynamic bodies together. They will share their momentum."""
        speed = abs(table.linvel.item(first) - table.linvel.item(second))
        total = table.inv_mass.item(first) + table.inv_mass.item(second)
        for row in (first, second):
            self.see(row, speed * table.inv_mass.item(row) / total)

    def change_velocity(self, rows: Selection, column: NDArray[np.generic], new: Values) -> None:
        ops = ONE if type(rows) is int else MANY
        self.see(rows, _gain(ops, ops.get(column, rows), new), is_spin=column is table.angvel)

    def change_drive(self, slots: Selection, drives: Values) -> None:
        """A motor that starts or reverses jolts each end as far as its force can."""
        ops, links = ONE if type(slots) is int else MANY, self.sim.links
        get = ops.get
        old = get(links.drives, (slots, SPEED)) * (get(links.drives, (slots, MOTOR_FORCE)) > 0)
        change = _gain(ops, old, drives[SPEED])
        turns = get(links.table["driven"], slots) == ANGLE
        if not ops.any(is_abrupt := change > _GENTLE * (turns + (1 - turns) * self.space.unit)):
            return
        push = ops.min(drives[MOTOR_FORCE], MAX_MASS) * self.sim.clock.dt * is_abrupt
        for side in (0, 1):
            rows = get(links.table["ends"], (slots, side))
            self.see(rows, ops.min(change, push * get(table.inv_mass, rows)) * (1 - turns))
            self.see(rows, ops.min(change, push * get(table.inv_inertia, rows)) * turns, True)

    def see(self, rows: Selection, gains: Values, is_spin: bool = False) -> None:
        sim, speeds = self.sim, gains * read(table.reach, rows) if is_spin else gains
        limit = _LONGEST * self.space.unit * sim.settings.substeps / sim.clock.dt
        for row in listed(jolted[0]) if (jolted := where(speeds > limit, rows)) else ():
            joints = sim.contents.by_row[row].joints
            is_wheel = is_spin and len(joints) == 1 and not table.spin_radius.item(row)
            if not is_wheel and any(joint.link and joint in self.users for joint in joints):
                sim.effort.spend_most()
                return


class Shoves(Feature):
    """Looks ahead of new forces. The world is its user while it has any body."""

    follows = BodyRecord

    def follow(self, _body: BodyRecord) -> None:
        self.use(self, self.sim.contents.bodies.by_id)

    @cached_property
    def _jolts(self) -> Jolts:
        return self.sim.feature(Jolts)

    def begin_step(self, dt: float) -> None:
        if not (pushed := self.sim.edits.pushed):
            return
        for rows in pushed.selections(_ONE_BY_ONE):
            if where(self._is_hard(rows, dt), rows):
                self._look_ahead((every := pushed.array())[self._is_hard(every, dt)], dt)
                return

    def _is_hard(self, rows: Selection, dt: float) -> Values:
        """Whether the forces alone would take each further than a solve should."""
        ops = ONE if type(rows) is int else MANY
        get = ops.get
        force = get(table.user_force, rows) + get(table.step_force, rows)
        accel = (abs(force.real) + abs(force.imag)) * get(table.inv_mass, rows)
        if self._jolts.users:
            torque = get(table.user_torque, rows) + get(table.step_torque, rows)
            accel += abs(torque) * get(table.inv_inertia, rows) * get(table.reach, rows)
        limit = ops.min(get(table.max_travel, rows), MAX_TRAVEL * self.space.unit)
        return accel * (dt * dt) > limit

    def _look_ahead(self, rows: Rows, dt: float) -> None:
        accel, angular_accel = self.sim.forces.unsupported(rows)
        if self._jolts.users:
            self._jolts.see(rows, np.abs(accel) * dt)
            self._jolts.see(rows, np.abs(angular_accel) * dt, is_spin=True)
        if sound := where(np.abs(accel) * dt < MAX_SPEED, rows, accel * dt):
            self._land(*sound)

    def _land(self, rows: Rows, gains: Vectors) -> None:
        dt, linvels = self.sim.plan.substep_dt, table.linvel[rows]
        usual = self.sim.effort.choose(dt)
        table.linvel[rows] = linvels + gains
        if self.sim.effort.choose(dt) > usual:
            self.sim.effort.spend_most()
        table.linvel[rows] = linvels
