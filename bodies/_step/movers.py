"""The bodies of one sweep: how each was going to move, and which are near a body or a box."""

from collections.abc import Iterable
from functools import cached_property, partial

import numpy as np

from .._base import limits
from .._base.checks import Floats, Rows
from .._geometry.convex import EPSILON, Box, dot
from .._geometry.impact import Path
from .._geometry.pairs import Grid, overlapping
from .._munk import table
from .._state.records import Piece
from .motion import Travel

_FEW = 2000  # boxes, up to which looking at all of them beats a grid


def _cell_size(boxes: Floats) -> float:
    return float(np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1)))


class Movers:
    """The movers come first in `travel` and `boxes`. Boxes `i` and `j` overlap in pairs."""

    def __init__(
        self, travel: Travel, boxes: Floats, numbers: dict[int, int], i: Rows, j: Rows
    ) -> None:
        self._travel = travel
        self._boxes = boxes[: len(numbers)]
        self._numbers = numbers
        self._pair_numbers, self._pairs = (i, j), (travel.rows[i], travel.rows[j])
        self._neighbours: dict[int, list[int]] | None = None
        self._rerouted = Grid(partial(_cell_size, self._boxes))

    def first_path(self, row: int) -> Path:
        """Of any body, before it changes course."""
        number, (_, motions, spins) = self._numbers.get(row), self._travel
        motion, spin = (0j, 0.0) if number is None else (motions.item(number), spins.item(number))
        return Path(
            table.center.item(row), table.angle.item(row), motion, spin, table.cog.item(row)
        )

    def ahead(self, row: int, pieces: list[Piece]) -> list[Piece]:
        """Those pieces, less the fixed ones that a ball moves away from, as after a bounce."""
        if table.spin_radius.item(row):
            return pieces
        center, motion = table.center.item(row), self._travel.motions.item(self._numbers[row])
        return [
            piece
            for piece in pieces
            if not piece.collider.is_fixed
            or dot(motion, piece.placed().distance(center)[1]) <= EPSILON
        ]

    def reroute(self, row: int, box: Box) -> None:
        """A body's new course lies in this box."""
        self._rerouted.add(row, box)

    def in_box(self, box: Box) -> list[int]:
        """The rows of those with any course, old or new, that may cross a box."""
        if len(self._boxes) > _FEW:
            near = self._grid.near(box)
        else:
            near = self._travel.rows[overlapping(np.array([box]), self._boxes)[1]].tolist()
        return near + self._rerouted.near(box)

    @cached_property
    def _grid(self) -> Grid:
        grid = Grid(partial(_cell_size, self._boxes))
        for row, box in zip(self._numbers, self._boxes.tolist(), strict=True):
            grid.add(row, tuple(box))
        return grid

    def beside(self, row: int) -> list[int]:
        """The rows of those that it may meet if either changes course."""
        if self._neighbours is None:
            self._neighbours = {}
            for a, b in zip(*(rows.tolist() for rows in self._pairs), strict=True):
                self._neighbours.setdefault(a, []).append(b)
                self._neighbours.setdefault(b, []).append(a)
        return self._neighbours.get(row, [])

    def passing_close(self, least: float) -> Iterable[tuple[int, int]]:
        """The rows of the pairs that come within reach, and move by over `least` between them."""
        (a, b), (i, j), (_, motions, spins) = self._pairs, self._pair_numbers, self._travel
        if len(a) <= limits.FEW:
            return self._few_passing_close(least)
        offset, motion = table.center[b] - table.center[a], motions[i] - motions[j]
        time = np.fmin(np.fmax((offset / motion).real, 0.0), 1.0)  # 0 for NaN
        swing = np.abs(spins[i]) * table.spin_radius[a] + np.abs(spins[j]) * table.spin_radius[b]
        close = np.abs(offset - motion * time) <= table.reach[a] + table.reach[b]
        close &= np.abs(motion) + swing > least
        return zip(a[close].tolist(), b[close].tolist(), strict=True)

    def _few_passing_close(self, least: float) -> Iterable[tuple[int, int]]:
        motion_of, spin_of = self._travel.motions.item, self._travel.spins.item
        center_of, reach_of, radius_of = table.center.item, table.reach.item, table.spin_radius.item
        columns = [column.tolist() for column in (*self._pairs, *self._pair_numbers)]
        for a, b, i, j in zip(*columns, strict=True):
            offset, motion = center_of(b) - center_of(a), motion_of(i) - motion_of(j)
            if motion and (time := (offset / motion).real) > 0:
                offset -= motion * min(time, 1.0)
            if abs(offset) <= reach_of(a) + reach_of(b):
                swing = abs(spin_of(i)) * radius_of(a) + abs(spin_of(j)) * radius_of(b)
                if abs(motion) + swing > least:
                    yield a, b
