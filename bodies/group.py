"""Groups: many bodies read and written as NumPy arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._api.body_options import BodiesOptions, check_can_move
from ._api.spread import spread
from ._base import checks as check
from ._base.checks import HUGE, Floats, Rows, Vectors, xy
from ._base.interrupts import uninterrupted, whole_calls
from ._base.limits import MAX_ANGLE, MAX_SPEED
from ._geometry.pairs import close_points, separating_shifts
from ._handle import state_of
from ._state import confinement, reading
from .body import RigidBody
from .collider import Collider, CollidersOptions, add_collider, check_collider
from .errors import RemovedError
from .shapes import Shape, check_shape

if TYPE_CHECKING:
    from .world import World

__all__ = ["BodiesOptions", "BodyGroup", "CollidersOptions"]


@whole_calls
class BodyGroup(Sequence[RigidBody]):
    """Bodies in an order that never changes. Make one with `World.add_bodies` or `World.group`.

    Reads return new arrays, so assign to write: `group.linvels = values`. A write takes one row
    for each body, or one row for all.
    """

    def __init__(self, world: World, bodies: Iterable[RigidBody]) -> None:
        self._world = world
        self._state = state = state_of(world)
        self._bodies = tuple(bodies)
        self._members = np.array([0 if b.removed else b._record.row for b in self._bodies], np.intp)
        self._removals = -1  # the world's count when the members were last found alive
        self._poses = reading.PoseReader(state.space, state.edits, self._members)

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
        return BodyGroup(self._world, (body for body in self._bodies if not body.removed))

    def _rows(self) -> Rows:
        """The members' rows in the table, unless any has been removed."""
        if self._removals != self._state.contents.removed_bodies:
            if gone := next((body for body in self._bodies if body._record.removed), None):
                raise RemovedError(
                    f"row {self._bodies.index(gone)} of this group was removed ({gone!r}); "
                    "get a group of the rest with group.survivors()"
                )
            self._removals = self._state.contents.removed_bodies
        return self._members

    # Poses

    def poses(self, interpolate: bool = False) -> Floats:
        """(N, 3): x and y in metres, and rotation in radians.

        Interpolated, they lie `world.alpha` of the way from the step before to the latest.
        """
        self._rows()
        interpolate = check.flag("interpolate", interpolate)
        return self._poses.read((1 - self._state.clock.alpha) * interpolate)

    @property
    def translations(self) -> Floats:
        """(N, 2) origins in metres. Assigning teleports."""
        return xy(reading.origins(self._rows()))

    @translations.setter
    def translations(self, values: ArrayLike) -> None:
        rows = self._rows()
        self._state.edits.teleport(rows, origins=check.vectors("translations", values, len(rows)))

    @property
    def rotations(self) -> Floats:
        """(N,) angles in radians. Assigning teleports."""
        return reading.angles(self._rows())

    @rotations.setter
    def rotations(self, values: ArrayLike) -> None:
        rows = self._rows()
        angles = check.scalars("rotations", values, len(rows), MAX_ANGLE)
        self._state.edits.teleport(rows, angles=angles)

    def set_next_kinematic_translations(self, translations: ArrayLike) -> None:
        """Give position-based bodies their (N, 2) targets for the next step, in metres."""
        rows = self._rows()
        targets = check.vectors("translations", translations, len(rows))
        if (row := reading.first_not_position_based(rows)) is not None:
            method = f"row {row}: set_next_kinematic_translations"
            self._bodies[row]._refuse_target(method, "linvel")
        self._state.edits.set_target(rows, targets)

    # Velocities

    @property
    def linvels(self) -> Floats:
        """(N, 2) velocities in m/s."""
        return xy(reading.linvels(self._rows()))

    @linvels.setter
    def linvels(self, values: ArrayLike) -> None:
        rows = self._rows()
        linvels = check.vectors("linvels", values, len(rows), MAX_SPEED)
        self._check_can_move("linvels", linvels)
        self._state.edits.set_linvel(rows, linvels)

    @property
    def angvels(self) -> Floats:
        """(N,) spins in rad/s."""
        return reading.angvels(self._rows())

    @angvels.setter
    def angvels(self, values: ArrayLike) -> None:
        rows = self._rows()
        angvels = check.scalars("angvels", values, len(rows), MAX_SPEED)
        self._check_can_move("angvels", angvels)
        self._state.edits.set_angvel(rows, angvels)

    def _check_can_move(self, name: str, values: Vectors | Floats) -> None:
        if (row := reading.first_without_own_velocity(self._members, values)) is not None:
            check_can_move(self._bodies[row].body_type, f"{name} in row {row}", values.item(row))

    @property
    def sleeping(self) -> NDArray[np.bool_]:
        """(N,) whether each body is asleep."""
        asleep: NDArray[np.bool_] = reading.is_asleep(self._rows())
        return asleep

    def apply_forces(self, forces: ArrayLike, wake_up: bool = True) -> None:
        """Apply (N, 2) forces in newtons at the centres of mass, for the next step only."""
        rows, wake_up = self._rows(), check.flag("wake_up", wake_up)
        values = check.vectors("forces", forces, len(rows), HUGE)
        with np.errstate(all="ignore"):
            self._state.edits.add_force(rows, values, 0.0, True, wake_up)

    def apply_impulses(self, impulses: ArrayLike, wake_up: bool = True) -> None:
        """Change the velocities now, by (N, 2) impulses in N·s at the centres of mass."""
        rows, wake_up = self._rows(), check.flag("wake_up", wake_up)
        values = check.vectors("impulses", impulses, len(rows), HUGE)
        with np.errstate(all="ignore"):
            self._state.edits.apply_impulse(rows, values, 0.0, wake_up)

    @uninterrupted
    def add_collider(self, shape: Shape, **options: Unpack[CollidersOptions]) -> list[Collider]:
        """Attach a shape to every body. Each option is one value, or one for each body."""
        state, count = self._state, len(self._rows())
        state.contents.check_room_for_pieces(count * len(check_shape("shape", shape)._parts))
        rows = spread(options, count, lambda row: check_collider(state, shape, row))
        pairs = zip(self._bodies, rows, strict=True)
        return [add_collider(state, body._record, shape, row) for body, row in pairs]

    # Neighbours

    def pairs_within(self, radius: float) -> NDArray[np.intp]:
        """(M, 2) row numbers i < j, sorted, of origins at most `radius` metres apart."""
        origins, radius = reading.origins(self._rows()), check.amount("radius", radius)
        return np.column_stack(close_points(origins, radius, self._period))

    def separate(self, min_distance: float) -> None:
        """Move each of two origins closer than `min_distance` metres back by half the overlap.

        It is one pass, so a dense crowd spreads over several calls. Fixed bodies stay put.
        """
        rows, least = self._rows(), check.length("min_distance", min_distance)
        shifts = separating_shifts(reading.origins(rows), least, self._period)
        if not self._state.edits.shift(rows, shifts):
            raise ValueError(f"min_distance={least:g} would push bodies out of range; use less")

    @property
    def _period(self) -> complex | None:
        return confinement.period(self._state.settings.bounds)
