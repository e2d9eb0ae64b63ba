"""Find out which watched pairs touch, and report each start and its one stop.

The engine's own begin and separate calls come and go with sleep, type changes and pieces. So it
only tells us what it saw touching in a solve, and geometry settles every pair that it did not see.
"""

from typing import Any

import numpy as np

from .._base.checks import vec2d
from .._base.limits import TOUCH
from .._geometry.convex import EPSILON
from .._munk import arbiters, islands, manifolds
from .._munk.arbiters import Arbiter
from .._munk.broadphase import Index
from .._munk.space import Space
from .._state.contacts import Contacts
from .._state.contents import Contents
from .._state.records import ColliderRecord, Piece, by_id
from .._state.watched import Pair, Watched, by_age, is_watched, pair_of
from ..events import CollisionEvent
from .totals import total_impulses

_ZERO = vec2d(0j)
_FEELING = 0.01  # slops: how far past its gap a character feels, against rounding


def _is_resting(collider: ColliderRecord) -> bool:
    return bool(islands.is_in_sleeping_island(collider.row) or islands.is_static(collider.row))


def _with_impulse(start: CollisionEvent, impulse: float) -> CollisionEvent:
    pair = start.collider1, start.collider2
    return CollisionEvent(*pair, True, False, False, start.point, start.normal, impulse)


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
        self._characters = contents.characters
        self._handle_of = contents.handle_of
        self._contacts = contacts
        self._watched = watched
        self._events = events
        self._seen: set[Pair] = set()
        self._starts: dict[Pair, tuple[complex, complex, list[Arbiter]]] = {}
        self._awake = space.awake()
        self._ids: Any = None  # of the watched manifolds, when they were last followed
        self._pair_by_id: dict[int, Pair] = {}
        self._ids_by_pair: dict[Pair, set[int]] = {}
        self._unfinished: list[tuple[int, Pair]] = []  # starts, by their place among the events

    def saw(self, arbiter: Arbiter, first: Piece, second: Piece) -> Pair | None:
        """The engine has a contact of these two. Return their pair, if they count as touching."""
        a, b = first.collider, second.collider
        pair, sensor = pair_of(a, b), a.sensor or b.sensor
        known = self._watched.pairs.get(pair) == sensor
        if sensor or not known:
            on_a, on_b, gap = arbiters.surface_points(arbiter, first, second)
            if gap > TOUCH * self._space.unit:  # they are only within the engine's margin
                return None
            if not known:
                self.found(a, b, (on_a + on_b) / 2, arbiters.normal_of(arbiter))
                self._starts[pair][2].append(arbiter)
        self._seen.add(pair)
        return pair

    def follow_manifolds(self) -> None:
        """Runs in the hook. A pair that keeps a manifold still touches, and costs no Python."""
        ids, live = self._space.manifolds.watched, self._watched.live
        if not (len(ids) or self._pair_by_id):
            return
        for pair in live & self._ids_by_pair.keys():  # edited, so its manifolds may be gone
            for id in self._ids_by_pair.pop(pair):
                del self._pair_by_id[id]
        if ids is self._ids and len(ids) == len(self._pair_by_id):
            return
        self._ids, now = ids, ids.tolist()
        changed = set(now).symmetric_difference(self._pair_by_id)
        new = changed.difference(self._pair_by_id)
        for id in changed - new:
            self._ids_by_pair[pair := self._pair_by_id.pop(id)].remove(id)
            if not self._ids_by_pair[pair]:
                del self._ids_by_pair[pair]
                if pair in self._watched.pairs:  # the solves of a restore start none
                    live.add(pair)
        if new:
            for id in filter(new.__contains__, now) if len(new) > 1 else new:
                arbiter = manifolds.arbiter_of(id)
                if seen := self.saw(arbiter, *arbiters.proxies(arbiter, self._space.proxies)):
                    self._pair_by_id[id] = seen
                    self._ids_by_pair.setdefault(seen, set()).add(id)

    def found(self, a: ColliderRecord, b: ColliderRecord, point: complex, normal: complex) -> None:
        """These two touch, with a normal from `a` toward `b`. `report` tells if it is news."""
        pair, normal = ((a, b), normal) if a.id < b.id else ((b, a), -normal)
        self._starts.setdefault(pair, (point, normal, []))

    def start_over(self) -> None:
        self._awake, self._ids = self._space.awake(), None
        self._seen.clear()
        self._starts.clear()
        self._pair_by_id.clear()
        self._ids_by_pair.clear()

    def update(self, first: bool, last: bool) -> None:
        """Bring the pairs up to date after a solve, perhaps a step's `first` or `last`."""
        watched = self._watched
        if not (watched.colliders or watched.pairs):
            watched.edited.clear()
            return
        self._revive_woken()
        for pair in sorted(watched.live - self._seen, key=by_age):
            if pair in self._ids_by_pair or not (last or self._is_urgent(pair)):
                continue
            if not self._holds(pair):
                self._stop(pair)
            elif _is_resting(pair[0]) and _is_resting(pair[1]):
                watched.live.remove(pair)
        for collider in sorted(watched.edited, key=by_id):
            self._look_around(collider)
        watched.edited.clear()
        for body in self._characters if first else ():
            for collider in body.colliders:
                self._feel_around(collider)
        self.report()
        watched.live |= self._seen
        watched.live -= watched.live & self._ids_by_pair.keys()
        self._seen.clear()

    def _is_urgent(self, pair: Pair) -> bool:
        """Solids that drift apart are measured only once a step."""
        a, b = pair
        edited = self._watched.edited
        return self._watched.pairs[pair] or a.removed or b.removed or a in edited or b in edited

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
        return same_kind and self._contacts.touch(a, b, margin)

    def _look_around(self, collider: ColliderRecord) -> None:
        """Find the pairs of an edited collider that the engine skips because both are at rest."""
        if collider.pieces and collider.is_active and _is_resting(collider):
            watched = is_watched(collider)
            if watched or self._is_near_a_watcher(collider):
                for _, other, point, normal in self._contacts.of_collider(collider, 0.0):
                    sensed = collider.sensor or other.sensor
                    scenery = collider.is_fixed and other.is_fixed and not sensed
                    if (watched or is_watched(other)) and not scenery:
                        self.found(other, collider, point, normal)

    def _feel_around(self, own: ColliderRecord) -> None:
        """A character keeps a gap to everything, so the engine never sees it touch."""
        pairs = self._watched.pairs

        def is_news(other: ColliderRecord) -> bool:
            return (
                (own.events or other.events)
                and not other.sensor
                and pair_of(own, other) not in pairs
            )

        if not own.sensor:
            margin = self._space.slop * _FEELING
            for _, other, point, normal in self._contacts.of_collider(own, margin, is_news):
                self.found(other, own, point, normal)

    def _is_near_a_watcher(self, collider: ColliderRecord) -> bool:
        boxes = (piece.placed().box for piece in collider.pieces)
        near = (piece for box in boxes for piece in self._index.indexed_in(box))
        return any(piece.collider in self._watched.colliders for piece in near)

    def report(self) -> None:
        """Start the pairs that were found."""
        pairs = self._watched.pairs
        for pair in sorted(self._starts, key=by_age):
            a, b = pair
            sensor = a.sensor or b.sensor
            if pairs.get(pair) == sensor:
                continue
            if pair in pairs:
                self._stop(pair)
            point, normal, contacts = self._starts[pair]
            impulse = sum(map(arbiters.force_of, contacts)) * self._space.impulses.dt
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
        if self._unfinished:
            impulses = total_impulses(self._space, (pair for _, pair in self._unfinished))
            for place, pair in self._unfinished:
                self._events[place] = _with_impulse(self._events[place], impulses[pair])
            self._unfinished.clear()

    def _stop(self, pair: Pair) -> None:
        (a, b), sensor = pair, self._watched.stop(pair)
        handles, removed = (self._handle_of(a), self._handle_of(b)), a.removed or b.removed
        self._events.append(CollisionEvent(*handles, False, sensor, removed, _ZERO, _ZERO, 0.0))
