"""The rules that the engine lacks, applied to single contacts while it solves.

Only contacts of unequal materials, or of a collider with a special feature, come here.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._engine import arbiters, sleep, table
from ._engine.piece import Piece
from ._geometry.convex import around, dot

if TYPE_CHECKING:
    from .collider import Collider
    from .world import World


class Rules:
    def __init__(self, world: World) -> None:
        self._world, self._pieces = world, world._space.pieces
        # Whether a collider passes through a one-way platform, by their ids. The verdict is made
        # when they meet and holds until they part.
        self.passing: dict[tuple[int, int], bool] = {}
        self._verdicts: dict[tuple[int, int], bool] = {}
        self._true_normals: dict[Any, complex] = {}  # by arbiter: known not to be on a seam

    def mix(self, arbiter: Any) -> None:
        a, b = self._pieces[arbiter.a].collider, self._pieces[arbiter.b].collider
        arbiter.u = (a._friction + b._friction) / 2
        arbiter.e = (a._restitution + b._restitution) / 2

    def judge(self, arbiter: Any) -> None:
        first, second = self._pieces[arbiter.a], self._pieces[arbiter.b]
        a, b = first.collider, second.collider
        if not a._meets(b):  # the engine lets mute sensors through, and the ends of an idle joint
            return
        if a._sensor or b._sensor:
            self._world._touches.saw(a, b, arbiter)
            return
        self.mix(arbiter)
        self._smooth(arbiter, first, second)
        if a._one_way or b._one_way:
            on_a, on_b = arbiters.points(arbiter, first.row, second.row)
            normal = arbiters.normal(arbiter)
            arbiter.processCollision = not self.passes(
                second, first, normal, dot(on_b - on_a, normal), on_a
            )
            if not arbiter.processCollision:
                return
        else:
            arbiter.processCollision = True
        if a._surface_velocity or b._surface_velocity:  # a conveyor's load stays awake
            for row in (first.row, second.row):
                if table.flags.item(row) & table.DYNAMIC:
                    table.idle[row] = 0
        if a._events or b._events:
            self._world._touches.saw(a, b, arbiter)

    def end_solve(self) -> None:
        if self.passing or self._verdicts:
            self.passing, self._verdicts = self._verdicts, {}

    # One-way platforms

    def reconsider(self, colliders: Iterable[Collider]) -> None:
        """Drop the verdicts on colliders that were edited or teleported."""
        if self.passing:
            ids = {collider._id for collider in colliders}
            self.passing = {key: v for key, v in self.passing.items() if ids.isdisjoint(key)}

    def passes(
        self, piece: Piece, other: Piece, normal: complex, gap: float, point: complex | None = None
    ) -> bool:
        """Whether one of two touching pieces lets the other through. The normal is `other`'s.

        With the `point` of contact this is the solver asking, and the verdict is kept.
        """
        if piece.collider._sensor or other.collider._sensor:
            return False
        for platform, guest, outward in ((other, piece, normal), (piece, other, -normal)):
            if platform.collider._one_way:
                key = (platform.collider._id, guest.collider._id)
                verdict = self.passing.get(key)
                if verdict is None:
                    verdict = not self._lands(platform, guest, outward, gap, point)
                if point is not None:
                    self._verdicts[key] = verdict and self._verdicts.get(key, True)
                if verdict:
                    return True
        return False

    def _lands(
        self, platform: Piece, guest: Piece, normal: complex, gap: float, point: complex | None
    ) -> bool:
        if not platform.collider._blocks(normal):
            return False
        if point is None:
            point = table.center.item(guest.row)
        velocity = table.velocity_at(guest.row, point) - table.velocity_at(platform.row, point)
        slop = self._world._space.slop
        return -gap <= 2 * slop or dot(velocity, normal) <= 10 * slop

    # Seams

    def _smooth(self, arbiter: Any, first: Piece, second: Piece) -> None:
        """Turn a normal that comes from a face hidden in a seam into that of the true surface."""
        normal = arbiters.normal(arbiter)
        known = self._true_normals.get(arbiter)
        if known and abs(normal - known) < 1e-3 and arbiter.state != arbiters.FIRST_CONTACT:
            return
        self._true_normals[arbiter] = normal
        for side, (piece, guest) in enumerate(((first, second), (second, first))):
            swept = table.flags.item(guest.row) & table.CCD and sleep.is_static(piece.row)
            if swept or len(piece.collider._pieces) > 1:
                point, sign = arbiters.points(arbiter, first.row, second.row)[side], 1 - 2 * side
                if face := self._true_face(piece, guest, point, normal * sign):
                    arbiter.n = (face.real * sign, face.imag * sign)
                    del self._true_normals[arbiter]
                    return

    def _true_face(self, piece: Piece, guest: Piece, point: complex, normal: complex) -> complex:
        """The open face of `piece` to use instead of `normal`, or 0 if the normal is sound."""
        slop, static = self._world._space.slop, sleep.is_static(piece.row)
        probe = slop / 5
        siblings = [
            other.placed()
            for other in self._world._index.indexed_in(around(point, 4 * slop))
            if other is not piece
            and (other.row == piece.row or (static and sleep.is_static(other.row)))
            and not other.collider._sensor
            and bool(other.collider._one_way) == bool(piece.collider._one_way)
            and other.collider._meets(guest.collider)
        ]

        def is_hidden(spot: complex, outward: complex, share: float) -> bool:
            return any(s.distance(spot + outward * probe)[0] < share * probe for s in siblings)

        if not is_hidden(point, normal, 1 - 1e-6):
            return 0j
        shape, visitor = piece.placed(), guest.placed()
        best, least = 0j, max(visitor.thickness, 4 * slop)
        for start, along, length in shape.edges:
            face = along * -1j
            depth = dot(start, face) + shape.radius + visitor.support(-face)
            inset = min(3 * probe, length / 2)
            spot = start + along * min(max(dot(point - start, along), inset), length - inset)
            spot += face * shape.radius
            near = abs(spot - point) < 4 * slop + max(depth, 0)
            if depth < least and near and not is_hidden(spot, face, 0.5):
                best, least = face, depth
        return best
