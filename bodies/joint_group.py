"""Groups of joints, read and driven as NumPy arrays."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ._base import checks as check
from ._base.checks import Floats
from ._base.interrupts import gc_paused, gc_paused_calls, uninterrupted
from ._base.limits import MAX_ANGLE, MAX_MASS, MAX_SPEED
from ._joints.arrays import JointArrays
from ._joints.store import motor, servo
from ._members import Members
from .joints import Joint

__all__ = ["JointGroup"]


@gc_paused_calls
class JointGroup(Members[Joint]):
    """Joints in an order that never changes. Make one with `World.joint_group`.

    Each member does what that of `Joint` does, for all at once. A write takes one value for each
    joint, or one for all. A slice, a mask or a list of rows gives a group.
    """

    _noun, _place = "joints", "slot"
    _kept: JointArrays | None = None

    @property
    @gc_paused
    def positions(self) -> Floats:
        """(N,) angles in radians, or travels and distances in metres."""
        return self._able("positions").positions()

    @property
    @gc_paused
    def velocities(self) -> Floats:
        """(N,) rates of `positions`."""
        return self._able("velocities").velocities()

    @property
    @gc_paused
    def forces(self) -> Floats:
        """(N,) mean loads on the anchors, in newtons."""
        return self._arrays().forces()

    @property
    @gc_paused
    def reactions(self) -> Floats:
        """(N, 2) mean forces on the second bodies, in newtons."""
        return check.xy(self._arrays().loads())

    @property
    @gc_paused
    def torques(self) -> Floats:
        """(N,) mean torques on the second bodies, motors included, in N·m."""
        return self._arrays().torques()

    @uninterrupted
    def set_motors(self, velocities: ArrayLike, max_forces: ArrayLike) -> None:
        """Drive each at a velocity in rad/s or m/s, with at most a force in N·m or N."""
        arrays = self._able("set_motors", "takes_motor")
        speeds = check.scalars("velocities", velocities, len(self), MAX_SPEED)
        arrays.set_drives(motor(speeds, self._amounts("max_forces", max_forces, math.inf)))

    @uninterrupted
    def set_servos(
        self,
        positions: ArrayLike,
        stiffnesses: ArrayLike,
        dampings: ArrayLike,
        max_forces: ArrayLike = math.inf,
    ) -> None:
        """Pull each toward a position with a spring, as `Joint.set_servo` does."""
        arrays = self._able("set_servos", "takes_servo")
        drives = servo(
            check.scalars("positions", positions, len(self), MAX_ANGLE),
            self._amounts("stiffnesses", stiffnesses, MAX_MASS),
            self._amounts("dampings", dampings, MAX_MASS),
            self._amounts("max_forces", max_forces, math.inf),
        )
        arrays.set_drives(drives)

    def _amounts(self, name: str, values: ArrayLike, limit: float) -> Floats:
        amounts = check.scalars(name, values, len(self), limit)
        if np.count_nonzero(negative := amounts < 0):
            row = int(np.argmax(negative))
            raise ValueError(f"{name} must be 0 or more, but row {row} is {amounts[row]}")
        return amounts

    def _arrays(self) -> JointArrays:
        slots, kept = self._rows(), self._kept
        if kept is None or kept.slots is not slots or kept.revision != self._sim.links.revision:
            kept = self._kept = JointArrays(self._sim.joints, slots)
        return kept

    def _able(self, name: str, ability: str = "has_position") -> JointArrays:
        if (row := (arrays := self._arrays()).first_unable(ability)) is not None:
            self._handles[row]._able(f"row {row}: {name}", ability)
        return arrays
