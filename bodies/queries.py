"""The filters, arguments and results of a world's queries."""

from __future__ import annotations

import math
from cmath import rect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from ._base import checks as check
from ._base import limits
from ._base.checks import Floats, VecLike, Vectors
from ._base.limits import MAX_COORDINATE
from ._geometry.convex import Convex
from ._model.records import BodyRecord, Record
from ._queries.search import Line
from ._sim import Sim
from .body import RigidBody
from .collider import Collider
from .shapes import Shape, check_shape

__all__ = ["Exclude", "QueryOptions", "RayHits"]

FAR = 8 * MAX_COORDINATE  # further than any two things can be apart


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


def posed(shape: Shape, rotation: float) -> list[Convex]:
    parts, turn = check_shape("shape", shape)._parts, rect(1, check.angle("rotation", rotation))
    return [part.moved(0j, turn) for part in parts]


FILTERS: dict[str, check.Check] = {
    "exclude": check.anything,
    "mask": check.bits,
    "sensors": check.flag,
    "predicate": check.callback,
}


def check_ray(
    origin: VecLike, direction: VecLike, distance: float
) -> tuple[complex, complex, float]:
    start, heading = check.vector("origin", origin), check.direction("direction", direction)
    return start, heading, min(check.amount("max_distance", distance), FAR)


def check_rays(origins: Any, directions: Any, distances: Any) -> tuple[Vectors, Vectors, Floats]:
    aims = check.array("directions", directions)
    many = aims if aims.ndim > 1 else check.array("origins", origins)
    count = len(many) if many.ndim > 1 else 1
    starts = check.vectors("origins", origins, count)
    ways = check.as_vectors("directions", aims, count)
    lengths = check.scalars("max_distance", distances, count, math.inf)
    if np.count_nonzero(ways) < count or np.count_nonzero(lengths < 0):
        name, bad = ("directions", ways == 0) if not ways.all() else ("max_distance", lengths < 0)
        raise ValueError(f"{name} must have a length above 0, but row {bad.argmax()} has none")
    scales = np.maximum(abs(ways.real), abs(ways.imag))
    ways = (check.xy(ways) / scales[:, None]).view(complex)[:, 0]
    return starts, ways / np.abs(ways), np.minimum(lengths, FAR)


def check_fan(origin: Any, directions: Any, distance: Any) -> list[Line] | None:
    """A few rays from one point, as of a range finder, checked without NumPy. Else None."""
    if type(directions) is not np.ndarray or directions.dtype != float or directions.ndim != 2:
        return None
    if directions.shape[1] != 2 or len(directions) > 2 * limits.FEW:
        return None
    if not (check.is_plain_pair(origin) and type(distance) in (int, float) and distance >= 0):
        return None
    start, length, lines = complex(*origin), float(min(distance, FAR)), []
    try:
        for way in np.frombuffer(directions.tobytes(), complex).tolist():
            if not 1e-150 < (size := abs(way)) < 1e150:
                return None
            lines.append((start, way / size, length))
    except OverflowError:
        return None
    return lines


# The bodies and colliders that a query or a projectile leaves out.


Exclude: TypeAlias = Iterable[RigidBody | Collider] | RigidBody | Collider


def check_exclude(sim: Sim, exclude: Any) -> frozenset[Record]:
    things = list(exclude) if isinstance(exclude, Iterable) else [exclude]
    for thing in things:
        if not isinstance(thing, RigidBody | Collider):
            raise TypeError(f"exclude must hold bodies or colliders, got {check.show(thing)}")
        thing._check_in(sim, "exclude")
    return frozenset([thing._record for thing in things])


def check_exclude_each(sim: Sim, bodies: Any, count: int) -> list[BodyRecord | None]:
    if not isinstance(bodies, Iterable):
        raise TypeError(f"exclude_each must be a list of bodies, got {check.show(bodies)}")
    if len(listed := list(islice(bodies, count + 1))) != count:
        found = len(listed) if len(listed) < count else "more"
        raise ValueError(f"exclude_each must have one body for each of {count} rays, got {found}")
    for row, body in enumerate(listed):
        if body is not None and not (isinstance(body, RigidBody) and body._sim is sim):
            name = f"row {row} of exclude_each"
            check.instance(name, body, RigidBody, "a body or None")._check_in(sim, name)
    return [None if body is None or body._record.removed else body._record for body in listed]
