"""Rays, shape casts and overlap tests: the part of `World` that only looks."""

from __future__ import annotations

import math
from cmath import rect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._api.exclude import Exclude, check_exclude
from ._base import checks as check
from ._base import limits
from ._base.checks import ALL_BITS, Floats, VecLike, Vectors, vec2d
from ._base.interrupts import whole_calls
from ._base.limits import MAX_COORDINATE
from ._geometry.convex import Convex
from ._state.contacts import is_solid
from ._state.rays import Line
from ._state.records import ColliderRecord
from ._state.search import Accept, Find
from ._state.state import State
from .collider import Collider
from .events import Hit
from .shapes import Shape, check_shape

__all__ = ["Exclude", "Queries", "QueryOptions", "RayHits"]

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


def _pose(shape: Shape, rotation: float) -> list[Convex]:
    parts, turn = check_shape("shape", shape)._parts, rect(1, check.angle("rotation", rotation))
    return [part.moved(0j, turn) for part in parts]


_FILTERS: dict[str, check.Check] = {
    "exclude": check.anything,
    "mask": check.bits,
    "sensors": check.flag,
    "predicate": check.callback,
}


@whole_calls
class Queries:
    """Queries see every edit at once, and every body where the latest step left it."""

    _world_state: State
    _callbacks: int  # how many calls into user code are under way

    def cast_ray(
        self,
        origin: VecLike,
        direction: VecLike,
        max_distance: float = math.inf,
        **options: Unpack[QueryOptions],
    ) -> Hit | None:
        """The nearest hit within `max_distance` metres. From inside, it is at the origin.

        Every query takes these filters.

        Keyword Args:
            exclude: Bodies and colliders to leave out. Default: none.
            mask: Only colliders in one of these 32 groups count. Default: all.
            sensors: Whether sensors count. Default: False.
            predicate: Only colliders for which this returns True count. Default: None.

        Raises:
            TypeError: For an unknown filter, or a value of the wrong type.
            ValueError: For NaN, a direction of zero, or a negative distance.
        """
        start, heading, length = _ray(origin, direction, max_distance)
        found = self._world_state.search.first(None, start, heading, length, self._filter(options))
        return found and self._hit(found, start, heading)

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
        finds = self._world_state.search.along(start, heading, length)
        return [self._hit(find, start, heading) for find in finds if accept(find.piece.collider)]

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = math.inf,
        **options: Unpack[QueryOptions],
    ) -> RayHits:
        """Cast N rays. Each argument is one value for all, or one for each ray, in metres."""
        state = self._world_state
        if (lines := _fan(origins, directions, max_distance)) is None:
            starts, headings, lengths = _rays(origins, directions, max_distance)
            if len(starts) > 2 * limits.FEW and options.get("predicate") is None:
                return self._cast_in_bulk(starts, headings, lengths, self._filter(options))
            lines = list(zip(starts.tolist(), headings.tolist(), lengths.tolist(), strict=True))
        accept = self._filter(options)
        cast = state.rays.cast_few if options.get("predicate") is None else state.rays.cast_each
        finds = cast(lines, accept)
        points, normals, distances = [], [], []
        colliders: list[Collider | None] = []
        for (start, heading, length), (distance, normal, piece) in zip(lines, finds, strict=True):
            if piece is None:
                points.append(start + heading * length if length < _FAR else start)
                colliders.append(None)
            else:
                points.append(start + heading * distance)
                colliders.append(piece.collider.handle or self._handle_of(piece.collider))
            normals.append(normal)
            distances.append(distance)
        count, found = len(lines), np.array(distances, float)
        both = np.ndarray((2, count, 2), float, np.array(points + normals, complex))
        return RayHits(np.isfinite(found), found, both[0], both[1], colliders)

    def _cast_in_bulk(
        self, starts: Vectors, headings: Vectors, lengths: Floats, accept: Accept
    ) -> RayHits:
        with np.errstate(all="ignore"):
            distances, normals, pieces = self._world_state.rays.cast(
                starts, headings, lengths, accept
            )
        hit = distances < math.inf
        points = starts + headings * np.where(hit, distances, lengths * (lengths < _FAR))
        handles = {piece: piece.collider.handle if piece else None for piece in set(pieces)}
        colliders = list(map(handles.__getitem__, pieces))
        return RayHits(hit, distances, check.xy(points), check.xy(normals), colliders)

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
        first = self._world_state.search.first
        finds = [find for p in parts if (find := first(p, start, heading, length, accept))]
        return self._hit(min(finds, key=lambda find: find.rank), start, heading) if finds else None

    def project_point(
        self, point: VecLike, max_distance: float = math.inf, **options: Unpack[QueryOptions]
    ) -> Hit | None:
        """The nearest surface within `max_distance` metres. From inside, `distance` is negative."""
        spot = check.vector("point", point)
        limit, accept = min(check.amount("max_distance", max_distance), _FAR), self._filter(options)
        if not (found := self._world_state.search.nearest(spot, limit, accept)):
            return None
        collider, gap, normal = found
        return Hit(collider.handle, vec2d(spot - normal * gap), vec2d(normal), gap)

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

    def _filter(self, options: QueryOptions) -> Accept:
        if not options:
            return is_solid
        given = check.options(options, _FILTERS, "These are the filters of a query")
        exclude = check_exclude(self._world_state, given.get("exclude", ()))
        mask = given.get("mask", ALL_BITS)
        sensors, predicate = given.get("sensors", False), given.get("predicate")
        verdicts: dict[ColliderRecord, bool] = {}

        def accept(collider: ColliderRecord) -> bool:
            if collider.removed or collider in exclude or collider.body in exclude:
                return False
            if (collider.sensor and not sensors) or not collider.is_in(mask):
                return False
            if predicate is not None and collider not in verdicts:
                verdicts[collider] = bool(self._call(predicate, collider.handle))
            return verdicts.get(collider, True) and not collider.removed

        return accept

    def _call(self, function: Callable[[Any], object], argument: object) -> object:
        """Run user code, during which the world refuses to step."""
        self._callbacks += 1
        try:
            return function(argument)
        finally:
            self._callbacks -= 1

    def _handle_of(self, collider: ColliderRecord) -> Collider:
        """A predicate may have removed it."""
        handle: Collider = self._world_state.contents.handle_of(collider)
        return handle

    def _hit(self, find: Find, start: complex, heading: complex) -> Hit:
        collider, point = self._handle_of(find.piece.collider), find.point(start, heading)
        return Hit(collider, vec2d(point), vec2d(find.normal), find.distance)

    def _overlaps(self, parts: list[Convex], accept: Accept) -> list[Collider]:
        return list(map(self._handle_of, self._world_state.search.overlaps(parts, accept)))


def _ray(origin: VecLike, direction: VecLike, distance: float) -> tuple[complex, complex, float]:
    start, heading = check.vector("origin", origin), check.direction("direction", direction)
    return start, heading, min(check.amount("max_distance", distance), _FAR)


def _rays(origins: Any, directions: Any, distances: Any) -> tuple[Vectors, Vectors, Floats]:
    aims = check.array("directions", directions)
    many = aims if aims.ndim > 1 else check.array("origins", origins)
    count = len(many) if many.ndim > 1 else 1
    starts = check.vectors("origins", origins, count)
    ways = check.as_vectors("directions", aims, count)
    lengths = check.scalars("max_distance", distances, count, math.inf)
    if np.count_nonzero(ways) < count or np.count_nonzero(lengths < 0):
        name, bad = ("directions", ways == 0) if not ways.all() else ("max_distance", lengths < 0)
        raise ValueError(f"{name} must have a length above 0, but row {bad.argmax()} has none")
    ways = (check.xy(ways) / np.maximum(abs(ways.real), abs(ways.imag))[:, None]).view(complex)[
        :, 0
    ]
    return starts, ways / np.abs(ways), np.minimum(lengths, _FAR)


def _fan(origin: Any, directions: Any, distance: Any) -> list[Line] | None:
    """A few rays from one point, as of a range finder, checked without NumPy. Else None."""
    if type(directions) is not np.ndarray or directions.dtype != float or directions.ndim != 2:
        return None
    if directions.shape[1] != 2 or len(directions) > 2 * limits.FEW:
        return None
    if not (check.is_plain_pair(origin) and type(distance) in (int, float) and distance >= 0):
        return None
    start, length, lines = complex(*origin), float(min(distance, _FAR)), []
    try:
        for way in np.frombuffer(directions.tobytes(), complex).tolist():
            if not 1e-150 < (size := abs(way)) < 1e150:
                return None
            lines.append((start, way / size, length))
    except OverflowError:
        return None
    return lines
