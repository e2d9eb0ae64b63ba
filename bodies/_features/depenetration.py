"""Part bodies that lie deep in each other, as those made at one spawn point do.

The engine's search for a normal starts along the line between two centres. Where there is no such
line it finds 0, and its next search starts where that one ended; between balls it takes (1, 0),
which lines them all up. So the two are moved a hair apart, and their search is begun anew.

Overlaps add up along a heap, so the push out of them could carry a body through a wall in one move.
It is therefore limited, and the contacts with what cannot yield are then solved once more, last.
"""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows
from .._core.feature import Feature
from .._core.records import ColliderRecord
from .._munk import islands, manifolds, table
from .._munk.second_solver import round_of

_NUDGE = 1e-6  # metres
_GOLDEN_ANGLE = 2.4  # radians from one nudge to the next, so that no two are alike
_LONGEST_PUSH = 0.25  # in one solve, of the thickness of an island's thickest body
_ITERATIONS = 4  # enough for the two points of a manifold, and for a corner between two walls
_OUTWARD = 0.3  # the mean cosine from which pushes count as leading away from their island's middle


def _is_swelling(rows: Rows, island_of: Rows) -> NDArray[np.bool_]:
    """Whether each body's island is still being pushed apart. One that is jammed may sleep."""
    centers, middles = table.center[rows], np.zeros(len(rows) + 1, complex)
    np.add.at(middles, island_of, centers / np.bincount(island_of)[island_of])
    products = table.bias[rows] * (centers - middles[island_of]).conj()
    outward = np.bincount(island_of, products.real - _OUTWARD * np.abs(products))
    swelling: NDArray[np.bool_] = outward[island_of] > 0
    return swelling


class Depenetration(Feature):
    """Looks at a solve whose list of contacts is new, and goes on for as long as it has to act."""

    follows = ColliderRecord

    def start_over(self) -> None:
        self._sound: object = None  # the latest list that needed nothing

    def follow(self, _collider: ColliderRecord) -> None:
        self.use(self, len(self.sim.contents.colliders) > 1)

    def after_solve(self) -> None:
        if (ids := self.space.manifolds.ids) is not self._sound and len(ids):
            is_limited = self._limit_pushes()
            self._sound = None if self._part_concentric(is_limited) or is_limited else ids

    def _limit_pushes(self) -> bool:
        graph = self.sim.iterations.graph
        rows, island_of = graph.bodies, graph.of_node[1:]
        ways = np.abs(table.bias[rows]) * (self.space.dt / _LONGEST_PUSH)
        if not np.count_nonzero(ways > table.thickness[rows]):
            return False
        thickest = np.zeros(len(graph.of_node))
        np.maximum.at(thickest, island_of, np.minimum(table.thickness[rows], table.reach[rows]))
        limits = thickest[island_of]
        if not len(over := ((ways > limits) & (limits > 0)).nonzero()[0]):
            return False
        for column in (table.bias, table.angular_bias):
            column[rows[over]] *= limits[over] / ways[over]
        on_ground = graph.contact_ends[0] * graph.contact_ends[1] == 0
        contacts = graph.contacts[on_ground & np.isin(graph.of_contact, island_of[over])]
        self.sim.iterations.run([round_of(_ITERATIONS, contacts, contacts[:0])])
        islands.restart_timers(rows, (ways > limits) & _is_swelling(rows, island_of))
        return True

    def _part_concentric(self, is_deep: bool) -> bool:
        found = self.space.manifolds
        normals = manifolds.normal.get(found.ids)
        if np.count_nonzero(normals) == len(normals) and not is_deep:
            return False
        ends = found.rows()
        lost = (normals == 0) | (normals == 1) & np.equal(*table.center[ends])
        sides, places = (lost & (table.flags[ends] & table.DYNAMIC != 0)).nonzero()
        rows, speed = ends[sides, places], _NUDGE * self.space.unit / self.space.dt
        np.add.at(
            table.bias, rows, (2 * sides - 1) * speed * np.exp(places * _GOLDEN_ANGLE * 1j + 1j)
        )
        owned = map(self.sim.contents.pieces_of, dict.fromkeys(rows.tolist()))
        self.space.trees.refile([piece for pieces in owned for piece in pieces])
        return len(rows) > 0
