"""Have the engine solve a space's constraints, and some of its contacts, a second time."""

from collections.abc import Callable
from typing import Any

from .memory import Ids, addresses_of
from .native import array_at, ffi, lib
from .space import Space


class SecondSolver:
    """An empty space that borrows them, so that nothing is detected and nothing falls asleep."""

    def __init__(self, lender: Space[Any]) -> None:
        self._lender = lender
        self._space: Space[Any] = Space(1.0)
        self._space.set_hook(self._hook)
        self._contacts = array_at(self._space.header, "arbiters")
        self._job: tuple[Callable[[], None], Any] | None = None

    def solve(self, iterations: int, contacts: Ids, prepare_rows: Callable[[], None]) -> None:
        header, listed = self._space.header, self._contacts
        own_constraints, own_contacts = header["constraints"], listed.arr
        self._job = prepare_rows, ffi.from_buffer("void *[]", addresses_of(contacts))
        header["constraints"] = self._lender.header["constraints"]
        try:
            lib.cpSpaceSetIterations(self._space.pointer, iterations)
            lib.cpSpaceStep(self._space.pointer, self._lender.dt)
        finally:
            header["constraints"] = own_constraints
            listed.arr, listed.num = own_contacts, 0
        self._lender.callbacks.take_error_of(self._space.callbacks)

    def _hook(self) -> None:
        """The contacts join only now, so that they stay as they were prepared."""
        if self._job is not None:
            prepare_rows, contacts = self._job
            prepare_rows()
            self._contacts.arr, self._contacts.num = contacts, len(contacts)
