"""Groups, bounds and neighbours."""

import math
import tracemalloc

import numpy as np
import pytest
from builders import BOX, box, close, floored, play, weightless

import bodies as bd


def row_of_crates(count=40):
    world = floored()
    spots = [(2 * i - count, 0.5 + (i * 7 % 5) / 4) for i in range(count)]
    return world, world.add_bodies("dynamic", BOX, translations=spots)


def test_an_option_is_one_value_or_one_for_each_body():
    group = weightless().add_bodies(
        "dynamic",
        translations=[(0, 0), (5, 0)],
        linvel=(1, 2),
        rotation=np.array([0.1, 0.2]),
        lock_x=[True, False],
        user_data=["a", "b"],
    )
    colliders = group.add_collider(BOX, density=[1, 3], translation=[(0, 0), (1, 0)], groups=2)
    assert group.linvels.tolist() == [[0, 2], [1, 2]]
    assert [(b.rotation, b.mass, b.user_data) for b in group] == [(0.1, 1, "a"), (0.2, 3, "b")]
    assert [(c.body, c.translation.x, c.groups) for c in colliders] == [
        (group[0], 0, 2),
        (group[1], 1, 2),
    ]


def test_reads_match_the_bodies_through_sleep_and_waking():
    world, crates = row_of_crates()
    for step in range(200):
        world.step()
        if step == 120:
            crates[7].apply_impulse((0, 3))
        if step == 150:
            crates[9].body_type, crates[9].translation = "fixed", (0, 30)
        assert crates.poses().tolist() == [[*b.translation, b.rotation] for b in crates]
        assert crates.linvels.tolist() == [list(body.linvel) for body in crates]
        assert crates.sleeping.tolist() == [body.is_sleeping for body in crates]
    crates.poses()[:] = crates.translations[:] = 0
    assert crates.poses()[9].tolist() == [0, 30, crates[9].rotation]


WRITES = {
    "translations": lambda g: setattr(g, "translations", g.translations + (0, 1)),
    "rotations": lambda g: setattr(g, "rotations", 0.5),
    "linvels": lambda g: setattr(g, "linvels", (0, 3)),
    "angvels": lambda g: setattr(g, "angvels", np.full(len(g), 9)),
    "forces": lambda g: g.apply_forces((0, 200)),
    "impulses": lambda g: g.apply_impulses(np.tile((0, 3), (len(g), 1))),
}


@pytest.mark.parametrize("write", WRITES)
def test_writes_reach_sleepers_and_leave_others_asleep(write):
    world, crates = row_of_crates()
    play(world, 180)
    WRITES[write](crates[::2])
    play(world, 4)
    assert crates.sleeping.tolist() == [False, True] * 20
    assert (crates[::2].translations[:, 1] > 0.52).all()


def test_bulk_pushes_match_single_ones():
    rng, results = np.random.default_rng(1), []
    forces, impulses = rng.normal(size=(2, 4, 2))
    for bulk in (False, True):
        world = bd.World()
        group = world.group(box(world, 3 * i, 0, additional_mass=i) for i in range(4))
        group[1].body_type, group[2].lock_y = "kinematic_velocity", True
        if bulk:
            group.apply_forces(forces)
            group.apply_impulses(impulses)
        for body, force, impulse in zip(() if bulk else group, forces, impulses, strict=False):
            body.apply_force(force)
            body.apply_impulse(impulse)
        play(world, 3)
        results.append(group.poses())
    assert results[0] == close(results[1], 1e-12)


def test_bulk_pushes_without_waking_let_bodies_sleep():
    world, crates = row_of_crates()

    def push(_):
        crates.apply_forces((0, -9), wake_up=False)
        crates.apply_impulses((0, -0.2), wake_up=False)

    play(world, 180, push)
    assert crates.sleeping.all() and not crates.linvels.any()


def test_bulk_targets_carry_riders():
    world = bd.World()
    spots = np.array([(3.0 * i, 0) for i in range(5)])
    lifts = world.add_bodies("kinematic_position", BOX, translations=spots)
    crates = world.add_bodies("dynamic", BOX, translations=spots + (0, 1))
    play(world, 60)
    play(world, 60, lambda _: lifts.set_next_kinematic_translations(lifts.translations + (0, 0.01)))
    assert crates.translations == close(spots + (0, 1.6), 0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, g: setattr(g, "linvels", [(1, 1), (math.nan, 0), (1, 1)]), "row 1"),
        (lambda w, g: setattr(g, "linvels", np.ones((3, 2))), "row 2"),
        (lambda w, g: setattr(g, "translations", np.ones((2, 2))), r"shape \(3, 2\)"),
        (lambda w, g: setattr(g, "rotations", [1, 2, math.inf]), "row 2"),
        (lambda w, g: g.apply_forces([(1, 1), (1,), (1, 1)]), "equal length"),
        (lambda w, g: g.set_next_kinematic_translations((1, 1)), "row 0"),
        (lambda w, g: g.add_collider(BOX, friction=[1, 1, -1]), "row 2: friction"),
        (lambda w, g: w.add_bodies("dynamic", translations=[(0, 0), (0, math.nan)]), "row 1"),
        (lambda w, g: w.add_bodies("dynamic", translations=[(0, 0)], angvel=[1, 2]), "angvel"),
        (lambda w, g: w.group([g[0], g[0]]), "row 1"),
    ],
)
def test_a_bad_write_is_refused_whole(call, message):
    world, crates = row_of_crates(3)
    crates[2].body_type = "fixed"
    play(world, 120)
    before = world.snapshot()
    with pytest.raises(ValueError, match=message):
        call(world, crates)
    assert world.snapshot() == before


def test_a_group_with_a_removed_body_says_how_to_get_the_survivors():
    world, crates = row_of_crates(4)
    crates.apply_forces((1, 0))
    world.remove(crates[1])
    with pytest.raises(bd.RemovedError, match=r"row 1.*survivors\(\)"):
        crates.poses()
    assert list(crates.survivors()) == [crates[0], crates[2], crates[3]]
    world.remove(crates)
    assert world.bodies == () and crates.survivors().poses().shape == (0, 3)


@pytest.mark.parametrize("body_type", ["dynamic", "kinematic_velocity", "kinematic_position"])
@pytest.mark.parametrize(("wrap", "end"), [(False, (4, 0.5)), (True, (2.5, 0.5))])
def test_bounds_stop_or_wrap_every_moving_body(body_type, wrap, end):
    world = weightless(bounds=bd.Bounds((-1, -1), (4, 1), wrap=wrap), substeps=2)
    body, wall = box(world, 0, 0, body_type), box(world, 9, 9, "fixed")
    if body_type != "kinematic_position":
        body.linvel = (7.5, 0.5)
    for step in range(1, 61):
        if body_type == "kinematic_position":
            body.set_next_kinematic_translation((step / 8, step / 120))
        world.step()
        assert -1 <= body.translation.x <= 4
    assert (*body.translation, *body.linvel) == close((*end, 7.5 * wrap, 0.5))
    assert wall.translation == (9, 9)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("radius", [0, 0.05, 0.4, 1.3, 9, math.inf])
def test_pairs_and_separation_match_brute_force(wrap, radius):
    size = np.array([5, 2])
    world = weightless(bounds=bd.Bounds((-1, -1), size - 1, wrap=True) if wrap else None)
    spots = np.random.default_rng(2).random((200, 2)) * size - 1
    crowd = world.add_bodies("kinematic_velocity", translations=spots)
    offsets = spots[:, None] - spots
    offsets -= np.round(offsets / size) * size * wrap
    distances = np.hypot(*offsets.T).T
    pairs = np.argwhere(np.triu(distances <= radius, 1))
    assert crowd.pairs_within(radius).tolist() == pairs.tolist()
    if radius < 1:
        crowd.separate(radius)
        shares = (radius - distances).clip(0) / 2 / np.where(distances, distances, 1)
        error = crowd.translations - spots - (offsets * shares[..., None]).sum(axis=1)
        assert error - np.round(error / size) * size * wrap == close(0)


def test_coincident_bodies_come_apart():
    crowd = weightless().add_bodies("kinematic_velocity", translations=[(1, 1)] * 2 + [(9, 9)] * 30)
    crowd.separate(0.5)
    assert crowd[0].translation.get_distance(crowd[1].translation) == close(0.5)
    for _ in range(100):
        crowd.separate(0.5)
    assert len(crowd.pairs_within(0.49)) == 0


def test_neighbour_search_needs_little_memory_however_far_apart_the_bodies_are():
    spots = np.random.default_rng(3).random((5000, 2)) * 100
    spots[0] = 1e7
    crowd = weightless().add_bodies("kinematic_velocity", translations=spots)
    tracemalloc.start()
    count, peak = len(crowd.pairs_within(0.5)), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count > 500 and peak < 400 * len(spots)
