"""Rays, shape casts and overlap tests: the part of `World` that only looks."""

from __future__ import annotations

import math
from cmath import rect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._base import checks as check
from ._base.checks import ALL_BITS, Floats, VecLike, vec2d
from ._base.limits import MAX_COORDINATE
from ._engine import table
from ._engine.index import Index
from ._engine.piece import Piece
from ._engine.space import Space
from ._geometry.convex import EPSILON, Convex, around, separation, touch_point
from ._handle import Handle
from .body import RigidBody
from .collider import Collider
from .events import Hit
from .shapes import Shape, check_shape

Exclude: TypeAlias = Iterable[RigidBody | Collider] | RigidBody | Collider
_Accept: TypeAlias = Callable[[Collider], bool]
_FAR = 8 * MAX_COORDINATE  # further than any two things can be apart


class QueryOptions(TypedDict, total=False):
    """The filters that every query takes."""

    exclude: Exclude
    """Bodies and colliders to leave out."""
    mask: int
    """Only colliders in one of these 32 groups count. Default: all colliders."""
    sensors: bool
    """Whether sensors count. Default: False."""
    predicate: Callable[[Collider], bool] | None
    """Only colliders for which this returns True count."""


@dataclass(frozen=True, slots=True, eq=False)
class RayHits:
    """The results of `World.cast_rays`, one row for each ray.

    A miss has `hit` False, the distance infinity, the collider None and a zero normal. Its point
    is the end of the ray, or the origin if the ray has no end.
    """

    hit: NDArray[np.bool_]
    distances: Floats
    points: Floats
    normals: Floats
    colliders: list[Collider | None]


class _Find(NamedTuple):
    distance: float
    piece: Piece
    normal: complex
    part: Convex | None  # of the shape that was cast

    @property
    def rank(self) -> tuple[float, int]:
        return self.distance, self.piece.collider._id

    def hit(self, start: complex, heading: complex) -> Hit:
        point = start + heading * self.distance
        if self.part is not None:
            point = touch_point(self.piece.placed(), self.part.moved(point), self.normal)
        return Hit(self.piece.collider, vec2d(point), vec2d(self.normal), self.distance)


def check_exclude(world: Any, exclude: Any) -> frozenset[Handle]:
    things = list(exclude) if isinstance(exclude, Iterable) else [exclude]
    for thing in things:
        if not isinstance(thing, RigidBody | Collider):
            raise TypeError(f"exclude must hold bodies or colliders, got {check.show(thing)}")
        thing._check_in(world, "exclude")
    return frozenset(things)


def in_mask(collider: Collider, mask: int) -> bool:
    return mask == ALL_BITS or bool(collider._groups & mask)


def _is_solid(collider: Collider) -> bool:
    return not collider._sensor


def _pose(shape: Shape, rotation: float) -> list[Convex]:
    parts, turn = check_shape("shape", shape)._parts, rect(1, check.angle("rotation", rotation))
    return [part.moved(0j, turn) for part in parts]


_FILTERS: dict[str, check.Check] = {
    "exclude": check.anything,
    "mask": check.bits,
    "sensors": check.flag,
    "predicate": check.callback,
}


class Queries:
    """Queries see every edit at once, and every body where the latest step left it."""

    _space: Space
    _index: Index
    _callbacks: int  # how many calls into user code are under way

    def cast_ray(
        self,
        origin: VecLike,
        direction: VecLike,
        max_distance: float = math.inf,
        **options: Unpack[QueryOptions],
    ) -> Hit | None:
        """The nearest hit within `max_distance` metres. From inside, it is at the origin."""
        start, heading, length = _ray(origin, direction, max_distance)
        found = self._first(None, start, heading, length, self._filter(options))
        return found and found.hit(start, heading)

    def cast_ray_all(
        self,
        origin: VecLike,
        direction: VecLike,
        max_distance: float = math.inf,
        **options: Unpack[QueryOptions],
    ) -> list[Hit]:
        """The first hit on each collider within `max_distance` metres, nearest first."""
        start, heading, length = _ray(origin, direction, max_distance)
        accept = self._filter(options)
        pieces = self._index.along(start, heading, length, 0.0)
        finds = [find for p in pieces if (find := _cast(p, None, start, heading, length))]
        hits: dict[Collider, Hit] = {}
        for find in sorted(finds, key=lambda find: find.rank):
            hits.setdefault(find.piece.collider, find.hit(start, heading))
        return [hit for collider, hit in hits.items() if accept(collider)]

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = math.inf,
        **options: Unpack[QueryOptions],
    ) -> RayHits:
        """Cast N rays. Each argument is one value for all, or one for each ray, in metres."""
        both = check.array("origins", origins), check.array("directions", directions)
        count = next((len(array) for array in both[::-1] if array.ndim > 1), 1)
        starts = check.vectors("origins", origins, count)
        aims = check.vectors("directions", directions, count, check.HUGE)
        lengths = check.scalars("max_distance", max_distance, count, math.inf)
        for name, bad in (("directions", aims == 0), ("max_distance", lengths < 0)):
            if bad.any():
                raise ValueError(
                    f"{name} must have a length above 0, but row {bad.argmax()} has none"
                )
        headings = [check.direction("directions", aim) for aim in check.xy(aims).tolist()]
        accept = self._filter(options)
        finds = [
            self._first(None, start, heading, min(length, _FAR), accept)
            for start, heading, length in zip(
                starts.tolist(), headings, lengths.tolist(), strict=True
            )
        ]
        distances = np.array([find.distance if find else math.inf for find in finds], float)
        reached = np.minimum(distances, lengths)
        return RayHits(
            distances < math.inf,
            distances,
            check.xy(starts + np.array(headings) * np.where(reached <= _FAR, reached, 0)),
            check.xy(np.array([find.normal if find else 0 for find in finds], complex)),
            [find and find.piece.collider for find in finds],
        )

    def cast_shape(
        self,
        shape: Shape,
        origin: VecLike,
        direction: VecLike,
        max_distance: float = math.inf,
        rotation: float = 0,
        **options: Unpack[QueryOptions],
    ) -> Hit | None:
        """The first hit of a shape that moves without turning; `distance` is its way, in metres."""
        parts = _pose(shape, rotation)
        start, heading, length = _ray(origin, direction, max_distance)
        accept = self._filter(options)
        finds = [find for p in parts if (find := self._first(p, start, heading, length, accept))]
        return min(finds, key=lambda find: find.rank).hit(start, heading) if finds else None

    def project_point(
        self, point: VecLike, max_distance: float = math.inf, **options: Unpack[QueryOptions]
    ) -> Hit | None:
        """The nearest surface within `max_distance` metres. From inside, `distance` is negative."""
        spot = check.vector("point", point)
        limit, accept = min(check.amount("max_distance", max_distance), _FAR), self._filter(options)
        radius = min(self._space.unit, limit)
        while True:
            pieces = self._index.in_box(around(spot, radius))
            gaps = [(*piece.placed().distance(spot), piece.collider) for piece in pieces]
            for gap, normal, collider in sorted(gaps, key=lambda x: (x[0], x[2]._id)):
                if gap <= radius and accept(collider):
                    if gap <= 0 and len(collider._pieces) > 1 and collider._shape.area:
                        gap, normal = _way_out(collider, spot, normal)
                    return Hit(collider, vec2d(spot - normal * gap), vec2d(normal), gap)
            if radius == limit:
                return None
            radius = min(4 * radius, limit)

    def intersect_point(self, point: VecLike, **options: Unpack[QueryOptions]) -> list[Collider]:
        """The colliders that hold a point, oldest first."""
        return self._overlaps([Convex([check.vector("point", point)])], self._filter(options))

    def intersect_shape(
        self,
        shape: Shape,
        translation: VecLike,
        rotation: float = 0,
        **options: Unpack[QueryOptions],
    ) -> list[Collider]:
        """The colliders that overlap or touch a shape at this pose, oldest first."""
        parts, offset = _pose(shape, rotation), check.vector("translation", translation)
        return self._overlaps([part.moved(offset) for part in parts], self._filter(options))

    def intersect_aabb(
        self, lower: VecLike, upper: VecLike, **options: Unpack[QueryOptions]
    ) -> list[Collider]:
        """The colliders whose shapes overlap or touch a rectangle in metres, oldest first."""
        a, c = check.vector("lower", lower), check.vector("upper", upper)
        if a.real > c.real or a.imag > c.imag:
            raise ValueError(f"lower must not lie above or right of upper, got {lower} and {upper}")
        corners = [a, complex(c.real, a.imag), c, complex(a.real, c.imag)]
        return self._overlaps([Convex(corners)], self._filter(options))

    def _filter(self, options: QueryOptions) -> _Accept:
        if not options:
            return _is_solid
        given = check.options(options, _FILTERS, "These are the filters of a query")
        exclude, mask = check_exclude(self, given.get("exclude", ())), given.get("mask", ALL_BITS)
        sensors, predicate = given.get("sensors", False), given.get("predicate")
        verdicts: dict[Collider, bool] = {}

        def accept(collider: Collider) -> bool:
            if collider._removed or collider in exclude or collider._body in exclude:
                return False
            if (collider._sensor and not sensors) or not in_mask(collider, mask):
                return False
            if predicate is not None and collider not in verdicts:
                verdicts[collider] = bool(self._call(predicate, collider))
            return verdicts.get(collider, True) and not collider._removed

        return accept

    def _call(self, function: Callable[[Any], object], argument: object) -> object:
        """Run user code, during which the world refuses to step."""
        self._callbacks += 1
        try:
            return function(argument)
        finally:
            self._callbacks -= 1

    def _first(
        self, part: Convex | None, start: complex, heading: complex, length: float, accept: _Accept
    ) -> _Find | None:
        """Search stretch by stretch, so that a long ray pays only for the way to its hit."""
        index, middle, radius = self._index, start, 0.0
        if part is not None:
            center = sum(part.points) / len(part.points)
            middle, radius = start + center, max(abs(p - center) for p in part.points) + part.radius
        best, done = None, 0.0
        while True:
            here, left = middle + heading * done, length - done
            stretch = index.clear_for(here, heading, left, radius) + self._space.unit / 4 + done
            for piece in index.along(here, heading, min(stretch, left), radius):
                find = _cast(piece, part, start, heading, length)
                if find and (best is None or find.rank < best.rank) and accept(piece.collider):
                    best, length = find, find.distance
            done += stretch
            if done >= length:
                return best

    def _overlaps(self, parts: list[Convex], accept: _Accept) -> list[Collider]:
        found = {
            piece.collider
            for part in parts
            for piece in self._index.in_box(part.box)
            if separation(piece.placed(), part)[0] <= EPSILON
        }
        return [collider for collider in sorted(found, key=lambda c: c._id) if accept(collider)]


def _ray(origin: VecLike, direction: VecLike, distance: float) -> tuple[complex, complex, float]:
    start, heading = check.vector("origin", origin), check.direction("direction", direction)
    return start, heading, min(check.amount("max_distance", distance), _FAR)


def _cast(
    piece: Piece, part: Convex | None, start: complex, heading: complex, length: float
) -> _Find | None:
    if part is not None:
        hit = piece.placed().minus(part).cast(start, heading, 0.0, length, solid=True)
        return hit and _Find(hit[0], piece, hit[1], part)
    turn = table.turn.item(piece.row)
    local = (start - table.origin.item(piece.row)) / turn
    hit = piece.local.cast(local, heading / turn, 0.0, length, solid=True)
    return hit and _Find(hit[0], piece, hit[1] * turn if hit[0] else -heading, None)


def _way_out(collider: Collider, spot: complex, normal: complex) -> tuple[float, complex]:
    """The depth and normal of a point inside several pieces, by their outline and not a seam."""
    row = collider._pieces[0].row
    turn = table.turn.item(row)
    local = (spot - table.origin.item(row)) / turn - collider._translation
    turn *= rect(1, collider._rotation)
    starts, ends = collider._shape._outline
    edges, offsets = ends - starts, local / rect(1, collider._rotation) - starts
    ways = edges * (offsets / edges).real.clip(0, 1) - offsets
    way: complex = ways.item(np.abs(ways).argmin()) * turn
    return -abs(way), way / abs(way) if abs(way) > EPSILON else normal
