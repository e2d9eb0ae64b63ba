"""A mass may be given instead of a density, and set later."""

import math

import pytest
from builders import BOX, box, close, floored, weightless

import bodies as bd


def test_a_mass_is_shared_among_the_shapes_by_their_areas():
    body = weightless().add_body("dynamic", BOX, bd.Cuboid(1.5, 0.5), mass=70)
    assert [each.mass for each in body.colliders] == close([17.5, 52.5])
    body.apply_impulse((140, 0))
    assert (body.mass, body.linvel.x) == close((70, 2))


def test_a_collider_takes_a_mass_when_it_is_made_and_later():
    body = weightless().add_body("dynamic")
    disc = body.add_collider(bd.Ball(2), mass=6)
    assert (body.mass, body.inertia, disc.density) == close((6, 12, 6 / (4 * math.pi)))
    disc.mass = 3
    assert (body.mass, body.inertia) == close((3, 6))


def test_each_of_a_group_may_have_its_own():
    group = weightless().add_bodies("dynamic", BOX, translations=[(0, 0), (5, 0)], mass=[2, 3])
    group.add_collider(bd.Ball(1), mass=[10, 20])
    assert [body.mass for body in group] == close([12, 23])


@pytest.mark.parametrize("count", [1, 50])
def test_setting_a_bodys_mass_scales_all_that_it_is_made_of(count):
    body = box(weightless(), linvel=(1, 2), angvel=3)
    for i in range(count):
        body.add_collider(BOX, translation=(2, i), density=i % 3)
    body.set_additional_mass_properties(2, (-1, 0), 5)
    mass, inertia, center = body.mass, body.inertia, body.center_of_mass
    body.mass = 3 * mass
    assert (body.mass, body.inertia, body.additional_mass) == close((3 * mass, 3 * inertia, 6))
    assert (*body.center_of_mass, *body.linvel, body.angvel) == close((*center, 1, 2, 3))


@pytest.mark.parametrize("shapes", [(), (BOX,), (bd.Segment((0, 0), (1, 0)),)])
def test_a_body_without_mass_can_be_given_one(shapes):
    world = bd.World()
    body = world.add_body("dynamic", *shapes)
    body.mass = 0
    world.step()
    assert (body.mass, body.linvel.y) == (0, 0)
    body.mass = 4
    world.step()
    assert (body.mass, body.linvel.y) == close((4, -9.81 / 60))


def test_a_sleeper_that_gets_heavier_presses_harder():
    world = floored()
    crate = box(world)
    world.run(1)
    crate.mass = 70
    world.run(0.3)
    assert crate.contacts[0].impulse == close(70 * 9.81 / 60, 0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, b: b.add_collider(BOX, mass=1, density=1), "mass and density"),
        (lambda w, b: w.group([b]).add_collider(BOX, mass=[1], density=1), "mass and density"),
        (lambda w, b: w.add_body("dynamic", mass=1), "additional_mass"),
        (lambda w, b: b.add_collider(bd.Segment((0, 0), (1, 0)), mass=1), "an area"),
        (lambda w, b: w.add_bodies("dynamic", BOX, translations=[(0, 9)], mass=[-1]), "row 0"),
        (lambda w, b: setattr(b, "mass", math.nan), "mass must be"),
        (lambda w, b: setattr(b, "mass", 1e20), "density of 1e"),
        (lambda w, b: setattr(b.colliders[0], "mass", 1e-20), "density of 1e"),
    ],
)
def test_a_bad_mass_is_refused_and_changes_nothing(call, message):
    world = floored()
    body = box(world)
    before = world.snapshot()
    with pytest.raises(ValueError, match=message):
        call(world, body)
    assert world.snapshot() == before
