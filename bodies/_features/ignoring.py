"""Pairs of bodies that do not meet. Each counts among its two bodies' reasons to be `apart`.

The engine's filters cannot name pairs, so these bodies' contacts get a callback that asks `meets`.
"""

from collections import Counter
from itertools import chain, combinations
from typing import Any

from .._base import checks as check
from .._base.limits import MAX_IGNORED_PAIRS
from .._model.colliders import Colliders
from .._model.part import Feature, Resolve, part
from .._model.records import BodyRecord, by_id
from .._model.registry import Contents
from .._model.sleep import Sleep


@part
class Ignoring(Feature):
    """Its users are the bodies that ignore any other."""

    contents: Contents
    sleep: Sleep
    colliders: Colliders

    follows = BodyRecord

    def set_up(self) -> None:
        self._pairs: dict[tuple[BodyRecord, BodyRecord], None] = {}  # the older first
        self._counts: dict[BodyRecord, int] = {}  # of each user's pairs

    def filter_contact(self, *_contact: object) -> bool:
        """It comes only for those that do meet."""
        return True

    def ignore(self, bodies: list[BodyRecord], ignore: bool) -> None:
        what, count = "pairs of bodies that ignore each other", len(bodies) * (len(bodies) - 1) // 2
        check.room(what, count * ignore, MAX_IGNORED_PAIRS)
        if ignore:
            pairs = combinations(sorted(bodies, key=by_id), 2)
            changed = [pair for pair in pairs if pair not in self._pairs]
            check.room(what, len(self._pairs) + len(changed), MAX_IGNORED_PAIRS)
        else:
            listed = set(bodies)
            changed = [pair for body in bodies for pair in self._pairs_of(body, listed)]
        for body in self._change(list(dict.fromkeys(changed)), ignore):
            self.sleep.wake(body.row)
            self.colliders.retouch(body.colliders)

    def _pairs_of(self, body: BodyRecord, among: Any) -> list[tuple[BodyRecord, BodyRecord]]:
        others = among if len(among) < len(body.apart) else filter(among.__contains__, body.apart)
        pairs = ((body, other) if body.id < other.id else (other, body) for other in others)
        return [pair for pair in pairs if pair in self._pairs]

    def _change(self, pairs: list[tuple[BodyRecord, BodyRecord]], ignore: bool) -> list[BodyRecord]:
        """Add or drop pairs, and return their bodies."""
        for pair in pairs:
            pair[0].keep_apart(pair[1], 1 if ignore else -1)
            if ignore:
                self._pairs[pair] = None
            else:
                del self._pairs[pair]
        gains = Counter(chain.from_iterable(pairs))
        for body in (bodies := sorted(gains, key=by_id)):
            if count := self._counts.pop(body, 0) + (gains[body] if ignore else -gains[body]):
                self._counts[body] = count
            if bool(count) != (body in self.users):
                self.use(body, count)
                for collider in body.colliders:
                    self.colliders.tell_engine(collider)
        self.contents.revision += bool(pairs)
        return bodies

    def follow(self, body: BodyRecord) -> None:
        if body.removed and body in self.users:
            self._change(self._pairs_of(body, body.apart), False)

    def save(self) -> dict[str, Any]:
        return {"ignored": sorted(self._pairs, key=lambda pair: (pair[0].id, pair[1].id))}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        check.room("ignored pairs", len(saved["ignored"]), MAX_IGNORED_PAIRS)
        wanted = {(find(a, BodyRecord), find(b, BodyRecord)): None for a, b in saved["ignored"]}
        if any(a.id >= b.id or a.removed or b.removed for a, b in wanted):
            raise ValueError("each ignored pair must be the ids of two bodies, in rising order")
        self._change([pair for pair in self._pairs if pair not in wanted], False)
        self._change([pair for pair in wanted if pair not in self._pairs], True)
