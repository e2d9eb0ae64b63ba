"""Ropes and rods with a motor. Like a worm gear, it cannot be driven by its load.

At a motor speed s, the length L changes at a rate between min(s, 0) and max(s, 0), whatever the
load, and the motor pushes it toward s with its limited force. So for the distance d:

    a rod     min(s, 0) <= d' <= max(s, 0) by two limits, and its lock is the motor: d' = s
    a rope    d' <= (L - d) / dt + max(s, 0) by its limit, and a weaker one is the motor, with s

After the solve, L takes the rate that was reached.
"""

from collections.abc import Iterator

import numpy as np

from .._base.limits import MAX_COORDINATE, MIN_SIZE
from .._base.rows import Selection, Values, listed, where
from .._munk import constraints, islands
from .batch import Jacobian
from .jacobians import AxisLinks
from .links import ALONG, Links, Role
from .springs import speed_of

_NEARLY_HALF = 0.49


class Winches(AxisLinks):
    """Each is prepared as a plain rope or rod, and then gets its motor."""

    def __init__(self, links: Links, slots: Selection, ids: dict[Role, Selection]) -> None:
        self._lock = ids.get(Role.LOCK_ALONG)  # of rods
        added = (Role.LOWER,) if self._lock is None else (Role.LOWER, Role.UPPER)
        super().__init__(links, slots, {role: ids[role] for role in ids if role not in added})
        self._added = [ids[role] for role in added]
        self._signs = (1,) if self._lock is None else (-1, 1)  # of their directions
        self._shortest = 0.0 if self._lock is None else MIN_SIZE
        self.is_driven = True
        for each in self._added:
            self.aim_along(each)

    @property
    def _longest(self) -> float:
        """In a world that wraps, a joint spans less than half of it."""
        period = self._space.period
        return MAX_COORDINATE if period is None else min(period.real, period.imag) * _NEARLY_HALF

    def prepare(self, dt: float, is_stiffened: bool) -> None:
        super().prepare(dt, is_stiffened)
        ops, row, length = self.ops, self.jacobians[ALONG], self.length
        self._force = force = ops.get(self._motor_forces, self.slots)
        speed = ops.get(self._speeds, self.slots) * (force > 0)
        speed = ops.max(speed, ops.min(self._shortest - length, 0.0) / dt)
        speed = ops.min(speed, ops.max(self._longest - length, 0.0) / dt)
        self._rates = low, high = ops.min(speed, 0.0), ops.max(speed, 0.0)
        islands.restart_timers(self.mover, running := speed != 0)
        if self._lock is None:
            slack = row.centripetal + self._most
            constraints.target.set(self.ids[Role.UPPER], slack + high)
            row.write(self._added[0], row.direction, slack + low)
            pull = np.where(speed < 0, force / dt, 0.0)
            constraints.unilateral_max_force.set(self._added[0], pull)
            return
        constraints.target.set(self._lock, row.centripetal + speed)
        constraints.max_force.set(self._lock, np.where(running, force / dt, np.inf))
        for ids, sign, rate in zip(self._added, self._signs, self._rates, strict=True):
            row.write(ids, row.direction * sign, (row.centripetal + rate) * sign)
            constraints.unilateral_max_force.set(ids, np.where(running, np.inf, 0.0))

    def review(self, dt: float) -> tuple[Values, Values]:
        """Any rate between its two is right."""
        error, change = super().review(dt)
        return self.ops.max(error - (self._rates[1] - self._rates[0]), 0.0), change

    def wind(self, move_dt: float) -> Iterator[tuple[int, float]]:
        """After the solve. Give the slot and the length of each that has changed."""
        ops, row, (low, high) = self.ops, self.jacobians[ALONG], self._rates
        rate = speed_of(self, row) - row.centripetal
        if self._lock is None:
            rate = high + (rate - self._most) * (high == 0)  # nothing holds back its paying out
        rate = ops.min(ops.max(rate, low), high)
        if changed := where((rate < 0) | (rate > 0), self.slots, rate):
            row.centripetal = row.centripetal + rate  # for the position pass
            slots, rates = changed
            lengths = ops.max(ops.get(self._lengths, slots) + rates * move_dt, self._shortest)
            self._lengths[slots] = lengths = ops.min(lengths, MAX_COORDINATE)
            yield from zip(listed(slots), np.atleast_1d(lengths).tolist(), strict=True)

    def forces(self) -> list[tuple[Jacobian, Values]]:
        row, pairs = self.jacobians[ALONG], zip(self._added, self._signs, strict=True)
        return super().forces() + [(row, self._read_force(ids) * sign) for ids, sign in pairs]

    def drive_force(self) -> Values:
        """All of the load, as far as the motor's force goes."""
        load = sum(force for _, force in self.forces())
        return self.ops.min(self.ops.max(load, -self._force), self._force)

    def close_gaps(self, dt: float) -> None:
        for ids in self._added:
            constraints.unilateral_max_force.set(ids, 0.0)
        if self._lock is not None:
            constraints.max_force.set(self._lock, np.inf)
        super().close_gaps(dt)
