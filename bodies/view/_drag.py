"""Drag a body with the pointer."""

from pymunk import Vec2d

from ..body import RigidBody
from ..joint_specs import Grab
from ..world import World

_STRENGTH = 1000  # m/s²: the most that it accelerates the body alone
_SPIN_DAMPING = 6  # 1/s, or a body held by a corner would swing for ever


class Grip:
    """While it lasts, the world has one more body, the cursor, and a `Grab` from it."""

    def __init__(self, world: World, body: RigidBody, point: Vec2d) -> None:
        self._world, self._body = world, body
        self._cursor = world.add_body("kinematic_position", translation=point)
        force = _STRENGTH * world.length_unit * body.mass
        self._joint = world.add_joint(
            Grab(force, anchor2=body.world_to_local(point)), self._cursor, body
        )

    def pull(self, point: Vec2d, frame_time: float) -> None:
        if not self._joint.removed:
            self._cursor.set_next_kinematic_translation(point)
            share = min(_SPIN_DAMPING * frame_time, 1)
            self._body.apply_torque_impulse(-share * self._body.angular_momentum)

    def release(self) -> None:
        self._world.remove(self._cursor)
