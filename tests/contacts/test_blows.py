"""A blow runs through bouncy bodies that touch, one collision after another."""

import math

import pytest
from builders import close, floored, sized, weightless

import bodies as bd


def ball(world, place, radius=0.1, mass=1, restitution=1, shape=None, **options):
    body = world.add_body("dynamic", translation=place, **options)
    body.add_collider(shape or bd.Ball(radius), mass=mass, restitution=restitution, friction=0)
    return body


@pytest.mark.parametrize("shape", [bd.Ball(0.1), bd.Cuboid(0.1, 0.1)])
@pytest.mark.parametrize(
    ("count", "struck", "speed"), [(4, 1, 1), (3, 2, 1), (40, 1, 3), (5, 3, 9)]
)
def test_as_many_leave_a_row_as_strike_it(shape, count, struck, speed):
    world = weightless()
    places = [(-1 - 0.2 * i, 0) for i in reversed(range(struck))]
    row = [ball(world, place, shape=shape, linvel=(speed, 0)) for place in places]
    row += [ball(world, (0.2 * i, 0), shape=shape) for i in range(count)]
    world.run(1.5)
    assert [each.linvel.x / speed for each in row] == close([0] * count + [1] * struck, 0.02)


def test_each_ball_of_a_row_hands_on_what_its_restitution_says():
    world = weightless()
    row = [ball(world, (-1, 0), restitution=0.9, linvel=(2, 0))]
    row += [ball(world, (0.2 * i, 0), restitution=0.9) for i in range(4)]
    world.run(1)
    assert row[-1].linvel.x == close(2 * 0.95**4, 0.001)
    assert sum(each.linvel.x for each in row) == close(2)


def test_newtons_cradle_swings_only_at_its_ends():
    world, row = bd.World(), []
    frame = world.add_body("fixed")
    for i in range(5):
        top = bd.Vec2d(0.2 * i, 1)
        row.append(ball(world, top + bd.heading(-math.pi / 2 - 0.5 * (i == 0))))
        world.add_joint(bd.Rod(1, top), frame, row[-1])
    highest = []
    for _ in range(150):
        world.step()
        highest.append([each.translation.y for each in row])
    first, *middle, last = map(max, zip(*highest[30:], strict=True))
    assert (first, last) == close((1 - math.cos(0.5),) * 2, 0.01) and max(middle) < 0.002


def test_a_light_ball_on_a_heavy_one_leaves_at_nearly_three_times_its_speed():
    world = floored({"restitution": 1, "friction": 0})
    ball(world, (0, 1.5), radius=0.5, mass=100)
    light = ball(world, (0, 2.1))
    speeds = []
    world.run(0.7, lambda _: speeds.append(light.linvel.y))
    assert max(speeds) / -min(speeds) == pytest.approx((3 * 100 - 1) / 101, rel=0.04)


@pytest.mark.parametrize("length, angle", [(1, 0.4), (2, 0.6), (3, 0.4)])
def test_newtons_cradle_keeps_its_energy(length, angle):
    world, row = bd.World(), []
    frame = world.add_body("fixed")
    for i in range(5):
        top = bd.Vec2d(0.5 * i, length)
        place = top + bd.heading(-math.pi / 2 - angle * (i == 0)) * length
        row.append(ball(world, place, radius=0.25))
        world.add_joint(bd.Rod(length, top), frame, row[-1])
    before = row[0].mass * 9.81 * row[0].translation.y
    world.run(sized(15, 60))
    after = sum(each.kinetic_energy + each.mass * 9.81 * each.translation.y for each in row)
    assert after == pytest.approx(before, rel=0.02)
