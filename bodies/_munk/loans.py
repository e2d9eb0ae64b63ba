"""Lend bodies or constraints to an empty space, to have the engine do one part of its step alone.

It moves bodies by x <- x + (v + bias) dt, and the same for angles, and clears their biases. Every
free flight is moved here, so all round alike, even where a compiler fuses multiply and add.
"""

import threading
from collections import deque
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np

from .._base import limits
from .._base.checks import Rows
from . import table
from .layout import DO_NOTHING, Ids, address, addresses_of, array_at, ffi, lib, record_at
from .space import Space

_MOVE, _STAY = np.array([address(ffi.addressof(lib, "cpBodyUpdatePosition")), DO_NOTHING], np.uintp)
_POINTERS = ffi.typeof("void **")


class _Spare(threading.local):
    """An empty space for each thread. Its step moves the bodies that it has borrowed."""

    def __init__(self) -> None:
        self.space = ffi.gc(lib.cpSpaceNew(), lib.cpSpaceFree)
        self.bodies = array_at(record_at(self.space), "awake")


_spare = _Spare()


def move(rows: Rows, dt: float, pointers: Any = None) -> None:
    """For awake bodies. Their `pointers` may be given, if they are at hand."""
    if pointers is None:
        pointers = table.pointers(rows)
    if len(rows) <= limits.FEW:
        deque(map(lib.cpBodyUpdatePosition, pointers, repeat(dt)), 0)
        return
    space, listed = _spare.space, _spare.bodies  # held, or a fork would free it with the loan
    own = listed.arr
    try:
        table.position_func[rows] = _MOVE
        listed.arr, listed.num = ffi.cast(_POINTERS, pointers), len(rows)
        lib.cpSpaceStep(space, dt)
    finally:
        listed.arr, listed.num = own, 0
        table.position_func[rows] = _STAY


# Have the engine go on iterating over some of the contacts and constraints of a solve.

Round: TypeAlias = tuple[int, Any, Any]  # iterations, and the C arrays of what they go over

_ARRAY = ffi.typeof("void *[]")


def round_of(iterations: int, contacts: Ids, rows: Ids) -> Round:
    first, second = (ffi.from_buffer(_ARRAY, addresses_of(ids)) for ids in (contacts, rows))
    return iterations, first, second


class SecondSolver:
    """An empty space that borrows them, so that nothing is detected and nothing falls asleep."""

    def __init__(self, lender: Space[Any]) -> None:
        self._lender = lender
        self._space: Space[Any] = Space(1.0)
        self._space.set_hook(self._borrow)
        self._contacts = array_at(self._space.header, "arbiters")
        self._rows = array_at(self._space.header, "constraints")
        self._own = self._contacts.arr, self._rows.arr

    def iterate(self, round: Round) -> None:
        """From the velocities and the forces as they are, with no new warm start."""
        space, self._round = self._space.pointer, round
        try:
            lib.cpSpaceSetIterations(space, round[0])
            lib.cpSpaceSetCurrentTimeStep(space, 0)  # which scales the warm start to nothing
            lib.cpSpaceStep(space, self._lender.dt)
        finally:
            self._contacts.arr, self._rows.arr = self._own
            self._contacts.num = self._rows.num = 0
        self._lender.callbacks.take_error_of(self._space.callbacks)

    def _borrow(self) -> None:
        """They join only in the hook, so that the engine does not prepare them anew."""
        _, contacts, rows = self._round
        self._contacts.arr, self._contacts.num = contacts, len(contacts)
        self._rows.arr, self._rows.num = rows, len(rows)
