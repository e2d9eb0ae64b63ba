"""Cap the speed that a body's own forces and impulses give it: v <- v min(1, cap / |v|).

A light body may pass most of a force on to what it is joined to or pushes, and then never reach its
cap. So the solver first shares that out. If the body is still too fast, some of the excess that it
came with is taken back, and its island is iterated again. A contact or a joint may still push it
faster.
"""

import math
from typing import Any, ClassVar

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._base.plan import Plan
from .._model.marks import Marks
from .._model.part import Feature, part
from .._model.records import BodyRecord
from .._munk import islands, table
from .._solver.iterations import Iterations

_CLOSE = 1e-3  # of its cap: a body this much too slow is not worth another pass


@part
class MaxSpeed(Feature):
    """Its users are the bodies that have a cap."""

    plan: Plan
    marks: Marks
    iterations: Iterations

    follows = BodyRecord
    options: ClassVar[dict[str, Any]] = {"max_speed": math.inf}

    def start_over(self) -> None:
        self._capped: tuple[Rows, Floats] | None = None  # by rising row
        self._over: tuple[Rows, Floats, Floats] | None = None  # rows, caps and excesses

    def follow(self, body: Any) -> None:
        if body in self.users or body.max_speed < math.inf:
            self._capped = None
            self.use(body, is_capped := body.max_speed < math.inf and not body.removed)
            if is_capped and body.body_type == "dynamic":
                self.marks.mark_forced(body.row)

    def _too_fast(self, rows: Rows, linvels: Vectors) -> tuple[Rows, Floats, Floats]:
        """The places, the caps and the speeds of those that are."""
        if self._capped is None:
            pairs = [*sorted((body.row, body.max_speed) for body in self.users), (2**62, math.inf)]
            self._capped = np.array([row for row, _ in pairs]), np.array([cap for _, cap in pairs])
        places, speeds = self._capped[0].searchsorted(rows), np.abs(linvels)
        caps = self._capped[1][places]
        over = ((speeds > caps) & (self._capped[0][places] == rows)).nonzero()[0]
        return over, caps[over], speeds[over]

    def _burdens(self, rows: Rows) -> Floats:
        """The mass of each body's island over its own, as a power of two to hide any rounding."""
        graph = self.iterations.graph
        totals = np.bincount(graph.of_node[1:], table.mass[graph.bodies])
        ratios = totals[graph.of_node[table.node[rows]]] / table.mass[rows]
        burdens: Floats = np.exp2(np.ceil(np.log2(ratios) - 1e-9))
        return burdens

    def begin_step(self, _dt: float) -> None:
        """Before any bounce is worked out. An impulse on a jointed body is first shared out."""
        rows = self.space.awake().having(table.FORCED)
        rows = rows[table.constraints[rows] == 0]
        over, caps, speeds = self._too_fast(rows, table.linvel[rows])
        table.linvel[rows[over]] *= caps / speeds

    def modify_velocities(self, rows: Rows, linvels: Vectors) -> None:
        """Cut each to the most that its island and its supports could take from it."""
        over, caps, speeds = self._too_fast(rows, linvels)
        if len(rows := rows[over]):
            # However slowly one goes at its cap, it is not at rest.
            going = (np.abs(table.linvel[rows]) > caps / 2) & (table.inv_mass[rows] > 0)
            islands.restart_timers(rows, going)
            is_held = (table.constraints[rows] != 0) | table.touches(rows)
            borne = 2 * np.abs(table.constraint_accel[rows]) * self.plan.substep_dt
            most = np.where(is_held, caps * self._burdens(rows) + borne, caps)
            linvels[over] *= np.minimum(most / speeds, 1)

    def warm_start(self) -> None:
        rows = self.space.awake().having(table.FORCED)
        over, caps, speeds = self._too_fast(rows, table.linvel[rows])
        self._over = (rows[over], caps, speeds - caps) if len(over) else None

    def finish_solve(self) -> None:
        """Take back what would do if each island were rigid. Then interpolate, if it is not."""
        if self._over is None:
            return
        rows, caps, excesses = self._over
        before = np.abs(table.linvel[rows])
        if not len(over := (before > caps).nonzero()[0]):
            return
        rows, caps, before = rows[over], caps[over], before[over]
        taken = np.minimum(excesses[over], (before - caps) * self._burdens(rows))
        kicks = table.linvel[rows] * (taken / before)
        headings = table.linvel[rows] / before
        self._kick(rows, -kicks)
        after = (table.linvel[rows] * headings.conj()).real
        if len(slow := (after < caps * (1 - _CLOSE)).nonzero()[0]):
            shares = (caps * (1 - _CLOSE / 2) - after)[slow] / (before - after)[slow]
            self._kick(rows[slow], kicks[slow] * shares)

    def _kick(self, rows: Rows, kicks: Vectors) -> None:
        table.linvel[rows] += kicks
        iterations = self.iterations
        iterations.run(iterations.rounds_of(iterations.graph.of_node[table.node[rows]]))
