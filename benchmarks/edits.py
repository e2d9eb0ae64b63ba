"""Heavy edits that an engine's lists and trees tend to make quadratic.

Each builds a world of the given size, and returns the job to be timed.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

import bodies as bd

Job = Callable[[], object]
BOX, BALL = bd.Cuboid(0.5, 0.5), bd.Ball(0.2)


def _row(count: int, y: float) -> list[tuple[float, float]]:
    return [(2 * i, y) for i in range(count)]


def _remove(world: bd.World, things: Iterable[bd.RigidBody | bd.Collider]) -> None:
    for thing in things:
        world.remove(thing)
    world.run(4 * world.dt)  # some of the work is put off


def wake_a_chain(count: int) -> Job:
    world = bd.World(gravity=(0, 0))
    links = list(world.add_bodies("dynamic", BALL, translations=_row(count, 0)))
    for i in range(1, count):
        world.add_joint(bd.Revolute((1, 0), (-1, 0)), links[i - 1], links[i])
    world.run(1)

    def job() -> None:
        links[0].wake_up()
        world.step()

    return job


def teleport_fixed_bodies(count: int) -> Job:
    world = bd.World()
    blocks = world.add_bodies("fixed", BOX, translations=_row(count, 0))
    world.step()

    def job() -> None:
        for i, block in enumerate(blocks):
            block.translation = (2 * i, 10)
        world.step()

    return job


def teleport_off_a_one_way_floor(count: int) -> Job:
    world = bd.World()
    world.add_collider(bd.Cuboid(count + 1, 0.5), translation=(count, -0.5), one_way=(0, 1))
    crates = world.add_bodies("dynamic", BOX, translations=_row(count, 0.5))
    world.run(2 * world.dt)

    def job() -> None:
        for i, crate in enumerate(crates):
            crate.translation = (2 * i, 10)
        world.step()

    return job


def remove_floor_colliders(count: int) -> Job:
    world = bd.World()
    floor = [world.add_collider(BOX, translation=at) for at in _row(count, -0.5)]
    world.add_bodies("dynamic", BOX, translations=_row(count, 0.5))
    world.run(2 * world.dt)
    return partial(_remove, world, floor[::2])


def pushers_hit_ccd_balls(count: int) -> Job:
    world = bd.World(gravity=(0, 0))
    world.add_bodies("dynamic", BALL, translations=_row(count, 1), ccd_enabled=True)
    world.add_bodies("kinematic_velocity", BOX, translations=_row(count, 0), linvel=(0, 60))
    return world.step


def query_after_each_add(count: int) -> Job:
    world = bd.World()

    def job() -> None:
        for x, y in _row(count, 0):
            world.add_collider(BOX, translation=(x, y))
            world.add_body("dynamic", BOX, translation=(x, y + 5))
            world.cast_ray((x, 3), (0, -1))
        world.step()

    return job


def query_after_each_edit(count: int) -> Job:
    world = bd.World()
    crates = world.add_bodies("dynamic", BOX, translations=_row(count, 0))
    world.step()

    def job() -> None:
        for crate in crates:
            crate.colliders[0].density = 2
            world.cast_ray(crate.translation, (0, -1))

    return job


def wake_sleepers_one_by_one(count: int) -> Job:
    world = bd.World(gravity=(0, 0))
    crates = world.add_bodies("dynamic", BOX, translations=_row(count, 0))
    world.run(1)

    def job() -> None:
        for crate in crates:
            crate.wake_up()
        world.step()

    return job


def start_lifts_one_by_one(count: int) -> Job:
    world = bd.World()
    lifts = world.add_bodies("kinematic_velocity", BOX, translations=_row(count, -0.5))
    world.add_bodies("dynamic", BOX, translations=_row(count, 0.5))
    world.run(1.5)

    def job() -> None:
        for lift in lifts:
            lift.linvel = (0, 1)
        world.step()

    return job


def start_a_deck_under_sleepers(count: int) -> Job:
    world = bd.World()
    deck = world.add_body(
        "kinematic_velocity", bd.Cuboid(count + 1, 0.5), translation=(count, -0.5)
    )
    world.add_bodies("dynamic", BOX, translations=_row(count, 0.5))
    world.run(1.5)

    def job() -> None:
        deck.linvel = (0, 1)
        world.step()

    return job


def query_after_each_group_teleport(count: int) -> Job:
    world = bd.World()
    crates = world.add_bodies("dynamic", BOX, translations=_row(count, 0))
    world.step()

    def job() -> None:
        for first in range(0, count, 40):
            crates[first : first + 40].translations = np.add(_row(40, 10), (2 * first, 0))
            world.cast_ray((2 * first, 20), (0, -1))
        world.step()

    return job


def a_ray_at_each_fast_body(count: int) -> Job:
    world = bd.World(gravity=(0, 0))
    world.add_bodies("dynamic", BOX, translations=_row(count, 0), linvel=(0, 600))
    world.step()
    return lambda: [world.cast_ray(at, (0, -1)) for at in _row(count, 20)]


def colliders_on_a_moving_body(count: int) -> Job:
    world = bd.World()
    body = world.add_body("dynamic")
    world.step()

    def job() -> None:
        parts = [body.add_collider(BOX, translation=at) for at in _row(count, 0)]
        world.step()
        _remove(world, parts)

    return job


def remove_axis_locked_bodies(count: int) -> Job:
    world = bd.World()
    locked = list(world.add_bodies("dynamic", BOX, translations=_row(count, 0), lock_x=True))
    world.step()
    return partial(_remove, world, locked)


JOBS: dict[str, Callable[[int], Job]] = {
    "wake a jointed chain": wake_a_chain,
    "wake sleepers one by one": wake_sleepers_one_by_one,
    "start lifts one by one": start_lifts_one_by_one,
    "start a deck under sleepers": start_a_deck_under_sleepers,
    "teleport fixed bodies": teleport_fixed_bodies,
    "teleport off a one-way floor": teleport_off_a_one_way_floor,
    "remove floor colliders": remove_floor_colliders,
    "pushers hit CCD balls": pushers_hit_ccd_balls,
    "a query after each add": query_after_each_add,
    "a query after each edit": query_after_each_edit,
    "a query after each group teleport": query_after_each_group_teleport,
    "a ray at each of many fast bodies": a_ray_at_each_fast_body,
    "colliders on one moving body": colliders_on_a_moving_body,
    "remove axis-locked bodies": remove_axis_locked_bodies,
}
