"""The engine's constraints. Anchors are in their bodies' frames."""

import math
from typing import Any

from .._base.limits import OVERLAP_LEFT_AFTER_A_SECOND
from . import table
from .gaps import NO_BIAS, GapCloser
from .native import lib
from .space import Space

FAR = 1e6  # metres: the end of a groove that has no limits
_GAP_LEFT = 0.9  # of a chained joint's gap, after a solve; any keener upsets a loaded chain
_LARGEST_CORRECTION = 0.2  # of that gap in one solve, in metres or radians
_SLACK = 0.001  # metres or radians


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag


class Link:
    """The constraints between two bodies that make up one joint or lock.

    The solver divides by the inverse masses, so at least one body must be dynamic. Constraints on
    rotation are left out where neither body can turn. Given a `GapCloser`, the link only holds
    velocities, and a twin of it there closes its gaps.
    """

    def __init__(
        self,
        space: Space[Any],
        row1: int,
        row2: int,
        collide: bool = True,
        gaps: GapCloser | None = None,
    ) -> None:
        self._space, self._collide, self._gaps, self._rows = space, collide, gaps, (row1, row2)
        self._ends = table.pointer(row1), table.pointer(row2)
        self._can_turn = bool(table.inv_inertia[row1] or table.inv_inertia[row2])
        self._all: list[Any] = []
        self._motor: Any = None
        self._load: Any = None  # the constraint that bears the joint's force
        self._twin = None
        if gaps is not None:
            self._twin = Link(gaps.space, gaps.copy_of(row1), gaps.copy_of(row2))

    def _add(self, constraint: Any) -> Any:
        lib.cpConstraintSetCollideBodies(constraint, self._collide)
        lib.cpConstraintSetErrorBias(constraint, OVERLAP_LEFT_AFTER_A_SECOND)
        self._space.constraints.add(constraint)
        self._all.append(lib.cpSpaceAddConstraint(self._space.pointer, constraint))
        return constraint

    def _hold(self, make: Any, unit: float, *settings: Any, slack: Any = None) -> Any:
        """Add a rigid constraint. A limit's twin gets `slack` settings, so it stays reached."""
        constraint = self._add(make(*self._ends, *settings))
        if self._twin is not None:
            lib.cpConstraintSetMaxBias(constraint, NO_BIAS)
            twin = self._twin._add(make(*self._twin._ends, *(slack or settings)))
            lib.cpConstraintSetErrorBias(twin, _GAP_LEFT)
            lib.cpConstraintSetMaxBias(twin, _LARGEST_CORRECTION * unit)
        return constraint

    def destroy(self) -> None:
        while self._all:
            constraint = self._all.pop()
            lib.cpSpaceRemoveConstraint(self._space.pointer, constraint)
            self._space.constraints.remove(constraint)
            lib.cpConstraintFree(constraint)
        if self._gaps and self._twin:
            self._gaps.unwatch(self._load)
            self._twin.destroy()
            for row in self._rows:
                self._gaps.release(row)

    def pivot(self, anchor1: complex, anchor2: complex) -> None:
        self._load = self._hold(lib.cpPivotJointNew2, self._space.unit, _xy(anchor1), _xy(anchor2))
        if self._gaps is not None:
            self._gaps.watch(self._load, *self._rows, anchor1, anchor2, 0.0)

    def groove(self, start: complex, end: complex, anchor2: complex) -> None:
        unit, anchor = self._space.unit, _xy(anchor2)
        extra = (end - start) / abs(end - start) * _SLACK * unit
        slack = _xy(start - extra), _xy(end + extra), anchor
        self._load = self._hold(
            lib.cpGrooveJointNew, unit, _xy(start), _xy(end), anchor, slack=slack
        )

    def rope(self, anchor1: complex, anchor2: complex, length: float) -> None:
        unit, anchors = self._space.unit, (_xy(anchor1), _xy(anchor2))
        slack = (*anchors, 0, length + _SLACK * unit)
        self._load = self._hold(lib.cpSlideJointNew, unit, *anchors, 0, length, slack=slack)
        if self._gaps is not None:
            self._gaps.watch(self._load, *self._rows, anchor1, anchor2, length)

    def spring(self, anchor1: complex, anchor2: complex, length: float, damping: float) -> None:
        anchors = _xy(anchor1), _xy(anchor2)
        self._load = self._add(lib.cpDampedSpringNew(*self._ends, *anchors, length, 0, damping))

    def stiffen(self, stiffness: float) -> None:
        if stiffness != lib.cpDampedSpringGetStiffness(self._load):  # setting it wakes both bodies
            lib.cpDampedSpringSetStiffness(self._load, stiffness)

    def force(self) -> float:
        impulse: float = lib.cpConstraintGetImpulse(self._load)
        if self._motor is not None and lib.cpConstraintIsPinJoint(self._motor):
            impulse = math.hypot(impulse, lib.cpConstraintGetImpulse(self._motor))
        cached = not lib.cpConstraintIsDampedSpring(self._load)
        return abs(impulse) / (self._space.cached_dt if cached else self._space.dt)

    def is_among(self, rows: set[int]) -> bool:
        return not rows.isdisjoint(self._rows)

    def hold_angle(self, angle: float) -> None:
        if self._can_turn:
            self._hold(lib.cpGearJointNew, 1, angle, 1)

    def limit_angle(self, low: float, high: float) -> None:
        if low == high:
            self.hold_angle(low)
        elif self._can_turn:
            self._hold(lib.cpRotaryLimitJointNew, 1, low, high, slack=(low - _SLACK, high + _SLACK))

    def lock(self, center: complex, x: bool, y: bool) -> None:
        """Stop the second body's centre along these axes, wherever it is put."""
        if x and y:
            self.pivot(0j, center)
        else:
            free = 1e30j if x else 1e30
            self.groove(-free, free, center)
        lib.cpConstraintSetMaxBias(self._load, 0)

    def turning_motor(self) -> None:
        if self._can_turn:
            self._motor = self._add(lib.cpSimpleMotorNew(*self._ends, 0))

    def sliding_motor(self, anchor1: complex, axis: complex, anchor2: complex) -> None:
        """The engine has none. A long rod, always of the wrong length, pushes at a capped speed."""
        behind = anchor1 - axis * 2 * FAR * self._space.unit
        self._motor = self._add(lib.cpPinJointNew(*self._ends, _xy(behind), _xy(anchor2)))

    def run_motor(self, velocity: float, max_force: float) -> None:
        if self._motor is None:
            return
        lib.cpConstraintSetMaxForce(self._motor, max_force)
        if lib.cpConstraintIsSimpleMotor(self._motor):
            lib.cpSimpleMotorSetRate(self._motor, -velocity)
        else:
            lib.cpPinJointSetDist(self._motor, 4 * FAR * self._space.unit * (velocity > 0))
            lib.cpConstraintSetMaxBias(self._motor, abs(velocity))
