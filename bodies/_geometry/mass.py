"""Mass, centre and inertia of rounded convex hulls, and of sums of them."""

import math
from cmath import phase, rect
from collections.abc import Sequence
from typing import NamedTuple

from .convex import Convex, cross, dot


class Mass(NamedTuple):
    """The mass of a shape or a body, and how it is spread."""

    mass: float
    center: complex
    inertia: float  # about the centre

    def scaled(self, factor: float) -> "Mass":
        return self if factor == 1 else Mass(self.mass * factor, self.center, self.inertia * factor)


NO_MASS = Mass(0.0, 0j, 0.0)


def combine(parts: Sequence[Mass]) -> Mass:
    if len(parts) == 1 and parts[0].mass:
        return parts[0]
    mass, center, inertia = NO_MASS
    for part in parts:
        inertia += part.inertia
        if part.mass:
            share = part.mass / (mass + part.mass)
            inertia += mass * share * abs(part.center - center) ** 2
            center += (part.center - center) * share
            mass += part.mass
    return Mass(mass, center, inertia)


def area_of(shape: Convex) -> Mass:
    """At density 1: a fan of triangles, a strip along each edge and a sector at each corner."""
    radius, edges, hub = shape.radius, shape.edges, shape.points[0]
    if not edges:
        area = math.pi * radius**2
        return Mass(area, hub, area * radius**2 / 2)
    parts = []
    for index, (start, along, length) in enumerate(edges):
        a, b = start - hub, start - hub + along * length
        if len(edges) > 2:
            area = cross(a, b) / 2
            parts.append(Mass(area, (a + b) / 3, area * (dot(a, a) - dot(a, b) + dot(b, b)) / 18))
        if radius:
            area, normal = length * radius, along * -1j
            inertia = area * (length**2 + radius**2) / 12
            parts.append(Mass(area, (a + b + normal * radius) / 2, inertia))
            half = abs(phase(along / edges[index - 1][1])) / 2
            area, arm = half * radius**2, 2 / 3 * radius * math.sin(half) / half
            bisector = normal * complex(math.cos(half), -math.sin(half))
            parts.append(Mass(area, a + bisector * arm, area * (radius**2 / 2 - arm**2)))
    mass, center, inertia = combine(parts)
    # A symmetric shape's centre is its origin exactly, not within rounding of it.
    center = 0j if abs(center + hub) < 1e-14 * abs(hub) else center + hub
    return Mass(mass, center, inertia)


def overlap_at(first: Convex, second: Convex) -> Mass:
    """What two thick lines share at their joint: a disc, and a wedge on the inside of the bend."""
    (a, corner), (_, b), radius = first.points, second.points, first.radius
    half = abs(angle := phase((b - corner) / (corner - a))) / 2
    disc, reach = area_of(Convex([corner], radius)), radius * math.tan(half)
    if reach > min(abs(corner - a), abs(b - corner)):  # the wedge is cut short, so it is left in
        return disc
    inward = (corner - a) / abs(corner - a) * rect(1, angle / 2) * math.copysign(1, angle) * 1j
    center = corner + inward * radius * (3 + 1 / math.cos(half)) / 4
    return combine([disc, Mass(radius * (reach - radius * half), center, 0.0)])


def wire_of(shape: Convex) -> Mass:
    """A shape without area, as a wire that weighs 1 for each unit of its length."""
    a, b = shape.points[0], shape.points[-1]
    return Mass(abs(b - a), (a + b) / 2, abs(b - a) ** 3 / 12)
