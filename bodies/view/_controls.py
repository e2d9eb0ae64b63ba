"""What a window has beside the picture: its text, the mouse that drags, and its loop."""

import sys
from collections.abc import Callable
from typing import Any

import pyglet
from pymunk import Vec2d

from ..body import RigidBody
from ..joint_specs import Grab
from ..world import World
from ._gl import signals_kept
from .overlay import INK, Overlay
from .renderer import COLORS
from .scene import Scene

# The title, the status line, the legend and the help that frame the picture.


BACKGROUND = (20, 23, 31)
TOP, BOTTOM = 64, 30  # the heights of the two bars, in points
_BAR, _FAINT = (29, 33, 44), (150, 158, 176)

TOGGLES = {
    "1": ("show_contacts", "contacts"),
    "2": ("show_velocities", "velocities"),
    "3": ("show_joints", "joints"),
    "4": ("show_centers", "centres of mass"),
    "5": ("show_targets", "kinematic targets"),
}
_HELP = [
    ("P", "pause"),
    ("O", "one step"),
    ("M", "slow motion"),
    ("R", "restart"),
    ("[  ]", "previous and next scene"),
    ("drag", "move a body, or else pan"),
    ("wheel", "zoom"),
    ("F", "frame the scene again"),
    *((key, "show " + what) for key, (_, what) in TOGGLES.items()),
    ("H", "this help"),
    ("Esc", "quit"),
]


def bars(hud: Overlay, width: float, height: float, scene: Scene, status: str) -> None:
    hud.rectangle((0, height - TOP), (width, height), _BAR)
    hud.text((16, height - 20), scene.title, size=15, anchor="left", bold=True)
    hud.text((16, height - 46), scene.caption, _FAINT, 10.5, "left")
    hud.text((width - 16, height - 20), f"{scene.keys}    H: help".strip(), INK, 10, "right")
    hud.rectangle((0, 0), (width, BOTTOM), _BAR)
    hud.text((16, BOTTOM / 2), status, _FAINT, 10, "left")
    x = width
    for body_type, color in reversed(list(COLORS.items())) if width > 1000 else ():
        x -= 40 + 7 * len(body_type)
        hud.circles((x, BOTTOM / 2), 5, color)
        hud.text((x + 11, BOTTOM / 2), body_type, _FAINT, 10, "left")


def help_panel(hud: Overlay, width: float, height: float) -> None:
    x, half = width / 2, 12 * len(_HELP)
    hud.rectangle((x - 190, height / 2 - half - 16), (x + 190, height / 2 + half + 16), _BAR)
    for line, (key, meaning) in enumerate(_HELP):
        y = height / 2 + half - 12 - 24 * line
        hud.text((x - 90, y), key, anchor="right", bold=True)
        hud.text((x - 70, y), meaning, anchor="left")


# Drag a body with the pointer.


_STRENGTH = 1000  # m/s²: the most that it accelerates the body alone
_SPIN_DAMPING = 6  # 1/s, or a body held by a corner would swing for ever


class Grip:
    """While it lasts, the world has one more body, the cursor, and a `Grab` from it."""

    def __init__(self, world: World, body: RigidBody, point: Vec2d) -> None:
        self._world, self._body = world, body
        self._cursor = world.add_body("kinematic_position", translation=point)
        force = _STRENGTH * world.length_unit * body.mass
        self._joint = world.add_joint(
            Grab(force, anchor2=body.world_to_local(point)), self._cursor, body
        )

    def pull(self, point: Vec2d, frame_time: float) -> None:
        if not self._joint.removed:
            self._cursor.set_next_kinematic_translation(point)
            share = min(_SPIN_DAMPING * frame_time, 1)
            self._body.apply_torque_impulse(-share * self._body.angular_momentum)

    def release(self) -> None:
        self._world.remove(self._cursor)


# Run Pyglet's loop so that an exception ends it and is raised, and so that it leaves no timer.
#
# On macOS frames run inside a C callback, and on Windows input does. C prints an exception and
# carries on.


_FRAME = 1 / 60


class Loop:
    """One view's way into the loop."""

    def __init__(self) -> None:
        self._running = False
        self._error: BaseException | None = None

    def _fail(self, error: BaseException) -> None:
        self._error = self._error or error
        pyglet.app.exit()

    def guard(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        def guarded(*arguments: Any) -> Any:
            if not self._running:
                return handler(*arguments)
            try:
                return None if self._error else handler(*arguments)
            except BaseException as error:
                return self._fail(error)

        return guarded

    def run(self, update: Callable[[float], None]) -> None:
        report, tick = sys.unraisablehook, self.guard(update)

        def catch(swallowed: Any) -> None:  # Ctrl-C, or the user's own handlers
            if "ctypes callback" in str(swallowed.err_msg):
                self._fail(swallowed.exc_value)
            else:
                report(swallowed)

        sys.unraisablehook, self._running = catch, True
        pyglet.clock.schedule_interval(tick, _FRAME)
        try:
            with signals_kept():
                pyglet.app.run(_FRAME)
        finally:
            sys.unraisablehook, self._running = report, False
            pyglet.clock.unschedule(tick)
            pyglet.clock.unschedule(pyglet.app.event_loop._redraw_windows)
            error, self._error = self._error, None
        if error is not None:
            raise error
