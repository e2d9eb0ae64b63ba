"""The contacts of the latest solve that saw each body, asleep or not, by the bodies' lists."""

from collections.abc import Iterable, Mapping
from struct import Struct
from typing import Any, Generic

import numpy as np

from .._base.checks import Floats, Rows
from .._base.rows import is_in
from . import arbiters, manifolds, table
from .layout import BELOW, MEMORY, POINT_WORDS, Field, Ids, address, ffi, ids_of
from .manifolds import Manifolds
from .shapes import SPECIAL, P, notes

_next1 = Field(ffi.offsetof("cpArbiter", "thread_a", "next"), np.intp)
_next2 = Field(ffi.offsetof("cpArbiter", "thread_b", "next"), np.intp)
_ENDS, _read_ends = ffi.offsetof("cpArbiter", "a") + BELOW, Struct("4q").unpack_from


def points_of(rows: Rows) -> tuple[Ids, Ids]:
    """Every point of some bodies' contacts once, and the manifold of each."""
    rows = rows[table.flags[rows] & table.DYNAMIC != 0]
    bodies, nexts, found = table.addresses(rows), table.arbiters[rows].astype(np.intp), [rows[:0]]
    while (going := nexts != 0).any():
        bodies, ids = bodies[going], ids_of(nexts[going])
        firsts = manifolds.body1.get(ids)
        is_first = firsts == bodies
        found.append(ids[is_first | (table.flags[table.rows_at(firsts)] & table.DYNAMIC == 0)])
        nexts = np.where(is_first, _next1.get(ids), _next2.get(ids))
    ids = np.concatenate(found)
    points, doubles = ids_of(manifolds.first_point.get(ids)), manifolds.point_count.get(ids) == 2
    seconds = points[doubles] + POINT_WORDS
    return np.concatenate([points, seconds]), np.concatenate([ids, ids[doubles]])


def shapes_of(ids: Ids) -> tuple[list[object], Rows]:
    """The shapes of some manifolds, as keys of `Space.proxies`, and the (2, N) places of theirs."""
    both = np.concatenate([manifolds.shape1.get(ids), manifolds.shape2.get(ids)])
    shapes, places = np.unique(both, return_inverse=True)
    return list(ffi.from_buffer("cpShape *[]", shapes)), places.reshape(2, -1)


def partner_of(row: int) -> int:
    """The other body of one plain, solid contact, or 0."""
    if arbiter := table.arbiters.item(row):
        shape1, shape2, body1, body2 = _read_ends(MEMORY, arbiter + _ENDS)
        if max(manifolds.marks_of(shape1), manifolds.marks_of(shape2)) < SPECIAL:
            return table.row_at(body1 + body2 - table.addresses(row))
    return 0


def partners_of(rows: Rows) -> Rows:
    """The same for many."""
    partners, listed = np.zeros(len(rows), np.intp), table.arbiters[rows].astype(np.intp)
    ids, rows = ids_of(listed[listed != 0]), rows[listed != 0]
    shapes = ids_of(np.array([manifolds.shape1.get(ids), manifolds.shape2.get(ids)]))
    plain = notes.get(shapes).imag.max(axis=0) < SPECIAL
    partners[listed != 0] = (manifolds.ends_of(ids).sum(axis=0) - rows) * plain
    return partners


# The impulses of contacts over a whole step. The engine keeps only its latest solve's forces.


_SHAPE = ffi.typeof("cpShape *")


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
        self._notes: list[tuple[Ids, Floats]] = []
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
        if self._manifolds.any:
            self._notes.append((self._manifolds.shapes, self._manifolds.forces() * dt))

    def on(self, row: int, proxies: Iterable[P]) -> list[tuple[P, P, float]]:
        """Those on a body, in the latest step that solved it. A pair may come more than once."""
        if self._notes and (found := self._summed_on(proxies)):
            return found
        return [(a, b, force * self.dt) for a, b, force in arbiters.forces_on(row, self._proxies)]

    def noted_on(self, proxies: Iterable[P]) -> list[tuple[P, P, float]]:
        """Those on some proxies, in the solves of this step that were noted."""
        return self._summed_on(proxies) if self._notes else []

    def _all(self) -> tuple[Ids, Floats]:
        if len(self._notes) > 1:
            shapes, impulses = zip(*self._notes, strict=True)
            self._notes[:] = [(np.concatenate(shapes, axis=1), np.concatenate(impulses))]
        return self._notes[0]

    def _summed_on(self, proxies: Iterable[P]) -> list[tuple[P, P, float]]:
        pairs, amounts = self._all()
        if self._images:
            proxies = [
                each for one in proxies for each in (one, *self._images.get(one, {}).values())
            ]
        own = [address(proxy.pointer) for proxy in proxies if proxy.is_inserted]
        mine = pairs == own[0] if len(own) == 1 else is_in(pairs, np.array(own, np.intp))
        places = (mine[0] | mine[1]).nonzero()[0]
        found = []
        for pair, amount in zip(pairs[:, places].T.tolist(), amounts[places].tolist(), strict=True):
            a, b = ffi.cast(_SHAPE, pair[0]), ffi.cast(_SHAPE, pair[1])
            if a in self._proxies and b in self._proxies and self._unsolved.isdisjoint((a, b)):
                found.append((self._proxies[a], self._proxies[b], amount))
        return found
