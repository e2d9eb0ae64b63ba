"""Shapes: immutable geometry for colliders and queries. Lengths are in metres."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import VecLike, Vectors, vec2d
from ._base.limits import (
    MAX_COORDINATE,
    MAX_PIECES,
    MAX_POLYGON_POINTS,
    MAX_POLYLINE_POINTS,
    MAX_TILES,
    MIN_SIZE,
)
from ._geometry import decompose
from ._geometry.convex import Convex
from ._geometry.mass import Mass, area_of, combine, wire_of


@dataclass(frozen=True, init=False)
class Shape:
    """The base of all shapes. One shape can serve any number of colliders and queries."""

    def __init__(self) -> None:
        raise TypeError("Shape is only a base class; use Ball, Cuboid, Polygon or another shape")

    def _define(self, parts: list[Convex], **values: Any) -> None:
        vars(self).update(values, _parts=parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @property
    def area(self) -> float:
        """The area in m²."""
        return self._area.mass

    @cached_property
    def _parts(self) -> list[Convex]:
        raise NotImplementedError

    @cached_property
    def _area(self) -> Mass:
        return combine([area_of(part) for part in self._parts])

    @cached_property
    def _wire(self) -> Mass:
        return combine([wire_of(part) for part in self._parts])

    @cached_property
    def _extent(self) -> tuple[float, float]:
        """How far the corners reach from the centre of area, and the radius around them."""
        center = self._area.center
        corners = (abs(p - center) for part in self._parts for p in part.points)
        return max(corners, default=0.0), self._parts[0].radius if self._parts else 0.0

    @cached_property
    def _thickness(self) -> float:
        """The radius of a circle that fits inside."""
        return max((part.thickness for part in self._parts), default=0.0)

    @cached_property
    def _outline(self) -> tuple[Vectors, Vectors]:
        """Starts and ends of the outer edges, without the cuts between the parts."""
        starts = np.array(self._parts[0].points)
        return starts, np.roll(starts, -1)


def check_shape(name: str, value: Any) -> Shape:
    return check.instance(name, value, Shape, "a shape such as Ball(0.5) or Cuboid(1, 1)")


def _rectangle(left: float, bottom: float, right: float, top: float, radius: float = 0) -> Convex:
    corners = complex(left, bottom), complex(right, bottom), complex(right, top), complex(left, top)
    return Convex(list(corners), radius)


def _radius(radius: float) -> float:
    return check.zero_or("radius", radius, MIN_SIZE, MAX_COORDINATE)


def _points(
    points: Any, least: int, most: int, closed: bool
) -> tuple[list[complex], list[complex]]:
    """The points as given, and those among them that are corners."""
    if isinstance(points, Iterable) and not isinstance(points, Sequence | np.ndarray):
        points = list(points)
    given: list[complex] = check.vectors("points", points).tolist()
    check.room("points", len(given), most)
    if len(set(given)) < least or max(abs(p - given[0]) for p in given) < MIN_SIZE:
        raise ValueError(f"points must hold {least} different points, got {check.show(points)}")
    return given, decompose.without_repeats(given, closed)


@dataclass(frozen=True, init=False)
class Ball(Shape):
    """A circle of `radius` metres about the origin."""

    radius: float

    def __init__(self, radius: float) -> None:
        radius = check.size("radius", radius)
        self._define([Convex([0j], radius)], radius=radius)


@dataclass(frozen=True, init=False)
class Cuboid(Shape):
    """A box with half extents `hx` and `hy` in metres. `radius` adds a rounded border to it.

    >>> Cuboid(2, 0.5).area
    4.0
    """

    hx: float
    hy: float
    radius: float

    def __init__(self, hx: float, hy: float, radius: float = 0) -> None:
        hx, hy, radius = check.size("hx", hx), check.size("hy", hy), _radius(radius)
        self._define([_rectangle(-hx, -hy, hx, hy, radius)], hx=hx, hy=hy, radius=radius)

    @cached_property
    def _area(self) -> Mass:
        if self.radius:
            return area_of(self._parts[0])
        area = 4 * self.hx * self.hy  # exact, and quicker than a sum of triangles
        return Mass(area, 0j, area * (self.hx**2 + self.hy**2) / 3)


@dataclass(frozen=True, init=False)
class Capsule(Shape):
    """An upright capsule, `2 * (half_height + radius)` metres tall."""

    half_height: float
    radius: float

    def __init__(self, half_height: float, radius: float) -> None:
        half = check.zero_or("half_height", half_height, MIN_SIZE, MAX_COORDINATE)
        radius = check.size("radius", radius)
        core = [complex(0, -half), complex(0, half)] if half else [0j]
        self._define([Convex(core, radius)], half_height=half, radius=radius)


@dataclass(frozen=True, init=False)
class Segment(Shape):
    """A line from `a` to `b`, thickened by `radius` metres. Without a radius it has no mass."""

    a: Vec2d
    b: Vec2d
    radius: float

    def __init__(self, a: VecLike, b: VecLike, radius: float = 0) -> None:
        start, end, radius = check.vector("a", a), check.vector("b", b), _radius(radius)
        if abs(end - start) < MIN_SIZE:
            raise ValueError(f"a and b must be apart, got {a!r} and {b!r}; use Ball for a point")
        self._define([Convex([start, end], radius)], a=vec2d(start), b=vec2d(end), radius=radius)


@dataclass(frozen=True, init=False)
class Polygon(Shape):
    """The solid inside a simple outline in metres: convex or not, either winding, closed or not."""

    points: tuple[Vec2d, ...]

    def __init__(self, points: Iterable[VecLike]) -> None:
        given, corners = _points(points, 3, MAX_POLYGON_POINTS, closed=True)
        self._define(decompose.split_outline(corners), points=tuple(map(vec2d, given)))

    @cached_property
    def _outline(self) -> tuple[Vectors, Vectors]:
        starts = np.array(decompose.without_repeats([complex(*p) for p in self.points], True))
        return starts, np.roll(starts, -1)


@dataclass(frozen=True, init=False)
class Polyline(Shape):
    """Thin, two-sided walls through points in metres. Nothing catches on the inner joints."""

    points: tuple[Vec2d, ...]
    closed: bool

    def __init__(self, points: Iterable[VecLike], closed: bool = False) -> None:
        closed = check.flag("closed", closed)
        given, corners = _points(points, 3 if closed else 2, MAX_POLYLINE_POINTS, closed)
        parts = [Convex([a, b]) for a, b in pairwise(corners + corners[:1] * closed)]
        self._define(parts, points=tuple(map(vec2d, given)), closed=closed)

    @cached_property
    def _outline(self) -> tuple[Vectors, Vectors]:
        ends = np.array([part.points for part in self._parts])
        return ends[:, 0], ends[:, 1]


@dataclass(frozen=True, init=False)
class Tiles(Shape):
    """Square cells `size` metres wide, solid where `grid` is truthy. Nothing catches on a seam.

    The first row is on top, and the origin is at the lower left.
    """

    grid: tuple[bytes, ...]
    size: float

    def __init__(self, grid: Iterable[Iterable[Any]], size: float = 1) -> None:
        size, cells = check.size("size", size), _cells(grid)
        check.length("size times the grid's longer side", size * max(cells.shape))
        check.room("convex pieces in these tiles", decompose.fewest_rectangles(cells), MAX_PIECES)
        boxes = decompose.rectangles(cells[::-1])
        check.room("convex pieces in these tiles", len(boxes), MAX_PIECES)
        parts = [_rectangle(*box) for box in (boxes * size).tolist()]
        self._define(parts, grid=tuple(map(bytes, cells)), size=size)

    def __repr__(self) -> str:
        return f"Tiles(<{len(self.grid[0])} by {len(self.grid)}>, size={self.size})"

    @cached_property
    def _outline(self) -> tuple[Vectors, Vectors]:
        cells = np.pad(_cells(self.grid)[::-1], 1)
        y, left, right = decompose.runs(np.diff(cells[:, 1:-1], axis=0)).T * self.size
        x, bottom, top = decompose.runs(np.diff(cells[1:-1].T, axis=0)).T * self.size
        return np.r_[left + 1j * y, x + 1j * bottom], np.r_[right + 1j * y, x + 1j * top]


def _cells(grid: Any) -> NDArray[np.bool_]:
    if isinstance(grid, np.ndarray) and grid.ndim == 2 and grid.dtype.kind in "biuf":
        check.room("tiles", grid.size, MAX_TILES)
        cells: NDArray[np.bool_] = grid != 0
    else:
        rows = list(check.instance("grid", grid, Iterable, "rows of cells"))  # type: ignore[type-abstract]
        for number, row in enumerate(rows):
            if isinstance(row, str) or not isinstance(row, Iterable):
                raise TypeError(
                    f"grid must be rows of truthy cells, but row {number} is {check.show(row)}; "
                    "for text, use [[cell == '#' for cell in line] for line in lines]"
                )
            rows[number] = row = bytes(map(bool, row))
            check.room("tiles", len(rows) * len(row), MAX_TILES)
            if len(row) != len(rows[0]):
                raise ValueError(
                    f"grid must have rows of equal length, but row {number} has {len(row)} cells "
                    f"and row 0 has {len(rows[0])}"
                )
        cells = np.array([np.frombuffer(row, np.bool_) for row in rows])
    if not cells.size:
        raise ValueError(f"grid must hold at least one cell, got {check.show(grid)}")
    return cells
