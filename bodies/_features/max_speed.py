"""Cap the speed of a body, after its forces and before the solve: v <- v min(1, cap / |v|)."""

import math
from typing import Any, ClassVar

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._core.feature import Feature
from .._core.records import BodyRecord
from .._munk import islands, table


class MaxSpeed(Feature):
    """Its users are the bodies that have a cap."""

    follows = BodyRecord
    options: ClassVar[dict[str, Any]] = {"max_speed": math.inf}

    def start_over(self) -> None:
        self._caps: tuple[Rows, Floats] | None = None  # by rising row, with one past the last

    def follow(self, body: Any) -> None:
        if body in self.users or body.max_speed < math.inf:
            self._caps = None
            self.use(body, is_capped := body.max_speed < math.inf and not body.removed)
            if is_capped and body.body_type == "dynamic":
                self.sim.edits.mark_forced(body.row)

    def modify_velocities(self, rows: Rows, linvels: Vectors) -> None:
        if self._caps is None:
            pairs = [*sorted((body.row, body.max_speed) for body in self.users), (2**62, math.inf)]
            self._caps = np.array([row for row, _ in pairs]), np.array([cap for _, cap in pairs])
        places, speeds = self._caps[0].searchsorted(rows), np.abs(linvels)
        caps = self._caps[1][places]
        if len(over := ((speeds > caps) & (self._caps[0][places] == rows)).nonzero()[0]):
            rows, caps = rows[over], caps[over]
            # However slowly one goes at its cap, it is not at rest.
            going = (np.abs(table.linvel[rows]) > caps / 2) & (table.inv_mass[rows] > 0)
            islands.restart_timers(rows, going)
            linvels[over] *= caps / speeds[over]
