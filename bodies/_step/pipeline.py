"""The step, as a list of stages. Each is handed the parts of the state that it needs."""

from typing import Any

from .._state.records import BodyRecord
from .._state.state import State
from .breaking import Breaking
from .ccd import Ccd
from .contact_rules import ContactRules
from .forces import Forces
from .motion import Motion
from .overflow import Overflow
from .projectiles import Projectiles
from .seams import Seams
from .solver import Solver
from .targets import Targets
from .touches import Touches
from .warm_up import warm_up


class Pipeline:
    """Steps one world."""

    def __init__(self, state: State) -> None:
        self._state = state
        space, index, contents, settings = state.space, state.index, state.contents, state.settings
        edits, sleep, one_way, events = state.edits, state.sleep, state.one_way, state.events
        self.overflow = Overflow(contents, edits, sleep, state.bodies)
        self._targets = Targets(space, settings, edits, sleep)
        self._forces = Forces(space, settings, edits)
        self._touches = Touches(space, index, contents, state.contacts, state.watched, events)
        self._solver = Solver(space, index, state.clock, sleep, one_way, self._forces)
        self._motion = Motion(space, index, settings, edits)
        self._ccd = Ccd(
            space, index, contents, settings, sleep, one_way, self._motion, self._touches
        )
        self._breaking = Breaking(space, state.joints, events)
        self._projectiles = Projectiles(space, index, contents, settings, edits, events)
        rules = ContactRules(space, one_way, Seams(space, index), self._touches)
        space.callbacks.on_special_contact(rules.apply)
        space.set_hook(self._forces.integrate)

    def step(self, dt: float) -> None:
        state, motion = self._state, self._motion
        count = state.settings.substeps
        substep, normal_substep = dt / count, state.clock.dt / count
        state.space.flush()
        state.joints.tune(normal_substep)
        self._targets.aim(dt)
        motion.remember_poses()
        self._forces.begin()
        self.overflow.disable()
        for _ in range(count):
            self._solver.solve(substep, normal_substep)
            self._touches.update()
            travel = motion.travel(substep)
            if state.joints.gaps is not None:
                state.joints.gaps.correct(*travel, state.settings.iterations)
            sweep = self._ccd.sweep(travel)
            motion.move(travel)
            if sweep is not None:
                self._ccd.apply(sweep, substep)
            self.overflow.disable()
            self._breaking.break_overloaded()
            self._projectiles.fly(substep)
            motion.confine()
        self._targets.land()
        self._forces.end()
        state.sleep.park_still_bodies(dt)
        state.clock.tick(dt)

    def resume(self, saved: list[tuple[BodyRecord, dict[str, Any]]]) -> None:
        """Finish a restore: give the engine back its contacts and its sleepers."""
        warm_up(self._state, self._solver, saved)
        self._touches.forget_solve()
