"""`ignore_collisions` parts just the pairs that it is given, everywhere."""

import pickle

import numpy as np
import pytest
from builders import BOX, box, close, floored, play, weightless

import bodies as bd


@pytest.mark.parametrize("others", [0, 30])
@pytest.mark.parametrize("speed", [5, 300])
def test_a_bullet_spares_its_shooter_and_hits_the_next(speed, others):
    world = floored()
    for i in range(others):
        box(world, -9 - 2 * i)
    gunner, target = (box(world, x, 5, gravity_scale=0) for x in (0, 5))
    shot = box(world, -2, 5, gravity_scale=0, linvel=(speed, 0), ccd_enabled=True)
    world.ignore_collisions([shot, gunner])
    gunner.add_collider(bd.Ball(0.6), events=True)
    gunner.add_collider(bd.Ball(1), sensor=True)
    assert play(world, 100) == []
    assert (gunner.linvel.x, target.linvel.x) == close((0, speed / 2), 1e-6)


def test_it_holds_for_those_pairs_alone():
    world = weightless()
    a, b, c = (box(world, 0.1 * i, 0) for i in range(3))
    world.ignore_collisions([a, b]), world.ignore_collisions([b, c])
    assert [contact.collider.body for contact in a.contacts] == [c] and not b.is_touching
    world.ignore_collisions([a, b, c])
    world.ignore_collisions([a, b], False)
    assert [contact.collider.body for contact in a.contacts] == [b] and not c.is_touching


@pytest.mark.parametrize("body_type", ["fixed", "kinematic_velocity", "dynamic"])
def test_a_sleeper_falls_through_what_it_comes_to_ignore_and_its_contact_stops(body_type):
    world = floored()
    below, above = box(world, 0, 0.5, body_type), box(world, 0, 1.5)
    above.colliders[0].events = True
    world.run(1.5)
    assert above.is_sleeping
    world.ignore_collisions([below, above])
    assert [event.started for event in play(world, 90)] == [False, True]
    assert above.translation.y == close(0.5, 0.01) and above.is_sleeping
    world.ignore_collisions([below, above])
    assert above.is_sleeping


def test_two_sleepers_part_when_they_no_longer_ignore_each_other():
    world = floored()
    pair = [box(world, 0), box(world, 0.6)]
    world.ignore_collisions(pair)
    world.run(1)
    world.ignore_collisions(pair, False)
    world.run(1)
    assert pair[1].translation.x - pair[0].translation.x == close(1, 0.01)


def test_a_joint_keeps_its_own_reason_to_part_them():
    world = weightless()
    pair = [box(world, 0), box(world, 0.6)]
    joint = world.add_joint(bd.Rope(9), *pair)
    world.ignore_collisions(pair), world.ignore_collisions(pair, False)
    assert not pair[0].is_touching
    world.ignore_collisions(pair), world.remove(joint)
    world.run(0.2)
    assert pair[1].translation.x == 0.6


def test_a_character_walks_through_what_it_ignores():
    world = weightless()
    hero, ghost = box(world, 0, 0, "kinematic_position"), box(world, 2, 0, "fixed")
    box(world, 6, 0, "fixed")
    world.ignore_collisions([hero, ghost])
    assert bd.CharacterController(hero).move((9, 0)).translation.x == close(5, 0.03)


def test_it_is_saved_and_rewound_and_ends_with_a_body():
    world = weightless()
    pair = [box(world, 0), box(world, 0.6)]
    before = world.checkpoint()
    world.ignore_collisions(pair)
    during, copy = world.checkpoint(), pickle.loads(pickle.dumps(world))
    world.remove(pair[0])
    assert b'"ignored":[]' in world.snapshot()
    for mark, gap in ((during, 0.6), (before, 1), (during, 0.6)):
        world.rewind(mark)
        world.run(1)
        assert pair[1].translation.x - pair[0].translation.x == close(gap, 0.01)
    copy.run(1)
    assert copy.bodies[1].translation.x == 0.6


def test_bad_lists_and_too_many_pairs_are_refused():
    world = weightless()
    crowd = world.add_bodies("fixed", BOX, translations=np.arange(2002).reshape(-1, 2))
    for bodies, error, message in (
        (crowd, ValueError, "limit is 500,000"),
        ([crowd[0], box(bd.World())], ValueError, "another world"),
        (crowd[0].colliders, TypeError, "row 0 of bodies"),
        (crowd[0], TypeError, "a list of bodies"),
    ):
        with pytest.raises(error, match=message):
            world.ignore_collisions(bodies)
    world.ignore_collisions(crowd, False)
    assert b'"ignored":[]' in world.snapshot()
