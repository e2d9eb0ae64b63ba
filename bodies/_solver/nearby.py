"""Find the dynamic bodies that a crowd of moving ones comes near, by the circles around them."""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from .._base.rows import is_in
from .._geometry.pairs import boxes_along, joined, overlapping, overlapping_among
from .._model.records import Piece
from .._model.registry import Contents
from .._munk import islands, table
from .._munk.broadphase import SEARCH_COST, Broadphase
from .._munk.space import Space


class Nearby:
    """Movers are given as their rows, and as the boxes that hold their moves."""

    def __init__(self, space: Space[Piece], index: Broadphase[Piece], contents: Contents) -> None:
        self._space, self._index, self._bodies = space, index, contents.bodies

    def pairs(self, movers: Rows, boxes: Floats) -> tuple[Rows, Rows]:
        """The rows of each mover and of each dynamic body near it. A pair comes once."""
        i, j = overlapping_among(boxes)
        return joined([(movers[i], movers[j]), self._beside_still(movers, boxes, movers)])

    def pairs_with_ccd(
        self, movers: Rows, boxes: Floats, ccd_rows: Rows
    ) -> tuple[Rows, Rows, NDArray[np.bool_]]:
        """Those pairs in which one has CCD, with that one first, and whether both are movers."""
        has_ccd = table.flags[movers] & table.CCD != 0
        swept, swept_boxes, plain = movers[has_ccd], boxes[has_ccd], movers[~has_ccd]
        i, j = overlapping_among(swept_boxes)
        found = [(swept[i], swept[j])]
        if len(plain):
            i, j = overlapping(swept_boxes, plain_boxes := boxes[~has_ccd])
            found.append((swept[i], plain[j]))
        moving_pairs = sum(len(rows) for rows, _ in found)
        if len(swept):
            found.append(self._beside_still(swept, swept_boxes, movers))
        if len(plain) and len(swept) < len(ccd_rows):
            resting = ccd_rows[~is_in(ccd_rows, swept)]
            i, j = overlapping(_boxes_at_rest(resting), plain_boxes)
            found.append((resting[i], plain[j]))
        a, b = joined(found)
        return a, b, np.arange(len(a)) < moving_pairs

    def _beside_still(self, rows: Rows, boxes: Floats, movers: Rows) -> tuple[Rows, Rows]:
        """The pairs of these with the dynamic bodies that are no movers, awake or asleep."""
        found, still = [], self._space.awake().having(table.DYNAMIC)
        still = still[~is_in(still, movers)] if len(movers) < len(still) else still[:0]
        if self._space.islands.num and len(self._bodies) > SEARCH_COST * len(rows):
            found.append(self._search_sleepers(rows, boxes))
        elif self._space.islands.num:
            everyone = self._space.all_rows()
            still = np.concatenate([still, everyone[islands.is_in_sleeping_island(everyone)]])
        if len(still):
            i, j = overlapping(boxes, _boxes_at_rest(still))
            found.append((rows[i], still[j]))
        return joined(found)

    def _search_sleepers(self, rows: Rows, boxes: Floats) -> tuple[Rows, Rows]:
        near = self._index.indexed_in_each(boxes, 0.0, rows)
        found = {(number, piece.row): None for number, pieces in near.items() for piece in pieces}
        numbers, others = np.array(list(found), np.intp).reshape(-1, 2).T
        is_asleep = islands.is_in_sleeping_island(others)
        return rows[numbers[is_asleep]], others[is_asleep]


def _boxes_at_rest(rows: Rows) -> Floats:
    centers = table.center[rows]
    return boxes_along(centers, 0 * centers, table.reach[rows])
