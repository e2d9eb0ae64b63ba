"""Groups: many bodies read and written as NumPy arrays."""

from __future__ import annotations

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._base import checks as check
from ._base.checks import HUGE, Floats, Vectors, xy
from ._base.interrupts import gc_paused, gc_paused_calls, uninterrupted
from ._base.limits import MAX_ANGLE, MAX_SPEED
from ._geometry.bounded import period
from ._geometry.pairs import close_points, separating_shifts
from ._members import Members
from ._queries import reading
from ._spread import spread
from ._tools.given_mass import check_not_both
from .body import RigidBody
from .body_type import check_can_move
from .collider import Collider, CollidersOptions, add_collider, check_collider
from .shapes import Shape, check_shape

__all__ = ["BodyGroup"]


@gc_paused_calls
class BodyGroup(Members[RigidBody]):
    """Bodies in an order that never changes. Make one with `World.add_bodies` or `World.group`.

    Reads return new arrays, so assign to write: `group.linvels = values`. A write takes one row
    for each body, or one row for all. A slice, a mask or a list of rows gives a group.
    """

    _noun, _place = "bodies", "row"

    # Poses

    def poses(self, interpolate: bool = False) -> Floats:
        """(N, 3): x and y in metres, and rotation in radians.

        Interpolated, they lie `world.alpha` of the way from the step before to the latest.
        """
        rows, interpolate = self._rows(), check.flag("interpolate", interpolate)
        return reading.poses(rows, 1 - self._sim.clock.alpha if interpolate else 0)

    @property
    def translations(self) -> Floats:
        """(N, 2) origins in metres. Assigning teleports."""
        return xy(reading.origins(self._rows()))

    @translations.setter
    def translations(self, values: ArrayLike) -> None:
        rows = self._rows()
        self._sim.edits.teleport(rows, origins=check.vectors("translations", values, len(rows)))

    @property
    def rotations(self) -> Floats:
        """(N,) angles in radians. Assigning teleports."""
        return reading.angles(self._rows())

    @rotations.setter
    def rotations(self, values: ArrayLike) -> None:
        rows = self._rows()
        angles = check.scalars("rotations", values, len(rows), MAX_ANGLE)
        self._sim.edits.teleport(rows, angles=angles)

    def set_next_kinematic_translations(self, translations: ArrayLike) -> None:
        """Give position-based bodies their (N, 2) targets for the next step, in metres."""
        rows = self._rows()
        targets = check.vectors("translations", translations, len(rows))
        self._check_position_based("set_next_kinematic_translations", "linvel")
        self._sim.edits.set_target(rows, targets)

    def set_next_kinematic_rotations(self, angles: ArrayLike) -> None:
        """Give position-based bodies their (N,) next angles in radians. They turn the short way."""
        rows = self._rows()
        targets = check.scalars("angles", angles, len(rows), MAX_ANGLE)
        self._check_position_based("set_next_kinematic_rotations", "angvel")
        self._sim.edits.set_target_angle(rows, targets)

    def _check_position_based(self, method: str, velocity: str) -> None:
        if (row := reading.first_not_position_based(self._places)) is not None:
            self._handles[row]._refuse_target(f"row {row}: {method}", velocity)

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
        self._sim.edits.set_linvel(rows, linvels)

    @property
    def angvels(self) -> Floats:
        """(N,) spins in rad/s."""
        return reading.angvels(self._rows())

    @angvels.setter
    def angvels(self, values: ArrayLike) -> None:
        rows = self._rows()
        angvels = check.scalars("angvels", values, len(rows), MAX_SPEED)
        self._check_can_move("angvels", angvels)
        self._sim.edits.set_angvel(rows, angvels)

    def _check_can_move(self, name: str, values: Vectors | Floats) -> None:
        if (row := reading.first_without_own_velocity(self._places, values)) is not None:
            check_can_move(self._handles[row].body_type, f"{name} in row {row}", values.item(row))

    @property
    def sleeping(self) -> NDArray[np.bool_]:
        """(N,) whether each body is asleep."""
        asleep: NDArray[np.bool_] = reading.is_asleep(self._rows())
        return asleep

    @property
    @gc_paused
    def touching(self) -> NDArray[np.bool_]:
        """(N,) whether each body has any `contacts`."""
        return self._sim.touches.are_touching(self._rows())

    def apply_forces(self, forces: ArrayLike, wake_up: bool = True) -> None:
        """Apply (N, 2) forces in newtons at the centres of mass, for the next step only."""
        rows, wake_up = self._rows(), check.flag("wake_up", wake_up)
        values = check.vectors("forces", forces, len(rows), HUGE)
        with np.errstate(all="ignore"):
            self._sim.edits.add_force(rows, values, 0.0, True, wake_up)

    def apply_impulses(self, impulses: ArrayLike, wake_up: bool = True) -> None:
        """Change the velocities now, by (N, 2) impulses in N·s at the centres of mass."""
        rows, wake_up = self._rows(), check.flag("wake_up", wake_up)
        values = check.vectors("impulses", impulses, len(rows), HUGE)
        with np.errstate(all="ignore"):
            self._sim.edits.apply_impulse(rows, values, 0.0, wake_up)

    def apply_torques(self, torques: ArrayLike, wake_up: bool = True) -> None:
        """Apply (N,) torques in N·m, for the next step only."""
        rows, wake_up = self._rows(), check.flag("wake_up", wake_up)
        values = check.scalars("torques", torques, len(rows))
        with np.errstate(all="ignore"):
            self._sim.edits.add_force(rows, 0j, values, True, wake_up)

    def apply_impulses_at_points(
        self, impulses: ArrayLike, points: ArrayLike, wake_up: bool = True
    ) -> None:
        """Change velocities and spins now, by (N, 2) impulses in N·s at (N, 2) world points."""
        rows, wake_up = self._rows(), check.flag("wake_up", wake_up)
        values = check.vectors("impulses", impulses, len(rows), HUGE)
        arms = check.vectors("points", points, len(rows)) - reading.centers(rows)
        with np.errstate(all="ignore"):
            angular = arms.real * values.imag - arms.imag * values.real
            self._sim.edits.apply_impulse(rows, values, angular, wake_up)

    @uninterrupted
    def add_collider(self, shape: Shape, **options: Unpack[CollidersOptions]) -> list[Collider]:
        """Attach a shape to every body. Each option is one value, or one for each body."""
        sim, count = self._sim, len(self._rows())
        sim.contents.check_room_for_pieces(count * len(check_shape("shape", shape)._parts))
        check_not_both(options)
        rows = spread(options, count, lambda row: check_collider(sim, shape, row))
        pairs = zip(self._handles, rows, strict=True)
        return [add_collider(sim, body._record, shape, row) for body, row in pairs]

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
        if not self._sim.edits.shift(rows, shifts):
            raise ValueError(f"min_distance={least:g} would push bodies out of range; use less")

    @property
    def _period(self) -> complex | None:
        return period(self._sim.settings.bounds)
