"""Keep the engine's constraints in step with the joints, whatever their kind."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

from .._engine import table
from .._engine.constraints import Link
from .._engine.gaps import GapCloser
from .._engine.space import Space
from .contents import Contents
from .joint_kinds import kind_of
from .records import BodyRecord, JointRecord, Piece
from .sleep import Sleep
from .watched import Watched


class Joints:
    """Adds, changes and removes the joints of one world."""

    def __init__(
        self, space: Space[Piece], contents: Contents, sleep: Sleep, watched: Watched
    ) -> None:
        self._space = space
        self._contents = contents
        self._sleep = sleep
        self._watched = watched
        self.gaps: GapCloser | None = None  # made for the first chain of joints
        self.breakable: dict[JointRecord, Link] = {}
        self.revision = 0  # a count of the changes to `breakable`
        self._untuned: dict[BodyRecord, None] = {}

    def add(self, values: Mapping[str, Any], id: int | None = None) -> JointRecord:
        joint = self._contents.identify(JointRecord(values), id)
        if "angle" not in values:
            angle = table.angle.item(joint.body2.row) - table.angle.item(joint.body1.row)
            joint.angle = kind_of(joint).zero_angle(joint.spec, angle)
        self._contents.joints.add(joint)
        joint.body1.joints[joint] = joint.body2.joints[joint] = None
        self.update_filter(joint)
        self._relink_neighbours(joint, 2)
        return joint

    def remove(self, joint: JointRecord) -> None:
        self.unlink(joint)
        del joint.body1.joints[joint], joint.body2.joints[joint]
        self._contents.joints.discard(joint)
        self._note_colliders(joint)
        self._relink_neighbours(joint, 1)
        if joint.is_running:
            self._update_sleep_flags(joint)

    def forget(self, body: BodyRecord) -> None:
        self._untuned.pop(body, None)

    def set_motor(self, joint: JointRecord, velocity: float, max_force: float) -> None:
        if (velocity, max_force) == joint.motor:
            return
        had_motor, was_running = bool(joint.motor[1]), joint.is_running
        joint.motor = velocity, max_force
        if joint.link is None or had_motor != bool(max_force):
            self.relink(joint)
        else:
            joint.link.run_motor(velocity, max_force)
        if was_running != joint.is_running:
            self._update_sleep_flags(joint)

    def update_filter(self, joint: JointRecord) -> None:
        """Follow a change of whether its bodies can touch."""
        self.relink(joint)
        self._note_colliders(joint)

    def update_breakable(self, joint: JointRecord) -> None:
        if joint.link is not None and joint.break_force < math.inf:
            self.breakable[joint] = joint.link
            self.revision += 1
            self._sleep.wake_ends(joint)
        elif self.breakable.pop(joint, None):
            self.revision += 1

    def unlink(self, joint: JointRecord) -> None:
        if joint.link is not None:
            self._sleep.wake_ends(joint)
            joint.link.destroy()
            joint.link = None
            self.update_breakable(joint)
            self._mark_untuned(joint)

    def relink(self, joint: JointRecord) -> None:
        """Build its constraints anew, if it has something to move."""
        self.unlink(joint)
        first, second = joint.ends
        if not ((first.is_movable or second.is_movable) and first.in_space and second.in_space):
            return
        self._sleep.wake_ends(joint)
        kind, gaps = kind_of(joint), None
        chained = any(len(end.joints) > 1 and end.is_movable for end in joint.ends)
        if chained or kind.is_compound(joint.spec):
            gaps = self.gaps = self.gaps or GapCloser(self._space.unit)
        joint.link = Link(self._space, first.row, second.row, joint.collide, gaps)
        kind.build(joint.spec, joint, joint.link, self._space.unit)
        joint.link.run_motor(*joint.motor)
        self._mark_untuned(joint)
        self.update_breakable(joint)

    def _relink_neighbours(self, joint: JointRecord, count: int) -> None:
        """Relink the joints beside this one that have just become part of a chain, or left it."""
        for end in joint.ends:
            if len(end.joints) == count and end.is_movable:
                self.relink(next(other for other in end.joints if other is not joint))

    def _note_colliders(self, joint: JointRecord) -> None:
        for collider in min(joint.body1.colliders, joint.body2.colliders, key=len):
            self._watched.note(collider)

    def _update_sleep_flags(self, joint: JointRecord) -> None:
        for end in joint.ends:
            self._sleep.update_flag(end)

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
        for joint in dict.fromkeys(joint for body in movable for joint in tuned_on(body)):
            kind_of(joint).tune(joint.spec, joint, dt, lambda body: len(tuned_on(body)))
        self._untuned.clear()
