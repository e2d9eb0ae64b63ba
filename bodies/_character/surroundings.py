"""What lies around a character, as it will stand after the coming step.

Each obstacle is kept as its Minkowski difference with the character, so that the character is a
point and every test is a distance or a cast. A position is a place for the body's origin.
"""

from __future__ import annotations

from cmath import rect
from collections.abc import Callable
from functools import lru_cache, reduce

import numpy as np

from .._geometry.convex import (
    Box,
    Convex,
    around,
    dot,
    moved,
    overlap,
    swept,
    union,
)
from .._geometry.impact import Approach, Path
from .._model.records import BodyRecord, Piece
from .._munk import table
from .._sim import Sim
from .obstacles import Obstacle, Touch, coming_path

_GRAZE = 0.999  # of the gap: a path that keeps this far away, as along a floor, hits nothing
_CLOSER = 1e-4  # of the gap: a character that is too close already may come no closer than this
_HEAD_ON = 0.1  # of a move or the gap: a hit that would cut in deeper is no graze
_TOGETHER = 0.1  # of the gap: hits no further apart than this come at the same moment
_SHOVE_TOLERANCE = 0.01  # of the gap
_UNDERFOOT = 0.7  # the least part of a normal along `up` that makes a dynamic body ground
_ONE_BY_ONE = 8  # kinematic bodies, up to which a loop beats NumPy


_turned = lru_cache(256)(Convex.moved)


class Surroundings:
    """The obstacles near one character, found as its move goes on."""

    def __init__(
        self, sim: Sim, body: BodyRecord, gap: float, up: complex | None, has_mass: bool = False
    ) -> None:
        self._sim, self._up, self._has_mass = sim, up, has_mass
        self._comers = table.KINEMATIC | table.DYNAMIC * has_mass  # those that it looks out for
        self.riders: dict[BodyRecord, None] = {}  # the characters that stand on it
        self._row = body.row
        self._gap = gap
        self.dt = sim.clock.coming_dt
        self.start: complex = table.origin.item(body.row)
        turn = rect(1, table.target_angle.item(body.row))
        solid = [piece for piece in body.pieces() if not piece.collider.sensor and body.enabled]
        self._own = [(piece.collider, _turned(piece.local, 0j, turn)) for piece in solid]
        boxes = [shape.box for _, shape in self._own] or [around(0j, 0)]
        self._box = swept(reduce(union, boxes), 0j, 2 * gap)
        # A point that must never pass through a wall: its origin, which a change of shape keeps.
        left, bottom, right, top = self._box
        inside = left <= 0 <= right and bottom <= 0 <= top
        self._core = 0j if inside else complex(left + right, bottom + top) / 2
        self._searched: Box = (1, 1, -1, -1)
        self._known: set[tuple[Piece, complex]] = set()
        self._obstacles: list[Obstacle] = []
        self.anything_moves = False
        self._released: list[Obstacle] = []
        self._lets_by: Callable[[Obstacle], bool] | None = None

    def look(self, start: complex, motion: complex, margin: float = 0.0) -> None:
        """Make sure that everything near this path is known."""
        (left, bottom, right, top), end = self._searched, start + motion
        across = left <= start.real <= right and left <= end.real <= right
        if across and bottom <= start.imag <= top and bottom <= end.imag <= top:
            return
        left, bottom, right, top = self._searched = swept(around(start, margin), motion)
        own, row = self._box, self._row
        box = (own[0] + left, own[1] + bottom, own[2] + right, own[3] + top)
        for lap in self._sim.torus.laps_around(box):
            there = moved(box, lap)
            near = self._sim.index.in_box(there)
            near = [p for p in near if p.row != row and overlap(p.placed().box, there)]
            for piece in sorted(near + self._arriving(there), key=lambda piece: piece.collider.id):
                if (piece, lap) not in self._known and not piece.collider.sensor:
                    self._known.add((piece, lap))
                    if self._sim.torus.repeats(piece, lap):
                        self._add(piece, lap)

    def _add(self, piece: Piece, lap: complex) -> None:
        for collider, shape in self._own:
            if collider.meets(piece.collider):
                obstacle = Obstacle(piece, collider, shape, lap, self.dt)
                if self._is_rider(obstacle) or (self._lets_by and self._lets_by(obstacle)):
                    continue
                self._obstacles.append(obstacle)
                self.anything_moves |= obstacle.path.moves or bool(piece.collider.surface_velocity)

    def _is_rider(self, obstacle: Obstacle) -> bool:
        """Another character that stands on this one goes along with it, and is not in its way."""
        body = obstacle.piece.collider.body
        if body is None or not (body.halo and self._up):
            return False
        distance, normal = obstacle.before.distance(self.start)
        is_close = -self._gap < distance <= 2 * max(self._gap, body.halo)
        if is_close and dot(normal, self._up) < -_UNDERFOOT:
            self.riders[body] = None
        return body in self.riders

    def oncoming(self, position: complex, ground: Touch | None) -> list[tuple[float, Touch]]:
        """Each dynamic body that is near, but for the ground: the room to it, and where it is."""
        nearest: dict[int, tuple[float, Touch]] = {}
        for each in self._obstacles:
            row = each.piece.row
            if each.loose and not each.one_way and not (ground and ground.row == row):
                distance, normal = each.before.distance(position)
                if row not in nearest or distance - self._gap < nearest[row][0]:
                    nearest[row] = distance - self._gap, Touch(position, normal, each, each.placed)
        return list(nearest.values())

    def overlook(self, rows: set[int]) -> None:
        self._obstacles = [each for each in self._obstacles if each.piece.row not in rows]

    def release(self, ids: tuple[int, ...], up: complex) -> None:
        """Overlook the first of these one-way colliders below, and others that reach as high."""
        below = {
            obstacle: found[0]
            for obstacle in self._obstacles
            if obstacle.one_way and obstacle.piece.collider.id in ids
            if dot((found := obstacle.before.distance(self.start))[1], up) > 0
            if found[0] >= -abs(obstacle.path.motion) - self._gap
        }
        if not below:
            return
        level = dot(self.start, up) - min(below.values()) - self._gap

        def lets_by(obstacle: Obstacle) -> bool:
            return obstacle.one_way and obstacle.before.support(up) >= level

        self._lets_by, self._released = lets_by, list(filter(lets_by, below))
        self._obstacles = [obstacle for obstacle in self._obstacles if not lets_by(obstacle)]

    def has_entered(self, position: complex) -> bool:
        """Whether it has sunk so far into what was released, that this lets it through anyway."""
        way, least = position - self.start, self._gap * _TOGETHER
        return any(
            each.after.cast(self.start, way, -least - abs(each.path.motion), 1.0, solid=True)
            for each in self._released
        )

    def _arriving(self, box: Box) -> list[Piece]:
        """The pieces of bodies that may enter a box in the coming step."""
        sim, found = self._sim, []
        rows = sim.space.awake().having(self._comers)
        if sim.marks.targeted:  # parked, but about to move
            rows = np.concatenate([rows, sim.marks.targeted.array()])
        if len(rows) > _ONE_BY_ONE:  # most are far away: drop them in bulk
            steered, centers = table.flags[rows] & table.POSITION_BASED != 0, table.center[rows]
            motions = np.where(steered, table.target[rows] - centers, table.linvel[rows] * self.dt)
            middle = complex(box[0] + box[2], box[1] + box[3]) / 2
            size = abs(complex(box[2], box[3]) - middle)
            rows = rows[np.abs(centers - middle) <= size + table.reach[rows] + np.abs(motions)]
        for row in rows.tolist():
            if row != self._row and table.flags.item(row) & self._comers:
                path = coming_path(row, self.dt)
                if overlap(swept(around(path.center, table.reach.item(row)), path.motion), box):
                    swing = min(abs(path.spin), 2) * table.spin_radius.item(row)
                    pieces = sim.contents.pieces_of(row)
                    found += [
                        p for p in pieces if overlap(swept(p.placed().box, path.motion, swing), box)
                    ]
        return found

    def cast_all(
        self,
        start: complex,
        motion: complex,
        before: bool = False,
        moving: bool = True,
        clear: bool = False,
    ) -> list[Touch]:
        """What a move first runs into: one touch, or all that come at the same moment.

        `before` looks at the level as it stands now. Without `moving`, only what stands still
        counts; with `clear`, only what the character is not already too close to.
        """
        if not motion:
            return []
        self.look(start, motion)
        gap, length, hits = self._gap, abs(motion), []
        for obstacle in self._obstacles:
            if not moving and obstacle.path.moves:
                continue
            difference = obstacle.before if before else obstacle.after
            distance, normal = difference.distance(start)
            if distance - gap > length or (distance < 0 and (clear or obstacle.one_way)):
                continue
            if dot(motion, normal) >= 0:
                continue
            hit = difference.cast(start, motion, gap, 1.0)
            if hit and obstacle.blocks(hit[1], start, gap):
                left, deeper = 1 - hit[0], min(_GRAZE * gap, distance - gap * _CLOSER)
                head_on = -dot(motion, hit[1]) * left > max(length * left, gap) * _HEAD_ON
                if head_on or difference.cast(start + motion * hit[0], motion, deeper, left):
                    hits.append((*hit, obstacle))
        if not hits:
            return []
        hits.sort(key=lambda hit: hit[0])
        first = hits[0][0]
        return [
            Touch(start + motion * first, normal, o, o.placed if before else o.shape)
            for time, normal, o in hits
            if (time - first) * length <= gap * _TOGETHER
        ]

    def cast(self, start: complex, motion: complex, **which: bool) -> Touch | None:
        touches = self.cast_all(start, motion, **which)
        return touches[0] if touches else None

    def sinking(self, up: complex) -> float:
        """How far a dynamic body underfoot drops in a step, and so may have left the feet."""
        under = (
            o for o in self._obstacles if o.loose and dot(o.before.distance(self.start)[1], up) > 0
        )
        return max([0.0, *(-dot(obstacle.path.motion, up) for obstacle in under)])

    def count_on(self, row: int) -> None:
        """Take a dynamic body to keep its velocity, or the character would hold it back."""
        for obstacle in self._obstacles:
            if obstacle.piece.row == row:
                path = coming_path(row, self.dt)
                obstacle.path = path._replace(center=path.center - obstacle.lap)
                obstacle.advance()

    def shove(self, position: complex) -> complex:
        """How much further a moving obstacle pushes a character that goes to `position`."""
        walk, best = Path(self.start, 0.0, position - self.start, 0.0, 0j), 0j
        self.look(self.start, walk.motion)
        for obstacle in self._obstacles:
            if obstacle.moves:
                approach = Approach(obstacle.own, walk, obstacle.piece.local, obstacle.path, 0.0)
                hit = approach.gap > 0 and approach.reaches(0.0, self._gap * _SHOVE_TOLERANCE)
                if hit and obstacle.blocks(hit[1], self.start, self._gap):
                    normal = hit[1] * rect(1, obstacle.path.spin * (1 - hit[0]))
                    depth = obstacle.after.support(normal) + self._gap - dot(position, normal)
                    if depth > abs(best):
                        best = normal * depth
        return best

    def _gaps(self, position: complex) -> list[tuple[float, complex, Obstacle]]:
        self.look(position, 0j)
        return [(*o.after.distance(position), o) for o in self._obstacles]

    def way_out(self, position: complex, up: complex) -> complex:
        """The move that restores the gap to the obstacle that is closest, or 0."""
        least, way = _GRAZE * self._gap * _GRAZE, 0j
        for distance, normal, obstacle in self._gaps(position):
            if obstacle.one_way and (
                distance < 0 or not obstacle.blocks(normal, position, self._gap)
            ):
                continue
            # The solver pushes a dynamic body out, unless it is underfoot and has nowhere to go.
            # A character that has a mass gives way only to a shove.
            is_left = self._has_mass or distance < self._gap / 2
            if obstacle.loose and is_left and dot(normal, up) < _UNDERFOOT:
                continue
            if distance < least:
                least, way = distance, normal * (self._gap - distance)
        return way

    def _walls(self) -> list[Convex]:
        return [o.shape for o in self._obstacles if not (o.loose or o.one_way or o.moves)]

    def is_buried(self, position: complex) -> bool:
        return any(wall.distance(position + self._core)[0] < 0 for wall in self._walls())

    def crosses_a_wall(self, start: complex, end: complex) -> bool:
        """Whether its core would go from the open into something solid. It may leave a solid."""
        if start == end:
            return False
        self.look(start, end - start)
        walls, core, way = self._walls(), start + self._core, end - start
        back = way / abs(way) * self._gap * _TOGETHER
        for wall in walls:
            hit = wall.distance(core)[0] > 0 and wall.cast(core, way, 0.0, 1.0)
            if hit and all(each.distance(core + way * hit[0] - back)[0] > 0 for each in walls):
                return True
        return False

    def is_stuck(self, position: complex) -> bool:
        """Whether it is inside something that it was inside from the start."""
        return any(
            distance < 0 and not (o.loose or o.one_way or o.moves)
            for distance, _, o in self._gaps(position)
        )

    def is_crushed(self, position: complex) -> bool:
        if self.shove(position):
            return True
        return any(d < 0 and o.moves and not o.one_way for d, _, o in self._gaps(position))

    def has_room(self, position: complex) -> bool:
        return all(d >= self._gap or o.one_way for d, _, o in self._gaps(position))
