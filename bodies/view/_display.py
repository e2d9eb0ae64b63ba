"""Find out whether a window can open, and open one."""

import ctypes
import ctypes.util
import os
import sys
from typing import Any

import pyglet


def has_display() -> bool:
    """Whether there is a screen on which a window can open."""
    if sys.platform in ("win32", "darwin"):
        return True
    # Asking Pyglet would commit it to X11, and rule out drawing off screen.
    library = os.environ.get("DISPLAY") and ctypes.util.find_library("X11")
    if not library:
        return False
    x11 = ctypes.CDLL(library)
    x11.XOpenDisplay.restype = ctypes.c_void_p
    if connection := x11.XOpenDisplay(None):
        x11.XCloseDisplay(ctypes.c_void_p(connection))
    return bool(connection)


def open_window(size: tuple[int, int], visible: bool) -> Any:
    if not (pyglet.options.headless or has_display()):
        if visible:
            raise RuntimeError(
                "there is no display to open a window on; use View(..., visible=False) "
                "to draw off screen"
            )
        pyglet.options.headless = True
    try:
        kind: Any = pyglet.window.Window
        depths = dict.fromkeys(("red_size", "green_size", "blue_size"), 8)
        config = pyglet.gl.Config(double_buffer=True, **depths)  # type: ignore[abstract]
        window = kind(*size, resizable=True, visible=False, config=config)
    except Exception as error:  # Pyglet has a different one for each missing library
        raise RuntimeError(
            f"OpenGL 3.3 is not available ({error}); install its drivers, "
            "on Debian: apt install libgl1 libegl1 libgl1-mesa-dri"
        ) from error
    if (scale := density(window)) != 1:
        screen = window.screen
        scale = min(scale, 0.9 * screen.width / size[0], 0.9 * screen.height / size[1])
        window.set_size(round(size[0] * scale), round(size[1] * scale))
    if visible:
        window.set_visible(True)
    return window


def current_window() -> Any:
    context = pyglet.gl.current_context
    window = next((w for w in pyglet.app.windows if w.context is context), None)
    if window is None:
        raise RuntimeError("there is no window to draw in; open a Pyglet window first")
    return window


def density(window: Any) -> float:
    """Window units for each point of text: above 1 on a dense screen that counts real pixels."""
    return float(window.scale * window.width / max(window.get_framebuffer_size()[0], 1)) or 1.0
