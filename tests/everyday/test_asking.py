"""Interpolated poses, overlaps, rays that spare their casters, and shots at sensors."""

import math
import pickle

import numpy as np
import pytest
from builders import BOX, DT, box, close, floored, play, weightless

import bodies as bd


def test_a_pose_is_a_row_of_the_groups():
    world = weightless()
    body = box(world, 0, 0, linvel=(6, -3), angvel=3)
    world.advance(2.25 * DT)
    assert body.pose() == close((0.2, -0.1, 0.1))
    assert body.pose(interpolate=True) == close((0.125, -0.0625, 0.0625))
    assert body.pose(True) == tuple(world.group([body]).poses(True)[0])
    with pytest.raises(TypeError, match="interpolate"):
        body.pose("yes")


def test_overlaps_lists_each_collider_once_oldest_first_and_follows_every_edit():
    world = floored()
    zone = world.add_collider(bd.Polyline([(-3, 0.5), (0, 0.5), (3, 0.5)], radius=0.1), sensor=True)
    right, middle, outside = box(world, 2), box(world, 0), box(world, 9)
    world.run(1)
    assert middle.is_sleeping and [each.body for each in zone.overlaps] == [right, middle]
    outside.translation, right.enabled = (-2, 0.5), False
    assert [each.body for each in zone.overlaps] == [middle, outside]
    middle.colliders[0].groups, zone.mask = 2, 1
    assert zone.overlaps == list(outside.colliders)
    world.remove(zone)
    with pytest.raises(bd.RemovedError):
        _ = zone.overlaps


def test_overlaps_are_those_that_the_events_have_started():
    world, inside = weightless(), set()
    guard = box(world, 0, 0)
    sight = guard.add_collider(bd.Ball(3), sensor=True)
    for i in range(6):
        box(world, -6 - i, 1.1 + 1.1 * i, linvel=(4, 0))
    for _ in range(240):
        before = set(sight.overlaps)  # a step's events tell of the poses that it began with
        inside ^= {event.collider2 for event in play(world, 1)}
        assert inside == before


@pytest.mark.parametrize("options", [{}, {"predicate": lambda _: True}])
@pytest.mark.parametrize("count", [3, 30, 300])
def test_each_ray_leaves_out_its_own_body_and_no_other(count, options):
    world = weightless()
    guards = world.add_bodies("dynamic", bd.Ball(0.5), translations=np.outer(range(count), (3, 0)))
    guards.add_collider(BOX, translation=(0.2, 0))
    hits = world.cast_rays(guards.translations, (1, 0), 10, exclude_each=guards, **options)
    assert hits.distances.tolist() == close([2.5] * (count - 1) + [math.inf])
    mixed = [None, guards[0], *guards[2:]]
    hits = world.cast_rays(guards.translations, (1, 0), 10, exclude_each=mixed, **options)
    assert hits.distances[:2].tolist() == [0, 0]


def test_exclude_each_is_checked_and_takes_removed_bodies():
    world = floored()
    gone, rays = box(world), ([(0, 9), (1, 9)], (0, -1))
    world.remove(gone)
    assert world.cast_rays(*rays, exclude_each=[gone, gone]).hit.all()
    for value, error in (([gone], ValueError), (gone, TypeError), ([1, 2], TypeError)):
        with pytest.raises(error, match="exclude_each"):
            world.cast_rays(*rays, exclude_each=value)
    with pytest.raises(ValueError, match=r"row 1 .* another world"):
        world.cast_rays(*rays, exclude_each=[None, box(bd.World())])


@pytest.mark.parametrize("sensors", [False, True])
def test_a_hurtbox_stops_only_a_projectile_that_asks_for_it(sensors):
    world = weightless()
    box(world, 5, 0).add_collider(bd.Ball(2), sensor=True, density=0)
    world.add_projectile((0, 0), (900, 0), mass=0.01, sensors=sensors)
    world = pickle.loads(pickle.dumps(world))
    (hit,) = (event.hit for event in play(world, 1))
    assert (hit.collider.sensor, hit.point.x) == (sensors, close(3 if sensors else 4.5))
    assert world.bodies[0].linvel.x == close(9)
