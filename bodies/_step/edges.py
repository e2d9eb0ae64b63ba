"""Apply the world's bounds. A swept body must not be carried past a wall by them."""

import numpy as np

from .._base.checks import xy
from .._base.rows import where
from .._munk import table
from .._munk.space import Space
from .._state import confinement
from .._state.contents import Contents
from .._state.records import Piece
from .._state.settings import Settings
from ..bounds import Bounds
from .ccd import Ccd
from .motion import Motion, Travel

_LAPS = 8  # of a wrapping world that are swept in one move


class Edges:
    """Runs before the sweep, and last in a move."""

    def __init__(
        self, space: Space[Piece], contents: Contents, settings: Settings, motion: Motion, ccd: Ccd
    ) -> None:
        self._space = space
        self._contents = contents
        self._settings = settings
        self._motion = motion
        self._ccd = ccd

    def shorten(self, travel: Travel) -> None:
        """End the moves of swept bodies inside the bounds, so that no later clamp moves them."""
        bounds = self._settings.bounds
        if bounds is None or bounds.wrap or not self._contents.ccd_rows:
            return
        places = np.flatnonzero(table.flags[travel.rows] & table.CCD)
        rows = travel.rows[places]
        turns = table.turns(table.angle[rows] + travel.spins[places])
        ends = table.center[rows] + travel.motions[places] - turns * table.cog[rows]
        ways = confinement.ways_in(bounds, ends)
        travel.motions[places] += ways
        linvels = xy(table.linvel[rows])
        linvels[linvels * xy(ways) < 0] = 0
        table.linvel[rows] = linvels.view(np.complex128)[:, 0]

    def confine(self, dt: float) -> None:
        if (bounds := self._settings.bounds) is None:
            return
        if bounds.wrap and self._contents.ccd_rows:
            self._sweep_past_the_seam(bounds, dt)
        rows = self._space.awake().rows
        confinement.confine(bounds, rows[table.flags[rows] & table.POSITION_BASED == 0])

    def _sweep_past_the_seam(self, bounds: Bounds, dt: float) -> None:
        """A body that has left a wrapping world makes its move again, from the other side."""
        rows = self._space.awake().having(table.CCD)
        starts, angles = table.indexed_center[rows], table.indexed_angle[rows]
        for _ in range(_LAPS):
            laps = confinement.ways_in(bounds, table.origin[rows])
            if not (chosen := where(laps != 0, rows, starts, angles, laps)):
                return
            rows, starts, angles, laps = chosen
            travel = Travel(rows, table.center[rows] - starts, table.angle[rows] - angles)
            starts = starts + laps
            self._motion.place(rows, starts, angles)
            sweep = self._ccd.sweep(travel)
            self._motion.place(rows, starts + travel.motions, angles + travel.spins)
            if sweep is not None:
                sweep.sensed.clear()
                self._ccd.apply(sweep, dt)
            table.teleport(rows, table.origin[rows], table.angle[rows])
