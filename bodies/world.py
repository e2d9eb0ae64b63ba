"""The world: what users add things to, and step."""

from __future__ import annotations

import inspect
import math
import warnings
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import Any, TypeAlias, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike
from pymunk import Vec2d

from ._base import checks as check
from ._base import limits
from ._base.checks import ALL_BITS, Floats, VecLike, Vectors, vec2d
from ._base.interrupts import (
    collect_if_starved,
    completed,
    gc_paused,
    gc_paused_calls,
    runs_user_code,
    uninterrupted,
)
from ._base.options import HasOptions, Option, checks_of, defaults_of
from ._features.bounds import WorldBounds
from ._features.ignoring import Ignoring
from ._geometry.bounded import period as period_of
from ._geometry.convex import Convex
from ._geometry.pairs import shortest
from ._handle import H, Handle
from ._joints.kinds import check_span
from ._members import Members, gather
from ._model.records import BodyRecord, ColliderRecord, ProjectileRecord, Record
from ._queries.rays import Spared
from ._queries.search import Accept, Find
from ._queries.touches import is_solid
from ._save.read import load
from ._save.rewind import Past
from ._save.write import save, saved_records
from ._sim import Sim
from ._spread import spread
from ._tools.explosions import explode
from .body import RigidBody, check_body
from .body_type import BodiesOptions, BodyOptions, BodyType, check_type
from .bounds import Bounds
from .checkpoint import Checkpoint
from .collider import Collider, ColliderOptions, add_collider, check_collider
from .errors import OverflowWarning
from .events import Event, Hit
from .group import BodyGroup
from .joint_group import JointGroup
from .joint_specs import JointSpec
from .joints import Joint
from .projectiles import Projectile
from .queries import (
    FAR,
    FILTERS,
    Exclude,
    QueryOptions,
    RayHits,
    check_exclude,
    check_exclude_each,
    check_fan,
    check_ray,
    check_rays,
    posed,
)
from .shapes import Shape, check_shape
from .stats import Stats

__all__ = ["BeforeStep", "World"]

BeforeStep: TypeAlias = Callable[["World"], object]

_HANDLES: dict[type[Record], type[Handle[Any]]] = {
    kind._record_class: kind for kind in (RigidBody, Collider, Joint, Projectile)
}


_gravity = partial(check.vector, limit=limits.MAX_FACTOR)
_dt = partial(check.number, low=limits.MIN_DT, high=limits.MAX_DT)
_substeps = partial(check.integer, low=1, high=limits.MAX_SUBSTEPS)
_iterations = partial(check.integer, low=1, high=limits.MAX_ITERATIONS)
_length_unit = partial(check.number, low=1e-6, high=1e6)
_frame_time = partial(check.number, low=limits.MIN_DT, high=60)


def _bounds(name: str, value: Any) -> Bounds:
    return check.instance(name, value, Bounds, "Bounds(lower, upper) or None")


def _slots_of(kind: type) -> list[str]:
    return [name for name, member in vars(kind).items() if inspect.ismemberdescriptor(member)]


def _make_handle(sim: Sim, record: Record) -> Handle[Any]:
    return _HANDLES[type(record)]._around(sim, record)


@gc_paused_calls
class World(HasOptions):
    """Bodies, colliders, joints and projectiles, and their time. Every argument is a property too.

    >>> world = World(gravity=(0, -10), dt=0.1)
    >>> stone = world.add_body("dynamic", additional_mass=1)
    >>> world.step()
    >>> stone.linvel, stone.translation
    (Vec2d(0.0, -1.0), Vec2d(0.0, -0.1))

    Args:
        gravity: In m/s². Default: (0, -9.81).
        dt: The length of a step in seconds. Default: 1/60.
        substeps: Into how many equal parts a step is divided. Default: 1.
        max_substeps: The most solves that a step takes when it needs them. Default: 4.
        iterations: The fewest passes that a solve makes. Default: 10.
        allow_sleep: Whether resting bodies fall asleep. Default: True.
        length_unit: Units for each metre, such as 100 in pixels. Default: 1.
        bounds: The rectangle that holds every moving body. Default: None.

    Raises:
        TypeError: For a value of the wrong type.
        ValueError: For NaN, or a value out of range.
    """

    def __init__(
        self,
        gravity: VecLike = (0, -9.81),
        dt: float = 1 / 60,
        *,
        substeps: int = 1,
        max_substeps: int = 4,
        iterations: int = 10,
        allow_sleep: bool = True,
        length_unit: float = 1.0,
        bounds: Bounds | None = None,
    ) -> None:
        self._sim = Sim(self, _make_handle)
        self._callbacks = 0  # calls into user code that are under way
        self.gravity = gravity
        self.dt = dt
        self.substeps = substeps
        self.max_substeps = max_substeps
        self.iterations = iterations
        self.allow_sleep = allow_sleep
        self.length_unit = length_unit
        self.bounds = bounds
        self.max_frame_time = World.max_frame_time.default

    def __repr__(self) -> str:
        contents = self._sim.contents
        counts = len(contents.bodies), len(contents.colliders), len(contents.joints)
        listing = "{:,} bodies, {:,} colliders, {:,} joints".format(*counts)
        return f"<World at {self.time:g} s: {listing}>"

    # Options

    def _place_of(self, name: str) -> tuple[object, str]:
        sim = self._sim
        return sim.clock if name == "max_frame_time" else sim.settings, name

    def _configure(self) -> None:
        self._sim.configure()

    def _wake_all(self) -> None:
        self._sim.sleep.wake_all()

    @uninterrupted
    def _set_bounds(self, bounds: Bounds | None) -> None:
        sim = self._sim
        if bounds != sim.settings.bounds:
            for joint in sim.contents.joints.all():
                check_span(joint.spec, joint.ends, period_of(bounds), joint.angle)
            sim.settings.bounds = bounds
            sim.feature(WorldBounds).update()

    @uninterrupted
    def _set_dt(self, dt: float) -> None:
        if dt != self.dt:
            self._sim.clock.set_dt(dt)
            self._configure()

    @uninterrupted
    def _set_length_unit(self, unit: float) -> None:
        self._sim.set_length_unit(unit)

    @Option[VecLike, Vec2d]((0, -9.81), _gravity, _wake_all)
    def gravity(self) -> Vec2d:
        """In m/s². Changing it wakes every body. Default: (0, -9.81)."""
        return vec2d(self._sim.settings.gravity)

    @Option[float, float](1 / 60, _dt, write=_set_dt)
    def dt(self) -> float:
        """The length of a step in seconds; in `before_step`, of the coming one. Default: 1/60."""
        return self._sim.clock.coming_dt

    @Option[int, int](1, _substeps)
    def substeps(self) -> int:
        """Into how many equal parts a step is divided, each of at least one solve. Default: 1.

        More make orbits and free flight more exact, and each costs about as much as a step.
        """
        return self._sim.settings.substeps

    @Option[int, int](4, _substeps)
    def max_substeps(self) -> int:
        """The most solves that a step takes when stacks, joints or landings need them. Default: 4.

        At 1 a step is cheapest, but tall stacks sway and hard landings sink in. More cost time only
        in the steps that need them. It never lowers `substeps`.
        """
        return self._sim.settings.max_substeps

    @Option[int, int](10, _iterations)
    def iterations(self) -> int:
        """The fewest passes that a solve makes over the contacts and joints. Default: 10.

        A pile or a machine gets more by itself, if its size or its masses need them. So raising it
        mostly costs time, and lowering it saves little.
        """
        return self._sim.settings.iterations

    @Option[bool, bool](True, check.flag, _configure)
    def allow_sleep(self) -> bool:
        """Whether resting bodies fall asleep. Turning it off wakes them. Default: True."""
        return self._sim.settings.allow_sleep

    @Option[float, float](1, _length_unit, write=_set_length_unit)
    def length_unit(self) -> float:
        """Units for each metre, such as 100 in pixels. It scales every tolerance. Default: 1."""
        return self._sim.space.unit

    @Option[Bounds | None, Bounds | None](None, check.optional(_bounds), write=_set_bounds)
    def bounds(self) -> Bounds | None:
        """The rectangle that holds every moving body. Default: None."""
        return self._sim.settings.bounds

    @Option[float, float](0.25, _frame_time)
    def max_frame_time(self) -> float:
        """The most seconds that one call of `advance` takes on. Default: 0.25.

        Below a frame's length, the game runs in slow motion. Far above it, one slow frame asks for
        so many steps that the next is slow too.
        """
        return self._sim.clock.max_frame_time

    # Adding, removing and listing. Each call checks all its arguments before it changes anything.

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
            max_speed: The most m/s that it gets from forces and impulses. Default: infinity.
            mass: In kg, shared among the shapes by their areas. Default: its shapes'.
            additional_mass: In kg, on top of the colliders' mass. Default: 0.
            lock_rotation: Whether it is kept from turning. Default: False.
            lock_x: Whether it is kept from moving along x. Default: False.
            lock_y: Whether it is kept from moving along y. Default: False.
            can_sleep: Whether it may fall asleep. Default: True.
            ccd_enabled: Whether it is swept against dynamic bodies and sensors too. Default: False.
            enabled: Whether it takes part in steps and queries. Default: True.
            user_data: Anything you like. Default: None.

        Raises:
            TypeError: For an unknown option, or a value of the wrong type.
            ValueError: For NaN, a value out of range, a velocity on a fixed or position-based
                body, or a world that is full.
        """
        body_type = check_type("body_type", body_type)
        return self._add_bodies(body_type, shapes, [check_body(body_type, shapes, options)])[0]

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
        rows = spread(options, len(origins), lambda row: check_body(kind, shapes, row))
        for row, origin in zip(rows, origins.tolist(), strict=True):
            row["translation"] = origin
        return BodyGroup(self, self._add_bodies(kind, shapes, rows))

    @uninterrupted
    def _add_bodies(
        self, body_type: BodyType, shapes: tuple[Shape, ...], options: list[dict[str, Any]]
    ) -> list[RigidBody]:
        sim = self._sim
        pieces = sum([len(check_shape("shape", shape)._parts) for shape in shapes])
        check.room("bodies in a world", len(sim.contents.bodies) + len(options), limits.MAX_BODIES)
        sim.contents.check_room_for_pieces(pieces * len(options))
        defaults, bodies = defaults_of(RigidBody) | {"body_type": body_type}, []
        for row, own in zip(sim.space.new_rows(len(options)), options, strict=True):
            values, material = defaults | own, defaults_of(Collider)
            if "density" in values:
                material = material | {"density": values.pop("density")}
            body = sim.bodies.add(row, values)
            for shape in shapes:
                sim.colliders.add(body, shape, material)
            sim.bodies.rebuild(body)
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
        """
        sim = self._sim
        return add_collider(sim, None, shape, check_collider(sim, shape, options))

    @uninterrupted
    def add_joint(
        self,
        spec: JointSpec,
        body1: RigidBody,
        body2: RigidBody,
        *,
        at: VecLike | None = None,
        collide: bool = False,
        break_force: float = math.inf,
        break_torque: float = math.inf,
        user_data: Any = None,
    ) -> Joint:
        """Join two bodies. The `spec` says how, as in `Revolute()` or `Rope(2)`.

        Keyword Args:
            at: A point of the world in metres, that sets both anchors. Default: None.
            collide: Whether the two can touch. Default: False.
            break_force: It breaks above this many newtons. Default: infinity.
            break_torque: It breaks above this many N·m. Default: infinity.
            user_data: Anything you like. Default: None.

        Raises:
            TypeError: For a value of the wrong type.
            ValueError: For one body twice, a body of another world, a value out of range, or `at`
                with a spec that has anchors of its own.
            RemovedError: If a body has been removed.
        """
        sim, example = self._sim, "a kind of joint such as Revolute() or Rope(2)"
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
        if at is not None:
            point, period, anchors = check.vector("at", at), sim.space.period, []
            for body in (body1, body2):
                offset = point - complex(*body.translation)
                lap = 0 if body.body_type == "fixed" else shortest(offset, period) - offset
                anchors.append(body.world_to_local(vec2d(point + lap)))
            values["spec"] = spec = spec._anchored(*anchors)
        check_span(spec, (body1._record, body2._record), sim.space.period)
        check.room("joints in a world", len(sim.contents.joints) + 1, limits.MAX_JOINTS)
        joint: Joint = sim.joints.add(values).handle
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
        sensors: bool = False,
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
            sensors: Whether sensors stop it. Default: False.
            user_data: Anything you like. Default: None.

        Raises:
            TypeError: For a value of the wrong type.
            ValueError: For NaN, a value out of range, or a world that is full.
        """
        contents = self._sim.contents
        values = {
            "translation": check.vector("origin", origin),
            "linvel": check.velocity("velocity", velocity),
            "exclude": check_exclude(self._sim, exclude),
        }
        options = {"radius": radius, "mass": mass, "gravity_scale": gravity_scale}
        options |= {"lifetime": lifetime, "mask": mask, "sensors": sensors, "user_data": user_data}
        values |= check.options(options, checks_of(Projectile))
        check.room("projectiles in a world", len(contents.projectiles) + 1, limits.MAX_PROJECTILES)
        self._launch(record := ProjectileRecord(values), contents.last_id + 1)
        shot: Projectile = record.handle
        return shot

    @completed
    def _launch(self, record: ProjectileRecord, id: int) -> None:
        contents = self._sim.contents
        contents.last_id = id
        contents.projectiles.add(contents.identify(record, id))
        self._sim.hooks.follow(record)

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
        if thing._sim is not self._sim:
            raise ValueError(f"thing belongs to another world: {thing!r}; remove it from that one")
        parts: Any = reversed(thing) if isinstance(thing, Members) else [thing]
        for part in parts:
            if not part.removed:
                part._remove()

    @uninterrupted
    def ignore_collisions(self, bodies: Iterable[RigidBody], ignore: bool = True) -> None:
        """Let no two of these meet, in contacts, sensors, CCD or a controller; or let them again.

        It holds for those pairs alone. To part whole kinds of things, use `groups` and `mask`.

        Raises:
            ValueError: For a body of another world, one that is listed twice, or too many pairs.
        """
        members = [body._record for body in gather("bodies", bodies, RigidBody, self, "body")]
        self._sim.feature(Ignoring).ignore(members, check.flag("ignore", ignore))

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
        return [body.handle for body in explode(self._sim, place, radius, impulse, accept)]

    @overload
    def get(self, id: int) -> RigidBody | Collider | Joint | Projectile | None: ...
    @overload
    def get(self, id: int, kind: type[H]) -> H | None: ...
    def get(self, id: int, kind: type[Handle[Any]] = Handle) -> Handle[Any] | None:
        """The object with this `id`, and of this `kind` if one is given, or else None."""
        id = check.integer("id", id, -(2**63), 2**63)
        check.instance("kind", kind, type, "a class such as RigidBody")
        record = self._sim.contents.get(id)
        return record.handle if record is not None and isinstance(record.handle, kind) else None

    @property
    def bodies(self) -> tuple[RigidBody, ...]:
        """Every body, oldest first."""
        return self._sim.contents.bodies.handles()

    @property
    @gc_paused
    def active_bodies(self) -> tuple[RigidBody, ...]:
        """The enabled bodies that may move: dynamic ones awake, and kinematic ones not at rest."""
        return tuple([body.handle for body in self._sim.sleep.active_bodies()])

    @property
    def colliders(self) -> tuple[Collider, ...]:
        """Every collider, on a body or not, oldest first."""
        return self._sim.contents.colliders.handles()

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Every joint, oldest first."""
        return self._sim.contents.joints.handles()

    @property
    def projectiles(self) -> tuple[Projectile, ...]:
        """Every projectile in flight, oldest first."""
        return self._sim.contents.projectiles.handles()

    def _own_body(self, name: str, body: RigidBody) -> BodyRecord:
        check.instance(name, body, RigidBody, "a body from World.add_body")
        body._check_in(self._sim, name)
        return body._live()

    # Queries. They see every edit at once, and every body where the latest step left it.

    def cast_ray(
        self,
        origin: VecLike,
        direction: VecLike,
        max_distance: float = math.inf,
        **options: Unpack[QueryOptions],
    ) -> Hit | None:
        """The nearest hit within `max_distance` metres. From inside, it is at the origin.

        Every query takes these filters.

        Keyword Args:
            exclude: Bodies and colliders to leave out. Default: none.
            mask: Only colliders in one of these 32 groups count. Default: all.
            sensors: Whether sensors count. Default: False.
            predicate: Only colliders for which this returns True count. Default: None.

        Raises:
            TypeError: For an unknown filter, or a value of the wrong type.
            ValueError: For NaN, a direction of zero, or a negative distance.
        """
        start, heading, length = check_ray(origin, direction, max_distance)
        found = self._sim.search.first(None, start, heading, length, self._filter(options))
        return found and self._hit(found, start, heading)

    def cast_ray_all(
        self,
        origin: VecLike,
        direction: VecLike,
        max_distance: float = math.inf,
        **options: Unpack[QueryOptions],
    ) -> list[Hit]:
        """The first hit on each collider within `max_distance` metres, nearest first."""
        start, heading, length = check_ray(origin, direction, max_distance)
        accept = self._filter(options)
        finds = self._sim.search.along(start, heading, length)
        return [self._hit(find, start, heading) for find in finds if accept(find.piece.collider)]

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: ArrayLike = math.inf,
        *,
        exclude_each: Iterable[RigidBody | None] | None = None,
        **options: Unpack[QueryOptions],
    ) -> RayHits:
        """Cast N rays. Each argument is one value for all, or one for each ray, in metres.

        `exclude_each` has one body, or None, for each ray to leave out, such as its caster.
        """
        sim, is_plain, spared = self._sim, options.get("predicate") is None, None
        if exclude_each is not None or not (lines := check_fan(origins, directions, max_distance)):
            starts, headings, lengths = check_rays(origins, directions, max_distance)
            if exclude_each is not None:
                spared = check_exclude_each(sim, exclude_each, len(starts))
            if len(starts) > 2 * limits.FEW and is_plain:
                return self._cast_in_bulk(starts, headings, lengths, self._filter(options), spared)
            lines = list(zip(starts.tolist(), headings.tolist(), lengths.tolist(), strict=True))
        accept = self._filter(options)
        if is_plain and spared is None:
            finds = sim.rays.cast_few(lines, accept)
        else:
            finds = sim.rays.cast_each(lines, accept, spared)
        points, normals, distances = [], [], []
        colliders: list[Collider | None] = []
        for (start, heading, length), (distance, normal, piece) in zip(lines, finds, strict=True):
            if piece is None:
                points.append(start + heading * length if length < FAR else start)
                colliders.append(None)
            else:
                points.append(start + heading * distance)
                colliders.append(piece.collider.handle or self._handle_of(piece.collider))
            normals.append(normal)
            distances.append(distance)
        count, found = len(lines), np.array(distances, float)
        both = np.ndarray((2, count, 2), float, np.array(points + normals, complex))
        return RayHits(np.isfinite(found), found, both[0], both[1], colliders)

    def _cast_in_bulk(
        self, starts: Vectors, headings: Vectors, lengths: Floats, accept: Accept, spared: Spared
    ) -> RayHits:
        with np.errstate(all="ignore"):
            distances, normals, pieces = self._sim.rays.cast(
                starts, headings, lengths, accept, spared
            )
        hit = distances < math.inf
        points = starts + headings * np.where(hit, distances, lengths * (lengths < FAR))
        handles = {piece: piece.collider.handle if piece else None for piece in set(pieces)}
        colliders = list(map(handles.__getitem__, pieces))
        return RayHits(hit, distances, check.xy(points), check.xy(normals), colliders)

    def cast_shape(
        self,
        shape: Shape,
        origin: VecLike,
        direction: VecLike,
        max_distance: float = math.inf,
        rotation: float = 0,
        **options: Unpack[QueryOptions],
    ) -> Hit | None:
        """The first hit of a shape that moves without turning; `distance` is its way, in metres."""
        parts = posed(shape, rotation)
        start, heading, length = check_ray(origin, direction, max_distance)
        accept = self._filter(options)
        first = self._sim.search.first
        finds = [find for p in parts if (find := first(p, start, heading, length, accept))]
        return self._hit(min(finds, key=lambda find: find.rank), start, heading) if finds else None

    def project_point(
        self, point: VecLike, max_distance: float = math.inf, **options: Unpack[QueryOptions]
    ) -> Hit | None:
        """The nearest surface within `max_distance` metres. From inside, `distance` is negative."""
        spot = check.vector("point", point)
        limit, accept = min(check.amount("max_distance", max_distance), FAR), self._filter(options)
        if not (found := self._sim.search.nearest(spot, limit, accept)):
            return None
        collider, gap, normal = found
        return Hit(collider.handle, vec2d(spot - normal * gap), vec2d(normal), gap)

    def intersect_point(self, point: VecLike, **options: Unpack[QueryOptions]) -> list[Collider]:
        """The colliders that hold a point, oldest first."""
        return self._overlaps([Convex([check.vector("point", point)])], self._filter(options))

    def intersect_shape(
        self,
        shape: Shape,
        translation: VecLike,
        rotation: float = 0,
        **options: Unpack[QueryOptions],
    ) -> list[Collider]:
        """The colliders that overlap or touch a shape at this pose, oldest first."""
        parts, offset = posed(shape, rotation), check.vector("translation", translation)
        return self._overlaps([part.moved(offset) for part in parts], self._filter(options))

    def intersect_aabb(
        self, lower: VecLike, upper: VecLike, **options: Unpack[QueryOptions]
    ) -> list[Collider]:
        """The colliders whose shapes overlap or touch a rectangle in metres, oldest first."""
        a, c = check.vector("lower", lower), check.vector("upper", upper)
        if a.real > c.real or a.imag > c.imag:
            raise ValueError(f"lower must not lie above or right of upper, got {lower} and {upper}")
        corners = [a, complex(c.real, a.imag), c, complex(a.real, c.imag)]
        return self._overlaps([Convex(corners)], self._filter(options))

    def _filter(self, options: QueryOptions) -> Accept:
        if not options:
            return is_solid
        given = check.options(options, FILTERS, "These are the filters of a query")
        exclude = check_exclude(self._sim, given.get("exclude", ()))
        mask = given.get("mask", ALL_BITS)
        sensors, predicate = given.get("sensors", False), given.get("predicate")
        verdicts: dict[ColliderRecord, bool] = {}

        def accept(collider: ColliderRecord) -> bool:
            if collider.removed or collider in exclude or collider.body in exclude:
                return False
            if (collider.sensor and not sensors) or not collider.is_in(mask):
                return False
            if predicate is not None and collider not in verdicts:
                verdicts[collider] = bool(self._call(predicate, collider.handle))
            return verdicts.get(collider, True) and not collider.removed

        return accept

    def _call(self, function: Callable[[Any], object], argument: object) -> object:
        """Run user code, during which the world refuses to step."""
        self._callbacks += 1
        try:
            return function(argument)
        finally:
            self._callbacks -= 1

    def _handle_of(self, collider: ColliderRecord) -> Collider:
        """A predicate may have removed it."""
        handle: Collider = self._sim.contents.handle_of(collider)
        return handle

    def _hit(self, find: Find, start: complex, heading: complex) -> Hit:
        collider, point = self._handle_of(find.piece.collider), find.point(start, heading)
        return Hit(collider, vec2d(point), vec2d(find.normal), find.distance)

    def _overlaps(self, parts: list[Convex], accept: Accept) -> list[Collider]:
        return list(map(self._handle_of, self._sim.search.overlaps(parts, accept)))

    # Stepping

    @runs_user_code
    def step(self) -> None:
        """Advance by one step of `dt` seconds.

        Raises:
            RuntimeError: From inside `before_step` or a predicate.
            ValueError: If over 1,000 new bodies lie on one point.
        """
        self._play([self._sim.clock.dt], None)

    @runs_user_code
    def run(self, duration: float, before_step: BeforeStep | None = None) -> int:
        """Step until exactly `duration` seconds have passed, and return the count of steps.

        The last one or two steps may be short. `before_step(world)` runs before each.
        """
        duration = check.number("duration", duration, 0)
        clock = self._sim.clock
        end = clock.time + duration
        count = self._play(clock.plan(duration), before_step)
        if clock.time != end:
            clock.set_time(end)
        return count

    @runs_user_code
    def advance(self, frame_time: float, before_step: BeforeStep | None = None) -> int:
        """Add a frame's seconds, at most `max_frame_time`, run the steps due and return the count.

        `before_step(world)` runs before each. What is left over shows in `alpha`.
        """
        frame_time = check.number("frame_time", frame_time, 0)
        with closing(self._sim.clock.due(frame_time)) as steps:
            return self._play(steps, before_step)

    def _play(self, steps: Iterable[float], before_step: BeforeStep | None) -> int:
        check.callback("before_step", before_step)
        self._check_outside_callbacks("step")
        sim, overflowed = self._sim, self._sim.motion.unreported
        sim.space.flush()  # it may refuse, and then the events must stay
        sim.events.clear()
        count = 0
        for dt in steps:
            if before_step is not None:
                sim.clock.odd_dt = dt if dt != sim.clock.dt else 0.0
                try:
                    self._call(before_step, self)
                finally:
                    sim.clock.odd_dt = 0.0
            if not (sim.step.idle_at >= 0 and sim.step.sleep_through(dt)):
                self._take_step(dt)
            collect_if_starved()
            count += 1
            sim.space.callbacks.raise_error()
            while overflowed:
                warnings.warn(
                    f"{overflowed.pop(0)!r} overflowed, so it was put back and disabled; "
                    "give it smaller forces or speeds, and set enabled=True",
                    OverflowWarning,
                    stacklevel=3,
                )
        return count

    def _check_outside_callbacks(self, verb: str) -> None:
        if self._callbacks:
            raise RuntimeError(
                f"a world cannot {verb} from inside its own before_step or predicate; "
                f"{verb} after that call has returned"
            )

    @uninterrupted
    def _take_step(self, dt: float) -> None:
        with np.errstate(all="ignore"):  # overflow is looked for, and handled
            self._sim.step.take(dt)

    @property
    def stats(self) -> Stats:
        """How much work the latest step took, and why."""
        return self._sim.step.stats()

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return self._sim.clock.time

    @property
    def alpha(self) -> float:
        """The share of a step, in [0, 1), that `advance` has yet to simulate."""
        return self._sim.clock.alpha

    @property
    def events(self) -> list[Event]:
        """What happened in the latest `step`, `run` or `advance`, in order."""
        return list(self._sim.events)

    # Saving

    @uninterrupted
    def checkpoint(self) -> Checkpoint:
        """Keep this moment in memory, for `rewind`.

        It reorders the contacts, so a tumbling pile then takes another, equally valid course.
        """
        past = Past(self._sim)
        past.start_from()
        return Checkpoint(past)

    @uninterrupted
    def rewind(self, checkpoint: Checkpoint) -> None:
        """Go back, or forward, to a checkpoint. The same calls then give the same bits and events.

        Handles stay valid: what was removed since comes back, and what was added is removed.
        """
        check.instance("checkpoint", checkpoint, Checkpoint, "the result of World.checkpoint")
        if checkpoint._past.sim is not self._sim:
            raise ValueError(
                f"checkpoint belongs to another world: {checkpoint!r}; rewind that one"
            )
        self._check_outside_callbacks("rewind")
        checkpoint._past.put_back()

    def snapshot(self, user_data: bool = True) -> bytes:
        """The whole world as versioned JSON. With `user_data=False`, all user data is left out."""
        return save(self, self._sim, check.flag("user_data", user_data))

    @classmethod
    @gc_paused
    def restore(cls, data: bytes | bytearray | memoryview | str) -> World:
        """A new world from a snapshot. Loading runs no code from the data.

        Raises:
            SnapshotError: If the data is damaged, foreign, or from a newer release.
        """
        world = cls.__new__(cls)
        World.__init__(world)
        load(data, world, world._sim)
        return world

    @gc_paused
    def __reduce__(self) -> tuple[Any, ...]:
        # User data goes in afterwards, so that it may refer back to this world and its bodies.
        records = saved_records(self._sim)
        owned = {each.id: each.user_data for each in records if each.user_data is not None}
        slots = (name for kind in type(self).__mro__ for name in _slots_of(kind))
        added = vars(self) | {name: getattr(self, name) for name in slots if hasattr(self, name)}
        for name in ("_sim", "_callbacks"):
            del added[name]
        return type(self).restore, (self.snapshot(user_data=False),), (owned, added)

    def __setstate__(self, state: tuple[dict[int, Any], dict[str, Any]]) -> None:
        for record in saved_records(self._sim):
            record.user_data = state[0].get(record.id)
        for name, value in state[1].items():
            object.__setattr__(self, name, value)
