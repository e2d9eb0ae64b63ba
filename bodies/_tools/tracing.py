"""Outline the blobs of a mask: follow the edges of its pixels, and then simplify them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .._base import checks as check
from .._base.limits import MAX_POLYGON_POINTS, MAX_TRACED_CORNERS
from .._geometry import polygons, regions, tiling
from .._geometry.polygons import Ring
from .._munk.simplify import simplified
from ..shapes import Polygon

_STEP = 0.5  # pixels: the part of the tolerance that goes to turning stairs into slopes
_AREA_ERROR = 0.2  # of a ring's area: the most that simplifying may add or take


def blobs(cells: NDArray[np.bool_], tolerance: float) -> Iterator[Polygon]:
    check.room("corners in a mask", _count_corners(cells), MAX_TRACED_CORNERS)
    return _blobs(cells, 0j, tolerance)


def _count_corners(cells: NDArray[np.bool_]) -> int:
    sides = np.diff(cells, axis=0, prepend=False, append=False)
    diagonals = (cells[1:, 1:] == cells[:-1, :-1]) & sides[1:-1, 1:] & sides[1:-1, :-1]
    ends = np.diff(sides, axis=1, prepend=False, append=False)
    return int(np.count_nonzero(ends) + 2 * np.count_nonzero(diagonals))


def _blobs(cells: NDArray[np.bool_], offset: complex, tolerance: float) -> Iterator[Polygon]:
    starts, ends = (tiling.edges(cells) + offset).tolist()
    for region in regions.of_rings(polygons.trace(list(zip(starts, ends, strict=True)))):
        if (shape := _polygon(region, tolerance)) is not None:
            yield shape
        else:
            for half, corner in _halves(region):
                yield from _blobs(half, corner, tolerance)


def _polygon(region: regions.Region, tolerance: float) -> Polygon | None:
    """With a finer tolerance if edges would cross. None if it is too much for one polygon."""
    rings = [_simplify(ring, tolerance) for ring in region]
    if sum(map(len, rings)) > MAX_POLYGON_POINTS:
        return None
    outline, *holes = (check.xy(np.array(ring)) for ring in rings)
    try:
        return Polygon(outline, holes)
    except ValueError:
        return _polygon(region, tolerance / 2) if tolerance >= _STEP else None


def _simplify(ring: Ring, tolerance: float) -> Ring:
    """A small or thin ring gets a finer tolerance, so that it keeps its area."""
    if tolerance < _STEP or len(ring) == 4:
        return ring
    fewer = simplified(_without_stairs(ring), tolerance - _STEP)
    if abs(polygons.area(fewer) / polygons.area(ring) - 1) > _AREA_ERROR:
        return _simplify(ring, tolerance / 2)
    return fewer


def _without_stairs(ring: Ring) -> Ring:
    """Put the middle of each step of one pixel in place of its corners, which leaves slopes."""
    corners = np.array(ring)
    edges = np.roll(corners, -1) - corners
    goes_on = (np.roll(edges, 1) * np.roll(edges, -1).conj()).real > 0
    is_step = goes_on & (np.abs(edges) == 1)
    points: Ring = (corners + edges * (is_step / 2))[is_step | ~np.roll(is_step, 1)].tolist()
    return points


def _halves(region: regions.Region) -> list[tuple[NDArray[np.bool_], complex]]:
    """Its pixels in two masks, each with the place of its first."""
    starts, ends = polygons.edges_of(region)
    corner = complex(starts.real.min(), starts.imag.min())
    upright = (starts - corner)[starts.real == ends.real], (ends - corner)[starts.real == ends.real]
    xs, ys = check.xy(np.concatenate(upright)).astype(np.intp).T
    flips = np.zeros((ys.max() + 1, xs.max() + 1), bool)
    np.logical_xor.at(flips, (ys, xs), True)
    cells = np.logical_xor.accumulate(np.logical_xor.accumulate(flips), axis=1)[:-1, :-1]
    rows, columns = (size // 2 for size in cells.shape)
    if rows > columns:
        return [(cells[:rows], corner), (cells[rows:], corner + 1j * rows)]
    return [(cells[:, :columns], corner), (cells[:, columns:], corner + columns)]
