"""Friction joints: a pin and a row on the angle, each of limited force, that hold no place.

Both bodies feel the force at one point, the centre of the lighter one. So angular momentum is kept,
and a crate on a turntable is dragged along as the floor under it moves.
"""

from .._base.rows import Selection, Values
from .._munk import constraints, table
from .batch import Batch, Jacobian
from .links import ANGLE, Links, Role

_REGULAR = 1e-12  # of the trace of K: what keeps it positive definite through rounding


class Frictions(Batch):
    """Their K is as in `Pins`, with one arm of zero."""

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
