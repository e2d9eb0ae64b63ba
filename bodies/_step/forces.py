"""Gravity, forces and damping, for the bodies that need more than the engine's own gravity."""

from .._base.checks import Rows
from .._engine import table
from .._engine.space import Space
from .._state.edits import Edits
from .._state.records import Piece
from .._state.settings import Settings
from .overflow import stop_too_fast


class Forces:
    """Integrates velocities, and keeps impulses with `wake_up=False` from the sleep test."""

    def __init__(self, space: Space[Piece], settings: Settings, edits: Edits) -> None:
        self._space = space
        self._settings = settings
        self._edits = edits
        self._hiding: Rows | None = None

    @property
    def are_needed(self) -> bool:
        return self._edits.any_forced

    def begin(self) -> None:
        self._hiding = self._edits.pushed.array() if self._edits.pushed else None

    def hide_velocities(self) -> None:
        """Take away, until `integrate`, what the sleep test must not see."""
        if (rows := self._hiding) is not None:
            table.linvel[rows] -= table.hidden_linvel[rows]
            table.angvel[rows] -= table.hidden_angvel[rows]

    def integrate(self) -> None:
        """Gravity and forces, then damping.

        The engine calls this between its sleep test and its solver. Any earlier, and a force that
        a contact is about to cancel would keep a resting body awake.
        """
        if (rows := self._hiding) is not None:
            table.linvel[rows] += table.hidden_linvel[rows]
            table.angvel[rows] += table.hidden_angvel[rows]
            table.hidden_linvel[rows] = table.hidden_angvel[rows] = 0
            self._hiding = None
        awake = self._space.awake()
        if not awake.flags & table.FORCED:
            return
        rows, dt = awake.having(table.FORCED), self._space.dt
        pull = (table.user_force[rows] + table.step_force[rows]) * table.inv_mass[rows]
        pull += self._settings.gravity * table.gravity_scale[rows]
        twist = (table.user_torque[rows] + table.step_torque[rows]) * table.inv_inertia[rows]
        linvels = (table.linvel[rows] + pull * dt) * (1 / (1 + dt * table.linear_damping[rows]))
        angvels = (table.angvel[rows] + twist * dt) / (1 + dt * table.angular_damping[rows])
        stop_too_fast(rows, linvels, angvels, self._edits.overflowed)  # before the solver sees it
        table.linvel[rows], table.angvel[rows] = linvels, angvels

    def end(self) -> None:
        """End the one-step forces."""
        if pushed := self._edits.pushed:
            rows = pushed.array()
            table.step_force[rows] = table.step_torque[rows] = 0
            pushed.clear()
