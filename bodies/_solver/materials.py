"""Combine the friction and the restitution of two colliders by their rules.

The engine multiplies the two numbers that it is given, which are roots. That is the geometric mean,
and also what most other rules give for equal materials. Where it may not be, contacts are mended.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._base.checks import RULES
from .._base.rows import MANY, ONE, Arithmetic, Selection, Values, where
from .._model.part import Follower, part
from .._model.records import ColliderRecord
from .._munk import manifolds, shapes
from .._munk.fields import ids_of

# The least friction, and restitution: we divide by that to get the speed of a contact.
_KINDS = (manifolds.friction.set, 0.0), (manifolds.set_restitutions, 1e-40)
_MIXERS: dict[str, Callable[[Arithmetic, Values, Values], Values]] = {
    "average": lambda _, a, b: (a + b) / 2,
    "min": lambda ops, a, b: ops.min(a, b),
    "multiply": lambda _, a, b: a * b,
    "max": lambda ops, a, b: ops.max(a, b),
    "geometric_mean": lambda _, a, b: (a * b) ** 0.5,
}


def _material_of(collider: ColliderRecord) -> tuple[Any, ...]:
    """Colliders that are alike in this multiply as they should, but for ice and for "multiply"."""
    rules = collider.friction_combine, collider.restitution_combine
    friction = collider.friction if rules[0] != "geometric_mean" or not collider.friction else None
    return friction, collider.restitution if rules[1] != "geometric_mean" else None, *rules


def restitution_of(a: ColliderRecord, b: ColliderRecord) -> float:
    rule = max(a.restitution_combine, b.restitution_combine, key=RULES.index)
    return float(_MIXERS[rule](ONE, a.restitution, b.restitution))


@part
class Materials(Follower):
    """The world is its user while it has unlike materials."""

    follows = ColliderRecord

    def set_up(self) -> None:
        self._materials: dict[ColliderRecord, tuple[Any, ...]] = {}
        self._counts: Counter[tuple[Any, ...]] = Counter()

    def start_over(self) -> None:
        self._listed: object = None
        self._mended: list[tuple[Any, ...]] = []

    def follow(self, collider: ColliderRecord) -> None:
        counts = self._counts
        if (old := self._materials.pop(collider, None)) is not None:
            counts[old] -= 1
            if not counts[old]:
                del counts[old]
        new = _material_of(collider)
        if not collider.removed:
            self._materials[collider] = new
            counts[new] += 1
        if old is not None or counts[new] == 1:
            odd = (key[0] == 0 or "multiply" in key for key in counts)
            self.use(self, len(counts) > 1 or any(odd))

    def mix(self) -> None:
        if (found := self.space.manifolds).ids is not self._listed:
            self._listed = found.ids
            if found.few is None:
                self._mended = list(_mix(MANY, found.ids, *ids_of(found.shapes)))
            else:
                rows = zip(found.ids.tolist(), *ids_of(found.shapes).tolist(), strict=True)
                self._mended = [batch for row in rows for batch in _mix(ONE, *row)]
        for write, ids, values in self._mended:
            write(ids, values)


def _mix(ops: Arithmetic, ids: Selection, a: Selection, b: Selection) -> Iterator[tuple[Any, ...]]:
    """For friction and restitution: what writes it, the manifolds where it is wrong, and values."""
    both = zip(shapes.material_of(ops, a), shapes.material_of(ops, b), _KINDS, strict=True)
    for (root1, rule1), (root2, rule2), (write, least) in both:
        rule, wanted = ops.max(rule1, rule2), 0.0
        first, second = (root * root * (root > shapes.LEAST_ROOT) for root in (root1, root2))
        for number in [rule] if ops is ONE else np.bincount(rule).nonzero()[0].tolist():
            wanted = wanted + _MIXERS[RULES[number]](ops, first, second) * (rule == number)
        # A product that is right stays, so that no bit depends on whether this ran.
        differs = abs(root1 * root2 - wanted) > 1e-13 * wanted + least
        if wrong := where(differs, ids, wanted + least):
            yield write, *wrong
            if write is manifolds.friction.set and (smooth := where(wrong[1] == 0, wrong[0])):
                manifolds.clear_friction_forces(*smooth)
