"""Rule out many pairs at once: two pieces do not meet while a plane stays between them.

Seen from the second piece, each corner of the first goes from p0 to p1, and strays from that line
by at most an eighth of its acceleration. So along any direction n their gap is never less than

    min(n · p0, n · p1) - max(n · q) - both radii - acceleration / 8

over the corners p of the first and q of the second. The directions tried are the second's normals,
and the line between the two.
"""

from itertools import count

import numpy as np

from ..._base.checks import Floats, Rows, Vectors
from ..._core.records import Piece
from ..._geometry.convex import Convex
from ..._munk import table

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
