"""Forces and impulses: the part of `RigidBody` that pushes it."""

import math
from typing import Any

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import HUGE, VecLike, vec2d
from ._base.limits import MAX_SPEED
from ._engine import sleep, table
from ._engine import space as engine
from ._geometry.convex import cross
from ._handle import Handle
from .body_type import BodyType


def _saturated(value: float) -> float:
    return 0.0 if value != value else min(max(value, -HUGE), HUGE)


class Pushable(Handle):
    """Only a dynamic body reacts. With `wake_up=False` it is neither woken nor kept awake."""

    __slots__ = ("_body_type", "_kind", "_row")

    _row: int
    _body_type: BodyType
    _kind: int  # the engine's type, but for parking

    def add_force(self, force: VecLike, wake_up: bool = True) -> None:
        """Add a force in newtons at the centre of mass. It persists until `reset_forces`."""
        self._push(False, check.vector("force", force, HUGE), 0.0, wake_up)

    def add_force_at_point(self, force: VecLike, point: VecLike, wake_up: bool = True) -> None:
        """Add a force in newtons at a world point. The force and its torque both persist."""
        checked = check.vector("force", force, HUGE)
        self._push(False, checked, cross(self._arm(point), checked), wake_up)

    def add_torque(self, torque: float, wake_up: bool = True) -> None:
        """Add a torque in N·m. It persists until `reset_torques`."""
        self._push(False, 0j, check.number("torque", torque), wake_up)

    def apply_force(self, force: VecLike, wake_up: bool = True) -> None:
        """Apply a force in newtons at the centre of mass, for the next step only."""
        self._push(True, check.vector("force", force, HUGE), 0.0, wake_up)

    def apply_torque(self, torque: float, wake_up: bool = True) -> None:
        """Apply a torque in N·m, for the next step only."""
        self._push(True, 0j, check.number("torque", torque), wake_up)

    def reset_forces(self, wake_up: bool = True) -> None:
        """Drop the forces given so far. Torques stay."""
        self._reset((table.user_force, table.step_force), wake_up)

    def reset_torques(self, wake_up: bool = True) -> None:
        """Drop the torques given so far, those of `add_force_at_point` too."""
        self._reset((table.user_torque, table.step_torque), wake_up)

    def apply_impulse(self, impulse: VecLike, wake_up: bool = True) -> None:
        """Change the velocity now, by an impulse in N·s at the centre of mass."""
        self._strike(check.vector("impulse", impulse, HUGE), 0.0, wake_up)

    def apply_impulse_at_point(
        self, impulse: VecLike, point: VecLike, wake_up: bool = True
    ) -> None:
        """Change velocity and spin now, by an impulse in N·s at a world point."""
        checked = check.vector("impulse", impulse, HUGE)
        self._strike(checked, cross(self._arm(point), checked), wake_up)

    def apply_torque_impulse(self, impulse: float, wake_up: bool = True) -> None:
        """Change the spin now, by an angular impulse in N·m·s."""
        self._strike(0j, check.number("impulse", impulse), wake_up)

    @property
    def user_force(self) -> Vec2d:
        """The sum of the persistent forces, in newtons."""
        self._check()
        return vec2d(table.user_force.item(self._row))

    @property
    def user_torque(self) -> float:
        """The sum of the persistent torques, in N·m."""
        self._check()
        return table.user_torque.item(self._row)

    def _arm(self, point: VecLike) -> complex:
        self._check()
        return check.vector("point", point) - table.center.item(self._row)

    def _push(self, once: bool, force: complex, torque: float, wake_up: bool) -> None:
        self._check()
        wake_up, row = check.flag("wake_up", wake_up), self._row
        if self._body_type is not BodyType.DYNAMIC or not (force or torque):
            return
        forces = table.step_force if once else table.user_force
        torques = table.step_torque if once else table.user_torque
        force, torque = force + forces.item(row), torque + torques.item(row)
        if not math.isfinite(force.real + force.imag + torque):
            force = complex(_saturated(force.real), _saturated(force.imag))
            torque = _saturated(torque)
        forces[row], torques[row] = force, torque
        if not table.flags.item(row) & table.DRIVEN:
            self._world._motion.drive(row)
        if once:
            self._world._motion.pushed[row] = None
        if wake_up:
            self._world._sleep.wake(row)

    def _reset(self, columns: tuple[Any, Any], wake_up: bool) -> None:
        self._check()
        wake_up = check.flag("wake_up", wake_up)
        for column in columns:
            if column.item(self._row):
                column[self._row] = 0
                if wake_up:
                    self._world._sleep.wake(self._row)

    def _strike(self, impulse: complex, turning: float, wake_up: bool = True) -> None:
        self._check()
        wake_up, row, motion = check.flag("wake_up", wake_up), self._row, self._world._motion
        if self._kind != engine.DYNAMIC or not (impulse or turning):
            return
        if wake_up:
            self._world._sleep.wake(row)
        elif sleep.is_asleep(row):
            return
        kick, spin = self._allowed(
            impulse / table.mass.item(row), turning * table.inv_inertia.item(row)
        )
        linvel, angvel = table.linvel.item(row) + kick, table.angvel.item(row) + spin
        if not abs(linvel.real) + abs(linvel.imag) + abs(angvel) <= MAX_SPEED:
            motion.overflowed[row] = None
            return
        table.linvel[row], table.angvel[row] = linvel, angvel
        if not wake_up:
            table.kick[row] += kick
            table.angular_kick[row] += spin
            motion.drive(row)
            motion.pushed[row] = None

    def _allowed(self, linvel: complex, angvel: float) -> tuple[complex, float]:
        """A velocity, less what the locks forbid."""
        flags = table.flags.item(self._row)
        if flags & (table.LOCK_X | table.LOCK_Y):
            x, y = flags & table.LOCK_X, flags & table.LOCK_Y
            linvel = complex(0 if x else linvel.real, 0 if y else linvel.imag)
        return linvel, 0.0 if flags & table.LOCK_ROTATION else angvel
