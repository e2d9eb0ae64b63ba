"""The state of every body, one row each, in memory that NumPy and the engine share.

A row starts with the engine's own `cpBody`, so NumPy reads and writes whole columns without a
call into C and without waking anyone. The engine keeps pointers to rows, so the table can never
move: it is reserved once for the whole process, and only rows in use take up real memory.

Row numbers depend on what else the process did, so no result may depend on their order.
"""

import gc
import itertools
import math
from cmath import rect
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_BODIES_IN_PROCESS, ONE_THREAD
from .._base.rows import Arithmetic, Selection, Values, read
from .fields import BELOW, WORD
from .layout import BODY_BYTES, BODY_FIELDS, DO_NOTHING, ffi, lib

# The flags.
DYNAMIC = 1  # the solver moves it
FORCED = 2  # it has forces, damping or a gravity of its own
KINEMATIC = 4
POSITION_BASED = 8
STAYS_AWAKE = 16
LOCK_X = 32
LOCK_Y = 64
LOCK_ROTATION = 128
CCD = 256
TAKES_FORCES = 512  # its type is dynamic, whether or not it has a mass for the solver to move
FIXED = 1024

_ROW_SIZE = 616  # bytes: the engine's struct, and just enough for our own columns
_bytes = np.zeros((MAX_BODIES_IN_PROCESS, _ROW_SIZE), np.uint8)
_base = _bytes.ctypes.data
_table = _bytes[:, :BODY_BYTES].view(_BODY := np.dtype(BODY_FIELDS, align=True))[:, 0]
_OFFSETS: dict[str, int] = {name: field[1] for name, field in (_BODY.fields or {}).items()}
_POINTERS = slice(_OFFSETS["space"], _OFFSETS["idle"])
_MOTION = _bytes[:, _OFFSETS["cog"] : _OFFSETS["space"]]
_motion = _MOTION.view(f"V{_MOTION.shape[1]}")[:, 0]  # poses, velocities and biases, in one item
_taken = BODY_BYTES


def _own(dtype: Any) -> Any:
    """The next column after the engine's struct."""
    global _taken
    start, _taken = _taken, _taken + np.dtype(dtype).itemsize
    return _bytes[:, start:_taken].view(dtype)[:, 0]


# The engine's columns.
mass: Floats = _table["mass"]
inertia: Floats = _table["inertia"]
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

# These hold pointers and sentinels, so only this package uses them.
velocity_func: Rows = _table["velocity_func"]
position_func: Rows = _table["position_func"]
solver_inv_mass: Floats = _table["solver_inv_mass"]
solver_inv_inertia: Floats = _table["solver_inv_inertia"]
space: Rows = _table["space"]
shapes: Rows = _table["shapes"]
arbiters: Rows = _table["arbiters"]
constraints: Rows = _table["constraints"]
island: Rows = _table["island"]
next_in_island: Rows = _table["next_in_island"]
idle: Floats = _table["idle"]

# Our own columns.
inv_mass: Floats = _own(float)
inv_inertia: Floats = _own(float)
indexed_center: Vectors = _own(complex)  # the pose at which the engine's index last saw the body
indexed_angle: Floats = _own(float)
prior_origin: Vectors = _own(complex)  # the pose before the latest step
prior_angle: Floats = _own(float)
target: Vectors = _own(complex)  # of a position-based body; its pose, when it has no new target
target_angle: Floats = _own(float)
user_force: Vectors = _own(complex)
user_torque: Floats = _own(float)
step_force: Vectors = _own(complex)
step_torque: Floats = _own(float)
hidden_linvel: Vectors = _own(complex)  # gained from impulses that the sleep test must not see
hidden_angvel: Floats = _own(float)
constraint_accel: Vectors = _own(complex)  # from contacts and joints, in the latest step
angular_constraint_accel: Floats = _own(float)
lead: Vectors = _own(complex)  # the acceleration that later substeps give up to the first
angular_lead: Floats = _own(float)
predicted_linvel: Vectors = _own(complex)  # 0, but while the solves are chosen
predicted_angvel: Floats = _own(float)
max_travel: Floats = _own(float)  # the furthest that it should move in one solve, near anything
thickness: Floats = _own(float)  # the same within a large pile
linear_damping: Floats = _own(float)
angular_damping: Floats = _own(float)
gravity_scale: Floats = _own(float)
reach: Floats = _own(float)  # the radius about the centre of mass that holds every collider
spin_radius: Floats = _own(float)  # the most that any outline moves for a radian of spin
thinnest: Floats = _own(float)  # the thickness of its thinnest piece; endless unless it is dynamic
still_time: Floats = _own(float)  # seconds for which a kinematic body has not moved
checked_linvel: Vectors = _own(complex)  # the velocity when its balance was last checked
checked_angvel: Floats = _own(float)
flags: Rows = _own(np.int64)
node: Rows = _own(np.int64)  # its number in the graph of islands; 0 if it is not dynamic


# One row at a time, at its `offsets` in `MEMORY`: x and y of the velocity, the spin, the biases.
_TO_SPIN, _TO_BIAS = (
    _OFFSETS[b] - _OFFSETS[a] for a, b in (("linvel", "angvel"), ("angvel", "bias"))
)
read_velocities = Struct(f"2d{_TO_SPIN - 2 * WORD}xd{_TO_BIAS - WORD}x3d").unpack_from


def touches(rows: Rows) -> NDArray[np.bool_]:
    """Whether each had a contact in the latest solve."""
    truths: NDArray[np.bool_] = arbiters[rows] != 0
    return truths


def offsets(rows: Rows) -> Rows:
    found: Rows = addresses(rows) + (_OFFSETS["linvel"] + BELOW)
    return found


def pointer(row: int) -> Any:
    return ffi.cast(_BODY_POINTER, _base + row * _ROW_SIZE)


def pointers(rows: Rows) -> Any:
    return ffi.from_buffer("cpBody *[]", rows.astype(np.uintp) * _ROW_SIZE + _base)


def rows_at(addresses: Rows) -> Rows:
    rows: Rows = (addresses - _base) // _ROW_SIZE
    return rows


def row_at(address: int) -> int:
    row: int = (address - _base) // _ROW_SIZE
    return row


def addresses(rows: Selection) -> Values:
    return rows * _ROW_SIZE + _base


_BODY_POINTER = ffi.typeof("cpBody *")

# Row 0 is the pattern for new rows. A solve must neither push nor move bodies.
lib.cpBodyInit(pointer(0), 1.0, 1.0)
position_func[0] = velocity_func[0] = DO_NOTHING
gravity_scale[0], thinnest[0] = 1, math.inf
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


def copy(rows: Rows) -> NDArray[np.uint8]:
    """All of some rows, for `paste`."""
    return _bytes[rows]


def paste(rows: Rows, copied: NDArray[np.uint8]) -> None:
    """Overwrite rows, whose space is gone, with copies."""
    _bytes[rows] = copied
    unhook(rows)


def unhook(rows: Rows) -> None:
    """Clear the pointers that bodies had into a space that is gone."""
    _bytes[rows, _POINTERS] = 0


def note_prior(rows: Selection) -> None:
    prior_origin[rows], prior_angle[rows] = origin[rows], angle[rows]


def note_indexed(rows: Selection) -> None:
    indexed_center[rows], indexed_angle[rows] = center[rows], angle[rows]


def is_indexed(row: int) -> bool:
    """Whether the body is where the engine's index last saw it."""
    same: bool = center.item(row) == indexed_center.item(row)
    return same and angle.item(row) == indexed_angle.item(row)


def lag(ops: Arithmetic, rows: Selection) -> Values:
    """The most that any of each outline has moved since the engine's index last saw it."""
    get = ops.get
    spin = ops.min(abs(get(angle, rows) - get(indexed_angle, rows)), 2)
    return abs(get(center, rows) - get(indexed_center, rows)) + spin * get(spin_radius, rows)


def bound_on_motion(rows: Rows) -> float:
    """On every number in their poses and velocities, or NaN. For a crowd it does not pay."""
    if len(rows) * _motion.itemsize > ONE_THREAD * WORD:
        return math.inf
    numbers = np.frombuffer(_motion[rows])
    return math.sqrt(numbers.dot(numbers))


def turns(angles: Floats) -> Vectors:
    result = np.empty(len(angles), complex)
    np.cos(angles, out=result.real)
    np.sin(angles, out=result.imag)
    return result


def poses(rows: Selection, back: float) -> tuple[Values, Values]:
    """Origins and angles, taken a share `back` toward those before the latest step."""
    origins, angles = read(origin, rows), read(angle, rows)
    if back:
        origins += (read(prior_origin, rows) - origins) * back
        angles += (read(prior_angle, rows) - angles) * back
    return origins, angles


def place(rows: Selection, origins: Values, angles: Values) -> None:
    """Set poses, exactly, by their origins."""
    turned = turns(angles) if isinstance(angles, np.ndarray) else rect(1, angles)
    angle[rows], turn[rows], quarter_turn[rows] = angles, turned, turned * 1j
    origin[rows], center[rows] = origins, origins + turned * cog[rows]


def teleport(rows: Selection, origins: Values, angles: Values) -> None:
    """Set poses, leaving no motion to interpolate and no target."""
    place(rows, origins, angles)
    prior_origin[rows] = target[rows] = origins
    prior_angle[rows] = target_angle[rows] = angles
    still_time[rows] = 0


def unlocked(rows: Selection, vectors: Values) -> Values:
    """Velocities or motions, less what the bodies' axis locks forbid."""
    if type(rows) is int:
        if not (lock := flags.item(rows)) & (LOCK_X | LOCK_Y):
            return vectors
        return complex(0 if lock & LOCK_X else vectors.real, 0 if lock & LOCK_Y else vectors.imag)
    locks, free = flags[rows], np.full(np.shape(rows), vectors, complex)
    free.real[locks & LOCK_X != 0] = free.imag[locks & LOCK_Y != 0] = 0
    return free


def unlocked_spins(rows: Selection, spins: Values) -> Values:
    """Spins or turns, less what the bodies' rotation locks forbid."""
    if type(rows) is int:
        return 0.0 if flags.item(rows) & LOCK_ROTATION else spins
    return np.where(flags[rows] & LOCK_ROTATION, 0.0, spins)


def is_held(rows: Selection) -> Values:
    """Whether each had a contact in the latest solve, or has a joint or an axis lock."""
    return (read(arbiters, rows) | read(constraints, rows)) != 0


def flagged(rows: Selection, bits: int) -> Selection | None:
    """The rows that have any of these flags, or None if there are none."""
    if type(rows) is int:
        return rows if flags.item(rows) & bits else None
    chosen: Rows = np.asarray(rows)[flags[rows] & bits != 0]
    return chosen if len(chosen) else None


def to_world(row: int, point: complex) -> complex:
    return origin.item(row) + turn.item(row) * point


def velocity_at(row: int, point: complex) -> complex:
    return linvel.item(row) + 1j * angvel.item(row) * (point - center.item(row))


def next_pose(row: int) -> tuple[complex, float]:
    """The pending target of a position-based body, or else the present pose."""
    if flags.item(row) & POSITION_BASED:
        return target.item(row), target_angle.item(row)
    return origin.item(row), angle.item(row)


def has_target(row: int) -> bool:
    return next_pose(row) != (origin.item(row), angle.item(row))
