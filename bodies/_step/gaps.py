"""Close the gaps in joints, without adding energy.

A gap closed with real velocity feeds back, and a bridge shakes itself apart. So the engine solves
the joints' rows once more, in a space of their own, and its result counts for this move only.
"""

from typing import Any

import numpy as np

from .._engine import constraints, table
from .._engine.active_links import ActiveLinks
from .._engine.links import ANGLE
from .._engine.space import Space
from .._state.records import Piece
from .._state.settings import Settings
from .joint_rows import JointRows

_NEGLIGIBLE = 1e-4  # metres or radians
_SHARE = 0.5  # of a gap that one solve closes
_LONGEST_WAY = 0.5  # metres or radians in one solve


class Gaps:
    """Runs between the solve and the move."""

    def __init__(self, space: Space[Piece], settings: Settings) -> None:
        self._space = space
        self._settings = settings
        self._own_space: Space[Any] | None = None
        self._job: tuple[JointRows, Any] | None = None

    def close(self, rows: JointRows | None) -> float:
        """Add what closes the gaps to the bias velocities. Return the widest, in m or rad."""
        if rows is None or not len(rows.active.ids):
            return 0.0
        active = rows.active
        errors = np.abs(rows.errors()) / np.where(active.coordinates == ANGLE, 1, self._space.unit)
        widest = float(errors.max())
        if widest > _NEGLIGIBLE:
            by_link = np.zeros(len(active.slots))
            np.maximum.at(by_link, active.link_of, errors)
            self._job = rows, np.minimum(_SHARE, _LONGEST_WAY / by_link)
            self._solve_again(active)
        return widest

    def _solve_again(self, active: ActiveLinks) -> None:
        bodies = active.ends[table.flags[active.ends] & table.DYNAMIC != 0]
        linvels, angvels = table.linvel[bodies], table.angvel[bodies]
        forces = constraints.force.get(active.all_ids)
        table.linvel[bodies] = linvels + table.bias[bodies]
        table.angvel[bodies] = angvels + table.angular_bias[bodies]
        constraints.force.set(active.all_ids, 0.0)
        if self._own_space is None:
            self._own_space = Space(1.0)
            self._own_space.set_hook(self._prepare)
        self._own_space.solve_constraints_of(self._space, self._settings.iterations)
        constraints.force.set(active.all_ids, forces)
        table.bias[bodies] = table.linvel[bodies] - linvels
        table.angular_bias[bodies] = table.angvel[bodies] - angvels
        table.linvel[bodies], table.angvel[bodies] = linvels, angvels

    def _prepare(self) -> None:
        if self._job is not None:
            rows, shares = self._job
            rows.close_gaps(shares)
