"""Break the joints that bear more than they can."""

from typing import Any

from .._engine.constraints import Link
from .._engine.space import Awake, Space
from .._state.joints import Joints
from .._state.records import JointRecord, Piece, by_id
from ..events import JointBroken


class Breaking:
    """Looks only at the breakable joints of awake bodies."""

    def __init__(self, space: Space[Piece], joints: Joints, events: list[Any]) -> None:
        self._space = space
        self._joints = joints
        self._events = events
        self._seen: tuple[Awake, int] | None = None
        self._loaded: list[tuple[JointRecord, Link]] = []

    def break_overloaded(self) -> None:
        if not (breakable := self._joints.breakable):
            return
        if self._seen != (now := (self._space.awake(), self._joints.revision)):
            self._seen = now
            rows = set(now[0].rows.tolist())
            self._loaded = [item for item in breakable.items() if item[1].is_among(rows)]
        overloaded = [joint for joint, link in self._loaded if link.force() > joint.break_force]
        for joint in sorted(overloaded, key=by_id):
            self._events.append(JointBroken(joint.handle))
            self._joints.remove(joint)
