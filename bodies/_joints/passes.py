"""Further passes of the engine over the islands that have joints, within one solve."""

from functools import cached_property

import numpy as np

from .._base.checks import Rows
from .._base.tuning import PASS_ITERATIONS, PASS_WORK
from .._munk import table
from .._munk.second_solver import Round
from .._solver.iterations import Iterations
from .links import Role, roles_of


class JointedIslands:
    """Those of some bodies. They hold for as long as the `key` of the iterations does."""

    def __init__(self, iterations: Iterations, bodies: Rows) -> None:
        self._iterations, self.key, graph = iterations, iterations.key, iterations.graph
        is_jointed = np.zeros(len(graph.of_node), bool)
        is_jointed[graph.of_node[table.node[bodies]]] = True
        is_jointed[0] = False
        self.bodies: Rows = graph.bodies[is_jointed[graph.of_node[1:]]]
        self.has_contact = is_jointed[graph.of_contact]  # for each of the graph's
        self._islands = is_jointed.nonzero()[0]
        affordable = PASS_WORK / iterations.work[self._islands]
        self._most = iterations.rounded(np.maximum(affordable, PASS_ITERATIONS))

    @cached_property
    def rounds(self) -> list[Round]:
        return self._iterations.rounds_of(self._islands, self._most)

    @cached_property
    def rounds_without_motors(self) -> list[Round]:
        rows = roles_of(self._iterations.graph.rows) != Role.MOTOR
        return self._iterations.rounds_of(self._islands, self._most, rows)


class Passes:
    """Keeps the jointed islands from one solve to the next."""

    def __init__(self, iterations: Iterations) -> None:
        self.iterations = iterations
        self._kept: JointedIslands | None = None

    def islands(self, bodies: Rows) -> JointedIslands:
        if self._kept is None or self._kept.key is not self.iterations.key:
            self._kept = JointedIslands(self.iterations, bodies)
        return self._kept
