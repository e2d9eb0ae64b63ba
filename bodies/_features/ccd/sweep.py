"""Follow swept bodies through one move.

Impacts are handled in the order of their times, because stopping one body changes what the others
meet.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..._base.checks import Rows
from ..._base.limits import CCD_SKIN
from ..._core.records import Piece
from ..._core.sim import Sim
from ..._geometry.convex import around, dot, swept
from ..._geometry.impact import Approach, Path
from ..._munk import table
from ..bounds import way_in
from ..jolts import Jolts
from ..one_way import OneWay
from .candidates import Movers, MovingPieces

_TURNS = 6  # changes of course that a body gets in one step, before it only stops
_CRUSHED_TURNS = 3 * _TURNS  # after so many, a kinematic body is crushing it against a wall
_GRAZE = 1.25  # skins: a new overlap that stays shallower, such as the next floor tile, is no hit
# An overlap may deepen by this share of the skin in a move, or a body that slides under load would
# stall. At the piece's deepest, only by what rounding needs.
_SINKING, _ROUNDING = 0.1, 1e-7
_BALL_DEPTH = 0.02  # skins: how deep a ball is stopped; any deeper would turn the normal
_LATEST = 1 - 1e-9  # of a move: an impact after this is left to the next
_FASTEST_ESCAPE = 4  # times its slide: the most that a body speeds up to keep ahead of a push
_USUAL_DEPTH, _DEEPEST = 0.4, 0.75  # of its thickness: how far a thin CCD piece may sink
_MANY_PAIRS = 12  # from which it pays to rule them out in arrays first


class _Impact(NamedTuple):
    """Two pieces meet, unless either changes course first."""

    time: float
    order: tuple[float, ...]  # settles a tie, the same way whatever was found first
    turns: tuple[int, int]  # of both bodies so far: it is void once either turns again
    piece: Piece
    other: Piece
    normal: complex
    was_touching: bool


class Sweep:
    """The courses of the bodies through one move."""

    def __init__(self, sim: Sim, movers: Movers, negligible: float) -> None:
        self._space, self._index, self._pieces_of = sim.space, sim.index, sim.contents.pieces_of
        self._one_way, self._bounds = sim.feature(OneWay), sim.settings.bounds
        self._movers, self._jolts = movers, sim.feature(Jolts)
        self.negligible = negligible
        self._paths: dict[int, Path] = {}
        self.turns: dict[int, int] = {}  # how often each body has changed course
        self._pushes: dict[int, complex] = {}  # the normal of what is carrying a body along
        self._pushed: set[int] = set()  # pushed by a kinematic body, directly or down a line
        self.halts: dict[int, float] = {}  # the time at which each body stopped at a new hit
        self.jammed: set[int] = set()  # driven on, though as deep as they may go
        self._pairs: dict[int, dict[tuple[Piece, Piece], None]] = defaultdict(dict)
        self.sensed: dict[tuple[Piece, Piece], None] = {}
        self._impacts: list[_Impact] = []
        self._count = 0

    def path(self, row: int) -> Path:
        if (path := self._paths.get(row)) is None:
            path = self._paths[row] = self._movers.first_path(row)
        return path

    def meet_all(self, meetings: list[tuple[int, list[Piece]]]) -> None:
        """`meet` for each, but for the pairs that are sure to stay within their skins."""
        pairs = [(a, b) for row, others in meetings for a in self._pieces_of(row) for b in others]
        if len(pairs) >= _MANY_PAIRS:
            pairs = list(map(pairs.__getitem__, self._doubtful(pairs).tolist()))
        for piece, other in pairs:
            self._watch(piece, other, 0.0)

    def _doubtful(self, pairs: list[tuple[Piece, Piece]]) -> Rows:
        moving = MovingPieces([a for a, _ in pairs], [b for _, b in pairs])
        (a, b), moves = moving.numbers, self._movers.moves_of(moving.rows)
        skins = np.array([self._depths(piece)[1] for piece in moving.pieces])
        exact = np.array([self._is_exact(piece) for piece in moving.pieces])
        solid = np.array([not piece.collider.sensor for piece in moving.pieces])
        floors = -np.minimum(skins[a], skins[b]) * (solid[a] & solid[b] & ~(exact[a] & exact[b]))
        left = (~(moving.least_gaps(a, b, *moves) > floors)).nonzero()[0]
        doubtful: Rows = left[~(moving.least_gaps(b[left], a[left], *moves) > floors[left])]
        return doubtful

    def _depths(self, piece: Piece) -> tuple[float, float, float]:
        """Its skin, how deep it may sink in this move without a hit, and how deep at the very most.

        In a crowd only passing through counts, or each stop would set off others.
        """
        if not table.flags.item(piece.row) & table.CCD:
            return math.inf, math.inf, math.inf
        thickness = piece.local.thickness
        skin = min(_USUAL_DEPTH * thickness, CCD_SKIN * self._space.unit)
        allowed = _USUAL_DEPTH * thickness if piece.row in self._movers.crowded else skin
        return skin, allowed, _DEEPEST * thickness

    def _is_exact(self, piece: Piece) -> bool:
        """Two such balls may not graze each other, since that would miss a fine cut."""
        return len(piece.local.points) == 1 and piece.row not in self._movers.crowded

    def meet(self, row: int, others: Iterable[Piece], time: float = 0.0) -> None:
        """Watch the pairs between a CCD body and other pieces."""
        pieces = self._pieces_of(row)
        for other in others:
            for piece in pieces:
                self._watch(piece, other, time)

    def _watch(self, piece: Piece, other: Piece, time: float) -> None:
        a, b, pairs = piece.collider, other.collider, self._pairs[piece.row]
        swap = b.id < a.id and table.flags.item(other.row) & table.CCD
        pair = (other, piece) if swap else (piece, other)
        if pair in pairs or not a.meets(b):
            return
        if a.sensor or b.sensor:
            self.sensed[pair] = None
        else:
            pairs[pair] = self._pairs[other.row][pair] = None
            self._test(*pair, time)

    def _test(self, piece: Piece, other: Piece, time: float) -> None:
        """Queue the next impact of a pair, if it has one."""
        path, other_path = self.path(piece.row), self.path(other.row)
        if not (path.motion != other_path.motion or path.spin or other_path.spin):
            return
        skin, allowed, deepest = map(min, self._depths(piece), self._depths(other))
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
            ball = len(piece.local.points) == 1
            inside = _BALL_DEPTH * skin if ball else min(self._space.slop, skin) / 2
            two_balls = self._is_exact(piece) and self._is_exact(other)
            hit = None if two_balls else approach.reaches(-_GRAZE * allowed, allowed / 8)
            if hit or two_balls:
                hit = approach.reaches(-inside, inside / 2) or hit
        if hit and hit[0] < _LATEST and not self._passes(piece, other, hit[1], gap):
            self._count += 1
            ids, normal = (piece.collider.id, other.collider.id), hit[1]
            order = (*ids, normal.real, normal.imag, gap, self._count)
            turns = (self.turns.get(piece.row, 0), self.turns.get(other.row, 0))
            impact = _Impact(hit[0], order, turns, piece, other, normal, gap <= 0)
            heapq.heappush(self._impacts, impact)

    def _passes(self, piece: Piece, other: Piece, normal: complex, gap: float) -> bool:
        if not self._one_way.users:
            return False
        if gap <= 0:
            return self._one_way.passes(piece, other, normal, gap)
        return self._one_way.lets_by(piece, other, normal)

    def resolve(self) -> None:
        """A fixed obstacle outranks a kinematic push, which outranks a dynamic body."""
        while self._impacts:
            time, _, turns, piece, other, normal, was_touching = heapq.heappop(self._impacts)
            row, obstacle = piece.row, other.row
            if turns != (self.turns.get(row, 0), self.turns.get(obstacle, 0)):
                continue
            if table.flags.item(obstacle) & table.DYNAMIC:
                self._collide(row, obstacle, time, normal, was_touching)
            elif not self.path(obstacle).moves:
                self._pushed.discard(row)
                self._block(row, time, normal, was_touching)
            elif self.turns.get(row, 0) < _CRUSHED_TURNS:
                self._pushed.add(row)
                self._ride(row, obstacle, time, normal)

    def _collide(self, row: int, other: int, time: float, normal: complex, touching: bool) -> None:
        """A CCD body meets a dynamic one."""
        if self._jolts.users:
            self._jolts.collide(row, other)
        path, other_path = self.path(row), self.path(other)
        swept_too = table.flags.item(other) & table.CCD
        if row in self._pushed or other in self._pushed:
            if row in self._pushed:
                row, other, normal = other, row, -normal
            if row not in self._pushed and self.turns.get(row, 0) < _TURNS:
                self._pushed.add(row)
                self._ride(row, other, time, normal)
        elif not other_path.moves:
            self._block(row, time, normal, touching)
        elif swept_too and not path.moves:
            self._block(other, time, -normal, touching)
        elif swept_too or self.turns.get(row, 0) or abs(other_path.motion) > abs(path.motion):
            self._steer(row, time, 0j, 0.0)
            self._steer(other, time, 0j, 0.0)
        else:
            self._ride(row, other, time, normal)

    def _block(self, row: int, time: float, normal: complex, was_touching: bool) -> None:
        """Stop at something that stands still, or go on along it if it was no new hit."""
        motion, push = self.path(row).motion, self._pushes.pop(row, 0j)
        slide = 0j
        if (was_touching or push) and self.turns.get(row, 0) < _TURNS:
            slide = motion - normal * min(dot(motion, normal), 0.0)
            if 0 < dot(motion, push) < _FASTEST_ESCAPE * dot(slide, push):
                slide *= dot(motion, push) / dot(slide, push)
        elif not self.turns.get(row, 0):
            self.halts[row] = time
        self._steer(row, time, slide, 0.0)

    def _ride(self, row: int, carrier: int, time: float, normal: complex) -> None:
        """Keep the pose of the impact, relative to a body that moves on."""
        path, other = self.path(row), self.path(carrier)
        here = path.center + path.motion * time
        self._pushes[row] = normal
        self._steer(row, time, (other.carry(here, time) - here) / (1 - time), other.spin, carrier)

    def _steer(
        self, row: int, time: float, motion: complex, spin: float, carrier: int | None = None
    ) -> None:
        motion, spin = table.unlocked(row, motion), table.unlocked_spins(row, spin)
        path = self.path(row).redirected(time, motion, spin)
        if self._bounds is not None and motion:
            motion += way_in(self._bounds, path.frame(1)[1]) / (1 - time)
            path = self.path(row).redirected(time, motion, spin)
        self._paths[row] = path
        self.turns[row] = self.turns.get(row, 0) + 1
        box = around(path.center + motion * time, table.reach.item(row))
        self._movers.reroute(row, box := swept(box, motion * (1 - time)))
        for piece, other in list(self._pairs[row]):
            if carrier not in (piece.row, other.row):
                self._test(piece, other, time)
        near, has_ccd = self._movers.beside(row), table.flags.item(row) & table.CCD
        if has_ccd and motion:  # the new course may leave the box that was searched
            self.meet(row, self._index.indexed_in(box, self.negligible), time)
            near = near + self._movers.in_box(box)
        for other_row in near:
            subject, obstacle = (row, other_row) if has_ccd else (other_row, row)
            self.meet(subject, self._pieces_of(obstacle), time)
