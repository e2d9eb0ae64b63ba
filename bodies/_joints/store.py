"""Add, change, read and drive joints of any kind, singly or in arrays."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

from .._base.checks import Floats
from .._base.interrupts import completed
from .._base.rows import Selection, Values
from .._model.colliders import Colliders
from .._model.hooks import Hooks
from .._model.part import Part, part
from .._model.records import JointRecord
from .._model.registry import Contents
from .._model.sleep import Sleep
from ..joint_specs import JointSpec, Pulley, Rod, Rope
from .kinds import anchors_of, kind_of
from .links import ALONG, ANGLE, Links

Drive: TypeAlias = tuple[float, float, float, float, float, float]  # by the columns of `links`


def motor(velocity: Values, max_force: Values) -> Drive:
    return velocity, 0.0, 0.0, 0.0, max_force, 0.0


def servo(position: Values, stiffness: Values, damping: Values, max_force: Values) -> Drive:
    return 0.0, position, stiffness, damping, 0.0, max_force


@part
class Joints(Part):
    """Adds, changes and removes the joints of one world, and keeps their links in step."""

    hooks: Hooks
    contents: Contents
    links: Links
    sleep: Sleep
    colliders: Colliders

    def set_up(self) -> None:
        self.by_slot: dict[int, JointRecord] = {}

    def add(self, values: Mapping[str, Any], id: int | None = None) -> JointRecord:
        joint = self.contents.identify(JointRecord(values), id)
        joint.space = self.space
        if "angle" not in values:
            joint.angle = kind_of(joint).zero_angle(joint.spec, joint)
        return self.enlist(joint)

    def enlist(self, joint: JointRecord) -> JointRecord:
        joint.slot = self.links.allocate(with_sheave=isinstance(joint.spec, Pulley))
        self.by_slot[joint.slot] = joint
        self.contents.joints.add(joint)
        joint.body1.joints[joint] = joint.body2.joints[joint] = None
        self.update_filter(joint)
        return joint

    def remove(self, joint: JointRecord) -> None:
        self.unlink(joint)
        self.links.release(joint.slot)
        del self.by_slot[joint.slot]
        del joint.body1.joints[joint], joint.body2.joints[joint]
        self.contents.joints.discard(joint)
        self._note_colliders(joint)

    def drive_of(self, joint: JointRecord) -> Drive:
        return tuple(self.links.drives[joint.slot].tolist())

    def set_drive(self, joint: JointRecord, drive: Drive) -> None:
        if drive != self.drive_of(joint):
            self._write_drive(joint, drive)

    @completed
    def _write_drive(self, joint: JointRecord, drive: Drive) -> None:
        self.write_drives(joint.slot, drive)
        if joint.link is not None:
            self.sleep.rouse(joint.body1.row)
            self.sleep.rouse(joint.body2.row)
            joint.link.equip()

    def write_drives(self, slots: Selection, drives: Drive | Floats) -> None:
        self.links.drives.T[:, slots] = drives
        self.links.drive_revision += 1

    def set_spec(self, joint: JointRecord, spec: JointSpec) -> None:
        joint.angle = kind_of(joint).angle_for(spec, joint)
        old, joint.spec = joint.spec, spec
        if joint.link and isinstance(spec, Rope | Rod) and anchors_of(spec) == anchors_of(old):
            self.sleep.wake_ends(joint)
            joint.link.set_rest(ALONG, spec.length)
        else:
            self.relink(joint)

    def update_filter(self, joint: JointRecord) -> None:
        """Follow a change of whether its bodies can touch."""
        self.relink(joint)
        self._note_colliders(joint)

    def update_breakable(self, joint: JointRecord) -> None:
        self.hooks.follow(joint)
        if joint.link is None:
            return
        joint.link.set_strength(joint.break_force, joint.break_torque)
        if min(joint.break_force, joint.break_torque) < math.inf:
            self.sleep.wake_ends(joint)

    def unlink(self, joint: JointRecord) -> None:
        if joint.link is not None:
            self.sleep.wake_ends(joint)
            joint.link.destroy()
            joint.link = None

    def follow_body(self, joint: JointRecord) -> None:
        """One of its bodies has entered the space, or has another mass or centre of mass."""
        if joint.link is None or kind_of(joint).fits_masses:
            self.relink(joint)
        else:
            self.sleep.wake_ends(joint)
            joint.link.follow_masses()

    def relink(self, joint: JointRecord) -> None:
        """Build its constraints anew, if it has something to move.

        It keeps its warm start: a spec or a mass may change in every step, and nothing must slip.
        """
        forces = joint.link and joint.link.dump()
        self.unlink(joint)
        first, second = joint.ends
        if not ((first.is_movable or second.is_movable) and first.in_space and second.in_space):
            return
        self.sleep.wake_ends(joint)
        rows = first.row, second.row
        joint.link = link = kind_of(joint).link_class(
            self.links, joint.slot, rows, anchors_of(joint.spec), joint.collide
        )
        link.set_rest(ANGLE, joint.angle)
        kind_of(joint).build(joint.spec, link, joint)
        link.equip()
        if forces:
            link.carry_on(forces)
        self.update_breakable(joint)

    def _note_colliders(self, joint: JointRecord) -> None:
        parts_them = not (joint.collide or joint.removed)
        joint.body1.keep_apart(joint.body2, parts_them - joint.parts_them)
        joint.parts_them = parts_them
        self.hooks.follow(joint)
        fewer = min(joint.body1.colliders, joint.body2.colliders, key=len)
        self.colliders.retouch(fewer)
