"""The Pygame end of drawing: the same rounded boxes and triangles, on a surface."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Vectors, xy
from ._paint import FILL, FLAT, SPOKED, in_sight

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
    """Skips what is off the surface."""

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
            pygame.draw.polygon(self._surface, ink, xy(points).tolist(), width)
            return
        low, high = xy(points).min(axis=0) // 1 - width, xy(points).max(axis=0) + width + 2
        area = pygame.Rect(*low, *(high - low)).clip(self._surface.get_rect())
        sheet = pygame.Surface(area.size, pygame.SRCALPHA)  # only a blit blends
        pygame.draw.polygon(sheet, ink, (xy(points) - area.topleft).tolist(), width)
        self._surface.blit(sheet, area)

    def _ball(self, center: complex, spoke: complex, radius: float, color: list[float]) -> None:
        """Pygame's own circles are rounder than a polygon of whole pixels."""
        draw, ink = self._pygame.draw, [round(255 * part) for part in color[:3]]
        middle, tip = ((p.real, p.imag) for p in (center, center + spoke * (radius - 1)))
        draw.circle(self._surface, [round(FILL * part) for part in ink], middle, max(radius, 1))
        draw.circle(self._surface, ink, middle, max(radius, 1), 1)
        draw.line(self._surface, ink, middle, tip)

    def triangles(self, corners: Vectors, colors: Floats) -> None:
        triangles = corners.reshape(-1, 3)
        seen = in_sight(
            self._size, triangles[:, 0], np.abs(triangles - triangles[:, :1]).max(axis=1)
        )
        for points, color in zip(triangles[seen], colors[::3][seen].tolist(), strict=True):
            self._polygon(points, color)

    def boxes(self, rows: NDArray[np.float32], rim: float) -> None:
        vectors = rows.view(np.complex64).astype(complex)
        seen = in_sight(self._size, vectors[:, 0], np.abs(vectors[:, 2]) + rows[:, 6] + 2)
        shapes = zip(vectors[seen, :3].tolist(), rows[seen, 6:].tolist(), strict=True)
        for (center, axis, half), (radius, style, *color) in shapes:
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
