"""Bodies of several pieces act as one solid."""

import math
import random
from itertools import product

import pytest
from builders import box, close, floored

import bodies as bd


def star(points, outer, inner):
    radii = [outer, inner] * points
    return bd.Polygon([bd.heading(i * math.pi / points) * r for i, r in enumerate(radii)])


@pytest.mark.parametrize("body_type", ["dynamic", "fixed"])
@pytest.mark.parametrize("guest", [bd.Ball(0.1), bd.Cuboid(0.1, 0.1)])
def test_what_is_made_inside_a_concave_body_comes_out(body_type, guest):
    rng = random.Random(1)
    for _ in range(8):
        world = bd.World((0, 0))
        host = world.add_body(body_type, star(8, 1, 0.85), rotation=rng.uniform(0, 7))
        small = world.add_body(
            "dynamic", guest, translation=bd.heading(rng.random() * 7) * rng.random()
        )
        world.run(1)
        assert abs(small.translation - host.translation) > 0.93
        assert small.linvel == close((0, 0))


@pytest.mark.parametrize("slider", [bd.Cuboid(0.2, 0.2), bd.Ball(0.2)])
@pytest.mark.parametrize("speed", [0.3, 2, 5.5])
def test_nothing_catches_between_the_colliders_of_a_dynamic_deck(slider, speed):
    world = floored()
    deck = world.add_body("dynamic", translation=(0, 0.5))
    for i in range(30):
        deck.add_collider(bd.Cuboid(0.25, 0.5), translation=(i / 2, 0), mass=100)
    body = world.add_body("dynamic", translation=(0, 1.2), lock_rotation=True)
    body.add_collider(slider, mass=70, friction=0, friction_combine="min")
    world.run(0.3)
    body.linvel = (speed, 0)
    world.run(2.5)
    assert body.linvel.x == pytest.approx(speed, rel=0.005)


def test_a_collider_that_is_taken_out_of_a_deck_leaves_solid_sides():
    world = floored()
    deck = world.add_body("dynamic", translation=(0, 0.5))
    parts = [deck.add_collider(bd.Cuboid(0.5, 0.5), translation=(i, 0), mass=99) for i in range(3)]
    ball = world.add_body("dynamic", bd.Ball(0.2), translation=(0, 1.2), linvel=(2, 0))
    world.run(1.5)
    world.remove(parts[1])
    ball.translation, ball.linvel, ball.angvel = (1, 0.5), (1, 0), 0
    for _ in range(30):
        world.step()
        assert ball.translation.x < 1.32


def test_the_points_of_piled_stars_do_not_sink_into_each_others_notches():
    world, shape = floored(), star(5, 0.45, 0.28)
    for x in (-2.2, 2.2):
        world.add_collider(bd.Cuboid(1, 9), translation=(x, 0))
    places = [(i % 2 - 0.5 + 0.01 * i, 0.5 + i // 2) for i in range(16)]
    stars = world.add_bodies("dynamic", shape, translations=places, rotation=list(range(16)))
    world.run(3)
    for each in stars:
        for tip in shape.points[::2]:
            inside = each.local_to_world(tip * 0.96)  # 1.8 cm behind the tip
            assert [c.body for c in world.intersect_point(inside)] == [each]


@pytest.mark.parametrize("teeth", [4, 6, 9])
def test_cogs_with_many_teeth_come_to_rest_outside_each_other(teeth):
    world = floored()
    for x in (-2.2, 2.2):
        world.add_collider(bd.Cuboid(0.5, 9), translation=(x, 9))
    cogs = [
        world.add_body(
            "dynamic", star(teeth, 0.5, 0.3), translation=(i % 3 - 1, 1 + i // 3), rotation=i
        )
        for i in range(9)
    ]
    world.run(12)
    for cog in cogs:
        tips = [cog.local_to_world(bd.heading(i * math.tau / teeth) * 0.48) for i in range(teeth)]
        assert {each.body for tip in tips for each in world.intersect_point(tip)} == {cog}
        assert cog.is_sleeping


@pytest.mark.parametrize("rise", [-0.2, 0, 0.2, 1])
@pytest.mark.parametrize("is_one_collider", [True, False])
def test_a_corner_that_rests_on_the_joint_of_two_lines_does_not_sink(rise, is_one_collider):
    points = [(-3, rise), (0, 0), (3, rise)]
    lines = [bd.Polyline(points)] if is_one_collider else list(map(bd.Segment, points, points[1:]))
    for x, rotation in product([0, 0.0005, 0.002], [math.pi / 4, 0.7]):
        world = bd.World()
        world.add_body("fixed", *lines)
        crate = box(world, rotation=rotation, lock_rotation=True, lock_x=True)
        crate.translation += (x, 0.02) - crate.local_to_world((-0.5, -0.5))
        world.run(1)
        assert crate.local_to_world((-0.5, -0.5)).y == close(0, 0.003)
