"""Mend the engine's trees where shapes have entered them in a sorted row.

The engine never balances a tree, so such a row makes it a list. A shape is filed anew when it is
found far from its old place. So the row is scattered, and brought back in a shuffled order.
"""

import random
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._base.checks import Vectors
from .._base.interrupts import uninterrupted
from . import table
from .layout import lib
from .shapes import Proxy
from .shuffle import HARMLESS

# Shapes that are looked at together. A mended batch still hangs below the one before it, so it
# becomes part of a larger one.
_SIZES = (256, 4_096, 65_536)
_SORTED = 0.25  # the share of a batch that lies beyond all before it, from which it counts as a row
_FAR = 1e10  # beyond all coordinates


def _count_beyond(places: Vectors) -> int:
    """How many of the places lie outside the box of all before them."""
    sides = np.array([places.real, places.imag, -places.real, -places.imag])
    return int(np.diff(np.maximum.accumulate(sides, axis=1)).any(axis=0).sum())


class Trees:
    """Watches what enters the trees of one space, a few shapes at a time."""

    def __init__(self, space: Any) -> None:
        self._space = space
        self._batches: list[dict[Proxy, None]] = [{} for _ in _SIZES]

    def note(self, proxies: Iterable[Proxy]) -> None:
        """These were just filed, in this order."""
        for batch, size in zip(self._batches, _SIZES, strict=True):
            for proxy in proxies:
                batch[proxy] = None
            if len(batch) < size:
                return
            proxies = list(batch)
            batch.clear()
            if not self.mend(proxies):
                return

    def forget(self, proxy: Proxy) -> None:
        for batch in self._batches:
            batch.pop(proxy, None)

    @uninterrupted
    def mend(self, proxies: Sequence[Proxy]) -> bool:
        """File them anew if their order was harmful. Those that have moved since are left alone."""
        proxies = [each for each in proxies if each.is_inserted and table.is_indexed(each.row)]
        if len(proxies) <= HARMLESS:
            return False
        rows = np.array([proxy.row for proxy in proxies], np.intp)
        corners = np.array([proxy.local.points[0] for proxy in proxies])
        places = table.origin[rows] + table.turn[rows] * corners
        if max(_count_beyond(places), _count_beyond(places[::-1])) < _SORTED * len(proxies):
            return False
        self.refile(proxies)
        return True

    def refile(self, proxies: list[Proxy]) -> None:
        """It also makes the engine forget the features that it found nearest in their pairs."""
        dice = random.Random(0)
        for proxy in reversed(proxies):  # the latest is the nearest to the root
            origin = table.origin.item(proxy.row)
            table.origin[proxy.row] = complex(1 + dice.random(), 1 + dice.random()) * _FAR
            lib.cpSpaceReindexShape(self._space, proxy.pointer)
            table.origin[proxy.row] = origin
        dice.shuffle(proxies)
        for proxy in proxies:
            lib.cpSpaceReindexShape(self._space, proxy.pointer)
