"""Find out which watched pairs touch, and report each start and its one stop.

The engine's own begin and separate calls come and go with sleep, type changes and pieces. So it
only tells us what it saw touching in a solve, and geometry settles every pair that it did not see.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.checks import vec2d
from .._engine import arbiters, islands
from .._engine.arbiters import Arbiter
from .._engine.index import Index
from .._engine.space import Space
from .._geometry.convex import EPSILON
from .._state.contacts import Contacts
from .._state.contents import Contents
from .._state.records import ColliderRecord, Piece, by_id
from .._state.watched import Pair, Watched, is_watched
from ..events import CollisionEvent

_ZERO = vec2d(0j)


def _is_resting(collider: ColliderRecord) -> bool:
    return bool(islands.is_in_sleeping_island(collider.row) or islands.is_static(collider.row))


def _is_fixed(collider: ColliderRecord) -> bool:
    return collider.body is None or collider.body.body_type == "fixed"


def _by_age(pair: Pair) -> tuple[int, int]:
    return pair[0].id, pair[1].id


class Touches:
    """Turns what a solve saw, and the marks of edits, into collision events."""

    def __init__(
        self,
        space: Space[Piece],
        index: Index[Piece],
        contents: Contents,
        contacts: Contacts,
        watched: Watched,
        events: list[Any],
    ) -> None:
        self._space = space
        self._index = index
        self._by_row = contents.by_row
        self._handle_of = contents.handle_of
        self._contacts = contacts
        self._watched = watched
        self._events = events
        self._seen: set[Pair] = set()
        self._starts: dict[Pair, tuple[complex, complex, list[Arbiter]]] = {}
        self._awake = space.awake()
        self._unfinished: list[tuple[int, Pair]] = []  # starts, by their place among the events

    def saw(self, a: ColliderRecord, b: ColliderRecord, point: complex, arbiter: Arbiter) -> None:
        """The engine found these two touching."""
        pair = (a, b) if a.id < b.id else (b, a)
        self._seen.add(pair)
        if self._watched.pairs.get(pair) != (a.sensor or b.sensor):
            if pair not in self._starts:
                self.found(a, b, point, arbiters.normal(arbiter))
            self._starts[pair][2].append(arbiter)

    def saw_again(self, a: ColliderRecord, b: ColliderRecord) -> bool:
        """The engine found two solids touching or all but. Return whether that is known already."""
        pair = (a, b) if a.id < b.id else (b, a)
        known = self._watched.pairs.get(pair) is False and (a.events or b.events)
        if known:
            self._seen.add(pair)
        return known

    def found(self, a: ColliderRecord, b: ColliderRecord, point: complex, normal: complex) -> None:
        """These two touch, with a normal from `a` toward `b`. `report` tells if it is news."""
        pair, normal = ((a, b), normal) if a.id < b.id else ((b, a), -normal)
        self._starts.setdefault(pair, (point, normal, []))

    def forget_solve(self) -> None:
        self._seen.clear()
        self._starts.clear()

    def update(self) -> None:
        """Bring the pairs up to date after a solve, before anything moves."""
        watched = self._watched
        if not (watched.colliders or watched.pairs):
            watched.edited.clear()
            return
        self._revive_woken()
        for pair in sorted(watched.live - self._seen, key=_by_age):
            if not self._holds(pair):
                self._stop(pair)
            elif _is_resting(pair[0]) and _is_resting(pair[1]):
                watched.live.remove(pair)
        for collider in sorted(watched.edited, key=by_id):
            self._look_around(collider)
        watched.edited.clear()
        self.report()
        watched.live |= self._seen
        self._seen.clear()

    def _revive_woken(self) -> None:
        before, self._awake = self._awake, self._space.awake()
        if before is not self._awake and len(self._watched.live) < len(self._watched.pairs):
            for row in np.setdiff1d(self._awake.rows, before.rows, assume_unique=True).tolist():
                for collider in self._by_row[row].colliders:
                    self._watched.revive(collider)

    def _holds(self, pair: Pair) -> bool:
        a, b = sorted(pair, key=lambda collider: len(collider.pieces))
        if a.removed or b.removed or not (is_watched(a) or is_watched(b)):
            return False
        sensor = a.sensor or b.sensor
        margin = EPSILON if sensor else self._space.slop  # so that a contact cannot flicker
        same_kind = sensor == self._watched.pairs[pair]
        return same_kind and any(self._contacts.of_collider(a, margin, only=b))

    def _look_around(self, collider: ColliderRecord) -> None:
        """Find the pairs of an edited collider that the engine skips because both are at rest."""
        if collider.pieces and collider.is_active and _is_resting(collider):
            watched = is_watched(collider)
            if watched or self._is_near_a_watcher(collider):
                for _, other, point, normal in self._contacts.of_collider(collider, 0.0):
                    sensed = collider.sensor or other.sensor
                    scenery = _is_fixed(collider) and _is_fixed(other) and not sensed
                    if (watched or is_watched(other)) and not scenery:
                        self.found(other, collider, point, normal)

    def _is_near_a_watcher(self, collider: ColliderRecord) -> bool:
        boxes = (piece.placed().box for piece in collider.pieces)
        near = (piece for box in boxes for piece in self._index.indexed_in(box))
        return any(piece.collider in self._watched.colliders for piece in near)

    def report(self) -> None:
        """Start the pairs that were found."""
        pairs = self._watched.pairs
        for pair in sorted(self._starts, key=_by_age):
            a, b = pair
            sensor = a.sensor or b.sensor
            if pairs.get(pair) == sensor:
                continue
            if pair in pairs:
                self._stop(pair)
            point, normal, contacts = self._starts[pair]
            impulse = sum(map(arbiters.force, contacts)) * self._space.impulses.dt
            if self._space.impulses.are_summed and not sensor:
                self._unfinished.append((len(self._events), pair))
            self._watched.start(pair, sensor)
            where = vec2d(point), vec2d(normal)
            self._events.append(
                CollisionEvent(a.handle, b.handle, True, sensor, False, *where, impulse)
            )
        self._starts.clear()

    def end_step(self) -> None:
        """Give the starts of a step of several solves the impulse of them all."""
        while self._unfinished:
            place, pair = self._unfinished.pop()
            own, other = sorted(pair, key=lambda collider: len(collider.pieces))
            found = self._space.impulses.summed_on(own.pieces)
            total = sum([impulse for a, b, impulse in found if other in (a.collider, b.collider)])
            self._events[place] = replace(self._events[place], impulse=float(total))

    def _stop(self, pair: Pair) -> None:
        (a, b), sensor = pair, self._watched.stop(pair)
        handles, removed = (self._handle_of(a), self._handle_of(b)), a.removed or b.removed
        self._events.append(CollisionEvent(*handles, False, sensor, removed, _ZERO, _ZERO, 0.0))
