"""The character controller."""

import math
import random

import pytest
from builders import DT, box, close, floored, play
from shooting_range import star

import bodies as bd

GAP = 0.01
# Each is 1 m tall and 0.6 m or 1 m wide.
SHAPES = {"capsule": bd.Capsule(0.2, 0.3), "box": bd.Cuboid(0.3, 0.5), "ball": bd.Ball(0.5)}
STANDING = 0.5 + GAP


@pytest.fixture(params=SHAPES)
def shape(request):
    return SHAPES[request.param]


def half_width(shape):
    return shape.radius or shape.hx


def spawn(world, shape, x=0, y=STANDING, **options):
    body = world.add_body("kinematic_position", shape, translation=(x, y))
    return bd.CharacterController(body, **{"step_height": 0.3, "snap_to_ground": 0.2} | options)


def walk(hero, world, count, stride, fall=0.02, drive=None):
    moves = []
    for _ in range(count):
        if drive:
            drive()
        moves.append(hero.move((stride, -fall)))
        world.step()
    return moves


def is_inside_something(hero, world):
    body = hero.body
    found = world.intersect_shape(body.colliders[0].shape, body.translation, exclude=body)
    return any(collider.one_way is None for collider in found)


def ramp(degrees):
    world = floored()
    top = 20 * math.tan(math.radians(degrees))
    world.add_collider(bd.Polygon([(2, 0), (22, 0), (22, top)]))
    return world


def test_a_move_sets_the_target_and_says_what_happened(shape):
    world = floored()
    wall = world.add_collider(bd.Cuboid(0.5, 5), translation=(2.5, 0))
    hero = spawn(world, shape)
    move = hero.move((5, -1))
    assert hero.body.translation == (0, STANDING)
    assert move.translation == close((2 - half_width(shape) - GAP, 0), 1e-6)
    assert (move.grounded, move.ground, move.crushed) == (True, world.colliders[0], False)
    assert [hit.collider for hit in move.hits] == [wall, move.ground]
    assert (move.hits[0].point.x, *move.hits[0].normal) == close((2, -1, 0), 1e-6)
    world.step()
    assert hero.body.translation == close(move.translation + (0, STANDING))


def test_it_slides_along_walls_and_ceilings(shape):
    world = floored()
    world.add_collider(bd.Cuboid(0.5, 50), translation=(2.5, 0))
    world.add_collider(bd.Cuboid(50, 0.5), translation=(0, 4.5))
    hero = spawn(world, shape, 2 - half_width(shape) - GAP)
    assert hero.move((1, 1)).translation == close((0, 1), 1e-6)
    assert hero.move((-2, 9)).translation == close((-2, 4 - 2 * STANDING), 1e-6)


@pytest.mark.parametrize("degrees", [10, 30, 45])
def test_it_climbs_gentle_slopes_at_full_speed_and_stands_still_on_them(shape, degrees):
    world = ramp(degrees)
    hero = spawn(world, shape)
    moves = walk(hero, world, 100, 0.05)
    assert all(move.grounded for move in moves)
    assert (moves[-1].translation.length, moves[-1].translation.angle_degrees) == close(
        (0.05, degrees), 1e-4
    )
    assert max(move.translation.length for move in walk(hero, world, 30, 0, fall=0.2)) < 1e-6


@pytest.mark.sample(3)
@pytest.mark.parametrize("degrees", [46, 60, 80])
def test_it_cannot_climb_steep_slopes_and_slides_off_them(shape, degrees):
    world = ramp(degrees)
    hero = spawn(world, shape)
    walk(hero, world, 100, 0.05)
    assert hero.body.translation.y == close(STANDING, 1e-4)
    hero.body.translation = (3, 9)
    walk(hero, world, 200, 0, fall=0.2)
    assert hero.body.translation.y == close(STANDING, 1e-4)


@pytest.mark.sample(5)
@pytest.mark.parametrize("stride", [0.004, 0.05, 0.7])
@pytest.mark.parametrize(("height", "climbs"), [(0.1, True), (0.3, True), (0.32, False)])
def test_it_takes_steps_up_to_step_height(shape, height, climbs, stride):
    world = floored()
    world.add_collider(bd.Cuboid(10, height / 2), translation=(10.6, height / 2))
    hero = spawn(world, shape)
    moves = walk(hero, world, round(1.4 / stride), stride)
    assert all(move.grounded for move in moves)
    assert hero.body.translation.y == close(STANDING + height * climbs, 1e-3)


def test_it_climbs_and_descends_stairs_on_the_ground(shape):
    world = floored()
    stairs = [[x // 2 >= 9 - y for x in range(60)] for y in range(10)]
    world.add_collider(bd.Tiles(stairs, 0.18), translation=(1, 0))
    hero = spawn(world, shape)
    assert all(move.grounded for move in walk(hero, world, 120, 0.05))
    assert hero.body.translation.y == close(1.8 + STANDING, 1e-3)
    assert all(move.grounded for move in walk(hero, world, 130, -0.05))
    assert hero.body.translation.y == close(STANDING, 1e-3)


def test_it_stays_grounded_downhill_only_with_snapping(shape):
    for snap in (0, 0.2):
        world = ramp(35)
        hero = spawn(world, shape, 15, 12, snap_to_ground=snap)
        walk(hero, world, 1, 0, fall=9)
        assert all(move.grounded for move in walk(hero, world, 60, -0.15)) == bool(snap)


def test_a_jump_leaves_the_ground(shape):
    world = floored()
    move = spawn(world, shape).move((0.05, 0.01))
    assert (move.grounded, move.translation) == (False, close((0.05, 0.01)))


def test_it_keeps_full_speed_over_separate_boxes(shape):
    world = bd.World()
    for x in range(-2, 100):
        world.add_collider(bd.Cuboid(0.25, 0.25), translation=(x / 2, -0.25))
    for move in walk(spawn(world, shape, step_height=0), world, 300, 0.13):
        assert (move.grounded, move.translation) == (True, close((0.13, 0), 1e-6))


@pytest.mark.sample(10)
@pytest.mark.parametrize("body_type", ["kinematic_position", "kinematic_velocity"])
@pytest.mark.parametrize("velocity", [(0, 8), (0, -8), (6, 0), (-3, 2)])
def test_it_rides_platforms_without_lag(shape, body_type, velocity):
    world = bd.World()
    deck = world.add_body(body_type, bd.Cuboid(2, 0.25), translation=(0, -0.25))
    hero = spawn(world, shape, snap_to_ground=0)
    play(world, 30)

    def drive():
        if body_type == "kinematic_velocity":
            deck.linvel = velocity
        else:
            deck.set_next_kinematic_translation(deck.translation + bd.Vec2d(*velocity) * DT)

    for _ in range(40):
        (move,) = walk(hero, world, 1, 0, drive=drive)
        assert (move.grounded, move.crushed) == (True, False)
        assert hero.body.translation - deck.translation == close((0, 0.25 + STANDING), 1e-6)


def test_it_rides_a_turning_platform(shape):
    world = bd.World()
    deck = world.add_body("kinematic_velocity", bd.Cuboid(4, 0.25), angvel=0.5)
    hero = spawn(world, shape, 3, 0.25 + STANDING)
    assert all(move.grounded for move in walk(hero, world, 60, 0))
    feet = deck.world_to_local(hero.body.translation - (0, 0.5))
    assert feet.x == close(3, 0.08)


@pytest.mark.parametrize("velocity", [(0, 2), (0, -2), (1, 0)])
def test_it_rides_a_dynamic_platform_without_holding_it_back(shape, velocity):
    world = bd.World()
    deck = world.add_body("dynamic", bd.Cuboid(2, 0.25), translation=(0, -0.25), gravity_scale=0)
    deck.linvel, hero = velocity, spawn(world, shape)
    assert all(move.grounded for move in walk(hero, world, 60, 0))
    assert deck.linvel == velocity
    assert hero.body.translation == close(bd.Vec2d(*velocity) + (0, STANDING), 0.04)


def test_it_rides_a_conveyor(shape):
    world = floored({"surface_velocity": (1.5, 0)})
    hero = spawn(world, shape)
    walk(hero, world, 60, 0)
    assert hero.body.translation == close((1.5, STANDING), 1e-6)


@pytest.mark.parametrize("speed", [1, 100])
def test_a_moving_wall_pushes_it_and_then_crushes_it(shape, speed):
    world = floored()
    wall = world.add_body(
        "kinematic_velocity", bd.Cuboid(0.05, 2), translation=(-1, 2), linvel=(speed, 0)
    )
    world.add_collider(bd.Cuboid(0.01, 5), translation=(4.01, 0))
    hero, width = spawn(world, shape), half_width(shape)
    while not hero.move((0, -0.02)).crushed:
        world.step()
        assert hero.body.translation.x - width > wall.translation.x + 0.05
        assert not is_inside_something(hero, world)
    world.step()
    assert wall.translation.x > 4 - 2 * width - 0.08
    assert 3.9 < hero.body.translation.x + width < 4


def test_a_lift_crushes_it_against_a_ceiling(shape):
    world = bd.World()
    world.add_body("kinematic_velocity", bd.Cuboid(2, 0.25), translation=(0, -0.25), linvel=(0, 1))
    world.add_collider(bd.Cuboid(5, 0.5), translation=(0, 2.5))
    crushed = [move.crushed for move in walk(spawn(world, shape), world, 66, 0)]
    assert not any(crushed[:58]) and all(crushed[61:])


@pytest.mark.parametrize("start", [(0.1, 0.4), (0.3, -2.2), (2.6, 0.4)])
def test_it_gets_out_of_an_overlap(shape, start):
    world = bd.World()
    grid = [[x == 8 for x in range(12)]] + [[x != y for x in range(12)] for y in range(5)]
    world.add_collider(bd.Tiles(grid), translation=(-5, -5))
    hero = spawn(world, shape, *start)
    walk(hero, world, 1, 0)
    assert not is_inside_something(hero, world)
    assert hero.body.translation.get_distance(start) < 3


def test_it_pushes_dynamic_bodies_only_with_a_push_mass(shape):
    for mass, least, most in ((0, 2, 2.001), (70, 5.5, 7)):
        world = floored()
        crate, hero = box(world, 2), spawn(world, shape, push_mass=mass)
        walk(hero, world, 120, 0.05)
        assert least - 1e-3 <= crate.translation.x <= most
        assert not is_inside_something(hero, world)


def test_it_passes_sensors_and_masked_colliders(shape):
    world = floored()
    coin = world.add_collider(bd.Ball(0.3), translation=(2, 0.5), sensor=True)
    world.add_collider(bd.Cuboid(0.2, 2), translation=(4, 2), groups=2)
    hero, events = spawn(world, shape), []
    hero.body.colliders[0].mask = ~2
    for _ in range(60):
        walk(hero, world, 1, 0.1)
        events += [(event.other(hero.body), event.started) for event in world.events]
    assert hero.body.translation.x == close(6, 1e-6)
    assert events == [(coin, True), (coin, False)]


def test_it_jumps_through_a_one_way_platform_and_lands_on_it(shape):
    world = floored()
    ledge = world.add_collider(bd.Cuboid(2, 0.1), translation=(0, 1.4), one_way=(0, 1))
    hero = spawn(world, shape)
    walk(hero, world, 10, 0, fall=-0.1)
    assert walk(hero, world, 30, 0, fall=0.1)[-1].ground is world.colliders[0]
    walk(hero, world, 20, 0, fall=-0.1)
    assert walk(hero, world, 30, 0, fall=0.1)[-1].ground is ledge


def test_without_an_up_it_slides_along_any_wall(shape):
    world = bd.World()
    world.add_collider(bd.Cuboid(20, 0.1), translation=(3, 0), rotation=math.radians(70))
    hero = spawn(world, shape, up=None)
    move = walk(hero, world, 60, 0.1, fall=0)[-1]
    assert move.translation.angle_degrees == close(70, 1e-3)
    assert not move.grounded


def test_up_can_be_any_direction(shape):
    world = bd.World()
    world.add_collider(bd.Cuboid(50, 1), translation=(0, 1))
    hero = spawn(world, shape, y=-2, up=(0, -1))
    assert walk(hero, world, 30, 0.1, fall=-0.1)[-1].grounded
    assert hero.body.translation == close((3, -STANDING), 1e-6)


def random_level(rng):
    world = bd.World()
    world.add_collider(bd.Polyline(star(rng, 9, 9, 12), closed=True))
    grid = [[rng.random() < 0.3 for _ in range(8)] for _ in range(4)]
    world.add_collider(bd.Tiles(grid, rng.uniform(0.3, 1.2)), translation=(-4, -7))
    for _ in range(14):
        solid = rng.choice(
            [
                bd.Ball(rng.uniform(0.1, 1)),
                bd.Cuboid(rng.uniform(0.01, 2), rng.uniform(0.01, 0.5)),
                bd.Segment((-1, 0), (1, 0)),
                bd.Polygon(star(rng, 7, 0.3, 1.5)),
            ]
        )
        place = bd.Vec2d.from_polar(rng.uniform(3, 8), rng.uniform(0, math.tau))
        world.add_collider(solid, translation=place, rotation=rng.choice([0, rng.uniform(0, 7)]))
    return world


@pytest.mark.sample(2)
@pytest.mark.parametrize("seed", range(12))
def test_a_random_walk_never_ends_inside_anything(shape, seed):
    rng = random.Random(seed)
    world = random_level(rng)
    hero = spawn(world, shape, max_slope=rng.uniform(0, 1.5), step_height=rng.uniform(0, 0.6))
    for _ in range(60):
        wish = bd.Vec2d.from_polar(0.01 * 5000 ** rng.random(), rng.uniform(0, math.tau))
        for _ in range(4):
            assert not hero.move(wish).crushed
            world.step()
            assert not is_inside_something(hero, world)
            assert hero.body.translation.length < 12


def test_it_needs_a_position_based_body():
    with pytest.raises(ValueError, match="kinematic_position"):
        bd.CharacterController(box(bd.World()))


@pytest.mark.parametrize("roof", [bd.Cuboid(5, 0.2), bd.Segment((-5, -0.2), (5, -0.2))])
def test_one_that_grows_under_a_low_roof_is_crushed_but_stays_under_it(roof):
    world = floored()
    world.add_collider(roof, translation=(0, 0.6))
    body = world.add_body("kinematic_position", bd.Ball(0.15), translation=(0, 0.17))
    controller = bd.CharacterController(body)
    body.colliders[0].shape = bd.Capsule(0.15, 0.15)
    for _ in range(5):
        assert controller.move((0, -0.005)).crushed
        world.step()
    assert 0 < body.translation.y < 0.4


def test_a_capsule_walks_into_a_one_way_platform_from_the_side():
    world = floored()
    world.add_collider(bd.Cuboid(1, 0.05), translation=(0, 0.15), one_way=(0, 1))
    body = world.add_body("kinematic_position", bd.Capsule(0.3, 0.3), translation=(-2, 0.61))
    controller = bd.CharacterController(body, step_height=0)
    for _ in range(40):
        controller.move((0.05, -0.005))
        world.step()
    assert tuple(body.translation) == close((0, 0.61), 0.02)
