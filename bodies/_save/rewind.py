"""Keep a whole world in memory, and go back to it.

The order of the engine's contacts depends on all that ever happened to its trees. So a rewind
empties the engine and fills it in a fixed order. Taking a checkpoint ends with a rewind to it, and
so the future after it is the same as after any later one.
"""

import dataclasses
from collections.abc import Callable
from itertools import chain
from operator import attrgetter, is_not
from typing import Any, Generic

import numpy as np

from .._base.checks import Rows, Vectors
from .._base.interrupts import keep_for_now
from .._base.rows import is_in
from .._core.records import (
    BodyRecord,
    ColliderRecord,
    JointRecord,
    ProjectileRecord,
    R,
    Registry,
    by_id,
)
from .._core.sim import Sim
from .._features.projectiles import Projectiles
from .._joints.links import CARRIED, force_ids
from .._munk import constraints, contact_graph, islands, manifolds, table
from .solver_state import WarmStartCache, find_contacts

_row, _slot = attrgetter("row"), attrgetter("slot")
_SOLVED = (*CARRIED, "soft_forces")  # what steps change in the table of links


def _array(read: Callable[[Any], int], records: list[Any]) -> Rows:
    return np.fromiter(map(read, records), np.intp, len(records))


def _assign(target: Any, source: Any) -> None:
    for field in dataclasses.fields(source):
        setattr(target, field.name, getattr(source, field.name))


class Past:
    """One moment of one world."""

    def __init__(self, sim: Sim) -> None:
        space, contents, edits, links = sim.space, sim.contents, sim.edits, sim.links
        space.flush()
        self.sim, self._roster = sim, Roster(sim)
        self._clock = dataclasses.replace(sim.clock, odd_dt=0.0)
        self._settings, self._unit = dataclasses.replace(sim.settings), space.unit
        self._events, self._saved = list(sim.events), sim.save()
        self._plain = [
            (owner, name, getattr(owner, name))
            for owner, names in (
                (contents, ("last_id", "widest_halo")),
                (space.callbacks, ("any_restitution",)),
            )
            for name in names
        ]
        self._lengths = space.dt, space.impulses.dt
        self._characters = list(contents.characters)
        rows, slots = self._rows(), _array(_slot, self._roster.joints.records)
        self._table = table.copy(rows)
        self._asleep = islands.is_asleep(rows)
        self._timers = islands.timers(rows)
        self._marks = [is_in(rows, marked.array()) if marked else None for marked in edits.marks]
        self._drives, self._links = links.drives[slots], links.table[slots]
        self._joint_forces = constraints.force.get(force_ids(self._constraints()))
        self._revision = links.revision
        self._pushes = sim.feature(WarmStartCache).gather()
        self._forces: Vectors | None = None  # the same, once it is known which points get them

    def _rows(self) -> Rows:
        return _array(_row, self._roster.bodies.records)

    def _constraints(self) -> list[Any]:
        locks = (body.lock for body in self._roster.bodies.records)
        links = (joint.link for joint in self._roster.joints.records)
        found = [row for link in links if link is not None for row in link.rows_in_order()]
        return found + [row for lock in locks if lock is not None for row in lock.rows]

    def put_back(self) -> None:
        self._roster.put_back(self.sim)
        self.start_from()

    def start_from(self) -> None:
        """In a world whose contents are as they were."""
        sim = self.sim
        sim.set_length_unit(self._unit)
        _assign(sim.clock, self._clock)
        _assign(sim.settings, self._settings)
        rows = self._rows()
        self._refill_engine(rows)

        for owner, name, value in self._plain:
            setattr(owner, name, value)
        for marked, chosen in zip(sim.edits.marks, self._marks, strict=True):
            marked.clear()
            if chosen is not None:
                marked.add(rows[chosen])
        sim.contents.characters.clear()
        sim.contents.characters.update(dict.fromkeys(self._characters))
        sim.events[:] = self._events
        sim.edits.teleports += 1
        self._restore_parts()
        sim.space.manifolds.find()  # last, since a part may have changed the marks of shapes

    def _restore_parts(self) -> None:
        self.sim.restore(self._saved, lambda record, _kind: record)

    def _put_back_links(self) -> None:
        links, slots = self.sim.links, _array(_slot, self._roster.joints.records)
        links.drives[slots] = self._drives
        links.drive_revision += 1
        for name in _SOLVED:
            links.table[name][slots] = self._links[name]
        links.revision += links.revision != self._revision

    def _refill_engine(self, rows: Rows) -> None:
        sim, space, colliders = self.sim, self.sim.space, self._roster.colliders.records
        self._put_back_links()
        rods = self._constraints()
        self._revision = sim.links.revision
        for collider in filter(attrgetter("retired"), colliders):
            sim.colliders.drop_retired(collider)
        sim.sleep.end_forced_sleep()
        space.empty(self._lengths[0])
        space.configure(sim.clock.dt, sim.settings.allow_sleep)
        table.paste(rows, self._table)
        present = _array(attrgetter("in_space"), self._roster.bodies.records) != 0
        pieces = [piece for each in colliders if each.is_active for piece in each.pieces]
        space.refill(rows[present], pieces, rods)
        sim.edits.wall_teleports += 1

        self._restore_parts()  # some have a say in which contacts are solid
        find_contacts(sim, rows[self._asleep])
        islands.set_timers(rows[~self._asleep], self._timers[~self._asleep])
        space.impulses.begin_step(self._lengths[1], 1)
        constraints.force.set(force_ids(rods), self._joint_forces)
        points, owners = contact_graph.points_of(rows)
        if self._forces is None or len(self._forces) != len(points):
            sim.feature(WarmStartCache).hand_out(self._pushes, points, owners)
            self._forces = manifolds.forces_both_ways.get(points)
        manifolds.forces_both_ways.set(points, self._forces)


# What is in a world and how it is set, and the way back to that by ordinary edits.


# The fields that edits work out from the others, and those that the engine never hears of.
_DERIVED = {"row", "kind", "in_space", "colliders", "joints", "lock", "mass_tree", "mass", "pieces"}
_DERIVED |= {"retired", "surface", "slot", "link", "apart", "parts_them", "space"}
_QUIET = {"user_data", "halo", "dropping"}


class _Roll(Generic[R]):
    """The records of one kind, each with its values."""

    def __init__(self, kind: type[R], registry: Registry[R]) -> None:
        derived = () if kind is ProjectileRecord else _DERIVED
        self._names = ["user_data", *(name for name in kind.__annotations__ if name not in derived)]
        self._read = attrgetter(*self._names)
        self._registry = registry
        self.records = registry.all()
        self._values = list(map(self._read, self.records))

    def is_current(self) -> bool:
        if self._registry.all() != self.records:
            return False
        now = chain.from_iterable(map(self._read, self.records))
        return not any(map(is_not, now, chain.from_iterable(self._values)))

    def extras(self) -> list[R]:
        known = set(self.records)
        return [record for record in reversed(self._registry.all()) if record not in known]

    def put_back(self, sim: Sim) -> tuple[list[R], list[R]]:
        """Restore the values. Return the records that were revived, and those that were changed."""
        revived, changed = [], []
        for record, saved in zip(self.records, self._values, strict=True):
            values = dict(zip(self._names, saved, strict=True))
            if record.removed:
                revived.append(sim.contents.revive(record, values))
                continue
            names = [name for name, value in values.items() if getattr(record, name) is not value]
            keep_for_now(record.user_data)
            for name in names:
                setattr(record, name, values[name])
            changed += [record] * (not _QUIET.issuperset(names))
        return revived, changed

    def reorder(self) -> None:
        self._registry.reorder(self.records)


class Roster:
    """It holds the records themselves, so that their handles can come back to life."""

    def __init__(self, sim: Sim) -> None:
        contents = sim.contents
        self.bodies = _Roll(BodyRecord, contents.bodies)
        self.colliders = _Roll(ColliderRecord, contents.colliders)
        self.joints = _Roll(JointRecord, contents.joints)
        self._shots = _Roll(ProjectileRecord, contents.projectiles)
        self._places = [table.origin.item(body.row) for body in self.bodies.records]

    def put_back(self, sim: Sim) -> None:
        """The bodies' motion, and all that the engine remembers, is left to the caller."""
        if not all(roll.is_current() for roll in (self.bodies, self.colliders, self.joints)):
            self._put_back_parts(sim)
        if not self._shots.is_current():
            for shot in self._shots.extras():
                sim.contents.projectiles.discard(shot)
            self._shots.put_back(sim)
            self._shots.reorder()
            sim.feature(Projectiles).follow(None)

    def _put_back_parts(self, sim: Sim) -> None:
        missing = [i for i, body in enumerate(self.bodies.records) if body.removed]
        rows = sim.space.new_rows(len(missing))  # first, since it may refuse
        for joint in self.joints.extras():
            sim.joints.remove(joint)
        for body in self.bodies.extras():
            sim.bodies.remove(body)
        owners = []
        for collider in self.colliders.extras():
            sim.colliders.remove(collider)
            owners.append(collider.body)

        revived, changed = self.bodies.put_back(sim)
        for body, row, number in zip(revived, rows, missing, strict=True):
            body.row = row
            table.teleport(row, self._places[number], 0.0)
            sim.bodies.enlist(body)
        for body in changed:
            sim.bodies.update_wires(body)
            sim.bodies.update_presence(body)
        owners += revived
        back, edited = self.colliders.put_back(sim)
        for collider in back:
            sim.colliders.enlist(collider)
        for collider in edited:
            sim.colliders.update_geometry(collider)
        owners += [collider.body for collider in back + edited]
        for body in filter(None, dict.fromkeys(owners)):
            body.colliders = _by_age(body.colliders)
            sim.bodies.rebuild(body)

        joined, retuned = self.joints.put_back(sim)
        for joint in joined:
            sim.joints.enlist(joint)
        for joint in retuned:
            sim.joints.update_filter(joint)
        for body in {end for joint in joined for end in joint.ends}:
            body.joints = _by_age(body.joints)
        for roll in (self.bodies, self.colliders, self.joints):
            roll.reorder()


def _by_age(records: dict[Any, None]) -> dict[Any, None]:
    return dict.fromkeys(sorted(records, key=by_id))
