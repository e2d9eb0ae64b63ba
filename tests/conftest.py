"""The `--soak` flag, and the fixtures for the tests that draw.

With BODIES_REQUIRE_GL=1, those fail instead of skipping.
"""

import functools
import gc
import os
import random
import shutil
import subprocess
import sys
from collections import defaultdict

import builders
import pytest


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="run every case, and the long versions")


def pytest_configure(config):
    builders.SOAK = config.getoption("soak")
    config.addinivalue_line("markers", "sample(count): the cases that run without --soak")


def pytest_collection_modifyitems(config, items):
    """Keep a few of each sampled test's cases, the same ones in every run."""
    cases, dropped = defaultdict(list), set()
    for item in items:
        if not builders.SOAK and (mark := item.get_closest_marker("sample")):
            cases[item.function, *mark.args].append(item)
    for (_, count), own in cases.items():
        dropped.update(random.Random(0).sample(own, max(len(own) - count, 0)))
    config.hook.pytest_deselected(items=list(dropped))
    items[:] = [item for item in items if item not in dropped]
    gc.freeze()  # or each full collection would walk all that the tests import


def missing(reason):
    (pytest.fail if os.environ.get("BODIES_REQUIRE_GL") else pytest.skip)(reason)


@functools.cache
def opengl_error():
    code = "import bodies, bodies.view as v; v.View(bodies.World(), visible=False).draw()"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    return done.returncode and done.stderr.strip().splitlines()[-1]


@pytest.fixture
def opengl():
    if opengl_error():
        missing(f"needs OpenGL: {opengl_error()}")


@pytest.fixture
def x_display(opengl):
    """The name of a new, private X server."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        missing("needs Xvfb and xdotool for a real window")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "2000x1400x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield ":" + server.stdout.readline().decode().strip()
        server.terminate()
