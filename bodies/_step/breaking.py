"""Break the joints that bear more than they can."""

from typing import Any

import numpy as np

from .._joints.links import Links
from .._state.joints import Joints
from .._state.records import by_id
from ..events import JointBroken
from .joint_rows import FewRows, JointRows


class Breaking:
    """Runs at the end of a step, when the loads are its means."""

    def __init__(self, links: Links, joints: Joints, events: list[Any]) -> None:
        self._links = links
        self._joints = joints
        self._events = events

    def break_overloaded(self, rows: JointRows | FewRows | None) -> None:
        if rows is None or not (breakable := self._joints.breakable):
            return
        slots, links = rows.active.slots, self._links.table
        force, torque = links["strength"][slots].T
        too_much = (np.abs(links["load"][slots]) > force) | (np.abs(links["twist"][slots]) > torque)
        overloaded = slots[too_much]
        joints = (self._joints.by_slot[slot] for slot in overloaded.tolist() if slot in breakable)
        for joint in sorted(joints, key=by_id):
            self._events.append(JointBroken(joint.handle))
            self._joints.remove(joint)
