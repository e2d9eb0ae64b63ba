"""Rounded convex hulls, and the one cast that rays, CCD and the character all use."""

from cmath import phase
from math import inf
from operator import itemgetter
from typing import Any, TypeAlias

Box: TypeAlias = tuple[float, float, float, float]  # left, bottom, right, top

EPSILON = 1e-9
_GRAZING = 1e-12  # the sine of a ray's angle to an edge that it runs along
_first = itemgetter(0)


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


def swept(box: Box, motion: complex, margin: float = 0.0) -> Box:
    """The box that holds `box` all along `motion`, with a margin."""
    left, bottom, right, top = box
    x, y = motion.real, motion.imag
    left, right = (left + x, right) if x < 0 else (left, right + x)
    bottom, top = (bottom + y, top) if y < 0 else (bottom, top + y)
    return left - margin, bottom - margin, right + margin, top + margin


def moved(box: Box, offset: complex) -> Box:
    x, y = offset.real, offset.imag
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def around(point: complex, radius: float) -> Box:
    return point.real - radius, point.imag - radius, point.real + radius, point.imag + radius


def union(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def overlap(a: Box, b: Box) -> bool:
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


class Convex:
    """Counter-clockwise points, grown by a radius. One point is a ball and two are a capsule."""

    __slots__ = (
        "_box",
        "_circle",
        "_edges",
        "_latest",
        "_length",
        "_thickness",
        "outline",
        "planes",
        "points",
        "radius",
    )

    def __init__(self, points: list[complex], radius: float = 0.0) -> None:
        self.points = points
        self.radius = radius
        self._edges: list[tuple[complex, complex, float]] | None = None
        self.planes: Any = None  # kept for the casts of many rays
        self.outline: Any = None  # kept for clipping
        self._box: Box | None = None
        self._circle: tuple[complex, float] | None = None
        self._length: float | None = None
        self._thickness: float | None = None
        self._latest: tuple[complex, tuple[float, complex]] | None = None  # `distance` asked, told

    @property
    def edges(self) -> list[tuple[complex, complex, float]]:
        """Start, unit direction and length of each edge. Its outward normal is direction * -1j."""
        if self._edges is None:
            edges, start = [], self.points[-1]
            for end in self.points:
                if length := abs(end - start):
                    edges.append((start, (end - start) / length, length))
                start = end
            self._edges = edges
        return self._edges

    @property
    def box(self) -> Box:
        if self._box is None:
            xs, ys, r = [p.real for p in self.points], [p.imag for p in self.points], self.radius
            self._box = min(xs) - r, min(ys) - r, max(xs) + r, max(ys) + r
        return self._box

    @property
    def circle(self) -> tuple[complex, float]:
        """The centre and the radius of one that holds it, with room for rounding."""
        if self._circle is None:
            center = sum(self.points) / len(self.points)
            radius = max([abs(p - center) for p in self.points]) + self.radius
            self._circle = center, radius + 2 * EPSILON + 1e-14 * abs(center)
        return self._circle

    @property
    def thickness(self) -> float:
        """The radius of a circle that fits inside."""
        if self._thickness is None:
            self._thickness = max(-self.distance(sum(self.points) / len(self.points))[0], 0.0)
        return self._thickness

    @property
    def length(self) -> float:
        """About its greatest extent."""
        if self._length is None:
            self._length = max([abs(p - self.points[0]) for p in self.points]) + 2 * self.radius
        return self._length

    def moved(self, offset: complex, turn: complex = 1) -> "Convex":
        return Convex([offset + turn * p for p in self.points], self.radius)

    def support(self, direction: complex) -> float:
        """How far the shape reaches along a unit direction."""
        return max([(p / direction).real for p in self.points]) + self.radius

    def feature(self, direction: complex, tolerance: float = 1e-7) -> list[complex]:
        """The corner or the edge that lies furthest along a unit direction, without the radius."""
        top = max([(p / direction).real for p in self.points]) - tolerance
        return [p for p in self.points if (p / direction).real >= top]

    def distance(self, point: complex) -> tuple[float, complex]:
        """The distance from the surface to a point, negative inside, and the outward normal."""
        latest = self._latest
        if latest is None or latest[0] != point:
            latest = self._latest = point, self._measure(point)
        return latest[1]

    def _measure(self, point: complex) -> tuple[float, complex]:
        nearest, normal = inf, 1j
        deepest, face, inside = -inf, 1j, -EPSILON
        for start, along, length in self._edges or self.edges:
            local = (point - start) / along
            height = -local.imag
            if height < inside:
                if height > deepest:
                    deepest, face = height, along
            elif 0 <= local.real <= length:
                if height > EPSILON:  # squarely in front of a face, so nothing else is nearer
                    return height - self.radius, along * -1j
                if height < nearest:
                    nearest, normal = height, along * -1j
            else:
                if local.real > 0:
                    local -= length
                if (span := abs(local)) < nearest:
                    nearest, normal = span, local / span * along
        if nearest < inf:
            return nearest - self.radius, normal
        if deepest > -inf:
            return deepest - self.radius, face * -1j
        span = abs(offset := point - self.points[0])
        return span - self.radius, offset / span if span else 1j

    def minus(self, other: "Convex") -> "Convex":
        """The Minkowski difference: every offset of `other` at which it overlaps this shape.

        It turns two shapes into one shape and a point, so `distance` and `cast` serve for pairs.
        """
        radius = self.radius + other.radius
        if len(other.points) == 1 or not other.edges:
            shift = other.points[0]
            return Convex([p - shift for p in self.points], radius)
        mine = [(phase(along), start, along * length) for start, along, length in self.edges]
        theirs = [(phase(-along), -start, along * -length) for start, along, length in other.edges]
        corner = (min(mine, key=_first)[1] if mine else self.points[0]) + min(theirs, key=_first)[1]
        points = []
        for _, _, edge in sorted(mine + theirs, key=_first):
            points.append(corner)
            corner += edge
        return Convex(points, radius)

    def crossing(self, start: complex, back: complex) -> tuple[float, complex] | None:
        """Where a ray from outside enters a shape of no radius. `back` is its heading, mirrored."""
        best = None
        for corner, along, length in self._edges or self.edges:
            slope = along * back
            if (fall := -slope.imag) > _GRAZING:
                a = (corner - start) * back
                if -EPSILON <= (height := a.imag) <= EPSILON + fall * length:
                    way = height / fall if height > 0.0 else 0.0
                    distance = a.real + slope.real * (way if way < length else length)
                    return (distance, along * -1j) if distance >= 0.0 else None
            elif fall >= -_GRAZING and slope.real > 0:
                a = (corner - start) * back
                if abs(a.imag) <= EPSILON and a.real >= 0:
                    best = a.real, -back.conjugate()  # it meets a line end on
        return best

    def cast(
        self, start: complex, motion: complex, gap: float, limit: float, solid: bool = False
    ) -> tuple[float, complex] | None:
        """When a point that moves by `motion` comes within `gap`, as (fraction, normal).

        Distance is convex along a line, so Newton's method walks up to the first hit and cannot
        step over it. A negative gap asks for a depth. A point that is leaving never hits,
        unless the shape is `solid` and the point starts inside it.
        """
        fraction, previous = 0.0, 0j
        tolerance = EPSILON + 1e-15 * abs(start)
        for _ in range(64):
            distance, normal = self.distance(start + motion * fraction)
            if distance - gap <= tolerance and previous:
                # On a sharp surface the normal is ambiguous; the one that led there is right.
                return fraction, previous if abs(distance + self.radius) <= tolerance else normal
            closing = -(motion / normal).real
            if closing <= 0 and not (solid and distance - gap < -tolerance):
                return None
            if distance - gap <= tolerance:
                return fraction, normal
            fraction += (distance - gap) / closing
            if fraction > limit:
                return None
            previous = normal
        return fraction, previous


def separation(shape: Convex, other: Convex) -> tuple[float, complex]:
    """The gap between two shapes, negative if they overlap, and the normal toward `other`."""
    return shape.minus(other).distance(0j)


def touch_point(shape: Convex, other: Convex, normal: complex, tolerance: float = 1e-7) -> complex:
    """Where on its surface `shape` faces `other`; the middle, if two edges face each other."""
    corners = shape.feature(normal, tolerance)
    if len(corners) == 1:
        return corners[0] + normal * shape.radius
    mine = [(p / normal).imag for p in corners]
    theirs = [(p / normal).imag for p in other.feature(-normal, tolerance)]
    _, low, high, _ = sorted((min(mine), max(mine), min(theirs), max(theirs)))
    return complex((corners[0] / normal).real + shape.radius, (low + high) / 2) * normal
