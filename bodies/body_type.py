"""The four types of body, and the options that a body takes."""

from enum import StrEnum
from typing import Any, TypedDict

from numpy.typing import ArrayLike

from ._base import checks as check
from ._base.checks import VecLike

__all__ = ["BodyOptions", "BodyType"]


class BodyType(StrEnum):
    """What moves a body. The plain strings work wherever these do."""

    DYNAMIC = "dynamic"
    """Moved by gravity, forces, impulses and contacts."""
    FIXED = "fixed"
    """Moved by nothing."""
    KINEMATIC_POSITION = "kinematic_position"
    """Moved by `set_next_kinematic_translation` and `set_next_kinematic_rotation`."""
    KINEMATIC_VELOCITY = "kinematic_velocity"
    """Moved by `linvel` and `angvel` alone."""


_TYPES = {str(member): member for member in BodyType}


def check_type(name: str, value: Any) -> BodyType:
    if isinstance(value, str) and value in _TYPES:
        return _TYPES[value]
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be one of {', '.join(map(repr, _TYPES))}, got {check.show(value)}")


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


class BodyOptions(TypedDict, total=False):
    """The options of `World.add_body`. Each is also a property of `RigidBody`, explained there."""

    translation: VecLike
    rotation: float
    linvel: VecLike
    angvel: float
    linear_damping: float
    angular_damping: float
    gravity_scale: float
    max_speed: float
    mass: float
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
    max_speed: ArrayLike
    mass: ArrayLike
    additional_mass: ArrayLike
    lock_rotation: ArrayLike
    lock_x: ArrayLike
    lock_y: ArrayLike
    can_sleep: ArrayLike
    ccd_enabled: ArrayLike
    enabled: ArrayLike
    user_data: Any
