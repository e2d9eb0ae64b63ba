"""Small builders that the tests share."""

import os
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import bodies as bd
from bodies._munk import table

ROOT = Path(__file__).parent.parent
TYPES = [str(body_type) for body_type in bd.BodyType]
BOX = bd.Cuboid(0.5, 0.5)
DT = 1 / 60
# Units for each metre, and the side of a box in metres.
SIZES = [(1, 1), (1, 0.3), (1, 3), (100, 1), (30, 0.5)]
DATA = ROOT / "tests" / "data"
SOAK = False  # whether `--soak` was given


def sized(quick, soak):
    """A count of random cases or of repeats."""
    return soak if SOAK else quick


def close(expected, tolerance=1e-9):
    expected = tuple(expected) if isinstance(expected, tuple) else expected
    return pytest.approx(expected, abs=tolerance, rel=0)


def weightless(**options):
    return bd.World((0, 0), **options)


def floored(floor=None, **options):
    """A world with a floor 200 m wide whose top is y = 0. `floor` holds its collider options."""
    world = bd.World(**options)
    world.add_collider(bd.Cuboid(100, 1), translation=(0, -1), **(floor or {}))
    return world


def box(world, x=0, y=0.5, body_type="dynamic", **options):
    """A cube of 1 m and 1 kg."""
    return world.add_body(body_type, BOX, translation=(x, y), **options)


def gap(joint):
    first = joint.body1.local_to_world(joint.spec.anchor1)
    return first.get_distance(joint.body2.local_to_world(joint.spec.anchor2))


def play(world, count, before_step=None):
    """Take `count` steps and return their events."""
    world.run(count * world.dt, before_step)
    return world.events


def python(code, *flags, timeout=120, **environment):
    """Run code in a new interpreter, with `bd` and these builders at hand. Return its output."""
    path = os.pathsep.join([str(ROOT), str(ROOT / "tests")])
    script = "import bodies as bd\nfrom builders import *\n" + textwrap.dedent(code)
    done = subprocess.run(
        [sys.executable, *flags, "-c", script],
        env=os.environ | {"PYTHONPATH": path} | environment,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def shuffle_rows(seed, count=64):
    """The next bodies get rows of the table in no order, on which no result may depend."""
    rows = table.allocate(count)
    random.Random(seed).shuffle(rows)
    for row in rows:
        table.release([row])
