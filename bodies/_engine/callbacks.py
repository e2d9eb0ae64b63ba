"""The engine's calls into Python, and the choice of the contacts that get one."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from .._base.checks import ALL_BITS
from . import table
from .manifolds import write_notes
from .native import address, ffi, lib
from .proxy import Proxy, Surface

_MIXED, _SPECIAL = 16, 17  # collision types; lower ones each stand for one material
_NO_BOUNCE = 1e-100  # not 0, so that the engine's bounce still tells us the speed of a contact


class Callbacks:
    """One space's callbacks. They declare fewer arguments than the engine passes, which is quicker.

    C cannot pass an exception on, so the first is kept for `raise_error`.
    """

    def __init__(self, space: Any, proxies: Mapping[Any, Proxy]) -> None:
        self._space = space
        self._proxies = proxies
        self._alive: list[Any] = []
        self._error: BaseException | None = None
        self.any_restitution = False
        self._materials: dict[tuple[float, float], int] = {}
        self._mix = self._for_contacts(self.mix)
        self._on_contact(_MIXED, _MIXED, self._mix)

    def _wrap(self, signature: str, function: Callable[..., None]) -> Any:
        def keep(_kind: Any, error: BaseException, _traceback: Any) -> None:
            self._error = self._error or error

        self._alive.append(ffi.callback(signature, function, onerror=keep))
        return self._alive[-1]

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

    def _on_contact(self, first: int, second: int, callback: Any) -> None:
        lib.cpSpaceAddCollisionHandler(self._space, first, second).preSolveFunc = callback

    def on_special_contact(self, rule: Callable[[Any], None]) -> None:
        """Call `rule(arbiter)` in each solve, for each contact of a special surface."""
        callback = self._for_contacts(rule)
        for other in range(_SPECIAL + 1):
            self._on_contact(other, _SPECIAL, callback)

    def mix(self, arbiter: Any) -> None:
        """Give a contact the average of its two materials."""
        a, b = self._proxies[arbiter.a].surface, self._proxies[arbiter.b].surface
        arbiter.u = (a.friction + b.friction) / 2
        arbiter.e = (a.restitution + b.restitution) / 2 or _NO_BOUNCE

    def _collision_type(self, surface: Surface) -> int:
        if surface.special:
            return _SPECIAL
        material = (surface.friction, surface.restitution)
        if material not in self._materials:
            new = len(self._materials)
            if new == _MIXED:
                return _MIXED
            self._materials[material] = new
            for other in (*range(new), _MIXED):
                self._on_contact(other, new, self._mix)
        return self._materials[material]

    def apply_surface(self, proxy: Proxy) -> None:
        """Tell the engine a proxy's surface, and so which callbacks its contacts need."""
        shape, surface = proxy.pointer, proxy.surface
        if shape is None:
            return
        self.any_restitution |= surface.restitution > 0
        movable = table.flags.item(proxy.row) & table.DYNAMIC
        write_notes(shape, proxy.margin, has_seams=surface.compound or not movable)
        # The engine multiplies these, so roots give the average wherever both are the same.
        lib.cpShapeSetFriction(shape, math.sqrt(surface.friction))
        lib.cpShapeSetElasticity(shape, math.sqrt(surface.restitution or _NO_BOUNCE))
        lib.cpShapeSetSurfaceVelocity(shape, (surface.velocity.real, surface.velocity.imag))
        lib.cpShapeSetCollisionType(shape, self._collision_type(surface))
        # An empty filter would hide the shape from queries too, so it becomes a mute sensor.
        # A filter's first field names shapes that never meet: those of one body, or all mutes.
        meets_any = bool(surface.groups and surface.mask)
        own, mute = (proxy.row + 1, surface.groups, surface.mask), (1, ALL_BITS, ALL_BITS)
        lib.cpShapeSetSensor(shape, surface.sensor or not meets_any)
        lib.cpShapeSetFilter(shape, own if meets_any else mute)
