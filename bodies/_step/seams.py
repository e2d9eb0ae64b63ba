"""Keep bodies from catching on the faces that are hidden where two pieces meet."""

from .._engine import arbiters, islands, table
from .._engine.arbiters import Arbiter
from .._engine.index import Index
from .._engine.space import Space
from .._geometry.convex import around, dot
from .._state.records import Piece

_SAME_NORMAL = 1e-3  # radians: a contact that has turned less needs no second look
_PROBE = 0.2  # slops: how far in front of a face we look for a piece that hides it
_NEAR = 4  # slops: how far from a contact a piece or a face may be, and still be part of its seam


class Seams:
    """Corrects the normals of contacts on seams."""

    def __init__(self, space: Space[Piece], index: Index[Piece]) -> None:
        self._space = space
        self._index = index
        self._true_normals: dict[Arbiter, complex] = {}  # known not to be on a seam

    def smooth(self, arbiter: Arbiter, first: Piece, second: Piece) -> None:
        """Turn a normal that comes from a face hidden in a seam into that of the true surface."""
        normal = arbiters.normal(arbiter)
        known = self._true_normals.get(arbiter)
        if known and abs(normal - known) < _SAME_NORMAL and not arbiters.is_new(arbiter):
            return
        self._true_normals[arbiter] = normal
        for side, (piece, guest) in enumerate(((first, second), (second, first))):
            swept = table.flags.item(guest.row) & table.CCD and islands.is_static(piece.row)
            if swept or len(piece.collider.pieces) > 1:
                point, sign = arbiters.points(arbiter, first.row, second.row)[side], 1 - 2 * side
                if face := self._true_face(piece, guest, point, normal * sign):
                    arbiters.set_normal(arbiter, face * sign)
                    del self._true_normals[arbiter]
                    return

    def _true_face(self, piece: Piece, guest: Piece, point: complex, normal: complex) -> complex:
        """The open face of `piece` to use instead of `normal`, or 0 if the normal is sound."""
        probe, near = _PROBE * self._space.slop, _NEAR * self._space.slop
        static = islands.is_static(piece.row)
        siblings = [
            other.placed()
            for other in self._index.indexed_in(around(point, near))
            if other is not piece
            and (other.row == piece.row or (static and islands.is_static(other.row)))
            and not other.collider.sensor
            and bool(other.collider.one_way) == bool(piece.collider.one_way)
            and other.collider.meets(guest.collider)
        ]

        def is_hidden(spot: complex, outward: complex, share: float) -> bool:
            return any(s.distance(spot + outward * probe)[0] < share * probe for s in siblings)

        if not is_hidden(point, normal, 1 - 1e-6):
            return 0j
        shape, visitor = piece.placed(), guest.placed()
        best, least = 0j, max(visitor.thickness, near)
        for start, along, length in shape.edges:
            face = along * -1j
            depth = dot(start, face) + shape.radius + visitor.support(-face)
            inset = min(3 * probe, length / 2)
            spot = start + along * min(max(dot(point - start, along), inset), length - inset)
            spot += face * shape.radius
            close = abs(spot - point) < near + max(depth, 0)
            if depth < least and close and not is_hidden(spot, face, 0.5):
                best, least = face, depth
        return best
