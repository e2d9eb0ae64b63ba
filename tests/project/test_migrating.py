"""Each row of the manual's table of joints does the same in `bodies` and in the real peer.

A ball of 1 kg starts at (1, 0) with a velocity and a spin, beside a post at the origin.
"""

import math
import warnings

import pymunk
import pytest
from builders import close, weightless

import bodies as bd

DT, STEPS, START, VELOCITY, SPIN = 1 / 600, 300, (1, 0), (1, 2), 3
O = (0, 0)  # noqa: E741
RATE = math.tau  # of the springs: 1 Hz, damped at a tenth of what is critical
K, C = RATE**2, 0.2 * RATE


def ours(spec, drive=None):
    world = weightless(dt=DT)
    post = world.add_body("fixed")
    ball = world.add_body("dynamic", bd.Ball(1), translation=START, mass=1)
    ball.linvel, ball.angvel = VELOCITY, SPIN
    joint = world.add_joint(spec, post, ball)
    if drive:
        getattr(joint, drive[0])(*drive[1:])
    world.run(DT * STEPS)
    return (*ball.translation, ball.rotation)


def limited(constraint, **limits):
    for name, value in limits.items():
        setattr(constraint, name, value)
    return constraint


def pivot(a, b):
    return pymunk.PivotJoint(a, b, O, (-1, 0))


def groove(a, b):
    return pymunk.GrooveJoint(a, b, (-9, 0), (9, 0), O)


def in_pymunk(make):
    space, ball = pymunk.Space(), pymunk.Body(1, 0.5)
    ball.position, ball.velocity, ball.angular_velocity = START, VELOCITY, SPIN
    space.add(ball, *make(space.static_body, ball))
    for _ in range(STEPS):
        space.step(DT)
    return (*ball.position, ball.angle)


HINGE = bd.Revolute(O, (-1, 0))
ROWS = {  # ours, Pymunk's, and pybox2d's kind and options
    "Revolute": ([HINGE], lambda *e: [pivot(*e)], "Revolute", {"anchor": O}),
    "Prismatic": (
        [bd.Prismatic()],
        lambda *e: [groove(*e), pymunk.GearJoint(*e, 0, 1)],
        "Prismatic",
        {"anchor": START, "axis": (1, 0)},
    ),
    "Weld": (
        [bd.Weld(O, (-1, 0))],
        lambda *e: [pivot(*e), pymunk.GearJoint(*e, 0, 1)],
        "Weld",
        {"anchor": O},
    ),
    "Rope": (
        [bd.Rope(1.2)],
        lambda *e: [pymunk.SlideJoint(*e, O, O, 0, 1.2)],
        "Rope",
        {"localAnchorA": O, "localAnchorB": O, "maxLength": 1.2},
    ),
    "Rod": ([bd.Rod(1)], lambda *e: [pymunk.PinJoint(*e)], "Distance", {"length": 1}),
    "Spring": (
        [bd.Spring(1, K, C)],
        lambda *e: [pymunk.DampedSpring(*e, O, O, 1, K, C)],
        "Distance",
        {"length": 1, "frequencyHz": 1, "dampingRatio": 0.1},
    ),
    "Wheel": (
        [bd.Wheel(K, C, START, axis=(1, 0))],
        lambda *e: [groove(*e), pymunk.DampedSpring(*e, O, O, 1, K, C)],
        "Wheel",
        {"anchor": START, "axis": (1, 0), "frequencyHz": 1, "dampingRatio": 0.1},
    ),
    "Grab": (
        [bd.Grab(2, START)],
        lambda *e: [limited(pymunk.PivotJoint(*e, START, O), max_force=2)],
        "Mouse",
        {"target": START, "maxForce": 2},
    ),
    "Friction": (
        [bd.Friction(9)],
        lambda *e: [limited(pymunk.PivotJoint(*e, O, O), max_force=9, max_bias=0)],
        "Friction",
        {"maxForce": 9},
    ),
    "set_motor": (
        [HINGE, ("set_motor", 2, 1e4)],
        lambda *e: [pivot(*e), pymunk.SimpleMotor(*e, -2)],
        "Revolute",
        {"anchor": O, "enableMotor": True, "motorSpeed": 2, "maxMotorTorque": 1e4},
    ),
    "set_servo": (
        [HINGE, ("set_servo", 1, K, C)],
        lambda *e: [pivot(*e), pymunk.DampedRotarySpring(*e, -1, K, C)],
    ),
    "a pin of no length": (
        [bd.Revolute(START, O)],
        lambda *e: [pymunk.PinJoint(*e, START, O)],
    ),
}


@pytest.mark.parametrize("row", ROWS)
def test_a_joint_does_what_its_counterpart_in_pymunk_does(row):
    assert ours(*ROWS[row][0]) == close(in_pymunk(ROWS[row][1]), 0.02)


@pytest.fixture
def box2d():
    with warnings.catch_warnings(action="ignore"):  # SWIG warns at import
        return pytest.importorskip("Box2D")


def box2d_ball(world, **options):
    ball = world.CreateDynamicBody(**options)
    ball.CreateCircleFixture(radius=1, density=1 / math.pi, isSensor=True)
    return ball


@pytest.mark.parametrize("row", [name for name, row in ROWS.items() if len(row) > 2])
def test_a_joint_does_what_its_counterpart_in_pybox2d_does(box2d, row):
    arguments, _, kind, options = ROWS[row]
    world = box2d.b2World(gravity=O)
    ball = box2d_ball(world, position=START, linearVelocity=VELOCITY, angularVelocity=SPIN)
    getattr(world, f"Create{kind}Joint")(bodyA=world.CreateStaticBody(), bodyB=ball, **options)
    for _ in range(STEPS):
        world.Step(DT, 8, 3)
    count = 2 if row == "Grab" else 3  # a mouse joint also damps its body's spin
    assert ours(*arguments)[:count] == close((*ball.position, ball.angle)[:count], 0.02)


def our_gear():
    world = weightless()
    first, second = (world.add_body("dynamic", bd.Ball(1), translation=(x, 0)) for x in (0, 3))
    first.angvel = 1
    world.add_joint(bd.Gear(2), first, second)
    world.step()
    return second.angvel / first.angvel


def test_a_gear_has_the_inverse_of_pymunks_ratio():
    space, first, second = pymunk.Space(), pymunk.Body(1, 1), pymunk.Body(1, 1)
    first.angular_velocity = 1
    space.add(first, second, limited(pymunk.GearJoint(first, second, 0, 1 / 2), max_bias=0))
    space.step(DT)
    assert our_gear() == close(second.angular_velocity / first.angular_velocity)


def test_a_gear_has_the_negative_inverse_of_pybox2ds_ratio(box2d):
    world = box2d.b2World(gravity=O)
    post, wheels = world.CreateStaticBody(), [box2d_ball(world, angularVelocity=w) for w in (1, 0)]
    one, two = (world.CreateRevoluteJoint(bodyA=post, bodyB=each, anchor=O) for each in wheels)
    world.CreateGearJoint(bodyA=wheels[0], bodyB=wheels[1], joint1=one, joint2=two, ratio=-1 / 2)
    world.Step(DT, 8, 3)
    assert our_gear() == close(wheels[1].angularVelocity / wheels[0].angularVelocity, 1e-5)


def test_a_pulley_has_pybox2ds_ratio(box2d):
    grounds, places = [(0, 5), (3, 5)], [(0, 0), (3, 0)]
    world, theirs = bd.World(dt=DT), box2d.b2World(gravity=(0, -9.81))
    ours = [world.add_body("dynamic", bd.Ball(1), translation=place) for place in places]
    world.add_joint(bd.Pulley(*grounds, ratio=2), *ours)
    world.step()
    first, second = (box2d_ball(theirs, position=place) for place in places)
    points = {"groundAnchorA": grounds[0], "groundAnchorB": grounds[1]}
    points |= {"anchorA": places[0], "anchorB": places[1]}
    theirs.CreatePulleyJoint(bodyA=first, bodyB=second, ratio=2, **points)
    theirs.Step(DT, 8, 3)
    assert ours[0].linvel.y == close(first.linearVelocity.y, 1e-7) != 0
