"""Continuous collision: between the solve and the move, keep swept bodies out of what they meet.

Nothing is solved here. A body is stopped just inside the surface, and the next solve makes an
ordinary contact of it. `lineup` finds the pairs that may meet, and `sweep` follows them.
"""

import numpy as np

from .._base.checks import Floats, Rows
from .._geometry.convex import dot, touch_point
from .._geometry.impact import Approach
from .._munk import islands, table
from .._munk.broadphase import Index
from .._munk.space import Space
from .._state.contents import Contents
from .._state.one_way import OneWay
from .._state.records import Piece
from .._state.settings import Settings
from .._state.sleep import Sleep
from .lineup import Lineup
from .motion import Motion, Travel, latest_path
from .movers import Movers
from .sweep import Sweep
from .touches import Touches

_NEGLIGIBLE = 0.25  # of the thinnest skin: less motion than this is left to the solver
_PRESSED = 0.5  # skins: an overlap this deep is watched
_SENSOR_TOLERANCE = 0.01  # of that motion


class Ccd:
    """Sweeps before the move, and corrects after it."""

    def __init__(
        self,
        space: Space[Piece],
        index: Index[Piece],
        contents: Contents,
        settings: Settings,
        sleep: Sleep,
        one_way: OneWay,
        motion: Motion,
        touches: Touches,
    ) -> None:
        self._space = space
        self._index = index
        self._contents = contents
        self._settings = settings
        self._sleep = sleep
        self._one_way = one_way
        self._motion = motion
        self._touches = touches
        self.start_over()

    def start_over(self) -> None:
        self._thinnest = 0.0  # skin, in the latest sweep
        self._pressed: Rows | None = None
        self._rows: Rows | None = None
        self._revision = -1
        self._lineup: Lineup | None = None
        self.jammed: set[int] = set()  # the rows that the latest sweep held against a force

    def note_overlaps(self, gaps: Floats, owners: Rows) -> None:
        """Runs in the hook. A body that is being pressed in is swept, however slowly it goes."""
        if not np.count_nonzero(gaps < -_PRESSED * self._thinnest):
            return
        ends = self._space.manifolds.rows()
        skins = np.where(table.flags[ends] & table.CCD, table.skin[ends], np.inf).min(axis=0)
        deep = owners[gaps < -_PRESSED * skins.take(owners)]
        self._pressed = ends[:, deep].ravel() if len(deep) else None

    def note_few_overlaps(self, points: list[tuple[float, float, int]]) -> None:
        if min(points)[0] < -_PRESSED * self._thinnest:
            gaps, _, owners = zip(*points, strict=True)
            self.note_overlaps(np.array(gaps), np.array(owners))

    def sweep(self, travel: Travel) -> Sweep | None:
        """Find the impacts of the coming move. Bodies that are near nothing drop out in bulk."""
        self.jammed = set()
        if not self._contents.ccd_rows:
            return None
        self._follow_edits(travel.rows)
        least = negligible = self._thinnest * _NEGLIGIBLE
        ways = np.abs(travel.motions) + np.abs(travel.spins) * self._spin_radii
        moving = ways > self._least_ways
        if self._pressed is not None:
            moving |= np.isin(travel.rows, self._pressed) & (ways > 0)
            self._pressed, least = None, 0.0
        if not np.count_nonzero(moving):
            return None
        lineup = self._lineup
        if lineup is None or lineup.key != moving.tobytes():
            lineup = self._lineup = Lineup(
                self._space, self._contents.ccd_rows, travel.rows, moving
            )
        travel, boxes = lineup.lay_out(travel)
        movers = Movers(travel, boxes, lineup.numbers, *lineup.pairs(boxes))
        pieces_of = self._contents.pieces_of
        sweep = Sweep(
            self._space,
            self._index,
            self._one_way,
            pieces_of,
            movers,
            negligible,
            self._settings.bounds,
        )
        for row, pieces in lineup.standing_near(self._index, boxes, negligible):
            if pieces := movers.ahead(row, pieces):
                sweep.meet(row, pieces)
        for row, other in movers.passing_close(least):
            sweep.meet(row, pieces_of(other))
        sweep.resolve()
        self.jammed = sweep.jammed
        return sweep

    def _follow_edits(self, rows: Rows) -> None:
        """Work out what holds until `rows` is another array, or a collider is edited.

        The space lists its awake rows anew whenever a body comes, goes or changes.
        """
        if rows is not self._rows or self._revision != self._contents.revision:
            self._rows, self._revision, self._lineup = rows, self._contents.revision, None
            self._thinnest = table.skin[np.fromiter(self._contents.ccd_rows, np.intp)].min().item()
            self._spin_radii = table.spin_radius[rows]
            self._least_ways = np.where(table.reach[rows] > 0, self._thinnest * _NEGLIGIBLE, np.inf)

    def apply(self, sweep: Sweep, dt: float) -> None:
        """After the move: put the bodies that changed course where they belong."""
        rows = sorted(sweep.turns, key=lambda row: self._contents.by_row[row].id)
        for row in rows:
            if islands.is_in_sleeping_island(row):
                self._sleep.wake(row)
        for row in rows:
            center, angle, motion, spin, _ = sweep.path(row)
            self._motion.place_one(row, center + motion, angle + spin)
        for row, time in sweep.halts.items():
            self._take_back_gravity(row, dt * (1 - time))
        self._report_sensors(sweep)

    def _take_back_gravity(self, row: int, dt: float) -> None:
        """A stopped body has gained a whole step's speed, but fell only part of the way."""
        gravity = self._settings.gravity * table.gravity_scale.item(row)
        if gravity and (falling := dot(table.linvel.item(row), down := gravity / abs(gravity))) > 0:
            table.linvel[row] -= table.unlocked(row, down * min(abs(gravity) * dt, falling))

    def _report_sensors(self, sweep: Sweep) -> None:
        """Report the sensors that a body crossed on its way."""
        crossings, tolerance = [], sweep.negligible * _SENSOR_TOLERANCE
        for piece, other in sweep.sensed:
            path, other_path = latest_path(piece.row), latest_path(other.row)
            approach = Approach(piece.local, path, other.local, other_path, 0.0)
            if approach.gap > 0 and (hit := approach.reaches(0.0, tolerance)):
                time, normal = hit
                shapes = other_path.place(other.local, time), path.place(piece.local, time)
                touch = other.collider, piece.collider, touch_point(*shapes, normal), normal
                crossings.append(((time, piece.collider.id, other.collider.id), touch))
        for _, touch in sorted(crossings, key=lambda crossing: crossing[0]):
            self._touches.found(*touch)
            self._touches.report()
