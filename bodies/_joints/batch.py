"""A batch: links that have the same rows, and so are prepared by the same arithmetic.

Its values are arrays, or plain numbers in a batch of one link. A row holds J v at a target, which
is its share of the link's arc (see `arcs`) plus

    for a lock     0
    for a limit    the room that is left, over dt. It may not be passed, but need not be reached
    for a motor    its speed, as far as the limits allow

So a solve keeps what gaps there are. `close_gaps` aims the rows for the position pass.
"""

from typing import Any

from .._base.limits import MAX_MASS, STALL
from .._base.rows import MANY, ONE, Selection, Values
from .._munk import constraints, islands, table
from .links import ACROSS, ALONG, ANGLE, MOTOR_FORCE, SOFT, SPEED, Links, Role

TINY = 1e-100  # stands for zero where we divide
_SIZES = 0.375, 2.0  # metres: the least and the most that a gap is set against
_OVERSHOOT = 0.25  # sizes: the gap that shows as much as a radian past a limit
_LONGEST_WAY = 0.5  # metres or radians in one pass
_SWING = 0.1  # of its own inertia: what the arm must add
_FAR = 0.25  # metres or radians: a limit with more room takes no part in that


class Jacobian:
    """J = [-direction, -spin1, direction, spin2], for a coordinate that now has this `value`.

    `gap` includes those of the locked rows that have been taken out of it.
    """

    __slots__ = ("arm1", "arm2", "centripetal", "direction", "gap", "mass", "spins", "value")

    def __init__(
        self, value: Values, row: tuple[Values, ...], masses: tuple[Values, ...], arc: Values
    ) -> None:
        direction, spin1, spin2, self.gap = row
        self.value, self.spins = value, (spin1, spin2)
        self.direction = direction = direction + TINY
        mirrored = direction.conjugate()
        self.centripetal = (arc * mirrored).real
        lever = -1j / mirrored  # the engine takes arms, with arm × direction = spin
        self.arm1, self.arm2 = spin1 * lever, spin2 * lever
        inverse = (direction * mirrored).real * masses[0]
        inverse += spin1 * spin1 * masses[1] + spin2 * spin2 * masses[2]
        self.mass = (inverse > TINY) / (inverse + TINY)

    def write(self, ids: Selection, direction: Values, target: Values) -> None:
        constraints.arm1.set(ids, self.arm1)
        constraints.arm2.set(ids, self.arm2)
        constraints.direction.set(ids, direction)
        constraints.mass.set(ids, self.mass)
        constraints.target.set(ids, target)

    def write_damper(self, ids: Selection, damping: Values, target: Values) -> None:
        """An iteration adds the force (target - J v) m c / (c + m), for damping c and mass m."""
        constraints.damper_arm1.set(ids, self.arm1)
        constraints.damper_arm2.set(ids, self.arm2)
        constraints.damper_direction.set(ids, self.direction)
        constraints.damper_mass.set(ids, self.mass)
        constraints.damper_share.set(ids, damping / (damping + self.mass + TINY))
        constraints.damper_target.set(ids, target)


class Batch:
    """The locks, limits and motors of some links. A subclass knows their geometry."""

    def __init__(self, links: Links, slots: Selection, ids: dict[Role, Selection]) -> None:
        self.links, self.slots, self.ids, self._space = links, slots, ids, links.space
        self.ops = ONE if type(slots) is int else MANY
        self.first, self.second = self.column("ends")
        self.rests, self.mover = self.column("rest"), self.column("mover")
        self.low, self.high = self.column("limits")
        self.free, self.driven = self.shared("free"), self.shared("driven")
        self.locks = [(int(role), ids[role]) for role in ids if role < Role.LOWER]
        self._lower, self._upper, self._motor = map(ids.get, (Role.LOWER, Role.UPPER, Role.MOTOR))
        others = (self.free, self._upper), (self.driven, self._motor)
        self._forward = self.locks + [(c, ids) for c, ids in others if ids is not None]
        self._has_limits = self._lower is not None or self._upper is not None
        self._loads, self._torques = links.table["load"], links.table["torque"]
        self._has_servo = Role.SERVO in ids
        self.is_driven = self._motor is not None or self._has_servo
        self._drive_forces = links.table["drive_force"]
        self._servo_forces = links.table["soft_forces"][:, -1]
        self._speeds, self._motor_forces = links.drives[:, SPEED], links.drives[:, MOTOR_FORCE]
        self._read_force = self.ops.reader(constraints.force)
        self._lengths = links.table["rest"][:, ALONG]
        ops, arms = self.ops, self.column("arms")
        span = abs(arms[0]) + abs(arms[1]) + (self.length if Role.BRACE in ids else 0.0)
        self.size = ops.min(ops.max(span / links.space.unit, _SIZES[0]), _SIZES[1])
        self._limit_weight = self.size * _OVERSHOOT if self.free == ANGLE else 1 / links.space.unit
        self._far = _FAR * self.unit_of(self.free)
        self._rate: Values = 0.0  # at which gaps are to close in the pass under way
        self._drives_read: object = None
        self.arc: Values = 0j
        self.next_arc: Values = 0j
        self._aims: list[tuple[Any, ...]] = []
        for role in ids.keys() - {Role.PIN, Role.BRACE}:
            self.aim_along(ids[role], role in SOFT)
        # Whether each body's turn swings its centre of mass about the anchor, enough to count.
        self.swings = [
            abs(arm) ** 2 * ops.get(table.inv_inertia, end) > _SWING * ops.get(table.inv_mass, end)
            for arm, end in zip(arms, (self.first, self.second), strict=True)
        ]
        # Whether any first body can turn at all, and whether the anchors on each side can curve.
        turns = [ops.get(table.flags, end) & table.FIXED == 0 for end in (self.first, self.second)]
        self.first_turns = ops.any(turns[0])
        self.curves = [ops.any(each & (arm != 0)) for each, arm in zip(turns, arms, strict=True)]
        self.can_swing = ops.any(self.swings[0] | self.swings[1])
        # Over the unit: above the first a gap is closed, and above the second a solve fell short.
        self.most_gap: Values = 0.0
        self.torn_gap: Values = 0.0
        self.can_whip = False  # whether any is in a chain that has no drive
        self.turn = 0.0  # radians: the most by which anything swings in the solve under way
        self.jacobians: dict[int, Jacobian] = {}  # by coordinate
        # A load above 1 / (this dt²) may need geometric stiffness. A rope's goes by its length.
        self.inv_load_limit: Values = None
        self.rope_inv_load_limit: Values = None

    @property
    def length(self) -> Values:
        """Of ropes, rods and springs."""
        return self.ops.get(self._lengths, self.slots)

    def column(self, name: str) -> Any:
        """Its values in the table of links."""
        values = self.links.table[name][self.slots]
        return values.tolist() if self.ops is ONE else values.T.copy()

    def shared(self, name: str) -> int:
        return int(self.links.table[name][self.slots].flat[0])

    def find_jacobians(self, dt: float, is_stiffened: bool) -> None:
        raise NotImplementedError

    def review(self, dt: float) -> tuple[Values, Values]:
        """After a solve: the speed that it left undone, and the change of the arc."""
        raise NotImplementedError

    def aim_again(self) -> None:
        """At the arcs that `review` found."""
        change, self.arc = self.next_arc - self.arc, self.next_arc
        for row in self.jacobians.values():
            row.centripetal = (self.arc * row.direction.conjugate()).real
        for ids, read_direction, read_target, set_target in self._aims:
            set_target(ids, read_target(ids) + (change * read_direction(ids).conjugate()).real)

    def aim_along(self, ids: Selection, is_damper: bool = False) -> None:
        """Have `aim_again` follow these rows."""
        direction, target = constraints.direction, constraints.target
        if is_damper:
            direction, target = constraints.damper_direction, constraints.damper_target
        self._aims.append((ids, self.ops.reader(direction), self.ops.reader(target), target.set))

    def prepare(self, dt: float, is_stiffened: bool) -> None:
        self.find_jacobians(dt, is_stiffened)
        jacobians, ops = self.jacobians, self.ops
        for coordinate, ids in self.locks:
            row = jacobians[coordinate]
            row.write(ids, row.direction, row.centripetal)
        if self._has_limits:
            row = jacobians[self.free]
            self._below, self._above = self.low - row.value, self.high - row.value
            self._least, self._most = ops.min(self._below, 0.0) / dt, ops.max(self._above, 0.0) / dt
            if self._lower is not None:
                row.write(self._lower, -row.direction, -row.centripetal - self._least)
            if self._upper is not None:
                row.write(self._upper, row.direction, row.centripetal + self._most)
        if self._motor is not None:
            self._drive(self._motor, dt)
        self.gaps, self._rate = self.find_gaps(), 0.0
        self.is_open = ops.any(self.gaps > self.most_gap)
        self.is_torn = self.is_open and ops.any(self.gaps > self.torn_gap)

    def _drive(self, ids: Selection, dt: float) -> None:
        """Only a motor that is stalled at its limit may sleep."""
        links, ops = self.links, self.ops
        if self._drives_read != (links.drive_revision, dt):
            self._drives_read = links.drive_revision, dt
            self._speed = ops.get(self._speeds, self.slots)
            force = ops.get(self._motor_forces, self.slots)
            constraints.max_force.set(ids, force / dt)
            self._running = (self._speed != 0) & (force != 0)
            self._any_running = ops.any(self._running)
            self._full_force = ops.min(force, MAX_MASS) * (2 * (self._speed > 0) - 1)
            self._can_stall = self._running & (force <= MAX_MASS)
        row, speed, self._stalled = self.jacobians[self.driven], self._speed, False
        if self._any_running:
            running = self._running
            if self._has_limits and self.driven == self.free:
                stall = STALL * self.unit_of(self.free)
                forward, back = self._above > stall, self._below < -stall
                running = running & (forward & (speed > 0) | back & (speed < 0))
                self._stalled = self._can_stall > running
                speed = ops.min(ops.max(speed, self._least), self._most)
            islands.restart_timers(self.mover, running)
        row.write(ids, row.direction, row.centripetal + speed)

    def coordinate_of(self, role: Role) -> int:
        if role in (Role.MOTOR, Role.SERVO):
            return self.driven
        return {Role.SOFT_ACROSS: ACROSS, Role.SOFT_ALONG: ALONG}.get(role, self.free)

    def unit_of(self, coordinate: int) -> float:
        return 1.0 if coordinate == ANGLE else self.links.space.unit

    def forces(self) -> list[tuple[Jacobian, Values]]:
        """Those of the solve just made."""
        read, jacobians, found = self._read_force, self.jacobians, []
        for coordinate, ids in self._forward:
            found.append((jacobians[coordinate], read(ids)))
        if self._lower is not None:
            found.append((jacobians[self.free], -read(self._lower)))
        return found

    def load_of(self, forces: list[tuple[Jacobian, Values]]) -> tuple[Values, Values]:
        """The force on the second body, and the torque about its anchor."""
        raise NotImplementedError

    def measure(self, forces: list[tuple[Jacobian, Values]], weight: float) -> float:
        """Blend forces into the loads, with this weight. Return the tautness."""
        load, torque = self.load_of(forces)
        if weight < 1:
            load = load * weight + self.ops.get(self._loads, self.slots) * (1 - weight)
            torque = torque * weight + self.ops.get(self._torques, self.slots) * (1 - weight)
        self._loads[self.slots], self._torques[self.slots] = load, torque
        if self.is_driven:
            force = self.drive_force()
            if weight < 1:
                force = force * weight + self.ops.get(self._drive_forces, self.slots) * (1 - weight)
            self._drive_forces[self.slots] = force
        return 0.0 if self.inv_load_limit is None else self.tautness(abs(load))

    def drive_force(self) -> Values:
        """A motor that is stalled at a limit presses on it with all its force."""
        force = self.ops.get(self._servo_forces, self.slots) if self._has_servo else 0.0
        if self._motor is not None:
            force = force + self._read_force(self._motor)
            if self._stalled is not False:
                force = force * (1 - self._stalled) + self._full_force * self._stalled
        return force

    def tautness(self, load: Values) -> float:
        inv_load_limit = self.inv_load_limit
        if self.rope_inv_load_limit is not None:
            inv_load_limit = self.ops.max(
                inv_load_limit, self.rope_inv_load_limit / (self.length + TINY)
            )
        return self.ops.largest(load * inv_load_limit)

    def find_gaps(self) -> Values:
        """How far each link is from where it may be, in metres or radians."""
        errors, most = 0.0, self.ops.max
        for coordinate, _ in self.locks:
            errors = most(abs(self.jacobians[coordinate].value) / self.unit_of(coordinate), errors)
        if self._has_limits:
            errors = most(most(self._below, -self._above) * self._limit_weight, errors)
        return errors

    def closing_rate(self, dt: float) -> Values:
        return self.ops.min(_LONGEST_WAY / (self.gaps + TINY), 1.0) / dt

    def close_gaps(self, dt: float) -> None:
        """Aim at J v = -rate C, on top of the targets so far."""
        ops, set_target = self.ops, constraints.target.set
        self._rate = rate = self.closing_rate(dt)
        for coordinate, ids in self.locks:
            row = self.jacobians[coordinate]
            set_target(ids, row.centripetal - row.gap * rate)
        if self._has_limits:
            row = self.jacobians[self.free]
            lower = self._lower, -row.direction, -self._below, -(row.centripetal + self._least)
            upper = self._upper, row.direction, self._above, row.centripetal + self._most
            for (limit, direction, room, target), way in ((lower, row.gap), (upper, -row.gap)):
                if limit is not None:
                    # One that has room must not count on its link's other gaps, which may stay.
                    way = ops.min(room, 0.0) + ops.max(way, way * (room < 0))
                    set_target(limit, target + way * rate)
                    # The engine skips a limit that has no direction.
                    constraints.direction.set(limit, direction * (room < self._far))
