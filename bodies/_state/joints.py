"""Keep the engine's constraints in step with the joints, whatever their kind."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

from .._engine import table
from .._engine.links import ANGLE, Link, Links
from .contents import Contents
from .edits import Edits
from .joint_kinds import anchors_of, kind_of
from .records import BodyRecord, JointRecord
from .sleep import Sleep
from .watched import Watched


class Joints:
    """Adds, changes and removes the joints of one world."""

    def __init__(
        self, links: Links, contents: Contents, sleep: Sleep, watched: Watched, edits: Edits
    ) -> None:
        self._links = links
        self._edits = edits
        self._contents = contents
        self._sleep = sleep
        self._watched = watched
        self.breakable: dict[int, JointRecord] = {}  # by their links' slots
        self._untuned: dict[BodyRecord, None] = {}

    def add(self, values: Mapping[str, Any], id: int | None = None) -> JointRecord:
        joint = self._contents.identify(JointRecord(values), id)
        if "angle" not in values:
            angle = table.angle.item(joint.body2.row) - table.angle.item(joint.body1.row)
            joint.angle = kind_of(joint).zero_angle(joint.spec, angle)
        self._contents.joints.add(joint)
        joint.body1.joints[joint] = joint.body2.joints[joint] = None
        self.update_filter(joint)
        return joint

    def remove(self, joint: JointRecord) -> None:
        self.unlink(joint)
        del joint.body1.joints[joint], joint.body2.joints[joint]
        self._contents.joints.discard(joint)
        self._note_colliders(joint)

    def forget(self, body: BodyRecord) -> None:
        self._untuned.pop(body, None)

    def set_motor(self, joint: JointRecord, velocity: float, max_force: float) -> None:
        if (velocity, max_force) == joint.motor:
            return
        joint.motor = velocity, max_force
        if joint.link is not None:
            self._sleep.wake_ends(joint)
            joint.link.set_motor(velocity, max_force)

    def update_filter(self, joint: JointRecord) -> None:
        """Follow a change of whether its bodies can touch."""
        self.relink(joint)
        self._note_colliders(joint)

    def update_breakable(self, joint: JointRecord) -> None:
        if joint.link is None:
            return
        joint.link.set_strength(joint.break_force)
        if joint.break_force < math.inf:
            self.breakable[joint.link.slot] = joint
            self._sleep.wake_ends(joint)
        else:
            self.breakable.pop(joint.link.slot, None)

    def unlink(self, joint: JointRecord) -> None:
        if joint.link is not None:
            self._sleep.wake_ends(joint)
            self.breakable.pop(joint.link.slot, None)
            joint.link.destroy()
            joint.link = None
            self._mark_untuned(joint)

    def relink(self, joint: JointRecord) -> None:
        """Build its constraints anew, if it has something to move."""
        self.unlink(joint)
        first, second = joint.ends
        if not ((first.is_movable or second.is_movable) and first.in_space and second.in_space):
            return
        self._sleep.wake_ends(joint)
        rows = first.row, second.row
        joint.link = link = Link(self._links, rows, anchors_of(joint.spec), joint.collide)
        link.set_rest(ANGLE, joint.angle)
        link.set_motor(*joint.motor)
        kind_of(joint).build(joint.spec, link)
        self._mark_untuned(joint)
        self.update_breakable(joint)

    def _note_colliders(self, joint: JointRecord) -> None:
        for collider in min(joint.body1.colliders, joint.body2.colliders, key=len):
            self._watched.note(collider)

    def _mark_untuned(self, joint: JointRecord) -> None:
        if kind_of(joint).is_tuned:
            self._untuned.update(dict.fromkeys(joint.ends))

    def mark_all_untuned(self) -> None:
        for joint in self._contents.joints.all():
            self._mark_untuned(joint)

    def tune(self, dt: float) -> None:
        """Fit the joints of bodies that changed to a solve of `dt`."""
        if not self._untuned:
            return

        @cache
        def tuned_on(body: BodyRecord) -> list[JointRecord]:
            return [j for j in body.joints if j.link is not None and kind_of(j).is_tuned]

        movable = [body for body in self._untuned if body.is_movable]
        for body in self._untuned:
            table.spring_force[body.row] = table.spring_torque[body.row] = 0
        for body in movable:
            self._edits.mark_forced(body.row)
            self._edits.any_springs = True
        for joint in dict.fromkeys(joint for body in movable for joint in tuned_on(body)):
            kind_of(joint).tune(joint.spec, joint, dt, lambda body: len(tuned_on(body)))
        self._untuned.clear()
