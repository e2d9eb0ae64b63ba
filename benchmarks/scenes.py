"""The scenes, described once for every engine."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Wall = tuple[float, float, float, float]  # x, y and half extents

DT = 1 / 60
FRICTION = 0.5
LIFT = (0.8, 0.1)  # half extents


@dataclass
class Scene:
    name: str
    title: str
    places: Array
    is_sane: Callable[[Array, float], bool]  # of the places at a time
    size: float = 0.5  # radius or half extent
    balls: bool = False
    walls: list[Wall] = field(default_factory=list)
    gravity: float = -9.81
    sleep: bool = False
    restitution: float = 0.0
    ccd: bool = False
    restless: int = 0  # how many of the last bodies are kept awake
    velocities: Array | None = None
    dampings: Array | None = None
    lifts: Array | None = None
    warm_up: int = 60

    def each(self) -> list[tuple[tuple[float, float], tuple[float, float], float, bool]]:
        """Each body's place, velocity, damping and whether it may sleep."""
        count = len(self.places)
        velocities = np.zeros((count, 2)) if self.velocities is None else self.velocities
        dampings = np.zeros(count) if self.dampings is None else self.dampings
        rows = np.column_stack([self.places, velocities, dampings]).tolist()
        return [
            ((x, y), (vx, vy), damping, i < count - self.restless)
            for i, (x, y, vx, vy, damping) in enumerate(rows)
        ]


def rise(time: float) -> float:
    """The height of every lift."""
    return 1 - math.cos(time)


def grid(count: int, columns: int, spacing: float) -> Array:
    rows, cells = np.divmod(np.arange(count), columns)
    return np.column_stack([(cells - (columns - 1) / 2) * spacing, rows * spacing])


def headings(count: int) -> Array:
    angles = np.random.default_rng(1).uniform(0, math.tau, count)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def pyramid() -> Scene:
    places = np.array([(i - (39 - y) / 2, y + 0.5) for y in range(40) for i in range(40 - y)])
    places[:, 0] *= 1.05
    return Scene(
        "pyramid",
        "820 boxes, sleep off",
        places,
        lambda now, _: bool(np.abs(now - places).max() < 1.5),
        walls=[(0, -1, 100, 1)],
        warm_up=180,
    )


def pit() -> Scene:
    places = grid(2000, 50, 0.55) + (0, 0.5) + headings(2000) * 0.02
    return Scene(
        "pit",
        "2,000 balls, sleep off",
        places,
        lambda now, _: bool((np.abs(now - (0, 12)) < (14, 12)).all()),
        size=0.25,
        balls=True,
        walls=[(0, -1, 16, 1), (-15, 20, 1, 20), (15, 20, 1, 20)],
        warm_up=240,
    )


def swarm() -> Scene:
    places, dampings = grid(3000, 60, 3), np.linspace(0.05, 0.5, 3000)

    def is_sane(now: Array, time: float) -> bool:
        ways = 2 * (1 - np.exp(-dampings * time)) / dampings
        return bool(np.median(np.abs(np.hypot(*(now - places).T) / ways - 1)) < 0.02)

    return Scene(
        "swarm",
        "3,000 free balls, each with its own damping",
        places,
        is_sane,
        size=0.1,
        balls=True,
        gravity=0,
        velocities=2 * headings(3000),
        dampings=dampings,
        warm_up=10,
    )


def asleep() -> Scene:
    places = grid(10_050, 150, 2) + np.array([0, 0.5])
    return Scene(
        "asleep",
        "10,000 sleepers, 50 awake",
        places,
        lambda now, _: bool(np.abs(now - places).max() < 0.1),
        walls=[(0, 2 * row - 0.1, 152, 0.1) for row in range(67)],
        sleep=True,
        restless=50,
        warm_up=90,
    )


def lifts() -> Scene:
    decks = grid(200, 20, 4)
    places = decks + np.array([0, 0.6])
    return Scene(
        "lifts",
        "200 position-based lifts, a crate on each",
        places,
        lambda now, time: bool(np.abs(now - places - (0, rise(time))).max() < 0.1),
        sleep=True,
        lifts=decks,
    )


def bullets() -> Scene:
    return Scene(
        "bullets",
        "200 CCD balls at 100 m/s in a 100 m room",
        grid(200, 20, 4) - (0, 18),
        lambda now, _: bool(np.abs(now).max() < 50),
        size=0.05,
        balls=True,
        walls=[(50, 0, 0.05, 51), (-50, 0, 0.05, 51), (0, 50, 51, 0.05), (0, -50, 51, 0.05)],
        gravity=0,
        restitution=1,
        ccd=True,
        velocities=100 * headings(200),
    )


SCENES = {make.__name__: make for make in (pyramid, pit, swarm, asleep, lifts, bullets)}
