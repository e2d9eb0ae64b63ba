"""Have the engine go on iterating over some of the contacts and constraints of a solve."""

from typing import Any, TypeAlias

from .fields import Ids, addresses_of
from .layout import array_at, ffi, lib
from .space import Space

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
