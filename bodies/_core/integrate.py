"""Semi-implicit Euler: gravity, forces and damping before the solve, and the move after it."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _scalar
from .._base.checks import Floats, Rows, Vectors
from .._base.clock import Plan
from .._base.limits import MAX_ANGLE, MAX_COORDINATE, MAX_SPEED, ONE_THREAD
from .._base.rows import RowSet, is_in, where
from .._munk import loans, table
from .._munk.space import Awake
from .feature import Part
from .records import by_id


class Forces(Part):
    """Integrates velocities, and keeps impulses with `wake_up=False` from the sleep test."""

    def start_over(self) -> None:
        self.pushed: Rows | None = None
        self._increments: list[VelocityIncrement] = []
        self._kicked: list[tuple[int, complex, float | None]] = []  # instead, for few bodies
        self._awake: Awake | None = None  # when the increments were last checked
        self._late: Rows | None = None  # woken since the substep began

    def begin_step(self) -> None:
        self.pushed = rows = self.sim.edits.pushed.array() if self.sim.edits.pushed else None
        if rows is not None:  # until `integrate`
            table.linvel[rows] -= table.hidden_linvel[rows]
            table.angvel[rows] -= table.hidden_angvel[rows]

    def before_solve(self) -> None:
        if self.sim.plan.solve:
            self._follow_sleep()
            for increment in self._increments:
                increment.show_true_velocities(self.sim.plan.solve / self.sim.plan.solves)

    def integrate(self) -> None:
        """Runs in the hook, after the sleep test: a force that a contact cancels must not count."""
        plan = self.sim.plan
        if plan.solve:
            self._go_on()
            return
        if not plan.substep and (rows := self.pushed) is not None:
            table.linvel[rows] += table.hidden_linvel[rows]
            table.angvel[rows] += table.hidden_angvel[rows]
            table.hidden_linvel[rows] = table.hidden_angvel[rows] = 0
        self._awake = awake = self.space.awake()
        self._increments = increments = []
        self._late = None
        if awake.few is not None and plan.count == 1 and not self.sim.hooks.modify_velocities:
            self._kicked = _scalar.integrate_velocities(
                awake.few, self.sim.settings.gravity, plan.substep_dt
            )
            if self._kicked:
                return
        linear = partial(VelocityIncrement, table.linvel, table.constraint_accel, plan)
        if len(rows := awake.plain):
            linvels, fall = table.linvel[rows], self.sim.settings.gravity * plan.substep_dt
            increments.append(linear(rows, linvels, linvels + fall))
        if awake.flags & table.FORCED:
            angular = partial(VelocityIncrement, table.angvel, table.angular_constraint_accel, plan)
            rows = awake.having(table.FORCED)
            linvels, angvels = table.linvel[rows], table.angvel[rows]
            kicked, spun = self._forced(rows, linvels, angvels, plan.substep_dt)
            pushed = plan.solves > 1 and self.pushed is not None and is_in(rows, self.pushed)
            increments.append(linear(rows, linvels, kicked, pushed))
            increments.append(angular(rows, angvels, spun, pushed))

    def _follow_sleep(self) -> None:
        if (awake := self.space.awake()) is not self._awake:
            self._awake = awake
            for increment in self._increments:
                increment.keep_only(awake.rows)
            kicked = np.concatenate([awake.rows[:0], *(each.rows for each in self._increments)])
            self._late = np.setdiff1d(awake.having(table.DYNAMIC), kicked)

    def _go_on(self) -> None:
        self._follow_sleep()
        for increment in self._increments:
            increment.go_on()
        if (rows := self._late) is not None:
            velocities = table.linvel[rows], table.angvel[rows]
            table.linvel[rows], table.angvel[rows] = self._forced(rows, *velocities, self.space.dt)

    def _forced(
        self, rows: Rows, linvels: Vectors, angvels: Floats, dt: float
    ) -> tuple[Vectors, Floats]:
        """v <- (v + (g + F / m) dt) / (1 + damping dt), and the same for spins."""
        accel, angular_accel = self._accelerations(rows)
        if self.sim.plan.substeps > 1 and self.pushed is not None:
            factor = self._bring_forward(self.pushed)
            accel += table.lead[rows] * factor
            angular_accel += table.angular_lead[rows] * factor
        linvels = (linvels + accel * dt) * (1 / (1 + dt * table.linear_damping[rows]))
        angvels = (angvels + angular_accel * dt) / (1 + dt * table.angular_damping[rows])
        stop_too_fast(rows, linvels, angvels, self.sim.edits.overflowed)  # before the solver
        for hook in self.sim.hooks.modify_velocities:
            hook(rows, linvels)
        return linvels, angvels

    def _accelerations(self, rows: Rows) -> tuple[Vectors, Floats]:
        accel = (table.user_force[rows] + table.step_force[rows]) * table.inv_mass[rows]
        accel += self.sim.settings.gravity * table.gravity_scale[rows]
        return accel, (table.user_torque[rows] + table.step_torque[rows]) * table.inv_inertia[rows]

    def steady_accelerations(self, rows: Rows) -> tuple[Vectors, Floats]:
        """From all that acts over time, as an impact does not: forces, damping and springs."""
        accel, angular_accel = self._accelerations(rows)
        accel -= table.linvel[rows] * table.linear_damping[rows]
        angular_accel -= table.angvel[rows] * table.angular_damping[rows]
        for place in table.constraints[rows].nonzero()[0].tolist():
            row = rows.item(place)
            for joint in self.sim.contents.by_row[row].joints:
                if joint.link is not None and joint.link.is_sprung:
                    force, torque = joint.link.load_on(row)
                    accel[place] += force * table.inv_mass.item(row)
                    angular_accel[place] += torque * table.inv_inertia.item(row)
        return accel, angular_accel

    def unsupported(self, rows: Rows) -> tuple[Vectors, Floats]:
        """The parts of their accelerations that nothing bore in the step before."""
        accel, angular_accel = self._accelerations(rows)
        accel -= _supported_part(accel, table.constraint_accel[rows])
        angular_accel -= _supported_part(angular_accel, table.angular_constraint_accel[rows])
        return accel, angular_accel

    def _bring_forward(self, rows: Rows) -> int:
        """Forces set for this step act in its first substep, as far as nothing bears them.

        They were worked out from the poses at its start, so any later they would add energy.
        """
        if self.sim.plan.substep:
            return -1
        if not self.sim.plan.solve:
            table.lead[rows], table.angular_lead[rows] = self.unsupported(rows)
        return self.sim.plan.substeps - 1

    def after_solve(self) -> None:
        plan = self.sim.plan
        if self._kicked:
            _scalar.note_constraint_accels(self._kicked, plan.substep_dt)
            self._kicked = []
        elif plan.solve == plan.solves - 1:
            for increment in self._increments:
                increment.end(plan.substep)
        elif not plan.solve:
            for increment in self._increments:
                increment.release_the_free()

    def end_step(self) -> None:
        """End the one-step forces."""
        if pushed := self.sim.edits.pushed:
            rows = pushed.array()
            table.step_force[rows] = table.step_torque[rows] = 0
            if self.sim.plan.substeps > 1:
                table.lead[rows] = table.angular_lead[rows] = 0
            pushed.clear()
        self.pushed = None


# Share a substep's gravity and forces among its solves.
#
# A substep is one step of semi-implicit Euler: a body gains all its velocity first, and then moves.
# A body in flight does just that, so it never notices the solves. But stacks and chains need a
# steady load, so a body that has a joint, or was held in the last substep, gets its increment in
# equal parts.
#
# A force that was set for this step follows its poses, and would add energy if it came late. So of
# such a body's increment only the part that its contacts and joints bear is spread. The rest comes
# first.


_TINY = 1e-300  # stands for zero where we divide
_UNTOUCHED = 1e-9  # of its increment: a body that the solver changed by less is held by nothing


def _supported_part(increments: NDArray[Any], constraint_accel: NDArray[Any]) -> NDArray[Any]:
    """The part of each increment that the reaction opposes, and could cancel."""
    mirrored = constraint_accel.conj()
    shares = -(increments * mirrored).real / ((constraint_accel * mirrored).real + _TINY)
    part: NDArray[Any] = constraint_accel * -np.minimum(np.maximum(shares, 0), 1)
    return part


class VelocityIncrement:
    """One substep's change to the velocities, or to the spins, of some bodies."""

    def __init__(
        self,
        column: NDArray[Any],
        constraint_accel: NDArray[Any],
        plan: Plan,
        rows: Rows,
        before: NDArray[Any],
        kicked: NDArray[Any],
        pushed: NDArray[np.bool_] | bool = False,
    ) -> None:
        self._column = column
        self._constraint_accel = constraint_accel
        self.rows = rows
        self._kicked = kicked
        self._dt = plan.substep_dt
        if plan.solves == 1:
            column[rows] = kicked
            return
        self._whole, reactions = kicked - before, constraint_accel[rows]
        was_held = reactions != 0
        spread = self._whole * (was_held | (table.constraints[rows] != 0))
        if pushed is not False:
            supported = _supported_part(self._whole, reactions * self._dt)
            spread = np.where(pushed & was_held, supported, spread)
        self._ahead = np.zeros_like(spread)  # the increments of bodies in flight
        self._each = spread / plan.solves
        column[rows] = self._held = kicked - self._each * (plan.solves - 1)

    def release_the_free(self) -> None:
        """After the first solve: what it left alone gets the rest of its increment at once."""
        change = np.abs(self._column[self.rows] - self._held)
        free = np.flatnonzero(change <= _UNTOUCHED * np.abs(self._whole))
        self._column[self.rows[free]] = self._kicked[free]
        self._ahead[free] = self._whole[free]
        self._each[free] = 0

    def show_true_velocities(self, elapsed: float) -> None:
        """Before a later solve, so that a bounce in it keeps its energy.

        A body in flight holds v, its velocity of the middle of the substep. With the increment g,
        it truly has w = v + g (t - 1/2) at the share t of the substep. A bounce gives it -w, and so
        it must then hold -w - g (t - 1/2) = -(v - g (1 - 2 t)): the mirror of what is shown here.
        """
        self._held = self._column[self.rows]
        self._column[self.rows] = self._held - self._ahead * (1 - 2 * elapsed)

    def go_on(self) -> None:
        self._column[self.rows] = self._held + self._each

    def keep_only(self, awake: Rows) -> None:
        kept = is_in(self.rows, awake)
        for name in ("rows", "_kicked", "_whole", "_ahead", "_each", "_held"):
            setattr(self, name, getattr(self, name)[kept])

    def end(self, substep: int) -> None:
        """Note what the solver did, as the mean of the step so far."""
        accel = (self._column[self.rows] - self._kicked) * (1 / self._dt)
        if substep:
            accel = (accel + self._constraint_accel[self.rows] * substep) / (substep + 1)
        self._constraint_accel[self.rows] = accel


# Move all awake bodies at once, by the velocities that the solver has left them.

_LOCKS = table.LOCK_X | table.LOCK_Y
_ROUNDING = 1e-13  # of a pose


class Motion(Part):
    """Makes each move, and catches what leaves the range of valid numbers."""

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
                if stop_too_fast(rows, linvels, angvels, self.sim.edits.overflowed):
                    linear[rows], angular[rows] = linvels, angvels
        return may_overflow

    def move(self, dt: float, may_overflow: bool) -> None:
        awake = self.space.awake()
        if not len(rows := awake.rows):
            return
        table.note_indexed(rows)
        loans.move(rows, dt, awake.pointers)
        self.sim.index.stale = True
        if may_overflow:
            self._mark_too_far(rows)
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
