"""A few bodies are stepped in Python loops, and many in NumPy. Both ways give the same."""

import numpy as np
import pytest
from builders import box, close, floored, play

import bodies as bd
from bodies._base import limits


def stack(world):
    for y in range(3):
        box(world, 0.1 * y, 0.6 + 1.1 * y, angvel=y).colliders[0].density = 1 + 9 * y


def bounces(world):
    world.add_collider(bd.Tiles([[1, 1, 0], [1, 1, 1]]), translation=(-1, -1))
    for x in range(3):
        ball = world.add_body("dynamic", translation=(x, 2), linvel=(1, -3 * x), linear_damping=x)
        ball.add_collider(bd.Ball(0.3), translation=(0.1, 0), restitution=0.9)
        ball.add_torque(0.01)


def pusher(world):
    box(world, angular_damping=2, gravity_scale=2)
    box(world, -1.1, 0.6, "kinematic_velocity", linvel=(2, 0))
    box(world, 3, lock_y=True, linvel=(-1, 0))


def shots(world):
    for x in range(4):
        shot = box(world, 1.5 * x, 2 + 0.3 * x, linvel=(40 - 30 * x, -9), angvel=x)
        shot.ccd_enabled = x != 2


def linkage(world):
    specs = [
        bd.Revolute((0.5, 0), (-0.7, 0), limits=(-0.3, 0.2)),
        bd.Prismatic((0.5, 0), (-0.7, 0.1), limits=(0, 0.2)),
        bd.Rope(0.2, (0.5, 0), (-0.5, 0)),
        bd.Weld((0.5, 0), (-0.7, 0)),
        bd.Rod(0.3, (0.5, 0), (-0.5, 0)),
        bd.Revolute((0.5, 0), (-0.7, 0)),
    ]
    parts = [box(world, 0, 1.5, "fixed")]
    for spec in specs:
        parts.append(box(world, 1.2 * len(parts), 1.5))
        world.add_joint(spec, *parts[-2:])
    world.add_joint(bd.Gear(-2), parts[-1], box(world, 20, 9))
    world.joints[0].set_motor(1, 30), world.joints[1].set_motor(-1, 3)


def springs(world):
    parts = [box(world, 0, 3, "fixed")]
    for spec in (
        bd.Revolute((0.5, 0), (-0.7, 0)),
        bd.Wheel(900, 20, (1.2, 0), limits=(-0.1, 0.1)),
        bd.Spring(0.3, 500, 9, (0.5, 0), (-0.5, 0)),
        bd.Grab(8, (0.5, 0), (-0.5, 0.1)),
    ):
        parts.append(box(world, 1.2 * len(parts), 3))
        world.add_joint(spec, *parts[-2:])
    world.joints[0].set_servo(0.3, 400, 30), world.joints[1].set_motor(2, 3)


@pytest.mark.parametrize("max_substeps", [1, 4])
@pytest.mark.parametrize("build", [stack, bounces, pusher, shots, linkage, springs])
def test_both_ways_agree(build, max_substeps, monkeypatch):
    results = []
    for few in (limits.FEW, 0):
        monkeypatch.setattr(limits, "FEW", few)
        build(world := floored(max_substeps=max_substeps))
        group, joints, trace = world.group(world.bodies), world.joint_group(world.joints), []
        for _ in range(60):
            world.step()
            parts = group.poses(), group.linvels, group.angvels, joints.forces, joints.torques
            trace.append(np.concatenate([part.ravel() for part in parts]))
        results.append(np.array(trace))
    assert results[0] == close(results[1], 1e-6)


def test_a_flight_is_the_same_to_the_bit_in_a_crowd():
    ends = []
    for crowd in (0, 50):
        world = bd.World()
        for x in range(crowd):
            box(world, 99 + 2 * x)
        fliers = [box(world, 9 * d, linvel=(0.3, 7), angvel=3, linear_damping=d) for d in (0, 0.7)]
        play(world, 100)
        ends.append([(body.translation, body.rotation, body.linvel) for body in fliers])
    assert ends[0] == ends[1]


def test_a_world_that_is_all_asleep_still_notices_every_edit():
    world = floored()
    crate, lift = box(world), box(world, 5, 5, "kinematic_position")

    def after(edit):
        world.run(2)
        assert not world.active_bodies
        edit()
        return play(world, 2)

    assert (
        len(after(lambda: world.add_collider(bd.Ball(0.1), translation=(0, 0.5), sensor=True))) == 1
    )
    assert len(after(lambda: world.remove(world.colliders[-1]))) == 1
    assert len(after(lambda: world.add_projectile((0, 2), (0, -99)))) == 1
    after(lambda: lift.set_next_kinematic_translation((6, 6)))
    after(lambda: crate.apply_force((0, 999), wake_up=False))
    after(lambda: crate.apply_impulse((0, 1)))
    assert lift.translation == (6, 6) and crate.linvel.y == close(1 - 9.81 / 30, 0.01)
    assert world.time == close(12.2)
