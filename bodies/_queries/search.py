"""Search the pieces for what a ray, a moving shape, a point or an area meets."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from .._geometry.convex import EPSILON, Convex, around, separation, touch_point
from .._model.part import Part, part
from .._model.records import ColliderRecord, Piece, by_id
from .._model.torus import Torus
from .._munk import table
from .._munk.broadphase import Broadphase
from .reading import frame_of

Accept: TypeAlias = Callable[[ColliderRecord], bool]

Line: TypeAlias = tuple[complex, complex, float]  # a start, a unit heading and a length
Found: TypeAlias = tuple[float, complex, Piece | None]  # a distance, a normal and what was met
MISS: Found = np.inf, 0j, None
_LOOK_AHEAD = 0.25  # metres past the engine's guess of the first hit that a search covers


class Find(NamedTuple):
    """A piece that a cast met, after `distance` metres."""

    distance: float
    piece: Piece
    normal: complex
    part: Convex | None  # of the shape that was cast

    @property
    def rank(self) -> tuple[float, int]:
        return self.distance, self.piece.collider.id

    def point(self, start: complex, heading: complex) -> complex:
        place = start + heading * self.distance
        if self.part is None:
            return place
        return touch_point(self.piece.placed(), self.part.moved(place), self.normal)


@part
class Search(Part):
    """Sees every edit at once, and every body where the latest step left it."""

    index: Broadphase[Piece]
    torus: Torus

    def first(
        self, part: Convex | None, start: complex, heading: complex, length: float, accept: Accept
    ) -> Find | None:
        """Search stretch by stretch, so that a long ray pays only for the way to its hit."""
        index, middle, radius = self.index, start, 0.0
        if part is not None:
            center, radius = part.circle
            middle += center
        best, done = None, 0.0
        while True:
            here, left = middle + heading * done, length - done
            ahead = index.clear_for(here, heading, left, radius) + self.space.unit * _LOOK_AHEAD
            stretch = ahead + done
            for piece in index.along(here, heading, min(stretch, left), radius):
                find = cast_at(piece, part, start, heading, length)
                if find and (best is None or find.rank < best.rank) and accept(piece.collider):
                    best, length = find, find.distance
            done += stretch
            if done >= length:
                return best

    def overlaps(self, parts: list[Convex], accept: Accept) -> list[ColliderRecord]:
        torus = self.torus
        placed = [
            (lap, part.moved(lap) if lap else part)
            for part in parts
            for lap in torus.laps_around(part.box)
        ]
        found = {
            piece.collider
            for lap, part in placed
            for piece in self.index.in_box(part.box)
            if separation(piece.placed(), part)[0] <= EPSILON and torus.repeats(piece, lap)
        }
        return [collider for collider in sorted(found, key=by_id) if accept(collider)]

    def along(self, start: complex, heading: complex, length: float) -> list[Find]:
        """A ray's first hit on each collider, nearest first."""
        pieces = self.index.along(start, heading, length, 0.0)
        finds = [find for p in pieces if (find := cast_at(p, None, start, heading, length))]
        firsts: dict[ColliderRecord, Find] = {}
        for find in sorted(finds, key=lambda find: find.rank):
            firsts.setdefault(find.piece.collider, find)
        return list(firsts.values())

    def nearest(
        self, spot: complex, limit: float, accept: Accept
    ) -> tuple[ColliderRecord, float, complex] | None:
        """The nearest collider within `limit`, with the distance to it and its normal."""
        radius = min(self.space.unit, limit)
        while True:
            pieces = self.index.in_box(around(spot, radius))
            gaps = [(*piece.placed().distance(spot), piece.collider) for piece in pieces]
            for gap, normal, collider in sorted(gaps, key=lambda x: (x[0], x[2].id)):
                if gap <= radius and accept(collider):
                    own = collider.pieces
                    if gap <= 0 and len(own) > 1 and len(own[0].local.points) > 2:
                        gap, normal = _way_out(collider, spot, normal)
                    return collider, gap, normal
            if radius == limit:
                return None
            radius = min(4 * radius, limit)


def cast_at(
    piece: Piece, part: Convex | None, start: complex, heading: complex, length: float
) -> Find | None:
    if part is not None:
        hit = piece.placed().minus(part).cast(start, heading, 0.0, length, solid=True)
        return hit and Find(hit[0], piece, hit[1], part)
    turn = table.turn.item(piece.row)
    local = (start - table.origin.item(piece.row)) / turn
    hit = piece.local.cast(local, heading / turn, 0.0, length, solid=True)
    return hit and Find(hit[0], piece, hit[1] * turn if hit[0] else -heading, None)


def _way_out(collider: ColliderRecord, spot: complex, normal: complex) -> tuple[float, complex]:
    """The depth and normal of a point inside several pieces, by their outline and not a seam."""
    origin, turn = frame_of(collider)
    starts, ends = collider.shape._outline
    edges, offsets = ends - starts, (spot - origin) / turn - starts
    ways = edges * (offsets / edges).real.clip(0, 1) - offsets
    way: complex = ways.item(np.abs(ways).argmin()) * turn
    return -abs(way), way / abs(way) if abs(way) > EPSILON else normal
