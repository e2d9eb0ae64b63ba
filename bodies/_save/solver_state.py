"""What edits and steps leave beyond the options: in a body's row, its sleep and its contacts."""

from typing import Any, NamedTuple

import numpy as np

from .._base import checks as check
from .._base.checks import HUGE, Rows, Vectors
from .._base.limits import MAX_ANGLE
from .._base.rows import saturated
from .._core.feature import Feature
from .._core.records import BodyRecord
from .._core.sim import Sim
from .._geometry.pairs import least_of_each, ranges
from .._munk import contact_graph, islands, manifolds, table
from .._munk import space as engine
from .._munk.layout import Ids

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
        "overflowed": sim.edits.overflowed.has(row),
        "pushed": sim.edits.pushed.has(row),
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
    for hook in sim.hooks.before_solve:
        hook()
    islands.keep_awake(sim.space.awake().having(table.DYNAMIC))
    islands.sleep_in_next_solve(sleepers.tolist())
    sim.space.find_contacts()
    sim.index.solved()
    for row in sleepers[~islands.is_in_sleeping_island(sleepers)].tolist():
        sim.sleep.force_sleep([row])  # something awake has just run into it


# The forces that contacts carry from one solve to the next, kept across a new engine space.
#
# Each is known by its two colliders and by its arm on the smaller body, since the engine's own
# marks do not last.

_HEAVIEST = 1e100  # newtons: any more is on its way to an overflow


class Pushes(NamedTuple):
    """One for each point of contact."""

    firsts: Rows  # the lower of the two colliders' ids; 0 if one has gone
    seconds: Rows
    arms: Vectors
    forces: Vectors  # along the normal and across it

    def take(self, places: Any) -> "Pushes":
        return Pushes(*[column[places] for column in self])

    @property
    def pairs(self) -> Vectors:
        """Numbers that sort as the pairs of ids do."""
        return self.firsts + 1j * self.seconds


class WarmStartCache(Feature):
    """Reads and writes those of one world."""

    _loaded: tuple[int, list[Any]] = -1, []  # and the count of solves at that time

    def _read(self, points: Ids, owners: Ids) -> Pushes:
        ends, pieces = manifolds.ends_of(owners), self.space.proxies
        shapes, places = contact_graph.shapes_of(owners)
        ids = [pieces[shape].collider.id if shape in pieces else 0 for shape in shapes]
        id1, id2 = np.array(ids, np.intp)[places]
        size1, size2 = np.where(table.flags[ends] & table.DYNAMIC, table.reach[ends], np.inf)
        is_first = (size1 < size2) | (size1 == size2) & (id1 < id2)
        arm1, arm2 = manifolds.arms_of(points)
        arms = np.where(is_first, arm1, arm2)
        forces = manifolds.forces_both_ways.get(points)
        return Pushes(np.minimum(id1, id2), np.maximum(id1, id2), arms, forces)

    def gather(self) -> Pushes:
        firsts, _, _, forces = found = self._read(*contact_graph.points_of(self.space.all_rows()))
        found = found.take((firsts > 0) & (forces.real > 0) & (np.abs(forces) < _HEAVIEST))
        return found.take(np.lexsort((found.forces.real, found.arms, found.seconds, found.firsts)))

    def hand_out(self, pushes: Pushes, points: Ids, owners: Ids) -> None:
        """Give each to the nearest point of its pair, among the contacts just found."""
        found, wanted = self._read(points, owners), pushes.pairs
        order = (pairs := found.pairs).argsort(kind="stable")
        spans = (pairs.searchsorted(wanted, side, order) for side in ("left", "right"))
        nearest, misses = np.full(len(wanted), len(points)), np.zeros(len(wanted))
        for push, place in ranges(*spans):
            distances = np.abs(found.arms[order[place]] - pushes.arms[push])
            best = least_of_each(push, distances)
            nearest[push[best]], misses[push[best]] = order[place[best]], distances[best]
        forces, best = np.zeros(len(points) + 1, complex), least_of_each(nearest, misses)
        forces[nearest[best]] = pushes.forces[best]
        manifolds.forces_both_ways.set(points, forces[:-1])

    def dump(self) -> list[Any]:
        """Until a restored world is solved, it saves what it was given."""
        solves, given = self._loaded
        if solves == self.space.solves:
            return given
        return list(zip(*[column.tolist() for column in self.gather()], strict=True))

    def load(self, saved: list[Any], rows: Rows) -> None:
        def id_of(value: Any) -> int:
            return check.integer("id", value, 1, 2**62)

        def pair_of(value: Any) -> complex:
            return check.vector("a contact's arm or force", value, _HEAVIEST)

        given = [(id_of(a), id_of(b), pair_of(arm), pair_of(force)) for a, b, arm, force in saved]
        columns = np.array(given, "i8, i8, c16, c16")
        pushes = Pushes(*[columns[name] for name in columns.dtype.names or ()])
        self.hand_out(pushes.take(pushes.forces.real > 0), *contact_graph.points_of(rows))
        self._loaded = self.space.solves, given
