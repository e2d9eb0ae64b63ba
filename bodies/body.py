"""Rigid bodies."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn, Unpack

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import HUGE, VecLike, vec2d
from ._base.interrupts import gc_paused, gc_paused_calls, uninterrupted
from ._base.options import Option, checks_of
from ._geometry.convex import cross, dot
from ._handle import Handle
from ._model.records import BodyRecord
from ._model.weighing import mass_of
from ._queries import reading
from ._tools.given_mass import density_for, set_mass
from .body_type import BodyType, check_can_move, check_type
from .collider import Collider, ColliderOptions, add_collider, check_collider
from .contacts import Contact
from .shapes import Shape, check_shape

if TYPE_CHECKING:
    from .joints import Joint

__all__ = ["RigidBody"]


@gc_paused_calls
class RigidBody(Handle[BodyRecord]):
    """A body of one of the four types. Make one with `World.add_body`.

    Only a dynamic body reacts to forces and impulses. With `wake_up=False` it is neither woken nor
    kept awake by them.
    """

    __slots__ = ()

    _record_class = BodyRecord

    def _update_type(self) -> None:
        self._sim.bodies.update_type(self._record)

    @Option[BodyType | str, BodyType]("dynamic", check_type, _update_type)
    def body_type(self) -> BodyType:
        """What moves it. It can be changed at any time."""
        return self._live().body_type  # type: ignore[return-value]  # the check made it one

    def _set_translation(self, origin: complex) -> None:
        self._sim.edits.teleport(self._record.row, origins=origin)

    def _set_rotation(self, angle: float) -> None:
        self._sim.edits.teleport(self._record.row, angles=angle)

    def _set_linvel(self, linvel: complex) -> None:
        if linvel != reading.linvel(self._record.row):
            check_can_move(self._record.body_type, "linvel", linvel)
        self._sim.edits.set_linvel(self._record.row, linvel)

    def _set_angvel(self, angvel: float) -> None:
        if angvel != reading.angvel(self._record.row):
            check_can_move(self._record.body_type, "angvel", angvel)
        self._sim.edits.set_angvel(self._record.row, angvel)

    def _spread_additional_mass(self) -> None:
        self._record.additional_shape = None
        self._rebuild()

    def _rebuild(self) -> None:
        self._sim.bodies.rebuild(self._record)

    def _update_forces(self) -> None:
        self._sim.bodies.update_forces(self._record)

    def _tell_features(self) -> None:
        self._sim.hooks.follow(self._record)
        self._update_sleep()

    def _update_sleep(self) -> None:
        self._sim.sleep.update_flag(self._record)

    def _update_presence(self) -> None:
        self._sim.bodies.update_presence(self._record)

    @Option[VecLike, Vec2d]((0, 0), check.vector, write=_set_translation)
    def translation(self) -> Vec2d:
        """Its origin in metres. Default: (0, 0).

        Assigning teleports: it carries nothing along, and drops a target.
        """
        return vec2d(reading.origin(self._live().row))

    @Option[float, float](0, check.angle, write=_set_rotation)
    def rotation(self) -> float:
        """Its angle in radians, with whole turns kept. Default: 0.

        Assigning teleports, and turns it about its origin.
        """
        return reading.angle(self._live().row)

    @Option[VecLike, Vec2d]((0, 0), check.velocity, write=_set_linvel)
    def linvel(self) -> Vec2d:
        """The velocity of its centre of mass in m/s. Default: (0, 0).

        For a position-based body it is that of the origin, and follows from the targets.
        """
        return vec2d(reading.linvel(self._live().row))

    @Option[float, float](0, check.speed, write=_set_angvel)
    def angvel(self) -> float:
        """Its spin in rad/s. Default: 0."""
        return reading.angvel(self._live().row)

    @Option[float, float](0, check.factor, _update_forces)
    def linear_damping(self) -> float:
        """In 1/s: each step divides `linvel` by `1 + dt * damping`. Default: 0."""
        return self._live().linear_damping

    @Option[float, float](0, check.factor, _update_forces)
    def angular_damping(self) -> float:
        """In 1/s: each step divides `angvel` by `1 + dt * damping`. Default: 0."""
        return self._live().angular_damping

    @Option[float, float](1, check.signed_factor, _update_forces)
    def gravity_scale(self) -> float:
        """The multiple of the world's gravity that it feels. Default: 1."""
        return self._live().gravity_scale

    @Option[float, float](math.inf, check.amount, _tell_features)
    def max_speed(self) -> float:
        """The most m/s that its own forces and impulses give it. Default: infinity."""
        return float(self._stored("max_speed"))

    @Option[float, float](0, check.mass, _spread_additional_mass)
    def additional_mass(self) -> float:
        """Mass in kg on top of the colliders'. Assigning spreads it like theirs. Default: 0."""
        return self._live().additional_mass

    @Option[bool, bool](False, check.flag, _rebuild)
    def lock_rotation(self) -> bool:
        """Whether a dynamic body is kept from turning. Default: False."""
        return self._live().lock_rotation

    @Option[bool, bool](False, check.flag, _rebuild)
    def lock_x(self) -> bool:
        """Whether a dynamic body's centre is kept from moving along x. Default: False."""
        return self._live().lock_x

    @Option[bool, bool](False, check.flag, _rebuild)
    def lock_y(self) -> bool:
        """Whether a dynamic body's centre is kept from moving along y. Default: False."""
        return self._live().lock_y

    @Option[bool, bool](True, check.flag, _update_sleep)
    def can_sleep(self) -> bool:
        """False keeps it awake, and with it all that it touches. Default: True."""
        return self._live().can_sleep

    @Option[bool, bool](False, check.flag, _rebuild)
    def ccd_enabled(self) -> bool:
        """Whether it is swept against dynamic bodies and sensors too. Default: False."""
        return self._live().ccd_enabled

    @Option[bool, bool](True, check.flag, _update_presence)
    def enabled(self) -> bool:
        """False takes it out of the simulation and of queries, for now. Default: True."""
        return self._live().enabled

    def _describe(self) -> str:
        x, y = self.translation
        state = ", disabled" if not self.enabled else ", asleep" * self.is_sleeping
        return f"{self.body_type} at ({x:g}, {y:g}){state}"

    def _remove(self) -> None:
        self._sim.bodies.remove(self._record)

    # Points

    def pose(self, interpolate: bool = False) -> tuple[float, float, float]:
        """Its x and y in metres, and its rotation in radians.

        Interpolated, they lie `world.alpha` of the way from the step before to the latest.
        """
        back = (1 - self._sim.clock.alpha) * check.flag("interpolate", interpolate)
        origin, angle = reading.pose(self._live().row, back)
        return origin.real, origin.imag, angle

    def local_to_world(self, point: VecLike) -> Vec2d:
        """A point of the body's frame in the world's, in metres."""
        return vec2d(reading.to_world(self._live().row, check.vector("point", point)))

    def world_to_local(self, point: VecLike) -> Vec2d:
        """A point of the world's frame in the body's, in metres."""
        row = self._live().row
        return vec2d((check.vector("point", point) - reading.origin(row)) / reading.turn(row))

    def velocity_at_point(self, point: VecLike) -> Vec2d:
        """The velocity in m/s of the part of the body that is at a world point."""
        return vec2d(reading.velocity_at(self._live().row, check.vector("point", point)))

    # Forces and impulses

    def add_force(self, force: VecLike, wake_up: bool = True) -> None:
        """Add a force in newtons at the centre of mass. It persists until `reset_forces`."""
        self._add_force(False, check.vector("force", force, HUGE), 0.0, wake_up)

    def add_force_at_point(self, force: VecLike, point: VecLike, wake_up: bool = True) -> None:
        """Add a force in newtons at a world point. The force and its torque both persist."""
        checked = check.vector("force", force, HUGE)
        self._add_force(False, checked, cross(self._arm(point), checked), wake_up)

    def add_torque(self, torque: float, wake_up: bool = True) -> None:
        """Add a torque in N·m. It persists until `reset_torques`."""
        self._add_force(False, 0j, check.number("torque", torque), wake_up)

    def apply_force(self, force: VecLike, wake_up: bool = True) -> None:
        """Apply a force in newtons at the centre of mass, for the next step only."""
        self._add_force(True, check.vector("force", force, HUGE), 0.0, wake_up)

    def apply_force_at_point(self, force: VecLike, point: VecLike, wake_up: bool = True) -> None:
        """Apply a force in newtons at a world point, for the next step only."""
        checked = check.vector("force", force, HUGE)
        self._add_force(True, checked, cross(self._arm(point), checked), wake_up)

    def apply_torque(self, torque: float, wake_up: bool = True) -> None:
        """Apply a torque in N·m, for the next step only."""
        self._add_force(True, 0j, check.number("torque", torque), wake_up)

    def reset_forces(self, wake_up: bool = True) -> None:
        """Drop the forces given so far. Torques stay."""
        self._sim.edits.reset_forces(self._live().row, check.flag("wake_up", wake_up))

    def reset_torques(self, wake_up: bool = True) -> None:
        """Drop the torques given so far, those of `add_force_at_point` too."""
        self._sim.edits.reset_torques(self._live().row, check.flag("wake_up", wake_up))

    def apply_impulse(self, impulse: VecLike, wake_up: bool = True) -> None:
        """Change the velocity now, by an impulse in N·s at the centre of mass."""
        self._apply_impulse(check.vector("impulse", impulse, HUGE), 0.0, wake_up)

    def apply_impulse_at_point(
        self, impulse: VecLike, point: VecLike, wake_up: bool = True
    ) -> None:
        """Change velocity and spin now, by an impulse in N·s at a world point."""
        checked = check.vector("impulse", impulse, HUGE)
        self._apply_impulse(checked, cross(self._arm(point), checked), wake_up)

    def apply_torque_impulse(self, impulse: float, wake_up: bool = True) -> None:
        """Change the spin now, by an angular impulse in N·m·s."""
        self._apply_impulse(0j, check.number("impulse", impulse), wake_up)

    @property
    def user_force(self) -> Vec2d:
        """The sum of the persistent forces, in newtons."""
        return vec2d(reading.user_force(self._live().row))

    @property
    def user_torque(self) -> float:
        """The sum of the persistent torques, in N·m."""
        return reading.user_torque(self._live().row)

    def _arm(self, point: VecLike) -> complex:
        center = reading.center(self._live().row)
        return check.vector("point", point) - center

    def _add_force(self, once: bool, force: complex, torque: float, wake_up: bool) -> None:
        row = self._live().row
        self._sim.edits.add_force(row, force, torque, once, check.flag("wake_up", wake_up))

    def _apply_impulse(self, impulse: complex, angular: float, wake_up: bool) -> None:
        row = self._live().row
        self._sim.edits.apply_impulse(row, impulse, angular, check.flag("wake_up", wake_up))

    # Targets

    def set_next_kinematic_translation(self, translation: VecLike) -> None:
        """Say where a position-based body's origin is to be after the next step, in metres."""
        body = self._live()
        if body.body_type != "kinematic_position":
            self._refuse_target("set_next_kinematic_translation", "linvel")
        self._sim.edits.set_target(body.row, check.vector("translation", translation))

    def set_next_kinematic_rotation(self, angle: float) -> None:
        """Say how a position-based body is to stand after the next step. It turns the short way."""
        body = self._live()
        if body.body_type != "kinematic_position":
            self._refuse_target("set_next_kinematic_rotation", "angvel")
        self._sim.edits.set_target_angle(body.row, check.angle("angle", angle))

    def _refuse_target(self, method: str, velocity: str) -> NoReturn:
        other = "teleport it" if self.body_type == "fixed" else f"set its {velocity}"
        raise ValueError(
            f"{method} needs a position-based body, got {self!r}; "
            f"set its body_type to 'kinematic_position', or {other}"
        )

    @property
    def next_translation(self) -> Vec2d:
        """The pending target in metres, or else the present `translation`."""
        return vec2d(reading.next_pose(self._live().row)[0])

    @property
    def next_rotation(self) -> float:
        """The pending target in radians, or else the present `rotation`."""
        return reading.next_pose(self._live().row)[1]

    # Mass

    @property
    @gc_paused
    def mass(self) -> float:
        """In kg. At zero, a dynamic body neither falls nor can be pushed. Default: its shapes'.

        Assigning scales its densities and its `additional_mass` alike, so its centre stays.
        """
        return mass_of(self._live()).mass

    @mass.setter
    @uninterrupted
    def mass(self, mass: float) -> None:
        set_mass(self._sim, self._live(), check.mass("mass", mass))

    @property
    @gc_paused
    def inertia(self) -> float:
        """Its moment of inertia about the centre of mass, in kg·m². At zero, nothing turns it."""
        return mass_of(self._live()).inertia

    @property
    @gc_paused
    def center_of_mass(self) -> Vec2d:
        """Its centre of mass in the world, in metres."""
        body = self._live()
        return vec2d(reading.to_world(body.row, mass_of(body).center))

    @property
    @gc_paused
    def kinetic_energy(self) -> float:
        """The energy of its motion and spin, in joules."""
        body = self._live()
        mass, center, inertia = mass_of(body)
        velocity = reading.velocity_at(body.row, reading.to_world(body.row, center))
        return (mass * dot(velocity, velocity) + inertia * self.angvel**2) / 2

    @property
    def angular_momentum(self) -> float:
        """Its angular momentum about its own centre of mass, in kg·m²/s."""
        return self.inertia * self.angvel

    @uninterrupted
    def set_additional_mass_properties(
        self, mass: float, local_center: VecLike, inertia: float
    ) -> None:
        """Replace `additional_mass`: kg, its local centre in metres, and kg·m² about that."""
        body = self._live()
        shape = check.vector("local_center", local_center), check.mass("inertia", inertia)
        body.additional_mass, body.additional_shape = check.mass("mass", mass), shape
        self._rebuild()

    # Sleep

    @property
    def is_sleeping(self) -> bool:
        """Whether it is asleep. Only dynamic bodies sleep."""
        return bool(reading.is_asleep(self._live().row))

    def sleep(self) -> None:
        """Stop the body and its whole island, and put them to sleep. Ignored if it cannot sleep."""
        self._sim.sleep.put_to_sleep(self._live())

    def wake_up(self) -> None:
        """Wake the body and its whole island."""
        self._sim.sleep.wake(self._live().row)

    # Parts

    @uninterrupted
    def add_collider(self, shape: Shape, **options: Unpack[ColliderOptions]) -> Collider:
        """Attach a shape. Its area times its density adds to the mass.

        Keyword Args:
            translation: Its place in metres. Default: (0, 0).
            rotation: Its angle in radians. Default: 0.
            density: In kg/m². Default: 1.
            mass: In kg, instead of a density. Default: that of the density.
            friction: Coulomb friction. Default: 0.5.
            restitution: Bounce, from 0 to 1. Default: 0.
            rolling_resistance: The torque against rolling, over radius × load. Default: 0.
            friction_combine: Or "min", "multiply", "max" or "geometric_mean". Default: "average".
            restitution_combine: The same choice for bounce. Default: "average".
            impact_speed: Hits from this many m/s give an `ImpactEvent`. Default: None.
            sensor: Whether it only reports overlaps. Default: False.
            events: Whether its contacts give a `CollisionEvent`. Default: False.
            groups: The 32 groups that it is in, as bits. Default: all.
            mask: The 32 groups that it meets, as bits. Default: all.
            one_way: The local direction in which bodies pass through it. Default: None.
            surface_velocity: Its speed as a conveyor, in m/s. Default: (0, 0).
            fluid: A `Fluid` that fills it, which makes it a sensor with no mass. Default: None.
            user_data: Anything you like. Default: None.

        Raises:
            TypeError: For an unknown option, or a value of the wrong type.
            ValueError: For NaN, a value out of range, or a world that is full.
            RemovedError: If the body has been removed.
        """
        body = self._live()
        return add_collider(self._sim, body, shape, check_collider(self._sim, shape, options))

    @property
    @gc_paused
    def colliders(self) -> tuple[Collider, ...]:
        """Its colliders, oldest first."""
        return tuple([collider.handle for collider in self._live().colliders])

    @property
    @gc_paused
    def joints(self) -> tuple[Joint, ...]:
        """Its joints, oldest first."""
        return tuple([joint.handle for joint in self._live().joints])

    @property
    @gc_paused
    def is_touching(self) -> bool:
        """Whether it has any `contacts`. This is the cheaper question."""
        return self._sim.touches.is_touching(self._live().row)

    @property
    @gc_paused
    def contacts(self) -> list[Contact]:
        """What it touches now, asleep or not: one for each pair of solid colliders."""
        touches = self._sim.touches.with_impulses(self._live())
        return [
            Contact(other.handle, own.handle, vec2d(point), vec2d(normal), impulse, vec2d(friction))
            for (own, other, point, normal), impulse, friction in touches
        ]


@cache
def _keyword_checks() -> dict[str, check.Check]:
    declared = {name: each for name, each in checks_of(RigidBody).items() if name != "body_type"}
    return declared | {"mass": check.mass}


def check_body(
    body_type: BodyType, shapes: tuple[Shape, ...], options: Mapping[str, Any]
) -> dict[str, Any]:
    """A `mass` comes back as the `density` of the shapes."""
    hint = "Materials belong to colliders: see add_collider"
    checked = check.options(options, _keyword_checks(), hint)
    for name in ("linvel", "angvel"):
        check_can_move(body_type, name, checked.get(name, 0))
    if "mass" in checked:
        area = sum([check_shape("shape", shape).area for shape in shapes])
        checked["density"] = density_for(checked.pop("mass"), area)
    return checked
