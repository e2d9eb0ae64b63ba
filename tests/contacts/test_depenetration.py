"""Bodies that are made in each other or crushed come apart, and stay on their side of a wall."""

import itertools
import math

import pytest
from builders import BOX, DT, box, close, play, weightless

import bodies as bd

SHAPES = {
    "box": lambda size: bd.Cuboid(size / 2, size / 2),
    "ball": lambda size: bd.Ball(size / 2),
    "capsule": lambda size: bd.Segment((-size / 2, 0), (size / 2, 0), size / 4),
}
WIDTHS = {"box": 1, "ball": 1, "capsule": 0.5}  # the least distance of two centres, in sizes


def closest(bodies):
    pairs = itertools.combinations([body.translation for body in bodies], 2)
    return min(math.dist(*pair) for pair in pairs)


@pytest.mark.parametrize(("first", "second"), list(itertools.product(SHAPES, repeat=2)))
@pytest.mark.parametrize("body_type", ["dynamic", "fixed"])
@pytest.mark.parametrize("rotation", [0, math.pi / 2])
def test_two_shapes_with_one_centre_part_and_gain_no_speed(first, second, body_type, rotation):
    world = weightless()
    one = world.add_body("dynamic", SHAPES[first](1), translation=(2, 3), rotation=rotation)
    two = world.add_body(body_type, SHAPES[second](1), translation=(2, 3))
    world.run(1)
    assert closest([one, two]) > (WIDTHS[first] + WIDTHS[second]) / 2 - 0.01
    assert one.linvel == close((0, 0))


def test_they_part_about_their_centre_of_mass():
    world = weightless()
    one, two = box(world, 0, 0), box(world, 0, 0)
    world.run(1)
    assert closest([one, two]) > 0.99
    assert one.translation == close(-two.translation)


def test_bodies_that_ignored_each_other_part_when_they_stop():
    world = weightless()
    one, two = box(world), box(world)
    world.ignore_collisions([one, two])
    world.run(1)
    assert closest([one, two]) == 0
    world.ignore_collisions([one, two], False)
    world.run(1)
    assert closest([one, two]) > 0.99


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(("count", "unit", "size"), [(8, 1, 1), (40, 1, 0.2), (20, 100, 100)])
def test_a_heap_on_one_point_spreads_out_above_a_floor_of_no_thickness(name, count, unit, size):
    world = bd.World((0, -9.81 * unit), length_unit=unit)
    world.add_collider(bd.Segment((-200 * size, 0), (200 * size, 0)))
    shape = SHAPES[name](size)
    heap = [world.add_body("dynamic", shape, translation=(0, 0.6 * size)) for _ in range(count)]
    world.run(3)
    assert min(body.translation.y for body in heap) > 0.45 * WIDTHS[name] * size
    assert closest(heap) > 0.9 * WIDTHS[name] * size


def room(world, half):
    corners = [(-half, -half), (half, -half), (half, half), (-half, half)]
    world.add_collider(bd.Polyline(corners, closed=True))


@pytest.mark.parametrize("name", SHAPES)
def test_a_heap_on_one_point_stays_in_its_room(name):
    world = weightless()
    room(world, 4)
    heap = [world.add_body("dynamic", SHAPES[name](1)) for _ in range(30)]
    world.run(3)
    assert max(abs(value) for body in heap for value in body.translation) < 4
    assert closest(heap) > 0.9 * WIDTHS[name]


def test_a_heap_that_has_no_room_to_part_stays_in_and_sleeps():
    world = weightless()
    room(world, 2)
    heap = [world.add_body("dynamic", bd.Ball(0.5)) for _ in range(30)]
    world.run(3)
    assert max(abs(value) for body in heap for value in body.translation) < 2
    assert all(body.is_sleeping for body in heap)


def test_a_heap_parts_in_the_same_way_after_a_rewind():
    world = weightless()
    heap = [world.add_body("dynamic", BOX) for _ in range(10)]
    mark, ends = world.checkpoint(), []
    for _ in range(2):
        play(world, 20)
        ends.append([body.translation for body in heap])
        world.rewind(mark)
    assert ends[0] == ends[1]
    assert len(set(ends[0])) == 10


def wire_floor():
    world = bd.World()
    world.add_collider(bd.Segment((-50, 0), (50, 0)))
    return world


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("floor", ["fixed", "kinematic_velocity"])
@pytest.mark.parametrize("speed", [0.3, 3])
def test_a_door_crushes_bodies_but_not_through_the_floor(name, floor, speed):
    world = bd.World()
    world.add_body(floor, bd.Segment((-50, 0), (50, 0)))
    crushed = [world.add_body("dynamic", SHAPES[name](1), translation=(x, 0.5)) for x in (-2, 0, 2)]
    world.run(1)
    door = world.add_body("kinematic_velocity", bd.Cuboid(5, 1), translation=(0, 2.1))
    for way in (-1, 1):
        door.linvel = 0, way * speed
        for _ in range(round(1 / speed / DT)):
            world.step()
            assert all(body.translation.y > 0.45 * WIDTHS[name] for body in crushed)
    world.run(1)
    assert [body.translation.y for body in crushed] == close([WIDTHS[name] / 2] * 3, 0.005)
    assert [body.translation.x for body in crushed] == close([-2, 0, 2], 0.15)


@pytest.mark.parametrize("name", SHAPES)
def test_a_door_that_stops_on_a_body_leaves_it_on_the_floor(name):
    world = wire_floor()
    crushed = [world.add_body("dynamic", SHAPES[name](1), translation=(x, 0.5)) for x in (-2, 0, 2)]
    door = world.add_body("kinematic_velocity", bd.Cuboid(5, 1), translation=(0, 2.1))
    door.linvel = 0, -1
    world.run(1)
    door.linvel = 0, 0
    world.run(2)
    assert [body.translation.y for body in crushed] == close([WIDTHS[name] / 2] * 3, 0.02)


def test_a_block_made_in_sand_pushes_no_grain_through_the_floor():
    world = wire_floor()
    for x in (-3, 3):
        world.add_collider(bd.Segment((x, 0), (x, 9)))
    places = [
        (0.21 * i - 2.8 + 0.03 * (j % 2), 0.1 + 0.21 * j) for i in range(27) for j in range(10)
    ]
    sand = [world.add_body("dynamic", bd.Ball(0.1), translation=place) for place in places]
    world.run(1)
    world.add_body("dynamic", translation=(0, 1)).add_collider(bd.Cuboid(1, 1), density=5)
    world.run(0.5)
    assert min(grain.translation.y for grain in sand) > 0.05


def test_a_fountain_of_bouncy_balls_presses_none_through_the_floor():
    world, balls = wire_floor(), []
    for _ in range(100):
        balls.append(world.add_body("dynamic", translation=(0, 3)))
        balls[-1].add_collider(bd.Ball(0.2), restitution=0.8, restitution_combine="max")
        world.step()
    assert min(ball.translation.y for ball in balls) > 0.1
