"""The geometry of the three families of links: pins, links along an axis, and friction.

The engine solves one row at a time, so two rows of a joint would undo each other's work. With a
pin far from a light body's centre, that takes hundreds of iterations to settle. So each row is made
orthogonal under M⁻¹ to what is locked before it, and a single pass solves a joint whole.

A move changes a coordinate by J v dt + (dJ/dt) v dt² / 2. So each row aims at the centripetal bias
J v = -(dJ/dt) v dt / 2, or every solve would open the joint a little, which costs energy to close.
"""

from .._base.rows import Selection, Values
from .._munk import constraints, table
from .batch import TINY, Batch, Jacobian
from .links import ACROSS, ALONG, ANGLE, Axis, Links, Role

_FASTEST_TURN = 0.5  # radians in a solve, up to which a parabola follows an anchor's arc
_WORST_CONDITION = 1e6  # of a pin's K, up to which the engine's own inverse is exact enough
_REGULAR = 1e-12  # of the trace of K: what keeps it positive definite through rounding


class Pins(Batch):
    """Hinges and welds. The engine's pivot holds P v = (v2 + w2 r2⊥) - (v1 + w1 r1⊥) as a block.

    In complex numbers its inverse effective mass K = P M⁻¹ Pᵀ acts as K z = t z - s conj(z), with
    t = m + (i1 |r1|² + i2 |r2|²) / 2 and s = (i1 r1² + i2 r2²) / 2, for inverse masses m and i.
    The angle's row is J - (K⁻¹ P M⁻¹ Jᵀ) · P, with J = [0, -1, 0, 1].
    """

    def __init__(self, links: Links, slots: Selection, ids: dict[Role, Selection]) -> None:
        super().__init__(links, slots, ids)
        self._pin, self._has_angle = ids[Role.PIN], len(ids) > 1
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
        self._read_load = self.ops.reader(constraints.pin_force)

    def find_jacobians(self, dt: float, is_stiffened: bool) -> None:
        ops, pin, first, second = self.ops, self._pin, self.first, self.second
        get, limit = ops.get, _FASTEST_TURN**2 / (2 * dt)
        r1, r2 = self._read_arm1(pin), self._read_arm2(pin)
        self._gap = gap = self._read_target(pin) * -dt  # the engine would close it at once
        w1, w2 = get(table.angvel, first), get(table.angvel, second)
        inward1, inward2 = ops.min(w1 * w1 * (dt / 2), limit), ops.min(w2 * w2 * (dt / 2), limit)
        self._centripetal = centripetal = r2 * inward2 - r1 * inward1
        constraints.pin_target.set(pin, centripetal)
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
            row = direction, spin1, spin2, (centripetal * back).real, gap
            self.jacobians[ANGLE] = Jacobian(value, row, (m, i1, i2))

    def load_of(self, forces: list[tuple[Jacobian, Values]]) -> tuple[Values, Values]:
        if not forces:
            return self._read_load(self._pin), 0.0
        row, torque = forces[0]
        for _, force in forces[1:]:
            torque = torque + force
        return self._read_load(self._pin) + row.direction * torque, torque

    def errors(self) -> Values:
        errors = abs(self._gap) / self.links.space.unit
        return self.ops.max(errors, super().errors()) if self._has_angle else errors

    def close_gaps(self, dt: float, errors: Values) -> Values:
        rate = super().close_gaps(dt, errors)
        constraints.pin_target.set(self._pin, self._centripetal - self._gap * rate)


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
        axis = self._axis
        if self._on_body:
            axis = axis * turn
        elif self._on_anchors:
            axis = offset - TINY * 1j  # anchors that meet are most likely to part downward
            axis = axis / (abs(axis) + TINY * TINY)
        self._arm2, back = r2, axis.conjugate()
        offset, r1, r2 = offset * back, r1 * back, r2 * back  # from here on, in the axis's frame
        centripetal = self._centripetal_bias(dt, back, offset, r1, r2)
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
                value, row = offset.imag, (axis * 1j, r1.real, r2.real, centripetal.imag)
            elif coordinate == ALONG:
                value, row = offset.real, (axis, -r1.imag, -r2.imag, centripetal.real)
            else:
                value = get(table.angle, second) - get(table.angle, first) * self._ratio
                row = axis * 0, self._ratio, 1.0, 0.0
            is_length = self._on_anchors and coordinate == ALONG
            value = value - (self.length if is_length else self.rests[coordinate])
            whole = (*row, value if is_locked else 0.0)
            for other in earlier:
                whole = _orthogonalize(whole, other, masses)
            self.jacobians[coordinate] = Jacobian(value, whole, masses)
            if is_locked:
                earlier.append(self.jacobians[coordinate])

    def _centripetal_bias(
        self, dt: float, back: Values, d: Values, r1: Values, r2: Values
    ) -> Values:
        """(w2² r2 - w1² r1 + 2 i W s + W² d) dt / 2, if the axis turns at W and they slide at s."""
        ops, get, limit = self.ops, self.ops.get, _FASTEST_TURN / dt
        w1 = ops.min(ops.max(get(table.angvel, self.first), -limit), limit)
        w2 = ops.min(ops.max(get(table.angvel, self.second), -limit), limit)
        swing1, swing2 = r1 * w1, r2 * w2
        bias = swing2 * w2 - swing1 * w1
        if self._on_body or self._on_anchors:
            sliding = (get(table.linvel, self.second) - get(table.linvel, self.first)) * back
            sliding, turning = sliding + 1j * (swing2 - swing1), w1
            if self._on_anchors:
                turning = ops.min(ops.max(sliding.imag / (abs(d.real) + TINY), -limit), limit)
                # A faster swing would get a pull in step with its speed, which could compound.
                sliding = sliding.real + 1j * (turning * d.real)
            bias = bias + turning * (2j * sliding + turning * d)
        return bias * (dt / 2)

    def load_of(self, forces: list[tuple[Jacobian, Values]]) -> tuple[Values, Values]:
        load, moment = 0j, 0.0
        for row, force in forces:
            load, moment = load + row.direction * force, moment + row.spins[1] * force
        return load, moment - (self._arm2.conjugate() * load).imag


def _orthogonalize(
    row: tuple[Values, ...], locked: Jacobian, masses: tuple[Values, ...]
) -> tuple[Values, ...]:
    """A step of Gram-Schmidt: J - L (J M⁻¹ Lᵀ) / (L M⁻¹ Lᵀ), for a locked row L."""
    (direction, spin1, spin2, centripetal, gap), (other1, other2) = row, locked.spins
    share = (direction * locked.direction.conjugate()).real * masses[0]
    share = (share + spin1 * other1 * masses[1] + spin2 * other2 * masses[2]) * locked.mass
    return (
        direction - share * locked.direction,
        spin1 - share * other1,
        spin2 - share * other2,
        centripetal - share * locked.centripetal,
        gap - share * locked.gap,
    )


class Frictions(Batch):
    """A pin and a row on the angle, each of limited force, that hold no place.

    Both bodies feel the force at one point, the centre of the lighter one. So angular momentum is
    kept, and a crate on a turntable is dragged along as the floor under it moves. Their K is as in
    `Pins`, with one arm of zero.
    """

    def __init__(self, links: Links, slots: Selection, ids: dict[Role, Selection]) -> None:
        super().__init__(links, slots, ids)
        self._pin, self._read_load = ids[Role.PIN], self.ops.reader(constraints.pin_force)
        self._force, self._torque = self.column("grip")
        first, second = (self.ops.get(table.inv_mass, end) for end in (self.first, self.second))
        self._at_second = second >= first

    def find_jacobians(self, dt: float, is_stiffened: bool) -> None:
        get, pin, first, second = self.ops.get, self._pin, self.first, self.second
        offset = get(table.center, second) - get(table.center, first)
        r1, r2 = offset * self._at_second, offset * (self._at_second - 1)
        m = get(table.solver_inv_mass, first) + get(table.solver_inv_mass, second)
        i1, i2 = get(table.solver_inv_inertia, first), get(table.solver_inv_inertia, second)
        s = (r1 * r1 * i1 + r2 * r2 * i2) * 0.5
        t = m + abs(s) * (1 + _REGULAR)
        scale = 1 / ((t - abs(s)) * (t + abs(s)))
        constraints.pin_arm1.set(pin, r1)
        constraints.pin_arm2.set(pin, r2)
        constraints.pin_mass_x.set(pin, (t + s) * scale)
        constraints.pin_mass_y.set(pin, (t - s) * scale * 1j)
        constraints.pin_target.set(pin, 0j)
        constraints.max_force.set(pin, self._force / dt)
        for _, ids in self.locks:
            self.jacobians[ANGLE] = Jacobian(0.0, (offset * 0, 1.0, 1.0, 0.0, 0.0), (m, i1, i2))
            constraints.max_force.set(ids, self._torque / dt)

    def load_of(self, forces: list[tuple[Jacobian, Values]]) -> tuple[Values, Values]:
        return self._read_load(self._pin), forces[0][1] if forces else 0.0

    def errors(self) -> Values:
        return self.size * 0

    def close_gaps(self, dt: float, errors: Values) -> Values:
        """They have none, and rest while others close theirs."""
        for ids in self.ids.values():
            constraints.max_force.set(ids, 0.0)
