"""One piece of a level as a character sees it, and a touch of it."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from .._base.checks import vec2d
from .._features.one_way import depth_beside
from .._geometry.convex import (
    Convex,
    dot,
    touch_point,
)
from .._geometry.impact import Path
from .._model.passage import blocks
from .._model.records import ColliderRecord, Piece
from .._munk import table
from ..events import Hit

_SAME_CORNER = 1e-7  # metres
_AT_REST = Path(0j, 0.0, 0j, 0.0, 0j)
# A character meets the same few pieces step after step.
_difference = lru_cache(1024)(Convex.minus)


def coming_path(row: int, dt: float) -> Path:
    center, angle, flags = table.center.item(row), table.angle.item(row), table.flags.item(row)
    if flags & table.POSITION_BASED:
        motion, spin = table.target.item(row) - center, table.target_angle.item(row) - angle
    else:
        motion, spin = table.linvel.item(row) * dt, table.angvel.item(row) * dt
    return Path(center, angle, motion, spin, table.cog.item(row))


class Obstacle:
    """One piece of the level, against one piece of the character."""

    __slots__ = (
        "after",
        "before",
        "collider",
        "lap",
        "loose",
        "moves",
        "one_way",
        "own",
        "path",
        "piece",
        "placed",
        "shape",
    )

    def __init__(
        self, piece: Piece, collider: ColliderRecord, own: Convex, lap: complex, dt: float
    ) -> None:
        """`own` is a piece of the character's `collider`. The obstacle truly lies a `lap` away."""
        self.piece, self.collider, self.own, self.lap = piece, collider, own, lap
        self.placed = self.shape = piece.placed().moved(-lap) if lap else piece.placed()
        self.before = self.after = _difference(self.shape, own)
        flags = table.flags.item(piece.row)
        path = coming_path(piece.row, dt) if flags else _AT_REST
        self.path = path = path._replace(center=path.center - lap) if lap and flags else path
        # Where a dynamic body will be is the solver's business, so it counts as standing still.
        self.loose = bool(flags & table.DYNAMIC)
        self.moves = path.moves and not self.loose
        if self.moves:
            self.advance()
        self.one_way = bool(piece.collider.one_way)

    def advance(self) -> None:
        self.shape = self.path.place(self.piece.local, 1.0)
        self.after = self.shape.minus(self.own)

    def blocks(self, normal: complex, place: complex, gap: float) -> bool:
        """Whether it stops a character that comes from `place`."""
        collider = self.piece.collider
        if not self.one_way:
            return True
        return (
            blocks(collider, normal) and depth_beside(collider, self.before, place, normal) <= gap
        )


class Touch(NamedTuple):
    """The character at `position`, up against an obstacle."""

    position: complex
    normal: complex
    obstacle: Obstacle
    shape: Convex

    @property
    def collider(self) -> ColliderRecord:
        return self.obstacle.piece.collider

    @property
    def row(self) -> int:
        return self.obstacle.piece.row

    @property
    def point(self) -> complex:
        return touch_point(self.shape, self.obstacle.own.moved(self.position), self.normal)

    def hit(self, start: complex) -> Hit:
        distance = abs(self.position - start)
        return Hit(self.collider.handle, vec2d(self.point), vec2d(self.normal), distance)

    def height_above_feet(self, up: complex) -> float:
        return dot(self.point - self.position, up) + self.obstacle.own.support(-up)

    def top(self, up: complex) -> float:
        """How far the touched face or corner reaches above the character's feet."""
        highest = max([dot(p - self.position, up) for p in self.shape.feature(self.normal)])
        return highest + self.shape.radius * dot(self.normal, up) + self.obstacle.own.support(-up)

    def faces_at_corner(self) -> list[complex]:
        """The normals of the two faces that meet at the touch, if it is on a corner."""
        corner = self.shape.feature(self.normal)
        if len(corner) > 1:
            return []
        return [
            along * -1j
            for start, along, length in self.shape.edges
            if min(abs(start - corner[0]), abs(start + along * length - corner[0])) < _SAME_CORNER
        ]

    def ride(self, dt: float) -> complex:
        """How far the ground carries the character in the coming step."""
        belt = self.collider.surface_velocity * dt
        belt -= self.normal * dot(belt, self.normal)
        return self.obstacle.path.carry(self.point, 0.0) - self.point + belt
