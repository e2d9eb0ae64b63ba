"""What queries return and steps report. All of it is plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from pymunk import Vec2d

if TYPE_CHECKING:
    from .body import RigidBody
    from .collider import Collider
    from .joints import Joint
    from .projectiles import Projectile


@dataclass(frozen=True, slots=True)
class Hit:
    """A `point` on a collider, its outward unit `normal`, and the `distance` to it in metres."""

    collider: Collider
    point: Vec2d
    normal: Vec2d
    distance: float

    @property
    def body(self) -> RigidBody | None:
        """The collider's body, if it has one."""
        return self.collider.body


class _Meeting:
    """What the events about two colliders share."""

    __slots__ = ()

    collider1: Collider
    collider2: Collider

    def involves(self, thing: RigidBody | Collider) -> bool:
        """Whether this body or collider is one of the two."""
        return self.other(thing) is not None

    def other(self, thing: RigidBody | Collider) -> Collider | None:
        """The collider that this body or collider met, or None if it is not involved."""
        for mine, theirs in ((self.collider1, self.collider2), (self.collider2, self.collider1)):
            if thing is mine or (thing is mine.body is not None):
                return theirs
        return None


@dataclass(frozen=True, slots=True)
class CollisionEvent(_Meeting):
    """Two colliders started or stopped touching. Each start gets exactly one stop.

    `collider1` is the older. A start has the `point` of contact in metres, the unit `normal` from
    `collider1` toward `collider2`, and the `impulse` along it in N·s. A stop has zeros there, and
    `removed` says whether a removal caused it.
    """

    collider1: Collider
    collider2: Collider
    started: bool
    sensor: bool
    removed: bool
    point: Vec2d
    normal: Vec2d
    impulse: float


@dataclass(frozen=True, slots=True)
class ImpactEvent(_Meeting):
    """The hardest hit of two colliders in a step, whether or not they touched before.

    `collider1` is the older. They closed at `speed` m/s along the unit `normal`, which points from
    `collider1` toward `collider2`, at `point` in metres. `impulse` is the whole step's, in N·s.
    """

    collider1: Collider
    collider2: Collider
    point: Vec2d
    normal: Vec2d
    speed: float
    impulse: float
    _linvels: tuple[Vec2d, Vec2d] = field(default=(Vec2d(0, 0), Vec2d(0, 0)), repr=False)

    def linvel_before(self, body: RigidBody | Collider) -> Vec2d:
        """The velocity in m/s that one of the two had just before the hit."""
        if (other := self.other(body)) is None:
            raise ValueError(f"body must be one of the two that met, got {body!r}")
        return self._linvels[other is self.collider1]


@dataclass(frozen=True, slots=True)
class ProjectileHit:
    """A projectile ended on a collider. `hit.distance` is how far it flew, in metres."""

    projectile: Projectile
    hit: Hit


@dataclass(frozen=True, slots=True)
class JointBroken:
    """A joint's load passed its `break_force` or `break_torque`, and it was removed."""

    joint: Joint


Event: TypeAlias = CollisionEvent | ImpactEvent | ProjectileHit | JointBroken
"""Anything in `World.events`."""
