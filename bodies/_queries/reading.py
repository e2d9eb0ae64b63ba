"""Read the table, for the public classes, which do not know its columns."""

from cmath import rect
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows, Vectors
from .._geometry.impact import Path
from .._geometry.pairs import boxes_along
from .._model.records import ColliderRecord
from .._munk import islands, table

T = TypeVar("T", bound=np.generic)


def _reader(column: NDArray[T]) -> Callable[[Rows], NDArray[T]]:
    return column.__getitem__


# Of one row.
origin = table.origin.item
angle = table.angle.item
turn = table.turn.item
center = table.center.item
linvel = table.linvel.item
angvel = table.angvel.item
user_force = table.user_force.item
user_torque = table.user_torque.item
pose = table.poses
next_pose = table.next_pose
to_world = table.to_world
velocity_at = table.velocity_at

# Of many.
origins = _reader(table.origin)
angles = _reader(table.angle)
centers = _reader(table.center)
local_centers = _reader(table.cog)
linvels = _reader(table.linvel)
angvels = _reader(table.angvel)
is_asleep = islands.is_asleep


def frame_of(collider: ColliderRecord) -> tuple[complex, complex]:
    """The origin and the turn of its shape in the world."""
    row = collider.row
    return to_world(row, collider.translation), turn(row) * rect(1, collider.rotation)


def latest_path(row: int) -> Path:
    """The straight way from where a body was before the latest move to where it is."""
    center, angle = table.indexed_center.item(row), table.indexed_angle.item(row)
    motion, spin = table.center.item(row) - center, table.angle.item(row) - angle
    return Path(center, angle, motion, spin, table.cog.item(row))


def first_not_position_based(rows: Rows) -> int | None:
    """Its place among these rows."""
    others = table.flags[rows] & table.POSITION_BASED == 0
    return int(others.argmax()) if others.any() else None


def first_without_own_velocity(rows: Rows, velocities: Vectors | Floats) -> int | None:
    """The place of the first fixed or position-based body that these velocities would move."""
    refused = (table.flags[rows] & (table.FIXED | table.POSITION_BASED) != 0) & (velocities != 0)
    if refused.any():
        column = table.linvel if velocities.dtype == complex else table.angvel
        refused &= velocities != column[rows]
    return int(refused.argmax()) if refused.any() else None


def frames(rows: Rows, back: float) -> tuple[Vectors, Vectors]:
    """Origins and turns, taken a share `back` toward those before the latest step."""
    if not back:
        return table.origin[rows], table.turn[rows]
    places, rotations = table.poses(rows, back)
    return places, table.turns(rotations)


def poses(rows: Rows, back: float) -> Floats:
    poses = np.empty((len(rows), 3))
    poses[:, :2].view(complex)[:, 0], poses[:, 2] = table.poses(rows, back)
    return poses


def boxes_around(rows: Rows, origins: Vectors) -> Floats:
    """Each holds a moving body that is drawn at this origin, however it is turned."""
    return boxes_along(origins, 0 * origins, table.reach[rows] + np.abs(table.cog[rows]))
