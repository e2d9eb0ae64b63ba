"""Track which watched pairs touch, and report each start and its one stop.

The engine's own begin and separate calls come and go with sleep, type changes and pieces. So it
only tells us what it saw touching in a solve, and geometry settles every pair that it did not see.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ._base.checks import vec2d
from ._engine import arbiters, sleep, table
from ._geometry.convex import EPSILON
from .collider import Collider
from .contacts import touching
from .events import CollisionEvent

if TYPE_CHECKING:
    from .world import World

Pair: TypeAlias = tuple[Collider, Collider]  # the older first
_ZERO = vec2d(0j)


def _is_watched(collider: Collider) -> bool:
    return not collider._removed and (collider._sensor or collider._events)


def _is_resting(collider: Collider) -> bool:
    row = collider._pieces[0].row
    return bool(table.island.item(row)) or sleep.is_static(row)


def _is_fixed(collider: Collider) -> bool:
    return collider._body is None or collider._body._body_type == "fixed"


def _by_age(pair: Pair) -> tuple[int, int]:
    return pair[0]._id, pair[1]._id


class Touches:
    def __init__(self, world: World) -> None:
        self._world = world
        self.pairs: dict[Pair, bool] = {}  # whether each started as a sensor's
        self._pairs_of: dict[Collider, set[Pair]] = {}
        self._live: set[Pair] = set()  # the pairs that may change: not those wholly at rest
        self._watched: set[Collider] = set()
        self._edited: set[Collider] = set()
        self._seen: set[Pair] = set()
        self._starts: dict[Pair, tuple[complex, complex, list[Any]]] = {}
        self._awake = world._space.awake()

    def note(self, collider: Collider) -> None:
        """A collider was made, edited or removed."""
        if _is_watched(collider):
            self._watched.add(collider)
        elif not (self._watched or self.pairs or self._edited):
            return
        else:
            self._watched.discard(collider)
        self._live.update(self._pairs_of.get(collider, ()))
        (self._edited.discard if collider._removed else self._edited.add)(collider)

    def saw(self, a: Collider, b: Collider, arbiter: Any) -> None:
        """The engine found these two touching."""
        pair = (a, b) if a._id < b._id else (b, a)
        self._seen.add(pair)
        if self.pairs.get(pair) != (a._sensor or b._sensor):
            if pair not in self._starts:
                on_a, on_b = arbiters.points(arbiter, a._pieces[0].row, b._pieces[0].row)
                self.found(a, b, (on_a + on_b) / 2, arbiters.normal(arbiter))
            self._starts[pair][2].append(arbiter)

    def found(self, a: Collider, b: Collider, point: complex, normal: complex) -> None:
        """These two touch, with a normal from `a` toward `b`. `report` tells if it is news."""
        pair, normal = ((a, b), normal) if a._id < b._id else ((b, a), -normal)
        self._starts.setdefault(pair, (point, normal, []))

    def forget_solve(self) -> None:
        self._seen.clear()
        self._starts.clear()

    def update(self) -> None:
        """Bring the pairs up to date after a solve, before anything moves."""
        if not (self._watched or self.pairs):
            self._edited.clear()
            return
        self._revive()
        for pair in sorted(self._live - self._seen, key=_by_age):
            if not self._holds(pair):
                self._stop(pair)
            elif _is_resting(pair[0]) and _is_resting(pair[1]):
                self._live.remove(pair)
        for collider in sorted(self._edited, key=lambda collider: collider._id):
            self._look_around(collider)
        self._edited.clear()
        self.report()
        self._live |= self._seen
        self._seen.clear()

    def _revive(self) -> None:
        before, self._awake = self._awake, self._world._space.awake()
        if before is not self._awake and len(self._live) < len(self.pairs):
            for row in np.setdiff1d(self._awake.rows, before.rows, assume_unique=True).tolist():
                for collider in self._world._owners[row]._colliders:
                    self._live.update(self._pairs_of.get(collider, ()))

    def _holds(self, pair: Pair) -> bool:
        a, b = sorted(pair, key=lambda collider: 0 if collider._removed else len(collider._pieces))
        if a._removed or b._removed or not (_is_watched(a) or _is_watched(b)):
            return False
        sensor = a._sensor or b._sensor
        margin = EPSILON if sensor else self._world._space.slop  # so that a contact cannot flicker
        return sensor == self.pairs[pair] and any(touching(a, margin, only=b))

    def _look_around(self, collider: Collider) -> None:
        """Find the pairs of an edited collider that the engine skips because both are at rest."""
        if collider._pieces and collider._active and _is_resting(collider):
            watched = _is_watched(collider)
            if watched or self._near_a_watcher(collider):
                for other, point, normal in touching(collider, 0.0):
                    sensed = collider._sensor or other._sensor
                    scenery = _is_fixed(collider) and _is_fixed(other) and not sensed
                    if (watched or _is_watched(other)) and not scenery:
                        self.found(other, collider, point, normal)

    def _near_a_watcher(self, collider: Collider) -> bool:
        boxes = (piece.placed().box for piece in collider._pieces)
        near = (piece for box in boxes for piece in self._world._index.indexed_in(box))
        return any(piece.collider in self._watched for piece in near)

    def report(self) -> None:
        """Start the pairs that were found."""
        for pair in sorted(self._starts, key=_by_age):
            sensor = pair[0]._sensor or pair[1]._sensor
            if self.pairs.get(pair) == sensor:
                continue
            if pair in self.pairs:
                self._stop(pair)
            point, normal, contacts = self._starts[pair]
            impulse = float(sum(map(arbiters.impulse, contacts)))
            self.begin(pair, sensor)
            self._world._events.append(
                CollisionEvent(*pair, True, sensor, False, vec2d(point), vec2d(normal), impulse)
            )
        self._starts.clear()

    def begin(self, pair: Pair, sensor: bool) -> None:
        self.pairs[pair] = sensor
        self._live.add(pair)
        for collider in pair:
            self._pairs_of.setdefault(collider, set()).add(pair)

    def _stop(self, pair: Pair) -> None:
        sensor, removed = self.pairs.pop(pair), pair[0]._removed or pair[1]._removed
        self._live.discard(pair)
        for collider in pair:
            self._pairs_of[collider].remove(pair)
            if not self._pairs_of[collider]:
                del self._pairs_of[collider]
        self._world._events.append(CollisionEvent(*pair, False, sensor, removed, _ZERO, _ZERO, 0.0))
