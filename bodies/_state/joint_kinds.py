"""Each kind of joint: how it is built from the engine's constraints, and how it is read.

A new kind is a spec in `joint_specs`, and a class here that is listed in `KINDS`.
"""

import math
from cmath import rect
from collections.abc import Callable
from functools import cache
from typing import Any

from .._base.limits import MIN_SIZE
from .._engine import table
from .._engine.constraints import FAR, Link
from .._geometry.convex import dot
from ..joint_specs import JointSpec, Prismatic, Revolute, Rope, Spring, Weld
from .records import BodyRecord, JointRecord


class Kind:
    """What differs between the kinds. Each method gets the joint's spec, of its own class."""

    is_movable = False  # whether it has a `position`, and takes a motor
    is_tuned = False  # whether it depends on the step length, and on the others of its kind

    def zero_angle(self, spec: Any, angle: float) -> float:
        """The angle between the bodies that counts as zero, given that at which they are joined."""
        return angle

    def is_compound(self, spec: Any) -> bool:
        """Whether it is a short chain of constraints by itself."""
        return False

    def build(self, spec: Any, joint: JointRecord, link: Link, unit: float) -> None:
        """Add its constraints. The solver satisfies the last one best."""
        raise NotImplementedError

    def position(self, spec: Any, joint: JointRecord) -> float:
        raise NotImplementedError

    def tune(
        self, spec: Any, joint: JointRecord, dt: float, peers: Callable[[BodyRecord], int]
    ) -> None:
        """Fit it to a solve of `dt`. `peers(body)` counts the tuned joints on a body."""
        raise NotImplementedError


def _anchors(spec: JointSpec) -> tuple[complex, complex]:
    return complex(*spec.anchor1), complex(*spec.anchor2)


def _balanced_anchors(joint: JointRecord) -> tuple[complex, complex]:
    """Anchors for the same joint at the point where a force turns both bodies alike.

    With the angle held, any shared point will do. At any other, the constraints on place and
    on angle undo each other's work, and a long lever makes them diverge.
    """
    anchor1, anchor2 = _anchors(joint.spec)
    first, second, turn = joint.body1.row, joint.body2.row, rect(1, joint.angle)
    ease1, ease2 = table.inv_inertia.item(first), table.inv_inertia.item(second)
    arm1, arm2 = table.cog.item(first) - anchor1, (table.cog.item(second) - anchor2) * turn
    shift = (ease1 * arm1 + ease2 * arm2) / (ease1 + ease2 or 1)
    return anchor1 + shift, anchor2 + shift / turn


class RevoluteKind(Kind):
    """A pivot. Its motor yields to its limits, and both to the pivot."""

    is_movable = True

    def zero_angle(self, spec: Revolute, angle: float) -> float:
        """Whole turns that were made earlier must not be unwound."""
        middle = sum(spec.limits) / 2 if spec.limits else angle
        return math.tau * round((angle - middle) / math.tau)

    def is_compound(self, spec: Revolute) -> bool:
        return spec.limits is not None

    def build(self, spec: Revolute, joint: JointRecord, link: Link, unit: float) -> None:
        if joint.motor[1]:
            link.turning_motor()
        if spec.limits is not None:
            link.limit_angle(joint.angle + spec.limits[0], joint.angle + spec.limits[1])
        link.pivot(*_anchors(spec))

    def position(self, spec: Revolute, joint: JointRecord) -> float:
        return table.angle.item(joint.body2.row) - table.angle.item(joint.body1.row) - joint.angle


class PrismaticKind(Kind):
    """A groove, with the angle held."""

    is_movable = True

    def is_compound(self, spec: Prismatic) -> bool:
        return True

    def build(self, spec: Prismatic, joint: JointRecord, link: Link, unit: float) -> None:
        axis = complex(*spec.axis)
        low, high = spec.limits or (-FAR * unit, FAR * unit)
        anchor1, anchor2 = _balanced_anchors(joint)
        if joint.motor[1]:
            link.sliding_motor(anchor1, axis, anchor2)
        link.hold_angle(joint.angle)
        if high - low < MIN_SIZE:
            link.pivot(anchor1 + axis * low, anchor2)
        else:
            link.groove(anchor1 + axis * low, anchor1 + axis * high, anchor2)

    def position(self, spec: Prismatic, joint: JointRecord) -> float:
        (anchor1, anchor2), first = _anchors(spec), joint.body1.row
        offset = table.to_world(joint.body2.row, anchor2) - table.to_world(first, anchor1)
        return dot(offset, table.turn.item(first) * complex(*spec.axis))


class WeldKind(Kind):
    """A pivot, with the angle held."""

    def build(self, spec: Weld, joint: JointRecord, link: Link, unit: float) -> None:
        link.hold_angle(joint.angle)
        link.pivot(*_balanced_anchors(joint))


class RopeKind(Kind):
    """A limit on the distance."""

    def build(self, spec: Rope, joint: JointRecord, link: Link, unit: float) -> None:
        link.rope(*_anchors(spec), spec.length)


class SpringKind(Kind):
    """A damped spring, whose stiffness is capped so that a body's springs together stay stable."""

    is_tuned = True

    def build(self, spec: Spring, joint: JointRecord, link: Link, unit: float) -> None:
        link.spring(*_anchors(spec), spec.rest_length, spec.damping)

    def tune(
        self, spec: Spring, joint: JointRecord, dt: float, peers: Callable[[BodyRecord], int]
    ) -> None:
        softness = 0.0
        for body, anchor in zip(joint.ends, _anchors(spec), strict=True):
            arm = abs(anchor - table.cog.item(body.row))
            inverse = table.inv_mass.item(body.row) + arm**2 * table.inv_inertia.item(body.row)
            softness += inverse * peers(body)
        if joint.link is not None:
            joint.link.stiffen(min(spec.stiffness, 1 / (softness * dt**2)))


KINDS: dict[type[JointSpec], Kind] = {
    Revolute: RevoluteKind(),
    Prismatic: PrismaticKind(),
    Weld: WeldKind(),
    Rope: RopeKind(),
    Spring: SpringKind(),
}


@cache
def _kind_of_class(spec: type) -> Kind:
    return next(KINDS[base] for base in spec.__mro__ if base in KINDS)


def kind_of(joint: JointRecord) -> Kind:
    return _kind_of_class(type(joint.spec))  # type: ignore[arg-type]
