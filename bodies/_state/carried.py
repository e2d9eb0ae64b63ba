"""The forces that contacts carry from one solve to the next, kept across a new engine space.

Each is known by its two colliders and by its arm on the smaller body, since the engine's own marks
do not last.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from .._base import checks as check
from .._base.checks import Rows
from .._munk import contact_graph, manifolds, table
from .._munk.layout import Ids
from .._munk.space import Space
from .records import Piece

# The ids of two colliders, the arm, and the force along the normal and across it.
Push: TypeAlias = tuple[int, int, complex, complex]

_HEAVIEST = 1e100  # newtons: any more is on its way to an overflow


def _order(push: Push) -> tuple[float, ...]:
    return push[0], push[1], push[2].real, push[2].imag, push[3].real


class Carried:
    """Reads and writes those of one world."""

    def __init__(self, space: Space[Piece]) -> None:
        self._space = space
        self._loaded: tuple[int, list[Push]] = -1, []  # and the count of solves at that time

    def _places(self, points: Ids, owners: Ids) -> Iterator[tuple[int, tuple[int, int], complex]]:
        """The number, the colliders' ids and the arm of each point whose shapes are still there."""
        ends, pieces = contact_graph.ends_of(owners), self._space.proxies
        sizes = np.where(table.flags[ends] & table.DYNAMIC, table.reach[ends], np.inf)
        columns = (
            *contact_graph.shapes_of(owners),
            *contact_graph.arms_of(points).tolist(),
            *sizes.tolist(),
        )
        for number, (a, b, arm1, arm2, size1, size2) in enumerate(zip(*columns, strict=True)):
            if a in pieces and b in pieces:
                id1, id2 = pieces[a].collider.id, pieces[b].collider.id
                arm = arm1 if (size1, id1) < (size2, id2) else arm2
                yield number, (id1, id2) if id1 < id2 else (id2, id1), arm

    def gather(self) -> list[Push]:
        points, owners = contact_graph.points_of(self._space.all_rows())
        forces = manifolds.forces_both_ways.get(points)
        loaded = (forces.real > 0) & (np.abs(forces) < _HEAVIEST)
        places, values = self._places(points[loaded], owners[loaded]), forces[loaded].tolist()
        return sorted([(*pair, arm, values[i]) for i, pair, arm in places], key=_order)

    def hand_out(self, pushes: list[Push], rows: Rows) -> None:
        """Give each to the nearest point of its pair, among the contacts just found."""
        points, owners = contact_graph.points_of(rows)
        by_pair: dict[tuple[int, int], list[tuple[int, complex]]] = defaultdict(list)
        for number, pair, arm in self._places(points, owners):
            by_pair[pair].append((number, arm))
        forces, misses = [0j] * len(points), [np.inf] * len(points)
        for first, second, arm, force in pushes:
            if places := by_pair.get((first, second)):
                miss, number = min([(abs(other - arm), number) for number, other in places])
                if miss < misses[number]:
                    forces[number], misses[number] = force, miss
        manifolds.forces_both_ways.set(points, forces)

    def dump(self) -> list[Push]:
        """Until a restored world is solved, it saves what it was given."""
        solves, pushes = self._loaded
        return pushes if solves == self._space.solves else self.gather()

    def load(self, saved: list[Any], rows: Rows) -> None:
        def id_of(value: Any) -> int:
            return check.integer("id", value, 1, 2**62)

        def pair_of(value: Any) -> complex:
            return check.vector("a contact's arm or force", value, _HEAVIEST)

        pushes = [(id_of(a), id_of(b), pair_of(arm), pair_of(force)) for a, b, arm, force in saved]
        self.hand_out([push for push in pushes if push[3].real > 0], rows)
        self._loaded = self._space.solves, pushes
