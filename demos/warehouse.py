"""A top-down game: a floor with friction, a winch, a loading bay, and guards who look around."""

import math

import numpy as np

import bodies as bd
from bodies.view import Overlay

from .demo import BAD, FAINT, GOLD, GOOD, WHITE, Demo

ROOM = bd.Polyline([(-12, -5.5), (12, -5.5), (12, 5.5), (-12, 5.5)], closed=True, radius=0.1)
CRATES = [(-2, 0.5), (-1, -2.5), (-3, 3.5), (4, -4), (7, 1)]
POSTS = [(5, 3.5), (9.5, -2.5)]
HOME, BAY = bd.Vec2d(-10.5, 0), bd.Cuboid(2.6, 2.6)
GRIP, STRENGTH, PACE = 0.3 * 9.81, 1500, 4  # m/s² of the floor's friction, newtons, m/s
FAN, SIGHT = np.linspace(-0.4, 0.4, 15), 7  # radians and metres


class Warehouse(Demo):
    title = "Top-down: friction, a winch and a loading bay"
    caption = "Crates slide to a stop on the floor. The winch hauls them in, and the bay counts."
    keys = "Arrows: walk    Click: hook a crate, or else shoot    Space: let go"
    frame = ((-12.5, -6), (12.5, 6))
    steps = 720

    def __init__(self) -> None:
        super().__init__(world := bd.World(gravity=(0, 0)))
        world.add_collider(ROOM)
        floor = world.add_body("fixed")
        self.bay = world.add_collider(BAY, translation=(-8.8, 0), sensor=True)
        self.player = world.add_body(
            "dynamic", bd.Ball(0.4), translation=HOME, mass=70, max_speed=PACE, lock_rotation=True
        )
        self.crates = world.add_bodies(
            "dynamic", bd.Cuboid(0.5, 0.5), translations=CRATES, rotation=range(5), mass=20
        )
        self.guards = world.add_bodies("dynamic", bd.Ball(0.35), translations=POSTS, mass=80)
        self.guards.add_collider(bd.Ball(0.6), sensor=True, density=0)  # hurtboxes
        for body in (self.player, *self.crates, *self.guards):
            friction = bd.Friction(GRIP * body.mass, 0.4 * GRIP * body.mass)
            world.add_joint(friction, floor, body)
        world.ignore_collisions([self.player, self.crates[0]])  # a pallet, to walk over
        self.colors |= {self.player: GOOD, self.bay: GOOD, self.crates[0]: FAINT}
        self.colors |= dict.fromkeys(self.guards, BAD)
        self.winch: bd.Joint | None = None
        self.scripted, self.hits = True, 0
        self.look()

    def before_step(self, world: bd.World) -> None:
        way = bd.Vec2d(
            ("right" in self.held) - ("left" in self.held),
            ("up" in self.held) - ("down" in self.held),
        )
        if self.scripted:
            self.play_the_script()
        self.player.apply_force(way.normalized() * STRENGTH)
        if self.winch and self.winch.position < 3:
            self.let_go()
        self.guards.rotations = math.pi + np.sin(0.7 * world.time + np.array([0, 2]))
        self.look()

    def play_the_script(self) -> None:
        waiting = [crate for crate in self.crates[:3] if crate not in self.delivered()]
        if waiting and not self.winch:
            self.hook(waiting[0])
        if round(self.world.time / self.world.dt) % 90 == 20:
            self.shoot(self.guards[0].translation)

    def look(self) -> None:
        """Each guard casts a fan of rays from inside itself."""
        self.eyes = self.guards.translations.repeat(len(FAN), axis=0)
        aims = bd.heading((self.guards.rotations[:, None] + FAN).ravel())
        casters = [guard for guard in self.guards for _ in FAN]
        self.seen = self.world.cast_rays(self.eyes, aims, SIGHT, exclude_each=casters)

    def hook(self, crate: bd.RigidBody) -> None:
        self.let_go()
        rope = bd.Rope(self.player.translation.get_distance(crate.translation))
        self.winch = self.world.add_joint(rope, self.player, crate, collide=True)
        self.winch.set_motor(-2.5, 150)  # less than the 206 N that would drag the player

    def let_go(self) -> None:
        if self.winch:
            self.world.remove(self.winch)
        self.winch = None

    def shoot(self, target: bd.Vec2d) -> None:
        origin, spared = self.player.translation, (self.player, self.bay)
        velocity = (target - origin).normalized() * 40
        self.world.add_projectile(origin, velocity, mass=0.1, exclude=spared, sensors=True)

    def delivered(self) -> list[bd.RigidBody]:
        return [each.body for each in self.bay.overlaps if each.body and each.body in self.crates]

    def on_event(self, event: bd.Event) -> None:
        self.hits += isinstance(event, bd.ProjectileHit) and event.hit.body in self.guards

    def on_key(self, key: str) -> None:
        self.scripted &= key not in ("left", "right", "up", "down", "space")
        if key == "space":
            self.let_go()

    def on_click(self, point: bd.Vec2d) -> None:
        self.scripted = False
        nearest = self.world.project_point(point, 0.7)
        if nearest and nearest.body and nearest.body in self.crates:
            self.hook(nearest.body)
        else:
            self.shoot(point)

    def draw(self, overlay: Overlay) -> None:
        overlay.lines(self.eyes, self.seen.points, (*GOLD, 45), 1)
        overlay.text((-8.8, 3.1), f"{len(self.delivered())} of {len(CRATES)} in the bay", GOOD)
        if self.winch:
            x, y, _ = self.winch.body2.pose(interpolate=True)
            overlay.text((x, y + 1.1), f"pulling with {-self.winch.motor_force:.0f} N", WHITE)

    def report(self) -> str:
        return f"crates in the bay: {len(self.delivered())}; hits on guards: {self.hits}"
