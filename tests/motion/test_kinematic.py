"""Targets, teleports and parking."""

import math

import pytest
from builders import DT, box, close, play, weightless

import bodies as bd

DECK = bd.Cuboid(3, 0.25)


def loaded_deck(body_type="kinematic_position", **options):
    world = bd.World(**options)
    deck, crate = world.add_body(body_type, DECK), box(world, 0, 0.75)
    play(world, 20)
    return world, deck, crate


@pytest.mark.parametrize("substeps", [1, 3])
def test_a_target_waits_for_the_step_which_infers_the_velocity_and_lands_on_it(substeps):
    world = bd.World(substeps=substeps)
    deck = world.add_body("kinematic_position", translation=(1, 1))
    deck.add_collider(DECK, translation=(5, 0))
    deck.set_next_kinematic_translation((1.1, 0.7))
    deck.set_next_kinematic_rotation(0.2)
    assert (deck.translation, deck.rotation, deck.linvel) == ((1, 1), 0, (0, 0))
    assert (deck.next_translation, deck.next_rotation) == ((1.1, 0.7), 0.2)
    world.step()
    assert (deck.translation, deck.rotation) == ((1.1, 0.7), 0.2)
    assert (*deck.linvel, deck.angvel) == close((6, -18, 12))
    world.step()
    assert (deck.translation, deck.linvel, deck.angvel) == ((1.1, 0.7), (0, 0), 0)


def test_a_rotation_target_goes_the_short_way_and_keeps_count():
    world = weightless()
    door = world.add_body("kinematic_position", DECK)
    for tenth in range(1, 101):
        door.set_next_kinematic_rotation(bd.wrap_angle(tenth / 10))
        world.step()
        assert door.angvel == close(6)
    assert door.rotation == close(10)


@pytest.mark.parametrize("name", ["translation", "rotation"])
def test_a_teleport_infers_nothing_and_drops_the_target(name):
    world = weightless()
    deck = world.add_body("kinematic_position", DECK)
    deck.set_next_kinematic_translation((5, 5))
    deck.set_next_kinematic_rotation(1)
    setattr(deck, name, {"translation": (1, 0), "rotation": 0.5}[name])
    pose = deck.translation, deck.rotation
    world.step()
    assert (deck.translation, deck.rotation, deck.linvel, deck.angvel) == (*pose, (0, 0), 0)


@pytest.mark.parametrize("substeps", [1, 4])
def test_a_lift_carries_its_crate_in_the_same_step(substeps):
    world, deck, crate = loaded_deck(substeps=substeps)
    for i in range(1, 400):
        deck.set_next_kinematic_translation((1 - math.cos(i * DT), 3 - 3 * math.cos(i * DT)))
        world.step()
        assert crate.translation - deck.translation == close((0, 0.75), 0.01)


def test_a_teleport_leaves_the_crate_behind():
    world, deck, crate = loaded_deck()
    play(world, 100, lambda _: setattr(deck, "translation", deck.translation + (0.02, 0)))
    assert (deck.translation.x, crate.translation.x) == close((2, 0), 0.001)


def test_a_velocity_based_body_turns_about_its_centre_of_mass():
    for density, pivot in ((1, (3, 0)), (0, (0, 0))):
        world = weightless()
        arm = world.add_body("kinematic_velocity", angvel=1)
        arm.add_collider(DECK, translation=(3, 0), density=density)
        play(world, 60)
        assert arm.local_to_world(pivot) == close(pivot)


@pytest.mark.parametrize("body_type", ["kinematic_position", "kinematic_velocity"])
@pytest.mark.parametrize("speed", [1e-4, -0.01, 3])
def test_crates_sleep_on_a_parked_body_and_wake_when_it_moves(body_type, speed):
    world, deck, crate = loaded_deck(body_type)
    crate.colliders[0].events = True
    assert len(play(world, 1)) == 1

    def move(speed):
        if body_type == "kinematic_velocity":
            deck.linvel = (0, speed)
        else:
            deck.set_next_kinematic_translation(deck.translation + (0, speed * DT))

    for _ in range(2):
        assert play(world, 120, lambda _: move(0)) == [] or speed == 3  # a sudden stop throws it
        assert crate.is_sleeping and world.active_bodies == ()
        for _ in range(60):
            assert play(world, 1, lambda _: move(speed)) == []
            assert not crate.is_sleeping
            assert crate.translation.y - deck.translation.y == close(0.75, 0.006)


def test_teleporting_a_parked_body_wakes_what_it_leaves_and_what_it_hits():
    world, deck, crate = loaded_deck()
    other = box(world, 20, 0, gravity_scale=0)
    play(world, 120)
    deck.translation = (20, -0.6)
    assert not crate.is_sleeping and not other.is_sleeping


@pytest.mark.parametrize("body_type", ["dynamic", "fixed", "kinematic_velocity"])
def test_a_target_on_another_type_says_what_to_use(body_type):
    body = box(bd.World(), body_type=body_type)
    with pytest.raises(ValueError, match="'kinematic_position'"):
        body.set_next_kinematic_translation((1, 1))
    with pytest.raises(ValueError, match="'kinematic_position'"):
        body.set_next_kinematic_rotation(1)


@pytest.mark.parametrize("body_type", ["fixed", "kinematic_position"])
@pytest.mark.parametrize(("name", "value", "zero"), [("linvel", (1, 0), (0, 0)), ("angvel", 1, 0)])
def test_a_velocity_on_a_type_without_one_says_what_to_use(body_type, name, value, zero):
    world = bd.World()
    setattr(body := box(world, body_type=body_type), name, zero)
    with pytest.raises(ValueError, match=f"{name}.*kinematic_velocity"):
        setattr(body, name, value)
    with pytest.raises(ValueError, match=f"{name}.*kinematic_velocity"):
        box(world, body_type=body_type, **{name: value})
    assert world.bodies == (body,)
