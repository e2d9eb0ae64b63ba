"""Bodies that are pressed into a wall: by a heap, a joint, or another wall.

Where contacts and joints ask for more than can be had, the last one solved wins. So after all else,
the engine solves the contacts with walls once more: moving ones, then parked, then fixed. A door
may crush a body, but not through a floor.
"""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from .._base.rows import MANY, RowSet
from .._base.tuning import DEEP, JITTER, PRESSED
from .._model.records import ColliderRecord, Piece
from .._munk import islands, manifolds, table
from .._munk.fields import Ids
from .._munk.second_solver import round_of
from .._munk.space import Space
from .._solver.contacts import Contacts
from .._solver.iterations import Iterations

_ITERATIONS = 4  # enough for the two points of a manifold, and for a corner between two walls


class PressedBodies:
    """Those of the latest solve."""

    def __init__(
        self, space: Space[Piece], contacts: Contacts, iterations: Iterations, cold_starts: RowSet
    ) -> None:
        self._space, self._contacts, self._iterations = space, contacts, iterations
        self._cold_starts = cold_starts
        self.rows: list[int] = []  # so deep in something that even a slow move must be swept
        self.crushed: set[tuple[int, int]] = set()  # a body, and a wall that must sink into it
        # A piece that lies within a solid, and each collider that it must cross to come out.
        self.buried: set[tuple[Piece, ColliderRecord]] = set()
        # The island of each CCD body that lies deeper in another than a sweep would let it.
        self.tangles: dict[int, int] = {}

    def are_tangled(self, row: int, other: int) -> bool:
        """Whether both were put inside one clump, such as a burst's, where no hit can be saved."""
        return self.tangles.get(row, -1) == self.tangles.get(other)

    def solve_walls(self) -> None:
        self.rows, self.crushed, self.tangles = [], set(), {}
        if self._contacts.deep is None:
            return
        (places, depths), graph = self._contacts.deep, self._iterations.graph
        is_wall = graph.contact_ends[0] * graph.contact_ends[1] == 0
        at_wall, awake = is_wall[places], self._space.awake()
        if not (awake.flags & table.CCD or np.count_nonzero(at_wall)):
            return
        if MANY.largest(depths) > PRESSED * awake.thinnest:
            ends = manifolds.ends_of(graph.contacts[places])
            is_pressed = depths > PRESSED * table.thinnest[ends]
            self.rows = ends[is_pressed & (at_wall | (table.flags[ends] & table.CCD != 0))].tolist()
            if awake.flags & table.CCD:
                self._find_tangles(ends, depths, graph.of_contact[places])
            at_wall &= is_pressed[0] | is_pressed[1] | (depths > DEEP * self._space.unit)
        is_chosen = np.zeros(len(graph.of_node), bool)
        is_chosen[graph.of_contact[places[at_wall]]] = True
        is_chosen &= self._iterations.work > 1  # a lone contact was solved last anyway
        if len(ids := graph.contacts[is_chosen[graph.of_contact] & is_wall]):
            self._solve_by_rank(ids)

    def _find_tangles(self, ends: Rows, depths: Floats, island_of: Rows) -> None:
        is_through = (table.flags[ends] & table.CCD != 0) & (depths > table.thinnest[ends])
        places = is_through.all(axis=0).nonzero()[0]
        for rows in ends[:, places].tolist():
            self.tangles.update(zip(rows, island_of[places].tolist(), strict=True))

    def solve_walls_among(self, are_chosen: NDArray[np.bool_]) -> None:
        """Of the contacts, within another pass."""
        first, second = (graph := self._iterations.graph).contact_ends
        self._iterate(graph.contacts[are_chosen & (first * second == 0)])

    def _solve_by_rank(self, ids: Ids) -> None:
        ends = manifolds.ends_of(ids)
        is_fixed = ~(table.flags[ends] & table.KINEMATIC).any(axis=0)
        if is_fixed.all():
            self._iterate(ids)
            return
        is_still = islands.is_static(ends).any(axis=0)
        yielding = []
        for rank in (~is_still, is_still & ~is_fixed):
            if np.count_nonzero(rank):
                self._iterate(ids[rank])
                yielding.append((rank, _parting_speeds(ids[rank], ends[:, rank])))
        self._iterate(ids[is_fixed])
        for rank, before in yielding:
            losses = before - _parting_speeds(ids[rank], ends[:, rank])
            for pair in ends[:, rank][:, losses > JITTER * self._space.unit].T.tolist():
                body, wall = pair if table.flags.item(pair[0]) & table.DYNAMIC else pair[::-1]
                self.crushed.add((body, wall))
                # No force resolves a crush, so the warm start would grow for as long as it lasts.
                self._cold_starts.add(body)

    def _iterate(self, ids: Ids) -> None:
        if len(ids):
            self._iterations.run([round_of(_ITERATIONS, ids, ids[:0])])


def _parting_speeds(ids: Ids, ends: Rows) -> Floats:
    """Of the centres of each manifold's two bodies, along its normal."""
    first, second = table.linvel[ends] + table.bias[ends]
    speeds: Floats = ((second - first) * manifolds.normal.get(ids).conj()).real
    return speeds
