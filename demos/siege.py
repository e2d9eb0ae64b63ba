"""A slingshot against towers. Hits do damage, and a powder keg explodes."""

import math
from dataclasses import dataclass

import numpy as np

import bodies as bd
from bodies.view import Color, Overlay

from .demo import BAD, FAINT, GOLD, GOOD, WHITE, Demo

SLING, SPEED, RELOAD = bd.Vec2d(0, 2.5), 21.0, 2.5  # its place, a shot's m/s, seconds between shots
HARMLESS = 2.5  # m/s: a slower hit does no damage
BLAST_RADIUS, BLAST = 5, 10
MATERIALS: dict[str, tuple[float, float, Color]] = {  # density, health and colour
    "wood": (2, 30, (205, 145, 80)),
    "glass": (1.5, 5, (140, 210, 255)),
    "stone": (5, 70, (160, 165, 175)),
    "keg": (2, 2, BAD),
    "guard": (1, 3, GOOD),
}


@dataclass
class Block:
    material: str
    health: float


class Siege(Demo):
    title = "Siege: impacts, damage and an explosion"
    keys = "Up, Down: aim    Space: shoot    Click: shoot that way"
    frame = ((-3, -1.5), (33, 15))
    steps = 1080

    def __init__(self) -> None:
        super().__init__(world := bd.World())
        world.add_collider(bd.Cuboid(200, 5), translation=(0, -5), friction=0.9)
        self.build_tower(16, ["glass", "wood", "glass"], ["guard", "", "guard"])
        self.build_tower(21, ["wood", "wood", "wood", "glass"], ["guard", "keg", "", "guard"])
        self.build_tower(26, ["stone", "wood"], ["", "guard"])
        self.scripted, self.aim, self.loaded_at = True, 0.3, 1.0
        self.fired = self.broken = 0
        self.blasts: list[tuple[float, bd.Vec2d]] = []

    def add_block(self, material: str, shape: bd.Shape, x: float, y: float) -> None:
        density, health, color = MATERIALS[material]
        block = Block(material, health)
        body = self.world.add_body("dynamic", translation=(x, y), user_data=block)
        body.add_collider(shape, density=density, friction=0.7, impact_speed=HARMLESS)
        self.colors[body] = color

    def build_tower(self, x: float, storeys: list[str], contents: list[str]) -> None:
        for level, (material, inside) in enumerate(zip(storeys, contents, strict=True)):
            y = 2.3 * level
            for side in (-1.2, 1.2):
                self.add_block(material, bd.Cuboid(0.15, 1), x + side, y + 1)
            self.add_block(material, bd.Cuboid(1.6, 0.15), x, y + 2.15)
            if inside:
                shape = bd.Cuboid(0.35, 0.35, 0.1) if inside == "keg" else bd.Ball(0.45)
                self.add_block(inside, shape, x, y + 0.45)

    @property
    def guards(self) -> int:
        return len(self.made_of("guard"))

    def made_of(self, material: str) -> list[bd.RigidBody]:
        return [b for b in self.world.bodies if b.user_data and b.user_data.material == material]

    def aim_at(self, target: bd.RigidBody) -> float:
        """The flat one of the two arcs that reach it."""
        (x, y), fall = target.translation - SLING, -self.world.gravity.y / SPEED**2
        return math.atan2(1 - math.sqrt(max(1 - fall * (fall * x**2 + 2 * y), 0)), fall * x)

    def shoot(self) -> None:
        if self.world.time >= self.loaded_at:
            velocity = bd.heading(self.aim) * SPEED
            stone = self.world.add_body(
                "dynamic", translation=SLING, linvel=velocity, angular_damping=2, ccd_enabled=True
            )
            stone.add_collider(bd.Ball(0.4), density=8, restitution=0.2)
            self.colors[stone] = GOLD
            self.fired, self.loaded_at = (
                self.fired + 1,
                self.world.time + (RELOAD if self.scripted else 0.5),
            )

    def before_step(self, world: bd.World) -> None:
        self.aim += (("up" in self.held) - ("down" in self.held)) * 0.6 * world.dt
        if self.scripted and (targets := self.made_of("keg") + self.made_of("guard")):
            self.aim = bd.move_towards(self.aim, self.aim_at(targets[0]), world.dt)
            self.shoot()

    def on_event(self, event: bd.Event) -> None:
        if not isinstance(event, bd.ImpactEvent):
            return
        for collider in (event.collider1, event.collider2):
            body, other = collider.body, event.other(collider)
            broke = body and self.damage(body, event.speed - HARMLESS)
            if broke and other and other.body and not other.removed:
                other.body.linvel = event.linvel_before(other) * 0.8  # it flies on through

    def damage(self, body: bd.RigidBody, amount: float) -> bool:
        """Return whether it broke."""
        if body.removed or (block := body.user_data) is None:
            return False
        block.health -= amount
        if block.health > 0:
            return False
        place = body.translation
        self.world.remove(body)
        self.broken += 1
        if block.material == "keg":
            self.blasts.append((self.world.time, place))
            for victim in self.world.explode(place, BLAST_RADIUS, BLAST):
                if not victim.removed:  # another keg may have got it first
                    self.damage(victim, BLAST_RADIUS - victim.translation.get_distance(place))
        return True

    def on_key(self, key: str) -> None:
        self.scripted &= key not in ("up", "down", "space")
        if key == "space":
            self.shoot()

    def on_click(self, point: bd.Vec2d) -> None:
        self.scripted, self.aim = False, (point - SLING).angle
        self.shoot()

    def draw(self, overlay: Overlay) -> None:
        self.caption = self.report() + " Press Space to take over." * self.scripted
        loaded = self.world.time > self.loaded_at - 1
        pouch = SLING - bd.heading(self.aim) * 1.5 * loaded
        fork, tips = SLING - (0, 1), [SLING + (-0.45, 0.2), SLING + (0.45, 0.2)]
        overlay.lines(fork, [*tips, (SLING.x, 0)], MATERIALS["wood"][2], 6)
        overlay.lines(pouch, tips, WHITE, 2)
        if loaded:
            overlay.circles(pouch, 0.4, GOLD)
        times = np.linspace(0.08, 0.6, 9)[:, None]
        fall = times**2 / 2 * self.world.gravity
        overlay.circles(times * (bd.heading(self.aim) * SPEED) + fall + SLING, 0.06, FAINT)
        for time, place in self.blasts:
            if (age := (self.world.time - time) / 0.5) < 1:
                overlay.circles(
                    place, BLAST_RADIUS * math.sqrt(age), (*BAD, round(140 * (1 - age)))
                )

    def report(self) -> str:
        return (
            f"{self.fired} shots, {self.broken} blocks broken, kegs blown: {len(self.blasts)}, "
            f"guards left: {self.guards}."
        )
