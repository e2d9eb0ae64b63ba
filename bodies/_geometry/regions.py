"""Sort rings into regions, and write those as GeoJSON. A region is an outer ring and its holes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from .convex import Convex
from .pairs import overlapping
from .polygons import Ring, area, edges_of

Region: TypeAlias = list[Ring]  # the outer one first


def _simple_rings(ring: Ring) -> Iterator[Ring]:
    """Cut a ring wherever it touches itself, as where a hole meets the outside at a corner."""
    path: dict[complex, None] = {}
    for point in ring:
        if point in path:
            loop = [path.popitem()[0]]
            while loop[-1] != point:
                loop.append(path.popitem()[0])
            yield loop[::-1]
        path[point] = None
    yield list(path)


def _encloses(ring: Ring, point: complex) -> bool:
    starts, ends = edges_of([ring])
    return bool(abs(np.angle((ends - point) / (starts - point)).sum()) > np.pi)


def of_rings(rings: list[Ring]) -> list[Region]:
    """Each hole belongs to the smallest outer ring around it."""
    simple = [(area(each), each) for ring in rings for each in _simple_rings(ring)]
    sizes = [size for size, _ in simple if size > 0]
    regions = [[ring] for size, ring in simple if size > 0]
    holes = [ring for size, ring in simple if size < 0]
    if not (holes and regions):
        return regions
    inner = np.array([Convex(hole).box for hole in holes])
    outer = np.array([Convex(region[0]).box for region in regions])
    i, j = overlapping(inner, outer)
    fits = ((outer[j, :2] <= inner[i, :2]) & (inner[i, 2:] <= outer[j, 2:])).all(axis=1)
    around: dict[int, list[int]] = defaultdict(list)
    for hole, owner in sorted(zip(i[fits].tolist(), j[fits].tolist(), strict=True)):
        around[hole].append(owner)
    for hole, owners in around.items():
        *smaller, largest = sorted(owners, key=sizes.__getitem__)
        point = (holes[hole][0] + holes[hole][1]) / 2
        owner = next((each for each in smaller if _encloses(regions[each][0], point)), largest)
        regions[owner].append(holes[hole])
    return regions


def _coordinates(path: Ring, origin: complex, turn: complex) -> list[tuple[float, float]]:
    return [(p.real, p.imag) for p in (origin + turn * point for point in path)]


def as_line(path: Ring, origin: complex, turn: complex) -> dict[str, Any]:
    return {"type": "LineString", "coordinates": _coordinates(path, origin, turn)}


def as_polygons(regions: list[Region], origin: complex, turn: complex) -> dict[str, Any]:
    found = [[_coordinates(ring + ring[:1], origin, turn) for ring in each] for each in regions]
    if len(found) == 1:
        return {"type": "Polygon", "coordinates": found[0]}
    return {"type": "MultiPolygon", "coordinates": found}
