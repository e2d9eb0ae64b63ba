"""Continuous collision: between the solve and the move, keep swept bodies out of what they meet.

Nothing is solved here. A body is stopped just inside the surface, and the next solve makes an
ordinary contact of it. This file finds the pairs that may meet, and `sweep` follows them.
"""

import numpy as np

from .._base.checks import Floats, Rows
from .._engine import islands, table
from .._engine.index import Index
from .._engine.space import Space
from .._geometry.convex import dot, swept, touch_point
from .._geometry.impact import Approach
from .._geometry.pairs import boxes_along, overlapping
from .._state.contents import Contents
from .._state.one_way import OneWay
from .._state.records import Piece
from .._state.settings import Settings
from .._state.sleep import Sleep
from .motion import Motion, Travel, latest_path
from .sweep import Sweep
from .touches import Touches

_NEGLIGIBLE = 0.25  # of the thinnest skin: less motion than this is left to the solver
_OUTNUMBER = 8  # subjects for each standing piece, from which comparing all is quicker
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
        everyone = np.fromiter(self._contents.ccd_rows, np.intp)
        self._thinnest = table.skin[everyone].min()
        negligible = self._thinnest * _NEGLIGIBLE
        swings = np.abs(travel.spins) * table.spin_radius[travel.rows]
        ways = np.abs(travel.motions) + swings
        fast = (ways > negligible) & (table.reach[travel.rows] > 0)
        least = negligible
        if self._pressed is not None:
            fast |= np.isin(travel.rows, self._pressed) & (ways > 0)
            self._pressed, least = None, 0.0
        if not fast.any():
            return None
        movers = Travel(*(column[fast] for column in travel))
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
        rows, motions, _ = movers
        mine, swings = np.flatnonzero(table.flags[rows] & table.CCD), swings[fast]
        subjects, boxes = rows[mine], sweep.boxes[mine]
        own, own_swings = motions[mine], swings[mine]
        self._meet_the_standing(sweep, subjects, boxes)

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
        keep = close & (span + swing > least)
        for row, other in zip(a[keep].tolist(), b[keep].tolist(), strict=True):
            sweep.meet(row, pieces_of(other))
        sweep.resolve()
        self.jammed = sweep.jammed
        return sweep

    def _meet_the_standing(self, sweep: Sweep, subjects: Rows, boxes: Floats) -> None:
        """Search around each subject, unless they far outnumber all that stands still."""
        everything, movers = self._space.proxies.values(), sweep.numbers
        if len(subjects) < _OUTNUMBER * (len(everything) - len(movers) + 1):
            found = self._index.indexed_in_each(boxes, sweep.negligible, subjects)
            for k, pieces in found.items():
                if standing := [piece for piece in pieces if piece.row not in movers]:
                    sweep.meet(subjects.item(k), standing)
        elif standing := [
            p for p in everything if p.row not in movers and p not in p.collider.retired
        ]:
            around = np.array([swept(p.placed().box, 0j, sweep.negligible) for p in standing])
            for k, number in np.transpose(overlapping(boxes, around)).tolist():
                sweep.meet(subjects.item(k), [standing[number]])

    def apply(self, sweep: Sweep, dt: float) -> None:
        """After the move: put the bodies that changed course where they belong."""
        if rows := sorted(sweep.turns, key=lambda row: self._contents.by_row[row].id):
            for row in rows:
                if islands.is_in_sleeping_island(row):
                    self._sleep.wake(row)
            paths = [sweep.path(row) for row in rows]
            centers = np.array([path.center + path.motion for path in paths])
            angles = np.array([path.angle + path.spin for path in paths])
            self._motion.place(np.array(rows), centers, angles)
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
