"""What the demos share: a base class, a few colours and a small plot."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bodies.view import Color, Overlay, Scene

WHITE, FAINT, PANEL = (226, 230, 238), (150, 158, 176), (255, 255, 255, 9)
GOOD, BAD, GOLD = (110, 220, 180), (255, 110, 90), (250, 215, 80)


class Demo(Scene):
    steps = 300
    """How many steps a headless run takes by default."""

    def report(self) -> str:
        """What the scene has measured so far."""
        raise NotImplementedError


def plot(
    overlay: Overlay,
    box: tuple[float, float, float, float],
    title: str,
    duration: float,
    curves: Sequence[tuple[ArrayLike, Color]],
) -> None:
    """Draw curves of (time, value) rows into a (left, bottom, width, height) box, scaled to fit."""
    left, bottom, width, height = box
    rows = [np.reshape(points, (-1, 2)) for points, _ in curves]
    values = np.concatenate([[0], *(points[:, 1] for points in rows)])
    low, high = values.min(), values.max()
    scale = np.array([0.94 * width / duration, 0.66 * height / max(high - low, 1e-9)])
    origin = np.array([left + 0.03 * width, bottom + 0.08 * height - low * scale[1]])
    overlay.rectangle((left, bottom), (left + width, bottom + height), PANEL)
    overlay.lines(origin, origin + (0.94 * width, 0), (*WHITE, 90), 1)
    for points, (_, color) in zip(rows, curves, strict=True):
        overlay.path(origin + points * scale, color, 2)
    top = bottom + 0.87 * height
    overlay.text((origin[0], top), title, WHITE, 10, "left")
    overlay.text((left + 0.97 * width, top), f"{low:,.4g} to {high:,.4g}", FAINT, 9, "right")
