"""A wall stops every shot. A loose plate stops only those with CCD, and projectiles."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

import bodies as bd
from bodies.view import Overlay

from .demo import BAD, FAINT, GOLD, GOOD, PANEL, WHITE, Demo

LANES = [  # the shot, and its target
    ("plain", "fixed wall"),
    ("plain", "moving wall"),
    ("plain", "loose plate"),
    ("CCD", "loose plate"),
    ("projectile", "loose plate"),
    ("CCD", "crates"),
]
SPEEDS = [10, 25, 50, 100, 200, 500, 2000]
PITCH, WALL, END = 2.4, 14, 21  # metres between lanes, to the wall and to the lane's end
PLATE = bd.Cuboid(0.025, 0.9)
MASS = 0.002  # kg, of a bullet
SHOTS, TARGETS = 2, 1  # groups: bullets pass through each other


def height(lane: int) -> float:
    return (len(LANES) - 1 - lane) * PITCH


@dataclass
class Shot:
    lane: int
    bullet: bd.RigidBody | bd.Projectile
    speed: float
    expiry: float
    trail: list[bd.Vec2d] = field(default_factory=list)
    verdict: str = ""


class Bullets(Demo):
    title = "Bullets: walls, CCD and projectiles"
    caption = "Each dot is a bullet's place after one step. Walls and plates are 5 cm thick."
    keys = "Up, Down: speed    Click: fire"
    frame = ((-5.5, -1.5), (25.5, 14.2))
    steps = 350

    def __init__(self) -> None:
        super().__init__(world := bd.World())
        self.speed, self.rng, self.tick = 200, random.Random(1), 0
        self.shots: list[Shot] = []
        self.counts: Counter[tuple[int, str]] = Counter()
        wall = world.add_body("fixed", PLATE, translation=(WALL, height(0)))
        self.mover = world.add_body("kinematic_velocity", PLATE, translation=(WALL, height(1)))
        self.colors[wall] = self.colors[self.mover] = WHITE
        for lane in (2, 3, 4):
            self.hang_plate(lane)
        world.add_collider(bd.Cuboid(4, 0.08), translation=(WALL + 2.5, -1.08))
        spots = [(WALL + x * 0.9, y * 0.4 - 0.8) for x in range(4) for y in range(5)]
        self.crates = world.add_bodies("dynamic", bd.Cuboid(0.2, 0.2), translations=spots)
        self.spots = self.crates.translations

    def hang_plate(self, lane: int) -> None:
        """A dynamic one, on a spring that brings it back after each hit."""
        place = WALL, height(lane)
        plate = self.world.add_body("dynamic", PLATE, translation=place, mass=0.3)
        post = self.world.add_body("fixed", translation=place)
        self.world.add_joint(bd.Prismatic(), post, plate).set_servo(0, stiffness=20, damping=4)

    def fire(self, lane: int, aim: float) -> None:
        muzzle = bd.Vec2d(self.rng.uniform(0, 1), height(lane))
        velocity = (bd.Vec2d(WALL, muzzle.y + aim) - muzzle).normalized() * self.speed
        bullet: bd.RigidBody | bd.Projectile
        if (kind := LANES[lane][0]) == "projectile":
            bullet = self.world.add_projectile(muzzle, velocity, mass=MASS, mask=TARGETS)
        else:
            bullet = self.world.add_body(
                "dynamic",
                translation=muzzle,
                linvel=velocity,
                gravity_scale=0,
                ccd_enabled=kind == "CCD",
            )
            bullet.lock_rotation = True  # so that it sticks to the wall and does not roll off
            bullet.add_collider(bd.Ball(0.05), mass=MASS, friction=2, groups=SHOTS, mask=TARGETS)
        self.shots.append(Shot(lane, bullet, self.speed, self.world.time + END / self.speed + 0.7))

    def before_step(self, world: bd.World) -> None:
        self.mover.linvel = (-6 * math.cos(2 * world.time), 0)
        if self.tick % 24 == 0:
            aim = 0.7 * math.sin(self.tick * 0.1)
            for lane in range(len(LANES)):
                self.fire(lane, aim)
        if self.tick % 240 == 239:
            self.crates.translations, self.crates.rotations = self.spots, 0
            self.crates.linvels, self.crates.angvels = (0, 0), 0
        self.tick += 1
        for crate in self.crates:
            if crate.translation.y < -5:
                crate.sleep()  # out of sight until the pile is rebuilt
        for shot in self.shots:
            if not shot.verdict:
                self.watch(shot)
            if world.time > shot.expiry:
                world.remove(shot.bullet)
        self.shots = [shot for shot in self.shots if world.time <= shot.expiry]

    def watch(self, shot: Shot) -> None:
        """Record a shot until it has lost its speed or left the lane."""
        place, bullet = shot.bullet.translation, shot.bullet
        if place.x > END:
            place = shot.trail[-1].interpolate_to(
                place, (END - shot.trail[-1].x) / (place.x - shot.trail[-1].x)
            )
            shot.verdict = "missed" if LANES[shot.lane][1] == "crates" else "passed"
            self.world.remove(bullet)
        elif bullet.removed or bullet.linvel.x < 0.9 * shot.speed:
            shot.verdict = "stopped"
        shot.trail.append(place)
        self.counts[shot.lane, shot.verdict] += 1

    def on_key(self, key: str) -> None:
        number = SPEEDS.index(self.speed) + (key == "up") - (key == "down")
        self.speed = SPEEDS[min(max(number, 0), len(SPEEDS) - 1)]

    def on_click(self, point: bd.Vec2d) -> None:
        lane = min(range(len(LANES)), key=lambda lane: abs(height(lane) - point.y))
        self.fire(lane, min(max(point.y - height(lane), -0.8), 0.8))

    def clear_part_of(self, shot: Shot) -> list[bd.Vec2d]:
        """Its trail, up to whatever has since moved into it, unless it truly passed that."""
        trail = shot.trail
        if shot.verdict == "passed" or len(trail) < 2:
            return trail
        for count, (start, end) in enumerate(pairwise(trail), 1):
            way = end - start
            if way.length and (hit := self.world.cast_ray(start, way, way.length, mask=TARGETS)):
                return [*trail[:count], hit.point]
        return trail

    def draw(self, overlay: Overlay) -> None:
        overlay.text((10, 13.7), f"{self.speed} m/s: {self.speed / 60:.2f} m a step", size=13)
        for lane, (kind, target) in enumerate(LANES):
            y, lost = height(lane), self.counts[lane, "passed"]
            overlay.rectangle((-5.2, y - 1.12), (25.2, y + 1.12), PANEL)
            overlay.text((-4.8, y + 0.35), kind, size=12, anchor="left", bold=True)
            overlay.text((-4.8, y - 0.35), target, FAINT, 12, "left")
            stopped = self.counts[lane, "stopped"]
            overlay.text(
                (21.6, y + 0.35), f"{stopped} stopped", GOOD if stopped else FAINT, 12, "left"
            )
            overlay.text((21.6, y - 0.35), f"{lost} passed", BAD if lost else FAINT, 12, "left")
        for shot in self.shots:
            color, trail = BAD if shot.verdict == "passed" else GOLD, self.clear_part_of(shot)
            fade = round(255 * min(max(shot.expiry - self.world.time, 0) / 0.5, 1))
            overlay.path(trail, (*color, fade // 3))
            overlay.circles(trail, 0.08, (*color, fade))

    def report(self) -> str:
        lines = [f"{f'at {self.speed} m/s':24} stopped passed"]
        for lane, names in enumerate(LANES):
            stopped, passed = self.counts[lane, "stopped"], self.counts[lane, "passed"]
            lines.append(f"{', '.join(names):24} {stopped:7} {passed:6}")
        return "\n".join(lines)
