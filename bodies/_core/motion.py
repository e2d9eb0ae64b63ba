"""Move all awake bodies at once, by the velocities that the solver has left them."""

from typing import Any

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_ANGLE, MAX_COORDINATE, MAX_SPEED, ONE_THREAD
from .._base.rows import RowSet, where
from .._munk import loans, table
from .feature import Part
from .records import by_id

_LOCKS = table.LOCK_X | table.LOCK_Y
_ROUNDING = 1e-13  # of a pose


class Motion(Part):
    """Makes each move, and catches what leaves the range of valid numbers."""

    def set_up(self) -> None:
        self.unreported: list[Any] = []  # the handles of those that overflowed

    def move(self, dt: float) -> None:
        hooks, awake = self.sim.hooks, self.space.awake()
        if not len(rows := awake.rows):
            return
        if awake.flags & _LOCKS:
            locked = awake.having(_LOCKS)
            table.linvel[locked] = table.unlocked(locked, table.linvel[locked])
            table.bias[locked] = table.unlocked(locked, table.bias[locked])
        # The origin ends within |x| + (|v| + |bias|) dt + |cog| of zero.
        if may_overflow := not table.bound_on_motion(rows) * (3 + 2 * dt) < MAX_COORDINATE:
            for linear, angular in ((table.linvel, table.angvel), (table.bias, table.angular_bias)):
                linvels, angvels = linear[rows], angular[rows]
                if stop_too_fast(rows, linvels, angvels, self.sim.edits.overflowed):
                    linear[rows], angular[rows] = linvels, angvels
        for hook in hooks.before_move:
            hook(dt)
        table.note_indexed(rows)
        loans.move(rows, dt, awake.pointers)
        self.sim.index.stale = True
        if may_overflow:
            self._mark_too_far(rows)
        for hook in hooks.correct_move:
            hook()
        if self.sim.edits.overflowed:
            self.disable_overflowed()

    def begin_substep(self) -> None:
        if self.sim.plan.solves > 1:
            rows = self.space.awake().rows
            self._starts = rows, table.center[rows], table.angle[rows]

    def end_substep(self) -> None:
        """Undo the rounding of several moves, so that a flight is the same to the bit as in one."""
        if self.sim.plan.solves == 1:
            return
        (rows, centers, angles), dt = self._starts, self.sim.plan.substep_dt
        now, angles_now = table.center[rows], table.angle[rows]
        motions, spins = table.linvel[rows] * dt, table.angvel[rows] * dt
        errors = abs(centers + motions - now) + abs(angles + spins - angles_now)
        flying = errors <= _ROUNDING * (abs(now) + abs(angles_now) + dt)
        if chosen := where(flying & np.logical_or(motions, spins), rows, centers, angles):
            rows, table.center[rows], table.angle[rows] = chosen
            loans.move(rows, dt)
            self.sim.index.stale = True
            self._mark_too_far(rows)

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
        table.place_centers(rows, centers, angles)
        self.sim.index.stale = True
        self._mark_too_far(rows)

    def _mark_too_far(self, rows: Rows) -> None:
        bad = beyond(table.origin[rows], MAX_COORDINATE, table.angle[rows], MAX_ANGLE)
        if bad is not None:
            self.sim.edits.overflowed.add(rows[bad])


def beyond(vectors: Vectors, limit: float, numbers: Floats, number_limit: float) -> Rows | None:
    """The indices of values that are too large or NaN, or None if all are sound."""
    parts = vectors.view(np.float64)
    if len(parts) < ONE_THREAD and parts.dot(parts) + numbers.dot(numbers) < limit * limit:
        return None
    sound = np.abs(parts) <= limit
    sound = sound[::2] & sound[1::2] & (np.abs(numbers) <= number_limit)
    return None if sound.all() else np.flatnonzero(~sound)


def stop_too_fast(rows: Rows, linvels: Vectors, angvels: Floats, overflowed: RowSet) -> bool:
    """Zero the velocities that are out of range, and mark their rows. Return whether any was."""
    if (bad := beyond(linvels, MAX_SPEED, angvels, MAX_SPEED)) is not None:
        linvels[bad] = angvels[bad] = 0
        overflowed.add(rows[bad])
    return bad is not None
