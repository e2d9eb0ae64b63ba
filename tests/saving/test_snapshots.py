"""Snapshots, pickling and determinism."""

import copy
import json
import math
import pickle
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from builders import BOX, DATA, box, close, floored, play, python, sized
from busy import busy_world, story

import bodies as bd

VERSION_1 = DATA / "snapshot-v1.json"
VERSIONS = sorted(VERSION_1.parent.glob("snapshot-v*.json"))


def test_a_restored_world_saves_the_same_bytes_and_saving_changes_nothing():
    world, untouched = busy_world(), busy_world()
    data = world.snapshot()
    assert bd.World.restore(data).snapshot() == data
    assert story(world) == story(untouched)


def test_two_restores_continue_bit_for_bit_and_report_what_the_original_does():
    world = busy_world()
    first, second = (bd.World.restore(world.snapshot()) for _ in range(2))
    events, data = story(first)
    assert (events, data) == story(second)
    assert events == story(world)[0]
    assert [started for _, _, started, _ in events[:1]] == [False]
    ours, theirs = (w.group(w.bodies).poses() for w in (world, first))
    assert ours == close(theirs, 1e-3)


def test_a_restored_sleeper_stays_asleep_until_its_support_goes():
    world = bd.World.restore(busy_world().snapshot())
    (sleeper,) = (body for body in world.bodies if body.user_data == "sleeper")
    place = sleeper.translation
    play(world, 30)
    assert sleeper.is_sleeping and sleeper.translation == place
    world.remove(world.colliders[0])
    play(world, 30)
    assert sleeper.translation.y < -0.5


def test_a_body_halfway_through_a_one_way_platform_goes_on_passing():
    world = floored()
    world.add_collider(bd.Cuboid(2, 0.1), translation=(0, 2), one_way=(0, 1))
    jumper = box(world, linvel=(0, 6.2))
    while jumper.linvel.y > 0:
        world.step()
    restored = bd.World.restore(world.snapshot())
    play(restored, 120)
    assert jumper.translation.y > 2.3 and restored.get(jumper.id).translation.y < 0.6


def test_a_restored_stack_stays_within_a_centimetre_of_the_original():
    world = floored(allow_sleep=False)
    spots = [(x * 1.05 + y * 0.525, y + 0.5) for y in range(10) for x in range(10 - y)]
    pyramid = world.add_bodies("dynamic", BOX, translations=spots)
    world.run(3)
    restored = bd.World.restore(world.snapshot())
    for each in (world, restored):
        each.run(5)
    assert restored.group(restored.bodies).poses() == close(pyramid.poses(), 0.01)


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(key == "version" or holds_all_of(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


@pytest.mark.parametrize("path", VERSIONS, ids=lambda path: path.stem)
def test_the_file_of_each_version_opens_whole(path):
    data = path.read_bytes()
    world = bd.World.restore(data)
    assert holds_all_of(json.loads(world.snapshot()), json.loads(data))
    counts = map(len, (world.bodies, world.colliders, world.joints, world.projectiles))
    assert (*counts, world.time, world.alpha) == close((12, 15, 5, 1, 1.5, 0.5))
    assert [event.removed for event in play(world, 1)] == [True]


def test_the_version_1_pickle_opens_whole():
    old = pickle.loads(VERSION_1.with_name("pickle-v1.pickle").read_bytes())
    world, hero, gone = old["world"], old["hero"], old["gone"]
    assert (world.time, world.level, len(world.bodies)) == (1.5, "first", 13)
    assert hero is world.bodies[-1] and hero.user_data == {"self": hero, "tags": {1, 2}}
    assert list(old["group"]) == list(world.bodies[:2]) and old["joint"] is world.joints[0]
    assert gone.removed and gone.user_data == "gone" and old["gone_collider"].body is gone
    cut = old["gone_joint"]
    assert (cut.removed, cut.user_data, cut.body1, cut.body2) == (True, "cut", hero, gone)
    broken, struck, parted = old["events"]
    assert broken.joint is cut and struck.projectile is world.projectiles[0] is old["shot"]
    assert parted.other(gone) is old["hit"].collider is old["rays"].colliders[0]
    assert old["move"].hits == [world.cast_ray((30, 25), (0, -1))]
    assert {contact.own_collider.body for contact in old["contacts"]} == {world.bodies[0]}
    assert old["shapes"] == [collider.shape for collider in world.colliders]
    assert old["specs"] == [joint.spec for joint in world.joints]
    assert (old["bounds"], old["body_type"]) == (world.bounds, bd.BodyType.FIXED)
    assert old["camera"].world_to_screen((2, 4)) == (410, 280)
    assert (old["controller"].step_height, old["controller"].up) == (0.2, (0, 1))
    old["controller"].move((1, 0))
    world.step()
    assert hero.translation == (31, 20)


@pytest.mark.sample(2)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: "\ufeff" + text,
        lambda text: text.encode("utf-16"),
        lambda text: memoryview(text.encode()),
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True).replace("\n", "\r\n"),
        lambda text: text.replace(".0,", ",").replace(".0]", "]").replace("-0,", "-0.0,"),
    ],
)
def test_a_resaved_file_loads_the_same(resave):
    data = busy_world().snapshot().decode()
    assert json.loads(bd.World.restore(resave(data)).snapshot()) == json.loads(data)


@pytest.mark.sample(4)
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:9], "truncated"),
        (lambda data: data[:-40], "truncated"),
        (lambda data: pickle.dumps(print), "not JSON"),
        (lambda data: b"[" * 10**6, "not JSON"),
        (lambda data: b'{"format": "tiled"}', "no bodies snapshot"),
        (lambda data: data.replace(b'"version":5', b'"version":6'), "version 6, newer"),
        (lambda data: data.replace(b'"friction":0.5', b'"friction":NaN'), "damaged: friction"),
        (lambda data: data.replace(b'"joints"', b'"joins"'), "'joints' is missing"),
        (lambda data: data.replace(b'"kind":"Ball"', b'"kind":"eval"'), "damaged"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(damage, cause):
    with pytest.raises(bd.SnapshotError, match=cause):
        bd.World.restore(damage(busy_world().snapshot()))


@pytest.mark.filterwarnings("ignore::bodies.OverflowWarning")
def test_any_one_damaged_value_is_refused_or_harmless():
    rng, refused = random.Random(0), 0
    for _ in range(count := sized(50, 400)):
        holder = document = json.loads(rng.choice(VERSIONS).read_bytes())
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list)) or rng.random() < 0.1:
                break
            holder = holder[key]
        holder[key] = rng.choice([None, -1, 0, 3, 1e308, math.nan, "x", [], {}, [1e9, 1e9], True])
        try:
            world = bd.World.restore(json.dumps(document))
        except bd.SnapshotError:
            refused += 1
        else:
            world.step()
            assert np.isfinite(world.group(world.bodies).poses()).all()
    assert count / 2 < refused < count


@pytest.mark.parametrize("value", [object(), {1: 2}, [math.nan], b"x", 1j])
def test_user_data_that_is_no_json_names_its_owner_and_the_remedy(value):
    world = bd.World()
    body = box(world, user_data=value)
    with pytest.raises(TypeError, match=rf"RigidBody {body.id}.*user_data=False"):
        world.snapshot()
    assert bd.World.restore(world.snapshot(user_data=False)).bodies[0].user_data is None


class Sprite:
    def __init__(self, body):
        self.body, body.user_data = body, self


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_pickle_and_deepcopy_carry_any_user_data_and_keep_things_attached(clone):
    world = busy_world()
    gone, hero = box(world, user_data="gone"), box(world, 0, 40, "kinematic_position")
    world.remove(gone)
    parts = Sprite(world.bodies[0]), world.group(world.bodies[:2]), world.joints[0], gone
    (sprite, group, joint, gone), controller, twin = clone(
        (parts, bd.CharacterController(hero, step_height=0.2), world)
    )
    assert twin is not world and twin.snapshot(False) == world.snapshot(False)
    assert sprite.body is twin.bodies[0] is group[0] and sprite.body.user_data is sprite
    assert joint is twin.joints[0] and (gone.removed, gone.user_data) == (True, "gone")
    controller.move((1, 0))
    twin.step()
    assert (twin.get(hero.id).translation.x, hero.translation.x) == (1, 0)


@pytest.mark.sample(0)
def test_results_are_the_same_across_processes_hash_seeds_and_histories():
    code = """
        import hashlib, os
        from busy import busy_world, story
        clutter = [busy_world() for _ in range(int(os.environ["PYTHONHASHSEED"]))]
        for world in clutter:
            world.remove(world.group(world.bodies[::3]))
        world = busy_world()
        spots = [(i % 9, 3 + i // 9) for i in range(45)]
        fast = {"linvel": (9, -50), "ccd_enabled": True}
        world.add_bodies("dynamic", bd.Ball(0.3), translations=spots, **fast)
        print(hashlib.sha256(repr(story(world, 60)).encode()).hexdigest())
    """
    assert len({python(code, PYTHONHASHSEED=seed) for seed in sized("01", "013")}) == 1


def finish(data):
    return story(bd.World.restore(data), 30)


@pytest.mark.sample(0)
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("pool", [ProcessPoolExecutor, ThreadPoolExecutor])
def test_worlds_run_in_a_pool_give_what_they_give_one_by_one(pool):
    world, jobs = busy_world(), []
    for _ in range(4):
        world.run(0.2)
        jobs.append(world.snapshot())
    with pool(2) as workers:
        assert list(workers.map(finish, jobs)) == [finish(job) for job in jobs]


class Game(bd.World):
    def __init__(self):
        super().__init__()
        self._score, self.level = 3, 2


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_copy_keeps_the_attributes_of_a_subclass_and_where_a_projectile_ended(clone):
    game = Game()
    shot = game.add_projectile((5, 0), (1, 0), lifetime=0.01)
    game.step()
    twin, twin_shot = clone((game, shot))
    assert (type(twin), twin._score, twin.level) == (Game, 3, 2)
    assert twin_shot.translation == shot.translation and not twin_shot.alive


def test_a_gas_of_colliding_balls_goes_on_as_its_original_does():
    rng, world = np.random.default_rng(0), bd.World((0, 0))
    spots = [(i % 20 * 0.6, i // 20 * 0.6) for i in range(400)]
    world.add_bodies("dynamic", bd.Ball(0.1), translations=spots).linvels = rng.normal(
        size=(400, 2)
    )
    world.run(0.3)
    twins = world, bd.World.restore(world.snapshot())
    for twin in twins:
        twin.run(0.2)
    first, second = (twin.group(twin.bodies).translations for twin in twins)
    assert np.median(np.abs(first - second)) < 1e-9
