"""Share a substep's gravity and forces among its solves.

A substep is one step of semi-implicit Euler: a body gains all its velocity first, and then moves.
A body in flight does just that, so it never notices the solves. But stacks and chains need a
steady load, so a body that has a joint, or was held in the last substep, gets its increment in
equal parts.

A force that was set for this step follows its poses, and would add energy if it came late. So of
such a body's increment only the part that its contacts and joints bear is spread. The rest comes
first.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows
from .._base.plan import Plan
from .._base.rows import is_in
from .._munk import table

_TINY = 1e-300  # stands for zero where we divide
_UNTOUCHED = 1e-9  # of its increment: a body that the solver changed by less is held by nothing


def supported_part(increments: NDArray[Any], constraint_accel: NDArray[Any]) -> NDArray[Any]:
    """The part of each increment that the reaction opposes, and could cancel."""
    mirrored = constraint_accel.conj()
    shares = -(increments * mirrored).real / ((constraint_accel * mirrored).real + _TINY)
    part: NDArray[Any] = constraint_accel * -np.minimum(np.maximum(shares, 0), 1)
    return part


class VelocityIncrement:
    """One substep's change to the velocities, or to the spins, of some bodies."""

    def __init__(
        self,
        column: NDArray[Any],
        constraint_accel: NDArray[Any],
        plan: Plan,
        rows: Rows,
        before: NDArray[Any],
        kicked: NDArray[Any],
        pushed: NDArray[np.bool_] | bool = False,
    ) -> None:
        self._column = column
        self._constraint_accel = constraint_accel
        self.rows = rows
        self._kicked = kicked
        self._dt = plan.substep_dt
        if plan.solves == 1:
            column[rows] = kicked
            return
        self._whole, reactions = kicked - before, constraint_accel[rows]
        was_held = reactions != 0
        spread = self._whole * (was_held | (table.constraints[rows] != 0))
        if pushed is not False:
            supported = supported_part(self._whole, reactions * self._dt)
            spread = np.where(pushed & was_held, supported, spread)
        self._ahead = np.zeros_like(spread)  # the increments of bodies in flight
        self._each = spread / plan.solves
        column[rows] = self._held = kicked - self._each * (plan.solves - 1)

    def release_the_free(self) -> None:
        """After the first solve: what it left alone gets the rest of its increment at once."""
        change = np.abs(self._column[self.rows] - self._held)
        free = np.flatnonzero(change <= _UNTOUCHED * np.abs(self._whole))
        self._column[self.rows[free]] = self._kicked[free]
        self._ahead[free] = self._whole[free]
        self._each[free] = 0

    def show_true_velocities(self, elapsed: float) -> None:
        """Before a later solve, so that a bounce in it keeps its energy.

        A body in flight holds v, its velocity of the middle of the substep. With the increment g,
        it truly has w = v + g (t - 1/2) at the share t of the substep. A bounce gives it -w, and so
        it must then hold -w - g (t - 1/2) = -(v - g (1 - 2 t)): the mirror of what is shown here.
        """
        self._held = self._column[self.rows]
        self._column[self.rows] = self._held - self._ahead * (1 - 2 * elapsed)

    def go_on(self) -> None:
        self._column[self.rows] = self._held + self._each

    def keep_only(self, awake: Rows) -> None:
        kept = is_in(self.rows, awake)
        for name in ("rows", "_kicked", "_whole", "_ahead", "_each", "_held"):
            setattr(self, name, getattr(self, name)[kept])

    def end(self, substep: int) -> None:
        """Note what the solver did, as the mean of the step so far."""
        accel = (self._column[self.rows] - self._kicked) * (1 / self._dt)
        if substep:
            accel = (accel + self._constraint_accel[self.rows] * substep) / (substep + 1)
        self._constraint_accel[self.rows] = accel
