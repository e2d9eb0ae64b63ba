"""The solves that keep a fast body from sinking into what lies in its way.

A body should move by no more than its `max_travel` in the solve in which it meets something. In a
large pile only passing through counts, so there its `thickness` is the limit.
"""

import math
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from .._geometry.convex import Box, around, dot, swept
from .._munk import islands, table
from .._munk.space import Awake
from .feature import Part
from .records import Piece

_HOPELESS = 8  # times its reach: a body that moves so far in the shortest solve is a case for CCD
# With more fast bodies than this number and this share, searching costs as much as solving.
_FEW_FAST, _SHARE_FAST = 48, 0.05
_STEPS_AHEAD = 6
_way = itemgetter(1)


class Landings(Part):
    """Looks ahead of the fast bodies before each step."""

    def start_over(self) -> None:
        self._is_clear: dict[int, bool] = {}  # whether each has nothing to meet within `_leeway`
        self._leeway = 0.0  # that any body may yet travel
        self._valid_for: object = None

    def solves(self, dt: float, solves: int, most: int) -> int:
        """From `solves` to `most`, for a substep of `dt` seconds."""
        awake = self.space.awake()
        if len(self.space.proxies) < 2 or not (fast := self._fast_bodies(awake, dt, solves, most)):
            return solves
        is_crowd = len(fast) > _FEW_FAST + len(awake.rows) * _SHARE_FAST
        longest = max(fast, key=_way)[1]
        self._spend(longest * self.sim.settings.substeps, awake)
        fast.sort(reverse=True)
        for need, way, row in fast:
            if need <= solves or solves == most:
                break
            if not is_crowd:
                if self._is_clear.get(row):
                    continue
                need = min(need, way / self._allowed_travel(row, longest, dt))
            solves = max(solves, math.ceil(min(need, most)))
        return solves

    def _fast_bodies(
        self, awake: Awake, dt: float, solves: int, most: int
    ) -> list[tuple[float, float, int]]:
        """The solves that each would need, its way, and its row."""
        if awake.few is not None:
            linvel, angvel, reach = table.linvel.item, table.angvel.item, table.reach.item
            return [
                (way / limit, way, row)
                for row, radius, limit in awake.few_limited
                if (way := (abs(linvel(row)) + abs(angvel(row)) * radius) * dt) > limit * solves
                and way < _HOPELESS * most * reach(row)
            ]
        rows = awake.limited
        ways = (np.abs(table.linvel[rows]) + np.abs(table.angvel[rows]) * awake.spin_radii) * dt
        needs = ways / awake.max_travels
        if not len(fast := (needs > solves).nonzero()[0]):
            return []
        rows, ways, needs = rows[fast], ways[fast], needs[fast]
        if (in_piles := self.sim.iterations.in_large_islands(rows)) is not False:
            needs = np.where(in_piles, ways / table.thickness[rows], needs)
        chosen = (needs > solves) & (ways < table.reach[rows] * (_HOPELESS * most))
        return list(
            zip(needs[chosen].tolist(), ways[chosen].tolist(), rows[chosen].tolist(), strict=True)
        )

    def _spend(self, way: float, awake: Awake) -> None:
        """One wide search spares a body in the clear those of the next few steps."""
        now = awake, self.sim.edit_count(), self.sim.clock.ticks
        self._leeway -= way
        if self._leeway < 0 or now != self._valid_for:
            self._is_clear, self._leeway = {}, _STEPS_AHEAD * way
        self._valid_for = *now[:2], now[2] + 1

    def _in_the_way(self, row: int, pieces: list[Piece], box: Box) -> Iterator[Piece]:
        """What it would collide with, but for CCD bodies, which look out for themselves."""
        flags = table.flags.item(row)
        for other in self.sim.index.near(pieces, box) if pieces else ():
            both = flags | table.flags.item(other.row)
            if both & (table.DYNAMIC | table.CCD) == table.DYNAMIC and not other.collider.sensor:
                for piece in pieces:
                    if other.collider.meets(piece.collider) and not piece.collider.sensor:
                        yield other
                        break

    def _allowed_travel(self, row: int, longest_way: float, dt: float) -> float:
        """In one solve, given what lies in its way."""
        pieces, allowed, center = self.sim.contents.pieces_of(row), math.inf, table.center.item(row)
        # What it meets may be on its way too, and the broad phase is a move behind.
        reach, limit = table.reach.item(row) + 2 * longest_way, table.max_travel.item(row)
        if row not in self._is_clear:
            wide = around(center, reach + longest_way + 2 * self._leeway)
            self._is_clear[row] = not any(self._in_the_way(row, pieces, wide))
            if self._is_clear[row]:
                return allowed
        box = swept(around(center, reach), table.linvel.item(row) * dt)
        is_in_pile = self.sim.iterations.in_large_islands
        for other in self._in_the_way(row, pieces, box):
            if (depth := _depth_in(row, pieces, other, dt)) > limit:
                if islands.is_asleep(other.row) or not is_in_pile(other.row):
                    return limit
                if depth > table.thickness.item(row):
                    allowed = table.thickness.item(row)
        return allowed


def _depth_in(row: int, pieces: list[Piece], other: Piece, dt: float) -> float:
    """How far a body may pass the plane between it and a piece.

    So one that rolls along a floor or flies past a wall does not count.
    """
    center, turn = table.center.item(row), table.turn.item(row)
    distance, normal = other.placed().distance(center)
    motion = table.linvel.item(row) - table.velocity_at(other.row, center - normal * distance)
    swing = abs(table.angvel.item(row)) * table.spin_radius.item(row)
    depth: float = (swing - (motion / normal).real) * dt
    if depth <= table.max_travel.item(row):
        return depth
    extent = table.reach.item(row)
    if len(pieces) == 1:
        extent = pieces[0].local.support(-normal / turn) + dot(table.cog.item(row), normal / turn)
    return depth - max(distance - extent, 0.0)
