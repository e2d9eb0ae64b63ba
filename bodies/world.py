"""The world: it owns everything, and steps it."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, TypeAlias, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike
from pymunk import Vec2d

from . import _snapshot, joints, projectiles
from ._base import checks as check
from ._base import limits as limits
from ._base.checks import ALL_BITS, VecLike, vec2d
from ._base.clock import Clock
from ._base.interrupts import Uninterrupted, uninterrupted
from ._ccd import Ccd
from ._engine import sleep
from ._engine.drift import Drift
from ._engine.index import Index
from ._engine.piece import Piece
from ._engine.sleep import Sleep
from ._engine.space import Space
from ._handle import H, Handle, Registry
from ._motion import Motion
from ._rules import Rules
from ._touches import Touches
from .body import RigidBody, check_body
from .body_type import BodyOptions, BodyType, check_type
from .bounds import Bounds
from .collider import Collider, ColliderOptions, check_collider, check_room
from .errors import OverflowWarning
from .events import Event
from .group import BodiesOptions, BodyGroup, spread
from .joint_specs import JointSpec
from .joints import Joint, check_spec
from .projectiles import Projectile
from .queries import Exclude, Queries, check_exclude
from .shapes import Shape, check_shape

BeforeStep: TypeAlias = Callable[["World"], object]


class World(Queries):
    """Bodies, colliders, joints and projectiles, and their time. Every argument is a property too.

    >>> world = World(gravity=(0, -10), dt=0.1)
    >>> stone = world.add_body("dynamic", additional_mass=1)
    >>> world.step()
    >>> stone.linvel, stone.translation
    (Vec2d(0.0, -1.0), Vec2d(0.0, -0.1))
    """

    def __init__(
        self,
        gravity: VecLike = (0, -9.81),
        dt: float = 1 / 60,
        *,
        substeps: int = 1,
        iterations: int = 10,
        allow_sleep: bool = True,
        length_unit: float = 1.0,
        bounds: Bounds | None = None,
    ) -> None:
        self._bodies, self._colliders = Registry[RigidBody](), Registry[Collider]()
        self._joints, self._projectiles = Registry[Joint](), Registry[Projectile]()
        self._owners: dict[int, RigidBody] = {}  # by their row in the table
        self._tombstones: dict[int, Handle] = {}
        self._fragile = joints.Fragile(self)
        self._sprung: dict[RigidBody, None] = {}  # bodies whose springs need tuning
        self._drift: Drift | None = None  # made for the first chain of joints
        self._events: list[Event] = []
        self._casualties: list[RigidBody] = []
        self._last_id = self._piece_count = self._callbacks = 0
        self._removals = self._revision = 0  # counts that tell groups and renderers to look again
        self._coming_dt: float | None = None

        self._gravity, self._substeps, self._iterations, self._allow_sleep = 0j, 1, 1, True
        self._bounds: Bounds | None = None
        self._clock = Clock(1.0)
        self._space = Space(1.0)
        self._index = Index(self._space, self._pieces_of)
        self._sleep = Sleep(self._space, self._index)
        self._motion, self._ccd = Motion(self), Ccd(self)
        self._touches, self._rules = Touches(self), Rules(self)
        self._space.connect(self._motion.integrate, self._rules.mix, self._rules.judge)
        self.gravity, self.dt, self.substeps, self.iterations = gravity, dt, substeps, iterations
        self.allow_sleep, self.length_unit, self.bounds = allow_sleep, length_unit, bounds

    def __repr__(self) -> str:
        counts = (len(registry.by_id) for registry in (self._bodies, self._colliders, self._joints))
        contents = "{:,} bodies, {:,} colliders, {:,} joints".format(*counts)
        return f"<World at {self.time:g} s: {contents}>"

    # Stepping

    def step(self) -> None:
        """Advance by one step of `dt` seconds."""
        self._play([self._clock.dt], None)

    def run(self, duration: float, before_step: BeforeStep | None = None) -> int:
        """Step until exactly `duration` seconds have passed, and return the count of steps.

        The last one or two steps may be short. `before_step(world)` runs before each.
        """
        duration = check.number("duration", duration, 0)
        end = self.time + duration
        count = self._play(self._clock.plan(duration), before_step)
        if self.time != end:
            self._clock.set_time(end)
        return count

    def advance(self, frame_time: float, before_step: BeforeStep | None = None) -> int:
        """Add a frame's seconds, at most `max_frame_time`, run the steps due and return the count.

        `before_step(world)` runs before each. What is left over shows in `alpha`.
        """
        with closing(self._clock.due(check.number("frame_time", frame_time, 0))) as steps:
            return self._play(steps, before_step)

    def _play(self, steps: Iterable[float], before_step: BeforeStep | None) -> int:
        check.callback("before_step", before_step)
        if self._callbacks:
            raise RuntimeError(
                "a world cannot step from inside its own before_step or predicate; "
                "step after that call has returned"
            )
        self._space.check_crowding()
        self._events, count = [], 0
        for dt in steps:
            if before_step is not None:
                self._coming_dt = dt if dt != self._clock.dt else None
                try:
                    self._call(before_step, self)
                finally:
                    self._coming_dt = None
            with Uninterrupted(), np.errstate(all="ignore"):  # overflow is looked for, and handled
                self._step(dt)
            count += 1
            self._space.raise_kept_error()
            while self._casualties:
                warnings.warn(
                    f"{self._casualties.pop(0)!r} overflowed, so it was put back and disabled; "
                    "give it smaller forces or speeds, and set enabled=True",
                    OverflowWarning,
                    stacklevel=3,
                )
        return count

    def _step(self, dt: float) -> None:
        motion, substep = self._motion, dt / self._substeps
        self._space.flush()
        joints.tune_springs(self)
        motion.begin(dt)
        motion.disable_overflowed()
        for _ in range(self._substeps):
            motion.solve(substep, self._clock.dt / self._substeps)
            self._touches.update()
            travel = motion.travel(substep)
            if self._drift is not None:
                self._drift.correct(*travel, self._iterations)
            sweep = self._ccd.sweep(travel)
            motion.move(travel)
            if sweep is not None:
                sweep.apply(substep)
            motion.disable_overflowed()
            self._fragile.break_overloaded()
            projectiles.fly(self, substep)
            motion.confine()
        motion.finish(dt)
        self._clock.tick(dt)

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return self._clock.time

    @property
    def alpha(self) -> float:
        """The share of a step, in [0, 1), that `advance` has yet to simulate."""
        return self._clock.alpha

    @property
    def events(self) -> list[Event]:
        """What happened in the latest `step`, `run` or `advance`, in order."""
        return list(self._events)

    # Contents

    def add_body(
        self, body_type: BodyType | str, *shapes: Shape, **options: Unpack[BodyOptions]
    ) -> RigidBody:
        """Add a body. Each shape becomes a collider with the default material."""
        body_type = check_type("body_type", body_type)
        return self._add_bodies(body_type, shapes, [check_body(body_type, options)])[0]

    def add_bodies(
        self,
        body_type: BodyType | str,
        *shapes: Shape,
        translations: ArrayLike,
        **options: Unpack[BodiesOptions],
    ) -> BodyGroup:
        """Add a body at each of (N, 2) `translations`. An option is one value, or one for each."""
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
        pieces = sum([len(check_shape("shape", shape)._parts) for shape in shapes])
        check.room("bodies in a world", len(self._owners) + len(options), limits.MAX_BODIES)
        check_room(self, pieces * len(options))
        bodies = []
        for row, own in zip(self._space.new_rows(len(options)), options, strict=True):
            bodies.append(body := RigidBody._create(self, row, body_type, shapes, own))
            body._rebuild()
        return bodies

    def group(self, bodies: Iterable[RigidBody]) -> BodyGroup:
        """Gather bodies, in this order, to read and write them as arrays."""
        if not isinstance(bodies, Iterable):
            raise TypeError(f"bodies must be a list of bodies, got {check.show(bodies)}")
        members: dict[RigidBody, None] = {}
        for row, body in enumerate(bodies):
            if self._own_body(f"row {row} of bodies", body) in members:
                raise ValueError(f"row {row} of bodies repeats {body!r}; list each body once")
            members[body] = None
        return BodyGroup(self, members)

    @uninterrupted
    def add_collider(self, shape: Shape, **options: Unpack[ColliderOptions]) -> Collider:
        """Add a fixed collider that has no body."""
        return Collider._create(self, None, shape, check_collider(self, shape, options))

    @uninterrupted
    def add_joint(
        self,
        spec: JointSpec,
        body1: RigidBody,
        body2: RigidBody,
        *,
        collide: bool = False,
        break_force: float = math.inf,
        user_data: Any = None,
    ) -> Joint:
        """Join two bodies. They touch only if `collide`; above `break_force` newtons it breaks."""
        values = {
            "spec": check_spec("spec", spec),
            "body1": self._own_body("body1", body1),
            "body2": self._own_body("body2", body2),
            "collide": check.flag("collide", collide),
            "break_force": check.amount("break_force", break_force),
            "user_data": user_data,
        }
        if body1 is body2:
            raise ValueError(f"body1 and body2 must be two bodies, got {body1!r} for both")
        check.room("joints in a world", len(self._joints.by_id) + 1, limits.MAX_JOINTS)
        return Joint._create(self, values)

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
        """
        values = {
            "translation": check.vector("origin", origin),
            "linvel": check.velocity("velocity", velocity),
            "radius": check.length("radius", radius),
            "mass": check.mass("mass", mass),
            "gravity_scale": check.signed_factor("gravity_scale", gravity_scale),
            "lifetime": check.amount("lifetime", lifetime),
            "exclude": check_exclude(self, exclude),
            "mask": check.bits("mask", mask),
            "user_data": user_data,
        }
        count = len(self._projectiles.by_id) + 1
        check.room("projectiles in a world", count, limits.MAX_PROJECTILES)
        return Projectile._create(self, values)

    @uninterrupted
    def remove(self, thing: RigidBody | Collider | Joint | Projectile | BodyGroup) -> None:
        """Remove a body with its colliders and joints, or any other part. Twice does nothing."""
        if not isinstance(thing, RigidBody | Collider | Joint | Projectile | BodyGroup):
            raise TypeError(
                "thing must be a body, collider, joint, projectile or group, "
                f"got {check.show(thing)}"
            )
        if thing._world is not self:
            raise ValueError(f"thing belongs to another world: {thing!r}; remove it from that one")
        for part in reversed(thing) if isinstance(thing, BodyGroup) else [thing]:
            if not part._removed:
                part._remove()

    @overload
    def get(self, id: int) -> RigidBody | Collider | Joint | Projectile | None: ...
    @overload
    def get(self, id: int, kind: type[H]) -> H | None: ...
    def get(self, id: int, kind: type[Handle] = Handle) -> Handle | None:
        """The object with this `id`, and of this `kind` if one is given, or else None."""
        id = check.integer("id", id, -(2**63), 2**63)
        check.instance("kind", kind, type, "a class such as RigidBody")
        registries = (self._bodies, self._colliders, self._joints, self._projectiles)
        found = next((r.by_id[id] for r in registries if id in r.by_id), None)
        return found if isinstance(found, kind) else None

    @property
    def bodies(self) -> tuple[RigidBody, ...]:
        """Every body, oldest first."""
        return self._bodies.all()

    @property
    def active_bodies(self) -> tuple[RigidBody, ...]:
        """The enabled bodies that may move: dynamic ones awake, and kinematic ones not at rest."""
        rows = self._space.active_rows()
        bodies = map(self._owners.__getitem__, rows[~sleep.are_asleep(rows)].tolist())
        return tuple(sorted(bodies, key=lambda body: body._id))

    @property
    def colliders(self) -> tuple[Collider, ...]:
        """Every collider, on a body or not, oldest first."""
        return self._colliders.all()

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Every joint, oldest first."""
        return self._joints.all()

    @property
    def projectiles(self) -> tuple[Projectile, ...]:
        """Every projectile in flight, oldest first."""
        return self._projectiles.all()

    def _own_body(self, name: str, body: RigidBody) -> RigidBody:
        check.instance(name, body, RigidBody, "a body from World.add_body")._check_in(self, name)
        body._check()
        return body

    def _pieces_of(self, row: int) -> list[Piece]:
        body = self._owners.get(row)
        return body._pieces() if body is not None and body._enabled else []

    # Settings

    @property
    def gravity(self) -> Vec2d:
        """In m/s². Changing it wakes every body."""
        return vec2d(self._gravity)

    @gravity.setter
    def gravity(self, value: VecLike) -> None:
        gravity = check.vector("gravity", value, limits.MAX_FACTOR)
        if gravity != self._gravity:
            self._sleep.wake_all()
        self._gravity = gravity
        self._configure()

    @property
    def dt(self) -> float:
        """The length of a step in seconds; within `before_step`, of the step that is coming."""
        return self._coming_dt or self._clock.dt

    @dt.setter
    def dt(self, value: float) -> None:
        self._clock.set_dt(check.number("dt", value, limits.MIN_DT, limits.MAX_DT))
        self._configure(springs=True)

    @property
    def substeps(self) -> int:
        """How many solves make up a step. More hold taller stacks, and cost in proportion."""
        return self._substeps

    @substeps.setter
    def substeps(self, value: int) -> None:
        self._substeps = check.integer("substeps", value, 1, limits.MAX_SUBSTEPS)
        self._configure(springs=True)

    @property
    def iterations(self) -> int:
        """How many passes a solve makes over the contacts and joints."""
        return self._iterations

    @iterations.setter
    def iterations(self, value: int) -> None:
        self._iterations = check.integer("iterations", value, 1, limits.MAX_ITERATIONS)
        self._configure()

    @property
    def allow_sleep(self) -> bool:
        """Whether resting bodies fall asleep. Turning it off wakes them."""
        return self._allow_sleep

    @allow_sleep.setter
    def allow_sleep(self, value: bool) -> None:
        self._allow_sleep = check.flag("allow_sleep", value)
        if not self._allow_sleep:
            self._sleep.wake_all()
        self._configure()

    @property
    def length_unit(self) -> float:
        """Units for each metre, such as 100 for a game in pixels. It scales every tolerance."""
        return self._space.unit

    @length_unit.setter
    @uninterrupted
    def length_unit(self, value: float) -> None:
        unit = check.number("length_unit", value, 1e-6, 1e6)
        if unit != self._space.unit:
            self._space.set_unit(unit)
            if self._drift is not None:
                self._drift.space.set_unit(unit)
            for body in self.bodies:
                body._rebuild()

    @property
    def bounds(self) -> Bounds | None:
        """The rectangle that holds every moving body, or None."""
        return self._bounds

    @bounds.setter
    def bounds(self, value: Bounds | None) -> None:
        if value is not None:
            check.instance("bounds", value, Bounds, "Bounds(lower, upper) or None")
        if value is not None and value != self._bounds:
            for body in self.bodies:
                body._stir()
        elif value != self._bounds:
            self._sleep.wake_all()
        self._bounds = value

    @property
    def max_frame_time(self) -> float:
        """The most seconds that one call of `advance` takes on. Default 0.25."""
        return self._clock.max_frame_time

    @max_frame_time.setter
    def max_frame_time(self, value: float) -> None:
        self._clock.max_frame_time = check.number("max_frame_time", value, limits.MIN_DT, 60)

    def _configure(self, springs: bool = False) -> None:
        substep = self._clock.dt / self._substeps
        self._space.configure(self._gravity, self._iterations, substep, self._allow_sleep)
        if springs:
            self._sprung.update((end, None) for j in self.joints for end in (j._body1, j._body2))

    # Saving

    def snapshot(self, user_data: bool = True) -> bytes:
        """The whole world as versioned JSON. With `user_data=False`, all user data is left out."""
        return _snapshot.save(self, check.flag("user_data", user_data))

    @classmethod
    def restore(cls, data: bytes | bytearray | memoryview | str) -> World:
        """A new world from a snapshot. Loading runs no code from the data."""
        return _snapshot.load(cls, data)

    def __reduce__(self) -> tuple[Any, ...]:
        # User data goes in afterwards, so that it may refer back to this world and its bodies.
        owned = {h._id: h._user_data for h in _snapshot.handles(self) if h._user_data is not None}
        added = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return type(self).restore, (self.snapshot(user_data=False),), (owned, added)

    def __setstate__(self, state: tuple[dict[int, Any], dict[str, Any]]) -> None:
        for handle in _snapshot.handles(self):
            handle._user_data = state[0].get(handle._id)
        vars(self).update(state[1])
