"""The links that the engine is solving, sorted into batches that last until they change."""

from collections.abc import Container, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import limits
from .._base.checks import Rows
from .._base.rows import MANY, ONE, Selection
from .._munk import table
from .._munk.layout import ids_of
from .batch import Batch
from .friction import Frictions
from .jacobians import AxisLinks, Pins
from .links import SOFT, Axis, Links, Role, read_tags
from .springs import Springs
from .stiffness import GeometricStiffness
from .winches import Winches

_SOFT_ROWS = sum(1 << role for role in SOFT)


class ActiveLinks:
    """Links come in the order of their rows, so that no sum depends on which slots they got."""

    def __init__(self, links: Links, listed: bytes) -> None:
        self.key = listed, links.revision
        slots, roles, ids, self.force_ids = read_tags(ids_of(listed))  # axis locks too
        self.slots: Rows = np.fromiter(dict.fromkeys(slots[slots != 0].tolist()), np.intp)
        self.batches: list[Batch] = []
        self.winches: list[Winches] = []
        self.springs: dict[Batch, Springs] = {}
        if not len(self.slots):
            return
        entries, place_of = links.table[self.slots], np.full(len(links.table), len(self.slots))
        place_of[self.slots] = np.arange(len(self.slots))
        self.ids = np.zeros((len(self.slots) + 1, len(Role)), np.intp)  # by place and role
        self.ids[place_of[slots], roles] = ids
        self.ends = entries["ends"].T
        self.bodies, body_of = np.unique(self.ends.ravel(), return_inverse=True)
        body_of = body_of.reshape(2, -1)
        self.stiffness = GeometricStiffness(links, self.slots, self.bodies, body_of)
        if np.count_nonzero(sprung := entries["rows"] & _SOFT_ROWS != 0):
            movable = table.inv_mass[self.bodies] > 0
            springs = np.bincount(body_of[:, sprung].ravel(), None, len(movable)) * movable
            peers = springs[body_of].max(axis=0, initial=1)
            chained = (movable & (np.bincount(body_of.ravel()) > 1))[body_of].any(axis=0)
        for rows, axis, places in _alike(entries):
            ops = ONE if type(places) is int else MANY
            own = {role: ops.get(self.ids[:, role], places) for role in _roles_in(rows)}
            self.batches.append(
                batch := _class_for(own, axis)(links, ops.get(self.slots, places), own)
            )
            if isinstance(batch, Winches):
                self.winches.append(batch)
            self.stiffness.watch(batch, places)
            if rows & _SOFT_ROWS:
                self.springs[batch] = Springs(
                    batch, ops.get(peers, places), ops.get(chained, places)
                )


def _class_for(roles: Container[Role], axis: int) -> type[Batch]:
    if Role.PIN in roles:
        return Frictions if axis == Axis.NONE else Pins
    return Winches if axis == Axis.ANCHORS and Role.LOWER in roles else AxisLinks


@cache
def _roles_in(rows: int) -> list[Role]:
    return [role for role in Role if rows >> role & 1]


def _alike(entries: NDArray[Any]) -> Iterator[tuple[int, int, Selection]]:
    """The roles, the axis and the places of each batch. A few links are quicker one by one."""
    groups: dict[tuple[int, ...], list[int]] = {}
    columns = (entries[name].tolist() for name in ("rows", "axis_kind", "free", "driven"))
    for place, key in enumerate(zip(*columns, strict=True)):
        groups.setdefault(key, []).append(place)
    for key, places in groups.items():
        for each in places if len(places) <= limits.FEW else [np.array(places)]:
            yield key[0], key[1], each
