"""How far a restored world drifts from its original, whose order of contacts it lacks."""

from collections.abc import Iterator

import numpy as np

import bodies as bd

from .engines import Bodies
from .scenes import SCENES

SECONDS = (1 / 60, 1.0, 5.0)
CASES = {
    "balls that fly and now and then collide (swarm)": ("swarm", 1.0),
    "sleepers, and a few resting crates awake": ("asleep", 2.0),
    "a pyramid 40 boxes high, awake": ("pyramid", 10.0),
    "balls tumbling into a pit": ("pit", 1.0),
}


def measure() -> Iterator[tuple[str, list[float]]]:
    """The largest distance in metres between a body and its twin, at each of `SECONDS`."""
    for title, (name, lead_in) in CASES.items():
        world = Bodies(SCENES[name]()).world
        world.run(lead_in)
        twins = world, bd.World.restore(world.snapshot())
        gaps = []
        for duration in np.diff([0, *SECONDS]):
            for twin in twins:
                twin.run(duration)
            first, second = (twin.group(twin.bodies).translations for twin in twins)
            gaps.append(float(np.hypot(*(first - second).T).max()))
        yield title, gaps
