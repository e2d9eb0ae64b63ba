"""Refill the engine's caches after a restore, by solves that change nothing else."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._base.interrupts import uninterrupted
from .._base.limits import MAX_COINCIDENT
from .._engine import islands, table
from .._state.records import BodyRecord, JointRecord
from .._state.state import State

_SOLVES = 5
_LARGEST_HEAP = 2 * MAX_COINCIDENT  # a world may pass the limit by itself, and must run on


def _load_forces(joints: list[tuple[JointRecord, Any]]) -> None:
    for joint, solved in joints:
        if joint.link is not None and solved is not None:
            joint.link.load_saved(solved)


@uninterrupted
def warm_up(
    state: State,
    solve: Callable[[], None],
    saved: list[tuple[BodyRecord, dict[str, Any]]],
    joints: list[tuple[JointRecord, Any]],
) -> None:
    space, sleep = state.space, state.sleep
    rests = {body: sleep.load(body, record) for body, record in saved}
    sleepers = [body.row for body, (resting, _) in rests.items() if resting]
    for body in rests:
        if body.body_type == "kinematic_position":
            state.edits.mark_aimed(body.row)
    try:
        space.flush(_LARGEST_HEAP)
    except ValueError:  # it opens unsolved, and refuses to step until the heap is spread
        return
    state.joints.tune(state.clock.dt / state.settings.substeps)
    _load_forces(joints)
    rows, passing = np.fromiter(space.rows, np.intp), state.one_way.dump()
    linvels, angvels = table.linvel[rows], table.angvel[rows]
    for left in reversed(range(_SOLVES)):
        sleep.wake_all()
        if not left:
            islands.sleep_in_next_solve(sleepers)
        with np.errstate(all="ignore"):
            solve()
        space.callbacks.raise_error()
        table.linvel[rows], table.angvel[rows] = linvels, angvels
        table.bias[rows] = table.angular_bias[rows] = 0
        state.one_way.load(passing)
        _load_forces(joints)
    for body, (_, time) in rests.items():
        if body.is_movable:
            islands.set_rest_time(body.row, time)
    for row in sleepers:
        if not islands.is_in_sleeping_island(row):  # something awake has just run into it
            sleep.stop([row])
    state.edits.overflowed.clear()
    for body, record in saved:
        if record["overflowed"]:
            state.edits.overflowed.add(body.row)
