"""Break the joints that bear more than they can."""

import math
from typing import Any, ClassVar

import numpy as np

from .._joints.links import Links
from .._joints.solve import JointSolver
from .._joints.store import Joints
from .._model.part import Feature, part
from .._model.records import JointRecord, by_id
from ..events import JointBroken


@part
class Breaking(Feature):
    """Runs at the end of a step, when the loads are its means."""

    events: list[Any]
    links: Links
    joints: Joints
    joint_solver: JointSolver

    follows = JointRecord
    options: ClassVar[dict[str, Any]] = {"break_force": math.inf, "break_torque": math.inf}

    def end_step(self, _dt: float) -> None:
        if (active := self.joint_solver.active) is None:
            return
        slots, links = active.slots, self.links.table
        force, torque = links["strength"][slots].T
        loads, torques = np.abs(links["load"][slots]), np.abs(links["torque"][slots])
        overloaded = slots[(loads > force) | (torques > torque)]
        joints = (self.joints.by_slot[slot] for slot in overloaded.tolist())
        for joint in sorted(joints, key=by_id):
            self.events.append(JointBroken(joint.handle))
            self.joints.remove(joint)
