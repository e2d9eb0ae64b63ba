"""Nothing that the solver carries outlives the edit that ends it."""

import math
import pickle
import random

import pytest
from builders import box, close, floored, play, weightless

import bodies as bd


@pytest.mark.parametrize("edit", ["additional_mass", "enabled"])
@pytest.mark.parametrize("drive", ["motor", "servo"])
def test_the_first_run_after_a_checkpoint_is_like_its_replays(edit, drive):
    world = bd.World()
    links = [world.add_body("fixed")]
    for i in range(6):
        links.append(world.add_body("dynamic", bd.Cuboid(0.5, 0.1), translation=(i + 0.5, 0)))
        hinge = world.add_joint(bd.Revolute((0.5 * (i > 0), 0), (-0.5, 0)), *links[-2:])
        hinge.set_motor(1, 0.001) if drive == "motor" else hinge.set_servo(1, 0.1, 0.01)
    mark, futures = world.checkpoint(), []
    for _ in range(2):
        setattr(links[2], edit, {"additional_mass": 0.1, "enabled": False}[edit])
        world.run(0.5)
        futures.append(world.snapshot())
        world.rewind(mark)
    assert futures[0] == futures[1]


@pytest.mark.parametrize("hub_type", ["fixed", "dynamic"])
def test_the_joints_of_a_hub_may_come_and_go_in_any_order(hub_type):
    """Each spoke lies within the hub, and is thrown out if the engine loses their joint."""
    world, rng = bd.World((0, 0)), random.Random(0)
    hub = world.add_body(hub_type, bd.Ball(99))

    def add_spoke(i):
        spoke = box(world, i % 20 * 2, i // 20 * 2, lock_x=i % 2)
        world.add_joint(bd.Rope(99), *rng.sample([hub, spoke], 2))

    for i in range(100):
        add_spoke(i)
    mark = world.checkpoint()
    for i in range(100, 260):
        world.remove(rng.choice(world.bodies[1:]))
        add_spoke(i)
        if i % 70 == 0:
            world.rewind(mark)
    group = world.group(world.bodies)
    start = group.translations
    play(world, 3)
    assert (group.translations == start).all()
    for spoke in rng.sample(world.bodies[1:], 100):
        world.remove(spoke)
    assert not world.joints


@pytest.mark.parametrize("crowd", [0, 20])
@pytest.mark.parametrize("rule", ["average", "min"])
def test_a_floor_that_turns_to_ice_pushes_nothing(crowd, rule):
    world = floored()
    crates = [box(world, 3 * i, linvel=(5, 0)) for i in range(1 + crowd)]
    play(world, 20)
    speed = crates[0].linvel.x
    for collider in world.colliders[: 1 if rule == "min" else None]:
        collider.friction, collider.friction_combine = 0, rule
    for each in (world, bd.World.restore(world.snapshot())):
        play(each, 30)
        assert each.bodies[0].linvel.x == close(speed, 1e-6)


def test_a_platform_that_stops_being_one_way_is_solid_to_what_is_passing():
    world = bd.World()
    ledge = world.add_collider(bd.Cuboid(5, 0.1), one_way=(0, 1))
    crate = box(world, 0, -0.8, linvel=(0, 5.3))
    while crate.translation.y < 0.5:
        world.step()
    ledge.one_way = None
    world.run(1)
    assert crate.translation.y == close(0.6, 0.01)


@pytest.mark.parametrize("asleep", [False, True])
def test_pooled_bodies_come_back_with_no_forces_of_others(asleep):
    world = floored()
    column = world.add_bodies("dynamic", bd.Ball(0.5), translations=[(0, 0.5), (0, 1.5), (0, 2.5)])
    start = column.translations
    play(world, 60 if asleep else 10)
    column.translations = [(-10, 10), (-13, 10), (-16, 10)]
    for ball in column:
        ball.sleep()
    for i in range(12):
        other = world.add_body("dynamic", translation=(5 + 2 * i, 0.5), can_sleep=False)
        other.add_collider(bd.Ball(0.5), density=1e6)
    play(world, 30)
    column.translations = start
    for _ in range(5):
        world.step()
        assert abs(column.linvels).max() < 0.01


@pytest.mark.parametrize("speed", range(4, 13))
def test_a_checkpoint_moves_no_event_to_another_step(speed):
    stories = []
    for checkpoints in (False, True):
        world, story = floored({"events": True, "restitution": 0.5}), []
        ball = world.add_body("dynamic", translation=(0, 1), linvel=(1, -speed))
        ball.add_collider(bd.Ball(0.2), restitution=0.5)
        for step in range(20):
            if checkpoints:
                world.checkpoint()
            story += [(step, event.started) for event in play(world, 1)]
        stories.append(story)
    assert stories[0] == stories[1] and len(story) == 2


def arm_on_a_crate(world):
    parts = [box(world, 0, 0.5, additional_mass=50)]
    for i in range(5):
        parts.append(world.add_body("dynamic", bd.Cuboid(0.5, 0.1), translation=(i + 0.5, 3)))
        world.add_joint(bd.Revolute((0.5, 0) if i else (0, 2.5), (-0.5, 0)), *parts[-2:])
    world.joints[2].set_servo(0.5, 90, 1)
    return world.group(parts)


def test_a_reset_by_teleport_is_like_a_new_world():
    worlds = floored(max_substeps=1), floored(max_substeps=1)
    used, fresh = map(arm_on_a_crate, worlds)
    used.translations += (3, 0)
    play(worlds[0], 45)
    used.translations, used.rotations = fresh.translations, 0
    used.linvels, used.angvels = (0, 0), 0
    for world in worlds:
        play(world, 2)
    assert used.linvels == close(fresh.linvels, 1e-6)


def hanging_chain(world, links=20, load=100):
    parts = [world.add_body("fixed")]
    for i in range(links):
        parts.append(box(world, 0, -0.5 - i, additional_mass=load * (i == links - 1)))
        world.add_joint(bd.Revolute((0, -0.5 * (i > 0)), (0, 0.5)), *parts[-2:])
    return world.group(parts[1:])


def test_a_chain_that_is_laid_out_anew_has_lost_its_tension():
    spins = []
    for seconds in (0, 2):
        world = bd.World(allow_sleep=False, max_substeps=1)
        chain = hanging_chain(world)
        world.run(seconds)
        chain.translations, chain.rotations = [(0.5 + i, 0) for i in range(20)], math.pi / 2
        chain.linvels, chain.angvels = (0, 0), 0
        world.step()
        spins.append(chain.angvels)
    assert spins[1] == close(spins[0], 1e-9)


@pytest.mark.parametrize("filled", [[0], [-1], range(20)])
def test_a_chain_does_not_stretch_while_its_masses_change_in_every_step(filled):
    world = bd.World(allow_sleep=False)
    chain = hanging_chain(world)
    world.run(3)
    start = chain.translations
    for _ in range(60):
        for i in filled:
            chain[i].mass *= 1.001
        world.step()
        assert chain.translations == close(start, 0.003)
    assert world.joints[0].force == pytest.approx(9.81 * sum(link.mass for link in chain), 0.01)


def test_a_tower_stands_in_a_world_that_is_scrolled_in_every_step():
    world = bd.World(allow_sleep=False)
    floor = world.add_body("fixed", bd.Cuboid(50, 0.5), translation=(0, -0.5))
    tower = [box(world, 0, 0.5 + y) for y in range(10)]
    everything = world.group([floor, *tower])
    world.run(2)
    start = everything.translations
    for step in range(1, 121):
        everything.translations += (-0.05, 0)
        world.step()
        assert everything.translations == close(start + (-0.05 * step, 0), 0.001)


def test_a_load_that_is_made_light_is_not_thrown_off():
    world = floored(allow_sleep=False)
    column = [box(world, 0, 0.5 + y) for y in range(2)]
    column[1].colliders[0].density = 1000
    play(world, 60)
    column[1].colliders[0].density = 1
    play(world, 1)
    assert column[1].linvel.length < 0.05


@pytest.mark.parametrize("crowd", [0, 20])
def test_a_jointed_body_past_the_speed_limit_is_disabled_and_can_be_restored(crowd):
    world = bd.World(dt=1)
    post, pin = world.add_body("fixed"), bd.Revolute((0.5, 0), (-0.5, 0))
    light = world.add_body("dynamic", translation=(0.5, 0.4), angvel=1000)
    light.add_collider(bd.Ball(1e-6), density=1e-12)
    heavy = world.add_body("dynamic", translation=(1.5, 0.4), angvel=1e12)
    heavy.add_collider(bd.Ball(1e-6), density=1e12)
    world.add_joint(pin, post, light).set_servo(1e9, 1, 1)
    world.add_joint(pin, light, heavy).set_servo(0, 0, 0)
    for x in range(crowd):
        box(world, 9 + 2 * x)
    with pytest.warns(bd.OverflowWarning):
        world.step()
    assert len(bd.World.restore(world.snapshot()).bodies) == 3 + crowd


def test_a_pickle_keeps_apart_removed_bodies_that_had_one_id():
    world = floored({"events": True})
    mark, bodies = world.checkpoint(), []
    for name in "abc":
        world.rewind(mark)
        bodies.append(box(world, user_data=name))
    world.step()
    world.remove(bodies[-1])
    world, bodies = pickle.loads(pickle.dumps((world, bodies)))
    assert [body.user_data for body in bodies] == list("abc")
    (stop,) = play(world, 1)
    assert stop.collider2.body is bodies[-1]


def test_a_new_joint_in_the_memory_of_an_old_one_closes_without_adding_speed():
    world = weightless(allow_sleep=False)
    post, crates = world.add_body("fixed"), [box(world, 0, 3 * i) for i in range(24)]
    for count, crate in enumerate(crates):
        for _ in range(count):  # the allocator hands out a few addresses in turn
            world.remove(world.add_joint(bd.Revolute(), post, crate))
        joint = world.add_joint(bd.Revolute(crate.translation + (0.5, 0)), post, crate)
        world.run(0.1)
        assert crate.translation.x > 0.4 and crate.linvel == close((0, 0))
        world.remove(joint)
