"""Close the gaps that open in chains of joints, without adding energy.

The engine closes a joint's gap with real velocity, and carries that impulse over to the next
step. In a chain, which ten iterations cannot fully solve, this feeds back: a bridge shakes itself
apart. So chained joints, and limits and sliders, which are short chains of constraints, only hold
velocities. Their gaps are closed here: copies of the bodies, at rest, are solved from scratch in a
space of their own, and the result is taken as displacement.

That is too gentle for a chain that is overloaded, so a joint that tears wide open gets the
engine's own remedy back until it has closed.
"""

import math
from collections import Counter
from typing import Any

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from . import table
from .native import lib
from .space import Space

NO_BIAS = 1e-12  # a constraint's cap on its closing speed; at 0, a limit would turn off
_TORN = 0.1  # metres


class GapCloser:
    """The space in which the gaps are closed, with its copies of the bodies."""

    def __init__(self, unit: float) -> None:
        self.space: Space[Any] = Space(unit)
        self._copies: dict[int, int] = {}
        self._users: Counter[int] = Counter()
        self._rows: tuple[Rows, Rows] | None = None
        self._watched: dict[Any, tuple[int, int, complex, complex, float]] = {}
        self._columns: tuple[list[Any], list[Any]] | None = None
        self._torn: set[Any] = set()

    def watch(
        self, constraint: Any, row1: int, row2: int, anchor1: complex, anchor2: complex, gap: float
    ) -> None:
        """Look out for a constraint whose anchors get much further apart than `gap`."""
        self._watched[constraint], self._columns = (row1, row2, anchor1, anchor2, gap), None

    def unwatch(self, constraint: Any) -> None:
        self._watched.pop(constraint, None)
        self._torn.discard(constraint)
        self._columns = None

    def _mend_torn(self) -> None:
        if not self._watched:
            return
        if self._columns is None:
            columns = zip(*self._watched.values(), strict=True)
            self._columns = list(self._watched), [np.array(column) for column in columns]
        constraints, (rows1, rows2, anchors1, anchors2, allowed) = self._columns
        gaps = table.origin[rows1] + table.turn[rows1] * anchors1
        gaps -= table.origin[rows2] + table.turn[rows2] * anchors2
        wide = np.flatnonzero(np.abs(gaps) > allowed + _TORN * self.space.unit)
        torn = {constraints[i] for i in wide.tolist()}
        if changed := torn ^ self._torn:
            for constraint in filter(changed.__contains__, constraints):
                lib.cpConstraintSetMaxBias(constraint, math.inf if constraint in torn else NO_BIAS)
        self._torn = torn

    def copy_of(self, row: int) -> int:
        """The row of a body's copy, which lasts until a matching `release`."""
        if row not in self._copies:
            self._copies[row], self._rows = self.space.new_rows(1)[0], None
        self._users[row] += 1
        copy = self._copies[row]
        for column in (table.inv_mass, table.inv_inertia, table.cog):
            column[copy] = column[row]
        return copy

    def release(self, row: int) -> None:
        self._users[row] -= 1
        if not self._users[row]:
            del self._users[row]
            self.space.detach(self._copies.pop(row), (), for_good=True)
            self._rows = None

    def correct(self, awake: Rows, motions: Vectors, spins: Floats, iterations: int) -> None:
        """Add to the coming move of the awake bodies what closes their joints after it."""
        if not (self._copies and len(awake)):
            return
        if self._rows is None:
            self._rows = np.array(list(self._copies)), np.array(list(self._copies.values()))
        rows, copies = self._rows
        places = awake.searchsorted(rows).clip(max=len(awake) - 1)
        moving = awake[places] == rows
        if not moving.any():
            return
        self._mend_torn()
        centers = table.center[rows] + motions[places] * moving
        table.place_centers(copies, centers, table.angle[rows] + spins[places] * moving)
        table.linvel[copies] = table.angvel[copies] = 0
        lib.cpSpaceSetIterations(self.space.pointer, iterations)
        lib.cpSpaceSetCurrentTimeStep(self.space.pointer, 0)  # carries no impulse over
        lib.cpSpaceStep(self.space.pointer, 1)
        moving &= table.flags[rows] & table.DYNAMIC != 0
        moving &= np.isfinite(table.linvel[copies] + table.angvel[copies])
        motions[places[moving]] += table.unlocked(rows[moving], table.linvel[copies[moving]])
        spins[places[moving]] += table.angvel[copies[moving]]
