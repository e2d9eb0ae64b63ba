"""What touches what right now, worked out from geometry, so that it holds for sleepers too."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from .._geometry.convex import EPSILON, overlap, separation, swept, touch_point
from .._munk import table
from .._munk.broadphase import Index
from .._munk.space import Space
from .contents import Contents
from .one_way import OneWay
from .records import BodyRecord, ColliderRecord, Piece


class Touch(NamedTuple):
    """One collider against an `other`, with a point on that and its outward normal there."""

    own: ColliderRecord
    other: ColliderRecord
    point: complex
    normal: complex


def is_solid(collider: ColliderRecord) -> bool:
    return not collider.sensor


def _halo_between(a: ColliderRecord, b: ColliderRecord) -> float:
    if a.sensor or b.sensor:
        return 0.0
    return max(a.body.halo if a.body else 0.0, b.body.halo if b.body else 0.0)


class Contacts:
    """Finds the touches of a collider or a body."""

    def __init__(
        self, space: Space[Piece], index: Index[Piece], contents: Contents, one_way: OneWay
    ) -> None:
        self._contents = contents
        self._space = space
        self._index = index
        self._one_way = one_way

    def of_collider(
        self,
        collider: ColliderRecord,
        margin: float,
        accept: Callable[[ColliderRecord], bool] | None = None,
    ) -> Iterator[Touch]:
        """A touch for each collider within `margin`, beyond the gap that a character keeps."""
        seen: set[ColliderRecord] = set()
        for piece, near, normal in self._close(collider, margin, accept, seen):
            seen.add(near.collider)
            point = touch_point(near.placed(), piece.placed(), normal, margin + EPSILON)
            yield Touch(collider, near.collider, point, normal)

    def _close(
        self,
        collider: ColliderRecord,
        margin: float,
        accept: Callable[[ColliderRecord], bool] | None,
        seen: Container[ColliderRecord] = (),
    ) -> Iterator[tuple[Piece, Piece, complex]]:
        widest = self._contents.widest_halo
        for piece in collider.pieces if collider.is_active else ():
            mine = piece.placed()
            box = swept(mine.box, 0j, margin + widest)
            for near in self._index.in_box(box):
                other = near.collider
                if other in seen or not collider.meets(other) or (accept and not accept(other)):
                    continue
                if overlap((theirs := near.placed()).box, box):
                    gap, normal = separation(theirs, mine)
                    close = gap <= margin + (widest and _halo_between(collider, other))
                    if close and not self._one_way.passes(piece, near, normal, gap):
                        yield piece, near, normal

    def any_of_body(self, body: BodyRecord) -> bool:
        solid = filter(is_solid, body.colliders)
        return any(any(self._close(own, self._space.slop, is_solid)) for own in solid)

    def touch(self, a: ColliderRecord, b: ColliderRecord, margin: float) -> bool:
        """Whether `of_collider` would find one from the other. `a` should have fewer pieces."""
        if not len(a.pieces) == len(b.pieces) == 1:
            return any(self._close(a, margin, lambda other: other is b))
        if not (a.is_active and b.is_active and a.meets(b)):
            return False
        (piece,), (near,) = a.pieces, b.pieces
        # In the frame of one, whose edges are known already, only the other has to be placed.
        turn = table.turn.item(near.row)
        offset = (table.origin.item(piece.row) - table.origin.item(near.row)) / turn
        gap, normal = separation(
            near.local, piece.local.moved(offset, table.turn.item(piece.row) / turn)
        )
        close, normal = gap <= margin + _halo_between(a, b), normal * turn
        return close and not self._one_way.passes(piece, near, normal, gap)

    def of_body(self, body: BodyRecord) -> Iterator[Touch]:
        """The touches between solid colliders."""
        for own in filter(is_solid, body.colliders):
            yield from self.of_collider(own, self._space.slop, is_solid)

    def with_impulses(self, body: BodyRecord) -> list[tuple[Touch, float]]:
        """`of_body`, oldest first, with how hard each pushed in the latest step that solved it."""
        impulses: dict[frozenset[ColliderRecord], float] = defaultdict(float)
        for first, second, impulse in self._space.impulses.on(body.row, body.pieces()):
            impulses[frozenset((first.collider, second.collider))] += impulse
        touches = sorted(self.of_body(body), key=lambda touch: (touch.own.id, touch.other.id))
        return [(touch, impulses[frozenset((touch.own, touch.other))]) for touch in touches]
