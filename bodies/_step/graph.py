"""The islands of a solve: the awake dynamic bodies, as contacts and joints connect them."""

import numpy as np

from .._base.checks import Rows
from .._munk import constraints, table
from .._munk.layout import Ids, ids_of
from .._munk.space import Awake, Space
from .._state.records import Piece

_LATEST_SPLIT = 16  # solves, for which an island that has come apart may still count as one


def _merge(roots: Rows, ends: Rows) -> Rows:
    """Union-find for all edges at once: hang each root below a lower one, and flatten the trees."""
    while len((ends := ends[:, roots[ends[0]] != roots[ends[1]]])[0]):
        first, second = roots[ends]
        roots[np.maximum(first, second)] = np.minimum(first, second)
        while np.count_nonzero((above := roots[roots]) != roots):
            roots = above
    return roots


class IslandGraph:
    """Nodes are the places of `bodies`, from 1. Node 0 is all that the solver cannot move.

    Edges are the manifolds, and then the constraints. An island has the number of one of its nodes.
    """

    def __init__(self, space: Space[Piece]) -> None:
        self._space = space
        self.start_over()

    def start_over(self) -> None:
        self.awake: Awake | None = None
        self._listed = b""
        self.contacts: Ids = np.empty(0, np.intp)
        self.rows: Ids = self.contacts
        self._row_ends: Rows = np.empty((2, 0), np.intp)

    def update(self) -> bool:
        """Runs in the hook. Return whether anything has changed."""
        space, awake = self._space, self._space.awake()
        listed, contacts = space.listed_constraints(), space.manifolds.ids
        if is_new := awake is not self.awake:
            self.awake, self.bodies = awake, awake.having(table.DYNAMIC)
            table.node[self.bodies] = np.arange(1, len(self.bodies) + 1)
            self._age = _LATEST_SPLIT
        elif self._age:
            self._age += 1
        same_rows = listed == self._listed and not is_new
        if same_rows and contacts is self.contacts and self._age < _LATEST_SPLIT:
            return False
        if self._age >= _LATEST_SPLIT:
            self.of_node, self._age = np.arange(len(self.bodies) + 1), 0
        else:
            self._age = self._age or 1
        if not same_rows:
            self._listed, self.rows = listed, ids_of(listed)
            self._row_ends = table.node[constraints.ends_of(self.rows)]
        self.contacts = contacts
        self.ends = ends = np.concatenate(
            [table.node[space.manifolds.rows()], self._row_ends], axis=1
        )
        self.of_node = _merge(self.of_node, ends[:, ends.all(axis=0)])
        self.of_edge: Rows = self.of_node[np.maximum(ends[0], ends[1])]
        return True
