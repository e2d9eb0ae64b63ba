"""Keep moving bodies within a world's `Bounds`."""

import numpy as np

from .._base.checks import Rows, xy
from .._munk import table
from ..bounds import Bounds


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
