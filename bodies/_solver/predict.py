"""Predict each body's velocity once a step, so that the solves are chosen before harm is done.

    v* = v + the gains from new forces, motors, springs and servos

A gain counts only as far as nothing bore it in the step before, and only if it alone would take the
body further than a solve should.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from .._base.checks import Floats, Vectors
from .._base.limits import MAX_SPEED
from .._base.rows import MANY, ONE, RowSet, Selection, Values, where
from .._base.tuning import MAX_TRAVEL
from .._model.records import Piece
from .._munk import table
from .._munk.space import Space
from .velocities import Forces

Gain: TypeAlias = tuple[Selection, Values, Values]  # rows, and the changes of velocity and spin

_ONE_BY_ONE = 4  # bodies, up to which a loop beats NumPy


class Edited(NamedTuple):
    """What has been changed by hand since the solves were last chosen."""

    scene: bool  # anything was added, removed, reshaped or teleported
    drives: bool
    velocities: bool


class Velocities(NamedTuple):
    """Two columns of the table."""

    linvel: Vectors
    angvel: Floats


PRESENT = Velocities(table.linvel, table.angvel)
PREDICTED = Velocities(table.predicted_linvel, table.predicted_angvel)


class Prediction:
    """That of one world. What `make` returns holds until `forget`."""

    def __init__(self, space: Space[Piece], forces: Forces, pushed: RowSet) -> None:
        self._space, self._forces, self._pushed = space, forces, pushed

    def make(self, drives: Iterable[Gain], dt: float) -> Velocities:
        """For a step of `dt` seconds, with the gains from the joints' drives."""
        gains = [*drives, *self._force_gains(dt)] if self._pushed else drives
        velocities = PRESENT
        for rows, linear, angular in gains:
            ops = ONE if type(rows) is int else MANY
            speeds = abs(linear) + abs(angular) * ops.get(table.reach, rows)
            counts = (speeds * dt > self._longest_travel(rows)) & (speeds < MAX_SPEED)
            if chosen := where(counts, rows, linear, angular):
                if velocities is PRESENT:
                    velocities, awake = PREDICTED, self._space.awake().rows
                    table.predicted_linvel[awake] = table.linvel[awake]
                    table.predicted_angvel[awake] = table.angvel[awake]
                ops.add_at(table.predicted_linvel, chosen[0], chosen[1])
                ops.add_at(table.predicted_angvel, chosen[0], chosen[2])
        return velocities

    def forget(self) -> None:
        """What is at rest in a later step must be predicted to stay so."""
        awake = self._space.awake().rows
        table.predicted_linvel[awake] = table.predicted_angvel[awake] = 0

    def _force_gains(self, dt: float) -> list[Gain]:
        if not any(
            where(self._is_hard(rows, dt), rows) for rows in self._pushed.selections(_ONE_BY_ONE)
        ):
            return []
        rows = np.intersect1d(self._pushed.array(), self._space.awake().rows)
        accel, angular_accel = self._forces.unsupported(rows)
        return [(rows, table.unlocked(rows, accel * dt), angular_accel * dt)]

    def _is_hard(self, rows: Selection, dt: float) -> Values:
        """A quick test, which takes nothing to be borne."""
        get = ONE.get if type(rows) is int else MANY.get
        force = get(table.user_force, rows) + get(table.step_force, rows)
        torque = get(table.user_torque, rows) + get(table.step_torque, rows)
        accel = (abs(force.real) + abs(force.imag)) * get(table.inv_mass, rows)
        accel += abs(torque) * get(table.inv_inertia, rows) * get(table.reach, rows)
        return accel * (dt * dt) > self._longest_travel(rows)

    def _longest_travel(self, rows: Selection) -> Values:
        ops = ONE if type(rows) is int else MANY
        return ops.min(ops.get(table.max_travel, rows), MAX_TRAVEL * self._space.unit)
