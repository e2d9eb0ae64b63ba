"""The order in which things enter the engine's trees, which a sorted row would degenerate."""

import random
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

_RUN = 8  # neighbours that a shuffle keeps together
FEW = 4 * _RUN  # so few things do the trees no harm in any order


def shuffled(items: Iterable[T]) -> list[T]:
    """A fixed shuffle of short runs. Keeping neighbours together spares the processor's cache."""
    result = list(items)
    if len(result) <= FEW:
        return result
    starts = list(range(0, len(result), _RUN))
    random.Random(0).shuffle(starts)
    return [item for start in starts for item in result[start : start + _RUN]]
