"""Continuous collision: nothing tunnels, and nothing that should move is held back."""

import gc
import math
import weakref

import numpy as np
import pytest
from builders import DT, box, close, floored, play, sized, weightless
from shooting_range import escapes

import bodies as bd

SHAPES = {
    "ball": bd.Ball(0.05),
    "box": bd.Cuboid(0.05, 0.05),
    "capsule": bd.Capsule(0.15, 0.03),
    "rod": bd.Cuboid(0.4, 0.02),
    "hook": bd.Polygon([(0, 0), (0.3, 0), (0.3, 0.3), (0.2, 0.3), (0.2, 0.1), (0, 0.1)]),
}
PLATE = bd.Cuboid(0.025, 50)


@pytest.fixture(params=SHAPES)
def shape(request):
    return SHAPES[request.param]


def shoot(world, shape=SHAPES["ball"], start=(0, 0), linvel=(200, 0), spin=0, **material):
    body = world.add_body(
        "dynamic", translation=start, linvel=linvel, angvel=spin, ccd_enabled=True
    )
    body.add_collider(shape, **material)
    return body


@pytest.mark.parametrize("first", range(0, sized(10, 300), 10))
def test_no_random_shot_leaves_a_random_room(first):
    assert [seed for seed in range(first, first + 10) if escapes(seed)] == []


@pytest.mark.sample(1)
@pytest.mark.parametrize("seed", [585, 644, 2319, 3949, 6897, 9364])
def test_a_whirling_room_holds_a_shot_that_it_drives_into_another_body(seed):
    assert not escapes(seed)


def test_a_paddle_drives_a_whole_row_of_bodies_before_it():
    world = weightless()
    paddle = world.add_body("kinematic_velocity", PLATE, translation=(-1, 0), linvel=(400, 0))
    row = [paddle, *(shoot(world, start=(x, 0), linvel=(0, 0)) for x in range(3)), box(world, 4, 0)]
    world.step()
    places = [body.translation.x for body in row]
    assert places == sorted(places)


def test_it_caps_no_speed_and_no_spin(shape):
    world = floored(gravity=(0, 0))
    body = shoot(world, shape, (0, 5), (2000, 0), spin=500)
    start = body.center_of_mass
    play(world, 60)
    assert (*(body.center_of_mass - start), body.rotation) == close((2000, 0, 500), 1e-6)


@pytest.mark.sample(14)
@pytest.mark.parametrize("speed", [20, 2000])
@pytest.mark.parametrize("corner", [0.1, 1, 3])
def test_a_shot_into_the_corner_of_a_polyline_stays_in(shape, speed, corner):
    world = weightless()
    world.add_collider(bd.Polyline([(-5, 10 * corner), (5, 0), (-5, -10 * corner)], closed=True))
    body = shoot(world, shape, (-3, 0), (speed, 0), spin=10)
    for _ in range(60):
        world.step()
        x, y = body.center_of_mass
        assert x > -5 and abs(y) < (5 - x) * corner


@pytest.mark.sample(4)
@pytest.mark.parametrize("plate_speed", [-300, -5, 5, 100])
@pytest.mark.parametrize("body_type", ["kinematic_velocity", "kinematic_position", "dynamic"])
def test_a_bullet_stays_on_its_side_of_a_moving_plate(shape, body_type, plate_speed):
    for start in range(5):
        world = weightless()
        plate = world.add_body(body_type, PLATE, translation=(10, 0), additional_mass=100)
        if body_type != "kinematic_position":
            plate.linvel = (plate_speed, 0)
        bullet = shoot(world, shape, (start * 0.7, 0))
        for _ in range(15):
            if body_type == "kinematic_position":
                plate.set_next_kinematic_translation(plate.translation + (plate_speed * DT, 0))
            world.step()
            assert plate.world_to_local(bullet.center_of_mass).x < 0


@pytest.mark.parametrize("asleep", [False, True])
def test_a_fast_paddle_bats_a_resting_ball(asleep):
    world = floored({"friction": 0})
    ball = shoot(world, bd.Ball(0.1), (0, 0.1), (0, 0), friction=0, restitution=1)
    play(world, 60 if asleep else 5)
    assert ball.is_sleeping == asleep
    paddle = world.add_body("kinematic_velocity", PLATE, translation=(-7, 0), linvel=(150, 0))
    play(world, 10)
    assert ball.translation.x > paddle.translation.x
    assert ball.linvel.x == close(150 * 1.5, 1e-3)


@pytest.mark.parametrize("spin", [20, 60, 150])
def test_a_fast_flipper_never_passes_a_ball(spin):
    world = weightless()
    flipper = world.add_body("kinematic_velocity", bd.Cuboid(2, 0.02), angvel=spin)
    ball = shoot(world, start=(1, 1), linvel=(0, 0))
    while ball.translation.length < 2:
        assert flipper.world_to_local(ball.translation).y > 0
        world.step()
    assert ball.linvel.length > spin


def test_a_piston_cannot_press_a_ball_through_a_wall():
    for speed in (1, 30, 300):
        world = weightless()
        world.add_collider(bd.Segment((2, -5), (2, 5)))
        world.add_body(
            "kinematic_velocity", bd.Cuboid(1, 1), translation=(-2, 0), linvel=(speed, 0)
        )
        ball = shoot(world, linvel=(0, 0))
        world.run(3.5 / speed)
        assert ball.translation.x < 2


def test_the_hit_is_a_real_contact_with_momentum_bounce_and_an_event():
    world = weightless()
    crate = box(world, 8, 0)
    play(world, 60)
    assert crate.is_sleeping
    bullet = shoot(world, restitution=1, density=10, events=True)
    start, stop = play(world, 10)
    mass = bullet.mass
    assert mass * bullet.linvel.x + crate.linvel.x == close(200 * mass, 1e-6)
    assert crate.linvel.x - bullet.linvel.x == close(0.5 * 200, 1e-3)
    assert (start.started, stop.started) == (True, False)
    assert (*start.point, start.impulse) == close((7.5, 0, crate.linvel.x), 0.005)


def test_two_ccd_bodies_cannot_cross(shape):
    world = weightless()
    left, right = (shoot(world, bd.Cuboid(0.05, 2), (x, 0), (-x * 300, 0)) for x in (-3, 3))
    between = shoot(world, shape, (0, 0), (0, 0))
    play(world, 1)
    assert left.translation.x < between.center_of_mass.x < right.translation.x
    for _ in range(3):  # they glance off the one between, and may pass end to end
        world.step()
        offset = left.world_to_local(right.translation)
        assert offset.x > 0 or offset.length > 4


def test_it_honours_masks_joints_and_one_way_platforms():
    world = weightless()
    world.add_collider(PLATE, translation=(2, 0), groups=2)
    world.add_collider(PLATE, translation=(4, 0), one_way=(1, 0))
    anchor = world.add_body("fixed", PLATE, translation=(6, 0))
    world.add_collider(PLATE, translation=(9, 0), one_way=(-1, 0))
    bullet = shoot(world, mask=~2)
    world.add_joint(bd.Rope(100), anchor, bullet)
    play(world, 10)
    assert bullet.translation.x == close(8.925, 0.005)


def test_it_reports_the_sensors_it_jumps_over_in_order(shape):
    world = weightless()
    far, near = (world.add_collider(PLATE, translation=(x, 0), sensor=True) for x in (20, 10))
    behind = world.add_collider(PLATE, translation=(27, 0), sensor=True)
    world.add_collider(bd.Cuboid(0.5, 50), translation=(25, 0))
    bullet = shoot(world, shape, linvel=(2000, 0))
    events = [(event.other(bullet), event.started) for event in play(world, 2)]
    assert events[:2] == [(near, True), (far, True)]
    assert sorted(events[2:], key=lambda event: event[0].id) == [(far, False), (near, False)]
    assert behind not in dict(events)


FLOORS = {
    "slab": lambda: [(bd.Cuboid(100, 1), (0, -1))],
    "boxes": lambda: [(bd.Cuboid(0.25, 0.25), (x / 2, -0.25)) for x in range(-4, 140)],
    "segments": lambda: [(bd.Segment((x, 0), (x + 1, 0)), (0, 0)) for x in range(-2, 70)],
    "tiles": lambda: [(bd.Tiles([[1] * 80, [1, 0] * 40]), (-5, -2))],
}


@pytest.mark.sample(8)
@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("speed", [2, 31, 57])
@pytest.mark.parametrize("puck", [bd.Ball(0.2), bd.Cuboid(0.2, 0.2)])
def test_it_never_stalls_a_sliding_body(floor, puck, speed):
    world = bd.World()
    for solid, place in FLOORS[floor]():
        world.add_collider(solid, translation=place, friction=0)
    body = shoot(world, puck, (0.1, 0.3), (0, 0), friction=0)
    play(world, 30)
    body.linvel = (speed, 0)
    play(world, 60)
    assert body.translation == close((0.1 + speed, 0.2), 0.01)


def test_a_rolling_ball_covers_the_same_ground_with_and_without_ccd():
    ends = []
    for ccd in (False, True):
        world = floored()
        ball = world.add_body("dynamic", bd.Ball(0.2), translation=(-50, 0.2), linvel=(30, 0))
        ball.ccd_enabled = ccd
        play(world, 180)
        ends.append(ball.translation.x)
    assert ends[0] == close(ends[1], 1e-6)


@pytest.mark.parametrize("rotation", [0, 0.3, math.pi / 4])
def test_a_crate_dropped_from_60_m_dips_less_than_5_cm(rotation):
    world = floored()
    crate = box(world, 0, 60, rotation=rotation, ccd_enabled=True)
    for _ in range(420):
        world.step()
        corners = (crate.local_to_world((x, y)) for x in (-0.5, 0.5) for y in (-0.5, 0.5))
        assert min(corner.y for corner in corners) > -0.05
    assert crate.translation.y < 0.71


def test_a_bouncing_ball_gains_no_height():
    world = floored({"restitution": 1})
    ball = shoot(world, bd.Ball(0.1), (0, 3.1), (0, 0), restitution=1)
    heights = []
    play(world, 1800, lambda _: heights.append(ball.translation.y))
    assert max(heights[-120:]) == close(3.1, 0.1)


def test_it_works_in_pixels_and_with_substeps():
    world = weightless(length_unit=100, substeps=3)
    world.add_collider(bd.Cuboid(1, 500), translation=(500, 0))
    bullet = shoot(world, bd.Ball(5), linvel=(40_000, 0))
    play(world, 10)
    assert bullet.translation.x == close(494, 0.5)


def test_a_bouncing_ccd_ball_gains_no_height():
    """A ball that is stopped part of the way through a step has not earned that step's speed."""
    world = floored({"restitution": 1})
    ball = world.add_body("dynamic", translation=(0, 0.3), ccd_enabled=True)
    ball.add_collider(bd.Ball(0.05), restitution=1)
    heights = []
    world.run(30, lambda _: heights.append(ball.translation.y))
    assert max(heights[-120:]) == close(0.3, 0.01)


@pytest.mark.sample(2)
@pytest.mark.parametrize("speed", [0.06, 1, 30])
@pytest.mark.parametrize("shape", [bd.Ball(0.05), bd.Cuboid(0.05, 0.05)])
def test_a_press_never_takes_it_through_a_wall(shape, speed):
    world = bd.World()
    world.add_collider(bd.Segment((-50, 0), (50, 0)))
    body = world.add_body("dynamic", shape, translation=(0, 0.05), ccd_enabled=True)
    press = {"translation": (0, 0.605), "linvel": (0, -speed)}
    world.add_body("kinematic_velocity", bd.Cuboid(2, 0.5), **press)
    world.run(0.3 / speed + 0.1)
    assert body.translation.y > 0


@pytest.mark.sample(1)
@pytest.mark.parametrize("spec", [bd.Rope(1), bd.Revolute((0, 1)), bd.Weld((0, 1))])
def test_a_taut_joint_never_takes_it_through_a_wall(spec):
    world = bd.World()
    world.add_collider(bd.Segment((-50, 0), (50, 0)))
    body = world.add_body("dynamic", bd.Cuboid(0.05, 0.05), translation=(0, 0.05), ccd_enabled=True)
    winch = world.add_body("kinematic_velocity", translation=(0, -0.95), linvel=(0, -0.2))
    world.add_joint(spec, winch, body)
    world.run(3)
    assert body.translation.y > 0


def test_clamping_bounds_do_not_carry_it_round_the_foot_of_a_wall():
    world = bd.World((0, 0), bounds=bd.Bounds((-10, 0), (10, 10)))
    world.add_collider(bd.Segment((0, 0), (0, 10)))
    shot = {"translation": (-0.5, 0.1), "linvel": (200, -200), "ccd_enabled": True}
    ball = world.add_body("dynamic", bd.Ball(0.1), **shot)
    world.run(0.1)
    assert ball.translation.x == close(-0.1, 0.01)


def test_wrapping_bounds_do_not_carry_it_past_a_wall_beyond_the_seam():
    world = bd.World((0, 0), bounds=bd.Bounds((-10, -10), (10, 10), wrap=True))
    world.add_collider(bd.Segment((-9.5, -10), (-9.5, 10)))
    shot = {"translation": (9.9, 0), "linvel": (200, 0), "ccd_enabled": True}
    ball = world.add_body("dynamic", bd.Ball(0.1), **shot)
    world.run(0.1)
    assert ball.translation.x == close(-9.6, 0.01)


def test_a_shot_that_rattles_on_a_taut_rope_does_not_run_away():
    assert not escapes(2008)


@pytest.mark.sample(0)
def test_a_shot_that_a_rope_wedges_against_a_wall_does_not_overflow():
    assert not escapes(9686)


def volley(world, places, linvel):
    shots = world.add_bodies("dynamic", translations=places, linvel=linvel, ccd_enabled=True)
    shots.add_collider(bd.Ball(0.05))
    return shots


@pytest.mark.sample(2)
@pytest.mark.parametrize("count", [3, 400])
@pytest.mark.parametrize("way", [1, 1j, -0.6 + 0.8j])
def test_no_pair_crosses_in_two_facing_rows(count, way):
    world, axis = bd.World((0, 0)), np.array([way.real, way.imag])
    row = np.outer(np.arange(count), (-way.imag, way.real))
    ours, theirs = volley(world, row - 9 * axis, 300 * axis), volley(world, row, -100 * axis)
    world.run(0.1)
    assert ((theirs.translations - ours.translations) @ axis).min() > 0.09


def a_wall_is_added(world):
    return lambda: world.add_collider(bd.Cuboid(0.05, 60), translation=(50, 0))


def a_wall_is_moved(world):
    wall = world.add_body("fixed", bd.Cuboid(0.05, 60), translation=(-50, 0))
    return lambda: setattr(wall, "translation", (50, 0))


def a_wall_is_enabled(world):
    wall = world.add_body("fixed", bd.Cuboid(0.05, 60), translation=(50, 0), enabled=False)
    return lambda: setattr(wall, "enabled", True)


def a_wall_replaces_another(world):
    old = world.add_collider(bd.Cuboid(0.05, 60), translation=(40, 0))
    return lambda: (world.remove(old), a_wall_is_added(world)())


def a_wall_grows(world):
    wall = world.add_collider(bd.Cuboid(0.05, 0.1), translation=(50, -9))
    return lambda: setattr(wall, "shape", bd.Cuboid(0.05, 60))


def a_moving_wall_stops(world):
    wall = world.add_body("kinematic_velocity", bd.Cuboid(0.05, 60), translation=(50, 0))
    wall.linvel = (0, 30)
    return lambda: setattr(wall, "linvel", (0, 0))


@pytest.mark.parametrize("count", [1, 50])
@pytest.mark.parametrize(
    "prepare",
    [
        a_wall_is_added,
        a_wall_is_moved,
        a_wall_is_enabled,
        a_wall_replaces_another,
        a_wall_grows,
        a_moving_wall_stops,
    ],
)
def test_shots_in_flight_notice_that(prepare, count):
    world = bd.World((0, 0))
    shots, edit = volley(world, [(0, 0.5 * y) for y in range(count)], (230, 0)), prepare(world)
    world.run(0.1)
    edit()
    world.run(0.5)
    assert shots.translations[:, 0] == close([49.9] * count, 0.01)


def test_shots_in_flight_do_not_keep_a_removed_wall_alive():
    world, data = bd.World((0, 0)), np.zeros(1)
    volley(world, [(0, 0.5 * y) for y in range(50)], (230, 0))
    wall, ref = (
        world.add_collider(bd.Ball(1), translation=(50, 0), user_data=data),
        weakref.ref(data),
    )
    world.step()
    world.remove(wall)
    del wall, data
    gc.collect()
    assert ref() is None


def test_a_ball_that_is_batted_back_at_the_wall_it_leaves_stays_on_its_side():
    world = weightless()
    world.add_collider(PLATE)
    ball = shoot(world, start=(0.076, 0), linvel=(6, 0))
    world.add_body("kinematic_velocity", bd.Cuboid(0.1, 1), translation=(0.6, 0), linvel=(-60, 0))
    world.step()
    assert 0.025 < ball.translation.x < 0.08


@pytest.mark.sample(1)
@pytest.mark.parametrize("seed", range(6))
def test_none_of_a_stirred_crowd_leaves_a_room_of_no_width(seed):
    rng, world = np.random.default_rng(seed), bd.World()
    corners = bd.heading(np.arange(12) * math.tau / 12) * 6
    room = world.add_body("kinematic_velocity", bd.Polyline(corners, closed=True), angvel=seed % 3)
    world.add_body("kinematic_velocity", bd.Cuboid(4, 0.05), angvel=-6)
    dodecagon = bd.Polygon(bd.heading(np.arange(12) * math.tau / 12) * 0.2)
    shapes = [
        bd.Ball(0.15),
        bd.Cuboid(0.2, 0.2),
        bd.Capsule(0.2, 0.04),
        bd.Cuboid(0.25, 0.02),
        dodecagon,
    ]
    for i in range(sized(30, 80)):
        place = (i % 10 * 0.6 - 2.7, (i // 20 * 0.6 + 0.6) * (-1) ** (i // 10))
        motion = {"linvel": rng.normal(0, 60, 2), "angvel": rng.normal(0, 30)}
        body = world.add_body("dynamic", translation=place, ccd_enabled=True, **motion)
        body.add_collider(shapes[i % 5], restitution=0.9)
    inside = bd.World()
    inside.add_collider(bd.Polygon(corners))
    world.run(sized(0.3, 1.5))
    assert all(inside.intersect_point(room.world_to_local(b.translation)) for b in world.bodies)


def test_a_burst_of_shards_that_start_in_each_other_stays_in_its_room():
    world, rng = weightless(), np.random.default_rng(0)
    world.add_collider(bd.Polyline([(-2, -2), (2, -2), (2, 2), (-2, 2), (-2, -2)]))
    shards = world.add_bodies(
        "dynamic",
        bd.Cuboid(0.1, 0.1),
        translations=rng.uniform(-0.2, 0.2, (100, 2)),
        linvel=rng.normal(0, 30, (100, 2)),
        ccd_enabled=True,
    )
    world.run(0.3)
    assert np.abs(shards.translations).max() < 2
