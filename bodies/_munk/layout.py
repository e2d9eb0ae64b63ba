"""Pymunk's C library, and the parts of its private structs that we rely on.

The layouts are those of Pymunk 7.2 to 7.4. `verify` checks them in the loaded library at import.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from pymunk import _chipmunk_cffi

ffi: Any = _chipmunk_cffi.ffi
lib: Any = _chipmunk_cffi.lib

BODY_FIELDS: list[tuple[str, Any]] = [
    ("velocity_func", np.uintp),
    ("position_func", np.uintp),
    ("mass", float),
    ("solver_inv_mass", float),
    ("inertia", float),
    ("solver_inv_inertia", float),
    ("cog", complex),  # the centre of mass in the body's frame
    ("center", complex),  # the same in the world's
    ("linvel", complex),
    ("force", complex),
    ("angle", float),
    ("angvel", float),
    ("torque", float),
    ("turn", complex),  # the transform: its x axis, its y axis and its origin
    ("quarter_turn", complex),
    ("origin", complex),
    ("user_data", np.uintp),
    ("bias", complex),  # the velocity, for one step only, that undoes overlap
    ("angular_bias", float),
    ("space", np.uintp),
    ("shapes", np.uintp),
    ("arbiters", np.uintp),
    ("constraints", np.uintp),
    ("island", np.uintp),  # not zero while asleep
    ("next_in_island", np.uintp),
    ("idle", float),  # seconds at rest; infinity marks a static body
]

BODY_BYTES = np.dtype(BODY_FIELDS, align=True).itemsize

# The space's own static body follows these at some distance, and ends the struct.
SPACE_FIELDS: list[tuple[str, Any]] = [
    ("iterations", np.intc),
    ("settings", (float, 7)),
    ("persistence", np.uintc),
    ("user_data", np.uintp),
    ("stamp", np.uintc),
    ("dt", float),
    ("awake", np.uintp),
    ("static", np.uintp),
    ("roused", np.uintp),
    ("islands", np.uintp),
    ("shape_count", np.uintp),
    ("trees", (np.uintp, 2)),
    ("constraints", np.uintp),
    ("arbiters", np.uintp),
    ("contact_buffers", np.uintp),
    ("cached_arbiters", np.uintp),  # a hash set, which starts with its count
    ("pooled_arbiters", np.uintp),
    ("buffers", np.uintp),
    ("locked", np.intc),
    ("handlers", np.uintp),
    ("handler_types", (np.uintp, 2)),
    ("handler_functions", (np.uintp, 4)),
]
_SPACE = np.dtype(SPACE_FIELDS, align=True)

# Offsets in words: in a `cpConstraint`, a `cpPinJoint`, a `cpPivotJoint` and a `cpDampedSpring`.
CONSTRAINT_WORDS = {"space": 1, "body1": 2, "body2": 3, "next1": 4, "next2": 5}
CONSTRAINT_WORDS |= {"max_force": 6, "user_data": 12}
ROW_WORDS = {"arm1": 18, "arm2": 20, "direction": 22, "mass": 24, "force": 25, "target": 26}
PIN_WORDS = {"arm1": 17, "arm2": 19, "mass_x": 21, "mass_y": 23, "force": 25, "target": 27}
DAMPER_WORDS = {"target": 21, "share": 22, "arm1": 23, "arm2": 25, "mass": 27}
DAMPER_WORDS |= {"direction": 28, "force": 30}
SHAPE_NOTES, SHAPE_AREA = 40, 56  # the offsets of the centre of mass and the area in a `cpShape`
SHAPE_BOX = 64  # of its bounding box
SHAPE_ROOTS = 104  # and of its elasticity, which its friction follows
SHAPE_USER_DATA = 136
SHAPE_WORDS = {"space": 1, "previous": 22}

_ADDRESS = ffi.typeof("uintptr_t")
DO_NOTHING = int(ffi.cast("uintptr_t", ffi.addressof(lib, "DoNothing")))


def address(pointer: Any) -> int:
    return int(ffi.cast(_ADDRESS, pointer))


def record_at(pointer: Any, fields: DTypeLike = _SPACE) -> Any:
    """The start of a C struct, by default a space, as a writable record."""
    layout = np.dtype(fields, align=True)
    return np.frombuffer(ffi.buffer(ffi.cast("char *", pointer), layout.itemsize), layout)[0]


def array_at(header: Any, field: str) -> Any:
    return ffi.cast("cpArray *", int(header[field]))


def closure(signature: str, function: Callable[..., Any], **options: Any) -> Any:
    """A C pointer to a Python function."""
    try:
        return ffi.callback(signature, function, **options)
    except MemoryError as error:
        raise RuntimeError(
            "bodies needs memory that is both writable and executable, for the engine's callbacks, "
            "and this process may have none; under systemd, turn MemoryDenyWriteExecute off"
        ) from error
