"""The contacts of the latest solve that saw each body, asleep or not, by the bodies' lists."""

from struct import Struct

import numpy as np

from .._base.checks import Rows, Vectors
from . import manifolds, table
from .memory import MEMORY, WORD, Ids, field, ids_of
from .native import ffi

_next1 = field(ffi.offsetof("cpArbiter", "thread_a", "next"), np.intp)
_next2 = field(ffi.offsetof("cpArbiter", "thread_b", "next"), np.intp)
_ENDS, _read_ends = ffi.offsetof("cpArbiter", "a") - WORD, Struct("4q").unpack_from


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
    seconds = points[doubles] + manifolds.POINT_WORDS
    return np.concatenate([points, seconds]), np.concatenate([ids, ids[doubles]])


def shapes_of(ids: Ids) -> tuple[list[object], list[object]]:
    """The two shapes of each manifold, as keys of `Space.proxies`."""
    first, second = (
        list(ffi.from_buffer("cpShape *[]", column.get(ids)))
        for column in (manifolds.shape1, manifolds.shape2)
    )
    return first, second


def ends_of(ids: Ids) -> Rows:
    return table.rows_at(np.array([manifolds.body1.get(ids), manifolds.body2.get(ids)]))


def arms_of(points: Ids) -> Vectors:
    return np.array([manifolds.arm1.get(points), manifolds.arm2.get(points)])


def partner_of(row: int) -> int:
    """The other body of one plain, solid contact, or 0."""
    if arbiter := table.arbiters.item(row):
        shape1, shape2, body1, body2 = _read_ends(MEMORY, arbiter + _ENDS)
        if max(manifolds.marks_of(shape1), manifolds.marks_of(shape2)) < manifolds.SPECIAL:
            return table.row_at(body1 + body2 - table.addresses(row))
    return 0


def partners_of(rows: Rows) -> Rows:
    """The same for many."""
    partners, listed = np.zeros(len(rows), np.intp), table.arbiters[rows].astype(np.intp)
    ids, rows = ids_of(listed[listed != 0]), rows[listed != 0]
    shapes = ids_of(np.array([manifolds.shape1.get(ids), manifolds.shape2.get(ids)]))
    plain = manifolds.notes.get(shapes).imag.max(axis=0) < manifolds.SPECIAL
    partners[listed != 0] = (ends_of(ids).sum(axis=0) - rows) * plain
    return partners
