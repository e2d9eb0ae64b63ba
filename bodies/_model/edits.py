"""The edits of a body's motion, each written once for one row or many.

Arguments are checked already. An edit wakes whom it must, and spoils the caches that it outdates.
"""

import math
from typing import Any

import numpy as np

from .._base.checks import Rows, Vectors, xy
from .._base.interrupts import completed, uninterrupted
from .._base.limits import MAX_COORDINATE, MAX_SPEED
from .._base.rows import Selection, Values, listed, read, saturated, where
from .._munk import islands, table
from .._munk.broadphase import Broadphase
from .colliders import Colliders
from .hooks import Hooks
from .marks import Marks
from .part import Part, part
from .records import BodyRecord, Piece
from .registry import Contents
from .sleep import Sleep

_remainder = np.frompyfunc(math.remainder, 2, 1)
_MOVING = table.DYNAMIC | table.KINEMATIC
_FORCES: Any = table.user_force, table.step_force  # lasting, and for one step
_TORQUES: Any = table.user_torque, table.step_torque


@part
class Edits(Part):
    """Changes poses, velocities, forces and targets, and marks the rows that the step must see."""

    hooks: Hooks
    contents: Contents
    index: Broadphase[Piece]
    marks: Marks
    sleep: Sleep
    colliders: Colliders

    # Poses

    @uninterrupted
    def teleport(self, rows: Selection, origins: Values = None, angles: Values = None) -> None:
        """Set origins or angles. Bodies that move carry nothing along, and drop their targets."""
        places, turns = read(table.origin, rows), read(table.angle, rows)
        origins = places if origins is None else origins
        angles = turns if angles is None else angles
        if not (moved := where((origins != places) | (angles != turns), rows, origins, angles)):
            return
        if origins is not places:
            self.space.admit(*moved[:2])
        # The forces of the warm start hold through a shift, as of a world that scrolls: not a turn.
        swings = abs(angles - turns) * (read(table.reach, rows) + self.space.unit)
        if turned := where((swings > self.space.slop) & (read(table.inv_mass, rows) > 0), rows):
            self.marks.cold_starts.add(*turned)
        rows, origins, angles = moved
        kinds = read(table.flags, rows)
        kinds = kinds if isinstance(kinds, int) else int(np.bitwise_or.reduce(kinds))
        fixed = self._bodies_with(table.FIXED, rows) if kinds & table.FIXED else []
        for body in fixed:
            self.sleep.wake_around_body(body)
        self.sleep.prepare_to_move(rows)
        table.teleport(rows, origins, angles)
        self.marks.teleports += 1
        self.marks.wall_teleports += bool(fixed)
        if (moving := table.flagged(rows, _MOVING) if fixed else rows) is not None:
            self.index.update_awake(moving)
        if self.hooks.reconsider:
            bodies = (self.contents.by_row[row] for row in listed(rows))
            self.colliders.reconsider([each for body in bodies for each in body.colliders])
        for body in fixed:
            self.index.update(body.row)
            self.sleep.wake_around_body(body)
            self.colliders.retouch(body.colliders)
        if kinds & table.KINEMATIC and self.sleep.any_asleep:
            for body in self._bodies_with(table.KINEMATIC, rows):
                self.sleep.wake_around_body(body)

    def _bodies_with(self, flags: int, rows: Selection) -> list[BodyRecord]:
        found = table.flagged(rows, flags)
        return [] if found is None else [self.contents.by_row[row] for row in listed(found)]

    @uninterrupted
    def shift(self, rows: Rows, shifts: Vectors) -> bool:
        """Nudge moving bodies with their targets, unless that would take any out of range."""
        shifts = table.unlocked(rows, shifts)
        moved = (shifts != 0) & (table.flags[rows] & _MOVING != 0)
        rows, shifts = rows[moved], shifts[moved]
        for column in (table.origin, table.target):
            if np.abs(xy(column[rows] + shifts)).max(initial=0) > MAX_COORDINATE:
                return False
        self.sleep.prepare_to_move(rows)
        for column in (table.origin, table.center, table.prior_origin, table.target):
            column[rows] += shifts
        self.marks.teleports += 1
        for hook in self.hooks.shifted:
            hook(rows)
        self.index.note_moves(rows)
        return True

    @completed
    def set_target(self, rows: Selection, origins: Values) -> None:
        table.target[rows] = origins
        self.mark_targeted(rows)

    @completed
    def set_target_angle(self, rows: Selection, angles: Values) -> None:
        """The bodies are to turn the short way."""
        table.target_angle[rows] = angles
        nows = read(table.angle, rows)
        if far := where(abs(angles - nows) > math.pi, rows, angles - nows, nows):
            table.target_angle[far[0]] = far[2] + _remainder(far[1], math.tau)
        self.mark_targeted(rows)

    def mark_targeted(self, rows: Selection) -> None:
        if parked := where(islands.is_static(rows), rows):
            self.marks.targeted.add(*parked)

    # Velocities

    def set_linvel(self, rows: Selection, linvels: Values) -> None:
        self._set_velocity(table.linvel, table.hidden_linvel, rows, table.unlocked(rows, linvels))

    def set_angvel(self, rows: Selection, angvels: Values) -> None:
        angvels = table.unlocked_spins(rows, angvels)
        self._set_velocity(table.angvel, table.hidden_angvel, rows, angvels)

    def _set_velocity(self, column: Any, hidden: Any, rows: Selection, values: Values) -> None:
        """An equal one is no edit, but for a slow drift through space, which it keeps awake."""
        drifting = (values != 0) & (read(table.constraint_accel, rows) == 0)
        if changed := where((values != read(column, rows)) | drifting, rows, values):
            self._change_velocity(column, hidden, *changed)

    @completed
    def _change_velocity(self, column: Any, hidden: Any, rows: Selection, values: Values) -> None:
        if going := where((values != 0) | (read(table.flags, rows) & table.DYNAMIC != 0), rows):
            self.sleep.prepare_to_move(*going)
        column[rows] = values
        hidden[rows] = 0
        self.marks.kicks += 1

    def apply_impulse(
        self, rows: Selection, impulses: Values, angular: Values, wake_up: bool = True
    ) -> None:
        """Without `wake_up`, sleepers ignore it, and the sleep test does not see it on others."""
        felt = (read(table.flags, rows) & table.DYNAMIC != 0) & ((impulses != 0) | (angular != 0))
        if not wake_up:
            felt &= islands.is_asleep(rows) == 0
        if not (chosen := where(felt, rows, impulses, angular)):
            return
        rows, impulses, angular = chosen
        impulses, masses = table.unlocked(rows, impulses), read(table.mass, rows)
        increments = impulses.real / masses + 1j * (impulses.imag / masses)
        spins = table.unlocked_spins(rows, angular * read(table.inv_inertia, rows))
        linvels, angvels = read(table.linvel, rows) + increments, read(table.angvel, rows) + spins
        hidden = None
        if not wake_up:
            hidden = (
                read(table.hidden_linvel, rows) + increments,
                read(table.hidden_angvel, rows) + spins,
            )
        self._write_impulse(rows, linvels, angvels, hidden)

    @completed
    def _write_impulse(
        self,
        rows: Selection,
        linvels: Values,
        angvels: Values,
        hidden: tuple[Values, Values] | None,
    ) -> None:
        if hidden is None:
            self.sleep.wake(rows)
        sound = abs(linvels.real) + abs(linvels.imag) + abs(angvels) <= MAX_SPEED
        if unsound := where(sound == 0, rows):
            self.marks.overflowed.add(*unsound)
        if chosen := where(sound, rows, linvels, angvels, *(hidden or ())):
            rows = chosen[0]
            table.linvel[rows], table.angvel[rows] = chosen[1:3]
            self.marks.kicks += 1
            if hidden is not None:
                table.hidden_linvel[rows], table.hidden_angvel[rows] = chosen[3:]
                self.marks.mark_forced(rows)
                self.marks.pushed.add(rows)

    # Forces

    def add_force(
        self, rows: Selection, forces: Values, torques: Values, once: bool, wake_up: bool
    ) -> None:
        """Add forces and torques that last until they are reset, or for the next step only."""
        dynamic = read(table.flags, rows) & table.TAKES_FORCES != 0
        if not (chosen := where(dynamic & ((forces != 0) | (torques != 0)), rows, forces, torques)):
            return
        rows, forces, torques = chosen
        linear, angular = _FORCES[once], _TORQUES[once]
        sums: list[tuple[Any, Values]] = [(linear, saturated(read(linear, rows) + forces))]
        if type(torques) is np.ndarray or torques:
            sums.append((angular, saturated(read(angular, rows) + torques)))
        self._write_forces(rows, sums, wake_up)

    @completed
    def _write_forces(self, rows: Selection, sums: list[tuple[Any, Values]], wake_up: bool) -> None:
        for column, values in sums:
            column[rows] = values
        self.marks.mark_forced(rows)
        self.marks.pushed.add(rows)
        if wake_up:
            self.sleep.wake(rows)

    def reset_forces(self, row: int, wake_up: bool) -> None:
        self._reset(_FORCES, row, wake_up)

    def reset_torques(self, row: int, wake_up: bool) -> None:
        self._reset(_TORQUES, row, wake_up)

    def _reset(self, columns: tuple[Any, Any], row: int, wake_up: bool) -> None:
        if columns[0].item(row) or columns[1].item(row):
            self._write_forces(row, [(column, 0) for column in columns], wake_up)
