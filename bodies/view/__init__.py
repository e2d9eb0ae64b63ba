"""Drawing with Pyglet. Importing this needs no display and no OpenGL; drawing does."""

from ._display import has_display
from .camera import Camera
from .overlay import Color, Overlay
from .renderer import COLORS, Renderer
from .scene import Scene
from .window import View

__all__ = ["COLORS", "Camera", "Color", "Overlay", "Renderer", "Scene", "View", "has_display"]
