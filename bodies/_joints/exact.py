"""Correct the joints' forces with one linear solve, where iterations have not found them.

Gauss-Seidel needs about n⁴ iterations to carry a load along a structure of n parts that bends. But
after a few it has found which rows are at work: which limits and contacts bear a load, and which
motors and frictions are not at their most. `System` then gives the forces that bring those rows to
their targets. The contacts that a machine rests on take part as its supports.

A row whose force would leave its bounds is held there, and the rest are solved again. What is found
is only a better start: the engine goes on from it, and alone decides on every contact and limit.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from .._model.records import Piece
from .._munk import manifolds, table
from .._munk.fields import Ids
from .._munk.island_graph import IslandGraph
from .._munk.solver_rows import ConstraintRows, SolverRows, contact_rows, joined
from .._munk.space import Space
from .batch import TINY
from .links import DAMPERS, UNILATERAL, Role, roles_of
from .skyline import ALWAYS_FITS
from .system import System

MOST_ROWS = 768  # in the system of one island
_RETRIES = 3  # with more rows held at their bounds
_TRUSTED = 0.05  # metres or radians by which one correction of the position pass may move a body
_ROUNDING = 1e-9  # of a bound: a force this near is at it


class ExactForces:
    """For the constraints that are awake, until they change."""

    def __init__(self, space: Space[Piece], ids: Ids) -> None:
        self._space, self._ids = space, ids
        self._system: tuple[object, System] | None = None  # and what it was made for

    @cached_property
    def _rows(self) -> ConstraintRows:
        roles = roles_of(self._ids)
        kinds = UNILATERAL, (Role.PIN,), DAMPERS
        return ConstraintRows(self._ids, *[np.isin(roles, each) for each in kinds])

    def correct(self, graph: IslandGraph, bodies: Rows, with_motors: bool) -> None:
        """In the islands of these jointed bodies. Motors rest in the position pass."""
        rows, island_of, frictions = self._at_work(graph, bodies, with_motors)
        if not len(island_of):
            return
        key = self._space.solves, rows.force_ids.tobytes()
        if self._system is None or self._system[0] != key:
            self._system = key, System(rows, island_of)
        system = self._system[1]
        errors = system.errors(rows.targets)
        changes = _within_bounds(system, rows, errors, frictions)
        # Go only as far as lowers ½ λ K λ - λ · error, as each iteration does. That adds no energy.
        gains = np.bincount(island_of, changes * errors)
        costs = np.bincount(island_of, changes * system.response(changes))
        shares = np.fmin(gains / (costs + TINY), 1)[island_of]
        changes = np.where(
            (gains > 0)[island_of] & (costs < np.inf)[island_of], changes * shares, 0
        )
        if not with_motors:
            changes *= self._trusted_shares(system, changes)
        system.apply(changes)
        rows.add_forces(changes)

    def _trusted_shares(self, system: System, changes: Floats) -> Floats:
        """For each row, by its island.

        A chain that is nearly straight would close a small gap by a large turn, where J no longer
        holds. So the position pass goes only a little way at a time.
        """
        linear, angular = system.kicks(changes)
        moves = np.maximum(np.abs(linear) / self._space.unit, np.abs(angular)).max(axis=0)
        longest = np.full(system.island_of.max() + 1, _TRUSTED)
        np.maximum.at(longest, system.island_of, moves * self._space.dt)
        shares: Floats = _TRUSTED / longest[system.island_of]
        return shares

    def _at_work(
        self, graph: IslandGraph, bodies: Rows, with_motors: bool
    ) -> tuple[SolverRows, Rows, "_Frictions"]:
        """The rows, their islands, and those among them that are a contact's friction.

        An island that has too many keeps only the joints of these bodies and their contacts with
        walls, and failing that, none.
        """
        count = len(graph.of_node)
        is_needy, is_chosen = np.zeros(count, bool), np.zeros(count, bool)
        is_needy[table.node[bodies]] = is_chosen[graph.of_node[table.node[bodies]]] = True
        is_wanted = is_chosen[graph.of_row]
        if not with_motors:
            is_wanted &= roles_of(self._ids) != Role.MOTOR
        rows = self._rows.read(is_wanted[self._rows.owners].nonzero()[0], self._space.dt)
        joint_rows, grips = len(rows.forces), np.empty(0)
        if len(points := self._supports(graph, is_chosen)):
            found = self._space.manifolds
            supports, grips = contact_rows(found.points[points], found.owner_ids[points])
            rows = joined(rows, supports)

        margins = np.abs(rows.forces) * _ROUNDING
        works = (rows.forces - margins > rows.lows) & (rows.forces + margins < rows.highs)
        works &= rows.softness < np.inf
        nodes = table.node[rows.ends]
        island_of = graph.of_node[nodes.max(axis=0)]
        if np.count_nonzero(works) > ALWAYS_FITS:
            is_own = is_needy[nodes[0]] | is_needy[nodes[1]]
            is_own[joint_rows:] &= nodes[:, joint_rows:].min(axis=0) == 0
            works &= is_own | (np.bincount(island_of, works) <= MOST_ROWS)[island_of]
            works &= (np.bincount(island_of, works) <= MOST_ROWS)[island_of]
        place_of, first = works.cumsum() - 1, joint_rows + len(grips)
        sticking = works[first:].nonzero()[0]
        frictions = place_of[first + sticking], place_of[joint_rows + sticking], grips[sticking]
        places = works.nonzero()[0]
        return rows.take(places), island_of[places], frictions

    def _supports(self, graph: IslandGraph, is_chosen: NDArray[np.bool_]) -> Rows:
        """The places of the loaded points on jointed bodies, in the chosen islands."""
        found = self._space.manifolds
        if not found.any:
            return np.empty(0, np.intp)
        is_jointed = np.zeros(len(is_chosen), bool)
        is_jointed[graph.row_ends] = True
        is_jointed[0] = False
        first, second = is_jointed[graph.contact_ends]
        is_loaded = manifolds.force.get(found.points) > 0
        return np.flatnonzero(
            ((first | second) & is_chosen[graph.of_contact])[found.owners] & is_loaded
        )


_Frictions = tuple[Rows, Rows, Floats]  # their places, those of their normals, and the coefficients


def _within_bounds(
    system: System, rows: SolverRows, errors: Floats, frictions: _Frictions
) -> Floats:
    """The changes of force that undo the errors, as far as each row's bounds allow."""
    lows, highs, (across, normals, grips) = rows.lows.copy(), rows.highs.copy(), frictions
    is_free, allowed, left = np.ones(len(errors), bool), rows.forces, errors
    for retries in range(_RETRIES, -1, -1):
        wanted = allowed + system.solve(left, is_free)
        highs[across] = grips * np.maximum(wanted[normals], 0)
        lows[across] = -highs[across]
        allowed = np.minimum(np.maximum(wanted, lows), highs)
        if not np.count_nonzero(is_bounded := allowed != wanted):
            break
        is_free = is_free & ~is_bounded
        if retries == 1:  # the last solve must be one that no bound can spoil
            is_free &= np.isinf(lows) & np.isinf(highs)
        left = errors - system.response(allowed - rows.forces)
    changes: Floats = allowed - rows.forces
    return changes
