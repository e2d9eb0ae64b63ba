"""Argument checks. Each returns a clean value or raises an error that names the argument.

Inside the package a vector is a `complex`: it adds, scales and rotates at C speed, in Python and
in NumPy alike. `vector` and `vectors` convert on the way in, `vec2d` and `xy` on the way out.
"""

import difflib
import math
import numbers
import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from sys import float_info
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray
from pymunk import Vec2d

from .limits import (
    MAX_ANGLE,
    MAX_COORDINATE,
    MAX_FACTOR,
    MAX_MASS,
    MAX_SPEED,
    MIN_FACTOR,
    MIN_MASS,
    MIN_SIZE,
)

T = TypeVar("T")
VecLike: TypeAlias = Sequence[float] | NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Vectors: TypeAlias = NDArray[np.complex128]
Rows: TypeAlias = NDArray[np.intp]
Check: TypeAlias = Callable[[str, Any], Any]
CombineRule: TypeAlias = Literal["average", "min", "multiply", "max", "geometric_mean"]

RULES: tuple[CombineRule, ...] = get_args(CombineRule)  # of a pair's two, the later wins
ALL_BITS = 0xFFFFFFFF
HUGE = float_info.max


def show(value: object) -> str:
    """A short repr for a message, whatever the size of the value."""
    if isinstance(value, int) and value.bit_length() > 1024:
        return f"an integer of {value.bit_length()} bits"
    return _short.repr(value)


_short = reprlib.Repr()
_short.maxother = _short.maxstring = 80


def number(name: str, value: Any, low: float = -HUGE, high: float = HUGE) -> float:
    """A float from `low` to `high`; by default, any finite one."""
    if type(value) is not float:
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if type(value) is not int and not isinstance(value, numbers.Real):
            raise TypeError(f"{name} must be a number, got {show(value)}")
        try:
            value = float(value)
        except OverflowError:
            raise ValueError(f"{name} must fit in a float, got {show(value)}") from None
    if not low <= value <= high:
        if high < HUGE:
            wanted = f"a finite number from {low:g} to {high:g}"
        else:
            wanted = "a finite number" if high == HUGE else "a number"
            wanted += f", {low:g} or more" if low > -HUGE else ""
        raise ValueError(f"{name} must be {wanted}, got {value!r}")
    result: float = value
    return result


def zero_or(name: str, value: Any, low: float, high: float) -> float:
    """Zero, or a number large enough to divide by."""
    result = number(name, value, 0, high)
    if 0 < result < low:
        raise ValueError(f"{name} must be 0 or at least {low:g}, got {result!r}")
    return result


def integer(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an integer, got {show(value)}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be an integer from {low} to {high}, got {show(value)}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if value is True or value is False:
        return value
    if isinstance(value, np.bool_ | int | np.integer) and value in (0, 1):
        return bool(value)
    raise TypeError(f"{name} must be True or False, got {show(value)}")


def rule(name: str, value: Any) -> CombineRule:
    if isinstance(value, str) and value in RULES:
        return RULES[RULES.index(value)]
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be one of {', '.join(map(repr, RULES))}, got {show(value)}")


def bits(name: str, value: Any) -> int:
    """32 bits. Negative numbers count as two's complement, so that `~1` works."""
    return integer(name, value, -ALL_BITS - 1, ALL_BITS) & ALL_BITS


def vector(name: str, value: Any, limit: float = MAX_COORDINATE) -> complex:
    try:
        if type(value) is not tuple and isinstance(value, _NOT_PAIRS):
            raise TypeError
        if len(value) != 2:
            raise ValueError(f"{name} must be a pair of numbers (x, y), got {show(value)}")
        x, y = value[0], value[1]
        if not (isinstance(x, _PLAIN) and isinstance(y, _PLAIN)):
            x, y = (number(name, part, -math.inf, math.inf) for part in (x, y))
    except (TypeError, LookupError):
        raise TypeError(f"{name} must be a pair of numbers (x, y), got {show(value)}") from None
    if not (-limit <= x <= limit and -limit <= y <= limit):
        within = f" and within ±{limit:g}" if limit < HUGE else ""
        raise ValueError(f"{name} must be finite{within}, got {show(value)}")
    return complex(x, y)


_PLAIN = (float, int)
_NOT_PAIRS = (str, bytes, dict)


def direction(name: str, value: Any) -> complex:
    """A vector of any length but zero, scaled to length 1."""
    result = vector(name, value, HUGE)
    if not result:
        raise ValueError(f"{name} must not be zero, got {show(value)}; give it any length above 0")
    return unit(result)


def unit(result: complex) -> complex:
    if -1e-15 < math.hypot(result.real, result.imag) - 1 < 1e-15:
        return result  # scaling it again could change its last bit, and a snapshot with it
    scale = max(abs(result.real), abs(result.imag))
    result = complex(result.real / scale, result.imag / scale)
    return result / abs(result)


def array(name: str, value: Any, limit: float = HUGE) -> Floats:
    """A new array of finite floats, of any shape."""
    try:
        raw = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length, got {show(value)}") from None
    if raw.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold numbers, got {show(value)}")
    result = raw.astype(np.float64, order="C")
    good = np.abs(result) <= limit
    if np.count_nonzero(good) < good.size:
        within = f" and within ±{limit:g}" if limit < HUGE else ""
        if result.ndim == 0:
            raise ValueError(f"{name} must be finite{within}, got {show(value)}")
        row = int(np.argwhere(~good)[0, 0])
        raise ValueError(f"{name} must be finite{within}, but row {row} is {result[row].tolist()}")
    return result


def scalars(name: str, value: Any, count: int, limit: float = HUGE) -> Floats:
    """`count` numbers, from that many or from one."""
    if type(value) in _PLAIN and abs(value) <= min(limit, HUGE):
        return np.full(count, float(value))
    result = array(name, value, limit)
    if result.shape not in ((), (count,)):
        raise ValueError(f"{name} must have shape ({count},) or be one number, got {result.shape}")
    return result if result.ndim else np.full(count, result)


def vectors(
    name: str, value: Any, count: int | None = None, limit: float = MAX_COORDINATE
) -> Vectors:
    """The rows of an (N, 2) array. Where `count` is given, one pair stands for every row."""
    if count is not None and is_plain_pair(value, limit):
        return np.full(count, complex(*value))
    return as_vectors(name, array(name, value, limit), count)


def is_plain_pair(value: Any, limit: float = MAX_COORDINATE) -> bool:
    """Whether it is a tuple of two Python numbers that `vector` would accept."""
    if type(value) not in (tuple, Vec2d) or len(value) != 2:
        return False
    x, y = value
    return type(x) in _PLAIN and type(y) in _PLAIN and bool(abs(x) <= limit >= abs(y))


def as_vectors(name: str, result: Floats, count: int | None) -> Vectors:
    """`vectors`, of what `array` has checked."""
    if count is not None and result.shape == (2,):
        return np.full(count, complex(*result))
    if result.shape == (0,):
        result = result.reshape(0, 2)
    if result.ndim != 2 or result.shape[1] != 2 or count not in (None, len(result)):
        wanted = "N" if count is None else count
        raise ValueError(f"{name} must have shape ({wanted}, 2), got {result.shape}")
    return result.view(np.complex128)[:, 0]


def instance(name: str, value: Any, kind: type[T], example: str) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {example}, got {show(value)}")
    return value


def callback(name: str, value: T) -> T:
    if value is not None and not callable(value):
        raise TypeError(f"{name} must be a function or None, got {show(value)}")
    return value


def anything(name: str, value: T) -> T:
    return value


def optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def options(
    given: Mapping[str, Any], checks: Mapping[str, Check], hint: str = ""
) -> dict[str, Any]:
    """Check keyword options against a table of checks."""
    for name in given:
        if name not in checks:
            close = difflib.get_close_matches(name, checks, 1, 0.75)
            remedy = f"did you mean {close[0]!r}?" if close else f"use {', '.join(checks)}. {hint}"
            raise TypeError(f"unknown option {name}={show(given[name])}: {remedy}")
    return {name: checks[name](name, value) for name, value in given.items()}


def room(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} are too many: the limit is {limit:,}; use fewer")


size = partial(number, low=MIN_SIZE, high=MAX_COORDINATE)
length = partial(number, low=0, high=MAX_COORDINATE)
amount = partial(number, low=0, high=math.inf)
factor = partial(number, low=0, high=MAX_FACTOR)
signed_factor = partial(number, low=-MAX_FACTOR, high=MAX_FACTOR)
angle = partial(number, low=-MAX_ANGLE, high=MAX_ANGLE)
speed = partial(number, low=-MAX_SPEED, high=MAX_SPEED)
spring = partial(number, low=0, high=MAX_MASS)  # a stiffness or a damping
mass = partial(zero_or, low=MIN_MASS, high=MAX_MASS)
density = partial(zero_or, low=MIN_FACTOR, high=MAX_FACTOR)


def velocity(name: str, value: Any) -> complex:
    return vector(name, value, MAX_SPEED)


def vec2d(value: complex) -> Vec2d:
    return tuple.__new__(Vec2d, (value.real, value.imag))


def xy(values: Vectors) -> Floats:
    """An (N, 2) view of N vectors."""
    return np.ascontiguousarray(values).view(np.float64).reshape(-1, 2)
