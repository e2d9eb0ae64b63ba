"""The character controller: walk a position-based body through a level."""

from __future__ import annotations

import math
from cmath import rect
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import VecLike, vec2d
from ._base.options import HasOptions, Option
from ._engine import table
from ._geometry.convex import cross, dot
from ._surroundings import Surroundings, Touch
from .body import RigidBody
from .body_type import BodyType
from .collider import Collider
from .events import Hit

_SLIDES = 8  # surfaces that one pass may slide along


@dataclass(frozen=True, slots=True)
class CharacterMove:
    """What `CharacterController.move` did.

    `translation` is how far the body will move in the next step, in metres, with any ride.
    `ground` is the collider it will stand on if it is `grounded`, and `hits` are those it ran into.
    `crushed` means that something moving has left it no room.
    """

    translation: Vec2d
    grounded: bool
    ground: Collider | None
    hits: list[Hit]
    crushed: bool


class CharacterController(HasOptions):
    """Moves a position-based body as far as the level lets it. Every option is a property too.

    It keeps nothing from one move to the next, so after a restore just make a new one.
    """

    offset = Option[float, float](
        check.length, None, "The gap in metres that it keeps to everything. Default: 1 cm."
    )
    max_slope = Option[float, float](
        lambda name, value: check.number(name, value, 0, math.pi / 2),
        None,
        "The steepest ground, in radians, that it climbs and stands on.",
    )
    step_height = Option[float, float](check.length, None, "The highest step it takes, in metres.")
    snap_to_ground = Option[float, float](
        check.length, None, "How far down, in metres, it follows ground that falls away."
    )
    push_mass = Option[float, float](
        check.mass, None, "The mass in kg with which it pushes dynamic bodies; 0 for no push."
    )
    up = Option[VecLike | None, Vec2d | None](
        check.optional(check.direction), None, "Away from the ground; None for a top-down game."
    )

    _offset: float
    _max_slope: float
    _step_height: float
    _snap_to_ground: float
    _push_mass: float
    _up: complex | None

    def __init__(
        self,
        body: RigidBody,
        *,
        offset: float | None = None,
        max_slope: float = math.pi / 4,
        step_height: float = 0,
        snap_to_ground: float = 0,
        push_mass: float = 0,
        up: VecLike | None = (0, 1),
    ) -> None:
        self._body = check.instance("body", body, RigidBody, "a position-based body")
        self._check_body()
        self.offset = 0.01 * body._world.length_unit if offset is None else offset
        self.max_slope, self.step_height = max_slope, step_height
        self.snap_to_ground, self.push_mass, self.up = snap_to_ground, push_mass, up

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

    def move(self, displacement: VecLike) -> CharacterMove:
        """Try to move by `displacement` metres, gravity included, and set the body's next target.

        Call it once a step, after setting the targets of moving platforms.
        """
        self._check_body()
        wish, body = check.vector("displacement", displacement), self._body
        walk = _Walk(self, wish)
        body.set_next_kinematic_translation(vec2d(walk.position))
        if self._push_mass:
            self._push(walk.touches, wish / body._world.dt)
        hits = {touch.collider: touch for touch in reversed(walk.touches)}
        return CharacterMove(
            vec2d(walk.position - walk.start),
            walk.ground is not None,
            walk.ground and walk.ground.collider,
            [touch.hit(walk.start) for touch in reversed(hits.values())],
            walk.crushed,
        )

    def _push(self, touches: list[Touch], velocity: complex) -> None:
        """Bring dynamic bodies toward the character's speed, as a collision of its mass would."""
        for touch in touches:
            row, body, inward = touch.row, touch.collider._body, -touch.normal
            if body is None or not table.flags.item(row) & table.DYNAMIC or self._is_floor(touch):
                continue
            point = touch.point
            closing = dot(velocity - table.velocity_at(row, point), inward)
            arm = cross(point - table.center.item(row), inward)
            softness = table.inv_mass.item(row) + arm**2 * table.inv_inertia.item(row)
            if closing > 0:
                impulse = closing / (softness + 1 / self._push_mass)
                body._strike(inward * impulse, arm * impulse)

    def _is_walkable(self, normal: complex) -> bool:
        rise = dot(normal, self._up or 0j)
        return rise > 1e-6 and rise >= math.cos(self._max_slope) - 1e-9

    def _is_floor(self, touch: Touch) -> bool:
        """Walkable ground, or the edge of it under a round foot."""
        if self._is_walkable(touch.normal):
            return True
        if self._up is None or dot(touch.normal, self._up) < 0.02:
            return False
        faces = touch.faces_at_corner()
        low = touch.height_above_feet(self._up) <= max(self._step_height, self._offset)
        return low and any(map(self._is_walkable, faces))


class _Walk:
    """One move, worked out. `position` is where the body's origin has got to."""

    def __init__(self, controller: CharacterController, wish: complex) -> None:
        self._settings, body, up = controller, controller._body, controller._up
        self._gap = gap = max(controller._offset, body._world._space.slop / 50)
        self._near = Surroundings(body, gap)
        self.start = self.position = self._near.start
        self._near.look(
            self.start, wish, max(controller._step_height, controller._snap_to_ground) + 3 * gap
        )
        self.touches: list[Touch] = []
        self.crushed = False
        self.ground: Touch | None = None
        if self._near.anything_moves:
            self._give_way()
        self._get_clear()
        if up is None:
            self._slide(wish)
        else:
            self._stride(wish, up)
        if self._near.anything_moves:
            self.crushed = self._near.is_crushed(self.position)

    @cached_property
    def _stood(self) -> Touch | None:
        """The ground that it stood on before the move."""
        sinking = self._near.anything_moves and self._near.sinking(self._settings._up or 0j)
        return self._floor_below(self.start, 2 * self._gap + sinking, before=True)

    def _cast(self, motion: complex, **which: Any) -> Touch | None:
        """Move until something is in the way."""
        touch = self._near.cast(self.position, motion, **which)
        self.position = touch.position if touch else self.position + motion
        return touch

    def _slide(self, motion: complex, record: bool = True, **which: Any) -> None:
        """Move, and slide along whatever is in the way."""
        wish = motion
        for _ in range(_SLIDES):
            goal = self.position + motion
            if dot(motion, wish) <= 1e-18 or not (touch := self._cast(motion, **which)):
                return
            if record:
                self.touches.append(touch)
            motion = goal - self.position
            motion -= touch.normal * dot(motion, touch.normal)

    # What the level does to the character

    def _give_way(self) -> None:
        """Ride with the ground, and back away from whatever comes through."""
        ride, up = self._stood.ride() if self._stood else 0j, self._settings._up or 0j
        if self._stood and self._stood.obstacle.loose:
            if dot(ride, up) > 0:
                self._near.rise_with(self._stood)
            else:  # it may land within the step, so gravity and snapping follow it down
                ride -= up * dot(ride, up)
        self._slide(ride, record=False, moving=False)
        for _ in range(3):
            if not (shove := self._near.shove(self.position)):
                break
            self._slide(shove, record=False, moving=False)

    def _get_clear(self) -> None:
        """Get out of any overlap, and back to the full gap."""
        for _ in range(_SLIDES):
            if not (way := self._near.way_out(self.position, self._settings._up or 0j)):
                return
            self._slide(way, record=False, clear=True)
        if self._near.is_stuck(self.position):
            self.position = self._nearest_room()

    def _nearest_room(self) -> complex:
        """Search outward, upward first: deep among many pieces, none of them knows the way."""
        up, size = self._settings._up or 1j, table.reach.item(self._settings._body._row)
        for ring in range(40):
            distance = size / 8 * (ring + 1) * 1.08**ring
            for eighth in (0, 2, -2, 1, -1, 4, 3, -3):
                heading = up * rect(1, eighth * math.pi / 4)
                spot = self.position + heading * distance
                if self._near.has_room(spot):
                    touch = self._near.cast(spot, -heading * distance)
                    return touch.position if touch else spot
        return self.position

    # What the character does

    def _stride(self, wish: complex, up: complex) -> None:
        rise = dot(wish, up)
        if rise > 0:
            self._slide(up * rise)
        self._walk(wish - up * rise, up, jumping=rise > 0)
        if rise < 0:
            self._fall(up * rise)
        if rise <= 0 and self.ground is None:
            snap = self._settings._snap_to_ground if self._stood else 0.0
            self.ground = self._floor_below(self.position, max(snap, self._gap / 2))
            if self.ground is not None:
                self.position = self.ground.position

    def _floor_below(self, position: complex, distance: float, **which: Any) -> Touch | None:
        down = -(self._settings._up or 0j) * distance
        touches = self._near.cast_all(position, down, **which)
        return next((touch for touch in touches if self._settings._is_floor(touch)), None)

    def _walk(self, motion: complex, up: complex, jumping: bool) -> None:
        """The sideways part: up gentle slopes at full speed, over steps, and no further."""
        left = abs(motion)
        if left < 1e-12:
            return
        forward = heading = motion / left
        footing = None
        for _ in range(_SLIDES + int(min(left / self._gap, 200))):
            start = self.position
            if not (touch := self._cast(heading * left)):
                return
            self.touches.append(touch)
            left -= abs(self.position - start)
            along = touch.normal * 1j
            along *= math.copysign(1, dot(along, forward))
            if self._settings._is_walkable(touch.normal):
                heading, footing = along, touch
            elif not jumping and (stride := self._step_up(touch, forward * left, up, footing)):
                heading, left, footing = forward, left - stride[0], stride[1]
            elif dot(touch.normal, up) < -0.02 and (jumping or not (footing or self._stood)):
                heading, left = along, left * max(dot(along, heading), 0.0)  # under a ceiling
            else:
                return
            if left < 1e-12:
                return

    def _step_up(
        self, wall: Touch, motion: complex, up: complex, footing: Touch | None
    ) -> tuple[float, Touch] | None:
        """Go up, forward and down again. Return the way gained and the new ground, or undo it."""
        start, height = self.position, self._settings._step_height
        if not (height and (stood := footing or self._stood)):
            return None
        highest = stood.height_above_feet(up) + height + self._gap / 10
        if wall.top(up) > highest:
            return None
        self._cast(up * (height + self._gap / 10))
        top = self.position
        self._cast(motion * min(table.reach.item(self._settings._body._row) / 4 / abs(motion), 1))
        gained = abs(self.position - top)
        drop = abs(top - start) + self._gap
        if gained > 1e-9 and (ground := self._floor_below(self.position, drop)):
            feet = ground.height_above_feet(up) + dot(ground.position - start, up)
            if feet <= highest:
                self.position = ground.position
                return gained, ground
        self.position = start
        return None

    def _fall(self, motion: complex) -> None:
        """The downward part: stop on ground, and slide off anything steeper."""
        down, side = motion, 0.0
        for _ in range(_SLIDES):
            goal = self.position + motion
            if not (touch := self._cast(motion)):
                return
            self.touches.append(touch)
            wedged = side * (side := cross(down, touch.normal)) < 0
            if wedged or self._settings._is_floor(touch):
                self.ground = touch
                return
            motion = goal - self.position
            motion -= touch.normal * dot(motion, touch.normal)
            if dot(motion, down) <= 1e-18:
                return
