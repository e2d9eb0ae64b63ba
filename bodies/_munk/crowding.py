"""The limit on bodies at one point, whose contacts would exhaust the engine's memory."""

import numpy as np

from .._base.checks import Rows, Vectors
from .._base.limits import MAX_COINCIDENT
from . import table

_RECOUNT = 50  # arrivals between counts, in a world that has passed the limit by itself


def room_after(others: Rows, rows: Rows, origins: Vectors, limit: int = MAX_COINCIDENT) -> int:
    """Refuse `rows` at `origins` if they would be part of a heap of bodies with colliders.

    Return how many more could arrive anywhere before a heap might pass the limit.
    """
    reaches = np.concatenate([table.reach[rows], table.reach[others]])
    solid = reaches > 0
    places = np.concatenate([origins, table.origin[others]])[solid]
    if len(places) <= limit // 2:
        return MAX_COINCIDENT - len(places)
    grain = 2 ** np.floor(np.log2(reaches[solid] / 8))  # this close counts as one point
    places = np.round(places / grain) * grain
    spots, counts = np.unique(places, return_counts=True)
    if (most := int(counts.max())) <= MAX_COINCIDENT:
        return MAX_COINCIDENT - most
    counts *= np.isin(spots, places[: solid[: len(rows)].sum()])
    if (count := counts.max()) > limit:
        spot = spots[counts.argmax()] + 0
        raise ValueError(
            f"{count:,} bodies on the point ({spot.real:g}, {spot.imag:g}) are too many: "
            f"the limit is {MAX_COINCIDENT:,}; spread them out"
        )
    return _RECOUNT
