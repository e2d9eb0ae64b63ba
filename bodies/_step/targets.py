"""Take position-based bodies to their targets, by velocities that the solver sees."""

import numpy as np

from .._base.limits import MAX_SPEED
from .._base.rows import where
from .._munk import islands, table
from .._munk.space import Space
from .._state import confinement
from .._state.edits import Edits
from .._state.records import Piece
from .._state.settings import Settings
from .._state.sleep import Sleep

_FASTEST = MAX_SPEED / 4  # on each axis, so that a far target is no overflow


class Targets:
    """Runs first and last in a step."""

    def __init__(self, space: Space[Piece], settings: Settings, edits: Edits, sleep: Sleep) -> None:
        self._space = space
        self._settings = settings
        self._aimed = edits.aimed
        self._sleep = sleep

    def aim(self, dt: float) -> None:
        """Turn targets into velocities."""
        if self._aimed:
            rows = self._aimed.array()
            moved = table.target[rows] != table.origin[rows]
            moved |= table.target_angle[rows] != table.angle[rows]
            moved &= islands.is_static(rows) & (table.flags[rows] & table.KINEMATIC != 0)
            if parked := where(moved, rows):
                self._sleep.unpark(np.array(list(dict.fromkeys(parked[0].tolist()))))
            self._aimed.clear()
        awake, bounds = self._space.awake(), self._settings.bounds
        if not awake.flags & table.POSITION_BASED:
            return
        rows = awake.having(table.POSITION_BASED)
        if bounds is not None:
            targets = confinement.reachable(bounds, table.origin[rows], table.target[rows])
            table.target[rows] = targets
        offsets = (table.target[rows] - table.origin[rows]).view(np.float64)
        turns = table.target_angle[rows] - table.angle[rows]
        table.linvel[rows] = (offsets / dt).clip(-_FASTEST, _FASTEST).view(np.complex128)
        table.angvel[rows] = (turns / dt).clip(-_FASTEST, _FASTEST)

    def land(self) -> None:
        """Put the bodies exactly on their targets."""
        awake, bounds = self._space.awake(), self._settings.bounds
        if awake.flags & table.POSITION_BASED:
            rows = awake.having(table.POSITION_BASED)
            table.place(rows, table.target[rows], table.target_angle[rows])
            if bounds is not None:
                confinement.confine(bounds, rows)
