"""Finish a restore: give the engine back its contacts, their forces and its sleepers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._base.interrupts import uninterrupted
from .._base.limits import MAX_COINCIDENT
from .._model.records import BodyRecord, JointRecord
from .._munk import islands, table
from .._sim import Sim
from .solver_state import find_contacts, load_rest

_SOLVES = 5  # that estimate the forces of contacts, where a snapshot has none
_LARGEST_HEAP = 2 * MAX_COINCIDENT  # a world may pass the limit by itself, and must run on


def _load_forces(joints: list[tuple[JointRecord, Any]]) -> None:
    for joint, solved in joints:
        if joint.link is not None and solved is not None:
            joint.link.load_saved(solved)


def _estimate_forces(sim: Sim, restore_parts: Callable[[], None]) -> None:
    """Solve in place a few times, and put all but the forces back."""
    rows, solves = sim.space.all_rows(), sim.effort.save()["effort"]["solves"]
    linvels, angvels = table.linvel[rows], table.angvel[rows]
    for _ in range(_SOLVES):
        sim.sleep.wake_all()
        sim.plan.begin_step(sim.clock.dt, sim.clock, sim.settings.substeps * solves)
        sim.plan.divide(1)
        with np.errstate(all="ignore"):
            sim.step.run_engine(sim.plan.solve_dt)
            sim.forces.after_solve()
        sim.space.reset_solver_masses(rows)
        table.linvel[rows], table.angvel[rows] = linvels, angvels
        table.bias[rows] = table.angular_bias[rows] = 0
        restore_parts()


@uninterrupted
def warm_up(
    sim: Sim,
    restore_parts: Callable[[], None],
    saved: list[tuple[BodyRecord, dict[str, Any]]],
    joints: list[tuple[JointRecord, Any]],
    contacts: list[Any] | None,
) -> None:
    restore_parts()
    space, effort = sim.space, sim.effort.save()["effort"]
    rests = {body: load_rest(sim, body, record) for body, record in saved}
    for body in rests:
        if body.body_type == "kinematic_position":
            sim.edits.mark_targeted(body.row)
    try:
        space.flush(_LARGEST_HEAP)
    except ValueError:  # it opens unsolved, and refuses to step until the heap is spread
        return
    space.impulses.begin_step(sim.clock.dt, 1)
    space.set_solve_length(sim.clock.dt / sim.settings.substeps / effort["solves"])
    rows = np.array([body.row for body in rests], np.intp)
    if contacts is None:
        _load_forces(joints)
        _estimate_forces(sim, restore_parts)
    find_contacts(sim, rows[np.array([resting for resting, _ in rests.values()], bool)])
    space.callbacks.raise_error()
    if contacts is not None:
        sim.warm_start.load(contacts, rows)
    _load_forces(joints)
    for body, (resting, time) in rests.items():
        if body.is_movable and not resting:
            islands.set_rest_time(body.row, time)
    sim.marks.overflowed.clear()
    for body, record in saved:
        if record["overflowed"]:
            sim.marks.overflowed.add(body.row)
    restore_parts()
    space.manifolds.find()
