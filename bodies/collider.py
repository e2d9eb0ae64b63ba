"""Colliders: a shape with a material, on a body or fixed in the world."""

from __future__ import annotations

from cmath import rect
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Self, TypedDict

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import ALL_BITS, VecLike
from ._base.interrupts import uninterrupted
from ._base.limits import CCD_WIRE, MAX_FACTOR, MAX_PIECES, MIN_FACTOR
from ._base.options import Option
from ._engine import sleep, table
from ._engine.piece import Piece, Surface
from ._geometry.convex import Convex, dot
from ._geometry.mass import Mass
from ._handle import Handle
from .shapes import Shape, check_shape

if TYPE_CHECKING:
    from .body import RigidBody
    from .world import World


_LANDING = 0.1  # a one-way surface is solid where its normal leans this far along the passage
_shared_surface = lru_cache(256)(Surface)


class ColliderOptions(TypedDict, total=False):
    """The options of `add_collider`. Each is also a property of `Collider`, explained there."""

    translation: VecLike
    rotation: float
    density: float
    friction: float
    restitution: float
    sensor: bool
    events: bool
    groups: int
    mask: int
    one_way: VecLike | None
    surface_velocity: VecLike
    user_data: Any


class Collider(Handle):
    """A shape with a material. Make one with `RigidBody.add_collider` or `World.add_collider`."""

    __slots__ = (
        *("_body", "_density", "_events", "_friction", "_groups", "_mask", "_one_way", "_pieces"),
        *("_restitution", "_rotation", "_sensor", "_shape", "_surface", "_surface_velocity"),
        "_translation",
    )

    _lasting = ("_user_data", "_body")
    _body: RigidBody | None
    _shape: Shape
    _pieces: list[Piece]
    _surface: Surface
    _translation: complex
    _rotation: float
    _density: float
    _friction: float
    _restitution: float
    _sensor: bool
    _events: bool
    _groups: int
    _mask: int
    _one_way: complex | None
    _surface_velocity: complex

    translation = Option[VecLike, Vec2d](
        check.vector, "_move", "Its place in metres: on its body, or without one in the world."
    )
    rotation = Option[float, float](
        check.angle, "_move", "Its angle in radians: on its body, or without one in the world."
    )
    density = Option[float, float](
        partial(check.zero_or, low=MIN_FACTOR, high=MAX_FACTOR),
        "_reweigh",
        "Mass for each unit of area, in kg/m². Default 1. Sensors have mass too.",
    )
    friction = Option[float, float](
        check.factor, "_resurface", "Coulomb friction, averaged over a contact. Default 0.5."
    )
    restitution = Option[float, float](
        check.factor, "_resurface", "Bounce, from 0 (default) to 1, averaged over a contact."
    )
    sensor = Option[bool, bool](
        check.flag, "_resurface", "Whether it only reports overlaps and blocks nothing."
    )
    events = Option[bool, bool](
        check.flag, "_resurface", "Whether its contacts are reported in `World.events`."
    )
    groups = Option[int, int](check.bits, "_resurface", "The 32 groups it is in. Default: all.")
    mask = Option[int, int](check.bits, "_resurface", "The 32 groups it meets. Default: all.")
    one_way = Option[VecLike | None, Vec2d | None](
        check.optional(check.direction),
        "_resurface",
        "The local direction in which bodies pass through it, or None for a solid.",
    )
    surface_velocity = Option[VecLike, Vec2d](
        check.velocity, "_resurface", "Its speed as a conveyor, in m/s in the world's frame."
    )

    @property
    def body(self) -> RigidBody | None:
        """The body that carries it, or None. It stays readable after removal."""
        return self._body

    @property
    def shape(self) -> Shape:
        """Its geometry. Assign another shape to resize it."""
        self._check()
        return self._shape

    @shape.setter
    @uninterrupted
    def shape(self, shape: Shape) -> None:
        self._check()
        check_room(self._world, len(check_shape("shape", shape)._parts) - len(self._pieces))
        self._shape = shape
        self._move()

    @classmethod
    def _create(
        cls,
        world: World,
        body: RigidBody | None,
        shape: Shape,
        options: Mapping[str, Any],
        id: int | None = None,
    ) -> Self:
        """Make one from checked options. The caller then updates the body's mass."""
        self = cls._new(world, id)
        self._body, self._shape, self._pieces = body, shape, []
        self._translation, self._rotation, self._surface_velocity = 0j, 0.0, 0j
        self._density, self._friction, self._restitution = 1.0, 0.5, 0.0
        self._sensor = self._events = False
        self._groups = self._mask = ALL_BITS
        self._one_way = None
        for name, value in options.items():
            setattr(self, "_" + name, value)
        world._colliders.add(self)
        if body is not None:
            body._colliders[self] = None
        self._cut()
        return self

    @classmethod
    def _tombstone(cls, world: World, id: int) -> Self:
        self = super()._tombstone(world, id)
        self._body = None
        return self

    def _describe(self) -> str:
        owner = "no body" if self._body is None else f"body {self._body._id}"
        return f"{'sensor ' * self._sensor}{check.show(self._shape)} on {owner}"

    @property
    def _active(self) -> bool:
        return not self._removed and (self._body is None or self._body._enabled)

    def _meets(self, other: Collider) -> bool:
        """Whether bodies, filters and joints let these two touch at all."""
        mine, theirs = self._body, other._body
        if mine is theirs or not (self._groups & other._mask and other._groups & self._mask):
            return False
        if mine is None or theirs is None or not (mine._joints and theirs._joints):
            return True
        if len(mine._joints) > len(theirs._joints):
            mine, theirs = theirs, mine
        return all(joint._collide or joint not in theirs._joints for joint in mine._joints)

    def _blocks(self, normal: complex) -> bool:
        """Whether `one_way` leaves the surface solid where it has this normal, in the world."""
        if not self._one_way:
            return True
        turn: complex = table.turn.item(self._pieces[0].row) * rect(1, self._rotation)
        return dot(normal, turn * self._one_way) >= _LANDING

    def _mass(self, unit: Mass) -> Mass:
        """A mass of the shape, moved into the body's frame."""
        if self._translation or self._rotation:
            return unit._replace(center=self._translation + rect(1, self._rotation) * unit.center)
        return unit

    def _cut(self) -> None:
        """Make the pieces, and put them into the space."""
        world, parts = self._world, self._shape._parts
        row = world._space.ground if self._body is None else self._body._row
        if self._translation or self._rotation:
            turn = rect(1, self._rotation)
            parts = [part.moved(self._translation, turn) for part in parts]
        if self._body is not None and self._body._ccd_enabled and not self._shape.area:
            # Two lines of no width have no depth at which they could be made to touch.
            parts = [Convex(part.points, CCD_WIRE * world._space.unit) for part in parts]
        self._pieces = [Piece(self, row, part) for part in parts]
        world._piece_count += len(parts)
        self._describe_surface()
        if self._active:
            world._space.attach(None, self._pieces)
            if world._sleep.anyone and not self._sensor and sleep.is_static(row):
                world._sleep.wake_near(self._pieces)

    def _uncut(self, for_good: bool = False) -> None:
        self._wake_neighbours()
        self._world._space.detach(None, self._pieces, for_good)
        self._world._piece_count -= len(self._pieces)

    def _describe_surface(self) -> None:
        special = self._sensor or self._events or len(self._pieces) > 1
        special = special or bool(self._one_way or self._surface_velocity)
        self._surface = _shared_surface(
            self._friction,
            self._restitution,
            self._surface_velocity,
            self._groups,
            self._mask,
            self._sensor,
            special or (self._body is not None and self._body._ccd_enabled),
        )
        self._world._touches.note(self)
        self._world._revision += 1

    def _wake_neighbours(self) -> None:
        if self._pieces and self._active:
            row = self._pieces[0].row
            if table.flags.item(row) & table.DYNAMIC:
                self._world._sleep.wake(row)
            if not (self._sensor and self._surface.sensor) and (
                self._world._sleep.anyone or (sleep.is_static(row) and self._pieces[0].pointer)
            ):
                self._world._sleep.wake_near(self._pieces)

    def _resurface(self) -> None:
        self._wake_neighbours()
        self._describe_surface()
        self._world._rules.reconsider([self])
        for piece in self._pieces:
            self._world._space.resurface(piece, self._surface)

    def _move(self) -> None:
        self._uncut()
        self._cut()
        self._reweigh()

    def _reweigh(self) -> None:
        if self._body is not None:
            self._body._rebuild()

    def _remove(self) -> None:
        self._uncut(for_good=self._body is None)
        self._forget()
        if self._body is not None:
            del self._body._colliders[self]
            self._body._rebuild()

    def _forget(self) -> None:
        self._removed, self._pieces = True, []
        self._world._colliders.discard(self)
        self._world._touches.note(self)
        self._world._revision += 1


COLLIDER_CHECKS: dict[str, check.Check] = {
    name: getattr(getattr(Collider, name), "check", check.anything)
    for name in ColliderOptions.__annotations__
}


def check_room(world: World, pieces: int) -> None:
    check.room("convex pieces in a world", world._piece_count + pieces, MAX_PIECES)


def check_collider(world: World, shape: Shape, options: Mapping[str, Any]) -> dict[str, Any]:
    check_room(world, len(check_shape("shape", shape)._parts))
    return check.options(options, COLLIDER_CHECKS, "Motion belongs to the body: see add_body")
