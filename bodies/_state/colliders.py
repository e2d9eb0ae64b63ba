"""Turn a collider into pieces in the engine. Its body's mass is the caller's business."""

import math
from cmath import rect
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from .._base.checks import RULES
from .._base.limits import CCD_WIRE
from .._geometry.convex import Convex
from .._munk import islands
from .._munk.broadphase import Index
from .._munk.shapes import Surface
from .._munk.space import Space
from ..shapes import Shape, Tiles
from .contents import Contents
from .one_way import OneWay
from .records import BodyRecord, ColliderRecord, Piece
from .sleep import Sleep
from .watched import Watched

_shared_surface = lru_cache(256)(Surface)


def _on_body(collider: ColliderRecord, parts: list[Convex]) -> list[Convex]:
    if not (collider.translation or collider.rotation):
        return parts
    turn = rect(1, collider.rotation)
    return [part.moved(collider.translation, turn) for part in parts]


class Colliders:
    """Adds, changes and removes the colliders of one world."""

    def __init__(
        self,
        space: Space[Piece],
        index: Index[Piece],
        contents: Contents,
        sleep: Sleep,
        one_way: OneWay,
        watched: Watched,
    ) -> None:
        self._space = space
        self._index = index
        self._contents = contents
        self._sleep = sleep
        self._one_way = one_way
        self._watched = watched

    def add(
        self,
        body: BodyRecord | None,
        shape: Shape,
        options: Mapping[str, Any],
        id: int | None = None,
    ) -> ColliderRecord:
        collider = self._contents.identify(ColliderRecord(options), id)
        collider.body, collider.shape = body, shape
        return self.enlist(collider)

    def enlist(self, collider: ColliderRecord) -> ColliderRecord:
        body = collider.body
        collider.row = self._space.ground if body is None else body.row
        self._contents.colliders.add(collider)
        if body is not None:
            body.colliders[collider] = None
        self._add_pieces(collider)
        return collider

    def update_geometry(self, collider: ColliderRecord) -> None:
        """Follow a change of its shape or its pose."""
        self._remove_pieces(collider)
        self._add_pieces(collider)

    def update_surface(self, collider: ColliderRecord) -> None:
        """Follow a change of its material, its filter or what it reports."""
        self._sleep.wake_around_collider(collider)
        self._describe_surface(collider)
        self._one_way.reconsider([collider])
        for piece in collider.pieces:
            self._space.callbacks.apply_surface(piece)
        self._space.manifolds.forget()

    def set_tile(
        self, collider: ColliderRecord, tiles: Tiles, row: int, column: int, solid: bool
    ) -> None:
        """Replace the few pieces that a cell changes. What is far from the cell sees no edit."""
        tiles, places, count = tiles._with_cell(row, column, solid)
        self._contents.check_room_for_pieces(count - len(places))
        cell, rise = tiles._cell, len(tiles.grid) - 1 - row
        corner = complex(column * cell.real, rise * cell.imag)
        outline = Convex([corner + p for p in (0, cell.real, cell, cell.imag * 1j)])
        parts = [outline, *tiles._parts[len(tiles._parts) - count :]]
        spot, *new = (Piece(collider, part) for part in _on_body(collider, parts))
        collider.shape = tiles
        gone = [collider.pieces.pop(place) for place in places]
        collider.pieces += new
        for piece in new:
            piece.surface = collider.surface
        self._contents.piece_count += count - len(gone)
        self._contents.revision += 1
        if collider.body is not None:
            collider.body.note_change(collider)
        if collider.is_active:
            self._sleep.wake(collider.row)
            self._sleep.wake_near([spot])
            for near in self._index.indexed_in(spot.placed().box, self._space.slop):
                if near.collider is not collider:
                    self._watched.note(near.collider)
            collider.retired = self._space.retire([*collider.retired, *gone])
            self._space.attach(None, new)

    def drop_retired(self, collider: ColliderRecord) -> None:
        self._space.detach(None, collider.retired)
        collider.retired = ()

    def remove(self, collider: ColliderRecord) -> None:
        self._remove_pieces(collider, for_good=collider.body is None)
        self.forget(collider)
        if collider.body is not None:
            del collider.body.colliders[collider]
            collider.body.note_change(collider)

    def forget(self, collider: ColliderRecord) -> None:
        """Strike off a collider whose pieces have left the engine."""
        self._contents.piece_count -= len(collider.pieces)
        collider.pieces = []
        self._one_way.reconsider([collider])
        self._contents.colliders.discard(collider)
        self._watched.note(collider)
        self._contents.revision += 1

    def _add_pieces(self, collider: ColliderRecord) -> None:
        parts, body = _on_body(collider, collider.shape._parts), collider.body
        if body is not None and body.ccd_enabled and not collider.shape.area:
            # Two lines of no width have no depth at which they could be made to touch.
            parts = [Convex(part.points, CCD_WIRE * self._space.unit) for part in parts]
        collider.pieces = [Piece(collider, part) for part in parts]
        self._contents.piece_count += len(parts)
        if body is not None:
            body.note_change(collider)
        self._describe_surface(collider)
        if collider.is_active:
            self._space.attach(None, collider.pieces)
            if self._sleep.any_asleep and not collider.sensor and islands.is_static(collider.row):
                self._sleep.wake_near(collider.pieces)

    def _remove_pieces(self, collider: ColliderRecord, for_good: bool = False) -> None:
        self._sleep.wake_around_collider(collider)
        self.drop_retired(collider)
        self._space.detach(None, collider.pieces, for_good)
        self._contents.piece_count -= len(collider.pieces)
        collider.pieces = []

    def _describe_surface(self, collider: ColliderRecord) -> None:
        special = bool(collider.sensor or collider.one_way or collider.surface_velocity)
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
            len(collider.pieces) > 1 or isinstance(collider.shape, Tiles),
            collider.events,
            special,
        )
        for piece in collider.pieces:
            piece.surface = surface
        self._watched.note(collider)
        self._contents.revision += 1
