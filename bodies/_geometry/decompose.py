"""Cut outlines and tile grids into convex pieces."""

import heapq
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Vectors
from .convex import Convex, cross, dot
from .pairs import boxes_along, overlapping

_MAX_CORNERS = 64  # of one piece: the engine's collision search gives up on far more
_STRAIGHT = 1e-12  # the sine of a turn too slight to be a corner


def _turn(a: complex, b: complex, c: complex) -> float:
    """The sine of the left turn at b."""
    return cross(b - a, c - b) / (abs(b - a) * abs(c - b))


def _where(point: complex) -> str:
    return f"({point.real:g}, {point.imag:g})"


def without_repeats(points: list[complex], closed: bool) -> list[complex]:
    """Drop repeated points, and points that lie on the way between their neighbours."""
    size = max(abs(p - points[0]) for p in points) if points else 0
    kept: list[complex] = []

    def is_passed(a: complex, b: complex, c: complex) -> bool:
        return abs(_turn(a, b, c)) <= _STRAIGHT and dot(b - a, c - b) > 0

    for point in points:
        if not kept or abs(point - kept[-1]) > _STRAIGHT * size:
            while len(kept) > 1 and is_passed(kept[-2], kept[-1], point):
                kept.pop()
            kept.append(point)
    while closed and len(kept) > 2:
        if abs(kept[0] - kept[-1]) <= _STRAIGHT * size or is_passed(kept[-2], kept[-1], kept[0]):
            kept.pop()
        elif is_passed(kept[-1], kept[0], kept[1]):
            del kept[0]
        else:
            break
    return kept


def _side(start: Vectors | complex, end: Vectors | complex, points: Vectors) -> Floats:
    """Positive for points to the left of the line."""
    along, offset = end - start, points - start
    result: Floats = along.real * offset.imag - along.imag * offset.real
    return result


def _refuse_crossings(points: list[complex]) -> None:
    starts = np.array(points)
    ends = np.roll(starts, -1)
    boxes = boxes_along(starts, ends - starts, 0.0)
    for first in range(0, len(points), 256):
        i, j = overlapping(boxes[first : first + 256], boxes)
        i = i + first
        apart = (j - i > 1) & (j - i < len(points) - 1)
        a, b, c, d = starts[i[apart]], ends[i[apart]], starts[j[apart]], ends[j[apart]]
        meet = (_side(a, b, c) * _side(a, b, d) <= 0) & (_side(c, d, a) * _side(c, d, b) <= 0)
        if meet.any():
            k = meet.argmax()
            raise ValueError(
                f"points must not cross or touch themselves, but the edge from {_where(a[k])} to "
                f"{_where(b[k])} meets the one from {_where(c[k])} to {_where(d[k])}; "
                "list the points in order around the outline"
            )


def _triangles(points: list[complex]) -> Iterator[tuple[int, int, int]]:
    """Clip ears, the one with the shortest cut first, which avoids slivers."""
    count, spots = len(points), np.array(points)
    before = [(i - 1) % count for i in range(count)]
    after = [(i + 1) % count for i in range(count)]
    dented = np.array(
        [_turn(points[i - 1], points[i], points[after[i]]) <= _STRAIGHT for i in range(count)]
    )
    left = set(range(count))
    ears: list[tuple[float, int, int, int]] = []

    def consider(b: int) -> None:
        a, c = before[b], after[b]
        dented[b] = _turn(points[a], points[b], points[c]) <= _STRAIGHT
        if not dented[b]:
            heapq.heappush(ears, (abs(points[c] - points[a]), a, b, c))

    def is_empty(a: int, b: int, c: int) -> bool:
        inside = spots[dented]
        for start, end in ((points[c], points[a]), (points[a], points[b]), (points[b], points[c])):
            inside = inside[_side(start, end, inside) >= -_STRAIGHT * abs(end - start) ** 2]
        return set(inside.tolist()) <= {points[a], points[c]}

    progress = True
    while len(left) > 2 and progress:
        progress = False
        for corner in sorted(left):
            consider(corner)
        while ears and len(left) > 2:
            _, a, b, c = heapq.heappop(ears)
            if b in left and (before[b], after[b]) == (a, c) and is_empty(a, b, c):
                yield a, b, c
                left.remove(b)
                after[a], before[c], progress = c, a, True
                consider(a)
                consider(c)


def _area(points: list[complex]) -> float:
    return sum(cross(points[i - 1] - points[0], p - points[0]) for i, p in enumerate(points)) / 2


def split_outline(points: list[complex]) -> list[Convex]:
    """Convex pieces of a simple outline: triangles, merged wherever the result stays convex."""
    if len(points) > 3:
        _refuse_crossings(points)
    area = _area(points) if len(points) > 2 else 0.0
    if not area or abs(area) <= _STRAIGHT * max(abs(p - points[0]) for p in points) ** 2:
        raise ValueError(
            "points must enclose an area, but these lie on one line; use Segment or Polyline"
        )
    points = points if area > 0 else points[::-1]
    turns = (_turn(points[i - 2], points[i - 1], p) for i, p in enumerate(points))
    if len(points) <= _MAX_CORNERS and all(turn > 0 for turn in turns):
        return [Convex(points)]

    pieces: dict[tuple[int, int], list[int]] = {}  # by each of their edges
    for a, b, c in _triangles(points):
        ring = [a, b, c]
        for start, end in ((a, b), (b, c)):
            if other := pieces.get((end, start)):
                i, j = ring.index(end), other.index(start)
                mine, theirs = ring[i:] + ring[:i], other[j:] + other[:j]
                corners = (mine[-2], start, theirs[1]), (theirs[-2], end, mine[1])
                if len(mine) + len(theirs) - 2 <= _MAX_CORNERS and all(
                    _turn(*(points[k] for k in corner)) >= -_STRAIGHT for corner in corners
                ):
                    ring = mine + theirs[1:-1]
                    del pieces[end, start]
        pieces.update(((ring[i - 1], k), ring) for i, k in enumerate(ring))
    rings = {id(ring): ring for ring in pieces.values()}.values()
    result = [Convex(without_repeats([points[k] for k in ring], closed=True)) for ring in rings]
    if abs(sum(_area(piece.points) for piece in result) / abs(area) - 1) > 1e-6:
        raise ValueError("points come too close to touching themselves; move them further apart")
    return result


def runs(cells: NDArray[np.bool_]) -> NDArray[np.intp]:
    """(row, first column, column after the last) of each run of true cells."""
    rows, columns = np.nonzero(np.diff(cells, axis=1, prepend=False, append=False))
    return np.column_stack([rows[::2], columns[::2], columns[1::2]])


def rectangles(cells: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Cover the true cells with (left, bottom, right, top): whole runs, stacked where equal."""
    found = runs(cells)
    found = found[np.lexsort(found.T[[0, 2, 1]])]
    continues = (np.diff(found, axis=0, prepend=-2) == (1, 0, 0)).all(axis=1)
    first, last = found[~continues], found[~np.roll(continues, -1)]
    return np.column_stack([first[:, 1], first[:, 0], first[:, 2], last[:, 0] + 1])


def fewest_rectangles(cells: NDArray[np.bool_]) -> int:
    """A quick lower bound for `rectangles`: one begins at each outer corner of one kind."""
    corners = cells.copy()
    corners[1:] &= ~cells[:-1]
    corners[:, 1:] &= ~cells[:, :-1]
    return int(np.count_nonzero(corners))
