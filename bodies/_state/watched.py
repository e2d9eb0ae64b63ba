"""The colliders whose contacts are reported, and the pairs whose start has been."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from .records import ColliderRecord, Record

Pair: TypeAlias = tuple[ColliderRecord, ColliderRecord]  # the older first


def pair_of(a: ColliderRecord, b: ColliderRecord) -> Pair:
    return (a, b) if a.id < b.id else (b, a)


def by_age(pair: Pair) -> tuple[int, int]:
    return pair[0].id, pair[1].id


def _parties(pair: Pair) -> set[Record]:
    return {*pair, *filter(None, (pair[0].body, pair[1].body))}


def is_watched(collider: ColliderRecord) -> bool:
    return not collider.removed and (collider.sensor or collider.events)


class Watched:
    """Edits leave their marks here, and the step turns those into events."""

    def __init__(self) -> None:
        self.colliders: set[ColliderRecord] = set()
        self.pairs: dict[Pair, bool] = {}  # whether each started as a sensor's
        self.live: set[Pair] = set()  # the pairs that may change: not those wholly at rest
        self.edited: set[ColliderRecord] = set()
        self._pairs_of: dict[Record, set[Pair]] = {}  # of each collider, and of each body

    def note(self, collider: ColliderRecord) -> None:
        """A collider was made, edited or removed."""
        if is_watched(collider):
            self.colliders.add(collider)
        elif not (self.colliders or self.pairs or self.edited):
            return
        else:
            self.colliders.discard(collider)
        self.revive(collider)
        (self.edited.discard if collider.removed else self.edited.add)(collider)

    def revive(self, collider: ColliderRecord) -> None:
        """Its pairs may change again."""
        self.live.update(self._pairs_of.get(collider, ()))

    def start_over(self, pairs: Mapping[Pair, bool], edited: Iterable[ColliderRecord]) -> None:
        self.pairs, self.live, self._pairs_of = {}, set(), {}
        for pair, sensor in pairs.items():
            self.start(pair, sensor)
        self.edited = set(edited)

    def start(self, pair: Pair, sensor: bool) -> None:
        self.pairs[pair] = sensor
        self.live.add(pair)
        for record in _parties(pair):
            self._pairs_of.setdefault(record, set()).add(pair)

    def mentions(self, record: Record) -> bool:
        """Whether a collider or a body is part of a pair that has not been stopped."""
        return record in self._pairs_of

    def stop(self, pair: Pair) -> bool:
        """End a pair, and return whether it started as a sensor's."""
        self.live.discard(pair)
        for record in _parties(pair):
            self._pairs_of[record].remove(pair)
            if not self._pairs_of[record]:
                del self._pairs_of[record]
        return self.pairs.pop(pair)
