"""What the world's `Bounds` do to bodies."""

from typing import Any

import numpy as np

from .._base.checks import Rows, Vectors, xy
from .._base.rows import where
from .._geometry.bounded import period, ways_in
from .._model.colliders import Colliders
from .._model.confine import confine
from .._model.part import Feature, Resolve, part
from .._model.registry import Contents
from .._model.settings import Settings
from .._model.sleep import Sleep
from .._munk import table
from .._sweep.moves import moves_of
from .._sweep.sweep import Sweep
from ..bounds import Bounds
from .images import Images

_LAPS = 8  # of a wrapping world that are swept in one move


def _ways_back(bounds: Bounds, rows: Rows, dt: float) -> Vectors:
    """From where their origins are about to go, to within the bounds."""
    motions, spins = moves_of(rows, dt)
    ends = table.center[rows] + motions
    if np.count_nonzero(cogs := table.cog[rows]):
        ends -= table.turns(table.angle[rows] + spins) * cogs
    return ways_in(bounds, ends)


@part
class WorldBounds(Feature):
    """The world is its user while it has bounds."""

    settings: Settings
    contents: Contents
    sleep: Sleep
    colliders: Colliders
    sweep: Sweep
    images: Images

    def set_up(self) -> None:
        self._lapped: list[Rows] = []  # those that began the latest move beyond the seam

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self._follow_settings()

    def _follow_settings(self) -> None:
        self.use(self, self.settings.bounds is not None)
        self.space.period = period(self.settings.bounds)
        self.images.use(self, self.space.period is not None)

    def update(self) -> None:
        """Follow a change of the bounds."""
        self.space.drop_images(list(self.space.images))
        self._follow_settings()
        self.contents.revision += 1
        self.colliders.retouch(self.contents.colliders.all())
        if not self.users:
            self.sleep.wake_all()
        for body in self.contents.bodies.all() if self.users else ():
            self.sleep.prepare_to_move(body.row)

    def shifted(self, rows: Rows) -> None:
        if self.settings.bounds is not None:
            confine(self.settings.bounds, rows)

    def before_move(self, dt: float) -> None:
        """Make what the bounds will do a part of the move, so that the sweep sees it."""
        if (bounds := self.settings.bounds) is not None and self.sweep.has_obstacles:
            rows = self.space.awake().having(table.DYNAMIC)
            (self._cross_the_seam if bounds.wrap else self._end_inside)(bounds, rows, dt)

    def _end_inside(self, bounds: Bounds, rows: Rows, dt: float) -> None:
        ways = _ways_back(bounds, rows, dt)
        if outside := where(ways != 0, rows, ways):
            rows, ways = outside
            linvels = xy(table.linvel[rows])
            linvels[linvels * xy(ways) < 0] = 0
            kept = linvels.view(np.complex128)[:, 0]
            table.bias[rows] += (table.linvel[rows] - kept) + ways / dt
            table.linvel[rows] = kept

    def _cross_the_seam(self, bounds: Bounds, rows: Rows, dt: float) -> None:
        """A body that gets through on this side then starts its move from beyond the other."""
        for _ in range(_LAPS):
            if not len(rows := rows[_ways_back(bounds, rows, dt) != 0]):
                return
            self.sweep.check_moves()
            laps = _ways_back(bounds, rows, dt)
            rows, laps = rows[laps != 0], laps[laps != 0]
            table.center[rows] += laps
            table.origin[rows] += laps
            self._lapped.append(rows)

    def after_move(self) -> None:
        while self._lapped:
            rows = self._lapped.pop()
            table.teleport(rows, table.origin[rows], table.angle[rows])
        rows = self.space.awake().rows
        self.shifted(rows[table.flags[rows] & table.POSITION_BASED == 0])
