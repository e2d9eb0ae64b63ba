"""Thousands of crates fall asleep, pile by pile, and the step gets cheap."""

from collections import deque

import numpy as np

import bodies as bd
from bodies.view import Overlay

from .demo import GOLD, GOOD, Demo, plot

SHELVES, PILES, BASE = 5, 16, 8  # a pile is a pyramid, with BASE crates in its lowest row
WINDOW = 8.0  # seconds in the plots


class Sleep(Demo):
    title = "Sleep: resting bodies cost nothing"
    caption = "Each pile is an island, and sleeps as one. Sleepers are dimmed."
    keys = "Click: wake a pile    W: wake all"
    frame = ((-2, -17), (162, 62))
    steps = 225

    def __init__(self) -> None:
        super().__init__(world := bd.World())
        pyramid = np.array([(x * 1.08 + y * 0.54, y) for y in range(BASE) for x in range(BASE - y)])
        homes = [(1.2 + 10 * x, 0.5 + 12.2 * y) for x in range(PILES) for y in range(SHELVES)]
        for shelf in range(SHELVES):
            world.add_collider(bd.Cuboid(80, 0.3), translation=(80, 12.2 * shelf - 0.3))
        spots = np.concatenate([pyramid + home for home in homes])
        self.crates = world.add_bodies("dynamic", bd.Cuboid(0.5, 0.5), translations=spots)
        size = len(pyramid)
        self.piles = [self.crates[start : start + size] for start in range(0, len(spots), size)]
        self.history: deque[tuple[float, float, float]] = deque(maxlen=round(WINDOW * 60))
        self.busiest = 0.0

    def before_step(self, world: bd.World) -> None:
        # At first the piles are held awake, and then let go one by one, from left to right.
        for pile in self.piles[int(max(world.time - 1, 0) * 20) :]:
            pile[-1].wake_up()
        awake = len(self.crates) - int(self.crates.sleeping.sum())
        self.history.append((world.time, awake, self.step_time * 1e3))
        if awake > 0.95 * len(self.crates):
            self.busiest = self.step_time

    def on_click(self, point: bd.Vec2d) -> None:
        for pile in self.piles:
            if np.abs(pile.translations - point).max(axis=1).min() < 1:
                pile.apply_impulses((0, 5))

    def on_key(self, key: str) -> None:
        if key == "w":
            self.crates.apply_impulses((0, 3))

    def draw(self, overlay: Overlay) -> None:
        rows = np.array(self.history).reshape(-1, 3)
        rows[:, 0] -= rows[:1, 0]
        timed = rows[30:, ::2]  # the first step also inserts the bodies, and the average lags
        plot(overlay, (0, -16, 79, 13.5), "crates awake", WINDOW, [(rows[:, :2], GOLD)])
        plot(overlay, (81, -16, 79, 13.5), "step time, ms", WINDOW, [(timed, GOOD)])

    def report(self) -> str:
        return (
            f"{self.crates.sleeping.sum():,} of {len(self.crates):,} crates are asleep\n"
            f"a step took {self.busiest * 1e3:.2f} ms with nearly all awake, "
            f"and takes {self.step_time * 1e3:.2f} ms now"
        )
