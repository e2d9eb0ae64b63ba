"""Adding, removing and listing: the part of `World` that fills it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, Unpack, overload

from numpy.typing import ArrayLike

from .._base import checks as check
from .._base import limits
from .._base.checks import ALL_BITS, VecLike
from .._base.interrupts import completed, uninterrupted, whole, whole_calls
from .._base.options import checks_of, defaults_of
from .._handle import H, Handle
from .._state.blast import explode
from .._state.records import BodyRecord, ProjectileRecord
from ..body import RigidBody, check_body
from ..body_type import BodyOptions, BodyType, check_type
from ..collider import Collider, ColliderOptions, add_collider, check_collider
from ..group import BodyGroup
from ..joint_group import JointGroup
from ..joint_specs import JointSpec
from ..joints import Joint
from ..projectiles import Projectile
from ..queries import Queries
from ..shapes import Shape, check_shape
from .body_options import BodiesOptions
from .exclude import Exclude, check_exclude
from .members import Members, gather
from .spread import spread


@whole_calls
class Building(Queries):
    """Each call checks all its arguments before it changes anything."""

    def add_body(
        self, body_type: BodyType | str, *shapes: Shape, **options: Unpack[BodyOptions]
    ) -> RigidBody:
        """Add a body. Each shape becomes a collider with the default material.

        Args:
            body_type: "dynamic", "fixed", "kinematic_position" or "kinematic_velocity".
            shapes: Any number of shapes, in the body's own frame.

        Keyword Args:
            translation: Its origin in metres. Default: (0, 0).
            rotation: Its angle in radians. Default: 0.
            linvel: Its velocity in m/s. Default: (0, 0).
            angvel: Its spin in rad/s. Default: 0.
            linear_damping: In 1/s. Default: 0.
            angular_damping: In 1/s. Default: 0.
            gravity_scale: The multiple of the world's gravity that it feels. Default: 1.
            additional_mass: In kg, on top of the colliders' mass. Default: 0.
            lock_rotation: Whether it is kept from turning. Default: False.
            lock_x: Whether it is kept from moving along x. Default: False.
            lock_y: Whether it is kept from moving along y. Default: False.
            can_sleep: Whether it may fall asleep. Default: True.
            ccd_enabled: Whether it is swept, so that it cannot tunnel. Default: False.
            enabled: Whether it takes part in steps and queries. Default: True.
            user_data: Anything you like. Default: None.

        Raises:
            TypeError: For an unknown option, or a value of the wrong type.
            ValueError: For NaN, a value out of range, a velocity on a fixed or position-based
                body, or a world that is full.
        """
        body_type = check_type("body_type", body_type)
        return self._add_bodies(body_type, shapes, [check_body(body_type, options)])[0]

    def add_bodies(
        self,
        body_type: BodyType | str,
        *shapes: Shape,
        translations: ArrayLike,
        **options: Unpack[BodiesOptions],
    ) -> BodyGroup:
        """Add a body at each of (N, 2) `translations`, in metres.

        It takes the options of `add_body`, each as one value or one for each body. It raises as
        that does, names the row, and then adds none.
        """
        kind = check_type("body_type", body_type)
        origins = check.vectors("translations", translations)
        check.room("bodies in a world", len(origins), limits.MAX_BODIES)
        if "translation" in options:
            raise TypeError("unknown option translation: use translations alone")
        rows = spread(options, len(origins), lambda row: check_body(kind, row))
        for row, origin in zip(rows, origins.tolist(), strict=True):
            row["translation"] = origin
        return BodyGroup(self, self._add_bodies(kind, shapes, rows))

    @uninterrupted
    def _add_bodies(
        self, body_type: BodyType, shapes: tuple[Shape, ...], options: list[dict[str, Any]]
    ) -> list[RigidBody]:
        state = self._world_state
        pieces = sum([len(check_shape("shape", shape)._parts) for shape in shapes])
        check.room(
            "bodies in a world", len(state.contents.bodies) + len(options), limits.MAX_BODIES
        )
        state.contents.check_room_for_pieces(pieces * len(options))
        defaults, bodies = defaults_of(RigidBody) | {"body_type": body_type}, []
        for row, own in zip(state.space.new_rows(len(options)), options, strict=True):
            body = state.bodies.add(row, defaults | own)
            for shape in shapes:
                state.colliders.add(body, shape, defaults_of(Collider))
            state.bodies.rebuild(body)
            bodies.append(body.handle)
        return bodies

    def group(self, bodies: Iterable[RigidBody]) -> BodyGroup:
        """Gather bodies, in this order, to read and write them as arrays."""
        return BodyGroup(self, gather("bodies", bodies, RigidBody, self, "body"))

    def joint_group(self, joints: Iterable[Joint]) -> JointGroup:
        """Gather joints, in this order, to read and drive them as arrays."""
        return JointGroup(self, gather("joints", joints, Joint, self, "joint"))

    @uninterrupted
    def add_collider(self, shape: Shape, **options: Unpack[ColliderOptions]) -> Collider:
        """Add a fixed collider that has no body.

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
        """
        state = self._world_state
        return add_collider(state, None, shape, check_collider(state, shape, options))

    @uninterrupted
    def add_joint(
        self,
        spec: JointSpec,
        body1: RigidBody,
        body2: RigidBody,
        *,
        collide: bool = False,
        break_force: float = math.inf,
        break_torque: float = math.inf,
        user_data: Any = None,
    ) -> Joint:
        """Join two bodies. The `spec` says how, as in `Revolute()` or `Rope(2)`.

        Keyword Args:
            collide: Whether the two can touch. Default: False.
            break_force: It breaks above this many newtons. Default: infinity.
            break_torque: It breaks above this many N·m. Default: infinity.
            user_data: Anything you like. Default: None.

        Raises:
            TypeError: For a value of the wrong type.
            ValueError: For one body twice, a body of another world, or a value out of range.
            RemovedError: If a body has been removed.
        """
        state, example = self._world_state, "a kind of joint such as Revolute() or Rope(2)"
        values = {
            "spec": check.instance("spec", spec, JointSpec, example),
            "body1": self._own_body("body1", body1),
            "body2": self._own_body("body2", body2),
        }
        options = {"collide": collide, "user_data": user_data}
        options |= {"break_force": break_force, "break_torque": break_torque}
        values |= check.options(options, checks_of(Joint))
        if body1 is body2:
            raise ValueError(f"body1 and body2 must be two bodies, got {body1!r} for both")
        check.room("joints in a world", len(state.contents.joints) + 1, limits.MAX_JOINTS)
        joint: Joint = state.joints.add(values).handle
        return joint

    def add_projectile(
        self,
        origin: VecLike,
        velocity: VecLike,
        *,
        radius: float = 0,
        mass: float = 0,
        gravity_scale: float = 0,
        lifetime: float = 5,
        exclude: Exclude = (),
        mask: int = ALL_BITS,
        user_data: Any = None,
    ) -> Projectile:
        """Fire a bullet that is no body, from `origin` in metres at `velocity` in m/s.

        At its first hit it gives the target its momentum, reports a `ProjectileHit` and ends.

        Keyword Args:
            radius: In metres. Default: 0.
            mass: In kg, which sets how hard it pushes. Default: 0.
            gravity_scale: The multiple of the world's gravity that it feels. Default: 0.
            lifetime: The seconds that it may fly. Default: 5.
            exclude: Bodies and colliders that it flies through. Default: none.
            mask: The 32 groups that it can hit, as bits. Default: all.
            user_data: Anything you like. Default: None.

        Raises:
            TypeError: For a value of the wrong type.
            ValueError: For NaN, a value out of range, or a world that is full.
        """
        contents = self._world_state.contents
        values = {
            "translation": check.vector("origin", origin),
            "linvel": check.velocity("velocity", velocity),
            "exclude": check_exclude(self._world_state, exclude),
        }
        options = {"radius": radius, "mass": mass, "gravity_scale": gravity_scale}
        options |= {"lifetime": lifetime, "mask": mask, "user_data": user_data}
        values |= check.options(options, checks_of(Projectile))
        check.room("projectiles in a world", len(contents.projectiles) + 1, limits.MAX_PROJECTILES)
        self._launch(record := ProjectileRecord(values), contents.last_id + 1)
        shot: Projectile = record.handle
        return shot

    @completed
    def _launch(self, record: ProjectileRecord, id: int) -> None:
        contents = self._world_state.contents
        contents.last_id = id
        contents.projectiles.add(contents.identify(record, id))

    @uninterrupted
    def remove(
        self, thing: RigidBody | Collider | Joint | Projectile | BodyGroup | JointGroup
    ) -> None:
        """Remove a body with its colliders and joints, or any other part. Twice does nothing."""
        if not isinstance(thing, RigidBody | Collider | Joint | Projectile | Members):
            raise TypeError(
                "thing must be a body, collider, joint, projectile or group, "
                f"got {check.show(thing)}"
            )
        if thing._state is not self._world_state:
            raise ValueError(f"thing belongs to another world: {thing!r}; remove it from that one")
        parts: Any = reversed(thing) if isinstance(thing, Members) else [thing]
        for part in parts:
            if not part.removed:
                part._remove()

    def explode(
        self,
        center: VecLike,
        radius: float,
        impulse: float,
        *,
        exclude: Exclude = (),
        mask: int = ALL_BITS,
    ) -> list[RigidBody]:
        """Push each dynamic body within `radius` metres outward, and return them, oldest first.

        Each gets `impulse * (1 - distance / radius)` N·s at its nearest point. Nothing shields it.
        """
        place, radius = check.vector("center", center), check.size("radius", radius)
        impulse = check.number("impulse", impulse)
        accept = self._filter({"exclude": exclude, "mask": mask})
        return [body.handle for body in explode(self._world_state, place, radius, impulse, accept)]

    @overload
    def get(self, id: int) -> RigidBody | Collider | Joint | Projectile | None: ...
    @overload
    def get(self, id: int, kind: type[H]) -> H | None: ...
    def get(self, id: int, kind: type[Handle[Any]] = Handle) -> Handle[Any] | None:
        """The object with this `id`, and of this `kind` if one is given, or else None."""
        id = check.integer("id", id, -(2**63), 2**63)
        check.instance("kind", kind, type, "a class such as RigidBody")
        record = self._world_state.contents.get(id)
        return record.handle if record is not None and isinstance(record.handle, kind) else None

    @property
    def bodies(self) -> tuple[RigidBody, ...]:
        """Every body, oldest first."""
        return self._world_state.contents.bodies.handles()

    @property
    @whole
    def active_bodies(self) -> tuple[RigidBody, ...]:
        """The enabled bodies that may move: dynamic ones awake, and kinematic ones not at rest."""
        return tuple([body.handle for body in self._world_state.sleep.active_bodies()])

    @property
    def colliders(self) -> tuple[Collider, ...]:
        """Every collider, on a body or not, oldest first."""
        return self._world_state.contents.colliders.handles()

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Every joint, oldest first."""
        return self._world_state.contents.joints.handles()

    @property
    def projectiles(self) -> tuple[Projectile, ...]:
        """Every projectile in flight, oldest first."""
        return self._world_state.contents.projectiles.handles()

    def _own_body(self, name: str, body: RigidBody) -> BodyRecord:
        check.instance(name, body, RigidBody, "a body from World.add_body")
        body._check_in(self._world_state, name)
        return body._live()
