"""Save a world as versioned JSON, and build one from it. docs/saving.md describes the format."""

from __future__ import annotations

import dataclasses
import json
import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import joint_specs, joints, shapes
from ._base import checks as check
from ._base import limits as limits
from ._engine import sleep, table
from ._engine import space as engine
from ._handle import H, Handle
from .body import BODY_CHECKS, RigidBody, check_body
from .body_type import check_type
from .bounds import Bounds
from .collider import COLLIDER_CHECKS, Collider, check_collider
from .errors import SnapshotError
from .joints import Joint
from .projectiles import Projectile
from .queries import check_exclude

if TYPE_CHECKING:
    from .world import World

Record = dict[str, Any]

FORMAT, VERSION = "bodies-snapshot", 1
_SETTINGS = ("gravity", "substeps", "iterations", "allow_sleep", "length_unit", "max_frame_time")
_SHAPES = {kind.__name__: kind for kind in shapes.Shape.__subclasses__()}
_SPECS = {kind.__name__: kind for kind in joint_specs.JointSpec.__subclasses__()}
_FLIGHT = ("translation", "linvel", "radius", "mass", "gravity_scale", "mask")
# A body's state beyond its options, by its column in the table.
_COLUMNS = {
    "previous_translation": table.prior_origin,
    "previous_rotation": table.prior_angle,
    "next_translation": table.target,
    "next_rotation": table.target_angle,
    "user_force": table.user_force,
    "user_torque": table.user_torque,
    "step_force": table.step_force,
    "step_torque": table.step_torque,
    "kick": table.kick,
    "angular_kick": table.angular_kick,
}
_PUSHES = (table.step_force, table.step_torque, table.kick, table.angular_kick)
_WARM_UPS = 4  # solves that refill the engine's cache of contact impulses


def handles(world: World) -> Iterator[Handle]:
    """Everything that a snapshot holds, with removed things whose stop events are still to come."""
    yield from (*world.bodies, *world.colliders, *world.joints, *world.projectiles)
    yield from _removed(world)


def _removed(world: World) -> list[Handle]:
    colliders = {c for pair in world._touches.pairs for c in pair if c._removed}
    bodies = {c._body for c in colliders if c._body is not None and c._body._removed}
    return sorted([*colliders, *bodies], key=lambda handle: handle._id)


# Saving


def _plain(value: Any) -> Any:
    if isinstance(value, complex):
        return value.real, value.imag
    if isinstance(value, bytes):  # a row of tiles
        return value.hex()[1::2]
    raise TypeError(f"{check.show(value)} is no JSON")


def _finite(value: float) -> float | None:
    return None if value == math.inf else value


def _value(value: Any) -> Record:
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    kinds = (kind.__name__ for kind in type(value).__mro__)
    return {"kind": next((k for k in kinds if k in _SHAPES or k in _SPECS), "Bounds"), **fields}


def _check_user_data(handle: Handle) -> Any:
    def has_text_keys(value: Any) -> bool:  # `json` would turn other keys into text, silently
        if isinstance(value, dict):
            return all(isinstance(k, str) and has_text_keys(v) for k, v in value.items())
        return not isinstance(value, list | tuple) or all(map(has_text_keys, value))

    data = handle._user_data
    try:
        if data is None or (json.dumps(data, allow_nan=False) and has_text_keys(data)):
            return data
    except (TypeError, ValueError, RecursionError):
        pass
    raise TypeError(
        f"the user_data of {handle!r} is no JSON: {check.show(data)}; "
        "leave it out with snapshot(user_data=False), or use pickle"
    )


def _body(body: RigidBody) -> Record:
    row = body._row
    record = {name: getattr(body, name) for name in BODY_CHECKS if name != "user_data"}
    record |= {name: column.item(row) for name, column in _COLUMNS.items()}
    record["next_translation"], record["next_rotation"] = body.next_translation, body.next_rotation
    kinematic = body._kind == engine.KINEMATIC
    resting = sleep.is_static(row) if kinematic else sleep.is_asleep(row)
    timer = table.still if kinematic else table.idle
    return record | {
        "body_type": body._body_type,
        "additional_shape": body._additional_shape,
        "resting": resting,
        "rest_time": 0.0 if resting or body._kind == engine.STATIC else max(timer.item(row), 0.0),
        "overflowed": row in body._world._motion.overflowed,
    }


def _joint(joint: Joint) -> Record:
    return {
        "spec": _value(joint._spec),
        "body1": joint._body1._id,
        "body2": joint._body2._id,
        "collide": joint._collide,
        "break_force": _finite(joint._break_force),
        "angle": joint._angle,
        "motor": (joint._motor[0], _finite(joint._motor[1])),
    }


def _projectile(shot: Projectile) -> Record:
    return {name: getattr(shot, name) for name in _FLIGHT} | {
        "lifetime": _finite(shot._lifetime),
        "flown": shot._flown,
        "exclude": [thing._id for thing in shot.exclude if not thing._removed],
    }


def save(world: World, user_data: bool) -> bytes:
    def head(handle: Handle) -> Record:
        record = {"id": handle._id, "user_data": _check_user_data(handle) if user_data else None}
        if isinstance(handle, Collider):
            record["body"] = handle._body and handle._body._id
        return record

    world._space.check_crowding()
    numbers: dict[int, int] = {}  # of each shape object; equal shapes share a number
    distinct: dict[shapes.Shape, int] = {}
    for shape in {id(c._shape): c._shape for c in world.colliders}.values():
        numbers[id(shape)] = distinct.setdefault(shape, len(distinct))
    options = [name for name in COLLIDER_CHECKS if name != "user_data"]
    document = {
        "format": FORMAT,
        "version": VERSION,
        "world": {name: getattr(world, name) for name in _SETTINGS}
        | {"bounds": world._bounds and _value(world._bounds), "last_id": world._last_id},
        "clock": dataclasses.asdict(world._clock) | {"short_time": world._motion.short_time},
        "shapes": [_value(shape) for shape in distinct],
        "bodies": [head(body) | _body(body) for body in world.bodies],
        "colliders": [
            head(c) | {"shape": numbers[id(c._shape)]} | {k: getattr(c, "_" + k) for k in options}
            for c in world.colliders
        ],
        "joints": [head(joint) | _joint(joint) for joint in world.joints],
        "projectiles": [head(shot) | _projectile(shot) for shot in world.projectiles],
        "removed": [head(handle) for handle in _removed(world)],
        "touching": sorted((a._id, b._id, s) for (a, b), s in world._touches.pairs.items()),
        "one_way": sorted((*pair, passing) for pair, passing in world._rules.passing.items()),
    }
    del document["clock"]["max_frame_time"]  # type: ignore[attr-defined]
    data = json.dumps(document, default=_plain, allow_nan=False, separators=(",", ":")).encode()
    check.room("bytes in a snapshot", len(data), limits.MAX_SNAPSHOT_BYTES)
    return data


# Loading


def _parse(data: Any) -> Record:
    if not isinstance(data, bytes | bytearray | memoryview | str):
        raise TypeError(f"data must be the bytes of a snapshot, got {check.show(data)}")
    if len(data) > limits.MAX_SNAPSHOT_BYTES:
        raise SnapshotError(
            f"data is too large: {len(data):,} bytes, and the limit is "
            f"{limits.MAX_SNAPSHOT_BYTES:,}"
        )
    text = ""
    try:
        if not isinstance(data, str):
            data = bytes(data).decode(json.detect_encoding(bytes(data[:4])))
        text = data.lstrip("\ufeff")
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if isinstance(data, str) and not text.strip():
            raise SnapshotError("data is empty; pass the bytes of a snapshot") from None
        if FORMAT in text or (text and f'{{"format":"{FORMAT}'.startswith(text)):
            raise SnapshotError(f"this snapshot is truncated or damaged: {error}") from None
        raise SnapshotError(
            f"data is no bodies snapshot, since it is not JSON: {check.show(data[:40])}"
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise SnapshotError(f'data is JSON but no bodies snapshot: its "format" is not "{FORMAT}"')
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise SnapshotError(
            f"this snapshot has format version {version}, newer than this release's {VERSION}; "
            "upgrade bodies to open it"
        )
    if version != VERSION:
        raise SnapshotError(f"this snapshot is damaged: its version is {check.show(version)}")
    return document


def _make(kinds: Mapping[str, Any], record: Record) -> Any:
    values = dict(record)
    if "grid" in values:
        values["grid"] = [np.frombuffer(row.encode(), "S1") == b"1" for row in values["grid"]]
    return kinds[values.pop("kind")](**values)


def _infinite(name: str, value: Any) -> float:
    return math.inf if value is None else check.amount(name, value)


class _Loader:
    """Builds a world with the code, and the checks, that build any other."""

    def __init__(self, kind: type[World], document: Record) -> None:
        from .world import World  # it imports this module

        settings, clock = document["world"], document["clock"]
        self.world = world = kind.__new__(kind)
        World.__init__(world, dt=clock["dt"])
        for name in _SETTINGS:
            setattr(world, name, settings[name])
        world.bounds = settings["bounds"] and _make({"Bounds": Bounds}, settings["bounds"])
        world._last_id = check.integer("last_id", settings["last_id"], 0, 2**62)
        world._clock.epoch = check.number("epoch", clock["epoch"], 0, 1e100)
        world._clock.ticks = check.integer("ticks", clock["ticks"], 0, 2**62)
        world._clock.owed = check.number("owed", clock["owed"], -1, 2 * limits.MAX_DT)
        world._motion.short_time = check.number("short_time", clock["short_time"], 0)
        self._handles: dict[int, Handle] = {}
        self._shapes = dict(enumerate(_make(_SHAPES, record) for record in document["shapes"]))

    def _id(self, record: Record) -> int:
        id = check.integer("id", record["id"], 1, self.world._last_id)
        if id in self._handles:
            raise ValueError(f"the id {id} is used twice")
        return id

    def _keep(self, handle: H, record: Record) -> H:
        self._handles[handle._id], handle._user_data = handle, record["user_data"]
        return handle

    def find(self, id: Any, kind: type[H]) -> H:
        return check.instance(f"id {id}", self._handles.get(id), kind, f"that of a {kind.__name__}")

    def body(self, record: Record, row: int) -> RigidBody:
        body_type = check_type("body_type", record["body_type"])
        motion = ("linvel", "angvel") if body_type == "kinematic_position" else ()
        options = check_body(body_type, {k: record[k] for k in BODY_CHECKS if k not in motion})
        options |= {name: BODY_CHECKS[name](name, record[name]) for name in motion}
        body = RigidBody._create(self.world, row, body_type, (), options, self._id(record))
        if (shape := record["additional_shape"]) is not None:
            center, inertia = shape
            body._additional_shape = check.vector("center", center), check.mass("inertia", inertia)
        for name, column in _COLUMNS.items():
            limit = check.HUGE if name.startswith(("user", "step")) else 2 * limits.MAX_ANGLE
            if column.dtype == complex:
                column[row] = check.vector(name, record[name], limit)
            else:
                column[row] = check.number(name, record[name], -limit, limit)
        return self._keep(body, record)

    def collider(self, record: Record) -> None:
        body = None if record["body"] is None else self.find(record["body"], RigidBody)
        shape = self._shapes[record["shape"]]
        options = check_collider(self.world, shape, {k: record[k] for k in COLLIDER_CHECKS})
        self._keep(Collider._create(self.world, body, shape, options, self._id(record)), record)

    def joint(self, record: Record) -> None:
        ends = {end: self.find(record[end], RigidBody) for end in ("body1", "body2")}
        if ends["body1"] is ends["body2"]:
            raise ValueError(f"joint {record['id']} joins a body to itself")
        velocity, max_force = record["motor"]
        values = ends | {
            "spec": _make(_SPECS, record["spec"]),
            "collide": check.flag("collide", record["collide"]),
            "break_force": _infinite("break_force", record["break_force"]),
            "angle": check.number("angle", record["angle"], -1e16, 1e16),
        }
        joint = self._keep(Joint._create(self.world, values, self._id(record)), record)
        if velocity or max_force != 0:
            joint.set_motor(velocity, _infinite("max_force", max_force))

    def projectile(self, record: Record) -> None:
        values = {name: getattr(Projectile, name).check(name, record[name]) for name in _FLIGHT}
        values["lifetime"] = _infinite("lifetime", record["lifetime"])
        values["flown"] = check.number("flown", record["flown"], 0)
        excluded = [self.find(id, Handle) for id in record["exclude"]]
        values["exclude"] = check_exclude(self.world, excluded)
        self._keep(Projectile._create(self.world, values, self._id(record)), record)

    def removed(self, record: Record) -> None:
        id = self._id(record)
        handle = (Collider if "body" in record else RigidBody)._tombstone(self.world, id)
        if isinstance(handle, Collider) and record["body"] is not None:
            handle._body = self.find(record["body"], RigidBody)
        self.world._tombstones[id] = self._keep(handle, record)


def _resume(world: World, states: list[tuple[RigidBody, Record]]) -> None:
    """Give the engine back its contacts and its sleepers, by solves that change nothing else."""
    motion, space = world._motion, world._space
    timers, sleepers = {}, []
    for body, record in states:
        resting, row = check.flag("resting", record["resting"]), body._row
        time = check.number("rest_time", record["rest_time"], 0, 1e20)
        if body._kind == engine.KINEMATIC:
            still = not (table.linvel[row] or table.angvel[row])
            (world._sleep.park if resting and still else world._sleep.unpark)(row)
            table.still[row], motion.aimed[row] = time, None
        elif body._kind == engine.DYNAMIC:
            timers[row] = time
            if resting and body._may_sleep and world._allow_sleep:
                sleepers.append(row)
        if body._body_type == "dynamic" and any(column[row] for column in _PUSHES):
            motion.drive(row)
            motion.pushed[row] = None
    space.flush(crowded=True)  # a world may get there by itself, and its snapshot must open
    joints.tune_springs(world)
    rows, passing = np.fromiter(space.rows, np.intp), world._rules.passing
    linvels, angvels = table.linvel[rows], table.angvel[rows]
    for last in range(-_WARM_UPS, 1):
        world._sleep.wake_all()
        if last == 0:
            table.idle[sleepers] = sleep.DROWSY
        motion.rehearse(world._clock.dt / world._substeps)
        table.linvel[rows], table.angvel[rows] = linvels, angvels
        table.bias[rows] = table.angular_bias[rows] = 0
        world._rules.passing = passing
    world._touches.forget_solve()
    for row, time in timers.items():
        table.idle[row] = time
    for row in sleepers:
        if not table.island[row]:  # something awake has just run into it
            world._sleep.lull([row])
    motion.overflowed = {body._row: None for body, record in states if record["overflowed"]}


def load(kind: type[World], data: Any) -> World:
    document = _parse(data)

    def section(name: str, limit: int) -> list[Record]:
        check.room(name, len(document[name]), limit)
        return sorted(document[name], key=lambda record: record["id"])

    try:
        loader = _Loader(kind, document)
        world, records = loader.world, section("bodies", limits.MAX_BODIES)
        rows = world._space.new_rows(len(records))
        states = [(loader.body(r, row), r) for r, row in zip(records, rows, strict=True)]
        for record in section("colliders", limits.MAX_PIECES):
            loader.collider(record)
        for body, _ in states:
            body._rebuild()
        for record in section("joints", limits.MAX_JOINTS):
            loader.joint(record)
        for record in section("projectiles", limits.MAX_PROJECTILES):
            loader.projectile(record)
        for record in section("removed", limits.MAX_PIECES):
            loader.removed(record)
        for a, b, sensor in document["touching"]:
            if not a < b:
                raise ValueError(f"the touching ids {a} and {b} are not in rising order")
            pair = loader.find(a, Collider), loader.find(b, Collider)
            world._touches.begin(pair, check.flag("sensor", sensor))
        world._rules.passing = {
            (int(a), int(b)): check.flag("passing", passing)
            for a, b, passing in document["one_way"]
        }
        _resume(world, states)
    except KeyError as error:
        raise SnapshotError(f"this snapshot is damaged: {error} is missing") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise SnapshotError(f"this snapshot is damaged: {error}") from None
    return world
