"""The SVG end of drawing: the same rounded boxes and triangles, as text. It writes only numbers."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Vectors
from ._paint import FILL, FLAT, SPOKED, in_sight


class Svg(str):
    """The text of a picture, which a notebook shows as one."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


def _paint(part: str, color: Sequence[float], shade: float = 1) -> str:
    code = bytes([round(255 * shade * value) for value in color[:3]]).hex()
    return f'{part}="#{code}"' + f' {part}-opacity="{color[3]:.2f}"' * (color[3] < 1)


class SvgCanvas:
    """Takes a window's pixels, with y up. It skips what is out of the picture."""

    def __init__(self, size: complex) -> None:
        self._size = size
        self._elements: list[str] = []

    def triangles(self, corners: Vectors, colors: Floats) -> None:
        """Those of one colour make one path, so that no seam shows."""
        triangles = corners.reshape(-1, 3)
        reaches = np.abs(triangles - triangles[:, :1]).max(axis=1)
        seen = in_sight(self._size, triangles[:, 0], reaches)
        pairs = zip(colors[::3][seen].tolist(), triangles[seen].tolist(), strict=True)
        for color, group in groupby(pairs, lambda pair: pair[0]):
            loops = (" ".join(f"{p.real:.2f},{p.imag:.2f}" for p in loop) for _, loop in group)
            self._elements.append(f'<path d="M{"zM".join(loops)}z" {_paint("fill", color)}/>')

    def boxes(self, rows: NDArray[np.float32], rim: float) -> None:
        vectors = rows.view(np.complex64).astype(complex)
        seen = in_sight(self._size, vectors[:, 0], np.abs(vectors[:, 2]) + rows[:, 6] + 2)
        shapes = zip(vectors[seen, :3].tolist(), rows[seen, 6:].tolist(), strict=True)
        for (center, axis, half), (radius, style, *color) in shapes:
            paint, inset = _paint("fill", color), 0.0
            if style != FLAT:  # the outline lies inside the shape
                inset = min(rim, radius + min(half.real, half.imag)) / 2
                edge = _paint("stroke", [*color[:3], min(3 * color[3], 1)])
                paint = f'{_paint("fill", color, FILL)} {edge} stroke-width="{2 * inset:.2f}"'
            x, y = half.real + radius - inset, half.imag + radius - inset
            angle = math.degrees(math.atan2(axis.imag, axis.real))
            place = f"translate({center.real:.2f} {center.imag:.2f})"
            self._elements.append(
                f'<g transform="{place} rotate({angle:.4f})" '
                f'{paint}><rect x="{-x:.2f}" y="{-y:.2f}" width="{2 * x:.2f}" height="{2 * y:.2f}" '
                f'rx="{max(radius - inset, 0):.2f}"/>'
                + f'<path d="M0,0H{x:.2f}"/>' * (style == SPOKED)
                + "</g>"
            )

    def finish(self, background: Sequence[int]) -> Svg:
        width, height = f"{self._size.real:g}", f"{self._size.imag:g}"
        size = f'width="{width}" height="{height}"'
        lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">',
            f'<rect {size} fill="#{bytes(background).hex()}"/>',
            f'<g transform="matrix(1 0 0 -1 0 {height})">',
        ]
        return Svg("\n".join([*lines, *self._elements, "</g></svg>"]))
