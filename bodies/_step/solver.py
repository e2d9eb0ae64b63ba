"""Let the engine find contacts, test for sleep and solve for velocities. Nothing moves."""

from collections.abc import Callable

from .._munk import table
from .._munk.broadphase import Index
from .._munk.space import Space
from .._state.one_way import OneWay
from .._state.records import Piece
from .._state.sleep import Sleep
from .plan import Plan


class Solver:
    """Runs one solve, with what must come just before and after it."""

    def __init__(
        self,
        space: Space[Piece],
        index: Index[Piece],
        sleep: Sleep,
        one_way: OneWay,
        finish: Callable[[], None],
    ) -> None:
        self._finish = finish
        self._space = space
        self._index = index
        self._sleep = sleep
        self._one_way = one_way

    def solve(self, plan: Plan) -> None:
        before = self._space.awake()
        self._sleep.before_solve(before)
        if plan.share < 1:
            self._solve_a_share(plan.share, plan.solve_dt)
        else:
            self.run_engine(plan.solve_dt)
        self._sleep.after_solve(before)

    def run_engine(self, dt: float) -> None:
        self._space.solve(dt)
        self._finish()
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
