"""Wheels, rods, gears, grabs and servos, and what a joint reports."""

import math
import pickle

import numpy as np
import pytest
from builders import box, close, floored, play, weightless

import bodies as bd


def car(world, mass=200, wheel_mass=15, hertz=1.75):
    stiffness = mass / 2 * (math.tau * hertz) ** 2
    body = world.add_body("dynamic", translation=(0, 1.1))
    body.add_collider(bd.Cuboid(1.4, 0.25), density=mass / 1.4)
    for x in (-1, 1):
        wheel = world.add_body("dynamic", translation=(x, 0.4))
        wheel.add_collider(bd.Ball(0.4), density=wheel_mass / (math.pi * 0.16), friction=1)
        damping = 0.8 * math.sqrt(stiffness * mass / 2)
        world.add_joint(bd.Wheel(stiffness, damping, (x, -0.7), limits=(-0.15, 0.3)), body, wheel)
    return body, mass / 2 * 9.81 / stiffness


def arm(world, **spec):
    """Of 2 m and 1 kg, hinged at one end."""
    body = world.add_body("dynamic", bd.Cuboid(1, 0.25), translation=(1, 0))
    return world.add_joint(bd.Revolute(anchor2=(-1, 0), **spec), world.add_body("fixed"), body)


@pytest.mark.sample(1)
@pytest.mark.parametrize("wheel_mass", [100, 15, 2, 0.5])
@pytest.mark.parametrize("hertz", [1.75, 8])
def test_wheels_sag_by_the_load_and_drive_whatever_they_weigh(wheel_mass, hertz):
    world = floored({"friction": 1})
    body, sag = car(world, wheel_mass=wheel_mass, hertz=hertz)
    world.run(4)
    assert [joint.position for joint in world.joints] == close([sag] * 2, 0.001)
    assert [joint.force for joint in world.joints] == close([981] * 2, 5) and body.is_sleeping
    for joint in world.joints:
        joint.set_motor(-10, 200)
    for _ in range(300):
        world.step()
        for joint in world.joints:
            assert abs(body.world_to_local(joint.body2.translation).x) == close(1, 0.01)
    assert body.linvel.x == close(4, 0.05)


@pytest.mark.parametrize("wheel_mass", [15, 2])
def test_a_hard_landing_stops_at_the_end_of_the_travel(wheel_mass):
    world = floored()
    _, sag = car(world, wheel_mass=wheel_mass)
    world.group(world.bodies).linvels = (0, -9)
    travels = [world.step() or world.joints[0].position for _ in range(240)]
    assert max(travels) == close(0.3, 0.03) and travels[-1] == close(sag, 0.002)


@pytest.mark.parametrize("substeps", [1, 4])
def test_an_undamped_wheel_keeps_its_period_and_its_swing(substeps):
    world = weightless(substeps=substeps)
    weight = box(world, 0, 0.2)
    joint = world.add_joint(bd.Wheel(math.tau**2, 0), world.add_body("fixed"), weight)
    world.run(5)
    assert joint.position == close(0.2, 0.004)
    world.run(0.25)
    assert joint.velocity == close(-0.2 * math.tau, 0.02)


def test_a_rod_pushes_pulls_and_swings_without_loss():
    world = weightless()
    first, second = box(world, 0, 0, linvel=(2, 0)), box(world, 3, 0)
    world.add_joint(bd.Rod(3), first, second)
    world.run(1)
    assert (first.linvel.x, second.linvel.x) == close((1, 1))

    world = bd.World()
    bob = box(world, 0.02, 2)
    rod = world.add_joint(bd.Rod(2), world.add_body("fixed"), bob)
    for _ in range(600):
        world.step()
        assert bob.translation.length == close(2, 0.003) and rod.torque == close(0)
    assert bob.kinetic_energy + 9.81 * bob.translation.y == close(2 * 9.81, 1)


def test_a_chain_of_rods_bears_a_hundred_times_its_links():
    world = bd.World()
    beads = [world.add_body("fixed")]
    for i in range(1, 11):
        mass = 10 if i == 10 else 0.1
        beads.append(world.add_body("dynamic", translation=(0.5 * i, 0), additional_mass=mass))
        world.add_joint(bd.Rod(0.5), *beads[-2:])
    for _ in range(300):
        world.step()
        assert beads[-1].translation.length < 5 * 1.03


def test_a_gear_shares_momentum_passes_torque_and_shifts_without_a_jolt():
    world = weightless(allow_sleep=False)
    small, large = box(world, 0, 0, angvel=5, rotation=7), box(world, 3, 0)
    gear = world.add_joint(bd.Gear(-0.5), small, large)
    world.run(1)
    assert (small.angvel, large.angvel, large.rotation) == close((4, -2, -2))
    gear.spec = bd.Gear(2)
    world.run(1)
    assert (small.angvel, large.angvel, large.rotation) == close((0, 0, -2))
    world.add_joint(bd.Weld(), world.add_body("fixed"), small)
    large.add_torque(3)
    world.run(1)
    assert [joint.torque for joint in world.joints] == close([-3, -6], 1e-3)


def test_a_gear_train_keeps_its_ratios_under_a_motor():
    world = bd.World()
    post, cogs = world.add_body("fixed"), []
    for i, radius in enumerate((0.1, 1, 0.2, 2)):
        cogs.append(world.add_body("dynamic", bd.Ball(radius), translation=(5 * i, 0)))
        world.add_joint(bd.Revolute((5 * i, 0)), post, cogs[-1])
    for i, ratio in enumerate((-0.1, -5, -0.1)):
        world.add_joint(bd.Gear(ratio), cogs[i], cogs[i + 1])
    world.joints[0].set_motor(20, 5)
    world.run(10)
    assert [cog.angvel for cog in cogs] == close([20, -2, 10, -1], 0.02)
    assert cogs[3].rotation == close(cogs[0].rotation * -0.05, 0.01)


@pytest.mark.parametrize("mass", [0.001, 1000])
@pytest.mark.parametrize("anchor", [(0, 0), (0.5, 0.5)])
def test_a_grab_arrives_without_overshoot_whatever_the_mass(mass, anchor):
    world = weightless()
    crate = box(world, 0, 0)
    crate.colliders[0].density = mass
    cursor = world.add_body("kinematic_position", translation=(2, 1))
    world.add_joint(bd.Grab(math.inf, anchor2=anchor), cursor, crate)
    xs = [world.step() or crate.local_to_world(anchor).x for _ in range(60)]
    assert max(xs) < 2.1 and crate.local_to_world(anchor) == close((2, 1), 0.06)


def test_a_grab_keeps_to_its_force_in_every_direction_and_wakes_with_its_cursor():
    world = weightless()
    crate, cursor = box(world, 0, 0), world.add_body("kinematic_position")
    grab = world.add_joint(bd.Grab(5), cursor, crate)
    world.run(1)
    assert crate.is_sleeping
    cursor.set_next_kinematic_translation((300, 400))
    world.run(1)
    assert crate.linvel == close((3, 4), 1e-6) and grab.force == close(5)


def test_a_grab_cannot_pull_through_a_wall():
    world = bd.World()
    world.add_collider(bd.Cuboid(0.25, 5), translation=(2, 0))
    crate, cursor = box(world, 0, 0), world.add_body("kinematic_position")
    world.add_joint(bd.Grab(300), cursor, crate)
    cursor.set_next_kinematic_translation((4, 0))
    world.run(1.5)
    assert crate.translation.x == close(1.25, 0.01)


@pytest.mark.parametrize("stiffness, damping", [(200, 30), (200, 400), (1e6, 0), (1e30, 0)])
def test_a_servo_sags_by_load_over_stiffness_and_then_sleeps(stiffness, damping):
    world = bd.World()
    hinge = arm(world)
    hinge.set_servo(0, stiffness, damping)
    world.run(12)
    assert hinge.position == close(-9.81 * 2 / 2 / stiffness, 0.004) and hinge.body2.is_sleeping
    assert hinge.torque == close(9.81, 0.05) and hinge.force == close(9.81, 0.05)


def test_a_servo_keeps_to_its_force_and_to_limits_and_swaps_with_the_motor():
    world = weightless()
    hinge = arm(world, limits=(-1, 1))
    inertia = hinge.body2.inertia + 1
    hinge.set_motor(-5, 100)
    hinge.set_servo(3, 1000, 10, max_force=2)
    world.run(0.5)
    assert hinge.velocity == close(1 / inertia, 0.005) and hinge.torque == close(2)
    hinge.set_servo(3, 1000, 10)
    assert max(world.step() or hinge.position for _ in range(90)) == close(1, 0.02)
    hinge.set_motor(-1, 100)
    world.run(0.5)
    assert hinge.velocity == close(-1, 1e-3)


def test_a_servo_lifts_a_slider():
    world = bd.World()
    lift = box(world, 0, 0)
    slider = world.add_joint(bd.Prismatic(axis=(0, 1)), world.add_body("fixed"), lift)
    slider.set_servo(2, 100, 20)
    world.run(0.2)
    assert slider.velocity == close(lift.linvel.y) and slider.velocity > 1
    world.run(3)
    assert slider.position == close(2 - 0.0981, 0.002)


@pytest.mark.sample(1)
@pytest.mark.parametrize("stiffness", [300, 1e4, 1e9])
def test_an_arm_of_six_servos_takes_its_pose_and_is_still(stiffness):
    world = weightless()
    links = [world.add_body("fixed", translation=(-0.5, 0))]
    for i in range(6):
        links.append(world.add_body("dynamic", bd.Cuboid(0.5, 0.2), translation=(i + 0.5, 0)))
        hinge = world.add_joint(bd.Revolute((0.5, 0), (-0.5, 0)), *links[-2:])
        hinge.set_servo(0.2, stiffness, 0.2 * min(stiffness, 1e3), 200)
    world.run(10)
    assert [joint.position for joint in world.joints] == close([0.2] * 6, 0.01)
    assert np.abs(world.group(links).angvels).max() < 0.02


def test_a_reference_angle_moves_zero_and_the_limits():
    world = bd.World()
    hinge = arm(world, limits=(-1, 1), reference_angle=0.75)
    assert hinge.position == -0.75
    world.run(2)
    assert (hinge.position, hinge.body2.rotation) == close((-1, -0.25), 0.002)
    hinge.spec = bd.Revolute(anchor2=(-1, 0), reference_angle=-0.25)
    assert hinge.position == close(0, 0.002)


def test_a_weld_reports_its_bending_and_breaks_by_it():
    world = bd.World()
    beam = world.add_body("dynamic", bd.Cuboid(1, 0.25), translation=(1, 0))
    spec = bd.Weld(anchor2=(-1, 0))
    weld = world.add_joint(spec, world.add_body("fixed"), beam, break_torque=10)
    assert play(world, 60) == [] and weld.torque == close(9.81, 1e-3)
    weld.break_torque = 9
    assert play(world, 1) == [bd.JointBroken(weld)]


def test_every_kind_and_drive_is_saved_and_goes_on():
    world = floored(allow_sleep=False)
    body, _ = car(world)
    post = world.add_body("fixed", translation=(0, 9))
    specs = [bd.Rod(2), bd.Gear(3), bd.Grab(math.inf), bd.Revolute((3, 0), reference_angle=1)]
    for i, spec in enumerate(specs):
        world.add_joint(spec, post, box(world, 2 + 3 * i, 9), break_torque=1e9)
    world.colliders[-1].mask = 0  # a collision would magnify the last bits
    world.joints[0].set_motor(-3, 50)
    world.joints[-1].set_servo(0.5, 40, 3)
    world.run(1)
    twin = pickle.loads(pickle.dumps(world))
    assert twin.snapshot() == world.snapshot()
    assert [joint.spec for joint in twin.joints] == [joint.spec for joint in world.joints]
    for each in (world, twin):
        each.run(0.2)
    assert twin.joints[-1].position == close(world.joints[-1].position, 1e-3)
    assert twin.get(body.id).translation == close(body.translation, 1e-3)


def test_bad_values_and_the_wrong_kind_are_refused():
    world = weightless()
    hinge = arm(world)
    wheel = world.add_joint(bd.Wheel(1, 1), *world.bodies)
    for make in (
        lambda: bd.Wheel(-1, 0),
        lambda: bd.Wheel(1, 0, axis=(0, 0)),
        lambda: bd.Rod(0),
        lambda: bd.Gear(math.inf),
        lambda: bd.Grab(1, frequency=0),
        lambda: bd.Revolute(reference_angle=math.nan),
        lambda: hinge.set_servo(0, -1, 0),
    ):
        with pytest.raises(ValueError, match="must"):
            make()
    with pytest.raises(TypeError, match="set_servo needs a Revolute or Prismatic joint"):
        wheel.set_servo(0, 1, 1)
