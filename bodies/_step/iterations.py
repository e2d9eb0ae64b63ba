"""How many iterations each island gets. They run in C, so they are spent before further solves.

Gauss-Seidel hands a load on by one constraint at a time, and a light body passes on only its own
share of a heavy one's. So an island of masses m needs about sum(m) * sum(1 / m) iterations: n² for
a column of n, and R for a load of R times its prop. It gets that many, as far as its budget goes.

The engine gives all islands the count that the least needy one wants. The others then go on alone.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from .._base.limits import MAX_ITERATIONS
from .._engine import table
from .._engine.second_solver import SecondSolver
from .._engine.space import Space
from .._state.records import Piece
from .._state.settings import Settings
from .graph import IslandGraph
from .margins import Points

_THOROUGH = 2  # times the estimate
# Work is counted in iterations of one joint row.
_CONTACT_WORK = 2  # of a manifold
_BUDGET = 20_000  # for one island in one solve
_FOR_A_BOUNCE = 64  # it starts cold, and what it leaves undone changes the energy for good
_CALM_SPEED = 1e-4  # m/s: contacts that all close more slowly have converged
_PATIENCE = 0.5  # seconds for which they must have


class Iterations:
    """Chooses in the hook, and has the engine finish after the solve."""

    def __init__(self, space: Space[Piece], settings: Settings) -> None:
        self._space = space
        self._settings = settings
        self.graph = IslandGraph(space)
        self._least = self._shared = self._most = 0
        self._now = 0.0
        self._counts: Floats = np.empty(0)

    @cached_property
    def _solver(self) -> SecondSolver:
        return SecondSolver(self._space)

    def choose(self, points: Points | None, bounces: Rows | None) -> None:
        graph, least = self.graph, self._settings.iterations
        is_new = graph.awake is not self._space.awake()
        earlier = self._latest_counts() if is_new else None
        if graph.update() or least != self._least:
            if is_new:
                self._now, self._stirred = 0.0, np.zeros(len(graph.of_node))
            self._least = least
            self._needs = self._estimate()
            self._is_costly = bool((self._needs - least) @ self.work > _BUDGET)
        counts = self._needs
        if self._is_costly and points is not None:
            counts = np.where(self._are_restless(points), counts, least)
        if earlier is not None:  # the warm start may still hold a load that has been taken off
            counts = self._at_least(counts, graph.of_node[1:], earlier)
        if bounces is not None:
            counts = self._at_least(counts, graph.of_edge[bounces], _FOR_A_BOUNCE)
        if counts is not self._counts:
            self._schedule(counts)
        self._now += self._space.dt
        self._space.set_iterations(self._shared)

    def _estimate(self) -> Floats:
        graph, count = self.graph, len(self.graph.of_node)
        islands, contacts = graph.of_node[1:], len(graph.contacts)
        self.work = np.bincount(graph.of_edge[:contacts], None, count) * _CONTACT_WORK
        self.work += np.bincount(graph.of_edge[contacts:], None, count)
        masses = np.bincount(islands, table.mass[graph.bodies], count)
        needs = masses * np.bincount(islands, table.inv_mass[graph.bodies], count) * _THOROUGH
        return self._affordable(needs)

    def _affordable(self, counts: Floats) -> Floats:
        """Powers of two make few groups, and hide the rounding of sums."""
        counts = np.fmin(counts, _BUDGET / self.work) * (self.work > 0)
        rounded: Floats = np.maximum(np.exp2(np.rint(np.log2(counts))), self._least)
        return rounded

    def _at_least(self, counts: Floats, islands: Rows, wanted: Floats | int) -> Floats:
        more = np.zeros(len(counts))
        np.maximum.at(more, islands, wanted)
        return np.maximum(counts, self._affordable(more * (more > self._least)))

    def _latest_counts(self) -> Floats | None:
        """For the bodies that are awake now, if any had more than the least in the latest solve."""
        if self.graph.awake is None or self._most == self._least:
            return None
        rows = self._space.awake().having(table.DYNAMIC)
        nodes = table.node[rows].clip(0, len(self.graph.bodies))
        is_known = np.append(0, self.graph.bodies)[nodes] == rows
        counts: Floats = self._needs[self.graph.of_node[nodes]] * is_known
        return counts

    def _are_restless(self, points: Points) -> NDArray[np.bool_]:
        """Whether each island has joints, or lately had a contact that had not converged."""
        graph, owners = self.graph, self._space.manifolds.owners
        closing = (points.speeds < -_CALM_SPEED * self._space.unit) & (points.gaps < 0)
        self._stirred[graph.ends[:, owners[closing]]] = self._now
        self._stirred[graph.ends[:, len(graph.contacts) :]] = self._now
        restless = np.zeros(len(graph.of_node), bool)
        restless[graph.of_node[self._stirred > self._now - _PATIENCE]] = True
        return restless

    def _schedule(self, counts: Floats) -> None:
        self._counts, self._most = counts, int(counts.max())
        self._shared = int(counts.min(initial=self._most, where=self.work > 0))

    def finish(self) -> None:
        """After the solve: go on with the islands that need more than all got."""
        if self._shared < self._most:
            self._iterate(self._counts[self.graph.of_edge], self._shared)

    def repeat_for(self, edges: Rows) -> None:
        """Iterate the islands of some edges once more."""
        graph = self.graph
        chosen = np.zeros(len(graph.of_node), bool)
        chosen[graph.of_edge[edges]] = True
        self.repeat(chosen[graph.of_edge], MAX_ITERATIONS)

    def repeat(self, edges: NDArray[np.bool_], most: int) -> None:
        """Iterate these edges once more."""
        self._iterate(np.minimum(self._counts[self.graph.of_edge], most) * edges, 0)

    def of_bodies(self, rows: Rows) -> Floats:
        counts: Floats = self._counts[self.graph.of_node[table.node[rows]]]
        return counts

    def _iterate(self, counts: Floats, done: int) -> None:
        """Bring each edge from `done` iterations to its count."""
        graph = self.graph
        while np.count_nonzero(going := counts > done):
            until = int(counts[going].min())
            contacts, rows = going[: len(graph.contacts)], going[len(graph.contacts) :]
            self._solver.iterate(until - done, graph.contacts[contacts], graph.rows[rows])
            done = until
