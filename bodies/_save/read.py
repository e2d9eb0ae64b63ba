"""Build a world from a snapshot, with the code and the checks that build any other."""

from functools import partial
from typing import Any

from .._base import checks as check
from .._base import limits
from .._base.options import options_of
from .._model.records import BodyRecord, ColliderRecord, JointRecord, ProjectileRecord, Record
from .._model.registry import R
from .._sim import Sim
from ..body import RigidBody
from ..body_type import check_can_move
from ..collider import Collider
from ..errors import SnapshotError
from ..joints import Joint
from ..projectiles import Projectile
from ..queries import check_exclude
from .format import Entry, decode, migrate
from .solver_state import load_row
from .values import BOUNDS, FLUIDS, SHAPES, SPECS, load_amount, load_options, load_value
from .warm_up import warm_up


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
        entry["fluid"] = entry.get("fluid") and load_value(FLUIDS, entry["fluid"])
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
        self._sim.hooks.follow(shot)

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
