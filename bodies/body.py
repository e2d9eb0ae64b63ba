"""Rigid bodies."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, Unpack

from pymunk import Vec2d

from . import _setup
from ._base import checks as check
from ._base.checks import VecLike, vec2d
from ._base.interrupts import uninterrupted
from ._base.options import Option
from ._engine import sleep, table
from ._engine import space as engine
from ._engine.constraints import Link
from ._engine.piece import Piece
from ._forces import Pushable
from ._geometry.convex import dot
from ._geometry.mass import Mass
from .body_type import BodyType, check_can_move, check_type
from .collider import Collider, ColliderOptions, check_collider
from .contacts import Contact, contacts_of, island_of
from .shapes import Shape

if TYPE_CHECKING:
    from .joints import Joint
    from .world import World


_FIXED, _BY_POSITION = BodyType.FIXED, BodyType.KINEMATIC_POSITION


class RigidBody(Pushable):
    """A body of one of the four types. Make one with `World.add_body`."""

    __slots__ = (
        *("_additional_mass", "_additional_shape", "_angular_damping", "_can_sleep"),
        *("_ccd_enabled", "_colliders", "_enabled", "_gravity_scale", "_in_space", "_joints"),
        *("_linear_damping", "_lock", "_lock_rotation", "_lock_x", "_lock_y", "_mass"),
    )

    _in_space: bool
    _colliders: dict[Collider, None]
    _joints: dict[Joint, None]
    _lock: Link | None
    _mass: Mass | None
    _additional_mass: float
    _additional_shape: tuple[complex, float] | None  # its centre and inertia, where given
    _linear_damping: float
    _angular_damping: float
    _gravity_scale: float
    _lock_rotation: bool
    _lock_x: bool
    _lock_y: bool
    _can_sleep: bool
    _ccd_enabled: bool
    _enabled: bool

    body_type = Option[BodyType | str, BodyType](
        check_type, "_retype", "What moves it. It can be changed at any time."
    )
    linear_damping = Option[float, float](
        check.factor, "_reflag", "In 1/s: each step divides `linvel` by `1 + dt * damping`."
    )
    angular_damping = Option[float, float](
        check.factor, "_reflag", "In 1/s: each step divides `angvel` by `1 + dt * damping`."
    )
    gravity_scale = Option[float, float](
        check.signed_factor, "_reflag", "The multiple of the world's gravity that it feels."
    )
    can_sleep = Option[bool, bool](
        check.flag, "_reflag", "False keeps it awake, and with it all that it touches."
    )
    lock_rotation = Option[bool, bool](
        check.flag, "_rebuild", "Whether a dynamic body is kept from turning."
    )
    lock_x = Option[bool, bool](
        check.flag, "_rebuild", "Whether a dynamic body's centre is kept from moving along x."
    )
    lock_y = Option[bool, bool](
        check.flag, "_rebuild", "Whether a dynamic body's centre is kept from moving along y."
    )
    ccd_enabled = Option[bool, bool](
        check.flag, "_recut", "Whether a dynamic body is swept, so that it cannot tunnel."
    )
    enabled = Option[bool, bool](
        check.flag, "_reenter", "False takes it out of the simulation and of queries, for now."
    )

    @classmethod
    def _create(
        cls,
        world: World,
        row: int,
        body_type: BodyType,
        shapes: Iterable[Shape],
        options: Mapping[str, Any],
        id: int | None = None,
    ) -> Self:
        """Make one from checked options, in a fresh row. The caller then calls `_rebuild`."""
        self = cls._new(world, id)
        self._row, self._body_type, self._kind = row, body_type, engine.DYNAMIC
        self._colliders, self._joints = {}, {}
        self._lock = self._mass = self._additional_shape = None
        self._additional_mass = self._linear_damping = self._angular_damping = 0.0
        self._lock_rotation = self._lock_x = self._lock_y = False
        self._ccd_enabled = self._in_space = False
        self._gravity_scale, self._can_sleep, self._enabled = 1.0, True, True
        for name, value in options.items():
            if name in ("linvel", "angvel"):
                getattr(table, name)[row] = value
            elif name not in ("translation", "rotation"):
                setattr(self, "_" + name, value)
        table.teleport(row, options.get("translation", 0j), options.get("rotation", 0.0))
        world._bodies.add(self)
        world._owners[row] = self
        for shape in shapes:
            Collider._create(world, self, shape, {})
        return self

    def _describe(self) -> str:
        x, y = self.translation
        state = ", disabled" if not self._enabled else ", asleep" * self.is_sleeping
        return f"{self._body_type} at ({x:g}, {y:g}){state}"

    # Pose

    @property
    def translation(self) -> Vec2d:
        """Its origin in metres. Assigning teleports: it carries nothing, and drops a target."""
        if self._removed:
            self._gone()
        return vec2d(table.origin.item(self._row))

    @translation.setter
    def translation(self, value: VecLike) -> None:
        self._check()
        self._teleport(check.vector("translation", value), table.angle.item(self._row))

    @property
    def rotation(self) -> float:
        """Its angle in radians, with whole turns kept. Assigning turns it about its origin."""
        if self._removed:
            self._gone()
        return table.angle.item(self._row)

    @rotation.setter
    def rotation(self, value: float) -> None:
        self._check()
        self._teleport(table.origin.item(self._row), check.angle("rotation", value))

    def local_to_world(self, point: VecLike) -> Vec2d:
        """A point of the body's frame in the world's, in metres."""
        self._check()
        return vec2d(self._to_world(check.vector("point", point)))

    def world_to_local(self, point: VecLike) -> Vec2d:
        """A point of the world's frame in the body's, in metres."""
        self._check()
        offset = check.vector("point", point) - table.origin.item(self._row)
        return vec2d(offset / table.turn.item(self._row))

    def _to_world(self, point: complex) -> complex:
        return table.origin.item(self._row) + table.turn.item(self._row) * point

    def _teleport(self, origin: complex, angle: float) -> None:
        world, row = self._world, self._row
        fixed = self._kind == engine.STATIC
        if fixed:
            self._wake_neighbours()
        else:
            self._stir()
        table.teleport(row, origin, angle)
        world._index.update(row)
        world._rules.reconsider(self._colliders)
        if fixed or not table.space.item(row):
            world._space.moved_at_rest()
        if fixed or (self._kind == engine.KINEMATIC and world._sleep.anyone):
            self._wake_neighbours()
        for collider in self._colliders if fixed else ():
            world._touches.note(collider)

    # Targets

    def set_next_kinematic_translation(self, translation: VecLike) -> None:
        """Say where a position-based body's origin is to be after the next step, in metres."""
        if self._removed or self._body_type is not _BY_POSITION:
            self._refuse_target("set_next_kinematic_translation", "linvel")
        table.target[self._row] = check.vector("translation", translation)
        self._world._motion.aimed[self._row] = None

    def set_next_kinematic_rotation(self, angle: float) -> None:
        """Say how a position-based body is to stand after the next step. It turns the short way."""
        if self._removed or self._body_type is not _BY_POSITION:
            self._refuse_target("set_next_kinematic_rotation", "angvel")
        angle, now = check.angle("angle", angle), table.angle.item(self._row)
        if abs(angle - now) > math.pi:
            angle = now + math.remainder(angle - now, math.tau)
        table.target_angle[self._row] = angle
        self._world._motion.aimed[self._row] = None

    def _refuse_target(self, method: str, velocity: str) -> None:
        self._check()
        other = "teleport it" if self._body_type is _FIXED else f"set its {velocity}"
        raise ValueError(
            f"{method} needs a position-based body, got {self!r}; "
            f"set its body_type to 'kinematic_position', or {other}"
        )

    @property
    def next_translation(self) -> Vec2d:
        """The pending target in metres, or else the present `translation`."""
        self._check()
        column = table.target if self._body_type is _BY_POSITION else table.origin
        return vec2d(column.item(self._row))

    @property
    def next_rotation(self) -> float:
        """The pending target in radians, or else the present `rotation`."""
        self._check()
        column = table.target_angle if self._body_type is _BY_POSITION else table.angle
        return column.item(self._row)

    def _has_target(self) -> bool:
        return (self.next_translation, self.next_rotation) != (self.translation, self.rotation)

    # Velocity

    @property
    def linvel(self) -> Vec2d:
        """The velocity of its centre of mass in m/s; of its origin, if it is position-based."""
        if self._removed:
            self._gone()
        return vec2d(table.linvel.item(self._row))

    @linvel.setter
    def linvel(self, value: VecLike) -> None:
        self._check()
        linvel = check.velocity("linvel", value)
        check_can_move(self._body_type, "linvel", linvel)
        table.kick[self._row] = 0
        self._set_velocity(linvel, table.angvel.item(self._row))

    @property
    def angvel(self) -> float:
        """Its spin in rad/s."""
        self._check()
        return table.angvel.item(self._row)

    @angvel.setter
    def angvel(self, value: float) -> None:
        self._check()
        angvel = check.speed("angvel", value)
        check_can_move(self._body_type, "angvel", angvel)
        table.angular_kick[self._row] = 0
        self._set_velocity(table.linvel.item(self._row), angvel)

    def velocity_at_point(self, point: VecLike) -> Vec2d:
        """The velocity in m/s of the part of the body that is at a world point."""
        self._check()
        return vec2d(table.velocity_at(self._row, check.vector("point", point)))

    def _set_velocity(self, linvel: complex, angvel: float) -> None:
        linvel, angvel = self._allowed(linvel, angvel)
        if linvel or angvel or self._kind == engine.DYNAMIC:
            self._stir()
        table.linvel[self._row], table.angvel[self._row] = linvel, angvel

    # Mass

    @property
    def mass(self) -> float:
        """Its mass in kg. At zero, a dynamic body neither falls nor can be pushed."""
        return self._weighed().mass

    @property
    def inertia(self) -> float:
        """Its moment of inertia about the centre of mass, in kg·m². At zero, nothing turns it."""
        return self._weighed().inertia

    @property
    def center_of_mass(self) -> Vec2d:
        """Its centre of mass in the world, in metres."""
        return vec2d(self._to_world(self._weighed().center))

    @property
    def kinetic_energy(self) -> float:
        """The energy of its motion and spin, in joules."""
        mass, center, inertia = self._weighed()
        velocity = table.velocity_at(self._row, self._to_world(center))
        return (mass * dot(velocity, velocity) + inertia * self.angvel**2) / 2

    @property
    def angular_momentum(self) -> float:
        """Its angular momentum about its own centre of mass, in kg·m²/s."""
        return self.inertia * self.angvel

    @property
    def additional_mass(self) -> float:
        """Mass in kg on top of the colliders'. Assigning spreads it like theirs."""
        self._check()
        return self._additional_mass

    @additional_mass.setter
    @uninterrupted
    def additional_mass(self, value: float) -> None:
        self._check()
        self._additional_mass, self._additional_shape = check.mass("additional_mass", value), None
        self._rebuild()

    @uninterrupted
    def set_additional_mass_properties(
        self, mass: float, local_center: VecLike, inertia: float
    ) -> None:
        """Replace `additional_mass`: kg, its local centre in metres, and kg·m² about that."""
        self._check()
        shape = check.vector("local_center", local_center), check.mass("inertia", inertia)
        self._additional_mass, self._additional_shape = check.mass("mass", mass), shape
        self._rebuild()

    def _weighed(self) -> Mass:
        self._check()
        if self._mass is None:
            self._mass = _setup.weigh(self)
        return self._mass

    # Sleep

    @property
    def is_sleeping(self) -> bool:
        """Whether it is asleep. Only dynamic bodies sleep."""
        self._check()
        return sleep.is_asleep(self._row)

    def sleep(self) -> None:
        """Stop the body and its whole island, and put them to sleep. Ignored if it cannot sleep."""
        if not self.is_sleeping and self._may_sleep and self._world._allow_sleep:
            self._world._sleep.lull([body._row for body in island_of(self)])

    def wake_up(self) -> None:
        """Wake the body and its whole island."""
        self._check()
        self._world._sleep.wake(self._row)

    @property
    def _may_sleep(self) -> bool:
        flags = table.flags.item(self._row)
        return self._enabled and flags & (table.DYNAMIC | table.RESTLESS) == table.DYNAMIC

    def _stir(self) -> None:
        """Get ready to move."""
        if self._kind == engine.KINEMATIC:
            self._world._sleep.unpark(self._row)
        else:
            self._world._sleep.wake(self._row)

    def _wake_neighbours(self) -> None:
        world = self._world
        world._sleep.wake(self._row)
        if self._kind != engine.DYNAMIC and self._in_space:
            if world._sleep.anyone or table.space.item(self._row):
                world._sleep.wake_near(p for p in self._pieces() if not p.collider._surface.sensor)
            for joint in self._joints:
                joint._wake()

    # Parts

    @uninterrupted
    def add_collider(self, shape: Shape, **options: Unpack[ColliderOptions]) -> Collider:
        """Attach a shape. Its area times its density adds to the mass."""
        self._check()
        checked = check_collider(self._world, shape, options)
        collider = Collider._create(self._world, self, shape, checked)
        self._rebuild()
        return collider

    @property
    def colliders(self) -> tuple[Collider, ...]:
        """Its colliders, oldest first."""
        self._check()
        return tuple(self._colliders)

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Its joints, oldest first."""
        self._check()
        return tuple(self._joints)

    @property
    def contacts(self) -> list[Contact]:
        """What it touches now, asleep or not: one for each pair of solid colliders."""
        self._check()
        return contacts_of(self)

    def _pieces(self) -> list[Piece]:
        return [piece for collider in self._colliders for piece in collider._pieces]

    # What follows an edit

    def _rebuild(self) -> None:
        _setup.rebuild(self)

    def _reflag(self) -> None:
        _setup.update_flags(self)

    def _recut(self) -> None:
        for collider in self._colliders:
            if collider._shape.area:
                collider._resurface()
            else:
                collider._move()
        self._rebuild()

    def _reenter(self) -> None:
        self._rebuild()
        table.prior_origin[self._row] = table.origin[self._row]
        table.prior_angle[self._row] = table.angle[self._row]
        self._world._revision += 1
        for collider in self._colliders:
            self._world._touches.note(collider)

    def _retype(self) -> None:
        row = self._row
        if self._body_type in (_FIXED, _BY_POSITION):
            table.linvel[row] = table.angvel[row] = 0
        table.target[row], table.target_angle[row] = table.origin[row], table.angle[row]
        table.kick[row] = table.angular_kick[row] = 0
        table.step_force[row] = table.step_torque[row] = 0
        self._reenter()

    def _remove(self) -> None:
        world = self._world
        for joint in list(self._joints):
            joint._remove()
        _setup.leave_space(self, for_good=True)
        for collider in self._colliders:
            world._piece_count -= len(collider._pieces)
            collider._forget()
        world._motion.forget(self._row)
        world._sprung.pop(self, None)
        world._bodies.discard(self)
        del world._owners[self._row]
        world._removals += 1
        self._removed, self._colliders = True, {}


BODY_CHECKS: dict[str, check.Check] = {
    "translation": check.vector,
    "rotation": check.angle,
    "linvel": check.velocity,
    "angvel": check.speed,
    "additional_mass": check.mass,
    "user_data": check.anything,
}
BODY_CHECKS |= {
    name: option.check
    for name, option in vars(RigidBody).items()
    if isinstance(option, Option) and name != "body_type"
}


def check_body(body_type: BodyType, options: Mapping[str, Any]) -> dict[str, Any]:
    checked = check.options(options, BODY_CHECKS, "Materials belong to colliders: see add_collider")
    for name in ("linvel", "angvel"):
        check_can_move(body_type, name, checked.get(name, 0))
    return checked
