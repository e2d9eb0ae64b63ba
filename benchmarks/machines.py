"""Jointed and stirred worlds, timed throughout: the mean frame, the worst, and the engine's."""

import cProfile
import gc
import math
import pstats
import random
import time
from cmath import rect
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from . import engines, scenes
from .rigs import Bodies, PyBox2D, Rig

Frame = Callable[[], object]
_RUNS = 3  # each frame counts with its shortest time, since every run takes the same steps


def car(rig: Rig) -> None:
    for x in (-20, 40):
        rig.box(x - 0.5j, 20, 0.5, fixed=True, friction=0.9)
    planks = [rig.box(i + 0.5 - 0.125j, 0.5, 0.125, fixed=i in (-1, 20)) for i in range(-1, 21)]
    for a, b in pairwise(planks):
        rig.hinge(a, b, 0.5, -0.5)
    body = rig.box(-8 + 1.1j, 1.4, 0.3)
    for x in (-1, 1):
        wheel = rig.ball(x - 8 + 0.4j, 0.4, friction=0.9)
        rig.wheel(body, wheel, x - 0.7j, 0.4, (-15, 10))


def ragdolls(rig: Rig) -> None:
    dice = random.Random(1)
    for place, hx, hy in ((-0.5j, 4, 0.5), (-3.5 + 9j, 0.5, 9), (3.5 + 9j, 0.5, 9)):
        rig.box(place, hx, hy, fixed=True)
    for number in range(16):
        middle = complex(number % 2 * 2.6 - 1.3 + dice.uniform(-0.3, 0.3), 2 + number // 2 * 2.1)
        trunk = rig.box(middle, 0.15, 0.3)
        rig.hinge(trunk, rig.ball(middle + 0.45j, 0.13), 0.3j, -0.15j, (-0.5, 0.5))
        limbs = [(side * 0.15 + 0.2j, side * 0.15) for side in (-1, 1)]
        for anchor, half in limbs + [(x - 0.3j, -0.2j) for x in (-0.09, 0.09)]:
            above, size = trunk, (abs(half.real) or 0.06, abs(half.imag) or 0.05)
            for part in (1, 3):
                limb = rig.box(middle + anchor + half * part, *size)
                rig.hinge(above, limb, anchor if above is trunk else half, -half, (-1.2, 1.2))
                above = limb


def heap(rig: Rig, ccd: bool = False) -> None:
    for place, hx, hy in ((-0.5j, 7, 0.5), (-6.5 + 20j, 0.5, 20), (6.5 + 20j, 0.5, 20)):
        rig.box(place, hx, hy, fixed=True)
    paddle = rig.box(3j, 2.4, 0.2, density=10)
    rig.hinge(rig.ball(3j, 0.01, fixed=True), paddle, 0, 0, motor=(2, 1e5))
    for i in range(300):
        place = complex(i % 15 * 0.75 - 5.4 + i // 15 % 2 * 0.3, 4 + i // 15 * 0.6)
        body = rig.ball(place, 0.25) if i % 2 else rig.box(place, 0.22, 0.22)
        if ccd:
            rig.sweep(body)


def ccd_heap(rig: Rig) -> None:
    heap(rig, ccd=True)


def cogs(rig: Rig) -> None:
    for place, hx, hy in ((-0.5j, 6, 0.5), (-5.5 + 9j, 0.5, 9), (5.5 + 9j, 0.5, 9)):
        rig.box(place, hx, hy, fixed=True)
    for i in range(96):
        outline = [rect(0.5 if k % 2 else 0.3, i + k * math.tau / 12) for k in range(12)]
        rig.fan(complex(i % 8 * 1.1 - 4 + i // 8 % 2 * 0.3, 1 + i // 8 * 1.1), outline)


def _burst(ccd: bool) -> Frame:
    rig, dice = Bodies(), random.Random(2)
    rig.box(-0.5j, 30, 0.5, fixed=True)
    for _ in range(120):
        shard = rig.box(3j + rect(dice.uniform(0, 0.25), dice.uniform(0, 7)), 0.12, 0.08)
        shard.linvel, shard.ccd_enabled = (dice.gauss(0, 8), dice.gauss(0, 8)), ccd
    return rig.step


def _stepping(build: Callable[[Rig], None], kind: type[Rig]) -> Callable[[], Frame]:
    def start() -> Frame:
        build(rig := kind())
        return rig.step

    return start


_WORMS, _LINKS = 50, 6


def _worm(rig: Rig, height: float) -> None:
    rig.box(complex(0, height - 0.5), 30, 0.5, fixed=True)
    links = [rig.box(complex(0.6 * i, height + 0.1), 0.3, 0.1) for i in range(_LINKS)]
    for a, b in pairwise(links):
        rig.hinge(a, b, 0.3, -0.3, (-1, 1), (0, 2))


def _gaits() -> Iterator[Any]:
    """The speed of each motor in each step."""
    phases = np.arange(_WORMS)[:, None] + 1.3 * np.arange(_LINKS - 1)
    return iter([2 * np.cos(phases + step / 15) for step in range(600)])


def our_worms() -> Frame:
    rig, gaits = Bodies(), _gaits()
    for number in range(_WORMS):
        _worm(rig, 5 * number)
    joints = rig.world.joint_group(rig.world.joints)

    def frame() -> object:
        joints.set_motors(next(gaits).ravel(), 2)
        rig.step()
        return joints.positions, joints.velocities

    return frame


def their_worms() -> Frame:
    rigs, gaits = [PyBox2D() for _ in range(_WORMS)], _gaits()
    for rig in rigs:
        _worm(rig, 0)
    worms = [(rig, rig.world.joints) for rig in rigs]

    def frame() -> object:
        seen = []
        for (rig, joints), speeds in zip(worms, next(gaits).tolist(), strict=True):
            for joint, speed in zip(joints, speeds, strict=True):
                joint.motorSpeed = speed
            rig.step()
            seen.append([(joint.angle, joint.speed) for joint in joints])
        return seen

    return frame


def _pile(kind: type[engines.Engine], scene: Callable[[], scenes.Scene]) -> Callable[[], Frame]:
    return lambda: kind(scene()).frame


class Race(NamedTuple):
    title: str
    ours: Callable[[], Frame]
    theirs: Callable[[], Frame]
    steps: int


RACES = {
    f"whole_{scene.__name__}": Race(
        f"{title}, against Pymunk", _pile(engines.Bodies, scene), _pile(engines.Pymunk, scene), 420
    )
    for scene, title in (
        (scenes.pyramid, "The pyramid's first 7 s"),
        (scenes.pit, "The pit's first 7 s"),
    )
}
RACES["burst"] = Race(
    "120 shards with CCD that start in each other, against ours without",
    lambda: _burst(ccd=True),
    lambda: _burst(ccd=False),
    60,
)
if find_spec("Box2D"):
    RACES |= {
        build.__name__: Race(title, _stepping(build, Bodies), _stepping(build, PyBox2D), steps)
        for build, title, steps in (
            (car, "A car that crosses a bridge of 20 planks", 420),
            (ragdolls, "16 ragdolls of 10 parts that fall into a pile", 240),
            (heap, "300 balls and boxes that fall on a paddle", 300),
            (ccd_heap, "The same with CCD, against bullets", 300),
            (cogs, "96 concave cogs that fall into a heap", 240),
        )
    }
    RACES["worms"] = Race(
        "50 worms with 5 motors, driven and read, against a world for each",
        our_worms,
        their_worms,
        300,
    )


def _times(start: Callable[[], Frame], steps: int) -> list[float]:
    frame, times = start(), []
    gc.collect()
    for _ in range(steps):
        before = time.process_time()
        frame()
        times.append(time.process_time() - before)
    return times


def engine_time(frame: Frame, steps: int) -> float:
    """The seconds of a frame that are spent in the engine's step, less its calls to Python."""
    with cProfile.Profile() as profile:
        for _ in range(steps):
            frame()
    calls = pstats.Stats(profile).stats  # type: ignore[attr-defined]
    return float(sum(times[2] for key, times in calls.items() if "cpSpaceStep" in key[2])) / steps


def measure(race: Race) -> tuple[tuple[float, float], tuple[float, float], float]:
    """Our mean and worst frame, the other's, and the engine's share of ours."""
    runs = [[_times(side, race.steps) for side in (race.ours, race.theirs)] for _ in range(_RUNS)]
    ours, theirs = np.min(runs, axis=0).tolist()
    inside = min(engine_time(race.ours(), race.steps) for _ in range(_RUNS))
    return (fmean(ours), max(ours)), (fmean(theirs), max(theirs)), inside / fmean(ours)
