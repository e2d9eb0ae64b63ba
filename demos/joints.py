"""A motor car on a bridge that breaks, a truss, a rope and a ragdoll."""

from itertools import pairwise

import numpy as np

import bodies as bd
from bodies.view import Overlay

from .demo import BAD, FAINT, GOLD, GOOD, WHITE, Demo

PLANKS, PLANK, STRENGTH = 12, 0.8, 3000  # how many, how long, and the newtons that break a hinge
BRIDGE, SAG = bd.Vec2d(7, 3), 0.022
BAYS, BAY, FULL_LOAD = 6, 1.3, 1000  # of the truss; the newtons at which a rod is red
Limits = tuple[float, float] | None
LIMBS = [  # half height, radius, centre, and the place and limits of the hinge to an earlier limb
    (0.38, 0.26, (0, 0), None),
    (0.0, 0.27, (0, 0.95), (0, (0, 0.66), (-0.5, 0.5))),
    *[
        limb
        for side, first in ((-1, 2), (1, 6))
        for limb in (
            (0.22, 0.1, (0.38 * side, 0.18), (0, (0.38 * side, 0.45), (-2.8, 2.8))),
            (0.22, 0.09, (0.38 * side, -0.4), (first, (0.38 * side, -0.11), (0, 2.3))),
            (0.28, 0.13, (0.15 * side, -0.85), (0, (0.15 * side, -0.52), (-0.6, 1.6))),
            (0.28, 0.11, (0.15 * side, -1.55), (first + 2, (0.15 * side, -1.2), (-2.2, 0))),
        )
    ],
]


class Joints(Demo):
    title = "Joints: a bridge, a car, a truss, a rope and a ragdoll"
    caption = (
        f"The bridge bears the car. Its hinges break at {STRENGTH} N, and the boulder is heavy."
    )
    keys = "Left, Right: drive    Drag anything"
    frame = ((0.1, -2.5), (30.9, 12.5))
    steps = 368

    def __init__(self) -> None:
        super().__init__(world := bd.World())
        self.fixed = world.add_body("fixed")
        end = BRIDGE.x + PLANKS * PLANK
        ground = [
            (-9, 9),
            (0, 9),
            (0, 3),
            (7, 3),
            (8, -1),
            (end - 1, -1),
            (end, 3),
            (31, 3),
            (31, 9),
        ]
        world.add_collider(bd.Polygon([*ground, (40, 9), (40, -9), (-9, -9)]), friction=0.9)
        self.build_bridge()
        self.build_car(bd.Vec2d(2.5, 3.95))
        self.build_truss(bd.Vec2d(1, 9))
        self.build_rope(bd.Vec2d(20, 11.5))
        self.build_ragdoll(bd.Vec2d(27.3, 8.6))
        self.boulder = world.add_body("dynamic", translation=(11.5, 9.5), gravity_scale=0)
        self.boulder.add_collider(bd.Ball(0.9), density=25)
        self.broken, self.driver = 0, False

    def join(
        self, a: bd.RigidBody, b: bd.RigidBody, at: bd.Vec2d, limits: Limits = None
    ) -> bd.Joint:
        return self.world.add_joint(
            bd.Revolute(a.world_to_local(at), b.world_to_local(at), limits), a, b
        )

    def build_bridge(self) -> None:
        # It sags, because a straight chain would need a limitless tension to bear anything.
        hinges = [BRIDGE + (PLANK * i, -0.1 - SAG * i * (PLANKS - i)) for i in range(PLANKS + 1)]
        planks = self.world.add_bodies(
            "dynamic",
            translations=[(a + b) / 2 for a, b in pairwise(hinges)],
            rotation=[(b - a).angle for a, b in pairwise(hinges)],
        )
        planks.add_collider(bd.Cuboid(PLANK / 2 - 0.1, 0.02, 0.08), density=8, friction=0.9)
        for hinge, (a, b) in zip(hinges, pairwise([self.fixed, *planks, self.fixed]), strict=True):
            self.join(a, b, hinge).break_force = STRENGTH

    def build_car(self, at: bd.Vec2d) -> None:
        outline = [
            (-1.2, -0.2),
            (1.2, -0.2),
            (1.2, 0.1),
            (0.5, 0.2),
            (0.2, 0.6),
            (-0.8, 0.6),
            (-1.2, 0.2),
        ]
        self.car = self.world.add_body("dynamic", bd.Polygon(outline), translation=at)
        self.motors = []
        for x in (-0.75, 0.75):
            wheel = self.world.add_body("dynamic", translation=at + (x, -0.55))
            wheel.add_collider(bd.Ball(0.34), density=2, friction=1.5)
            spring = bd.Wheel(120, 8, (x, -0.55), limits=(-0.1, 0.15))
            self.motors.append(self.world.add_joint(spring, self.car, wheel))

    def build_truss(self, root: bd.Vec2d) -> None:
        """A cantilever of triangles. The weight that swings from its tip shifts its loads."""
        places = [root + (BAY * (i // 2 + i % 2 / 2), BAY * (i % 2)) for i in range(2 * BAYS + 1)]
        nodes = [
            self.world.add_body("dynamic" if i > 1 else "fixed", bd.Ball(0.1), translation=place)
            for i, place in enumerate(places)
        ]
        pairs = [*pairwise(nodes[1:]), *zip(nodes[:-2], nodes[2:], strict=True)]
        self.rods = [
            self.world.add_joint(bd.Rod(abs(b.translation - a.translation)), a, b) for a, b in pairs
        ]
        place = places[-1] + bd.heading(-2.6) * 1.8
        self.weight = self.world.add_body("dynamic", bd.Ball(0.4), translation=place, mass=12)
        self.world.add_joint(bd.Rope(1.8), nodes[-1], self.weight)

    def build_rope(self, top: bd.Vec2d) -> None:
        above, anchor = self.fixed, top
        for i in range(1, 13):
            bead = self.world.add_body("dynamic", translation=top + bd.heading(-0.95) * 0.4 * i)
            bead.add_collider(bd.Ball(0.35 if i == 12 else 0.07), density=1 if i == 12 else 8)
            self.world.add_joint(bd.Rope(0.4, anchor), above, bead)
            above, anchor = bead, bd.Vec2d(0, 0)

    def build_ragdoll(self, at: bd.Vec2d) -> None:
        limbs: list[bd.RigidBody] = []
        for half_height, radius, center, hinge in LIMBS:
            limb = self.world.add_body("dynamic", translation=at + center, angular_damping=0.5)
            limb.add_collider(bd.Capsule(half_height, radius), density=3, groups=2, mask=~2)
            limbs.append(limb)
            if hinge is not None:
                self.join(limbs[hinge[0]], limb, at + hinge[1], hinge[2])
        bungee = bd.Spring(1, 25, 0.4, at + (0.8, 3.2), (0, -0.25))
        self.world.add_joint(bungee, self.fixed, limbs[7])

    def before_step(self, world: bd.World) -> None:
        speed = 3.2 * (self.car.translation.x < 20)
        if self.driver:
            speed = 6.0 * (("right" in self.held) - ("left" in self.held))
        for motor in self.motors:
            motor.set_motor(-speed / 0.34, 4)
        self.boulder.gravity_scale = float(world.time > 4.8)

    def on_event(self, event: bd.Event) -> None:
        self.broken += isinstance(event, bd.JointBroken)

    def on_key(self, key: str) -> None:
        self.driver |= key in ("left", "right")

    def draw(self, overlay: Overlay) -> None:
        for rod in self.rods:
            shades = zip(GOOD, GOLD, BAD, strict=True)
            color = [int(np.interp(rod.force / FULL_LOAD, (0, 0.5, 1), each)) for each in shades]
            overlay.path([rod.body1.translation, rod.body2.translation], tuple(color), 5)
        overlay.text((5, 11), f"rods: green at no load, red at {FULL_LOAD} N", FAINT)
        overlay.text(self.car.translation + (0, 1.2), "sprung wheels", FAINT)
        overlay.text((20, 12), "rope", FAINT)
        overlay.text((28.1, 12.2), "ragdoll on a spring", FAINT)
        state = f"hinges broken: {self.broken}" if self.broken else "hinges with a break_force"
        overlay.text((11.8, -1.7), state, BAD if self.broken else WHITE, 12)

    def report(self) -> str:
        return f"the car is at x = {self.car.translation.x:.1f} m; hinges broken: {self.broken}"
