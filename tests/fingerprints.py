"""Print a hash of each of some busy scenes, to show that a refactoring changed no result.

Run `python tests/fingerprints.py` before and after. The hashes differ between machines.
"""

import contextlib
import hashlib
import random
import warnings

import machine
import shooting_range
from busy import busy_world

import bodies as bd


def states(world, steps):
    for _ in range(steps):
        world.step()
        yield machine.state(world), [type(event).__name__ for event in world.events]


def one_of_everything():
    world = busy_world()
    yield from states(world, 120)
    yield from states(bd.World.restore(world.snapshot()), 120)


def heap():
    world, rng = bd.World(), random.Random(0)
    world.add_collider(bd.Polyline([(-6, 20), (-5, 0), (5, 0), (6, 20)]), events=True)
    for i in range(150):
        body = world.add_body("dynamic", translation=(i % 5 * 2 - 4, 1 + i // 5))
        body.add_collider(rng.choice(machine.SHAPES[:4]), friction=rng.random())
    yield from states(world, 400)


def shots():
    for seed in range(60):
        world, rng = bd.World(), random.Random(seed)
        shooting_range.build_room(world, rng)
        for spot in ((0, 0), (0.9, 0)):
            shooting_range.fire(world, rng, spot)
        yield from states(world, 30)


def random_calls(actions):
    for seed in range(150):
        side, rng = machine.Side(), random.Random(seed)
        for call in range(100):
            with contextlib.suppress(ValueError, TypeError, bd.RemovedError):
                getattr(side, rng.choice(actions))(machine.Dice([seed, call]))
            yield machine.state(side.world), len(side.world.events)


SCENES = {
    "one of everything": one_of_everything,
    "heap": heap,
    "shots": shots,
    "single edits": lambda: random_calls([name for name in machine.ACTIONS if name != "bulk"]),
    "bulk edits too": lambda: random_calls(machine.ACTIONS),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", bd.OverflowWarning)
    for name, scene in SCENES.items():
        print(hashlib.sha256(repr(list(scene())).encode()).hexdigest()[:16], name)
