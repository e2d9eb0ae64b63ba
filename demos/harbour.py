"""Load the boats that the current carries past, with a crane that has a counterweight."""

import math
from collections.abc import Iterator

import numpy as np

import bodies as bd
from bodies.view import Color, Overlay

from .demo import BAD, FAINT, GOLD, GOOD, WHITE, Demo

CURRENT, EDGE = 1.6, 21  # m/s, and the x at which boats come and go
PIER, SPOTS = 3.0, (2.8, 4.0, 5.2)  # its height, and the x of the crates on it
PIVOT, BOOM = bd.Vec2d(7.5, 3.4), 9.0  # where the boom is hinged, and its length
WHEELS = bd.Vec2d(8.8, 10), bd.Vec2d(11, 10)  # that the counterweight's rope runs over
LUFFING, HOISTING, GRIP = 0.45, 3.0, 1.1  # rad/s, m/s, and the metres that the hook reaches
HULL = [(-2.2, 0.7), (-1.7, -0.5), (1.5, -0.5), (2.5, 0.7)]
DECK = [(1.9, 0.7), (1.7, 0.3), (-1.8, 0.3), (-1.9, 0.7)]
SEABED = [(-40, -9), (40, -9), (40, -3), (9, -3), (4, -3.8), (-3, -3.4), (-9, -3.9), (-40, -3)]
SAND, WOOD, STEEL = (150, 135, 100), (205, 145, 80), (235, 190, 70)
PAINTS: list[Color] = [BAD, GOOD, WHITE]


class Harbour(Demo):
    title = "Harbour: buoyancy, a current and a pulley"
    keys = "Arrows: move the hook    Space: take or drop a crate"
    frame = ((-14, -4.5), (14, 12.5))
    steps = 2700

    def __init__(self) -> None:
        super().__init__(world := bd.World())
        water = bd.Fluid(density=3, drag=2, flow=(CURRENT, 0))
        world.add_collider(bd.Cuboid(40, 5), translation=(0, -5), fluid=water)
        self.colors[world.add_collider(bd.Polygon(SEABED))] = SAND
        self.ground = world.add_body("fixed")
        self.ground.add_collider(bd.Cuboid(4, 0.2), translation=(6, PIER - 0.2))
        self.colors[self.ground] = WOOD
        self.boats = [
            self.add_boat(x, paint) for x, paint in zip((-17, -3, 11), PAINTS, strict=True)
        ]
        for x in (-9, -3, 4):
            buoy = world.add_body("dynamic", bd.Ball(0.25), translation=(x, -2), mass=0.05)
            world.add_joint(bd.Rope(1.7, (x, -3.6)), self.ground, buoy)
            self.colors[buoy] = BAD
        self.build_crane()
        self.crates: list[bd.RigidBody] = []
        self.sling: bd.Joint | None = None
        self.script: Iterator[tuple[float, float]] | None = self.work()
        self.levers = bd.Vec2d(0, 0)  # they follow the keys, but gently
        self.shipped = self.lost = 0
        self.restock()

    def add_boat(self, x: float, paint: Color) -> bd.RigidBody:
        boat = self.world.add_body("dynamic", translation=(x, 0.2), linvel=(CURRENT, 0))
        boat.add_collider(bd.Polygon(HULL + DECK), density=0.9, friction=0.9)
        self.colors[boat] = paint
        return boat

    def build_crane(self) -> None:
        """The counterweight holds most of the boom, so a weak motor can raise it."""
        world, slope = self.world, 2.2
        self.boom = world.add_body("dynamic", translation=PIVOT, rotation=slope)
        self.boom.add_collider(bd.Cuboid(BOOM / 2, 0.13), translation=(BOOM / 2, 0), mask=0)
        self.luff = world.add_joint(
            bd.Revolute(limits=(1.75, 2.8)), self.ground, self.boom, at=PIVOT
        )
        weight = world.add_body("dynamic", translation=WHEELS[1] - (0, 3.6), linear_damping=1)
        weight.add_collider(bd.Cuboid(0.5, 0.6), mass=5)
        world.add_joint(bd.Pulley(*WHEELS, (0.6 * BOOM, 0), (0, 0.6), ratio=2), self.boom, weight)
        below_tip = PIVOT + bd.heading(slope) * BOOM - (0, 4)
        self.hook = world.add_body("dynamic", translation=below_tip, linear_damping=4)
        self.hook.add_collider(bd.Ball(0.18), mass=0.5, mask=0)
        self.hoist = world.add_joint(bd.Rope(4, (BOOM, 0)), self.boom, self.hook)
        self.colors |= {self.boom: STEEL, self.hook: WHITE, weight: FAINT}

    def restock(self) -> None:
        """Put a new crate on each empty spot of the pier."""
        for x in SPOTS:
            spot = bd.Vec2d(x, PIER + 0.4)
            if all(abs(crate.translation - spot) > 1 for crate in self.crates):
                crate = self.world.add_body("dynamic", bd.Cuboid(0.4, 0.4), translation=spot)
                crate.angular_damping = 2
                self.crates.append(crate)

    def nearest_crate(self) -> bd.RigidBody:
        return min(self.crates, key=lambda crate: abs(crate.translation - self.hook.translation))

    def take_or_drop(self) -> None:
        if self.sling is not None:
            self.world.remove(self.sling)
            self.sling = None
        elif abs((crate := self.nearest_crate()).translation - self.hook.translation) < GRIP:
            top = crate.world_to_local(crate.translation + (0, 0.4))
            self.sling = self.world.add_joint(bd.Rope(0.6, anchor2=top), self.hook, crate)

    def go_to(self, x: float, y: float) -> Iterator[tuple[float, float]]:
        while abs(self.hook.translation - (x, y)) > 0.35:
            tip = self.boom.local_to_world((BOOM, 0))
            wanted = 0.8 * (x - tip.x), 1.2 * (y - tip.y + self.rope_length)
            yield min(max(wanted[0], -1), 1), min(max(wanted[1], -1), 1)

    def work(self) -> Iterator[tuple[float, float]]:
        """The keys that a docker would hold, step by step."""
        while True:
            for x in SPOTS:
                yield from self.go_to(x, PIER + 2.8)
                yield from self.go_to(x, PIER + 1)
                self.take_or_drop()
                yield from self.go_to(x, PIER + 2.8)
                yield from self.go_to(0, PIER + 2.8)
                yield from self.go_to(0, 2.9)
                while not any(-1.2 < boat.translation.x < -0.6 for boat in self.boats):
                    yield 0, 0
                self.take_or_drop()
                yield from self.go_to(0, PIER + 2.8)

    @property
    def rope_length(self) -> float:
        rope = self.hoist.spec
        return rope.length if isinstance(rope, bd.Rope) else 0.0

    def before_step(self, world: bd.World) -> None:
        held = self.held
        keys = ("right" in held) - ("left" in held), ("up" in held) - ("down" in held)
        wanted = keys if self.script is None else next(self.script)
        self.levers += (bd.Vec2d(*wanted) - self.levers) * (8 * world.dt)
        self.luff.set_motor(-self.levers.x * LUFFING, 200)
        # The winch makes up for the tip's rise, so that the hook moves level.
        rise = self.boom.angvel * BOOM * math.cos(self.boom.rotation)
        speed, length = rise - self.levers.y * HOISTING, self.rope_length
        longest = min(self.hoist.position + 0.7, 11)  # so that little rope lies slack
        self.hoist.set_motor(min(max(speed, 6 * (1 - length)), 6 * (longest - length)), 60)
        for crate in [each for each in self.crates if abs(each.translation.x) > EDGE - 3]:
            is_dry = crate.translation.y > 0.4
            self.shipped, self.lost = self.shipped + is_dry, self.lost + (not is_dry)
            self.crates.remove(crate)
            world.remove(crate)
        if self.sling is None:
            self.restock()
        for boat in self.boats:
            if boat.translation.x > EDGE:
                boat.translation, boat.rotation = (-EDGE, 0.2), 0

    def on_key(self, key: str) -> None:
        if key in ("left", "right", "up", "down", "space"):
            self.script = None
        if key == "space":
            self.take_or_drop()

    def draw(self, overlay: Overlay) -> None:
        self.caption = self.report() + " Press an arrow to take over." * (self.script is not None)
        posts = np.array([(2.9, PIER - 0.4), (6.2, PIER - 0.4), (9.6, PIER - 0.4)])
        overlay.lines(posts, posts - (0, 5.9), (*WOOD, 70), 7)
        feet = np.array([(8.4, PIER), (9.6, PIER)])
        overlay.lines(feet, WHEELS[0], STEEL, 4)
        overlay.path([WHEELS[0], WHEELS[1], (9.2, 6.5)], STEEL, 4)
        overlay.circles([*WHEELS, PIVOT], 0.25, FAINT)
        ripples = np.arange(30)
        xs = (ripples * 7.3 + self.world.time * CURRENT) % (2 * EDGE) - EDGE
        starts = np.column_stack([xs, -0.5 - ripples * 0.83 % 2.2])
        overlay.lines(starts, starts + (0.7, 0), (*WHITE, 50))
        overlay.text((-13.5, 9), f"{self.shipped} shipped", GOLD, 20, "left")

    def report(self) -> str:
        return f"Crates shipped: {self.shipped}, lost to the sea: {self.lost}."
