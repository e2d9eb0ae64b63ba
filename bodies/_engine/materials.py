"""How the friction and restitution of two shapes combine, and when the engine can do it alone.

The engine multiplies the two numbers that it is given. Roots give the geometric mean, which is
also what most other rules give for equal materials.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from .._base.checks import RULES

_MULTIPLY, _GEOMETRIC = RULES.index("multiply"), RULES.index("geometric_mean")
MIXERS: tuple[Callable[[float, float], float], ...] = (
    lambda a, b: (a + b) / 2,
    min,
    lambda a, b: a * b,
    max,
    lambda a, b: math.sqrt(a * b),
)


class Coefficient(NamedTuple):
    """What must be known of a friction or a restitution to tell who can combine it."""

    rule: int
    value: float | None  # None stands for any

    @classmethod
    def of(cls, rule: int, value: float) -> "Coefficient":
        return cls(rule, None if rule == _GEOMETRIC else value)


def factor(rule: int, value: float) -> float:
    """The number that the engine is given."""
    return value if rule == _MULTIPLY else math.sqrt(value)


def product_is_right(a: Coefficient, b: Coefficient) -> bool:
    rules = {a.rule, b.rule}
    if rules == {_MULTIPLY} or (_GEOMETRIC in rules and _MULTIPLY not in rules):
        return True
    if a.value is None or b.value is None:
        return False
    wanted = MIXERS[max(rules)](a.value, b.value)
    return math.isclose(factor(a.rule, a.value) * factor(b.rule, b.value), wanted, rel_tol=1e-14)
