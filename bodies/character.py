"""The character controller: walk a position-based body through a level."""

import math
from dataclasses import dataclass
from functools import partial

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import VecLike, vec2d
from ._base.interrupts import gc_paused_calls, uninterrupted
from ._base.limits import MAX_MASS
from ._base.options import HasOptions, Option
from ._character import inquiries
from ._character.forces import Strength
from ._character.walk import Gait, Walk, gap_of
from ._features.character_weights import CharacterWeights
from .body import RigidBody
from .body_type import BodyType
from .collider import Collider
from .events import Hit
from .shapes import Shape, check_shape

__all__ = ["CharacterController", "CharacterMove"]

_EARTH_GRAVITY = 9.81


@dataclass(frozen=True, slots=True)
class CharacterMove:
    """What `CharacterController.move` did.

    `translation` is how far the body will move in the next step, in metres, with any ride.
    `ground` is the collider it will stand on if it is `grounded`, and `hits` are those it ran into.
    `crushed` means that it has no room: something has moved in on it, or it has grown.
    """

    translation: Vec2d
    grounded: bool
    ground: Collider | None
    hits: list[Hit]
    crushed: bool


@gc_paused_calls
class CharacterController(HasOptions):
    """Moves a position-based body as far as the level lets it. Every option is a property too.

    All that lasts from one move to the next is in the world, so after a restore make a new one.

    Keyword Args:
        offset: The gap that it keeps, in metres. Default: 1 cm.
        max_slope: The steepest ground that it stands on, in radians. Default: π/4.
        step_height: The highest step that it takes, in metres. Default: 0.
        snap_to_ground: How far down it follows the ground, in metres. Default: 0.
        push_mass: Its mass in kg among dynamic bodies. Default: 0.
        push_force: The most newtons with which it pushes. Default: None.
        up: Away from the ground, or None for a top-down game. Default: (0, 1).

    Raises:
        TypeError: For a value of the wrong type.
        ValueError: If the body is not position-based, or a value is out of range.
    """

    _offset: float
    _max_slope: float
    _step_height: float
    _snap_to_ground: float
    _push_mass: float
    _push_force: float | None
    _up: complex | None

    @uninterrupted
    def _set_offset(self, offset: float) -> None:
        self._offset, sim = offset, self._body._sim
        if self._body.body_type is BodyType.KINEMATIC_POSITION:
            sim.bodies.set_halo(self._body._record, gap_of(sim, offset))

    @Option[float, float](0.01, check.length, write=_set_offset)
    def offset(self) -> float:
        """The gap in metres that it keeps. What is that close counts as touching. Default: 1 cm."""
        self._check()
        return self._offset

    @Option[float, float](math.pi / 4, partial(check.number, low=0, high=math.pi / 2))
    def max_slope(self) -> float:
        """The steepest ground, in radians, that it climbs and stands on. Default: π/4."""
        self._check()
        return self._max_slope

    @Option[float, float](0, check.length)
    def step_height(self) -> float:
        """The highest step that it takes, in metres. Default: 0."""
        self._check()
        return self._step_height

    @Option[float, float](0, check.length)
    def snap_to_ground(self) -> float:
        """How far down, in metres, it follows ground that falls away. Default: 0."""
        self._check()
        return self._snap_to_ground

    @Option[float, float](0, check.mass)
    def push_mass(self) -> float:
        """Its mass in kg among dynamic bodies: it weighs on them, pushes and is pushed.

        Default: 0, for weightless and immovable. Dynamic bodies then block it.
        """
        self._check()
        return self._push_mass

    @Option[float | None, float | None](None, check.optional(check.amount))
    def push_force(self) -> float | None:
        """The most newtons with which it pushes, or resists a shove.

        Default: None, for its weight at 9.81 m/s².
        """
        self._check()
        return self._push_force

    @Option[VecLike | None, Vec2d | None]((0, 1), check.optional(check.direction))
    def up(self) -> Vec2d | None:
        """Away from the ground, or None for a top-down game. Default: (0, 1)."""
        self._check()
        return None if self._up is None else vec2d(self._up)

    def __init__(
        self,
        body: RigidBody,
        *,
        offset: float | None = None,
        max_slope: float = math.pi / 4,
        step_height: float = 0,
        snap_to_ground: float = 0,
        push_mass: float = 0,
        push_force: float | None = None,
        up: VecLike | None = (0, 1),
    ) -> None:
        self._body = check.instance("body", body, RigidBody, "a position-based body")
        self._check_body()
        if offset is None:
            offset = CharacterController.offset.default * body._sim.space.unit
        self.max_slope = max_slope
        self.step_height = step_height
        self.snap_to_ground = snap_to_ground
        self.push_mass = push_mass
        self.push_force = push_force
        self.up = up
        self.offset = offset  # last, since it changes the world

    def __repr__(self) -> str:
        return f"<CharacterController of {self._body!r}>"

    @property
    def body(self) -> RigidBody:
        """The body that it drives."""
        return self._body

    def _check(self) -> None:
        self._body._check()

    def _check_body(self) -> None:
        if self._body.body_type is not BodyType.KINEMATIC_POSITION:
            self._body._refuse_target("CharacterController", "linvel")

    @uninterrupted
    def move(self, displacement: VecLike) -> CharacterMove:
        """Try to move by `displacement` metres, gravity included, and set the body's next target.

        Call it once a step, after setting the targets of moving platforms.
        """
        self._check_body()
        wish, body = check.vector("displacement", displacement), self._body
        gait = Gait(
            self._offset, self._max_slope, self._step_height, self._snap_to_ground, self._up
        )
        self._set_offset(self._offset)
        sim, record, strength = body._sim, body._record, self._strength()
        walk = Walk(sim, record, gait, wish, strength)
        if record.dropping and walk.ends_a_drop(wish):
            record.dropping = ()
        earlier = complex(*body.next_translation)
        body.set_next_kinematic_translation(vec2d(walk.position))
        walk.carry_riders(walk.position - earlier)
        sim.feature(CharacterWeights).note(record, strength and walk.push(strength, wish))
        hits = {touch.collider: touch for touch in reversed(walk.touches)}
        return CharacterMove(
            vec2d(walk.position - walk.start),
            walk.ground is not None,
            walk.ground and walk.ground.collider.handle,
            [touch.hit(walk.start) for touch in reversed(hits.values())],
            walk.crushed,
        )

    def _strength(self) -> Strength | None:
        if not self._push_mass:
            return None
        sim, force = self._body._sim, self._push_force
        if force is None:
            force = self._push_mass * _EARTH_GRAVITY * sim.space.unit
        stance = sim.feature(CharacterWeights).stances.get(self._body._record)
        velocity = (stance and stance.shove) or complex(*self._body.linvel)
        return Strength(
            self._push_mass, min(force, MAX_MASS), velocity, bool(stance and stance.shove)
        )

    @uninterrupted
    def drop_through(self) -> bool:
        """Let go of the one-way platform underfoot, and of no other. The next moves fall through.

        Return False, and do nothing, if it stands on anything else or on nothing.
        """
        self._check_body()
        sim, body = self._body._sim, self._body._record
        gap = gap_of(sim, self._offset)
        platforms = self._up and inquiries.platforms_underfoot(sim, body, gap, self._up)
        if not platforms:
            return False
        self._set_offset(self._offset)
        body.dropping = platforms
        return True

    def fits(self, shape: Shape, translation: VecLike = (0, 0)) -> bool:
        """Whether a shape, at this local place in metres, would be clear of all that blocks it.

        Ask before giving a collider a larger shape, as when getting up from a crouch.
        """
        self._check_body()
        parts, place = check_shape("shape", shape)._parts, check.vector("translation", translation)
        return inquiries.fits(self._body._sim, self._body._record, [p.moved(place) for p in parts])
