"""Who is swept in a move: those that pass a threshold. A slow body costs only that test."""

import math
from collections.abc import Collection
from functools import cached_property

import numpy as np

from .._base.checks import Floats, Rows
from .._base.rows import MANY
from .._base.tuning import MAX_TRAVEL
from .._model.records import Piece
from .._model.registry import Contents
from .._munk import table
from .._munk.fields import MEMORY
from .._munk.shapes import ShapeList
from .._munk.space import Space
from .depths import unswept
from .moves import travels_of


class Thresholds:
    """Those of the awake bodies. They hold until one wakes or sleeps, or a collider is edited.

    A lone body is swept before its dip would show. One on a contact or a joint gets more solves for
    that instead, and is swept only if it could pass.
    """

    def __init__(self, space: Space[Piece], contents: Contents, ccd_rows: Collection[int]) -> None:
        self._pieces_of, self.awake = contents.pieces_of, space.awake()
        self.walls_move = bool(self.awake.flags & table.KINEMATIC)
        self.ccd_rows = np.fromiter(ccd_rows, np.intp)
        self.rows = rows = self.awake.limited
        longest = MAX_TRAVEL * space.unit
        # Of any dynamic body, so that it cannot pass a CCD body.
        self.near_ccd = min(self._unswept(self.ccd_rows).min(initial=math.inf), longest)
        self._held = self._unswept(rows)
        self._lone = np.minimum(self._held, longest)
        if len(self.ccd_rows):
            self._held = np.where(table.flags[rows] & table.CCD, self._lone, self._held)
        if self.walls_move:
            walls = table.flags[rows] & table.KINEMATIC != 0
            self._held[walls] = self._lone[walls] = self._unswept(space.all_rows()).min()
        self._few: list[tuple[int, int, float, float, float]] | None = None
        if self.awake.few is not None:
            columns = rows, table.offsets(rows), self.awake.spin_radii, self._lone, self._held
            self._few = list(zip(*[column.tolist() for column in columns], strict=True))

    def _unswept(self, rows: Rows) -> Floats:
        has_ccd = table.flags[rows] & table.CCD != 0
        travels: Floats = unswept(MANY, table.thinnest[rows], has_ccd, self.walls_move)
        return travels

    def fast_rows(self, dt: float) -> list[int]:
        found: list[int] = []
        if self._few is None:
            travels = travels_of(self.rows, dt)
            if len(fast := (travels > self._lone).nonzero()[0]):
                rows = self.rows[fast]
                found = rows[travels[fast] > self._held[fast] * table.is_held(rows)].tolist()
            return found
        for row, offset, radius, lone, held in self._few:
            x, y, spin, bias_x, bias_y, spin_bias = table.read_velocities(MEMORY, offset)
            travel = (math.hypot(x + bias_x, y + bias_y) + abs(spin + spin_bias) * radius) * dt
            if travel > lone and (travel > held or not table.is_held(row)):
                found.append(row)
        return found

    @cached_property
    def moving_walls(self) -> ShapeList:
        """The pieces of the kinematic bodies that are not parked."""
        rows = self.awake.having(table.KINEMATIC).tolist()
        return ShapeList([piece for row in rows for piece in self._pieces_of(row)])
