"""The kinds of joint, as immutable values. Anchors are in metres, each in its own body's frame."""

from dataclasses import dataclass
from typing import Any

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import VecLike, vec2d


def _limits(limits: Any) -> tuple[float, float] | None:
    if limits is None:
        return None
    pair = check.vector("limits", limits)
    if pair.real > pair.imag:
        raise ValueError(f"limits must be (lower, upper) with the lower first, got {limits}")
    return pair.real, pair.imag


@dataclass(frozen=True, init=False)
class JointSpec:
    """The base of the kinds of joint that `World.add_joint` takes."""

    anchor1: Vec2d
    anchor2: Vec2d

    def __init__(self) -> None:
        raise TypeError("JointSpec is only a base class; use Revolute, Weld or another kind")

    def _define(self, anchor1: VecLike, anchor2: VecLike, **values: Any) -> None:
        first, second = check.vector("anchor1", anchor1), check.vector("anchor2", anchor2)
        vars(self).update(values, anchor1=vec2d(first), anchor2=vec2d(second))


@dataclass(frozen=True, init=False)
class Revolute(JointSpec):
    """A hinge. `limits` bound body2's rotation minus body1's, in radians."""

    limits: tuple[float, float] | None

    def __init__(
        self, anchor1: VecLike = (0, 0), anchor2: VecLike = (0, 0), limits: VecLike | None = None
    ) -> None:
        self._define(anchor1, anchor2, limits=_limits(limits))


@dataclass(frozen=True, init=False)
class Prismatic(JointSpec):
    """A slider along `axis`, in body1's frame. `limits` bound the anchors' offset, in metres."""

    axis: Vec2d
    limits: tuple[float, float] | None

    def __init__(
        self,
        anchor1: VecLike = (0, 0),
        anchor2: VecLike = (0, 0),
        axis: VecLike = (1, 0),
        limits: VecLike | None = None,
    ) -> None:
        unit = vec2d(check.direction("axis", axis))
        self._define(anchor1, anchor2, axis=unit, limits=_limits(limits))


@dataclass(frozen=True, init=False)
class Weld(JointSpec):
    """Holds the anchors together, and the bodies at the angle they had when joined."""

    def __init__(self, anchor1: VecLike = (0, 0), anchor2: VecLike = (0, 0)) -> None:
        self._define(anchor1, anchor2)


@dataclass(frozen=True, init=False)
class Rope(JointSpec):
    """Keeps the anchors at most `length` metres apart."""

    length: float

    def __init__(self, length: float, anchor1: VecLike = (0, 0), anchor2: VecLike = (0, 0)) -> None:
        self._define(anchor1, anchor2, length=check.length("length", length))


@dataclass(frozen=True, init=False)
class Spring(JointSpec):
    """Pulls the anchors toward `rest_length` metres, with `stiffness` N/m and `damping` N·s/m.

    The stiffness in effect is capped at what the step can bear, about mass / dt².
    """

    rest_length: float
    stiffness: float
    damping: float

    def __init__(
        self,
        rest_length: float,
        stiffness: float,
        damping: float,
        anchor1: VecLike = (0, 0),
        anchor2: VecLike = (0, 0),
    ) -> None:
        self._define(
            anchor1,
            anchor2,
            rest_length=check.length("rest_length", rest_length),
            stiffness=check.number("stiffness", stiffness, 0),
            damping=check.number("damping", damping, 0),
        )
