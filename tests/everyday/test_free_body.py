"""The forces on a body can be read, and add up."""

import math
import pickle

import pytest
from builders import DT, box, close, floored

import bodies as bd


def friction_on(body):
    return sum((each.friction_impulse for each in body.contacts), bd.Vec2d(0, 0)) / DT


def test_reactions_tell_tension_from_compression():
    world = bd.World()
    wall, sign = world.add_body("fixed"), box(world, 4, 0, mass=3)
    stay = world.add_joint(bd.Rod(5, (0, 3)), wall, sign)
    strut = world.add_joint(bd.Rod(4), wall, sign)
    world.run(0.2)
    weight = 3 * 9.81
    assert stay.reaction == close((-4 / 3 * weight, weight), 1e-3)
    assert strut.reaction == close((4 / 3 * weight, 0), 1e-3)
    assert abs(stay.reaction) == close(stay.force)
    reactions = world.joint_group([stay, strut]).reactions
    assert reactions.tolist() == [list(stay.reaction), list(strut.reaction)]


def test_an_idle_joint_has_no_reaction():
    world = bd.World()
    joint = world.add_joint(bd.Weld(), world.add_body("fixed"), world.add_body("fixed"))
    assert joint.reaction == (0, 0)


@pytest.mark.parametrize("substeps", [1, 3])
@pytest.mark.parametrize("can_sleep", [False, True])
def test_friction_holds_a_box_on_a_slope(substeps, can_sleep):
    world, slope = bd.World(substeps=substeps), 0.3
    along = bd.heading(slope)
    world.add_collider(bd.Cuboid(9, 0.5), rotation=slope)
    crate = box(world, *along.perpendicular(), rotation=slope, mass=2, can_sleep=can_sleep)
    world.run(2)
    assert crate.is_sleeping == can_sleep
    assert friction_on(crate) == close(along * (2 * 9.81 * math.sin(slope)), 0.01)


@pytest.mark.parametrize("substeps", [1, 3])
def test_sliding_friction_is_coulombs_and_acts_on_both_bodies(substeps):
    world = floored(substeps=substeps)
    deck = world.add_body("dynamic", bd.Cuboid(9, 0.5), translation=(0, 0.5), mass=50)
    crate = box(world, y=1.5, linvel=(5, 0), mass=2)
    world.run(0.5)
    assert friction_on(crate) == close((-0.5 * 2 * 9.81, 0), 0.01)
    (from_crate,) = [each for each in deck.contacts if each.body is crate]
    assert from_crate.friction_impulse / world.dt == close(-friction_on(crate))
    assert friction_on(deck) == close((0, 0), 0.05)


def test_a_contact_that_was_pickled_without_friction_has_none():
    contact = bd.Contact.__new__(bd.Contact)
    contact.__setstate__([None, None, (1, 2), (0, 1), 3.0])
    assert (contact.impulse, contact.friction_impulse) == (3, (0, 0))
    assert pickle.loads(pickle.dumps(contact)) == contact


def test_the_impulses_on_each_box_of_a_tumbling_pile_make_up_its_momentum():
    world = floored(substeps=2, allow_sleep=False)
    boxes = [box(world, 0.3 * (i % 3), 0.6 + 1.1 * i, linvel=(i % 2, 0)) for i in range(16)]
    errors = []
    for _ in range(150):
        before = [each.linvel for each in boxes]
        world.step()
        for each, linvel in zip(boxes, before, strict=True):
            parts = [c.normal * c.impulse + c.friction_impulse for c in each.contacts]
            errors.append(abs(sum(parts, linvel + (0, -9.81 * DT)) - each.linvel))
    assert sorted(errors)[len(errors) * 3 // 4] < 0.01  # the rest have parted within the step
