"""The contacts of the latest solve that saw each body, asleep or not, by the bodies' lists."""

from struct import Struct

import numpy as np

from .._base.checks import Rows
from . import manifolds, table
from .fields import BELOW, MEMORY, POINT_WORDS, Field, Ids, ids_of
from .layout import ffi
from .shapes import SPECIAL, notes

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
