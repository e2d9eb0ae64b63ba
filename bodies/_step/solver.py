"""Let the engine find contacts, test for sleep and solve for velocities. Nothing moves."""

from .._base.clock import SHORT_STEP, Clock
from .._engine import table
from .._engine.index import Index
from .._engine.space import Space
from .._state.one_way import OneWay
from .._state.records import Piece
from .._state.sleep import Sleep
from .forces import Forces


class Solver:
    """Runs one solve, with what must come just before and after it."""

    def __init__(
        self,
        space: Space[Piece],
        index: Index[Piece],
        clock: Clock,
        sleep: Sleep,
        one_way: OneWay,
        forces: Forces,
    ) -> None:
        self._space = space
        self._index = index
        self._clock = clock
        self._sleep = sleep
        self._one_way = one_way
        self._forces = forces

    def solve(self, dt: float, normal_dt: float) -> None:
        before, clock = self._space.awake(), self._clock
        self._sleep.before_solve(before)
        clock.short_time = clock.short_time + dt if dt < SHORT_STEP * normal_dt else 0.0
        if 0 < clock.short_time < SHORT_STEP * normal_dt:
            self._solve_a_share(dt / normal_dt, normal_dt)
        else:
            self.run_engine(dt)
        self._sleep.after_solve(before)

    def run_engine(self, dt: float) -> None:
        self._forces.hide_velocities()
        self._space.solve(dt, with_hook=self._forces.are_needed)
        self._one_way.after_solve()
        self._index.solved()

    def _solve_a_share(self, share: float, dt: float) -> None:
        """A lone, very short solve would launch a stack. Take a share of a normal one instead."""
        rows = self._space.awake().rows
        linvels, angvels = table.linvel[rows], table.angvel[rows]
        self.run_engine(dt)
        awake = self._space.awake().rows
        table.linvel[awake] *= share
        table.angvel[awake] *= share
        table.linvel[rows] += (1 - share) * linvels
        table.angvel[rows] += (1 - share) * angvels
