"""Run the benchmarks and print their tables as Markdown."""

import argparse
import platform
import sys
from importlib.metadata import version

from . import chart, games, machines, restoring, scaling, small, solidity, tasks
from .engines import ENGINES, Floor
from .rigs import RIGS
from .scenes import SCENES, Scene
from .timing import duel, duration, race

_ENGINE = "the engine within ours"


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def frames(scene: Scene) -> dict[str, float]:
    engines = [kind(scene) for kind in ENGINES if kind.has_ccd or not scene.ccd]
    for engine in engines:
        for _ in range(scene.warm_up):
            engine.frame()
    times = race({engine.name: engine.frame for engine in engines}, calls=25, rounds=11)
    for engine in engines:
        undamped = isinstance(engine, Floor) and scene.dampings is not None
        if not (undamped or scene.is_sane(engine.places(), engine.time)):
            sys.exit(f"{engine.name} did not end the scene {scene.name} in a sane state")
    return times | {_ENGINE: min(machines.engine_time(engines[0].frame, 25) for _ in range(3))}


def main() -> None:
    everything = [
        "solidity",
        *SCENES,
        "collapse",
        *machines.RACES,
        *(job.__name__ for job in small.JOBS),
    ]
    everything += [*tasks.TASKS, "memory", "scaling", "restoring"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help="any of " + ", ".join(everything))
    parser.add_argument("--chart", metavar="FILE", help="draw the frame times into this image")
    arguments = parser.parse_args()
    names = arguments.names or everything
    if unknown := set(names) - set(everything):
        parser.error(f"unknown names {sorted(unknown)}; choose from {', '.join(everything)}")
    print(platform.platform(), "Python", platform.python_version(), "NumPy", version("numpy"))

    if "solidity" in names:
        header("error", *RIGS)
        for title, errors in solidity.measure():
            row(
                title,
                *(
                    f"{error:.0f}" if error >= 10 else f"{error:.1f}".removesuffix(".0")
                    for error in errors
                ),
            )

    results, peers = {}, [kind.name for kind in ENGINES[1:]]
    if chosen := [make() for name, make in SCENES.items() if name in names]:
        header("scene", "bodies", "engine's share", *(f"{peer} (ratio)" for peer in peers))
    for scene in chosen:
        times = results[scene.name] = frames(scene)
        ours = times["bodies"]
        peer_cells = (
            f"{duration(times[p])} ({ours / times[p]:.3g})" if p in times else "-" for p in peers
        )
        row(
            f"{scene.name}: {scene.title}",
            duration(ours),
            f"{times[_ENGINE] / ours:.0%}",
            *peer_cells,
        )
    if arguments.chart:
        chart.draw(results, arguments.chart)

    for number, (title, times) in enumerate(games.collapse() if "collapse" in names else ()):
        plain = times.pop("plain")
        if not number:
            header("105 planks and", "plain", *(f"{name} (over plain)" for name in times))
        row(title, duration(plain), *(f"{duration(t)} ({t / plain:.2f})" for t in times.values()))

    if races := [each for name, each in machines.RACES.items() if name in names]:
        header("scene", "bodies: mean, worst", "the other: mean, worst", "ratio", "engine's share")
    for each in races:
        our_times, their_times, share = machines.measure(each)
        both = (", ".join(map(duration, pair)) for pair in (our_times, their_times))
        row(each.title, *both, f"{our_times[0] / their_times[0]:.2g}", f"{share:.0%}")

    if jobs := [job for job in small.JOBS if job.__name__ in names]:
        header("job", "bodies", "the other", "ratio", "engine's share")
    for job in jobs:
        ours, theirs = duel(*(contest := job()))
        share = min(machines.engine_time(contest[0], contest[2]) for _ in range(5)) / ours
        cells = (duration(ours), duration(theirs), f"{ours / theirs:.2g}", f"{share:.0%}")
        row(str(job.__doc__), *cells)

    if {*tasks.TASKS, "memory"} & set(names):
        header("job", "bodies", "by hand", "ratio")
    for name, task in tasks.TASKS.items():
        if name in tasks.DRAWING and name in names and not tasks.can_draw():
            row(str(task.__doc__), "needs a display", "-", "-")
        elif name in names:
            ours, theirs = task()
            row(str(task.__doc__), duration(ours), duration(theirs), f"{ours / theirs:.2g}")
    if "memory" in names and sys.platform == "linux":
        ours, theirs = tasks.memory()
        row(
            "Memory for each of 10,000 bodies",
            f"{ours:,.0f} B",
            f"{theirs:,.0f} B",
            f"{ours / theirs:.2f}",
        )

    if "scaling" in names:
        header("job", *(f"{size:,}" for size in scaling.SIZES), "growth")
        for name, few, many in scaling.compare():
            row(name, duration(few), duration(many), f"{many / few:.1f}")

    if "restoring" in names:
        header("scene", *(f"after {seconds:.2g} s" for seconds in restoring.SECONDS))
        for title, gaps in restoring.measure():
            row(title, *(f"{gap:.1g} m" for gap in gaps))


main()
