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
from .._joints.links import CARRIED, force_ids
from .._munk import constraints, contact_graph, islands, manifolds, table
from .._state.roster import Roster
from .._state.state import State
from .pipeline import Pipeline

_row, _slot = attrgetter("row"), attrgetter("slot")
_SOLVED = (*CARRIED, "soft_forces")  # what steps change in the table of links


def _array(read: Callable[[Any], int], records: list[Any]) -> Rows:
    return np.fromiter(map(read, records), np.intp, len(records))


def _assign(target: Any, source: Any) -> None:
    for field in dataclasses.fields(source):
        setattr(target, field.name, getattr(source, field.name))


class Past:
    """One moment of one world."""

    def __init__(self, state: State, pipeline: Pipeline) -> None:
        space, contents, edits, links = state.space, state.contents, state.edits, state.links
        space.flush()
        self.state, self._pipeline, self._roster = state, pipeline, Roster(state)
        self._clock = dataclasses.replace(state.clock, odd_dt=0.0)
        self._settings, self._unit = dataclasses.replace(state.settings), space.unit
        self._events, self._effort = list(state.events), pipeline.effort.dump()
        self._plain = [
            (owner, name, getattr(owner, name))
            for owner, names in (
                (contents, ("last_id", "widest_halo")),
                (space.callbacks, ("any_restitution", "any_impacts")),
            )
            for name in names
        ]
        self._lengths = space.dt, space.impulses.dt
        self._characters = list(contents.characters)
        self._pairs, self._edited = dict(state.watched.pairs), list(state.watched.edited)
        self._one_way = state.one_way.dump()

        rows, slots = self._rows(), _array(_slot, self._roster.joints.records)
        self._table, self._asleep, self._timers = (
            table.copy(rows),
            islands.is_asleep(rows),
            islands.timers(rows),
        )
        self._marks = [np.isin(rows, marked.array()) for marked in edits.marks]
        self._drives, self._links = links.drives[slots], links.table[slots]
        self._joint_forces = constraints.force.get(force_ids(self._constraints()))
        self._revision = links.revision
        self._pushes = state.carried.gather()
        self._forces: Vectors | None = None  # the same, once it is known which points get them

    def _rows(self) -> Rows:
        return _array(_row, self._roster.bodies.records)

    def _constraints(self) -> list[Any]:
        locks = (body.lock for body in self._roster.bodies.records)
        links = (joint.link for joint in self._roster.joints.records)
        found = [row for link in links if link is not None for row in link.rows_in_order()]
        return found + [row for lock in locks if lock is not None for row in lock.rows]

    def put_back(self) -> None:
        state = self.state
        self._roster.put_back(state)
        state.set_length_unit(self._unit)
        _assign(state.clock, self._clock)
        _assign(state.settings, self._settings)
        rows = self._rows()
        self._refill_engine(rows)

        for owner, name, value in self._plain:
            setattr(owner, name, value)
        for marked, chosen in zip(state.edits.marks, self._marks, strict=True):
            marked.clear()
            if chosen.any():
                marked.add(rows[chosen])
        state.contents.characters.clear()
        state.contents.characters.update(dict.fromkeys(self._characters))
        state.watched.start_over(self._pairs, self._edited)
        state.one_way.load(self._one_way)
        state.events[:] = self._events
        state.edits.teleports += 1
        self._pipeline.start_over(self._effort)

    def _put_back_links(self) -> None:
        links, slots = self.state.links, _array(_slot, self._roster.joints.records)
        links.drives[slots] = self._drives
        links.drive_revision += 1
        for name in _SOLVED:
            links.table[name][slots] = self._links[name]
        links.revision += links.revision != self._revision

    def _refill_engine(self, rows: Rows) -> None:
        state, space, colliders = self.state, self.state.space, self._roster.colliders.records
        self._put_back_links()
        rods = self._constraints()
        self._revision = state.links.revision
        for collider in filter(attrgetter("retired"), colliders):
            state.colliders.drop_retired(collider)
        state.sleep.end_forced_sleep()
        space.empty(self._lengths[0])
        state.configure()
        table.paste(rows, self._table)
        present = _array(attrgetter("in_space"), self._roster.bodies.records) != 0
        pieces = [piece for each in colliders if each.is_active for piece in each.pieces]
        space.refill(rows[present], pieces, rods)

        state.one_way.load(self._one_way)
        state.sleep.find_contacts(rows[self._asleep])
        islands.set_timers(rows[~self._asleep], self._timers[~self._asleep])
        space.impulses.begin_step(self._lengths[1], 1)
        constraints.force.set(force_ids(rods), self._joint_forces)
        points, _ = contact_graph.points_of(rows)
        if self._forces is None or len(self._forces) != len(points):
            state.carried.hand_out(self._pushes, rows)
            self._forces = manifolds.forces_both_ways.get(points)
        manifolds.forces_both_ways.set(points, self._forces)
