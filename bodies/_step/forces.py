"""Gravity, forces and damping."""

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_SPEED
from .._munk import table
from .._munk.space import Awake, Space
from .._state.edits import Edits
from .._state.records import Piece
from .._state.settings import Settings
from .kicks import Kick, borne_part
from .overflow import stop_too_fast
from .plan import Plan


class Forces:
    """Integrates velocities, and keeps impulses with `wake_up=False` from the sleep test."""

    def __init__(self, space: Space[Piece], settings: Settings, edits: Edits, plan: Plan) -> None:
        self._space = space
        self._settings = settings
        self._edits = edits
        self._plan = plan
        self._pushed: Rows | None = None
        self._kicks: list[Kick] = []
        self._kicked: list[tuple[int, complex, float | None]] = []  # instead, for few bodies
        self._awake: Awake | None = None  # when the kicks were last checked
        self._late: Rows | None = None  # woken since the substep began

    def begin_step(self) -> None:
        self._pushed = rows = self._edits.pushed.array() if self._edits.pushed else None
        if rows is not None:  # until `integrate`
            table.linvel[rows] -= table.hidden_linvel[rows]
            table.angvel[rows] -= table.hidden_angvel[rows]

    def before_solve(self) -> None:
        if self._plan.solve:
            self._follow_sleep()
            for kick in self._kicks:
                kick.show_true_velocities(self._plan.solve / self._plan.solves)

    def integrate(self) -> None:
        """Runs in the hook, after the sleep test: a force that a contact cancels must not count."""
        plan = self._plan
        if plan.solve:
            self._go_on()
            return
        if not plan.substep and (rows := self._pushed) is not None:
            table.linvel[rows] += table.hidden_linvel[rows]
            table.angvel[rows] += table.hidden_angvel[rows]
            table.hidden_linvel[rows] = table.hidden_angvel[rows] = 0
        self._awake = awake = self._space.awake()
        self._kicks = kicks = []
        self._late = None
        if awake.few is not None and plan.count == 1 and self._kick_few(awake.few):
            return
        if len(rows := awake.plain):
            linvels = table.linvel[rows]
            kicked = linvels + self._settings.gravity * plan.substep_dt
            kicks.append(Kick(table.linvel, table.borne, rows, linvels, kicked, plan))
        if awake.flags & table.FORCED:
            rows = awake.having(table.FORCED)
            linvels, angvels = table.linvel[rows], table.angvel[rows]
            kicked, spun = self._forced(rows, linvels, angvels, plan.substep_dt)
            pushed = plan.solves > 1 and self._pushed is not None and np.isin(rows, self._pushed)
            kicks.append(Kick(table.linvel, table.borne, rows, linvels, kicked, plan, pushed))
            kicks.append(Kick(table.angvel, table.angular_borne, rows, angvels, spun, plan, pushed))

    def _kick_few(self, rows: list[int]) -> bool:
        """The kicks of a step of one solve, in one loop. It declines if any would overflow."""
        dt, gravity, kicked = self._plan.substep_dt, self._settings.gravity, self._kicked
        for row in rows:
            flags = table.flags.item(row)
            if flags & table.FORCED:
                linvel, angvel = self._forced_one(row, dt)
                if not abs(linvel.real) + abs(linvel.imag) + abs(angvel) <= MAX_SPEED:
                    kicked.clear()
                    return False
                kicked.append((row, linvel, angvel))
            elif flags & table.DYNAMIC:
                kicked.append((row, table.linvel.item(row) + gravity * dt, None))
        for row, linvel, spin in kicked:
            table.linvel[row] = linvel
            if spin is not None:
                table.angvel[row] = spin
        return True

    def _forced_one(self, row: int, dt: float) -> tuple[complex, float]:
        inv_mass, inv_inertia = table.inv_mass.item(row), table.inv_inertia.item(row)
        pull = (table.user_force.item(row) + table.step_force.item(row)) * inv_mass
        pull += self._settings.gravity * table.gravity_scale.item(row)
        twist = (table.user_torque.item(row) + table.step_torque.item(row)) * inv_inertia
        linvel = (table.linvel.item(row) + pull * dt) * (
            1 / (1 + dt * table.linear_damping.item(row))
        )
        return linvel, (table.angvel.item(row) + twist * dt) / (
            1 + dt * table.angular_damping.item(row)
        )

    def _follow_sleep(self) -> None:
        if (awake := self._space.awake()) is not self._awake:
            self._awake = awake
            for kick in self._kicks:
                kick.keep_only(awake.rows)
            kicked = np.concatenate([awake.rows[:0], *(kick.rows for kick in self._kicks)])
            self._late = np.setdiff1d(awake.having(table.DYNAMIC), kicked)

    def _go_on(self) -> None:
        self._follow_sleep()
        for kick in self._kicks:
            kick.go_on()
        if (rows := self._late) is not None:
            velocities = table.linvel[rows], table.angvel[rows]
            table.linvel[rows], table.angvel[rows] = self._forced(rows, *velocities, self._space.dt)

    def _forced(
        self, rows: Rows, linvels: Vectors, angvels: Floats, dt: float
    ) -> tuple[Vectors, Floats]:
        """The velocities after gravity and forces, and then damping."""
        pull, twist = self._accelerations(rows)
        if self._plan.substeps > 1 and self._pushed is not None:
            factor = self._bring_forward(self._pushed)
            pull += table.lead[rows] * factor
            twist += table.angular_lead[rows] * factor
        linvels = (linvels + pull * dt) * (1 / (1 + dt * table.linear_damping[rows]))
        angvels = (angvels + twist * dt) / (1 + dt * table.angular_damping[rows])
        stop_too_fast(rows, linvels, angvels, self._edits.overflowed)  # before the solver sees it
        return linvels, angvels

    def _accelerations(self, rows: Rows) -> tuple[Vectors, Floats]:
        pull = (table.user_force[rows] + table.step_force[rows]) * table.inv_mass[rows]
        pull += self._settings.gravity * table.gravity_scale[rows]
        return pull, (table.user_torque[rows] + table.step_torque[rows]) * table.inv_inertia[rows]

    def _bring_forward(self, rows: Rows) -> int:
        """Forces set for this step act in its first substep, as far as nothing bears them.

        They were worked out from the poses at its start, so any later they would add energy.
        """
        if self._plan.substep:
            return -1
        if not self._plan.solve:
            pull, twist = self._accelerations(rows)
            table.lead[rows] = pull - borne_part(pull, table.borne[rows])
            table.angular_lead[rows] = twist - borne_part(twist, table.angular_borne[rows])
        return self._plan.substeps - 1

    def after_solve(self) -> None:
        plan = self._plan
        if self._kicked:
            rate = 1 / plan.substep_dt
            for row, linvel, spin in self._kicked:
                table.borne[row] = (table.linvel.item(row) - linvel) * rate
                if spin is not None:
                    table.angular_borne[row] = (table.angvel.item(row) - spin) * rate
            self._kicked.clear()
        elif plan.solve == plan.solves - 1:
            for kick in self._kicks:
                kick.end(plan.substep)
        elif not plan.solve:
            for kick in self._kicks:
                kick.release_the_free()

    def end_step(self) -> None:
        """End the one-step forces."""
        if pushed := self._edits.pushed:
            rows = pushed.array()
            table.step_force[rows] = table.step_torque[rows] = 0
            if self._plan.substeps > 1:
                table.lead[rows] = table.angular_lead[rows] = 0
            pushed.clear()
        self._pushed = None
