"""Continuous collision: between the solve and the move, keep swept bodies out of what they meet.

Nothing is solved here. A body is stopped just inside the surface, and the next solve makes an
ordinary contact of it. Impacts are handled in the order of their times, because stopping one body
changes what the others meet.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ._base.checks import Rows
from ._engine import table
from ._engine.piece import Piece
from ._geometry.convex import around, dot, swept, touch_point
from ._geometry.impact import Approach, Path
from ._geometry.pairs import boxes_along, overlapping
from ._motion import Travel
from ._setup import skin_of

if TYPE_CHECKING:
    from .world import World

_TURNS = 6  # changes of course that a body gets in one step, before it only stops
_GRAZE = 1.25  # skins: a new overlap that stays shallower, such as the next floor tile, is no hit


class Ccd:
    def __init__(self, world: World) -> None:
        self._world = world
        self.rows: set[int] = set()

    def sweep(self, travel: Travel) -> Sweep | None:
        """Find the impacts of the coming move. Bodies that are near nothing drop out in bulk."""
        if not self.rows:
            return None
        everyone = np.fromiter(self.rows, np.intp)
        calm = table.skin[everyone].min() / 4  # less motion than this is left to the solver
        swings = np.abs(travel.spins) * table.swing[travel.rows]
        fast = (np.abs(travel.motions) + swings > calm) & (table.reach[travel.rows] > 0)
        if not fast.any():
            return None
        sweep = Sweep(self._world, Travel(*(column[fast] for column in travel)), calm)
        rows, motions, _ = sweep.movers
        mine, swings = np.flatnonzero(table.flags[rows] & table.CCD), swings[fast]
        subjects, boxes = rows[mine], sweep.boxes[mine]
        own, own_swings = motions[mine], swings[mine]
        for k, pieces in self._world._index.indexed_in_each(boxes, calm, subjects).items():
            if standing := [piece for piece in pieces if piece.row not in sweep.numbers]:
                sweep.meet(subjects.item(k), standing)

        if len(mine) < len(everyone):  # CCD bodies at rest must not be run through either
            resting = np.setdiff1d(everyone, rows, assume_unique=True)
            subjects, zeros = np.concatenate([subjects, resting]), np.zeros(len(resting))
            own, own_swings = np.concatenate([own, zeros]), np.concatenate([own_swings, zeros])
            boxes = boxes_along(table.center[subjects], own, table.reach[subjects])
        i, j = overlapping(boxes, sweep.boxes)
        others = subjects[i] != rows[j]
        i, j = i[others], j[others]
        a, b, motion, swing = subjects[i], rows[j], own[i] - motions[j], own_swings[i] + swings[j]
        offset, span = table.center[a] - table.center[b], np.abs(motion)
        time = (-(offset * motion.conj()).real / np.maximum(span**2, 1e-300)).clip(0, 1)
        close = np.abs(offset + motion * time) <= table.reach[a] + table.reach[b]
        sweep.neighbours(a, b)
        keep = close & (span + swing > calm)
        for row, other in zip(a[keep].tolist(), b[keep].tolist(), strict=True):
            sweep.meet(row, self._world._pieces_of(other))
        sweep.resolve()
        return sweep


class _Impact(NamedTuple):
    time: float
    order: tuple[float, ...]  # settles a tie, the same way whatever was found first
    turns: tuple[int, int]  # of both bodies so far: it is void once either turns again
    piece: Piece
    other: Piece
    normal: complex
    was_touching: bool


class Sweep:
    """The courses of the bodies through one move."""

    def __init__(self, world: World, movers: Travel, calm: float) -> None:
        self._world, self.movers, self._calm = world, movers, calm
        rows = movers.rows
        self.boxes = boxes_along(table.center[rows], movers.motions, table.reach[rows])
        self.numbers = dict(zip(rows.tolist(), range(len(rows)), strict=True))
        self._paths: dict[int, Path] = {}
        self._turns: Counter[int] = Counter()
        self._pushes: dict[int, complex] = {}  # the normal of what is carrying a body along
        self._driven: set[int] = set()  # pushed by a kinematic body, directly or down a line
        self._halts: dict[int, float] = {}
        self._pairs: dict[int, dict[tuple[Piece, Piece], None]] = defaultdict(dict)
        self._sensed: dict[tuple[Piece, Piece], None] = {}
        self._impacts: list[_Impact] = []
        self._count = 0
        self._near: tuple[Rows, Rows] = rows[:0], rows[:0]

    def _path(self, row: int) -> Path:
        if row not in self._paths:
            i = self.numbers.get(row)
            self._paths[row] = Path(
                table.center.item(row),
                table.angle.item(row),
                0j if i is None else self.movers.motions.item(i),
                0.0 if i is None else self.movers.spins.item(i),
                table.cog.item(row),
            )
        return self._paths[row]

    def neighbours(self, rows: Rows, others: Rows) -> None:
        """Note movers whose boxes overlap: they may meet if either changes course."""
        self._near = rows, others

    def meet(self, row: int, others: Iterable[Piece], time: float = 0.0) -> None:
        """Watch the pairs between a CCD body and other pieces."""
        for other in others:
            for piece in self._world._pieces_of(row):
                a, b = piece.collider, other.collider
                swap = table.flags.item(other.row) & table.CCD and b._id < a._id
                pair = (other, piece) if swap else (piece, other)
                if pair in self._pairs[row] or not a._meets(b):
                    continue
                if a._sensor or b._sensor:
                    self._sensed[pair] = None
                else:
                    self._pairs[row][pair] = self._pairs[other.row][pair] = None
                    self._test(*pair, time)

    def _test(self, piece: Piece, other: Piece, time: float) -> None:
        """Queue the next impact of a pair, if it has one."""
        path, other_path = self._path(piece.row), self._path(other.row)
        if not (path.motion != other_path.motion or path.spin or other_path.spin):
            return
        space = self._world._space
        skin, deepest = skin_of(piece.local, space.unit)
        if table.flags.item(other.row) & table.CCD:
            skin, deepest = min((skin, deepest), skin_of(other.local, space.unit))
        approach = Approach(piece.local, path, other.local, other_path, time)
        gap = approach.gap
        if gap <= 0:
            # An overlap may deepen a little, or a body that slides under load would stall.
            floor = max(min(-skin, gap - skin / 10), min(-deepest, gap - skin / 1000))
            hit = approach.reaches(floor, (gap - floor) / 4)
        elif hit := approach.reaches(-_GRAZE * skin, skin / 8):
            inside = min(space.slop, skin) / 2
            hit = approach.reaches(-inside, inside / 2) or hit
        if hit and hit[0] < 1 - 1e-9 and not self._passes(piece, other, hit[1], gap):
            self._count += 1
            ids, normal = (piece.collider._id, other.collider._id), hit[1]
            order = (*ids, normal.real, normal.imag, gap, self._count)
            turns = (self._turns[piece.row], self._turns[other.row])
            impact = _Impact(hit[0], order, turns, piece, other, normal, gap <= 0)
            heapq.heappush(self._impacts, impact)

    def _passes(self, piece: Piece, other: Piece, normal: complex, gap: float) -> bool:
        if gap <= 0:
            return self._world._rules.passes(piece, other, normal, gap)
        return not (other.collider._blocks(normal) and piece.collider._blocks(-normal))

    def resolve(self) -> None:
        """Take the impacts in turn. What stands fast beats what is driven, which beats the rest."""
        while self._impacts:
            time, _, turns, piece, other, normal, was_touching = heapq.heappop(self._impacts)
            row, obstacle = piece.row, other.row
            if turns != (self._turns[row], self._turns[obstacle]):
                continue
            if table.flags.item(obstacle) & table.DYNAMIC:
                self._collide(row, obstacle, time, normal, was_touching)
            elif not self._path(obstacle).moves:
                self._driven.discard(row)
                self._block(row, time, normal, was_touching)
            elif self._turns[row] < 3 * _TURNS:  # after that it is being crushed against a wall
                self._driven.add(row)
                self._ride(row, obstacle, time, normal)

    def _collide(self, row: int, other: int, time: float, normal: complex, touching: bool) -> None:
        """A CCD body meets a dynamic one."""
        path, other_path = self._path(row), self._path(other)
        swept_too = table.flags.item(other) & table.CCD
        if row in self._driven or other in self._driven:
            if row in self._driven:
                row, other, normal = other, row, -normal
            if row not in self._driven and self._turns[row] < _TURNS:
                self._driven.add(row)
                self._ride(row, other, time, normal)
        elif not other_path.moves:
            self._block(row, time, normal, touching)
        elif swept_too and not path.moves:
            self._block(other, time, -normal, touching)
        elif swept_too or self._turns[row] or abs(other_path.motion) > abs(path.motion):
            self._steer(row, time, 0j, 0.0)
            self._steer(other, time, 0j, 0.0)
        else:
            self._ride(row, other, time, normal)

    def _block(self, row: int, time: float, normal: complex, was_touching: bool) -> None:
        """Stop at something that stands still, or go on along it if it was no new hit."""
        motion, push = self._path(row).motion, self._pushes.pop(row, 0j)
        slide = 0j
        if (was_touching or push) and self._turns[row] < _TURNS:
            slide = motion - normal * min(dot(motion, normal), 0.0)
            if 0 < dot(motion, push) < 4 * dot(slide, push):  # keep ahead of what is pushing
                slide *= dot(motion, push) / dot(slide, push)
        elif not self._turns[row]:
            self._halts[row] = time
        self._steer(row, time, slide, 0.0)

    def _ride(self, row: int, carrier: int, time: float, normal: complex) -> None:
        """Keep the pose of the impact, relative to a body that moves on."""
        path, other = self._path(row), self._path(carrier)
        here = path.center + path.motion * time
        self._pushes[row] = normal
        self._steer(row, time, (other.carry(here, time) - here) / (1 - time), other.spin, carrier)

    def _steer(
        self, row: int, time: float, motion: complex, spin: float, carrier: int | None = None
    ) -> None:
        motion, spin = self._world._owners[row]._allowed(motion, spin)
        path = self._paths[row] = self._path(row).redirected(time, motion, spin)
        self._turns[row] += 1
        for piece, other in list(self._pairs[row]):
            if carrier not in (piece.row, other.row):
                self._test(piece, other, time)
        rows, others = self._near
        for subject in rows[others == row].tolist():
            self.meet(subject, self._world._pieces_of(row), time)
        if not table.flags.item(row) & table.CCD:
            return
        near = others[rows == row].tolist()
        if motion:  # the new course may leave the box that was searched
            box = around(path.center + motion * time, table.reach.item(row))
            box = swept(box, motion * (1 - time))
            self.meet(row, self._world._index.indexed_in(box, self._calm), time)
            near += self.movers.rows[overlapping(np.array([box]), self.boxes)[1]].tolist()
            near += self._turns
        for other_row in near:
            self.meet(row, self._world._pieces_of(other_row), time)

    def apply(self, dt: float) -> None:
        """After the move: put the bodies that changed course where they belong."""
        world = self._world
        if rows := sorted(self._turns, key=lambda row: world._owners[row]._id):
            for row in rows:
                if table.island.item(row):
                    world._sleep.wake(row)
            paths = [self._paths[row] for row in rows]
            centers = np.array([path.center + path.motion for path in paths])
            angles = np.array([path.angle + path.spin for path in paths])
            world._motion.place(np.array(rows), centers, angles)
        for row, time in self._halts.items():
            # It gained a whole step's speed from gravity but fell only part of the way.
            gravity, linvel = world._gravity * table.gravity_scale.item(row), table.linvel.item(row)
            if gravity and (falling := dot(linvel, down := gravity / abs(gravity))) > 0:
                excess = down * min(abs(gravity) * dt * (1 - time), falling)
                table.linvel[row] -= world._owners[row]._allowed(excess, 0.0)[0]
        self._sense()

    def _sense(self) -> None:
        """Report the sensors that a body crossed on its way."""
        crossings = []
        for piece, other in self._sensed:
            path, other_path = latest_path(piece.row), latest_path(other.row)
            approach = Approach(piece.local, path, other.local, other_path, 0.0)
            if approach.gap > 0 and (hit := approach.reaches(0.0, self._calm / 100)):
                time, normal = hit
                shapes = other_path.place(other.local, time), path.place(piece.local, time)
                touch = other.collider, piece.collider, touch_point(*shapes, normal), normal
                crossings.append(((time, piece.collider._id, other.collider._id), touch))
        for _, touch in sorted(crossings, key=lambda crossing: crossing[0]):
            self._world._touches.found(*touch)
            self._world._touches.report()


def latest_path(row: int) -> Path:
    """The straight way from where a body was before the latest move to where it is."""
    center, angle = table.indexed_center.item(row), table.indexed_angle.item(row)
    motion, spin = table.center.item(row) - center, table.angle.item(row) - angle
    return Path(center, angle, motion, spin, table.cog.item(row))
