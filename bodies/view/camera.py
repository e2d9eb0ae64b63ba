"""The mapping between the world and the screen."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike
from pymunk import Vec2d

from .._base import checks as check
from .._base.checks import Floats, VecLike, Vectors, vec2d
from .._base.options import HasOptions, Option

_ZOOMS = 1e-9, 1e9


def _check_size(name: str, value: Any) -> complex:
    size = check.vector(name, value)
    if size.real <= 0 or size.imag <= 0:
        raise ValueError(f"{name} must be a width and a height above 0, got {value}")
    return size


class Camera(HasOptions):
    """Maps metres to pixels and back. It needs no window, so it serves Pygame too.

    >>> Camera(center=(0, 0), zoom=10, size=(800, 600), y_down=True).world_to_screen((1, 2))
    Vec2d(410.0, 280.0)
    """

    _center: complex
    _zoom: float
    _size: complex
    _y_down: bool

    @Option[VecLike, Vec2d]((0, 0), check.vector)
    def center(self) -> Vec2d:
        """The point in the middle, in metres. Default: (0, 0)."""
        return vec2d(self._center)

    @Option[float, float](50, lambda name, value: check.number(name, value, *_ZOOMS))
    def zoom(self) -> float:
        """Pixels for each metre. Default: 50."""
        return self._zoom

    @Option[VecLike, Vec2d]((1280, 720), _check_size)
    def size(self) -> Vec2d:
        """The screen's width and height in pixels. Default: (1280, 720)."""
        return vec2d(self._size)

    @Option[bool, bool](False, check.flag)
    def y_down(self) -> bool:
        """Whether screen y runs against the world's, as Pygame's does. Default: False."""
        return self._y_down

    def __init__(
        self,
        center: VecLike = (0, 0),
        zoom: float = 50,
        size: VecLike = (1280, 720),
        y_down: bool = False,
    ) -> None:
        self.center, self.zoom, self.size, self.y_down = center, zoom, size, y_down

    def __repr__(self) -> str:
        return f"Camera({tuple(self.center)}, {self.zoom:g}, {tuple(self.size)}, {self.y_down})"

    @overload
    def world_to_screen(self, points: tuple[float, float]) -> Vec2d: ...  # type: ignore[overload-overlap]
    @overload
    def world_to_screen(self, points: ArrayLike) -> Floats: ...
    def world_to_screen(self, points: Any) -> Any:
        """A point, or (N, 2) points, from metres to pixels."""
        return _like(points, self._project(_vectors(points)))

    @overload
    def screen_to_world(self, points: tuple[float, float]) -> Vec2d: ...  # type: ignore[overload-overlap]
    @overload
    def screen_to_world(self, points: ArrayLike) -> Floats: ...
    def screen_to_world(self, points: Any) -> Any:
        """A point, or (N, 2) points, from pixels to metres."""
        offsets = self._mirrored(_vectors(points) - self._size / 2) / self._zoom
        return _like(points, offsets + self._center)

    def fit(self, lower: VecLike, upper: VecLike, margin: float = 0) -> None:
        """Show a rectangle in metres, with at least `margin` pixels around it."""
        low, high = check.vector("lower", lower), check.vector("upper", upper)
        room, span = self._size - check.length("margin", margin) * (2 + 2j), high - low
        scale = max(abs(span.real) / max(room.real, 1), abs(span.imag) / max(room.imag, 1))
        self._center = (low + high) / 2
        if scale:
            self._zoom = min(max(1 / scale, _ZOOMS[0]), _ZOOMS[1])

    def pan(self, pixels: VecLike) -> None:
        """Slide the picture by this many pixels."""
        self.center = self.screen_to_world(vec2d(self._size / 2 - check.vector("pixels", pixels)))

    def zoom_at(self, pixel: VecLike, factor: float) -> None:
        """Magnify by a factor, keeping what lies under a pixel in its place."""
        spot, factor = vec2d(check.vector("pixel", pixel)), check.size("factor", factor)
        anchor = self.screen_to_world(spot)
        self._zoom = min(max(self._zoom * factor, _ZOOMS[0]), _ZOOMS[1])
        self._center += complex(*(anchor - self.screen_to_world(spot)))

    def _project(self, points: Vectors) -> Vectors:
        return self._mirrored(points - self._center) * self._zoom + self._size / 2

    def _mirrored(self, vectors: Vectors) -> Vectors:
        return vectors.conj() if self._y_down else vectors


def _vectors(points: Any) -> Vectors:
    return check.vectors("points", points, 1 if np.shape(points) == (2,) else None, 1e100)


def _like(given: Any, points: Vectors) -> Any:
    return vec2d(points.item(0)) if np.shape(given) == (2,) else check.xy(points)
