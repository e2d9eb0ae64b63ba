"""Conveyors. The engine's friction does the carrying, but would let a slow one's load sleep."""

from typing import Any, ClassVar

from .._model.part import Feature, part
from .._model.records import ColliderRecord, Piece
from .._munk import islands, table
from .._munk.arbiters import Arbiter


@part
class Conveyors(Feature):
    """Its users are the colliders whose surface moves."""

    follows = ColliderRecord
    options: ClassVar[dict[str, Any]] = {"surface_velocity": 0j}

    def filter_contact(self, _arbiter: Arbiter, first: Piece, second: Piece) -> bool:
        if first.collider in self.users or second.collider in self.users:
            for row in (first.row, second.row):
                if table.flags.item(row) & table.DYNAMIC:
                    islands.set_rest_time(row, 0)
        return True
