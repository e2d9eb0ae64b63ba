"""Falling asleep, and every edit that must wake a sleeper."""

import math
import sys

import pytest
from builders import BOX, DT, box, close, floored, play, weightless

import bodies as bd


def sleeping_stack():
    """Two crates on a fixed shelf, and one far away that nothing should disturb."""
    world = floored()
    shelf = box(world, 0, 3, "fixed")
    lower, upper, far = box(world, 0, 4), box(world, 0, 5), box(world, 20)
    play(world, 120)
    assert lower.is_sleeping and upper.is_sleeping and far.is_sleeping
    return world, shelf, lower, upper, far


@pytest.mark.parametrize(("speed", "sleeps"), [(0.04, True), (0.06, False)])
def test_sleep_comes_after_half_a_second_below_5_cm_a_second(speed, sleeps):
    world = weightless()
    body = box(world, linvel=(speed, 0), linear_damping=1e-20)  # so it would stop in the end
    play(world, 29)
    assert not body.is_sleeping
    play(world, 3)
    assert (body.is_sleeping, body.linvel) == (sleeps, (0 if sleeps else speed, 0))


def test_damping_forces_and_gravity_scale_do_not_keep_a_body_awake():
    world = floored()
    body = box(world, linear_damping=1, angular_damping=1, gravity_scale=3)
    body.add_force((1, -50))
    play(world, 90)
    assert body.is_sleeping


def test_can_sleep_keeps_a_whole_island_awake():
    world, _, lower, upper, far = sleeping_stack()
    lower.can_sleep = False
    lower.sleep()
    play(world, 120)
    assert [body.is_sleeping for body in (lower, upper, far)] == [False, False, True]
    lower.can_sleep = True
    play(world, 40)
    assert upper.is_sleeping


@pytest.mark.parametrize(
    ("method", "value"),
    [("apply_force", (0, -30)), ("apply_impulse", (0, -0.5)), ("apply_torque", 0.1)],
)
@pytest.mark.parametrize("wake_up", [False, True])
def test_a_push_without_waking_neither_wakes_nor_keeps_awake(method, value, wake_up):
    world = floored()
    body = box(world)
    play(world, 90, lambda _: getattr(body, method)(value, wake_up=wake_up))
    assert body.is_sleeping != wake_up
    getattr(body, method)(value, wake_up=wake_up)
    assert (body.is_sleeping and body.linvel == (0, 0)) != wake_up


def test_a_one_step_force_on_a_sleeper_is_not_kept_for_later():
    world = weightless()
    body = box(world)
    body.sleep()
    body.apply_force((60, 0), wake_up=False)
    world.step()
    body.wake_up()
    world.step()
    assert body.linvel == (0, 0)


def test_a_sleeper_that_is_hit_keeps_its_own_gravity():
    world = bd.World()
    sleeper = box(world, 0, 0, gravity_scale=0)
    play(world, 40)
    box(world, -2, 0, gravity_scale=0, linvel=(4, 0)).colliders[0].friction = 0
    play(world, 60)
    assert sleeper.linvel == close((2, 0), 1e-6)


EDITS = {
    "remove the body": lambda world, shelf: world.remove(shelf),
    "remove the collider": lambda world, shelf: world.remove(shelf.colliders[0]),
    "move the body": lambda world, shelf: setattr(shelf, "translation", (9, 3)),
    "move it in a group": lambda world, shelf: setattr(
        world.group([shelf]), "translations", (9, 3)
    ),
    "move the collider": lambda world, shelf: setattr(shelf.colliders[0], "translation", (9, 0)),
    "shrink it": lambda world, shelf: setattr(shelf.colliders[0], "shape", bd.Cuboid(0.5, 0.01)),
    "disable it": lambda world, shelf: setattr(shelf, "enabled", False),
    "release it": lambda world, shelf: setattr(shelf, "body_type", "dynamic"),
    "mask it": lambda world, shelf: setattr(shelf.colliders[0], "mask", 0),
    "regroup it": lambda world, shelf: setattr(shelf.colliders[0], "groups", 0),
    "make it a sensor": lambda world, shelf: setattr(shelf.colliders[0], "sensor", True),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("support", ["fixed", "kinematic_position"])
def test_an_edit_of_a_support_wakes_what_is_on_it_and_nothing_else(edit, support):
    world, shelf, _, upper, far = sleeping_stack()
    shelf.body_type = support
    play(world, 60)
    assert upper.is_sleeping
    EDITS[edit](world, shelf)
    assert not upper.is_sleeping and far.is_sleeping
    play(world, 30)
    assert upper.translation.y < 4.7


@pytest.mark.sample(5)
@pytest.mark.parametrize("edit", EDITS)
def test_a_body_about_to_sleep_does_not_hang_in_the_air(edit):
    for steps in range(28, 34):
        world = floored()
        shelf, crate = box(world, 0, 3, "fixed"), box(world, 0, 4)
        play(world, steps)
        EDITS[edit](world, shelf)
        play(world, 30)
        assert crate.translation.y < 3.7


def test_a_new_wall_wakes_a_sleeper_that_it_overlaps_but_a_sensor_does_not():
    world, _, _, _, far = sleeping_stack()
    world.add_collider(BOX, translation=(20.7, 0.5), sensor=True)
    world.step()
    assert far.is_sleeping
    world.add_collider(BOX, translation=(20.7, 0.5))
    play(world, 60)
    assert far.translation.x == close(19.7, 0.01)


@pytest.mark.parametrize(("name", "value"), [("gravity", (0, 5)), ("allow_sleep", False)])
def test_gravity_and_allow_sleep_wake_everyone(name, value):
    world = floored()
    crates = world.group(box(world, 2 * i) for i in range(20))
    play(world, 60)
    setattr(world, name, value)
    assert not crates.sleeping.any()
    play(world, 40)
    assert not crates.sleeping.any()


def test_sleep_and_wake_up_act_on_the_whole_island_at_once():
    world = bd.World()
    lower, upper, apart = box(world, linvel=(3, 0)), box(world, 0, 1.5), box(world, 5)
    hanging = box(world, 0, -3)
    world.add_joint(bd.Rope(4), lower, hanging)
    for _ in range(2):
        lower.sleep()
        lower.sleep()
        assert upper.is_sleeping and hanging.is_sleeping and not apart.is_sleeping
        assert lower.linvel == (0, 0)
        play(world, 10)
        assert lower.translation == (0, 0.5) and hanging.is_sleeping
        upper.wake_up()
        assert not lower.is_sleeping
    lower.sleep()
    hanging.wake_up()
    world.step()
    assert upper.linvel.y == close(-9.81 * DT)


def test_long_steps_do_not_put_a_falling_body_to_sleep():
    world = bd.World((0, -1), dt=1)
    body = box(world, 0, 0)
    play(world, 3)
    assert body.translation.y == -6


def python_lines_in_a_step(count):
    world = floored({"friction": 0.5})
    plain = [(2 * i - 90, 0.5) for i in range(count)]
    world.add_bodies("dynamic", BOX, translations=plain, can_sleep=False)
    busy = world.add_bodies("dynamic", translations=[(x, 9) for x, _ in plain], gravity_scale=0)
    busy.add_collider(BOX, events=True, friction=0.1)
    world.add_collider(bd.Cuboid(100, 1), translation=(0, 9), sensor=True)
    for body in busy:
        world.add_joint(bd.Rope(1), body, box(world, *body.translation, "fixed"), break_force=9)
    play(world, 60)
    assert busy.sleeping.all()
    lines = []

    def trace(frame, event, _):
        lines.append(event)
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    world.step()
    sys.settrace(before)
    return len(lines)


def test_no_python_runs_for_a_plain_body_or_for_any_sleeper():
    assert python_lines_in_a_step(20) == python_lines_in_a_step(80)


@pytest.mark.parametrize("length", [0.2, 1, 9])
def test_a_small_pendulum_sleeps_only_at_the_bottom(length):
    world = bd.World()
    start = bd.heading(0.015 / length - math.pi / 2) * length
    bob = world.add_body("dynamic", bd.Ball(0.02), translation=start)
    world.add_joint(bd.Rod(length), world.add_body("fixed"), bob)
    world.run(4)
    assert not bob.is_sleeping or abs(bob.translation.x) < 1e-3
    bob.linear_damping = 2
    world.run(10)
    assert bob.is_sleeping and abs(bob.translation.x) < 1e-3 * length + 1e-3


def test_a_ball_does_not_freeze_on_a_gentle_slope():
    world = bd.World(bd.heading(0.004 - math.pi / 2) * 9.81)
    world.add_collider(bd.Cuboid(9, 1), translation=(0, -1))
    ball = world.add_body("dynamic", bd.Ball(0.5), translation=(0, 0.5))
    world.run(3)
    assert ball.linvel.x == close(2 / 3 * 0.004 * 9.81 * 3, 1e-4)


@pytest.mark.parametrize("push", ["gravity", "add_force", "apply_force", "add_torque"])
def test_a_body_that_a_weak_force_is_speeding_up_stays_awake(push):
    world = bd.World((0, 0.002 * (push == "gravity")))
    rock = box(world, 0, 0)
    rock.add_force((0, 0.002 * (push == "add_force")))
    rock.add_torque(0.002 * rock.inertia * (push == "add_torque"))
    world.run(3, lambda _: rock.apply_force((0, 0.002 * (push == "apply_force")), wake_up=False))
    assert rock.linvel.y + rock.angvel == close(0.006)


def test_a_still_body_falls_when_its_support_is_shot_away():
    world = floored({"friction": 0})
    prop, load = box(world, lock_rotation=True), box(world, 0, 1.5, lock_rotation=True)
    prop.colliders[0].friction = load.colliders[0].friction = 0
    prop.linvel = (0.3, 0)
    world.run(5)
    assert load.translation.y == close(0.5, 0.002)
