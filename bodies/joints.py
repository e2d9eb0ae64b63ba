"""Joints between bodies, built from the engine's constraints."""

from __future__ import annotations

import math
from cmath import rect
from functools import cache
from typing import TYPE_CHECKING, Any, Self

from ._base import checks as check
from ._base.interrupts import uninterrupted
from ._base.limits import MIN_SIZE
from ._base.options import Option
from ._engine import table
from ._engine.constraints import FAR, Link
from ._engine.drift import Drift
from ._engine.space import Awake
from ._geometry.convex import dot
from ._handle import Handle
from .body import RigidBody
from .events import JointBroken
from .joint_specs import JointSpec, Prismatic, Revolute, Rope, Spring, Weld

if TYPE_CHECKING:
    from .world import World


def check_spec(name: str, value: Any) -> JointSpec:
    return check.instance(name, value, JointSpec, "a kind of joint such as Revolute() or Rope(2)")


class Joint(Handle):
    """A joint. Make one with `World.add_joint`. It is idle while it has nothing to move."""

    __slots__ = (
        *("_angle", "_body1", "_body2", "_break_force", "_collide", "_link", "_motor", "_spec"),
    )

    _lasting = ("_user_data", "_body1", "_body2")
    _spec: JointSpec
    _body1: RigidBody
    _body2: RigidBody
    _collide: bool
    _break_force: float
    _angle: float  # body2's rotation minus body1's that counts as zero
    _motor: tuple[float, float]  # velocity and force
    _link: Link | None

    collide = Option[bool, bool](check.flag, "_refilter", "Whether its two bodies can touch.")
    break_force = Option[float, float](
        check.amount, "_watch", "The `force` in newtons above which it breaks. Default: infinity."
    )

    @classmethod
    def _create(cls, world: World, values: dict[str, Any], id: int | None = None) -> Self:
        self = cls._new(world, id)
        self._link, self._motor = None, (0.0, 0.0)
        for name, value in values.items():
            setattr(self, "_" + name, value)
        if "angle" not in values:
            self._angle = self._body2.rotation - self._body1.rotation
            if isinstance(self._spec, Revolute):  # whole turns made earlier must not be unwound
                middle = sum(self._spec.limits) / 2 if self._spec.limits else self._angle
                self._angle = math.tau * round((self._angle - middle) / math.tau)
        world._joints.add(self)
        self._body1._joints[self] = self._body2._joints[self] = None
        self._refilter()
        self._rechain(2)
        return self

    def _describe(self) -> str:
        return f"{type(self._spec).__name__} between bodies {self._body1.id} and {self._body2.id}"

    @property
    def body1(self) -> RigidBody:
        """The first body. It stays readable after the joint has broken or been removed."""
        return self._body1

    @property
    def body2(self) -> RigidBody:
        """The second body. It stays readable too."""
        return self._body2

    @property
    def spec(self) -> JointSpec:
        """Its kind and settings. Assign another of the same kind to change anchors or limits."""
        self._check()
        return self._spec

    @spec.setter
    @uninterrupted
    def spec(self, spec: JointSpec) -> None:
        kind = type(self.spec)
        self._spec = check.instance("spec", spec, kind, f"a {kind.__name__}, as it was")
        self._relink()

    @property
    def force(self) -> float:
        """The load on its anchors in the latest step that solved it, in newtons."""
        self._check()
        return 0.0 if self._link is None else self._link.force()

    @property
    def position(self) -> float:
        """Body2 relative to body1: a hinge's angle in radians, or a slider's offset in metres."""
        spec, first, second = self._movable("position"), self._body1, self._body2
        if isinstance(spec, Revolute):
            return second.rotation - first.rotation - self._angle
        offset = second._to_world(complex(*spec.anchor2)) - first._to_world(complex(*spec.anchor1))
        return dot(offset, table.turn.item(first._row) * complex(*spec.axis))

    @uninterrupted
    def set_motor(self, velocity: float, max_force: float) -> None:
        """Drive `position` at `velocity` (rad/s or m/s) with at most `max_force` (N·m or N).

        A velocity of 0 is a brake, and a `max_force` of 0 turns the motor off.
        """
        self._movable("set_motor")
        motor = check.speed("velocity", velocity), check.amount("max_force", max_force)
        if motor == self._motor:
            return
        had_motor, was_running, self._motor = bool(self._motor[1]), self._is_running, motor
        if self._link is None or had_motor != bool(motor[1]):
            self._relink()
        else:
            self._link.run_motor(*motor)
        if was_running != self._is_running:
            self._reflag()

    def _movable(self, name: str) -> Revolute | Prismatic:
        if not isinstance(spec := self.spec, Revolute | Prismatic):
            raise TypeError(f"{name} needs a Revolute or Prismatic joint, got {self!r}")
        return spec

    @property
    def _is_running(self) -> bool:
        return all(self._motor)

    def _reflag(self) -> None:
        self._body1._reflag()
        self._body2._reflag()

    def _wake(self) -> None:
        self._world._sleep.wake(self._body1._row)
        self._world._sleep.wake(self._body2._row)

    def _watch(self) -> None:
        link = self._link if self._break_force < math.inf else None
        self._world._fragile.watch(self, link)
        if link is not None:
            self._wake()

    def _rechain(self, count: int) -> None:
        """Relink the joints beside this one that have just become part of a chain, or left it."""
        for end in (self._body1, self._body2):
            if len(end._joints) == count and table.inv_mass.item(end._row):
                next(joint for joint in end._joints if joint is not self)._relink()

    def _refilter(self) -> None:
        self._relink()
        self._note_colliders()

    def _note_colliders(self) -> None:
        for collider in min(self._body1._colliders, self._body2._colliders, key=len):
            self._world._touches.note(collider)

    def _unlink(self) -> None:
        if self._link is not None:
            self._wake()
            self._link.destroy()
            self._link = None
            self._watch()
            if isinstance(self._spec, Spring):
                self._world._sprung.update({self._body1: None, self._body2: None})

    def _relink(self) -> None:
        self._unlink()
        first, second, spec, space = self._body1, self._body2, self._spec, self._world._space
        solvable = (table.flags.item(first._row) | table.flags.item(second._row)) & table.DYNAMIC
        if not (solvable and first._in_space and second._in_space):
            return
        self._wake()
        drift = None
        chained = any(len(b._joints) > 1 and table.inv_mass.item(b._row) for b in (first, second))
        if chained or isinstance(spec, Prismatic) or getattr(spec, "limits", None):
            drift = self._world._drift = self._world._drift or Drift(space.unit)
        link = self._link = Link(space, first._row, second._row, self._collide, drift)
        anchor1, anchor2 = complex(*spec.anchor1), complex(*spec.anchor2)
        # The solver satisfies the last constraint best: a motor yields to the limits and the pivot.
        match spec:
            case Revolute(limits=limits):
                if self._motor[1]:
                    link.turning_motor()
                if limits is not None:
                    link.limit_angle(self._angle + limits[0], self._angle + limits[1])
                link.pivot(anchor1, anchor2)
            case Prismatic(limits=limits):
                axis, far = complex(*spec.axis), FAR * space.unit
                low, high = limits or (-far, far)
                anchor1, anchor2 = self._balanced(anchor1, anchor2)
                if self._motor[1]:
                    link.sliding_motor(anchor1, axis, anchor2)
                link.hold_angle(self._angle)
                if high - low < MIN_SIZE:
                    link.pivot(anchor1 + axis * low, anchor2)
                else:
                    link.groove(anchor1 + axis * low, anchor1 + axis * high, anchor2)
            case Weld():
                link.hold_angle(self._angle)
                link.pivot(*self._balanced(anchor1, anchor2))
            case Rope(length=length):
                link.rope(anchor1, anchor2, length)
            case Spring(rest_length=length, damping=damping):
                link.spring(anchor1, anchor2, length, damping)
                self._world._sprung.update({first: None, second: None})
        link.run_motor(*self._motor)
        self._watch()

    def _balanced(self, anchor1: complex, anchor2: complex) -> tuple[complex, complex]:
        """Anchors for the same joint at the point where a force turns both bodies alike.

        With the angle held, any shared point will do. At any other, the constraints on place and
        on angle undo each other's work, and a long lever makes them diverge.
        """
        first, second, turn = self._body1._row, self._body2._row, rect(1, self._angle)
        ease1, ease2 = table.inv_inertia.item(first), table.inv_inertia.item(second)
        arm1, arm2 = table.cog.item(first) - anchor1, (table.cog.item(second) - anchor2) * turn
        shift = (ease1 * arm1 + ease2 * arm2) / (ease1 + ease2 or 1)
        return anchor1 + shift, anchor2 + shift / turn

    def _remove(self) -> None:
        self._unlink()
        del self._body1._joints[self], self._body2._joints[self]
        self._world._joints.discard(self)
        self._note_colliders()
        self._rechain(1)
        self._removed = True
        if self._is_running:
            self._reflag()


def tune_springs(world: World) -> None:
    """Cap the stiffness of springs whose bodies changed, so that together they stay stable."""
    if not world._sprung:
        return
    dt = world._clock.dt / world._substeps

    @cache
    def springs_on(body: RigidBody) -> list[Joint]:
        return [j for j in body._joints if isinstance(j._spec, Spring) and j._link is not None]

    def softness(body: RigidBody, anchor: complex) -> float:
        arm = abs(anchor - table.cog.item(body._row))
        inverse = table.inv_mass.item(body._row) + arm**2 * table.inv_inertia.item(body._row)
        return inverse * len(springs_on(body))

    movable = [b for b in world._sprung if table.inv_mass.item(b._row)]
    for joint in dict.fromkeys(joint for body in movable for joint in springs_on(body)):
        if isinstance(spec := joint._spec, Spring) and joint._link is not None:
            total = softness(joint._body1, complex(*spec.anchor1))
            total += softness(joint._body2, complex(*spec.anchor2))
            joint._link.stiffen(min(spec.stiffness, 1 / (total * dt**2)))
    world._sprung.clear()


class Fragile:
    """The joints that can break. Only those of awake bodies are looked at."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._links: dict[Joint, Link] = {}
        self._awake: Awake | None = None
        self._loaded: list[tuple[Joint, Link]] = []

    def watch(self, joint: Joint, link: Link | None) -> None:
        if link is not None:
            self._links[joint], self._awake = link, None
        elif self._links.pop(joint, None):
            self._awake, self._loaded = None, []

    def break_overloaded(self) -> None:
        if not self._links:
            return
        if self._awake is not (awake := self._world._space.awake()):
            rows, self._awake = set(awake.rows.tolist()), awake
            self._loaded = [item for item in self._links.items() if item[1].is_among(rows)]
        overloaded = [joint for joint, link in self._loaded if link.force() > joint._break_force]
        for joint in sorted(overloaded, key=lambda joint: joint._id):
            joint._remove()
            self._world._events.append(JointBroken(joint))
