"""Continuous collision: between the solve and the move, keep swept bodies out of what they meet.

Nothing is solved here. A body is stopped just inside the surface, and the next solve makes an
ordinary contact of it. `candidates` finds the pairs that may meet, and `sweep` follows them.
"""

import math

import numpy as np

from ..._base.checks import Rows, xy
from ..._base.limits import MAX_TRAVEL
from ..._base.rows import is_in, where
from ..._core.bodies import parts_of
from ..._core.contacts import Points
from ..._core.feature import Feature
from ..._core.records import BodyRecord
from ..._geometry.convex import dot, touch_point
from ..._geometry.impact import Approach
from ..._munk import islands, table
from ..._queries.reading import latest_path
from ...bounds import Bounds
from ..bounds import ways_in
from ..events import CollisionEvents
from .candidates import CcdCandidates, Movers, Travel
from .sweep import Sweep

_UNSWEPT = 0.1  # of its thinnest piece: a shorter move cannot pass anything, and is left alone
_PRESSED = 2  # such moves: an overlap this deep is watched
_LAPS = 8  # of a wrapping world that are swept in one move
_SENSOR_TOLERANCE = 2.5e-5  # metres


class Ccd(Feature):
    """Sweeps before the move, and corrects after it."""

    follows = BodyRecord
    _latest: Sweep | None = None  # between the sweep and the correction

    def follow(self, body: BodyRecord) -> None:
        """Its users are rows."""
        self.use(body.row, is_swept := body.in_space and table.flags.item(body.row) & table.CCD)
        if is_swept:
            pieces = (piece for part in parts_of(body) for piece in part.pieces)
            thinnest = min([piece.local.thickness for piece in pieces], default=math.inf)
            table.unswept[body.row] = min(_UNSWEPT * thinnest, MAX_TRAVEL * self.space.unit)

    def modify_contacts(self) -> None:
        """The solver takes a jammed body to have moved, so its forces would grow without end."""
        for row in self._jammed:
            self.sim.edits.cold_starts.add(row)

    def before_move(self, dt: float) -> None:
        rows = self.space.awake().rows
        spins = (table.angvel[rows] + table.angular_bias[rows]) * dt
        travel = Travel(rows, (table.linvel[rows] + table.bias[rows]) * dt, spins)
        self._shorten(travel, dt)
        self._latest = self._sweep(travel)

    def correct_move(self) -> None:
        if (sweep := self._latest) is not None:
            self._latest = None
            self._apply(sweep, self.sim.plan.move_dt)

    def after_move(self) -> None:
        if (bounds := self.sim.settings.bounds) is not None and bounds.wrap:
            self._sweep_past_the_seam(bounds, self.sim.plan.move_dt)

    def start_over(self) -> None:
        self._thinnest = 0.0  # the least unswept move, in the latest sweep
        self._pressed: Rows | None = None
        self._rows: Rows | None = None
        self._revision = -1
        self._candidates: CcdCandidates | None = None
        self._jammed: set[int] = set()  # the rows that the latest sweep held against a force

    def _shorten(self, travel: Travel, dt: float) -> None:
        """End the moves of swept bodies inside the bounds, so that no later clamp moves them."""
        bounds = self.sim.settings.bounds
        if bounds is None or bounds.wrap:
            return
        places = np.flatnonzero(table.flags[travel.rows] & table.CCD)
        rows = travel.rows[places]
        turns = table.turns(table.angle[rows] + travel.spins[places])
        ends = table.center[rows] + travel.motions[places] - turns * table.cog[rows]
        ways = ways_in(bounds, ends)
        travel.motions[places] += ways
        linvels = xy(table.linvel[rows])
        linvels[linvels * xy(ways) < 0] = 0
        kept = linvels.view(np.complex128)[:, 0]
        table.bias[rows] += (table.linvel[rows] - kept) + ways / dt
        table.linvel[rows] = kept

    def _sweep_past_the_seam(self, bounds: Bounds, dt: float) -> None:
        """A body that has left a wrapping world makes its move again, from the other side."""
        rows = self.space.awake().having(table.CCD)
        starts, angles = table.indexed_center[rows], table.indexed_angle[rows]
        for _ in range(_LAPS):
            laps = ways_in(bounds, table.origin[rows])
            if not (chosen := where(laps != 0, rows, starts, angles, laps)):
                return
            rows, starts, angles, laps = chosen
            travel = Travel(rows, table.center[rows] - starts, table.angle[rows] - angles)
            starts = starts + laps
            self.sim.motion.place(rows, starts, angles)
            sweep = self._sweep(travel)
            self.sim.motion.place(rows, starts + travel.motions, angles + travel.spins)
            if sweep is not None:
                sweep.sensed.clear()
                self._apply(sweep, dt)
            table.teleport(rows, table.origin[rows], table.angle[rows])

    def see_contacts(self, points: Points) -> None:
        """A body that is being pressed in is swept, however slowly it goes."""
        gaps, owners = points.gaps, points.owners
        if not np.count_nonzero(gaps < -_PRESSED * self._thinnest):
            return
        ends = self.space.manifolds.rows()
        ways = np.where(table.flags[ends] & table.CCD, table.unswept[ends], np.inf).min(axis=0)
        deep = owners[gaps < -_PRESSED * ways.take(owners)]
        self._pressed = ends[:, deep].ravel() if len(deep) else None

    def _sweep(self, travel: Travel) -> Sweep | None:
        """Find the impacts of the coming move. Bodies that are near nothing drop out in bulk."""
        self._jammed = set()
        if not self.users:
            return None
        self._follow_edits(travel.rows)
        least = negligible = self._thinnest
        ways = np.abs(travel.motions) + np.abs(travel.spins) * self._spin_radii
        moving = ways > self._least_ways
        if self._pressed is not None:
            moving |= is_in(travel.rows, self._pressed) & (ways > 0)
            self._pressed, least = None, 0.0
        if not np.count_nonzero(moving):
            return None
        candidates = self._candidates
        if candidates is None or candidates.key != moving.tobytes():
            candidates = self._candidates = CcdCandidates(
                self.space, self.users, travel.rows, moving
            )
        travel, boxes = candidates.lay_out(travel)
        movers = Movers(travel, boxes, candidates.numbers, *candidates.pairs(boxes))
        sweep, pieces_of = Sweep(self.sim, movers, negligible), self.sim.contents.pieces_of
        near = candidates.standing_near(self.sim.index, boxes, negligible)
        sweep.meet_all(
            [(row, movers.ahead(row, pieces)) for row, pieces in near]
            + [(row, pieces_of(other)) for row, other in movers.passing_close(least)]
        )
        sweep.resolve()
        self._jammed = sweep.jammed
        return sweep

    def _follow_edits(self, rows: Rows) -> None:
        """Work out what holds until `rows` is another array, or a collider is edited.

        The space lists its awake rows anew whenever a body comes, goes or changes.
        """
        if rows is not self._rows or self._revision != self.sim.contents.revision:
            self._rows, self._revision, self._candidates = rows, self.sim.contents.revision, None
            self._thinnest = table.unswept[np.fromiter(self.users, np.intp)].min().item()
            self._spin_radii = table.spin_radius[rows]
            self._least_ways = np.where(table.reach[rows] > 0, self._thinnest, np.inf)

    def _apply(self, sweep: Sweep, dt: float) -> None:
        """After the move: put the bodies that changed course where they belong."""
        rows = sorted(sweep.turns, key=lambda row: self.sim.contents.by_row[row].id)
        for row in rows:
            if islands.is_in_sleeping_island(row):
                self.sim.sleep.wake(row)
        paths = [sweep.path(row) for row in rows]
        if ends := [(path.center + path.motion, path.angle + path.spin) for path in paths]:
            self.sim.motion.place(np.array(rows), *map(np.array, zip(*ends, strict=True)))
        for row, time in sweep.halts.items():
            self._take_back_gravity(row, dt * (1 - time))
        self._report_sensors(sweep)

    def _take_back_gravity(self, row: int, dt: float) -> None:
        """A stopped body has gained a whole step's speed, but fell only part of the way."""
        gravity = self.sim.settings.gravity * table.gravity_scale.item(row)
        if gravity and (falling := dot(table.linvel.item(row), down := gravity / abs(gravity))) > 0:
            table.linvel[row] -= table.unlocked(row, down * min(abs(gravity) * dt, falling))

    def _report_sensors(self, sweep: Sweep) -> None:
        """Report the sensors that a body crossed on its way."""
        crossings, tolerance = [], min(_SENSOR_TOLERANCE * self.space.unit, sweep.negligible / 100)
        for piece, other in sweep.sensed:
            path, other_path = latest_path(piece.row), latest_path(other.row)
            approach = Approach(piece.local, path, other.local, other_path, 0.0)
            if approach.gap > 0 and (hit := approach.reaches(0.0, tolerance)):
                time, normal = hit
                shapes = other_path.place(other.local, time), path.place(piece.local, time)
                touch = other.collider, piece.collider, touch_point(*shapes, normal), normal
                crossings.append(((time, piece.collider.id, other.collider.id), touch))
        for _, touch in sorted(crossings, key=lambda crossing: crossing[0]):
            self.sim.feature(CollisionEvents).found(*touch)
            self.sim.feature(CollisionEvents).report()
