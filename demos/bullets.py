"""The same shots at a thin wall, without CCD, with it, and as projectiles."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field

import bodies as bd
from bodies.view import Overlay

from .demo import BAD, FAINT, GOLD, GOOD, PANEL, WHITE, Demo

LANES = ["CCD off", "CCD on", "projectile", "CCD, moving plate", "CCD, crates"]
SPEEDS = [10, 25, 50, 100, 200, 500, 2000]
PITCH, WALL, END = 2.6, 14, 21  # metres between lanes, to the wall and to the lane's end
SHOTS = 2  # the group of bullets, which pass through each other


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
    title = "Bullets: CCD and projectiles"
    caption = "Each dot is a bullet's place after one step. The walls are 5 cm thick."
    keys = "Up, Down: speed    Click: fire"
    frame = ((-5.5, -1.6), (25.5, 12.6))
    steps = 350

    def __init__(self) -> None:
        super().__init__(world := bd.World())
        self.speed, self.rng, self.tick = 200, random.Random(1), 0
        self.shots: list[Shot] = []
        self.counts: Counter[tuple[int, str]] = Counter()
        wall = bd.Cuboid(0.025, 1)
        for lane in range(3):
            self.colors[world.add_collider(wall, translation=(WALL, height(lane)))] = WHITE
        self.plate = world.add_body("kinematic_velocity", wall, translation=(WALL, height(3)))
        world.add_collider(bd.Cuboid(4, 0.08), translation=(WALL + 2.5, -1.08))
        spots = [(WALL + x * 0.9, y * 0.4 - 0.8) for x in range(4) for y in range(5)]
        self.crates = world.add_bodies("dynamic", bd.Cuboid(0.2, 0.2), translations=spots)
        self.spots = self.crates.translations

    def fire(self, lane: int, aim: float) -> None:
        muzzle = bd.Vec2d(self.rng.uniform(0, 1), height(lane))
        velocity = (bd.Vec2d(WALL, muzzle.y + aim) - muzzle).normalized() * self.speed
        bullet: bd.RigidBody | bd.Projectile
        if LANES[lane] == "projectile":
            bullet = self.world.add_projectile(muzzle, velocity, mask=1)
        else:
            bullet = self.world.add_body(
                "dynamic",
                translation=muzzle,
                linvel=velocity,
                gravity_scale=0,
                ccd_enabled=lane > 0,
            )
            bullet.lock_rotation = True  # so that it sticks to the wall and does not roll off
            bullet.add_collider(bd.Ball(0.05), density=0.25, friction=2, groups=SHOTS, mask=~SHOTS)
        self.shots.append(Shot(lane, bullet, self.speed, self.world.time + END / self.speed + 0.7))

    def before_step(self, world: bd.World) -> None:
        self.plate.linvel = (-6 * math.cos(2 * world.time), 0)
        if self.tick % 24 == 0:
            aim = 0.75 * math.sin(self.tick * 0.1)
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
            shot.verdict = "missed" if LANES[shot.lane] == "CCD, crates" else "tunnelled"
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
        self.fire(lane, min(max(point.y - height(lane), -0.9), 0.9))

    def draw(self, overlay: Overlay) -> None:
        overlay.text((10, 12.15), f"{self.speed} m/s: {self.speed / 60:.2f} m a step", size=13)
        for lane, name in enumerate(LANES):
            y, lost = height(lane), self.counts[lane, "tunnelled"]
            overlay.rectangle((-5.2, y - 1.2), (25.2, y + 1.2), PANEL)
            overlay.text((-4.8, y), name, size=12, anchor="left", bold=True)
            overlay.text(
                (21.6, y + 0.35), f"{self.counts[lane, 'stopped']} stopped", GOOD, 12, "left"
            )
            overlay.text((21.6, y - 0.35), f"{lost} tunnelled", BAD if lost else FAINT, 12, "left")
        for shot in self.shots:
            color = BAD if shot.verdict == "tunnelled" else GOLD
            fade = round(255 * min(max(shot.expiry - self.world.time, 0) / 0.5, 1))
            trail = shot.trail
            if LANES[shot.lane] == "CCD, moving plate" and shot.verdict == "stopped":
                stop = shot.bullet.translation  # the plate has pushed it back along its trail
                trail = [point for point in trail if point.x < stop.x] + [stop]
            overlay.path(trail, (*color, fade // 3))
            overlay.circles(trail, 0.08, (*color, fade))

    def report(self) -> str:
        rows = (
            f"{name:18} {self.counts[lane, 'stopped']:7} {self.counts[lane, 'tunnelled']:9}"
            for lane, name in enumerate(LANES)
        )
        return "\n".join([f"{f'at {self.speed} m/s':18} stopped tunnelled", *rows])
