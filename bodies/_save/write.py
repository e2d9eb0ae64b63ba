"""Write a world down."""

import json
from collections.abc import Iterator
from typing import Any

from .._base import checks as check
from .._features.events import CollisionEvents
from .._model.records import (
    BodyRecord,
    ColliderRecord,
    JointRecord,
    ProjectileRecord,
    Record,
    by_id,
)
from .._sim import Sim
from ..shapes import Shape
from .format import Entry, encode
from .solver_state import dump_rest, dump_row
from .values import BOUNDS, FLUIDS, SHAPES, SPECS, dump_amount, dump_options, dump_value


def saved_records(sim: Sim) -> Iterator[Record]:
    """Everything that a snapshot holds, with removed things whose stop events are still to come."""
    contents = sim.contents
    for registry in (contents.bodies, contents.colliders, contents.joints, contents.projectiles):
        yield from registry.all()
    yield from _removed(sim)


def _removed(sim: Sim) -> list[Record]:
    colliders = {
        collider
        for pair in sim.feature(CollisionEvents).tracked.pairs
        for collider in pair
        if collider.removed
    }
    bodies = {each.body for each in colliders if each.body is not None and each.body.removed}
    return sorted([*colliders, *bodies], key=by_id)


def _has_text_keys(value: Any) -> bool:
    """`json` would turn other keys into text, silently."""
    if isinstance(value, dict):
        return all(isinstance(k, str) and _has_text_keys(v) for k, v in value.items())
    return not isinstance(value, list | tuple) or all(map(_has_text_keys, value))


def _checked_user_data(handle: Any) -> Any:
    data = handle.user_data
    try:
        if data is None or (json.dumps(data, allow_nan=False) and _has_text_keys(data)):
            return data
    except (TypeError, ValueError, RecursionError):
        pass
    raise TypeError(
        f"the user_data of {handle!r} is no JSON: {check.show(data)}; "
        "leave it out with snapshot(user_data=False), or use pickle"
    )


class _Saver:
    """Makes the entry of each record."""

    def __init__(self, sim: Sim, user_data: bool) -> None:
        self._sim = sim
        self._user_data = user_data
        self.shapes: dict[Shape, int] = {}  # equal shapes share a number
        self._numbers: dict[int, int] = {}  # by the shape object, whose hash may be costly

    def common(self, record: Record) -> Entry:
        handle = self._sim.contents.handle_of(record)
        entry: Entry = {"id": record.id}
        if not record.removed:
            entry |= dump_options(type(handle), handle)
        if isinstance(record, ColliderRecord):
            entry["body"] = record.body and record.body.id
        return entry | {"user_data": _checked_user_data(handle) if self._user_data else None}

    def body(self, body: BodyRecord) -> Entry:
        entry = self.common(body) | {"additional_shape": body.additional_shape}
        entry["character"] = {"gap": body.halo, "dropping": body.dropping} if body.halo else None
        return entry | dump_row(self._sim, body.row) | dump_rest(self._sim, body)

    def collider(self, collider: ColliderRecord) -> Entry:
        if (key := id(collider.shape)) not in self._numbers:
            self._numbers[key] = self.shapes.setdefault(collider.shape, len(self.shapes))
        fluid = collider.fluid and dump_value(FLUIDS, collider.fluid)
        return self.common(collider) | {"shape": self._numbers[key], "fluid": fluid}

    def joint(self, joint: JointRecord) -> Entry:
        speed, *servo, motor_force, servo_force = self._sim.joints.drive_of(joint)
        return self.common(joint) | {
            "spec": dump_value(SPECS, joint.spec),
            "body1": joint.body1.id,
            "body2": joint.body2.id,
            "angle": joint.angle,
            "motor": (speed, dump_amount(motor_force)),
            "servo": (*servo, dump_amount(servo_force)) if servo_force else None,
            "solved": joint.link and joint.link.dump(),
        }

    def projectile(self, shot: ProjectileRecord) -> Entry:
        exclude = sorted(thing.id for thing in shot.exclude if not thing.removed)
        return self.common(shot) | {"flown": shot.flown, "exclude": exclude}


def save(world: Any, sim: Sim, user_data: bool) -> bytes:
    sim.space.check_crowding()
    contents, saver = sim.contents, _Saver(sim, user_data)
    settings = dump_options(type(world), world) | {"last_id": contents.last_id}
    settings["bounds"] = world.bounds and dump_value(BOUNDS, world.bounds)
    del settings["dt"]  # the clock has it
    colliders = [saver.collider(collider) for collider in contents.colliders.all()]
    return encode(
        {
            "world": settings,
            "clock": sim.clock.dump(),
            "shapes": [dump_value(SHAPES, shape) for shape in saver.shapes],
            "bodies": [saver.body(body) for body in contents.bodies.all()],
            "colliders": colliders,
            "joints": [saver.joint(joint) for joint in contents.joints.all()],
            "projectiles": [saver.projectile(shot) for shot in contents.projectiles.all()],
            "removed": [saver.common(record) for record in _removed(sim)],
            "contacts": sim.warm_start.dump(),
            **sim.save(),
        }
    )
