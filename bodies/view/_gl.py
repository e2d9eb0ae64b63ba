"""Borrow OpenGL's state and give it back, and draw off screen."""

import ctypes
import ctypes.util
import os
import signal
import struct
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyglet
from numpy.typing import NDArray

Color = tuple[int, int, int]


def _get(name: str, count: int = 1) -> list[int]:
    values = (pyglet.gl.GLint * count)()
    pyglet.gl.glGetIntegerv(getattr(pyglet.gl, "GL_" + name), values)
    return list(values)


def _use_if_there(program: int) -> None:
    """One that was deleted while in use is gone as soon as another is used."""
    pyglet.gl.glUseProgram(program if pyglet.gl.glIsProgram(program) else 0)


@contextmanager
def blending() -> Iterator[None]:
    """Set up for flat, translucent shapes and text. Then put back all that those may change."""
    gl = pyglet.gl
    with ExitStack() as undo:
        for flag, wanted in (
            (gl.GL_BLEND, True),
            (gl.GL_DEPTH_TEST, False),
            (gl.GL_CULL_FACE, False),
        ):
            undo.callback(gl.glEnable if gl.glIsEnabled(flag) else gl.glDisable, flag)
            (gl.glEnable if wanted else gl.glDisable)(flag)
        factors = ("SRC_RGB", "DST_RGB", "SRC_ALPHA", "DST_ALPHA")
        undo.callback(gl.glBlendFuncSeparate, *(_get("BLEND_" + name)[0] for name in factors))
        equations = *_get("BLEND_EQUATION_RGB"), *_get("BLEND_EQUATION_ALPHA")
        undo.callback(gl.glBlendEquationSeparate, *equations)
        undo.callback(_use_if_there, *_get("CURRENT_PROGRAM"))
        undo.callback(gl.glBindBuffer, gl.GL_ARRAY_BUFFER, *_get("ARRAY_BUFFER_BINDING"))
        undo.callback(gl.glBindVertexArray, *_get("VERTEX_ARRAY_BINDING"))
        gl.glBlendEquation(gl.GL_FUNC_ADD)
        yield


def clear(color: Color) -> None:
    gl = pyglet.gl
    gl.glClearBufferfv(gl.GL_COLOR, 0, (gl.GLfloat * 4)(*(part / 255 for part in color), 1))


def picture(
    window: Any, pixels: tuple[int, int], units: tuple[float, float], draw: Callable[[], None]
) -> NDArray[np.uint8]:
    """Draw into a framebuffer of `pixels` that is `units` large, and read it, top row first."""
    gl, (width, height) = pyglet.gl, pixels
    if max(pixels) > (most := _get("MAX_RENDERBUFFER_SIZE")[0]):
        raise ValueError(f"size must be at most {most} pixels a side here, got {pixels}")
    frame, colors, found = gl.GLuint(), gl.GLuint(), np.empty((height, width, 4), np.uint8)
    with ExitStack() as undo:
        undo.callback(setattr, window, "projection", window.projection)
        undo.callback(gl.glViewport, *_get("VIEWPORT", 4))
        undo.callback(gl.glBindRenderbuffer, gl.GL_RENDERBUFFER, *_get("RENDERBUFFER_BINDING"))
        undo.callback(
            gl.glBindFramebuffer, gl.GL_READ_FRAMEBUFFER, *_get("READ_FRAMEBUFFER_BINDING")
        )
        undo.callback(
            gl.glBindFramebuffer, gl.GL_DRAW_FRAMEBUFFER, *_get("DRAW_FRAMEBUFFER_BINDING")
        )
        gl.glGenFramebuffers(1, frame)
        undo.callback(gl.glDeleteFramebuffers, 1, frame)
        gl.glGenRenderbuffers(1, colors)
        undo.callback(gl.glDeleteRenderbuffers, 1, colors)
        gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, colors)
        gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, gl.GL_RGBA8, width, height)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, frame)
        gl.glFramebufferRenderbuffer(
            gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_RENDERBUFFER, colors
        )
        gl.glViewport(0, 0, width, height)
        window.projection = pyglet.math.Mat4.orthogonal_projection(0, units[0], 0, units[1], -1, 1)
        draw()
        into = ctypes.c_void_p(found.ctypes.data)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, into)
    return np.ascontiguousarray(found[::-1, :, :3])


# Find out whether a window can open, and open one.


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


# Save a picture. Pyglet's own writer is pure Python, and slow.


def save(path: str | os.PathLike[str], pixels: NDArray[np.uint8]) -> None:
    height, width, _ = pixels.shape
    lines = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # 0: no filter
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(lines.tobytes(), 9),
        b"IEND",
    )
    body = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(body))
