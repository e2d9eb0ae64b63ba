"""A wheel, a jump and a spring: by explicit Euler, by `bodies`, and exactly."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import bodies as bd
from bodies.view import COLORS, Color, Overlay

from .demo import FAINT, WHITE, Demo, plot

DURATION, GRAVITY, STIFFNESS = 4.0, 2.0, 4.0
DTS = [0.2, 0.1, 0.05, 0.025, 0.0125]
INKS = {"explicit Euler": (120, 170, 255), "bodies": COLORS[bd.BodyType.DYNAMIC], "exact": WHITE}


@dataclass
class Problem:
    """Unit mass or inertia on one coordinate."""

    name: str
    unit: str
    start: tuple[float, float]  # position and velocity
    force: Callable[[float], float]
    potential: Callable[[float], float]
    exact: Callable[[float], float]


PROBLEMS = [
    Problem(
        "wheel under torque",
        "rad",
        (0, 0),
        lambda x: 1.5,
        lambda x: -1.5 * x,
        lambda t: 0.75 * t**2,
    ),
    Problem("jump", "m", (0, 4), lambda x: -GRAVITY, lambda x: GRAVITY * x, lambda t: 4 * t - t**2),
    Problem(
        "spring",
        "m",
        (1, 0),
        lambda x: -STIFFNESS * x,
        lambda x: 2 * x**2,
        lambda t: math.cos(2 * t),
    ),
]


class Trial:
    """One problem, solved side by side. Each record is time, position and change in energy."""

    def __init__(self, problem: Problem, world: bd.World) -> None:
        self.problem, self.turns = problem, problem.unit == "rad"
        self.body = world.add_body("dynamic", can_sleep=False)
        self.body.set_additional_mass_properties(1, (0, 0), 1)
        self.restart()

    def restart(self) -> None:
        self.time, (x, v) = 0.0, self.problem.start
        self.euler = x, v
        self.body.translation, self.body.linvel = (-99, x), (0, v)  # drawn by the demo instead
        self.body.rotation, self.body.angvel = x, v
        self.records: dict[str, list[tuple[float, float, float]]] = {name: [] for name in INKS}

    def record(self) -> tuple[float, float]:
        body, problem = self.body, self.problem
        ours = (body.rotation, body.angvel) if self.turns else (body.translation.y, body.linvel.y)
        energy = problem.potential(problem.start[0]) + problem.start[1] ** 2 / 2
        for name, (x, v) in (("explicit Euler", self.euler), ("bodies", ours)):
            self.records[name].append((self.time, x, problem.potential(x) + v**2 / 2 - energy))
        self.records["exact"].append((self.time, problem.exact(self.time), 0))
        return ours

    def before_step(self, world: bd.World) -> None:
        force = self.problem.force(self.record()[0])
        if self.turns:
            self.body.apply_torque(force)
        else:
            self.body.apply_force((0, force))
        x, v = self.euler  # explicit Euler moves by the old velocity
        self.euler = x + v * world.dt, v + self.problem.force(x) * world.dt
        self.time += world.dt

    def errors(self, name: str) -> NDArray[np.float64]:
        rows = np.array(self.records[name]).reshape(-1, 3)
        rows[:, 1] -= [x for _, x, _ in self.records["exact"]]
        return rows


class Integrators(Demo):
    title = "Integrators: explicit Euler, bodies and the exact answer"
    caption = "Both errors halve with the step. Only explicit Euler pumps energy into the spring."
    keys = "Up, Down: step length"
    frame = ((-0.5, -6.8), (30.5, 8.4))
    steps = 70

    def __init__(self) -> None:
        super().__init__(bd.World(gravity=(0, 0), dt=0.05))
        self.trials = [Trial(problem, self.world) for problem in PROBLEMS]

    def before_step(self, world: bd.World) -> None:
        for trial in self.trials:
            if trial.time > DURATION + world.dt / 2:
                trial.restart()
            trial.before_step(world)

    def on_key(self, key: str) -> None:
        number = DTS.index(self.world.dt) + (key == "down") - (key == "up")
        self.world.dt = DTS[min(max(number, 0), len(DTS) - 1)]
        for trial in self.trials:
            trial.restart()

    def draw(self, overlay: Overlay) -> None:
        overlay.text((0, 7.8), f"dt = {self.world.dt} s", size=13, anchor="left")
        for i, (name, ink) in enumerate(INKS.items()):
            overlay.circles((18.6 + 4.3 * i, 7.8), 0.17, ink)
            overlay.text((19 + 4.3 * i, 7.8), name, ink, 12, "left")
        for column, trial in enumerate(self.trials):
            left = 10.15 * column
            overlay.text((left + 4.85, 6.6), trial.problem.name, size=13, bold=True)
            for i, (name, ink) in enumerate(INKS.items()):
                if records := trial.records[name]:
                    self.sketch(overlay, trial, left + 1.75 + 3.1 * i, records[-1][1], ink)
            for bottom, value, title in (
                (-2.9, 1, f"error, {trial.problem.unit}"),
                (-6.6, 2, "change in energy, J"),
            ):
                curves = [
                    (trial.errors(name)[:, [0, value]], INKS[name]) for name in list(INKS)[:2]
                ]
                plot(overlay, (left, bottom, 9.7, 3.5), title, DURATION, curves)

    def sketch(self, overlay: Overlay, trial: Trial, x: float, value: float, ink: Color) -> None:
        if trial.turns:
            overlay.circles((x, 3.5), 1.25, (*ink, 70))
            overlay.lines((x, 3.5), bd.heading(value) * 1.2 + (x, 3.5), ink, 4)
        elif trial.problem.name == "jump":
            overlay.lines((x - 1.2, 1.2), (x + 1.2, 1.2), FAINT, 2)
            overlay.circles((x, 1.55 + value), 0.35, ink)
        else:
            y = 3.2 + min(max(value, -2), 2)
            zigzag = x + 0.3 * np.array([0, *[1, -1] * 6, 0])
            overlay.path(np.column_stack([zigzag, np.linspace(5.9, y, 14)]), FAINT)
            overlay.circles((x, y), 0.35, ink)

    def report(self) -> str:
        lines = [f"largest error in {DURATION:g} s   dt      explicit Euler    bodies"]
        for problem in PROBLEMS:
            for dt in DTS:
                trial = Trial(problem, world := bd.World(gravity=(0, 0), dt=dt))
                world.run(DURATION, trial.before_step)
                trial.record()
                euler, ours = (abs(trial.errors(name)[:, 1]).max() for name in list(INKS)[:2])
                lines.append(f"{problem.name:22} {dt:<7} {euler:14.4f} {ours:9.4f} {problem.unit}")
        return "\n".join(lines)
