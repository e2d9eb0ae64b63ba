"""Each shape keeps two arcs of normals at which its contacts cannot be ghosts.

They fit in the engine's field for user data, as four 16-bit angles in the body's frame: a start and
a width for each arc. So the contacts of a whole solve are tested in a few array operations.

The lowest bit says that the arcs are *complete*: any other normal belongs to a hidden part. A shape
with more arcs has further words in Python, and that bit in the last.
"""

import math
from cmath import phase
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Vectors
from .fields import Field, Ids
from .layout import SHAPE_USER_DATA

_STEPS = 2**16 / math.tau  # in a radian
_MASK = 2**16 - 1
_SLACK = 3  # steps on each side, for rounding
UNKNOWN, ALL = 0, _MASK << 16 | 1 << 32 | _MASK << 48
_NONE, COMPLETE = 2, 1  # the first is an arc of no width

words = Field(SHAPE_USER_DATA, np.uint64)


def pack(arcs: Sequence[tuple[float, float]], is_complete: bool) -> list[int]:
    """Arcs, each an angle and a width, two to a word. The engine's shape keeps the first word."""
    packed = [0] * max((len(arcs) + 1) // 2, 1)
    for place, (first, width) in enumerate(arcs):
        if width > math.tau - 4 * _SLACK / _STEPS:
            return [ALL]
        start, steps = round(first * _STEPS) - _SLACK & _MASK, round(width * _STEPS) + 2 * _SLACK
        packed[place // 2] |= (start | steps + 1 << 16) << 32 * (place % 2)
    packed = [word & ~COMPLETE or _NONE for word in packed]
    packed[-1] |= is_complete
    return packed


def holds(packed: list[int], normal: complex) -> bool:
    """Whether an outward normal, in the body's frame, lies in the arcs."""
    angle = round(phase(normal) * _STEPS)
    for word in packed:
        first = (angle - word & _MASK) < (word >> 16 & _MASK)
        if first or (angle - (word >> 32) & _MASK) < word >> 48:
            return True
    return False


def classify(shapes: Ids, normals: Vectors) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For many shapes: whether each normal lies in the arcs, and whether it is surely hidden."""
    arcs = words.get(shapes).view(np.uint16).reshape(*shapes.shape, 4)
    angles = np.rint(np.angle(normals) * _STEPS).astype(np.int32).astype(np.uint16)
    first, second = (angles - arcs[..., i] < arcs[..., i + 1] for i in (0, 2))
    is_open = first | second
    return is_open, (arcs[..., 0] & COMPLETE) > is_open
