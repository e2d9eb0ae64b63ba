"""Sums over the colliders of a body that has many, of which an edit redoes only a few.

Colliders with neighbouring ids make a node, neighbouring nodes a higher one, and so on.
"""

from cmath import rect
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Protocol

from ..shapes import Shape
from .mass import Mass, combine

_BITS = 3  # a node has up to 2 ** _BITS parts


class Weighed(Protocol):
    """A collider or a node."""

    translation: complex
    rotation: float

    @property
    def weighing_density(self) -> float: ...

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
        own = combine(
            [area.scaled(p.weighing_density) for area, p in zip(areas, parts, strict=True)]
        )
        self.weighing_density: float = float(own.mass > 0)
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
