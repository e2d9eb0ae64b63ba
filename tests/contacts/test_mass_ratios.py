"""Light things bear heavy ones, and each pile gets the iterations that it needs."""

import math

import pytest
from builders import box, close, floored, play

import bodies as bd


def crowded(count):
    """With balls 100 m away that never sleep."""
    world = floored()
    world.add_collider(bd.Segment((100, 0), (9999, 0)))
    places = [(101 + 0.99 * i, 0.5) for i in range(count)]
    world.add_bodies("dynamic", bd.Ball(0.5), translations=places, can_sleep=False)
    return world


each_crowd = pytest.mark.parametrize("crowd", [0, 400])


@each_crowd
@pytest.mark.parametrize("floor", [-0.5, 5])
def test_two_props_catch_a_box_of_400_times_their_mass(crowd, floor):
    """At a height of 5 m they stand on an edge of no width."""
    world, y = crowded(crowd), max(floor, 0)
    world.add_collider(bd.Segment((-20, floor), (20, floor)))
    props = world.group(box(world, x, y + 0.5) for x in (-9, 9))
    start, lows = props.translations, []
    big = world.add_body("dynamic", bd.Cuboid(10, 10), translation=(0, y + 11.5), linvel=(0, -17))
    play(world, 60, lambda _: lows.append(big.translation.y - y))
    assert abs(props.translations - start).max() < 0.01 and big.is_sleeping
    assert min(lows) > 10.9 and max(lows[5:]) < 11.01


@each_crowd
def test_an_upside_down_pyramid_stands(crowd):
    world = crowded(crowd)
    for half in (0.5, 1, 2, 4, 8, 16):
        top = world.add_body("dynamic", bd.Cuboid(half, half), translation=(0, 3 * half - 1))
    play(world, 60)
    assert top.is_sleeping and top.translation == close((0, 47), 0.01)


@each_crowd
def test_a_column_stands_whatever_lies_far_away(crowd):
    world = crowded(crowd)
    column = world.group(box(world, 0.02 * (-1) ** y, 0.5 + y, can_sleep=False) for y in range(15))
    start = column.translations
    play(world, 200)
    assert abs(column.translations - start).max() < 0.01


@each_crowd
def test_nothing_jumps_when_a_load_is_taken_off(crowd):
    world = crowded(crowd)
    column = [box(world, 0, 0.5 + y, can_sleep=False) for y in range(6)]
    column[-1].additional_mass = 100
    play(world, 50)
    world.remove(column.pop())
    world.step()
    assert column[-1].linvel.length < 0.01


@pytest.mark.parametrize(
    ("half", "count", "mass", "speed"), [(0.5, 6, 1000, 8), (0.05, 3, 100, 8), (0.01, 15, 6, 4)]
)
def test_a_pile_does_not_throw_back_a_heavy_box(half, count, mass, speed):
    world, rises = floored(), []
    for level in range(count):
        world.add_body("dynamic", bd.Cuboid(0.5, half), translation=(0, half * (2 * level + 1)))
    load = box(world, 0, 2 * half * count + 0.8, linvel=(0, -speed))
    load.mass = mass
    play(world, 60, lambda _: rises.append(load.linvel.y))
    assert max(rises) ** 2 < 0.1 * speed**2


def test_a_crate_rides_a_lift_alike_whether_or_not_anything_else_is_bouncy():
    sinks = []
    for restitution in (0, 0.5):
        world = floored({"restitution": restitution})
        lift, crate, lowest = box(world, 0, 5, "kinematic_velocity"), box(world, 0, 6), 1
        for step in range(200):
            lift.linvel = (0, 3 * math.sin(step / 30))
            world.step()
            lowest = min(lowest, crate.translation.y - lift.translation.y)
        sinks.append(1 - lowest)
    assert sinks[0] == sinks[1] < 0.002


@pytest.mark.parametrize("far_coin", [False, True])
def test_a_stack_stays_down_when_its_heavy_load_is_teleported_away(far_coin):
    world = floored(allow_sleep=False)
    if far_coin:
        box(world, -30, mass=50)
        world.add_body("dynamic", bd.Cuboid(0.1, 0.1), translation=(-30, 1.1), mass=0.01)
    top = [box(world, 0, 0.5 + y) for y in range(5)][-1]
    load = box(world, 0, 5.5, mass=1000)
    world.run(1.5)
    load.translation = (20, 30)
    for _ in range(20):
        world.step()
        assert top.linvel.y < 0.01


def test_a_fast_box_lands_on_a_sleeper_while_a_pile_elsewhere_is_awake():
    world = floored()
    for row in range(6):
        for place in range(6 - row):
            box(world, -90 + place + row / 2, 0.5 + row, can_sleep=False)
    sleepers = [box(world, 2 * x - 70) for x in range(80)]
    world.run(1)
    assert all(body.is_sleeping for body in sleepers)
    # The first and the last, since either may have had the higher number among the awake.
    targets = sleepers[0], sleepers[-1]
    falling = [box(world, body.translation.x, 8) for body in targets]
    world.run(3)
    assert [body.translation.y for body in falling] == close([1.5, 1.5], 0.01)
