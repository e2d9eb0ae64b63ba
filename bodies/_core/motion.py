"""Move all awake bodies at once, by the velocities that the solver has left them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _scalar
from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_ANGLE, MAX_COORDINATE, MAX_SPEED
from .._base.rows import RowSet, where
from .._geometry.impact import Path
from .._munk import table
from .feature import Part
from .records import by_id

if TYPE_CHECKING:
    from .sim import Sim


_LOCKS = table.LOCK_X | table.LOCK_Y
_ROUNDING = 1e-13  # of a pose


class Travel(NamedTuple):
    """How far each awake body's centre is about to move and turn."""

    rows: Rows
    motions: Vectors
    spins: Floats


class Motion(Part):
    """Works out the coming move, which other stages may then adjust, and makes it."""

    def __init__(self, sim: Sim) -> None:
        self.unreported: list[Any] = []  # the handles of those that overflowed
        super().__init__(sim)

    def remember_poses(self) -> None:
        rows = self.space.awake().rows
        table.prior_origin[rows], table.prior_angle[rows] = table.origin[rows], table.angle[rows]

    def move(self, dt: float) -> None:
        hooks, awake = self.sim.hooks, self.space.awake()
        few = None if hooks.before_move or awake.flags & _LOCKS else awake.few
        left = None if few is None else _scalar.integrate_positions(few, dt)
        self.sim.index.stale = True
        if left is None or left:
            if awake.flags & _LOCKS:
                locked = awake.having(_LOCKS)
                table.linvel[locked] = table.unlocked(locked, table.linvel[locked])
                table.bias[locked] = table.unlocked(locked, table.bias[locked])
            travel = self._travel(awake.rows if left is None else np.array(left), dt)
            for hook in hooks.before_move:
                hook(travel)
            self._advance(travel)
            for hook in hooks.correct_move:
                hook()
        if self.sim.edits.overflowed:
            self.disable_overflowed()

    def _travel(self, rows: Rows, dt: float) -> Travel:
        linvels, angvels = table.linvel[rows], table.angvel[rows]
        stop_too_fast(rows, linvels, angvels, self.sim.edits.overflowed)
        linvels += table.bias[rows]
        angvels += table.angular_bias[rows]
        table.bias[rows] = table.angular_bias[rows] = 0
        if self.sim.hooks.before_move:  # else a bad bias shows in the place that it leads to
            stop_too_fast(rows, linvels, angvels, self.sim.edits.overflowed)
        return Travel(rows, linvels * dt, angvels * dt)

    def _advance(self, travel: Travel) -> None:
        rows = travel.rows
        centers, angles = table.center[rows], table.angle[rows]
        table.indexed_center[rows], table.indexed_angle[rows] = centers, angles
        centers += travel.motions
        angles += travel.spins
        self.place(rows, centers, angles)

    def begin_substep(self) -> None:
        if self.sim.plan.solves > 1:
            rows = self.space.awake().rows
            self._starts = rows, table.center[rows], table.angle[rows]

    def end_substep(self) -> None:
        """Undo the rounding of several moves, so that a flight is the same to the bit as in one."""
        if self.sim.plan.solves == 1:
            return
        (rows, centers, angles), dt = self._starts, self.sim.plan.substep_dt
        centers += table.linvel[rows] * dt
        angles += table.angvel[rows] * dt
        off, turned = centers - table.center[rows], angles - table.angle[rows]
        errors = abs(off.real) + abs(off.imag) + abs(turned)
        sizes = abs(centers.real) + abs(centers.imag) + abs(angles) + dt
        if chosen := where((errors > 0) & (errors <= _ROUNDING * sizes), rows, centers, angles):
            self.place(*chosen)

    def disable_overflowed(self) -> None:
        """Put back and disable the bodies that have left the range of valid numbers."""
        rows = np.unique(self.sim.edits.overflowed.array())
        self.sim.edits.overflowed.clear()
        table.teleport(rows, table.prior_origin[rows], table.prior_angle[rows])
        for column in (table.user_force, table.user_torque, table.step_force, table.step_torque):
            column[rows] = 0
        # The solver adds impulse times zero to what cannot move, and NaN times zero is NaN.
        at_rest = np.r_[rows, self.sim.sleep.static_rows()]
        for column in (table.linvel, table.angvel, table.bias, table.angular_bias):
            column[at_rest] = 0
        for body in sorted(map(self.sim.contents.by_row.__getitem__, rows.tolist()), key=by_id):
            if body.enabled:
                body.enabled = False
                self.sim.bodies.update_presence(body)
            self.unreported.append(body.handle)

    def place(self, rows: Rows, centers: Vectors, angles: Floats) -> None:
        origins = table.place_centers(rows, centers, angles)
        self.sim.index.stale = True
        if (bad := beyond(origins, MAX_COORDINATE, angles, MAX_ANGLE)) is not None:
            self.sim.edits.overflowed.add(rows[bad])


def latest_path(row: int) -> Path:
    """The straight way from where a body was before the latest move to where it is."""
    center, angle = table.indexed_center.item(row), table.indexed_angle.item(row)
    motion, spin = table.center.item(row) - center, table.angle.item(row) - angle
    return Path(center, angle, motion, spin, table.cog.item(row))


_ONE_THREAD = 10_000  # `dot` is the quickest test, but for more numbers it may start threads


def beyond(vectors: Vectors, limit: float, numbers: Floats, number_limit: float) -> Rows | None:
    """The indices of values that are too large or NaN, or None if all are sound."""
    parts = vectors.view(np.float64)
    if len(parts) < _ONE_THREAD and parts.dot(parts) + numbers.dot(numbers) < limit * limit:
        return None
    sound = np.abs(parts) <= limit
    sound = sound[::2] & sound[1::2] & (np.abs(numbers) <= number_limit)
    return None if sound.all() else np.flatnonzero(~sound)


def stop_too_fast(rows: Rows, linvels: Vectors, angvels: Floats, overflowed: RowSet) -> None:
    """Zero the velocities that are out of range, and mark their rows."""
    if (bad := beyond(linvels, MAX_SPEED, angvels, MAX_SPEED)) is not None:
        linvels[bad] = angvels[bad] = 0
        overflowed.add(rows[bad])
