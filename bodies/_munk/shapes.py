"""A proxy is one convex shape as the engine knows it."""

from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._base.checks import Floats, Rows
from .._base.rows import ONE, Arithmetic, Selection, Values
from .._base.tuning import MARGIN
from .._geometry.convex import Convex
from . import open_arcs, table
from .fields import Field, ids_of, ids_of_pointers
from .layout import SHAPE_AREA, SHAPE_BOX, SHAPE_NOTES, SHAPE_ROOTS, address, ffi, lib

_MARGIN_SHARE = 0.005  # of a shape's length, so that small things get small margins
_SLIVER = 0.001  # of the margin: half the width of a capsule's core
_MOVES = table.DYNAMIC | table.KINEMATIC
_CORNERS = ffi.typeof("cpVect[]")


def _sliver(a: complex, b: complex, half_width: float) -> list[complex]:
    """A thin box, as the core of a capsule that can move.

    Two of the engine's segments meet in one point unless they are exactly parallel, so one would
    rock on the other and sink. A polygon of two corners gets no normal when it is hit end on.
    """
    along = (b - a) * (half_width / abs(b - a))
    return [a - along * (1 + 1j), b + along * (1 - 1j), b + along * (1 + 1j), a - along * (1 - 1j)]


notes = Field(SHAPE_NOTES, complex)
impact_speed_note = Field(SHAPE_AREA)
_box = Field(SHAPE_BOX)  # its left side, which the other three follow
_roots = Field(SHAPE_ROOTS, complex)  # of its restitution and its friction
SEAMS, WATCHED, _RULES_SHIFT, SPECIAL = 1, 2, 2, 256  # marks in the notes; two rules take six bits
SOLID, MOVING_IMAGE = 512, 1024  # two more marks: a solid is neither a ball nor a line
# At 0 the engine would work out neither a contact's speed nor the mass for its friction.
LEAST_ROOT = 1e-50


class Surface(NamedTuple):
    """What the engine needs to know of a collider."""

    friction: float
    restitution: float
    friction_rule: int  # its place in `checks.RULES`
    restitution_rule: int
    impact_speed: float  # from which its hits are reported
    velocity: complex
    groups: int
    mask: int
    sensor: bool
    compound: bool  # it or its body has several proxies, and so seams of its own
    watched: bool  # its contacts are reported
    special: bool  # its contacts need a rule that only Python knows
    fluid: bool  # Python finds the dynamic solids in it without the engine


class Proxy:
    """A convex shape in the frame of the body in `row`."""

    __slots__ = (
        "_placed",
        "_pose",
        "lap",
        "local",
        "margin",
        "pointer",
        "row",
        "surface",
        "turn",
    )

    surface: Surface
    turn: complex  # of an image: that of its body, for which its place was worked out
    margin: float  # by which the engine's shape is larger

    def __init__(self, row: int, local: Convex) -> None:
        self.row = row
        self.local = self._placed = local
        self.lap = 0j  # of an image: how far it lies from the proxy that it repeats
        self.pointer: Any = None  # while it is in no space
        self._pose = (0j, 1 + 0j)

    @property
    def is_inserted(self) -> bool:
        return self.pointer is not None

    @property
    def id(self) -> int:
        """Of its shape in the engine."""
        id: int = ids_of(address(self.pointer))
        return id

    def placed(self) -> Convex:
        """The shape where its body is now."""
        pose = (table.origin.item(self.row), table.turn.item(self.row))
        if pose != self._pose:
            self._placed, self._pose = self.local.moved(*pose), pose
        return self._placed

    def holds(self, point: complex) -> bool:
        """Whether a point of the world lies inside it."""
        point = (point - table.origin.item(self.row)) / table.turn.item(self.row)
        center, radius = self.local.circle
        return abs(point - center) < radius and self.local.distance(point)[0] < 0

    def _outline(self) -> tuple[list[tuple[float, float]], float]:
        """The corners and the radius of the engine's shape."""
        corners, radius = self.local.points, self.local.radius + self.margin
        if len(corners) == 2 and table.flags.item(self.row) & table.DYNAMIC:
            corners = _sliver(corners[0], corners[1], self.margin * _SLIVER)
            radius -= self.margin * _SLIVER
        return [(p.real, p.imag) for p in corners], radius

    def create(self, unit: float) -> Any:
        self.margin = min(MARGIN * unit, _MARGIN_SHARE * self.local.length)
        body, (points, radius) = table.pointer(self.row), self._outline()
        if len(points) == 1:
            self.pointer = lib.cpCircleShapeNew(body, radius, points[0])
        elif len(points) == 2:
            self.pointer = lib.cpSegmentShapeNew(body, *points, radius)
        else:
            array = ffi.new(_CORNERS, points)
            self.pointer = lib.cpPolyShapeNewRaw(body, len(points), array, radius)
        return self.pointer

    def follow(self, original: "Proxy") -> None:
        """Put an image a lap from its original, as their body is turned now."""
        self.turn = table.turn.item(self.row)
        offset = self.lap / self.turn
        self.local = self._placed = original.local.moved(offset)
        self._pose = (0j, 1 + 0j)
        if self.pointer is None:
            return
        points, id = self._outline()[0], self.id
        kept = notes.item(id), impact_speed_note.item(id)  # which the engine writes over
        if len(points) == 1:
            lib.cpCircleShapeSetOffset(self.pointer, points[0])
        elif len(points) == 2:
            lib.cpSegmentShapeSetEndpoints(self.pointer, *points)
        else:
            lib.cpPolyShapeSetVertsRaw(self.pointer, len(points), ffi.new(_CORNERS, points))
        notes.set(id, kept[0])
        impact_speed_note.set(id, kept[1])


def write_notes(proxy: Proxy, has_seams: bool) -> None:
    """Keep what `Manifolds` needs of a shape in fields that a massless shape does not use."""
    id, surface = proxy.id, proxy.surface
    marks = SEAMS * has_seams | WATCHED * surface.watched | SPECIAL * surface.special
    marks |= SOLID * (len(proxy.local.points) > 2)
    marks |= MOVING_IMAGE * (proxy.lap != 0 and table.flags.item(proxy.row) & _MOVES != 0)
    marks |= (surface.friction_rule | surface.restitution_rule << 3) << _RULES_SHIFT
    notes.set(id, complex(proxy.margin, marks))
    impact_speed_note.set(id, surface.impact_speed)
    open_arcs.words.set(id, open_arcs.UNKNOWN if has_seams else open_arcs.ALL)


class ShapeList:
    """Proxies in the engine, by their `keys`. The proxies themselves would keep user data alive."""

    def __init__(self, proxies: list[Proxy]) -> None:
        self.keys = [proxy.pointer for proxy in proxies]
        self.rows: Rows = np.array([proxy.row for proxy in proxies], np.intp)
        self._sides = ids_of_pointers(self.keys)[:, None] + np.arange(4)

    def boxes(self) -> Floats:
        """Around each, where the engine last saw it."""
        boxes: Floats = _box.get(self._sides)
        return boxes


P = TypeVar("P", bound=Proxy)


def material_of(ops: Arithmetic, ids: Selection) -> tuple[tuple[Values, Values], ...]:
    """The root and the rule of some shapes' friction, and of their restitution."""
    roots, marks = ops.reader(_roots)(ids), ops.reader(notes)(ids).imag
    rules = (int(marks) if ops is ONE else marks.astype(np.intp)) >> _RULES_SHIFT
    return (roots.imag, rules & 7), (roots.real, rules >> 3 & 7)
