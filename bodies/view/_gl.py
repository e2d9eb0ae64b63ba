"""Borrow OpenGL's state and give it back, and draw off screen."""

import ctypes
import ctypes.util
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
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
