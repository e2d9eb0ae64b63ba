"""At the default settings, no dynamic body passes a fixed or kinematic collider, by any route."""

import copy
import itertools
import math
import pickle

import numpy as np
import pytest
from builders import DT, box, close, floored, gap, play, sized, weightless
from shooting_range import escapes

import bodies as bd

SHOTS = {
    "ball": bd.Ball(0.02),
    "box": bd.Cuboid(0.05, 0.05),
    "plank": bd.Cuboid(0.4, 0.02),
    "wire": bd.Segment((-0.2, 0), (0.2, 0)),
    "star": bd.Polygon([bd.heading(k * math.pi / 5) * (0.1 + k % 2 / 10) for k in range(10)]),
}
WALLS = {
    "line": bd.Segment((0, -900), (0, 900)),
    "slab": bd.Cuboid(0.05, 900),
    "tiles": bd.Polyline([(0, y) for y in range(-900, 901, 3)]),
}


@pytest.mark.parametrize("first", range(0, sized(10, 300), 10))
def test_no_random_shot_leaves_a_random_room(first):
    assert [seed for seed in range(first, first + 10) if escapes(seed, ccd=False)] == []


@pytest.mark.sample(16)
@pytest.mark.parametrize("count", [2, 30])
@pytest.mark.parametrize("speed", [15, 2000])
@pytest.mark.parametrize("wall_speed", [None, 0, -3])
@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("shot", SHOTS)
def test_what_is_thrown_stops_at_a_wall(shot, wall, wall_speed, speed, count):
    world = weightless()
    kind = "fixed" if wall_speed is None else "kinematic_velocity"
    target = world.add_body(kind, WALLS[wall], translation=(3, 0), linvel=(wall_speed or 0, 0))
    places = [(-0.041 * i, 3 * i) for i in range(count)]
    motion = {"linvel": (speed, 0), "angvel": 5, "additional_mass": 0.01}
    shots = world.add_bodies("dynamic", SHOTS[shot], translations=places, **motion)
    world.run(0.4)
    assert shots.translations[:, 0].max() < target.translation.x


@pytest.mark.parametrize("count", [1, 40])
def test_small_balls_that_are_dropped_come_to_rest_on_a_line(count):
    world = bd.World()
    world.add_collider(bd.Segment((-1, 0), (50, 0)))
    places = [(i, 3 + i / 7) for i in range(count)]
    balls = world.add_bodies("dynamic", bd.Ball(0.02), translations=places)
    world.run(2.5)
    assert balls.translations[:, 1] == close([0.02] * count, 0.0011)
    assert all(ball.is_sleeping for ball in balls)


@pytest.mark.parametrize("count", [1, 30])
def test_a_thin_arm_of_a_thick_body_stops_at_a_peg(count):
    world = weightless()
    head = [(0, 0.01), (0, 0.3), (-0.6, 0.3), (-0.6, -0.3), (0, -0.3), (0, -0.01)]
    mallet = bd.Polygon([*head, (1, -0.01), (1, 0.01)])
    places = [(3 * i, 1 + i / 50) for i in range(count)]
    mallets = world.add_bodies("dynamic", mallet, translations=places, lock_rotation=True)
    mallets.linvels = (0, -50)
    for x, _ in places:
        world.add_collider(bd.Ball(0.005), translation=(x + 0.7, 0))
    world.run(0.2)
    assert mallets.translations[:, 1] == close([0.015] * count, 0.003)


@pytest.mark.parametrize("asleep", [False, True])
@pytest.mark.parametrize("count", [1, 30])
def test_a_fast_wall_takes_resting_bodies_along(asleep, count):
    world = weightless()
    balls = world.add_bodies("dynamic", bd.Ball(0.1), translations=[(0, y) for y in range(count)])
    play(world, 60 if asleep else 2)
    assert balls[0].is_sleeping == asleep
    wall = world.add_body("kinematic_velocity", WALLS["line"], translation=(-7, 0), linvel=(150, 0))
    play(world, 10)
    assert balls.translations[:, 0].min() > wall.translation.x
    assert balls.linvels[:, 0] == close([150] * count, 1e-6)


@pytest.mark.parametrize("count", [1, 30])
def test_only_what_is_solid_to_it_stops_it(count):
    world, wall = weightless(), WALLS["slab"]
    world.add_collider(wall, translation=(3, 0), sensor=True)
    world.add_collider(wall, translation=(6, 0), mask=2)
    world.add_collider(wall, translation=(9, 0), one_way=(1, 0))
    friend = world.add_body("fixed", wall, translation=(12, 0))
    world.add_collider(wall, translation=(15, 0), one_way=(-1, 0))
    balls = world.add_bodies("dynamic", translations=[(0, y) for y in range(count)])
    balls.add_collider(bd.Ball(0.05), groups=1)
    balls.linvels = (170, 0)
    world.ignore_collisions([*balls, friend])
    world.run(0.3)
    assert balls.translations[:, 0] == close([14.9] * count, 0.002)


@pytest.mark.parametrize("ccd", [False, True])
def test_a_loose_plate_stops_only_a_shot_with_ccd(ccd):
    world = weightless()
    plate = world.add_body("dynamic", bd.Cuboid(0.025, 1), translation=(5, 0), mass=100)
    shot = world.add_body("dynamic", bd.Ball(0.05), linvel=(200, 0), ccd_enabled=ccd)
    world.run(0.2)
    assert (shot.translation.x < plate.translation.x) == ccd


@pytest.mark.parametrize("count", [1, 30])
def test_a_fast_slide_over_seams_is_not_held_back(count):
    world = bd.World()
    for x in range(3 * count + 95):
        world.add_collider(bd.Cuboid(0.5, 0.5), translation=(x, -0.5), friction=0)
    pucks = world.add_bodies("dynamic", translations=[(3 * i, 0.2) for i in range(count)])
    pucks.add_collider(bd.Cuboid(0.2, 0.2), friction=0)
    world.run(0.3)
    pucks.linvels = (90, 0)
    world.run(1)
    assert pucks.translations[:, 0] == close([3 * i + 90 for i in range(count)], 0.01)


def test_a_line_on_a_body_that_becomes_dynamic_is_stopped_too():
    world = bd.World()
    world.add_collider(bd.Segment((-5, 0), (5, 0)))
    wire = world.add_body("fixed", SHOTS["wire"], translation=(0, 2), additional_mass=1)
    wire.body_type = "dynamic"
    world.run(2)
    assert 0 < wire.translation.y < 0.002


@pytest.mark.parametrize("wrap", [False, True])
def test_bounds_take_nothing_past_a_wall(wrap):
    world = bd.World((0, 0), bounds=bd.Bounds((-10, 0), (10, 10), wrap))
    world.add_collider(bd.Segment((-9.5, 0), (-9.5, 10)))
    start, linvel = ((9.9, 5), (200, 0)) if wrap else ((-9.9, 0.1), (200, -200))
    ball = world.add_body("dynamic", bd.Ball(0.1), translation=start, linvel=linvel)
    world.run(0.1)
    assert ball.translation.x == close(-9.6, 0.01)


# Slow routes


@pytest.mark.parametrize("spec", [None, bd.Revolute(), bd.Weld()])
@pytest.mark.parametrize("resistance", [0, 0.05])
def test_a_door_crushes_nothing_through_the_floor(spec, resistance):
    world = bd.World()
    world.add_collider(bd.Segment((-50, 0), (50, 0)))
    pair = world.add_bodies("dynamic", translations=[(0, 0.2), (0.5, 0.2)])
    pair.add_collider(bd.Cuboid(0.19, 0.15, radius=0.05), rolling_resistance=resistance)
    if spec:
        world.add_joint(spec, *pair, at=(0.25, 0.2))
    door = world.add_body("kinematic_velocity", bd.Cuboid(20, 1), translation=(0, 1.5))
    for speed, seconds in ((-1, 1), (0, 0.5), (2, 1)):
        door.linvel = (0, speed)
        for _ in range(round(seconds / DT)):
            world.step()
            assert pair.translations[:, 1].min() > 0.12


@pytest.mark.parametrize("resistance", [1e-9, 0.05])
def test_balls_that_resist_rolling_and_are_made_on_one_point_stay_in_their_room(resistance):
    world = bd.World()
    world.add_collider(bd.Polyline([(-1, -1), (1, -1), (1, 1), (-1, 1)], closed=True))
    balls = world.add_bodies("dynamic", translations=[(0.8, -0.8)] * 50)
    balls.add_collider(bd.Ball(0.1), rolling_resistance=resistance)
    world.run(1)
    assert np.abs(balls.translations).max() < 1


@pytest.mark.parametrize("force", [1000, math.inf])
@pytest.mark.parametrize("spec", [bd.Rope(3), bd.Rod(3)])
def test_a_winch_hauls_its_load_no_further_than_a_slab(spec, force):
    world = bd.World()
    world.add_collider(bd.Cuboid(2, 0.1), translation=(0, 3))
    load = world.add_body("dynamic", bd.Cuboid(0.2, 0.2), translation=(0, 2))
    world.add_joint(spec, world.add_body("fixed", translation=(0, 5)), load).set_motor(-2, force)
    world.run(3)
    assert load.translation.y == close(2.7, 0.03)


@pytest.mark.parametrize("target", ["fixed", "dynamic"])
def test_a_sudden_force_does_the_same_in_every_copy(target):
    world = weightless()
    wall = world.add_body(target, bd.Cuboid(0.02, 2), translation=(0.2, 0), mass=1000)
    ball = world.add_body("dynamic", bd.Ball(0.1), mass=1)
    world.run(0.2)
    ball.add_force((1200, 0))
    copies = bd.World.restore(world.snapshot()), pickle.loads(pickle.dumps(world))
    for each in (world, *copies, copy.deepcopy(world)):
        each.run(0.1)
    assert wall.translation.x - ball.translation.x == close(0.12, 0.03)
    for each in copies:
        assert each.bodies[1].translation == close(ball.translation, 1e-6)


# A stop costs no energy


def energy(body, pull):
    """For each kilogram. Its velocity is that of the middle of the step."""
    place = body.center_of_mass - body.linvel * (DT / 2)
    return body.kinetic_energy / body.mass - place.dot(pull)


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize("by_force", [False, True])
@pytest.mark.parametrize("ccd", [False, True])
def test_balls_that_are_stopped_at_every_wall_keep_their_energy(count, by_force, ccd):
    pull = bd.Vec2d(0, -9.81)
    world = bd.World((0, 0) if by_force else pull, max_substeps=1)
    elastic = {"restitution": 1, "friction": 0}
    world.add_collider(bd.Polyline([(-3, 0), (3, 0), (3, 5), (-3, 5)], closed=True), **elastic)
    balls = world.add_bodies("dynamic", translations=[(0, 3)] * count, ccd_enabled=ccd)
    balls.add_collider(bd.Ball(0.05), groups=2, mask=1, **elastic)
    balls.linvels = bd.heading(1.0 + np.arange(count)) * 15
    for ball in balls if by_force else ():
        ball.add_force(pull * ball.mass)
    before = [energy(ball, pull) for ball in balls]
    world.run(5)
    assert [energy(ball, pull) for ball in balls] == pytest.approx(before, rel=1e-3)


def test_a_spring_that_slams_a_ball_on_a_wall_adds_no_energy():
    world, elastic = weightless(max_substeps=1), {"restitution": 1, "friction": 0}
    world.add_collider(bd.Segment((5, -1), (5, 1)), **elastic)
    ball = world.add_body("dynamic", translation=(8, 0))
    ball.add_collider(bd.Ball(0.02), mass=1, **elastic)
    world.add_joint(bd.Spring(0.1, 20, 0), world.add_body("fixed"), ball)
    places = []
    world.run(15, lambda _: places.append(ball.translation.x))
    assert min(places) > 5 and max(places[-120:]) == close(8, 0.03)


@pytest.mark.parametrize("ccd", [False, True])
def test_a_ball_that_climbs_a_curved_lane_pays_for_its_height_alone(ccd):
    """Each of the 20 corners keeps cos(4.5°) of the speed, so a fine step is the reference."""

    def speed_at_the_top(**options):
        world = bd.World((0, -20), **options)
        arc = [bd.heading(k * math.pi / 40) * 2 + (-2, 1) for k in range(21)]
        world.add_collider(bd.Polyline([(0, -1), *arc]), friction=0)
        ball = world.add_body("dynamic", translation=(-0.1, 0), linvel=(0, 16), ccd_enabled=ccd)
        ball.add_collider(bd.Ball(0.1), friction=0)
        while ball.translation.x > -2:
            world.step()
        return math.sqrt(ball.linvel.length**2 + 40 * ball.translation.y)

    assert speed_at_the_top() == pytest.approx(speed_at_the_top(dt=1 / 1000), rel=0.02)


# Jointed bodies


@pytest.mark.parametrize("ccd", [False, True])
@pytest.mark.parametrize("spec", [bd.Revolute(), bd.Weld()])
def test_a_stop_tears_no_part_off_a_machine(ccd, spec):
    world = weightless()
    world.add_collider(bd.Segment((5, -9), (5, 9)))
    places = [(-0.3 * i, 0) for i in range(5)]
    parts = world.add_bodies("dynamic", bd.Cuboid(0.14, 0.05), translations=places, ccd_enabled=ccd)
    parts.linvels = (200, 0)
    for one, two in itertools.pairwise(parts):
        world.add_joint(spec, one, two, at=(one.translation + two.translation) / 2)
    for _ in range(10):
        world.step()
        assert max(map(gap, world.joints)) < 0.01 and parts.translations[:, 0].max() < 5


def test_a_harpoon_that_hits_a_wall_does_not_hold_up_who_has_its_slack_rope():
    world = weightless()
    world.add_collider(bd.Segment((5, -1), (5, 1)))
    diver = box(world, 0, 5, linvel=(30, 0))
    harpoon = world.add_body("dynamic", bd.Ball(0.05), linvel=(200, 0))
    world.add_joint(bd.Rope(50), diver, harpoon)
    world.run(0.2)
    assert (diver.translation.x, harpoon.translation.x) == close((6, 4.95), 0.002)


@pytest.mark.sample(2)
@pytest.mark.parametrize("ccd", [False, True])
@pytest.mark.parametrize("peg", [(0, -3), (0.5, -4.1), (-0.3, -5.3), (0, -6)])
def test_a_loaded_chain_wraps_around_a_peg(ccd, peg):
    world = bd.World()
    world.add_collider(bd.Ball(0.1), translation=peg)
    links = [world.add_body("fixed")]
    for i in range(16):
        link = world.add_body("dynamic", translation=(0.25 + i / 2, 0), ccd_enabled=ccd)
        link.add_collider(bd.Cuboid(0.25, 0.05), mass=1 if i < 15 else 300, groups=2, mask=1)
        world.add_joint(bd.Revolute(), links[-1], link, at=(i / 2, 0))
        links.append(link)
    windings = []
    for _ in range(150):
        world.step()
        pins = [link.local_to_world((0.25, 0)) - peg for link in links]
        windings.append(sum(a.get_angle_between(b) for a, b in itertools.pairwise(pins)))
        assert max(map(gap, world.joints)) < 0.05
    assert np.abs(np.diff(windings)).max() < math.pi


@pytest.mark.parametrize("count", [1, 60])
def test_planks_that_fall_one_above_the_other_land_in_their_order(count):
    world = floored()
    places = [(2 * i - 60, 3 + 0.06 * level) for i in range(count) for level in range(3)]
    planks = world.add_bodies("dynamic", bd.Cuboid(0.5, 0.025), translations=places)
    world.run(2)
    assert planks.translations[:, 1] == close([0.025, 0.075, 0.125] * count, 0.005)
