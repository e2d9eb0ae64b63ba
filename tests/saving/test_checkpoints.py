"""Checkpoints and rewinds, and the forces that snapshots keep."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from builders import BOX, box, close, floored, play
from busy import busy_world, story

import bodies as bd


def test_any_checkpoint_replays_to_the_bit_in_any_order():
    world = busy_world()
    marks, futures = [], []
    for _ in range(3):
        marks.append(world.checkpoint())
        futures.append(story(world, 40))
    for number in (0, 2, 1, 1, 0):
        world.remove(world.bodies[number])
        world.colliders[0].set_tile(0, 10, False)
        world.joints[-1].set_servo(1, 10, 1)
        world.gravity, world.substeps, world.length_unit = (1, 1), 1, 2
        box(world, 3, 3).add_collider(BOX, restitution=1)
        play(world, 7)
        world.rewind(marks[number])
        assert story(world, 40) == futures[number]


def test_handles_groups_and_controllers_outlive_a_rewind():
    world = floored()
    crates = world.add_bodies("dynamic", BOX, translations=[(0, 0.5), (2, 0.5)], user_data=[1, 2])
    rope = world.add_joint(bd.Rope(3), *crates)
    hero = box(world, 9, 0.51, "kinematic_position")
    controller, shot = bd.CharacterController(hero), world.add_projectile((0, 9), (0, -99))
    world.step()
    before = world.bodies, world.colliders, world.joints, world.projectiles
    mark = world.checkpoint()
    world.run(1)
    world.remove(crates[0]), world.remove(hero)
    crates[1].user_data, extra = np.zeros(3), box(world, 5)
    box(bd.World())  # it takes the rows that were freed
    world.rewind(mark)
    assert (world.bodies, world.colliders, world.joints, world.projectiles) == before
    assert extra.removed and shot.alive and not rope.removed and crates[0].joints == (rope,)
    assert crates.poses() == close(np.array([(0, 0.5, 0), (2, 0.5, 0)]), 1e-3)
    assert crates[1].user_data == 2 and controller.move((0, -1)).grounded
    newer = box(world, 7)
    twin, old, new = pickle.loads(pickle.dumps((world, extra, newer)))
    assert newer.id == extra.id and old.removed and new is twin.bodies[-1]


def test_sleepers_stay_asleep_with_their_loads_and_wake_as_before():
    world = floored()
    stack = world.group([box(world, 0, 0.5 + y) for y in range(4)])
    world.run(2)
    poses, mark = stack.poses(), world.checkpoint()
    for _ in range(2):
        play(world, 5)
        assert stack.sleeping.all() and np.array_equal(stack.poses(), poses)
        assert stack[0].contacts[0].impulse == close(4 * 9.81 / 60, 0.01)
        world.remove(world.colliders[0])
        play(world, 30)
        assert stack.translations[:, 1].max() < 3
        world.rewind(mark)


def heavy_scene():
    world = floored(allow_sleep=False)
    for y in range(8):
        box(world, 0, 0.5 + y).colliders[0].density = 1 + 3 * y
    links = [world.add_body("fixed", translation=(9, 20))]
    for i in range(8):
        links.append(box(world, 9, 19 - i, additional_mass=50 * (i == 7)))
        world.add_joint(bd.Revolute((0, -0.5), (0, 0.5)), *links[-2:])
    world.run(20)
    return world


@pytest.mark.sample(1)
@pytest.mark.parametrize("way", ["checkpoint", "restore"])
def test_a_loaded_stack_and_chain_feel_no_jolt(way):
    world, untouched = heavy_scene(), heavy_scene()
    if way == "restore":
        world = bd.World.restore(world.snapshot())
    ours, theirs = (each.group(each.bodies) for each in (world, untouched))
    for _ in range(40):
        if way == "checkpoint":
            world.checkpoint()
        world.step(), untouched.step()
        assert ours.linvels == close(theirs.linvels, 0.001)


def test_a_checkpoint_lets_go_of_what_was_removed_when_it_is_dropped():
    class Data:
        pass

    world = floored()
    data = weakref.ref(box(world, user_data=Data()).user_data)
    mark = world.checkpoint()
    world.remove(world.bodies[0])
    gc.collect()
    assert data() is not None
    del mark
    gc.collect()
    assert data() is None


def test_a_wrong_checkpoint_or_moment_is_refused():
    world, marks = floored(), []
    world.run(0.1, lambda world: marks.append(world.checkpoint()))
    with pytest.raises(ValueError, match="another world"):
        floored().rewind(marks[0])
    with pytest.raises(TypeError, match="checkpoint must be"):
        world.rewind(world.snapshot())
    with pytest.raises(RuntimeError, match="cannot rewind from inside"):
        world.run(1, lambda world: world.rewind(marks[0]))
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(marks[0])
    world.rewind(marks[3])
    assert world.time == close(3 / 60)


def test_the_solves_after_a_rewind_do_not_depend_on_what_came_before_it():
    world = floored()
    box(world, linvel=(9, 0))
    mark, futures = world.checkpoint(), []
    for _ in range(2):
        play(world, 3)
        futures.append(world.snapshot())
        world.rewind(mark)
    assert futures[0] == futures[1]


def test_a_checkpoint_does_not_release_a_ram_that_was_just_switched_off():
    world = bd.World()
    load = world.add_body("dynamic", bd.Ball(0.2), translation=(0, -3), mass=10)
    ram = world.add_joint(bd.Rod(3), world.add_body("fixed"), load)
    ram.set_motor(-1, 20)
    world.run(0.2)
    ram.set_motor(0, 0)
    world.checkpoint()
    world.run(1)
    assert load.translation.y == pytest.approx(-3, abs=0.001)
