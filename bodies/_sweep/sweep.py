"""The sweep: the last check before each move, which keeps bodies from passing through walls.

Nothing is solved here. A body that would sink too deep is stopped just inside the surface, and the
next solve makes an ordinary contact of it. The stop is written into its bias, for this move only.

`candidates` finds the pairs that may meet, `crowds` settles most of them in arrays if they are
many, and `courses` follows the rest one by one.
"""

from collections.abc import Collection

import numpy as np

from .._base import limits
from .._base.checks import Floats, Rows, Vectors
from .._base.clock import Plan
from .._base.rows import RowSet
from .._core.feature import Hooks
from .._core.integrate import Forces
from .._core.nearby import Nearby
from .._core.records import Contents, Piece
from .._core.settings import Settings
from .._core.sleep import Sleep
from .._munk import islands, table
from .._munk.broadphase import Broadphase
from .._munk.space import Space
from . import crowds
from .candidates import Candidates
from .courses import Courses
from .moves import moves_of
from .pressed import PressedBodies
from .refund import refunds
from .thresholds import Thresholds


class Sweep:
    """That of one world."""

    def __init__(
        self,
        space: Space[Piece],
        index: Broadphase[Piece],
        nearby: Nearby,
        contents: Contents,
        settings: Settings,
        plan: Plan,
        hooks: Hooks,
        sleep: Sleep,
        forces: Forces,
        pressed: PressedBodies,
        cold_starts: RowSet,
    ) -> None:
        self._space, self._index, self._contents = space, index, contents
        self._settings, self._plan, self._hooks = settings, plan, hooks
        self._sleep, self._forces = sleep, forces
        self._pressed, self._cold_starts = pressed, cold_starts
        self._nearby = nearby
        self._thresholds: Thresholds | None = None
        self._revision = -1
        self.ccd_rows: Collection[int] = ()
        self.hardest_blow = (
            0.0  # the speed that a hit is about to give a jointed body; ours to raise
        )

    @property
    def has_obstacles(self) -> bool:
        return bool(self._space.walls or self.ccd_rows)

    def check_moves(self) -> None:
        if not (self._space.walls or self.ccd_rows):
            return
        thresholds, dt = self._thresholds, self._plan.move_dt
        if (
            thresholds is None
            or thresholds.awake is not self._space.awake()
            or self._revision != self._contents.revision
        ):
            thresholds = self._thresholds = Thresholds(self._space, self._contents, self.ccd_rows)
            self._revision = self._contents.revision
        fast = thresholds.fast_rows(dt)
        if fast or self.ccd_rows or self._pressed.rows:
            candidates = self._find_candidates(thresholds, fast, dt)
            if candidates.pairs:
                self._follow(candidates, dt)

    def _find_candidates(self, thresholds: Thresholds, fast: list[int], dt: float) -> Candidates:
        candidates = Candidates(self._space, self._index, self._contents, thresholds, dt)
        if thresholds.walls_move:
            candidates.find_struck([row for row in fast if table.flags.item(row) & table.KINEMATIC])
            fast = [row for row in fast if table.flags.item(row) & table.DYNAMIC]
        candidates.find_walls(list(dict.fromkeys(fast + self._pressed.rows)))
        if self.ccd_rows:
            candidates.find_dynamic(self._nearby, self._pressed.rows)
        return candidates

    def _follow(self, candidates: Candidates, dt: float) -> None:
        pairs = [(a, b) for a, b in candidates.pairs if a.collider.meets(b.collider)]
        if buried := self._pressed.buried:
            pairs = [(a, b) for a, b in pairs if (a, b.collider) not in buried]
        candidates.pairs = pairs
        if len(pairs) > limits.FEW:
            stopped, times, pairs = crowds.settle(candidates, self._space, dt)
            if len(stopped):
                motions, spins = moves_of(stopped, dt)
                self._shorten(stopped, motions * (1 - times), spins * (1 - times), dt)
        if not pairs:
            return
        rules = self._hooks, self._settings.bounds, self._pressed
        courses = Courses(self._space, self._contents, candidates, *rules, dt)
        courses.follow(pairs)
        if changed := courses.changed():
            rows = np.array(list(changed))
            for row in rows[islands.is_in_sleeping_island(rows)].tolist():
                self._sleep.wake(row)
            motions, spins = moves_of(rows, dt)
            new_motions, new_spins = map(np.array, zip(*changed.values(), strict=True))
            self._shorten(rows, motions - new_motions, spins - new_spins, dt)
        for row in courses.jammed:  # the solver takes it to have moved, so its forces would grow
            self._cold_starts.add(row)
        self.hardest_blow = max(self.hardest_blow, courses.hardest_blow)
        if courses.sensed:
            for hook in self._hooks.near_sensors:
                hook(courses.sensed)

    def _shorten(self, rows: Rows, motions: Vectors, spins: Floats, dt: float) -> None:
        """Take these off their moves."""
        accels = self._forces.steady_accelerations(rows)
        table.bias[rows] -= motions / dt
        table.angular_bias[rows] -= spins / dt
        if not (np.count_nonzero(accels[0]) or np.count_nonzero(accels[1])):
            return
        gains, spin_gains = refunds(rows, (motions, spins), accels, self._plan)
        table.linvel[rows] += gains
        table.angvel[rows] += spin_gains
        table.bias[rows] -= gains
        table.angular_bias[rows] -= spin_gains
