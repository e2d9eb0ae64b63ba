"""Lines, dots, boxes and text to draw over a world."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks as check
from .._base.checks import Floats, VecLike, Vectors
from . import _paint
from .camera import Camera

Color: TypeAlias = Sequence[int]
"""Red, green, blue and perhaps opacity, each from 0 to 255."""

INK = (226, 230, 238)


def rgba(color: Color) -> Floats:
    values = check.array("color", color, 255)
    if values.shape not in ((3,), (4,)) or values.min() < 0:
        raise ValueError(f"color must be 3 or 4 numbers from 0 to 255, got {check.show(color)}")
    return np.array([part / 255 for part in (*values, 255)][:4])


class Overlay:
    """One frame's annotations. Places are in metres; widths and text sizes are in screen points."""

    def __init__(self, camera: Camera, scale: float = 1.0) -> None:
        self._camera, self._scale = camera, scale
        self._boxes: list[NDArray[np.float32]] = []
        self._texts: list[_paint.Text] = []

    def __repr__(self) -> str:
        return f"<Overlay of {sum(map(len, self._boxes)):,} shapes and {len(self._texts)} texts>"

    def _pixels(self, name: str, points: ArrayLike) -> Vectors:
        count = 1 if np.shape(points) == (2,) else None
        return self._camera._project(check.vectors(name, points, count, 1e20))

    def lines(self, starts: ArrayLike, ends: ArrayLike, color: Color, width: float = 1.5) -> None:
        """A line, or one from each of (N, 2) `starts` to its end."""
        pixels = np.broadcast_arrays(self._pixels("starts", starts), self._pixels("ends", ends))
        self._boxes.append(_paint.lines(pixels[0], pixels[1], width * self._scale, rgba(color)))

    def path(self, points: ArrayLike, color: Color, width: float = 1.5) -> None:
        """A line through (N, 2) points."""
        corners = check.xy(check.vectors("points", points))
        self.lines(corners[:-1], corners[1:], color, width)

    def circles(self, centers: ArrayLike, radius: float, color: Color) -> None:
        """A disc of `radius` metres at a point, or at each of (N, 2)."""
        pixels, size = self._pixels("centers", centers), radius * self._camera.zoom
        self._boxes.append(_paint.boxes(pixels, 1, 0, size, _paint.FLAT, rgba(color)))

    def rectangle(self, lower: VecLike, upper: VecLike, color: Color) -> None:
        """A filled rectangle."""
        low, high = self._pixels("lower", lower), self._pixels("upper", upper)
        half = (abs((high - low).real) + 1j * abs((high - low).imag)) / 2
        self._boxes.append(_paint.boxes((low + high) / 2, 1, half, 0, _paint.FLAT, rgba(color)))

    def text(
        self,
        at: VecLike,
        text: Any,
        color: Color = INK,
        size: float = 11,
        anchor: Literal["left", "center", "right"] = "center",
        bold: bool = False,
    ) -> None:
        """One line of text."""
        pixel = self._pixels("at", at).item(0)
        if abs(pixel) < 1e5:
            ink = tuple(round(255 * part) for part in rgba(color))
            place = round(pixel.real), round(pixel.imag)
            points = round(min(max(size * self._scale, 1), 200), 1)
            self._texts.append(_paint.Text(str(text), *place, points, ink, anchor, bold))

    def _paint_shapes(self, canvas: _paint.Canvas) -> None:
        if self._boxes:
            canvas.boxes(np.concatenate(self._boxes), 0)

    def _paint(self, painter: _paint.Painter) -> None:
        self._paint_shapes(painter)
        for text in self._texts:
            painter.text(text)
