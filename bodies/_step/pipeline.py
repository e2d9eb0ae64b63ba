"""The step, as a list of stages. Each is handed the parts of the state that it needs."""

from typing import Any

import numpy as np

from .._state.state import State
from .balance import check_balance
from .bounces import RoughBounces
from .breaking import Breaking
from .ccd import Ccd
from .cold_start import start_contacts_cold
from .contact_rules import ContactRules
from .edges import Edges
from .effort import Effort
from .forces import Forces
from .gaps import Gaps
from .impacts import Impacts
from .iterations import Iterations
from .joints import JointStage
from .margins import Points, prepare_contacts, prepare_few_contacts
from .motion import Motion
from .overflow import Overflow
from .plan import Plan
from .projectiles import Projectiles
from .seams import Seams
from .solver import Solver
from .targets import Targets
from .touches import Touches


class Pipeline:
    """Steps one world."""

    def __init__(self, state: State) -> None:
        self._state = state
        space, index, contents, settings = state.space, state.index, state.contents, state.settings
        edits, sleep, one_way, events = state.edits, state.sleep, state.one_way, state.events
        self._plan = Plan()
        self._calm_at = -1  # the count of edits, if the latest step found all at rest
        self.overflow = Overflow(contents, edits, sleep, state.bodies)
        self._targets = Targets(space, settings, edits, sleep)
        self._forces = Forces(space, settings, edits, self._plan)
        self._touches = Touches(space, index, contents, state.contacts, state.watched, events)
        self._impacts = Impacts(space, events)
        self._solver = Solver(space, index, sleep, one_way, self._finish_solve)
        self._iterations = Iterations(space, settings)
        self._joints = JointStage(space, state.links, self._iterations)
        self._bounces: RoughBounces | None = None
        self._gaps = Gaps(state.links, self._iterations)
        self.effort = Effort(space, index, contents, settings)
        self._motion = Motion(space, index, edits)
        self._ccd = Ccd(
            space, index, contents, settings, sleep, one_way, self._motion, self._touches
        )
        self._edges = Edges(space, contents, settings, self._motion, self._ccd)
        self._breaking = Breaking(state.links, state.joints, events)
        self._projectiles = Projectiles(space, index, contents, settings, edits, events)
        self._seams = Seams(space, index, lambda: (contents.revision, edits.teleports))
        rules = ContactRules(space, one_way, self._seams, self._touches)
        space.callbacks.on_special_contact(rules.apply)
        space.set_hook(self._prepare_solve)

    @property
    def was_idle(self) -> bool:
        return self._calm_at >= 0

    def sleep_through(self, dt: float) -> bool:
        """Take a step in which nothing can happen by only counting it, if this is such a one."""
        state = self._state
        if len(state.space.awake().rows) or state.contents.projectiles.by_id:
            return False
        if (
            self._calm_at != state.touching.edit_count()
            or state.watched.live
            or state.watched.edited
        ):
            return False
        if any(state.edits.marks) or state.space.has_arrivals or dt != state.clock.dt:
            return False
        state.clock.short_time = 0.0
        self.effort.end_step()
        state.clock.tick(dt)
        return True

    def step(self, dt: float) -> None:
        state, plan = self._state, self._plan
        plan.begin_step(dt, state.clock, state.settings.substeps)
        state.space.flush()
        state.touching.begin_step()
        self._targets.aim(dt)
        is_idle = not len(state.space.awake().rows)
        self._motion.remember_poses()
        self.overflow.disable()
        self._seams.begin_step()
        plan.divide(1 if plan.is_short else self.effort.choose(plan.substep_dt))
        self._forces.begin_step()
        state.space.impulses.begin_step(dt, plan.count)
        for substep in range(plan.substeps):
            plan.begin_substep(substep, state.clock)
            if plan.solves > 1:
                self._motion.begin_substep()
            for solve in range(plan.solves):
                plan.solve = solve
                self._solve()
                self._move()
            if plan.solves > 1:
                self._motion.end_substep(plan.substep_dt)
        self._touches.end_step()
        self._impacts.end_step()
        self.effort.end_step()
        self._breaking.break_overloaded(self._joints.rows)
        self._targets.land()
        self._forces.end_step()
        check_balance(state.space, self._iterations.graph, state.clock.time, dt)
        state.sleep.park_still_bodies(dt)
        state.clock.tick(dt)
        self._calm_at = state.touching.edit_count() if is_idle else -1

    def _solve(self) -> None:
        self._forces.before_solve()
        self._solver.solve(self._plan)
        self._forces.after_solve()
        self._state.space.impulses.after_solve(self._plan.move_dt, self._impacts.after_solve())
        self._touches.update(self._plan.number == 1, self._plan.number == self._plan.count)
        self._joints.measure(1 / self._plan.number)
        self.effort.observe_joints(self._gaps.close(self._joints.rows), self._joints.soft)
        self._joints.end_solve()

    def _prepare_solve(self) -> None:
        """The hook: the engine has found the contacts and tested for sleep, and solves next."""
        space = self._state.space
        any_contacts = space.manifolds.find()
        self._seams.correct_all()
        self._touches.follow_manifolds()
        cold, upset = None, self._state.edits.upset
        for row in self._ccd.jammed:
            upset.add(row)
        if upset:
            start_contacts_cold(cold := upset.array(), space.manifolds)
            upset.clear()
        bouncing: list[int] = []
        points = self._prepare_contacts(bouncing) if any_contacts else None
        bounces = np.unique(bouncing) if bouncing else None
        self._bounces = None if bounces is None else RoughBounces(bounces, space.manifolds.ids)
        self._iterations.choose(bounces)
        if points is not None and self._plan.number == self._plan.count:
            self.effort.observe_contacts(points, self._iterations)
        self._joints.prepare(cold)
        self._forces.integrate()
        self._joints.start_warm()

    def _finish_solve(self) -> None:
        self._iterations.finish()
        if self._bounces is not None and len(rough := self._bounces.aim_friction()):
            self._iterations.repeat_for(rough)

    def _prepare_contacts(self, bounces: list[int]) -> Points | None:
        state = self._state
        space, gravity = state.space, state.settings.gravity
        few = space.manifolds.few
        if few is not None and not space.callbacks.any_impacts:
            found = prepare_few_contacts(space, few, gravity, bounces)
            if state.contents.ccd_rows:
                self._ccd.note_few_overlaps(found)
            return None
        points = prepare_contacts(space, gravity, bounces)
        if state.contents.ccd_rows:
            self._ccd.note_overlaps(points.gaps, space.manifolds.owners)
        if space.callbacks.any_impacts:
            self._impacts.observe(points)
        return points

    def _move(self) -> None:
        plan, motion = self._plan, self._motion
        if self._state.contents.ccd_rows or self._ccd.jammed or not motion.move_few(plan.move_dt):
            travel = motion.travel(plan.move_dt)
            self._edges.shorten(travel)
            sweep = self._ccd.sweep(travel)
            motion.move(travel)
            if sweep is not None:
                self._ccd.apply(sweep, plan.move_dt)
        self.overflow.disable()
        self._projectiles.fly(plan.move_dt, 0.0 if plan.solve else plan.move_dt * plan.solves)
        self._edges.confine(plan.move_dt)

    def start_over(self, effort: dict[str, Any]) -> None:
        """Forget all that the stages remember, since the engine has been filled anew."""
        self.effort.load(effort)
        self._calm_at = -1
        for stage in (self._touches, self._impacts, self._seams, self._ccd, self._iterations.graph):
            stage.start_over()
        self._state.space.manifolds.find()  # last, since the seams may have changed their marks

    def solve_in_place(self) -> None:
        """One solve, for its forces. The caller puts the velocities back."""
        state, plan, solves = self._state, self._plan, self.effort.dump()["solves"]
        plan.begin_step(state.clock.dt, state.clock, state.settings.substeps * solves)
        plan.divide(1)
        self._solver.run_engine(plan.solve_dt)
        self._forces.after_solve()
        self._joints.end_solve()
