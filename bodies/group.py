"""Groups: many bodies read and written as NumPy arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._base import checks as check
from ._base.checks import HUGE, Floats, Rows, Vectors, xy
from ._base.interrupts import uninterrupted
from ._base.limits import MAX_ANGLE, MAX_COORDINATE, MAX_SPEED
from ._engine import sleep, table
from ._engine.space import Awake, refuse_heap
from ._geometry.pairs import close_points, shortest
from .body import RigidBody
from .body_type import check_can_move
from .collider import Collider, check_collider, check_room
from .errors import RemovedError
from .shapes import Shape, check_shape

if TYPE_CHECKING:
    from .world import World

_PAIRS = {"translation", "linvel", "one_way", "surface_velocity"}
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_MOVING = table.DYNAMIC | table.KINEMATIC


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


class CollidersOptions(TypedDict, total=False):
    """`ColliderOptions` for `BodyGroup.add_collider`: each is one value, or one for each body."""

    translation: ArrayLike
    rotation: ArrayLike
    density: ArrayLike
    friction: ArrayLike
    restitution: ArrayLike
    sensor: ArrayLike
    events: ArrayLike
    groups: ArrayLike
    mask: ArrayLike
    one_way: ArrayLike | None
    surface_velocity: ArrayLike
    user_data: Any


def spread(
    options: Mapping[str, Any], count: int, check_row: Callable[[dict[str, Any]], dict[str, Any]]
) -> list[dict[str, Any]]:
    """Check options that are one value or one for each body, and return each body's own."""
    shared: dict[str, Any] = {}
    columns: dict[str, Any] = {}
    for name, value in options.items():
        if isinstance(value, np.ndarray) and name != "user_data":
            value = value.tolist()
        if name == "user_data":
            many = isinstance(value, list | range | np.ndarray) and np.iterable(value)
            many = many and len(value) == count
        else:
            many = isinstance(value, Sequence) and not isinstance(value, str | bytes)
            if many and name in _PAIRS and len(value):
                many = isinstance(value[0], Sized) or value[0] is None
            if many and len(value) != count:
                raise ValueError(
                    f"{name} must be one value or one for each of {count} bodies, got {len(value)}"
                )
        (columns if many else shared)[name] = value
    shared, rows = check_row(shared), []
    for row in range(count):
        try:
            own = columns and check_row({name: column[row] for name, column in columns.items()})
        except (TypeError, ValueError) as error:
            raise type(error)(f"row {row}: {error}") from None
        rows.append(shared | own)
    return rows


def _poses(rows: Rows, back: float) -> Floats:
    origins, angles = table.poses(rows, back)
    poses = np.empty((len(rows), 3))
    poses[:, 0], poses[:, 1], poses[:, 2] = origins.real, origins.imag, angles
    return poses


class BodyGroup(Sequence[RigidBody]):
    """Bodies in an order that never changes. Make one with `World.add_bodies` or `World.group`.

    Reads return new arrays, so assign to write: `group.linvels = values`. A write takes one row
    for each body, or one row for all.
    """

    def __init__(self, world: World, bodies: Iterable[RigidBody]) -> None:
        self._world, self._bodies = world, tuple(bodies)
        self._members = np.array([0 if b._removed else b._row for b in self._bodies], np.intp)
        self._removals = -1  # the world's count when the members were last found alive
        self._awake: Awake | None = None
        self._resting: tuple[Floats, Rows] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return BodyGroup, (self._world, self._bodies)

    def __repr__(self) -> str:
        return f"<BodyGroup of {len(self):,} bodies>"

    def __len__(self) -> int:
        return len(self._bodies)

    def __iter__(self) -> Iterator[RigidBody]:
        return iter(self._bodies)

    @overload
    def __getitem__(self, index: int) -> RigidBody: ...
    @overload
    def __getitem__(self, index: slice) -> BodyGroup: ...
    def __getitem__(self, index: int | slice) -> RigidBody | BodyGroup:
        if isinstance(index, slice):
            return BodyGroup(self._world, self._bodies[index])
        return self._bodies[index]

    def survivors(self) -> BodyGroup:
        """A new group of the bodies that have not been removed."""
        return BodyGroup(self._world, (body for body in self._bodies if not body._removed))

    @property
    def _rows(self) -> Rows:
        if self._removals != self._world._removals:
            if gone := next(filter(attrgetter("_removed"), self._bodies), None):
                raise RemovedError(
                    f"row {self._bodies.index(gone)} of this group was removed ({gone!r}); "
                    "get a group of the rest with group.survivors()"
                )
            self._removals = self._world._removals
        return self._members

    # Poses

    def poses(self, interpolate: bool = False) -> Floats:
        """(N, 3): x and y in metres, and rotation in radians.

        Interpolated, they lie `world.alpha` of the way from the step before to the latest.
        """
        rows, interpolate = self._rows, check.flag("interpolate", interpolate)
        awake, back = self._world._space.awake(), (1 - self._world.alpha) * interpolate
        if 2 * len(awake.rows) > len(rows) or awake is not self._awake:
            self._awake, self._resting = awake, None
            return _poses(rows, back)
        # Most are at rest, and the same ones as last time, so only the others are read again.
        if self._resting is None:
            self._resting = _poses(rows, 0), np.flatnonzero(np.isin(rows, awake.rows))
        poses, moving = self._resting[0].copy(), self._resting[1]
        poses[moving] = _poses(rows[moving], back)
        return poses

    @property
    def translations(self) -> Floats:
        """(N, 2) origins in metres. Assigning teleports."""
        return xy(table.origin[self._rows])

    @translations.setter
    def translations(self, values: ArrayLike) -> None:
        rows = self._rows
        origins = check.vectors("translations", values, len(rows))
        present = table.space[rows] != 0
        refuse_heap(rows[present], origins[present])
        self._teleport(origins, table.angle[rows])

    @property
    def rotations(self) -> Floats:
        """(N,) angles in radians. Assigning teleports."""
        return table.angle[self._rows]

    @rotations.setter
    def rotations(self, values: ArrayLike) -> None:
        rows = self._rows
        self._teleport(table.origin[rows], check.scalars("rotations", values, len(rows), MAX_ANGLE))

    def _teleport(self, origins: Vectors, angles: Floats) -> None:
        rows = self._rows
        moving = table.flags[rows] & _MOVING != 0
        for i in np.flatnonzero(~moving).tolist():
            self._bodies[i]._teleport(origins.item(i), angles.item(i))
        self._stir(rows[moving])
        table.teleport(rows[moving], origins[moving], angles[moving])
        self._world._index.stale = True

    def _stir(self, rows: Rows) -> None:
        self._world._sleep.wake_rows(rows)
        self._world._sleep.unpark_rows(rows)
        if not table.space[rows].all():
            self._world._space.moved_at_rest()

    def set_next_kinematic_translations(self, translations: ArrayLike) -> None:
        """Give position-based bodies their (N, 2) targets for the next step, in metres."""
        rows = self._rows
        targets = check.vectors("translations", translations, len(rows))
        if (others := table.flags[rows] & table.TARGETED == 0).any():
            row = int(others.argmax())
            self._bodies[row]._refuse_target(
                f"row {row}: set_next_kinematic_translations", "linvel"
            )
        table.target[rows] = targets
        self._world._motion.aimed.update(dict.fromkeys(rows[table.idle[rows] == math.inf].tolist()))

    # Velocities

    @property
    def linvels(self) -> Floats:
        """(N, 2) velocities in m/s."""
        return xy(table.linvel[self._rows])

    @linvels.setter
    def linvels(self, values: ArrayLike) -> None:
        rows = self._rows
        linvels = check.vectors("linvels", values, len(rows), MAX_SPEED)
        self._prepare_velocity("linvels", linvels)
        table.linvel[rows], table.kick[rows] = table.unlocked(rows, linvels), 0

    @property
    def angvels(self) -> Floats:
        """(N,) spins in rad/s."""
        return table.angvel[self._rows]

    @angvels.setter
    def angvels(self, values: ArrayLike) -> None:
        rows = self._rows
        angvels = check.scalars("angvels", values, len(rows), MAX_SPEED)
        self._prepare_velocity("angvels", angvels)
        table.angvel[rows] = np.where(table.flags[rows] & table.LOCK_ROTATION, 0, angvels)
        table.angular_kick[rows] = 0

    def _prepare_velocity(self, name: str, values: Vectors | Floats) -> None:
        rows, going = self._rows, values != 0
        flags = table.flags[rows]
        if (refused := going & ((flags & _MOVING == 0) | (flags & table.TARGETED != 0))).any():
            row = int(refused.argmax())
            check_can_move(self._bodies[row]._body_type, f"{name} in row {row}", values.item(row))
        self._stir(rows[going | ~sleep.are_asleep(rows) & (flags & table.DYNAMIC != 0)])

    @property
    def sleeping(self) -> NDArray[np.bool_]:
        """(N,) whether each body is asleep."""
        return sleep.are_asleep(self._rows)

    def apply_forces(self, forces: ArrayLike, wake_up: bool = True) -> None:
        """Apply (N, 2) forces in newtons at the centres of mass, for the next step only."""
        rows, values = self._pushed("forces", forces, wake_up)
        with np.errstate(over="ignore"):
            totals = xy(table.step_force[rows] + values).clip(-HUGE, HUGE)
        table.step_force[rows] = totals.view(np.complex128)[:, 0]
        self._drive(rows)

    def apply_impulses(self, impulses: ArrayLike, wake_up: bool = True) -> None:
        """Change the velocities now, by (N, 2) impulses in N·s at the centres of mass."""
        rows, values = self._pushed("impulses", impulses, wake_up)
        with np.errstate(all="ignore"):
            kicks = table.unlocked(rows, values * table.inv_mass[rows])
            sound = np.abs(table.linvel[rows] + kicks) <= MAX_SPEED
        awake = ~sleep.are_asleep(rows)
        self._world._motion.overflowed.update(dict.fromkeys(rows[awake & ~sound].tolist()))
        rows, kicks = rows[awake & sound], kicks[awake & sound]
        table.linvel[rows] += kicks
        if not wake_up:
            table.kick[rows] += kicks
            self._drive(rows)

    def _pushed(self, name: str, values: ArrayLike, wake_up: bool) -> tuple[Rows, Vectors]:
        """Check a push, and return the part of it that has an effect."""
        rows, wake_up = self._rows, check.flag("wake_up", wake_up)
        vectors = check.vectors(name, values, len(rows), HUGE)
        felt = (table.flags[rows] & table.DYNAMIC != 0) & (vectors != 0)
        if not felt.all():
            rows, vectors = rows[felt], vectors[felt]
        if wake_up:
            self._world._sleep.wake_rows(rows)
        return rows, vectors

    def _drive(self, rows: Rows) -> None:
        motion = self._world._motion
        if not (table.flags[rows] & table.DRIVEN).all():
            motion.drive(rows)
        motion.pushed_groups[id(self._members)] = self._members

    @uninterrupted
    def add_collider(self, shape: Shape, **options: Unpack[CollidersOptions]) -> list[Collider]:
        """Attach a shape to every body. Each option is one value, or one for each body."""
        world, count = self._world, len(self._rows)
        check_room(world, count * len(check_shape("shape", shape)._parts))
        rows = spread(options, count, lambda row: check_collider(world, shape, row))
        colliders = []
        for body, row in zip(self._bodies, rows, strict=True):
            colliders.append(Collider._create(world, body, shape, row))
            body._rebuild()
        return colliders

    # Neighbours

    def pairs_within(self, radius: float) -> NDArray[np.intp]:
        """(M, 2) row numbers i < j, sorted, of origins at most `radius` metres apart."""
        origins, radius = table.origin[self._rows], check.amount("radius", radius)
        return np.column_stack(close_points(origins, radius, self._period))

    def separate(self, min_distance: float) -> None:
        """Move each of two origins closer than `min_distance` metres back by half the overlap.

        It is one pass, so a dense crowd spreads over several calls. Fixed bodies stay put.
        """
        rows, least = self._rows, check.length("min_distance", min_distance)
        origins, world = table.origin[rows], self._world
        i, j = close_points(origins, least, self._period)
        offsets = shortest(origins[j] - origins[i], self._period)
        # Coincident bodies have no line between them, so each pair takes a direction of its own.
        angles = np.where(offsets == 0, (i + 2 * j) * _GOLDEN_ANGLE, np.angle(offsets))
        halves = table.turns(angles) * ((least - np.abs(offsets)) / 2)
        shifts = np.zeros(len(rows), complex)
        np.add.at(shifts, j, halves)
        np.subtract.at(shifts, i, halves)
        shifts = table.unlocked(rows, shifts)
        moved = (shifts != 0) & (table.flags[rows] & _MOVING != 0)
        rows, shifts = rows[moved], shifts[moved]
        for column in (table.origin, table.target):
            if np.abs(xy(column[rows] + shifts)).max(initial=0) > MAX_COORDINATE:
                raise ValueError(f"min_distance={least:g} would push bodies out of range; use less")
        self._stir(rows)
        for column in (table.origin, table.center, table.prior_origin, table.target):
            column[rows] += shifts
        table.still[rows] = 0
        if world._bounds is not None:
            world._bounds._confine(rows)
        world._index.stale = True

    @property
    def _period(self) -> complex | None:
        return None if self._world._bounds is None else self._world._bounds._period
