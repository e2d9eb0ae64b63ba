"""Projectiles: bullets that are no bodies. Each step casts them from old place to new."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import VecLike, vec2d
from ._base.limits import MAX_COORDINATE, MAX_SPEED
from ._base.options import Option
from ._ccd import latest_path
from ._engine import table
from ._engine.piece import Piece
from ._geometry.convex import EPSILON, Convex, cross, separation
from ._geometry.impact import Approach, Path
from ._geometry.pairs import boxes_along
from ._handle import Handle
from .body import RigidBody
from .collider import Collider
from .events import Hit, ProjectileHit
from .queries import Exclude, check_exclude, in_mask

if TYPE_CHECKING:
    from .world import World


class Projectile(Handle):
    """A bullet that ends at its first hit. Make one with `World.add_projectile`."""

    __slots__ = (
        *("_ended", "_exclude", "_flown", "_gravity_scale", "_lifetime", "_linvel", "_mask"),
        *("_mass", "_radius", "_translation"),
    )

    _ended: bool  # by a hit or by age, which leaves its last state readable
    _exclude: frozenset[Handle]
    _flown: float
    _translation: complex
    _linvel: complex
    _radius: float
    _mass: float
    _gravity_scale: float
    _lifetime: float
    _mask: int

    translation = Option[VecLike, Vec2d](check.vector, None, "Its place in metres.")
    linvel = Option[VecLike, Vec2d](check.velocity, None, "Its velocity in m/s.")
    radius = Option[float, float](check.length, None, "Its radius in metres; 0 for a point.")
    mass = Option[float, float](check.mass, None, "Its mass in kg, which sets how hard it pushes.")
    gravity_scale = Option[float, float](
        check.signed_factor, None, "The multiple of the world's gravity that it feels."
    )
    lifetime = Option[float, float](check.amount, None, "The seconds that it has left to fly.")
    mask = Option[int, int](check.bits, None, "The 32 groups that it can hit.")

    @property
    def exclude(self) -> tuple[RigidBody | Collider, ...]:
        """The bodies and colliders that it flies through."""
        self._check_readable()
        kept = (thing for thing in self._exclude if isinstance(thing, RigidBody | Collider))
        return tuple(sorted(kept, key=lambda thing: thing.id))

    @exclude.setter
    def exclude(self, value: Exclude) -> None:
        self._check()
        self._exclude = check_exclude(self._world, value)

    @property
    def alive(self) -> bool:
        """Whether it still flies. After a hit or its lifetime, its last state stays readable."""
        return not self._removed

    @classmethod
    def _create(cls, world: World, values: dict[str, Any], id: int | None = None) -> Self:
        self = cls._new(world, id)
        self._ended, self._flown = False, 0.0
        for name, value in values.items():
            setattr(self, "_" + name, value)
        world._projectiles.add(self)
        return self

    @classmethod
    def _tombstone(cls, world: World, id: int) -> Self:
        self = super()._tombstone(world, id)
        self._ended = False
        return self

    def _check_readable(self) -> None:
        if not self._ended:
            self._check()

    def _describe(self) -> str:
        return f"at ({self._translation.real:g}, {self._translation.imag:g})"

    def _remove(self) -> None:
        self._removed = True
        self._world._projectiles.discard(self)

    def _end(self) -> None:
        self._remove()
        self._ended = True

    def _meet(self, piece: Piece, motion: complex) -> tuple[float, complex] | None:
        """When in the latest move it met a piece, which may have moved too, and the normal."""
        collider = piece.collider
        if collider._sensor or not in_mask(collider, self._mask):
            return None
        if collider in self._exclude or collider._body in self._exclude:
            return None
        path, start = latest_path(piece.row), self._translation
        if path.spin:
            ball, flight = Convex([0j], self._radius), Path(start, 0.0, motion, 0.0, 0j)
            approach = Approach(ball, flight, piece.local, path, 0.0)
            hit = approach.reaches(0.0, 100 * EPSILON) if approach.gap > 0 else (0, approach.normal)
            if hit and approach.gap > 0:  # the search also ends where it merely comes close
                gap, _ = separation(path.place(piece.local, hit[0]), flight.place(ball, hit[0]))
                hit = hit if gap <= self._world._space.slop else None
        else:
            shape = piece.placed()
            hit = shape.cast(start + path.motion, motion - path.motion, self._radius, 1, solid=True)
        if hit and collider._one_way and not (hit[0] and collider._blocks(hit[1])):
            return None
        return hit

    def _strike(self, piece: Piece, motion: complex, time: float, normal: complex) -> None:
        self._translation += motion * time
        self._flown += abs(motion) * time
        point, body = self._translation - normal * self._radius, piece.collider._body
        if body is not None and self._mass:
            arm = latest_path(piece.row).carry(point, time) - table.center.item(piece.row)
            momentum = self._linvel * self._mass
            body._strike(momentum, cross(arm, momentum))
        self._end()
        hit = Hit(piece.collider, vec2d(point), vec2d(normal), self._flown)
        self._world._events.append(ProjectileHit(self, hit))


def fly(world: World, dt: float) -> None:
    """Advance every projectile through the move that the bodies have just made."""
    shots = world._projectiles.all()
    if not shots:
        return
    fall = world._gravity * dt
    for shot in shots:
        if shot._gravity_scale:
            shot._linvel += fall * shot._gravity_scale
    motions = [shot._linvel * dt for shot in shots]
    starts = np.array([shot._translation for shot in shots])
    radii = np.array([shot._radius for shot in shots])
    near = world._index.in_each(boxes_along(starts, np.array(motions), radii))
    for number, (shot, motion) in enumerate(zip(shots, motions, strict=True)):
        share = 1.0 if shot._lifetime >= dt else shot._lifetime / dt
        if number in near:
            hits = [(hit, piece) for piece in near[number] if (hit := shot._meet(piece, motion))]
            if hits:
                (time, normal), piece = min(hits, key=lambda x: (x[0][0], x[1].collider._id))
                if time <= share:
                    shot._strike(piece, motion, time, normal)
                    continue
        place = shot._translation + motion * share
        if abs(place) > MAX_COORDINATE or abs(shot._linvel) > MAX_SPEED:
            shot._end()
            continue
        shot._translation = place
        shot._flown += abs(motion) * share
        shot._lifetime -= dt * share
        if shot._lifetime <= dt * 1e-9:
            shot._lifetime = 0.0
            shot._end()
