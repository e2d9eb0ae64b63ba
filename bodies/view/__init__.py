"""Drawing, with Pyglet or on a Pygame surface. Importing this needs no display and no OpenGL."""

from ._gl import has_display
from .camera import Camera
from .overlay import Color, Overlay
from .pictures import draw_pygame, render
from .renderer import COLORS, Renderer
from .scene import Scene
from .window import View

__all__ = [
    "COLORS",
    "Camera",
    "Color",
    "Overlay",
    "Renderer",
    "Scene",
    "View",
    "draw_pygame",
    "has_display",
    "render",
]
