"""Break the joints that bear more than they can."""

import math
from typing import Any, ClassVar

import numpy as np

from .._core.feature import Feature
from .._core.records import JointRecord, by_id
from .._joints.solve import JointSolver
from ..events import JointBroken


class Breaking(Feature):
    """Runs at the end of a step, when the loads are its means."""

    follows = JointRecord
    options: ClassVar[dict[str, Any]] = {"break_force": math.inf, "break_torque": math.inf}

    def end_step(self, _dt: float) -> None:
        if (active := self.sim.feature(JointSolver).active) is None:
            return
        slots, links = active.slots, self.sim.links.table
        force, torque = links["strength"][slots].T
        loads, torques = np.abs(links["load"][slots]), np.abs(links["torque"][slots])
        overloaded = slots[(loads > force) | (torques > torque)]
        joints = (self.sim.joints.by_slot[slot] for slot in overloaded.tolist())
        for joint in sorted(joints, key=by_id):
            self.sim.events.append(JointBroken(joint.handle))
            self.sim.joints.remove(joint)
