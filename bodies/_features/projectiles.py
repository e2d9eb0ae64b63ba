"""Cast each projectile from its old place to its new one, against targets as they move."""

from typing import Any

import numpy as np

from .._base.checks import Floats, vec2d
from .._base.limits import MAX_COORDINATE, MAX_SPEED
from .._base.plan import Plan
from .._geometry.bounded import wrapped
from .._geometry.convex import EPSILON, Convex, cross, moved, separation
from .._geometry.impact import Approach, Path
from .._geometry.pairs import boxes_along
from .._model.edits import Edits
from .._model.part import Feature, part
from .._model.passage import blocks, passage_of
from .._model.records import Piece, ProjectileRecord
from .._model.registry import Contents
from .._model.settings import Settings
from .._model.torus import Torus
from .._munk import table
from .._munk.broadphase import Broadphase
from .._queries.reading import latest_path
from ..events import Hit, ProjectileHit

_SPINNING_TOLERANCE = 100 * EPSILON  # of a hit on a target that turns
_SPENT = 1e-9  # of a step: a lifetime that rounding has left


@part
class Projectiles(Feature):
    """Runs after the bodies have moved."""

    plan: Plan
    settings: Settings
    events: list[Any]
    contents: Contents
    index: Broadphase[Piece]
    torus: Torus
    edits: Edits

    follows = ProjectileRecord

    def follow(self, _shot: object) -> None:
        self.use(self, len(self.contents.projectiles))

    def is_busy(self) -> bool:
        return True

    def after_move(self) -> None:
        """Advance through the move that the bodies have just made. Gravity comes once a substep."""
        dt = self.plan.move_dt
        fall_time = 0.0 if self.plan.solve else dt * self.plan.solves
        shots, fall = self.contents.projectiles.all(), self.settings.gravity * fall_time
        for shot in shots:
            if shot.gravity_scale:
                shot.linvel += fall * shot.gravity_scale
        motions = [shot.linvel * dt for shot in shots]
        starts = np.array([shot.translation for shot in shots])
        radii = np.array([shot.radius for shot in shots])
        near = self._near(boxes_along(starts, np.array(motions), radii))
        for number, (shot, motion) in enumerate(zip(shots, motions, strict=True)):
            share = 1.0 if shot.lifetime >= dt else shot.lifetime / dt
            if number in near and self._hits(shot, near[number], motion, share):
                continue
            place = shot.translation + motion * share
            if abs(place) > MAX_COORDINATE or abs(shot.linvel) > MAX_SPEED:
                self._end(shot)
                continue
            shot.translation = wrapped(self.settings.bounds, place)
            shot.flown += abs(motion) * share
            shot.lifetime -= dt * share
            if shot.lifetime <= dt * _SPENT:
                shot.lifetime = 0.0
                self._end(shot)

    def _near(self, boxes: Floats) -> dict[int, list[tuple[Piece, complex]]]:
        """By each box's number: the pieces that may lie in it, each with the lap to where it is."""
        index, torus = self.index, self.torus
        near = {i: [(each, 0j) for each in own] for i, own in index.in_each(boxes).items()}
        if self.space.period is not None:
            laps = [
                (i, lap)
                for i, box in enumerate(boxes.tolist())
                for lap in torus.laps_around(box)[1:]
            ]
            shifted = np.array([moved(boxes[i], lap) for i, lap in laps]).reshape(-1, 4)
            for place, own in index.in_each(shifted).items() if laps else ():
                i, lap = laps[place]
                near.setdefault(i, []).extend((p, lap) for p in own if torus.repeats(p, lap))
        return near

    def _end(self, shot: ProjectileRecord) -> None:
        self.contents.projectiles.discard(shot)
        shot.ended = True
        self.follow(shot)

    def _hits(
        self,
        shot: ProjectileRecord,
        pieces: list[tuple[Piece, complex]],
        motion: complex,
        share: float,
    ) -> bool:
        """Strike the first of these pieces that it meets within a share of its motion."""
        hits = [(hit, *each) for each in pieces if (hit := self._meet(shot, *each, motion))]
        if not hits:
            return False
        (time, normal), piece, lap = min(hits, key=lambda x: (x[0][0], x[1].collider.id))
        if time > share:
            return False
        shot.translation += motion * time + lap
        shot.flown += abs(motion) * time
        point = shot.translation - normal * shot.radius
        if shot.mass:
            arm = latest_path(piece.row).carry(point, time) - table.center.item(piece.row)
            momentum = shot.linvel * shot.mass
            self.edits.apply_impulse(piece.row, momentum, cross(arm, momentum))
        found = Hit(piece.collider.handle, vec2d(point), vec2d(normal), shot.flown)
        self.events.append(ProjectileHit(shot.handle, found))
        self._end(shot)
        return True

    def _meet(
        self, shot: ProjectileRecord, piece: Piece, lap: complex, motion: complex
    ) -> tuple[float, complex] | None:
        """When in the latest move it met a piece, which may have moved too, and the normal."""
        collider = piece.collider
        if (collider.sensor and not shot.sensors) or not collider.is_in(shot.mask):
            return None
        if collider in shot.exclude or collider.body in shot.exclude:
            return None
        path, start = latest_path(piece.row), shot.translation + lap
        if path.spin:
            hit = self._meet_spinning(shot, piece, Path(start, 0.0, motion, 0.0, 0j), path)
        else:
            shape = piece.placed()
            hit = shape.cast(start + path.motion, motion - path.motion, shot.radius, 1, solid=True)
        if hit and passage_of(collider) and not (hit[0] and blocks(collider, hit[1])):
            return None
        return hit

    def _meet_spinning(
        self, shot: ProjectileRecord, piece: Piece, flight: Path, path: Path
    ) -> tuple[float, complex] | None:
        ball = Convex([0j], shot.radius)
        approach = Approach(ball, flight, piece.local, path, 0.0)
        if approach.gap <= 0:
            return 0, approach.normal
        if hit := approach.reaches(0.0, _SPINNING_TOLERANCE):
            # The search also ends where it merely comes close.
            gap, _ = separation(path.place(piece.local, hit[0]), flight.place(ball, hit[0]))
            return hit if gap <= self.space.slop else None
        return None
