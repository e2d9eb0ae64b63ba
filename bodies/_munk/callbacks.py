"""The calls from the engine into Python, and which contacts get one."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from .._base.checks import ALL_BITS
from . import table
from .layout import address, closure, ffi, lib
from .shapes import LEAST_ROOT, Proxy, Surface, write_notes

_IMAGES = 2**40  # the name in their filters, so that images never meet


class _Kind(NamedTuple):
    """What decides on the callbacks of a shape's contacts. Each is one collision type."""

    special: bool
    movable: bool
    watched: bool  # and not movable: the solver lists no contact of two such, so they need a call
    fluid: bool


def _needs_call(first: _Kind, second: _Kind) -> bool:
    if any(a.fluid and b.movable and not b.special for a, b in ((first, second), (second, first))):
        return False
    is_unsolved = not (first.movable or second.movable)
    return first.special or second.special or (is_unsolved and (first.watched or second.watched))


class Callbacks:
    """One space's callbacks. They declare fewer arguments than the engine passes, which is quicker.

    C cannot pass an exception on, so the first is kept for `raise_error`.
    """

    def __init__(self, space: Any) -> None:
        self._space = space
        self._alive: list[Any] = []
        self._error: BaseException | None = None
        self.any_restitution = False
        self._types: dict[_Kind, int] = {}
        self._handlers: list[tuple[int, int]] = []  # the pairs of types that get a call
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

    def on_special_contact(self, rule: Callable[[Any], None]) -> None:
        """Say what to call in each solve for a special contact. It must come before any shape."""
        self._special = ffi.cast("cpCollisionPreSolveFunc", self._wrap("void(cpArbiter *)", rule))

    def install(self) -> None:
        """Give the space its handlers, as after it was emptied."""
        for first, second in self._handlers:
            lib.cpSpaceAddCollisionHandler(self._space, first, second).preSolveFunc = self._special

    def _collision_type(self, surface: Surface, movable: bool) -> int:
        kind = _Kind(surface.special, movable, surface.watched > movable, surface.fluid)
        if kind not in self._types:
            self._types[kind] = new = len(self._types)
            for other, number in self._types.items():
                if _needs_call(kind, other):
                    self._handlers.append((number, new))
            self.install()
        return self._types[kind]

    def apply_surface(self, proxy: Proxy) -> None:
        """Tell the engine a proxy's surface, and so which callbacks its contacts need."""
        shape, surface = proxy.pointer, proxy.surface
        if shape is None:
            return
        self.any_restitution |= surface.restitution > 0
        movable = table.flags.item(proxy.row) & table.DYNAMIC != 0
        write_notes(proxy, has_seams=surface.compound or not movable)
        lib.cpShapeSetFriction(shape, max(math.sqrt(surface.friction), LEAST_ROOT))
        lib.cpShapeSetElasticity(shape, max(math.sqrt(surface.restitution), LEAST_ROOT))
        lib.cpShapeSetSurfaceVelocity(shape, (surface.velocity.real, surface.velocity.imag))
        lib.cpShapeSetCollisionType(shape, self._collision_type(surface, movable))
        # An empty filter would hide the shape from queries too, so it becomes a mute sensor.
        # A filter's first field names shapes that never meet: those of one body, or all mutes.
        meets_any = bool(surface.groups and surface.mask)
        name = _IMAGES if proxy.lap else proxy.row + 1
        own, mute = (name, surface.groups, surface.mask), (1, ALL_BITS, ALL_BITS)
        lib.cpShapeSetSensor(shape, surface.sensor or not meets_any)
        lib.cpShapeSetFilter(shape, own if meets_any else mute)
