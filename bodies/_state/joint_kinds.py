"""Each kind of joint: how it is built from the engine's constraints, and how it is read.

A new kind is a spec in `joint_specs`, and a class here that is listed in `KINDS`.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from .._base.limits import STALL
from .._engine import table
from .._engine.links import ACROSS, ALONG, ANGLE, Axis, Link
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

    def build(self, spec: Any, link: Link) -> None:
        """Say what the link holds."""
        raise NotImplementedError

    def position(self, spec: Any, joint: JointRecord) -> float:
        raise NotImplementedError

    def tune(
        self, spec: Any, joint: JointRecord, dt: float, peers: Callable[[BodyRecord], int]
    ) -> None:
        """Fit it to a solve of `dt`. `peers(body)` counts the tuned joints on a body."""
        raise NotImplementedError


def anchors_of(spec: JointSpec) -> tuple[complex, complex]:
    return complex(*spec.anchor1), complex(*spec.anchor2)


class RevoluteKind(Kind):
    """The anchors stay together."""

    is_movable = True

    def zero_angle(self, spec: Revolute, angle: float) -> float:
        """Whole turns that were made earlier must not be unwound."""
        middle = sum(spec.limits) / 2 if spec.limits else angle
        return math.tau * round((angle - middle) / math.tau)

    def build(self, spec: Revolute, link: Link) -> None:
        link.free(ANGLE, spec.limits)
        link.lock(ACROSS, ALONG)

    def position(self, spec: Revolute, joint: JointRecord) -> float:
        return table.angle.item(joint.body2.row) - table.angle.item(joint.body1.row) - joint.angle


class PrismaticKind(Kind):
    """The second anchor stays on the axis, and the angle is held."""

    is_movable = True

    def build(self, spec: Prismatic, link: Link) -> None:
        link.set_axis(Axis.BODY, complex(*spec.axis))
        link.free(ALONG, spec.limits)
        link.lock(ACROSS, ANGLE)

    def position(self, spec: Prismatic, joint: JointRecord) -> float:
        (anchor1, anchor2), first = anchors_of(spec), joint.body1.row
        offset = table.to_world(joint.body2.row, anchor2) - table.to_world(first, anchor1)
        return dot(offset, table.turn.item(first) * complex(*spec.axis))


class WeldKind(Kind):
    """All is held."""

    def build(self, spec: Weld, link: Link) -> None:
        link.lock(ACROSS, ALONG, ANGLE)


class RopeKind(Kind):
    """A limit on the distance."""

    def build(self, spec: Rope, link: Link) -> None:
        link.set_axis(Axis.ANCHORS)
        link.free(ALONG, (-math.inf, spec.length))


class SpringKind(Kind):
    """A damped spring, whose stiffness is capped so that a body's springs together stay stable."""

    is_tuned = True

    def build(self, spec: Spring, link: Link) -> None:
        link.set_axis(Axis.ANCHORS)
        link.set_rest(ALONG, spec.rest_length)
        link.set_spring(0, spec.damping)

    def tune(
        self, spec: Spring, joint: JointRecord, dt: float, peers: Callable[[BodyRecord], int]
    ) -> None:
        softness = 0.0
        for body, anchor in zip(joint.ends, anchors_of(spec), strict=True):
            arm = abs(anchor - table.cog.item(body.row))
            inverse = table.inv_mass.item(body.row) + arm**2 * table.inv_inertia.item(body.row)
            softness += inverse * peers(body)
        if joint.link is not None:
            joint.link.set_spring(min(spec.stiffness, 1 / (softness * dt**2)), spec.damping)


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


def is_driving(joint: JointRecord) -> bool:
    """Whether its motor is running, and has not reached a limit."""
    if not all(joint.motor):
        return False
    low, high = getattr(joint.spec, "limits", None) or (-math.inf, math.inf)
    position = kind_of(joint).position(joint.spec, joint)
    return bool((high - position if joint.motor[0] > 0 else position - low) > STALL)
