"""The order in which things enter the engine's trees, which a sorted row would degenerate."""

import random
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

_RUN = 8  # neighbours that a shuffle keeps together
HARMLESS = 4 * _RUN  # so few things do the trees no harm in any order


def shuffled(items: Iterable[T]) -> list[T]:
    """A fixed shuffle of short runs. Keeping neighbours together spares the processor's cache."""
    result = list(items)
    if len(result) <= HARMLESS:
        return result
    return [item for start in _starts(len(result)) for item in result[start : start + _RUN]]


@lru_cache(8)  # a rewind asks for the same ones each time
def _starts(count: int) -> list[int]:
    starts = list(range(0, count, _RUN))
    random.Random(0).shuffle(starts)
    return starts
