"""Keep bodies from catching on the corners and faces that are hidden where two pieces meet.

The engine sees each piece alone. A contact is false if a neighbour that reaches its point rises
above its plane. It is then moved to the open face beside the seam, or left to the neighbour. Each
contact is looked at when it begins, and again only when its normal has turned.
"""

from typing import Any

from .._base.limits import FEW
from .._core.feature import Feature
from .._core.records import ColliderRecord, Piece
from .._geometry.convex import Convex, around, dot
from .._munk import arbiters, manifolds, table
from .._munk.arbiters import Arbiter

_SAME_NORMAL = 1e-4  # radians
_FLUSH = 0.001  # metres: pieces with no more of a gap or a step between them make one surface
_RISE = 1e-7  # metres: a neighbour that rises less above a contact does so by rounding
_SHALLOW = 0.02  # metres: a guest this deep in a face may have come through it, however thin it is
_SKEW = complex(0.8, 0.6)


def _signature(normals: Any) -> Any:
    """A number that changes as a normal turns, but not as it flips. A new contact's is 0.

    It is 2 + cos(2 angle + skew). The skew keeps its flat spots away from level floors and walls.
    """
    return (normals * normals * _SKEW).real + 2


def _has_turned(normals: Any, memos: Any) -> Any:
    return abs(_signature(normals) - memos) > _SAME_NORMAL


def _is_one_surface(piece: Piece, other: Piece, guest: Piece, movable: int) -> bool:
    """Whether a piece of another collider goes on where this one ends, as a guest meets them."""
    if other.row != piece.row and (movable or table.flags.item(other.row) & table.DYNAMIC):
        return False
    theirs = other.collider
    is_alike = bool(theirs.passage) == bool(piece.collider.passage)
    return is_alike and not theirs.sensor and theirs.meets(guest.collider)


class GhostContactFilter(Feature):
    """Corrects the contacts of pieces that are fixed, kinematic or one of several."""

    follows = ColliderRecord

    def set_up(self) -> None:
        self._seen: Any = None  # the counts of edits when `_alone` was begun
        self._alone: dict[Piece, bool] = {}  # whether each fixed piece has no neighbour at all

    def follow(self, _collider: ColliderRecord) -> None:
        self.use(self, len(self.sim.contents.colliders))

    def begin_step(self, _dt: float) -> None:
        """Forget who is alone, if anything may have come near."""
        edits = self.sim.contents.revision, self.sim.edits.teleports
        changes = None if self.space.awake().flags & table.KINEMATIC else edits
        if changes != self._seen:
            self.start_over()
            self._seen = changes

    def start_over(self) -> None:
        for piece, alone in self._alone.items():
            if alone and piece.is_inserted:
                self.space.manifolds.set_seams(piece, True)
        self._alone.clear()
        self._seen = None

    def modify_contacts(self) -> None:
        if not len(ids := self.space.manifolds.on_seams):
            return
        if len(ids) > FEW // 2:
            turned = ids[_has_turned(manifolds.normal.get(ids), manifolds.memo.get(ids))].tolist()
        else:
            normal, memo = manifolds.normal.item, manifolds.memo.item
            turned = [id for id in ids.tolist() if _has_turned(normal(id), memo(id))]
        for arbiter in map(manifolds.arbiter_of, turned):
            self.correct(arbiter, *arbiters.proxies(arbiter, self.space.proxies))

    def correct(self, arbiter: Arbiter, first: Piece, second: Piece) -> None:
        normal, memo = arbiters.normal_of(arbiter), arbiters.memo_of(arbiter)
        if not normal or abs((signature := _signature(normal)) - memo[0]) <= _SAME_NORMAL:
            return
        memo[0] = signature
        for side, piece, guest in ((1, first, second), (-1, second, first)):
            if not self._may_be_at_a_seam(arbiter, normal, piece, guest):
                continue
            point = arbiters.surface_points(arbiter, first, second)[:2][side < 0]
            outward = normal * side
            if not (neighbours := self._hiding(piece, guest, point, outward)):
                continue
            if not (face := self._open_face(piece, guest, point, neighbours)):
                continue
            if abs(face[1] * -1j - outward) <= _SAME_NORMAL:
                continue
            memo[0], pair, dt = 0, (first, second), self.space.dt
            if contact := self._on_face(piece.placed(), guest.placed(), face):
                on_first, on_second = contact[:2][::side]
                arbiters.rewrite(arbiter, pair, (on_first, on_second), contact[2] * side, dt)
            else:
                arbiters.hold_apart(arbiter, pair, self.space.slop, dt)
            return

    def _may_be_at_a_seam(
        self, arbiter: Arbiter, normal: complex, piece: Piece, guest: Piece
    ) -> bool:
        """A seam begins at a corner, and the guest is no deeper in it than either is thick."""
        if table.flags.item(piece.row) & table.DYNAMIC and not piece.surface.compound:
            return False
        if self._seen is not None and not piece.surface.compound and self._is_alone(piece):
            return False
        shape, turn = piece.local, table.turn.item(piece.row)
        if len(shape.points) == 2 and abs(dot(normal / turn, shape.edges[0][1])) <= _SAME_NORMAL:
            return False  # the side of a line, which has no other face to offer
        point = table.cog.item(piece.row) + arbiters.first_arm(arbiter, piece) / turn
        depth = guest.local.thickness if len(shape.points) > 2 else shape.radius
        near = depth + shape.radius + 3 * _SHALLOW * self.space.unit
        return min([abs(corner - point) for corner in shape.points]) < near

    def _is_alone(self, piece: Piece) -> bool:
        """The contacts of a piece that is alone need no look, so they do not even come here."""
        if piece not in self._alone:
            shape = piece.placed()
            reach = shape.radius + _SHALLOW * self.space.unit
            near = (p for c in shape.points for p in self.sim.index.indexed_in(around(c, reach)))
            self._alone[piece] = alone = all(
                p is piece or table.flags.item(p.row) & table.DYNAMIC for p in near
            )
            if alone:
                self.space.manifolds.set_seams(piece, False)
        return self._alone[piece]

    def _hiding(self, piece: Piece, guest: Piece, point: complex, normal: complex) -> list[Convex]:
        """The neighbours of a piece at a point, if any of them rises above it along the normal."""
        own, unit = piece.collider, self.space.unit
        movable = table.flags.item(piece.row) & table.DYNAMIC
        if movable and own.body and len(own.body.colliders) == 1 and len(own.pieces) <= FEW:
            neighbours = [other for other in own.pieces if other is not piece]
        else:
            neighbours = [
                other
                for other in self.sim.index.indexed_in(around(point, _SHALLOW * unit))
                if other is not piece
                and (other.collider is own or _is_one_surface(piece, other, guest, movable))
            ]
        for other in neighbours:
            turn = table.turn.item(other.row)
            spot, up = (point - table.origin.item(other.row)) / turn, normal / turn
            if (
                other.local.distance(spot)[0] <= _FLUSH * unit
                and other.local.support(up) > dot(spot, up) + _RISE * unit
            ):
                return [each.placed() for each in neighbours]
        return []

    def _open_face(
        self, piece: Piece, other: Piece, point: complex, neighbours: list[Convex]
    ) -> tuple[complex, complex, float] | None:
        """Of the open faces that end at the seam, the edge in which the guest is least deep."""
        flush, shallow = _FLUSH * self.space.unit, _SHALLOW * self.space.unit
        shape, guest, thickness = piece.placed(), other.placed(), other.local.thickness

        def is_covered(spot: complex, within: float) -> bool:
            return min([each.distance(spot)[0] for each in neighbours]) <= within

        best, least = None, max(thickness, shallow)
        for edge in shape.edges:
            start, along, length = edge
            face = along * -1j
            depth = dot(start, face) + shape.radius + guest.support(-face)
            if depth >= least:
                continue
            start += face * shape.radius
            way = min(max(dot(point - start, along), 0), length)
            inset = min(3 * flush, length / 2)
            inside = start + along * min(max(way, inset), length - inset)
            if (
                abs((nearest := start + along * way) - point) < shallow + max(depth, 0)
                and is_covered(nearest, flush)
                and not is_covered(inside + face * (2 * flush), 1.25 * flush)
            ):
                best, least = edge, depth
        return best

    def _on_face(
        self, shape: Convex, guest: Convex, edge: tuple[complex, complex, float]
    ) -> tuple[complex, complex, complex] | None:
        """The places and normal of the guest's deepest point, if that lies over this face."""
        start, along, length = edge
        face, flush = along * -1j, _FLUSH * self.space.unit
        for corner in guest.feature(-face):
            if -flush <= (way := dot(corner - start, along)) <= length + flush:
                return start + along * way + face * shape.radius, corner - face * guest.radius, face
        return None
