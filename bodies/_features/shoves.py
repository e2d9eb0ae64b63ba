"""Look ahead of a body that a new force makes fast at once, where landings see only its old speed.

Of a force, the part counts that contacts and joints did not bear in the step before.
"""

from functools import cached_property

import numpy as np

from .._base.checks import Rows, Vectors
from .._base.limits import MAX_SPEED, MAX_TRAVEL
from .._base.rows import MANY, ONE, Selection, Values, where
from .._core.feature import Feature
from .._core.integrate import supported_part
from .._core.records import BodyRecord
from .._munk import table
from .jolts import Jolts

_ONE_BY_ONE = 4  # bodies, up to which a loop beats NumPy


class Shoves(Feature):
    """The world is its user while it has any body."""

    follows = BodyRecord

    def follow(self, _body: BodyRecord) -> None:
        self.use(self, self.sim.contents.bodies.by_id)

    @cached_property
    def _jolts(self) -> Jolts:
        return self.sim.feature(Jolts)

    def begin_step(self, dt: float) -> None:
        if not (pushed := self.sim.edits.pushed):
            return
        for rows in pushed.selections(_ONE_BY_ONE):
            if where(self._is_hard(rows, dt), rows):
                self._look_ahead((every := pushed.array())[self._is_hard(every, dt)], dt)
                return

    def _is_hard(self, rows: Selection, dt: float) -> Values:
        """Whether the forces alone would take each further than a solve should."""
        ops = ONE if type(rows) is int else MANY
        get = ops.get
        force = get(table.user_force, rows) + get(table.step_force, rows)
        accel = (abs(force.real) + abs(force.imag)) * get(table.inv_mass, rows)
        if self._jolts.users:
            torque = get(table.user_torque, rows) + get(table.step_torque, rows)
            accel += abs(torque) * get(table.inv_inertia, rows) * get(table.reach, rows)
        return accel * (dt * dt) > ops.min(
            get(table.max_travel, rows), MAX_TRAVEL * self.space.unit
        )

    def _look_ahead(self, rows: Rows, dt: float) -> None:
        accel, angular_accel = self.sim.forces.accelerations(rows)
        accel -= supported_part(accel, table.constraint_accel[rows])
        angular_accel -= supported_part(angular_accel, table.angular_constraint_accel[rows])
        if self._jolts.users:
            self._jolts.see(rows, np.abs(accel) * dt)
            self._jolts.see(rows, np.abs(angular_accel) * dt, is_spin=True)
        if sound := where(np.abs(accel) * dt < MAX_SPEED, rows, accel * dt):
            self._land(*sound)

    def _land(self, rows: Rows, gains: Vectors) -> None:
        dt, linvels = self.sim.plan.substep_dt, table.linvel[rows]
        usual = self.sim.effort.choose(dt)
        table.linvel[rows] = linvels + gains
        if self.sim.effort.choose(dt) > usual:
            self.sim.effort.spend_most()
        table.linvel[rows] = linvels
