"""What touches what right now, worked out from geometry, so that it holds for sleepers too."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows
from .._base.rows import MANY, ONE
from .._base.tuning import MARGIN, SLOP
from .._geometry.convex import EPSILON, Convex, overlap, separation, swept, touch_point
from .._geometry.pairs import boxes_along
from .._model.hooks import Hooks
from .._model.marks import Marks
from .._model.part import Part, part
from .._model.records import BodyRecord, ColliderRecord, Piece, by_id
from .._model.registry import Contents
from .._model.torus import Torus
from .._munk import contact_graph, table
from .._munk.broadphase import Broadphase

_LEEWAY = (SLOP - 2 * MARGIN) * 0.999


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


@part
class TouchQuery(Part):
    """Finds the touches of a collider or a body."""

    hooks: Hooks
    contents: Contents
    index: Broadphase[Piece]
    marks: Marks
    torus: Torus

    def start_over(self) -> None:
        self.solved_after = -1  # so many edits

    def of_collider(
        self,
        collider: ColliderRecord,
        margin: float,
        accept: Callable[[ColliderRecord], bool] | None = None,
    ) -> Iterator[Touch]:
        """A touch for each collider within `margin`, beyond the gap that a character keeps."""
        seen: set[ColliderRecord] = set()
        for mine, near, normal in self._close(collider, margin, accept, seen):
            seen.add(near.collider)
            point = touch_point(near.placed(), mine, normal, margin + EPSILON)
            yield Touch(collider, near.collider, point, normal)

    def _close(
        self,
        collider: ColliderRecord,
        margin: float,
        accept: Callable[[ColliderRecord], bool] | None,
        seen: Container[ColliderRecord] = (),
    ) -> Iterator[tuple[Convex, Piece, complex]]:
        """Each of its own shapes as it lies beside another piece, that piece, and its normal."""
        widest = self.contents.widest_halo
        for piece, lap, mine in self._placements(collider, margin + widest):
            box = swept(mine.box, 0j, margin + widest)
            for near in self.index.in_box(box):
                other = near.collider
                if other in seen or not collider.meets(other) or (accept and not accept(other)):
                    continue
                if overlap((theirs := near.placed()).box, box) and self.torus.repeats(near, lap):
                    gap, normal = separation(theirs, mine)
                    close = gap <= margin + (widest and _halo_between(collider, other))
                    if close and not self._passes(piece, near, normal, gap):
                        yield mine, near, normal

    def _placements(
        self, collider: ColliderRecord, margin: float
    ) -> Iterator[tuple[Piece, complex, Convex]]:
        """Its pieces where they lie, and across the seam of a world that wraps."""
        torus = self.torus
        for piece in collider.pieces if collider.is_active else ():
            yield piece, 0j, (shape := piece.placed())
            if self.space.period is not None:
                for lap in torus.laps_around(swept(shape.box, 0j, margin))[1:]:
                    if torus.repeats(piece, lap):
                        yield piece, lap, shape.moved(lap)

    def _passes(self, piece: Piece, other: Piece, normal: complex, gap: float) -> bool:
        return any(hook(piece, other, normal, gap) for hook in self.hooks.passes)

    def overlaps(self, collider: ColliderRecord) -> list[ColliderRecord]:
        found: set[ColliderRecord] = set()
        for _, near, _ in self._close(collider, EPSILON, None, found):
            found.add(near.collider)
        return sorted(found, key=by_id)

    def any_of_body(self, body: BodyRecord) -> bool:
        solid = filter(is_solid, body.colliders)
        return any(any(self._close(own, self.space.slop, is_solid)) for own in solid)

    def touch(self, a: ColliderRecord, b: ColliderRecord, margin: float) -> bool:
        """Whether `of_collider` would find one from the other. `a` should have fewer pieces."""
        if self.space.period is not None or not len(a.pieces) == len(b.pieces) == 1:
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
        return close and not self._passes(piece, near, normal, gap)

    def of_body(self, body: BodyRecord) -> Iterator[Touch]:
        """The touches between solid colliders."""
        for own in filter(is_solid, body.colliders):
            yield from self.of_collider(own, self.space.slop, is_solid)

    def with_impulses(self, body: BodyRecord) -> list[tuple[Touch, float, complex]]:
        """`of_body`, oldest first, with each one's push and friction in its latest solved step."""
        pushes: dict[tuple[ColliderRecord, ColliderRecord], float] = defaultdict(float)
        frictions: dict[tuple[ColliderRecord, ColliderRecord], complex] = defaultdict(complex)
        for own, other, push, friction in self.space.impulses.on(body.row, body.pieces()):
            if own.row == body.row:
                friction = -friction
            else:
                own, other = other, own
            pushes[own.collider, other.collider] += push
            frictions[own.collider, other.collider] += friction
        touches = sorted(self.of_body(body), key=lambda touch: (touch.own.id, touch.other.id))
        return [(touch, pushes[touch[:2]], frictions[touch[:2]]) for touch in touches]

    def is_touching(self, row: int) -> bool:
        """Whether bodies touch anything, without listing what.

        A contact of the latest solve was within the engine's margins. If nothing has been edited
        since, and its bodies have hardly moved, it is within the slop still. Geometry settles the
        rest.
        """
        other = self.solved_after == self.marks.edit_count() and contact_graph.partner_of(row)
        if other and table.lag(ONE, row) + table.lag(ONE, other) <= _LEEWAY * self.space.unit:
            return True
        return self.any_of_body(self.contents.by_row[row])

    def are_touching(self, rows: Rows) -> NDArray[np.bool_]:
        touching = np.zeros(len(rows), bool)
        if self.solved_after == self.marks.edit_count():
            ends = np.array([rows, contact_graph.partners_of(rows)])
            lags = table.lag(MANY, ends)
            touching = (ends[1] != 0) & (lags[0] + lags[1] <= _LEEWAY * self.space.unit)
        unsure = np.flatnonzero(~touching)
        rows, by_row = rows[unsure], self.contents.by_row
        reaches = table.reach[rows] + self.space.slop + self.contents.widest_halo
        boxes = boxes_along(table.center[rows], np.zeros(len(rows), complex), reaches)
        # The reach of a fixed body is not measured, and a box does not cross a seam.
        unboxed = np.flatnonzero(table.flags[rows] & table.FIXED | (self.space.period is not None))
        for number in {*self.index.in_each(boxes, rows), *unboxed.tolist()}:
            touching[unsure[number]] = self.any_of_body(by_row[rows.item(number)])
        return touching
