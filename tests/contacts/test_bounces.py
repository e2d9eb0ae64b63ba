"""No bounce adds energy, and a perfect one keeps it, however many bodies meet."""

import math

import numpy as np
import pytest
from builders import box, close, floored, weightless

import bodies as bd

ELASTIC = {"restitution": 1, "friction": 0}


def energy(world):
    return sum(b.kinetic_energy - b.mass * world.gravity.dot(b.translation) for b in world.bodies)


@pytest.mark.parametrize("middle", [1, 0.2, 0])
@pytest.mark.parametrize("mass", [1, 30])
def test_a_pair_that_is_parting_may_be_pushed_back(middle, mass):
    """The first two overlap and part, as the third hits. They may be of any restitution."""
    world = weightless()
    for x, speed, bounce in ((0, -1, middle), (0.49, 1, middle), (0.98, -4, 1)):
        ball = world.add_body("dynamic", translation=(x, 0), linvel=(speed, 0))
        ball.add_collider(bd.Ball(0.25), restitution=bounce, restitution_combine="max", friction=0)
    world.bodies[2].colliders[0].density = mass
    before = energy(world)
    world.run(0.5)
    assert energy(world) / before < 1 + 1e-6
    assert middle < 1 or energy(world) / before == close(1, 1e-6)


@pytest.mark.parametrize(("restitution", "deepest"), [(0, 0.01), (0.5, 0.11), (1, 0.11)])
@pytest.mark.parametrize("pairs", [1, 10])
@pytest.mark.parametrize("wall", ["fixed", "dynamic"])
def test_a_body_that_is_driven_off_a_wall_is_not_shoved_into_it(restitution, deepest, pairs, wall):
    """A bounce parts the two, and they meet again at 6 m/s, which is 0.1 m in a step."""
    world, rows = weightless(), []
    for y in range(0, 3 * pairs, 3):
        world.add_collider(bd.Segment((-1, y - 1), (-1, y + 1)))
        types = (wall, "dynamic", "dynamic")
        rows.append([box(world, x - 0.5, y, kind) for x, kind in enumerate(types)])
        rows[-1][1].colliders[0].restitution = restitution
        rows[-1][1].colliders[0].restitution_combine = "max"
        rows[-1][2].colliders[0].density = 5
    for _ in range(60):
        for _, light, heavy in rows:
            light.linvel, heavy.linvel = (3, 0), (-3, 0)
        world.step()
        for back, light, _ in rows:
            assert back.translation.x > -0.5 - deepest
            assert light.translation.x - back.translation.x > 1 - deepest


@pytest.mark.sample(1)
@pytest.mark.parametrize(("side", "radius"), [(3, 0.45), (8, 0.3), (8, 0.43)])
def test_a_gas_neither_heats_nor_cools(side, radius):
    world = weightless()
    corners = [(0, 0), (side, 0), (side, side), (0, side)]
    world.add_collider(bd.Polyline(corners, closed=True), **ELASTIC)
    places = [(x + 0.5, y + 0.5) for x in range(side) for y in range(side)]
    linvels = np.random.default_rng(0).normal(0, 2, (side * side, 2))
    gas = world.add_bodies("dynamic", translations=places, linvel=linvels)
    gas.add_collider(bd.Ball(radius), **ELASTIC)
    before = energy(world)
    world.run(4)
    assert energy(world) / before == close(1, 0.005)


@pytest.mark.parametrize(("restitution", "gap"), [(1, 0.001), (1, 0), (0.9, 0)])
def test_newtons_cradle(restitution, gap):
    world = bd.World()
    post = world.add_body("fixed")
    for i in range(5):
        hook, angle = bd.Vec2d(i * (0.5 + gap), 2), -math.pi / 2 - 0.6 * (i == 0)
        ball = world.add_body("dynamic", translation=hook + bd.heading(angle) * 2)
        ball.add_collider(bd.Ball(0.25), restitution=restitution, friction=0)
        world.add_joint(bd.Rod(2, hook), post, ball)
    before, seen = energy(world), []
    world.run(6, lambda _: seen.append(energy(world) / before))
    assert max(seen) < 1.03 and (restitution < 1 or min(seen) > 0.95)


@pytest.mark.parametrize("friction", [0.3, 2])
def test_a_rough_plank_gains_no_energy_whatever_its_angle_and_spin(friction):
    world, rng = weightless(), np.random.default_rng(1)
    world.add_collider(bd.Cuboid(900, 1), translation=(0, -1), restitution=1, friction=friction)
    planks = world.add_bodies(
        "dynamic",
        translations=[(20 * i - 600, 2.3) for i in range(60)],
        rotation=rng.uniform(-1.5, 1.5, 60),
        linvel=rng.uniform((-4, -9), (4, -3), (60, 2)),
        angvel=rng.uniform(-8, 8, 60),
    )
    planks.add_collider(bd.Cuboid(2, 0.1), restitution=1, friction=friction)
    before = np.array([plank.kinetic_energy for plank in planks])
    world.run(1)
    assert ([plank.kinetic_energy for plank in planks] / before).max() < 1.002


def test_a_rough_ball_leaves_a_bounce_rolling():
    world = floored({"restitution": 1, "friction": 1}, gravity=(0, 0))
    ball = world.add_body("dynamic", translation=(0, 0.6), linvel=(3, -6))
    ball.add_collider(bd.Ball(0.5), restitution=1, friction=1)
    world.run(0.2)
    assert (*ball.linvel, ball.angvel) == close((2, 6, -4), 1e-9)
