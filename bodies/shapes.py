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
from ._geometry import decompose, polygons, regions, tiling
from ._geometry.convex import Convex
from ._geometry.mass import Mass, area_of, combine, overlap_at, wire_of

_TRUTHS = bytes(map(bool, range(256)))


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

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """Its outline as GeoJSON, so that `shapely.geometry.shape(shape)` works."""
        return self._geometry(0j, 1)

    def _geometry(self, origin: complex, turn: complex) -> dict[str, Any]:
        """Curves become short edges, and a shape of no width is a line."""
        if self._parts and not self.area:
            path = [self._parts[0].points[0], *(part.points[1] for part in self._parts)]
            return regions.as_line(path, origin, turn)
        return regions.as_polygons(regions.of_rings(self._loops), origin, turn)

    @cached_property
    def _parts(self) -> list[Convex]:
        raise NotImplementedError

    @cached_property
    def _area(self) -> Mass:
        return combine([area_of(part) for part in self._parts])

    @cached_property
    def _solid_share(self) -> float:
        """Its area over the sum of its parts', which overlap at the joints of a thick line."""
        return self.area and self.area / sum([area_of(part).mass for part in self._parts])

    @cached_property
    def _wire(self) -> Mass:
        return combine([wire_of(part) for part in self._parts])

    @cached_property
    def _extent(self) -> tuple[float, float]:
        """How far the corners reach from the centre of area, and the radius around them."""
        center = self._area.center
        corners = (abs(p - center) for part in self._parts for p in part.points)
        return max(corners, default=0.0), self._radius

    @property
    def _radius(self) -> float:
        return self._parts[0].radius if self._parts else 0.0

    @cached_property
    def _thickness(self) -> float:
        """The radius of a circle that fits inside."""
        return max((part.thickness for part in self._parts), default=0.0)

    @cached_property
    def _backings(self) -> dict[int, float]:
        """By their places: the thickness that slivers among the parts count as having."""
        return {}

    @cached_property
    def _outline(self) -> tuple[Vectors, Vectors]:
        """Starts and ends of the outer edges, without the cuts between the parts."""
        return polygons.edges_of([self._parts[0].points])

    @cached_property
    def _loops(self) -> list[polygons.Ring]:
        """Its true outlines, with the radius."""
        return [polygons.grown(self._parts[0].points, self._parts[0].radius)]

    @cached_property
    def _corners(self) -> Vectors:
        return np.array([point for part in self._parts for point in part.points], complex)


def check_shape(name: str, value: Any) -> Shape:
    return check.instance(name, value, Shape, "a shape such as Ball(0.5) or Cuboid(1, 1)")


def _rectangle(left: float, bottom: float, right: float, top: float, radius: float = 0) -> Convex:
    corners = complex(left, bottom), complex(right, bottom), complex(right, top), complex(left, top)
    return Convex(list(corners), radius)


def _radius(radius: float) -> float:
    return check.zero_or("radius", radius, MIN_SIZE, MAX_COORDINATE)


def _points(
    points: Any, least: int, most: int, closed: bool, name: str = "points"
) -> tuple[list[complex], list[complex]]:
    """The points as given, and those among them that are corners."""
    if isinstance(points, Iterable) and not isinstance(points, Sequence | np.ndarray):
        points = list(points)
    given: list[complex] = check.vectors(name, points).tolist()
    check.room("points", len(given), most)
    if len(set(given)) < least or max(abs(p - given[0]) for p in given) < MIN_SIZE:
        raise ValueError(f"{name} must hold {least} different points, got {check.show(points)}")
    return given, polygons.without_repeats(given, closed)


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
    """The solid inside an outline in metres, less any `holes`, which are outlines too.

    Each may be convex or not, either way round, and closed or not. They may touch, but not cross.
    """

    points: tuple[Vec2d, ...]
    holes: tuple[tuple[Vec2d, ...], ...]

    def __init__(self, points: Iterable[VecLike], holes: Iterable[Iterable[VecLike]] = ()) -> None:
        given, corners = _points(points, 3, MAX_POLYGON_POINTS, closed=True)
        check.instance("holes", holes, Iterable, "a list of outlines")  # type: ignore[type-abstract]
        inner = [
            _points(h, 3, MAX_POLYGON_POINTS, True, f"holes[{i}]") for i, h in enumerate(holes)
        ]
        check.room("points", len(given) + sum(len(hole) for hole, _ in inner), MAX_POLYGON_POINTS)
        loops = polygons.untangle(corners, [hole for _, hole in inner])
        self._define(
            decompose.split(loops),
            points=tuple(map(vec2d, given)),
            holes=tuple(tuple(map(vec2d, hole)) for hole, _ in inner),
            _loops=loops,
        )

    @cached_property
    def _outline(self) -> tuple[Vectors, Vectors]:
        return polygons.edges_of(self._loops)

    @cached_property
    def _backings(self) -> dict[int, float]:
        return decompose.backings(self._parts)


@dataclass(frozen=True, init=False)
class Polyline(Shape):
    """Two-sided walls through points, thickened by `radius` metres. Nothing catches on a joint.

    Without a radius they have no mass.
    """

    points: tuple[Vec2d, ...]
    closed: bool
    radius: float

    def __init__(self, points: Iterable[VecLike], closed: bool = False, radius: float = 0) -> None:
        closed, radius = check.flag("closed", closed), _radius(radius)
        given, corners = _points(points, 3 if closed else 2, MAX_POLYLINE_POINTS, closed)
        parts = [Convex([a, b], radius) for a, b in pairwise(corners + corners[:1] * closed)]
        self._define(parts, points=tuple(map(vec2d, given)), closed=closed, radius=radius)

    @cached_property
    def _area(self) -> Mass:
        parts = self._parts
        joints = pairwise(parts + parts[:1] * self.closed) if self.radius else ()
        return combine([*map(area_of, parts), *(overlap_at(*pair).scaled(-1) for pair in joints)])

    @cached_property
    def _outline(self) -> tuple[Vectors, Vectors]:
        ends = np.array([part.points for part in self._parts])
        return ends[:, 0], ends[:, 1]

    @cached_property
    def _loops(self) -> list[polygons.Ring]:
        path = [part.points[0] for part in self._parts]
        if self.closed:
            paths = [path, path[::-1]]
        else:  # there and back
            paths = [[*path, self._parts[-1].points[1], *path[:0:-1]]]
        if not self.radius:
            return paths[:1]
        loops = (
            polygons.on_surface(polygons.grown(each, self.radius), self._parts) for each in paths
        )
        return [loop for loop in loops if len(loop) > 2]


@dataclass(frozen=True, init=False)
class Tiles(Shape):
    """Cells that are solid where `grid` is truthy. Nothing catches on a seam.

    `size` is a cell's side in metres, or its width and height. The first row is on top, and the
    origin is at the lower left.
    """

    grid: tuple[bytes, ...]
    size: float | Vec2d

    def __init__(self, grid: Iterable[Iterable[Any]], size: float | VecLike = 1) -> None:
        if np.iterable(size) and not isinstance(size, str):
            size = vec2d(check.vector("size", size))
            width, height = check.size("size", size.x), check.size("size", size.y)
        else:
            size = width = height = check.size("size", size)
        cells = check_cells("grid", grid)
        longer = max(width * cells.shape[1], height * cells.shape[0])
        check.length("size times the grid's longer side", longer)
        check.room("convex pieces in these tiles", tiling.fewest_rectangles(cells), MAX_PIECES)
        covers = tiling.rectangles(cells[::-1])
        check.room("convex pieces in these tiles", len(covers), MAX_PIECES)
        parts = rectangles_of(covers, complex(width, height))
        self._define(parts, grid=tuple(map(bytes, cells)), size=size, _covers=covers)

    def __repr__(self) -> str:
        size = tuple(self.size) if isinstance(self.size, Vec2d) else self.size
        return f"Tiles(<{len(self.grid[0])} by {len(self.grid)}>, size={size})"

    @property
    def _cell(self) -> complex:
        return complex(*self.size) if isinstance(self.size, Vec2d) else self.size * (1 + 1j)

    @cached_property
    def _covers(self) -> tiling.Covers:
        """Those of its parts."""
        raise NotImplementedError

    @cached_property
    def _outline(self) -> tuple[Vectors, Vectors]:
        ends, cell = tiling.edges(check_cells("grid", self.grid)[::-1]), self._cell
        starts, ends = ends.real * cell.real + 1j * (ends.imag * cell.imag)
        return starts, ends

    @cached_property
    def _loops(self) -> list[polygons.Ring]:
        return polygons.trace(list(zip(*(ends.tolist() for ends in self._outline), strict=True)))


def rectangles_of(covers: tiling.Covers, cell: complex) -> list[Convex]:
    return [_rectangle(*box) for box in (covers * ((cell.real, cell.imag) * 2)).tolist()]


def check_cells(name: str, grid: Any) -> NDArray[np.bool_]:
    if isinstance(grid, np.ndarray) and grid.ndim > 2:
        raise ValueError(
            f"{name} must have two dimensions, got the shape {grid.shape}; "
            "of an image, take one channel, as in pixels[:, :, 3] > 127"
        )
    if isinstance(grid, np.ndarray) and grid.ndim == 2 and grid.dtype.kind in "biuf":
        check.room("cells", grid.size, MAX_TILES)
        cells: NDArray[np.bool_] = grid != 0
    else:
        rows = list(check.instance(name, grid, Iterable, "rows of cells"))  # type: ignore[type-abstract]
        for number, row in enumerate(rows):
            if isinstance(row, str) or not isinstance(row, Iterable):
                raise TypeError(
                    f"{name} must be rows of truthy cells, but row {number} is {check.show(row)}; "
                    "for text, use [[cell == '#' for cell in line] for line in lines]"
                )
            rows[number] = row = (
                row.translate(_TRUTHS) if type(row) is bytes else bytes(map(bool, row))
            )
            check.room("cells", len(rows) * len(row), MAX_TILES)
            if len(row) != len(rows[0]):
                raise ValueError(
                    f"{name} must have rows of equal length, but row {number} has {len(row)} cells "
                    f"and row 0 has {len(rows[0])}"
                )
        cells = np.array([np.frombuffer(row, np.bool_) for row in rows])
    if not cells.size:
        raise ValueError(f"{name} must hold at least one cell, got {check.show(grid)}")
    return cells
