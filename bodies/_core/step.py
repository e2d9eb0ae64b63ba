"""The step: solve, then move. Start here."""

from .._base.clock import Plan
from .._munk import table
from .sim import Sim


def step(sim: Sim, dt: float) -> None:
    space, plan, hooks, motion = sim.space, sim.plan, sim.hooks, sim.motion
    plan.begin_step(dt, sim.clock, sim.settings.substeps)
    space.flush()
    sim.touches.solved_after = sim.edit_count()
    for hook in hooks.begin_step:
        hook(dt)
    table.note_prior(awake := space.awake().rows)
    if sim.edits.overflowed:
        motion.disable_overflowed()
    plan.divide(1 if plan.is_short else sim.effort.choose(dt))
    sim.forces.begin_step()
    space.impulses.begin_step(dt, plan.count)
    for substep in range(plan.substeps):
        plan.begin_substep(substep, sim.clock)
        motion.begin_substep()
        for solve in range(plan.solves):
            plan.solve = solve
            _solve(sim, plan)  # the engine calls `prepare_solve`
            for hook in hooks.after_solve:
                hook()
            _move(sim, plan.move_dt)
            for hook in hooks.after_move:
                hook()
        motion.end_substep()
    for hook in hooks.end_step:
        hook(dt)
    sim.effort.end_step()
    sim.forces.end_step()
    sim.sleep.check_balance(dt)
    sim.clock.tick(dt)
    sim.idle_at = sim.edit_count() if not len(awake) else -1


def prepare_solve(sim: Sim) -> None:
    """The hook: the engine has found the contacts and tested for sleep, and solves next."""
    hooks = sim.hooks
    sim.space.manifolds.find()
    for hook in hooks.modify_contacts:
        hook()
    sim.iterations.survey()
    points = sim.contacts.prepare()
    sim.iterations.choose(sim.contacts.bouncing)
    if points is not None:
        sim.effort.see_contacts(points)
        for hook in hooks.see_contacts:
            hook(points)
    for hook in hooks.prepare_constraints:
        hook()
    sim.forces.integrate()
    for hook in hooks.warm_start:
        hook()


def _solve(sim: Sim, plan: Plan) -> None:
    awake = sim.space.awake()
    sim.forces.before_solve()
    sim.sleep.before_solve(awake)
    if plan.share < 1:  # a lone, very short solve would launch a stack: take a share of a whole one
        linvels, angvels = table.linvel[awake.rows], table.angvel[awake.rows]
        run_engine(sim, plan.solve_dt)
        for column, before in ((table.linvel, linvels), (table.angvel, angvels)):
            column[sim.space.awake().rows] *= plan.share
            column[awake.rows] += (1 - plan.share) * before
    else:
        run_engine(sim, plan.solve_dt)
    sim.sleep.after_solve(awake)
    sim.forces.after_solve()
    sim.space.impulses.after_solve(plan.move_dt)


def _move(sim: Sim, dt: float) -> None:
    """Walls have the last word, so no feature can take a body through one."""
    sim.pressed.solve_walls()
    may_overflow = sim.motion.restrict(dt)
    for hook in sim.hooks.before_move:
        hook(dt)
    sim.sweep.check_moves()
    sim.motion.move(dt, may_overflow)


def run_engine(sim: Sim, dt: float) -> None:
    for hook in sim.hooks.before_solve:
        hook()
    sim.space.solve(dt)
    sim.iterations.finish()
    for hook in sim.hooks.finish_solve:
        hook()
    sim.index.solved()


def sleep_through(sim: Sim, dt: float) -> bool:
    """Take a step in which nothing can happen by only counting it, if this is such a one.

    It needs no guard: an edit that a finaliser makes meanwhile counts as made after it.
    """
    if sim.space.any_awake or sim.idle_at != sim.edit_count() or dt != sim.clock.dt:
        return False
    if any(sim.edits.marks) or sim.space.has_arrivals or any(hook() for hook in sim.hooks.is_busy):
        return False
    sim.clock.short_time = 0.0
    sim.effort.end_step()
    sim.clock.tick(dt)
    return True
