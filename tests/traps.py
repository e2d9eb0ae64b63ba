"""Calls that abort, hang or poison raw Pymunk. Each runs in a new interpreter, with and without -O.

They use `expect`, because -O removes `assert`.
"""

import contextlib
import gc
import json
import math
import signal
import sys
import threading
import warnings

import numpy as np
from builders import BOX, TYPES, box, floored, play

import bodies as bd


def expect(condition):
    if not condition:
        raise AssertionError


def refused(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except (ValueError, TypeError):
        return
    raise AssertionError(f"{call} accepted {arguments} {options}")


def is_sound(world):
    return np.isfinite(world.group(world.bodies).poses()).all()


def stack():
    world = floored()
    crates = [box(world, 0, 0.5 + level) for level in range(3)]
    play(world, 120)
    return world, crates


def changing_type_among_sleepers():
    world, crates = stack()
    for body_type in TYPES * 2 + TYPES[::-1]:
        crates[1].body_type = body_type
        play(world, 60)
        expect(crates[2].is_sleeping and abs(crates[2].translation.y - 2.5) < 0.03)


def sleeping_at_the_wrong_time():
    world, crates = stack()
    crates[0].wake_up()
    for body in (*crates, *crates, *(box(world, 9, 9, name) for name in TYPES)):
        body.sleep()
    world.step()
    expect(crates[2].is_sleeping)
    world.allow_sleep = False
    crates[0].sleep()
    expect(not crates[0].is_sleeping)


def turning_sleep_off_while_bodies_sleep():
    world, crates = stack()
    world.allow_sleep = False
    play(world, 60)
    expect(len(world.active_bodies) == len(crates))


def removing_a_body_with_its_shapes_and_joints():
    world, crates = stack()
    world.add_joint(bd.Weld((0, 1)), crates[0], crates[1])
    play(world, 60)
    world.remove(crates[0])
    play(world, 120)
    expect(abs(crates[1].translation.y - 0.5) < 0.02 and not world.joints)


def removing_thousands_at_once():
    world = floored()
    spots = [(x / 2 - 90, y / 2 + 0.25) for x in range(300) for y in range(4)]
    crates = world.add_bodies("dynamic", bd.Cuboid(0.25, 0.25), translations=spots)
    posts = [world.add_collider(bd.Ball(0.1), translation=s, sensor=True) for s in spots[::3]]
    play(world, 60)
    for doomed in (crates[::2], *posts, crates[1::4]):
        world.remove(doomed)
        expect(not world.intersect_point(spots[0]))
    stops = [event for event in play(world, 90) if not event.started]
    expect(len(stops) == len(posts))
    expect(abs(crates.survivors().translations[:, 1] - 0.25).max() < 0.1)


def joints_with_nothing_to_move():
    world, crates = stack()
    ends = [box(world, 5 + 2 * i, 0.5, name) for i, name in enumerate(TYPES[1:])]
    ends += [box(world, -5 - 2 * i, lock_rotation=True) for i in range(2)]
    for spec in (bd.Weld((2, 0)), bd.Revolute((2, 0), limits=(1, 2)), bd.Prismatic()):
        for first, second in ((0, 1), (1, 2), (4, 3)):
            joint = world.add_joint(spec, ends[first], ends[second])
            with contextlib.suppress(TypeError):
                joint.set_motor(1, 10)
    crates[0].wake_up()
    play(world, 60)
    expect(is_sound(world) and all(body.enabled for body in world.bodies))


def a_spring_too_stiff_for_the_step():
    world = bd.World()
    load = box(world, 0, -1.1)
    world.add_joint(bd.Spring(1, 1e12, 0), world.add_body("fixed"), load)
    play(world, 600)
    expect(load.translation.length < 1.2)


def nan_and_infinity():
    world, crates = stack()
    for bad in (math.nan, math.inf):
        refused(setattr, crates[0], "translation", (bad, 0))
        refused(setattr, crates[0], "angvel", bad)
        refused(crates[0].apply_impulse, (0, bad))
        refused(setattr, world, "gravity", (0, bad))
        refused(bd.Ball, bad)
    expect(world.cast_ray((0, 9), (0, -1)).body is crates[2])


def negative_materials_and_no_iterations():
    world = bd.World()
    for name in ("density", "friction", "restitution"):
        refused(world.add_collider, BOX, **{name: -1})
    refused(box, world, additional_mass=-1)
    refused(bd.World, iterations=0)
    refused(setattr, world, "iterations", 0)


def outlines_that_are_hard_to_decompose():
    rng = np.random.default_rng(0)
    for _ in range(100):
        points = bd.heading(np.arange(30) * math.tau / 30) * rng.integers(1, 9, (30, 1))
        expect(bd.Polygon(points).area > 0)


def concave_and_degenerate_polygons():
    world = bd.World()
    world.add_collider(bd.Polygon([(0, 0), (2, 0), (2, 2), (1, 0.5), (0, 2)]))
    expect(not world.intersect_point((1, 1.5)))
    for points in ([], [(0, 0)] * 3, [(0, 0), (1, 1), (2, 2)]):
        refused(bd.Polygon, points)


def ctrl_c_inside_the_engine():
    world = floored({"friction": 0.9})
    crates = [box(world, 2 * i) for i in range(3)]
    twin = floored({"friction": 0.9})
    twins = [box(twin, 2 * i) for i in range(3)]

    def interrupt(frame, event, _):
        if event == "call" and frame.f_code.co_name == "prepare_solve":  # called by the engine
            signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.setprofile(interrupt)
    try:
        world.run(1)
    except KeyboardInterrupt:
        sys.setprofile(None)
    twin.step()
    expect(world.snapshot() == twin.snapshot())
    expect(signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    for each in (world, twin):
        each.run(1)
    expect(crates[0].translation == twins[0].translation)


def ctrl_c_at_any_moment():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    world, crates = stack()
    countdown = [0]

    def interrupt(*_):
        countdown[0] -= 1
        if not countdown[0]:
            signal.raise_signal(signal.SIGINT)

    for moment in range(1, 1500, 7):
        countdown[0], caught = moment, False
        try:
            sys.setprofile(interrupt)
            body = box(world, 0, 4)
            world.add_joint(bd.Rope(9), body, crates[0])
            world.cast_ray((0, 9), (0, -1))
            body.body_type = "kinematic_velocity"
            world.step()
            world.remove(body)
            sys.setprofile(None)
        except KeyboardInterrupt:
            sys.setprofile(None)
            caught = True
        expect(caught == (countdown[0] <= 0))
        world.remove(world.group(world.bodies[3:]))
        world.step()
        expect(world.cast_ray((0, 9), (0, -1)).body is crates[2])


def an_exception_inside_the_engine():
    world = floored({"friction": 0.9})
    box(world)

    def fail(frame, event, _):
        if event == "call" and frame.f_code.co_name == "prepare_solve":
            raise TimeoutError

    sys.setprofile(fail)
    with contextlib.suppress(TimeoutError):
        world.run(1)
    expect(world.time == world.dt)
    world.run(1)
    expect(world.bodies[0].is_sleeping)


def editing_from_events_and_predicates():
    world, crates = stack()

    def meddle(collider):
        crates[2].body_type = "fixed"
        world.remove(crates[1])
        return box(world, 9, 9 + 2 * len(world.bodies))

    hits = world.cast_ray_all((0, 9), (0, -1), predicate=meddle)
    expect([hit.body for hit in hits] == [crates[2], crates[0], None])
    play(world, 60)
    expect(is_sound(world))


def dropping_a_world_whose_pairs_still_touch():
    for _ in range(20):
        world, crates = stack()
        world.add_collider(bd.Ball(9), sensor=True)
        world.step()
        kept = crates[0]
        del world, crates
        gc.collect()
        expect(kept.is_sleeping)


def one_huge_island():
    world = floored()
    refused(world.add_bodies, "dynamic", BOX, translations=np.zeros((255_000, 2)))
    world.add_collider(bd.Cuboid(9000, 1), translation=(0, -1))
    spots = [(i / 5, 0.1) for i in range(36_000)]
    world.add_bodies("dynamic", bd.Cuboid(0.101, 0.1), translations=spots)
    threading.stack_size(512 * 1024)
    worker = threading.Thread(target=lambda: play(world, 2))
    worker.start()
    worker.join()
    expect(world.time > 0)


def thousands_on_one_point():
    world = bd.World()
    heap = world.add_bodies("dynamic", BOX, translations=np.eye(5000, 2) / 1000)
    refused(world.step)
    refused(world.cast_ray, (0, 0), (1, 0))
    heap.translations = np.arange(10_000).reshape(-1, 2)
    world.step()
    refused(setattr, heap, "translations", (0, 0))


def thousands_teleported_onto_one_point():
    world = bd.World()
    heap = world.add_bodies("dynamic", BOX, translations=np.arange(10_000).reshape(-1, 2))
    world.step()
    for body in list(heap)[:1000]:
        body.translation = (-9, 0)
    before = heap[1000].translation
    refused(setattr, heap[1000], "translation", (-9, 0))
    expect(heap[1000].translation == before)


def thousands_added_singly_on_one_point():
    world = bd.World()
    for _ in range(1000):
        box(world)
        world.cast_ray((9, 9), (1, 0))
    box(world)
    refused(world.step)


def a_snapshot_edited_into_a_heap():
    world = bd.World()
    world.add_bodies("dynamic", BOX, translations=np.arange(10_000).reshape(-1, 2))
    saved = json.loads(world.snapshot())
    for body in saved["bodies"]:
        body["translation"] = [0, 0]
    world = bd.World.restore(json.dumps(saved).encode())
    refused(world.step)
    world.group(world.bodies).translations = np.arange(10_000).reshape(-1, 2)
    world.step()
    expect(is_sound(world))


def a_force_that_overflows():
    world, crates = stack()
    crates[2].add_force((0, -1e308))
    with warnings.catch_warnings(record=True):
        play(world, 10)
    expect(is_sound(world) and [crate.enabled for crate in crates] == [True, True, False])


TRAPS = [
    name
    for name, value in list(vars().items())
    if getattr(value, "__module__", "") == __name__ and name.count("_") > 1
]
