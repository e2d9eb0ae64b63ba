"""A bulk edit does exactly what the single edits would."""

import json
import random
import warnings

import numpy as np
import pytest
from builders import BOX, TYPES, box, close, floored, play, sized

import bodies as bd


def scene(seed):
    """Bodies of every type and state: stacked, asleep, parked, locked, massless and disabled."""
    rng, world = random.Random(seed), floored({"events": True})
    world.add_collider(bd.Cuboid(50, 0.1), translation=(0, 4), one_way=(0, 1))
    world.add_collider(bd.Ball(3), sensor=True)
    for i in range(7):
        options = {name: rng.random() < 0.15 for name in ("lock_x", "lock_y", "lock_rotation")}
        options |= {name: rng.random() > 0.15 for name in ("can_sleep", "enabled")}
        base = box(world, 2 * i, 0.5, rng.choice([*TYPES, "dynamic"]), **options)
        base.colliders[0].density = rng.choice([0, 1, 3, 7])
        box(world, 2 * i, 1.5)
    world.run(rng.choice([0, 0.3, 1]))
    box(world, -3, 3.2, linvel=(0, 6))  # it is half-way through the ledge when the edit comes
    play(world, 5)
    rng.choice(world.bodies).sleep()
    return world


def vectors(rng, count, size):
    return rng.uniform(-size, size, (count, 2)) * (rng.random((count, 1)) < 0.8)


def assign(name):
    return lambda thing, value: setattr(thing, name, value)


def call(name, *more):
    return lambda thing, value: getattr(thing, name)(value, *more)


FREE = ["dynamic", "kinematic_velocity"]
# The types that take an edit, its bulk and single forms, and the size of its values.
EDITS = {
    "translations": (TYPES, assign("translations"), assign("translation"), 9),
    "rotations": (TYPES, assign("rotations"), assign("rotation"), 3),
    "linvels": (FREE, assign("linvels"), assign("linvel"), 3),
    "angvels": (FREE, assign("angvels"), assign("angvel"), 3),
    "targets": (
        ["kinematic_position"],
        call("set_next_kinematic_translations"),
        call("set_next_kinematic_translation"),
        9,
    ),
}
for push in ("force", "impulse"):
    for wake_up in (True, False):
        for size in (5, 1e12, 8e307):
            forms = call(f"apply_{push}s", wake_up), call(f"apply_{push}", wake_up)
            EDITS[f"{push}s of {size:g}, wake_up={wake_up}"] = (TYPES, *forms, size)


def story(world):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bd.OverflowWarning)
        events = [(e.collider1.id, e.collider2.id, e.started) for e in play(world, 10)]
    return events, json.loads(world.snapshot())


@pytest.mark.sample(5)
@pytest.mark.parametrize("name", EDITS)
def test_a_bulk_edit_equals_its_single_form(name):
    types, bulk, single, size = EDITS[name]
    for seed in range(sized(2, 12)):
        rng, (first, second) = np.random.default_rng(seed), (scene(seed), scene(seed))
        fit = [body.id for body in first.bodies if body.body_type in types]
        ids = rng.permutation(fit)[: rng.choice([1, 4, 15])].tolist()
        for _ in range(2):  # the second adds to what the first has left
            values = vectors(rng, len(ids), size)
            values = values[:, 0] if name in ("rotations", "angvels") else values
            bulk(first.group(map(first.get, ids)), values)
            for id, value in zip(ids, values, strict=True):
                single(second.get(id), value)
            assert json.loads(first.snapshot()) == json.loads(second.snapshot())
        if len(ids) == 1:  # more may wake in another order, and so be solved in another
            assert story(first) == story(second)


@pytest.mark.parametrize("count", [1, 50])
def test_bodies_put_on_a_ledge_that_they_were_rising_through_stay_there(count):
    world = bd.World()
    world.add_collider(bd.Cuboid(200, 0.25), one_way=(0, 1))
    spots = np.array([(2 * i, -1) for i in range(count)])
    crates = world.add_bodies("dynamic", BOX, translations=spots, linvel=(0, 4))
    play(world, 8)
    crates.translations, crates.linvels = spots + (0, 1.748), (0, 0)
    world.run(1)
    assert crates.translations[:, 1] == close(0.75, 0.01)


@pytest.mark.parametrize("count", [1, 50])
def test_a_load_falls_when_its_restless_support_is_teleported_away(count):
    world = floored()
    spots = np.array([(2 * i - 50, 0.5) for i in range(count)])
    supports = world.add_bodies("dynamic", BOX, translations=spots, can_sleep=False)
    loads = world.add_bodies("dynamic", BOX, translations=spots + (0, 1))
    world.run(2)
    supports.translations = spots + (0, 900)
    world.run(2)
    assert loads.translations[:, 1] == close(0.5, 0.01)


@pytest.mark.parametrize("body_type", TYPES)
@pytest.mark.parametrize("enabled", [True, False])
def test_poses_show_a_teleport_among_sleepers(body_type, enabled):
    world = floored()
    moved = box(world, -9, 0.5, body_type, enabled=enabled)
    group = world.group([moved, *(box(world, 2 * i) for i in range(9))])
    world.run(1)
    for x in (-20, -30):
        group.poses(), group.poses()
        moved.translation = (x, 0.5)
        assert group.poses()[0, 0] == x
