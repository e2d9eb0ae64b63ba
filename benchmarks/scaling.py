"""How the cost of each job grows from 3,000 things to 30,000. Linear growth is 10 times."""

import gc
import time

import bodies as bd

from . import edits

SIZES = (3_000, 30_000)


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
