"""Which awake bodies are linked by contacts and joints. The engine keeps that only for sleepers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from . import constraints, table
from .fields import Ids, ids_of
from .space import Awake, Space

_LATEST_SPLIT = 32  # solves, for which an island that has come apart may still count as one


def merge(roots: Rows, ends: Rows) -> Rows:
    """Union-find for all edges at once: hang each root below a lower one, and flatten the trees."""
    ends = ends.compress(ends[0] * ends[1], axis=1)
    while len((ends := ends.compress(roots[ends[0]] != roots[ends[1]], axis=1))[0]):
        first, second = roots[ends]
        roots[np.maximum(first, second)] = np.minimum(first, second)
        while np.count_nonzero((above := roots[roots]) != roots):
            roots = above
    return roots


class IslandGraph:
    """Nodes are the places of `bodies`, from 1. Node 0 is all that the solver cannot move.

    Edges are the manifolds in `contacts` and the constraints in `rows`, with their nodes in
    `contact_ends` and `row_ends`. An island has the number of one of its nodes.
    """

    def __init__(self, space: Space[Any]) -> None:
        self._space = space
        self.awake: Awake | None = None
        self.listed = b"", 0  # the constraints, and how many there ever were
        self.contacts: Ids = np.empty(0, np.intp)
        self._age = 0  # solves since the first change that may have split an island

    def prune(self, masses: Floats, may_go: NDArray[np.bool_]) -> dict[int, float]:
        """Take off leaves for as long as any may go. Give each the greatest mass of its branch."""
        count, ends = len(masses), np.concatenate([self.contact_ends, self.row_ends], axis=1)
        nodes, others = ends.ravel(), ends[::-1].ravel()
        degrees = np.bincount(nodes, None, count)
        if not (leaves := (may_go & (degrees == 1)).nonzero()[0].tolist()):
            return {}
        # The sum of a node's neighbours is its parent, once it has no other.
        sums = np.bincount(nodes, others, count).astype(np.intp).tolist()
        left, loads = degrees.tolist(), masses.tolist()
        pruned: list[int] = []
        while leaves:  # a whole layer at once, so that the nodes' numbers have no say
            pruned += leaves
            layer = [(sums[leaf], leaf, loads[leaf]) for leaf in leaves if left[leaf]]
            for parent, leaf, load in layer:
                sums[parent] -= leaf
                left[parent] -= 1
                loads[parent] = max(loads[parent], load)
            parents = dict.fromkeys(parent for parent, _, _ in layer).keys() - leaves
            leaves = [each for each in parents if left[each] <= 1 and may_go[each]]
        return {leaf: loads[leaf] for leaf in pruned}

    def update(self) -> bool:
        """Runs in the hook. Return whether the islands are new, and not just their edges."""
        space, awake = self._space, self._space.awake()
        listed, contacts = (space.listed_constraints(), space.constraints_made), space.manifolds.ids
        if is_new := awake is not self.awake:
            self.awake, self.bodies = awake, awake.having(table.DYNAMIC)
            table.node[self.bodies] = np.arange(1, len(self.bodies) + 1)
        if is_new or listed != self.listed:
            is_new, self.listed, self.rows = True, listed, ids_of(listed[0])
            self.row_ends: Rows = table.node[constraints.ends_of(self.rows)]
        if self._age or contacts is not self.contacts:
            self._age += 1
        if is_new or contacts is not self.contacts:
            self.contacts, self.contact_ends = contacts, table.node[space.manifolds.rows()]
        elif self._age < _LATEST_SPLIT:
            return False
        if is_new or self._age >= _LATEST_SPLIT:
            ends = np.concatenate([self.contact_ends, self.row_ends], axis=1)
            self.of_node, self._age = merge(np.arange(len(self.bodies) + 1), ends), 0
        else:
            first, second = self.of_node[self.contact_ends]
            if not np.count_nonzero((first - second) * first * second):
                self.of_contact: Rows = np.maximum(first, second)
                return False
            self.of_node = merge(self.of_node, self.contact_ends)
        self.of_contact = self.of_node[np.maximum(*self.contact_ends)]
        self.of_row: Rows = self.of_node[np.maximum(*self.row_ends)]
        return True
