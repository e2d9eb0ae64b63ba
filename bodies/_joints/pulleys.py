"""Pulleys: C = w1 L1 + w2 L2 - length <= 0, with the weights w = (1, ratio).

Each side's length L = |x + r - ground| has J = [u, r × u], for the direction u of its rope. A row
of the engine has one direction for both its bodies, so the sides meet at a hidden body, the
*sheave*, whose spin s is the speed of the rope:

    the far side     w J v - s  = 0        (LOCK_ALONG)
    the near side    w J v + s <= 0        (UPPER)

The near side is the lighter one. The sheave has next to no inertia, so the first row hands on any
force of the second. That one can then be given the effective mass of the whole pulley, and a single
pass solves both. It learns of the far side's contacts an iteration late, so it must leave at least
half of the work to its own side. A far body that is not dynamic has no row, and sets the spin.

The rope has a knot near each end, which cannot pass a ground point. So each dynamic body has a
longest L of its own, and a shortest that keeps it from flying through its ground point. One row
holds whichever is nearer (LOWER and OTHER_LIMIT). It also has a brace across its rope (see
`stiffness`). An idle row between the two bodies makes them one island.
"""

import numpy as np

from .._base.rows import Selection, Values, listed
from .._base.tuning import STIFFNESS_SAFETY
from .._geometry.pairs import shortest
from .._munk import constraints, table
from .arcs import curve, on_swinging_axis
from .batch import TINY, Batch, Jacobian
from .links import ALONG, Axis, Link, Links, Role

_LIGHT = 1e-5  # the sheave's inertia over the pulley's effective mass
_KNOT = 0.01  # metres from each end of the rope


class PulleyLink(Link):
    """Its rows run from the sheave to one of its bodies."""

    def hang(self, grounds: tuple[complex, complex], ratio: float) -> None:
        first, second = (table.inv_mass.item(row) for row in self._ends)
        self._set("mover", self._ends[second * ratio**2 >= first])  # the near side
        self.set_ratio(ratio)
        self._set("axis_kind", Axis.PULLEY)
        self._set("free", ALONG)
        self._set("grounds", grounds)
        self._add(Role.NONE, constraints.idle_row)
        self._add(Role.NEAR_BRACE, constraints.damper)
        self._add(Role.LOWER, constraints.unilateral_row)
        self._add(Role.UPPER, constraints.unilateral_row)
        if all(table.flags.item(row) & table.DYNAMIC for row in self._ends):
            self._add(Role.FAR_BRACE, constraints.damper)
            self._add(Role.OTHER_LIMIT, constraints.unilateral_row)
            self.lock(ALONG)

    def _ends_of(self, role: Role) -> tuple[int, int]:
        if role == Role.NONE:
            return self._ends
        near = self._links.table["mover"].item(self.slot)
        is_near = role in (Role.LOWER, Role.UPPER, Role.NEAR_BRACE)
        return self._links.sheaves[self.slot], near if is_near else sum(self._ends) - near


class _Side:
    """One body of each pulley in a batch, and the rope up to its ground point."""

    def __init__(self, batch: Batch, is_second: Values) -> None:
        def own(pair: Values) -> Values:
            return pair[0] * (1 - is_second) + pair[1] * is_second

        self.is_second, self._ops, self._space = is_second, batch.ops, batch.links.space
        self.row, self.weight = own(batch.column("ends")), own((1, batch.column("ratio")))
        self._arm, self._ground = own(batch.column("arms")), own(batch.column("grounds"))
        self.share = self.weight / batch.column("ratio")  # of the load on the second body
        get = self._ops.get
        turning = get(table.inv_inertia, self.row) * abs(self._arm) ** 2
        self.inv_anchor_mass = get(table.inv_mass, self.row) + turning  # at the most
        self.limits: tuple[Values, Values] = 0.0, 0.0

    def locate(self) -> None:
        get, row = self._ops.get, self.row
        self.arm = self._arm * get(table.turn, row)
        offset = shortest(get(table.center, row) + self.arm - self._ground, self._space.period)
        offset = offset - TINY * 1j  # an anchor at its ground point hangs down from there
        self.length = abs(offset)
        self.axis = offset / self.length
        below, above = self.length - self.limits[0], self.limits[1] - self.length
        self.room, self.way = self._ops.min(below, above), 2.0 * (above < below) - 1
        self.lever = (self.arm.conjugate() * self.axis).imag
        self.masses = get(table.solver_inv_mass, row), 0.0, get(table.solver_inv_inertia, row)
        self.inv_mass = self.masses[0] + self.lever**2 * self.masses[2]

    def observe(self, dt: float) -> None:
        """At the present velocities: J v, the J v that would keep L (see `arcs`), and the swing."""
        ops, back = self._ops, self.axis.conjugate()
        spin = ops.get(table.angvel, self.row)
        moving = (ops.get(table.linvel, self.row) + 1j * spin * self.arm) * back
        rest = self.arm * back * curve(ops, spin * dt)
        rest = rest.real + on_swinging_axis(ops, self.length, moving * dt + rest)
        self.speed, self.next_arc = moving.real, -rest / dt
        self.swing = ops.max(abs(moving.imag) / self.length, abs(spin) * (self.arm != 0))

    def jacobian(self, scale: Values, on_sheave: float, inv_inertia: Values = 0.0) -> Jacobian:
        row = self.axis * scale, on_sheave, self.lever * scale, 0.0
        return Jacobian(0.0, row, (self.masses[0], inv_inertia, self.masses[2]), 0j)

    def across(self) -> tuple[Jacobian, Values]:
        """The row across its rope, and its J v."""
        get, lever = self._ops.get, (self.arm.conjugate() * self.axis).real
        speed = (get(table.linvel, self.row) * self.axis.conjugate()).imag
        row = Jacobian(0.0, (self.axis * 1j, 0.0, lever, 0.0), self.masses, 0j)
        return row, speed + get(table.angvel, self.row) * lever


class Pulleys(Batch):
    """Those with one dynamic body, or those with two."""

    def __init__(self, links: Links, slots: Selection, ids: dict[Role, Selection]) -> None:
        super().__init__(links, slots, ids)
        near_is_second = (self.mover == self.second) * 1
        self._sides = _Side(self, near_is_second), _Side(self, 1 - near_is_second)  # near, far
        self._rope, self._lock = ids[Role.UPPER], ids.get(Role.LOCK_ALONG)
        sheaves = [links.sheaves[slot] for slot in listed(slots)]
        self._sheave = sheaves[0] if type(slots) is int else np.array(sheaves)
        limits = zip((Role.LOWER, Role.OTHER_LIMIT), self._sides, strict=True)
        self._limits = [(ids[role], side) for role, side in limits if role in ids]
        braces = zip((Role.NEAR_BRACE, Role.FAR_BRACE), self._sides, strict=True)
        self.braces = [(ids[role], side) for role, side in braces if role in ids]
        knot = self.ops.min(_KNOT * links.space.unit, self.length / (2 + 2 * self.column("ratio")))
        for side, other in (self._sides, self._sides[::-1]):
            side.limits = knot / 2, (self.length - other.weight * knot) / side.weight

    def prepare(self, dt: float, is_stiffened: bool) -> None:
        ops, unit, near, far = self.ops, self._space.unit, *self._sides
        for side in self._sides:
            side.locate()
            side.observe(dt)
        own, other = near.weight**2 * near.inv_mass, far.weight**2 * far.inv_mass
        inv_mass = ops.max(own, other) + other
        inv_inertia = inv_mass / (_LIGHT * unit * unit) * (self._lock is not None)
        table.solver_inv_inertia[self._sheave] = inv_inertia
        table.angvel[self._sheave] = far.weight * (far.speed - far.next_arc) / unit
        row = near.jacobian(near.weight, -unit)
        row.mass = 1 / inv_mass
        row.write(self._rope, row.direction, 0.0)
        if self._lock is not None:
            row = far.jacobian(far.weight, unit, inv_inertia)
            row.write(self._lock, row.direction, 0.0)
            constraints.force.set(self._lock, self._read_force(self._rope))  # or it would spin away
        self._room = self.length - near.weight * near.length - far.weight * far.length
        self.gaps = ops.max(-self._room, 0.0) / ops.max(near.weight, far.weight)
        for ids, side in self._limits:
            row = side.jacobian(side.way, 0.0)
            row.write(ids, row.direction, 0.0)
            self.gaps = ops.max(-side.room, self.gaps)
        self._dt, self._rate, self.gaps = dt, 0.0, self.gaps / unit
        self.aim_again()
        self.is_open = ops.any(self.gaps > self.most_gap)
        self.is_torn = self.is_open and ops.any(self.gaps > self.torn_gap)
        self.turn = ops.largest(ops.max(near.swing, far.swing) * self._are_taut()) * dt

    def _are_taut(self) -> Values:
        return self._read_force(self._rope) != 0

    def _allowed(self, room: Values) -> Values:
        """The speed that uses up a limit's room. A gap closes only in the position pass."""
        return self.ops.max(room, 0.0) / self._dt + self.ops.min(room, 0.0) * self._rate

    def aim_again(self) -> None:
        (near, far), set_target = self._sides, constraints.target.set
        self._arcs = near.next_arc, far.next_arc
        set_target(self._rope, near.weight * near.next_arc + self._allowed(self._room))
        if self._lock is not None:
            set_target(self._lock, far.weight * far.next_arc)
        for ids, side in self._limits:
            set_target(ids, self._allowed(side.room) + side.way * side.next_arc)

    def review(self, dt: float) -> tuple[Values, Values]:
        error, change = -self._allowed(self._room), 0.0
        for side, arc in zip(self._sides, self._arcs, strict=True):
            side.observe(dt)
            error = error + side.weight * (side.speed - arc)
            change = change + abs(side.next_arc - arc)
        is_taut = self._are_taut()
        return abs(error) * is_taut, change * is_taut

    def forces(self) -> list[tuple[Values, Values]]:
        """Each side, with a force on its body along its rope."""
        pulls = [(side, self._read_force(self._rope) * side.weight) for side in self._sides]
        return pulls + [(side, self._read_force(ids) * side.way) for ids, side in self._limits]

    def load_of(self, forces: list[tuple[Values, Values]]) -> tuple[Values, Values]:
        return sum(side.axis * force * side.is_second for side, force in forces), 0.0

    def tautness(self, load: Values) -> float:
        limit = self.inv_load_limit
        for _, side in self.braces:
            own = STIFFNESS_SAFETY * 2 * side.share * side.inv_anchor_mass / side.length
            limit = self.ops.max(limit, own)
        return self.ops.largest(load * limit)

    def close_gaps(self, dt: float) -> None:
        self._rate = self.closing_rate(dt)
        self.aim_again()
