"""The state of every body, one row each, in memory that NumPy and the engine share.

A row starts with the engine's own `cpBody`, so NumPy reads and writes whole columns without a
call into C and without waking anyone. The engine keeps pointers to rows, so the table can never
move: it is reserved once for the whole process, and only rows in use take up real memory.

Row numbers depend on what else the process did, so no result may depend on their order.
"""

import gc
import itertools
from cmath import rect
from typing import Any

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_BODIES_IN_PROCESS
from .native import BODY_FIELDS, DO_NOTHING, UPDATE_VELOCITY, ffi, lib

_OWN_FIELDS: list[tuple[str, Any]] = [
    ("indexed_center", complex),  # the pose at which the engine's index last saw the body
    ("indexed_angle", float),
    ("prior_origin", complex),  # the pose before the latest step
    ("prior_angle", float),
    ("target", complex),  # of a position-based body; its pose, when it has no new target
    ("target_angle", float),
    ("user_force", complex),
    ("user_torque", float),
    ("step_force", complex),
    ("step_torque", float),
    ("kick", complex),  # velocity gained from impulses that the sleep test must not see
    ("angular_kick", float),
    ("linear_damping", float),
    ("angular_damping", float),
    ("gravity_scale", float),
    ("reach", float),  # the radius about the centre of mass that holds every collider
    ("swing", float),  # the most that any outline moves for a radian of spin
    ("skin", float),  # of a CCD body: how deep its thinnest piece may sink
    ("still", float),  # seconds for which a kinematic body has not moved
    ("flags", np.int64),
]

DYNAMIC = 1  # the solver moves it
DRIVEN = 2  # its velocity is integrated by us: it has forces, damping or a gravity of its own
KINEMATIC = 4
TARGETED = 8
RESTLESS = 16
LOCK_X = 32
LOCK_Y = 64
LOCK_ROTATION = 128
CCD = 256

_ROW = np.dtype(BODY_FIELDS + _OWN_FIELDS, align=True)
_table = np.zeros(MAX_BODIES_IN_PROCESS, _ROW)
_bytes = _table.view(np.uint8).reshape(len(_table), -1)
_base = _table.ctypes.data

velocity_func: Rows = _table["velocity_func"]
mass: Floats = _table["mass"]
inv_mass: Floats = _table["inv_mass"]
inertia: Floats = _table["inertia"]
inv_inertia: Floats = _table["inv_inertia"]
cog: Vectors = _table["cog"]
center: Vectors = _table["center"]
linvel: Vectors = _table["linvel"]
angle: Floats = _table["angle"]
angvel: Floats = _table["angvel"]
turn: Vectors = _table["turn"]
quarter_turn: Vectors = _table["quarter_turn"]
origin: Vectors = _table["origin"]
bias: Vectors = _table["bias"]
angular_bias: Floats = _table["angular_bias"]
space: Rows = _table["space"]
shapes: Rows = _table["shapes"]
island: Rows = _table["island"]
idle: Floats = _table["idle"]
indexed_center: Vectors = _table["indexed_center"]
indexed_angle: Floats = _table["indexed_angle"]
prior_origin: Vectors = _table["prior_origin"]
prior_angle: Floats = _table["prior_angle"]
target: Vectors = _table["target"]
target_angle: Floats = _table["target_angle"]
user_force: Vectors = _table["user_force"]
user_torque: Floats = _table["user_torque"]
step_force: Vectors = _table["step_force"]
step_torque: Floats = _table["step_torque"]
kick: Vectors = _table["kick"]
angular_kick: Floats = _table["angular_kick"]
linear_damping: Floats = _table["linear_damping"]
angular_damping: Floats = _table["angular_damping"]
gravity_scale: Floats = _table["gravity_scale"]
reach: Floats = _table["reach"]
swing: Floats = _table["swing"]
skin: Floats = _table["skin"]
still: Floats = _table["still"]
flags: Rows = _table["flags"]


def pointer(row: int) -> Any:
    return ffi.cast(_BODY_POINTER, _base + row * _ROW.itemsize)


def rows_at(addresses: bytes) -> Rows:
    return ((np.frombuffer(addresses, np.uintp) - _base) // _ROW.itemsize).astype(np.intp)


_BODY_POINTER = ffi.typeof("cpBody *")

# Row 0 is the pattern for new rows. The engine must not move bodies: it would do so before solving.
lib.cpBodyInit(pointer(0), 1.0, 1.0)
_table["position_func"][0], velocity_func[0], gravity_scale[0] = DO_NOTHING, UPDATE_VELOCITY, 1
_pattern = _bytes[0]
_unused = itertools.count(1)
_free: list[int] = []


def allocate(count: int) -> list[int]:
    """New rows: dynamic bodies at the origin, in no space."""
    rows: list[int] = []
    while len(rows) < count:
        try:
            rows.append(_free.pop())  # one atomic call each, for worlds in other threads
        except IndexError:
            if (row := next(_unused)) < len(_table):
                rows.append(row)
            elif not (gc.collect() and _free):
                release(rows)
                raise ValueError(
                    f"{count:,} more bodies are too many: all worlds in one process can hold "
                    f"{len(_table):,}; drop a world or use several processes"
                ) from None
    _bytes[rows if count != 1 else rows[0]] = _pattern
    return rows


def release(rows: list[int]) -> None:
    _free.extend(sorted(rows, reverse=True))  # so that the next world gets them side by side


def turns(angles: Floats) -> Vectors:
    result = np.empty(len(angles), complex)
    np.cos(angles, out=result.real)
    np.sin(angles, out=result.imag)
    return result


def poses(rows: Rows, back: float) -> tuple[Vectors, Floats]:
    """Origins and angles, taken a share `back` toward those before the latest step."""
    origins, angles = origin[rows], angle[rows]
    if back:
        origins += (prior_origin[rows] - origins) * back
        angles += (prior_angle[rows] - angles) * back
    return origins, angles


def place(rows: Rows | int, origins: Vectors | complex, angles: Floats | float) -> None:
    """Set poses, exactly, by their origins."""
    turned = turns(angles) if isinstance(angles, np.ndarray) else rect(1, angles)
    angle[rows], turn[rows], quarter_turn[rows] = angles, turned, turned * 1j
    origin[rows], center[rows] = origins, origins + turned * cog[rows]


def place_centers(rows: Rows, centers: Vectors, angles: Floats) -> Vectors:
    """Set poses by their centres of mass, and return the origins."""
    turned = turns(angles)
    angle[rows], turn[rows], quarter_turn[rows] = angles, turned, turned * 1j
    center[rows], origin[rows] = centers, (origins := centers - turned * cog[rows])
    return origins


def teleport(rows: Rows | int, origins: Vectors | complex, angles: Floats | float) -> None:
    """Set poses, leaving no motion to interpolate and no target."""
    place(rows, origins, angles)
    prior_origin[rows] = target[rows] = origins
    prior_angle[rows] = target_angle[rows] = angles
    still[rows] = 0


def unlocked(rows: Rows, vectors: Vectors) -> Vectors:
    """Velocities or motions, less what the bodies' axis locks forbid."""
    locks = flags[rows]
    free = vectors.copy()
    free.real[locks & LOCK_X != 0] = free.imag[locks & LOCK_Y != 0] = 0
    return free


def velocity_at(row: int, point: complex) -> complex:
    return linvel.item(row) + 1j * angvel.item(row) * (point - center.item(row))
