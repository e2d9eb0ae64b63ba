"""How many solves a substep takes: one while all is calm, and more where that would go wrong.

More are needed when a large pile keeps sinking for want of iterations, when a joint has opened,
and for a landing.

The error of a solve grows with dt², so halving the solves makes it fourfold. They are therefore
raised above one threshold, strained, and halved only below a far lower one, unsettled.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks as check
from .._base.limits import MAX_SUBSTEPS, RESTING_OVERLAP
from .._base.rows import ONE
from .._geometry.convex import Box, around, dot, swept
from .._munk import islands, table
from .._munk.space import Awake
from .contacts import Points
from .feature import Part, Resolve
from .records import Piece

_CALM, _UNSETTLED, _STRAINED = range(3)
_PATIENCE = 30  # calm steps, after which the effort is halved

# A loaded contact is strained if it is this much too deep, in metres, and sinks at this speed.
_DEPTH, _SINKING = 0.0005, 0.005
# Contacts are unsettled while this share of them sinks or rises at this speed.
_MANY, _CREEPING = 0.05, 0.0002
# Above this many contacts, those figures grow in step with them, as the cost of a solve does. From
# so many times as many, it takes more strained contacts instead, since one slip is no sinking.
_FEW_CONTACTS, _LARGEST = 80, 4
_STIRRED = 0.5  # m/s: the spread of velocities from which a pile is not at rest
_OPEN, _AJAR = 0.04, 0.011  # of its size: gaps at which a joint is strained, and unsettled


class Effort(Part):
    """Watches the solves of one step, and chooses for the next."""

    def start_over(self) -> None:
        self._solves = self._chosen = 1
        self._calm_steps = 0
        self._verdict = _CALM

    @property
    def _most(self) -> int:
        return self.sim.settings.max_substeps // self.sim.settings.substeps or 1

    def save(self) -> dict[str, Any]:
        return {"effort": {"solves": self._solves, "calm_steps": self._calm_steps}}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self._solves = check.integer("solves", saved["effort"]["solves"], 1, MAX_SUBSTEPS)
        self._calm_steps = check.integer("calm_steps", saved["effort"]["calm_steps"], 0, _PATIENCE)
        self._chosen, self._verdict = self._solves, _CALM

    def see_contacts(self, points: Points) -> None:
        """Their speeds are what the solve before left undone."""
        plan, iterations = self.sim.plan, self.sim.iterations
        if plan.number < plan.count or self.space.manifolds.few is not None:
            return
        if self._most == 1 or not iterations.any_large:
            return
        found, unit = self.space.manifolds, self.space.unit
        island_of = iterations.graph.of_contact[found.owners]
        sizes = np.maximum(iterations.contacts / _FEW_CONTACTS, 1)
        scale = (np.minimum(sizes, _LARGEST) * unit)[island_of]
        deep = points.gaps < -RESTING_OVERLAP * unit - _DEPTH * scale
        if self._solves == 1 and not np.count_nonzero(deep):
            return
        watched = points.loaded & (iterations.is_starved & self._are_quiet())[island_of]
        strained = watched & deep & (points.speeds < -_SINKING * scale)
        creeping = watched & (np.abs(points.speeds) > (_CREEPING * unit * sizes)[island_of])
        spared = np.maximum(iterations.contacts - _LARGEST * _FEW_CONTACTS, 0) * _MANY
        if np.count_nonzero(np.bincount(island_of, strained, len(sizes)) > spared):
            self._verdict = _STRAINED
        elif np.count_nonzero(np.bincount(island_of, creeping) > _MANY * np.bincount(island_of)):
            self._verdict = max(self._verdict, _UNSETTLED)

    def _are_quiet(self) -> NDArray[np.bool_]:
        """Whether each island moves as one. A pile that is being stirred has no shape to hold."""
        graph = self.sim.iterations.graph
        island_of, count = graph.of_node[1:], len(graph.of_node)
        linvels = table.linvel[graph.bodies]
        sums = (
            np.bincount(island_of, v, count)
            for v in (linvels.real, linvels.imag, np.abs(linvels) ** 2)
        )
        x, y, squares = np.array(list(sums)) / np.bincount(island_of, None, count)
        quiet: NDArray[np.bool_] = squares - x * x - y * y < (_STIRRED * self.space.unit) ** 2
        return quiet

    def see_joints(self, widest_gap: float, is_too_stiff: bool, is_ringing: bool) -> None:
        """A change in the length of the solves would feed or drain a spring that rings."""
        if widest_gap > _OPEN or is_too_stiff:
            self._verdict = _STRAINED
        elif is_ringing:
            self._solves = max(self._solves, self._chosen)
            self._verdict = max(self._verdict, _UNSETTLED)
        elif widest_gap > _AJAR:
            self._verdict = max(self._verdict, _UNSETTLED)

    def spend_most(self) -> None:
        self._solves, self._calm_steps = self._most, 0

    def end_step(self) -> None:
        if self._verdict == _STRAINED:
            self.spend_most()
        calm = self._verdict == _CALM and self._solves > 1
        self._calm_steps = self._calm_steps + 1 if calm else 0
        if self._calm_steps >= _PATIENCE:
            self._solves //= 2
            self._calm_steps = 0
        self._verdict = _CALM

    def choose(self, dt: float) -> int:
        """The solves for substeps of `dt` seconds."""
        solves, most = self._solves, self._most
        self._chosen = most if solves >= most else self.sim.landings.solves(dt, solves, most)
        return self._chosen


# The solves that keep a fast body from sinking into what lies in its way.
#
# A body should move by no more than its `max_travel` in the solve in which it meets something. In a
# large pile only passing through counts, so there its `thickness` is the limit.
#
# Each fast body has a Verlet list: the pieces that it could meet before the `leeway` of travel is
# spent. A piece at the gap g needs no second look until either may have travelled g / 2.

_HOPELESS = 8  # times its reach: a body that moves so far in the shortest solve is a case for CCD
# With more fast bodies than this number and this share, searching costs as much as solving.
_FEW_FAST, _SHARE_FAST = 48, 0.05
_STEPS_AHEAD = 8, 64  # that the lists are made for: the more while they stay short
_LONGEST_LIST = 12  # pieces: among more, a narrow search in each step is quicker
_way = itemgetter(1)


class Landings(Part):
    """Looks ahead of the fast bodies before each step."""

    def start_over(self) -> None:
        # By row: each piece's key, with the leeway at which it is due. None for a long list.
        self._lists: dict[int, dict[object, float] | None] = {}
        self._due: dict[int, float] = {}  # the earliest of each list
        self._leeway = 0.0  # that any body may yet travel
        self._ahead = 0
        self._valid_for: object = None

    def solves(self, dt: float, solves: int, most: int) -> int:
        """From `solves` to `most`, for a substep of `dt` seconds."""
        awake = self.space.awake()
        if len(self.space.proxies) < 2 or not (fast := self._fast_bodies(awake, dt, solves, most)):
            return solves
        is_crowd = len(fast) > _FEW_FAST + len(awake.rows) * _SHARE_FAST
        longest = max(fast, key=_way)[1]
        self._spend(longest * self.sim.settings.substeps, awake)
        due, leeway = self._due.get, self._leeway
        for need, way, row in sorted(fast, reverse=True):
            if need <= solves or solves == most:
                break
            if not is_crowd:
                if due(row, leeway) < leeway:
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
        return list(zip(*(each[chosen].tolist() for each in (needs, ways, rows)), strict=True))

    def _spend(self, way: float, awake: Awake) -> None:
        now = awake, self.sim.edit_count(), self.sim.clock.ticks
        self._leeway -= way
        if self._leeway < 0 or now != self._valid_for:
            lists, (least, most) = self._lists.values(), _STEPS_AHEAD
            is_sparse = all(own is not None and len(own) <= _LONGEST_LIST // 4 for own in lists)
            self._ahead = min(max(2 * self._ahead * is_sparse, least), most)
            self._lists, self._due, self._leeway = {}, {}, self._ahead * way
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

    def _allowed_travel(self, row: int, longest_way: float, dt: float) -> float:
        """In one solve, given what lies in its way."""
        pieces, allowed, body = self.sim.contents.pieces_of(row), math.inf, _Body(row, dt)
        others, listed = self._to_check(body, pieces, longest_way), self._lists[row]
        for other in others:
            gap, depth = body.approach(pieces, other)
            if listed:
                listed[other.pointer] = self._leeway + longest_way - gap / 2
            if depth > body.limit:
                is_in_pile = self.sim.iterations.in_large_islands  # which knows only the awake
                if islands.is_asleep(other.row) or not is_in_pile(other.row):
                    return body.limit
                if depth > table.thickness.item(row):
                    allowed = table.thickness.item(row)
        if listed is not None:
            self._due[row] = max(listed.values()) if listed else -math.inf
        return allowed


class _Body:
    """A fast one, before a substep of `dt` seconds."""

    def __init__(self, row: int, dt: float) -> None:
        self.row, self.dt, self.limit = row, dt, table.max_travel.item(row)
        self.center, self.reach = table.center.item(row), table.reach.item(row)
        self.linvel = table.linvel.item(row)
        self.swing = abs(table.angvel.item(row)) * table.spin_radius.item(row)

    def approach(self, pieces: list[Piece], other: Piece) -> tuple[float, float]:
        """Its least gap to a piece, and how far it may pass the plane between them.

        So one that rolls along a floor or flies past a wall does not count. Of two that move
        alike, the circles around them tell enough.
        """
        center, extent, row = self.center, self.reach, other.row
        offset, spin = center - table.center.item(row), table.angvel.item(row)
        motion = self.linvel - table.linvel.item(row)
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
