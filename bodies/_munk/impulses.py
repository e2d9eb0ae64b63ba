"""The impulses of contacts over a whole step. The engine keeps only its latest solve's forces."""

from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeAlias

import numpy as np

from .._base.checks import Floats, Vectors
from .._base.rows import is_in
from . import arbiters
from .fields import Ids
from .layout import address, ffi
from .manifolds import Manifolds
from .shapes import P

_SHAPE = ffi.typeof("cpShape *")
Impulse: TypeAlias = tuple[P, P, float, complex]  # along the normal, and by friction on the second


class Impulses(Generic[P]):
    """Notes each solve of a step that has several."""

    def __init__(
        self,
        manifolds: Manifolds,
        proxies: Mapping[Any, P],
        images: Mapping[P, Mapping[complex, P]],
        unsolved: set[Any],
    ) -> None:
        self._images = images
        self._manifolds = manifolds
        self._proxies = proxies
        self._unsolved = unsolved  # such a shape may have the address of one in the notes
        self._notes: list[tuple[Ids, Floats, Vectors]] = []
        self.dt = 0.0
        self.are_summed = False

    def begin_step(self, dt: float, solves: int) -> None:
        self.dt = dt
        self.are_summed = solves > 1
        self._notes.clear()

    def after_solve(self, dt: float) -> None:
        if self.are_summed:
            self.note(dt)

    def note(self, dt: float) -> None:
        """Note a solve of `dt` seconds. A step's only one needs that for `noted_on` alone."""
        if (found := self._manifolds).any:
            self._notes.append((found.shapes, found.forces() * dt, found.frictions() * dt))

    def on(self, row: int, proxies: Iterable[P]) -> list[Impulse[P]]:
        """Those on a body, in the latest step that solved it. A pair may come more than once."""
        if self._notes and (found := self._summed_on(proxies)):
            return found
        forces = arbiters.forces_on(row, self._proxies)
        return [(a, b, push * self.dt, friction * self.dt) for a, b, push, friction in forces]

    def noted_on(self, proxies: Iterable[P]) -> list[Impulse[P]]:
        """Those on some proxies, in the solves of this step that were noted."""
        return self._summed_on(proxies) if self._notes else []

    def _all(self) -> tuple[Ids, Floats, Vectors]:
        if len(self._notes) > 1:
            shapes, pushes, frictions = zip(*self._notes, strict=True)
            self._notes[:] = [(np.hstack(shapes), np.hstack(pushes), np.hstack(frictions))]
        return self._notes[0]

    def _summed_on(self, proxies: Iterable[P]) -> list[Impulse[P]]:
        pairs, pushes, frictions = self._all()
        if self._images:
            proxies = [
                each for one in proxies for each in (one, *self._images.get(one, {}).values())
            ]
        own = [address(proxy.pointer) for proxy in proxies if proxy.is_inserted]
        mine = pairs == own[0] if len(own) == 1 else is_in(pairs, np.array(own, np.intp))
        places = (mine[0] | mine[1]).nonzero()[0]
        found = []
        columns = pairs[:, places].T, pushes[places], frictions[places]
        for pair, push, friction in zip(*[each.tolist() for each in columns], strict=True):
            a, b = ffi.cast(_SHAPE, pair[0]), ffi.cast(_SHAPE, pair[1])
            if a in self._proxies and b in self._proxies and self._unsolved.isdisjoint((a, b)):
                found.append((self._proxies[a], self._proxies[b], push, friction))
        return found
