"""A `Friction` joint is the floor of a top-down game."""

import math

import pytest
from builders import box, close, weightless

import bodies as bd


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize("order", [1, -1])
def test_a_puck_slides_straight_and_spins_to_a_stop(count, order):
    world = weightless()
    floor = world.add_body("fixed", translation=(-40, 7))
    pucks = [box(world, 9 * i, 0, linvel=(3, 4), angvel=6) for i in range(count)]
    joints = [world.add_joint(bd.Friction(5, 1), *(floor, puck)[::order]) for puck in pucks]
    world.run(0.5)
    assert (*pucks[0].linvel, pucks[0].angvel) == close((1.5, 2, 3))
    assert (joints[-1].force, joints[-1].torque) == close((5, -order))
    world.run(1.5)
    way = 0.5 - 1 / 120  # the sum of the steps' speeds
    assert pucks[0].pose() == close((3 * way, 4 * way, 6 * way)) and pucks[-1].is_sleeping


@pytest.mark.parametrize("push", [4.9, 7])
def test_only_a_force_above_its_own_moves_it(push):
    world = weightless()
    crate = box(world, 0, 0, angvel=2)
    world.add_joint(bd.Friction(5), world.add_body("fixed"), crate)
    world.run(1, lambda _: crate.apply_force(bd.heading(1) * push))
    assert (*crate.linvel, crate.angvel) == close((*bd.heading(1) * max(push - 5, 0), 2))


def test_a_turntable_carries_a_crate_round():
    world = weightless()
    table, crate = world.add_body("kinematic_velocity", angvel=0.5), box(world, 4, 0)
    world.add_joint(bd.Friction(math.inf, math.inf), table, crate)
    world = bd.World.restore(world.snapshot())
    world.run(2)
    assert world.bodies[1].pose() == close((*bd.heading(1) * 4, 1), 0.02)


def test_a_crate_on_a_raft_keeps_both_momenta():
    world = weightless()
    raft = world.add_body("dynamic", bd.Cuboid(3, 3), mass=4)
    crate = box(world, 2, 1, linvel=(0, 5))
    world.add_joint(bd.Friction(8, 1), raft, crate)
    world.run(2)
    assert raft.linvel * 4 + crate.linvel == close((0, 5))
    spins = (b.angular_momentum + b.mass * b.translation.cross(b.linvel) for b in (raft, crate))
    assert sum(spins) == close(10)
    assert crate.linvel == close(raft.velocity_at_point(crate.translation), 0.01)


def test_it_brakes_no_harder_while_other_joints_close_their_gaps():
    world = weightless()
    floor, puck = world.add_body("fixed"), box(world, 0, 0, linvel=(5, 0))
    world.add_joint(bd.Friction(5), floor, puck)
    world.add_joint(bd.Revolute(), floor, box(world, 0, 30))
    world.run(1)
    assert puck.translation.x == close(2.5 - 5 / 120, 0.04)


def test_its_spec_may_change_and_is_checked():
    world = weightless()
    puck = box(world, linvel=(5, 0))
    joint = world.add_joint(bd.Friction(3), world.add_body("fixed"), puck)
    world.run(1)
    joint.spec = bd.Friction(0)
    world.run(1)
    assert puck.linvel.x == close(2)
    with pytest.raises(ValueError, match="max_torque"):
        bd.Friction(1, -1)
    with pytest.raises(TypeError, match="position needs"):
        _ = joint.position
