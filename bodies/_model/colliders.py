"""Turn a collider into pieces in the engine. Its body's mass is the caller's business."""

import math
from cmath import rect
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from .._base.checks import RULES
from .._base.limits import WIRE_RADIUS
from .._geometry.convex import Convex
from .._munk import islands
from .._munk.shapes import Surface
from ..shapes import Shape, Tiles
from .hooks import Hooks
from .part import Part, part
from .records import BodyRecord, ColliderRecord, Piece
from .registry import Contents
from .sleep import Sleep

_shared_surface = lru_cache(256)(Surface)


def on_body(collider: ColliderRecord, parts: list[Convex]) -> list[Convex]:
    if not (collider.translation or collider.rotation):
        return parts
    turn = rect(1, collider.rotation)
    return [part.moved(collider.translation, turn) for part in parts]


@part
class Colliders(Part):
    """Adds, changes and removes the colliders of one world."""

    hooks: Hooks
    contents: Contents
    sleep: Sleep

    def add(
        self,
        body: BodyRecord | None,
        shape: Shape,
        options: Mapping[str, Any],
        id: int | None = None,
    ) -> ColliderRecord:
        collider = self.contents.identify(ColliderRecord(options), id)
        collider.body, collider.shape = body, shape
        return self.enlist(collider)

    def enlist(self, collider: ColliderRecord) -> ColliderRecord:
        body = collider.body
        collider.row = self.space.ground if body is None else body.row
        self.contents.colliders.add(collider)
        if body is not None:
            body.colliders[collider] = None
            if len(body.colliders) == 2:  # the first may now have a seam
                self.tell_engine(next(iter(body.colliders)))
        self._add_pieces(collider)
        return collider

    def update_geometry(self, collider: ColliderRecord) -> None:
        """Follow a change of its shape or its pose."""
        self._remove_pieces(collider)
        self._add_pieces(collider)

    def update_surface(self, collider: ColliderRecord) -> None:
        """Follow a change of its material, its filter or what it reports."""
        self.sleep.wake_around_collider(collider)
        self.reconsider([collider])
        self.tell_engine(collider)

    def tell_engine(self, collider: ColliderRecord) -> None:
        self._describe_surface(collider)
        for piece in collider.pieces:
            self.space.callbacks.apply_surface(piece)
        self.space.manifolds.forget()

    def drop_retired(self, collider: ColliderRecord) -> None:
        self.space.detach(None, collider.retired)
        collider.retired = ()

    def remove(self, collider: ColliderRecord) -> None:
        self._remove_pieces(collider, for_good=collider.body is None)
        self.forget(collider)
        if collider.body is not None:
            del collider.body.colliders[collider]
            collider.body.note_change(collider)

    def forget(self, collider: ColliderRecord) -> None:
        """Strike off a collider whose pieces have left the engine."""
        self.contents.piece_count -= len(collider.pieces)
        collider.pieces = []
        self.reconsider([collider])
        self.contents.colliders.discard(collider)
        self.hooks.follow(collider)
        self.retouch([collider])
        self.contents.revision += 1

    def retouch(self, colliders: Iterable[ColliderRecord]) -> None:
        for hook in self.hooks.retouched:
            for collider in colliders:
                hook(collider)

    def reconsider(self, colliders: Iterable[ColliderRecord]) -> None:
        for hook in self.hooks.reconsider:
            hook(colliders)

    def _add_pieces(self, collider: ColliderRecord) -> None:
        parts, body = on_body(collider, collider.shape._parts), collider.body
        if body is not None and body.body_type == "dynamic" and not collider.shape.area:
            # Two lines of no width have no depth at which they could be made to touch.
            parts = [Convex(part.points, WIRE_RADIUS * self.space.unit) for part in parts]
        collider.pieces = [Piece(collider, part) for part in parts]
        if body is not None and len(parts) > 1:
            for place, backing in collider.shape._backings.items():
                collider.pieces[place].backing = backing
        self.contents.piece_count += len(parts)
        if body is not None:
            body.note_change(collider)
        self._describe_surface(collider)
        if collider.is_active:
            self.space.attach(None, collider.pieces)
            may_block_sleepers = self.sleep.any_asleep and not collider.sensor
            if may_block_sleepers and islands.is_static(collider.row):
                self.sleep.wake_near(collider.pieces)

    def _remove_pieces(self, collider: ColliderRecord, for_good: bool = False) -> None:
        self.sleep.wake_around_collider(collider)
        self.drop_retired(collider)
        self.space.detach(None, collider.pieces, for_good)
        self.contents.piece_count -= len(collider.pieces)
        collider.pieces = []

    def _describe_surface(self, collider: ColliderRecord) -> None:
        collider.sensor |= collider.fluid is not None
        self.hooks.follow(collider)
        filters: Any = self.hooks.filter_contact
        users = (hook.__self__.users for hook in filters)
        special = filters and any(collider in own or collider.body in own for own in users)
        has_company = collider.body is not None and len(collider.body.colliders) > 1
        collider.surface = surface = _shared_surface(
            collider.friction,
            collider.restitution,
            RULES.index(collider.friction_combine),
            RULES.index(collider.restitution_combine),
            math.inf if collider.impact_speed is None else collider.impact_speed,
            collider.surface_velocity,
            collider.groups,
            collider.mask,
            collider.sensor,
            has_company or len(collider.pieces) > 1 or isinstance(collider.shape, Tiles),
            collider.events,
            collider.sensor or bool(special),
            collider.fluid is not None and collider.shape.area > 0,
        )
        for piece in collider.pieces:
            piece.surface = surface
        self.retouch([collider])
        self.contents.revision += 1
