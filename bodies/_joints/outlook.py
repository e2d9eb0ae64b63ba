"""What joints are about to do in a step: the speed that their drives add, and how far they open.

Both are estimates for choosing the solves. Each link is taken alone, with the inverse mass k that
its two bodies have along its coordinate. Over its force F0 of the step before, it adds the impulse

    a motor of speed s     P = (s - v) / k
    a spring or a servo    P = (-K x - c v - F0) dt / (max(K k dt², 1) + c k dt)

as far as its limit of force allows. That is worked out only after an edit.
"""

import math
from collections.abc import Iterator

from .._base.rows import Values
from .._base.tuning import MAX_TRAVEL
from .._geometry.pairs import shortest
from .._munk import table
from .._solver.predict import Edited, Gain, Velocities
from .batch import TINY, Batch
from .links import ACROSS, ALONG, ANGLE, MOTOR_FORCE, SOFT, SPEED, Axis, Role
from .springs import Springs

_GENTLE = 3  # rad/s or m/s: a motor that runs no faster is not looked at


class Outlook:
    """That of one batch."""

    def __init__(self, batch: Batch, springs: Springs | None) -> None:
        self._batch, self._springs = batch, springs
        self._arms, self._axis = batch.column("arms"), batch.column("axis")
        self._kind, roles = batch.shared("axis_kind"), batch.ids
        self._has_motor = batch.is_driven and (Role.MOTOR in roles or Role.BRACE in roles)
        self._motor_coordinate = ALONG if Role.BRACE in roles else batch.driven
        self._has_limits = Role.MOTOR in roles and batch.driven == batch.free
        self._is_rope = Role.BRACE in roles and Role.UPPER in roles
        holds = Role.PIN, Role.LOCK_ACROSS, Role.LOCK_ALONG, Role.UPPER
        self.can_open = self._kind < Axis.NONE and any(role in roles for role in holds)
        self.has_springs = springs is not None
        self.has_drive = self._has_motor or self.has_springs
        forces, get = batch.links.table["soft_forces"], batch.ops.get
        self._soft_rows = [
            (batch.coordinate_of(role), forces[:, number])
            for number, role in enumerate(SOFT)
            if role in roles
        ]
        if springs is not None:
            # Times dt², the force that alone would take a body too far in a step.
            springs.inv_mass = inv_mass = self._measure(coordinate := self._soft_rows[0][0])[3]
            if coordinate == ANGLE:
                inv_mass = inv_mass * batch.ops.max(
                    get(table.reach, batch.first), get(table.reach, batch.second)
                )
            self._strong = MAX_TRAVEL * batch.links.space.unit / (inv_mass + TINY)

    def gains(self, dt: float, edited: Edited) -> list[Gain]:
        found: list[Gain] = []
        if self._has_motor and (edited.drives or edited.scene):
            found += self._motor_gains(dt)
        if self._springs is not None:
            if edited.scene or (edited.drives and Role.SERVO in self._batch.ids):
                found += self._spring_gains(self._springs, dt, is_borne=not edited.scene)
            found += self._releases(dt)
        return found

    def _motor_gains(self, dt: float) -> Iterator[Gain]:
        batch, links = self._batch, self._batch.links
        ops, get = batch.ops, batch.ops.get
        speed = get(links.drives, (batch.slots, SPEED))
        if not ops.any(is_brisk := abs(speed) > _GENTLE * batch.unit_of(self._motor_coordinate)):
            return
        value, rate, pushes, inv_mass = self._measure(self._motor_coordinate)
        if self._has_limits:
            speed = ops.min(speed, ops.max(batch.high - value, 0.0) / dt)
            speed = ops.max(speed, ops.min(batch.low - value, 0.0) / dt)
        most = get(links.drives, (batch.slots, MOTOR_FORCE))
        before = get(links.table["drive_force"], batch.slots)
        force = ops.min(ops.max((speed - rate) / (inv_mass * dt) + before, -most), most)
        yield from self._apply(pushes, (force - before) * (dt * is_brisk))

    def _spring_gains(self, springs: Springs, dt: float, is_borne: bool) -> Iterator[Gain]:
        """An edit of the scene may have taken away whatever bore a spring."""
        batch, ops = self._batch, self._batch.ops
        goal, stiffness, damping, most = springs.settings()
        for coordinate, forces in self._soft_rows:
            value, rate, pushes, inv_mass = self._measure(coordinate)
            before = ops.get(forces, batch.slots) * is_borne
            change = stiffness * (goal - value) - damping * rate - before
            change /= ops.max(stiffness * inv_mass * (dt * dt), 1.0) + damping * inv_mass * dt
            force = ops.min(ops.max(before + change, -most), most)
            yield from self._apply(pushes, (force - before) * dt)

    def _releases(self, dt: float) -> list[Gain]:
        """A strong spring goes on as in the step before, even if a force against it has ceased."""
        batch, get, load = self._batch, self._batch.ops.get, 0.0
        for _, forces in self._soft_rows:
            load = load + abs(get(forces, batch.slots))
        if not batch.ops.any(is_strong := load * (dt * dt) > self._strong):
            return []
        found = []
        for rows in (batch.first, batch.second):
            force = get(table.user_force, rows) + get(table.step_force, rows)
            torque = get(table.user_torque, rows) + get(table.step_torque, rows)
            linear = force * get(table.inv_mass, rows) + get(table.constraint_accel, rows)
            angular = torque * get(table.inv_inertia, rows) + get(
                table.angular_constraint_accel, rows
            )
            share = dt * is_strong * (get(table.inv_mass, rows) > 0)
            found.append((rows, linear * share, angular * share))
        return found

    def _apply(self, pushes: tuple[Values, ...], impulse: Values) -> Iterator[Gain]:
        yield self._batch.first, pushes[0] * -impulse, pushes[1] * -impulse
        yield self._batch.second, pushes[2] * impulse, pushes[3] * impulse

    def _frame(self) -> tuple[Values, Values, Values, Values]:
        """The two arms, the offset of the anchors, and the axis."""
        get, first, second = self._batch.ops.get, self._batch.first, self._batch.second
        turn = get(table.turn, first)
        r1, r2 = self._arms[0] * turn, self._arms[1] * get(table.turn, second)
        offset = get(table.center, second) + r2 - get(table.center, first) - r1
        offset = shortest(offset, self._batch.links.space.period)
        if self._kind == Axis.ANCHORS:
            return r1, r2, offset, offset / (abs(offset) + TINY)
        return r1, r2, offset, self._axis * turn if self._kind == Axis.BODY else self._axis

    def _measure(self, coordinate: int) -> tuple[Values, Values, tuple[Values, ...], Values]:
        """Its value and its rate, what an impulse of 1 does to each body, and the inverse mass."""
        batch = self._batch
        get, first, second = batch.ops.get, batch.first, batch.second
        r1, r2, offset, axis = self._frame()
        m1, m2 = get(table.inv_mass, first), get(table.inv_mass, second)
        w1, w2 = get(table.angvel, first), get(table.angvel, second)
        if coordinate == ANGLE:  # each body turns about its anchor
            i1, i2 = get(table.inv_inertia, first), get(table.inv_inertia, second)
            k1 = i1 * m1 / (m1 + i1 * abs(r1) ** 2 + TINY)
            k2 = i2 * m2 / (m2 + i2 * abs(r2) ** 2 + TINY)
            value = get(table.angle, second) - get(table.angle, first) - batch.rests[ANGLE]
            return value, w2 - w1, (r1 * k1 * -1j, k1, r2 * k2 * -1j, k2), k1 + k2 + TINY
        if coordinate == ACROSS:
            axis = axis * 1j
        parting = get(table.linvel, second) - get(table.linvel, first) + 1j * (w2 * r2 - w1 * r1)
        rest = batch.length if self._kind == Axis.ANCHORS else batch.rests[coordinate]
        value, rate = (offset * axis.conjugate()).real - rest, (parting * axis.conjugate()).real
        return value, rate, (axis * m1, 0.0, axis * m2, 0.0), m1 + m2 + TINY

    def widest_opening(self, velocities: Velocities, dt: float) -> float:
        """Of any link, if its bodies flew on for `dt` seconds. A solve has to undo that much."""
        batch, (linvel, angvel) = self._batch, velocities
        ops, get, first, second = batch.ops, batch.ops.get, batch.first, batch.second
        r1, r2, offset, axis = self._frame()
        turn1 = math.e ** (get(angvel, first) * (1j * dt))
        turn2 = math.e ** (get(angvel, second) * (1j * dt))
        change = (
            (get(linvel, second) - get(linvel, first)) * dt + r2 * (turn2 - 1) - r1 * (turn1 - 1)
        )
        if self._is_rope and Role.LOCK_ALONG not in batch.ids:
            return ops.largest(abs(offset + change) - ops.max(abs(offset), batch.length))
        if self._kind == Axis.ANCHORS:
            change = abs(offset + change) - abs(offset)
        elif self._kind == Axis.BODY:
            change = (((offset + change) / turn1 - offset) / axis).imag
        return ops.largest(abs(change))
