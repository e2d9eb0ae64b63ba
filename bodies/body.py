"""Rigid bodies."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn, Unpack

from pymunk import Vec2d

from ._api.body_options import BodyWithOptions, check_can_move
from ._api.forces import Pushable
from ._base import checks as check
from ._base.checks import VecLike, vec2d
from ._base.interrupts import uninterrupted, whole, whole_calls
from ._base.options import Option, checks_of
from ._geometry.convex import dot
from ._state import reading
from ._state.mass import mass_of
from ._state.records import BodyRecord
from .body_type import BodyType, check_type
from .collider import Collider, ColliderOptions, add_collider, check_collider
from .contacts import Contact
from .shapes import Shape

if TYPE_CHECKING:
    from .joints import Joint

__all__ = ["RigidBody"]


@whole_calls
class RigidBody(BodyWithOptions, Pushable):
    """A body of one of the four types. Make one with `World.add_body`."""

    __slots__ = ()

    _record_class = BodyRecord

    def _update_type(self) -> None:
        self._state.bodies.update_type(self._record)

    @Option[BodyType | str, BodyType]("dynamic", check_type, _update_type)
    def body_type(self) -> BodyType:
        """What moves it. It can be changed at any time."""
        return self._live().body_type  # type: ignore[return-value]  # the check made it one

    def _describe(self) -> str:
        x, y = self.translation
        state = ", disabled" if not self.enabled else ", asleep" * self.is_sleeping
        return f"{self.body_type} at ({x:g}, {y:g}){state}"

    def _remove(self) -> None:
        self._state.bodies.remove(self._record)

    # Points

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

    # Targets

    def set_next_kinematic_translation(self, translation: VecLike) -> None:
        """Say where a position-based body's origin is to be after the next step, in metres."""
        body = self._live()
        if body.body_type != "kinematic_position":
            self._refuse_target("set_next_kinematic_translation", "linvel")
        self._state.edits.set_target(body.row, check.vector("translation", translation))

    def set_next_kinematic_rotation(self, angle: float) -> None:
        """Say how a position-based body is to stand after the next step. It turns the short way."""
        body = self._live()
        if body.body_type != "kinematic_position":
            self._refuse_target("set_next_kinematic_rotation", "angvel")
        self._state.edits.set_target_angle(body.row, check.angle("angle", angle))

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
    @whole
    def mass(self) -> float:
        """Its mass in kg. At zero, a dynamic body neither falls nor can be pushed."""
        return mass_of(self._live()).mass

    @property
    @whole
    def inertia(self) -> float:
        """Its moment of inertia about the centre of mass, in kg·m². At zero, nothing turns it."""
        return mass_of(self._live()).inertia

    @property
    @whole
    def center_of_mass(self) -> Vec2d:
        """Its centre of mass in the world, in metres."""
        body = self._live()
        return vec2d(reading.to_world(body.row, mass_of(body).center))

    @property
    @whole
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
        self._state.sleep.put_to_sleep(self._live())

    def wake_up(self) -> None:
        """Wake the body and its whole island."""
        self._state.sleep.wake(self._live().row)

    # Parts

    @uninterrupted
    def add_collider(self, shape: Shape, **options: Unpack[ColliderOptions]) -> Collider:
        """Attach a shape. Its area times its density adds to the mass.

        Keyword Args:
            translation: Its place in metres. Default: (0, 0).
            rotation: Its angle in radians. Default: 0.
            density: In kg/m². Default: 1.
            friction: Coulomb friction. Default: 0.5.
            restitution: Bounce, from 0 to 1. Default: 0.
            friction_combine: Or "min", "multiply", "max" or "geometric_mean". Default: "average".
            restitution_combine: The same choice for bounce. Default: "average".
            impact_speed: Hits from this many m/s give an `ImpactEvent`. Default: None.
            sensor: Whether it only reports overlaps. Default: False.
            events: Whether its contacts give a `CollisionEvent`. Default: False.
            groups: The 32 groups that it is in, as bits. Default: all.
            mask: The 32 groups that it meets, as bits. Default: all.
            one_way: The local direction in which bodies pass through it. Default: None.
            surface_velocity: Its speed as a conveyor, in m/s. Default: (0, 0).
            user_data: Anything you like. Default: None.

        Raises:
            TypeError: For an unknown option, or a value of the wrong type.
            ValueError: For NaN, a value out of range, or a world that is full.
            RemovedError: If the body has been removed.
        """
        body = self._live()
        return add_collider(self._state, body, shape, check_collider(self._state, shape, options))

    @property
    @whole
    def colliders(self) -> tuple[Collider, ...]:
        """Its colliders, oldest first."""
        return tuple([collider.handle for collider in self._live().colliders])

    @property
    @whole
    def joints(self) -> tuple[Joint, ...]:
        """Its joints, oldest first."""
        return tuple([joint.handle for joint in self._live().joints])

    @property
    @whole
    def is_touching(self) -> bool:
        """Whether it has any `contacts`. This is the cheaper question."""
        return self._state.touching.of_row(self._live().row)

    @property
    @whole
    def contacts(self) -> list[Contact]:
        """What it touches now, asleep or not: one for each pair of solid colliders."""
        touches = self._state.contacts.with_impulses(self._live())
        return [
            Contact(other.handle, own.handle, vec2d(point), vec2d(normal), impulse)
            for (own, other, point, normal), impulse in touches
        ]


def check_body(body_type: BodyType, options: Mapping[str, Any]) -> dict[str, Any]:
    hint = "Materials belong to colliders: see add_collider"
    checked = check.options(options, checks_of(BodyWithOptions), hint)
    for name in ("linvel", "angvel"):
        check_can_move(body_type, name, checked.get(name, 0))
    return checked
