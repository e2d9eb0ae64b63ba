"""Stacks, heaps and landings at the default settings, at several sizes and in pixels."""

import math
import random

import pytest
from builders import DT, SIZES, box, close, floored, play, weightless

import bodies as bd

each_size = pytest.mark.parametrize(("unit", "side"), SIZES)


def ground(unit=1, floor=None, **options):
    world = bd.World((0, -9.81 * unit), length_unit=unit, **options)
    world.add_collider(bd.Cuboid(100 * unit, unit), translation=(0, -unit), **(floor or {}))
    return world


def cube(world, side, x, y, **material):
    body = world.add_body("dynamic", translation=(x * side, y * side))
    body.add_collider(bd.Cuboid(side / 2, side / 2), **material)
    return body


def column(world, side, count):
    rng = random.Random(count)
    return [cube(world, side, rng.uniform(-0.02, 0.02), 0.5 + level) for level in range(count)]


def steps_until_asleep(world, limit):
    for count in range(limit):
        world.step()
        if not world.active_bodies:
            return count
    return math.inf


def furthest(world, body, steps):
    start, ways = body.translation, []
    play(world, steps, lambda _: ways.append(body.translation.get_distance(start)))
    return max(ways)


@each_size
def test_a_pyramid_sleeps_at_once(unit, side):
    world = ground(unit)
    for y in range(14):
        for x in range(14 - y):
            cube(world, side * unit, x + y / 2, y + 0.5)
    assert steps_until_asleep(world, 55) < 55


@pytest.mark.sample(1)
@pytest.mark.parametrize(("rows", "restitution"), [(40, 0.1), (40, 0), (50, 0)])
def test_a_large_pyramid_does_not_wobble(rows, restitution):
    world = ground(floor={"restitution": restitution})
    places = [(x + y / 2, y + 0.5) for y in range(rows) for x in range(rows - y)]
    boxes = world.add_bodies("dynamic", bd.Cuboid(0.5, 0.5), translations=places)
    assert steps_until_asleep(world, 100) < 100
    assert abs(boxes.translations - places).max() < 0.07


@pytest.mark.parametrize(("side", "count", "rise"), [(1, 15, 1), (0.25, 8, 1.05)])
def test_a_column_on_the_first_shape_of_a_world_stops_swaying(side, count, rise):
    world = bd.World()
    world.add_collider(bd.Segment((-9, 0), (9, 0)))
    for level in range(count):
        cube(world, side, 0.01 * (-1) ** level, 0.5 + rise * level, friction=0.3)
    assert steps_until_asleep(world, 150) < 150


@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize("shape", ["ball", "box"])
def test_what_is_dropped_stays_on_a_floor_of_no_width(unit, shape):
    for height in range(2, 13):
        world = bd.World((0, -9.81 * unit), length_unit=unit)
        world.add_collider(bd.Segment((-9 * unit, 0), (9 * unit, 0)))
        size, heights = 0.08 * unit, []
        form = bd.Ball(size) if shape == "ball" else bd.Cuboid(size, size)
        body = world.add_body("dynamic", form, translation=(0, height * unit))
        world.run(2, lambda _, body=body, heights=heights: heights.append(body.translation.y))
        assert min(heights) > size - 0.065 * unit and heights[-1] == close(size, 0.002 * unit)


@pytest.mark.parametrize("how", ["apply_force", "add_force", "apply_forces"])
@pytest.mark.parametrize("speed", [12, 40])
def test_a_sudden_force_sinks_a_box_into_a_thin_wall_no_deeper_than_an_impulse(how, speed):
    world = floored()
    world.add_collider(bd.Cuboid(0.05, 3), translation=(0.35, 0))
    crate = world.add_body("dynamic", bd.Cuboid(0.25, 0.25), translation=(0, 0.25))
    world.run(1)
    pushed = world.group([crate]) if how == "apply_forces" else crate
    getattr(pushed, how)((speed * crate.mass / DT, 0))
    world.step()
    assert 0.05 < crate.translation.x < 0.05 + speed * DT / 4  # the way of one solve in four


@pytest.mark.sample(1)
@pytest.mark.parametrize("seed", range(3))
def test_a_heap_of_bouncy_concave_fruit_comes_to_rest(seed):
    rng, world = random.Random(seed), bd.World()
    world.add_collider(bd.Polyline([(-2, 30), (-2, 0), (2, 0), (2, 30)]), restitution=0.4)
    for i in range(16):
        corners = [bd.heading(k * math.tau / 9) * rng.uniform(0.3, 0.5) for k in range(9)]
        fruit = world.add_body("dynamic", translation=(i % 3 * 1.1 - 1.1, 1 + i // 3 * 1.1))
        fruit.add_collider(bd.Polygon(corners), restitution=0.4)
    assert steps_until_asleep(world, 600) < 600
    assert min(body.translation.y for body in world.bodies) > 0.2


def test_a_perfect_bounce_keeps_its_height_beside_a_stack_that_needs_every_solve():
    world = ground(floor={"restitution": 1}, allow_sleep=False)
    cube(world, 1, 9, 0.5), cube(world, 1, 9, 1.5, density=500)
    for height in (0.7, 1.3, 2.25):
        ball = world.add_body("dynamic", translation=(-height * 3, height))
        ball.add_collider(bd.Ball(0.25), restitution=1)
    world.run(8)
    tops = [0, 0, 0]
    for _ in range(90):
        world.step()
        tops = [
            max(top, ball.translation.y) for top, ball in zip(tops, world.bodies[2:], strict=True)
        ]
    assert tops == close([0.7, 1.3, 2.25], 0.02)


# The margin


@pytest.mark.parametrize("gap", [1e-5, 1e-3, 3e-3])
@pytest.mark.parametrize("shape", [bd.Cuboid(0.5, 0.5), bd.Ball(0.5)])
def test_a_near_miss_is_a_miss(gap, shape):
    world = weightless()
    world.add_collider(bd.Cuboid(1, 1), translation=(0, -1.5 - gap), events=True, restitution=1)
    world.add_collider(bd.Polygon([(0, 0), (1, 1), (-1, 1)]), translation=(0, 0.5 + gap))
    world.add_collider(bd.Ball(1), translation=(2, 1.5 + gap), sensor=True)
    body = world.add_body("dynamic", shape, translation=(-2, 0), linvel=(1.01, 0))
    assert play(world, 300) == []
    assert (body.linvel, body.angvel) == ((1.01, 0), 0)


@pytest.mark.parametrize("speed", [0.06, 0.3, 2])
def test_a_bounce_comes_at_the_surface_and_keeps_its_speed(speed):
    world, reached = weightless(), []
    world.add_collider(bd.Cuboid(1, 1), translation=(1.6, 0), restitution=1)
    body = box(world, 0, 0, linvel=(speed, 0), lock_rotation=True)
    body.colliders[0].restitution = 1
    world.run(2, lambda _: reached.append(body.translation.x))
    assert max(reached) > 0.1 - 1e-6 and body.linvel.x == close(-speed, 1e-6)


@pytest.mark.parametrize("radius", [0.01, 0.3])
def test_a_wheel_rolls_its_own_circumference(radius):
    world = floored()
    wheel = world.add_body("dynamic", bd.Ball(radius), translation=(0, radius), linvel=(1, 0))
    world.run(1)
    assert (wheel.linvel.x, -wheel.angvel * radius) == close((2 / 3, 2 / 3), 1e-9)


# Seams


@pytest.mark.sample(3)
@pytest.mark.parametrize("unit", [1, 50])
@pytest.mark.parametrize("tile", ["colliders", "bodies", "segments", "uneven"])
@pytest.mark.parametrize("drop", [0, 0.13])
def test_nothing_catches_on_separate_colliders_laid_flush(unit, tile, drop):
    rng, world = random.Random(0), bd.World((0, -9.81 * unit), length_unit=unit)
    square = bd.Cuboid(unit / 4, unit / 4)
    for i in range(50):
        place = (i * unit / 2, (-0.25 + rng.uniform(-1e-5, 1e-5) * (tile == "uneven")) * unit)
        if tile == "bodies":
            world.add_body("fixed", translation=place).add_collider(square, friction=0)
        elif tile == "segments":
            world.add_collider(bd.Segment((i * unit / 2, 0), ((i + 1) * unit / 2, 0)), friction=0)
        else:
            world.add_collider(square, translation=place, friction=0)
    for i, shape in enumerate([bd.Cuboid(unit / 5, unit / 5), bd.Ball(unit / 5)] * 3):
        start, linvel = ((1 + i) * unit, (0.2 + drop) * unit), ((1 + 0.77 * i) * unit, 0)
        world.add_body("dynamic", translation=start, linvel=linvel).add_collider(shape, friction=0)
    world.run(3)
    assert [body.linvel.x / unit for body in world.bodies[-6:]] == close(
        [1 + 0.77 * i for i in range(6)], 0.005
    )


WALLS = {
    "tiles": [(bd.Tiles([[1, 1, 1], [1, 1, 0]]), (0, -1))],
    "boxes": [(bd.Cuboid(1, 1), (1, y)) for y in (-1, 1)],
    "polyline": [(bd.Polyline([(1e-4, -2), (0, 0), (1e-4, 2)]), (0, 0))],
    "polygon": [(bd.Polygon([(0, -2), (3, -2), (1, 0), (3, 2), (0, 2), (1e-4, 0)]), (0, 0))],
}


@pytest.mark.parametrize("wall", WALLS)
def test_a_ball_bounces_true_beside_a_seam(wall):
    for k in range(20):
        world = weightless()
        for shape, place in WALLS[wall]:
            world.add_collider(shape, translation=place, restitution=1)
        ball = world.add_body("dynamic", translation=(-1 - 0.011 * k, 0.017 * k - 0.17))
        ball.add_collider(bd.Ball(0.25), restitution=1)
        ball.linvel = (3, 0)
        world.run(0.6)
        assert (*ball.linvel, ball.angvel) == close((-3, 0, 0), 0.01)


@pytest.mark.parametrize("sunk", [0, 0.3])
@pytest.mark.parametrize("height", [0.01, 0.05, 0.4])
def test_a_kerb_on_a_floor_is_no_seam(sunk, height):
    world = floored({"friction": 0})
    kerb = bd.Cuboid(1, (height + sunk) / 2)
    world.add_collider(kerb, translation=(2, (height - sunk) / 2), friction=0)
    crate = box(world, linvel=(0.4, 0), lock_rotation=True)
    crate.colliders[0].friction = 0
    world.run(3)
    assert crate.translation == close((0.5, 0.5), 0.002)


def test_a_floor_that_was_alone_gets_a_seam_from_a_new_neighbour():
    world = bd.World()
    world.add_collider(bd.Cuboid(2, 1), translation=(2, -1), friction=0)
    crate = box(world, 0.3, 0.497, lock_rotation=True)
    crate.colliders[0].friction = 0
    world.step()
    world.add_collider(bd.Cuboid(2, 1), translation=(-2, -1), friction=0)
    for start in range(20):
        crate.translation, crate.linvel = (-0.6 - start * 1e-3, 0.48), (1, 0)
        play(world, 12)
        assert crate.linvel.x == close(1)


@pytest.mark.parametrize("radius", [0.0285, 0.01])
@pytest.mark.parametrize("cut", [10, 45, 75])
def test_small_ccd_balls_cut_at_the_true_angle(radius, cut):
    for k in range(8):
        world = weightless()
        start = (-0.2 - k * 0.0041, 2 * radius * math.sin(math.radians(cut)))
        cue = world.add_body("dynamic", translation=start, linvel=(2, 0), ccd_enabled=True)
        ball = world.add_body("dynamic", ccd_enabled=True)
        for body in (cue, ball):
            body.add_collider(bd.Ball(radius), restitution=1, friction=0)
        play(world, round(0.2 / DT))
        assert ball.linvel.angle_degrees == close(-cut, 1)


# Capsules

LOG = bd.Segment((-1, 0), (1, 0), 0.25)
FLOORS = {
    "cuboid": (bd.Cuboid(9, 1), -1),
    "segment": (bd.Segment((-9, 0), (9, 0)), 0),
    "polyline": (bd.Polyline([(-9, 0), (0.3, 0), (9, 0)]), 0),
    "capsule": (bd.Segment((-9, 0), (9, 0), 0.5), -0.5),
}


@pytest.mark.parametrize("floor", FLOORS)
def test_a_capsule_bears_a_load_on_any_floor(floor):
    world, (shape, y) = bd.World(), FLOORS[floor]
    world.add_collider(shape, translation=(0, y))
    log = world.add_body("dynamic", LOG, translation=(0, 0.3), rotation=0.01)
    cube(world, 1, 0, 1.1, density=10)
    assert steps_until_asleep(world, 90) < 90 and log.translation.y == close(0.25, 0.002)


def test_a_stack_of_capsules_stands():
    world, rng = ground(), random.Random(0)
    for level in range(20):
        top = world.add_body(
            "dynamic", LOG, translation=(rng.uniform(-0.02, 0.02), level / 2 + 0.25)
        )
    assert furthest(world, top, 200) < 0.05 and top.is_sleeping


@pytest.mark.parametrize("offset", [(0.5, 0), (2, 0), (2.3, 0), (0, 0.01)])
@pytest.mark.parametrize("rotation", [0, math.pi / 2])
def test_capsules_that_are_made_inside_each_other_part(offset, rotation):
    world = weightless()
    first = world.add_body("dynamic", LOG)
    world.add_body("dynamic", LOG, translation=offset, rotation=rotation)
    world.run(1)
    thinner = bd.Segment((-1, 0), (1, 0), 0.245)
    assert world.intersect_shape(thinner, first.translation, first.rotation) == [*first.colliders]


@pytest.mark.parametrize("shape", [LOG, bd.Ball(0.25)])
def test_a_capsule_is_hit_end_on(shape):
    world = weightless()
    log = world.add_body("dynamic", LOG)
    other = world.add_body("dynamic", shape, translation=(-3, 0), linvel=(2, 0))
    world.run(1)
    assert log.linvel == close((2 * other.mass / (other.mass + log.mass), 0), 1e-6)


@pytest.mark.parametrize("crowd", [0, 20])
def test_a_small_ball_rolls_true_over_a_large_one_whichever_the_engine_lists_first(crowd):
    """Their margins differ, and mixing them up would change the small one's radius."""
    world = floored({"friction": 9}, allow_sleep=False)
    for x in range(crowd):
        box(world, 9 + 2 * x)
    planet = world.add_body("dynamic", bd.Ball(100), translation=(0, 200), gravity_scale=0)
    pea = world.add_body("dynamic", bd.Ball(0.01), translation=(0, 300.01), angvel=-100)
    planet.linvel, pea.linvel, radii = (400, 0), (401, 0), []  # both are filed anew again and again
    for _ in range(40):
        world.step()
        radii.append((pea.linvel.x - 400) / -pea.angvel)
    assert radii == close([0.01] * 40, 1e-5)


@pytest.mark.parametrize("in_a_group", [False, True])
def test_two_boxes_that_sudden_forces_send_at_each_other_do_not_pass(in_a_group):
    world = weightless()
    pair = world.add_bodies("dynamic", bd.Cuboid(0.1, 0.1), translations=[(-0.3, 0), (0.3, 0)])
    world.step()
    forces = [(side * 20 * pair[0].mass / DT, 0) for side in (1, -1)]
    if in_a_group:
        pair.apply_forces(forces)
    else:
        pair[0].apply_force(forces[0]), pair[1].apply_force(forces[1])
    world.run(0.5)
    assert pair.translations[:, 0].tolist() == close((-0.1, 0.1), 0.002)
