"""The edges of a world."""

from dataclasses import dataclass

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import VecLike, vec2d
from ._base.limits import MIN_SIZE


@dataclass(frozen=True, init=False)
class Bounds:
    """A rectangle in metres that holds every moving body's origin.

    A body stops at the edge, or with `wrap` comes back in on the other side. Contacts, sensors,
    joints, characters and projectiles cross that seam. Rays and shape casts go straight on.
    """

    lower: Vec2d
    upper: Vec2d
    wrap: bool

    def __init__(self, lower: VecLike, upper: VecLike, wrap: bool = False) -> None:
        low, high = check.vector("lower", lower), check.vector("upper", upper)
        if min(high.real - low.real, high.imag - low.imag) < MIN_SIZE:
            raise ValueError(f"lower must lie below and left of upper, got {lower} and {upper}")
        vars(self).update(lower=vec2d(low), upper=vec2d(high), wrap=check.flag("wrap", wrap))
