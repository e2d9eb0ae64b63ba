"""Move all awake bodies at once, by the velocities that the solver has left them."""

from typing import NamedTuple

from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_ANGLE, MAX_COORDINATE
from .._base.rows import where
from .._geometry.impact import Path
from .._munk import table
from .._munk.broadphase import Index
from .._munk.space import Space
from .._state.edits import Edits
from .._state.records import Piece
from .overflow import beyond, stop_too_fast

_ROUNDING = 1e-13  # of a pose


class Travel(NamedTuple):
    """How far each awake body's centre is about to move and turn."""

    rows: Rows
    motions: Vectors
    spins: Floats


class Motion:
    """Works out the coming move, which other stages may then adjust, and makes it."""

    def __init__(self, space: Space[Piece], index: Index[Piece], edits: Edits) -> None:
        self._space = space
        self._index = index
        self._overflowed = edits.overflowed

    def remember_poses(self) -> None:
        rows = self._space.awake().rows
        table.prior_origin[rows], table.prior_angle[rows] = table.origin[rows], table.angle[rows]

    def move_few(self, dt: float) -> bool:
        """`travel` and `move` in one loop. It declines where locks or limits would come in."""
        awake = self._space.awake()
        if awake.few is None or awake.flags & (table.LOCK_X | table.LOCK_Y):
            return False
        if table.advance(awake.few, dt, MAX_COORDINATE / 2):
            self._index.stale = True
            return True
        return False

    def travel(self, dt: float) -> Travel:
        awake = self._space.awake()
        rows = awake.rows
        if awake.flags & (table.LOCK_X | table.LOCK_Y):
            locked = awake.having(table.LOCK_X | table.LOCK_Y)
            table.linvel[locked] = table.unlocked(locked, table.linvel[locked])
            table.bias[locked] = table.unlocked(locked, table.bias[locked])
        linvels, angvels = table.linvel[rows], table.angvel[rows]
        stop_too_fast(rows, linvels, angvels, self._overflowed)  # a bias could hide it
        linvels += table.bias[rows]
        angvels += table.angular_bias[rows]
        table.bias[rows] = table.angular_bias[rows] = 0
        stop_too_fast(rows, linvels, angvels, self._overflowed)
        return Travel(rows, linvels * dt, angvels * dt)

    def move(self, travel: Travel) -> None:
        rows = travel.rows
        centers, angles = table.center[rows], table.angle[rows]
        table.indexed_center[rows], table.indexed_angle[rows] = centers, angles
        centers += travel.motions
        angles += travel.spins
        self.place(rows, centers, angles)

    def begin_substep(self) -> None:
        rows = self._space.awake().rows
        self._starts = rows, table.center[rows], table.angle[rows]

    def end_substep(self, dt: float) -> None:
        """Undo the rounding of several moves, so that a flight is the same to the bit as in one."""
        rows, centers, angles = self._starts
        centers += table.linvel[rows] * dt
        angles += table.angvel[rows] * dt
        off, turned = centers - table.center[rows], angles - table.angle[rows]
        errors = abs(off.real) + abs(off.imag) + abs(turned)
        sizes = abs(centers.real) + abs(centers.imag) + abs(angles) + dt
        if chosen := where((errors > 0) & (errors <= _ROUNDING * sizes), rows, centers, angles):
            self.place(*chosen)

    def place(self, rows: Rows, centers: Vectors, angles: Floats) -> None:
        origins = table.place_centers(rows, centers, angles)
        self._index.stale = True
        if (bad := beyond(origins, MAX_COORDINATE, angles, MAX_ANGLE)) is not None:
            self._overflowed.add(rows[bad])

    def place_one(self, row: int, center: complex, angle: float) -> None:
        origin = table.place_center(row, center, angle)
        self._index.stale = True
        if not (abs(origin.real) <= MAX_COORDINATE >= abs(origin.imag) and abs(angle) <= MAX_ANGLE):
            self._overflowed.add(row)


def latest_path(row: int) -> Path:
    """The straight way from where a body was before the latest move to where it is."""
    center, angle = table.indexed_center.item(row), table.indexed_angle.item(row)
    motion, spin = table.center.item(row) - center, table.angle.item(row) - angle
    return Path(center, angle, motion, spin, table.cog.item(row))
