"""Projectiles: bullets that are no bodies. Each step casts them from old place to new."""

from typing import Any

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import ALL_BITS, VecLike, vec2d
from ._base.interrupts import gc_paused_calls
from ._base.options import Option, options_of
from ._handle import Handle
from ._model.records import ProjectileRecord, by_id
from .body import RigidBody
from .collider import Collider
from .queries import Exclude, check_exclude

__all__ = ["Projectile"]


@gc_paused_calls
class Projectile(Handle[ProjectileRecord]):
    """A bullet that ends at its first hit. Make one with `World.add_projectile`."""

    __slots__ = ()

    _record_class = ProjectileRecord

    def _readable(self) -> ProjectileRecord:
        return self._record if self._record.ended else self._live()

    @Option[VecLike, Vec2d]((0, 0), check.vector)
    def translation(self) -> Vec2d:
        """Its place in metres."""
        return vec2d(self._readable().translation)

    @Option[VecLike, Vec2d]((0, 0), check.velocity)
    def linvel(self) -> Vec2d:
        """Its velocity in m/s."""
        return vec2d(self._readable().linvel)

    @Option[float, float](0, check.length)
    def radius(self) -> float:
        """Its radius in metres. Default: 0, for a point."""
        return self._readable().radius

    @Option[float, float](0, check.mass)
    def mass(self) -> float:
        """Its mass in kg, which sets how hard it pushes. Default: 0."""
        return self._readable().mass

    @Option[float, float](0, check.signed_factor)
    def gravity_scale(self) -> float:
        """The multiple of the world's gravity that it feels. Default: 0."""
        return self._readable().gravity_scale

    @Option[float, float](5, check.amount)
    def lifetime(self) -> float:
        """The seconds that it has left to fly. Default: 5."""
        return self._readable().lifetime

    @Option[int, int](ALL_BITS, check.bits)
    def mask(self) -> int:
        """The 32 groups that it can hit. Default: all."""
        return self._readable().mask

    @Option[bool, bool](False, check.flag)
    def sensors(self) -> bool:
        """Whether sensors stop it, as hurtboxes do. Default: False."""
        return self._readable().sensors

    @property
    def exclude(self) -> tuple[RigidBody | Collider, ...]:
        """The bodies and colliders that it flies through."""
        things = sorted(self._readable().exclude, key=by_id)
        return tuple(map(self._sim.contents.handle_of, things))

    @exclude.setter
    def exclude(self, value: Exclude) -> None:
        self._live().exclude = check_exclude(self._sim, value)

    @property
    def alive(self) -> bool:
        """Whether it still flies. After a hit or its lifetime, its last state stays readable."""
        return not self.removed

    def _remains(self) -> dict[str, Any]:
        remains = super()._remains()
        if self._record.ended:
            names = ("ended", *options_of(Projectile))
            remains |= {"_" + name: getattr(self._record, name) for name in names}
            remains["_exclude"] = self.exclude
        return remains

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        super().__setstate__(state)
        self._record.exclude = frozenset([thing._record for thing in state[1].get("_exclude", ())])

    def _describe(self) -> str:
        return "at ({:g}, {:g})".format(*self.translation)

    def _remove(self) -> None:
        self._sim.contents.projectiles.discard(self._record)
        self._sim.hooks.follow(self._record)
