"""Water, sprites and craters."""

from typing import Any

import numpy as np

import bodies as bd

from .timing import Times, duel


def _crates(**ground: Any) -> bd.World:
    world = bd.World(allow_sleep=False)
    world.add_collider(bd.Cuboid(250, 5), translation=(200, -5), **ground)
    world.add_bodies(
        "dynamic", bd.Cuboid(0.5, 0.5), translations=[(2 * i, 0.5) for i in range(200)]
    )
    world.run(1)
    return world


def floating() -> Times:
    """A step of 200 floating crates, against our own with them awake on a floor"""
    return duel(_crates(fluid=bd.Fluid(2)).step, _crates().step)


def tracing() -> Times:
    """Tracing a wheel with 9 teeth and a hole, 256 pixels wide, against a frame at 60 Hz"""
    places = np.add.outer(1j * np.arange(256), np.arange(256)) - 127.5 * (1 + 1j)
    mask = (abs(places) < 105 + 20 * np.sin(9 * np.angle(places))) & (abs(places) > 30)
    return duel(lambda: bd.trace(mask), lambda: None, calls=3)[0], 1 / 60


def cratering() -> Times:
    """Digging or filling a crater of 1,245 tiles in 400 by 200, against assigning new `Tiles`"""
    rows, columns = np.mgrid[:200, :400]
    hills, crater = rows > 60 + 30 * np.sin(columns / 20), np.hypot(rows - 99, columns - 200) < 20
    cells, worlds = np.nonzero(crater), [bd.World(), bd.World()]
    ours, theirs = (world.add_collider(bd.Tiles(hills, 0.1)) for world in worlds)

    def dig() -> None:
        for solid in (False, True):
            ours.set_tiles(cells[0], cells[1], solid)
            worlds[0].step()

    def assign() -> None:
        for grid in (hills & ~crater, hills | crater):
            theirs.shape = bd.Tiles(grid, 0.1)
            worlds[1].step()

    both = duel(dig, assign, calls=3)
    return both[0] / 2, both[1] / 2
