"""Cut outlines into convex pieces."""

import heapq
from bisect import bisect_left, bisect_right
from cmath import phase
from collections import Counter
from collections.abc import Iterator
from itertools import compress, pairwise
from math import tau

import numpy as np

from .convex import Convex
from .polygons import STRAIGHT, Ring, area, side, straightness, turn, without_repeats

_MAX_CORNERS = 64  # of one piece: the engine's collision search gives up on far more
_FEW_CORNERS = 150  # for which a loop is quicker than arrays
_TOO_CLOSE = "points come too close to touching themselves; move them further apart"


class _Dents:
    """The corners that could lie in an ear, sorted by x, so that a small ear looks at few."""

    def __init__(self, points: list[complex], straight: float) -> None:
        spots = np.array(points)
        order = spots.real.argsort(kind="stable")
        self._spots, self._straight = spots[order], straight
        self._points: list[complex] = self._spots.tolist()
        self._xs: list[float] = self._spots.real.tolist()
        self._places: list[int] = order.argsort().tolist()
        self._marks = bytearray(len(points))

    def mark(self, corner: int, is_dent: bool) -> None:
        self._marks[self._places[corner]] = is_dent

    def any_in(self, a: complex, b: complex, c: complex) -> bool:
        """Whether one lies in a triangle or on its sides, other than at its corners."""
        left, _, right = sorted((a.real, b.real, c.real))
        margin = self._straight * (abs(b - a) + abs(c - b))
        span = slice(bisect_left(self._xs, left - margin), bisect_right(self._xs, right + margin))
        if span.stop - span.start <= _FEW_CORNERS:
            inside = list(compress(self._points[span], self._marks[span]))
        else:
            spots = self._spots[span][np.frombuffer(self._marks[span], np.bool_)]
            for start, end in ((c, a), (a, b), (b, c)):
                spots = spots[side(start, end, spots) >= -self._straight * abs(end - start) ** 2]
            inside = spots.tolist()
        for point in inside:  # (p - start) / (end - start) has the side, over the edge's square
            if point not in (a, b, c) and (
                ((point - c) / (a - c)).imag >= -self._straight
                and ((point - a) / (b - a)).imag >= -self._straight
                and ((point - b) / (c - b)).imag >= -self._straight
            ):
                return True
        return False


class _Boundary:
    """The corners of some rings, each linked to its neighbours."""

    def __init__(self, rings: list[Ring]) -> None:
        self.points: list[complex] = []
        self.before: list[int] = []
        self.after: list[int] = []
        self.straight, holes = straightness(rings), []
        for ring in rings:
            numbers = list(range(len(self.points), len(self.points) + len(ring)))
            self.points += ring
            self.before += numbers[-1:] + numbers[:-1]
            self.after += numbers[1:] + numbers[:1]
            if area(ring) < 0:
                holes.append(max(numbers, key=lambda i: (self.points[i].real, self._opens(i, 1))))
        for corner in sorted(holes, key=lambda i: -self.points[i].real):
            self._bridge(corner)

    def _opens(self, corner: int, direction: complex) -> bool:
        """Whether a direction leads from a corner into the solid."""
        here = self.points[corner]
        onward = self.points[self.after[corner]] - here
        back = self.points[self.before[corner]] - here
        return 0 < phase(direction / onward) % tau < (phase(back / onward) % tau or tau)

    def _bridge(self, corner: int) -> None:
        """Slit from a hole's rightmost corner to the nearest one in sight on its right."""
        here, starts = self.points[corner], np.array(self.points)
        ends = starts[self.after]
        right = np.flatnonzero(starts.real > here.real)
        for other in right[np.abs(starts[right] - here).argsort(kind="stable")].tolist():
            there = self.points[other]
            if not (self._opens(other, here - there) and self._opens(corner, there - here)):
                continue
            meets = side(here, there, starts) * side(here, there, ends) <= 0
            meets &= side(starts, ends, here) * side(starts, ends, there) < 0
            if not meets.any():
                count, onward, back = len(self.points), self.after[other], self.before[corner]
                self.points += [here, there]
                self.before += [back, count]
                self.after += [count + 1, onward]
                self.after[back], self.before[onward] = count, count + 1
                self.after[other], self.before[corner] = corner, other
                return
        raise ValueError(_TOO_CLOSE)

    def triangles(self) -> Iterator[tuple[int, int, int]]:
        """Clip ears, the one with the shortest cut first, which avoids slivers."""
        points, before, after, straight = self.points, self.before, self.after, self.straight
        counts = Counter(points)
        shared = [counts[point] > 1 for point in points]
        dents, left = _Dents(points, straight), set(range(len(points)))
        ears: list[tuple[float, int, int, int]] = []

        def consider(b: int) -> None:
            a, c = before[b], after[b]
            blunt = turn(points[a], points[b], points[c]) <= straight
            dents.mark(b, blunt or shared[b])
            if not blunt:
                heapq.heappush(ears, (abs(points[c] - points[a]), a, b, c))

        def is_empty(a: int, b: int, c: int) -> bool:
            if dents.any_in(points[a], points[b], points[c]):
                return False
            if not (shared[a] or shared[c]):
                return True
            cut = points[c] - points[a]
            closes = points[before[a]] == points[c] or points[after[c]] == points[a]
            return closes or (self._opens(a, cut) and self._opens(c, -cut))

        progress = True
        while progress:
            progress = False
            for corner in sorted(left):
                consider(corner)
            while ears:
                _, a, b, c = heapq.heappop(ears)
                if b in left and (before[b], after[b]) == (a, c) and is_empty(a, b, c):
                    yield a, b, c
                    left.remove(b)
                    dents.mark(b, False)
                    after[a], before[c], progress = c, a, True
                    consider(a)
                    consider(c)


def split(rings: list[Ring]) -> list[Convex]:
    """Convex pieces of a solid: triangles, merged wherever the result stays convex."""
    total, points = sum(map(area, rings)), rings[0] if rings else [0j]
    if total <= STRAIGHT * max(abs(p - points[0]) for p in points) ** 2:
        raise ValueError(
            "points must enclose an area, but these lie on one line or leave none; "
            "use Segment or Polyline for lines"
        )
    turns = (turn(points[i - 2], points[i - 1], p) for i, p in enumerate(points))
    if len(rings) == 1 and len(points) <= _MAX_CORNERS and all(each > 0 for each in turns):
        return [Convex(points)]

    boundary = _Boundary(rings)
    points, least_turn = boundary.points, -boundary.straight
    pieces: dict[tuple[int, int], list[int]] = {}  # by each of their edges
    for a, b, c in boundary.triangles():
        ring = [a, b, c]
        for start, end in ((a, b), (b, c)):
            if other := pieces.get((end, start)):
                i, j = ring.index(end), other.index(start)
                mine, theirs = ring[i:] + ring[:i], other[j:] + other[:j]
                if (
                    len(mine) + len(theirs) - 2 <= _MAX_CORNERS
                    and turn(points[mine[-2]], points[start], points[theirs[1]]) >= least_turn
                    and turn(points[theirs[-2]], points[end], points[mine[1]]) >= least_turn
                ):
                    ring = mine + theirs[1:-1]
                    del pieces[end, start]
        pieces.update(dict.fromkeys(pairwise(ring[-1:] + ring), ring))
    merged = {id(ring): ring for ring in pieces.values()}.values()
    result = [
        Convex(without_repeats([points[k] for k in ring], True, boundary.straight))
        for ring in merged
    ]
    if abs(sum(area(piece.points) for piece in result) / total - 1) > 1e-6:
        raise ValueError(_TOO_CLOSE)
    return result


def backings(parts: list[Convex]) -> dict[int, float]:
    """The slivers among the parts of an outline, each with a quarter of the greatest thickness.

    A sliver lies along a cut, which takes a third of its edge or more. Nothing can pass it without
    meeting its neighbour, as it could pass a thin arm.
    """
    sides = [
        list(zip(part.points, [*part.points[1:], part.points[0]], strict=True)) for part in parts
    ]
    every_side, found = {side for own in sides for side in own}, {}
    least = max(part.thickness for part in parts) / 4
    for place, own in enumerate(sides):
        cuts = sum(abs(b - a) for a, b in own if (b, a) in every_side)
        if parts[place].thickness < least and 3 * cuts >= sum(abs(b - a) for a, b in own):
            found[place] = least
    return found
