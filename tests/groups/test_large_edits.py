"""Edits by the thousand take short cuts in the engine, which must change no result."""

import gc
import random
import weakref

import numpy as np
import pytest
from builders import BOX, box, close, floored, play, sized, weightless

import bodies as bd


def row(count, y):
    return [(2 * i, y) for i in range(count)]


@pytest.mark.parametrize("body_type", ["fixed", "dynamic", "kinematic_position"])
def test_a_row_that_is_teleported_one_by_one_is_found_where_it_went(body_type):
    world = weightless()
    bodies = list(world.add_bodies(body_type, BOX, translations=row(600, 0)))
    world.step()
    for body, spot in zip(bodies, row(600, 10), strict=True):
        body.translation = spot
    assert [world.cast_ray(spot, (0, 1)).collider.body for spot in row(600, -5)] == bodies
    assert [tuple(body.translation) for body in bodies] == row(600, 10)


def test_a_long_chain_wakes_whole_and_is_found_asleep_and_awake():
    world = weightless()
    links = list(world.add_bodies("dynamic", BOX, translations=row(1200, 0)))
    for i in range(1, 1200):
        world.add_joint(bd.Revolute((1, 0), (-1, 0)), links[i - 1], links[i])
    world.run(1)
    for asleep in (True, False):
        assert {link.is_sleeping for link in links} == {asleep}
        assert [world.cast_ray(spot, (0, 1)).collider.body for spot in row(1200, -5)] == links
        links[700].wake_up()
        world.step()


def test_crates_fall_where_their_tiles_were_removed_and_nowhere_else():
    world = bd.World()
    tiles = [world.add_collider(BOX, translation=spot) for spot in row(900, -0.5)]
    crates = world.add_bodies("dynamic", BOX, translations=row(900, 0.5))
    play(world, 2)
    for tile in tiles[::2]:
        world.remove(tile)
    play(world, 20)
    assert (crates.translations[:, 1] < 0.4).tolist() == [True, False] * 450


def test_axis_locks_hold_while_others_are_removed_in_any_order():
    world = bd.World((5, -5))
    bodies = list(world.add_bodies("dynamic", BOX, translations=row(60, 0), lock_x=True))
    play(world, 2)
    for body in random.Random(0).sample(bodies, 40):
        world.remove(body)
        world.step()
    assert all(body.translation.x == close(2 * bodies.index(body)) for body in world.bodies)


@pytest.mark.sample(1)
@pytest.mark.parametrize("seed", range(3))
def test_the_mass_of_many_colliders_follows_every_edit(seed):
    rng, world = random.Random(seed), weightless()
    body = world.add_body("dynamic", BOX)
    for step in range(500):
        part, roll = rng.choice(body.colliders), rng.random()
        if roll < (0.6 if step < 300 else 0.05) or len(body.colliders) < 2:
            body.add_collider(BOX, translation=(rng.uniform(-9, 9), rng.uniform(-9, 9)))
        elif roll < 0.7:
            part.density = rng.uniform(0.1, 9)
        elif roll < 0.75:
            part.translation = (rng.uniform(-9, 9), 0)
        else:
            world.remove(part)
        parts = body.colliders
        mass = sum(part.density for part in parts)
        center = sum((part.translation * part.density for part in parts), bd.Vec2d(0, 0)) / mass
        assert body.mass == close(mass)
        assert tuple(body.center_of_mass) == close(tuple(center))
    inertia = sum(p.density * (1 / 6 + (p.translation - center).length ** 2) for p in parts)
    body.apply_torque_impulse(inertia)
    assert body.angvel == close(1)


def test_a_ccd_body_of_many_colliders_is_stopped_by_its_outermost():
    world = floored()
    comb = box(world, 0, 30, ccd_enabled=True, lock_rotation=True, linvel=(0, -900))
    for i in range(1, 100):
        comb.add_collider(bd.Ball(0.05), translation=(0, -i / 10))
    world.run(0.5)
    assert comb.translation.y == close(9.95, 0.02)


@pytest.mark.sample(1)
@pytest.mark.parametrize("size", [7, 40, 300])
def test_groups_that_are_teleported_between_queries_are_found_where_they_went(size):
    world, rng = weightless(), np.random.default_rng(size)
    balls = world.add_bodies("dynamic", bd.Ball(0.4), translations=row(700, 0))
    for turn in range(sized(15, 60)):
        chosen = balls[rng.choice(700, size, replace=False)]
        chosen.translations = np.column_stack([chosen.translations[:, 0], rng.uniform(-9, 9, size)])
        if turn % 25 == 3:
            world.step()
        spots = balls.translations
        for i in [balls.index(chosen[0]), *rng.choice(700, 6)]:
            assert world.intersect_point(spots[i]) == list(balls[i].colliders)
            assert world.cast_ray((2 * i, 20), (0, -1)).point.y == close(spots[i, 1] + 0.4)
        scan = world.cast_rays(row(700, 20), (0, -1))
        assert scan.points[:, 1] == close(spots[:, 1] + 0.4)


@pytest.mark.sample(1)
@pytest.mark.parametrize("seed", range(3))
def test_queries_among_many_fast_bodies_agree_with_arithmetic(seed):
    world, rng = weightless(), np.random.default_rng(seed)
    radii, places = rng.choice([0.1, 0.5, 4], 900), 10 * rng.permutation(900)[:, None] % [300, 290]
    balls = world.add_bodies("dynamic", translations=places, linvel=rng.normal(0, 500, (900, 2)))
    for ball, radius in zip(balls, radii, strict=True):
        ball.add_collider(bd.Ball(radius), mask=0)
    world.step()
    centers, colliders = balls.translations, np.array(world.colliders)
    for spot in rng.uniform(0, 300, (60, 2)):
        offsets, aim = centers - spot, bd.heading(rng.choice([0, np.pi / 2, rng.normal()]))
        inside = np.hypot(*offsets.T) <= radii + 3
        assert world.intersect_shape(bd.Ball(3), spot) == colliders[inside].tolist()
        crossed = np.hypot(*(offsets - np.outer((offsets @ aim).clip(0, 30), aim)).T) <= radii
        hits = world.cast_ray_all(spot, aim, 30)
        assert {hit.collider for hit in hits} == set(colliders[crossed])


@pytest.mark.parametrize("speed", [3, 600])
def test_a_moving_body_that_grows_between_queries_is_found_all_along(speed):
    world = weightless()
    body = box(world, 0, 0, linvel=(0, speed), angvel=2)
    world.step()
    assert world.intersect_point(body.translation) == list(body.colliders)
    arm = body.add_collider(bd.Cuboid(20, 0.01), translation=(21, 0), density=0)
    assert world.intersect_point(body.local_to_world((40, 0))) == [arm]
    arm.shape = bd.Cuboid(40, 0.01)
    assert world.intersect_point(body.local_to_world((60, 0))) == [arm]


def test_a_crowd_that_is_separated_between_queries_is_found_where_it_went():
    world = weightless()
    balls = world.add_bodies("dynamic", bd.Ball(0.01), translations=row(50, 0))
    for least in (2.1, 2.3, 5, 5.5):
        balls.separate(least)
        assert [world.intersect_point(b.translation)[-1].body for b in balls] == list(balls)


def test_stacks_that_are_woken_along_a_row_stay_put_and_are_found():
    world = bd.World()
    world.add_collider(bd.Cuboid(900, 1), translation=(0, -1))
    _, tops = (world.add_bodies("dynamic", BOX, translations=row(400, y)) for y in (0.5, 1.5))
    world.run(2)
    poses = tops.poses()
    assert not world.active_bodies
    for top in tops:
        top.wake_up()
    assert [world.cast_ray(spot, (0, -1)).collider.body for spot in row(400, 5)] == list(tops)
    play(world, 5)
    assert len(world.active_bodies) == 800 and tops.poses() == close(poses, 1e-3)


def test_lifts_that_are_started_along_a_row_all_carry_their_crates():
    world = bd.World()
    lifts = world.add_bodies("kinematic_velocity", BOX, translations=row(400, -0.5))
    crates = world.add_bodies("dynamic", BOX, translations=row(400, 0.5))
    world.run(2)
    for lift in lifts:
        lift.linvel = (0, 1)
    world.run(0.5)
    assert crates.translations == close(np.array(row(400, 1)), 0.01)


def test_a_collider_that_never_saw_a_step_is_freed_though_its_body_woke():
    world, data = weightless(), np.zeros(1)
    body, ref = box(world), weakref.ref(data)
    world.run(1)
    part = body.add_collider(BOX, user_data=data)
    body.translation = (1, 0)
    world.remove(part)
    del part, data
    gc.collect()
    assert ref() is None


def test_a_parked_hub_wakes_all_that_hangs_from_it():
    world = weightless()
    hub = world.add_body("kinematic_velocity")
    crates = world.add_bodies("dynamic", BOX, translations=row(100, 0))
    for crate in crates:
        world.add_joint(bd.Revolute(crate.translation), hub, crate)
    world.run(2)
    assert crates.sleeping.all()
    hub.linvel = (0, 1)
    world.run(0.5)
    assert crates.translations == close(np.array(row(100, 0.5)), 0.01)
