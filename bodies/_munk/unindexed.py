"""Bodies that are so far from where the engine's index has them that no wider search will do."""

from functools import cached_property

import numpy as np

from .._base.checks import Floats, Rows
from .._geometry.convex import Box, around, swept
from .._geometry.pairs import boxes_along
from . import table

_FEW = 256  # up to which looking at all of them costs next to nothing
_PATIENCE = 4  # searches, after which sorting pays


class UnindexedBodies:
    """Some of them, where they are now. Those that are moved again get another entry."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self._starts, self._centers = table.indexed_center[rows], table.center[rows]
        self._reaches = table.reach[rows]
        self._searches = 0

    @cached_property
    def ways(self) -> Floats:
        """The box that holds each all along its latest move."""
        return boxes_along(self._starts, self._centers - self._starts, self._reaches)

    @cached_property
    def _sorted(self) -> list[tuple[Rows, Floats, Floats]]:
        """For each axis: their order, the low ends, and the highest end so far."""
        axes = []
        for values in (self._centers.real, self._centers.imag):
            order = (lows := values - self._reaches).argsort()
            highs = (values + self._reaches)[order]
            axes.append((order, lows[order], np.maximum.accumulate(highs)))
        return axes

    def _candidates(self, box: Box) -> Rows | slice:
        self._searches += 1
        if len(self.rows) <= _FEW or self._searches <= _PATIENCE:
            return slice(None)
        bands = [
            order[highs.searchsorted(box[axis]) : lows.searchsorted(box[axis + 2], "right")]
            for axis, (order, lows, highs) in enumerate(self._sorted)
        ]
        band = min(bands, key=len)
        return np.sort(band) if 4 * len(band) < len(self.rows) else slice(None)

    def in_box(self, box: Box) -> Rows:
        places = self._candidates(box)
        centers, reaches = self._centers[places], self._reaches[places]
        x, y = centers.real, centers.imag
        across = (x + reaches >= box[0]) & (x - reaches <= box[2])
        return self.rows[places][across & (y + reaches >= box[1]) & (y - reaches <= box[3])]

    def along(self, start: complex, heading: complex, length: float, radius: float) -> Rows:
        places = self._candidates(swept(around(start, radius), heading * length))
        local = (self._centers[places] - start) / heading
        apart = np.abs(local - local.real.clip(0, length))
        rows: Rows = self.rows[places][apart <= self._reaches[places] + radius]
        return rows
