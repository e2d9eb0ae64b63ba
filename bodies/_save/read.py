"""Build a world from a snapshot, with the code and the checks that build any other."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._base import checks as check
from .._base import limits
from .._base.interrupts import uninterrupted
from .._base.limits import MAX_COINCIDENT
from .._base.options import options_of
from .._core.records import BodyRecord, ColliderRecord, JointRecord, ProjectileRecord, R, Record
from .._core.sim import Sim
from .._core.step import run_engine
from .._munk import islands, table
from ..body import RigidBody
from ..body_type import check_can_move
from ..collider import Collider
from ..errors import SnapshotError
from ..joints import Joint
from ..projectiles import Projectile
from ..queries import check_exclude
from .format import (
    BOUNDS,
    SHAPES,
    SPECS,
    Entry,
    decode,
    load_amount,
    load_options,
    load_value,
    migrate,
)
from .solver_state import WarmStartCache, find_contacts, load_rest, load_row


class _Loader:
    """Makes the record of each entry."""

    def __init__(self, sim: Sim, document: Entry) -> None:
        self._sim = sim
        self._records: dict[int, Record] = {}
        self._shapes = dict(enumerate(load_value(SHAPES, entry) for entry in document["shapes"]))

    def _id(self, entry: Entry) -> int:
        id = check.integer("id", entry["id"], 1, self._sim.contents.last_id)
        if id in self._records:
            raise ValueError(f"the id {id} is used twice")
        return id

    def _keep(self, record: R) -> R:
        self._records[record.id] = record
        return record

    def find(self, id: Any, kind: type[R]) -> R:
        if not isinstance(record := self._records.get(id), kind):
            wanted = kind.__name__.removesuffix("Record").lower() or "body or collider"
            raise ValueError(f"id {check.show(id)} must be that of a {wanted}")
        return record

    def body(self, entry: Entry, row: int) -> BodyRecord:
        options = load_options(RigidBody, entry)
        if (body_type := entry["body_type"]) == "fixed":
            for name in ("linvel", "angvel"):
                check_can_move(body_type, name, options[name])
        body = self._keep(self._sim.bodies.add(row, options, self._id(entry)))
        if (shape := entry["additional_shape"]) is not None:
            center, inertia = shape
            body.additional_shape = check.vector("center", center), check.mass("inertia", inertia)
        if (character := entry["character"]) and body_type == "kinematic_position":
            body.dropping = tuple(check.integer("id", id, 1, 2**62) for id in character["dropping"])
            self._sim.contents.set_halo(body, check.length("gap", character["gap"]))
        load_row(self._sim, row, entry, takes_forces=body_type == "dynamic")
        return body

    def collider(self, entry: Entry) -> None:
        body = None if entry["body"] is None else self.find(entry["body"], BodyRecord)
        shape, options = self._shapes[entry["shape"]], load_options(Collider, entry)
        self._sim.contents.check_room_for_pieces(len(shape._parts))
        self._keep(self._sim.colliders.add(body, shape, options, self._id(entry)))

    def joint(self, entry: Entry) -> JointRecord:
        values = load_options(Joint, entry) | {
            "body1": self.find(entry["body1"], BodyRecord),
            "body2": self.find(entry["body2"], BodyRecord),
            "spec": load_value(SPECS, entry["spec"]),
            "angle": check.number("angle", entry["angle"], -1e22, 1e22),
        }
        if values["body1"] is values["body2"]:
            raise ValueError(f"joint {entry['id']} joins a body to itself")
        joint = self._keep(self._sim.joints.add(values, self._id(entry)))
        velocity, max_force = entry["motor"]
        if velocity or max_force != 0:
            joint.handle.set_motor(velocity, load_amount(max_force))
        if entry["servo"] is not None:
            *spring, max_force = entry["servo"]
            joint.handle.set_servo(*spring, max_force=load_amount(max_force))
        return joint

    def projectile(self, entry: Entry) -> None:
        excluded = [self.find(id, Record).handle for id in entry["exclude"]]
        values = load_options(Projectile, entry) | {
            "flown": check.number("flown", entry["flown"], 0),
            "exclude": check_exclude(self._sim, excluded),
        }
        contents = self._sim.contents
        shot = contents.identify(ProjectileRecord(values), self._id(entry))
        contents.projectiles.add(self._keep(shot))
        self._sim.follow(shot)

    def removed(self, entry: Entry) -> None:
        kind = ColliderRecord if "body" in entry else BodyRecord
        record = self._keep(self._sim.contents.tombstone(kind, self._id(entry)))
        record.user_data = entry["user_data"]
        if isinstance(record, ColliderRecord) and entry["body"] is not None:
            record.body = self.find(entry["body"], BodyRecord)


def _load_settings(document: Entry, world: Any, sim: Sim) -> None:
    kind: type = type(world)
    settings = document["world"] | {"dt": document["clock"]["dt"]}
    settings["bounds"] = settings["bounds"] and load_value(BOUNDS, settings["bounds"])
    for name, option in options_of(kind).items():
        setattr(world, name, settings.get(name, option.default))
    sim.contents.last_id = check.integer("last_id", settings["last_id"], 0, 2**62)
    sim.clock.load(document["clock"])


def _load_contents(document: Entry, sim: Sim) -> None:
    def section(name: str, limit: int) -> list[Entry]:
        check.room(name, len(document[name]), limit)
        return sorted(document[name], key=lambda entry: entry["id"])

    loader, entries = _Loader(sim, document), section("bodies", limits.MAX_BODIES)
    rows = sim.space.new_rows(len(entries))
    bodies = [(loader.body(entry, row), entry) for entry, row in zip(entries, rows, strict=True)]
    for entry in section("colliders", limits.MAX_PIECES):
        loader.collider(entry)
    for body, _ in bodies:
        sim.bodies.rebuild(body)
    joints = [(loader.joint(e), e["solved"]) for e in section("joints", limits.MAX_JOINTS)]
    for entry in section("projectiles", limits.MAX_PROJECTILES):
        loader.projectile(entry)
    for entry in section("removed", limits.MAX_PIECES):
        loader.removed(entry)
    saved = {name: document[name] for name in sim.save()}
    warm_up(sim, partial(sim.restore, saved, loader.find), bodies, joints, document["contacts"])


def load(data: Any, world: Any, sim: Sim) -> None:
    """Fill a new, empty world."""
    document = decode(data)
    try:
        migrate(document)
        _load_settings(document, world, sim)
        _load_contents(document, sim)
    except KeyError as error:
        raise SnapshotError(f"this snapshot is damaged: {error} is missing") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise SnapshotError(f"this snapshot is damaged: {error}") from None


# Finish a restore: give the engine back its contacts, their forces and its sleepers.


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
            run_engine(sim, sim.plan.solve_dt)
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
        sim.feature(WarmStartCache).load(contacts, rows)
    _load_forces(joints)
    for body, (resting, time) in rests.items():
        if body.is_movable and not resting:
            islands.set_rest_time(body.row, time)
    sim.edits.overflowed.clear()
    for body, record in saved:
        if record["overflowed"]:
            sim.edits.overflowed.add(body.row)
    restore_parts()
    space.manifolds.find()
