"""Lend bodies or constraints to an empty space, to have the engine do one part of its step alone.

It moves bodies by x <- x + (v + bias) dt, and the same for angles, and clears their biases. Every
free flight is moved here, so all round alike, even where a compiler fuses multiply and add.
"""

import threading
from collections import deque
from itertools import repeat
from typing import Any

import numpy as np

from .._base import limits
from .._base.checks import Rows
from . import table
from .layout import DO_NOTHING, address, array_at, ffi, lib, record_at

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
