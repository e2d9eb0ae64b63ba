"""Joints: what each kind holds, and what it survives."""

import copy
import math
from itertools import pairwise

import pytest
from builders import DT, TYPES, box, close, play, weightless

import bodies as bd

SPECS = [
    bd.Revolute(anchor2=(0, 1), limits=(-1, 1)),
    bd.Prismatic(axis=(0, 1), limits=(-1, 0)),
    bd.Weld(anchor2=(0, 1)),
    bd.Rope(1),
    bd.Spring(1 - 9.81 / 100, 100, 10),
]


def hang(spec, **options):
    """A 1 kg crate that hangs 1 m under a fixed hook."""
    world = bd.World()
    hook, load = world.add_body("fixed"), box(world, 0, -1)
    return world, hook, load, world.add_joint(spec, hook, load, **options)


@pytest.mark.parametrize("spec", SPECS)
def test_each_kind_holds_its_load_reports_it_and_sleeps(spec):
    world, hook, load, joint = hang(spec)
    play(world, 180)
    assert load.translation == close((0, -1), 0.005)
    assert joint.force == close(9.81, 0.05)
    assert load.is_sleeping
    assert hook.joints == load.joints == world.joints == (joint,)


@pytest.mark.parametrize("spec", SPECS)
def test_each_kind_breaks_once_under_too_much_load(spec):
    world, _, load, joint = hang(spec, break_force=40)
    assert play(world, 60) == []
    load.add_force((0, -40))
    assert play(world, 60) == [bd.JointBroken(joint)]
    assert joint.removed and not load.joints and load.translation.y < -5
    assert joint.body2 is load and copy.deepcopy(joint).body2.translation == load.translation


def test_lowering_break_force_breaks_a_sleeping_joint():
    world, _, _, joint = hang(SPECS[0])
    play(world, 60)
    joint.break_force = 5
    assert play(world, 1) == [bd.JointBroken(joint)]


@pytest.mark.sample(12)
@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("hook_type", TYPES)
@pytest.mark.parametrize("load_type", TYPES)
def test_each_kind_survives_type_changes_locks_and_disabling(spec, hook_type, load_type):
    world, hook, load, _ = hang(spec)
    play(world, 60)
    hook.body_type, load.body_type = hook_type, load_type
    play(world, 20)
    for name in ("lock_rotation", "lock_x", "lock_y", "enabled"):
        setattr(load, name, not getattr(load, name))
        play(world, 3)
    load.enabled, load.lock_y, load.body_type = True, False, "dynamic"
    play(world, 60)
    assert load.translation == close((0, -1), 0.02)


@pytest.mark.parametrize("spec", SPECS)
def test_removing_either_body_removes_the_joint_and_wakes_the_other(spec):
    world, hook, load, joint = hang(spec)
    play(world, 180)
    world.remove(hook)
    assert joint.removed and not load.is_sleeping
    play(world, 30)
    assert load.linvel.y == close(-9.81 / 2, 1e-6)


@pytest.mark.sample(5)
@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("hook_type", TYPES[1:])
def test_a_moving_anchor_wakes_what_hangs_from_it(spec, hook_type):
    world, hook, load, _ = hang(spec)
    hook.body_type = hook_type
    play(world, 180)
    assert load.is_sleeping

    def creep(_):
        if hook_type == "kinematic_velocity":
            hook.linvel = (0, 0.02)
        elif hook_type == "kinematic_position":
            hook.set_next_kinematic_translation(hook.translation + (0, 0.02 * DT))
        else:
            hook.translation += (0, 0.02 * DT)

    play(world, 300, creep)
    assert load.translation.y == close(-0.9, 0.005)


def test_a_pendulum_has_the_period_of_the_formula():
    world = bd.World(dt=1 / 240)
    start = bd.Vec2d(0, -2).rotated(0.1)
    bob = world.add_body("dynamic", bd.Ball(0.01), translation=start, rotation=0.1)
    world.add_joint(bd.Revolute(anchor2=(0, 2)), world.add_body("fixed"), bob)
    world.run(math.tau * math.sqrt(2 / 9.81) * 1.25)
    assert bob.translation == close((0, -2), 0.003)


@pytest.mark.parametrize("velocity", [-2, 0.01, 2])
@pytest.mark.parametrize("spec", [bd.Revolute(limits=(-1, 1)), bd.Prismatic(limits=(-1, 1))])
def test_a_motor_runs_at_its_speed_up_to_the_limit(spec, velocity):
    world = weightless()
    joint = world.add_joint(spec, world.add_body("fixed", rotation=0.0), box(world, 0, 0))
    joint.set_motor(velocity, 1000)
    play(world, 15)
    assert joint.position == close(velocity / 4, 1e-6)
    play(world, 105)
    assert joint.position == close(max(-1, min(2 * velocity, 1)), 0.01)


def test_a_motor_gives_no_more_than_its_force_and_can_brake_or_coast():
    for spec, load in ((bd.Revolute(), 1 / 6), (bd.Prismatic(axis=(3, 4)), 1)):
        world = weightless()
        body = box(world, 0, 0)
        joint = world.add_joint(spec, world.add_body("fixed"), body)
        joint.set_motor(100, 2)
        play(world, 60)
        joint.set_motor(0, 0)
        play(world, 30)
        assert body.angvel + body.linvel.length == close(2 / load, 1e-6)
        joint.set_motor(0, 4)
        play(world, 90)
        assert body.is_sleeping


def test_a_slider_between_free_bodies_keeps_momentum_and_their_angle():
    world = weightless()
    first, second = box(world, 0, 0, rotation=0.5), box(world, 0, 0, rotation=1.5)
    joint = world.add_joint(bd.Prismatic(), first, second)
    joint.set_motor(1, 100)
    play(world, 60)
    assert first.linvel + second.linvel == close((0, 0))
    assert second.translation - first.translation == close(bd.heading(0.5), 1e-6)
    assert (joint.position, second.rotation - first.rotation) == close((1, 1), 1e-6)


def test_limits_do_not_unwind_turns_made_before_joining():
    world = weightless()
    wheel = box(world, 0, 0, rotation=3 * math.tau + 0.2)
    joint = world.add_joint(bd.Revolute(limits=(-1, 1)), world.add_body("fixed"), wheel)
    play(world, 10)
    assert (joint.position, wheel.angvel) == close((0.2, 0))


def test_a_rope_is_slack_until_taut_and_can_be_reeled_in():
    world, _, load, joint = hang(bd.Rope(3))
    play(world, 30)
    assert (load.linvel.y, joint.force) == close((-9.81 / 2, 0))
    play(world, 120)
    joint.spec = bd.Rope(2.95)
    play(world, 120)
    assert load.translation.y == close(-2.95, 0.01)


@pytest.mark.sample(1)
@pytest.mark.parametrize("stiffness", [1e3, 1e6, 1e300])
@pytest.mark.parametrize("damping", [0, 1e9])
def test_a_web_of_springs_of_any_stiffness_stays_stable(stiffness, damping):
    world = weightless()
    knots = [box(world, *bd.heading(i) * 3, linvel=bd.heading(i * 2)) for i in range(6)]
    for i, knot in enumerate(knots):
        for other in knots[:i]:
            length = knot.translation.get_distance(other.translation)
            spring = bd.Spring(length, stiffness, damping, (0.3, 0), (0.3, 0))
            world.add_joint(spring, knot, other)
    knots[0].colliders[0].density = 0.01
    energy = sum(knot.kinetic_energy for knot in knots)
    world.dt = 1 / 30
    play(world, 600)
    assert sum(knot.kinetic_energy for knot in knots) < 1.5 * energy


def test_jointed_bodies_collide_only_if_asked():
    for collide in (False, True):
        world = weightless()
        first, second = box(world, 0, 0), box(world, 0.5, 0)
        world.add_joint(bd.Rope(5), first, second).collide = collide
        play(world, 60)
        assert second.translation.x - first.translation.x == close(1 if collide else 0.5, 0.01)


def test_joint_mistakes_are_refused():
    world, hook, load, joint = hang(bd.Weld())
    with pytest.raises(ValueError, match="two bodies"):
        world.add_joint(bd.Weld(), hook, hook)
    with pytest.raises(ValueError, match="another world"):
        world.add_joint(bd.Weld(), load, box(bd.World()))
    with pytest.raises(TypeError, match="Revolute or Prismatic"):
        joint.set_motor(1, 1)
    with pytest.raises(ValueError, match="lower first"):
        bd.Revolute(limits=(1, -1))
    assert world.joints == (joint,)


def chain(world, count, ball_mass):
    """Links of 40 cm and 0.25 kg, held out almost sideways, with a ball at the end."""
    above, links = world.add_body("fixed"), []
    for i in range(count):
        link = world.add_body("dynamic", translation=bd.heading(-0.5) * 0.4 * (i + 0.5))
        link.rotation = -0.5
        link.add_collider(bd.Cuboid(0.2, 0.04), density=8, mask=0)
        world.add_joint(bd.Revolute((0.2 * (i > 0), 0), (-0.2, 0)), above, link)
        links.append(above := link)
    above.add_collider(bd.Ball(0.35), density=ball_mass / 0.385, mask=0)
    return links


@pytest.mark.sample(1)
@pytest.mark.parametrize(
    ("ball_mass", "stretch"), [(0.3, 1.005), (10, 1.015), (20, 1.02), (250, 1.15)]
)
def test_a_swinging_chain_holds_together(ball_mass, stretch):
    """The last ball is a thousand times a link."""
    world = bd.World()
    end = chain(world, 12, ball_mass)[-1]
    for _ in range(600):
        world.step()
        assert end.translation.length < 4.6 * stretch


@pytest.mark.sample(1)
@pytest.mark.parametrize(("load", "gap"), [(0, 0.001), (3, 0.002), (10, 0.005)])
def test_a_bridge_comes_to_rest(load, gap):
    """Without damping it would swing on, and what swings must not sleep."""
    world = bd.World()
    bank = world.add_body("fixed")
    hinges = [bd.Vec2d(0.8 * i, -0.022 * i * (12 - i)) for i in range(13)]
    planks = [
        world.add_body("dynamic", translation=(a + b) / 2, rotation=(b - a).angle, linear_damping=1)
        for a, b in pairwise(hinges)
    ]
    world.group(planks).add_collider(bd.Cuboid(0.38, 0.08), density=8)
    for hinge, (a, b) in zip(hinges, pairwise([bank, *planks, bank]), strict=True):
        world.add_joint(bd.Revolute(a.world_to_local(hinge), b.world_to_local(hinge)), a, b)
    box(world, 4.8, 0, additional_mass=load)
    world.run(25)
    assert all(plank.is_sleeping for plank in planks)
    for joint in world.joints:
        first, second = joint.body1.local_to_world, joint.body2.local_to_world
        assert first(joint.spec.anchor1) == close(second(joint.spec.anchor2), gap)


def test_a_chain_of_welds_and_sliders_closes_its_gaps_without_gaining_speed():
    world = weightless()
    first, second, third = box(world, 0, 0), box(world, 2.05, 0), box(world, 4, 0.08)
    world.add_joint(bd.Weld((1, 0), (-1, 0)), first, second)
    world.add_joint(bd.Prismatic(), second, third)
    play(world, 60)
    assert first.world_to_local(second.translation) == close((2, 0), 0.005)
    assert second.world_to_local(third.translation).y == close(0, 0.005)
    assert sum(body.kinetic_energy for body in world.bodies) == close(0)


def test_a_chain_that_falls_in_a_heap_goes_to_sleep():
    world = bd.World()
    world.add_collider(bd.Polyline([(-1, 0), (1.5, -4), (2.5, -4), (6, 0)]))
    links = chain(world, 10, 0.3)
    for link in links:
        for collider in link.colliders:
            collider.mask = ~0
    world.remove(world.joints[0])
    world.run(15)
    assert all(link.is_sleeping for link in links)


@pytest.mark.parametrize("kind", [bd.Weld, bd.Prismatic])
@pytest.mark.parametrize("shape", [bd.Cuboid(0.5, 0.5), bd.Ball(0.05)])
def test_a_held_angle_bears_a_load_on_a_long_lever(kind, shape):
    world = bd.World()
    load = world.add_body("dynamic", shape, translation=(5, 0), rotation=1)
    joint = world.add_joint(
        kind((0, 0), load.world_to_local((0, 0))), world.add_body("fixed"), load
    )
    play(world, 60)
    assert (*load.translation, load.rotation, joint.force) == close(
        (5, 0, 1, 9.81 * load.mass), 1e-6
    )


def test_a_weld_makes_two_free_bodies_move_as_one():
    world = weightless()
    first, second = box(world, 0, 0), box(world, 6, 0, rotation=2, additional_mass=2)
    world.add_joint(bd.Weld((3, 0), second.world_to_local((3, 0))), first, second)
    first.apply_impulse((0, 2))
    play(world, 120)
    assert first.world_to_local(second.translation) == close((6, 0), 0.005)
    assert first.angvel == close(-2 * 4.5 / (4 / 6 + 27), 0.005)


def test_an_arm_comes_to_rest_on_its_limit():
    world = bd.World()
    arm = box(world, 2, 0)
    joint = world.add_joint(bd.Revolute((0, 0), (-2, 0), (-0.3, 0.3)), world.add_body("fixed"), arm)
    world.run(5)
    assert arm.is_sleeping and joint.position == close(-0.3, 0.005)
