"""Pairs of colliders, and those among them whose start has been reported."""

from typing import TypeAlias

from .._model.records import ColliderRecord, Record

Pair: TypeAlias = tuple[ColliderRecord, ColliderRecord]  # the older first


def pair_of(a: ColliderRecord, b: ColliderRecord) -> Pair:
    return (a, b) if a.id < b.id else (b, a)


def by_age(pair: Pair) -> tuple[int, int]:
    return pair[0].id, pair[1].id


def _parties(pair: Pair) -> set[Record]:
    return {*pair, *filter(None, (pair[0].body, pair[1].body))}


def is_watched(collider: ColliderRecord) -> bool:
    return not collider.removed and (collider.sensor or collider.events)


class TrackedPairs:
    """The pairs whose start has been reported, and the colliders that edits have marked."""

    def __init__(self) -> None:
        self.pairs: dict[Pair, bool] = {}  # whether each started as a sensor's
        self.live: set[Pair] = set()  # the pairs that may change: not those wholly at rest
        self.edited: set[ColliderRecord] = set()
        self._pairs_of: dict[Record, set[Pair]] = {}  # of each collider, and of each body

    def revive(self, collider: ColliderRecord) -> None:
        """Its pairs may change again."""
        self.live.update(self._pairs_of.get(collider, ()))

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
