"""A piece is one convex part of a collider, and one shape in the engine."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from .._geometry.convex import Convex
from . import table
from .native import ffi, lib

if TYPE_CHECKING:
    from ..collider import Collider


class Surface(NamedTuple):
    """What the engine needs to know of a collider."""

    friction: float
    restitution: float
    velocity: complex
    groups: int
    mask: int
    sensor: bool
    special: bool  # its contacts need a rule that only Python knows


class Piece:
    __slots__ = ("_placed", "_pose", "collider", "local", "pointer", "row")

    def __init__(self, collider: Collider, row: int, local: Convex) -> None:
        self.collider = collider
        self.row = row
        self.local = self._placed = local
        self.pointer: Any = None  # while it is in no space
        self._pose = (0j, 1 + 0j)

    def placed(self) -> Convex:
        """The piece where its body is now."""
        pose = (table.origin.item(self.row), table.turn.item(self.row))
        if pose != self._pose:
            self._placed, self._pose = self.local.moved(*pose), pose
        return self._placed

    def create(self) -> Any:
        body, radius = table.pointer(self.row), self.local.radius
        points = [(p.real, p.imag) for p in self.local.points]
        if len(points) == 1:
            self.pointer = lib.cpCircleShapeNew(body, radius, points[0])
        elif len(points) == 2:
            self.pointer = lib.cpSegmentShapeNew(body, *points, radius)
        else:
            corners = ffi.new("cpVect[]", points)
            self.pointer = lib.cpPolyShapeNewRaw(body, len(points), corners, radius)
        return self.pointer
