"""Drawing: with Pyglet, on a Pygame surface or as SVG. Importing this needs no OpenGL."""

from ._opening import has_display
from .camera import Camera
from .overlay import Color, Overlay
from .pictures import draw_pygame, render, to_svg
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
    "to_svg",
]
