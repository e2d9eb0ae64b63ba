"""Part bodies that lie deep in each other, as those made on one spawn point or crushed do.

The engine's search for a normal starts along the line between two centres. Where there is no such
line it finds 0, and its next search starts where that one ended; between balls it takes (1, 0),
which lines them all up. So the two are moved a hair apart, and their search is begun anew.

Overlaps add up along a heap, so the push out of them would scatter it in one move. It is therefore
limited.
"""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from .._model.part import Follower, part
from .._model.records import ColliderRecord
from .._model.registry import Contents
from .._munk import islands, manifolds, table
from .._munk.island_graph import IslandGraph
from .contacts import Contacts
from .iterations import Iterations

_NUDGE = 1e-6  # metres
_GOLDEN_ANGLE = 2.4  # radians from one nudge to the next, so that no two are alike
_LONGEST_PUSH = 0.25  # in one solve, of the thickness of an island's thickest body
_OUTWARD = 0.3  # the mean cosine from which pushes count as leading away from their island's middle


def _limit_pushes(rows: Rows, island_of: Rows, ways: Floats) -> Rows:
    """Return the places of those whose way was more than their island's greatest thickness."""
    thickest = np.zeros(len(rows) + 1)
    np.maximum.at(thickest, island_of, np.minimum(table.thickness[rows], table.reach[rows]))
    limits = thickest[island_of]
    over = ((ways > limits) & (limits > 0)).nonzero()[0]
    for column in (table.bias, table.angular_bias):
        column[rows[over]] *= limits[over] / ways[over]
    return over


def _is_swelling(rows: Rows, island_of: Rows) -> NDArray[np.bool_]:
    """Whether each body's island is still being pushed apart. One that is jammed may sleep."""
    centers, middles = table.center[rows], np.zeros(len(rows) + 1, complex)
    np.add.at(middles, island_of, centers / np.bincount(island_of)[island_of])
    products = table.bias[rows] * (centers - middles[island_of]).conj()
    outward = np.bincount(island_of, products.real - _OUTWARD * np.abs(products))
    swelling: NDArray[np.bool_] = outward[island_of] > 0
    return swelling


@part
class Depenetration(Follower):
    """Acts on the islands that have a deep overlap, and looks over each new list of contacts."""

    contents: Contents
    iterations: Iterations
    contacts: Contacts

    follows = ColliderRecord

    def start_over(self) -> None:
        self.limited: Rows | None = None  # the places of the bodies whose pushes were
        self._sound: object = None  # the latest list in which all had a normal

    def follow(self, _collider: ColliderRecord) -> None:
        self.use(self, len(self.contents.colliders) > 1)

    def limit_pushes(self) -> None:
        if not (found := self.space.manifolds).any:
            return
        is_limited = False
        if self.contacts.deep is not None and len(found.ids) > 1:
            is_limited = self._slow_down(self.iterations.graph)
        if is_limited or found.ids is not self._sound:
            self._sound = None if self._part_concentric(is_limited) else found.ids

    def _slow_down(self, graph: IslandGraph) -> bool:
        """Return whether any push was limited."""
        rows, island_of = graph.bodies, graph.of_node[1:]
        ways = np.abs(table.bias[rows]) * (self.space.dt / _LONGEST_PUSH)
        if not np.count_nonzero(ways > table.thickness[rows]):
            return False
        if len(over := _limit_pushes(rows, island_of, ways)):
            self.limited = over
        return len(over) > 0

    def keep_swelling_heaps_awake(self) -> None:
        """By now walls have had their say."""
        if (over := self.limited) is not None:
            self.limited, graph = None, self.iterations.graph
            is_swelling = _is_swelling(graph.bodies, graph.of_node[1:])
            islands.restart_timers(graph.bodies[over], is_swelling[over])

    def _part_concentric(self, are_deep: bool) -> bool:
        found = self.space.manifolds
        normals = manifolds.normal.get(found.ids)
        if np.count_nonzero(normals) == len(normals) and not are_deep:
            return False
        ends = found.rows()
        lost = (normals == 0) | (normals == 1) & np.equal(*table.center[ends])
        sides, places = (lost & (table.flags[ends] & table.DYNAMIC != 0)).nonzero()
        rows, speed = ends[sides, places], _NUDGE * self.space.unit / self.space.dt
        headings = np.exp(places * _GOLDEN_ANGLE * 1j + 1j)
        np.add.at(table.bias, rows, (2 * sides - 1) * speed * headings)
        owned = map(self.contents.pieces_of, dict.fromkeys(rows.tolist()))
        self.space.trees.refile([piece for pieces in owned for piece in pieces])
        return len(rows) > 0
