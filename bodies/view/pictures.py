"""Draw a world without a window of ours: into an array, as SVG, or onto a Pygame surface."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyglet
from numpy.typing import NDArray

from .._base import checks as check
from .._base.interrupts import gc_paused
from .._handle import sim_of
from ..body import RigidBody
from ..collider import Collider
from ..world import World
from . import _gl, _paint
from ._canvases import PygameCanvas, SvgCanvas
from ._controls import BACKGROUND
from ._opening import open_window
from .camera import Camera
from .overlay import Color
from .renderer import Renderer

__all__ = ["draw_pygame", "render", "to_svg"]

_hidden: list[Any] = []  # the one window that lends `render` its OpenGL


@contextmanager
def _hidden_window() -> Iterator[Any]:
    """Make it current, and then again whichever was."""
    before = getattr(sys.modules.get("pyglet.gl"), "current_context", None)
    if not _hidden:
        _hidden.append(open_window((16, 16), visible=False))
        pyglet.app.windows.remove(_hidden[0])  # or it would keep the user's loop running
    _hidden[0].switch_to()
    try:
        yield _hidden[0]
    finally:
        if before is not None and before.canvas is not None:
            before.set_current()


def _renderer(world: World, camera: Camera | None, colors: Any, own: Camera) -> Renderer:
    """A world keeps one, so that its shapes are not cut anew for each picture."""
    sim = sim_of(check.instance("world", world, World, "a World"))
    check.instance("camera", camera or own, Camera, "a Camera or None")
    colors = dict(check.instance("colors", colors or {}, Mapping, "a dict or None"))  # type: ignore[type-abstract]
    renderer: Renderer = sim.renderer or Renderer(world)
    renderer.camera, renderer._framed, renderer.colors = camera or own, bool(camera), colors
    sim.renderer = renderer
    return renderer


@gc_paused
def render(
    world: World,
    camera: Camera | None = None,
    *,
    interpolate: bool = False,
    colors: Mapping[RigidBody | Collider, Color] | None = None,
) -> NDArray[np.uint8]:
    """A (height, width, 3) picture of `camera.size`, top row first and with no text.

    It is what a window would show: a plain camera has y up. Without a camera, it shows everything.
    It needs OpenGL 3.3, but no display.
    """
    renderer = _renderer(world, camera, colors, Camera())
    width, height = size = renderer.camera.size

    def draw() -> None:
        _gl.clear(BACKGROUND)
        with _gl.blending():
            renderer._draw_on(_paint.painter_of(window), interpolate, 1.0)

    with _hidden_window() as window:
        return _gl.picture(window, (round(width) or 1, round(height) or 1), size, draw)


@gc_paused
def to_svg(
    world: World,
    camera: Camera | None = None,
    *,
    interpolate: bool = False,
    colors: Mapping[RigidBody | Collider, Color] | None = None,
) -> str:
    """The picture of `render` as SVG text, which a notebook shows. It needs no OpenGL.

    Without a camera, it shows everything in 720 by 405 pixels.
    """
    renderer = _renderer(world, camera, colors, Camera(size=(720, 405)))
    renderer._draw_on(canvas := SvgCanvas(complex(*renderer.camera.size)), interpolate, 1.0)
    return canvas.finish(BACKGROUND)


@gc_paused
def draw_pygame(
    surface: Any,
    world: World,
    camera: Camera | None = None,
    *,
    interpolate: bool = False,
    colors: Mapping[RigidBody | Collider, Color] | None = None,
) -> None:
    """Draw a world over what is on a Pygame surface, and set `camera.size` to that of the surface.

    Things land where `camera.world_to_screen` says, so a world with y up needs a camera with
    `y_down=True`. Without a camera, it shows everything that way. It needs no OpenGL.
    """
    if not (hasattr(surface, "blit") and hasattr(surface, "get_size")):
        raise TypeError(f"surface must be a pygame.Surface, got {check.show(surface)}")
    renderer = _renderer(world, camera, colors, Camera(y_down=True))
    renderer.camera.size = [max(side, 1) for side in surface.get_size()]
    renderer._draw_on(PygameCanvas(surface), interpolate, 1.0)
