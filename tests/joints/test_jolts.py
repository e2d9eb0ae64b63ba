"""A light chain holds through the very step in which it is jolted."""

import math

import pytest
from builders import DT, gap

import bodies as bd

SPEED = 40  # m/s: over a link's length in a step


def chain(unit):
    """Ten hanging links of half a metre."""
    world = bd.World((0, -9.81 * unit), length_unit=unit)
    last, link = world.add_body("fixed"), bd.Cuboid(0.05 * unit, 0.25 * unit)
    for i in range(10):
        above, last = last, world.add_body("dynamic", link, translation=(0, (-0.25 - i / 2) * unit))
        world.add_joint(bd.Revolute(), above, last, at=(0, -i / 2 * unit))
    world.ignore_collisions(world.bodies)  # or a near miss might ask for solves too
    return world, last


def impulse(_world, end, unit):
    end.apply_impulse((SPEED * unit * end.mass, 0))


def velocity(_world, end, unit):
    end.linvel = (SPEED * unit, 0)


def velocities(world, _end, unit):
    world.group(world.bodies[4::3]).linvels = (SPEED * unit, 0)


def spin(_world, end, _unit):
    end.angvel = 150


def force_at_the_tip(_world, end, unit):
    tip = end.local_to_world((0, -0.25 * unit))
    end.apply_force_at_point((SPEED / 2 * unit * end.mass / DT, 0), tip)


def target(world, _end, unit):
    top = world.bodies[0]
    top.body_type = "kinematic_position"
    top.set_next_kinematic_translation((SPEED * unit * DT, 0))
    world.step()
    top.set_next_kinematic_translation((2 * SPEED * unit * DT, 0))


def projectile(world, end, unit):
    world.add_projectile(end.translation - (unit, 0), (2 * SPEED * unit, 0), mass=end.mass / 2)


def ccd_ball(world, end, unit):
    start, shape = end.translation - (unit, 0), bd.Ball(0.15 * unit)
    world.add_body("dynamic", shape, translation=start, linvel=(SPEED * unit, 0), ccd_enabled=True)


def caught_in_flight(world, end, unit):
    tip, shape = end.local_to_world((0, -0.25 * unit)), bd.Ball(0.2 * unit)
    ball = world.add_body("dynamic", shape, translation=tip, linvel=(SPEED * unit, 0))
    world.add_joint(bd.Revolute(), end, ball, at=tip)


JOLTS = [impulse, velocity, velocities, spin, force_at_the_tip]
JOLTS += [target, projectile, ccd_ball, caught_in_flight]


@pytest.mark.parametrize(("unit", "rest"), [(1, 0.1), (1, 2), (100, 0.1)])
@pytest.mark.parametrize("jolt", JOLTS)
def test_a_jolt_opens_no_joint_by_a_twenty_fifth_of_a_link(jolt, unit, rest):
    world, end = chain(unit)
    world.run(rest)
    assert end.is_sleeping == (rest > 1)
    jolt(world, end, unit)
    gaps, speeds = [], []
    for _ in range(20):
        world.step()
        gaps += map(gap, world.joints)
        speeds.append(abs(end.linvel))
    assert max(gaps) < 0.02 * unit and max(speeds) > 3 * unit


def test_a_rotor_that_is_made_at_speed_stays_on_its_pin():
    world, arm = bd.World((0, 0)), bd.Cuboid(0.5, 0.05)
    rotor = world.add_body("dynamic", arm, translation=(0.5, 0), linvel=(0, 22.5), angvel=45)
    hinge = world.add_joint(bd.Revolute(), world.add_body("fixed"), rotor, at=(0, 0))
    world.run(2 * DT)
    assert gap(hinge) < 0.005 and rotor.angvel > 44


@pytest.mark.parametrize("in_a_group", [False, True])
@pytest.mark.parametrize("height", [0.2, 0.3, 0.4])
def test_a_flipper_that_starts_at_full_speed_hits_a_ball_that_it_would_sweep_past(
    height, in_a_group
):
    world = bd.World()
    flipper = world.add_body("dynamic", bd.Cuboid(0.5, 0.05), translation=(0.5, 0), mass=1)
    hinge = world.add_joint(bd.Revolute(limits=(0, 1)), world.add_body("fixed"), flipper, at=(0, 0))
    ball = world.add_body("dynamic", bd.Ball(0.1), translation=(0.8, height))
    start = world.joint_group([hinge]).set_motors if in_a_group else hinge.set_motor
    start(40, 1e4)
    world.run(0.1)
    assert ball.translation.y > 2


@pytest.mark.parametrize("unit", [0.01, 1, 100])
def test_a_piston_that_starts_at_full_speed_takes_a_box_along(unit):
    world, square = bd.World((0, 0), length_unit=unit), bd.Cuboid(0.1 * unit, 0.1 * unit)
    piston = world.add_body("dynamic", square, mass=10)
    crate = world.add_body("dynamic", square, translation=(0.25 * unit, 0), mass=1)
    world.add_joint(bd.Prismatic(), world.add_body("fixed"), piston).set_motor(
        30 * unit, 1e5 * unit
    )
    world.run(0.1)
    assert crate.linvel.x > 29.9 * unit and crate.translation.x > piston.translation.x


def plunger(gap, hertz):
    world = bd.World((0, 0))
    head = world.add_body("dynamic", bd.Cuboid(0.03, 0.1), translation=(-0.4, 0), mass=1)
    slider = world.add_joint(bd.Prismatic(), world.add_body("fixed"), head)
    ball = world.add_body("dynamic", bd.Ball(0.04), translation=(gap - 0.33, 0), mass=0.1)
    return world, head, ball, lambda: slider.set_servo(0, (math.tau * hertz) ** 2, 5)


@pytest.mark.parametrize("hertz", [7, 10])
@pytest.mark.parametrize("gap", [0.01, 0.05, 0.1, 0.2])
@pytest.mark.parametrize("release", ["servo", "latch", "force"])
def test_a_sprung_plunger_hits_its_ball_however_it_is_let_go(release, gap, hertz):
    world, head, ball, tense = plunger(gap, hertz)
    tense()
    if release == "latch":
        latch = world.add_joint(bd.Weld(), world.bodies[1], head, at=head.translation)
        world.run(0.3)
        world.remove(latch)
    elif release == "force":
        world.run(1.5, lambda _: head.apply_force((-0.4 * (math.tau * hertz) ** 2, 0)))
    assert ball.linvel == (0, 0)
    world.run(0.3)
    assert ball.linvel.x > 5 and ball.translation.x > head.translation.x
