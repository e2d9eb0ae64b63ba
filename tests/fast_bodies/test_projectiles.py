"""Projectiles."""

import pytest
from builders import BOX, DT, box, close, floored, play, weightless

import bodies as bd


@pytest.mark.parametrize("radius", [0, 0.1])
def test_it_ends_at_its_first_hit_and_hands_over_its_momentum(radius):
    world = weightless()
    shooter, target, behind = box(world, 0, 0), box(world, 20, 0), box(world, 22, 0)
    play(world, 60)
    shot = world.add_projectile((0, 0.25), (900, 0), radius=radius, mass=0.01, exclude=[shooter])
    assert shot.alive and world.projectiles == (shot,)
    (event,) = play(world, 2)
    assert (event.projectile, event.hit.body) == (shot, target)
    assert (*event.hit.point, *event.hit.normal) == close((19.5, 0.25, -1, 0))
    assert (event.hit.distance, shot.translation.x) == close((19.5 - radius, 19.5 - radius))
    assert (*target.linvel, target.angvel) == close((9, 0, -9 * 0.25 * 6))
    assert (shot.alive, world.projectiles, behind.is_sleeping) == (False, (), True)


@pytest.mark.parametrize("start", range(10))
def test_it_cannot_cross_an_approaching_plate(start):
    world = weightless()
    world.add_body("kinematic_velocity", bd.Segment((10, -1), (10, 1)), linvel=(-100, 0))
    world.add_projectile((start / 3, 0), (200, 0))
    (event,) = play(world, 5)
    assert event.hit.point.x == close(start / 3 + (10 - start / 3) * 2 / 3)


def test_it_meets_a_crossing_target_only_if_both_are_there_at_once():
    for delay, hits in ((0, 1), (0.004, 0)):
        world = weightless()
        box(world, 5, -2 - 240 * delay, "kinematic_velocity", linvel=(0, 240))
        world.add_projectile((0, 0), (600, 0))
        assert len(play(world, 2)) == hits


def test_a_spinning_blade_hits_one_that_hangs_still():
    world = weightless()
    world.add_body("kinematic_velocity", bd.Cuboid(2, 0.01), angvel=90)
    world.add_projectile((1, 1), (0, 0))
    world.add_projectile((2, 2), (0, 0))
    (event,) = play(world, 10)
    assert event.hit.point == close((1, 1))


def test_it_falls_like_a_body_if_asked_and_ends_at_its_lifetime():
    world = bd.World()
    body = world.add_body("dynamic", additional_mass=1, linvel=(30, 9))
    falling = world.add_projectile((0, 0), (30, 9), gravity_scale=1)
    straight = world.add_projectile((0, 0), (30, 0), lifetime=0.5 + DT / 2)
    assert play(world, 60) == []
    assert falling.translation == close(body.translation)
    assert (straight.alive, straight.translation) == (False, close((15.25, 0)))
    play(world, 239)
    assert falling.alive
    world.step()
    assert not falling.alive


def test_it_passes_sensors_masked_colliders_and_one_way_platforms():
    world = floored()
    world.add_collider(BOX, translation=(0, 9), sensor=True)
    world.add_collider(BOX, translation=(0, 6), groups=2)
    world.add_collider(BOX, translation=(0, 3), one_way=(0, -1))
    world.add_projectile((0, 12), (0, -50), mask=~2)
    (event,) = play(world, 30)
    assert event.hit.collider is world.colliders[0]


def test_it_can_be_steered_and_removed():
    world = floored()
    shot = world.add_projectile((0, 5), (60, 0))
    world.step()
    shot.linvel = (0, 60)
    world.step()
    assert shot.translation == close((1, 6))
    world.remove(shot)
    assert not shot.alive
    with pytest.raises(bd.RemovedError):
        _ = shot.translation
