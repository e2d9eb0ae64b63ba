"""The stages of a step that handle all awake bodies at once: drive, solve, move and land."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ._base.checks import Floats, Rows, Vectors
from ._base.clock import SHORT_STEP
from ._base.limits import MAX_ANGLE, MAX_COORDINATE, MAX_SPEED, PARK_TIME
from ._engine import table
from ._engine.space import shuffled

if TYPE_CHECKING:
    from .world import World


_ONE_THREAD = 10_000  # `dot` is the quickest test, but for more numbers it may start threads


class Travel(NamedTuple):
    """How far each awake body's centre is about to move and turn."""

    rows: Rows
    motions: Vectors
    spins: Floats


def _beyond(vectors: Vectors, limit: float, numbers: Floats, number_limit: float) -> Rows | None:
    """The indices of values that are too large or NaN, or None if all are sound."""
    parts = vectors.view(np.float64)
    if len(parts) < _ONE_THREAD and parts.dot(parts) + numbers.dot(numbers) < limit * limit:
        return None
    sound = np.abs(parts) <= limit
    sound = sound[::2] & sound[1::2] & (np.abs(numbers) <= number_limit)
    return None if sound.all() else np.flatnonzero(~sound)


class Motion:
    def __init__(self, world: World) -> None:
        self._world, self._space = world, world._space
        self.aimed: dict[int, None] = {}  # rows given a target since the latest step
        self.pushed: dict[int, None] = {}  # rows with a one-step force or a kick
        self.pushed_groups: dict[int, Rows] = {}
        self.overflowed: dict[int, None] = {}
        self.short_time = 0.0  # spent in very short steps since the latest normal one
        self.any_driven = False
        self._kicked: Rows | None = None

    def drive(self, rows: Rows | int) -> None:
        self._space.drive(rows)
        self.any_driven = True

    def forget(self, row: int) -> None:
        while self.pushed_groups:
            self.pushed.update(dict.fromkeys(self.pushed_groups.popitem()[1].tolist()))
        for rows in (self.aimed, self.pushed, self.overflowed):
            rows.pop(row, None)

    def _pushed_rows(self) -> Rows | None:
        if not (self.pushed or self.pushed_groups):
            return None
        return np.concatenate([np.fromiter(self.pushed, np.intp), *self.pushed_groups.values()])

    def begin(self, dt: float) -> None:
        """Remember the poses, and turn targets into velocities."""
        if self.aimed:
            rows = np.fromiter(self.aimed, np.intp)
            moved = table.target[rows] != table.origin[rows]
            moved |= table.target_angle[rows] != table.angle[rows]
            self._world._sleep.unpark_rows(rows[moved])
            self.aimed.clear()
        awake, bounds = self._space.awake(), self._world._bounds
        rows = awake.rows
        table.prior_origin[rows], table.prior_angle[rows] = table.origin[rows], table.angle[rows]
        if awake.flags & table.TARGETED:
            rows = awake.having(table.TARGETED)
            if bounds is not None:
                table.target[rows] = bounds._reachable(table.origin[rows], table.target[rows])
            offsets = (table.target[rows] - table.origin[rows]).view(np.float64)
            turns, fastest = table.target_angle[rows] - table.angle[rows], MAX_SPEED / 4
            table.linvel[rows] = (offsets / dt).clip(-fastest, fastest).view(np.complex128)
            table.angvel[rows] = (turns / dt).clip(-fastest, fastest)
        self._kicked = self._pushed_rows()

    def solve(self, dt: float, normal_dt: float) -> None:
        """Let the engine find contacts and solve for velocities."""
        before = self._space.awake()
        if before.flags & table.RESTLESS:
            table.idle[before.having(table.RESTLESS)] = -np.inf
        self.short_time = self.short_time + dt if dt < SHORT_STEP * normal_dt else 0.0
        if 0 < self.short_time < SHORT_STEP * normal_dt:
            self._solve_a_share(dt / normal_dt, normal_dt)
        else:
            self._solve(dt)
        self._world._sleep.end_drowsiness()
        if self._space.awake() is not before:
            self._world._sleep.rest(before.rows[table.island[before.rows] != 0])

    def rehearse(self, dt: float) -> None:
        """Solve only to fill the engine's caches. The caller puts the velocities back."""
        with np.errstate(all="ignore"):
            self._solve(dt)
        self._space.raise_kept_error()

    def _solve(self, dt: float) -> None:
        if (rows := self._kicked) is not None:  # hidden from the sleep test; `integrate` repays it
            table.linvel[rows] -= table.kick[rows]
            table.angvel[rows] -= table.angular_kick[rows]
        self._space.solve(dt, self.any_driven)
        self._world._rules.end_solve()
        self._world._index.solved()
        self._kicked = None

    def _solve_a_share(self, share: float, dt: float) -> None:
        """A lone, very short solve would launch a stack. Take a share of a normal one instead."""
        rows = self._space.awake().rows
        linvels, angvels = table.linvel[rows], table.angvel[rows]
        self._solve(dt)
        awake = self._space.awake().rows
        table.linvel[awake] *= share
        table.angvel[awake] *= share
        table.linvel[rows] += (1 - share) * linvels
        table.angvel[rows] += (1 - share) * angvels

    def integrate(self) -> None:
        """Gravity and forces, then damping, for the bodies that the engine cannot do by itself.

        The engine calls this between its sleep test and its solver. Any earlier, and a force that
        a contact is about to cancel would keep a resting body awake.
        """
        if (rows := self._kicked) is not None:
            table.linvel[rows] += table.kick[rows]
            table.angvel[rows] += table.angular_kick[rows]
            table.kick[rows] = table.angular_kick[rows] = 0
        awake = self._space.awake()
        if not awake.flags & table.DRIVEN:
            return
        rows, dt = awake.having(table.DRIVEN), self._space.dt
        pull = (table.user_force[rows] + table.step_force[rows]) * table.inv_mass[rows]
        pull += self._world._gravity * table.gravity_scale[rows]
        twist = (table.user_torque[rows] + table.step_torque[rows]) * table.inv_inertia[rows]
        linvels = (table.linvel[rows] + pull * dt) * (1 / (1 + dt * table.linear_damping[rows]))
        angvels = (table.angvel[rows] + twist * dt) / (1 + dt * table.angular_damping[rows])
        if (bad := _beyond(linvels, MAX_SPEED, angvels, MAX_SPEED)) is not None:
            linvels[bad] = angvels[bad] = 0  # before the solver can hand it on to a neighbour
            self.overflowed.update(dict.fromkeys(rows[bad].tolist()))
        table.linvel[rows], table.angvel[rows] = linvels, angvels

    def travel(self, dt: float) -> Travel:
        awake = self._space.awake()
        rows = awake.rows
        if awake.flags & (table.LOCK_X | table.LOCK_Y):
            locked = awake.having(table.LOCK_X | table.LOCK_Y)
            table.linvel[locked] = table.unlocked(locked, table.linvel[locked])
            table.bias[locked] = table.unlocked(locked, table.bias[locked])
        linvels, angvels = table.linvel[rows], table.angvel[rows]
        linvels += table.bias[rows]
        angvels += table.angular_bias[rows]
        table.bias[rows] = table.angular_bias[rows] = 0
        if (bad := _beyond(linvels, MAX_SPEED, angvels, MAX_SPEED)) is not None:
            linvels[bad] = angvels[bad] = 0
            self.overflowed.update(dict.fromkeys(rows[bad].tolist()))
        return Travel(rows, linvels * dt, angvels * dt)

    def move(self, travel: Travel) -> None:
        rows = travel.rows
        centers, angles = table.center[rows], table.angle[rows]
        table.indexed_center[rows], table.indexed_angle[rows] = centers, angles
        centers += travel.motions
        angles += travel.spins
        self.place(rows, centers, angles)

    def place(self, rows: Rows, centers: Vectors, angles: Floats) -> None:
        origins = table.place_centers(rows, centers, angles)
        self._world._index.stale = True
        if (bad := _beyond(origins, MAX_COORDINATE, angles, MAX_ANGLE)) is not None:
            self.overflowed.update(dict.fromkeys(rows[bad].tolist()))

    def confine(self) -> None:
        if self._world._bounds is not None:
            rows = self._space.awake().rows
            self._world._bounds._confine(rows[table.flags[rows] & table.TARGETED == 0])

    def disable_overflowed(self) -> None:
        """Put back and disable the bodies that left the range of valid numbers."""
        if not self.overflowed:
            return
        world = self._world
        rows = np.fromiter(self.overflowed, np.intp)
        self.overflowed.clear()
        table.teleport(rows, table.prior_origin[rows], table.prior_angle[rows])
        for column in (table.user_force, table.user_torque, table.step_force, table.step_torque):
            column[rows] = 0
        # The solver adds impulse times zero to what cannot move, and NaN times zero is NaN.
        everyone = np.fromiter(self._space.rows, np.intp)
        rows_at_rest = np.r_[rows, everyone[table.idle[everyone] == np.inf]]
        for column in (table.linvel, table.angvel, table.bias, table.angular_bias):
            column[rows_at_rest] = 0
        for body in sorted((world._owners[row] for row in rows.tolist()), key=lambda b: b._id):
            body.enabled = False
            world._casualties.append(body)

    def finish(self, dt: float) -> None:
        """Land on the targets, end one-step forces, and park kinematic bodies that are still."""
        awake, world = self._space.awake(), self._world
        if awake.flags & table.TARGETED:
            rows = awake.having(table.TARGETED)
            table.place(rows, table.target[rows], table.target_angle[rows])
            if world._bounds is not None:
                world._bounds._confine(rows)
        if (pushed := self._pushed_rows()) is not None:
            table.step_force[pushed] = table.step_torque[pushed] = 0
            self.pushed.clear()
            self.pushed_groups.clear()
        if awake.flags & table.KINEMATIC:
            rows = awake.having(table.KINEMATIC)
            resting = (table.linvel[rows] == 0) & (table.angvel[rows] == 0)
            resting &= table.center[rows] == table.indexed_center[rows]
            table.still[rows] = still = (table.still[rows] + dt) * resting
            due = sorted(rows[still >= PARK_TIME].tolist(), key=lambda row: world._owners[row]._id)
            for row in shuffled(due):
                world._sleep.park(row)
            if due:
                world._sleep.rest(np.array(due))
