"""Who moves in a sweep and who stands, and which of them come near each other."""

from collections.abc import Collection, Iterable
from functools import cached_property, partial
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.checks import Floats, Rows, Vectors
from ..._core.records import Piece
from ..._geometry.convex import EPSILON, Box, Convex, dot, swept
from ..._geometry.impact import Path
from ..._geometry.pairs import Grid, boxes_along, joined, overlapping, overlapping_among
from ..._munk import table
from ..._munk.broadphase import Broadphase
from ..._munk.space import Space

_OUTNUMBER = 8  # subjects for each standing piece, from which comparing all is quicker


class Travel(NamedTuple):
    """How far some bodies' centres are about to move and turn."""

    rows: Rows
    motions: Vectors
    spins: Floats


class CcdCandidates:
    """The bodies of a sweep. It serves for as long as the same ones move, and none is edited.

    `rows` has three parts: the subjects, which are the CCD bodies that move; the other movers; and
    the CCD bodies at rest, which must not be run through either. A number is a place in it.
    """

    def __init__(
        self, space: Space[Piece], ccd_rows: Collection[int], rows: Rows, moving: NDArray[np.bool_]
    ) -> None:
        self._space = space
        self.key = moving.tobytes()
        has_ccd = table.flags[rows] & table.CCD != 0
        subjects, others = (moving & has_ccd).nonzero()[0], (moving & ~has_ccd).nonzero()[0]
        self._places = np.concatenate([subjects, others])  # of the movers, in a travel
        self._subjects = len(subjects)
        movers = rows[self._places]
        self.numbers = dict(zip(movers.tolist(), count()))  # of the movers alone
        self._resting = np.fromiter(set(ccd_rows).difference(self.numbers), np.intp)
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
        self, index: Broadphase[Piece], boxes: Floats, margin: float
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


# The bodies of one sweep: how each was going to move, and which are near a body or a box.


_FEW = 2000  # boxes, up to which looking at all of them beats a grid
_CROWD = 3  # neighbours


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
        self.crowded: set[int] = set()  # the rows of those with several neighbours
        if len(i) >= _CROWD:
            neighbours = np.bincount(np.concatenate([i, j]), None, len(travel.rows))
            self.crowded.update(travel.rows[neighbours >= _CROWD].tolist())

    def first_path(self, row: int) -> Path:
        """Of any body, before it changes course."""
        number, (_, motions, spins) = self._numbers.get(row), self._travel
        motion, spin = (0j, 0.0) if number is None else (motions.item(number), spins.item(number))
        return Path(
            table.center.item(row), table.angle.item(row), motion, spin, table.cog.item(row)
        )

    def moves_of(self, rows: Rows) -> tuple[Vectors, Floats]:
        """The same for many: their motions and spins."""
        numbers = np.array([self._numbers.get(row, -1) for row in rows.tolist()])
        moving = numbers >= 0
        return self._travel.motions[numbers] * moving, self._travel.spins[numbers] * moving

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
        if not len(a):
            return ()
        offset, motion = table.center[b] - table.center[a], motions[i] - motions[j]
        time = np.fmin(np.fmax((offset / motion).real, 0.0), 1.0)  # 0 for NaN
        swing = np.abs(spins[i]) * table.spin_radius[a] + np.abs(spins[j]) * table.spin_radius[b]
        close = np.abs(offset - motion * time) <= table.reach[a] + table.reach[b]
        close &= np.abs(motion) + swing > least
        return zip(a[close].tolist(), b[close].tolist(), strict=True)


# Rule out many pairs at once: two pieces do not meet while a plane stays between them.
#
# Seen from the second piece, each corner of the first goes from p0 to p1, and strays from that line
# by at most an eighth of its acceleration. So along any direction n their gap is never less than
#
#     min(n · p0, n · p1) - max(n · q) - both radii - acceleration / 8
#
# over the corners p of the first and q of the second. The directions tried are the second's
# normals, and the line between the two.

_MOST_CORNERS = 8  # a piece with more is taken for the circle around it
_TINY = 1e-150


def _outline(shape: Convex) -> tuple[list[complex], float]:
    if len(shape.points) > _MOST_CORNERS:
        return [shape.circle[0]], shape.circle[1]
    return shape.points, shape.radius


class MovingPieces:
    """The two pieces of each pair, by their `numbers`. A column of corners repeats its last one."""

    def __init__(self, firsts: list[Piece], seconds: list[Piece]) -> None:
        number_of = dict(zip(dict.fromkeys(firsts + seconds), count()))
        numbers = np.fromiter(map(number_of.__getitem__, firsts + seconds), np.intp)
        self.pieces, self.numbers = list(number_of), numbers.reshape(2, -1)
        self.rows = np.array([piece.row for piece in number_of])
        outlines, radii = zip(*[_outline(piece.local) for piece in number_of], strict=True)
        size = max(map(len, outlines)) + 1
        corners = np.array([each + each[-1:] * (size - len(each)) for each in outlines])
        self._corners, self._radii = corners.T - table.cog[self.rows], np.array(radii)

    def least_gaps(self, a: Rows, b: Rows, motions: Vectors, spins: Floats) -> Floats:
        """Between the pieces of these numbers, if each piece's body makes this move."""
        own, theirs = self._corners[:-1, a], self._corners[:, b]
        reaches = np.abs(self._corners).max(axis=0)
        spins = spins * (reaches > 0)  # a ball's own moves nothing
        angles, centers = table.angle[self.rows], table.center[self.rows]
        offset, motion = centers[a] - centers[b], motions[a] - motions[b]
        starts, ends = table.turn[self.rows], table.turns(angles + spins)
        paths = np.concatenate(
            [(offset + own * starts[a]) / starts[b], (offset + motion + own * ends[a]) / ends[b]]
        )
        edges = np.roll(theirs, -1, axis=0) - theirs
        normals = np.where(edges == 0, paths.mean(axis=0) - theirs + _TINY, edges * -1j)
        normals = (normals / np.abs(normals)).conj()[:, None]
        gaps = (paths * normals).real.min(axis=1) - (theirs * normals).real.max(axis=1)
        swerve = np.abs(spins[b]) * (np.abs(offset) + np.abs(motion)) + 2 * np.abs(motion)
        acceleration = swerve * np.abs(spins[b]) + (spins[a] - spins[b]) ** 2 * reaches[a]
        least: Floats = gaps.max(axis=0) - self._radii[a] - self._radii[b] - acceleration / 8
        return least
