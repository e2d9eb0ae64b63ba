"""The step: solve, then move. Start here.

Each stage that every world has is called by name. A stage with no `users` has nothing to do, such
as the joints' in a world that has none. The `hooks` belong to the features that a user has opted
into.
"""

from .._base.clock import Clock
from .._base.plan import Plan
from .._joints.solve import JointSolver
from .._model.hooks import Hooks
from .._model.marks import Marks
from .._model.part import Part, part
from .._model.records import Piece
from .._model.settings import Settings
from .._model.sleep import Sleep
from .._munk import table
from .._munk.broadphase import Broadphase
from .._queries.touches import TouchQuery
from .._sweep.pressed import PressedBodies
from .._sweep.sweep import Sweep
from ..stats import Stats
from .axis_locks import AxisLocks
from .balance import Balance
from .blows import Blows
from .bounces import Bounces
from .contacts import Contacts
from .depenetration import Depenetration
from .effort import Effort
from .ghost_contacts import GhostContactFilter
from .iterations import Iterations
from .kinematic import Kinematic
from .materials import Materials
from .positions import Motion
from .velocities import Forces


@part
class Step(Part):
    """Takes the steps of one world."""

    clock: Clock
    plan: Plan
    settings: Settings
    hooks: Hooks
    index: Broadphase[Piece]
    marks: Marks
    touches: TouchQuery
    sleep: Sleep
    kinematic: Kinematic
    forces: Forces
    motion: Motion
    iterations: Iterations
    contacts: Contacts
    pressed: PressedBodies
    materials: Materials
    ghost_contacts: GhostContactFilter
    bounces: Bounces
    blows: Blows
    depenetration: Depenetration
    joint_solver: JointSolver
    axis_locks: AxisLocks
    sweep: Sweep
    effort: Effort
    balance: Balance

    def start_over(self) -> None:
        self.idle_at = -1  # the count of edits, if the latest step found all at rest
        self._tally: tuple[int, str, int, int, int, int] | tuple[()] = ()
        self._most_iterations = 0

    def stats(self) -> Stats:
        return Stats(*self._tally)

    def take(self, dt: float) -> None:
        space, plan, hooks = self.space, self.plan, self.hooks
        plan.begin_step(dt, self.clock, self.settings.substeps)
        space.flush()
        self.touches.solved_after = self.marks.edit_count()
        if self.kinematic.users:
            self.kinematic.turn_targets_into_velocities(dt)
        if self.ghost_contacts.users:
            self.ghost_contacts.forget_what_has_moved()
        for hook in hooks.begin_step:
            hook(dt)
        for hook in hooks.add_forces:
            hook(dt)
        table.note_prior(awake := space.awake().rows)
        if self.marks.overflowed:
            self.motion.disable_overflowed()

        plan.divide(1 if plan.is_short else self.effort.choose(dt))
        reason = self.effort.reason() if plan.solves > 1 else "calm"
        self._most_iterations = self.sweep.count = 0
        self.forces.begin_step()
        space.impulses.begin_step(dt, plan.count)
        for substep in range(plan.substeps):
            plan.begin_substep(substep, self.clock)
            self.motion.begin_substep()
            for solve in range(plan.solves):
                plan.solve = solve
                self._solve()
                self._correct_positions()
                self._move(plan.move_dt)
            self.motion.end_substep()

        for hook in hooks.end_step:
            hook(dt)
        if self.kinematic.users:
            self.kinematic.land_and_park(dt)
        self.effort.end_step()
        self.forces.end_step()
        self.balance.check(dt)
        self.clock.tick(dt)
        self.idle_at = -1 if len(awake) else self.marks.edit_count()
        counts = space.awake_count - 1, len(space.manifolds.ids), self.sweep.count
        self._tally = (plan.count, reason, self._most_iterations, *counts) if len(awake) else ()

    def _solve(self) -> None:
        """Find the velocities that contacts and joints allow."""
        space, plan = self.space, self.plan
        awake = space.awake()
        self.forces.before_solve()
        self.sleep.before_solve(awake)
        if plan.share < 1:
            # A lone, very short solve would launch a stack, so take a share of a whole one.
            linvels, angvels = table.linvel[awake.rows], table.angvel[awake.rows]
            self.run_engine(plan.solve_dt)
            for column, before in ((table.linvel, linvels), (table.angvel, angvels)):
                column[space.awake().rows] *= plan.share
                column[awake.rows] += (1 - plan.share) * before
        else:
            self.run_engine(plan.solve_dt)
        self.sleep.after_solve(awake)
        self.forces.after_solve()
        space.impulses.after_solve(plan.move_dt)
        for hook in self.hooks.after_solve:
            hook()

    def run_engine(self, dt: float) -> None:
        hooks = self.hooks
        for hook in hooks.before_solve:
            hook()
        self.space.solve(dt)  # which calls `prepare_solve`, and then iterates
        self.iterations.finish()
        if self.contacts.bouncing is not None:
            self.bounces.finish_solve()
            self.blows.finish_solve()
        for hook in hooks.finish_solve:
            hook()
        if self.joint_solver.active is not None:
            self.joint_solver.refine(self.joint_solver.active)
        if self.depenetration.users:
            self.depenetration.limit_pushes()
        self.index.solved()

    def prepare_solve(self) -> None:
        """The engine has found the contacts and tested for sleep. It solves what this leaves."""
        hooks, joint_solver = self.hooks, self.joint_solver
        self.space.manifolds.find()
        if self.materials.users:
            self.materials.mix()
        if self.blows.users:
            self.blows.clear_spent_forces()
        if self.ghost_contacts.users:
            self.ghost_contacts.correct_all()
        for hook in hooks.modify_contacts:
            hook()

        self.iterations.survey()
        points = self.contacts.prepare()
        self.iterations.choose(self.contacts.bouncing)
        if self.iterations.most > self._most_iterations:
            self._most_iterations = self.iterations.most
        if points is not None:
            self.effort.see_contacts(points)
            for hook in hooks.see_contacts:
                hook(points)
        if self.contacts.bouncing is not None:
            self.bounces.prepare()
            self.blows.prepare()
            if joint_solver.users:
                self.effort.see_bounces(self.contacts.bouncing)
        if joint_solver.users:
            joint_solver.prepare()

        self.forces.integrate()
        for hook in hooks.warm_start:
            hook()
        if joint_solver.active is not None:
            for springs in joint_solver.active.springs.values():
                springs.start_warm()

    def _correct_positions(self) -> None:
        """Add to the bias velocities, for this move only. Walls come last, so that they win."""
        if self.joint_solver.active is not None:
            self.effort.see_joints(self.joint_solver.measure(self.joint_solver.active))
        if self.axis_locks.users:
            self.axis_locks.push_out()
        self.pressed.solve_walls()

    def _move(self, dt: float) -> None:
        """The sweep has the last word, so no feature can take a body through a wall."""
        may_overflow = self.motion.restrict(dt)
        if self.depenetration.limited is not None:
            self.depenetration.keep_swelling_heaps_awake()
        for hook in self.hooks.before_move:
            hook(dt)
        self.sweep.check_moves()
        self.motion.move(dt, may_overflow)
        for hook in self.hooks.after_move:
            hook()

    def sleep_through(self, dt: float) -> bool:
        """Take a step in which nothing can happen by only counting it, if this is such a one.

        It needs no guard: an edit that a finaliser makes meanwhile counts as made after it.
        """
        marks, clock = self.marks, self.clock
        if self.space.any_awake or self.idle_at != marks.edit_count() or dt != clock.dt:
            return False
        if any(marks.sets) or self.space.has_arrivals or any(hook() for hook in self.hooks.is_busy):
            return False
        clock.short_time = 0.0
        self.effort.end_step()
        clock.tick(dt)
        return True
