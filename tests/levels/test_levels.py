"""Level geometry: tiles, polygons, polylines, one-way platforms and conveyors."""

import math
import random

import numpy as np
import pytest
from builders import box, close, floored, play, weightless
from shooting_range import is_inside, star

import bodies as bd

SLIDERS = [bd.Cuboid(0.2, 0.2), bd.Ball(0.2), bd.Capsule(0.3, 0.2)]


def slider(world, shape, place, **options):
    body = world.add_body("dynamic", translation=place, lock_rotation=True, **options)
    body.add_collider(shape, friction=0)
    return body


@pytest.mark.parametrize("shape", SLIDERS)
@pytest.mark.parametrize("speed", [0.7, -3.1, 9])
def test_nothing_catches_on_a_wall_of_tiles(shape, speed):
    world = bd.World((-9.81, 0))
    grid = [[y % 2, y % 3, 1] for y in range(120)]  # every row is a piece of its own
    world.add_collider(bd.Tiles(grid, 0.5), translation=(-1.5, -30), friction=0)
    body = slider(world, shape, (0.25, 0), linvel=(0, speed))
    for _ in range(180):
        world.step()
        assert body.linvel.y == close(speed, 1e-6)
    assert body.translation.x == close(0.2, 0.01)


@pytest.mark.parametrize("shape", SLIDERS)
@pytest.mark.parametrize("solid", [False, True])
def test_nothing_catches_on_rolling_ground(shape, solid):
    world = bd.World()
    points = [(x / 2, 0.1 * math.sin(x / 4)) for x in range(-4, 80)]
    ground = bd.Polygon([*points, (40, -3), (-2, -3)]) if solid else bd.Polyline(points)
    world.add_collider(ground, friction=0)
    body = slider(world, shape, (0, 0.55), linvel=(4, 0))
    for _ in range(420):
        world.step()
        assert body.linvel.x > 3.4
    assert 0.05 < body.translation.y < 0.65


def test_a_spike_cannot_slip_down_a_seam():
    world = bd.World((-9.81, 0))
    world.add_collider(bd.Tiles([[0, 1, 1], [1, 1, 1]]), translation=(-3, -1))
    spike = slider(world, bd.Polygon([(0, 0), (1, 0.1), (1, -0.1)]), (0.2, 0))
    play(world, 120)
    assert spike.translation.x == close(0, 0.04)


def test_tiles_are_solid_where_the_grid_says():
    grid = np.random.default_rng(0).random((12, 20)) < 0.6
    world = bd.World()
    world.add_collider(bd.Tiles(grid, 0.5), translation=(3, 4))
    found = [
        [bool(world.intersect_point((3.25 + x / 2, 9.75 - y / 2))) for x in range(20)]
        for y in range(12)
    ]
    assert found == grid.tolist()
    assert bd.Tiles(grid, 0.5) == bd.Tiles(grid.tolist(), 0.5)
    assert bd.Tiles(grid, 0.5).area == close(grid.sum() / 4)
    assert bd.Tiles([[0]]).area == 0


def spiral():
    turns = np.linspace(0, 20, 300)
    arms = [bd.heading(turns) * (turns + width)[:, None] for width in (1, 3)]
    return [bd.Vec2d(*point) / 6 for point in (*arms[0], *arms[1][::-1])]


def comb():
    teeth = [(x / 4 + dx, y) for x in range(12) for dx, y in ((0, 0), (0, 3), (0.1, 3), (0.1, 0))]
    return [bd.Vec2d(*point) for point in [*teeth, (2.85, -1), (0, -1)]]


@pytest.mark.sample(14)
@pytest.mark.parametrize("seed", range(30))
def test_a_polygon_is_the_inside_of_its_outline(seed):
    rng = random.Random(seed)
    special = [spiral, comb, lambda: star(rng, 500, 3, 3)]
    corners = special[seed]() if seed < 3 else star(rng, rng.randint(3, 60), 0.2, 4)
    world = bd.World()
    given = corners[:: rng.choice([1, -1])]
    shape = bd.Polygon(given + given[:1] * rng.randint(0, 1))
    world.add_collider(shape)
    area = sum(corners[i - 1].cross(corner) for i, corner in enumerate(corners)) / 2
    assert shape.area == close(abs(area))
    for _ in range(100):
        point = bd.Vec2d(rng.uniform(-4, 4), rng.uniform(-4, 4))
        assert bool(world.intersect_point(point)) == is_inside(point, corners)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([(0, 0), (1, 1), (1, 0), (0, 1)], "cross"),
        ([bd.heading(i * 2 * math.tau / 5) for i in range(5)], "cross"),
        ([(0, 0), (1, 1), (3, 3), (3, 0), (1.5, 1.5), (0, 3), (-1, 1)], "cross"),
        ([(0, 0), (1, 0), (2, 0)], "one line"),
        ([(0, 0), (1, 0), (0, 0)], "3 different"),
    ],
)
def test_a_bad_outline_is_refused(points, cause):
    with pytest.raises(ValueError, match=cause):
        bd.Polygon(points)


def test_a_ball_rests_inside_a_concave_dynamic_cup():
    world = floored()
    outline = [(-1, 0), (1, 0), (1, 1), (0.8, 1), (0.8, 0.2), (-0.8, 0.2), (-0.8, 1), (-1, 1)]
    world.add_body("dynamic", bd.Polygon(outline))
    ball = world.add_body("dynamic", bd.Ball(0.2), translation=(0.1, 1))
    play(world, 120)
    assert ball.is_sleeping and ball.translation.y == close(0.4, 0.015)


@pytest.mark.parametrize("ccd", [False, True])
@pytest.mark.parametrize(
    "ledge", [bd.Cuboid(2, 0.1), bd.Polyline([(-2, 0.1), (0, 0.1), (2, 0.11)])]
)
def test_a_one_way_platform_holds_only_what_got_all_the_way_through(ccd, ledge):
    for speed, rest in ((5.7, 0.5), (8, 2.6), (14, 2.6)):
        world = floored()
        world.add_collider(ledge, translation=(0, 2), one_way=(0, 1))
        jumper = box(world, linvel=(0, speed), ccd_enabled=ccd)
        play(world, 300)
        assert jumper.translation.y == close(rest, 0.02)


def test_one_way_is_local_and_lets_bodies_in_from_the_side():
    world = weightless()
    world.add_collider(bd.Cuboid(2, 0.1), rotation=-math.pi / 2, one_way=(0, 1))
    with_it, against = box(world, -3, 1, linvel=(3, 0)), box(world, 3, -1, linvel=(-3, 0))
    play(world, 120)
    assert (with_it.translation.x, against.translation.x) == close((3, 0.6), 0.01)
    sideways = box(world, 0.2, 4, linvel=(0, -2))
    play(world, 90)
    assert sideways.translation == close((0.2, 1))


def test_reversing_one_way_drops_a_sleeper():
    world = floored()
    ledge = world.add_collider(bd.Cuboid(2, 0.1), translation=(0, 2), one_way=(0, 1))
    crate = box(world, 0, 2.6)
    play(world, 5)
    ledge.one_way = (0, -1)
    play(world, 120)
    assert crate.translation.y == close(0.5, 0.01)


@pytest.mark.parametrize("speed", [0.001, -0.04, 2])
def test_a_conveyor_wakes_its_load_and_carries_it_however_slowly(speed):
    world = floored()
    lower, upper = box(world), box(world, 0, 1.5)
    play(world, 120)
    assert upper.is_sleeping
    world.colliders[0].surface_velocity = (speed / 2, 0)
    play(world, 120)
    world.colliders[0].surface_velocity = (speed, 0)
    play(world, 300)
    assert (lower.linvel.x, upper.linvel.x) == close((speed, speed), 1e-4)
    world.colliders[0].surface_velocity = (0, 0)
    play(world, 240)
    assert upper.is_sleeping


@pytest.mark.parametrize("shape", [bd.Ball(0.25), bd.Capsule(0.1, 0.25), bd.Cuboid(0.25, 0.25)])
@pytest.mark.parametrize("height", [-0.3, 0.05, 0.1])
def test_a_one_way_platform_lets_anything_in_from_the_side(shape, height):
    world = bd.World((0, 0))
    world.add_collider(bd.Cuboid(1, 0.5), translation=(0, -0.5), one_way=(0, 1))
    body = world.add_body("dynamic", shape, translation=(-1.75, height), linvel=(5, 0))
    world.run(1)
    assert tuple(body.translation) == close((3.25, height))


def test_a_body_that_slept_halfway_through_a_one_way_platform_wakes_where_it_was():
    world = floored()
    world.add_collider(bd.Cuboid(2, 0.05), translation=(0, 0.35), one_way=(0, 1))
    crate = box(world, -3, lock_rotation=True)
    world.run(1.5, lambda _: setattr(crate, "linvel", (2, 0)))
    world.run(2)
    assert crate.is_sleeping
    crate.wake_up()
    world.run(1)
    assert crate.translation.y == close(0.5, 0.005)


def test_too_noisy_tiles_are_refused():
    with pytest.raises(ValueError, match="1,000,000"):
        bd.World().add_collider(bd.Tiles(np.random.default_rng(0).random((4000, 4000)) < 0.5, 1))
