"""The rows of the solve under way in one form, whatever kind of constraint or contact has them.

Each drives J v to a target, with J = [-n, -r1 × n, n, r2 × n] and a force between two bounds.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows, Vectors
from . import constraints, manifolds
from .fields import Field, Ids
from .layout import DAMPER_WORDS, PIN_WORDS, ROW_WORDS

_number, _vector = Field(0), Field(0, complex)  # an id plus a field's words is then the field's id
_FRICTION = 1  # words from a point's force to that of its friction


class SolverRows(NamedTuple):
    """Some rows, as the engine has left them."""

    ends: Rows  # the two bodies, (2, N)
    arms: Vectors  # (2, N)
    directions: Vectors
    targets: Floats
    forces: Floats
    lows: Floats
    highs: Floats
    softness: Floats  # how far its target gives way to a force of 1; 0 but for dampers
    force_ids: Ids

    def take(self, places: Any) -> "SolverRows":
        return SolverRows(*[column.take(places, axis=-1) for column in self])

    def add_forces(self, changes: Floats) -> None:
        """Tell the engine. The velocities are the caller's business."""
        _number.set(self.force_ids, self.forces + changes)
        if len(soft := self.softness.nonzero()[0]):
            targets = (self.targets - changes * self.softness)[soft]
            constraints.damper_target.set(self.force_ids[soft] - DAMPER_WORDS["force"], targets)


def joined(first: SolverRows, second: SolverRows) -> SolverRows:
    return SolverRows(*[np.concatenate(pair, axis=-1) for pair in zip(first, second, strict=True)])


class ConstraintRows:
    """Where the fields of some constraints lie. A pin has two rows, along x and along y."""

    def __init__(
        self,
        ids: Ids,
        is_unilateral: NDArray[np.bool_],
        is_pin: NDArray[np.bool_],
        is_damper: NDArray[np.bool_],
    ) -> None:
        self.owners = owners = np.concatenate([np.arange(len(ids)), is_pin.nonzero()[0]])
        self._ids, self._is_unilateral = ids[owners], is_unilateral[owners]
        self._is_pin, self._is_damper = is_pin[owners], is_damper[owners]
        self._is_y = np.arange(len(owners)) >= len(ids)
        self.ends = constraints.ends_of(self._ids)

        def ids_of_field(name: str) -> Ids:
            words = ROW_WORDS[name] + constraints.UNILATERAL_SHIFT * self._is_unilateral
            words = np.where(self._is_pin, PIN_WORDS.get(name, PIN_WORDS["arm1"]), words)
            found: Ids = self._ids + np.where(self._is_damper, DAMPER_WORDS[name], words)
            return found

        self._arms = np.array([ids_of_field("arm1"), ids_of_field("arm2")])
        self._directions = ids_of_field("direction")
        self._targets, self._forces = (ids_of_field(n) + self._is_y for n in ("target", "force"))

    def read(self, places: Rows, dt: float) -> SolverRows:
        ids, is_pin, is_y = self._ids[places], self._is_pin[places], self._is_y[places]
        force_ids, most = self._forces[places], constraints.max_force.get(ids) * dt
        forces, softness = _number.get(force_ids), np.zeros(len(ids))
        lows, highs = -most, np.where(self._is_unilateral[places], 0.0, most)
        if len(pins := (is_pin & (most < np.inf)).nonzero()[0]):  # a square within their circle
            room = (most[pins] - np.abs(constraints.pin_force.get(ids[pins]))) * 0.5**0.5
            lows[pins], highs[pins] = forces[pins] - room, forces[pins] + room
        if len(dampers := self._is_damper[places].nonzero()[0]):
            shares = constraints.damper_share.get(ids[dampers])
            softness[dampers] = (1 - shares) / (shares * constraints.damper_mass.get(ids[dampers]))
        directions = np.where(is_pin, np.where(is_y, 1j, 1), _vector.get(self._directions[places]))
        arms, targets = _vector.get(self._arms[:, places]), _number.get(self._targets[places])
        return SolverRows(
            self.ends[:, places],
            arms,
            directions,
            targets,
            forces,
            lows,
            highs,
            softness,
            force_ids,
        )


def contact_rows(points: Ids, owners: Ids) -> tuple[SolverRows, Floats]:
    """Each point's normal, and then each one's friction. Also the coefficients of friction."""
    normals, forces = manifolds.normal.get(owners), manifolds.forces_both_ways.get(points)
    grips, slips = manifolds.friction.get(owners), manifolds.surface_velocity.get(owners) / normals
    most, force_ids = grips * forces.real, points + manifolds.FORCE_WORDS
    pairs: list[Any] = [
        (manifolds.ends_of(owners),) * 2,
        (manifolds.arms_of(points),) * 2,
        (normals, normals * 1j),
        (-manifolds.closing_speed.get(points), -slips.imag),
        (forces.real, forces.imag),
        (0 * most, -most),
        (most + np.inf, most),
        (0 * most,) * 2,
        (force_ids, force_ids + _FRICTION),
    ]
    return SolverRows(*[np.concatenate(pair, axis=-1) for pair in pairs]), grips
