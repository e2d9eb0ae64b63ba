"""What a character touches, drops through and has room for."""

import pickle

import pytest
from builders import close, floored

import bodies as bd

TALL, SHORT = bd.Capsule(0.5, 0.3), bd.Capsule(0.1, 0.3)


def hero_at(world, x, y, shape=SHORT, **options):
    body = world.add_body("kinematic_position", shape, translation=(x, y + 0.41))
    return body, bd.CharacterController(body, **options)


def walk(controller, world, steps, wish=(0, -0.05)):
    events = []
    for _ in range(steps):
        controller.move(wish)
        world.step()
        events += world.events
    return events


def test_spikes_start_and_stop_once_and_show_in_contacts():
    world = floored()
    spikes = world.add_collider(bd.Cuboid(0.5, 0.5), translation=(2, 0.5), events=True)
    hero, controller = hero_at(world, 0, 0, offset=0.05)
    (start,) = walk(controller, world, 60, (0.05, -0.05))
    assert start.started and start.other(hero) is spikes and start.normal == close((-1, 0))
    assert [c.normal for c in hero.contacts] == [close((0, 1)), close((-1, 0))]
    assert [event.started for event in walk(controller, world, 9, (-0.05, -0.05))] == [False]


def test_a_character_with_events_lands_once_and_stays_in_touch_over_tiles():
    world = bd.World()
    world.add_collider(bd.Tiles([[1] * 9, [1, 0] * 4 + [1]]), translation=(-1, -2))
    hero, controller = hero_at(world, 0, 1)
    hero.colliders[0].events = True
    assert [event.started for event in walk(controller, world, 120, (0.05, -0.05))] == [True]


@pytest.mark.parametrize("speed", [0, 0.05])
def test_two_characters_meet_and_part(speed):
    world = floored()
    (hero, ours), (enemy, theirs) = hero_at(world, 0, 0), hero_at(world, 2, 0)
    enemy.colliders[0].events = True
    met = []
    for step in range(120):
        way = 1 if step < 60 else -1
        ours.move((speed * way, -0.05))
        theirs.move((-0.05 * way, -0.05))
        world.step()
        met += [event.started for event in world.events if event.involves(hero)]
        if step == 50:
            assert hero in [contact.body for contact in enemy.contacts]
    assert met == [True, False]


def test_a_crate_feels_the_character_on_it_until_that_is_no_character():
    world = floored()
    crate = world.add_body("dynamic", bd.Cuboid(0.5, 0.5), translation=(0, 0.5))
    hero, controller = hero_at(world, 0, 1)
    walk(controller, world, 60)
    twin = pickle.loads(pickle.dumps(crate))
    assert [c.body for c in crate.contacts] == [None, hero] and len(twin.contacts) == 2
    hero.body_type = "fixed"
    assert len(crate.contacts) == 1


@pytest.mark.sample(3)
@pytest.mark.parametrize("fall", [0.002, 0.05, 3])
@pytest.mark.parametrize("kind", ["boxes", "tiles", "line"])
def test_it_drops_through_one_platform_only(fall, kind):
    world = floored()
    if kind == "tiles":
        grid = [[1] * 9] + [[0] * 9] * 4 + [[1] * 9]
        world.add_collider(bd.Tiles(grid, 0.1), translation=(-0.45, 1.4), one_way=(0, 1))
    for y in (2, 1.5) if kind != "tiles" else ():
        shape = bd.Segment((-1, 0.04), (1, 0.04)) if kind == "line" else bd.Cuboid(1, 0.04)
        world.add_collider(shape, translation=(0, y - 0.04), one_way=(0, 1))
    hero, controller = hero_at(world, 0, 2, snap_to_ground=0.1)
    walk(controller, world, 5)
    assert controller.drop_through()
    world, hero, controller = pickle.loads(pickle.dumps((world, hero, controller)))
    walk(controller, world, 300, (0, -fall))
    assert hero.translation.y == close(1.91)


def test_it_drops_while_running_over_a_seam_and_off_a_sinking_lift():
    world = floored()
    for x in (-1, 1):
        world.add_collider(bd.Cuboid(1, 0.1), translation=(x, 1.9), one_way=(0, 1))
    hero, controller = hero_at(world, -0.45, 2, bd.Cuboid(0.4, 0.4))
    assert controller.drop_through()
    walk(controller, world, 12, (0.1, -0.004))
    assert hero.translation.y == close(2.41 - 0.048)

    lift = world.add_body("kinematic_velocity", translation=(9, 9.9), linvel=(0, -2))
    lift.add_collider(bd.Cuboid(1, 0.1), one_way=(0, 1))
    hero, controller = hero_at(world, 9, 10)
    walk(controller, world, 5)
    assert controller.drop_through()
    for step in range(70):
        walk(controller, world, 1, (0, -0.004 * step))
    assert hero.translation.y < lift.translation.y - 1


def test_solid_ground_and_thin_air_refuse_a_drop_and_a_jump_cancels_it():
    world = floored()
    world.add_collider(bd.Cuboid(1, 0.1), translation=(0, 1.9), one_way=(0, 1))
    assert not hero_at(world, 5, 0)[1].drop_through() and not hero_at(world, 0, 5)[1].drop_through()
    hero, controller = hero_at(world, 0, 2)
    assert controller.drop_through()
    walk(controller, world, 3, (0, 0.1))
    walk(controller, world, 30)
    assert hero.translation.y == close(2.41)


def test_it_fits_where_nothing_solid_is_in_the_way():
    world = floored()
    roof = world.add_collider(bd.Cuboid(1, 0.1), translation=(0, 1.1))
    _, controller = hero_at(world, 0, 0)
    assert controller.fits(SHORT) and not controller.fits(TALL, (0, 0.4))
    controller.move((2, 0))
    assert controller.fits(TALL, (0, 0.4)) and not controller.fits(TALL)
    controller.move((0, 0))
    for name, value in (("sensor", True), ("one_way", (0, 1)), ("groups", 0)):
        before = getattr(roof, name)
        setattr(roof, name, value)
        assert controller.fits(TALL, (0, 0.4))
        setattr(roof, name, before)
    with pytest.raises(TypeError, match="shape must be"):
        controller.fits(3)


def test_a_still_character_reports_a_change_of_its_offset():
    world = floored({"events": True})
    _, controller = hero_at(world, 0, 0.1)
    for offset, starts in ((0.01, []), (0.2, [True]), (0.01, [False])):
        controller.offset = offset
        world.run(1)
        assert [event.started for event in world.events] == starts
