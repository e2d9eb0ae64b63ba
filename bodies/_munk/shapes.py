"""A proxy is one convex shape as the engine knows it."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from .._base.checks import ALL_BITS, RULES
from .._base.limits import MARGIN
from .._geometry.convex import Convex
from . import table
from .layout import SHAPE_AREA, SHAPE_NOTES, address, closure, ffi, field, ids_of, lib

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


notes = field(SHAPE_NOTES, complex)
impact_speed_note = field(SHAPE_AREA)
SEAMS, WATCHED, SPECIAL = 1, 2, 4  # marks in the notes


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


def write_notes(proxy: Proxy, has_seams: bool) -> None:
    """Keep what `Manifolds` needs of a shape in fields that a massless shape does not use."""
    id = ids_of(address(proxy.pointer))
    marks = SEAMS * has_seams | WATCHED * proxy.surface.watched | SPECIAL * proxy.surface.special
    notes.set(id, complex(proxy.margin, marks))
    impact_speed_note.set(id, proxy.surface.impact_speed)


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


# The engine's calls into Python, and the choice of the contacts that get one.


_MOST_MATERIALS = 16  # that get collision types of their own; the rest go by their rules alone
_NO_BOUNCE = 1e-100  # not 0, so that the engine's bounce still tells us the speed of a contact


class _Kind(NamedTuple):
    """What decides on the callbacks of a shape's contacts. Each is one collision type."""

    material: tuple[Coefficient, Coefficient]  # friction and restitution
    special: bool
    movable: bool
    watched: bool  # and not movable: the solver lists no contact of two such, so they need a call


class Callbacks:
    """One space's callbacks. They declare fewer arguments than the engine passes, which is quicker.

    C cannot pass an exception on, so the first is kept for `raise_error`.
    """

    def __init__(self, space: Any, proxies: Mapping[Any, Proxy]) -> None:
        self._space = space
        self._proxies = proxies
        self._alive: list[Any] = []
        self._error: BaseException | None = None
        self.any_restitution = self.any_ice = False
        self._materials: set[tuple[Coefficient, Coefficient]] = set()
        self._types: dict[_Kind, int] = {}
        self._handlers: list[tuple[int, int, Any]] = []
        # Cache the last lookup: consecutive shapes often share a surface.
        self._latest: tuple[Surface | None, bool, int] = None, False, 0
        self._mix = self._for_contacts(self.mix)
        self._special: Any = None

    def _wrap(self, signature: str, function: Callable[..., None]) -> Any:
        def keep(_kind: Any, error: BaseException, _traceback: Any) -> None:
            self.keep_error(error)

        self._alive.append(closure(signature, function, onerror=keep))
        return self._alive[-1]

    def keep_error(self, error: BaseException) -> None:
        self._error = self._error or error

    def raise_error(self) -> None:
        if self._error is not None:
            error, self._error = self._error, None
            raise error

    def take_error_of(self, other: "Callbacks") -> None:
        self._error, other._error = self._error or other._error, None

    def address_of(self, function: Callable[[], None]) -> int:
        return address(self._wrap("void(void)", function))

    def _for_contacts(self, rule: Callable[[Any], None]) -> Any:
        return ffi.cast("cpCollisionPreSolveFunc", self._wrap("void(cpArbiter *)", rule))

    def on_special_contact(self, rule: Callable[[Any], None]) -> None:
        """Say what to call in each solve for a special contact. It must come before any shape."""
        self._special = self._for_contacts(rule)

    def mix(self, arbiter: Any) -> None:
        """Give a contact the combination of its two materials."""
        a, b = self._proxies[arbiter.a].surface, self._proxies[arbiter.b].surface
        if a.friction_rule or b.friction_rule or a.restitution_rule or b.restitution_rule:
            friction = MIXERS[max(a.friction_rule, b.friction_rule)](a.friction, b.friction)
            bounce = MIXERS[max(a.restitution_rule, b.restitution_rule)](
                a.restitution, b.restitution
            )
        else:
            friction, bounce = (a.friction + b.friction) / 2, (a.restitution + b.restitution) / 2
        # A product that is right stays, so that no bit depends on whether this call was needed.
        if abs(arbiter.u - friction) > 1e-13 * friction:
            arbiter.u = friction
        if (a.restitution or b.restitution) and abs(arbiter.e - bounce) > 1e-13 * bounce + 1e-30:
            arbiter.e = bounce or _NO_BOUNCE

    def install(self) -> None:
        """Give an emptied space its handlers again."""
        for first, second, callback in self._handlers:
            lib.cpSpaceAddCollisionHandler(self._space, first, second).preSolveFunc = callback

    def _collision_type(self, surface: Surface, movable: bool) -> int:
        if self._latest[0] is surface and self._latest[1] == movable:
            return self._latest[2]
        friction = Coefficient.of(surface.friction_rule, surface.friction)
        material = friction, Coefficient.of(surface.restitution_rule, surface.restitution)
        if len(self._materials) < _MOST_MATERIALS:
            self._materials.add(material)
        if material not in self._materials:
            material = Coefficient(material[0].rule, None), Coefficient(material[1].rule, None)
        kind = _Kind(material, surface.special, movable, surface.watched > movable)
        if kind not in self._types:
            self._types[kind] = new = len(self._types)
            for other, number in self._types.items():
                if callback := self._callback_between(kind, other):
                    lib.cpSpaceAddCollisionHandler(self._space, number, new).preSolveFunc = callback
                    self._handlers.append((number, new, callback))
        self._latest = surface, movable, self._types[kind]
        return self._types[kind]

    def _callback_between(self, a: _Kind, b: _Kind) -> Any:
        unsolved = not (a.movable or b.movable)
        if a.special or b.special or (unsolved and (a.watched or b.watched)):
            return self._special
        return None if unsolved or all(map(product_is_right, a.material, b.material)) else self._mix

    def apply_surface(self, proxy: Proxy) -> None:
        """Tell the engine a proxy's surface, and so which callbacks its contacts need."""
        shape, surface = proxy.pointer, proxy.surface
        if shape is None:
            return
        self.any_restitution |= surface.restitution > 0
        self.any_ice |= surface.friction == 0
        movable = table.flags.item(proxy.row) & table.DYNAMIC != 0
        write_notes(proxy, has_seams=surface.compound or not movable)
        lib.cpShapeSetFriction(shape, factor(surface.friction_rule, surface.friction))
        bounce = factor(surface.restitution_rule, surface.restitution)
        lib.cpShapeSetElasticity(shape, bounce or math.sqrt(_NO_BOUNCE))
        lib.cpShapeSetSurfaceVelocity(shape, (surface.velocity.real, surface.velocity.imag))
        lib.cpShapeSetCollisionType(shape, self._collision_type(surface, movable))
        # An empty filter would hide the shape from queries too, so it becomes a mute sensor.
        # A filter's first field names shapes that never meet: those of one body, or all mutes.
        meets_any = bool(surface.groups and surface.mask)
        own, mute = (proxy.row + 1, surface.groups, surface.mask), (1, ALL_BITS, ALL_BITS)
        lib.cpShapeSetSensor(shape, surface.sensor or not meets_any)
        lib.cpShapeSetFilter(shape, own if meets_any else mute)
