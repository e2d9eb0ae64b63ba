"""How many iterations each island gets. They run in C, so they are spent before further solves.

Gauss-Seidel hands a load on by one constraint at a time, and a light body passes on only its own
share of a heavy one's. Of n bodies, let f stand on the ground, and let the spread of their masses
be s = mean(m) * mean(1 / m). They then need about

    2 s (n / f)² + 4 (s - 1) n

iterations: the square of the pile's height, and a few times the ratio of a load to its props.

The engine gives all islands the count that the least needy one wants. The others then go on alone.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from .._base.limits import MAX_ITERATIONS
from .._munk import manifolds, table
from .._munk.islands import IslandGraph
from .._munk.space import SecondSolver
from .feature import Part

# Work is counted in iterations of one joint row.
_CONTACT_WORK = 2  # of a manifold
_BUDGET = 16_000  # for one island in one solve
_FOR_A_BOUNCE = 64  # it starts cold, and what it leaves undone changes the energy for good
_CHEAP = 1_500  # which any island may spend, in case its load runs sideways
_LARGE = 64  # in one iteration: a smaller island never needs more solves for its contacts


class Iterations(Part):
    """Chooses in the hook, and has the engine finish after the solve."""

    def start_over(self) -> None:
        self.graph = IslandGraph(self.space)
        self._least = self._shared = self._most = 0
        self._counts: Floats = np.empty(0)

    @cached_property
    def _solver(self) -> SecondSolver:
        return SecondSolver(self.space)

    def choose(self, bounces: Rows | None) -> None:
        graph, least = self.graph, self.sim.settings.iterations
        is_new = graph.awake is not self.space.awake()
        earlier = self._latest_counts() if is_new else None
        if graph.update() or least != self._least:
            self._least = least
            self._needs = self._estimate()
        counts = self._needs
        if earlier is not None:  # the warm start may still hold a load that has been taken off
            counts = self._at_least(counts, graph.of_node[1:], earlier)
        if bounces is not None:
            counts = self._at_least(counts, graph.of_edge[bounces], _FOR_A_BOUNCE)
        if counts is not self._counts:
            self._schedule(counts)
        self.space.set_iterations(self._shared)

    def _estimate(self) -> Floats:
        graph, count = self.graph, len(self.graph.of_node)
        islands, contacts = graph.of_node[1:], len(graph.contacts)
        self.work = np.bincount(graph.of_edge[:contacts], None, count) * _CONTACT_WORK
        self.work += np.bincount(graph.of_edge[contacts:], None, count)
        sizes = np.bincount(islands, None, count)
        masses: Floats = np.bincount(islands, table.mass[graph.bodies], count).astype(float)
        spreads = masses * np.bincount(islands, table.inv_mass[graph.bodies], count) / sizes**2
        depths = sizes / np.maximum(self._count_feet(), 1)
        needs = 2 * spreads * depths**2 + 4 * (spreads - 1) * sizes
        cheap = np.fmin(spreads * sizes**2, _CHEAP / self.work)
        self.is_large = self.work > _LARGE
        return self._affordable(np.fmax(needs, cheap))

    def _count_feet(self) -> Rows:
        """The bodies of each island that stand on the ground."""
        graph, gravity = self.graph, self.sim.settings.gravity
        first, second = graph.ends[:, : len(graph.contacts)]
        grounded = np.flatnonzero(first * second == 0)
        slopes = (manifolds.normal.get(graph.contacts[grounded]) * gravity.conjugate()).real
        is_foot = np.zeros(len(graph.of_node), bool)
        is_foot[(first + second)[grounded[np.abs(slopes) > abs(gravity) / 2]]] = True
        return np.bincount(graph.of_node[is_foot], None, len(is_foot))

    def _affordable(self, counts: Floats) -> Floats:
        """Powers of two make few groups, and hide the rounding of sums."""
        counts = np.where(self.work, np.fmin(counts, _BUDGET / self.work), 0)
        rounded: Floats = np.fmax(np.exp2(np.rint(np.log2(counts))), self._least)
        return rounded

    def _at_least(self, counts: Floats, islands: Rows, wanted: Floats | int) -> Floats:
        more = np.zeros(len(counts))
        np.maximum.at(more, islands, wanted)
        return np.maximum(counts, self._affordable(more * (more > self._least)))

    def _latest_counts(self) -> Floats | None:
        """For the bodies that are awake now, if any had more than the least in the latest solve."""
        if self.graph.awake is None or self._most == self._least:
            return None
        rows = self.space.awake().having(table.DYNAMIC)
        nodes = table.node[rows].clip(0, len(self.graph.bodies))
        is_known = np.append(0, self.graph.bodies)[nodes] == rows
        counts: Floats = self._needs[self.graph.of_node[nodes]] * is_known
        return counts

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
