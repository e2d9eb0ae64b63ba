"""The options of a body: the part of `RigidBody` that `World.add_body` takes as keywords.

A new option is declared here, listed in both dictionaries, and given a field in `BodyRecord`.
"""

from typing import Any, TypedDict

from numpy.typing import ArrayLike
from pymunk import Vec2d

from .._base import checks as check
from .._base.checks import VecLike, vec2d
from .._base.options import Option
from .._handle import Handle
from .._state import reading
from .._state.records import BodyRecord


class BodyOptions(TypedDict, total=False):
    """The options of `World.add_body`. Each is also a property of `RigidBody`, explained there."""

    translation: VecLike
    rotation: float
    linvel: VecLike
    angvel: float
    linear_damping: float
    angular_damping: float
    gravity_scale: float
    additional_mass: float
    lock_rotation: bool
    lock_x: bool
    lock_y: bool
    can_sleep: bool
    ccd_enabled: bool
    enabled: bool
    user_data: Any


class BodiesOptions(TypedDict, total=False):
    """`BodyOptions` for `World.add_bodies`: each is one value, or one for each body."""

    rotation: ArrayLike
    linvel: ArrayLike
    angvel: ArrayLike
    linear_damping: ArrayLike
    angular_damping: ArrayLike
    gravity_scale: ArrayLike
    additional_mass: ArrayLike
    lock_rotation: ArrayLike
    lock_x: ArrayLike
    lock_y: ArrayLike
    can_sleep: ArrayLike
    ccd_enabled: ArrayLike
    enabled: ArrayLike
    user_data: Any


def check_can_move(body_type: str, name: str, value: complex) -> None:
    """Refuse a velocity for a type that has none of its own."""
    if value and body_type in ("fixed", "kinematic_position"):
        shown = (value.real, value.imag) if isinstance(value, complex) else value
        target = "rotation" if name.startswith("ang") else "translation"
        remedy = f"set_next_kinematic_{target}" if body_type != "fixed" else "'dynamic'"
        raise ValueError(
            f"{name}={shown} cannot move a {body_type} body; "
            f"use {remedy}, or the body type 'kinematic_velocity'"
        )


class BodyWithOptions(Handle[BodyRecord]):
    """The hooks come first, and then the options that use them."""

    __slots__ = ()

    def _set_translation(self, origin: complex) -> None:
        self._state.edits.teleport(self._record.row, origins=origin)

    def _set_rotation(self, angle: float) -> None:
        self._state.edits.teleport(self._record.row, angles=angle)

    def _set_linvel(self, linvel: complex) -> None:
        if linvel != reading.linvel(self._record.row):
            check_can_move(self._record.body_type, "linvel", linvel)
        self._state.edits.set_linvel(self._record.row, linvel)

    def _set_angvel(self, angvel: float) -> None:
        if angvel != reading.angvel(self._record.row):
            check_can_move(self._record.body_type, "angvel", angvel)
        self._state.edits.set_angvel(self._record.row, angvel)

    def _spread_additional_mass(self) -> None:
        self._record.additional_shape = None
        self._rebuild()

    def _rebuild(self) -> None:
        self._state.bodies.rebuild(self._record)

    def _update_forces(self) -> None:
        self._state.bodies.update_forces(self._record)

    def _update_sleep(self) -> None:
        self._state.sleep.update_flag(self._record)

    def _update_ccd(self) -> None:
        self._state.bodies.update_ccd(self._record)

    def _update_presence(self) -> None:
        self._state.bodies.update_presence(self._record)

    @Option[VecLike, Vec2d]((0, 0), check.vector, write=_set_translation)
    def translation(self) -> Vec2d:
        """Its origin in metres. Default: (0, 0).

        Assigning teleports: it carries nothing along, and drops a target.
        """
        return vec2d(reading.origin(self._live().row))

    @Option[float, float](0, check.angle, write=_set_rotation)
    def rotation(self) -> float:
        """Its angle in radians, with whole turns kept. Default: 0.

        Assigning teleports, and turns it about its origin.
        """
        return reading.angle(self._live().row)

    @Option[VecLike, Vec2d]((0, 0), check.velocity, write=_set_linvel)
    def linvel(self) -> Vec2d:
        """The velocity of its centre of mass in m/s. Default: (0, 0).

        For a position-based body it is that of the origin, and follows from the targets.
        """
        return vec2d(reading.linvel(self._live().row))

    @Option[float, float](0, check.speed, write=_set_angvel)
    def angvel(self) -> float:
        """Its spin in rad/s. Default: 0."""
        return reading.angvel(self._live().row)

    @Option[float, float](0, check.factor, _update_forces)
    def linear_damping(self) -> float:
        """In 1/s: each step divides `linvel` by `1 + dt * damping`. Default: 0."""
        return self._live().linear_damping

    @Option[float, float](0, check.factor, _update_forces)
    def angular_damping(self) -> float:
        """In 1/s: each step divides `angvel` by `1 + dt * damping`. Default: 0."""
        return self._live().angular_damping

    @Option[float, float](1, check.signed_factor, _update_forces)
    def gravity_scale(self) -> float:
        """The multiple of the world's gravity that it feels. Default: 1."""
        return self._live().gravity_scale

    @Option[float, float](0, check.mass, _spread_additional_mass)
    def additional_mass(self) -> float:
        """Mass in kg on top of the colliders'. Assigning spreads it like theirs. Default: 0."""
        return self._live().additional_mass

    @Option[bool, bool](False, check.flag, _rebuild)
    def lock_rotation(self) -> bool:
        """Whether a dynamic body is kept from turning. Default: False."""
        return self._live().lock_rotation

    @Option[bool, bool](False, check.flag, _rebuild)
    def lock_x(self) -> bool:
        """Whether a dynamic body's centre is kept from moving along x. Default: False."""
        return self._live().lock_x

    @Option[bool, bool](False, check.flag, _rebuild)
    def lock_y(self) -> bool:
        """Whether a dynamic body's centre is kept from moving along y. Default: False."""
        return self._live().lock_y

    @Option[bool, bool](True, check.flag, _update_sleep)
    def can_sleep(self) -> bool:
        """False keeps it awake, and with it all that it touches. Default: True."""
        return self._live().can_sleep

    @Option[bool, bool](False, check.flag, _update_ccd)
    def ccd_enabled(self) -> bool:
        """Whether a dynamic body is swept, so that it cannot tunnel. Default: False."""
        return self._live().ccd_enabled

    @Option[bool, bool](True, check.flag, _update_presence)
    def enabled(self) -> bool:
        """False takes it out of the simulation and of queries, for now. Default: True."""
        return self._live().enabled
