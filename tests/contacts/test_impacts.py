"""Impact events, explosions and forces at a point."""

import math
import pickle

import pytest
from builders import BOX, box, close, floored, play, weightless

import bodies as bd


@pytest.mark.parametrize("substeps", [1, 4])
@pytest.mark.parametrize("asker", [0, 1])
def test_a_flat_hit_reports_its_middle_speed_and_impulse_once(substeps, asker):
    world = weightless(substeps=substeps)
    wall = world.add_collider(bd.Cuboid(0.5, 5), translation=(2, 0))
    crate = box(world, 0, 1, linvel=(3, 0))
    world.colliders[asker].impact_speed = 3
    (hit,) = play(world, 60)
    assert (hit.collider1, hit.other(wall).body, hit.involves(crate)) == (wall, crate, True)
    assert (hit.speed, hit.impulse) == close((3, 3), 1e-3) and hit.normal == close((-1, 0))
    assert hit.point == close((1.5, 1), 0.03)
    assert (hit.linvel_before(crate), hit.linvel_before(wall)) == ((3, 0), (0, 0))
    assert pickle.loads(pickle.dumps(hit)).speed == hit.speed
    with pytest.raises(ValueError, match="one of the two"):
        hit.linvel_before(box(world, 9, 9))


def test_slower_hits_resting_and_those_who_did_not_ask_report_nothing():
    world = floored(allow_sleep=False)
    box(world, 0, 1).colliders[0].impact_speed = 4
    box(world, 3, 5)
    for y in range(4):
        box(world, 6, 0.5 + y).colliders[0].impact_speed = 0
    assert all(hit.speed < 0.3 for hit in play(world, 60))
    assert play(world, 200) == []


@pytest.mark.parametrize("substeps", [1, 4])
def test_a_plank_that_never_leaves_the_floor_reports_its_slam(substeps):
    world = floored({"friction": 1}, substeps=substeps)
    plank = world.add_body("dynamic", translation=(0, 2), angvel=-0.8, linvel=(1.6, 0))
    plank.add_collider(bd.Cuboid(0.1, 2), friction=1, impact_speed=5)
    (slam,) = play(world, 200)
    tip_speed = math.sqrt(3 * 9.81 * 4 + 3.2**2)  # of a rod that falls about its foot
    assert slam.speed == close(tip_speed, 1) and slam.point.x > 3


@pytest.mark.parametrize("target", ["fixed", "dynamic", "asleep"])
def test_a_swept_bullet_reports_its_full_speed(target):
    world = weightless()
    plate = world.add_body(target.replace("asleep", "dynamic"), translation=(7, 0))
    plate.add_collider(bd.Cuboid(0.02, 1), density=100, impact_speed=50)
    if target == "asleep":
        world.run(1)
        assert plate.is_sleeping
    bullet = world.add_body("dynamic", bd.Ball(0.05), linvel=(300, 0), ccd_enabled=True)
    (hit,) = play(world, 10)
    assert hit.speed == close(300, 1e-6) and hit.linvel_before(bullet) == close((300, 0))
    assert hit.impulse == close(bullet.mass * (300 - bullet.linvel.x), 1e-6)


def test_a_pair_of_many_pieces_gives_one_event_with_the_whole_impulse():
    world = weightless()
    world.add_collider(bd.Tiles([[1, 0, 1], [1, 1, 1]]), translation=(-1.5, -2), impact_speed=1)
    plank = world.add_body("dynamic", bd.Cuboid(2, 0.25), translation=(0, 0.3), linvel=(0, -2))
    (hit,) = play(world, 20)
    assert hit.impulse == close(plank.mass * 2, 1e-3) and hit.point == close((0, 0), 0.02)


def test_sensors_and_bodies_that_pass_through_give_no_impact():
    world = weightless()
    world.add_collider(BOX, translation=(0, 2), one_way=(0, 1), impact_speed=0)
    world.add_collider(BOX, translation=(0, 5), sensor=True, impact_speed=0)
    box(world, 0, 0, linvel=(0, 8))
    assert {type(event) for event in play(world, 60)} == {bd.CollisionEvent}


def test_an_explosion_pushes_the_nearest_point_and_fades():
    world = weightless()
    near, far, beyond = (box(world, x, 0) for x in (1.5, -3.5, 9))
    corner, around = box(world, 0.5 + 2, 0.5 + 1.5), box(world, 0, -0.2)
    spared, fixed = box(world, 0, 3), box(world, 0, -3, "fixed")
    far.sleep()
    assert world.explode((0, 0), 5, 10, exclude=spared) == [near, far, corner, around]
    assert [b.linvel for b in (near, far, beyond, spared, fixed)] == [
        close((x, 0)) for x in (8, -4, 0, 0, 0)
    ]
    assert corner.linvel == close((4, 3)) and corner.angular_momentum == close(0.5)
    assert around.linvel == close((0, -10)) and around.angvel == 0 and not far.is_sleeping


def test_an_explosion_keeps_to_its_mask_and_refuses_bad_values():
    world = weightless()
    crate = box(world, 1, 0)
    crate.colliders[0].groups = 2
    assert world.explode((0, 0), 5, 10, mask=1) == []
    for arguments in (((0, 0), 0, 1), ((0, 0), 1, math.nan), ((math.inf, 0), 1, 1)):
        with pytest.raises(ValueError):
            world.explode(*arguments)
    assert crate.linvel == (0, 0)


def test_a_force_at_a_point_lasts_one_step():
    world = weightless()
    crate = box(world, 0, 0)
    crate.apply_force_at_point((0, 60), (0.5, 0))
    play(world, 3)
    assert crate.linvel == close((0, 1)) and crate.angular_momentum == close(0.5)
