"""Small worlds that are asked questions every step, each beside its peer."""

import itertools
import math
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
import pymunk

import bodies as bd

from .engines import Bodies, Pymunk
from .scenes import DT, Scene, grid

Job = Callable[[], object]
Contest = tuple[Job, Job, int]  # ours, the other, and the calls in a round

_STRIDE = 1 / 50  # seconds in a step of the walker
TERRAIN = [(0.5 * i - 50, 0.1 * math.sin(i) + 0.1 * math.sin(0.37 * i)) for i in range(200)]
LIMBS = [  # the height of the centre, the half width, and the limits of the hinge on top
    (1.75, 0.13, (-0.8, 1.1)),
    (0.75, 0.1, (-1.6, -0.1)),
]
LIDAR = bd.heading(0.15 * np.arange(10) - math.pi / 2)


def _gait() -> "itertools.cycle[list[float]]":
    """Speeds for four motors."""
    phases = np.arange(50)[:, None] * math.tau / 50 + (0, 1, math.pi, math.pi + 1)
    return itertools.cycle((2 * np.cos(phases)).tolist())


def _boxes(sleep: bool) -> tuple[Bodies, Pymunk]:
    places = grid(5, 5, 2) + np.array([0, 0.5])
    scene = Scene("", "", places, lambda *_: True, walls=[(0, -1, 50, 1)], sleep=sleep)
    engines = Bodies(scene), Pymunk(scene)
    for engine, _ in itertools.product(engines, range(60)):
        engine.frame()
    return engines


def resting() -> Contest:
    """A step of 5 resting boxes, sleep off, against raw Pymunk"""
    ours, theirs = _boxes(sleep=False)
    return (ours.world.step, lambda: theirs.space.step(DT), 300)


def sleeping() -> Contest:
    """The same with each side's default, so that only ours sleep"""
    theirs = _boxes(sleep=False)[1]
    return (_boxes(sleep=True)[0].world.step, lambda: theirs.space.step(DT), 300)


def pusher() -> Contest:
    """A kinematic pusher and a damped block, against raw Pymunk"""
    world, space = bd.World((0, 0)), pymunk.Space()
    finger = world.add_body("kinematic_velocity", bd.Ball(0.2), translation=(-0.7, 0))
    block = world.add_body("dynamic", bd.Cuboid(0.5, 0.5), linear_damping=10, angular_damping=10)
    space.damping, space.collision_slop = math.exp(-10), 0.005
    their_finger, their_block = pymunk.Body(body_type=pymunk.Body.KINEMATIC), pymunk.Body(1, 1 / 6)
    their_finger.position = (-0.7, 0)
    shapes = pymunk.Circle(their_finger, 0.2), pymunk.Poly.create_box(their_block, (1, 1))
    space.add(their_finger, their_block, *shapes)

    def ours() -> object:
        finger.linvel = (block.translation - finger.translation) * 0.5
        world.step()
        return block.rotation

    def theirs() -> object:
        their_finger.velocity = (their_block.position - their_finger.position) * 0.5
        space.step(DT)
        return their_block.angle

    return (ours, theirs, 300)


def our_walker(max_substeps: int = 4) -> tuple[bd.World, Job]:
    world, gait = bd.World((0, -10), _STRIDE, iterations=180, max_substeps=max_substeps), _gait()
    world.add_collider(bd.Polyline(TERRAIN), friction=0.7, groups=1)
    parts, hinges = [world.add_body("dynamic", translation=(0, 2.4))], []
    parts[0].add_collider(bd.Cuboid(1, 0.2), density=5, friction=0.7, groups=2, mask=1)
    for number, (y, width, limits) in enumerate(LIMBS * 2):
        above, anchor = (parts[-1], (0, -0.5)) if number % 2 else (parts[0], (0, -0.15))
        parts.append(limb := world.add_body("dynamic", translation=(0, y)))
        limb.add_collider(bd.Cuboid(width, 0.5), friction=0.7, groups=2, mask=1)
        hinges.append(world.add_joint(bd.Revolute(anchor, (0, 0.5), limits), above, limb))

    def frame() -> object:
        for hinge, speed in zip(hinges, next(gait), strict=True):
            hinge.set_motor(speed, 80)
        world.step()
        rays = world.cast_rays(parts[0].translation, LIDAR, 5, mask=1)
        readings = [(hinge.position, hinge.velocity) for hinge in hinges]
        return readings, parts[2].is_touching, parts[4].is_touching, rays.distances

    return world, frame


def _their_terrain() -> tuple[Any, Callable[[Any, Any], float]]:
    """A pybox2d world, and a function that casts one ray at its ground."""
    import Box2D

    class Nearest(Box2D.b2RayCastCallback):  # type: ignore[misc]
        fraction = 1.0

        def ReportFixture(self, fixture: Any, point: Any, normal: Any, fraction: float) -> float:
            if not fixture.filterData.categoryBits & 1:
                return -1
            self.fraction = fraction
            return fraction

    world, nearest = Box2D.b2World((0, -10)), Nearest()
    ground = world.CreateStaticBody()
    for ends in itertools.pairwise(TERRAIN):
        ground.CreateEdgeFixture(vertices=list(ends), friction=0.7)

    def cast(start: Any, end: Any) -> float:
        nearest.fraction = 1.0
        world.RayCast(nearest, start, end)
        return nearest.fraction

    return world, cast


def _their_walker() -> Job:
    (world, cast), gait = _their_terrain(), _gait()
    material = {"friction": 0.7, "categoryBits": 2, "maskBits": 1}
    parts, hinges, ways = [world.CreateDynamicBody(position=(0, 2.4))], [], (5 * LIDAR).tolist()
    parts[0].CreatePolygonFixture(box=(1, 0.2), density=5, **material)
    for number, (y, width, limits) in enumerate(LIMBS * 2):
        above, anchor = (parts[-1], (0, -0.5)) if number % 2 else (parts[0], (0, -0.15))
        parts.append(limb := world.CreateDynamicBody(position=(0, y)))
        limb.CreatePolygonFixture(box=(width, 0.5), density=1, **material)
        hinge = world.CreateRevoluteJoint(
            bodyA=above, bodyB=limb, localAnchorA=anchor, localAnchorB=(0, 0.5)
        )
        hinge.limits, hinge.limitEnabled, hinge.motorEnabled = limits, True, True
        hinges.append(hinge)

    def frame() -> object:
        for hinge, speed in zip(hinges, next(gait), strict=True):
            hinge.motorSpeed, hinge.maxMotorTorque = speed, 80
        world.Step(_STRIDE, 180, 60)
        x, y = parts[0].position
        rays = [cast((x, y), (x + dx, y + dy)) for dx, dy in ways]
        feet = [any(edge.contact.touching for edge in foot.contacts) for foot in parts[2::2]]
        return [(hinge.angle, hinge.speed) for hinge in hinges], feet, rays

    return frame


def walker() -> Contest:
    """A five-body walker: motors, 180 iterations, readings and 10 rays, against pybox2d"""
    return (our_walker()[1], _their_walker(), 50)


def plain_walker() -> Contest:
    """The same at `max_substeps=1`, which is one solve a step as in pybox2d"""
    return (our_walker(1)[1], _their_walker(), 50)


def _rays(count: int) -> Contest:
    world, cast = bd.World(), _their_terrain()[1]
    world.add_collider(bd.Polyline(TERRAIN))
    aims = bd.heading(np.linspace(0, 1.35, count) - math.pi / 2)
    ends = (5 * aims + (0.1, 2)).tolist()
    return (
        lambda: world.cast_rays((0.1, 2), aims, 5),
        lambda: [cast((0.1, 2), end) for end in ends],
        2000 // count,
    )


def rays_10() -> Contest:
    """10 rays on terrain, against pybox2d"""
    return _rays(10)


def rays_1000() -> Contest:
    """1,000 rays on terrain, against pybox2d"""
    return _rays(1000)


def contacts() -> Contest:
    """`contacts` of one of 5 resting boxes, against our own step"""
    ours = _boxes(sleep=False)[0]
    return (lambda: ours.group[2].contacts, ours.world.step, 300)


def touching() -> Contest:
    """`is_touching` of the same box, against our own step"""
    ours = _boxes(sleep=False)[0]
    return (lambda: ours.group[2].is_touching, ours.world.step, 300)


def rewinding() -> Contest:
    """A rewind and a step of the walker, against our own restore and a step"""
    world, frame = our_walker()
    for _ in range(50):
        frame()
    return _rewind_or_restore(world)


def rewinding_heap() -> Contest:
    """The same for 200 boxes in a heap"""
    scene = Scene(
        "", "", grid(200, 20, 1.1) + np.array([0, 1]), lambda *_: True, walls=[(0, -1, 50, 1)]
    )
    world = Bodies(scene).world
    world.run(5)
    return _rewind_or_restore(world)


def checkpointing() -> Contest:
    """A frame of 36 boxes in a pile, sleep off, with a checkpoint against one without"""
    places = grid(36, 6, 1.02) + np.array([0, 0.5])
    scene = Scene("", "", places, lambda *_: True, walls=[(0, -1, 50, 1)])
    kept, plain = Bodies(scene), Bodies(scene)
    for engine in (kept, plain):
        engine.world.run(2)
    return lambda: (kept.world.checkpoint(), kept.frame()), plain.frame, 50  # type: ignore[func-returns-value]


def _rewind_or_restore(world: bd.World) -> Contest:
    data, mark = world.snapshot(), world.checkpoint()

    def rewind() -> None:
        world.rewind(mark)
        world.step()

    return (rewind, lambda: bd.World.restore(data).step(), 10)


def cart_poles(count: int = 256) -> Contest:
    """256 cart-poles in one world with masked resets, against a pybox2d world for each"""
    import Box2D

    pushes = itertools.cycle(np.random.default_rng(1).choice([-10.0, 10.0], (100, count)))
    world, homes = bd.World(), grid(count, 16, 10)
    rail = world.add_body("fixed")
    carts = world.add_bodies("dynamic", translations=homes)
    poles = world.add_bodies("dynamic", translations=homes + np.array([0, 0.5]))
    carts.add_collider(bd.Cuboid(0.25, 0.15), density=1 / 0.15)
    poles.add_collider(bd.Cuboid(0.05, 0.5))
    sliders = world.joint_group(
        world.add_joint(bd.Prismatic(c.translation), rail, c) for c in carts
    )
    pin = bd.Revolute(anchor2=(0, -0.5))
    hinges = world.joint_group(
        world.add_joint(pin, *pair) for pair in zip(carts, poles, strict=True)
    )

    def ours() -> object:
        carts.apply_forces(np.outer(next(pushes), (1, 0)))
        world.step()
        seen = sliders.positions, sliders.velocities, hinges.positions, hinges.velocities
        done = (abs(seen[0]) > 2.4) | (abs(seen[2]) > 0.21)
        for group, height in ((carts[done], 0.0), (poles[done], 0.5)):
            group.translations = homes[done] + np.array([0, height])
            group.rotations, group.linvels, group.angvels = 0, (0, 0), 0
        return seen

    copies = []
    for _ in range(count):
        own = Box2D.b2World((0, -9.81))
        cart, pole = own.CreateDynamicBody(), own.CreateDynamicBody(position=(0, 0.5))
        cart.CreatePolygonFixture(box=(0.25, 0.15), density=1 / 0.15)
        pole.CreatePolygonFixture(box=(0.05, 0.5), density=1)
        ends = {"bodyA": own.CreateStaticBody(), "bodyB": cart}
        slider = own.CreatePrismaticJoint(**ends, anchor=(0, 0), axis=(1, 0))
        hinge = own.CreateRevoluteJoint(bodyA=cart, bodyB=pole, anchor=(0, 0))
        copies.append((own, cart, pole, slider, hinge))

    def theirs() -> None:
        for (own, cart, pole, slider, hinge), push in zip(
            copies, next(pushes).tolist(), strict=True
        ):
            cart.ApplyForceToCenter((push, 0), True)
            own.Step(DT, 8, 3)
            seen = slider.translation, slider.speed, hinge.angle, hinge.speed
            if abs(seen[0]) > 2.4 or abs(seen[2]) > 0.21:
                for body, height in ((cart, 0), (pole, 0.5)):
                    body.transform = (0, height), 0
                    body.linearVelocity, body.angularVelocity = (0, 0), 0

    return (ours, theirs, 20)


JOBS: list[Callable[[], Contest]] = [resting, sleeping, pusher, contacts, touching]
JOBS += [checkpointing, rewinding, rewinding_heap]
if find_spec("Box2D"):
    JOBS += [walker, plain_walker, rays_10, rays_1000, cart_poles]
