"""What games ask for: events in a collapse, and digging."""

import itertools
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

import bodies as bd

from .scenes import DT, FRICTION
from .timing import race

STEPS = 180
Plank = tuple[float, float, float, float]  # x, y and half extents


def planks() -> list[Plank]:
    """Three towers of seven storeys, each of three posts and two beams."""
    found: list[Plank] = []
    for x, y in itertools.product((0, 6, 12), np.arange(7) * 2.2):
        found += [(x + offset, y + 1, 0.1, 1) for offset in (-2, 0, 2)]
        found += [(x + offset, y + 2.1, 1.05, 0.1) for offset in (-1.05, 1.05)]
    return found


def ours(ccd: bool, **reports: Any) -> Callable[[], object]:
    world = bd.World()
    world.add_collider(bd.Cuboid(100, 1), translation=(0, -1))
    for x, y, hx, hy in planks():
        world.add_body("dynamic", translation=(x, y)).add_collider(bd.Cuboid(hx, hy), **reports)
    ball = world.add_body("dynamic", translation=(-8, 3), linvel=(30, 2), ccd_enabled=ccd)
    ball.add_collider(bd.Ball(0.6), density=10)

    def frame() -> object:
        world.step()
        return world.events

    return frame


def box2d_3(ccd: bool) -> Callable[[], object]:
    import pyb2d3 as b2

    world = b2.World(gravity=(0, -9.81))
    surface = b2.surface_material(friction=FRICTION)
    wood, iron = (b2.shape_def(density=density, material=surface) for density in (1, 10))
    world.create_static_body(position=(0, -1)).create_shape(wood, b2.box(100, 1))
    for x, y, hx, hy in planks():
        world.create_dynamic_body(position=(x, y)).create_shape(wood, b2.box(hx, hy))
    ball = world.create_dynamic_body(position=(-8, 3), linear_velocity=(30, 2), is_bullet=ccd)
    ball.create_shape(iron, b2.circle(radius=0.6))
    return lambda: world.step(DT, 4)


def collapse() -> Iterator[tuple[str, dict[str, float]]]:
    """The mean time of a step over the whole collapse, for each way of playing it."""
    for ccd in (False, True):
        frames = {
            "plain": ours(ccd),
            "`events=True`": ours(ccd, events=True),
            "`impact_speed=2`": ours(ccd, impact_speed=2),
        }
        if find_spec("pyb2d3"):
            frames["Box2D 3"] = box2d_3(ccd)
        times = dict.fromkeys(frames, 0.0)
        for _, (name, frame) in itertools.product(range(STEPS), frames.items()):
            start = time.process_time()
            frame()
            times[name] += (time.process_time() - start) / STEPS
        yield "a CCD ball" if ccd else "a plain ball", times


def digging() -> tuple[float, float]:
    """Digging one cell of a 1,000 by 200 cave and stepping, against our own loading of it"""
    rng = np.random.default_rng(1)
    cells = np.kron(rng.random((50, 250)) < 0.6, np.ones((4, 4), bool))
    spots = iter(rng.permutation(np.argwhere(cells)).tolist())

    def load() -> tuple[bd.World, bd.Collider]:
        world = bd.World()
        level = world.add_collider(bd.Tiles(cells))
        world.step()
        return world, level

    world, level = load()

    def dig() -> None:
        row, column = next(spots)
        level.set_tile(row, column, False)
        world.step()

    times = race({"dig": dig, "load": load}, calls=3, rounds=7)
    return times["dig"], times["load"]
