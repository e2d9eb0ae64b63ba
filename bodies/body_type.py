"""The four types of body, and the options that a body takes."""

from enum import StrEnum
from typing import Any

from ._api.body_options import BodyOptions
from ._base import checks as check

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
