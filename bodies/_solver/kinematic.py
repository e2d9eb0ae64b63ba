"""Take position-based bodies to their targets by velocities, and park the bodies that stop."""

import numpy as np

from .._base.limits import MAX_SPEED
from .._base.rows import where
from .._base.tuning import PARK_TIME
from .._geometry.bounded import reachable
from .._model.confine import confine
from .._model.marks import Marks
from .._model.part import Follower, part
from .._model.records import BodyRecord, by_id
from .._model.registry import Contents
from .._model.settings import Settings
from .._model.sleep import Sleep
from .._munk import islands, table
from .._munk.shuffle import shuffled
from .._munk.space import KINEMATIC

_FASTEST = MAX_SPEED / 4  # on each axis, so that a far target is no overflow


@part
class Kinematic(Follower):
    """Runs first and last in a step."""

    settings: Settings
    contents: Contents
    marks: Marks
    sleep: Sleep

    follows = BodyRecord

    def follow(self, body: BodyRecord) -> None:
        self.use(body, body.in_space and body.kind == KINEMATIC)

    def turn_targets_into_velocities(self, dt: float) -> None:
        if self.marks.targeted:
            rows = self.marks.targeted.array()
            moved = table.target[rows] != table.origin[rows]
            moved |= table.target_angle[rows] != table.angle[rows]
            moved &= islands.is_static(rows) & (table.flags[rows] & table.KINEMATIC != 0)
            if parked := where(moved, rows):
                self.sleep.unpark(np.array(list(dict.fromkeys(parked[0].tolist()))))
            self.marks.targeted.clear()
        awake, bounds = self.space.awake(), self.settings.bounds
        if not awake.flags & table.POSITION_BASED:
            return
        rows = awake.having(table.POSITION_BASED)
        if bounds is not None:
            targets = reachable(bounds, table.origin[rows], table.target[rows])
            table.target[rows] = targets
        offsets = (table.target[rows] - table.origin[rows]).view(np.float64)
        turns = table.target_angle[rows] - table.angle[rows]
        table.linvel[rows] = (offsets / dt).clip(-_FASTEST, _FASTEST).view(np.complex128)
        table.angvel[rows] = (turns / dt).clip(-_FASTEST, _FASTEST)

    def land_and_park(self, dt: float) -> None:
        self._land()
        self._park_still_bodies(dt)

    def _park_still_bodies(self, dt: float) -> None:
        awake = self.space.awake()
        if not awake.flags & table.KINEMATIC:
            return
        rows = awake.having(table.KINEMATIC)
        if awake.few is not None and all(map(table.linvel.item, rows.tolist())):
            table.still_time[rows] = 0
            return
        resting = (table.linvel[rows] == 0) & (table.angvel[rows] == 0)
        resting &= table.center[rows] == table.indexed_center[rows]
        table.still_time[rows] = times = (table.still_time[rows] + dt) * resting
        if due := rows[times >= PARK_TIME].tolist():
            for body in shuffled(sorted(map(self.contents.by_row.__getitem__, due), key=by_id)):
                self.sleep.park(body.row)
            self.sleep.settle(np.array(due))

    def _land(self) -> None:
        """Put the bodies exactly on their targets."""
        awake, bounds = self.space.awake(), self.settings.bounds
        if awake.flags & table.POSITION_BASED:
            rows = awake.having(table.POSITION_BASED)
            table.place(rows, table.target[rows], table.target_angle[rows])
            if bounds is not None:
                confine(bounds, rows)
