"""One move of a character, worked out: ride, get clear, walk, step up and fall."""

import math
from cmath import rect
from functools import cached_property
from typing import Any, NamedTuple

from .._features.character_weights import Stance
from .._geometry.convex import cross, dot
from .._model.records import BodyRecord
from .._munk import table
from .._sim import Sim
from .forces import Load, Strength
from .obstacles import Touch
from .riders import carry
from .surroundings import Surroundings

_SLIDES = 8  # surfaces that one pass may slide along
_LEAST_GAP = 0.02  # slops: the gap that it keeps even with an offset of 0
_LEANING = 0.02  # the least part of a normal along `up` that makes it a floor's or a ceiling's
_SPARE = 0.1  # of the gap: what a step may be higher than `step_height`
_NOTHING = 1e-12  # metres: a way that is not worth going
_NO_PROGRESS = 1e-18  # m²: the product of a slide with the wish, once it leads nowhere
_UPRIGHT = 1e-6  # a normal with less along `up` is a wall's, whatever the slope allowed
_SIDESTEP = 2  # times its reach: the furthest that it goes for room, unless it is buried
_SQUARELY = 0.3  # the least part of a push that must lie along the ground, to move it
_ROUNDING = 1e-9


class Gait(NamedTuple):
    """The options of a controller that decide where it can go."""

    offset: float
    max_slope: float
    step_height: float
    snap_to_ground: float
    up: complex | None

    def is_walkable(self, normal: complex) -> bool:
        rise = dot(normal, self.up or 0j)
        return rise > _UPRIGHT and rise >= math.cos(self.max_slope) - _ROUNDING

    def is_floor(self, touch: Touch) -> bool:
        """Walkable ground, or the edge of it under a round foot."""
        if self.is_walkable(touch.normal):
            return True
        if self.up is None or dot(touch.normal, self.up) < _LEANING:
            return False
        faces = touch.faces_at_corner()
        low = touch.height_above_feet(self.up) <= max(self.step_height, self.offset)
        return low and any(map(self.is_walkable, faces))


def gap_of(sim: Sim, offset: float) -> float:
    return max(offset, sim.space.slop * _LEAST_GAP)


class Walk:
    """One move, worked out. `position` is where the body's origin has got to."""

    def __init__(
        self, sim: Sim, body: BodyRecord, gait: Gait, wish: complex, strength: Strength | None
    ) -> None:
        self._sim, self._body, self._strength = sim, body, strength
        self._gait = gait
        self._reach = table.reach.item(body.row)
        self._gap = gap = gap_of(sim, gait.offset)
        self._near = Surroundings(sim, body, gap, gait.up, strength is not None)
        self.start = self.position = self._near.start
        self._near.look(self.start, wish, max(gait.step_height, gait.snap_to_ground) + 3 * gap)
        if body.dropping and gait.up:
            self._near.release(body.dropping, gait.up)
        self.touches: list[Touch] = []
        self.crushed = False
        self.ground: Touch | None = None
        if self._near.anything_moves:
            self._give_way()
        self.shove = 0j  # the velocity that dynamic bodies have given it
        self._shovers: set[int] = set()
        if strength is not None:
            self._take_shoves(strength, wish)
        self._get_clear()
        if gait.up is None:
            self._slide(wish)
        else:
            self._stride(wish, gait.up)
        if self.crushed and self._near.crosses_a_wall(self.start, self.position):
            self.position = self.start
        if self._near.anything_moves:
            self.crushed |= self._near.is_crushed(self.position)

    def ends_a_drop(self, wish: complex) -> bool:
        """It has landed, jumped, or sunk into the platform that it let go of."""
        jumps = dot(wish, self._gait.up or 0j) > 0
        return jumps or self.ground is not None or self._near.has_entered(self.position)

    @cached_property
    def _stood(self) -> Touch | None:
        """The ground that it stood on before the move."""
        sinking = self._near.anything_moves and self._near.sinking(self._gait.up or 0j)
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
            if dot(motion, wish) <= _NO_PROGRESS or not (touch := self._cast(motion, **which)):
                return
            if record:
                self.touches.append(touch)
            motion = goal - self.position
            motion -= touch.normal * dot(motion, touch.normal)

    # What the level does to the character

    def _give_way(self) -> None:
        """Ride with the ground, and back away from whatever comes through."""
        ride, up = self._stood.ride(self._near.dt) if self._stood else 0j, self._gait.up or 0j
        if self._stood and self._stood.obstacle.loose:
            if dot(ride, up) > 0:
                self._near.count_on(self._stood.row)
            else:  # it may land within the step, so gravity and snapping follow it down
                ride -= up * dot(ride, up)
        self._slide(ride, record=False, moving=False)
        for _ in range(3):
            if not (shove := self._near.shove(self.position)):
                break
            self._slide(shove, record=False, moving=False)

    def _take_shoves(self, strength: Strength, wish: complex) -> None:
        """Give way to the dynamic bodies that are about to hit it harder than it can bear."""
        dt, start = self._near.dt, self.position
        ride = (start - self.start) / dt
        for room, touch in self._near.oncoming(start, self._stood):
            load, normal = Load(self._sim, touch), touch.normal
            pressed = load.pressed_on(self._body) if room < 0 else 0.0
            if not strength.was_shoved:  # so its force went to bear that
                pressed = max(pressed - strength.force * dt, 0.0)
            carried = dot(ride, normal)
            own_way = (
                dot(wish, normal) if not self._stood else dot(self._along_ground(wish), normal)
            )
            if load.speed <= carried and not pressed:
                continue
            if (load.speed - carried) * dt - own_way < room and not pressed:
                continue
            way = self._along_ground(normal)
            if (lever := abs(way)) < _SQUARELY:
                continue
            load.gather_train()
            mass, own = strength.mass / lever**2, dot(strength.velocity, normal)
            momentum = load.mass * load.speed + pressed + mass * own - strength.force * dt / lever
            if (shared := momentum / (load.mass + mass)) <= carried:
                continue
            before, needed = self.position, max((shared - carried) * dt - max(room, 0.0), 0.0)
            self._slide(way * (max(needed - max(own_way, 0.0), 0.0) / lever**2), record=False)
            if dot(self.position - before, normal) + max(own_way, 0.0) >= needed - self._gap / 2:
                load.collide(self._body, own, shared)  # or else a wall backs it up
                self._near.count_on(touch.row)
                self.shove += way * (shared / lever**2)
                self._shovers.add(touch.row)

    def _along_ground(self, vector: complex) -> complex:
        """The part of it that the ground underfoot leaves free."""
        return (
            vector - self._stood.normal * dot(vector, self._stood.normal) if self._stood else vector
        )

    def _get_clear(self) -> None:
        """Get out of any overlap, and back to the full gap."""
        for _ in range(_SLIDES):
            if not (way := self._near.way_out(self.position, self._gait.up or 0j)):
                return
            start = self.position
            self._slide(way, record=False, clear=True)
            if abs(way) > self._gap and self._near.crosses_a_wall(start, self.position):
                self.position = start
                break
        if self._near.is_stuck(self.position):
            room = self._nearest_room()
            self.crushed = room is None
            self.position = self.position if room is None else room

    def _nearest_room(self) -> complex | None:
        """Search outward, upward first: deep among many pieces, none of them knows the way."""
        up, size = self._gait.up or 1j, self._reach
        furthest = math.inf if self._near.is_buried(self.position) else _SIDESTEP * size
        for ring in range(40):
            if (distance := size / 8 * (ring + 1) * 1.08**ring) > furthest:
                break
            for eighth in (0, 2, -2, 1, -1, 4, 3, -3):
                heading = up * rect(1, eighth * math.pi / 4)
                spot = self.position + heading * distance
                if self._near.has_room(spot) and not self._near.crosses_a_wall(self.position, spot):
                    touch = self._near.cast(spot, -heading * distance)
                    return touch.position if touch else spot
        return None

    # What the character does

    def _stride(self, wish: complex, up: complex) -> None:
        rise = dot(wish, up)
        if rise > 0:
            self._slide(up * rise)
        self._walk(wish - up * rise, up, jumping=rise > 0)
        if rise < 0:
            self._fall(up * rise)
        if rise <= 0 and self.ground is None:
            snap = self._gait.snap_to_ground if self._stood else 0.0
            if self._strength and self._stood and self._stood.obstacle.loose:  # it sinks under it
                snap = max(snap, 2 * self._gap + self._near.sinking(up))
            self.ground = self._floor_below(self.position, max(snap, self._gap / 2))
            if self.ground is not None:
                self.position = self.ground.position

    def _floor_below(self, position: complex, distance: float, **which: Any) -> Touch | None:
        down = -(self._gait.up or 0j) * distance
        touches = self._near.cast_all(position, down, **which)
        return next((touch for touch in touches if self._gait.is_floor(touch)), None)

    def _walk(self, motion: complex, up: complex, jumping: bool) -> None:
        """The sideways part: up gentle slopes at full speed, over steps, and no further."""
        left = abs(motion)
        if left < _NOTHING:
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
            if self._gait.is_walkable(touch.normal):
                heading, footing = along, touch
            elif not jumping and (stride := self._step_up(touch, forward * left, up, footing)):
                heading, left, footing = forward, left - stride[0], stride[1]
            elif dot(touch.normal, up) < -_LEANING and (jumping or not (footing or self._stood)):
                heading, left = along, left * max(dot(along, heading), 0.0)  # under a ceiling
            else:
                return
            if left < _NOTHING:
                return

    def _step_up(
        self, wall: Touch, motion: complex, up: complex, footing: Touch | None
    ) -> tuple[float, Touch] | None:
        """Go up, forward and down again. Return the way gained and the new ground, or undo it."""
        start, height = self.position, self._gait.step_height
        if not (height and (stood := footing or self._stood)):
            return None
        highest = stood.height_above_feet(up) + height + self._gap * _SPARE
        if wall.top(up) > highest:
            return None
        self._cast(up * (height + self._gap * _SPARE))
        top = self.position
        self._cast(motion * min(self._reach / 4 / abs(motion), 1))
        gained = abs(self.position - top)
        drop = abs(top - start) + self._gap
        if gained > _ROUNDING and (ground := self._floor_below(self.position, drop)):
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
            if wedged or self._gait.is_floor(touch):
                self.ground = touch
                return
            motion = goal - self.position
            motion -= touch.normal * dot(motion, touch.normal)
            if dot(motion, down) <= _NO_PROGRESS:
                return

    # What the character does to the level

    def push(self, strength: Strength, wish: complex) -> Stance:
        """Push the dynamic bodies that it has walked into or landed on."""
        dt, ground = self._near.dt, self.ground
        done = self._shovers | ({ground.row} if ground else set())
        for touch in self.touches:
            if touch.obstacle.loose and touch.row not in done and not self._gait.is_floor(touch):
                done.add(touch.row)
                Load(self._sim, touch).push(strength, wish / dt, dt)
        body = ground and ground.collider.body
        if ground is None or body is None or not (body.is_movable or body.halo):
            return Stance(strength.mass, None, 0j, self.shove)
        if ground.obstacle.loose and not self._stood:
            Load(self._sim, ground).land(strength)
        turn, origin = ground.obstacle.path.frame(ground.shape is not ground.obstacle.placed)
        return Stance(strength.mass, body, (ground.point - origin) / turn, self.shove)

    def carry_riders(self, motion: complex) -> None:
        carry(self._sim, self._near, motion, self._gait.up, {self._body})
