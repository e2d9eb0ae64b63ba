"""The links that are awake, sorted into batches."""

from collections.abc import Container, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import limits
from .._base.checks import Rows
from .._base.rows import MANY, ONE, Selection
from .._munk import table
from .._munk.fields import ids_of
from .._solver.predict import Edited, Gain, Velocities
from .batch import Batch
from .checks import Checks
from .exact import ExactForces
from .jacobians import AxisLinks, Frictions, Pins
from .links import SOFT, Axis, Links, Role, read_tags
from .machines import Machines
from .outlook import Outlook
from .pulleys import Pulleys
from .springs import Springs
from .stiffness import GeometricStiffness
from .winches import Winches

_SOFT_ROWS = sum(1 << role for role in SOFT)


class ActiveLinks:
    """The links that the engine is solving, sorted into batches that last until they change.

    They come in the order of their rows, so that no sum depends on which slots they got.
    """

    def __init__(self, links: Links, listed: bytes) -> None:
        self.key, self._links = (listed, links.revision), links
        self._ringing: tuple[object, bool] = None, False  # and what that was found for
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
        self.machines = machines = Machines(entries, self.bodies, body_of, links.space.unit)
        self.exact = ExactForces(links.space, ids_of(listed))
        self.places: dict[Batch, Selection] = {}
        self.stiffness = GeometricStiffness(links, self.slots, self.bodies, body_of)
        if np.count_nonzero(sprung := entries["rows"] & _SOFT_ROWS != 0):
            movable = table.inv_mass[self.bodies] > 0
            springs = np.bincount(body_of[:, sprung].ravel(), None, len(movable)) * movable
            peers = springs[body_of].max(axis=0, initial=1)
            chained = (movable & (np.bincount(body_of.ravel()) > 1))[body_of].any(axis=0)
        for rows, axis, places in _alike(entries):
            ops = ONE if type(places) is int else MANY
            own = {role: ops.get(self.ids[:, role], places) for role in _roles_in(rows)}
            batch = _class_for(own, axis)(links, ops.get(self.slots, places), own)
            self.batches.append(batch)
            self.places[batch] = places
            batch.most_gap = ops.get(machines.gaps, places)
            batch.torn_gap = ops.get(machines.torn_gaps, places)
            if isinstance(batch, Winches):
                self.winches.append(batch)
            self.stiffness.watch(batch, places)
            if batch.inv_load_limit is not None:
                batch.can_whip = ops.any(ops.get(machines.may_swing, places))
            if rows & _SOFT_ROWS:
                traits = (ops.get(each, places) for each in (peers, chained, machines.always_fit))
                self.springs[batch] = Springs(batch, *traits)
        self.checks = Checks(machines, self.places)
        self.checks.note_new(entries["load"])
        outlooks = [Outlook(batch, self.springs.get(batch)) for batch in self.batches]
        self._driven = [each for each in outlooks if each.has_drive]
        self._sprung = [each for each in outlooks if each.has_springs]
        self._rigid = [each for each in outlooks if each.can_open]
        self.has_targets = table.flagged(self.bodies, table.POSITION_BASED) is not None
        self._arms = np.zeros(len(self.bodies))  # the longest of each body
        np.maximum.at(self._arms, body_of, np.abs(entries["arms"].T))

    def gains(self, dt: float, edited: Edited) -> list[Gain]:
        """What motors, springs and servos are about to add to the velocities in a step."""
        found = []
        for outlook in self._driven if edited.drives or edited.scene else self._sprung:
            found += outlook.gains(dt, edited)
        return found

    def rings_too_fast(self, dt: float) -> bool:
        """Whether a spring with next to no damping is too stiff for solves of `dt` seconds."""
        key = dt, self._links.drive_revision
        if self._ringing[0] != key:
            self._ringing = key, any(each.would_ring_too_fast(dt) for each in self.springs.values())
        return self._ringing[1]

    def opens_by(self, gap: float, velocities: Velocities, dt: float) -> bool:
        """Whether any link would open this far, if its bodies flew on for `dt` seconds."""
        linvels, angvels = velocities.linvel[self.bodies], velocities.angvel[self.bodies]
        fastest = MANY.largest(np.abs(linvels) + np.abs(angvels) * self._arms)
        if not 2 * fastest * dt > gap:
            return False
        return any(outlook.widest_opening(velocities, dt) > gap for outlook in self._rigid)


def _class_for(roles: Container[Role], axis: int) -> type[Batch]:
    if axis == Axis.PULLEY:
        return Pulleys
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
