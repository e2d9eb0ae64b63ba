"""Find boxes that overlap, while more are being added."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from itertools import product

import numpy as np

from .._base.checks import Floats
from .convex import Box, overlap
from .pairs import overlapping

_FEW = 32  # boxes, up to which no cells are made
_MANY = 2000  # boxes, up to which NumPy looks at them all sooner than cells are made
_MOST_CELLS = 64  # of one box; a larger one is compared with all
_HUGE = (None,)  # the cell of those that would take too many


class Grid:
    """Numbered boxes in square cells. `cell_size` is asked only once there are many."""

    def __init__(self, cell_size: Callable[[], float]) -> None:
        self._ask_size = cell_size
        self._size = 0.0
        self._items: list[tuple[int, Box]] = []
        self._cells: dict[tuple[int, int] | None, list[int]] = {None: []}
        self._filed = 0

    def add(self, number: int, box: Box) -> None:
        self._items.append((number, box))

    def _cells_of(self, box: Box) -> list[tuple[int, int]]:
        left, bottom, right, top = (math.floor(side / self._size) for side in box)
        if (right - left + 1) * (top - bottom + 1) > _MOST_CELLS:
            return []
        return list(product(range(left, right + 1), range(bottom, top + 1)))

    def near(self, box: Box) -> list[int]:
        """The numbers of those that overlap a box, in the order of their adding."""
        items = self._items
        if len(items) > _FEW:
            self._size = self._size or self._ask_size()
            for place in range(self._filed, len(items)):
                for cell in self._cells_of(items[place][1]) or _HUGE:
                    self._cells.setdefault(cell, []).append(place)
            self._filed = len(items)
            if cells := self._cells_of(box):
                places = {place for cell in [*cells, None] for place in self._cells.get(cell, ())}
                items = [items[place] for place in sorted(places)]
        return [number for number, other in items if overlap(box, other)]


def typical_size(boxes: Floats) -> float:
    return float(np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1)))


class BoxList:
    """Boxes that are searched again and again."""

    def __init__(self, boxes: Floats) -> None:
        self.boxes = boxes

    def near(self, box: Box) -> list[int]:
        """The places of those that overlap a box."""
        if not _FEW < len(self.boxes) <= _MANY:
            return self._grid.near(box)
        places: list[int] = overlapping(np.array([box]), self.boxes)[1].tolist()
        return places

    @cached_property
    def _grid(self) -> Grid:
        grid = Grid(partial(typical_size, self.boxes))
        for place, box in enumerate(self.boxes.tolist()):
            grid.add(place, tuple(box))
        return grid
