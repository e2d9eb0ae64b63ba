"""Mass, centre and inertia of rounded convex hulls, and of sums of them."""

import math
from cmath import phase, rect
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from .convex import Convex, cross, dot

if TYPE_CHECKING:
    from ..shapes import Shape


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


# Sums over the colliders of a body that has many, of which an edit redoes only a few.
#
# Colliders with neighbouring ids make a node, neighbouring nodes a higher one, and so on.

_BITS = 3  # a node has up to 2 ** _BITS parts


class Weighed(Protocol):
    """A collider or a node."""

    translation: complex
    rotation: float
    density: float

    @property
    def shape(self) -> "Shape | MassNode": ...

    @property
    def pieces(self) -> Sequence[Any]: ...


def on_body(part: Weighed, mass: Mass) -> Mass:
    """A mass of the part's shape, moved into the body's frame."""
    if part.translation or part.rotation:
        center = part.translation + rect(1, part.rotation) * mass.center
        return Mass(mass.mass, center, mass.inertia)
    return mass


def radii(parts: Iterable[Weighed], center: complex) -> tuple[float, float]:
    """About a local centre: a radius that holds every part, and one that holds every corner."""
    reach = spin_radius = 0.0
    for part in parts:
        corners, radius = part.shape._extent
        arm = abs(on_body(part, part.shape._area).center - center) + corners
        reach, spin_radius = max(reach, arm + radius), max(spin_radius, arm)
    return reach, spin_radius


class MassNode:
    """Stands in for some colliders, and for their shapes, when a body is weighed and measured."""

    translation, rotation = 0j, 0.0

    def __init__(self, parts: Collection[Weighed]) -> None:
        areas = [on_body(part, part.shape._area) for part in parts]
        own = combine([area.scaled(part.density) for area, part in zip(areas, parts, strict=True)])
        self.density: float = float(own.mass > 0)
        self._area: Mass = own if own.mass else combine(areas)
        self._wire: Mass = self._area  # asked for only where there is no area
        if not self._area.mass:
            self._wire = combine([on_body(part, part.shape._wire) for part in parts])
            self._area = Mass(0.0, self._wire.center, 0.0)
        reach, corners = radii(parts, self._area.center)
        self._extent: tuple[float, float] = corners, reach - corners
        self._thickness: float = min([part.shape._thickness for part in parts])
        pieces = (piece for part in parts for piece in part.pieces)
        self.pieces: list[Any] = sorted(pieces, key=lambda piece: piece.thickness)[:1]

    @property
    def shape(self) -> "MassNode":
        return self


class MassTree:
    """That of one body. It depends on its colliders alone, not on the order of edits."""

    def __init__(self, colliders_by_id: dict[int, Weighed]) -> None:
        self._levels = [colliders_by_id]
        self._spoiled: set[int] = set()

    def note(self, id: int, collider: Weighed | None) -> None:
        """It was added or changed, or is gone."""
        if collider is None:
            self._levels[0].pop(id, None)
        else:
            self._levels[0][id] = collider
        self._spoiled.add(id)

    def top(self) -> list[Weighed]:
        """A few parts that stand for all."""
        levels, depth = self._levels, 0
        spoiled: Iterable[int] = self._spoiled
        self._spoiled = set()
        while len(below := levels[depth]) > 2**_BITS:
            depth += 1
            if depth == len(levels):
                levels.append({})
                spoiled = below
            spoiled = {key >> _BITS for key in spoiled}
            for key in spoiled:
                keys = range(key << _BITS, key + 1 << _BITS)
                if parts := [below[each] for each in keys if each in below]:
                    levels[depth][key] = MassNode(parts)
                else:
                    levels[depth].pop(key, None)
        del levels[depth + 1 :]
        return [below[key] for key in sorted(below)]
