"""Shapes from elsewhere: from a sprite's pixels, and from geometry such as Shapely's."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._base import checks as check
from ._base.checks import Vectors
from ._base.limits import MAX_COORDINATE, MAX_POLYGON_POINTS, MIN_SIZE
from ._geometry import polygons
from ._tools import tracing
from .shapes import Polygon, Polyline, Shape, check_cells

__all__ = ["shapes_from", "trace"]

_MEMBERS = {"GeometryCollection": "geometries", "FeatureCollection": "features"}


def trace(mask: Iterable[Iterable[Any]], tolerance: float = 1) -> list[Polygon]:
    """A `Polygon`, holes included, for each blob of a 2D array of truthy cells, the largest first.

    They are in pixels: x is the column and y the row, so the first pixel spans (0, 0) to (1, 1).
    Pixels that meet only at a corner are in separate blobs. A blob that is too intricate for one
    `Polygon` comes as several.

    An outline strays from the pixels' edges by at most `tolerance`. At 0 it follows every step. A
    larger one gives fewer corners, which roll better and cost less.

    >>> [shape.area for shape in trace([[1, 1, 0, 1], [1, 0, 0, 0]], tolerance=0)]
    [3.0, 1.0]

    Raises:
        TypeError: If `mask` is not rows of cells.
        ValueError: For more than 16,000,000 cells, or more than 500,000 corners among them.
    """
    cells, tolerance = check_cells("mask", mask), check.length("tolerance", tolerance)
    return sorted(tracing.blobs(cells, tolerance), key=lambda shape: -shape.area)


def shapes_from(geometry: Any) -> list[Shape]:
    """The shapes of anything with a `__geo_interface__`, or of such a GeoJSON mapping.

    Each polygon gives a `Polygon`, and each line a `Polyline`. Points are left out, and so are
    slivers under a millionth thick, as cutting leaves them.

    >>> shapes_from({"type": "Polygon", "coordinates": [[(0, 0), (2, 0), (0, 1)]]})[0].area
    1.0

    Raises:
        TypeError: For anything else.
        ValueError: For NaN, an outline that crosses itself, or one with too many points.
    """
    try:
        return list(_shapes(geometry))
    except KeyError as error:
        raise ValueError(f"geometry lacks {error}: got {check.show(geometry)}") from None
    except RecursionError:
        raise ValueError("geometry is nested too deeply, or holds itself") from None


def _shapes(geometry: Any) -> Iterator[Shape]:
    example = "a GeoJSON mapping, or have a __geo_interface__"
    found = getattr(geometry, "__geo_interface__", geometry)
    kind = str(check.instance("geometry", found, Mapping, example)["type"])  # type: ignore[type-abstract]
    if kind == "Feature":
        yield from _shapes(found["geometry"]) if found["geometry"] is not None else ()
    elif kind in _MEMBERS:
        for member in _listed(found, _MEMBERS[kind]):
            yield from _shapes(member)
    elif kind in ("MultiPolygon", "MultiLineString"):
        for own in _listed(found, "coordinates"):
            yield from _shapes({"type": kind.removeprefix("Multi"), "coordinates": own})
    elif kind == "Polygon":
        rings = [_ring(each) for each in _listed(found, "coordinates")]
        if rings and not _is_sliver(rings[0]):
            holes = [check.xy(each) for each in rings[1:] if not _is_sliver(each)]
            if _thickness(rings) >= MIN_SIZE:
                yield Polygon(check.xy(rings[0]), holes)
    elif kind in ("LineString", "LinearRing"):
        points = _points(found["coordinates"])
        if len(points) and np.abs(points - points[0]).max() >= MIN_SIZE:
            is_closed = points[0] == points[-1] and len(set(points.tolist())) > 2
            yield Polyline(check.xy(points), closed=bool(is_closed))
    elif kind not in ("Point", "MultiPoint"):
        raise ValueError(f"geometry has the unknown type {check.show(kind)}; use GeoJSON's")


def _listed(found: Mapping[str, Any], key: str) -> Iterable[Any]:
    return check.instance(key, found[key], Iterable, "a list")  # type: ignore[type-abstract]


def _points(coordinates: Any) -> Vectors:
    """Without any heights."""
    numbers = check.array("coordinates", coordinates, MAX_COORDINATE)
    return check.vectors("coordinates", numbers[:, :2] if numbers.ndim == 2 else numbers)


def _ring(coordinates: Any) -> Vectors:
    """Less the points that cutting has left right beside the one before."""
    points = _points(coordinates)
    points = points[np.abs(points - np.roll(points, 1)) >= MIN_SIZE / 1000]
    check.room("points", len(points), MAX_POLYGON_POINTS)
    return points


def _thickness(rings: list[Vectors]) -> float:
    """The mean of an outline less its holes: twice its area over its perimeter."""
    outer, *holes = (abs(polygons.area(ring.tolist())) for ring in rings)
    perimeter = sum(np.abs(ring - np.roll(ring, 1)).sum() for ring in rings)
    return float(2 * abs(outer - sum(holes)) / perimeter)


def _is_sliver(ring: Vectors) -> bool:
    if len(ring) < 3:
        return True
    if _thickness([ring]) >= MIN_SIZE:
        return False
    polygons.refuse_crossings(ring)  # the halves of a figure of eight add up to no area either
    return True
