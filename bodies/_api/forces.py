"""Forces and impulses: the part of `RigidBody` that pushes it."""

from pymunk import Vec2d

from .._base import checks as check
from .._base.checks import HUGE, VecLike, vec2d
from .._base.interrupts import whole_calls
from .._geometry.convex import cross
from .._handle import Handle
from .._state import reading
from .._state.records import BodyRecord


@whole_calls
class Pushable(Handle[BodyRecord]):
    """Only a dynamic body reacts. With `wake_up=False` it is neither woken nor kept awake."""

    __slots__ = ()

    def add_force(self, force: VecLike, wake_up: bool = True) -> None:
        """Add a force in newtons at the centre of mass. It persists until `reset_forces`."""
        self._add_force(False, check.vector("force", force, HUGE), 0.0, wake_up)

    def add_force_at_point(self, force: VecLike, point: VecLike, wake_up: bool = True) -> None:
        """Add a force in newtons at a world point. The force and its torque both persist."""
        checked = check.vector("force", force, HUGE)
        self._add_force(False, checked, cross(self._arm(point), checked), wake_up)

    def add_torque(self, torque: float, wake_up: bool = True) -> None:
        """Add a torque in N·m. It persists until `reset_torques`."""
        self._add_force(False, 0j, check.number("torque", torque), wake_up)

    def apply_force(self, force: VecLike, wake_up: bool = True) -> None:
        """Apply a force in newtons at the centre of mass, for the next step only."""
        self._add_force(True, check.vector("force", force, HUGE), 0.0, wake_up)

    def apply_force_at_point(self, force: VecLike, point: VecLike, wake_up: bool = True) -> None:
        """Apply a force in newtons at a world point, for the next step only."""
        checked = check.vector("force", force, HUGE)
        self._add_force(True, checked, cross(self._arm(point), checked), wake_up)

    def apply_torque(self, torque: float, wake_up: bool = True) -> None:
        """Apply a torque in N·m, for the next step only."""
        self._add_force(True, 0j, check.number("torque", torque), wake_up)

    def reset_forces(self, wake_up: bool = True) -> None:
        """Drop the forces given so far. Torques stay."""
        self._state.edits.reset_forces(self._live().row, check.flag("wake_up", wake_up))

    def reset_torques(self, wake_up: bool = True) -> None:
        """Drop the torques given so far, those of `add_force_at_point` too."""
        self._state.edits.reset_torques(self._live().row, check.flag("wake_up", wake_up))

    def apply_impulse(self, impulse: VecLike, wake_up: bool = True) -> None:
        """Change the velocity now, by an impulse in N·s at the centre of mass."""
        self._apply_impulse(check.vector("impulse", impulse, HUGE), 0.0, wake_up)

    def apply_impulse_at_point(
        self, impulse: VecLike, point: VecLike, wake_up: bool = True
    ) -> None:
        """Change velocity and spin now, by an impulse in N·s at a world point."""
        checked = check.vector("impulse", impulse, HUGE)
        self._apply_impulse(checked, cross(self._arm(point), checked), wake_up)

    def apply_torque_impulse(self, impulse: float, wake_up: bool = True) -> None:
        """Change the spin now, by an angular impulse in N·m·s."""
        self._apply_impulse(0j, check.number("impulse", impulse), wake_up)

    @property
    def user_force(self) -> Vec2d:
        """The sum of the persistent forces, in newtons."""
        return vec2d(reading.user_force(self._live().row))

    @property
    def user_torque(self) -> float:
        """The sum of the persistent torques, in N·m."""
        return reading.user_torque(self._live().row)

    def _arm(self, point: VecLike) -> complex:
        center = reading.center(self._live().row)
        return check.vector("point", point) - center

    def _add_force(self, once: bool, force: complex, torque: float, wake_up: bool) -> None:
        row = self._live().row
        self._state.edits.add_force(row, force, torque, once, check.flag("wake_up", wake_up))

    def _apply_impulse(self, impulse: complex, angular: float, wake_up: bool) -> None:
        row = self._live().row
        self._state.edits.apply_impulse(row, impulse, angular, check.flag("wake_up", wake_up))
