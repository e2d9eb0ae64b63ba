"""Sleep stops only what could come to rest."""

import pytest
from builders import box, close, floored, weightless

import bodies as bd


@pytest.mark.parametrize("unit", [1, 100])
def test_a_slow_drift_and_a_small_wheels_spin_go_on(unit):
    world = weightless(length_unit=unit)
    drifter = world.add_body("dynamic", bd.Ball(unit), linvel=(0.002 * unit, 0))
    wheel = world.add_body("dynamic", bd.Ball(0.01 * unit), translation=(0, 5 * unit), angvel=3)
    wheel.linear_damping = 1
    crawler = world.add_body(
        "dynamic", translation=(0, -5 * unit), linvel=(5e-4 * unit, 0), additional_mass=1
    )
    world.run(3)
    assert (drifter.linvel.x / unit, wheel.angvel) == close((0.002, 3))
    assert crawler.is_sleeping


def test_a_glider_glides_on_with_its_rider():
    world = floored({"friction": 0, "friction_combine": "min"})
    stack = [box(world, 0, y, linvel=(0.03, 0)) for y in (0.5, 1.5)]
    world.run(3)
    assert [each.translation.x for each in stack] == close([0.09] * 2, 0.001)


@pytest.mark.parametrize("is_braked", [False, True])
def test_a_slow_wheel_on_an_axle_sleeps_only_if_that_has_friction(is_braked):
    world = bd.World()
    wheel = world.add_body("dynamic", bd.Ball(0.1), angvel=0.1)
    axle = world.add_joint(bd.Revolute(), world.add_body("fixed"), wheel)
    axle.set_motor(0, 1e-9 * is_braked)
    world.run(2)
    assert wheel.is_sleeping == is_braked


@pytest.mark.parametrize("mass", [8, 800])
@pytest.mark.parametrize("lock_rotation", [False, True])
def test_a_crate_rises_out_of_a_light_locked_shelf_before_it_sleeps(mass, lock_rotation):
    world = bd.World()
    shelf = world.add_body("dynamic", bd.Cuboid(3, 0.1), mass=0.5, lock_y=True)
    shelf.lock_rotation = lock_rotation
    crate = box(world, 0, 0.56, mass=mass)
    world.run(1)
    assert crate.translation.y == close(0.6, 0.003)
