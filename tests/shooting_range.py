"""Fire random shapes in random closed rooms. A long run: python tests/shooting_range.py 20000"""

import math
import random
import sys
from itertools import pairwise, product

import bodies as bd


def star(rng, count, least, most):
    """The corners of an outline around the origin, convex if `least == most`."""
    angles = [(i + rng.uniform(-0.3, 0.3)) * math.tau / count for i in range(count)]
    return [bd.Vec2d.from_polar(rng.uniform(least, most), angle) for angle in angles]


def is_inside(point, corners):
    crossings = 0
    for a, b in pairwise([*corners, corners[0]]):
        if (a.y > point.y) != (b.y > point.y):
            crossings += point.x < a.x + (point.y - a.y) * (b.x - a.x) / (b.y - a.y)
    return crossings % 2 == 1


def build_room(world, rng):
    corners = star(rng, rng.randint(5, 12), rng.choice([2.5, 6]), 6)
    material = {"restitution": rng.random(), "friction": rng.random()}
    walls = rng.choice(["polyline", "segments", "boxes", "polygons", "moving", "loose"])
    room = world.add_body("fixed")
    if walls in ("polyline", "moving", "loose"):
        room.add_collider(bd.Polyline(corners, closed=True), **material)
    if walls == "moving":
        room.body_type, room.angvel = "kinematic_velocity", rng.uniform(-20, 20)
        room.linvel = (rng.uniform(-60, 60), 0)
    elif walls == "loose":
        room.body_type, room.additional_mass = "dynamic", rng.choice([0.5, 50])
    elif walls == "polygons":
        for inner in (corners[:4], corners[3:] + corners[:1]):
            outer = [corner * 1.01 for corner in reversed(inner)]
            world.add_collider(bd.Polygon(inner + outer), **material)
    for a, b in pairwise([*corners, corners[0]]):
        if walls == "segments":
            world.add_collider(bd.Segment(a, b), **material)
        elif walls == "boxes":
            wall = bd.Cuboid((b - a).length / 2 + 0.01, 0.01)
            world.add_collider(wall, translation=(a + b) / 2, rotation=(b - a).angle, **material)
    return room, corners


def fire(world, rng, translation, ccd=True):
    size = rng.uniform(0.02, 0.2)
    shapes = rng.choice(
        [
            [bd.Ball(size)],
            [bd.Cuboid(size, rng.uniform(0.02, 0.2))],
            [bd.Capsule(size, 0.03)],
            [bd.Cuboid(0.4, 0.02)],
            [rng.choice([bd.Ball(0.001), bd.Segment((0, 0), (0.3, 0))])],
            [bd.Polygon(star(rng, 3, size, size))],
            [bd.Polygon(star(rng, 8, size, 2 * size))],
            [bd.Cuboid(0.3, 0.03), bd.Cuboid(0.03, 0.3)],
        ]
    )
    body = world.add_body(
        "dynamic",
        translation=translation,
        rotation=rng.uniform(0, math.tau),
        linvel=bd.Vec2d.from_polar(20 * 100 ** rng.random(), rng.uniform(0, math.tau)),
        angvel=rng.choice([0, 30, 300]) * rng.uniform(-1, 1),
        ccd_enabled=ccd,
    )
    bounce = rng.random()
    for shape in shapes:
        body.add_collider(shape, restitution=bounce)
    body.additional_mass = 0 if body.mass else 0.01
    return body


def add_press(world, rng, corners, shot):
    """A plate that creeps or rushes at the middle of a wall, with the shot lying before it."""
    a, b = rng.choice(list(pairwise(corners)))
    outward = -(b - a).perpendicular().normalized()
    spot = (a + b) / 2 - outward * 0.45
    if is_inside(spot, corners) and world.project_point(spot, exclude=[shot]).distance > 0.44:
        shot.translation, shot.linvel, shot.angvel = spot, (0, 0), 0
        plate = {"rotation": outward.angle + rng.uniform(-0.1, 0.1)}
        plate |= {
            "translation": spot - outward * 0.55,
            "linvel": outward * 30 ** rng.random() * 0.8,
        }
        world.add_body("kinematic_velocity", bd.Cuboid(0.1, 1), **plate)


def add_joint(world, rng, corners, shot):
    """A rope, a hinge or a spring that pulls the shot toward something outside."""
    heading = bd.Vec2d.from_polar(1, rng.uniform(0, math.tau))
    options = {"translation": heading * 8, "linvel": heading * rng.choice([0, 1, 30])}
    puller = world.add_body("kinematic_velocity", **options)
    spec = rng.choice([bd.Rope(rng.uniform(0.5, 9)), bd.Revolute(), bd.Spring(0.5, 1e4, 1)])
    world.add_joint(spec, puller, shot)


def add_bounds(world, rng, corners, shot):
    """Edges that cut through the room. Those that wrap lie within it, or they would be a door."""
    if rng.random() < 0.7:
        world.bounds = bd.Bounds((-rng.uniform(1, 7), -rng.uniform(0.1, 3)), (7, rng.uniform(1, 7)))
    else:
        world.bounds = bd.Bounds((-1, -0.3), (1, 0.3), wrap=True)


def escapes(seed, ccd=True):
    """Whether a shot at 20 to 2,000 m/s gets out within a second, or overflows.

    Some have company. In every other still room, it is also pressed, pulled or bounded. A loose
    room is dynamic, so its shots always have CCD.
    """
    rng = random.Random(seed)
    world = bd.World(rng.choice([(0, 0), (0, -9.81)]))
    room, corners = build_room(world, rng)
    ccd = ccd or room.body_type == "dynamic"
    shots = [fire(world, rng, spot, ccd) for spot in [(0, 0), (0.9, 0)][: rng.choice([1, 1, 1, 2])]]
    if rng.random() < 0.2:
        world.add_body("dynamic", bd.Cuboid(0.3, 0.3), translation=(-0.9, 0))
    if room.body_type == "fixed" and rng.random() < 0.5:
        rng.choice([add_press, add_joint, add_bounds])(world, rng, corners, shots[0])
    for _ in range(60):
        world.step()
        for shot in shots:
            if not (shot.enabled and is_inside(room.world_to_local(shot.center_of_mass), corners)):
                return True
    return False


if __name__ == "__main__":
    seeds = range(*map(int, sys.argv[1:]))
    lost = []
    for seed, ccd in product(seeds, (False, True)):
        if escapes(seed, ccd):
            print("lost", seed, "with CCD" * ccd, flush=True)
            lost.append(seed)
    print(f"{len(lost)} escapes in {len(seeds):,} rooms, each with CCD and without", *lost)
    sys.exit(bool(lost))
