"""Draw without OpenGL: the same rounded boxes and triangles, as SVG text or on a Pygame surface."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Vectors, xy
from ._paint import FILL, FLAT, SPOKED


def _in_sight(size: complex, centers: Vectors, reaches: Floats) -> NDArray[np.bool_]:
    """Whether each circle may show in a picture of this width and height."""
    offsets = centers - size / 2
    across = np.abs(offsets.real) <= size.real / 2 + reaches
    seen: NDArray[np.bool_] = across & (np.abs(offsets.imag) <= size.imag / 2 + reaches)
    return seen


def _triangles_in(size: complex, corners: Vectors, colors: Floats) -> Iterator[tuple[Any, Any]]:
    """The corners and the colour of each that may show."""
    triangles = corners.reshape(-1, 3)
    seen = _in_sight(size, triangles[:, 0], np.abs(triangles - triangles[:, :1]).max(axis=1))
    return zip(triangles[seen], colors[::3][seen].tolist(), strict=True)


def _boxes_in(size: complex, rows: NDArray[np.float32]) -> Iterator[tuple[Any, Any]]:
    """Of each that may show: its centre, axis and half extents; its radius, style and colour."""
    vectors = rows.view(np.complex64).astype(complex)
    seen = _in_sight(size, vectors[:, 0], np.abs(vectors[:, 2]) + rows[:, 6] + 2)
    return zip(vectors[seen, :3].tolist(), rows[seen, 6:].tolist(), strict=True)


class Svg(str):
    """The text of a picture, which a notebook shows as one."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


def _paint(part: str, color: Sequence[float], shade: float = 1) -> str:
    code = bytes([round(255 * shade * value) for value in color[:3]]).hex()
    return f'{part}="#{code}"' + f' {part}-opacity="{color[3]:.2f}"' * (color[3] < 1)


class SvgCanvas:
    """Takes a window's pixels, with y up. It writes only numbers."""

    def __init__(self, size: complex) -> None:
        self._size = size
        self._elements: list[str] = []

    def triangles(self, corners: Vectors, colors: Floats) -> None:
        """Those of one colour make one path, so that no seam shows."""
        for color, group in groupby(_triangles_in(self._size, corners, colors), itemgetter(1)):
            loops = (" ".join(f"{p.real:.2f},{p.imag:.2f}" for p in loop) for loop, _ in group)
            self._elements.append(f'<path d="M{"zM".join(loops)}z" {_paint("fill", color)}/>')

    def boxes(self, rows: NDArray[np.float32], rim: float) -> None:
        for (center, axis, half), (radius, style, *color) in _boxes_in(self._size, rows):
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


_FAR = 1 << 14  # pixels: Pygame's integers wrap, and it walks every line of a shape
_QUARTERS = np.array([1, 1j, -1, -1j])


def _outline(center: complex, axis: complex, half: complex, radius: float) -> Vectors:
    corners = np.array([half, -half.conjugate(), -half, half.conjugate()])
    if radius > 0.5:
        arc = np.exp(0.5j * np.pi * np.linspace(0, 1, min(2 + int(radius**0.5), 200)))
        corners = (corners[:, None] + radius * _QUARTERS[:, None] * arc).ravel()
    outline: Vectors = center + axis * corners
    return outline


def _clipped(points: Vectors) -> Vectors:
    """The part of a convex outline that is not far off the surface."""
    for side in _QUARTERS if np.abs(points).max() > _FAR else ():
        heights = (points / side).real - _FAR
        before, previous = np.roll(heights, 1), np.roll(points, 1)
        crosses = (heights > 0) != (before > 0)
        cuts = previous + (points - previous) * (before / np.where(crosses, before - heights, 1))
        points = np.column_stack([cuts, points])[np.column_stack([crosses, heights <= 0])]
    return points


class PygameCanvas:
    """Draws over what is on a surface."""

    def __init__(self, surface: Any) -> None:
        import pygame

        self._pygame = pygame
        self._surface = surface
        self._size = complex(*surface.get_size())

    def _polygon(self, points: Vectors, color: list[float], width: int = 0) -> None:
        if len(points := _clipped(points)) < 3:
            return
        pygame, ink = self._pygame, [round(255 * part) for part in color]
        if ink[3] == 255:
            self._draw(self._surface, ink, xy(points).tolist(), width)
            return
        low, high = xy(points).min(axis=0) // 1 - width, xy(points).max(axis=0) + width + 2
        area = pygame.Rect(*low, *(high - low)).clip(self._surface.get_rect())
        sheet = pygame.Surface(area.size, pygame.SRCALPHA)  # only a blit blends
        self._draw(sheet, ink, (xy(points) - area.topleft).tolist(), width)
        self._surface.blit(sheet, area)

    def _draw(self, surface: Any, ink: list[int], points: list[Any], width: int) -> None:
        """A fill alone leaves gaps in a thin, gently sloping shape, so it gets an outline too."""
        for each in (width,) if width else (0, 1):
            self._pygame.draw.polygon(surface, ink, points, each)

    def _ball(self, center: complex, spoke: complex, radius: float, color: list[float]) -> None:
        """Pygame's own circles are rounder than a polygon of whole pixels."""
        draw, ink = self._pygame.draw, [round(255 * part) for part in color[:3]]
        middle, tip = ((p.real, p.imag) for p in (center, center + spoke * (radius - 1)))
        draw.circle(self._surface, [round(FILL * part) for part in ink], middle, max(radius, 1))
        draw.circle(self._surface, ink, middle, max(radius, 1), 1)
        draw.line(self._surface, ink, middle, tip)

    def triangles(self, corners: Vectors, colors: Floats) -> None:
        for points, color in _triangles_in(self._size, corners, colors):
            self._polygon(points, color)

    def boxes(self, rows: NDArray[np.float32], rim: float) -> None:
        for (center, axis, half), (radius, style, *color) in _boxes_in(self._size, rows):
            if style == FLAT:
                self._polygon(_outline(center, axis, half, max(radius - 0.5, 0)), color)
                continue
            if not half and color[3] == 1 and radius < _FAR:
                self._ball(center, axis * (style == SPOKED), radius, color)
                continue
            points, edge = _outline(center, axis, half, radius), [*color[:3], min(3 * color[3], 1)]
            self._polygon(points, [*(FILL * part for part in color[:3]), color[3]])
            self._polygon(points, edge, width=1)
            if style == SPOKED:
                self._polygon(np.array([center, center + axis * radius, center]), edge, width=1)
