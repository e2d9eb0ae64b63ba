"""The time of impact of two moving, turning shapes, by conservative advancement."""

import math
from cmath import rect
from typing import NamedTuple

from .convex import Convex, dot, separation

_PATIENCE = 32  # advances, after which the time reached counts as the impact: early, never late


class Path(NamedTuple):
    """Steady motion of a body. Time runs from 0 to 1 over a step."""

    center: complex  # of mass, at time 0
    angle: float
    motion: complex
    spin: float
    cog: complex  # the centre of mass in the body's own frame

    @property
    def moves(self) -> bool:
        return bool(self.motion or self.spin)

    def without_spin(self) -> "Path":
        return Path(self.center, self.angle, self.motion, 0.0, self.cog)

    def frame(self, time: float) -> tuple[complex, complex]:
        """The body's turn and origin."""
        turn = rect(1, self.angle + self.spin * time)
        return turn, self.center + self.motion * time - turn * self.cog

    def place(self, shape: Convex, time: float) -> Convex:
        turn, origin = self.frame(time)
        return shape.moved(origin, turn)

    def swing(self, shape: Convex) -> float:
        """The furthest that the spin moves any corner of a shape."""
        return self.spin and abs(self.spin) * max([abs(p - self.cog) for p in shape.points])

    def redirected(self, time: float, motion: complex, spin: float) -> "Path":
        """The path that leaves this one at `time`."""
        center = self.center + (self.motion - motion) * time
        return Path(center, self.angle + (self.spin - spin) * time, motion, spin, self.cog)

    def carry(self, point: complex, time: float) -> complex:
        """Where a point fixed to the body at `time` is at the end of the step."""
        arm = point - self.center - self.motion * time
        return self.center + self.motion + arm * rect(1, self.spin * (1 - time))


def least_gap(shape: Convex, path: Path, other: Convex, other_motion: complex) -> float:
    """A quick bound on the gap to a placed shape that does not turn, all along a path.

    The plane on the other's surface that faces the shape's centre stays where it is, and a corner
    strays from the line between its ends by an eighth of its acceleration at the most.
    """
    start, cog = rect(1, path.angle), path.cog
    middle = path.center + (shape.circle[0] - cog) * start
    distance, normal = other.distance(middle)
    back, end = normal.conjugate(), rect(1, path.angle + path.spin)
    height = distance + ((path.center - middle) * back).real - shape.radius
    rise, start, end = ((path.motion - other_motion) * back).real, start * back, end * back
    lowest, bulge = math.inf, path.spin * path.spin / 8
    for point in shape.points:
        arm = point - cog
        lowest = min(lowest, min((arm * start).real, (arm * end).real + rise) - bulge * abs(arm))
    return height + lowest


class Approach:
    """Two shapes on their paths, from `time` on. Normals point from `other` toward `shape`."""

    __slots__ = ("_linear", "_other", "_shape", "gap", "normal", "time")

    def __init__(
        self, shape: Convex, path: Path, other: Convex, other_path: Path, time: float
    ) -> None:
        # The spin of a ball about its own centre moves no part of its outline.
        if path.spin and shape.points == [path.cog]:
            path = path.without_spin()
        if other_path.spin and other.points == [other_path.cog]:
            other_path = other_path.without_spin()
        self._shape, self._other, self.time = (shape, path), (other, other_path), time
        # Seen from `other`, whose edges are then known already: a ball needs nothing more.
        turn, origin = other_path.frame(time)
        own_turn, own_origin = path.frame(time)
        start, own_turn = (own_origin - origin) / turn, own_turn / turn
        if len(shape.points) == 1:
            base, start, radius = other, start + own_turn * shape.points[0], shape.radius
        else:
            base, radius = other.minus(shape.moved(0j, own_turn)), 0.0
        gap, normal = base.distance(start)
        self.gap, self.normal = gap - radius, normal * turn
        self._linear = None if path.spin or other_path.spin else (base, start, radius, turn)

    def reaches(self, gap: float, tolerance: float) -> tuple[float, complex] | None:
        """The time and normal at which the gap first shrinks to `gap`, within the step."""
        (shape, path), (other, other_path) = self._shape, self._other
        if self._linear is not None:
            base, start, radius, turn = self._linear
            motion = (path.motion - other_path.motion) / turn
            hit = base.cast(start, motion, gap + radius, 1 - self.time)
            return hit and (self.time + hit[0], hit[1] * turn)
        time, normal = self.time, self.normal
        fastest = max(-dot(path.motion - other_path.motion, normal), 0.0)
        if self.gap - (fastest + path.swing(shape) + other_path.swing(other)) * (1 - time) > gap:
            return None
        for _ in range(_PATIENCE):
            time += self._safe_time(time, normal, gap)
            if time > 1:
                return None
            now, normal = separation(other_path.place(other, time), path.place(shape, time))
            if now <= gap + tolerance:
                break
        return time, normal

    def _safe_time(self, time: float, normal: complex, gap: float) -> float:
        """How long the shapes are sure to keep `gap` along this normal.

        The normal turns with the shape whose edge it stands on. Each corner of the other shape
        has a height h above that edge, a speed v, and an acceleration of at most a from the spins.
        So it stays above until the first root of h + v t - a t² / 2.
        """
        (shape, path), (base, frame) = self._shape, self._other
        placed, floor = path.place(shape, time), frame.place(base, time)
        if len(placed.feature(-normal)) > len(floor.feature(normal)):
            placed, path, floor, frame, normal = floor, frame, placed, path, -normal
        center = path.center + path.motion * time
        offset, motion = center - frame.center - frame.motion * time, path.motion - frame.motion
        spin = path.spin - frame.spin
        drift = motion - 1j * frame.spin * offset
        swerve = frame.spin**2 * (abs(offset) + abs(motion)) + 2 * abs(frame.spin * motion)
        level = floor.support(normal) + placed.radius + gap
        safe = math.inf
        for corner in placed.points:
            arm = corner - center
            height = max((corner / normal).real - level, 0.0)
            rising = ((drift + 1j * spin * arm) / normal).real
            pull = swerve + spin**2 * abs(arm)
            root = math.sqrt(rising * rising + 2 * pull * height)
            if rising < 0:
                safe = min(safe, 2 * height / (root - rising))
            elif pull:
                safe = min(safe, (root + rising) / pull)
        return safe
