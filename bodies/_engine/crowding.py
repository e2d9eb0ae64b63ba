"""The limit on bodies at one point, whose contacts would exhaust the engine's memory."""

import numpy as np

from .._base.checks import Rows, Vectors
from .._base.limits import MAX_COINCIDENT
from . import table


def refuse_heap(rows: Rows, origins: Vectors) -> None:
    """Refuse many bodies with colliders on one point: their contacts grow with the square."""
    if len(rows) <= MAX_COINCIDENT or not (solid := table.reach[rows] > 0).any():
        return
    grain = 2 ** np.floor(np.log2(table.reach[rows[solid]] / 8))  # this close counts as one point
    spots, counts = np.unique(np.round(origins[solid] / grain) * grain, return_counts=True)
    if (count := counts.max()) > MAX_COINCIDENT:
        spot = spots[counts.argmax()] + 0
        raise ValueError(
            f"{count:,} bodies on the point ({spot.real:g}, {spot.imag:g}) are too many: "
            f"the limit is {MAX_COINCIDENT:,}; spread them out"
        )
