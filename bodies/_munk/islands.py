"""The engine's side of sleep: its islands, its timers, and the sentinels in them.

The engine aborts on most ways of putting a body to sleep by hand. So `force_sleep` only runs the
timers far ahead, and the engine does the rest at its next solve. Until then they count as asleep.

Nothing that touches a kinematic body can sleep, so a still one is parked: made static.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np

from .._base.checks import Floats, Rows
from .._base.interrupts import uninterrupted
from .._base.rows import Selection, Values, listed, read, where
from . import arbiters, table
from .fields import listed_in
from .layout import closure, ffi, lib
from .shapes import Proxy
from .shuffle import shuffled
from .space import KINEMATIC, STATIC, Space, wake_islands

_LARGE = 1000  # bodies in an island, from which their order in the trees matters
_OVERDUE = 1e30  # the timer of a body that was told to sleep


def is_static(rows: Selection) -> Values:
    """Whether each body is fixed or parked."""
    return read(table.idle, rows) == math.inf


def is_in_sleeping_island(rows: Selection) -> Values:
    return read(table.island, rows) != 0


def is_resting(row: int) -> bool:
    """Whether solves leave it out."""
    return bool(is_in_sleeping_island(row) or is_static(row))


def _is_overdue(rows: Selection) -> Values:
    idle = read(table.idle, rows)
    return (idle >= _OVERDUE) & (idle < math.inf)


def is_asleep(rows: Selection) -> Values:
    return (read(table.island, rows) != 0) | _is_overdue(rows)


def rest_time(row: int) -> float:
    """The seconds for which an awake dynamic body has been slow enough to sleep."""
    return max(table.idle.item(row), 0.0)


def set_rest_time(row: int, seconds: float) -> None:
    table.idle[row] = seconds


def timers(rows: Rows) -> Floats:
    """With their sentinels, for `set_timers`."""
    return table.idle[rows]


def set_timers(rows: Rows, saved: Floats) -> None:
    table.idle[rows] = saved


def restart_timers(rows: Any, chosen: Values) -> None:
    """Of some awake dynamic bodies."""
    if type(rows) is not int:
        table.idle[rows[chosen]] = 0
    elif chosen:
        table.idle[rows] = 0


def keep_awake(rows: Rows) -> None:
    """Keep awake dynamic bodies, and their islands, from sleeping in the next solve."""
    table.idle[rows] = -math.inf


def sleep_in_next_solve(rows: list[int]) -> None:
    table.idle[rows] = _OVERDUE


class Islands:
    """Wakes, stops and parks the bodies of one space."""

    def __init__(self, space: Space[Any], proxies_of: Callable[[int], Iterable[Proxy]]) -> None:
        self.space = space
        self._proxies_of = proxies_of
        self._forced: dict[int, list[int]] = {}  # the island of each row that was told to sleep
        # No Python may run in a callback outside a step, where it would swallow a Ctrl-C. So the
        # body, which comes first, is taken as a place to insert at.
        self._joints: list[Any] = []
        self._collect = closure("void(size_t, cpConstraint *)", self._joints.insert)

    @property
    def any_asleep(self) -> bool:
        return bool(self.space.islands.num or self._forced)

    def wake(self, rows: Selection) -> None:
        """Wake dynamic bodies with their islands. Their timers restart, and their neighbours'."""
        if isinstance(rows, int):
            if table.island.item(rows) or rows in self._forced:
                self._wake_sleepers([rows])
            else:
                lib.cpBodyActivate(table.pointer(rows))
            return
        rows = rows[table.flags[rows] & table.DYNAMIC != 0]
        if self.any_asleep and (sleepers := rows[is_asleep(rows)].tolist()):
            self._wake_sleepers(shuffled(sleepers))
        table.idle[rows] = 0
        touching = rows[table.arbiters[rows] != 0]
        if len(touching) and lib.cpSpaceGetSleepTimeThreshold(self.space.pointer) < math.inf:
            deque(map(lib.cpBodyActivate, table.pointers(touching)), 0)

    def rouse(self, rows: Selection) -> None:
        """`wake`, for an edit that moves nothing by itself. What is moving anyway is left alone."""
        if resting := where(read(table.idle, rows) != 0, rows):
            self.wake(*resting)

    @uninterrupted
    def _wake_sleepers(self, rows: list[int]) -> None:
        for row in rows:
            for member in self._forced.get(row, ()):
                if self._forced.pop(member, None) and _is_overdue(member):
                    table.idle[member] = 0
            count = self.space.awake_count
            lib.cpBodyActivate(table.pointer(row))
            self._note_woken(count)

    def _note_woken(self, count: int) -> None:
        """Those that wake enter another of the engine's trees, perhaps along a row."""
        rows = self.space.woken_since(count)
        self.space.trees.note(chain.from_iterable(map(self._proxies_of, rows)))

    def wake_all(self) -> None:
        wake_islands(self.space.islands)
        self.end_forced_sleep()
        rows = self.space.active_rows()
        table.idle[rows[table.flags[rows] & table.DYNAMIC != 0]] = 0

    def force_sleep(self, rows: list[int]) -> None:
        """Put one island to sleep."""
        for row in rows:
            self._forced[row] = rows
        sleep_in_next_solve(rows)

    def end_forced_sleep(self) -> None:
        """After a solve, those that were told to sleep are either asleep or kept awake."""
        for row in self._forced:
            if _is_overdue(row):
                table.idle[row] = 0
        self._forced.clear()

    def shuffle_large(self, sleepers: Rows) -> list[list[int]]:
        """Shuffle the order in which large new islands will wake. Return their present orders."""
        if len(sleepers) <= _LARGE:
            return []
        roots, sizes = np.unique(table.island[sleepers], return_counts=True)
        large, orders = set(roots[sizes > _LARGE].tolist()), []
        for root in np.frombuffer(listed_in(self.space.islands), np.intp).tolist():
            if root in large:
                order = [table.row_at(root)]
                while following := table.next_in_island.item(order[-1]):
                    order.append(table.row_at(following))
                rows = np.array([order[0], *shuffled(order[1:])])
                table.next_in_island[rows] = np.append(table.addresses(rows[1:]), 0)
                orders.append(order)
        return orders

    def park(self, row: int) -> None:
        self.space.set_kind(row, STATIC)

    def unpark(self, rows: Selection) -> None:
        """Let kinematic bodies move again, and restart their timers."""
        if parked := where(is_static(rows), rows):
            self._start(shuffled(listed(parked[0])))
        table.still_time[rows] = 0

    @uninterrupted
    def _start(self, rows: list[int]) -> None:
        for row in rows:
            count = self.space.awake_count
            self._wake_attached(row)
            self.space.set_kind(row, KINEMATIC)
            self._note_woken(count)

    def _wake_attached(self, row: int) -> None:
        """Wake what touches a static body or is jointed to it, by the engine's own records."""
        iterate = ffi.cast("cpBodyConstraintIteratorFunc", self._collect)
        lib.cpBodyEachConstraint(own := table.pointer(row), iterate, ffi.NULL)
        bodies = [c.body_b if c.body_a == own else c.body_a for c in arbiters.of_body(row)]
        while self._joints:
            constraint = self._joints.pop()
            bodies += lib.cpConstraintGetBodyA(constraint), lib.cpConstraintGetBodyB(constraint)
        deque(map(lib.cpBodyActivate, shuffled(bodies)), 0)

    def static_rows(self) -> Rows:
        everyone = self.space.all_rows()
        rows: Rows = everyone[is_static(everyone)]
        return rows
