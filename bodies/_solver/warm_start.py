"""The forces that contacts carry from one solve to the next, kept across a new engine space.

Each is known by its two colliders and by its arm on the smaller body, since the engine's own
marks do not last.
"""

from typing import Any, NamedTuple

import numpy as np

from .._base import checks as check
from .._base.checks import Rows, Vectors
from .._geometry.pairs import least_of_each, ranges
from .._model.part import Part, part
from .._munk import contact_graph, manifolds, table
from .._munk.fields import Ids

_HEAVIEST = 1e100  # newtons: any more is on its way to an overflow


class Pushes(NamedTuple):
    """One for each point of contact."""

    firsts: Rows  # the lower of the two colliders' ids; 0 if one has gone
    seconds: Rows
    arms: Vectors
    forces: Vectors  # along the normal and across it

    def take(self, places: Any) -> "Pushes":
        return Pushes(*[column[places] for column in self])

    @property
    def pairs(self) -> Vectors:
        """Numbers that sort as the pairs of ids do."""
        return self.firsts + 1j * self.seconds


@part
class WarmStartCache(Part):
    """Reads and writes those of one world."""

    def set_up(self) -> None:
        self._loaded: tuple[int, list[Any]] = -1, []  # and the count of solves at that time

    def _read(self, points: Ids, owners: Ids) -> Pushes:
        ends, pieces = manifolds.ends_of(owners), self.space.proxies
        shapes, places = contact_graph.shapes_of(owners)
        ids = [pieces[shape].collider.id if shape in pieces else 0 for shape in shapes]
        id1, id2 = np.array(ids, np.intp)[places]
        size1, size2 = np.where(table.flags[ends] & table.DYNAMIC, table.reach[ends], np.inf)
        is_first = (size1 < size2) | (size1 == size2) & (id1 < id2)
        arm1, arm2 = manifolds.arms_of(points)
        arms = np.where(is_first, arm1, arm2)
        forces = manifolds.forces_both_ways.get(points)
        return Pushes(np.minimum(id1, id2), np.maximum(id1, id2), arms, forces)

    def gather(self) -> Pushes:
        firsts, _, _, forces = found = self._read(*contact_graph.points_of(self.space.all_rows()))
        found = found.take((firsts > 0) & (forces.real > 0) & (np.abs(forces) < _HEAVIEST))
        return found.take(np.lexsort((found.forces.real, found.arms, found.seconds, found.firsts)))

    def hand_out(self, pushes: Pushes, points: Ids, owners: Ids) -> None:
        """Give each to the nearest point of its pair, among the contacts just found."""
        found, wanted = self._read(points, owners), pushes.pairs
        order = (pairs := found.pairs).argsort(kind="stable")
        spans = (pairs.searchsorted(wanted, side, order) for side in ("left", "right"))
        nearest, misses = np.full(len(wanted), len(points)), np.zeros(len(wanted))
        for push, place in ranges(*spans):
            distances = np.abs(found.arms[order[place]] - pushes.arms[push])
            best = least_of_each(push, distances)
            nearest[push[best]], misses[push[best]] = order[place[best]], distances[best]
        forces, best = np.zeros(len(points) + 1, complex), least_of_each(nearest, misses)
        forces[nearest[best]] = pushes.forces[best]
        manifolds.forces_both_ways.set(points, forces[:-1])

    def dump(self) -> list[Any]:
        """Until a restored world is solved, it saves what it was given."""
        solves, given = self._loaded
        if solves == self.space.solves:
            return given
        return list(zip(*[column.tolist() for column in self.gather()], strict=True))

    def load(self, saved: list[Any], rows: Rows) -> None:
        def id_of(value: Any) -> int:
            return check.integer("id", value, 1, 2**62)

        def pair_of(value: Any) -> complex:
            return check.vector("a contact's arm or force", value, _HEAVIEST)

        given = [(id_of(a), id_of(b), pair_of(arm), pair_of(force)) for a, b, arm, force in saved]
        columns = np.array(given, "i8, i8, c16, c16")
        pushes = Pushes(*[columns[name] for name in columns.dtype.names or ()])
        self.hand_out(pushes.take(pushes.forces.real > 0), *contact_graph.points_of(rows))
        self._loaded = self.space.solves, given
