"""Semi-implicit Euler: gravity, forces and damping before the solve, and the move after it."""

from functools import partial

import numpy as np

from .. import _scalar
from .._base.checks import Floats, Rows, Vectors
from .._base.plan import Plan
from .._base.rows import is_in
from .._model.hooks import Hooks
from .._model.marks import Marks
from .._model.part import Part, part
from .._model.registry import Contents
from .._model.settings import Settings
from .._munk import table
from .._munk.space import Awake
from .increments import VelocityIncrement, supported_part
from .overflow import stop_too_fast


@part
class Forces(Part):
    """Integrates velocities, and keeps impulses with `wake_up=False` from the sleep test."""

    plan: Plan
    settings: Settings
    hooks: Hooks
    contents: Contents
    marks: Marks

    def start_over(self) -> None:
        self.pushed: Rows | None = None
        self._increments: list[VelocityIncrement] = []
        self._kicked: list[tuple[int, complex, float | None]] = []  # instead, for few bodies
        self._awake: Awake | None = None  # when the increments were last checked
        self._late: Rows | None = None  # woken since the substep began

    def begin_step(self) -> None:
        self.pushed = rows = self.marks.pushed.array() if self.marks.pushed else None
        if rows is not None:  # until `integrate`
            table.linvel[rows] -= table.hidden_linvel[rows]
            table.angvel[rows] -= table.hidden_angvel[rows]

    def before_solve(self) -> None:
        if self.plan.solve:
            self._follow_sleep()
            for increment in self._increments:
                increment.show_true_velocities(self.plan.solve / self.plan.solves)

    def integrate(self) -> None:
        """Runs in the hook, after the sleep test: a force that a contact cancels must not count."""
        plan = self.plan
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
        if awake.few is not None and plan.count == 1 and not self.hooks.modify_velocities:
            self._kicked = _scalar.integrate_velocities(
                awake.few, self.settings.gravity, plan.substep_dt
            )
            if self._kicked:
                return
        linear = partial(VelocityIncrement, table.linvel, table.constraint_accel, plan)
        if len(rows := awake.plain):
            linvels, fall = table.linvel[rows], self.settings.gravity * plan.substep_dt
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
        if self.plan.substeps > 1 and self.pushed is not None:
            factor = self._bring_forward(self.pushed)
            accel += table.lead[rows] * factor
            angular_accel += table.angular_lead[rows] * factor
        linvels = (linvels + accel * dt) * (1 / (1 + dt * table.linear_damping[rows]))
        angvels = (angvels + angular_accel * dt) / (1 + dt * table.angular_damping[rows])
        stop_too_fast(rows, linvels, angvels, self.marks.overflowed)  # before the solver
        for hook in self.hooks.modify_velocities:
            hook(rows, linvels)
        return linvels, angvels

    def _accelerations(self, rows: Rows) -> tuple[Vectors, Floats]:
        accel = (table.user_force[rows] + table.step_force[rows]) * table.inv_mass[rows]
        accel += self.settings.gravity * table.gravity_scale[rows]
        return accel, (table.user_torque[rows] + table.step_torque[rows]) * table.inv_inertia[rows]

    def steady_accelerations(self, rows: Rows) -> tuple[Vectors, Floats]:
        """From all that acts over time, as an impact does not: forces, damping and springs."""
        accel, angular_accel = self._accelerations(rows)
        accel -= table.linvel[rows] * table.linear_damping[rows]
        angular_accel -= table.angvel[rows] * table.angular_damping[rows]
        for place in table.constraints[rows].nonzero()[0].tolist():
            row = rows.item(place)
            for joint in self.contents.by_row[row].joints:
                if joint.link is not None and joint.link.is_sprung:
                    force, torque = joint.link.load_on(row)
                    accel[place] += force * table.inv_mass.item(row)
                    angular_accel[place] += torque * table.inv_inertia.item(row)
        return accel, angular_accel

    def unsupported(self, rows: Rows) -> tuple[Vectors, Floats]:
        """The parts of their accelerations that nothing bore in the step before."""
        accel, angular_accel = self._accelerations(rows)
        accel -= supported_part(accel, table.constraint_accel[rows])
        angular_accel -= supported_part(angular_accel, table.angular_constraint_accel[rows])
        return accel, angular_accel

    def _bring_forward(self, rows: Rows) -> int:
        """Forces set for this step act in its first substep, as far as nothing bears them.

        They were worked out from the poses at its start, so any later they would add energy.
        """
        if self.plan.substep:
            return -1
        if not self.plan.solve:
            table.lead[rows], table.angular_lead[rows] = self.unsupported(rows)
        return self.plan.substeps - 1

    def after_solve(self) -> None:
        plan = self.plan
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
        if pushed := self.marks.pushed:
            rows = pushed.array()
            table.step_force[rows] = table.step_torque[rows] = 0
            if self.plan.substeps > 1:
                table.lead[rows] = table.angular_lead[rows] = 0
            pushed.clear()
        self.pushed = None
