"""Find out whether a window can open, and open one."""

import ctypes
import ctypes.util
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyglet

_REMEDIES = {
    "win32": "install your graphics driver, or put Mesa's opengl32.dll beside python.exe",
    "darwin": "run it in a desktop session",
    "linux": "install its drivers, on Debian: apt install libgl1 libegl1 libgl1-mesa-dri",
}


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


@contextmanager
def signals_kept() -> Iterator[None]:
    """On macOS, Pyglet makes Ctrl-C and SIGTERM end the process at once. This undoes that."""
    in_main = threading.current_thread() is threading.main_thread()
    handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM)} if in_main else {}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if handler is not None and signal.getsignal(number) is not handler:
                signal.signal(number, handler)


def open_window(size: tuple[int, int], visible: bool) -> Any:
    if not (pyglet.options.headless or has_display()):
        if visible:
            raise RuntimeError(
                "there is no display to open a window on; use View(..., visible=False) "
                "to draw off screen"
            )
        pyglet.options.headless = True
    try:
        with signals_kept():
            kind: Any = pyglet.window.Window
            depths = dict.fromkeys(("red_size", "green_size", "blue_size"), 8)
            config = pyglet.gl.Config(double_buffer=True, **depths)  # type: ignore[abstract]
            window = kind(*size, resizable=True, visible=False, config=config)
    except Exception as error:  # Pyglet has a different one for each missing library
        remedy = _REMEDIES.get(sys.platform, "install its drivers")
        raise RuntimeError(
            f"OpenGL 3.3 is not available ({error}); {remedy}. draw_pygame needs no OpenGL"
        ) from error
    if visible:
        enlarge(window, size)
        window.set_visible(True)
    return window


def enlarge(window: Any, size: tuple[int, int]) -> None:
    """Make a new window `size` points large, unless the system or Pyglet has scaled it already."""
    if window.scale != 1 and tuple(window.get_framebuffer_size()) == size:
        screen = window.screen
        scale = min(window.scale, 0.9 * screen.width / size[0], 0.9 * screen.height / size[1])
        window.set_size(round(size[0] * scale), round(size[1] * scale))


def current_window() -> Any:
    context = pyglet.gl.current_context
    window = next((w for w in pyglet.app.windows if w.context is context), None)
    if window is None:
        raise RuntimeError("there is no window to draw in; open a Pyglet window first")
    return window


def density(window: Any) -> float:
    """Window units for each point of text: above 1 on a dense screen that counts real pixels."""
    return float(window.scale * window.width / max(window.get_framebuffer_size()[0], 1)) or 1.0
