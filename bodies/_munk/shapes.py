"""A proxy is one convex shape as the engine knows it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from .._base.checks import RULES
from .._base.limits import MARGIN
from .._geometry.convex import Convex
from . import table
from .layout import ffi, lib

_MARGIN_SHARE = 0.005  # of a shape's length, so that small things get small margins
_SLIVER = 0.001  # of the margin: half the width of a capsule's core
_CORNERS = ffi.typeof("cpVect[]")


def _sliver(a: complex, b: complex, half_width: float) -> list[complex]:
    """A thin box, as the core of a capsule that can move.

    Two of the engine's segments meet in one point unless they are exactly parallel, so one would
    rock on the other and sink. A polygon of two corners gets no normal when it is hit end on.
    """
    along = (b - a) * (half_width / abs(b - a))
    return [a - along * (1 + 1j), b + along * (1 - 1j), b + along * (1 + 1j), a - along * (1 - 1j)]


class Surface(NamedTuple):
    """What the engine needs to know of a collider."""

    friction: float
    restitution: float
    friction_rule: int  # its place in `materials.RULES`
    restitution_rule: int
    impact_speed: float  # from which its hits are reported
    velocity: complex
    groups: int
    mask: int
    sensor: bool
    compound: bool  # it has several proxies, and so seams of its own
    watched: bool  # its contacts are reported
    special: bool  # its contacts need a rule that only Python knows


class Proxy:
    """A convex shape in the frame of the body in `row`."""

    __slots__ = ("_placed", "_pose", "local", "margin", "pointer", "row", "surface")

    surface: Surface
    margin: float  # by which the engine's shape is larger

    def __init__(self, row: int, local: Convex) -> None:
        self.row = row
        self.local = self._placed = local
        self.pointer: Any = None  # while it is in no space
        self._pose = (0j, 1 + 0j)

    @property
    def is_inserted(self) -> bool:
        return self.pointer is not None

    def placed(self) -> Convex:
        """The shape where its body is now."""
        pose = (table.origin.item(self.row), table.turn.item(self.row))
        if pose != self._pose:
            self._placed, self._pose = self.local.moved(*pose), pose
        return self._placed

    def create(self, unit: float) -> Any:
        self.margin = min(MARGIN * unit, _MARGIN_SHARE * self.local.length)
        body, radius = table.pointer(self.row), self.local.radius + self.margin
        corners = self.local.points
        if len(corners) == 2 and table.flags.item(self.row) & table.DYNAMIC:
            corners = _sliver(corners[0], corners[1], self.margin * _SLIVER)
            radius -= self.margin * _SLIVER
        points = [(p.real, p.imag) for p in corners]
        if len(points) == 1:
            self.pointer = lib.cpCircleShapeNew(body, radius, points[0])
        elif len(points) == 2:
            self.pointer = lib.cpSegmentShapeNew(body, *points, radius)
        else:
            array = ffi.new(_CORNERS, points)
            self.pointer = lib.cpPolyShapeNewRaw(body, len(points), array, radius)
        return self.pointer


P = TypeVar("P", bound=Proxy)


# How the friction and restitution of two shapes combine, and when the engine can do it alone.
#
# The engine multiplies the two numbers that it is given. Roots give the geometric mean, which is
# also what most other rules give for equal materials.


_MULTIPLY, _GEOMETRIC = RULES.index("multiply"), RULES.index("geometric_mean")
MIXERS: tuple[Callable[[float, float], float], ...] = (
    lambda a, b: (a + b) / 2,
    min,
    lambda a, b: a * b,
    max,
    lambda a, b: math.sqrt(a * b),
)


class Coefficient(NamedTuple):
    """What must be known of a friction or a restitution to tell who can combine it."""

    rule: int
    value: float | None  # None stands for any

    @classmethod
    def of(cls, rule: int, value: float) -> "Coefficient":
        return cls(rule, None if rule == _GEOMETRIC else value)


def factor(rule: int, value: float) -> float:
    """The number that the engine is given."""
    return value if rule == _MULTIPLY else math.sqrt(value)


def product_is_right(a: Coefficient, b: Coefficient) -> bool:
    rules = {a.rule, b.rule}
    if rules == {_MULTIPLY} or (_GEOMETRIC in rules and _MULTIPLY not in rules):
        return True
    if a.value is None or b.value is None:
        return False
    wanted = MIXERS[max(rules)](a.value, b.value)
    return math.isclose(factor(a.rule, a.value) * factor(b.rule, b.value), wanted, rel_tol=1e-14)
