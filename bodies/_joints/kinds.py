"""Each kind of joint: how it is built from the engine's constraints, and how it is read.

A new kind is a spec in `joint_specs`, and a class here that is listed in `KINDS`.
"""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any

from .._base.limits import MAX_MASS, STALL
from .._geometry.convex import dot
from .._geometry.pairs import shortest
from .._model.records import BodyRecord, JointRecord
from .._munk import table
from ..joint_specs import (
    Friction,
    Gear,
    Grab,
    JointSpec,
    Prismatic,
    Pulley,
    Revolute,
    Rod,
    Rope,
    Spring,
    Weld,
    Wheel,
)
from .links import ACROSS, ALONG, ANGLE, Axis, Link
from .pulleys import PulleyLink


def _anchors_now(spec: JointSpec, joint: JointRecord) -> tuple[complex, complex, complex]:
    """Both in the world, and the short way from the first to the second."""
    first, second = map(table.to_world, (joint.body1.row, joint.body2.row), anchors_of(spec))
    return first, second, shortest(second - first, joint.space.period)


def rope_over(spec: Pulley, ends: Iterable[BodyRecord], period: complex | None) -> float:
    """length1 + ratio × length2, as the bodies stand."""
    first, second = map(table.to_world, [body.row for body in ends], anchors_of(spec))
    length1 = abs(shortest(first - complex(*spec.ground1), period))
    return float(length1 + spec.ratio * abs(shortest(second - complex(*spec.ground2), period)))


def check_span(
    spec: JointSpec, ends: Iterable[BodyRecord], period: complex | None, rope: float = 0
) -> None:
    """A joint takes the short way around a world that wraps, so it must span under half of it.

    A pulley that is joined already brings the length of its `rope`.
    """
    if period is None:
        return
    room, span = min(period.real, period.imag) / 2, 0.0
    if isinstance(spec, Rope | Rod | Spring):
        span = spec.rest_length if isinstance(spec, Spring) else spec.length
    elif isinstance(spec, Pulley):
        span = (rope or rope_over(spec, ends, period)) / min(spec.ratio, 1)
    elif isinstance(spec, Prismatic | Wheel) and spec.limits:
        span = max((abs(limit) for limit in spec.limits if math.isfinite(limit)), default=0.0)
    if span >= room:
        raise ValueError(
            f"{spec!r} spans {span:g}, but in these wrapping bounds a joint must span less than "
            f"{room:g}; shorten it, or widen the bounds"
        )


class Kind:
    """What differs between the kinds. Each method gets the joint's spec, of its own class."""

    has_position = takes_motor = takes_servo = False
    fits_masses = False  # it is built anew when they change
    can_open = True  # it holds its anchors to a point, a line or a distance
    link_class = Link

    def zero_angle(self, spec: Any, joint: JointRecord) -> float:
        """The angle between the bodies that counts as zero, if they are joined as they stand."""
        return _angle(joint)

    def angle_for(self, spec: Any, joint: JointRecord) -> float:
        """The same, when this spec is about to replace the joint's own."""
        return joint.angle

    def build(self, spec: Any, link: Link, joint: JointRecord) -> None:
        """Say what the link holds."""
        raise NotImplementedError

    def position(self, spec: Any, joint: JointRecord) -> float:
        raise NotImplementedError

    def velocity(self, spec: Any, joint: JointRecord) -> float:
        raise NotImplementedError

    def slack(self, spec: Any, joint: JointRecord) -> float:
        """How much further its anchors may part in any direction."""
        return 0.0

    def room_to_drive(self, spec: Any, joint: JointRecord, speed: float) -> float:
        """How far a motor can go before a limit stops it."""
        low, high = spec.limits or (-math.inf, math.inf)
        position = self.position(spec, joint)
        return float(high - position if speed > 0 else position - low)


def anchors_of(spec: JointSpec) -> tuple[complex, complex]:
    return complex(*spec.anchor1), complex(*spec.anchor2)


def _angle(joint: JointRecord, ratio: float = 1) -> float:
    return table.angle.item(joint.body2.row) - ratio * table.angle.item(joint.body1.row)


class RevoluteKind(Kind):
    """The anchors stay together."""

    has_position = takes_motor = takes_servo = True

    def zero_angle(self, spec: Revolute, joint: JointRecord) -> float:
        """Whole turns that were made earlier must not be unwound."""
        angle = _angle(joint) - spec.reference_angle
        middle = sum(spec.limits) / 2 if spec.limits else angle
        return spec.reference_angle + math.tau * round((angle - middle) / math.tau)

    def angle_for(self, spec: Revolute, joint: JointRecord) -> float:
        old: Any = joint.spec
        return float(joint.angle + (spec.reference_angle - old.reference_angle))

    def build(self, spec: Revolute, link: Link, joint: JointRecord) -> None:
        link.free(ANGLE, spec.limits, driven=ANGLE)
        link.pin()

    def position(self, spec: Revolute, joint: JointRecord) -> float:
        return _angle(joint) - joint.angle

    def velocity(self, spec: Revolute, joint: JointRecord) -> float:
        return table.angvel.item(joint.body2.row) - table.angvel.item(joint.body1.row)


class PrismaticKind(Kind):
    """The second anchor stays on the axis, and the angle is held."""

    has_position = takes_motor = takes_servo = True

    def build(self, spec: Prismatic, link: Link, joint: JointRecord) -> None:
        link.set_axis(Axis.BODY, complex(*spec.axis))
        link.free(ALONG, spec.limits, driven=ALONG)
        link.lock(ACROSS, ANGLE)

    def position(self, spec: Prismatic, joint: JointRecord) -> float:
        offset = _anchors_now(spec, joint)[2]
        return dot(offset, table.turn.item(joint.body1.row) * complex(*spec.axis))

    def velocity(self, spec: Prismatic, joint: JointRecord) -> float:
        (start, end, offset), first = _anchors_now(spec, joint), joint.body1.row
        sliding = table.velocity_at(joint.body2.row, end) - table.velocity_at(first, start + offset)
        return dot(sliding, table.turn.item(first) * complex(*spec.axis))


class WheelKind(PrismaticKind):
    """A slider on a spring, whose angle is free and takes the motor."""

    takes_servo = False

    def build(self, spec: Any, link: Link, joint: JointRecord) -> None:
        link.set_axis(Axis.BODY, complex(*spec.axis))
        link.free(ALONG, spec.limits, driven=ANGLE)
        if spec.stiffness or spec.damping:
            link.soften(ALONG, spring=(spec.stiffness, spec.damping, math.inf))
        link.lock(ACROSS)

    def room_to_drive(self, spec: Any, joint: JointRecord, speed: float) -> float:
        return math.inf


class DistanceKind(Kind):
    """Its position is the distance between its anchors."""

    has_position = takes_motor = True

    def position(self, spec: JointSpec, joint: JointRecord) -> float:
        return abs(_anchors_now(spec, joint)[2])

    def velocity(self, spec: JointSpec, joint: JointRecord) -> float:
        (first, second, offset), at = _anchors_now(spec, joint), table.velocity_at
        parting = at(joint.body2.row, second) - at(joint.body1.row, first)
        return dot(parting, offset) / abs(offset) if offset else abs(parting)

    def room_to_drive(self, spec: Any, joint: JointRecord, speed: float) -> float:
        return math.inf if speed > 0 else float(spec.length)


class RodKind(DistanceKind):
    """The distance is held."""

    def build(self, spec: Rod, link: Link, joint: JointRecord) -> None:
        link.set_axis(Axis.ANCHORS)
        link.set_rest(ALONG, spec.length)
        link.lock(ALONG)


class GearKind(Kind):
    """The angle is held, with the first body's counted `ratio` times."""

    can_open = False

    def zero_angle(self, spec: Gear, joint: JointRecord) -> float:
        return _angle(joint, spec.ratio)

    angle_for = zero_angle

    def build(self, spec: Gear, link: Link, joint: JointRecord) -> None:
        link.set_ratio(spec.ratio)
        link.lock(ANGLE)


class GrabKind(Kind):
    """A spring of no length, fitted to the masses."""

    can_open, fits_masses = False, True

    def build(self, spec: Grab, link: Link, joint: JointRecord) -> None:
        mass = 1 / sum(table.inv_mass.item(body.row) for body in joint.ends)
        rate = math.tau * spec.frequency
        link.soften(ACROSS, ALONG, spring=(mass * rate**2, 2 * mass * rate, spec.max_force))


class WeldKind(Kind):
    """All is held."""

    def build(self, spec: Weld, link: Link, joint: JointRecord) -> None:
        link.lock(ANGLE)
        link.pin()


class RopeKind(DistanceKind):
    """A limit on the distance."""

    def build(self, spec: Rope, link: Link, joint: JointRecord) -> None:
        link.set_axis(Axis.ANCHORS)
        link.set_rest(ALONG, spec.length)
        link.free(ALONG, (-math.inf, 0.0))

    def slack(self, spec: Rope, joint: JointRecord) -> float:
        return max(spec.length - self.position(spec, joint), 0.0)


class FrictionKind(Kind):
    """Motion is resisted, and nothing is held."""

    can_open = False

    def build(self, spec: Friction, link: Link, joint: JointRecord) -> None:
        link.resist(spec.max_force, spec.max_torque)


class SpringKind(DistanceKind):
    """A soft row on the distance."""

    takes_motor = can_open = False

    def build(self, spec: Spring, link: Link, joint: JointRecord) -> None:
        link.set_axis(Axis.ANCHORS)
        link.set_rest(ALONG, spec.rest_length)
        stiffness, damping = min(spec.stiffness, MAX_MASS), min(spec.damping, MAX_MASS)
        link.soften(ALONG, spring=(stiffness, damping, math.inf))


class PulleyKind(Kind):
    """A limit on the sum of two distances. The joint's `angle` holds that sum."""

    can_open, fits_masses, link_class = False, True, PulleyLink

    def zero_angle(self, spec: Pulley, joint: JointRecord) -> float:
        return rope_over(spec, joint.ends, joint.space.period)

    angle_for = zero_angle

    def build(self, spec: Pulley, link: Any, joint: JointRecord) -> None:
        link.set_rest(ALONG, joint.angle)
        link.hang((complex(*spec.ground1), complex(*spec.ground2)), spec.ratio)


KINDS: dict[type[JointSpec], Kind] = {
    Revolute: RevoluteKind(),
    Prismatic: PrismaticKind(),
    Weld: WeldKind(),
    Rope: RopeKind(),
    Spring: SpringKind(),
    Wheel: WheelKind(),
    Rod: RodKind(),
    Gear: GearKind(),
    Grab: GrabKind(),
    Friction: FrictionKind(),
    Pulley: PulleyKind(),
}


@cache
def _kind_of_class(spec: type) -> Kind:
    return next(KINDS[base] for base in spec.__mro__ if base in KINDS)


def kind_of(joint: JointRecord) -> Kind:
    return _kind_of_class(type(joint.spec))  # type: ignore[arg-type]


def is_driving(joint: JointRecord, unit: float) -> bool:
    """Whether its motor is running, and has not reached a limit."""
    speed = joint.link.motor_speed if joint.link else 0.0
    stall = STALL if isinstance(joint.spec, Revolute) else STALL * unit
    return bool(speed) and kind_of(joint).room_to_drive(joint.spec, joint, speed) > stall
