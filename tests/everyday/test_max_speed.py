"""`max_speed` caps what forces and impulses give a body."""

import math
import pickle

import pytest
from builders import box, close, floored, weightless

import bodies as bd


@pytest.mark.parametrize("others", [0, 40])
@pytest.mark.parametrize("substeps", [1, 3])
def test_a_fall_has_a_terminal_velocity_and_others_have_none(others, substeps):
    world = bd.World(substeps=substeps)
    free = [box(world, 5 + 2 * i, 0, linear_damping=1e-12 * (i % 2)) for i in range(others)]
    capped = box(world, 0, 0, max_speed=2)
    world.run(3)
    assert capped.linvel == close((0, -2))
    assert capped.translation.y == close(-6 + 2 / 9.81, 0.02)
    assert [body.linvel.y for body in free] == close([-3 * 9.81] * others, 1e-6)


def test_the_direction_and_the_spin_are_kept():
    world = weightless()
    body = box(world, max_speed=5, angvel=40)
    body.apply_impulse((30, -40))
    world.step()
    assert (*body.linvel, body.angvel, body.translation.x) == close((3, -4, 40, 3 / 60))


def test_a_pusher_still_moves_it_and_has_no_cap_itself():
    world = weightless()
    body = box(world, 0, 0, max_speed=1)
    pusher = box(world, -1, 0, "kinematic_velocity", linvel=(3, 0), max_speed=1)
    world.run(1)
    assert (pusher.translation.x, body.translation.x) == close((2, 3), 0.01)


def test_a_slow_cap_lets_a_body_sleep_on_the_floor_but_not_in_the_air():
    world = floored()
    feather, crate = box(world, 0, 9, max_speed=0.02), box(world, 5, max_speed=0.02)
    world.run(3)
    assert feather.translation.y == close(9 - 0.06) and crate.is_sleeping


def test_it_may_be_set_and_lifted_and_is_saved():
    world = bd.World()
    body = box(world, body_type="fixed", max_speed=1)
    body.body_type = "dynamic"
    mark, copy = world.checkpoint(), pickle.loads(pickle.dumps(world))
    body.max_speed = math.inf
    world.run(1)
    assert body.linvel.y == close(-9.81)
    world.rewind(mark)
    for each in (world, copy):
        each.run(1)
        assert each.bodies[0].linvel.y == close(-1)


@pytest.mark.parametrize("value", [-1, math.nan])
def test_a_bad_cap_is_refused(value):
    with pytest.raises(ValueError, match="max_speed"):
        box(bd.World(), max_speed=value)


def test_a_capped_ball_hits_no_harder_than_its_cap():
    world = bd.World((0, 0))
    cue, other = (world.add_body("dynamic", translation=(x, 0)) for x in (0, 0.1999))
    for each in (cue, other):
        each.add_collider(bd.Ball(0.1), mass=1, restitution=1)
    cue.max_speed = 5
    world.step()
    cue.apply_impulse((100, 0))
    world.run(0.1)
    assert (cue.linvel.x, other.linvel.x) == pytest.approx((0, 5), abs=1e-6)


@pytest.mark.parametrize("is_joined", [False, True])
@pytest.mark.parametrize(("cap", "speed"), [(20, 1000 / 101), (4, 4)])
def test_a_light_capped_body_drives_a_heavy_one_up_to_its_cap(is_joined, cap, speed):
    world = bd.World((0, 0))
    cart = world.add_body("dynamic", bd.Ball(0.5), mass=100)
    engine = world.add_body("dynamic", bd.Ball(0.1), translation=(-0.5995, 0), mass=1)
    engine.max_speed = cap
    if is_joined:
        world.add_joint(bd.Rod(0.5995), cart, engine)
    world.run(1, lambda _: engine.apply_force((1000, 0)))
    assert (cart.linvel.x, engine.linvel.x) == pytest.approx((speed, speed), rel=0.005)


def test_a_cap_below_what_friction_takes_in_a_step_is_still_reached():
    world = bd.World()
    world.add_collider(bd.Cuboid(9, 1), translation=(0, -1), friction=1)
    crate = world.add_body(
        "dynamic", bd.Cuboid(1, 0.1), translation=(0, 0.1), mass=1, max_speed=0.05
    )
    world.run(1, lambda _: crate.apply_force((20, 0)))
    assert crate.linvel.x == pytest.approx(0.05, rel=0.02)
