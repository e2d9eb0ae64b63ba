"""Ways around what would make the engine slow, exhaust its memory or overflow its stack."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from .._base.checks import Rows, Vectors
from .._base.limits import MAX_COINCIDENT
from . import arbiters, table
from .layout import address, ffi, lib, record_at

# Take shapes out of a space, without a scan of all its contacts for each.
#
# The engine makes that scan, so removing a whole level would be quadratic. Past the first few of a
# step, a shape is only filtered out of everything, and destroyed once its contacts have expired.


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


# The limit on bodies at one point, whose contacts would exhaust the engine's memory.


_RECOUNT = 50  # arrivals between counts, in a world that has passed the limit by itself


def room_after(others: Rows, rows: Rows, origins: Vectors, limit: int = MAX_COINCIDENT) -> int:
    """Refuse `rows` at `origins` if they would be part of a heap of bodies with colliders.

    Return how many more could arrive anywhere before a heap might pass the limit.
    """
    reaches = np.concatenate([table.reach[rows], table.reach[others]])
    solid = reaches > 0
    places = np.concatenate([origins, table.origin[others]])[solid]
    if len(places) <= limit // 2:
        return MAX_COINCIDENT - len(places)
    grain = 2 ** np.floor(np.log2(reaches[solid] / 8))  # this close counts as one point
    places = np.round(places / grain) * grain
    spots, counts = np.unique(places, return_counts=True)
    if (most := int(counts.max())) <= MAX_COINCIDENT:
        return MAX_COINCIDENT - most
    counts *= np.isin(spots, places[: solid[: len(rows)].sum()])
    if (count := counts.max()) > limit:
        spot = spots[counts.argmax()] + 0
        raise ValueError(
            f"{count:,} bodies on the point ({spot.real:g}, {spot.imag:g}) are too many: "
            f"the limit is {MAX_COINCIDENT:,}; spread them out"
        )
    return _RECOUNT


# Give the engine a deep stack. It recurses over each island, by up to 64 bytes for a body.


_SAFE_ON_MAIN = 15_000  # bodies: half of Windows's 2 MB
_SAFE_ELSEWHERE = 4_000  # and of a Mac's 512 KB
_DEEP = 64 * 2**20
_resizing = threading.Lock()


def call(bodies: int, function: Callable[..., None], *arguments: Any) -> BaseException | None:
    """Call a function here, or in a thread of its own if an island could overflow this stack.

    It never returns before the function has. What a signal's handler raises meanwhile is returned.
    """
    if bodies <= _SAFE_ELSEWHERE or (
        bodies <= _SAFE_ON_MAIN and threading.current_thread() is threading.main_thread()
    ):
        function(*arguments)
        return None
    claim, done, error = threading.Lock(), threading.Event(), None

    def work() -> None:
        if claim.acquire(blocking=False):  # an interrupted start may or may not have made a thread
            with np.errstate(all="ignore"):
                function(*arguments)
            done.set()

    while not done.is_set():
        try:
            if not claim.locked():
                _start(threading.Thread(target=work))
            done.wait()
        except BaseException as raised:
            if isinstance(raised, RuntimeError | MemoryError) and not claim.locked():
                raise  # no thread is to be had
            error = error or raised
    return error


def _start(thread: threading.Thread) -> None:
    with _resizing:
        usual = threading.stack_size(_DEEP)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
