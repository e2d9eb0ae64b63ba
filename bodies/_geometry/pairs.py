"""Find close points and overlapping boxes in bulk."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks as check
from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_PAIRS

_BATCH = 1 << 20  # candidates in memory at once
_ALL_AGAINST_ALL = 50_000  # up to this many pairs, comparing them all beats sorting
_SPARSE = 16  # candidates for each box, up to which the other axis is not worth a try
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def ranges(starts: Rows, stops: Rows) -> Iterator[tuple[Rows, Rows]]:
    """Every (i, k) with starts[i] <= k < stops[i], a batch at a time. No range is reversed."""
    counts = stops - starts
    ends = counts.cumsum()
    first, done, shifts = 0, 0, stops - ends
    while first < (last := len(counts)):
        if ends.item(-1) - done > _BATCH:
            last = max(int(ends.searchsorted(done + _BATCH, "right")), first + 1)
        owners = np.arange(first, last).repeat(counts[first:last])
        yield owners, np.arange(done, done + len(owners)) + shifts[owners]
        first, done = last, done + len(owners)


def least_of_each(groups: Rows, *values: NDArray[Any]) -> Rows:
    """The index of the least value in each group. Further values settle ties, and then order."""
    order = np.lexsort((*values[::-1], groups))
    is_first, ranked = np.ones(len(order), bool), groups[order]
    is_first[1:] = ranked[1:] != ranked[:-1]
    least: Rows = order[is_first]
    return least


def joined(parts: list[tuple[Rows, Rows]]) -> tuple[Rows, Rows]:
    if len(parts) == 1:
        return parts[0]
    if not parts:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    return np.concatenate([i for i, _ in parts]), np.concatenate([j for _, j in parts])


def boxes_along(starts: Vectors, motions: Vectors | complex, radii: Floats | float) -> Floats:
    """The (N, 4) boxes that hold N moving circles."""
    here, there = np.ascontiguousarray(starts).view(float), (starts + motions).view(float)
    boxes, margins = np.empty((len(starts), 2), complex), radii * (1 + 1j)
    np.subtract(np.minimum(here, there).view(complex), margins, boxes[:, 0])
    np.add(np.maximum(here, there).view(complex), margins, boxes[:, 1])
    return boxes.view(float)


def closest_distances(offsets: Vectors, motions: Vectors) -> Floats:
    """How near to points at these offsets others come that make these motions."""
    times = np.fmin(np.fmax((offsets / motions).real, 0.0), 1.0)  # 0 for NaN
    distances: Floats = np.abs(offsets - motions * times)
    return distances


def overlapping(a: Floats, b: Floats) -> tuple[Rows, Rows]:
    """The indices (i, j) of boxes a[i] and b[j] that overlap, by a sweep along the wider axis."""
    if len(a) * len(b) <= _ALL_AGAINST_ALL:
        if len(b) < len(a) // 8:  # NumPy is quick only along a long last axis
            return overlapping(b, a)[::-1]
        sides = b.T.copy()
        both = (a[:, :2, None] <= sides[2:]) & (sides[:2] <= a[:, 2:, None])
        return np.divmod((both[:, 0] & both[:, 1]).ravel().nonzero()[0], len(b) or 1)
    more = a if len(a) > len(b) else b
    x, y = (0, 1) if np.ptp(more[:, 0]) >= np.ptp(more[:, 1]) else (1, 0)
    found: list[tuple[Rows, Rows]] = []
    # Of two boxes that overlap on an axis, one starts within the other.
    for outer, inner in ((a, b), (b, a)):
        order = np.argsort(inner[:, x])
        lows = inner[order, x]
        starts = lows.searchsorted(outer[:, x], "right" if found else "left")
        parts = []
        stops = np.maximum(lows.searchsorted(outer[:, x + 2], "right"), starts)
        for i, k in ranges(starts, stops):
            j = order[k]
            keep = (outer[i, y] <= inner[j, y + 2]) & (inner[j, y] <= outer[i, y + 2])
            parts.append((i[keep], j[keep]))
        found.append(joined(parts))
    return joined([found[0], found[1][::-1]])


def overlapping_among(boxes: Floats) -> tuple[Rows, Rows]:
    """The indices of boxes that overlap each other, each pair once."""
    if (count := len(boxes)) < 2:
        return joined([])
    starts, tries = np.arange(1, count + 1), []
    for x, y in ((0, 1), (1, 0)):
        order = boxes[:, x].argsort()
        sides = boxes.T.take(order, 1)
        stops = sides[x].searchsorted(sides[x + 2], "right")
        candidates = int(np.add.reduce(stops)) - count * (count + 1) // 2
        tries.append((candidates, x, order, stops, sides[y], sides[y + 2]))
        if candidates <= _SPARSE * count:
            break
    _, _, order, stops, lows, highs = min(tries)
    parts = []
    for i, j in ranges(starts, stops):
        keep = ((lows[i] <= highs[j]) & (lows[j] <= highs[i])).nonzero()[0]
        parts.append((order[i[keep]], order[j[keep]]))
    return joined(parts)


def shortest(offsets: Any, period: complex | None) -> Any:
    """An offset, or an array of them, by the short way around a torus of size `period`."""
    if period is None:
        return offsets
    laps_x, laps_y = (
        (offsets.real / period.real + 0.5) // 1,
        (offsets.imag / period.imag + 0.5) // 1,
    )
    return offsets - (laps_x * period.real + 1j * laps_y * period.imag)


def _cells(values: Floats, radius: float, period: float | None) -> tuple[Rows, int]:
    """Each value's cell, at least `radius` wide, and the count after which cells repeat."""
    span = float(np.ptp(values)) if period is None else period
    count = int(min(span / max(radius * (1 + 1e-6), span / 2**30, 1e-300), 2**30))
    if count < 3:
        return np.zeros(len(values), np.intp), 1
    if period is None:
        return ((values - values.min()) * (count / span)).astype(np.intp), count + 2
    return (values % period * (count / period)).astype(np.intp) % count, count


def close_points(points: Vectors, radius: float, period: complex | None) -> tuple[Rows, Rows]:
    """The indices i < j, sorted, of points at most `radius` apart, by a grid."""
    if len(points) < 2:
        return joined([])
    x, columns = _cells(points.real, radius, None if period is None else period.real)
    y, lines = _cells(points.imag, radius, None if period is None else period.imag)
    order = np.argsort(x * lines + y, kind="stable")
    x, y, points = x[order], y[order], points[order]
    keys = x * lines + y
    spans = [(np.arange(1, len(keys) + 1), keys.searchsorted(keys, "right"))]
    for dx, dy in ((0, 1), (1, -1), (1, 0), (1, 1)):
        if (columns > 1 or not dx) and (lines > 1 or not dy):
            beside = (x + dx) % columns * lines + (y + dy) % lines
            spans.append((keys.searchsorted(beside, "left"), keys.searchsorted(beside, "right")))
    check.room("pairs to compare", sum(int((b - a).sum()) for a, b in spans), MAX_PAIRS)
    parts = []
    for starts, stops in spans:
        for i, j in ranges(starts, stops):
            keep = np.abs(shortest(points[j] - points[i], period)) <= radius
            parts.append((order[i[keep]], order[j[keep]]))
    i, j = joined(parts)
    return np.divmod(np.sort(np.minimum(i, j) * len(points) + np.maximum(i, j)), len(points))


def separating_shifts(points: Vectors, least: float, period: complex | None) -> Vectors:
    """Moves that take each of two points closer than `least` back by half the overlap."""
    i, j = close_points(points, least, period)
    offsets = shortest(points[j] - points[i], period)
    # Coincident points have no line between them, so each pair takes a direction of its own.
    angles = np.where(offsets == 0, (i + 2 * j) * _GOLDEN_ANGLE, np.angle(offsets))
    halves = (np.cos(angles) + 1j * np.sin(angles)) * ((least - np.abs(offsets)) / 2)
    shifts = np.zeros(len(points), complex)
    np.add.at(shifts, j, halves)
    np.subtract.at(shifts, i, halves)
    return shifts
