"""Whether bodies touch anything, without listing what.

A contact of the latest solve was within the engine's margins. If nothing has been edited since, and
its bodies have hardly moved, it is within the slop still. Geometry settles the rest.
"""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows
from .._base.limits import MARGIN, SLOP
from .._geometry.pairs import boxes_along
from .._joints.links import Links
from .._munk import contact_graph, table
from .._munk.broadphase import Index
from .._munk.space import Space
from .contacts import Contacts
from .contents import Contents
from .edits import Edits
from .records import Piece

_LEEWAY = (SLOP - 2 * MARGIN) * 0.999


class Touching:
    """Answers as `Contacts.of_body` would."""

    def __init__(
        self,
        links: Links,
        index: Index[Piece],
        contents: Contents,
        contacts: Contacts,
        edits: Edits,
    ) -> None:
        self._space: Space[Piece] = links.space
        self._links = links
        self._index = index
        self._contents = contents
        self._contacts = contacts
        self._edits = edits
        self._solved_after = -1  # so many edits

    def edit_count(self) -> int:
        moves = self._edits.teleports + self._index.updates
        return self._contents.revision + self._links.revision + moves

    def begin_step(self) -> None:
        self._solved_after = self.edit_count()

    def of_row(self, row: int) -> bool:
        other = self._solved_after == self.edit_count() and contact_graph.partner_of(row)
        if other and table.lag(row) + table.lag(other) <= _LEEWAY * self._space.unit:
            return True
        return self._contacts.any_of_body(self._contents.by_row[row])

    def of_rows(self, rows: Rows) -> NDArray[np.bool_]:
        touching = np.zeros(len(rows), bool)
        if self._solved_after == self.edit_count():
            ends = np.array([rows, contact_graph.partners_of(rows)])
            spins = np.abs(table.angle[ends] - table.indexed_angle[ends]) * table.spin_radius[ends]
            lags = np.abs(table.center[ends] - table.indexed_center[ends]) + spins
            touching = (ends[1] != 0) & (lags[0] + lags[1] <= _LEEWAY * self._space.unit)
        unsure = np.flatnonzero(~touching)
        rows, by_row = rows[unsure], self._contents.by_row
        reaches = table.reach[rows] + self._space.slop + self._contents.widest_halo
        boxes = boxes_along(table.center[rows], np.zeros(len(rows), complex), reaches)
        fixed = np.flatnonzero(table.flags[rows] & table.FIXED)  # their reach is not measured
        for number in {*self._index.in_each(boxes, rows), *fixed.tolist()}:
            touching[unsure[number]] = self._contacts.any_of_body(by_row[rows.item(number)])
        return touching
