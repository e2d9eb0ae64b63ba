"""Find out which watched pairs touch, and report each start and its one stop.

The engine's own begin and separate calls come and go with sleep, type changes and pieces. So it
only tells us what it saw touching in a solve, and geometry settles every pair that it did not see.
"""

from functools import partial
from operator import is_
from typing import Any, ClassVar

import numpy as np

from .._base import checks as check
from .._base.checks import vec2d
from .._base.limits import TOUCH
from .._base.plan import Plan
from .._geometry.convex import EPSILON
from .._model.part import Feature, Resolve, part
from .._model.records import ColliderRecord, Piece, Record, by_id
from .._model.registry import Contents
from .._munk import arbiters, islands, manifolds
from .._munk.arbiters import Arbiter
from .._munk.broadphase import Broadphase
from .._munk.space import Awake
from .._queries.touches import TouchQuery
from ..events import CollisionEvent
from .pair_impulses import total_impulses
from .tracked_pairs import Pair, TrackedPairs, by_age, is_watched, pair_of

_ZERO = vec2d(0j)
_FEELING = 0.01  # slops: how far past its gap a character feels, against rounding


def _with_impulse(start: CollisionEvent, impulse: float) -> CollisionEvent:
    pair = start.collider1, start.collider2
    return CollisionEvent(*pair, True, False, False, start.point, start.normal, impulse)


@part
class CollisionEvents(Feature):
    """Turns what a solve saw, and the marks of edits, into collision events."""

    plan: Plan
    events: list[Any]
    contents: Contents
    index: Broadphase[Piece]
    touches: TouchQuery

    follows = ColliderRecord
    options: ClassVar[dict[str, Any]] = {"sensor": False, "events": False}

    def set_up(self) -> None:
        self.tracked = TrackedPairs()
        self._unfinished: list[tuple[int, Pair]] = []  # starts, by their place among the events

    def start_over(self) -> None:
        self._seen: set[Pair] = set()
        self._starts: dict[Pair, tuple[complex, complex, list[Arbiter]]] = {}
        self._awake: Awake | None = None
        self._ids: Any = None  # of the watched manifolds, when they were last followed
        self._pair_by_id: dict[int, Pair] = {}
        self._ids_by_pair: dict[Pair, set[int]] = {}
        if not self.users:
            self.tracked.edited.clear()

    def save(self) -> dict[str, Any]:
        pairs = sorted(self.tracked.pairs.items(), key=lambda item: by_age(item[0]))
        touching = [(*pair, sensor) for pair, sensor in pairs]
        return {"touching": touching, "edited": sorted(self.tracked.edited, key=by_id)}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self.tracked = TrackedPairs()
        for first, second, sensor in saved["touching"]:
            a, b = find(first, ColliderRecord), find(second, ColliderRecord)
            if not a.id < b.id:
                raise ValueError(f"the touching ids {a.id} and {b.id} are not in rising order")
            self.tracked.start((a, b), check.flag("sensor", sensor))
        self.tracked.edited = {find(each, ColliderRecord) for each in saved["edited"]}
        self.use(self, self.tracked.pairs)  # their stops are due, even if no watcher is left
        self.start_over()

    def retouched(self, collider: ColliderRecord) -> None:
        self.tracked.revive(collider)
        (self.tracked.edited.discard if collider.removed else self.tracked.edited.add)(collider)

    def left_space(self, collider: ColliderRecord) -> None:
        self.tracked.revive(collider)

    def mentions(self, record: Record) -> bool:
        return self.tracked.mentions(record)

    def is_busy(self) -> bool:
        return bool(self.tracked.live or self.tracked.edited)

    def see_unsolved(self, arbiter: Arbiter, first: Piece, second: Piece) -> None:
        if first.collider in self.users or second.collider in self.users:
            self.saw(arbiter, first, second)

    def saw(self, arbiter: Arbiter, first: Piece, second: Piece) -> Pair | None:
        """The engine has a contact of these two. Return their pair, if they count as touching."""
        a, b = first.collider, second.collider
        pair, sensor = pair_of(a, b), a.sensor or b.sensor
        known = self.tracked.pairs.get(pair) == sensor
        if sensor or not known:
            on_a, on_b, gap = arbiters.surface_points(arbiter, first, second)
            if gap > TOUCH * self.space.unit:  # they are only within the engine's margin
                return None
            if not known:
                self.found(a, b, (on_a + on_b) / 2, arbiters.normal_of(arbiter))
                self._starts[pair][2].append(arbiter)
        self._seen.add(pair)
        return pair

    def modify_contacts(self) -> None:
        """A pair that keeps a manifold still touches, and costs no Python."""
        ids, live = self.space.manifolds.watched, self.tracked.live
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
                if pair in self.tracked.pairs:  # the solves of a restore start none
                    live.add(pair)
        if new:
            for id in filter(new.__contains__, now) if len(new) > 1 else new:
                arbiter = manifolds.arbiter_of(id)
                if seen := self.saw(arbiter, *arbiters.proxies(arbiter, self.space.proxies)):
                    self._pair_by_id[id] = seen
                    self._ids_by_pair.setdefault(seen, set()).add(id)

    def found(self, a: ColliderRecord, b: ColliderRecord, point: complex, normal: complex) -> None:
        """These two touch, with a normal from `a` toward `b`. `report` tells if it is news."""
        pair, normal = ((a, b), normal) if a.id < b.id else ((b, a), -normal)
        self._starts.setdefault(pair, (point, normal, []))

    def after_solve(self) -> None:
        """Bring the pairs up to date."""
        watched, plan = self.tracked, self.plan
        first, last = plan.number == 1, plan.number == plan.count
        self._revive_woken()
        for hook in self.hooks.sensed:
            self._sense(hook())
        for pair in sorted(watched.live - self._seen, key=by_age):
            if pair in self._ids_by_pair or not (last or self._is_urgent(pair)):
                continue
            if not self._holds(pair):
                self._stop(pair)
            elif islands.is_resting(pair[0].row) and islands.is_resting(pair[1].row):
                watched.live.remove(pair)
        for collider in sorted(watched.edited, key=by_id):
            self._look_around(collider)
        watched.edited.clear()
        for body in self.contents.characters if first else ():
            for collider in body.colliders:
                self._feel_around(collider)
        self.report()
        watched.live |= self._seen
        watched.live -= watched.live & self._ids_by_pair.keys()
        self._seen.clear()

    def _sense(self, pairs: set[Pair]) -> None:
        """Geometry has the last word on a start."""
        self._seen |= pairs
        for a, b in pairs.difference(self.tracked.pairs):
            own, other = (b, a) if a.sensor else (a, b)
            if touch := next(self.touches.of_collider(own, 0.0, partial(is_, other)), None):
                self.found(other, own, touch.point, touch.normal)
            else:
                self._seen.discard((a, b))

    def _is_urgent(self, pair: Pair) -> bool:
        """Solids that drift apart are measured only once a step."""
        a, b = pair
        edited = self.tracked.edited
        return self.tracked.pairs[pair] or a.removed or b.removed or a in edited or b in edited

    def _revive_woken(self) -> None:
        before, self._awake = self._awake, self.space.awake()
        tracked = self.tracked
        if before and before is not self._awake and len(tracked.live) < len(tracked.pairs):
            for row in np.setdiff1d(self._awake.rows, before.rows, assume_unique=True).tolist():
                for collider in self.contents.by_row[row].colliders:
                    self.tracked.revive(collider)

    def _holds(self, pair: Pair) -> bool:
        a, b = sorted(pair, key=lambda collider: len(collider.pieces))
        if a.removed or b.removed or not (is_watched(a) or is_watched(b)):
            return False
        sensor = a.sensor or b.sensor
        margin = EPSILON if sensor else self.space.slop  # so that a contact cannot flicker
        same_kind = sensor == self.tracked.pairs[pair]
        return same_kind and self.touches.touch(a, b, margin)

    def _look_around(self, collider: ColliderRecord) -> None:
        """Find the pairs of an edited collider that the engine skips because both are at rest."""
        if collider.pieces and collider.is_active and islands.is_resting(collider.row):
            watched = is_watched(collider)
            if watched or self._is_near_a_watcher(collider):
                for _, other, point, normal in self.touches.of_collider(collider, 0.0):
                    sensed = collider.sensor or other.sensor
                    scenery = collider.is_fixed and other.is_fixed and not sensed
                    if (watched or is_watched(other)) and not scenery:
                        self.found(other, collider, point, normal)

    def _feel_around(self, own: ColliderRecord) -> None:
        """A character keeps a gap to everything, so the engine never sees it touch."""
        pairs = self.tracked.pairs

        def is_news(other: ColliderRecord) -> bool:
            is_wanted = (own.events or other.events) and not other.sensor
            return is_wanted and pair_of(own, other) not in pairs

        if not own.sensor:
            margin = self.space.slop * _FEELING
            for _, other, point, normal in self.touches.of_collider(own, margin, is_news):
                self.found(other, own, point, normal)

    def _is_near_a_watcher(self, collider: ColliderRecord) -> bool:
        boxes = (piece.placed().box for piece in collider.pieces)
        near = (piece for box in boxes for piece in self.index.indexed_in(box))
        return self.space.period is not None or any(piece.collider in self.users for piece in near)

    def report(self) -> None:
        """Start the pairs that were found."""
        pairs = self.tracked.pairs
        for pair in sorted(self._starts, key=by_age):
            a, b = pair
            sensor = a.sensor or b.sensor
            if pairs.get(pair) == sensor:
                continue
            if pair in pairs:
                self._stop(pair)
            point, normal, contacts = self._starts[pair]
            impulse = sum(map(arbiters.force_of, contacts)) * self.space.impulses.dt
            if self.space.impulses.are_summed and not sensor:
                self._unfinished.append((len(self.events), pair))
            self.tracked.start(pair, sensor)
            where = vec2d(point), vec2d(normal)
            self.events.append(
                CollisionEvent(a.handle, b.handle, True, sensor, False, *where, impulse)
            )
        self._starts.clear()

    def end_step(self, _dt: float) -> None:
        """Give the starts of a step of several solves the impulse of them all."""
        if self._unfinished:
            impulses = total_impulses(self.space, (pair for _, pair in self._unfinished))
            for place, pair in self._unfinished:
                self.events[place] = _with_impulse(self.events[place], impulses[pair])
            self._unfinished.clear()
        self.use(self, self.tracked.pairs)

    def _stop(self, pair: Pair) -> None:
        (a, b), sensor = pair, self.tracked.stop(pair)
        handles = (self.contents.handle_of(a), self.contents.handle_of(b))
        removed = a.removed or b.removed
        self.events.append(CollisionEvent(*handles, False, sensor, removed, _ZERO, _ZERO, 0.0))
