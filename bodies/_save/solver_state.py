"""The forces that contacts carry from one solve to the next, kept across a new engine space.

Each is known by its two colliders and by its arm on the smaller body, since the engine's own marks
do not last.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .._base import checks as check
from .._base.checks import HUGE, Rows
from .._base.limits import MAX_ANGLE
from .._base.rows import saturated
from .._core.feature import Feature
from .._core.records import BodyRecord
from .._munk import contact_graph, islands, manifolds, table
from .._munk import space as engine
from .._munk.layout import Ids

if TYPE_CHECKING:
    from .._core.sim import Sim


# The ids of two colliders, the arm, and the force along the normal and across it.
Push: TypeAlias = tuple[int, int, complex, complex]

_HEAVIEST = 1e100  # newtons: any more is on its way to an overflow


def _order(push: Push) -> tuple[float, ...]:
    return push[0], push[1], push[2].real, push[2].imag, push[3].real


class WarmStartCache(Feature):
    """Reads and writes those of one world."""

    _loaded: tuple[int, list[Push]] = -1, []  # and the count of solves at that time

    def _places(self, points: Ids, owners: Ids) -> Iterator[tuple[int, tuple[int, int], complex]]:
        """The number, the colliders' ids and the arm of each point whose shapes are still there."""
        ends, pieces = contact_graph.ends_of(owners), self.space.proxies
        sizes = np.where(table.flags[ends] & table.DYNAMIC, table.reach[ends], np.inf)
        columns = (
            *contact_graph.shapes_of(owners),
            *contact_graph.arms_of(points).tolist(),
            *sizes.tolist(),
        )
        for number, (a, b, arm1, arm2, size1, size2) in enumerate(zip(*columns, strict=True)):
            if a in pieces and b in pieces:
                id1, id2 = pieces[a].collider.id, pieces[b].collider.id
                arm = arm1 if (size1, id1) < (size2, id2) else arm2
                yield number, (id1, id2) if id1 < id2 else (id2, id1), arm

    def gather(self) -> list[Push]:
        points, owners = contact_graph.points_of(self.space.all_rows())
        forces = manifolds.forces_both_ways.get(points)
        loaded = (forces.real > 0) & (np.abs(forces) < _HEAVIEST)
        places, values = self._places(points[loaded], owners[loaded]), forces[loaded].tolist()
        return sorted([(*pair, arm, values[i]) for i, pair, arm in places], key=_order)

    def hand_out(self, pushes: list[Push], rows: Rows) -> None:
        """Give each to the nearest point of its pair, among the contacts just found."""
        points, owners = contact_graph.points_of(rows)
        by_pair: dict[tuple[int, int], list[tuple[int, complex]]] = defaultdict(list)
        for number, pair, arm in self._places(points, owners):
            by_pair[pair].append((number, arm))
        forces, misses = [0j] * len(points), [np.inf] * len(points)
        for first, second, arm, force in pushes:
            if places := by_pair.get((first, second)):
                miss, number = min([(abs(other - arm), number) for number, other in places])
                if miss < misses[number]:
                    forces[number], misses[number] = force, miss
        manifolds.forces_both_ways.set(points, forces)

    def dump(self) -> list[Push]:
        """Until a restored world is solved, it saves what it was given."""
        solves, pushes = self._loaded
        return pushes if solves == self.space.solves else self.gather()

    def load(self, saved: list[Any], rows: Rows) -> None:
        def id_of(value: Any) -> int:
            return check.integer("id", value, 1, 2**62)

        def pair_of(value: Any) -> complex:
            return check.vector("a contact's arm or force", value, _HEAVIEST)

        pushes = [(id_of(a), id_of(b), pair_of(arm), pair_of(force)) for a, b, arm, force in saved]
        self.hand_out([push for push in pushes if push[3].real > 0], rows)
        self._loaded = self.space.solves, pushes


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
    return saved | {"overflowed": sim.edits.overflowed.has(row)}


def load_row(sim: Sim, row: int, saved: dict[str, Any], takes_forces: bool) -> None:
    for name, column in (_POSES | _FORCES | _PUSHES | _CONSTRAINT_ACCELS).items():
        limit = HUGE if name.endswith(("force", "torque", "borne", "vel")) else 2 * MAX_ANGLE
        if column.dtype == complex:
            column[row] = check.vector(name, saved[name], limit)
        else:
            column[row] = check.number(name, saved[name], -limit, limit)
    if takes_forces and any(column[row] for column in _PUSHES.values()):
        sim.edits.mark_forced(row)
        sim.edits.pushed.add(row)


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
    islands.keep_awake(sim.space.awake().having(table.DYNAMIC))
    islands.sleep_in_next_solve(sleepers.tolist())
    sim.space.find_contacts()
    sim.index.solved()
    for row in sleepers[~islands.is_in_sleeping_island(sleepers)].tolist():
        sim.sleep.force_sleep([row])  # something awake has just run into it
