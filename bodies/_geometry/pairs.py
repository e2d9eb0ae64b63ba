"""Find close points and overlapping boxes in bulk."""

import math
from collections.abc import Iterator

import numpy as np

from .._base import checks as check
from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_PAIRS

_BATCH = 1 << 20  # candidates in memory at once
_ALL_AGAINST_ALL = 100_000  # up to this many pairs, comparing them all beats sorting
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def _ranges(starts: Rows, stops: Rows) -> Iterator[tuple[Rows, Rows]]:
    """Every (i, k) with starts[i] <= k < stops[i], a batch at a time."""
    counts = np.maximum(stops - starts, 0)
    ends = np.cumsum(counts)
    first = 0
    while first < len(counts):
        done = ends[first] - counts[first]
        last = max(int(np.searchsorted(ends, done + _BATCH, "right")), first + 1)
        owners = np.repeat(np.arange(first, last), counts[first:last])
        yield owners, np.arange(done, ends[last - 1]) + (stops - ends)[owners]
        first = last


def _joined(parts: list[tuple[Rows, Rows]]) -> tuple[Rows, Rows]:
    if not parts:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    return np.concatenate([i for i, _ in parts]), np.concatenate([j for _, j in parts])


def boxes_along(starts: Vectors, motions: Vectors, radii: Floats | float) -> Floats:
    """The (N, 4) boxes that hold N moving circles."""
    here, there = np.ascontiguousarray(starts).view(float), (starts + motions).view(float)
    boxes, margins = np.empty((len(starts), 2), complex), radii * (1 + 1j)
    boxes[:, 0] = np.minimum(here, there).view(complex) - margins
    boxes[:, 1] = np.maximum(here, there).view(complex) + margins
    return boxes.view(float)


def overlapping(a: Floats, b: Floats) -> tuple[Rows, Rows]:
    """The indices (i, j) of boxes a[i] and b[j] that overlap, by a sweep along the wider axis."""
    if len(a) * len(b) <= _ALL_AGAINST_ALL:
        if len(b) < len(a) // 8:  # NumPy is quick only along a long last axis
            return overlapping(b, a)[::-1]
        across = (a[:, :1] <= b[:, 2].copy()) & (b[:, 0].copy() <= a[:, 2:3])
        i, j = np.divmod(np.flatnonzero(across), len(b) or 1)
        keep = (a[:, 1][i] <= b[:, 3][j]) & (b[:, 1][j] <= a[:, 3][i])
        return i[keep], j[keep]
    more = a if len(a) > len(b) else b
    x, y = (0, 1) if np.ptp(more[:, 0]) >= np.ptp(more[:, 1]) else (1, 0)
    found: list[tuple[Rows, Rows]] = []
    # Of two boxes that overlap on an axis, one starts within the other.
    for outer, inner in ((a, b), (b, a)):
        order = np.argsort(inner[:, x])
        lows = inner[order, x]
        starts = lows.searchsorted(outer[:, x], "right" if found else "left")
        parts = []
        for i, k in _ranges(starts, lows.searchsorted(outer[:, x + 2], "right")):
            j = order[k]
            keep = (outer[i, y] <= inner[j, y + 2]) & (inner[j, y] <= outer[i, y + 2])
            parts.append((i[keep], j[keep]))
        found.append(_joined(parts))
    return _joined([found[0], found[1][::-1]])


def shortest(offsets: Vectors, period: complex | None) -> Vectors:
    """Offsets by the short way around a torus of size `period`."""
    if period is None:
        return offsets
    laps_x, laps_y = np.rint(offsets.real / period.real), np.rint(offsets.imag / period.imag)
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
        return _joined([])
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
        for i, j in _ranges(starts, stops):
            keep = np.abs(shortest(points[j] - points[i], period)) <= radius
            parts.append((order[i[keep]], order[j[keep]]))
    i, j = _joined(parts)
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
