"""However a step is divided into solves, flights, forces and impulses are those of the step."""

import math

import pytest
from builders import DT, box, close, floored, play, weightless

import bodies as bd

DIVISIONS = [{}, {"max_substeps": 3}, {"substeps": 2}, {"substeps": 4}, {"max_substeps": 8}]
each_division = pytest.mark.parametrize("division", DIVISIONS, ids=str)


def busy(world):
    """Add, far off, a rotor that whirls so near a ball that the world takes its most solves."""
    world.add_body("dynamic", bd.Ball(0.1), translation=(-899, 0), gravity_scale=0)
    box(world, -900, 0, angvel=40, gravity_scale=0)
    return world


def test_the_busy_world_does_take_more_solves():
    ends = []
    for world in (floored(), busy(floored())):
        crate = box(world, 0, 0.501, linvel=(0, -2.4))
        world.step()
        ends.append(crate.translation.y)
    assert ends == close([0.458, 0.493], 0.002)


def test_a_calm_world_takes_one_solve():
    results = []
    for most in (1, 4):
        world = floored(max_substeps=most, allow_sleep=False)
        box(world, linvel=(2, 0)), box(world, 30, 60)
        world.add_body("dynamic", bd.Ball(0.3), translation=(-50, 0.3), linvel=(3, 0))
        world.run(2)
        results.append(world.group(world.bodies).poses().tolist())
    assert results[0] == results[1]


@each_division
def test_a_flight_is_the_same_to_the_bit_whatever_else_is_solved(division):
    def flight(world):
        ball = world.add_body("dynamic", bd.Ball(0.2), linvel=(3, 12), angvel=2)
        leaf = box(world, 9, 0, linear_damping=0.3, angular_damping=1, gravity_scale=0.5, angvel=5)
        rocket = box(world, 20, 0)
        fan = box(world, 40, 0, "kinematic_velocity", linvel=(0.1, 0.3), angvel=0.7)
        play(world, 60, lambda _: (rocket.apply_force((1, 20)), rocket.apply_torque(0.1)))
        group = world.group([ball, leaf, rocket, fan])
        return group.poses().tolist(), group.linvels.tolist()

    plain = bd.World(substeps=division.get("substeps", 1), max_substeps=1)
    assert flight(busy(bd.World(**division))) == flight(plain)


def test_a_jump_and_a_projectile_are_the_same_whatever_else_is_solved():
    ends = []
    for world in (floored(max_substeps=1), busy(floored())):
        jumper = box(world, can_sleep=False)
        play(world, 10)
        shot = world.add_projectile((0, 9), (5, 5), gravity_scale=1)
        start, jumper.linvel = jumper.translation, (1, 6)
        play(world, 30)
        ends.append((*(jumper.translation - start), *jumper.linvel, *shot.translation))
    assert ends[0] == close(ends[1])


def spring_by_step(body):
    body.apply_force((-10 * body.translation.x, 0))


def spring_by_reset(body):
    body.reset_forces()
    body.add_force((-10 * body.translation.x, 0))


@pytest.mark.sample(1)
@each_division
@pytest.mark.parametrize("pull", [spring_by_step, spring_by_reset])
@pytest.mark.parametrize("held_by", ["nothing", "floor", "slider"])
def test_a_force_set_before_each_step_adds_no_energy(division, pull, held_by):
    world = busy(floored({"friction": 0}, **division))
    body = box(world, 1, 0.5 if held_by == "floor" else 5, gravity_scale=held_by != "nothing")
    body.colliders[0].friction, body.lock_rotation = 0, True
    if held_by == "slider":
        world.add_joint(bd.Prismatic((0, 5)), world.add_body("fixed"), body)
    world.run(6, lambda _: pull(body))
    assert (body.linvel.x**2 / 2 + 5 * body.translation.x**2) / 5 == close(1, 0.06)


@pytest.mark.sample(1)
@each_division
def test_a_spring_joint_keeps_its_energy(division):
    world = busy(weightless(**division))
    body = box(world, 3, 0)
    world.add_joint(bd.Spring(2, 10, 0), world.add_body("fixed"), body)
    world.run(6)
    assert (body.kinetic_energy + 5 * (body.translation.x - 2) ** 2) / 5 == close(1, 0.06)


@pytest.mark.sample(2)
@each_division
def test_a_force_that_cancels_gravity_holds_a_load_still(division):
    world = busy(bd.World(**division))
    drone, load = box(world, 0, 5), box(world, 0, 3.5)
    world.add_joint(bd.Revolute((0, -1), (0, 0.5)), drone, load)
    world.run(3, lambda _: drone.apply_force((0, 2 * 9.81)))
    assert (load.translation.y, load.linvel.y) == close((3.5, 0), 0.002)


@pytest.mark.sample(2)
@each_division
def test_friction_holds_a_crate_against_a_growing_push(division):
    world = busy(floored(**division))
    crate = box(world, lock_rotation=True)
    world.run(3, lambda _: crate.apply_force((min(2 * world.time, 4.5), 0)))
    assert crate.translation.x == close(0, 1e-3)


@each_division
def test_every_impulse_is_that_of_the_whole_step(division):
    world = busy(floored({"events": True}, **division))
    resting, sleeper = box(world, can_sleep=False), box(world, 5)
    world.run(1)
    for body in (resting, sleeper):
        assert body.contacts[0].impulse == close(9.81 * DT, 1e-6)
    for start in (0.5, 0.51, 0.52):  # so that it lands in different solves
        faller = box(world, -9, start, linvel=(0, -3), lock_rotation=True)
        (event,) = play(world, 1)
        assert event.impulse == close(3 + 9.81 * DT + faller.linvel.y, 1e-6)
        assert faller.contacts[0].impulse == close(event.impulse)
        world.remove(faller)
        world.step()


@each_division
def test_a_joint_reports_the_mean_force_of_a_step_and_breaks_by_it(division):
    world = busy(weightless(**division))
    body = box(world, 0, -1 + 0.02, linvel=(0, -3))
    rope = world.add_joint(bd.Rope(1), world.add_body("fixed"), body, break_force=3.1 / DT)
    assert play(world, 1) == []
    assert rope.force * DT == close(3 + body.linvel.y, 1e-6) and rope.force * DT > 1


def test_a_stack_is_not_jolted_when_the_effort_changes():
    world = floored(allow_sleep=False)
    stack = world.group(box(world, 0, 0.5 + level) for level in range(5))
    world.run(5)
    for most in (1, 4, 2, 8, 1, 3):
        world.substeps = most
        for _ in range(10):
            world.step()
            assert abs(stack.linvels).max() < 1e-3


def test_a_sleeper_wakes_calmly_whatever_the_solves_were_when_it_slept():
    world = floored(substeps=8)
    stack = world.group(box(world, 0, 0.5 + level) for level in range(6))
    world.run(1)
    world.substeps = 1
    stack[0].wake_up()
    world.step()
    assert abs(stack.linvels).max() < 1e-3


@pytest.mark.parametrize("value", [0, 1001, 1.5, math.nan, None])
def test_a_bad_max_substeps_is_refused(value):
    with pytest.raises((TypeError, ValueError), match="max_substeps"):
        bd.World(max_substeps=value)
