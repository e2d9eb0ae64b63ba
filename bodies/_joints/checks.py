"""Which links are reviewed after a solve, and against what tolerances.

Structures, machines that swing freely and new joints always are. The others pay nothing for it,
until a gap shows that a solve has fallen short.
"""

from typing import NamedTuple

import numpy as np

from .._base.checks import Rows, Vectors
from .._base.rows import MANY, Selection, Values
from .._solver.iterations import Iterations
from .batch import Batch
from .machines import Care, Machines


class Check(NamedTuple):
    """A batch, its places among the awake links, and what its links can bear, in metres."""

    batch: Batch
    places: Selection
    most_error: Values
    most_change: Values


class Checks:
    """For the awake links, until they change."""

    def __init__(self, machines: Machines, places: dict[Batch, Selection]) -> None:
        self._machines, self._places = machines, places
        self._may_swing = MANY.any(machines.may_swing)
        self._is_new: Values = False
        self._seen: object = None  # the islands and the disturbed bodies, when the care was found
        self._care = b""
        self._routine: list[Check] = []
        self._all: list[Check] = []
        self._closing: list[Check] = []

    def note_new(self, loads: Vectors) -> None:
        """Have the next solve find the exact forces of the links that have no load."""
        if self._machines.has_many_parts:
            self._is_new, self._seen = self._machines.are_new(loads), None

    def of_solve(self, iterations: Iterations, disturbed: Rows) -> list[Check]:
        is_torn = False
        for batch in self._places:
            is_torn |= batch.is_torn
        seen = iterations.key, disturbed.tobytes()
        if self._seen is None or ((is_torn or self._may_swing) and self._seen != seen):
            self._seen = seen if self._is_new is False else None
            care = self._machines.care(iterations, disturbed, self._is_new)
            self._is_new = False
            if self._care != care.tobytes():
                self._care = care.tobytes()
                self._plan(care)
        return self._all if is_torn else self._routine

    def of_position_pass(self) -> list[Check]:
        return [check for check in self._closing if check.batch.is_torn]

    def _plan(self, care: Rows) -> None:
        errors, changes, gaps = self._machines.tolerances(care)
        is_watched = self._machines.is_structure | (care > Care.PLAIN)
        self._routine, self._all, self._closing = [], [], []
        for batch, places in self._places.items():
            ops = batch.ops
            if ops.any((error := ops.get(errors, places)) < np.inf):
                gap = ops.get(gaps, places)
                self._closing.append(Check(batch, places, gap, gap))
                self._all.append(Check(batch, places, error, ops.get(changes, places)))
                if ops.any(ops.get(is_watched, places)):
                    self._routine.append(self._all[-1])
