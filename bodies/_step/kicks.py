"""Share a substep's gravity and forces among its solves.

A substep is one step of semi-implicit Euler: a body gains all its velocity first, and then moves.
A body in flight does just that, so it never notices the solves. But stacks and chains need a steady
load, so a body that was held in the last substep gets its kick in equal parts.

A force that was set for this step follows its poses, and would add energy if it came late. So of
such a body's kick only the part that its contacts and joints bear is spread. The rest comes first.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows
from .plan import Plan

_TINY = 1e-300  # stands for zero where we divide
_UNTOUCHED = 1e-9  # of its kick: a body that the solver changed by less is not held by anything


def borne_part(kicks: NDArray[Any], borne: NDArray[Any]) -> NDArray[Any]:
    """The part of each kick that a reaction of `borne` opposes, and could cancel."""
    shares = -(kicks * borne.conj()).real / ((borne * borne.conj()).real + _TINY)
    part: NDArray[Any] = borne * -np.minimum(np.maximum(shares, 0), 1)
    return part


class Kick:
    """One substep's change to the velocities, or to the spins, of some bodies."""

    def __init__(
        self,
        column: NDArray[Any],
        borne: NDArray[Any],
        rows: Rows,
        before: NDArray[Any],
        kicked: NDArray[Any],
        plan: Plan,
        pushed: NDArray[np.bool_] | bool = False,
    ) -> None:
        self._column = column
        self._borne = borne
        self.rows = rows
        self._kicked = kicked
        self._dt = plan.substep_dt
        if plan.solves == 1:
            column[rows] = kicked
            return
        self._whole, reactions = kicked - before, borne[rows]
        spread = self._whole * (reactions != 0)
        if pushed is not False:
            spread = np.where(pushed, borne_part(self._whole, reactions * self._dt), spread)
        self._ahead = np.zeros_like(spread)  # the kicks of bodies in flight
        self._each = spread / plan.solves
        column[rows] = self._held = kicked - self._each * (plan.solves - 1)

    def release_the_free(self) -> None:
        """After the first solve: what it left alone gets the rest of its kick at once."""
        change = np.abs(self._column[self.rows] - self._held)
        free = np.flatnonzero(change <= _UNTOUCHED * np.abs(self._whole))
        self._column[self.rows[free]] = self._kicked[free]
        self._ahead[free] = self._whole[free]
        self._each[free] = 0

    def show_true_velocities(self, elapsed: float) -> None:
        """Before a later solve, so that a bounce in it keeps its energy.

        A body in flight holds its velocity of the middle of the substep. So that is what it must
        hold after a bounce, however far from the middle the bounce comes.
        """
        self._held = self._column[self.rows]
        self._column[self.rows] = self._held - self._ahead * (1 - 2 * elapsed)

    def go_on(self) -> None:
        self._column[self.rows] = self._held + self._each

    def keep_only(self, awake: Rows) -> None:
        kept = np.isin(self.rows, awake)
        for name in ("rows", "_kicked", "_whole", "_ahead", "_each", "_held"):
            setattr(self, name, getattr(self, name)[kept])

    def end(self, substep: int) -> None:
        """Note what the solver did, as the mean of the step so far."""
        borne = (self._column[self.rows] - self._kicked) * (1 / self._dt)
        if substep:
            borne = (borne + self._borne[self.rows] * substep) / (substep + 1)
        self._borne[self.rows] = borne
