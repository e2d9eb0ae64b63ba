"""The springs that the solver works out: those of springs, wheels, grabs and servos.

Each is a soft row: one of the engine's dampers, whose force is F = c (target - v) at the speed v
that the solve ends with. A target of -k x / c makes that F = -k x - c v, a spring's force too. The
engine starts a damper from no force, so the latest force F0 is applied by hand, and the target is
(-k x - F0) / c.
"""

from .._base.rows import Values, saturated
from .._base.tuning import SERVO_STIFFNESS_PER_ITERATION, SPRING_LAG, SPRING_LAG_TIME
from .._munk import constraints, islands, table
from .._solver.iterations import Iterations
from .batch import TINY, Batch, Jacobian
from .links import DAMPING, SERVO_FORCE, SOFT, STIFFNESS, TARGET, Role

_RINGING = 0.25  # solves: with less damping over stiffness, a spring would feel their length change
_LEAST_DAMPING = 1e-14  # of mass / dt: the target divides by it
_CREEP = 0.002  # m/s or rad/s: a spring that moves faster keeps its bodies awake
_STRONGEST = 1e200  # newtons: stands for no limit, and keeps sums finite


class Springs:
    """The soft rows of a batch. `peers` is the most springs that either body of each link has."""

    def __init__(self, batch: Batch, peers: Values, chained: Values, fits: Values) -> None:
        self._batch, self._peers, self._fits = batch, peers, fits
        self.needs_exact: Values = False
        self.inv_mass: Values = 0.0  # of each link's bodies, along its first soft row
        saved = batch.links.table["soft_forces"]
        self._rows = [
            (batch.ids[role], batch.coordinate_of(role), saved[:, number])
            for number, role in enumerate(SOFT)
            if role in batch.ids
        ]
        self._is_servo = Role.SERVO in batch.ids
        self._chained = chained if self._is_servo and batch.ops.any(chained) else None
        self._spring = 0.0, *batch.column("spring")
        self._read_force = batch.ops.reader(constraints.damper_force)
        self.is_too_stiff = self.is_ringing = False

    def settings(self) -> tuple[Values, ...]:
        """The goal, the stiffness, the damping and the most force."""
        if not self._is_servo:
            return self._spring
        batch, columns = self._batch, (TARGET, STIFFNESS, DAMPING, SERVO_FORCE)
        return tuple([batch.ops.get(batch.links.drives, (batch.slots, each)) for each in columns])

    def would_ring_too_fast(self, dt: float) -> bool:
        """Whether a solve of `dt` seconds would have to damp any that has next to no damping."""
        _, stiffness, damping, limit = self.settings()
        is_undamped = (stiffness * (dt * _RINGING) > damping) & (limit > 0)
        if not self._batch.ops.any(is_undamped):
            return False
        return self._batch.ops.any(
            is_undamped & (stiffness * self._peers * self.inv_mass * dt * dt > 1)
        )

    def prepare(self, dt: float, iterations: Iterations) -> None:
        batch, ops = self._batch, self._batch.ops
        goal, stiffness, damping, limit = self.settings()
        rows = [batch.jacobians[coordinate] for _, coordinate, _ in self._rows]
        too_stiff = ringing = False
        if self._chained is not None:
            most = (
                rows[0].mass
                * iterations.of_bodies(batch.mover)
                * (SERVO_STIFFNESS_PER_ITERATION / dt)
            )
            self.needs_exact = self._chained & (stiffness > most) & self._fits
            stiffness = ops.min(stiffness, most + (self._chained <= self._fits) * _STRONGEST)
        pulls = [stiffness * (goal - row.value) for row in rows]
        speeds = [speed_of(batch, row) - row.centripetal for row in rows]
        limits = [ops.min(limit, _STRONGEST)]
        if len(rows) == 2:
            # Divide the limit between the two, by the forces that they will want.
            wanted = [abs(pull - damping * v) for pull, v in zip(pulls, speeds, strict=True)]
            total = abs(wanted[0] + 1j * wanted[1]) + TINY
            share, spare = ops.min(limits[0], total) / total, ops.max(limits[0] - total, 0.0)
            limits = [each * share + spare * 0.5**0.5 for each in wanted]
        self._forces = []
        for i, (ids, coordinate, saved) in enumerate(self._rows):
            row, can_move = rows[i], rows[i].mass > 0
            moving = (abs(speeds[i]) > _CREEP * batch.unit_of(coordinate)) & (limit > 0)
            islands.restart_timers(batch.mover, moving)
            excess = stiffness * dt - row.mass / self._peers
            too_stiff = too_stiff | moving & (excess > damping)
            ringing = ringing | moving & (stiffness * (dt * _RINGING) > damping)
            least = ops.max(
                max(SPRING_LAG, SPRING_LAG_TIME / dt) * excess, _LEAST_DAMPING * row.mass
            )
            damper, most = ops.max(damping, least) + 1e-200, limits[i] * can_move
            force = ops.min(ops.max(ops.get(saved, batch.slots), -most), most)
            row.write_damper(ids, damper, (pulls[i] - force) * can_move / damper + row.centripetal)
            constraints.max_force.set(ids, most / dt)
            constraints.damper_force.set(ids, force)
            self._forces.append((row, force))
        self.is_too_stiff, self.is_ringing = ops.any(too_stiff), ops.any(ringing)

    def start_warm(self) -> None:
        """Apply the forces of the solve before, as the engine does for its other rows."""
        batch, get, add = self._batch, self._batch.ops.get, self._batch.ops.add_at
        for row, force in self._forces:
            for end, spin, push in zip(
                (batch.first, batch.second), row.spins, (-force, force), strict=True
            ):
                add(table.linvel, end, get(table.solver_inv_mass, end) * push * row.direction)
                add(table.angvel, end, get(table.solver_inv_inertia, end) * push * spin)

    def forces(self) -> list[tuple[Jacobian, Values]]:
        """Those of the solve just made. They are kept for the next."""
        batch, found = self._batch, []
        for ids, coordinate, saved in self._rows:
            saved[batch.slots] = force = saturated(self._read_force(ids))
            found.append((batch.jacobians[coordinate], force))
        return found


def speed_of(batch: Batch, row: Jacobian) -> Values:
    """J v."""
    get, first, second = batch.ops.get, batch.first, batch.second
    motion, (spin1, spin2) = get(table.linvel, second) - get(table.linvel, first), row.spins
    speed = (motion * row.direction.conjugate()).real
    return speed + get(table.angvel, second) * spin2 - get(table.angvel, first) * spin1
