"""Pymunk's C library, and the parts of its private structs that we rely on.

The layouts are those of Pymunk 7.4. `verify` proves them against the loaded library at import,
so that another build fails with a clear message instead of corrupting memory.
"""

import math
from typing import Any

import numpy as np
import pymunk
from pymunk import _chipmunk_cffi

ffi: Any = _chipmunk_cffi.ffi
lib: Any = _chipmunk_cffi.lib

BODY_FIELDS: list[tuple[str, Any]] = [
    ("velocity_func", np.uintp),
    ("position_func", np.uintp),
    ("mass", float),
    ("inv_mass", float),
    ("inertia", float),
    ("inv_inertia", float),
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

_SPACE = np.dtype(
    [
        ("iterations", np.intc),
        ("settings", float, 7),
        ("persistence", np.uintc),
        ("user_data", np.uintp),
        ("stamp", np.uintc),
        ("dt", float),
        ("awake", np.uintp),
        ("static", np.uintp),
        ("roused", np.uintp),
        ("islands", np.uintp),
        ("shape_count", np.uintp),
        ("trees", np.uintp, 2),
        ("constraints", np.uintp),
        ("arbiters", np.uintp),
        ("contact_buffers", np.uintp),
        ("cached_arbiters", np.uintp),
    ],
    align=True,
)


def address(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def header(space: Any) -> Any:
    """The start of a `cpSpace`, as a writable record."""
    return np.frombuffer(ffi.buffer(ffi.cast("char *", space), _SPACE.itemsize), _SPACE)[0]


def array_at(space: Any, field: str) -> Any:
    return ffi.cast("cpArray *", int(header(space)[field]))


DO_NOTHING = address(ffi.addressof(lib, "DoNothing"))
UPDATE_VELOCITY = address(ffi.addressof(lib, "cpBodyUpdateVelocity"))


def _layouts_match() -> bool:
    layout = np.dtype(BODY_FIELDS, align=True)
    memory = np.full(4 * layout.itemsize, 0xAA, np.uint8)
    record = memory[: layout.itemsize].view(layout)[0]
    body = lib.cpBodyInit(ffi.cast("cpBody *", memory.ctypes.data), 2.0, 4.0)
    lib.cpBodySetCenterOfGravity(body, (0, 1))
    lib.cpBodySetPosition(body, (3, 4))
    lib.cpBodySetVelocity(body, (5, 6))
    lib.cpBodySetAngularVelocity(body, 7)
    expected = {"inv_mass": 0.5, "inv_inertia": 0.25, "cog": 1j, "center": 3 + 5j, "angle": 0}
    expected |= {"linvel": 5 + 6j, "angvel": 7, "turn": 1, "quarter_turn": 1j, "origin": 3 + 4j}
    if (memory[layout.itemsize :] != 0xAA).any() or any(record[k] != expected[k] for k in expected):
        return False
    record["bias"], record["angular_bias"] = 1 + 2j, 3
    lib.cpBodyUpdatePosition(body, 1.0)

    space = lib.cpSpaceNew()
    lib.cpSpaceSetSleepTimeThreshold(space, 0.5)
    lib.cpSpaceSetCurrentTimeStep(space, 0.125)
    lib.cpSpaceSetShapeIDCounter(space, 77)
    match = (record["center"], record["angle"]) == (9 + 13j, 10)
    match = match and (header(space)["dt"], header(space)["shape_count"]) == (0.125, 77)
    if match:
        awake, islands = array_at(space, "awake"), array_at(space, "islands")
        lib.cpSpaceAddBody(space, body)
        match = (awake.num, islands.num, record["space"]) == (1, 0, address(space))
        lib.cpBodySleep(body)
        match = match and (awake.num, islands.num, record["island"]) == (0, 1, address(body))
        lib.cpSpaceRemoveBody(space, body)
    lib.cpSpaceFree(space)
    lib.cpBodySetType(body, lib.CP_BODY_TYPE_STATIC)
    return bool(match and record["idle"] == math.inf)


def verify() -> None:
    if not pymunk.version.startswith("7.4.") or not _layouts_match():
        raise ImportError(
            f"bodies does not know the memory layout of this Pymunk ({pymunk.version}); "
            "install the one that it was tested with: pip install pymunk==7.4.0"
        )


verify()
