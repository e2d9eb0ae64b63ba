"""Have the engine go on iterating over some of the contacts and constraints of a solve."""

from typing import Any

from .memory import Ids, addresses_of
from .native import array_at, ffi, lib
from .space import Space


class SecondSolver:
    """An empty space that borrows them, so that nothing is detected and nothing falls asleep."""

    def __init__(self, lender: Space[Any]) -> None:
        self._lender = lender
        self._space: Space[Any] = Space(1.0)
        self._space.set_hook(self._borrow)
        self._lists = [array_at(self._space.header, name) for name in ("arbiters", "constraints")]
        self._own = [each.arr for each in self._lists]
        self._borrowed: list[Any] = []

    def iterate(self, iterations: int, contacts: Ids, rows: Ids) -> None:
        """From the velocities and the forces as they are, with no new warm start."""
        space = self._space.pointer
        self._borrowed = [
            ffi.from_buffer("void *[]", addresses_of(ids)) for ids in (contacts, rows)
        ]
        try:
            lib.cpSpaceSetIterations(space, iterations)
            lib.cpSpaceSetCurrentTimeStep(space, 0)  # which scales the warm start to nothing
            lib.cpSpaceStep(space, self._lender.dt)
        finally:
            for listed, own in zip(self._lists, self._own, strict=True):
                listed.arr, listed.num = own, 0
        self._lender.callbacks.take_error_of(self._space.callbacks)

    def _borrow(self) -> None:
        """They join only in the hook, so that the engine does not prepare them anew."""
        for listed, addresses in zip(self._lists, self._borrowed, strict=True):
            listed.arr, listed.num = addresses, len(addresses)
