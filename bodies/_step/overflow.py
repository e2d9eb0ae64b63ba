"""Put back and disable the bodies that leave the range of valid numbers."""

from typing import Any

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_SPEED
from .._base.rows import RowSet
from .._munk import table
from .._state.bodies import Bodies
from .._state.contents import Contents
from .._state.edits import Edits
from .._state.records import by_id
from .._state.sleep import Sleep

_ONE_THREAD = 10_000  # `dot` is the quickest test, but for more numbers it may start threads


def beyond(vectors: Vectors, limit: float, numbers: Floats, number_limit: float) -> Rows | None:
    """The indices of values that are too large or NaN, or None if all are sound."""
    parts = vectors.view(np.float64)
    if len(parts) < _ONE_THREAD and parts.dot(parts) + numbers.dot(numbers) < limit * limit:
        return None
    sound = np.abs(parts) <= limit
    sound = sound[::2] & sound[1::2] & (np.abs(numbers) <= number_limit)
    return None if sound.all() else np.flatnonzero(~sound)


def stop_too_fast(rows: Rows, linvels: Vectors, angvels: Floats, overflowed: RowSet) -> None:
    """Zero the velocities that are out of range, and mark their rows."""
    if (bad := beyond(linvels, MAX_SPEED, angvels, MAX_SPEED)) is not None:
        linvels[bad] = angvels[bad] = 0
        overflowed.add(rows[bad])


class Overflow:
    """Acts on the rows that edits and other stages have marked."""

    def __init__(self, contents: Contents, edits: Edits, sleep: Sleep, bodies: Bodies) -> None:
        self._by_row = contents.by_row
        self._marked = edits.overflowed
        self._sleep = sleep
        self._bodies = bodies
        self.unreported: list[Any] = []  # handles

    def disable(self) -> None:
        if not self._marked:
            return
        rows = np.unique(self._marked.array())
        self._marked.clear()
        table.teleport(rows, table.prior_origin[rows], table.prior_angle[rows])
        for column in (table.user_force, table.user_torque, table.step_force, table.step_torque):
            column[rows] = 0
        # The solver adds impulse times zero to what cannot move, and NaN times zero is NaN.
        at_rest = np.r_[rows, self._sleep.static_rows()]
        for column in (table.linvel, table.angvel, table.bias, table.angular_bias):
            column[at_rest] = 0
        for body in sorted(map(self._by_row.__getitem__, rows.tolist()), key=by_id):
            if body.enabled:
                body.enabled = False
                self._bodies.update_presence(body)
            self.unreported.append(body.handle)
