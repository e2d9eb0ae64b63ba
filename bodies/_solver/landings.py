"""The solves that keep a fast body from sinking into what lies in its way.

A body should move by no more than its `max_travel` in the solve in which it meets something. In a
large pile only passing through counts, so there its `thickness` is the limit.

What the sweep does as well asks for no solves: stopping a lone body at a wall, and a CCD body
with no joint at any other. A stop does not serve a body that rolls along a wall, or that has others
on its heels.

Each fast body has a Verlet list: the pieces that it could meet before the `leeway` of travel is
spent. A piece at the gap g needs no second look until either may have travelled g / 2. A crowd of
fast bodies is looked at in arrays instead, by the circles around them.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter

import numpy as np

from .._base.checks import Floats, Rows
from .._base.clock import Clock
from .._base.rows import MANY, ONE, Selection, Values, is_in, read
from .._base.tuning import CCD_ONLY_TRAVEL_RATIO, CROWD_SHARE, CROWD_SIZE, SPARED_SHARE
from .._geometry.convex import Box, around, dot, swept
from .._geometry.pairs import boxes_along, closest_distances
from .._model.marks import Marks
from .._model.part import Part, part
from .._model.records import Piece
from .._model.registry import Contents
from .._model.settings import Settings
from .._munk import islands, table
from .._munk.broadphase import Broadphase
from .._munk.space import Awake
from .iterations import Iterations
from .nearby import Nearby
from .predict import Velocities

_STEPS_AHEAD = 8, 64  # that the lists are made for: the more while they stay short
_LONGEST_LIST = 12  # pieces: among more, a narrow search in each step is quicker
_way = itemgetter(1)


def _is_held(rows: Selection) -> Values:
    """Whether each has a joint or an axis lock, or was pushed by a contact in the latest step."""
    return (read(table.constraints, rows) != 0) | (read(table.constraint_accel, rows) != 0)


def _is_loose_with_ccd(row: int) -> bool:
    return bool(table.flags.item(row) & table.CCD and not table.constraints.item(row))


@part
class Landings(Part):
    """Looks ahead of the fast bodies before each step."""

    clock: Clock
    settings: Settings
    contents: Contents
    index: Broadphase[Piece]
    marks: Marks
    iterations: Iterations
    nearby: Nearby

    def start_over(self) -> None:
        # By row: each piece's key, with the leeway at which it is due. None for a long list.
        self._lists: dict[int, dict[object, float] | None] = {}
        self._due: dict[int, float] = {}  # the earliest of each list
        self._leeway = 0.0  # that any body may yet travel
        self._ahead = 0
        self._valid_for: object = None

    def solves(self, velocities: Velocities, dt: float, solves: int, most: int) -> int:
        """From `solves` to `most`, for a substep of `dt` seconds."""
        awake = self.space.awake()
        if len(self.space.proxies) < 2:
            return solves
        if awake.few is not None:
            linvel, angvel, reach = velocities.linvel.item, velocities.angvel.item, table.reach.item
            fast = [
                (way / limit, way, row)
                for row, radius, limit in awake.few_limited
                if (way := (abs(linvel(row)) + abs(angvel(row)) * radius) * dt) > limit * solves
                and way < CCD_ONLY_TRAVEL_RATIO * most * reach(row)
                and (not table.flags.item(row) & table.CCD or _is_held(row))
            ]
            return self._look_ahead(fast, velocities, dt, solves, most) if fast else solves
        rows, crowd = awake.limited, CROWD_SIZE + len(awake.rows) * CROWD_SHARE
        speeds = (
            np.abs(velocities.linvel[rows]) + np.abs(velocities.angvel[rows]) * awake.spin_radii
        )
        if not len(places := (speeds * (dt / solves) > awake.max_travels).nonzero()[0]):
            return solves
        rows, ways = rows[places], speeds[places] * dt
        needs = ways / self._limits(rows)
        chosen = (needs > solves) & (ways < table.reach[rows] * (CCD_ONLY_TRAVEL_RATIO * most))
        if awake.flags & table.CCD:
            is_held = table.constraints[rows] != 0 if len(rows) > crowd else _is_held(rows)
            chosen &= is_held | (table.flags[rows] & table.CCD == 0)
        rows, ways, needs = rows[chosen], ways[chosen], needs[chosen]
        if len(rows) > crowd:
            need = self._need_of_crowd(rows, needs, velocities, dt, most)
            return max(solves, math.ceil(min(need, most)))
        fast = list(zip(needs.tolist(), ways.tolist(), rows.tolist(), strict=True))
        return self._look_ahead(fast, velocities, dt, solves, most) if fast else solves

    def _limits(self, rows: Rows) -> Floats:
        in_piles = self.iterations.in_large_islands(rows)
        if in_piles is False:
            return table.max_travel[rows]
        return np.where(in_piles, table.thickness[rows], table.max_travel[rows])

    def _need_of_crowd(
        self, rows: Rows, needs: Floats, velocities: Velocities, dt: float, most: int
    ) -> float:
        """Jointed bodies get theirs without a look.

        A pair counts if the most solves would stop it within half the reach of the two. Those that
        count must not be a tiny share of the crowd, by area.
        """
        need = float(needs[table.constraints[rows] != 0].max(initial=0))
        if need > most - 1:
            return need
        linvel, angvel = velocities
        boxes = boxes_along(table.center[rows], linvel[rows] * dt, table.reach[rows])
        a, b = self.nearby.pairs(rows, boxes)
        motions, reaches = (linvel[a] - linvel[b]) * dt, table.reach[a] + table.reach[b]
        swings = np.abs(angvel[a]) * table.spin_radius[a] + np.abs(angvel[b]) * table.spin_radius[b]
        ways, longest = np.abs(motions) + swings * dt, reaches * (most / 2)
        counts = (ways < longest) & (table.flags[b] & table.CCD == 0)
        a, b, least_area = a[counts], b[counts], SPARED_SHARE * (table.reach[rows] ** 2).sum()
        if (table.reach[a] ** 2 + table.reach[b] ** 2).sum() <= least_area:
            return need
        motions, reaches, ways, longest = (
            each[counts] for each in (motions, reaches, ways, longest)
        )
        ways *= closest_distances(table.center[b] - table.center[a], motions) < reaches
        # The sweep may stop one of the two at a wall.
        walled, own_ways = rows[self.index.walls_in(boxes)[0]], np.abs(linvel[a]) * dt
        may_stop = (is_in(a, walled) | is_in(b, walled)) & (own_ways < longest)
        ways = np.maximum(ways, own_ways * may_stop)
        needs = ways / np.minimum(self._limits(a), self._limits(b))
        area = (table.reach[a] ** 2 + table.reach[b] ** 2)[needs > 1].sum()
        return max(need, MANY.largest(needs)) if area > least_area else need

    def _look_ahead(
        self,
        fast: list[tuple[float, float, int]],
        velocities: Velocities,
        dt: float,
        solves: int,
        most: int,
    ) -> int:
        """Each fast body comes as the solves that it would need, its way, and its row."""
        longest = max(fast, key=_way)[1]
        self._spend(longest * self.settings.substeps, self.space.awake())
        due, leeway = self._due.get, self._leeway
        for need, way, row in sorted(fast, reverse=True):
            if need <= solves or solves == most:
                break
            if due(row, leeway) >= leeway:
                need = min(need, way / self._allowed_travel(_Body(row, velocities, dt), longest))
                solves = max(solves, math.ceil(min(need, most)))
        return solves

    def _spend(self, way: float, awake: Awake) -> None:
        now = awake, self.marks.edit_count(), self.clock.ticks
        self._leeway -= way
        if self._leeway < 0 or now != self._valid_for:
            lists, (least, most) = self._lists.values(), _STEPS_AHEAD
            is_sparse = all(own is not None and len(own) <= _LONGEST_LIST // 4 for own in lists)
            self._ahead = min(max(2 * self._ahead * is_sparse, least), most)
            self._lists, self._due, self._leeway = {}, {}, self._ahead * way
        self._valid_for = *now[:2], now[2] + 1

    def _in_the_way(self, row: int, pieces: list[Piece], box: Box) -> Iterator[Piece]:
        """What it would collide with, but for dynamic pairs with a loose CCD body."""
        is_loose = _is_loose_with_ccd(row)
        for other in self.index.near(pieces, box) if pieces else ():
            if table.flags.item(other.row) & table.DYNAMIC:
                counts = not (is_loose or _is_loose_with_ccd(other.row))
            else:
                counts = table.flags.item(row) & table.DYNAMIC != 0
            if counts and not other.collider.sensor:
                for piece in pieces:
                    if other.collider.meets(piece.collider) and not piece.collider.sensor:
                        yield other
                        break

    def _to_check(self, body: "_Body", pieces: list[Piece], way: float) -> Iterable[Piece]:
        # What it meets may be on its way too, and the broad phase is a move behind.
        row, reach = body.row, body.reach + 2 * way
        if row not in self._lists:
            wide = around(body.center, reach + way + 2 * self._leeway)
            near = list(islice(self._in_the_way(row, pieces, wide), _LONGEST_LIST + 1))
            is_short = len(near) <= _LONGEST_LIST
            self._lists[row] = {piece.pointer: math.inf for piece in near} if is_short else None
        if (listed := self._lists[row]) is None:
            box = swept(around(body.center, reach), body.linvel * body.dt)
            return self._in_the_way(row, pieces, box)
        there = self.space.proxies
        return [there[key] for key, due in listed.items() if due >= self._leeway and key in there]

    def _allowed_travel(self, body: "_Body", longest_way: float) -> float:
        """In one solve, given what lies in its way."""
        row, pieces = body.row, self.contents.pieces_of(body.row)
        others, listed = self._to_check(body, pieces, longest_way), self._lists[row]
        allowed, at_wall, has_company = math.inf, math.inf, _is_held(row)
        for other in others:
            gap, depth = body.approach(pieces, other)
            if listed:
                listed[other.pointer] = self._leeway + longest_way - gap / 2
            if table.flags.item(other.row) & table.DYNAMIC:
                has_company = has_company or gap < abs(body.linvel) * body.dt
                allowed = min(allowed, self._travel_for(body, other, depth))
            else:
                at_wall = min(at_wall, self._travel_for(body, other, depth))
            if allowed == body.limit or (has_company and at_wall == body.limit):
                return body.limit
        if listed is not None:
            self._due[row] = max(listed.values()) if listed else -math.inf
        return min(allowed, at_wall) if has_company else allowed

    def _travel_for(self, body: "_Body", other: Piece, depth: float) -> float:
        """The most that it may move in a solve, if it would sink this deep into a piece."""
        if depth <= body.limit:
            return math.inf
        is_in_pile = self.iterations.in_large_islands  # which knows only the awake
        if islands.is_asleep(other.row) or not is_in_pile(other.row):
            return body.limit
        thickness = table.thickness.item(body.row)
        return thickness if depth > thickness else math.inf


class _Body:
    """A fast one, before a substep of `dt` seconds."""

    def __init__(self, row: int, velocities: Velocities, dt: float) -> None:
        self._velocities = velocities
        self.row, self.dt, self.limit = row, dt, table.max_travel.item(row)
        self.center, self.reach = table.center.item(row), table.reach.item(row)
        self.linvel = velocities.linvel.item(row)
        self.swing = abs(velocities.angvel.item(row)) * table.spin_radius.item(row)

    def approach(self, pieces: list[Piece], other: Piece) -> tuple[float, float]:
        """Its least gap to a piece, and how far it may pass the plane between them.

        So one that rolls along a floor or flies past a wall does not count. Of two that move
        alike, the circles around them tell enough.
        """
        center, extent, row = self.center, self.reach, other.row
        offset, spin = center - table.center.item(row), self._velocities.angvel.item(row)
        motion = self.linvel - self._velocities.linvel.item(row)
        if reach := table.reach.item(row):  # which a fixed body lacks
            gap = abs(offset) - extent - reach
            depth = (abs(motion) + self.swing + abs(spin) * reach) * self.dt - ONE.max(gap, 0.0)
            if depth <= self.limit:
                return gap, depth
        turn = table.turn.item(row)
        distance, normal = other.local.distance((center - table.origin.item(row)) / turn)
        normal *= turn
        way = (self.swing - ((motion - 1j * spin * offset) / normal).real) * self.dt
        gap = distance - extent
        if len(pieces) == 1 and way - ONE.max(gap, 0.0) > self.limit:
            local = normal / table.turn.item(self.row)
            extent = pieces[0].local.support(-local) + dot(table.cog.item(self.row), local)
        return gap, way - ONE.max(distance - extent, 0.0)
