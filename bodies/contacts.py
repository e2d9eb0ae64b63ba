"""What a body touches right now."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pymunk import Vec2d

if TYPE_CHECKING:
    from .body import RigidBody
    from .collider import Collider


@dataclass(frozen=True, slots=True)
class Contact:
    """A body's `own_collider` touches another `collider` at `point`, in metres.

    The unit `normal` points out of the other collider, so ground underfoot gives (0, 1).
    `impulse` is how hard the two pushed in the latest step that solved them, in N·s.
    """

    collider: Collider
    own_collider: Collider
    point: Vec2d
    normal: Vec2d
    impulse: float

    @property
    def body(self) -> RigidBody | None:
        """The other collider's body, if it has one."""
        return self.collider.body
