"""Scenes that tell a solid solver from a soft one, at each engine's defaults. Lower is better."""

import cmath
import math
import random
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from .rigs import RIGS, Rig

NEVER = 900  # steps


def _floor(rig: Rig) -> None:
    rig.box(-1j, 100, 1, fixed=True)


def _worst(rig: Rig, steps: int, measure: Callable[[], float]) -> float:
    values = []
    for _ in range(steps):
        rig.step()
        values.append(measure())
    return max(values)


def _at(rig: Rig, body: Any, point: complex = 0j) -> complex:
    place, angle = rig.pose(body)
    return place + cmath.rect(1, angle) * point


def _column(rig: Rig, count: int) -> list[Any]:
    _floor(rig)
    rng = random.Random(1)
    return [rig.box(complex(rng.uniform(-0.02, 0.02), i + 0.5), 0.5, 0.5) for i in range(count)]


def _strays(rig: Rig, body: Any) -> float:
    start = _at(rig, body)
    return 100 * _worst(rig, 600, lambda: abs(_at(rig, body) - start))


def _chain(rig: Rig, links: list[Any], half: float) -> Callable[[], list[float]]:
    """Hinge each to the next. Return what measures the gaps."""
    for a, b in pairwise(links):
        rig.hinge(a, b, half, -half)
    return lambda: [abs(_at(rig, a, half) - _at(rig, b, -half)) for a, b in pairwise(links)]


def sleep(rig: Rig, count: int = 10) -> float:
    """steps until 10 stacked boxes sleep; 900 is never"""
    top = _column(rig, count)[-1]
    for step in range(1, NEVER):
        rig.step()
        if rig.is_asleep(top):
            return step
    return NEVER


def column(rig: Rig, count: int = 15) -> float:
    """cm that the top of 15 stacked boxes strays"""
    return _strays(rig, _column(rig, count)[-1])


def heavy(rig: Rig) -> float:
    """cm that a box strays on two of a hundredth its mass"""
    _column(rig, 2)
    return _strays(rig, rig.box(2.5j, 0.5, 0.5, density=100))


def landing(rig: Rig) -> float:
    """cm that a box dips into the floor, dropped up to 8 m"""
    _floor(rig)
    boxes = [rig.box(complex(3 * i - 30, 1.5 + 0.37 * i), 0.5, 0.5) for i in range(20)]
    return max(100 * _worst(rig, 100, lambda: 0.5 - min(_at(rig, b).imag for b in boxes)), 0)


def shelf(rig: Rig) -> float:
    """of 30 balls of 10 cm, dropped up to 12 m, that pass a 10 cm shelf"""
    rig.box(-0.05j, 50, 0.05, fixed=True)
    balls = [rig.ball(complex(i - 15, 3 + 0.31 * i), 0.05) for i in range(30)]
    return _worst(rig, 150, lambda: sum(_at(rig, ball).imag < -0.1 for ball in balls))


def seams(rig: Rig) -> float:
    """of 20 boxes that catch as they slide over separate floor boxes"""
    sliders = []
    for lane in range(20):
        for i in range(30):
            rig.box(complex(i, 5 * lane - 0.5), 0.5, 0.5, fixed=True, friction=0)
        half = 0.2 + 0.01 * lane
        sliders.append(rig.box((5.01 * lane + half) * 1j, half, half, friction=0, speed=4))
    _worst(rig, 300, float)
    return sum(_at(rig, slider).real < 18 for slider in sliders)


def chain(rig: Rig) -> float:
    """% stretch of a swinging chain of 20 links, under 100 times a link's mass"""
    links = [
        rig.box(i / 2, 0.25, 0.05, fixed=not i, density=100 if i == 21 else 1) for i in range(22)
    ]
    gaps = _chain(rig, links, 0.25)
    return 100 * _worst(rig, 300, lambda: sum(gaps()) / 10)


def bridge(rig: Rig) -> float:
    """cm of the widest gap in a bridge, as a crate of 50 planks lands"""
    gaps = _chain(rig, [rig.box(i, 0.5, 0.1, fixed=i in (0, 21)) for i in range(22)], 0.5)
    rig.box(10.5 + 2j, 0.75, 0.75, density=10 / 2.25)
    return 100 * _worst(rig, 300, lambda: max(gaps()))


def flipper(rig: Rig) -> float:
    """degrees by which a flipper at 20 rad/s passes its limit"""
    arm = rig.box(0.5, 0.5, 0.08)
    rig.hinge(rig.ball(0, 0.01, fixed=True), arm, 0, -0.5, (0, 0.7), (20, 200))
    return math.degrees(max(_worst(rig, 30, lambda: rig.pose(arm)[1] - 0.7), 0))


def pendulum(rig: Rig) -> float:
    """% of its energy that a pendulum loses in 10 s"""
    bob = rig.ball(1, 0.05)
    rig.hinge(rig.ball(0, 0.01, fixed=True), bob, 0, -1)
    _worst(rig, 540, float)
    return abs(100 * _worst(rig, 80, lambda: _at(rig, bob).imag))


def short_pendulum(rig: Rig) -> float:
    """degrees by which a 25 cm pendulum's swing of 45 has changed after a minute"""
    bob = rig.ball(start := cmath.rect(0.25, -math.pi / 4), 0.0125)
    rig.hinge(rig.ball(0, 0.01, fixed=True), bob, 0, -start)
    _worst(rig, 3420, float)
    return abs(math.degrees(_worst(rig, 180, lambda: cmath.phase(_at(rig, bob) * 1j))) - 45)


def truss(rig: Rig, bays: int = 16) -> float:
    """cm that a 32 m truss of rods sags, under 200 times a node's mass"""
    places = [complex(i, 2 * (i % 2)) for i in range(2 * bays + 1)]
    nodes = [
        rig.ball(place, 0.1, fixed=i in (0, 2 * bays), density=200 if i == bays else 1)
        for i, place in enumerate(places)
    ]
    for step in (1, 2):
        for i in range(len(nodes) - step):
            rig.rod(nodes[i], nodes[i + step], abs(places[i + step] - places[i]))
    return 100 * _worst(rig, 180, lambda: abs(_at(rig, nodes[bays]).imag))


SCENES: tuple[Callable[[Rig], float], ...] = (
    sleep,
    column,
    heavy,
    landing,
    shelf,
    seams,
    chain,
    bridge,
    truss,
    flipper,
)
SCENES += (pendulum, short_pendulum)


def measure() -> Iterator[tuple[str, list[float]]]:
    for scene in SCENES:
        yield str(scene.__doc__), [scene(make()) for make in RIGS.values()]
