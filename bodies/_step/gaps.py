"""Close the gaps in joints, without adding energy.

A gap closed with real velocity feeds back, and a bridge shakes itself apart. So the engine solves
the joints' rows once more, and its result counts for this move only. The contacts of jointed bodies
take part, or a joint would pull a light foot into the ground.
"""

from functools import cached_property

import numpy as np

from .._base.checks import Rows
from .._engine import constraints, manifolds, table
from .._engine.memory import Ids
from .._engine.second_solver import SecondSolver
from .._engine.space import Space
from .._state.records import Piece
from .._state.settings import Settings
from .joint_rows import FewRows, JointRows

_NEGLIGIBLE = 1e-4  # metres or radians
_NONE: Ids = np.empty(0, np.intp)


class Gaps:
    """Runs between the solve and the move."""

    def __init__(self, space: Space[Piece], settings: Settings) -> None:
        self._space = space
        self._settings = settings

    @cached_property
    def _solver(self) -> SecondSolver:
        return SecondSolver(self._space)

    def close(self, rows: JointRows | FewRows | None) -> float:
        """Add what closes the gaps to the bias velocities. Return the widest, in m or rad."""
        widest = 0.0 if rows is None else rows.widest_gap(self._space.unit)
        if rows is not None and widest > _NEGLIGIBLE:
            self._solve_again(rows)
        return widest

    def _solve_again(self, rows: JointRows | FewRows) -> None:
        """From the whole of the coming move, with no forces. All else is then put back."""
        ids = rows.active.all_ids
        contacts, points, bodies = self._contacts_of(rows.active.movable)
        linvels, angvels = table.linvel[bodies], table.angvel[bodies]
        forces, contact_forces = constraints.force.get(ids), manifolds.forces_both_ways.get(points)
        table.linvel[bodies] = linvels + table.bias[bodies]
        table.angvel[bodies] = angvels + table.angular_bias[bodies]
        constraints.force.set(ids, 0.0)
        if len(points):
            manifolds.forces_both_ways.set(points, 0.0)
            parting = np.maximum(manifolds.separating_bias.get(points), 0)
            manifolds.closing_speed.set(points, manifolds.closing_speed.get(points) - parting)
        self._solver.solve(self._settings.iterations, contacts, rows.close_gaps)
        constraints.force.set(ids, forces)
        manifolds.forces_both_ways.set(points, contact_forces)
        table.bias[bodies] = table.linvel[bodies] - linvels
        table.angular_bias[bodies] = table.angvel[bodies] - angvels
        table.linvel[bodies], table.angvel[bodies] = linvels, angvels

    def _contacts_of(self, bodies: Rows) -> tuple[Ids, Ids, Rows]:
        """The manifolds and points of some sorted bodies, and those bodies with their partners."""
        found = self._space.manifolds
        if not found.any:
            return _NONE, _NONE, bodies
        ends = found.rows()
        mine = bodies.take(bodies.searchsorted(ends), mode="clip") == ends
        chosen = mine[0] | mine[1]
        partners = ends[~mine & chosen]
        partners = partners[table.flags[partners] & table.DYNAMIC != 0]
        points = found.points[chosen.take(found.owners)]
        return found.ids[chosen], points, np.concatenate([bodies, partners])
