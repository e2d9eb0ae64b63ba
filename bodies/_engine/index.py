"""Find the pieces that may lie in a box or along a line.

The engine indexes bodies when it solves, so its trees lag one move behind. Updating them for a
query would reorder contacts and so change the simulation. Instead a search is widened by how far
bodies have drifted, and the few that went further, the strays, are looked up in NumPy.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from .._base.checks import ALL_BITS, Floats, Rows
from .._base.limits import QUERY_DRIFT
from .._geometry.convex import Box, around
from .._geometry.pairs import boxes_along, overlapping
from . import table
from .native import ffi, lib
from .piece import Piece
from .space import Space

_EVERYTHING = ffi.new("cpShapeFilter *", (0, ALL_BITS, ALL_BITS))
_FILTER = _EVERYTHING[0]
_FILTERS = np.dtype([("owner", np.uintp), ("bits", np.uintc, 2)])
_OUTWARD = np.array([-1.0, -1.0, 1.0, 1.0])


class Index:
    def __init__(self, space: Space, pieces_of: Callable[[int], Iterable[Piece]]) -> None:
        self._space, self._pieces_of = space, pieces_of
        self.stale = True  # whether bodies moved since `_drift` was measured
        self._drift = 0.0
        self._strays: Rows = np.empty(0, np.intp)
        self._stray_boxes: Floats = np.empty((0, 4))
        # `append` is C, so the engine reports its finds without running any Python.
        self._found: list[Any] = []
        self._collect = ffi.callback("void(void *)", self._found.append)
        self._collect_box = ffi.cast("cpSpaceBBQueryFunc", self._collect)
        self._collect_line = ffi.cast("cpSpaceSegmentQueryFunc", self._collect)
        self._first = ffi.new("cpSegmentQueryInfo *")

    def update(self, row: int) -> None:
        """Tell the engine where one edited body is."""
        if table.space.item(row):
            lib.cpSpaceReindexShapesForBody(self._space.pointer, table.pointer(row))
            table.indexed_center[row] = table.center[row]
            table.indexed_angle[row] = table.angle[row]

    def solved(self) -> None:
        """The engine has just indexed every body where it is."""
        self._drift, self._strays, self.stale = self._slack, self._strays[:0], False

    @property
    def _slack(self) -> float:
        return self._space.slop / 100  # the engine's own tests are not watertight

    def _refresh(self) -> None:
        self._space.flush()
        if not self.stale:
            return
        rows = self._space.awake().rows
        starts = table.indexed_center[rows]
        motions = table.center[rows] - starts
        spins = np.minimum(np.abs(table.angle[rows] - table.indexed_angle[rows]), 2)
        drifts = (np.abs(motions) + spins * table.swing[rows]) * (table.reach[rows] > 0)
        far = drifts > QUERY_DRIFT * self._space.unit
        self._drift = float(drifts.max(initial=0, where=~far)) + self._slack
        self._strays = rows[far]
        if len(self._strays):
            self._stray_boxes = boxes_along(starts[far], motions[far], table.reach[self._strays])
        self.stale = False

    def _take(self) -> list[Piece]:
        pieces = self._space.pieces
        return [pieces[shape] for shape in self._found]

    def _with_strays(self, pieces: list[Piece], rows: Rows) -> list[Piece]:
        for row in rows.tolist():
            pieces += self._pieces_of(row)
        return list(dict.fromkeys(pieces))

    def indexed_in(self, box: Box, margin: float = 0.0) -> list[Piece]:
        """Pieces by where the engine last saw them: true for all that is static or asleep."""
        wider = (box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin)
        self._found.clear()
        lib.cpSpaceBBQuery(self._space.pointer, wider, _FILTER, self._collect_box, ffi.NULL)
        return self._take()

    def indexed_in_each(
        self, boxes: Floats, margin: float, owners: Rows | int = -1
    ) -> dict[int, list[Piece]]:
        """`indexed_in` for many boxes, by their number, without the pieces of each one's owner."""
        found, wider = self._found, boxes + margin * _OUTWARD
        filters = np.empty(len(boxes), _FILTERS)
        filters["owner"], filters["bits"] = owners + 1, ALL_BITS
        searches = map(
            lib.cpSpaceBBQuery,
            repeat(self._space.pointer),
            ffi.from_buffer("cpBB[]", np.ascontiguousarray(wider)),
            ffi.from_buffer("cpShapeFilter[]", filters),
            repeat(self._collect_box),
            repeat(ffi.NULL),
        )
        found.clear()
        ends = [0] + [len(found) for _ in searches]
        pieces = self._take()
        return {i: pieces[a:b] for i, (a, b) in enumerate(pairwise(ends)) if a != b}

    def in_box(self, box: Box) -> list[Piece]:
        self._refresh()
        pieces = self.indexed_in(box, self._drift)
        if len(self._strays):
            _, near = overlapping(np.array([box]), self._stray_boxes)
            return self._with_strays(pieces, self._strays[near])
        return pieces

    def in_each(self, boxes: Floats) -> dict[int, list[Piece]]:
        """`in_box` for many boxes. It also finds what passed through them in the latest move."""
        self._refresh()
        result = self.indexed_in_each(boxes, self._drift)
        if len(self._strays):
            numbers, near = overlapping(boxes, self._stray_boxes)
            for number, row in zip(numbers.tolist(), self._strays[near].tolist(), strict=True):
                result.setdefault(number, []).extend(self._pieces_of(row))
        return result

    def clear_for(self, start: complex, heading: complex, length: float, radius: float) -> float:
        """About how far a circle can go before anything is near: a hint for the first search."""
        self._refresh()
        end = start + heading * length
        ends = (start.real, start.imag), (end.real, end.imag)
        lib.cpSpaceSegmentQueryFirst(
            self._space.pointer, *ends, radius + self._drift, _FILTER, self._first
        )
        fraction: float = self._first.alpha
        return fraction * length

    def along(self, start: complex, heading: complex, length: float, radius: float) -> list[Piece]:
        """The pieces that a circle may meet on its way."""
        self._refresh()
        radius += self._drift
        # The engine overlooks a polygon on a very short line, and a capsule in which the line ends.
        length = max(length, 1e-3)
        end = start + heading * length
        ends = (start.real, start.imag), (end.real, end.imag)
        space = self._space.pointer
        self._found.clear()
        lib.cpSpaceSegmentQuery(space, *ends, radius, _FILTER, self._collect_line, ffi.NULL)
        lib.cpSpaceBBQuery(space, around(end, radius), _FILTER, self._collect_box, ffi.NULL)
        rows = self._strays
        if len(rows):
            local = (table.center[rows] - start) / heading
            apart = np.abs(local - np.clip(local.real, 0, length))
            rows = rows[apart <= table.reach[rows] + radius]
        return self._with_strays(self._take(), rows)
