"""The engine's calls into Python, and the choice of the contacts that get one."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .._base.checks import ALL_BITS
from . import table
from .layout import address, closure, ffi, lib
from .manifolds import write_notes
from .shapes import MIXERS, Coefficient, Proxy, Surface, factor, product_is_right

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
        self.any_restitution = self.any_impacts = self.any_ice = False
        self._materials: set[tuple[Coefficient, Coefficient]] = set()
        self._types: dict[_Kind, int] = {}
        self._handlers: list[tuple[int, int, Any]] = []
        self._latest: tuple[Surface | None, bool, int] = None, False, 0  # spares a row of equals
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
        self.any_impacts |= surface.impact_speed < math.inf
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
