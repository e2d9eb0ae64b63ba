"""The move that each body is about to make: its velocity and its bias, over `dt` seconds."""

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._geometry.convex import Box, around, swept
from .._geometry.impact import Path
from .._geometry.pairs import boxes_along
from .._munk import table


def path_of(row: int, dt: float) -> Path:
    motion = (table.linvel.item(row) + table.bias.item(row)) * dt
    spin = (table.angvel.item(row) + table.angular_bias.item(row)) * dt
    return Path(table.center.item(row), table.angle.item(row), motion, spin, table.cog.item(row))


def travel_on(path: Path, row: int) -> float:
    """The furthest that any part of a body's outline goes on a path."""
    travel: float = abs(path.motion) + abs(path.spin) * table.spin_radius.item(row)
    return travel


def box_along(path: Path, row: int, time: float = 0.0) -> Box:
    """The box that holds a body from `time` to the end of a path."""
    start = around(path.center + path.motion * time, table.reach.item(row))
    return swept(start, path.motion * (1 - time))


def moves_of(rows: Rows, dt: float) -> tuple[Vectors, Floats]:
    """How far some bodies' centres move, and how far they turn."""
    motions = (table.linvel[rows] + table.bias[rows]) * dt
    return motions, (table.angvel[rows] + table.angular_bias[rows]) * dt


def travels_of(rows: Rows, dt: float) -> Floats:
    motions, spins = moves_of(rows, dt)
    travels: Floats = np.abs(motions) + np.abs(spins) * table.spin_radius[rows]
    return travels


def boxes_of(rows: Rows, dt: float) -> Floats:
    motions = (table.linvel[rows] + table.bias[rows]) * dt
    return boxes_along(table.center[rows], motions, table.reach[rows])
