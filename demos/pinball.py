"""A pinball table: motorised flippers, a sprung plunger, bumpers, and a swept ball."""

import math

import bodies as bd
from bodies.view import Overlay

from .demo import BAD, FAINT, GOLD, GOOD, WHITE, Demo

ARCH = [bd.Vec2d(0.6, 14) + bd.heading(math.pi * i / 24) * 5.6 for i in range(25)]
CABINET = [(-5, -1), (6.2, -1), *ARCH]
RAILS: list[list[tuple[float, float]]] = [
    [(5, -1), (5, 13)],
    [(-5, 5.2), (-2.45, 3.42)],
    [(5, 5.2), (2.45, 3.42)],
    [(-5, 11), (-4.2, 9.5), (-5, 8.5)],
]
BUMPERS = [(-1.8, 14), (1.8, 14.5), (0, 11.5), (-3, 7.3), (3, 7.8)]
SERVE, PLUNGER = (5.6, 2.7), (5.6, 2)
FLIP_SPEED, KICK = 18, 7  # rad/s, and the m/s that a bumper adds
SLICK: bd.ColliderOptions = {"friction": 0.05, "friction_combine": "min"}


class Pinball(Demo):
    title = "Pinball: flippers, bumpers and a plunger"
    keys = "Left, Right: flip    Hold Space: pull the plunger"
    frame = ((-9, -1.5), (10, 20.1))
    steps = 1500

    def __init__(self) -> None:
        super().__init__(world := bd.World(gravity=(0, -14)))
        self.table = table = world.add_body("fixed")
        table.add_collider(bd.Polyline(CABINET, closed=True, radius=0.1), **SLICK)
        for rail in RAILS:
            table.add_collider(bd.Polyline(rail, radius=0.1), **SLICK)
        gate = bd.Segment((5, 13), (6.2, 13.8), 0.05)
        self.colors[table.add_collider(gate, one_way=(-0.5, 1), friction=0)] = WHITE
        self.drain = table.add_collider(bd.Cuboid(4.8, 0.4), translation=(0, -0.4), sensor=True)
        self.colors[self.drain] = BAD
        for place in BUMPERS:
            bumper = table.add_collider(bd.Ball(0.7), translation=place, impact_speed=0)
            bumper.restitution, bumper.restitution_combine = 0.8, "max"
            self.colors[bumper] = GOOD
        self.flippers = {"left": self.add_flipper(-1), "right": self.add_flipper(1)}
        head = world.add_body("dynamic", translation=PLUNGER)
        head.add_collider(bd.Cuboid(0.42, 0.3), density=4)
        self.plunger = world.add_joint(
            bd.Prismatic(PLUNGER, axis=(0, 1), limits=(-2, 0)), table, head
        )
        self.ball = world.add_body("dynamic", translation=SERVE, ccd_enabled=True)
        self.ball.add_collider(bd.Ball(0.35), restitution=0.4)
        self.colors[self.ball] = WHITE
        self.scripted, self.score, self.lost = True, 0, 0
        self.lit: dict[bd.Collider, float] = {}

    def add_flipper(self, side: int) -> bd.Joint:
        """Its position grows as it rises on the left, and falls on the right."""
        pivot, droop = (2.3 * side, 3.15), 0.5 * side
        paddle = self.world.add_body("dynamic", translation=pivot, rotation=droop)
        paddle.add_collider(bd.Segment((0, 0), (-1.8 * side, 0), 0.22), density=4)
        limits = sorted((0, -side))
        hinge = bd.Revolute(pivot, limits=limits, reference_angle=droop)
        return self.world.add_joint(hinge, self.table, paddle)

    def script(self) -> set[str]:
        (x, y), speed = self.ball.translation, self.ball.linvel
        if x > 5:
            waiting = y < 3 and speed.y < 1 and self.plunger.velocity < 1
            return {"space"} if waiting and self.plunger.position > -1.7 else set()
        near = abs(x) < 1.9 and y + speed.y * 0.04 < 3.7 and speed.y < 3 and y > 2.2
        return {"left" if x < 0 else "right"} if near else set()

    def before_step(self, world: bd.World) -> None:
        keys = self.script() if self.scripted else self.held
        for (key, hinge), up in zip(self.flippers.items(), (1, -1), strict=True):
            hinge.set_motor(FLIP_SPEED * up * (1 if key in keys else -0.6), 6000)
        if "space" in keys:
            self.plunger.set_motor(-2.5, 500)
        else:
            self.plunger.set_servo(0.1, stiffness=650, damping=0)

    def on_event(self, event: bd.Event) -> None:
        if isinstance(event, bd.ImpactEvent) and (bumper := event.other(self.ball)):
            self.ball.apply_impulse(event.normal * KICK * self.ball.mass)
            self.score += 100
            self.lit[bumper] = self.world.time
        elif isinstance(event, bd.CollisionEvent) and event.started:
            self.lost += 1
            self.ball.translation, self.ball.linvel, self.ball.angvel = (5.6, 4), (0, 0), 0

    def on_key(self, key: str) -> None:
        self.scripted &= key not in ("left", "right", "space")

    def draw(self, overlay: Overlay) -> None:
        self.caption = self.report() + " Press an arrow key to take over." * self.scripted
        for bumper, time in self.lit.items():
            if self.world.time < time + 0.2:
                overlay.circles(bumper.translation, 0.85, (*GOLD, 200))
        top = self.plunger.body2.translation.y - 0.3
        overlay.path(
            [(5.6 + 0.3 * (-1) ** i, -0.9 + (top + 0.9) * i / 11) for i in range(12)], FAINT
        )
        overlay.text((10, 15), f"{self.score:,}", GOLD, 26, bold=True)
        overlay.text((10, 13.5), f"ball {self.lost + 1}", FAINT, 13)

    def report(self) -> str:
        return f"{self.score:,} points; balls drained: {self.lost}."
