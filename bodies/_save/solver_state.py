"""What edits and steps leave beyond the options: in a body's row, its sleep and its contacts."""

from typing import Any

from .._base import checks as check
from .._base.checks import HUGE, Rows
from .._base.limits import MAX_ANGLE
from .._base.rows import saturated
from .._model.records import BodyRecord
from .._munk import islands, table
from .._munk import space as engine
from .._sim import Sim

# What edits leave in a row beyond its pose and velocity, by its name in a snapshot.
_POSES = {
    "previous_translation": table.prior_origin,
    "previous_rotation": table.prior_angle,
    "next_translation": table.target,
    "next_rotation": table.target_angle,
}


_FORCES = {"user_force": table.user_force, "user_torque": table.user_torque}


# What steps leave there.
_CONSTRAINT_ACCELS = {
    "borne": table.constraint_accel,
    "angular_borne": table.angular_constraint_accel,
}


_PUSHES = {
    "step_force": table.step_force,
    "step_torque": table.step_torque,
    "kick": table.hidden_linvel,
    "angular_kick": table.hidden_angvel,
}


def dump_row(sim: Sim, row: int) -> dict[str, Any]:
    saved = {name: column.item(row) for name, column in (_POSES | _FORCES | _PUSHES).items()}
    saved |= {name: saturated(column.item(row)) for name, column in _CONSTRAINT_ACCELS.items()}
    saved["next_translation"], saved["next_rotation"] = table.next_pose(row)
    return saved | {
        "overflowed": sim.marks.overflowed.has(row),
        "pushed": sim.marks.pushed.has(row),
    }


def load_row(sim: Sim, row: int, saved: dict[str, Any], takes_forces: bool) -> None:
    for name, column in (_POSES | _FORCES | _PUSHES | _CONSTRAINT_ACCELS).items():
        limit = HUGE if name.endswith(("force", "torque", "borne", "vel")) else 2 * MAX_ANGLE
        if column.dtype == complex:
            column[row] = check.vector(name, saved[name], limit)
        else:
            column[row] = check.number(name, saved[name], -limit, limit)
    is_pushed = check.flag("pushed", saved["pushed"])
    if takes_forces and (is_pushed or any(column[row] for column in _PUSHES.values())):
        sim.marks.mark_forced(row)
        sim.marks.pushed.add(row)


def dump_rest(sim: Sim, body: BodyRecord) -> dict[str, Any]:
    row = body.row
    if body.kind == engine.KINEMATIC:
        resting, time = islands.is_static(row), table.still_time.item(row)
    else:
        resting = islands.is_asleep(row)
        time = islands.rest_time(row) if body.is_movable else 0.0
    return {"resting": resting, "rest_time": 0.0 if resting else time}


def load_rest(sim: Sim, body: BodyRecord, saved: dict[str, Any]) -> tuple[bool, float]:
    """Park or unpark a kinematic body. Return whether a body is to sleep, and its timer."""
    resting, row = check.flag("resting", saved["resting"]), body.row
    time = check.number("rest_time", saved["rest_time"], 0, 1e20)
    if body.kind == engine.KINEMATIC:
        moving = table.linvel[row] or table.angvel[row]
        (sim.sleep.park if resting and not moving else sim.sleep.unpark)(row)
        table.still_time[row] = time
    return resting and sim.sleep.may_sleep(body) and sim.settings.allow_sleep, time


def find_contacts(sim: Sim, sleepers: Rows) -> None:
    """Have a newly filled engine find its contacts, and put just these bodies to sleep."""
    for hook in sim.hooks.before_solve:
        hook()
    islands.keep_awake(sim.space.awake().having(table.DYNAMIC))
    islands.sleep_in_next_solve(sleepers.tolist())
    sim.space.find_contacts()
    sim.index.solved()
    for row in sleepers[~islands.is_in_sleeping_island(sleepers)].tolist():
        sim.sleep.force_sleep([row])  # something awake has just run into it
