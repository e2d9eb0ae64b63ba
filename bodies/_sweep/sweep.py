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
from .._base.plan import Plan
from .._model.hooks import Hooks
from .._model.marks import Marks
from .._model.part import Part, part
from .._model.records import Piece
from .._model.registry import Contents
from .._model.settings import Settings
from .._model.sleep import Sleep
from .._munk import islands, table
from .._munk.broadphase import Broadphase
from .._solver.nearby import Nearby
from .._solver.velocities import Forces
from . import crowds
from .candidates import Candidates
from .courses import Courses
from .moves import moves_of
from .pressed import PressedBodies
from .refund import refunds
from .thresholds import Thresholds


@part
class Sweep(Part):
    """That of one world."""

    plan: Plan
    settings: Settings
    hooks: Hooks
    contents: Contents
    index: Broadphase[Piece]
    marks: Marks
    sleep: Sleep
    forces: Forces
    pressed: PressedBodies
    nearby: Nearby

    def set_up(self) -> None:
        self._thresholds: Thresholds | None = None
        self._revision = -1
        self.ccd_rows: Collection[int] = ()
        self.hardest_blow = 0.0  # the speed that a hit is about to give a jointed body
        self.count = 0  # of the moves that were swept, since the step began

    @property
    def has_obstacles(self) -> bool:
        return bool(self.space.walls or self.ccd_rows)

    def check_moves(self) -> None:
        if not (self.space.walls or self.ccd_rows):
            return
        thresholds, dt = self._thresholds, self.plan.move_dt
        if (
            thresholds is None
            or thresholds.awake is not self.space.awake()
            or self._revision != self.contents.revision
        ):
            thresholds = self._thresholds = Thresholds(self.space, self.contents, self.ccd_rows)
            self._revision = self.contents.revision
        fast = thresholds.fast_rows(dt)
        self.count += len(fast)
        if fast or self.ccd_rows or self.pressed.rows:
            candidates = self._find_candidates(thresholds, fast, dt)
            if candidates.pairs:
                self._follow(candidates, dt)

    def _find_candidates(self, thresholds: Thresholds, fast: list[int], dt: float) -> Candidates:
        candidates = Candidates(self.space, self.index, self.contents, thresholds, dt)
        if thresholds.walls_move:
            candidates.find_struck([row for row in fast if table.flags.item(row) & table.KINEMATIC])
            fast = [row for row in fast if table.flags.item(row) & table.DYNAMIC]
        candidates.find_walls(list(dict.fromkeys(fast + self.pressed.rows)))
        if self.ccd_rows:
            candidates.find_dynamic(self.nearby, self.pressed)
        return candidates

    def _follow(self, candidates: Candidates, dt: float) -> None:
        pairs = [(a, b) for a, b in candidates.pairs if a.collider.meets(b.collider)]
        if buried := self.pressed.buried:
            pairs = [(a, b) for a, b in pairs if (a, b.collider) not in buried]
        candidates.pairs = pairs
        if len(pairs) > limits.FEW:
            stopped, times, pairs = crowds.settle(candidates, self.space, dt)
            if len(stopped):
                motions, spins = moves_of(stopped, dt)
                self._shorten(stopped, motions * (1 - times), spins * (1 - times), dt)
        if not pairs:
            return
        rules = self.hooks, self.settings.bounds, self.pressed
        courses = Courses(self.space, self.contents, candidates, *rules, dt)
        courses.follow(pairs)
        if changed := courses.changed():
            rows = np.array(list(changed))
            for row in rows[islands.is_in_sleeping_island(rows)].tolist():
                self.sleep.wake(row)
            motions, spins = moves_of(rows, dt)
            new_motions, new_spins = map(np.array, zip(*changed.values(), strict=True))
            self._shorten(rows, motions - new_motions, spins - new_spins, dt)
        for row in courses.jammed:  # the solver takes it to have moved, so its forces would grow
            self.marks.cold_starts.add(row)
        self.hardest_blow = max(self.hardest_blow, courses.hardest_blow)
        if courses.sensed:
            for hook in self.hooks.near_sensors:
                hook(courses.sensed)

    def _shorten(self, rows: Rows, motions: Vectors, spins: Floats, dt: float) -> None:
        """Take these off their moves."""
        accels = self.forces.steady_accelerations(rows)
        table.bias[rows] -= motions / dt
        table.angular_bias[rows] -= spins / dt
        if not (np.count_nonzero(accels[0]) or np.count_nonzero(accels[1])):
            return
        gains, spin_gains = refunds(rows, (motions, spins), accels, self.plan)
        table.linvel[rows] += gains
        table.angvel[rows] += spin_gains
        table.bias[rows] -= gains
        table.angular_bias[rows] -= spin_gains
