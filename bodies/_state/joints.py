"""Keep the engine's constraints in step with the joints, whatever their kind."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

from .._base.interrupts import completed
from .._base.rows import Values
from .._joints.links import ANGLE, Link, Links
from ..joint_specs import JointSpec
from .contents import Contents
from .joint_kinds import anchors_of, kind_of
from .records import JointRecord
from .sleep import Sleep
from .watched import Watched

Drive: TypeAlias = tuple[float, float, float, float, float, float]  # by the columns of `links`


def motor(velocity: Values, max_force: Values) -> Drive:
    return velocity, 0.0, 0.0, 0.0, max_force, 0.0


def servo(position: Values, stiffness: Values, damping: Values, max_force: Values) -> Drive:
    return 0.0, position, stiffness, damping, 0.0, max_force


class Joints:
    """Adds, changes and removes the joints of one world."""

    def __init__(self, links: Links, contents: Contents, sleep: Sleep, watched: Watched) -> None:
        self._links = links
        self._contents = contents
        self._sleep = sleep
        self._watched = watched
        self.by_slot: dict[int, JointRecord] = {}
        self.breakable: set[int] = set()  # slots

    def add(self, values: Mapping[str, Any], id: int | None = None) -> JointRecord:
        joint = self._contents.identify(JointRecord(values), id)
        if "angle" not in values:
            joint.angle = kind_of(joint).zero_angle(joint.spec, joint)
        return self.enlist(joint)

    def enlist(self, joint: JointRecord) -> JointRecord:
        joint.slot = self._links.allocate()
        self.by_slot[joint.slot] = joint
        self._contents.joints.add(joint)
        joint.body1.joints[joint] = joint.body2.joints[joint] = None
        self.update_filter(joint)
        return joint

    def remove(self, joint: JointRecord) -> None:
        self.unlink(joint)
        self._links.release(joint.slot)
        del self.by_slot[joint.slot]
        del joint.body1.joints[joint], joint.body2.joints[joint]
        self._contents.joints.discard(joint)
        self._note_colliders(joint)

    def drive_of(self, joint: JointRecord) -> Drive:
        return tuple(self._links.drives[joint.slot].tolist())

    def set_drive(self, joint: JointRecord, drive: Drive) -> None:
        if drive != self.drive_of(joint):
            self._write_drive(joint, drive)

    @completed
    def _write_drive(self, joint: JointRecord, drive: Drive) -> None:
        self._links.drives[joint.slot] = drive
        self._links.drive_revision += 1
        if joint.link is not None:
            self._sleep.wake_ends(joint)
            joint.link.equip()

    def set_spec(self, joint: JointRecord, spec: JointSpec) -> None:
        joint.angle = kind_of(joint).angle_for(spec, joint)
        joint.spec, forces = spec, joint.link and joint.link.dump()
        self.relink(joint)
        if joint.link and forces:  # a winch is given a new spec in every step, and must not slip
            joint.link.carry_on(forces)

    def update_filter(self, joint: JointRecord) -> None:
        """Follow a change of whether its bodies can touch."""
        self.relink(joint)
        self._note_colliders(joint)

    def update_breakable(self, joint: JointRecord) -> None:
        if joint.link is None:
            return
        joint.link.set_strength(joint.break_force, joint.break_torque)
        if min(joint.break_force, joint.break_torque) < math.inf:
            self.breakable.add(joint.slot)
            self._sleep.wake_ends(joint)
        else:
            self.breakable.discard(joint.slot)

    def unlink(self, joint: JointRecord) -> None:
        if joint.link is not None:
            self._sleep.wake_ends(joint)
            self.breakable.discard(joint.slot)
            joint.link.destroy()
            joint.link = None

    def relink(self, joint: JointRecord) -> None:
        """Build its constraints anew, if it has something to move."""
        self.unlink(joint)
        first, second = joint.ends
        if not ((first.is_movable or second.is_movable) and first.in_space and second.in_space):
            return
        self._sleep.wake_ends(joint)
        rows = first.row, second.row
        joint.link = link = Link(
            self._links, joint.slot, rows, anchors_of(joint.spec), joint.collide
        )
        link.set_rest(ANGLE, joint.angle)
        link.equip()
        kind_of(joint).build(joint.spec, link, joint)
        self.update_breakable(joint)

    def _note_colliders(self, joint: JointRecord) -> None:
        for collider in min(joint.body1.colliders, joint.body2.colliders, key=len):
            self._watched.note(collider)
