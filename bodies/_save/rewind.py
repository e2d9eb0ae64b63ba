"""Keep a whole world in memory, and go back to it.

The order of the engine's contacts depends on all that ever happened to its trees. So a rewind
empties the engine and fills it in a fixed order. Taking a checkpoint ends with a rewind to it, and
so the future after it is the same as after any later one.
"""

import dataclasses
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from .._base.checks import Rows, Vectors
from .._base.rows import is_in
from .._joints.links import CARRIED, force_ids
from .._munk import constraints, contact_graph, islands, manifolds, table
from .._sim import Sim
from .roster import Roster
from .solver_state import find_contacts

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
        space, contents, marks, links = sim.space, sim.contents, sim.marks, sim.links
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
        self._marks = [is_in(rows, marked.array()) if marked else None for marked in marks.sets]
        self._drives, self._links = links.drives[slots], links.table[slots]
        self._joint_forces = constraints.force.get(force_ids(self._constraints()))
        self._revision = links.revision
        self._pushes = sim.warm_start.gather()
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
        for marked, chosen in zip(sim.marks.sets, self._marks, strict=True):
            marked.clear()
            if chosen is not None:
                marked.add(rows[chosen])
        sim.contents.characters.clear()
        sim.contents.characters.update(dict.fromkeys(self._characters))
        sim.events[:] = self._events
        sim.marks.teleports += 1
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
        sim.marks.wall_teleports += 1

        self._restore_parts()  # some have a say in which contacts are solid
        find_contacts(sim, rows[self._asleep])
        islands.set_timers(rows[~self._asleep], self._timers[~self._asleep])
        space.impulses.begin_step(self._lengths[1], 1)
        constraints.force.set(force_ids(rods), self._joint_forces)
        points, owners = contact_graph.points_of(rows)
        if self._forces is None or len(self._forces) != len(points):
            sim.warm_start.hand_out(self._pushes, points, owners)
            self._forces = manifolds.forces_both_ways.get(points)
        manifolds.forces_both_ways.set(points, self._forces)
