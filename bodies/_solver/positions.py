"""Move all awake bodies at once, by the velocities that the solver has left them."""

from typing import Any

import numpy as np

from .._base.checks import Rows
from .._base.limits import MAX_ANGLE, MAX_COORDINATE
from .._base.plan import Plan
from .._base.rows import where
from .._model.bodies import Bodies
from .._model.marks import Marks
from .._model.part import Part, part
from .._model.records import Piece, by_id
from .._model.registry import Contents
from .._model.sleep import Sleep
from .._munk import moves, table
from .._munk.broadphase import Broadphase
from .overflow import beyond, stop_too_fast

_LOCKS = table.LOCK_X | table.LOCK_Y
_ROUNDING = 1e-13  # of a pose


@part
class Motion(Part):
    """Makes each move, and catches what leaves the range of valid numbers."""

    plan: Plan
    contents: Contents
    index: Broadphase[Piece]
    marks: Marks
    sleep: Sleep
    bodies: Bodies

    def set_up(self) -> None:
        self.unreported: list[Any] = []  # the handles of those that overflowed

    def restrict(self, dt: float) -> bool:
        """Apply the axis locks, and stop what is too fast. Return whether a pose may overflow."""
        awake = self.space.awake()
        if not len(rows := awake.rows):
            return False
        if awake.flags & _LOCKS:
            locked = awake.having(_LOCKS)
            table.linvel[locked] = table.unlocked(locked, table.linvel[locked])
            table.bias[locked] = table.unlocked(locked, table.bias[locked])
        # The origin ends within |x| + (|v| + |bias|) dt + |cog| of zero.
        if may_overflow := not table.bound_on_motion(rows) * (3 + 2 * dt) < MAX_COORDINATE:
            for linear, angular in ((table.linvel, table.angvel), (table.bias, table.angular_bias)):
                linvels, angvels = linear[rows], angular[rows]
                if stop_too_fast(rows, linvels, angvels, self.marks.overflowed):
                    linear[rows], angular[rows] = linvels, angvels
        return may_overflow

    def move(self, dt: float, may_overflow: bool) -> None:
        awake = self.space.awake()
        if not len(rows := awake.rows):
            return
        table.note_indexed(rows)
        moves.move(rows, dt, awake.pointers)
        self.index.stale = True
        if may_overflow:
            self._mark_too_far(rows)
        if self.marks.overflowed:
            self.disable_overflowed()

    def begin_substep(self) -> None:
        if self.plan.solves > 1:
            rows = self.space.awake().rows
            self._starts = rows, table.center[rows], table.angle[rows]

    def end_substep(self) -> None:
        """Undo the rounding of several moves, so that a flight is the same to the bit as in one."""
        if self.plan.solves == 1:
            return
        (rows, centers, angles), dt = self._starts, self.plan.substep_dt
        now, angles_now = table.center[rows], table.angle[rows]
        motions, spins = table.linvel[rows] * dt, table.angvel[rows] * dt
        errors = abs(centers + motions - now) + abs(angles + spins - angles_now)
        flying = errors <= _ROUNDING * (abs(now) + abs(angles_now) + dt)
        if chosen := where(flying & np.logical_or(motions, spins), rows, centers, angles):
            rows, table.center[rows], table.angle[rows] = chosen
            moves.move(rows, dt)
            self.index.stale = True
            self._mark_too_far(rows)

    def disable_overflowed(self) -> None:
        """Put back and disable the bodies that have left the range of valid numbers."""
        rows = np.unique(self.marks.overflowed.array())
        self.marks.overflowed.clear()
        table.teleport(rows, table.prior_origin[rows], table.prior_angle[rows])
        for column in (table.user_force, table.user_torque, table.step_force, table.step_torque):
            column[rows] = 0
        # The solver adds impulse times zero to what cannot move, and NaN times zero is NaN.
        at_rest = np.r_[rows, self.sleep.static_rows()]
        for column in (table.linvel, table.angvel, table.bias, table.angular_bias):
            column[at_rest] = 0
        for body in sorted(map(self.contents.by_row.__getitem__, rows.tolist()), key=by_id):
            if body.enabled:
                body.enabled = False
                self.bodies.update_presence(body)
            self.unreported.append(body.handle)

    def _mark_too_far(self, rows: Rows) -> None:
        bad = beyond(table.origin[rows], MAX_COORDINATE, table.angle[rows], MAX_ANGLE)
        if bad is not None:
            self.marks.overflowed.add(rows[bad])
