"""Rings: closed lists of points with the solid on their left. A hole's ring runs clockwise."""

import math
from cmath import phase, rect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .convex import Convex, cross
from .pairs import boxes_along, overlapping

Ring: TypeAlias = list[complex]

STRAIGHT = 1e-12  # the sine of a turn too slight to be a corner
_ROUNDING, _BENT = 2e-15, 1e-5  # of a coordinate; and a turn that no rounding explains
_ARC_STEP = math.tau / 32
_BATCH = 256  # edges that are compared with all others at once


def area(points: Ring) -> float:
    """Negative for a clockwise ring."""
    return sum(cross(points[i - 1] - points[0], p - points[0]) for i, p in enumerate(points)) / 2


def turn(a: complex, b: complex, c: complex) -> float:
    """The sine of the left turn at b."""
    bend = (b - a).conjugate() * (c - b)
    return bend.imag / abs(bend)


def straightness(rings: list[Ring]) -> float:
    """`STRAIGHT`, widened by what rounding does to small rings that lie far from the origin."""
    starts, ends = edges_of(rings)
    edge = max(np.abs(ends - starts).min(), np.abs(starts - starts[0]).max() / 100)
    return float(STRAIGHT + min(_ROUNDING * np.abs(starts).max() / edge, _BENT))


def side(start: Vectors | complex, end: Vectors | complex, points: Vectors | complex) -> Floats:
    """Positive for points to the left of the line."""
    along, offset = end - start, points - start
    return np.asarray(along.real * offset.imag - along.imag * offset.real)


def without_repeats(
    points: list[complex], closed: bool, straight: float = STRAIGHT
) -> list[complex]:
    """Drop repeated points, and points that lie on the way between their neighbours."""
    size = max([abs(p - points[0]) for p in points], default=0)
    kept: list[complex] = []

    def is_passed(a: complex, b: complex, c: complex) -> bool:
        bend = (b - a).conjugate() * (c - b)
        return abs(bend.imag) <= straight * bend.real

    for point in points:
        if not kept or abs(point - kept[-1]) > STRAIGHT * size:
            while len(kept) > 1 and is_passed(kept[-2], kept[-1], point):
                kept.pop()
            kept.append(point)
    while closed and len(kept) > 2:
        if abs(kept[0] - kept[-1]) <= STRAIGHT * size or is_passed(kept[-2], kept[-1], kept[0]):
            kept.pop()
        elif is_passed(kept[-1], kept[0], kept[1]):
            del kept[0]
        else:
            break
    return kept


def edges_of(rings: list[Ring]) -> tuple[Vectors, Vectors]:
    starts = np.array([point for ring in rings for point in ring], complex)
    return starts, np.array([point for ring in rings for point in (*ring[1:], ring[0])], complex)


def trace(edges: list[tuple[complex, complex]]) -> list[Ring]:
    """Join edges into rings. Where several leave a point, the sharpest left turn is taken."""
    exits: dict[complex, list[complex]] = defaultdict(list)
    for start, end in edges:
        exits[start].append(end)
    left, rings = dict.fromkeys(edges), []
    for edge in edges:
        ring = []
        while edge in left:
            del left[edge]
            start, end = edge
            ring.append(start)
            edge = end, max(exits[end], key=lambda to: phase((to - end) / (end - start)))
        rings += [ring] * bool(ring)
    return rings


def _neighbours(starts: Vectors, ends: Vectors) -> Iterator[tuple[Rows, Rows]]:
    boxes = boxes_along(starts, ends - starts, _ROUNDING * np.abs(starts))
    for first in range(0, len(starts), _BATCH):
        i, j = overlapping(boxes[first : first + _BATCH], boxes)
        yield i + first, j


def _where(point: complex) -> str:
    return f"({point.real:g}, {point.imag:g})"


def _touches(starts: Vectors, ends: Vectors, straight: float) -> dict[int, set[complex]]:
    """The corners that lie within each edge. Edges that cross are refused."""
    found: dict[int, set[complex]] = defaultdict(set)
    for i, j in _neighbours(starts, ends):
        a, b, c, d = starts[i], ends[i], starts[j], ends[j]
        sides = [side(a, b, c), side(a, b, d), side(c, d, a), side(c, d, b)]
        least = straight * np.abs(b - a) * np.abs(d - c)
        signs = [np.sign(each) * (np.abs(each) > least) for each in sides]
        if (crossing := (signs[0] * signs[1] < 0) & (signs[2] * signs[3] < 0)).any():
            k = crossing.argmax()
            raise ValueError(
                f"points must not cross themselves, but the edge from {_where(a[k])} to "
                f"{_where(b[k])} meets the one from {_where(c[k])} to {_where(d[k])}; "
                "list the points in order around the outline"
            )
        way = ((c - a) / (b - a)).real
        within = (signs[0] == 0) & (way > 0) & (way < 1) & (c != b)
        for edge, corner in zip(i[within].tolist(), c[within].tolist(), strict=True):
            found[edge].add(corner)
    return found


def refuse_crossings(ring: Vectors) -> None:
    """Of edges that plainly cross, and not by rounding."""
    _touches(ring, np.roll(ring, -1), _BENT)


def _winding(starts: Vectors, ends: Vectors, edge: int) -> int:
    """How many times the edges go around the place just left of one of them."""
    middle = (starts[edge] + ends[edge]) / 2
    angles = np.angle((ends - middle) / (starts - middle))
    angles[edge] = math.pi
    return round(float(angles.sum()) / math.tau)


def untangle(outline: Ring, holes: list[Ring]) -> list[Ring]:
    """The rings of a solid, given either way round. They may touch, and slits are closed."""
    rings = [outline if area(outline) >= 0 else outline[::-1]]
    rings += [hole if area(hole) <= 0 else hole[::-1] for hole in holes]
    if len(rings) == 1 and len(outline) <= 3:
        return rings
    starts, ends = edges_of(rings)
    touches = _touches(starts, ends, straightness(rings))
    if not (holes or touches) and len(set(outline)) == len(outline):
        return rings
    counts: Counter[tuple[complex, complex]] = Counter()
    for number, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        stops = sorted(touches.get(number, ()), key=lambda point: abs(point - start))
        counts.update(pairwise([start, *stops, end]))
    counts -= Counter({(end, start): count for (start, end), count in counts.items()})
    rings = trace(list(counts.elements()))
    starts, ends = edges_of(rings)
    sound = set(zip(starts.tolist(), ends.tolist(), strict=True)) == set(counts)
    firsts = np.cumsum([0, *map(len, rings)])[:-1].tolist()
    if (
        not sound
        or counts.total() > len(counts)
        or any(_winding(starts, ends, i) != 1 for i in firsts)
    ):
        raise ValueError(
            "points must not cross themselves, and holes must lie inside them and apart; "
            "list the points in order around each outline"
        )
    return rings


def _arc(center: complex, radius: float, start: complex, angle: float) -> Ring:
    """From the unit direction `start`, with both ends."""
    count = math.ceil(angle / _ARC_STEP - 1e-9) or 1
    return [center + radius * start * rect(1, angle * i / count) for i in range(count + 1)]


def grown(ring: Ring, radius: float) -> Ring:
    """The outline at a distance to the right of a ring, with arcs around its outer corners."""
    if not radius:
        return ring
    if len(ring) == 1:
        return _arc(ring[0], radius, 1, math.tau)[:-1]
    points = []
    for before, corner, after in zip([ring[-1], *ring], ring, [*ring[1:], ring[0]], strict=False):
        come, go = corner - before, after - corner
        normal, angle = come / abs(come) * -1j, math.pi if before == after else phase(go / come)
        if angle > 0:
            points += _arc(corner, radius, normal, angle)
        else:
            points.append(corner + normal * rect(radius / math.cos(angle / 2), angle / 2))
    return points


def on_surface(ring: Ring, lines: list[Convex]) -> Ring:
    """The points of a ring that lie on the outside of some thick lines, not within or beyond."""
    points, (starts, ends) = np.array(ring), np.array([line.points for line in lines]).T
    radius, nearest = lines[0].radius, np.full(len(ring), np.inf)
    i, j = overlapping(
        boxes_along(points, 0 * points, 0.0), boxes_along(starts, ends - starts, 1.01 * radius)
    )
    along, offsets = (ends - starts)[j], points[i] - starts[j]
    np.minimum.at(nearest, i, np.abs(offsets - along * (offsets / along).real.clip(0, 1)))
    return list(points[np.abs(nearest - radius) < 1e-3 * radius].tolist())
