"""Push what has sunk into a body with a locked axis out again.

The engine shares the push out of an overlap by mass, and knows nothing of the lock. A light locked
body would take nearly all of it, and then not move. A position pass hands that share on.
"""

import numpy as np

from .._joints.links import read_tags
from .._joints.passes import JointedIslands
from .._joints.position_pass import PositionPass
from .._model.part import Follower, part
from .._model.records import BodyRecord
from .._munk import islands, table
from .iterations import Iterations

_NEGLIGIBLE = 1e-3  # m/s


@part
class AxisLocks(Follower):
    """Its users are the bodies that have one."""

    iterations: Iterations

    follows = BodyRecord

    def follow(self, body: BodyRecord) -> None:
        if body.lock is not None or body in self.users:
            self.use(body, body.lock is not None)

    def push_out(self) -> None:
        if not self.space.manifolds.any:
            return
        rows = self.space.awake().having(table.LOCK_X | table.LOCK_Y)
        biases = table.bias[rows]
        lost = np.abs(biases - table.unlocked(rows, biases))
        if len(rows := rows[lost > _NEGLIGIBLE * self.space.unit]):
            iterations = self.iterations
            locked = JointedIslands(iterations, rows)
            with PositionPass(self.space.manifolds, locked, read_tags(iterations.graph.rows)[-1]):
                iterations.run(locked.rounds_without_motors)
            biases = table.unlocked(locked.bodies, table.bias[locked.bodies])
            islands.restart_timers(locked.bodies, np.abs(biases) > _NEGLIGIBLE * self.space.unit)
