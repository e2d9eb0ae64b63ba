"""Take shapes out of a space, without a scan of all its contacts for each.

The engine makes that scan, so removing a whole level would be quadratic. Past the first few of a
step, a shape is only filtered out of everything, and destroyed once its contacts have expired.
"""

from typing import Any

from . import arbiters, table
from .layout import address, ffi, lib, record_at

CONTACT_LIFE = 1  # solves; a contact that came back later would bring a force that is not applied
_AT_ONCE = 200  # removals in a step, or contacts to scan, that cost too little to put off


class Removals:
    """Owns one space's shapes and rows from their insertion until they are freed."""

    def __init__(self, space: Any) -> None:
        self._space = space
        self._header = record_at(space)
        self.shapes: set[Any] = set()
        self.rows: set[int] = set()
        self.unsolved: set[Any] = set()  # shapes that have not seen a solve
        self._pending: dict[int, tuple[list[Any], list[int]]] = {}  # by the solve before them
        self._solves = 0
        self.start_over()

    def start_over(self) -> None:
        """The space is new or has been emptied, so nothing has to wait."""
        self._contact_count = ffi.cast("unsigned *", int(self._header["cached_arbiters"]))
        self._since_solve = 0
        while self._pending:
            shapes, rows = self._pending.popitem()[1]
            self.shapes.difference_update(shapes)
            for shape in shapes:
                lib.cpShapeFree(shape)
            self._release(rows)

    def own(self, shape: Any) -> None:
        self.shapes.add(shape)
        self.unsolved.add(shape)

    def remove_shape(self, shape: Any, may_wait: bool) -> None:
        self._since_solve += 1
        costly = min(self._since_solve, self._contact_count[0]) > _AT_ONCE
        if may_wait and costly and shape not in self.unsolved:
            lib.cpShapeSetFilter(shape, (0, 0, 0))
            self._pending.setdefault(self._solves, ([], []))[0].append(shape)
        else:
            self._destroy(shape)

    def remove_row(self, row: int) -> None:
        if table.shapes.item(row):  # shapes that wait still point at it
            self._pending.setdefault(self._solves, ([], []))[1].append(row)
        else:
            self._release([row])

    def after_solve(self) -> None:
        self._solves += 1
        self._since_solve = 0
        self.unsolved.clear()
        if due := self._pending.pop(self._solves - CONTACT_LIFE - 1, None):
            self._destroy_expired(due[0])
            self._release(due[1])

    def _destroy(self, shape: Any) -> None:
        lib.cpSpaceRemoveShape(self._space, shape)
        self.shapes.remove(shape)
        self.unsolved.discard(shape)
        lib.cpShapeFree(shape)

    def _release(self, rows: list[int]) -> None:
        self.rows.difference_update(rows)
        table.release(rows)

    def _destroy_expired(self, shapes: list[Any]) -> None:
        """Show the engine no contacts at all while it removes shapes that have none."""
        if not shapes:
            return
        remembered = {shape for each in arbiters.cached(self._space) for shape in (each.a, each.b)}
        spare, header = lib.cpSpaceNew(), self._header
        real, empty = header["cached_arbiters"], record_at(spare)["cached_arbiters"]
        for shape in filter(remembered.__contains__, shapes):
            self._destroy(shape)
        shapes = [shape for shape in shapes if shape not in remembered]
        rows = [table.row_at(address(lib.cpShapeGetBody(shape))) for shape in shapes]
        own_lists = table.arbiters[rows]
        try:
            header["cached_arbiters"], table.arbiters[rows] = empty, 0
            for shape in shapes:
                self._destroy(shape)
        finally:
            header["cached_arbiters"], table.arbiters[rows] = real, own_lists
            lib.cpSpaceFree(spare)
