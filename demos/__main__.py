"""List the demos, or run one."""

import argparse
import difflib
import sys
from pathlib import Path

from bodies.view import View, has_display

from . import DEMOS
from .demo import Demo


def play(demo: Demo, steps: int) -> None:
    shown = -1
    for done in range(steps):
        demo.advance(demo.world.dt)
        if steps > 1000 and sys.stderr.isatty() and shown != (shown := 100 * done // steps):
            print(f"\r{shown:3d}% of {steps:,} steps", end="", file=sys.stderr, flush=True)
    if shown >= 0:
        print("\r\033[K", end="", file=sys.stderr, flush=True)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bodies-demo", description=__doc__)
    parser.add_argument("name", nargs="?", help="the demo to run; leave it out for the list")
    parser.add_argument("--headless", action="store_true", help="open no window; print the results")
    parser.add_argument("--steps", type=int, metavar="N", help="stop after N steps")
    parser.add_argument(
        "--screenshot", type=Path, metavar="FILE", help="save the last frame as PNG"
    )
    arguments = parser.parse_args()
    if arguments.name is not None and arguments.name not in DEMOS:
        (nearest,) = difflib.get_close_matches(arguments.name.lower(), DEMOS, 1, 0)
        parser.error(f"there is no demo {arguments.name!r}; did you mean {nearest!r}?")
    if arguments.steps is not None and arguments.steps < 0:
        parser.error(f"--steps must be 0 or more, got {arguments.steps}")
    if arguments.screenshot and not arguments.screenshot.parent.is_dir():
        parser.error(f"--screenshot needs the folder {arguments.screenshot.parent}; create it")
    return arguments


def run(name: str, headless: bool, steps: int | None, screenshot: Path | None) -> None:
    if not headless and not has_display():
        print("No display was found, so this runs headless.")
        headless = True
    if headless and not screenshot:
        demo = DEMOS[name]()
        play(demo, demo.steps if steps is None else steps)
        print(demo.report())
        return
    view = View(list(DEMOS.values()), start=list(DEMOS).index(name), visible=not headless)
    scene = view.scene
    assert isinstance(scene, Demo)
    if steps is None and not screenshot:
        view.run()
        return
    steps = scene.steps if steps is None else steps
    if headless:
        play(scene, steps)
    else:
        view.run(steps=steps)
    if screenshot:
        view.screenshot(screenshot)
    view.close()
    print(scene.report())


def main() -> None:
    arguments = parse()
    if arguments.name is None:
        print("Run one with: bodies-demo NAME [--headless] [--steps N] [--screenshot FILE]\n")
        for name, demo in DEMOS.items():
            print(f"  {name:12} {getattr(demo, 'title', '')}")
        return
    try:
        run(arguments.name, arguments.headless, arguments.steps, arguments.screenshot)
    except (RuntimeError, OSError) as error:
        sys.exit(f"bodies-demo: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
