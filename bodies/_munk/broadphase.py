"""The broad phase: find the proxies that may lie in a box or along a line.

The engine indexes bodies when it solves, so its trees lag one move behind. Updating them for a
query would reorder contacts and so change the simulation. Instead a search is widened by how far
bodies have moved since, and the few that went further, the `UnindexedBodies`, are looked up in
NumPy.
"""

from collections.abc import Callable, Iterable
from itertools import chain, pairwise, repeat
from typing import Any, Generic

import numpy as np

from .._base.checks import ALL_BITS, Floats, Rows, Vectors
from .._base.limits import INDEX_LAG
from .._base.rows import MANY, ONE, Selection, listed, where
from .._geometry.convex import Box, around, swept
from .._geometry.pairs import boxes_along, overlapping
from . import table
from .layout import closure, ffi, lib
from .shapes import P
from .shuffle import HARMLESS
from .space import Space, is_inserted
from .unindexed import UnindexedBodies

_EVERYTHING = ffi.new("cpShapeFilter *", (0, ALL_BITS, ALL_BITS))
_FILTER = _EVERYTHING[0]
_FILTERS = np.dtype([("owner", np.uintp), ("bits", np.uintc, 2)])
_OUTWARD = np.array([-1.0, -1.0, 1.0, 1.0])
_SLACK = 0.01  # of the slop: every search is this much wider, as the engine's are not watertight
SEARCH_COST = 50  # boxes that NumPy compares in the time of one search by the engine
_SHORTEST_LINE = 1e-3  # the engine overlooks a polygon on a shorter one


class Broadphase(Generic[P]):
    """Searches one space. `proxies_of(row)` gives the proxies of a body."""

    def __init__(self, space: Space[P], proxies_of: Callable[[int], Iterable[P]]) -> None:
        self._space = space
        self._proxies_of = proxies_of
        self.stale = True  # whether bodies moved since `_lag` was measured
        self.updates = 0  # a count of the times that it was told of edited bodies
        self._lag = 0.0
        self._unindexed: list[UnindexedBodies] = []
        # `append` is C, so the engine reports its finds without running any Python.
        self._found: list[Any] = []
        self._collect = closure("void(void *)", self._found.append)
        self._collect_box = ffi.cast("cpSpaceBBQueryFunc", self._collect)
        self._collect_line = ffi.cast("cpSpaceSegmentQueryFunc", self._collect)
        self._first = ffi.new("cpSegmentQueryInfo *")

    def update(self, rows: Selection) -> None:
        """Tell the engine where edited bodies are."""
        if not (present := where(is_inserted(rows), rows)):
            return
        rows, space = present[0], self._space
        self.updates += 1
        for row in listed(rows):
            lib.cpSpaceReindexShapesForBody(space.pointer, table.pointer(row))
        table.note_indexed(rows)
        space.trees.note(chain.from_iterable(map(self._proxies_of, listed(rows))))

    def update_awake(self, rows: Selection) -> None:
        """The same for awake bodies. A crowd of them is left to the next solve."""
        if isinstance(rows, int) or len(rows) <= HARMLESS:
            self.update(rows)
        else:
            self.note_moves(rows)

    def note_moves(self, rows: Rows) -> None:
        """Allow for how far these awake bodies are from where the engine saw them."""
        if not self.stale:
            self._measure(rows)

    def _measure(self, rows: Rows) -> None:
        self.stale = True  # in case a signal's handler raises before the end
        lags = table.lag(MANY, rows) * (table.reach[rows] > 0)
        far = lags > INDEX_LAG * self._space.unit
        self._lag = max(self._lag, float(lags.max(initial=0, where=~far)) + self._slack)
        if len(rows := rows[far]):
            # Batches of about the same size are merged, so there are never many.
            while self._unindexed and len(self._unindexed[-1].rows) <= 2 * len(rows):
                rows = np.union1d(self._unindexed.pop().rows, rows)
            self._unindexed.append(UnindexedBodies(rows))
        self.stale = False

    def solved(self) -> None:
        """The engine has just indexed every body where it is."""
        self._lag = self._slack
        self._unindexed = []
        self.stale = False

    @property
    def _slack(self) -> float:
        return self._space.slop * _SLACK

    def _refresh(self) -> None:
        self._space.flush()
        if not self.stale:
            return
        awake = self._space.awake()
        self._lag, self._unindexed = self._slack, []
        if awake.few is not None:
            lags = [table.lag(ONE, row) for row in awake.few if table.reach.item(row)]
            if (lag := max(lags, default=0.0)) <= INDEX_LAG * self._space.unit:
                self._lag, self.stale = self._lag + lag, False
                return
        self._measure(awake.rows)

    def _take(self) -> list[P]:
        """All that was found, images too."""
        return list(map(self._space.proxies.__getitem__, self._found))

    def _less_images(self, proxies: list[P], keeps_walls: bool = False) -> list[P]:
        """Only a fixed piece's image stays true between solves, and only the sweep needs it."""
        if not self._space.images:
            return proxies
        walls = self._space.walls if keeps_walls else ()
        return [each for each in proxies if not each.lap or each in walls]

    def _with_unindexed(self, proxies: list[P], batches: list[Rows]) -> list[P]:
        for rows in batches:
            for row in rows.tolist():
                proxies += self._proxies_of(row)
        return list(dict.fromkeys(proxies))

    def indexed_in(self, box: Box, margin: float = 0.0) -> list[P]:
        """Proxies by where the engine last saw them: true for all that is static or asleep."""
        return self._less_images(self.with_images_in(box, margin), keeps_walls=True)

    def with_images_in(self, box: Box, margin: float = 0.0) -> list[P]:
        """The same with every image, for use within a solve."""
        wider = (box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin)
        self._found.clear()
        lib.cpSpaceBBQuery(self._space.pointer, wider, _FILTER, self._collect_box, ffi.NULL)
        return self._take()

    def near(self, own: list[P], box: Box) -> list[P]:
        """`indexed_in`, less the proxies of one body, and most that those could not meet."""
        if len(own) == 1 and own[0].is_inserted:
            filter = lib.cpShapeGetFilter(own[0].pointer)
        else:
            filter = own[0].row + 1, ALL_BITS, ALL_BITS
        self._found.clear()
        lib.cpSpaceBBQuery(self._space.pointer, box, filter, self._collect_box, ffi.NULL)
        return self._less_images(self._take(), keeps_walls=True)

    def indexed_in_each(
        self, boxes: Floats, margin: float, owners: Rows | int = -1
    ) -> dict[int, list[P]]:
        """`indexed_in` for many boxes, by their number, without the proxies of each one's owner."""
        found, wider = self._found, boxes + margin * _OUTWARD
        filters = np.empty(len(boxes), _FILTERS)
        filters["owner"], filters["bits"] = owners + 1, ALL_BITS
        searches = map(
            lib.cpSpaceBBQuery,
            repeat(self._space.pointer),
            ffi.from_buffer("cpBB[]", np.ascontiguousarray(wider)),
            ffi.from_buffer("cpShapeFilter[]", filters),
            repeat(self._collect_box),
            repeat(ffi.NULL),
        )
        found.clear()
        ends = [0] + [len(found) for _ in searches]
        proxies = self._take()
        result = {i: proxies[a:b] for i, (a, b) in enumerate(pairwise(ends)) if a != b}
        if self._space.images:
            return {i: self._less_images(own, keeps_walls=True) for i, own in result.items()}
        return result

    def walls_in(self, boxes: Floats) -> tuple[list[int], list[P]]:
        """The proxies that are not dynamic, as pairs of a box's number and one that lies in it."""
        walls = self._space.walls
        if len(walls) > SEARCH_COST * len(boxes):
            near = self.indexed_in_each(boxes, 0.0).items()
            found = [(number, each) for number, own in near for each in own if each in walls]
            return [number for number, _ in found], [wall for _, wall in found]
        listed, proxies = self._space.wall_list(), self._space.proxies
        numbers, places = overlapping(boxes, listed.boxes())
        return numbers.tolist(), [proxies[listed.keys[place]] for place in places.tolist()]

    def in_box(self, box: Box) -> list[P]:
        self._refresh()
        proxies = self._less_images(self.with_images_in(box, self._lag))
        if self._unindexed:
            box = swept(box, 0j, self._slack)
            return self._with_unindexed(proxies, [batch.in_box(box) for batch in self._unindexed])
        return proxies

    def in_each(self, boxes: Floats, owners: Rows | int = -1) -> dict[int, list[P]]:
        """`in_box` for many boxes. It also finds what passed through them in the latest move."""
        self._refresh()
        result = self.indexed_in_each(boxes, self._lag, owners)
        if self._space.images:
            result = {number: self._less_images(own) for number, own in result.items()}
        for batch in self._unindexed:
            numbers, near = overlapping(boxes, batch.ways)
            for number, row in zip(numbers.tolist(), batch.rows[near].tolist(), strict=True):
                result.setdefault(number, []).extend(self._proxies_of(row))
        return result

    def clear_for(self, start: complex, heading: complex, length: float, radius: float) -> float:
        """About how far a circle can go before anything is near: a hint for the first search."""
        self._refresh()
        end = start + heading * length
        ends = (start.real, start.imag), (end.real, end.imag)
        lib.cpSpaceSegmentQueryFirst(
            self._space.pointer, *ends, radius + self._lag, _FILTER, self._first
        )
        fraction: float = self._first.alpha
        return fraction * length

    def along(self, start: complex, heading: complex, length: float, radius: float) -> list[P]:
        """The proxies that a circle may meet on its way."""
        self._refresh()
        radius += self._lag
        length = max(length, _SHORTEST_LINE)
        end = start + heading * length
        ends = (start.real, start.imag), (end.real, end.imag)
        space = self._space.pointer
        self._found.clear()
        lib.cpSpaceSegmentQuery(space, *ends, radius, _FILTER, self._collect_line, ffi.NULL)
        # The engine overlooks a capsule in which the line ends.
        lib.cpSpaceBBQuery(space, around(end, radius), _FILTER, self._collect_box, ffi.NULL)
        batches = [batch.along(start, heading, length, radius) for batch in self._unindexed]
        return self._with_unindexed(self._less_images(self._take()), batches)

    def along_each(
        self, starts: Vectors, headings: Vectors, lengths: Floats
    ) -> tuple[Rows, list[P]]:
        """`along` for many lines of no width, as pairs of a line's number and a proxy."""
        self._refresh()
        found, ends = self._found, starts + headings * np.maximum(lengths, _SHORTEST_LINE)
        space = repeat(self._space.pointer)
        points = (ffi.from_buffer("cpVect[]", p) for p in (starts, ends))
        common = repeat(_FILTER), repeat(self._collect_line), repeat(ffi.NULL)
        boxes = ffi.from_buffer("cpBB[]", boxes_along(ends, 0 * ends, self._lag))
        searches = zip(
            map(lib.cpSpaceSegmentQuery, space, *points, repeat(self._lag), *common),
            map(lib.cpSpaceBBQuery, space, boxes, common[0], repeat(self._collect_box), common[2]),
            strict=True,
        )
        found.clear()
        counts = np.diff([0] + [len(found) for _ in searches])
        numbers, proxies = np.repeat(np.arange(len(starts)), counts), self._take()
        if self._space.images:
            numbers = numbers[np.array([not each.lap for each in proxies], bool)]
            proxies = self._less_images(proxies)
        for batch in self._unindexed:
            lines, near = overlapping(boxes_along(starts, ends - starts, 0.0), batch.ways)
            rows = batch.rows[near]
            local = (table.center[rows] - starts[lines]) / headings[lines]
            apart = np.abs(local - np.clip(local.real, 0, lengths[lines]))
            close = apart <= table.reach[rows] + self._lag
            own = [list(self._proxies_of(row)) for row in rows[close].tolist()]
            numbers = np.concatenate(
                [numbers, np.repeat(lines[close], [len(each) for each in own] or 0)]
            )
            proxies += chain.from_iterable(own)
        return numbers, proxies
