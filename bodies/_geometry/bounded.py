"""Points and moves within a world's `Bounds`."""

import numpy as np

from .._base.checks import Vectors, xy
from ..bounds import Bounds
from .pairs import shortest


def period(bounds: Bounds | None) -> complex | None:
    """The size after which a wrapping world repeats."""
    return complex(*(bounds.upper - bounds.lower)) if bounds and bounds.wrap else None


def reachable(bounds: Bounds, origins: Vectors, targets: Vectors) -> Vectors:
    """Targets within the edges, or by the short way across the seam."""
    if bounds.wrap:
        offsets = targets - origins
        laps: Vectors = shortest(offsets, period(bounds)) - offsets
        return targets + laps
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


def wrapped(bounds: Bounds | None, point: complex) -> complex:
    """The same point of a world that wraps, within its bounds."""
    if bounds is None or not bounds.wrap:
        return point
    x, y = (
        value if low <= value < high else low + (value - low) % (high - low)
        for value, low, high in zip(
            (point.real, point.imag), bounds.lower, bounds.upper, strict=True
        )
    )
    return complex(x, y)
