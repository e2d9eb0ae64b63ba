"""2,000 wandering agents with personal space, all in NumPy."""

import numpy as np

import bodies as bd
from bodies.view import COLORS, Overlay

from .demo import BAD, Demo

COUNT, SIZE = 2000, (96, 46)
SPEED, PERSONAL_SPACE, CLOSE = 2.0, 0.6, 0.65


class Crowd(Demo):
    title = "A crowd: 2,000 agents as arrays"
    keys = "T: walls or torus"
    frame = ((-1, -1), (97, 47))
    interpolate = False

    def __init__(self) -> None:
        super().__init__(bd.World(gravity=(0, 0)))
        self.rng = np.random.default_rng(1)
        spots = self.rng.random((COUNT, 2)) * SIZE
        self.agents = self.world.add_bodies("kinematic_velocity", translations=spots)
        self.courses = self.rng.uniform(0, 2 * np.pi, COUNT)
        self.set_edges(wrap=True)

    def set_edges(self, wrap: bool) -> None:
        self.wrap, self.world.bounds = wrap, bd.Bounds((0, 0), SIZE, wrap=wrap)
        self.caption = f"Red marks pairs closer than {CLOSE} m. "
        self.caption += "The edges wrap around." if wrap else "The edges are walls."

    def before_step(self, world: bd.World) -> None:
        self.courses += self.rng.normal(0, 0.08, COUNT)
        if not self.wrap:
            spots = self.agents.translations
            at_wall = ((spots <= 0) | (spots >= SIZE)).any(axis=1)
            self.courses[at_wall] = bd.angle_to(spots[at_wall], np.divide(SIZE, 2))
        self.agents.linvels = bd.heading(self.courses) * SPEED
        self.agents.separate(PERSONAL_SPACE)

    def on_key(self, key: str) -> None:
        if key == "t":
            self.set_edges(not self.wrap)

    def draw(self, overlay: Overlay) -> None:
        spots, pairs = self.agents.translations, self.agents.pairs_within(CLOSE)
        color = COLORS[bd.BodyType.KINEMATIC_VELOCITY]
        overlay.lines(spots, spots - self.agents.linvels * 0.35, (*color, 70), 1.5)
        overlay.circles(spots, 0.22, color)
        first, second = spots[pairs[:, 0]], spots[pairs[:, 1]]
        inside = np.abs(first - second).max(axis=1, initial=0) <= CLOSE  # not across the seam
        overlay.lines(first[inside], second[inside], BAD, 2)
        overlay.circles(spots[np.unique(pairs)], 0.24, BAD)

    def report(self) -> str:
        crowded = len(self.agents.pairs_within(PERSONAL_SPACE / 2))
        return (
            f"{COUNT:,} agents, {len(self.agents.pairs_within(CLOSE))} pairs within {CLOSE} m, "
            f"{crowded} within {PERSONAL_SPACE / 2} m"
        )
