"""Angles and steering, on numbers or arrays. Angles are in radians, counter-clockwise."""

import math
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import Floats

_LARGEST = 1e150  # differences and lengths of smaller values cannot overflow


def _numbers(name: str, value: Any) -> Floats:
    return check.array(name, value, _LARGEST)


def _points(name: str, value: Any) -> Floats:
    points = _numbers(name, value)
    if points.shape[-1:] != (2,):
        raise ValueError(f"{name} must be a pair or have shape (N, 2), got {check.show(value)}")
    return points


def _limit(name: str, value: Any) -> Floats:
    limit = check.array(name, value, math.inf)
    if (limit < 0).any():
        raise ValueError(f"{name} must be 0 or more, got {check.show(value)}")
    return limit


def _plain(values: Any) -> Any:
    return values.item() if values.ndim == 0 else values


def _wrap(angle: Floats) -> Floats:
    # `fmod` and both corrections are exact, so an angle already in range keeps every bit.
    rest = np.fmod(angle, math.tau)
    return np.where(rest >= math.pi, rest - math.tau, rest + math.tau * (rest < -math.pi))


@overload
def normalize_angle(angle: float) -> float: ...
@overload
def normalize_angle(angle: ArrayLike) -> Floats: ...
def normalize_angle(angle: Any) -> Any:
    """The same direction, in radians in [0, 2π).

    >>> normalize_angle(-math.pi / 2) / math.pi
    1.5
    """
    rest = np.mod(_numbers("angle", angle), math.tau)
    return _plain(np.where(rest == math.tau, 0.0, rest))


@overload
def wrap_angle(angle: float) -> float: ...
@overload
def wrap_angle(angle: ArrayLike) -> Floats: ...
def wrap_angle(angle: Any) -> Any:
    """The same direction, in radians in [-π, π)."""
    return _plain(_wrap(_numbers("angle", angle)))


@overload
def angle_difference(start: float, end: float) -> float: ...
@overload
def angle_difference(start: ArrayLike, end: ArrayLike) -> Floats: ...
def angle_difference(start: Any, end: Any) -> Any:
    """The turn from `start` to `end` by the short way, in radians in [-π, π)."""
    return _plain(_wrap(_numbers("end", end) - _numbers("start", start)))


@overload
def full_turns(angle: float) -> int: ...
@overload
def full_turns(angle: ArrayLike) -> NDArray[np.int64]: ...
def full_turns(angle: Any) -> Any:
    """The whole turns in an angle in radians, truncated toward zero.

    >>> full_turns(-15 * math.pi)
    -7
    """
    radians = check.array("angle", angle, 1e18)
    turns = np.rint(radians / math.tau)
    # Comparing products, not quotients, makes `n * math.tau` exactly n turns for every n.
    short = np.abs(turns * math.tau) > np.abs(radians)
    return _plain((turns - np.sign(turns) * short).astype(np.int64))


@overload
def heading(angle: float) -> Vec2d: ...
@overload
def heading(angle: ArrayLike) -> Floats: ...
def heading(angle: Any) -> Any:
    """The unit vector at an angle in radians; (N, 2) for N angles."""
    radians = _numbers("angle", angle)
    unit = np.stack([np.cos(radians), np.sin(radians)], axis=-1)
    return Vec2d(*unit.tolist()) if unit.ndim == 1 else unit


@overload
def angle_to(origin: tuple[float, float], target: tuple[float, float]) -> float: ...  # type: ignore[overload-overlap]
@overload
def angle_to(origin: ArrayLike, target: ArrayLike) -> Floats: ...
def angle_to(origin: Any, target: Any) -> Any:
    """The angle in radians at which `target` lies from `origin`; 0 where they coincide."""
    offset = _points("target", target) - _points("origin", origin) + 0.0  # -0.0 would turn by π
    return _plain(np.arctan2(offset[..., 1], offset[..., 0]))


@overload
def move_towards(
    current: tuple[float, float], target: tuple[float, float], max_distance: float
) -> Vec2d: ...
@overload
def move_towards(current: float, target: float, max_distance: float) -> float: ...
@overload
def move_towards(current: ArrayLike, target: ArrayLike, max_distance: ArrayLike) -> Floats: ...
def move_towards(current: Any, target: Any, max_distance: Any) -> Any:
    """Move a point, (N, 2) points or a number by at most `max_distance` metres. Never overshoots.

    >>> move_towards((0, 0), (3, 4), 9)
    Vec2d(3.0, 4.0)
    """
    if np.isscalar(current) and np.isscalar(target):
        along_x: Any = (current, 0), (target, 0)
        return move_towards(along_x[0], along_x[1], max_distance)[0]
    start, end = _points("current", current), _points("target", target)
    offset = end - start
    distance = np.hypot(offset[..., :1], offset[..., 1:])
    stride = np.minimum(_limit("max_distance", max_distance)[..., None], distance)
    share = stride / np.where(distance > 0, distance, 1)
    moved = np.where(stride == distance, end, start + offset * share)
    return Vec2d(*moved.tolist()) if moved.ndim == 1 else moved


@overload
def turn_towards(current: float, target: float, max_angle: float) -> float: ...
@overload
def turn_towards(current: ArrayLike, target: ArrayLike, max_angle: ArrayLike) -> Floats: ...
def turn_towards(current: Any, target: Any, max_angle: Any) -> Any:
    """Turn the short way by at most `max_angle` radians. Never overshoots, and keeps the turns."""
    start, end = _numbers("current", current), _numbers("target", target)
    limit, turn = _limit("max_angle", max_angle), _wrap(end - start)
    arrived = (np.abs(turn) <= limit) & (turn == end - start)
    return _plain(np.where(arrived, end, start + np.clip(turn, -limit, limit)))
