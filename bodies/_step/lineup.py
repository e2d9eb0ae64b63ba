"""Who moves in a sweep and who stands, and which of them come near each other."""

import itertools
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from .._geometry.convex import swept
from .._geometry.pairs import boxes_along, joined, overlapping, overlapping_among
from .._munk import table
from .._munk.broadphase import Index
from .._munk.space import Space
from .._state.records import Piece
from .motion import Travel

_OUTNUMBER = 8  # subjects for each standing piece, from which comparing all is quicker


class Lineup:
    """The bodies of a sweep. It serves for as long as the same ones move, and none is edited.

    `rows` has three parts: the subjects, which are the CCD bodies that move; the other movers; and
    the CCD bodies at rest, which must not be run through either. A number is a place in it.
    """

    def __init__(
        self, space: Space[Piece], ccd_rows: set[int], rows: Rows, moving: NDArray[np.bool_]
    ) -> None:
        self._space = space
        self.key = moving.tobytes()
        has_ccd = table.flags[rows] & table.CCD != 0
        subjects, others = (moving & has_ccd).nonzero()[0], (moving & ~has_ccd).nonzero()[0]
        self._places = np.concatenate([subjects, others])  # of the movers, in a travel
        self._subjects = len(subjects)
        movers = rows[self._places]
        self.numbers = dict(zip(movers.tolist(), itertools.count()))  # of the movers alone
        self._resting = np.fromiter(ccd_rows.difference(self.numbers), np.intp)
        self.rows = np.concatenate([movers, self._resting])
        self._reaches = table.reach[self.rows]
        self._fixed_at = -1  # the index's count of updates, for which the standing boxes hold

    def lay_out(self, travel: Travel) -> tuple[Travel, Floats]:
        """The travel of each of `rows`, and the box that holds it."""
        motions, spins = travel.motions[self._places], travel.spins[self._places]
        if len(self._resting):
            zeros = np.zeros(len(self._resting))
            motions, spins = np.concatenate([motions, zeros]), np.concatenate([spins, zeros])
        boxes = boxes_along(table.center[self.rows], motions, self._reaches)
        return Travel(self.rows, motions, spins), boxes

    def pairs(self, boxes: Floats) -> tuple[Rows, Rows]:
        """The numbers of CCD bodies, and of the movers whose boxes they overlap. Each pair once."""
        subjects, movers = self._subjects, len(self.numbers)
        found = [overlapping_among(boxes[:subjects])]
        if 0 < subjects < movers:
            i, j = overlapping(boxes[:subjects], boxes[subjects:movers])
            found.append((i, j + subjects))
        if movers < len(boxes):
            i, j = overlapping(boxes[movers:], boxes[:movers])
            found.append((i + movers, j))
        return joined(found)

    def standing_near(
        self, index: Index[Piece], boxes: Floats, margin: float
    ) -> list[tuple[int, list[Piece]]]:
        """The rows of subjects, each with pieces near its way that do not move.

        It searches around each subject, unless they far outnumber all that stands still.
        """
        rows, boxes, movers = self.rows[: self._subjects], boxes[: self._subjects], self.numbers
        if len(rows) < _OUTNUMBER * (len(self._space.proxies) - len(movers) + 1):
            return [
                (rows.item(number), standing)
                for number, pieces in index.indexed_in_each(boxes, margin, rows).items()
                if (standing := [piece for piece in pieces if piece.row not in movers])
            ]
        if not self._standing:
            return []
        piece_of, keys = self._space.proxies.__getitem__, self._standing
        if self._fixed_at != index.updates:
            pieces = list(map(piece_of, keys))
            self._around = np.array([swept(piece.placed().box, 0j, margin) for piece in pieces])
            if all(piece.collider.is_fixed for piece in pieces):
                self._fixed_at = index.updates
        i, j = overlapping(self._around, boxes)
        pairs = zip(i.tolist(), rows[j].tolist(), strict=True)
        return [(row, [piece_of(keys[number])]) for number, row in pairs]

    @cached_property
    def _standing(self) -> list[object]:
        """Their keys. The pieces themselves would keep a removed collider's user data alive."""
        return [
            key
            for key, piece in self._space.proxies.items()
            if piece.row not in self.numbers and piece not in piece.collider.retired
        ]
