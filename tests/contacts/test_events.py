"""Sensors, collision events and contacts."""

import itertools

import pytest
from builders import BOX, DT, TYPES, box, close, floored, play, weightless

import bodies as bd


def starts(events):
    return [event.started for event in events]


def test_a_start_carries_point_normal_and_impulse():
    world = floored({"events": True})
    ball = world.add_body("dynamic", bd.Ball(0.5), translation=(3, 0.499), linvel=(0, -4))
    (event,) = play(world, 1)
    assert (event.collider1, event.collider2) == world.colliders
    assert (event.started, event.sensor, event.removed) == (True, False, False)
    assert (*event.point, *event.normal) == close((3, 0, 0, 1), 1e-3)
    assert event.impulse == close(ball.mass * (4 + 9.81 * DT))
    assert event.other(ball) is event.other(ball.colliders[0]) is world.colliders[0]
    assert event.involves(ball) and not event.involves(box(world))


def test_unwatched_pairs_are_silent():
    world = floored()
    box(world, 0, 2)
    assert play(world, 60) == []


@pytest.mark.parametrize(("holder", "visitor"), list(itertools.product([None, *TYPES], TYPES)))
def test_a_sensor_sees_every_type_come_and_go_and_blocks_none(holder, visitor):
    world = weightless()
    zone = (world.add_body(holder) if holder else world).add_collider(BOX, sensor=True)
    body = box(world, 5, 0, visitor)
    assert play(world, 60) == []
    body.translation = (0.3, 0)
    (event,) = play(world, 90)
    assert (event.started, event.sensor, event.other(zone).body) == (True, True, body)
    assert body.translation == (0.3, 0)
    body.translation = (5, 0)
    assert starts(play(world, 60)) == [False]


def test_a_sensor_added_over_a_sleeper_reports_it_and_lets_it_sleep():
    world = floored()
    crate = box(world)
    play(world, 60)
    zone = world.add_collider(bd.Ball(2), sensor=True)
    assert [event.other(zone).body for event in play(world, 5)] == [crate]
    assert crate.is_sleeping
    zone.translation = (9, 9)
    assert starts(play(world, 5)) == [False]


@pytest.mark.parametrize("watch", ["sensor", "events"])
def test_sleep_and_changes_of_type_are_no_events(watch):
    world = floored()
    crate = box(world)
    if watch == "sensor":
        world.add_collider(bd.Ball(2), sensor=True)
    else:
        crate.colliders[0].events = True
    assert starts(play(world, 60)) == [True]
    for first, second in itertools.permutations(TYPES, 2):
        crate.body_type = first
        assert play(world, 40) == []
        crate.body_type, crate.lock_x = second, not crate.lock_x
        crate.wake_up()
        assert play(world, 2) == []


def test_a_sleeper_knocked_out_of_a_sensor_is_reported():
    world = weightless()
    world.add_collider(bd.Ball(0.1), translation=(0, 0.4), sensor=True)
    box(world, 0, 0)
    assert starts(play(world, 60)) == [True]
    world.add_body(
        "dynamic", bd.Ball(0.1), translation=(-3.95, 0), linvel=(204, 0), additional_mass=9
    )
    assert starts(play(world, 5)) == [False]


@pytest.mark.parametrize(
    ("edit", "removed"),
    [
        (lambda world, crate: world.remove(crate), True),
        (lambda world, crate: world.remove(world.colliders[0]), True),
        (lambda world, crate: setattr(crate, "enabled", False), False),
        (lambda world, crate: setattr(crate.colliders[0], "events", False), False),
        (lambda world, crate: setattr(crate.colliders[0], "mask", 0), False),
        (lambda world, crate: crate.apply_impulse((0, 9)), False),
    ],
)
def test_every_way_of_parting_gives_one_stop(edit, removed):
    world = floored()
    crate = box(world)
    crate.colliders[0].events = True
    (start,) = play(world, 60)
    edit(world, crate)
    (stop,) = play(world, 30)
    assert (stop.collider1, stop.collider2) == (start.collider1, start.collider2)
    assert (stop.started, stop.removed, stop.collider2.body) == (False, removed, crate)


def test_a_collider_of_many_pieces_is_one_pair():
    world = bd.World()
    world.add_collider(
        bd.Polyline([(x, x % 2 * 1e-3) for x in range(-2, 30)]), events=True, friction=0
    )
    box(world, linvel=(3, 0), lock_rotation=True).colliders[0].friction = 0
    assert starts(play(world, 300)) == [True]


def test_editing_while_looping_over_events_is_safe():
    world = weightless()
    coins = [
        world.add_collider(bd.Ball(0.2), translation=(3, y / 9), sensor=True) for y in range(4)
    ]
    player, seen = box(world, 0, 0, linvel=(6, 0)), []
    for _ in range(60):
        world.step()
        for event in world.events:
            seen.append((event.other(player), event.started))
            world.remove(event.other(player))
            box(world, 0, 9 + 2 * len(seen))
    assert seen == [(coin, started) for started in (True, False) for coin in coins]


def test_events_are_those_of_the_latest_call():
    world = floored({"events": True})
    box(world)
    world.run(1)
    assert len(world.events) == 1
    assert (world.advance(0), world.events) == (0, [])


def test_contacts_say_what_a_body_touches_now_asleep_or_not():
    world = floored()
    lower, upper = box(world), box(world, 0, 1.5)
    world.add_collider(bd.Ball(3), sensor=True)
    assert [contact.body for contact in lower.contacts] == [None, upper]
    for steps in (20, 100):
        play(world, steps)
        ground, above = lower.contacts
        assert (*ground.point, *ground.normal, *above.normal) == close((0, 0, 0, 1, 0, -1), 0.01)
        assert (ground.impulse, above.impulse) == close((2 * 9.81 * DT, 9.81 * DT), 1e-3)
    assert lower.is_sleeping
    upper.translation = (5, 5)
    assert [contact.collider for contact in lower.contacts] == [world.colliders[0]]


def test_a_sleeper_that_is_moved_out_of_a_sensor_and_put_back_to_sleep_gets_its_stop():
    world = floored()
    world.add_collider(bd.Cuboid(1, 1), translation=(0, 1.1), sensor=True)
    crate = box(world)
    world.run(2)
    crate.translation = (20, 0.5)
    crate.sleep()
    assert [event.started for event in play(world, 5)] == [False]


def test_a_touch_that_a_restored_sleeper_had_not_yet_reported_starts_as_usual():
    world = floored({"events": True})
    box(world).sleep()
    twin = bd.World.restore(world.snapshot())
    assert [event.started for event in play(twin, 2)] == [True]
