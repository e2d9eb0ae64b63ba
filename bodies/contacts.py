"""What a body touches right now."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pymunk import Vec2d

if TYPE_CHECKING:
    from .body import RigidBody
    from .collider import Collider

_NONE = Vec2d(0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Contact:
    """A body's `own_collider` touches another `collider` at `point`, in metres.

    The unit `normal` points out of the other collider, so ground underfoot gives (0, 1).
    `impulse` is how hard the two pushed in the latest step that solved them, in N·s.
    `friction_impulse` is what their friction gave the own body in that step, as a vector.
    """

    collider: Collider
    own_collider: Collider
    point: Vec2d
    normal: Vec2d
    impulse: float
    friction_impulse: Vec2d = _NONE

    def __setstate__(self, state: list[Any]) -> None:
        Contact.__init__(self, *state)  # older pickles lack the friction

    @property
    def body(self) -> RigidBody | None:
        """The other collider's body, if it has one."""
        return self.collider.body
