"""Joints between bodies."""

import math

from pymunk import Vec2d

from ._base import checks as check
from ._base.interrupts import gc_paused_calls, uninterrupted
from ._base.options import Option
from ._handle import Handle
from ._joints.kinds import KINDS, check_span, kind_of
from ._joints.store import motor, servo
from ._model.records import JointRecord
from .body import RigidBody
from .joint_specs import JointSpec

__all__ = ["Joint"]


@gc_paused_calls
class Joint(Handle[JointRecord]):
    """A joint. Make one with `World.add_joint`. It is idle while it has nothing to move."""

    __slots__ = ()

    _record_class = JointRecord
    _lasting = ("user_data", "body1", "body2")

    def _update_filter(self) -> None:
        self._sim.joints.update_filter(self._record)

    def _update_breakable(self) -> None:
        self._sim.joints.update_breakable(self._record)

    @Option[bool, bool](False, check.flag, _update_filter)
    def collide(self) -> bool:
        """Whether its two bodies can touch. Default: False."""
        return self._live().collide

    @Option[float, float](math.inf, check.amount, _update_breakable)
    def break_force(self) -> float:
        """The `force` in newtons above which it breaks. Default: infinity."""
        return self._live().break_force

    @Option[float, float](math.inf, check.amount, _update_breakable)
    def break_torque(self) -> float:
        """The size of `torque` in N·m above which it breaks. Default: infinity."""
        return self._live().break_torque

    @property
    def body1(self) -> RigidBody:
        """The first body. It stays readable after the joint has broken or been removed."""
        body: RigidBody = self._sim.contents.handle_of(self._record.body1)
        return body

    @property
    def body2(self) -> RigidBody:
        """The second body. It stays readable too."""
        body: RigidBody = self._sim.contents.handle_of(self._record.body2)
        return body

    @property
    def spec(self) -> JointSpec:
        """Its kind and settings. Assign another of the same kind to change anchors or limits."""
        return self._live().spec

    @spec.setter
    @uninterrupted
    def spec(self, spec: JointSpec) -> None:
        kind = type(self.spec)
        check.instance("spec", spec, kind, f"a {kind.__name__}, as it was")
        if spec != self.spec:
            check_span(spec, self._record.ends, self._sim.space.period)
            self._sim.joints.set_spec(self._record, spec)

    @property
    def force(self) -> float:
        """The mean load on its anchors in the latest step that solved it, in newtons."""
        link = self._live().link
        return 0.0 if link is None else abs(link.load)

    @property
    def reaction(self) -> Vec2d:
        """That load as a vector: the mean force on body2. It points at body1 under tension."""
        link = self._live().link
        return check.vec2d(0j if link is None else link.load)

    @property
    def torque(self) -> float:
        """The mean torque on body2 about its anchor in that step, motor included, in N·m."""
        link = self._live().link
        return 0.0 if link is None else link.torque

    @property
    def motor_force(self) -> float:
        """The mean N or N·m of its motor or servo alone, on body2 toward a larger `position`."""
        link = self._able("motor_force", "takes_motor").link
        return 0.0 if link is None else link.drive_force

    @property
    def position(self) -> float:
        """A hinge's angle in radians, or a slider's or a wheel's travel in metres.

        For a rope, a rod or a spring it is the distance between the anchors.
        """
        joint = self._able("position")
        return kind_of(joint).position(joint.spec, joint)

    @property
    def velocity(self) -> float:
        """The rate of `position`, in rad/s or m/s."""
        joint = self._able("velocity")
        return kind_of(joint).velocity(joint.spec, joint)

    def set_motor(self, velocity: float, max_force: float) -> None:
        """Drive it at `velocity` (rad/s or m/s) with at most `max_force` (N·m or N).

        It drives `position`, or turns a wheel. It replaces a servo.
        A velocity of 0 is a brake, and a `max_force` of 0 turns the motor off.
        On a rope or a rod it changes `spec.length`, and holds it against a load that is too much.
        """
        joint = self._able("set_motor", "takes_motor")
        drive = motor(check.speed("velocity", velocity), check.amount("max_force", max_force))
        self._sim.joints.set_drive(joint, drive)

    def set_servo(
        self, position: float, stiffness: float, damping: float, max_force: float = math.inf
    ) -> None:
        """Pull a hinge or a slider toward `position` with a spring. It replaces a motor.

        The torque in N·m, or the force in N, is `stiffness * error - damping * velocity`, up to
        `max_force`. At 0, the servo is off.
        """
        joint = self._able("set_servo", "takes_servo")
        drive = servo(
            check.angle("position", position),
            check.spring("stiffness", stiffness),
            check.spring("damping", damping),
            check.amount("max_force", max_force),
        )
        self._sim.joints.set_drive(joint, drive)

    def _able(self, name: str, ability: str = "has_position") -> JointRecord:
        if not getattr(kind_of(self._live()), ability):
            kinds = [spec.__name__ for spec, kind in KINDS.items() if getattr(kind, ability)]
            raise TypeError(f"{name} needs a {' or '.join(kinds)} joint, got {self!r}")
        return self._record

    def _describe(self) -> str:
        return f"{type(self.spec).__name__} between bodies {self.body1.id} and {self.body2.id}"

    def _remove(self) -> None:
        self._sim.joints.remove(self._record)
