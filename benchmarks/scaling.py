"""How the cost of each job grows from 3,000 things to 30,000. Linear growth is 10 times."""

import gc
import time
from collections.abc import Iterator

import bodies as bd

from . import edits

SIZES = (3_000, 30_000)
_ROUNDS = 3


def _seconds(job: edits.Job) -> float:
    gc.collect()
    start = time.process_time()
    job()
    return time.process_time() - start


def measure(count: int) -> dict[str, float]:
    """CPU seconds for each job. The first ones share a sorted row of tiles with a crate on each."""
    world, shape = bd.World(), bd.Cuboid(0.5, 0.5)

    def build() -> None:
        for i in range(count):
            world.add_collider(shape, translation=(2 * i, -0.5))
            world.add_body("dynamic", shape, translation=(2 * i, 0.5))
        world.step()

    def wake() -> None:
        world.gravity = (0, -10)
        world.step()

    def remove() -> None:
        for body in world.bodies:
            world.remove(body)
        for collider in world.colliders:
            world.remove(collider)
        world.run(5 * world.dt)

    saved: list[bytes] = []
    jobs: dict[str, edits.Job] = {
        "build": build,
        "10 steps": lambda: world.run(10 * world.dt),
        "a ray at each": lambda: [world.cast_ray((2 * i, 3), (0, -1)) for i in range(count)],
        "save": lambda: saved.append(world.snapshot()),
        "restore": lambda: bd.World.restore(saved[0]),
        "fall asleep": lambda: world.run(0.5),
        "wake and step": wake,
        "remove": remove,
    }
    times = {name: _seconds(job) for name, job in jobs.items()}
    return times | {name: _seconds(prepare(count)) for name, prepare in edits.JOBS.items()}


def compare() -> Iterator[tuple[str, float, float]]:
    """Each job's seconds at both sizes, from the round in which its growth was the median."""
    rounds = [tuple(map(measure, SIZES)) for _ in range(_ROUNDS)]
    for name in rounds[0][0]:
        times = [(few[name], many[name]) for few, many in rounds]
        yield name, *sorted(times, key=lambda pair: pair[1] / pair[0])[_ROUNDS // 2]
