"""Bodies that are made on one spawn point come apart, and stay on their side of every wall."""

import itertools
import math

import pytest
from builders import BOX, box, close, play, weightless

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
