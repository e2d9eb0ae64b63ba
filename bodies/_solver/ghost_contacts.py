"""Keep bodies from catching on the corners and faces that are hidden where two pieces meet.

The engine sees each piece alone. A contact is false if a neighbour that reaches its point rises
above its plane. It is then moved to the open face beside the seam, or left to the neighbour. A
guest whose middle is within the pieces is pushed toward their nearest open face.

Most contacts need no look, since their normals lie in the open arcs of both pieces. A shallow
one that is surely on a hidden part is left to the neighbour at once, unless it bears a load, as a
corner in a notch does. Any other is looked at when it begins, and again only when its normal has
turned.
"""

from cmath import phase
from typing import Any

import numpy as np

from .._base.limits import FEW
from .._base.rows import MANY, ONE, Arithmetic, Selection, Values
from .._base.tuning import DEEP
from .._geometry import seams
from .._geometry.convex import Convex, around, dot
from .._model.marks import Marks
from .._model.part import Follower, part
from .._model.passage import passage_of
from .._model.records import BodyRecord, ColliderRecord, Piece
from .._model.registry import Contents
from .._munk import arbiters, manifolds, open_arcs, table
from .._munk.arbiters import Arbiter
from .._munk.broadphase import Broadphase
from .._munk.fields import Ids
from .._sweep.pressed import PressedBodies

_SAME_NORMAL = 1e-4  # radians
_FLUSH = 0.001  # metres: pieces with no more of a gap or a step between them make one surface
_RISE = 1e-7  # metres: a neighbour that rises less above a contact does so by rounding
_SHALLOW = 0.02  # metres: a guest this deep in a face may have come through it, however thin it is
_MOST_NEIGHBOURS = 48  # of a piece or of a buried guest: any more are not worked through
_SLIPPING = 0.5  # of a body's thickness: deeper than this in a hidden part, it needs a look
_SKEW = complex(0.8, 0.6)


def _signature(normals: Any) -> Any:
    """A number that changes as a normal turns, but not as it flips. A new contact's is 0.

    It is 2 + cos(2 angle + skew). The skew keeps its flat spots away from level floors and walls.
    """
    return (normals * normals * _SKEW).real + 2


def _has_turned(normals: Any, memos: Any) -> Any:
    return abs(_signature(normals) - memos) > _SAME_NORMAL


def _may_adjoin(piece: Piece, other: Piece) -> bool:
    """Whether the two are on one body, or both on walls."""
    flags = table.flags.item(piece.row) | table.flags.item(other.row)
    return other.row == piece.row or not flags & table.DYNAMIC


def _meet_alike(piece: Piece, other: Piece) -> bool:
    """Whether the second surely stops all that the first would."""
    mine, theirs = piece.surface, other.surface
    is_plain = other.row == piece.row and not (mine.special or theirs.special)
    return is_plain and (mine.groups, mine.mask) == (theirs.groups, theirs.mask)


def _goes_on(piece: Piece, other: Piece, guest: Piece) -> bool:
    """Whether a piece of another collider goes on where this one ends, as a guest meets them."""
    theirs = other.collider
    if theirs.sensor or not _may_adjoin(piece, other):
        return False
    return bool(passage_of(theirs)) == bool(passage_of(piece.collider)) and theirs.meets(
        guest.collider
    )


@part
class GhostContactFilter(Follower):
    """Corrects the contacts of pieces that are fixed, kinematic or one of several."""

    contents: Contents
    index: Broadphase[Piece]
    marks: Marks
    pressed: PressedBodies

    follows = ColliderRecord

    def set_up(self) -> None:
        self._seen: Any = None  # the counts of edits when `_walls` was begun
        # The pieces whose open arcs are known. Those of walls hold until anything may have moved.
        self._walls: list[Piece] = []
        self._of_bodies: dict[BodyRecord | None, list[Piece]] = {}

    def follow(self, collider: ColliderRecord) -> None:
        self.use(self, len(self.contents.colliders))
        self._forget(self._of_bodies.pop(collider.body, []))

    def forget_what_has_moved(self) -> None:
        edits = self.contents.revision, self.marks.teleports
        changes = None if self.space.awake().flags & table.KINEMATIC else edits
        if changes != self._seen:
            self._forget(self._walls)
            self._seen = changes

    def start_over(self) -> None:
        for pieces in (self._walls, *self._of_bodies.values()):
            self._forget(pieces)
        self._seen, self._of_bodies = None, {}

    def _forget(self, pieces: list[Piece]) -> None:
        while pieces:
            if (piece := pieces.pop()).is_inserted:
                is_wall = not table.flags.item(piece.row) & table.DYNAMIC
                self.space.manifolds.set_seams(piece, is_wall or piece.surface.compound)

    def correct_all(self) -> None:
        if self.pressed.buried:
            self.pressed.buried.clear()
        if not len(ids := self.space.manifolds.on_seams):
            return
        if len(ids) > FEW // 2:
            ids = ids[_has_turned(manifolds.normal.get(ids), manifolds.memo.get(ids))]
            turned = (self._settle(ids) if len(ids) > FEW // 3 else ids).tolist()
        else:
            normal, memo = manifolds.normal.item, manifolds.memo.item
            turned = [id for id in ids.tolist() if _has_turned(normal(id), memo(id))]
        for arbiter in map(manifolds.arbiter_of, turned):
            self.correct(arbiter, *arbiters.proxies(arbiter, self.space.proxies))

    def _settle(self, ids: Ids) -> Ids:
        """Return those that the open arcs leave in doubt."""
        rows = manifolds.ends_of(ids)
        is_open, is_hidden = manifolds.classify(ids, rows)
        manifolds.memo.set(ids[is_open], _signature(manifolds.normal.get(ids[is_open])))
        if np.count_nonzero(is_hidden):
            is_hidden &= self._is_shallow(MANY, ids, *rows)
            dropped = ids[is_hidden & ~manifolds.are_loaded(ids)]
            manifolds.hold_apart(dropped, self.space.slop, self.space.dt)
        doubtful: Ids = ids[~(is_open | is_hidden)]
        return doubtful

    def _is_shallow(self, ops: Arithmetic, ids: Selection, first: Values, second: Values) -> Values:
        """For the rows of both bodies: whether neither could be slipping into a seam.

        A corner, or a ball in a solid's notch, can do so sooner than a ball on a line.
        """
        one, two = ops.get(table.thinnest, first), ops.get(table.thinnest, second)
        overlaps = manifolds.overlaps(ids, self.space.dt)
        is_deep = manifolds.has_solid(ops, ids) & (overlaps >= DEEP * self.space.unit)
        return (overlaps < ops.min(one, two) * _SLIPPING) > is_deep

    def correct(self, arbiter: Arbiter, first: Piece, second: Piece) -> None:
        normal, memo = arbiters.normal_of(arbiter), arbiters.memo_of(arbiter)
        if not normal or abs((signature := _signature(normal)) - memo[0]) <= _SAME_NORMAL:
            return
        memo[0] = signature
        doubts = []
        for side, piece, guest in ((1, first, second), (-1, second, first)):
            arcs = self._arcs_of(piece)
            if not open_arcs.holds(arcs, normal * side / table.turn.item(piece.row)):
                doubts.append((side, piece, guest))
                if arcs[-1] & open_arcs.COMPLETE:
                    id = arbiters.id_of(arbiter)
                    if self._is_shallow(ONE, id, piece.row, guest.row):
                        if not manifolds.are_loaded(id):
                            manifolds.hold_apart(id, self.space.slop, self.space.dt)
                        return
        for side, piece, guest in doubts:
            contact = self._way_out(piece, guest)
            if contact is None:
                if not (face := self._true_face(arbiter, normal * side, piece, guest)):
                    continue
                contact = seams.on_face(piece.placed(), guest.placed(), *face, self._flush)
            memo[0], pair, dt = 0, (first, second), self.space.dt
            if contact:
                on_first, on_second = contact[:2][::side]
                arbiters.rewrite(arbiter, pair, (on_first, on_second), contact[2] * side, dt)
            else:
                manifolds.hold_apart(arbiters.id_of(arbiter), self.space.slop, dt)
            return

    @property
    def _flush(self) -> float:
        return _FLUSH * self.space.unit

    def _arcs_of(self, piece: Piece) -> list[int]:
        word = open_arcs.words.item(id := piece.id)
        if word == open_arcs.ALL:  # also of a piece that has lost its seams since
            return [word]
        if word == open_arcs.UNKNOWN:
            piece.arcs = self._find_arcs(piece)
            open_arcs.words.set(id, piece.arcs[0])
        return piece.arcs

    def _find_arcs(self, piece: Piece) -> list[int]:
        shape, body = piece.placed(), piece.collider.body
        is_wall = not table.flags.item(piece.row) & table.DYNAMIC
        if is_wall:
            self._walls.append(piece)
        elif not piece.lap:  # an image is made anew after any edit
            self._of_bodies.setdefault(body, []).append(piece)
        arcs = seams.sides_of_line(shape) if len(shape.points) == 2 else []
        is_complete = False
        if not is_wall or self._seen is not None:  # or else its neighbours may be moving
            near = self.index.with_images_in(shape.box, _SHALLOW * self.space.unit)
            near = [each for each in near if each is not piece and _may_adjoin(piece, each)]
            if not near and not piece.surface.compound:  # its contacts need not even come here
                self.space.manifolds.set_seams(piece, False)
                return [open_arcs.ALL]
            if len(shape.points) > 1 and len(near) <= _MOST_NEIGHBOURS:
                find = seams.open_arcs if len(shape.points) > 2 else seams.open_arcs_of_line
                arcs, is_complete = find(shape, [each.placed() for each in near], self._flush)
                is_complete &= all(_meet_alike(piece, each) for each in near)
        if len(shape.points) == 1:  # a ball has no face to offer
            return [open_arcs.ALL]
        turn = phase(table.turn.item(piece.row))
        return open_arcs.pack([(first - turn, width) for first, width in arcs], is_complete)

    def _way_out(self, piece: Piece, guest: Piece) -> tuple[complex, complex, complex] | None:
        """The places and normal that push a guest out, if its middle is within a solid's pieces."""
        if len(piece.local.points) == 2 or piece.collider.one_way:
            return None
        shape = guest.placed()
        middle, reach = shape.circle
        near = self._one_solid(piece, guest, middle, 0.0)
        if not any(each.holds(middle) for each in near):
            return None
        while len(near := self._one_solid(piece, guest, middle, reach)) <= _MOST_NEIGHBOURS:
            way = seams.way_out([each.placed() for each in near], middle, self._flush)
            if way is None or len(near) == 1:
                return None
            distance, normal = way
            if distance <= reach:
                self.pressed.buried.update((guest, each.collider) for each in near)
                deepest = shape.support(-normal) + dot(middle, normal)
                return middle + normal * distance, middle - normal * deepest, normal
            reach = 2 * distance
        return None

    def _one_solid(self, piece: Piece, guest: Piece, point: complex, reach: float) -> list[Piece]:
        """Lines hold nothing, and a wall that moves by itself is a solid of its own."""
        flags = table.flags.item
        return [
            each
            for each in self._one_surface(piece, guest, point, reach)
            if len(each.local.points) != 2
            and (
                each.row == piece.row or not (flags(each.row) | flags(piece.row)) & table.KINEMATIC
            )
        ]

    def _one_surface(self, piece: Piece, guest: Piece, point: complex, reach: float) -> list[Piece]:
        """The pieces near a point that make one surface with this one, which may be among them."""
        own = piece.collider
        is_whole_body = (
            own.body is not None and own.body.is_movable and len(own.body.colliders) == 1
        )
        if is_whole_body and not piece.lap and len(own.pieces) <= FEW:
            return own.pieces
        near = self.index.with_images_in(around(point, reach))
        return [each for each in near if each.collider is own or _goes_on(piece, each, guest)]

    def _true_face(
        self, arbiter: Arbiter, outward: complex, piece: Piece, guest: Piece
    ) -> tuple[seams.Edge, list[Convex]] | None:
        """The open face that a contact belongs on and the neighbours, if those hide its own."""
        unit, shape, thickness = self.space.unit, piece.local, guest.local.thickness
        # A seam begins at a corner, and the guest is no deeper in it than either is thick.
        arm = arbiters.first_arm(arbiter, piece) / table.turn.item(piece.row)
        point = table.cog.item(piece.row) + arm
        depth = thickness if len(shape.points) > 2 else shape.radius
        if (
            min([abs(p - point) for p in shape.points])
            >= depth + shape.radius + 3 * _SHALLOW * unit
        ):
            return None
        first, second = arbiters.proxies(arbiter, self.space.proxies)
        point = arbiters.surface_points(arbiter, first, second)[:2][piece is second]
        near = self._one_surface(piece, guest, point, shallow := _SHALLOW * unit)
        neighbours = [each.placed() for each in near if each is not piece]
        height = dot(point, outward) + _RISE * unit
        if not any(
            each.distance(point)[0] <= self._flush and each.support(outward) > height
            for each in neighbours
        ):
            return None
        limits = self._flush, shallow, max(thickness, shallow)
        face = seams.open_face(piece.placed(), guest.placed(), point, neighbours, *limits)
        return (face, neighbours) if face and abs(face[1] * -1j - outward) > _SAME_NORMAL else None
