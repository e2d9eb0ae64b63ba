"""The edges of a world."""

from dataclasses import dataclass

import numpy as np
from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import Rows, VecLike, Vectors, vec2d, xy
from ._base.limits import MIN_SIZE
from ._engine import table
from ._geometry.pairs import shortest


@dataclass(frozen=True, init=False)
class Bounds:
    """A rectangle in metres that holds every moving body's origin.

    A body stops at the edge, or with `wrap` comes back in on the other side. Contacts, joints and
    queries do not cross that seam; `BodyGroup.pairs_within` and `separate` do.
    """

    lower: Vec2d
    upper: Vec2d
    wrap: bool

    def __init__(self, lower: VecLike, upper: VecLike, wrap: bool = False) -> None:
        low, high = check.vector("lower", lower), check.vector("upper", upper)
        if min(high.real - low.real, high.imag - low.imag) < MIN_SIZE:
            raise ValueError(f"lower must lie below and left of upper, got {lower} and {upper}")
        vars(self).update(lower=vec2d(low), upper=vec2d(high), wrap=check.flag("wrap", wrap))

    @property
    def _period(self) -> complex | None:
        return complex(*(self.upper - self.lower)) if self.wrap else None

    def _reachable(self, origins: Vectors, targets: Vectors) -> Vectors:
        """Targets within the edges, or by the short way across the seam."""
        if self.wrap:
            offsets = targets - origins
            return targets + (shortest(offsets, self._period) - offsets)
        return xy(targets).clip(self.lower, self.upper).view(np.complex128)[:, 0]

    def _confine(self, rows: Rows) -> None:
        points, lower, upper = xy(table.origin[rows]), np.array(self.lower), np.array(self.upper)
        below, above = points < lower, points >= upper if self.wrap else points > upper
        outside = np.flatnonzero((below | above).view(np.uint16))  # on either axis
        if not len(outside):
            return
        rows, points, below, above = rows[outside], points[outside], below[outside], above[outside]
        if self.wrap:
            wrapped = lower + (points - lower) % (upper - lower)
            points = np.where(below | above, np.where(wrapped < upper, wrapped, lower), points)
            table.teleport(rows, points.view(np.complex128)[:, 0], table.angle[rows])
        else:
            origins = points.clip(lower, upper).view(np.complex128)[:, 0]
            table.place(rows, origins, table.angle[rows])
            linvels = xy(table.linvel[rows])
            linvels[(below & (linvels < 0)) | (above & (linvels > 0))] = 0
            table.linvel[rows] = linvels.view(np.complex128)[:, 0]
