"""The laws of mechanics, measured in random scenes. Each returns an error, which has a bar.

For a long run: python tests/laws.py 1000 [first seed]
"""

import math
import random
import sys

import numpy as np

import bodies as bd

GRAVITY = 9.81
CELL = 1.5  # metres between the places where bodies start


def random_shape(rng, unit):
    """It fits in a circle of 0.7 m."""
    a, b = rng.uniform(0.2, 0.45) * unit, rng.uniform(0.1, 0.25) * unit
    star = [bd.heading(k * math.tau / 6) * (a + b * (k % 2)) * 0.9 for k in range(6)]
    return rng.choice(
        [bd.Ball(a), bd.Cuboid(a, b), bd.Cuboid(a, a), bd.Capsule(a, b), bd.Polygon(star)]
    )


def random_spec(rng, first, second, unit):
    """A joint that is closed and slack as the two stand."""
    start, end = (
        body.translation + bd.heading(rng.uniform(0, 7)) * 0.2 * unit for body in (first, second)
    )
    pin = start.interpolate_to(end, rng.random())
    together = first.world_to_local(pin), second.world_to_local(pin)
    apart, length = (first.world_to_local(start), second.world_to_local(end)), abs(end - start)
    axis, turned = bd.heading(rng.uniform(0, 7)), second.rotation - first.rotation
    mass = 1 / (1 / first.mass + 1 / second.mass)
    stiffness, damping = mass * 10 ** rng.uniform(1, 6), mass * rng.choice([0, 1, 30])
    return rng.choice(
        [
            bd.Revolute(*together),
            bd.Revolute(*together, (-0.5, 0.8), turned),
            bd.Prismatic(*together, axis, (-0.3 * unit, 0.5 * unit)),
            bd.Weld(*together),
            bd.Rope(length * 1.1, *apart),
            bd.Rod(length, *apart),
            bd.Spring(length, stiffness, damping, *apart),
            bd.Wheel(stiffness, damping, *together, axis, (-0.3 * unit, 0.3 * unit)),
            bd.Grab(mass * 50 * unit, *together),
            bd.Friction(mass * 5 * unit, mass * unit**2),
        ]
    )


def random_world(seed, *, room=True, elastic=False, unit=1, **options):
    """A few bodies for even seeds, and dozens for odd ones, thrown at each other."""
    rng = random.Random(seed)
    side = rng.choice([5, 6] if seed % 2 else [2, 3])
    gravity = rng.choice([0, GRAVITY]) * room
    world = bd.World((0, -gravity * unit), length_unit=unit, **options)

    def material():
        if elastic:
            return {"restitution": 1, "friction": 0}
        return {
            "restitution": rng.choice([0, 0.5, 1, 1]),
            "friction": rng.choice([0, 0.3, 1]),
            "rolling_resistance": rng.choice([0] * 9 + [0.2]),
        }

    half = side * CELL / 2
    for turn in range(4 * room):
        place = bd.Vec2d(0, half) + bd.heading(turn * math.pi / 2) * (half + 5)
        wall = bd.Cuboid(5 * unit, 20 * unit)
        world.add_collider(
            wall, translation=place * unit, rotation=turn * math.pi / 2, **material()
        )
    spread, jointed = rng.choice([0, 1, 2]), rng.choice([0, 0.5]) * (not elastic)
    for i in range(side * side):
        row, column = divmod(i, side)
        offset = bd.Vec2d((column + 0.5) * CELL - half, (row + 0.5) * CELL - half)
        linvel = bd.heading(rng.uniform(0, 7)) * rng.uniform(0, 3) - offset * (0 if room else 0.7)
        body = world.add_body(
            "dynamic",
            translation=(offset + (0, half)) * unit,
            rotation=rng.uniform(0, 7),
            linvel=linvel * unit,
            angvel=rng.uniform(-3, 3),
        )
        density = 10 ** rng.uniform(0, spread) / unit**2
        body.add_collider(random_shape(rng, unit), density=density, **material())
        if column and rng.random() < jointed:
            other = world.bodies[-2]
            world.add_joint(random_spec(rng, other, body, unit), other, body)
    return world


def energies(world, seconds, is_held=False):
    """In each step, as a share of the first.

    Heights are those of the middle of the step, or of its last solve if joints hold every body.
    """
    group, gravity = (
        world.group(body for body in world.bodies if body.body_type == "dynamic"),
        -world.gravity.y,
    )
    masses, inertias = np.array([(body.mass, body.inertia) for body in group]).T
    found = []

    def measure(_):
        linvels, heights = group.linvels, group.translations[:, 1]
        heights -= linvels[:, 1] * world.dt / (max(world.stats.solves, 1) if is_held else 1) / 2
        moving = masses @ (linvels**2).sum(axis=1) + inertias @ group.angvels**2
        found.append(moving / 2 + gravity * masses @ heights)

    world.run(seconds, measure)
    return np.array(found) / found[0]


def energy_gained(seed):
    """Springs start slack, so all that they give back was there at first."""
    return energies(random_world(seed), 2).max() - 1


def energy_gained_by_a_machine(seed):
    """A chain of random joints swings from a post. It touches nothing, so little hides a gain."""
    rng, world = random.Random(seed), bd.World()
    count = rng.choice([14, 20] if seed % 2 else [1, 2, 3, 5])
    last, spread = world.add_body("fixed", translation=(0, 2 * count)), rng.choice([0, 1, 2])
    last.additional_mass = 1e9
    for _ in range(count):
        body = world.add_body(
            "dynamic", translation=last.translation + bd.heading(rng.uniform(-1, 1))
        )
        body.add_collider(random_shape(rng, 1), density=10 ** rng.uniform(0, spread), mask=0)
        world.add_joint(random_spec(rng, last, body, 1), last, body)
        last = body
    return energies(world, 5, is_held=True).max() - 1


def rigid_machine(rng, world, last):
    """A chain of hinges, rods and welds, none of which may do work."""
    spread = rng.choice([0, 1])
    for _ in range(rng.choice([1, 2, 3, 5])):
        place = last.translation + bd.heading(rng.uniform(-1, 1))
        body = world.add_body("dynamic", translation=place)
        body.add_collider(random_shape(rng, 1), density=10 ** rng.uniform(0, spread), mask=0)
        if rng.random() < 0.3:
            world.add_joint(bd.Rod(1), last, body)
        else:
            spec = rng.choice([bd.Revolute(), bd.Revolute(), bd.Weld()])
            world.add_joint(spec, last, body, at=place.interpolate_to(last.translation, 0.5))
        last = body


def energy_lost_by_a_machine(seed):
    """Or gained, after ten seconds, as a share of what it would free by hanging straight down."""
    rng, world = random.Random(seed), bd.World()
    post = world.add_body("fixed", translation=(0, 9))
    rigid_machine(rng, world, post)
    parts = list(enumerate(world.bodies[1:], 1))
    first = sum(body.mass * body.translation.y for _, body in parts)
    lowest = sum(body.mass * (9 - depth) for depth, body in parts)
    return abs(energies(world, 10, is_held=True)[-60:].mean() - 1) * first / (first - lowest)


def energy_changed_by_perfect_bounces(seed):
    return np.abs(energies(random_world(seed, elastic=True, allow_sleep=False), 2) - 1).max()


def momenta(world):
    """The linear and the angular one about the origin, and the sums of their parts' sizes."""
    linear = [body.linvel * body.mass for body in world.bodies]
    angular = [b.center_of_mass.cross(p) for b, p in zip(world.bodies, linear, strict=True)]
    angular += [body.angular_momentum for body in world.bodies]
    return (sum(linear, bd.Vec2d(0, 0)), sum(angular)), (
        sum(map(abs, linear)),
        sum(map(abs, angular)),
    )


def momenta_changed(seed):
    world = random_world(seed, room=False, allow_sleep=False)
    before, sizes = momenta(world)
    world.run(1.5)
    return [abs(b - a) / size for a, b, size in zip(before, momenta(world)[0], sizes, strict=True)]


def momentum_changed(seed):
    return momenta_changed(seed)[0]


def angular_momentum_changed(seed):
    return momenta_changed(seed)[1]


def angular_momentum_lost_by_a_machine(seed):
    """Or gained, as it tumbles through empty space for ten seconds."""
    rng, world = random.Random(seed), bd.World((0, 0))
    hub = world.add_body("dynamic")
    hub.add_collider(random_shape(rng, 1), mask=0)
    rigid_machine(rng, world, hub)
    rate = rng.uniform(1, 12)
    for body in world.bodies:
        body.linvel, body.angvel = body.center_of_mass.perpendicular() * rate, rate
    before, sizes = momenta(world)
    world.run(10)
    return abs(momenta(world)[0][1] - before[1]) / sizes[1]


def metres_off_when_scaled(seed):
    """Powers of two scale without rounding, which a busy scene would amplify."""
    ends = []
    for unit in (1, (64, 1 / 64)[seed // 2 % 2]):
        world = random_world(seed, unit=unit)
        world.run(1)
        ends.append(world.group(world.bodies).translations / unit)
    return np.abs(ends[0] - ends[1]).max()


def metres_worse_beside_a_crowd(seed):
    """A tower and a hanging chain, of random shapes and masses, sag and stray."""
    strays = []
    for crowd in (0, 300):
        rng, world = random.Random(seed), bd.World(allow_sleep=False)
        world.add_collider(bd.Cuboid(900, 1), translation=(0, -1))
        parts, height, above = [], 0, world.add_body("fixed", translation=(9, 20))
        for level in range(rng.choice([3, 6, 12])):
            half = rng.uniform(0.2, 0.4)
            block = world.add_body("dynamic", translation=(rng.uniform(-0.05, 0.05), height + half))
            shape = rng.choice([bd.Cuboid(0.6, half), bd.Segment((-0.6, 0), (0.6, 0), half)])
            block.add_collider(shape, density=10 ** rng.uniform(0, 1.5))
            link = world.add_body("dynamic", translation=(9, 19 - level))
            link.add_collider(random_shape(rng, 1), density=10 ** rng.uniform(0, 2), mask=0)
            spec = rng.choice([bd.Rod(1), bd.Rope(1), bd.Revolute((0, -0.5), (0, 0.5))])
            world.add_joint(spec, above, link)
            parts, height, above = [*parts, block, link], height + 2 * half, link
        places = [(100 + i // 3 * 1.01, 0.5 + i % 3) for i in range(crowd)]
        world.add_bodies("dynamic", bd.Cuboid(0.5, 0.5), translations=places)
        group = world.group(parts)
        start = group.translations
        world.run(2)
        strays.append(np.abs(group.translations - start).max())
    return strays[1] - strays[0]


def add_a_hazard(world, rng, parts):
    """Something that drives bodies at the walls. Return what it does before each step, if any."""
    part, other, way = *rng.sample(parts, 2), bd.heading(rng.uniform(0, 7))
    speed = 100 ** rng.random()

    def door():
        pose = {"translation": way * -6, "rotation": way.angle, "linvel": way * speed**0.5 * 3}
        world.add_body("kinematic_velocity", bd.Cuboid(1, 9), **pose)

    def paddle():
        world.add_body("kinematic_velocity", bd.Cuboid(3.5, 0.02), angvel=speed / 3)

    def winch():
        post = world.add_body("fixed", translation=way * 7)
        spec = rng.choice([bd.Rope, bd.Rod])(abs(post.translation - part.translation))
        world.add_joint(spec, post, part).set_motor(-(speed**0.5) * 4, rng.choice([1e3, math.inf]))

    def servo():
        slider = bd.Prismatic(part.translation, axis=way)
        world.add_joint(slider, world.add_body("fixed"), part).set_servo(9, speed * 1e3, 1)

    def motor():
        hinge = world.add_joint(bd.Revolute(), part, other, at=part.translation)
        hinge.set_motor(speed, speed * 100)

    def heap():
        for each in parts[::2]:
            each.translation = part.translation

    def thrust():
        part.add_force(way * part.mass * speed**2 * 30)

    def steering():
        return lambda: setattr(part, "linvel", way * speed)

    def blasts():
        return lambda: rng.random() < 0.1 and world.explode(other.translation, 3, speed * part.mass)

    def bounds():
        world.bounds = bd.Bounds((-rng.uniform(1, 5), -5), (5, rng.uniform(1, 5)))

    def counterweight():
        weight = world.add_body("dynamic", bd.Ball(0.5), translation=(30, 0), mass=speed * 99)
        world.add_joint(bd.Pulley(way * 7, (30, 1)), part, weight)

    def torrent():
        fluid = bd.Fluid(speed**2, drag=speed, flow=way * speed)
        world.add_collider(bd.Cuboid(9, 5), translation=(0, -5), fluid=fluid)

    hazards = [
        counterweight,
        torrent,
        door,
        paddle,
        winch,
        servo,
        motor,
        heap,
        thrust,
        steering,
        blasts,
        bounds,
    ]
    return rng.choice(hazards)()


def bodies_through_walls(seed):
    """Of a few or dozens in a closed room with thin walls, under every feature and some hazards."""
    rng, world = random.Random(seed), bd.World(substeps=1 + (seed % 7 == 0))
    corners = [bd.heading(k * math.tau / 8) * 4 for k in range(8)]
    room = world.add_body("fixed")
    room.add_collider(
        bd.Polyline(corners, closed=True, radius=rng.choice([0, 0, 0.02])),
        restitution=rng.random(),
        surface_velocity=(rng.choice([0, 0, 5]), 0),
    )
    world.add_collider(bd.Segment((-3, -2.2), (3, -2.2)), one_way=(0, 1))
    world.add_collider(bd.Ball(1), sensor=True)
    parts = []
    for i in range(rng.choice([24, 36] if seed % 2 else [2, 5])):
        part = world.add_body(
            "dynamic",
            translation=(i % 6 * 0.7 - 1.75, i // 6 * 0.7 - 1.75),
            linvel=bd.heading(rng.uniform(0, 7)) * 300 ** rng.random(),
            angvel=rng.uniform(-30, 30),
            ccd_enabled=rng.random() < 0.1,
            lock_rotation=rng.random() < 0.1,
            max_speed=rng.choice([math.inf] * 5 + [30]),
            linear_damping=rng.choice([0, 0, 1]),
        )
        part.add_collider(
            random_shape(rng, rng.choice([0.1, 0.5])),
            density=100 ** rng.random(),
            restitution=rng.choice([0, 0.5, 1]),
            friction=rng.choice([0, 0.5, 1]),
            rolling_resistance=rng.choice([0, 0, 0.1]),
            events=rng.random() < 0.2,
        )
        if i % 6 and rng.random() < 0.3:
            world.add_joint(random_spec(rng, parts[-1], part, 1), parts[-1], part)
        parts.append(part)
    actions = [add_a_hazard(world, rng, parts) for _ in range(rng.choice([1, 2, 3]))]
    lost, sides = set(), list(zip(corners, corners[1:] + corners[:1], strict=True))
    for _ in range(60):
        for action in filter(None, actions):
            action()
        world.step()
        for part in parts:
            if any((b - a).cross(part.center_of_mass - a) < 0 for a, b in sides):
                lost.add(part)
    return len(lost)


BARS = {
    bodies_through_walls: 0,
    energy_gained: 0.03,
    energy_gained_by_a_machine: 0.03,
    energy_lost_by_a_machine: 0.05,
    energy_changed_by_perfect_bounces: 0.03,
    momentum_changed: 1e-9,
    angular_momentum_changed: 0.02,
    angular_momentum_lost_by_a_machine: 0.01,
    metres_off_when_scaled: 1e-6,
    metres_worse_beside_a_crowd: 0.01,
}

if __name__ == "__main__":
    count, first = int(sys.argv[1]), int([*sys.argv, 0][2])
    for law, bar in BARS.items():
        errors = {seed: law(seed) for seed in range(first, first + count)}
        over = {seed: float(f"{error:.3g}") for seed, error in errors.items() if not error <= bar}
        print(f"{law.__name__}: worst {max(errors.values()):.3g}, over {bar:g}: {over}", flush=True)
