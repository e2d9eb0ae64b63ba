"""The geometry of a world that wraps. A *lap* is a whole number of its widths and heights.

Whatever lies at a point also lies a lap away. So a search near the seam is made again there.
"""

import math
from collections.abc import Sequence

import numpy as np

from .._base.checks import Floats
from .._base.rows import Values
from .._geometry.convex import Box
from .._munk import table
from .._munk.space import Space
from .marks import Marks
from .records import Piece
from .registry import Contents
from .settings import Settings

_HERE = (0j,)
_MOST_LAPS = 8  # along each axis, that one search covers


class Torus:
    """That of one world, whether it wraps or not."""

    def __init__(
        self, space: Space[Piece], contents: Contents, marks: Marks, settings: Settings
    ) -> None:
        self._space, self._contents, self._marks, self._settings = space, contents, marks, settings
        self._surveyed: object = None
        self.overhang = 0.0  # the most by which a moving body can stick out of the bounds
        self._walls: list[Piece] = []  # the fixed pieces
        self._wall_boxes: Floats = np.empty((0, 4))
        self._extent: Box = 0, 0, 0, 0  # holds all that repeats

    @property
    def box(self) -> Box:
        bounds = self._settings.bounds
        assert bounds is not None
        return (*bounds.lower, *bounds.upper)

    def survey(self) -> object:
        """Follow any edits. Return what stays the same until the next."""
        contents, space = self._contents, self._space
        key = contents.revision, self._marks.wall_teleports, self._settings.bounds
        if key != self._surveyed:
            space.flush()
            self._surveyed, rows = key, space.all_rows()
            rows = rows[(table.flags[rows] & (table.DYNAMIC | table.KINEMATIC) != 0)]
            rows = rows[space.has_shapes(rows)]
            self.overhang = float((table.reach[rows] + np.abs(table.cog[rows])).max(initial=0))
            listed = space.wall_list()
            pieces = [space.proxies[key] for key in listed.keys]
            places = [i for i, each in enumerate(pieces) if each.collider.is_fixed and not each.lap]
            self._walls, self._wall_boxes = [pieces[i] for i in places], listed.boxes()[places]
            box, reach = np.array(self.box), self.overhang + space.slop
            for axis in range(2):
                own = self._wall_boxes[self._repeat_along(axis, self._wall_boxes.T)]
                box[axis] = own[:, axis].min(initial=box[axis] - reach)
                box[axis + 2] = own[:, axis + 2].max(initial=box[axis + 2] + reach)
            self._extent = tuple(box.tolist())
        return key

    def _repeat_along(self, axis: int, sides: Values) -> Values:
        """Whether fixed pieces with these boxes do: not if they lie outside, or past both edges."""
        low, high, slop = *self.box[axis::2], self._space.slop
        is_inside = (sides[axis] < high - slop) & (sides[axis + 2] > low + slop)
        return is_inside & ((sides[axis] > low - slop) | (sides[axis + 2] < high + slop))

    def repeats(self, piece: Piece, lap: complex) -> bool:
        """Whether a piece also lies that far from where it is."""
        if not (lap and piece.collider.is_fixed):
            return True
        box, parts = piece.placed().box, (lap.real, lap.imag)
        return all(self._repeat_along(axis, box) for axis in range(2) if parts[axis])

    def next_laps(self) -> list[complex]:
        """The eight. The last four are the opposites of the first."""
        x, y = (period := self._space.period or 0j).real, period.imag
        half = [complex(x, 0), complex(0, y), complex(x, y), complex(x, -y)]
        return half + [-lap for lap in half]

    def come_within(self, sides: Floats, lap: complex, margin: float) -> Values:
        """Whether boxes, given by their four sides, come this near the bounds a lap further on."""
        left, bottom, right, top = self.box
        across = (sides[0] + lap.real < right + margin) & (sides[2] + lap.real > left - margin)
        return (
            across & (sides[1] + lap.imag < top + margin) & (sides[3] + lap.imag > bottom - margin)
        )

    def walls_within(self, lap: complex, margin: float) -> list[Piece]:
        """The fixed pieces that repeat a lap further on, and come this near the bounds there."""
        self.survey()
        near = self.come_within(sides := self._wall_boxes.T, lap, margin)
        for axis, part in enumerate((lap.real, lap.imag)):
            near &= self._repeat_along(axis, sides) | (part == 0)
        return [self._walls[place] for place in near.nonzero()[0].tolist()]

    def laps_around(self, box: Box) -> Sequence[complex]:
        """0, and those by which a box must be moved to find the rest of what lies in it."""
        if (period := self._space.period) is None:
            return _HERE
        self.survey()
        ways = []
        for axis, size in enumerate((period.real, period.imag)):
            first = math.ceil((self._extent[axis] - box[axis + 2]) / size)
            last = math.floor((self._extent[axis + 2] - box[axis]) / size)
            counts = range(
                max(first, min(last, 0) - _MOST_LAPS), min(last, max(first, 0) + _MOST_LAPS) + 1
            )
            ways.append([0.0, *(count * size for count in counts if count)])
        return [complex(x, y) for x in ways[0] for y in ways[1]]
