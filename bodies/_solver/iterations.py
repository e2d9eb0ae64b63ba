"""How many iterations each island gets. They run in C, so they are spent before further solves.

Gauss-Seidel hands a load on by one constraint at a time, and a light body passes on only its own
share of a heavy one's. Of n bodies, let f stand on the ground, and let the spread of their masses
be s = mean(m) * mean(1 / m). They then need about

    2 s (n / f)² + 4 (s - 1) n

iterations: the square of the pile's height, and a few times the ratio of a load to its props.
A light branch, such as a tail, bears only itself. Its bodies count against its greatest mass.
As far as joints hold the island, the height counts only once: their forces are corrected anyway.

The engine gives all islands the count that the least needy one wants. The others then go on alone.
"""

from functools import cached_property

import numpy as np

from .._base.checks import Floats, Rows
from .._base.limits import MAX_ITERATIONS
from .._base.rows import Selection, Values, read
from .._base.tuning import (
    BOUNCE_ITERATIONS,
    FREE_WORK,
    ISLAND_WORK,
    LARGE_ISLAND,
    LIGHT_BRANCH_RATIO,
)
from .._model.part import Part, part
from .._model.settings import Settings
from .._munk import manifolds, table
from .._munk.island_graph import IslandGraph
from .._munk.second_solver import Round, SecondSolver, round_of


@part
class Iterations(Part):
    """Chooses in the hook, and has the engine finish after the solve."""

    settings: Settings

    def start_over(self) -> None:
        self.graph = IslandGraph(self.space)
        self._least = self._shared = self.most = 0
        self.any_large = False
        self._pruned: Rows | None = None  # the contacts, if they left any light branch
        self._counts: Floats = np.empty(0)
        self._of_bodies: Floats = np.empty(0)  # the needs of their islands
        self._scheduled: Rows | None = None
        self._rest: list[Round] = []  # after those that all islands share

    @cached_property
    def _solver(self) -> SecondSolver:
        return SecondSolver(self.space)

    def survey(self) -> None:
        """Find the islands, and what they need."""
        graph, least = self.graph, self.settings.iterations
        is_new = graph.awake is not self.space.awake()
        earlier = self._latest_counts() if is_new else None
        is_changed = graph.update() or least != self._least
        if is_changed or (self._pruned is not None and self._pruned is not graph.contacts):
            self._least = least
            self._needs = self._estimate()
            if self._pruned is not None and not is_new:
                earlier = self._of_bodies
            self._of_bodies = self._needs[graph.of_node[1:]]
        self._wanted = self._needs
        if earlier is not None:  # the warm start may still hold a load that has been taken off
            self._wanted = self._at_least(self._needs, graph.of_node[1:], earlier)

    def choose(self, bounces: Rows | None) -> None:
        graph, counts = self.graph, self._wanted
        if bounces is not None:
            counts = self._at_least(counts, graph.of_contact[bounces], BOUNCE_ITERATIONS)
        if counts is not self._counts or graph.of_contact is not self._scheduled:
            self._schedule(counts)
        self.space.set_iterations(self._shared)

    def _estimate(self) -> Floats:
        """A lone manifold or constraint has no load to hand on, so its island keeps the least."""
        graph, count = self.graph, len(self.graph.of_node)
        self.contacts = np.bincount(graph.of_contact, None, count)
        self.work = self.contacts + np.bincount(graph.of_row, None, count)
        self.is_large = self.contacts > LARGE_ISLAND
        self.any_large = bool(np.count_nonzero(self.is_large))
        counts, self._pruned = np.full(count, float(self._least)), None
        if not len(used := (self.work > 1).nonzero()[0]):
            return counts
        work, contacts = self.work[used], self.contacts[used]
        sizes, spreads = self._weigh(used)
        depths = sizes / np.maximum(self._count_feet()[used], 1)
        stacked = np.maximum(depths * contacts / work, 1)
        needs = 2 * spreads * depths * stacked + 4 * (spreads - 1) * sizes
        cheap = np.minimum(spreads * sizes**2, FREE_WORK / work)
        counts[used] = own = self._affordable(np.fmax(needs, cheap), work)
        self.is_starved = self.is_large.copy()
        self.is_starved[used] &= needs > 2 * own
        return counts

    def _weigh(self, used: Rows) -> tuple[Rows, Floats]:
        """The count of bodies in each of these islands, and the spread of their masses."""
        graph, count = self.graph, len(self.work)
        nodes = (self.work[graph.of_node[1:]] > 1).nonzero()[0] + 1
        islands, masses = graph.of_node[nodes], np.zeros(count)
        masses[nodes] = own = table.mass[rows := graph.bodies[nodes - 1]]
        sizes = np.bincount(islands, None, count)
        ratios = np.bincount(islands, own, count)[islands] / sizes[islands] * table.inv_mass[rows]
        if np.count_nonzero(light := ratios > LIGHT_BRANCH_RATIO):
            may_go = np.zeros(count, bool)
            may_go[nodes] = light & (self.contacts[islands] <= LARGE_ISLAND)
            if np.count_nonzero(may_go) and (loads := graph.prune(masses, may_go)):
                places, self._pruned = nodes.searchsorted(list(loads)), graph.contacts
                ratios[places] = list(loads.values()) / own[places]
        return sizes[used], np.maximum(np.bincount(islands, ratios, count)[used] / sizes[used], 1)

    def _count_feet(self) -> Rows:
        """The bodies of each island that stand on the ground."""
        graph, gravity = self.graph, self.settings.gravity
        first, second = graph.contact_ends
        grounded = (first * second == 0).nonzero()[0]
        slopes = (manifolds.normal.get(graph.contacts[grounded]) * gravity.conjugate()).real
        is_foot = np.zeros(len(graph.of_node), bool)
        is_foot[(first + second)[grounded[np.abs(slopes) > abs(gravity) / 2]]] = True
        return np.bincount(graph.of_node[is_foot], None, len(is_foot))

    def _affordable(self, counts: Floats | int, work: Rows) -> Floats:
        return self.rounded(np.minimum(counts, ISLAND_WORK / work))

    def rounded(self, counts: Floats) -> Floats:
        """Powers of two make few groups, and hide the rounding of sums."""
        rounded: Floats = np.fmax(np.exp2(np.rint(np.log2(counts))), self._least)
        return rounded

    def _at_least(self, counts: Floats, islands: Rows, wanted: Floats | int) -> Floats:
        counts = counts.copy()
        np.maximum.at(counts, islands, self._affordable(wanted, self.work[islands]))
        return counts

    def _latest_counts(self) -> Floats | None:
        """For the bodies that are awake now, if any had more than the least in the latest solve."""
        if self.graph.awake is None or self.most == self._least:
            return None
        rows = self.space.awake().having(table.DYNAMIC)
        nodes = table.node[rows].clip(0, len(self.graph.bodies))
        is_known = np.append(0, self.graph.bodies)[nodes] == rows
        counts: Floats = self._needs[self.graph.of_node[nodes]] * is_known
        return counts

    def _schedule(self, counts: Floats) -> None:
        if counts is not self._counts:
            used = counts[(self.work > 0) | (counts > self._least)]
            self._counts, self._tiers = counts, sorted(set(used.tolist())) or [self._least]
            self._shared, self.most = int(self._tiers[0]), int(self._tiers[-1])
        self._scheduled, self.key = self.graph.of_contact, object()
        self._rest = self._rounds(counts, self._shared, self._tiers[1:], True)

    def finish(self) -> None:
        """After the solve: go on with the islands that need more than all got."""
        if self._rest:
            self.run(self._rest)

    def rounds_of(
        self, islands: Rows, most: Floats | int = MAX_ITERATIONS, rows: Values = True
    ) -> list[Round]:
        """To iterate some islands, and chosen `rows`, once more. They hold while `key` does."""
        counts = np.zeros(len(self._counts))
        counts[islands] = own = np.minimum(self._counts[islands], most)
        return self._rounds(counts, 0, sorted(set(own.tolist())), rows)

    def run(self, rounds: list[Round]) -> None:
        for each in rounds:
            self._solver.iterate(each)

    def in_large_islands(self, rows: Selection) -> Values:
        """As of the latest solve."""
        if not self.any_large or self.graph.awake is not self.space.awake():
            return False
        return read(self.is_large, read(self.graph.of_node, read(table.node, rows)))

    def of_bodies(self, rows: Selection) -> Values:
        return read(self._counts, read(self.graph.of_node, read(table.node, rows)))

    def _rounds(self, counts: Floats, done: float, tiers: list[float], rows: Values) -> list[Round]:
        """Those that bring each island from `done` iterations to its count, one of `tiers`."""
        graph, rounds = self.graph, []
        for until in tiers:
            going = counts > done
            contacts = graph.contacts[going[graph.of_contact]]
            chosen = graph.rows[going[graph.of_row] & rows]
            rounds.append(round_of(int(until - done), contacts, chosen))
            done = until
        return rounds
