"""The state machine's calls, in worlds large enough for every path that runs in arrays.

For a long run: python tests/crowd.py 500 [first seed]
"""

import contextlib
import sys
import warnings

import machine
import numpy as np
from machine import ACTIONS, STEPS, Dice

import bodies as bd

SMALL = [bd.Ball(0.1), bd.Cuboid(0.1, 0.1), bd.Capsule(0.03, 0.07)]
SMALL.append(bd.Polygon([(-0.1, -0.1), (0.1, -0.1), (0.1, 0.1), (0, 0), (-0.1, 0.1)]))
SURFACES = [{}, {"events": True}, {"impact_speed": 0.5}, {"restitution": 0.7}]
SURFACES += [{"rolling_resistance": 0.1}, {"friction": 0}, {"density": 30}]


def grid(left, bottom, columns, rows, spacing):
    return [(left + x * spacing, bottom + y * spacing) for y in range(rows) for x in range(columns)]


class Crowd(machine.Side):
    """Sleepers, a pile that stays awake, machines, lifts and fast bodies, all within reach."""

    def __init__(self, d):
        super().__init__()
        self.world.add_collider(bd.Cuboid(20, 0.1), translation=(40, -0.1))
        far = grid(21, 0.1, d.pick([10, 150]), 1, 0.25)  # so that sleepers may be the most
        self.world.add_bodies("dynamic", SMALL[1], translations=far)
        self._add(d, "dynamic", grid(-3, 0.1, 14, 1, 0.25), SMALL[1])
        self.world.run(0.7)
        self._add(
            d, "dynamic", grid(d.pick([0.6, -9]), 0.1, 8, 6, 0.2), can_sleep=d.rng.random() < 0.5
        )
        lifts = self._add(d, d.pick(list(bd.BodyType)[1:]), grid(-3, 2.5, 14, 1, 0.4))
        parts = self._add(d, "dynamic", grid(-3, 2.25, 14, 1, 0.4))
        spec = None
        while spec is None:
            with contextlib.suppress(ValueError, TypeError):
                spec = d.spec()
        self.joints += [
            self.world.add_joint(spec, *ends) for ends in zip(lifts, parts, strict=True)
        ]
        fast = self._add(d, "dynamic", grid(-3, 3.5, 14, 1, 0.3), ccd_enabled=d.rng.random() < 0.5)
        fast.linvels = d.rng.uniform(-1, 0.5, (14, 2)) * d.pick([2, 10, 50])

    def _add(self, d, body_type, places, shape=None, **options):
        group = self.world.add_bodies(body_type, translations=np.array(places), **options)
        self.colliders += group.add_collider(shape or d.pick(SMALL), **d.pick(SURFACES))
        self.groups.append(group)
        self.bodies += group
        return group


def play(seed, count=40):
    """Make random calls, which must leave all finite, and then replay them from a checkpoint."""
    d = Dice(seed)
    possible = [name for name in ACTIONS if name not in ("restore", "run")]
    calls = [(d.pick(d.pick([possible, STEPS[::2]])), seed * count + n) for n in range(2 * count)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bd.OverflowWarning)
        side = Crowd(d)
        side._perform(calls[:count])
        moment = side._moment()
        future = side._perform(calls[count:])
        side._go_back(moment)
        assert side._perform(calls[count:]) == future
        side.restore(d)


if __name__ == "__main__":
    first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    for seed in range(first, first + int(sys.argv[1])):
        print(seed, flush=True)
        play(seed)
