"""The geometry of the three families of links: pins, links along an axis, and friction.

The engine solves one row at a time, so two rows of a joint would undo each other's work. With a
pin far from a light body's centre, that takes hundreds of iterations to settle. So each row is made
orthogonal under M⁻¹ to what is locked before it, and a single pass solves a joint whole.
"""

from .._base.rows import Selection, Values
from .._geometry.pairs import shortest
from .._munk import constraints, table
from .arcs import curve, on_swinging_axis, on_turning_axis
from .batch import TINY, Batch, Jacobian
from .links import ACROSS, ALONG, ANGLE, Axis, Links, Role

_WORST_CONDITION = 1e6  # of a pin's K, up to which the engine's own inverse is exact enough
_REGULAR = 1e-12  # of the trace of K: what keeps it positive definite through rounding


class PointLinks(Batch):
    """Links whose bodies meet at one point, which a pin of the engine holds."""

    def __init__(self, links: Links, slots: Selection, ids: dict[Role, Selection]) -> None:
        super().__init__(links, slots, ids)
        self._pin, self._read_load = ids[Role.PIN], self.ops.reader(constraints.pin_force)
        self._r1: Values = 0j  # the arms, in the world
        self._r2: Values = 0j
        self._gap: Values = 0j

    def _arc_for(self, w1: Values, w2: Values, dt: float) -> Values:
        first = self._r1 * curve(self.ops, w1 * dt) if self.curves[0] else 0j
        second = self._r2 * curve(self.ops, w2 * dt) if self.curves[1] else 0j
        return (first - second) / dt

    def aim_again(self) -> None:
        super().aim_again()
        constraints.pin_target.set(self._pin, self.arc - self._gap * self._rate)


class Pins(PointLinks):
    """Hinges and welds. The engine's pivot holds P v = (v2 + w2 r2⊥) - (v1 + w1 r1⊥) as a block.

    In complex numbers its inverse effective mass K = P M⁻¹ Pᵀ acts as K z = t z - s conj(z), with
    t = m + (i1 |r1|² + i2 |r2|²) / 2 and s = (i1 r1² + i2 r2²) / 2, for inverse masses m and i.
    The angle's row is J - (K⁻¹ P M⁻¹ Jᵀ) · P, with J = [0, -1, 0, 1].
    """

    def __init__(self, links: Links, slots: Selection, ids: dict[Role, Selection]) -> None:
        super().__init__(links, slots, ids)
        self._has_angle = len(ids) > 1
        (arm1, arm2), get = self.column("arms"), self.ops.get
        self._squares = abs(arm1) ** 2, abs(arm2) ** 2
        ends = self.first, self.second
        turning = sum(
            get(table.inv_inertia, e) * r for e, r in zip(ends, self._squares, strict=True)
        )
        moving = sum(get(table.inv_mass, end) for end in ends)
        self._needs_k = self._has_angle or self.ops.any(turning > _WORST_CONDITION * moving)
        fields = constraints.pin_arm1, constraints.pin_arm2, constraints.pin_target
        self._read_arm1, self._read_arm2, self._read_target = map(self.ops.reader, fields)

    def find_jacobians(self, dt: float, is_stiffened: bool) -> None:
        ops, pin, first, second = self.ops, self._pin, self.first, self.second
        get = ops.get
        self._r1, self._r2 = r1, r2 = self._read_arm1(pin), self._read_arm2(pin)
        gap = self._read_target(pin) * -dt  # the engine would close it at once
        self._gap = gap = gap if (period := self._space.period) is None else shortest(gap, period)
        w1, w2 = get(table.angvel, first), get(table.angvel, second)
        self.arc = self._arc_for(w1, w2, dt)
        if self.can_swing:
            spins = ops.max(abs(w1) * self.swings[0], abs(w2) * self.swings[1])
            self.turn = ops.largest(spins) * dt
        constraints.pin_target.set(pin, self.arc)
        if not (self._needs_k or is_stiffened):
            return
        m = get(table.solver_inv_mass, first) + get(table.solver_inv_mass, second)
        i1, i2 = get(table.solver_inv_inertia, first), get(table.solver_inv_inertia, second)
        turn1, turn2 = r1 * i1, r2 * i2
        t = m + (i1 * self._squares[0] + i2 * self._squares[1]) * (0.5 + _REGULAR)
        s = (turn1 * r1 + turn2 * r2) * 0.5
        size = abs(s)
        scale = 1 / ((t - size) * (t + size))
        p, q = t * scale, s * scale  # K⁻¹ z = p z + q conj(z)
        constraints.pin_mass_x.set(pin, p + q)
        constraints.pin_mass_y.set(pin, (p - q) * 1j)
        if self._has_angle:
            pull = (turn1 + turn2) * -1j
            direction = p * pull + q * pull.conjugate()
            back = direction.conjugate()
            value = get(table.angle, second) - get(table.angle, first) - self.rests[ANGLE]
            gap = (gap * back).real + value if self.locks else (gap * back).real
            spin1, spin2 = 1 - (r1 * back).imag, 1 - (r2 * back).imag
            row = direction, spin1, spin2, gap
            self.jacobians[ANGLE] = Jacobian(value, row, (m, i1, i2), self.arc)

    def review(self, dt: float) -> tuple[Values, Values]:
        get, first, second = self.ops.get, self.first, self.second
        w1, w2 = get(table.angvel, first), get(table.angvel, second)
        parting = get(table.linvel, second) - get(table.linvel, first)
        error = abs(
            parting + 1j * (w2 * self._r2 - w1 * self._r1) - self.arc + self._gap * self._rate
        )
        if self.locks:
            error = (
                error
                + abs(w2 - w1 + self.jacobians[ANGLE].value * self._rate) * self.links.space.unit
            )
        self.next_arc = self._arc_for(w1, w2, dt)
        return error, abs(self.next_arc - self.arc)

    def load_of(self, forces: list[tuple[Jacobian, Values]]) -> tuple[Values, Values]:
        if not forces:
            return self._read_load(self._pin), 0.0
        row, torque = forces[0]
        for _, force in forces[1:]:
            torque = torque + force
        return self._read_load(self._pin) + row.direction * torque, torque

    def find_gaps(self) -> Values:
        errors = abs(self._gap) / self.links.space.unit
        return self.ops.max(errors, super().find_gaps()) if self._has_angle else errors

    def close_gaps(self, dt: float) -> None:
        super().close_gaps(dt)
        constraints.pin_target.set(self._pin, self.arc - self._gap * self._rate)


class AxisLinks(Batch):
    """Sliders, ropes, springs and gears.

    With the anchors' offset d = (x2 + r2) - (x1 + r1) and the axis u:

        across   C = u × d           J = [-u⊥, -r1 · u, u⊥, r2 · u]
        angle    C = a2 - ratio a1   J = [0, -ratio, 0, 1]
        along    C = u · d           J = [-u, -r1 × u, u, r2 × u]

    where r1 reaches to the second anchor if the axis turns with the first body.
    """

    def __init__(self, links: Links, slots: Selection, ids: dict[Role, Selection]) -> None:
        super().__init__(links, slots, ids)
        self._arms, self._axis = self.column("arms"), self.column("axis")
        self._ratio, kind = self.column("ratio"), self.shared("axis_kind")
        self._on_body, self._on_anchors = kind == Axis.BODY, kind == Axis.ANCHORS
        locked = [coordinate for coordinate, _ in self.locks]
        used = {
            *locked,
            *(self.coordinate_of(role) for role in ids if Role.LOWER <= role < Role.BRACE),
        }
        self._order = [(each, each in locked) for each in (ACROSS, ANGLE, ALONG) if each in used]
        self._reach = None
        self._is_rigid = bool(self.locks) or self._has_limits
        if Role.SOFT_ACROSS in ids:
            # A grab's anchors may be far apart, and forces on two lines would make a torque. So
            # both act at one point between them, nearer the body that turns more easily.
            i1, i2 = (self.ops.get(table.inv_inertia, e) + TINY for e in (self.first, self.second))
            self._reach = i2 / (i1 + i2)

    def find_jacobians(self, dt: float, is_stiffened: bool) -> None:
        get, first, second = self.ops.get, self.first, self.second
        turn = get(table.turn, first)
        r1, r2 = self._arms[0] * turn, self._arms[1] * get(table.turn, second)
        offset = (get(table.center, second) + r2) - (get(table.center, first) + r1)
        if (period := self._space.period) is not None:
            offset = shortest(offset, period)
        axis = self._axis
        if self._on_body:
            axis = axis * turn
        elif self._on_anchors:
            axis = offset - TINY * 1j  # anchors that meet are most likely to part downward
            axis = axis / (abs(axis) + TINY * TINY)
        self._arm2, back = r2, axis.conjugate()
        offset, r1, r2 = offset * back, r1 * back, r2 * back  # from here on, in the axis's frame
        self._frame = axis, offset, r1, r2
        self.arc, parting, w1, w2 = self._find_arc(dt)
        if self._is_rigid and (self.can_swing or self._on_anchors or self.first_turns):
            self.turn = self._fastest_swing(parting, w1, w2) * dt
        if self._on_body:
            r1 = r1 + offset
        elif self._reach is not None:
            r1, r2 = r1 + offset * self._reach, r2 + offset * (self._reach - 1)
        m = get(table.solver_inv_mass, first) + get(table.solver_inv_mass, second)
        masses = m, get(table.solver_inv_inertia, first), get(table.solver_inv_inertia, second)
        earlier: list[Jacobian] = []
        braced = [(ACROSS, False)] if is_stiffened and self._on_anchors else []
        for coordinate, is_locked in braced + self._order:
            if coordinate == ACROSS:
                value, row = offset.imag, (axis * 1j, r1.real, r2.real)
            elif coordinate == ALONG:
                value, row = offset.real, (axis, -r1.imag, -r2.imag)
            else:
                value = get(table.angle, second) - get(table.angle, first) * self._ratio
                row = axis * 0, self._ratio, 1.0
            is_length = self._on_anchors and coordinate == ALONG
            value = value - (self.length if is_length else self.rests[coordinate])
            whole = (*row, value if is_locked else 0.0)
            for other in earlier:
                whole = _orthogonalize(whole, other, masses)
            self.jacobians[coordinate] = Jacobian(value, whole, masses, self.arc)
            if is_locked:
                earlier.append(self.jacobians[coordinate])

    def _find_arc(self, dt: float) -> tuple[Values, Values, Values, Values]:
        """For the present velocities. Also the offset's J v in the axis's frame, and the spins."""
        ops, get, (axis, offset, r1, r2) = self.ops, self.ops.get, self._frame
        w1, w2 = get(table.angvel, self.first), get(table.angvel, self.second)
        parting = (
            get(table.linvel, self.second) - get(table.linvel, self.first)
        ) * axis.conjugate()
        parting, rest = parting + 1j * w2 * r2, r2 * curve(ops, w2 * dt) if self.curves[1] else 0j
        if not self._on_body:
            parting = parting - 1j * w1 * r1
            if self.curves[0]:
                rest = rest - r1 * curve(ops, w1 * dt)
            if self._on_anchors:
                rest = rest + on_swinging_axis(ops, offset.real, parting * dt + rest)
        elif self.first_turns:
            rest = rest + on_turning_axis(ops, r1 + offset, parting * dt + rest, w1 * dt)
            parting = parting - 1j * w1 * (r1 + offset)
        return rest * axis / -dt, parting, w1, w2

    def _fastest_swing(self, parting: Values, w1: Values, w2: Values) -> float:
        """In rad/s, of an arm or of the axis. A slack rope swings nothing."""
        ops = self.ops
        spins = ops.max(abs(w1) * (self._on_body or self.swings[0]), abs(w2) * self.swings[1])
        if self._on_anchors:
            spins = ops.max(spins, abs(parting.imag) / (self._frame[1].real + TINY))
            spins = spins * self._are_taut()
        return ops.largest(spins)

    def _are_taut(self) -> Values:
        return 1 if self.locks else self._read_force(self._upper) != 0

    def review(self, dt: float) -> tuple[Values, Values]:
        if not self._is_rigid:
            self.next_arc = self.arc
            return 0.0, 0.0
        self.next_arc, parting, w1, w2 = self._find_arc(dt)
        back = self._frame[0].conjugate()
        left, change = parting - self.arc * back, (self.next_arc - self.arc) * back
        if self._on_anchors:
            is_taut, stretch = self._are_taut(), self.jacobians[ALONG].value
            if self.locks:
                return abs(left.real + stretch * self._rate), abs(change.real)
            error = left.real - self._most + self.ops.max(stretch, 0.0) * self._rate
            return abs(error) * is_taut, abs(change.real) * is_taut
        error = abs(left.imag + self.jacobians[ACROSS].value * self._rate) if self._on_body else 0.0
        if Role.LOCK_ANGLE in self.ids:
            twist = w2 - w1 * self._ratio + self.jacobians[ANGLE].value * self._rate
            error = error + abs(twist) * self.links.space.unit
        return error, abs(change.imag)

    def load_of(self, forces: list[tuple[Jacobian, Values]]) -> tuple[Values, Values]:
        load, moment = 0j, 0.0
        for row, force in forces:
            load, moment = load + row.direction * force, moment + row.spins[1] * force
        return load, moment - (self._arm2.conjugate() * load).imag


def _orthogonalize(
    row: tuple[Values, ...], locked: Jacobian, masses: tuple[Values, ...]
) -> tuple[Values, ...]:
    """A step of Gram-Schmidt: J - L (J M⁻¹ Lᵀ) / (L M⁻¹ Lᵀ), for a locked row L."""
    (direction, spin1, spin2, gap), (other1, other2) = row, locked.spins
    share = (direction * locked.direction.conjugate()).real * masses[0]
    share = (share + spin1 * other1 * masses[1] + spin2 * other2 * masses[2]) * locked.mass
    return (
        direction - share * locked.direction,
        spin1 - share * other1,
        spin2 - share * other2,
        gap - share * locked.gap,
    )


class Frictions(PointLinks):
    """A pin and a row on the angle, each of limited force, that hold no place.

    Both bodies feel the force at one point, the centre of the lighter one. So angular momentum is
    kept, and a crate on a turntable is dragged along as the floor under it moves. Their K is as in
    `Pins`, with one arm of zero.
    """

    def __init__(self, links: Links, slots: Selection, ids: dict[Role, Selection]) -> None:
        super().__init__(links, slots, ids)
        self._force, self._torque = self.column("grip")
        first, second = (self.ops.get(table.inv_mass, end) for end in (self.first, self.second))
        self._at_second = second >= first
        self.curves = [self.ops.any(self._at_second), self.ops.any(second < first)]

    def find_jacobians(self, dt: float, is_stiffened: bool) -> None:
        get, pin, first, second = self.ops.get, self._pin, self.first, self.second
        offset = shortest(get(table.center, second) - get(table.center, first), self._space.period)
        self._r1, self._r2 = r1, r2 = offset * self._at_second, offset * (self._at_second - 1)
        self.arc = self._arc_for(get(table.angvel, first), get(table.angvel, second), dt)
        m = get(table.solver_inv_mass, first) + get(table.solver_inv_mass, second)
        i1, i2 = get(table.solver_inv_inertia, first), get(table.solver_inv_inertia, second)
        s = (r1 * r1 * i1 + r2 * r2 * i2) * 0.5
        t = m + abs(s) * (1 + _REGULAR)
        scale = 1 / ((t - abs(s)) * (t + abs(s)))
        constraints.pin_arm1.set(pin, r1)
        constraints.pin_arm2.set(pin, r2)
        constraints.pin_mass_x.set(pin, (t + s) * scale)
        constraints.pin_mass_y.set(pin, (t - s) * scale * 1j)
        constraints.pin_target.set(pin, self.arc)
        constraints.max_force.set(pin, self._force / dt)
        for _, ids in self.locks:
            self.jacobians[ANGLE] = Jacobian(0.0, (offset * 0, 1.0, 1.0, 0.0), (m, i1, i2), 0j)
            constraints.max_force.set(ids, self._torque / dt)

    def review(self, dt: float) -> tuple[Values, Values]:
        """They may slip, so nothing counts as left undone."""
        self.next_arc = self.arc
        return 0.0, 0.0

    def load_of(self, forces: list[tuple[Jacobian, Values]]) -> tuple[Values, Values]:
        return self._read_load(self._pin), forces[0][1] if forces else 0.0

    def find_gaps(self) -> Values:
        return self.size * 0

    def close_gaps(self, dt: float) -> None:
        """They have none, and rest while others close theirs."""
        for ids in self.ids.values():
            constraints.max_force.set(ids, 0.0)
