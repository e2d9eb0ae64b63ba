"""Machines, and how large an error each can bear. A machine is a set of bodies linked by joints.

An error in a chain's joint only stretches it by as much. In a *structure*, which has several welds
or closed loops, bending magnifies it by about the square of their count. A machine that *swings
freely*, with no drive and few contacts, shows even a tiny error in the end, as a drift of its
energy.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows, Vectors
from .._base.rows import Values, is_in
from .._base.tuning import JOINT_GAP, STRUCTURE_ERROR, STRUCTURE_GAP, STRUCTURE_TORN_GAP, TORN_GAP
from .._munk import table
from .._munk.island_graph import merge
from .._solver.iterations import Iterations
from .exact import MOST_ROWS
from .links import SOFT, Axis, Role
from .skyline import ALWAYS_FITS


class Care(IntEnum):
    """How exactly a machine is solved."""

    NONE = 0  # it is too large, or a mere chain in a large pile
    PLAIN = 1
    SWINGING = 2  # freely, with a few contacts
    FREE = 3  # with none
    NEW = 4  # its forces must be right at once


# For each level of care, the most metres that a solve may leave undone in a joint before its forces
# are corrected, and by which its arc may change before it is aimed again.
_ERRORS = np.array([np.inf, 4e-3, 4e-3, 2e-5, 1e-7])
_CHANGES = np.array([np.inf, 1e-3, 2e-8, 2e-8, 2e-8])
_FEW_PARTS = 2  # for which iterations find the forces at once
_FEW_CONTACTS = 4  # with more, an island loses energy to them anyway


def _has(entries: NDArray[np.void], *roles: Role) -> NDArray[np.bool_]:
    truths: NDArray[np.bool_] = entries["rows"] & sum(1 << role for role in roles) != 0
    return truths


class Machines:
    """Those of the awake links. Each public array has a value for each link."""

    def __init__(self, entries: NDArray[np.void], bodies: Rows, body_of: Rows, unit: float) -> None:
        is_dynamic = table.flags[bodies] & table.DYNAMIC != 0
        nodes, self._count = (body_of + 1) * is_dynamic[body_of], len(bodies) + 1
        of_node = merge(np.arange(self._count), nodes)
        self._bodies, self._of_body = bodies[is_dynamic], of_node[1:][is_dynamic]
        self._of_link, self._unit = of_node[nodes.max(axis=0)], unit
        self._movers, total = entries["mover"], self._total

        is_pin = _has(entries, Role.PIN) & ~entries["grip"].any(axis=1)
        holds = is_pin | _has(entries, Role.LOCK_ACROSS, Role.LOCK_ALONG, Role.UPPER)
        is_anchor = nodes.min(axis=0) == 0
        is_anchored = total(is_anchor | (entries["axis_kind"] == Axis.PULLEY)) > 0
        welds = total(holds & _has(entries, Role.LOCK_ANGLE) & ~is_anchor)
        parts = np.bincount(self._of_body, None, self._count)[self._of_link]
        loops = np.maximum(total(holds) - parts + ~is_anchored, 0)
        locks = sum(_has(entries, Role(coordinate)) for coordinate in range(3))
        rows = total(np.maximum(2 * _has(entries, Role.PIN) + locks, 1))
        drives = total(_has(entries, Role.MOTOR, Role.SERVO))

        self._fits, self.always_fit = rows <= MOST_ROWS, rows + drives <= ALWAYS_FITS
        self._shares = np.where(self._fits, 1 / np.maximum(welds + loops, 1) ** 2, 1)
        self.gaps = np.minimum(self._shares * STRUCTURE_GAP, JOINT_GAP)  # over the unit
        self.torn_gaps = np.minimum(self._shares * STRUCTURE_TORN_GAP, TORN_GAP)
        self.is_structure = self.gaps < JOINT_GAP
        self._may_be_new = holds & (parts > _FEW_PARTS)
        self.has_many_parts = bool(self._may_be_new.any())
        self.may_swing = self._fits & (drives == 0)
        is_moved = (table.flags[bodies] & table.KINEMATIC != 0)[body_of].any(axis=0)
        is_passive = total(is_moved | _has(entries, *SOFT)) == 0
        self._is_pendulum = self.may_swing & is_anchored & is_passive

    def _total(self, values: NDArray[np.generic]) -> Floats:
        """The sum over each link's machine."""
        sums: Floats = np.bincount(self._of_link, values, self._count)[self._of_link].astype(float)
        return sums

    def are_new(self, loads: Vectors) -> NDArray[np.bool_]:
        """Whether each link's machine has a joint that has borne nothing yet."""
        return self._total(self._may_be_new & (loads == 0)) > 0

    def care(self, iterations: Iterations, disturbed: Rows, is_new: Values) -> Rows:
        """For each link. The energy of `disturbed` bodies changes anyway."""
        graph = iterations.graph
        islands = graph.of_node[table.node[self._movers]]
        contacts = np.bincount(graph.of_contact, None, len(graph.of_node))[islands]
        swings = self.may_swing & (contacts <= _FEW_CONTACTS)
        if len(disturbed):
            machines = self._of_body[is_in(self._bodies, disturbed)]
            swings &= np.bincount(machines, None, self._count)[self._of_link] == 0
        is_solved = self._fits & (self.is_structure | ~iterations.is_large[islands])
        levels: Rows = np.where(swings, Care.SWINGING + (contacts == 0), is_solved)
        return levels if is_new is False else np.where(is_new & is_solved, Care.NEW, levels)

    def tolerances(self, care: Rows) -> tuple[Floats, Floats, Floats]:
        """For each link's error, for the change of its arc, and for both in the position pass."""
        unit = np.where(care == Care.NONE, np.inf, self._unit)
        most = self._shares * STRUCTURE_ERROR
        errors, changes = np.minimum(_ERRORS[care], most), np.minimum(_CHANGES[care], most)
        return errors * unit, changes * unit, self.torn_gaps * unit

    def bodies_of(self, places: Rows) -> Rows:
        """The dynamic ones in the machines of some links."""
        is_chosen = np.zeros(self._count, bool)
        is_chosen[self._of_link[places]] = True
        bodies: Rows = self._bodies[is_chosen[self._of_body]]
        return bodies

    def pendulums(self) -> tuple[Rows, Rows]:
        """The bodies, and their machines, of those that swing by gravity alone."""
        is_chosen = np.zeros(self._count, bool)
        is_chosen[self._of_link[self._is_pendulum]] = True
        is_chosen[self._of_body[table.touches(self._bodies)]] = False
        places = is_chosen[self._of_body]
        return self._bodies[places], self._of_body[places]
