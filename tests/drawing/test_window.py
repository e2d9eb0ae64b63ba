"""`View` in a real window, with real keys and a real mouse."""

import contextlib
import json
import os
import subprocess
import sys
import time

import pytest
from builders import ROOT, close

PROGRAM = """
import ctypes, json, os, sys
import pyglet
import bodies as bd
from bodies.view import View
from demos import DEMOS

report, what, dpi = sys.argv[1:]
x11 = ctypes.CDLL("libX11.so.6")
x11.XOpenDisplay.restype = ctypes.c_void_p
server, setting = ctypes.c_void_p(x11.XOpenDisplay(None)), f"Xft.dpi: {dpi}".encode()
x11.XChangeProperty(server, x11.XDefaultRootWindow(server), 23, 31, 8, 0, setting, len(setting))
x11.XCloseDisplay(server)

world, calls = bd.World(), []
world.add_collider(bd.Cuboid(8, 0.5), translation=(0, -0.5))
world.add_body("dynamic", bd.Cuboid(1, 1), translation=(0, 1))
view = View(world if what == "world" else list(DEMOS.values()), size=(800, 500))
view.window.set_location(0, 0)

def tell(_):
    scene, body = view.scene, (view.scene.world.bodies or [None])[0]
    x, y = view.camera.world_to_screen(body.translation)
    state = dict(
        title=scene.title, time=scene.world.time, calls=len(calls), held=sorted(scene.held),
        paused=view.paused, slow=view.slow_motion, help=view.show_help, zoom=view.camera.zoom,
        contacts=view.renderer.show_contacts, size=view.camera.size, center=view.camera.center,
        place=body.translation, pixel=(round(x), round(view.window.height - y)),
        speed=getattr(scene, "speed", 0), shots=len(getattr(scene, "shots", ())),
        window=view.window._window,
    )
    with open(report + ".new", "w") as file:
        json.dump(state, file)
    os.replace(report + ".new", report)

pyglet.clock.schedule_interval(tell, 0.02)
view.run(calls.append if what == "world" else None)
"""


class Remote:
    def __init__(self, process, report, environment):
        self.process, self.report, self.environment = process, report, environment

    def send(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True)

    def until(self, condition):
        """The program's state, once it meets the condition."""
        state, deadline = None, time.monotonic() + 30
        while time.monotonic() < deadline and self.process.poll() is None:
            if self.report.exists() and condition(state := json.loads(self.report.read_text())):
                return state
            time.sleep(0.01)
        pytest.fail(f"the window never got there: {state}")


@contextlib.contextmanager
def window(display, folder, what, dpi=96):
    environment = os.environ | {"DISPLAY": display, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", PROGRAM, str(folder / "state"), what, str(dpi)]
    with subprocess.Popen(command, env=environment) as process:
        try:
            remote = Remote(process, folder / "state", environment)
            remote.send("windowfocus", remote.until(lambda s: s["time"] > 0.1)["window"])
            yield remote
            remote.send("key", "Escape")
            assert process.wait(30) == 0
        finally:
            process.kill()


def test_keys_pause_step_slow_and_toggle(x_display, tmp_path):
    with window(x_display, tmp_path, "world") as remote:
        remote.send("key", "p")
        before = remote.until(lambda s: s["paused"])
        assert before["calls"] == round(before["time"] * 60)
        remote.send("key", "o", "m", "h", "1")
        after = remote.until(lambda s: s["contacts"])
        assert (after["time"] - before["time"], after["slow"], after["help"]) == (
            close(1 / 60),
            True,
            True,
        )
        remote.send("key", "p", "keydown", "Left")
        remote.until(lambda s: s["time"] > after["time"] and s["held"] == ["left"])
        remote.send("keyup", "Left")
        remote.until(lambda s: not s["held"])


@pytest.mark.sample(0)
@pytest.mark.parametrize(("dpi", "width"), [(96, 800), (192, 1600)])
def test_the_mouse_drags_pans_and_zooms_and_the_window_resizes(x_display, tmp_path, dpi, width):
    with window(x_display, tmp_path, "world", dpi) as remote:
        start = remote.until(lambda s: s["size"][0] == width)
        x, y = start["pixel"]
        remote.send("mousemove", x, y, "mousedown", 1, "mousemove", x + 100, y - 80)
        remote.until(lambda s: s["pixel"] == close([x + 100, y - 80], 4))
        remote.send("mouseup", 1, "key", "r")
        remote.until(lambda s: s["place"] == close([0, 1], 0.01))

        remote.send("windowsize", start["window"], width // 2, 500)
        small = remote.until(lambda s: s["size"] == [width // 2, 500])
        assert small["zoom"] == pytest.approx(start["zoom"] / 2, rel=0.1)
        remote.send("mousemove", 20, 160, "mousedown", 1, "mousemove", 70, 160, "mouseup", 1)
        remote.until(lambda s: s["center"][0] == close(-50 / small["zoom"], 1e-6))
        remote.send("click", 4)
        remote.until(lambda s: s["zoom"] > small["zoom"])
        remote.send("key", "f")
        remote.until(lambda s: (s["zoom"], s["center"][0]) == (small["zoom"], 0))


@pytest.mark.sample(0)
def test_every_demo_plays_and_takes_its_own_input(x_display, tmp_path):
    from demos import DEMOS

    titles = [demo.title for demo in DEMOS.values()]
    with window(x_display, tmp_path, "demos") as remote:
        for title in titles[1:] + titles[:2]:
            remote.send("key", "bracketright")
            remote.until(lambda s, title=title: s["title"] == title and s["time"] > 0.1)
            remote.send("key", "Up", "t", "w", "mousemove", 400, 200, "click", 1)
        remote.send("key", "p")
        shots = remote.until(lambda s: s["paused"] and s["speed"] == 500)["shots"]
        remote.send("click", 1)
        remote.until(lambda s: s["shots"] == shots + 1)
        remote.send("key", "r")
        remote.until(lambda s: (s["time"], s["speed"]) == (0, 200))
        remote.send("key", "bracketleft")
        remote.until(lambda s: s["title"] == titles[0])
