"""What the world's `Bounds` do to bodies."""

from typing import Any

import numpy as np

from .._base.checks import Rows, Vectors, xy
from .._core.feature import Feature, Resolve
from .._geometry.pairs import shortest
from .._munk import table
from ..bounds import Bounds


def period(bounds: Bounds | None) -> complex | None:
    """The size after which a wrapping world repeats."""
    return complex(*(bounds.upper - bounds.lower)) if bounds and bounds.wrap else None


def reachable(bounds: Bounds, origins: Vectors, targets: Vectors) -> Vectors:
    """Targets within the edges, or by the short way across the seam."""
    if bounds.wrap:
        offsets = targets - origins
        return targets + (shortest(offsets, period(bounds)) - offsets)
    return xy(targets).clip(bounds.lower, bounds.upper).view(np.complex128)[:, 0]


def way_in(bounds: Bounds, origin: complex) -> complex:
    """The move that stops a point at the edges. There is none in a world that wraps."""
    if bounds.wrap:
        return 0j
    (left, bottom), (right, top) = bounds.lower, bounds.upper
    return complex(min(max(origin.real, left), right), min(max(origin.imag, bottom), top)) - origin


def ways_in(bounds: Bounds, origins: Vectors) -> Vectors:
    """The moves that stop points at the edges, or that take them one lap back."""
    points, lower, upper = xy(origins), np.array(bounds.lower), np.array(bounds.upper)
    if bounds.wrap:
        ways = (upper - lower) * ((points < lower) * 1.0 - (points >= upper))
    else:
        ways = points.clip(lower, upper) - points
    result: Vectors = ways.view(np.complex128)[:, 0]
    return result


def confine(bounds: Bounds, rows: Rows) -> None:
    """Stop awake bodies at the edges, or bring them back in on the other side."""
    points, lower, upper = xy(table.origin[rows]), np.array(bounds.lower), np.array(bounds.upper)
    below, above = points < lower, points >= upper if bounds.wrap else points > upper
    outside = np.flatnonzero((below | above).view(np.uint16))  # on either axis
    if not len(outside):
        return
    rows, points, below, above = rows[outside], points[outside], below[outside], above[outside]
    if bounds.wrap:
        wrapped = lower + (points - lower) % (upper - lower)
        points = np.where(below | above, np.where(wrapped < upper, wrapped, lower), points)
        table.teleport(rows, points.view(np.complex128)[:, 0], table.angle[rows])
    else:
        origins = points.clip(lower, upper).view(np.complex128)[:, 0]
        table.place(rows, origins, table.angle[rows])
        linvels = xy(table.linvel[rows])
        linvels[(below & (linvels < 0)) | (above & (linvels > 0))] = 0
        table.linvel[rows] = linvels.view(np.complex128)[:, 0]


class WorldBounds(Feature):
    """The world is its user while it has bounds."""

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self.use(self, self.sim.settings.bounds is not None)

    def update(self) -> None:
        """Follow a change of the bounds."""
        self.use(self, self.sim.settings.bounds is not None)
        if not self.users:
            self.sim.sleep.wake_all()
        for body in self.sim.contents.bodies.all() if self.users else ():
            self.sim.sleep.prepare_to_move(body.row)

    def shifted(self, rows: Rows) -> None:
        if self.sim.settings.bounds is not None:
            confine(self.sim.settings.bounds, rows)

    def after_move(self) -> None:
        rows = self.space.awake().rows
        self.shifted(rows[table.flags[rows] & table.POSITION_BASED == 0])
