"""Follow swept bodies through one move, pair by pair.

Impacts are handled in the order of their times, because stopping one body changes what the others
meet. A wall that stands still outranks one that moves, which outranks a dynamic body.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .._base.rows import ONE
from .._geometry.bounded import way_in
from .._geometry.convex import dot
from .._geometry.impact import Approach, Path, least_gap
from .._joints.kinds import anchors_of, kind_of
from .._model.hooks import Hooks
from .._model.records import JointRecord, Piece
from .._model.registry import Contents
from .._munk import table
from .._munk.space import Space
from ..bounds import Bounds
from .candidates import Candidates, Pair
from .depths import GRAZE, Depths, depths_of, stopping_depth
from .moves import box_along, path_of
from .pressed import PressedBodies

_TURNS = 6  # changes of course that a body gets in one move, before it only stops
_CRUSHED_TURNS = 3 * _TURNS  # after so many, a kinematic body is crushing it against a wall
# An overlap may deepen by this share of the skin in a move, or a body that slides under load would
# stall. At the piece's deepest, only by what rounding needs.
_SINKING, _ROUNDING = 0.1, 1e-7
_LATEST = 1 - 1e-9  # of a move: an impact after this is left to the next
_FASTEST_ESCAPE = 4  # times its slide: the most that a body speeds up to keep ahead of a push


class _Impact(NamedTuple):
    """Two pieces meet, unless either changes course first."""

    time: float
    order: tuple[float, ...]  # settles a tie, the same way whatever was found first
    turns: tuple[int, int]  # of both bodies so far: it is void once either turns again
    piece: Piece
    other: Piece
    normal: complex
    was_touching: bool


class _Tug(NamedTuple):
    """A joint comes taut, so a body must stop as its neighbour did, or ride the same carrier."""

    time: float
    order: tuple[float, ...]
    row: int
    carrier: int | None


class Courses:
    """The courses of the bodies through one move."""

    def __init__(
        self,
        space: Space[Piece],
        contents: Contents,
        candidates: Candidates,
        hooks: Hooks,
        bounds: Bounds | None,
        pressed: PressedBodies,
        dt: float,
    ) -> None:
        self._space, self._contents, self._candidates = space, contents, candidates
        self._hooks, self._bounds, self._pressed, self._dt = hooks, bounds, pressed, dt
        self._paths: dict[int, Path] = {}
        self._turns: dict[int, int] = {}  # how often each body has changed course
        self._pushes: dict[int, complex] = {}  # the normal of what is carrying a body along
        self._pushed: set[int] = set()  # pushed by a kinematic body, directly or down a line
        self._halted: set[int] = set()  # those that no joint needs to stop any more
        self._pairs: dict[int, dict[Pair, None]] = defaultdict(dict)
        self._events: list[_Impact | _Tug] = []
        self._known_depths: dict[Piece, Depths] = {}
        self._count = 0
        self.jammed: set[int] = set()  # driven on, though as deep as they may go
        self.hardest_blow = 0.0
        self.sensed: dict[Pair, None] = {}

    def follow(self, pairs: Iterable[Pair]) -> None:
        for piece, other in pairs:
            self._watch(piece, other, 0.0)
        while self._events:
            event = heapq.heappop(self._events)
            if isinstance(event, _Impact):
                self._meet(event)
            elif event.row not in self._halted:
                self._halt(event.row, event.time, event.carrier)

    def changed(self) -> dict[int, tuple[complex, float]]:
        """The whole motion and turn of each body that changed course, by row and oldest first."""
        moves = {}
        for row in sorted(self._turns, key=lambda row: self._contents.by_row[row].id):
            path = self._paths[row]
            motion = path.center - table.center.item(row) + path.motion
            moves[row] = motion, path.angle - table.angle.item(row) + path.spin
        return moves

    def _path(self, row: int) -> Path:
        if (path := self._paths.get(row)) is None:
            path = self._paths[row] = path_of(row, self._dt)
        return path

    # Finding impacts

    def _watch(self, piece: Piece, other: Piece, time: float) -> None:
        """The first is dynamic. If the second is too, either must have CCD."""
        if self._pressed.are_tangled(piece.row, other.row):
            return
        a, b = piece.collider, other.collider
        flags, other_flags = table.flags.item(piece.row), table.flags.item(other.row)
        if other_flags & table.CCD and (b.id < a.id or not flags & table.CCD):
            piece, other = other, piece
        elif not flags & table.CCD and (other_flags & table.DYNAMIC or a.sensor or b.sensor):
            return
        pair = piece, other
        if (
            pair in self._pairs[piece.row]
            or not a.meets(b)
            or (piece, other.collider) in self._pressed.buried
        ):
            return
        if a.sensor or b.sensor:
            self.sensed[pair] = None
        elif (piece.row, other.row) not in self._pressed.crushed:
            self._pairs[piece.row][pair] = self._pairs[other.row][pair] = None
            self._test(piece, other, time)

    def _depths(self, piece: Piece) -> Depths:
        """Among others only passing through counts, or each stop would set off more."""
        if (depths := self._known_depths.get(piece)) is None:
            row, unit = piece.row, self._space.unit
            if has_ccd := table.flags.item(row) & table.CCD != 0:
                may_sink = table.constraints.item(row) != 0 or row in self._candidates.crowded
            else:
                may_sink = table.is_held(row)
            depths = self._known_depths[piece] = depths_of(
                ONE, piece.thickness, has_ccd, may_sink, unit
            )
        return depths

    def _is_exact(self, piece: Piece) -> bool:
        """Two such balls may not graze each other, since that would miss a fine cut."""
        return len(piece.local.points) == 1 and piece.row not in self._candidates.crowded

    def _test(self, piece: Piece, other: Piece, time: float) -> None:
        """Queue the next impact of a pair, if it has one."""
        path, other_path = self._path(piece.row), self._path(other.row)
        if not (path.motion != other_path.motion or path.spin or other_path.spin):
            return
        skin, allowed, deepest = self._depths(piece)
        if (other_flags := table.flags.item(other.row)) & table.CCD:
            skin, allowed, deepest = map(min, (skin, allowed, deepest), self._depths(other))
        two_balls = other_flags & table.DYNAMIC and self._is_exact(piece) and self._is_exact(other)
        has_bound = not (two_balls or other_path.spin or time or other.row in self._turns)
        if has_bound and least_gap(piece.local, path, other.placed(), other_path.motion) > -allowed:
            return
        approach = Approach(piece.local, path, other.local, other_path, time)
        gap = approach.gap
        if gap <= 0:
            # The gap may fall to -allowed, or by a share of the skin if it is that deep already,
            # but not below -deepest, unless it is there already too.
            floor = max(min(-allowed, gap - skin * _SINKING), min(-deepest, gap - skin * _ROUNDING))
            hit = approach.reaches(floor, (gap - floor) / 4)
            if hit and gap - skin * _SINKING < -deepest:
                self.jammed.add(piece.row)
        else:
            is_ball, has_ccd = len(piece.local.points) == 1, table.flags.item(piece.row) & table.CCD
            inside = stopping_depth(ONE, skin, is_ball, has_ccd != 0, self._space.slop)
            hit = None if two_balls else approach.reaches(-GRAZE * allowed, allowed / 8)
            if hit or two_balls:
                hit = approach.reaches(-inside, inside / 2) or hit
        if hit and hit[0] < _LATEST and not self._passes(piece, other, hit[1], gap):
            self._count += 1
            ids, normal = (piece.collider.id, other.collider.id), hit[1]
            order = (*ids, normal.real, normal.imag, gap, self._count)
            turns = (self._turns.get(piece.row, 0), self._turns.get(other.row, 0))
            impact = _Impact(hit[0], order, turns, piece, other, normal, gap <= 0)
            heapq.heappush(self._events, impact)

    def _passes(self, piece: Piece, other: Piece, normal: complex, gap: float) -> bool:
        if gap <= 0:
            return any(hook(piece, other, normal, gap) for hook in self._hooks.passes)
        return any(hook(piece, other, normal) for hook in self._hooks.lets_by)

    # Answering them

    def _meet(self, impact: _Impact) -> None:
        time, _, turns, piece, other, normal, was_touching = impact
        row, obstacle = piece.row, other.row
        if turns != (self._turns.get(row, 0), self._turns.get(obstacle, 0)):
            return
        if table.flags.item(obstacle) & table.DYNAMIC:
            self._collide(row, obstacle, time, normal, was_touching)
        elif not self._path(obstacle).moves:
            self._pushed.discard(row)
            self._block(row, time, normal, was_touching)
        elif self._turns.get(row, 0) < _CRUSHED_TURNS:
            self._pushed.add(row)
            self._ride(row, obstacle, time, normal)

    def _is_still(self, row: int) -> bool:
        return not self._path(row).moves if row in self._turns else self._candidates.is_still(row)

    def _collide(self, row: int, other: int, time: float, normal: complex, touching: bool) -> None:
        """A CCD body meets a dynamic one."""
        path, other_path = self._path(row), self._path(other)
        self._note_blow(row, other)
        swept_too = table.flags.item(other) & table.CCD
        if row in self._pushed or other in self._pushed:
            if row in self._pushed:
                row, other, normal = other, row, -normal
            if row not in self._pushed and self._turns.get(row, 0) < _TURNS:
                self._pushed.add(row)
                self._ride(row, other, time, normal)
        elif self._is_still(other) and self._turns.get(row, 0) < _CRUSHED_TURNS and path.moves:
            self._block(row, time, normal, touching)
        elif swept_too and self._is_still(row) and self._turns.get(other, 0) < _TURNS:
            self._block(other, time, -normal, touching)
        elif swept_too or row in self._turns or abs(other_path.motion) > abs(path.motion):
            self._halt(row, time)
            self._halt(other, time)
        else:
            self._ride(row, other, time, normal)

    def _note_blow(self, first: int, second: int) -> None:
        """The two will share their momentum in the next solve."""
        for row in (first, second):
            if table.constraints.item(row) and self._contents.by_row[row].joints:
                speed = abs(table.linvel.item(first) - table.linvel.item(second))
                total = table.inv_mass.item(first) + table.inv_mass.item(second)
                self.hardest_blow = max(self.hardest_blow, speed * table.inv_mass.item(row) / total)

    def _block(self, row: int, time: float, normal: complex, was_touching: bool) -> None:
        """Stop at something that stands still, or go on along it if it was no new hit."""
        motion, push = self._path(row).motion, self._pushes.pop(row, 0j)
        if not (was_touching or push):
            self._halt(row, time)
            return
        slide = 0j
        if self._turns.get(row, 0) < _TURNS:
            slide = motion - normal * min(dot(motion, normal), 0.0)
            if 0 < dot(motion, push) < _FASTEST_ESCAPE * dot(slide, push):
                slide *= dot(motion, push) / dot(slide, push)
        self._steer(row, time, slide, 0.0)

    def _ride(self, row: int, carrier: int, time: float, normal: complex) -> None:
        self._pushes[row] = normal
        self._halt(row, time, carrier)

    def _halt(self, row: int, time: float, carrier: int | None = None) -> None:
        """Keep the pose of this moment: in the world, or relative to a body that moves on."""
        motion, spin = 0j, 0.0
        if carrier is not None:
            path, other = self._path(row), self._path(carrier)
            here = path.center + path.motion * time
            motion, spin = (other.carry(here, time) - here) / (1 - time), other.spin
        self._steer(row, time, motion, spin, carrier)
        if row not in self._halted:
            self._halted.add(row)
            for joint in self._contents.by_row[row].joints:
                self._tug(joint, row, time, carrier)

    def _tug(self, joint: JointRecord, row: int, time: float, carrier: int | None) -> None:
        """The joint's other body goes on only until the joint has opened by the slop.

        So a stop spreads through a machine as far as its parts are fast, and tears none off.
        """
        kind, other = kind_of(joint), joint.body1.row + joint.body2.row - row
        if not (joint.link and kind.can_open and table.flags.item(other) & table.DYNAMIC):
            return
        first, second = map(
            self._detour, (joint.body1.row, joint.body2.row), anchors_of(joint.spec)
        )
        room, opening = self._space.slop + kind.slack(joint.spec, joint), abs(second - first)
        if other in self._halted or other == carrier or opening <= room:
            return
        if (when := time + (1 - time) * room / opening) < _LATEST:
            order = math.inf, joint.id, self._contents.by_row[other].id
            heapq.heappush(self._events, _Tug(when, order, other, carrier))

    def _detour(self, row: int, point: complex) -> complex:
        """How far from its first goal a point of a body now ends."""
        (turn, origin), (first_turn, first_origin) = (
            path.frame(1) for path in (self._path(row), path_of(row, self._dt))
        )
        return origin - first_origin + (turn - first_turn) * point

    def _steer(
        self, row: int, time: float, motion: complex, spin: float, carrier: int | None = None
    ) -> None:
        motion, spin = table.unlocked(row, motion), table.unlocked_spins(row, spin)
        path = self._path(row).redirected(time, motion, spin)
        if self._bounds is not None and motion:
            motion += way_in(self._bounds, path.frame(1)[1]) / (1 - time)
            path = self._path(row).redirected(time, motion, spin)
        self._paths[row] = path
        self._turns[row] = self._turns.get(row, 0) + 1
        for piece, other in list(self._pairs[row]):
            if carrier not in (piece.row, other.row):
                self._test(piece, other, time)
        pieces = self._contents.pieces_of(row)
        for other in self._candidates.after_turn(row, box_along(path, row, time), path.moves):
            for piece in pieces:
                self._watch(piece, other, time)
