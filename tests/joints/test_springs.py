"""A spring is as stiff as asked, is stable, and adds nothing."""

import math
from itertools import combinations

import pytest
from builders import box, close, floored, play, weightless

import bodies as bd


@pytest.mark.parametrize("stiffness", [500, 2e4, 1e6])
@pytest.mark.parametrize("length", [0, 2])
def test_a_chain_of_springs_sags_by_its_load_over_its_stiffness(stiffness, length):
    world = bd.World()
    last = world.add_body("fixed")
    for i in range(1, 5):
        link = world.add_body("dynamic", translation=(0, -length * i), additional_mass=1)
        world.add_joint(bd.Spring(length, stiffness, stiffness / 8), last, link)
        last = link
    world.run(3)
    assert last.is_sleeping
    assert -last.translation.y - 4 * length == pytest.approx(10 * 9.81 / stiffness, rel=0.05)


@pytest.mark.parametrize("stiffness", [2e4, 1e9, 1e300])
def test_a_stiff_soft_body_lands_and_keeps_its_shape(stiffness):
    world = floored()
    places = [(x / 2, 0.4 + y / 2) for x in range(4) for y in range(4)]
    nodes = world.add_bodies("dynamic", bd.Ball(0.1), translations=places, additional_mass=1)
    for a, b in combinations(nodes, 2):
        if (length := a.translation.get_distance(b.translation)) < 0.75:
            world.add_joint(bd.Spring(length, stiffness, 0), a, b)
    world.run(1.5)
    assert nodes.sleeping.all() and nodes.translations[:, 1].max() == close(1.6, 0.005)


def test_a_hub_of_many_springs_is_stable():
    world = weightless()
    hub, rim = box(world, 0.01, 0.02), world.add_body("fixed")
    for i in range(60):
        world.add_joint(bd.Spring(2, 3000, 0, bd.heading(i * math.tau / 60) * 2), rim, hub)
    world.run(1)
    assert hub.translation.length < 0.03


def test_a_spring_keeps_its_swing_while_the_solves_come_and_go():
    world = floored({"restitution": 1})
    pebble = world.add_body("dynamic", translation=(50, 1.3))
    pebble.add_collider(bd.Ball(0.05), restitution=1)
    weight, stretches = box(world, 3, 9, gravity_scale=0), []
    world.add_joint(bd.Spring(2, 100, 0, (0, 9)), world.add_body("fixed"), weight)
    play(world, 900, lambda _: stretches.append(weight.translation.x - 2))
    assert max(stretches[-60:]) == close(1, 0.04)


@pytest.mark.parametrize("max_force", [2, math.inf])
def test_a_grab_between_free_bodies_keeps_angular_momentum(max_force):
    world = weightless()
    pair = box(world, 0, 0), box(world, 3, 1, linvel=(0, 2), additional_mass=1)
    world.add_joint(bd.Grab(max_force, (0.5, 0), (-0.5, 0), frequency=1), *pair)
    world.run(3)
    spin = sum(b.mass * b.translation.cross(b.linvel) + b.angular_momentum for b in pair)
    assert spin == close(12, 1e-9)
