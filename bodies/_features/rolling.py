"""Rolling resistance: a torque against the relative spin of two bodies in contact.

    |torque| <= max(c1, c2) max(r1, r2) N

for the coefficients c, the radii r of the two pieces, and the normal force N of the solve just
made. The engine goes on with that solve, with one more row for each such contact. So the torque can
hold a ball on a gentle slope, and nothing is carried to the next solve.
"""

from typing import Any, ClassVar

import numpy as np

from .._base.plan import Plan
from .._joints.batch import Jacobian
from .._model.part import Feature, part
from .._model.records import ColliderRecord
from .._model.settings import Settings
from .._munk import constraints, contact_graph, table
from .._munk.second_solver import round_of
from .._solver.iterations import Iterations


@part
class RollingResistance(Feature):
    """Its users are the colliders that have any."""

    plan: Plan
    settings: Settings
    iterations: Iterations

    follows = ColliderRecord
    options: ClassVar[dict[str, Any]] = {"rolling_resistance": 0.0}

    def start_over(self) -> None:
        self._key: object = None  # of the contacts and islands that `_find` saw

    def after_solve(self) -> None:
        found, iterations = self.space.manifolds, self.iterations
        if not found.any:
            return
        if self._key is not iterations.key:
            self._key = iterations.key
            self._find()
        if not len(self._places):
            return
        ids, zeros = self._rows.ids, np.zeros(len(self._places), complex)
        masses = 0.0, *table.solver_inv_inertia[self._rows.ends]
        spin = Jacobian(0.0, (zeros, 1.0, 1.0, 0.0), masses, 0j)
        spin.write(ids, spin.direction, 0.0)
        torques = found.forces()[self._places] * self._levers * self.plan.share
        constraints.max_force.set(ids, torques / self.space.dt)
        constraints.force.set(ids, 0.0)
        iterations.run([self._round])

    def _find(self) -> None:
        """The contacts that resist, and all that has to be solved along with them."""
        found, graph, pieces = self.space.manifolds, self.iterations.graph, self.space.proxies
        shapes, ends = contact_graph.shapes_of(found.ids)
        own: Any = list(map(pieces.__getitem__, shapes))
        coefficients = np.array([piece.collider.rolling_resistance for piece in own])
        radii = np.array([piece.local.radius for piece in own])
        levers = coefficients[ends].max(axis=0) * radii[ends].max(axis=0)
        self._places = places = levers.nonzero()[0]
        self._levers, self._rows = levers[places], constraints.LooseRows(found.rows()[:, places])
        chosen = np.zeros(len(graph.of_node), bool)
        chosen[graph.of_contact[places]] = True
        rows = np.concatenate([self._rows.ids, graph.rows[chosen[graph.of_row]]])
        contacts = graph.contacts[chosen[graph.of_contact]]
        self._round = round_of(self.settings.iterations, contacts, rows)
