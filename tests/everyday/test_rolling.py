"""Rolling resistance is a torque of at most its value × the radius × the normal force."""

import math

import pytest
from builders import box, close, floored, weightless

import bodies as bd


def ball(world, radius, speed=0, x=0, **material):
    body = world.add_body("dynamic", translation=(x, radius), linvel=(speed, 0))
    body.add_collider(bd.Ball(radius), **material)
    body.angvel = -speed / radius
    return body


@pytest.mark.parametrize(
    ("others", "radius", "options"),
    [(0, 0.25, {}), (30, 0.02, {}), (0, 1, {"substeps": 3}), (0, 25, {"length_unit": 100})],
)
def test_a_ball_slows_at_two_thirds_of_c_g_and_sleeps(others, radius, options):
    unit = options.get("length_unit", 1)
    world = bd.World((0, -9.81 * unit), **options)
    world.add_collider(bd.Cuboid(99 * unit, unit), translation=(0, -unit))
    free = [ball(world, 0.2, -1, -5 - i) for i in range(others)]
    golf = ball(world, radius, 2 * unit, rolling_resistance=0.2)
    world.run(2.5)
    assert golf.is_sleeping
    assert golf.translation.x / unit == pytest.approx(4 * 1.5 / (2 * 0.2 * 9.81), rel=0.02)
    assert [body.linvel.x for body in free] == close([-1] * others, 1e-6)


def test_a_pair_takes_the_larger_value_and_it_may_be_changed_and_saved():
    world = floored({"rolling_resistance": 0.1})
    ball(world, 0.5, 5, rolling_resistance=0.03)
    world.run(1)
    world = bd.World.restore(world.snapshot())
    world.run(1)
    world.colliders[0].rolling_resistance = 0
    world.run(1)
    assert world.bodies[0].linvel.x == close(5 - 0.23 * 9.81 / 1.5, 0.02)


@pytest.mark.parametrize("slope", [0.08, 0.15])
def test_it_holds_a_ball_on_a_slope_of_less_than_its_value(slope):
    world = floored(gravity=(9.81 * slope, -9.81), allow_sleep=False)
    golf = ball(world, 0.25, rolling_resistance=0.1)
    world.run(2)
    assert golf.translation.x == close(max(slope - 0.1, 0) * 9.81 / 1.5 * 2, 0.01)


def test_a_cart_is_braked_through_its_axles_by_its_whole_weight():
    world = floored()
    cart = box(world, 0, 0.8, linvel=(3, 0), mass=8)
    for x in (-1, 1):
        wheel = ball(world, 0.3, 3, x, mass=1, rolling_resistance=0.1)
        world.add_joint(bd.Revolute(), cart, wheel, at=wheel.translation)
    world.run(2)
    assert cart.linvel.x == close(3 - 2 * 0.1 * 10 * 9.81 / 11, 0.03)


def test_between_free_bodies_it_keeps_angular_momentum_and_adds_no_energy():
    world = weightless()
    pair = [ball(world, 0.5, x=x, rolling_resistance=0.5, friction=0) for x in (-0.6, 0.6)]
    pair[0].linvel, pair[0].angvel = (2, 0), 30
    momentum, energy = pair[0].angular_momentum, pair[0].kinetic_energy
    world.run(0.5)
    assert sum(body.angular_momentum for body in pair) == close(momentum)
    assert pair[1].angvel == close(0.5 * 0.5 * 1 / (0.5**2 / 2), 1e-6)
    assert sum(body.kinetic_energy for body in pair) < energy


def test_a_sharp_box_slides_as_before_and_a_bad_value_is_refused():
    ways = []
    for value in (0, 5):
        world = floored({"rolling_resistance": value})
        crate = box(world, linvel=(3, 0))
        world.run(1)
        ways.append(crate.pose())
    assert ways[0] == ways[1]
    with pytest.raises(ValueError, match="rolling_resistance"):
        crate.colliders[0].rolling_resistance = math.inf
