"""The kinds of joint, as immutable values. Anchors are in metres, each in its own body's frame."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import VecLike, vec2d

_LARGEST_RATIO = _HIGHEST_FREQUENCY = 1e6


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
    _has_anchors: ClassVar[bool] = True

    def __init__(self) -> None:
        raise TypeError("JointSpec is only a base class; use Revolute, Weld or another kind")

    def _define(self, anchor1: VecLike, anchor2: VecLike, **values: Any) -> None:
        first, second = check.vector("anchor1", anchor1), check.vector("anchor2", anchor2)
        vars(self).update(values, anchor1=vec2d(first), anchor2=vec2d(second))

    def _with(self, **values: Any) -> Self:
        """A copy with other values, which are checked already."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), **values)
        return other

    def _anchored(self, anchor1: Vec2d, anchor2: Vec2d) -> Self:
        if any((*self.anchor1, *self.anchor2)):
            raise ValueError(f"at sets both anchors, so leave them out of {self!r}")
        (other := self._with())._define(anchor1, anchor2)
        return other if self._has_anchors else self


@dataclass(frozen=True, init=False)
class Revolute(JointSpec):
    """A hinge. Its position is body2's rotation minus body1's, less `reference_angle`.

    `limits` bound that position. All are in radians.
    """

    limits: tuple[float, float] | None
    reference_angle: float = 0.0  # older pickles lack it

    def __init__(
        self,
        anchor1: VecLike = (0, 0),
        anchor2: VecLike = (0, 0),
        limits: VecLike | None = None,
        reference_angle: float = 0,
    ) -> None:
        reference = check.angle("reference_angle", reference_angle)
        self._define(anchor1, anchor2, limits=_limits(limits), reference_angle=reference)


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

    It is stable at any stiffness. One that is too quick for the solves to follow gains damping.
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


@dataclass(frozen=True, init=False)
class Wheel(JointSpec):
    """Body2 turns freely, and rides a spring along `axis`, in body1's frame.

    The spring has `stiffness` N/m and `damping` N·s/m, and is at rest where the anchors meet.
    The joint's position is the travel from there, which `limits` bound in metres.
    """

    stiffness: float
    damping: float
    axis: Vec2d
    limits: tuple[float, float] | None

    def __init__(
        self,
        stiffness: float,
        damping: float,
        anchor1: VecLike = (0, 0),
        anchor2: VecLike = (0, 0),
        axis: VecLike = (0, 1),
        limits: VecLike | None = None,
    ) -> None:
        self._define(
            anchor1,
            anchor2,
            stiffness=check.spring("stiffness", stiffness),
            damping=check.spring("damping", damping),
            axis=vec2d(check.direction("axis", axis)),
            limits=_limits(limits),
        )


@dataclass(frozen=True, init=False)
class Rod(JointSpec):
    """Keeps the anchors `length` metres apart, by pushing and by pulling."""

    length: float

    def __init__(self, length: float, anchor1: VecLike = (0, 0), anchor2: VecLike = (0, 0)) -> None:
        self._define(anchor1, anchor2, length=check.size("length", length))


@dataclass(frozen=True, init=False, repr=False)
class Gear(JointSpec):
    """Body2 turns `ratio` times as fast as body1. Meshing teeth have a negative ratio.

    It holds nothing in place, so its anchors are always (0, 0).
    """

    ratio: float
    _has_anchors: ClassVar[bool] = False

    def __init__(self, ratio: float) -> None:
        ratio = check.number("ratio", ratio, -_LARGEST_RATIO, _LARGEST_RATIO)
        self._define((0, 0), (0, 0), ratio=ratio)

    def __repr__(self) -> str:
        return f"Gear(ratio={self.ratio})"


@dataclass(frozen=True, init=False, repr=False)
class Friction(JointSpec):
    """Resists all relative motion with up to `max_force` newtons and `max_torque` N·m.

    It is the floor of a top-down game. It acts at the centre of mass of the lighter body, wherever
    that is, so its anchors are always (0, 0).
    """

    max_force: float
    max_torque: float
    _has_anchors: ClassVar[bool] = False

    def __init__(self, max_force: float, max_torque: float = 0) -> None:
        force, torque = check.amount("max_force", max_force), check.amount("max_torque", max_torque)
        self._define((0, 0), (0, 0), max_force=force, max_torque=torque)

    def __repr__(self) -> str:
        return f"Friction(max_force={self.max_force}, max_torque={self.max_torque})"


@dataclass(frozen=True, init=False)
class Grab(JointSpec):
    """Softly pulls the anchors together with at most `max_force` newtons, as a cursor drags.

    It is a critically damped spring of `frequency` Hz, whatever the masses.
    """

    max_force: float
    frequency: float

    def __init__(
        self,
        max_force: float,
        anchor1: VecLike = (0, 0),
        anchor2: VecLike = (0, 0),
        frequency: float = 5,
    ) -> None:
        self._define(
            anchor1,
            anchor2,
            max_force=check.amount("max_force", max_force),
            frequency=check.number("frequency", frequency, 1e-6, _HIGHEST_FREQUENCY),
        )


@dataclass(frozen=True, init=False)
class Pulley(JointSpec):
    """A rope from the first anchor over `ground1` and `ground2` to the second anchor.

    Those two are points of the world, in metres. With each anchor's distance from its own,
    `length1 + ratio * length2` stays at most what it was when the spec was given. So body2 feels
    `ratio` times the rope's tension, as in a block and tackle. The rope does not run out: a side
    that is pulled all the way up is left hanging by 1 cm.
    """

    ground1: Vec2d
    ground2: Vec2d
    ratio: float

    def __init__(
        self,
        ground1: VecLike,
        ground2: VecLike,
        anchor1: VecLike = (0, 0),
        anchor2: VecLike = (0, 0),
        ratio: float = 1,
    ) -> None:
        self._define(
            anchor1,
            anchor2,
            ground1=vec2d(check.vector("ground1", ground1)),
            ground2=vec2d(check.vector("ground2", ground2)),
            ratio=check.number("ratio", ratio, 1 / _LARGEST_RATIO, _LARGEST_RATIO),
        )
