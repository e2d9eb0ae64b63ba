"""Distances, motors on ropes and rods, and the effort of any motor."""

import math

import pytest
from builders import box, close, weightless

import bodies as bd

each_kind = pytest.mark.parametrize("kind", [bd.Rope, bd.Rod])


def cranes(kind, count=1, length=5, **options):
    world = bd.World(**options)
    mast = world.add_body("fixed")
    for i in range(count):
        world.add_joint(kind(length, (3 * i, 0)), mast, box(world, 3 * i, -5))
    return world, world.joints[-1], world.bodies[-1]


@pytest.mark.parametrize("spec", [bd.Rope(9), bd.Rod(5), bd.Spring(1, 1, 1)])
def test_the_position_is_the_distance_between_the_anchors(spec):
    world = weightless()
    load = box(world, 3, 4, linvel=(0.6 - 4, 0.8 + 3))
    joint = world.add_joint(spec, world.add_body("fixed"), load)
    group = world.joint_group([joint])
    assert (joint.position, joint.velocity, *group.positions, *group.velocities) == close(
        (5, 1) * 2
    )


@pytest.mark.sample(4)
@each_kind
@pytest.mark.parametrize(("count", "substeps"), [(1, 1), (20, 1), (1, 3)])
@pytest.mark.parametrize("speed", [-0.5, 0.05])
def test_a_winch_moves_its_load_at_its_speed_and_then_holds_it(kind, count, substeps, speed):
    world, joint, load = cranes(kind, count, substeps=substeps)
    world.joint_group(world.joints).set_motors(speed, 1000)
    world.run(2)
    length = 5 + 2 * speed
    assert (joint.spec.length, joint.velocity, joint.motor_force) == close(
        (length, speed, -9.81), 1e-6
    )
    world.joint_group(world.joints).set_motors(0, 0)
    world.run(1.5)
    assert (load.translation.y, joint.spec.length, joint.motor_force) == close(
        (-length, length, 0), 0.002
    )
    assert load.is_sleeping and joint.force == close(9.81, 1e-6)


@each_kind
def test_a_stalled_winch_holds_its_length(kind):
    world, joint, load = cranes(kind)
    joint.set_motor(-1, 5)
    world.run(2)
    assert (load.translation.y, joint.spec.length) == close((-5, 5), 1e-6)
    assert (joint.motor_force, joint.force) == close((-5, 9.81), 1e-6)
    joint.set_motor(-9, 11.81)
    world.run(1)
    assert load.linvel.y == close(2, 1e-6)


def test_a_ram_lifts_by_pushing_and_stalls_under_too_much():
    world = bd.World()
    base, deck = world.add_body("fixed"), box(world, 0, 1, lock_x=True)
    ram = world.add_joint(bd.Rod(1), base, deck)
    ram.set_motor(0.5, 20)
    world.run(2)
    assert (ram.position, ram.motor_force) == close((2, 9.81), 0.01)
    deck.mass = 50
    world.run(1)
    assert (ram.position, ram.spec.length, ram.motor_force) == close((2.01, 2.01, 20), 0.02)


def test_a_slack_rope_is_taken_in_before_it_pulls_and_never_pushes():
    world = weightless()
    load = box(world, 3, 0)
    rope = world.add_joint(bd.Rope(5), world.add_body("fixed"), load)
    rope.set_motor(-2, 100)
    world.run(0.9)
    assert (rope.spec.length, load.linvel.x) == close((3.2, 0))
    load.linvel = (-2.5, 0)
    world.run(1)
    assert (rope.spec.length, load.linvel.x) == close((1.2, -2.5))


@each_kind
def test_reeling_in_keeps_angular_momentum(kind):
    world = weightless()
    ball = world.add_body("dynamic", bd.Ball(0.2), translation=(4, 0), linvel=(0, 2))
    world.add_joint(kind(4), world.add_body("fixed"), ball).set_motor(-1, 100)
    world.run(2)
    assert (ball.translation.length, ball.translation.cross(ball.linvel)) == close((2, 8), 0.01)


def test_a_rope_that_is_wound_up_stops_at_no_length_and_sleeps():
    world, rope, load = cranes(bd.Rope)
    rope.set_motor(-4, 1000)
    world.run(5)
    assert rope.spec.length == 0 and load.is_sleeping and load.translation == close((0, 0), 0.01)


@each_kind
def test_a_winch_is_saved_and_rewound(kind):
    world, joint, _ = cranes(kind)
    joint.set_motor(-1, 100)
    world.run(1)
    mark, copy = world.checkpoint(), bd.World.restore(world.snapshot())
    assert copy.joints[0].motor_force == joint.motor_force
    futures = []
    for _ in range(2):
        world.run(1)
        futures.append(world.snapshot())
        world.rewind(mark)
    copy.run(1)
    assert futures[0] == futures[1]
    assert (joint.spec.length, copy.joints[0].spec.length) == close((4, 3), 1e-6)


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("drive", ["motor", "servo"])
def test_a_drive_reports_its_own_signed_effort(count, drive):
    world = bd.World(substeps=2)
    for i in range(count):
        cart = box(world, 5 * i, 0)
        rail = world.add_joint(
            bd.Prismatic((5 * i, 0), axis=bd.heading(-math.pi / 6)), world.add_body("fixed"), cart
        )
        rail.set_motor(0.5, 100) if drive == "motor" else rail.set_servo(0, 400, 40)
    world.run(1)
    assert (rail.motor_force, rail.force) == close((-9.81 / 2, 9.81), 0.01)
    rail.set_motor(0, 0)
    assert rail.motor_force == 0


def test_a_motor_that_is_stalled_at_a_limit_reports_its_full_force():
    world = weightless()
    hinge = world.add_joint(
        bd.Revolute(limits=(-0.5, 0.5)), world.add_body("fixed"), box(world, 0, 0)
    )
    hinge.set_motor(-3, 7)
    world.run(0.4)
    assert (hinge.position, hinge.motor_force, hinge.torque) == close((-0.5, -7, 0))


def test_a_spring_takes_no_motor_and_a_rope_no_servo():
    world, rope, load = cranes(bd.Rope)
    spring = world.add_joint(bd.Spring(1, 1, 1), rope.body1, load)
    for call in (
        lambda: spring.set_motor(1, 1),
        lambda: spring.motor_force,
        lambda: rope.set_servo(1, 1, 1),
        lambda: world.joint_group([rope, spring]).set_motors(1, 1),
    ):
        with pytest.raises(TypeError, match="needs a Revolute"):
            call()
