"""Fixtures for the tests that draw. With BODIES_REQUIRE_GL=1 they fail instead of skipping."""

import functools
import os
import shutil
import subprocess
import sys

import pytest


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
