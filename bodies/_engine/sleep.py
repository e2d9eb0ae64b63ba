"""Waking, sleeping, and the parking of still kinematic bodies.

The engine aborts on most ways of putting a body to sleep by hand. So `lull` only makes bodies
drowsy: it runs their sleep timers far ahead, and the engine puts them to sleep at its next solve.

Nothing that touches a kinematic body can sleep, so a still one is parked: made static.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows
from . import table
from .index import Index
from .native import ffi, lib
from .piece import Piece
from .space import KINEMATIC, STATIC, Space, shuffled, wake_islands

DROWSY = 1e30


def _is_drowsy(row: int) -> bool:
    return bool(DROWSY <= table.idle.item(row) < math.inf)


def is_asleep(row: int) -> bool:
    return bool(table.island.item(row)) or _is_drowsy(row)


def are_asleep(rows: Rows) -> NDArray[np.bool_]:
    idle = table.idle[rows]
    asleep: NDArray[np.bool_] = (table.island[rows] != 0) | ((idle >= DROWSY) & (idle < math.inf))
    return asleep


def is_static(row: int) -> bool:
    return table.idle.item(row) == math.inf


class Sleep:
    def __init__(self, space: Space, index: Index) -> None:
        self._space, self._index = space, index
        self._drowsy: dict[int, list[int]] = {}  # the island of each drowsy row
        self._joints: list[Any] = []
        self._collect = ffi.callback(
            "void(void *, cpConstraint *)", lambda _, c: self._joints.append(c)
        )

    def wake(self, row: int) -> None:
        """Wake a dynamic body with its island, and restart its timer."""
        for member in self._drowsy.get(row, ()):
            if self._drowsy.pop(member, None) and _is_drowsy(member):
                table.idle[member] = 0
        lib.cpBodyActivate(table.pointer(row))

    def wake_rows(self, rows: Rows) -> None:
        rows = rows[table.flags[rows] & table.DYNAMIC != 0]
        if self.anyone:
            for row in shuffled(rows[are_asleep(rows)].tolist()):
                self.wake(row)
        table.idle[rows] = 0

    def wake_all(self) -> None:
        wake_islands(self._space.islands)
        self.end_drowsiness()
        self.wake_rows(self._space.active_rows())

    def wake_near(self, pieces: Iterable[Piece]) -> None:
        """Wake whatever rests on these pieces or lies in their way."""
        if not self._space.pieces:
            return
        for piece in pieces:
            for other in self._index.indexed_in(piece.placed().box, self._space.slop):
                if table.flags.item(other.row) & table.DYNAMIC and not other.collider._sensor:
                    self.wake(other.row)

    def wake_attached(self, row: int) -> None:
        """Wake what touches a static body or is jointed to it, by the engine's own records."""
        body = table.pointer(row)
        lib.cpBodyActivateStatic(body, ffi.NULL)
        lib.cpBodyEachConstraint(
            body, ffi.cast("cpBodyConstraintIteratorFunc", self._collect), ffi.NULL
        )
        while self._joints:
            constraint = self._joints.pop()
            lib.cpBodyActivate(lib.cpConstraintGetBodyA(constraint))
            lib.cpBodyActivate(lib.cpConstraintGetBodyB(constraint))

    @property
    def anyone(self) -> bool:
        return bool(self._space.islands.num or self._drowsy)

    def lull(self, rows: list[int]) -> None:
        """Make one island drowsy."""
        for row in rows:
            self._index.update(row)
            self._drowsy[row] = rows
        self.rest(np.array(rows))
        table.idle[rows] = DROWSY

    def rest(self, rows: Rows) -> None:
        """Clear the traces of motion that the engine would leave on sleepers."""
        table.linvel[rows] = table.angvel[rows] = table.kick[rows] = table.angular_kick[rows] = 0
        table.prior_origin[rows], table.prior_angle[rows] = table.origin[rows], table.angle[rows]
        table.indexed_center[rows] = table.center[rows]
        table.indexed_angle[rows] = table.angle[rows]

    def end_drowsiness(self) -> None:
        """Restart the timers of drowsy bodies, which are by now either asleep or kept awake."""
        for row in self._drowsy:
            if _is_drowsy(row):
                table.idle[row] = 0
        self._drowsy.clear()

    def park(self, row: int) -> None:
        self._space.set_kind(row, STATIC)

    def unpark(self, row: int) -> None:
        if is_static(row):
            self.wake_attached(row)
            self._space.set_kind(row, KINEMATIC)
        table.still[row] = 0

    def unpark_rows(self, rows: Rows) -> None:
        parked = (table.flags[rows] & table.KINEMATIC != 0) & (table.idle[rows] == math.inf)
        for row in shuffled(rows[parked].tolist()):
            self.unpark(row)
