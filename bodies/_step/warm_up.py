"""Finish a restore: give the engine back its contacts, their forces and its sleepers."""

from typing import Any

import numpy as np

from .._base.checks import Rows
from .._base.interrupts import uninterrupted
from .._base.limits import MAX_COINCIDENT
from .._munk import islands, table
from .._state.records import BodyRecord, JointRecord
from .._state.state import State
from .pipeline import Pipeline

_SOLVES = 5  # that estimate the forces of contacts, where a snapshot has none
_LARGEST_HEAP = 2 * MAX_COINCIDENT  # a world may pass the limit by itself, and must run on


def _load_forces(joints: list[tuple[JointRecord, Any]]) -> None:
    for joint, solved in joints:
        if joint.link is not None and solved is not None:
            joint.link.load_saved(solved)


def _estimate_forces(state: State, pipeline: Pipeline, rows: Rows) -> None:
    linvels, angvels, passing = table.linvel[rows], table.angvel[rows], state.one_way.dump()
    for _ in range(_SOLVES):
        state.sleep.wake_all()
        with np.errstate(all="ignore"):
            pipeline.solve_in_place()
        table.linvel[rows], table.angvel[rows] = linvels, angvels
        table.bias[rows] = table.angular_bias[rows] = 0
        state.one_way.load(passing)


@uninterrupted
def warm_up(
    state: State,
    pipeline: Pipeline,
    saved: list[tuple[BodyRecord, dict[str, Any]]],
    joints: list[tuple[JointRecord, Any]],
    contacts: list[Any] | None,
) -> None:
    space, sleep, effort = state.space, state.sleep, pipeline.effort.dump()
    rests = {body: sleep.load(body, record) for body, record in saved}
    for body in rests:
        if body.body_type == "kinematic_position":
            state.edits.mark_aimed(body.row)
    try:
        space.flush(_LARGEST_HEAP)
    except ValueError:  # it opens unsolved, and refuses to step until the heap is spread
        return
    space.impulses.begin_step(state.clock.dt, 1)
    space.set_solve_length(state.clock.dt / state.settings.substeps / effort["solves"])
    rows, passing = np.array([body.row for body in rests], np.intp), state.one_way.dump()
    if contacts is None:
        _load_forces(joints)
        _estimate_forces(state, pipeline, space.all_rows())
    sleep.find_contacts(rows[np.array([resting for resting, _ in rests.values()], bool)])
    space.callbacks.raise_error()
    if contacts is not None:
        state.carried.load(contacts, rows)
    _load_forces(joints)
    state.one_way.load(passing)
    for body, (resting, time) in rests.items():
        if body.is_movable and not resting:
            islands.set_rest_time(body.row, time)
    state.edits.overflowed.clear()
    for body, record in saved:
        if record["overflowed"]:
            state.edits.overflowed.add(body.row)
    pipeline.start_over(effort)
