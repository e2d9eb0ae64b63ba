"""Buoyancy and drag, against Archimedes."""

import math
import pickle
import random

import pytest
import shapely
from builders import DT, box, close, play, weightless

import bodies as bd

G = 9.81
ARROW = bd.Polygon([(0, 0), (1, 0), (1, 1), (0.5, 0.3), (0, 1)])
SOLIDS = [bd.Ball(0.4), bd.Cuboid(0.5, 0.2), bd.Cuboid(0.5, 0.2, 0.1), bd.Capsule(0.4, 0.2), ARROW]


def pond(owner, density=2, drag=1, flow=(0, 0), **options):
    """Its surface is y = 0."""
    fluid = bd.Fluid(density, drag, flow)
    return owner.add_collider(bd.Cuboid(50, 10), translation=(0, -10), fluid=fluid, **options)


def asleep_afloat(world, x=0):
    raft = world.add_body("dynamic", bd.Cuboid(1, 0.25), translation=(x, 0))
    world.run(1)
    assert raft.is_sleeping
    return raft


@pytest.mark.parametrize("substeps", [1, 3])
@pytest.mark.parametrize("density", [1, 100, 500, 800])
def test_a_raft_rights_itself_floats_at_its_draught_and_sleeps(density, substeps):
    world = bd.World(substeps=substeps)
    pond(world, 1000, drag=3)
    raft = world.add_body("dynamic", translation=(0, 1), rotation=0.4)
    raft.add_collider(bd.Cuboid(2, 0.25), density=density)
    world.run(12)
    assert raft.pose()[1:] == close((0.25 - density / 2000, 0), 0.001) and raft.is_sleeping


@pytest.mark.parametrize(
    "pool", [bd.Cuboid(1, 0.7), bd.Tiles([[1, 0], [1, 1]], 0.7), bd.Ball(1), ARROW], ids=repr
)
def test_the_first_push_is_the_weight_displaced_at_its_centroid(pool):
    rng = random.Random(1)
    for solid in SOLIDS * 4:
        world = bd.World()
        water = world.add_collider(pool, rotation=rng.random(), fluid=bd.Fluid(1.5, drag=0))
        place = rng.uniform(-1, 1), rng.uniform(-1, 1)
        body = world.add_body("dynamic", solid, translation=place, rotation=rng.uniform(0, 7))
        whole = shapely.geometry.shape(body.colliders[0])
        wet = whole & shapely.geometry.shape(water)
        lift = 1.5 * wet.area * G
        torque = lift and lift * (wet.centroid.x - whole.centroid.x)
        world.step()
        is_round = getattr(pool, "radius", 0) or getattr(solid, "radius", 0)
        error = 0.15 if is_round else 1e-9  # Shapely's outlines of curves are a little small
        assert (body.linvel / DT + (0, G)) * body.mass == close((0, lift), error)
        assert body.angvel / DT * body.inertia == close(torque, error / 4)


@pytest.mark.parametrize("solid", [*SOLIDS, bd.Polyline([(-1, 0), (0, 0), (0, 1)], radius=0.1)])
def test_what_is_as_dense_as_the_fluid_hovers(solid):
    world = bd.World()
    pond(world, 1)
    body = world.add_body("dynamic", solid, translation=(0, -5))
    world.run(0.3)
    is_exact = not isinstance(solid, bd.Polyline)  # whose pieces overlap at its joint
    assert body.linvel == close((0, 0), 1e-9 if is_exact else 1e-3)


@pytest.mark.parametrize("density", [0.5, 2, 1e3, 1e9])
def test_a_submerged_body_reaches_its_terminal_velocity(density):
    world = bd.World()
    world.add_collider(bd.Cuboid(500, 500), fluid=bd.Fluid(density, drag=4, flow=(1, 0)))
    body = box(world, angvel=5)
    world.run(8)
    error = G * DT / 400 if density > 1e6 else 1e-5  # the damping that keeps the lightest stable
    assert (*body.linvel, body.angvel) == close((1, (1 - 1 / density) * G / 4, 0), error)


def test_drag_slows_motion_and_spin_at_its_rate():
    world = weightless()
    pond(world, density=0.5, drag=2)
    body = box(world, y=-5, linvel=(3, 0), angvel=2)
    world.run(1)
    assert (body.linvel.x, body.angvel) == pytest.approx((3 / math.e, 2 / math.e), rel=0.01)


def test_a_log_bobs_at_its_period():
    world = bd.World()
    pond(world, drag=0)
    log = world.add_body("dynamic", bd.Cuboid(2, 0.5), translation=(0, 0.2))
    world.run(5 * math.tau * math.sqrt(0.5 / G))
    assert log.translation.y == close(0.2, 0.003)


@pytest.mark.parametrize("drag", [0, 1, 30])
@pytest.mark.parametrize("density", [1e3, 1e6, 1e12])
def test_the_lightest_things_settle_on_the_surface(density, drag):
    world = bd.World()
    pond(world, density, drag)
    bodies = [
        world.add_body("dynamic", solid, translation=(9 * i, 2), rotation=0.4)
        for i, solid in enumerate(SOLIDS)
    ]
    for _ in range(600):
        world.step()
        assert max(body.colliders[0].aabb[0].y for body in bodies) < 2
    for body in bodies:
        assert body.colliders[0].aabb[0].y == close(0, 0.03) and abs(body.linvel.y) < 0.05


@pytest.mark.parametrize("density", [2, 1e3, 1e6])
def test_a_stream_takes_along_what_floats_at_the_rate_of_its_drag(density):
    world = bd.World()
    pond(world, density, flow=(1, 0))
    raft = world.add_body("dynamic", bd.Cuboid(2, 0.25), translation=(0, 0.25 - 0.5 / density))
    world.run(1)
    assert raft.linvel.x == close(1 - 1 / math.e, 0.01)


@pytest.mark.parametrize("is_welded", [False, True])
def test_a_light_pontoon_bears_what_it_displaces(is_welded):
    world = bd.World()
    pond(world, 1000, drag=3)
    pontoon = world.add_body("dynamic", bd.Cuboid(2, 0.5), translation=(0, 0.5))
    load = box(world, y=1.5, mass=996)
    if is_welded:
        world.add_joint(bd.Weld(), pontoon, load, at=(0, 1))
    world.run(12)
    assert pontoon.translation.y == close(0.25, 0.003) and load.is_sleeping
    assert (pontoon.mass, pontoon.inertia) == close((4, 17 / 3))


def test_a_balloon_pulls_on_its_string_with_its_lift():
    world = bd.World()
    world.add_collider(bd.Cuboid(50, 50), fluid=bd.Fluid(1.2))
    balloon = world.add_body("dynamic", bd.Ball(1), translation=(0, 3), mass=0.001)
    string = world.add_joint(bd.Rope(3), world.add_body("fixed"), balloon)
    world.run(3)
    assert string.force == close((1.2 * math.pi - 0.001) * G, 1e-3)


def test_it_works_in_pixels_with_y_down():
    world = bd.World((0, 981), length_unit=100)
    world.add_collider(bd.Cuboid(900, 300), translation=(0, 300), fluid=bd.Fluid(4, drag=3))
    raft = world.add_body("dynamic", bd.Cuboid(200, 20), translation=(0, -100), rotation=0.3)
    world.run(10)
    assert raft.translation.y == close(-10, 0.1) and raft.is_sleeping


def test_a_raft_drifts_across_the_seam_at_its_draught():
    world = bd.World(bounds=bd.Bounds((-50, -30), (50, 30), wrap=True))
    pond(world, flow=(2, 0))
    raft = world.add_body("dynamic", bd.Cuboid(2, 0.25), translation=(46, 0), linvel=(2, 0))
    for _ in range(240):
        world.step()
        assert raft.pose()[1:] == close((0, 0), 1e-6)
    assert raft.translation.x == close(-46, 1e-6)


@pytest.mark.parametrize(
    "edit, height",
    [
        (lambda world, water: setattr(water, "translation", (0, -9)), 1),
        (lambda world, water: setattr(water, "fluid", bd.Fluid(4, drag=3)), 0.125),
        (lambda world, water: setattr(water, "shape", bd.Cuboid(50, 9)), -1),
        (lambda world, water: setattr(water.body, "translation", (0, -3)), -3),
        (lambda world, water: setattr(water.body, "enabled", False), None),
        (lambda world, water: setattr(water, "mask", 0), None),
        (lambda world, water: world.remove(water), None),
        (lambda world, water: world.remove(water.body), None),
        (lambda world, water: pond(world), 0.125),
        (lambda world, water: setattr(water, "fluid", None), None),
    ],
)
@pytest.mark.parametrize("body_type", ["fixed", "kinematic_position"])
def test_any_edit_of_the_water_wakes_what_floats(edit, height, body_type):
    world = bd.World()
    water = pond(world.add_body(body_type), drag=3)
    raft = asleep_afloat(world)
    water.fluid, water.user_data = bd.Fluid(2, drag=3), 1
    assert raft.is_sleeping
    edit(world, water)
    assert not raft.is_sleeping
    world.run(8)
    assert raft.translation.y < -99 if height is None else raft.translation.y == close(height, 0.01)


def test_a_slow_tide_lifts_a_sleeper_and_lets_it_sleep_again():
    world = bd.World()
    tide = world.add_body("kinematic_velocity")
    pond(tide, drag=3)
    raft = asleep_afloat(world)
    tide.linvel = (0, 0.02)
    world.run(5)
    assert raft.translation.y == close(0.1, 0.001)
    tide.linvel = (0, 0)
    world.run(5)
    assert raft.is_sleeping


def test_a_sleeper_that_is_bumped_does_not_dip():
    world = bd.World()
    pond(world)
    raft = asleep_afloat(world)
    pusher = world.add_body("dynamic", translation=(-3.5, 0), linvel=(3, 0))
    pusher.add_collider(bd.Cuboid(1, 0.25), friction=0, friction_combine="min")
    while raft.is_sleeping:
        world.step()
    assert raft.linvel.x > 0.3 and abs(raft.linvel.y) < 0.01


def test_it_is_a_sensor_with_no_mass_that_reports_a_splash():
    world = bd.World()
    truck = box(world, 200, 0)
    tank = pond(truck)
    assert (tank.sensor, tank.mass, truck.mass) == (True, 0, 1)
    world.remove(truck)
    water = world.add_collider(bd.Cuboid(5, 1), translation=(0, -1), fluid=bd.Fluid(0.2))
    stone = box(world, y=1)
    play(world, 1)
    start, stop = play(world, 120)
    assert (start.started, start.sensor, stop.started) == (True, True, False)
    assert start.other(water).body is stone and start.point.y == close(0, 0.1)


def test_sensors_kinematic_bodies_and_filtered_ones_feel_nothing():
    world = bd.World()
    pond(world, 9, mask=1)
    ghost, filtered = box(world, -3, -5), box(world, 3, -5)
    ghost.colliders[0].sensor, filtered.colliders[0].groups = True, 2
    lift = box(world, 9, -5, "kinematic_velocity", linvel=(1, 0))
    world.run(0.5)
    assert (ghost.linvel.y, filtered.linvel.y, *lift.linvel) == close((-G / 2, -G / 2, 1, 0))


def test_saving_keeps_the_fluid_its_sleepers_and_the_future():
    world = bd.World()
    water = pond(world, flow=(0, 0))
    raft, ball = asleep_afloat(world), world.add_body("dynamic", bd.Ball(0.3), translation=(9, 2))
    world.run(1)
    checkpoint = world.checkpoint()
    copies = [bd.World.restore(world.snapshot()), pickle.loads(pickle.dumps(world))]
    world.run(1)
    future = ball.pose()
    water.fluid = bd.Fluid(9)
    world.run(1)
    world.rewind(checkpoint)
    for each in [world, *copies]:
        each.run(1)
        assert each.colliders[0].fluid == bd.Fluid(2) and each.bodies[0].is_sleeping
        assert each.bodies[1].pose() == future
    assert raft.is_sleeping


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda water: bd.Fluid(-1), "density must be"),
        (lambda water: bd.Fluid(1, drag=math.nan), "drag must be"),
        (lambda water: bd.Fluid(1, flow=3), "flow must be"),
        (lambda water: setattr(water, "fluid", 1000), "fluid must be a Fluid or None"),
        (lambda water: setattr(water, "sensor", False), "does not go with a fluid"),
        (lambda water: setattr(water, "mass", 3), "does not go with a fluid"),
        (lambda water: pond(water.body, sensor=False), "does not go with a fluid"),
        (lambda water: pond(water.body, mass=3), "does not go with a fluid"),
    ],
)
def test_bad_values_are_refused(call, message):
    world = bd.World()
    water = pond(world.add_body("fixed"))
    before = world.snapshot()
    with pytest.raises((ValueError, TypeError), match=message):
        call(water)
    assert world.snapshot() == before
