"""How a step is divided: into the user's substeps, and each of those into solves."""

from .clock import SHORT_STEP, Clock


class Plan:
    """The division of the step under way, and how far it has got."""

    def __init__(self) -> None:
        self.substeps = self.solves = 1  # in the step, and in each substep
        self.substep = self.solve = 0
        self.count = 1  # of all solves in the step
        self.is_short = False
        self.share = 1.0  # of its solve that a very short substep takes
        self.substep_dt = self.solve_dt = self.move_dt = 1.0
        self._dt = self._normal_dt = 1.0  # of this step's substeps, and of a whole step's

    @property
    def number(self) -> int:
        """Of the solve under way, from 1 to `count`."""
        return self.substep * self.solves + self.solve + 1

    def begin_step(self, dt: float, clock: Clock, substeps: int) -> None:
        self.substeps = substeps
        self.substep_dt = self._dt = dt / substeps
        self._normal_dt = clock.dt / substeps
        self.is_short = dt < SHORT_STEP * clock.dt

    def divide(self, solves: int) -> None:
        self.solves, self.count = solves, self.substeps * solves
        self.solve_dt = self.move_dt = self._dt / solves

    def begin_substep(self, number: int, clock: Clock) -> None:
        """A lone, very short solve would launch a stack, so it takes a share of a normal one."""
        self.substep = number
        clock.short_time = clock.short_time + self._dt if self.is_short else 0.0
        lone = 0 < clock.short_time < SHORT_STEP * self._normal_dt
        self.share = self._dt / self._normal_dt if lone else 1.0
        if self.is_short:
            self.substep_dt = self.solve_dt = self._normal_dt if lone else self._dt
