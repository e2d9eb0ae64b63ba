"""One row of the table or many, so that an edit is written once for a body and for a group.

Values are plain numbers beside one row, and arrays beside many. Arithmetic, comparisons and
assignment to a column work on both. These helpers cover the rest, and keep one row free of NumPy's
overhead.
"""

import cmath
from collections.abc import Callable, Iterable
from operator import attrgetter, getitem
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.ma  # or the first `np.unique` would import it, and stall a frame for 20 ms
from numpy.typing import NDArray

from .checks import Rows

Selection: TypeAlias = int | Rows
Values: TypeAlias = Any  # a number for each row of a selection

_MOST_BATCHES = 16  # that a `RowSet` keeps apart


class Arithmetic(NamedTuple):
    """What differs between numbers and arrays, for code that runs too often to ask each time."""

    get: Callable[[Any, Any], Values]  # a column's values in some rows
    reader: Callable[[Any], Callable[[Any], Values]]  # the same for a field of the engine
    min: Callable[[Any, Any], Values]
    max: Callable[[Any, Any], Values]
    largest: Callable[[Any], float]
    any: Callable[[Any], bool]
    add_at: Callable[[Any, Any, Any], None]
    exp: Callable[[Any], Values]


def _add_at(column: NDArray[Any], row: int, value: complex) -> None:
    column[row] = column.item(row) + value


ONE = Arithmetic(
    np.ndarray.item,
    attrgetter("item"),
    lambda a, b: b if b < a else a,  # a third of the time of `min`, before Python 3.13
    lambda a, b: b if b > a else a,
    float,
    bool,
    _add_at,
    cmath.exp,
)
MANY = Arithmetic(
    getitem,
    attrgetter("get"),
    np.minimum,
    np.maximum,
    lambda values: values.item(values.argmax()),  # a quarter of the time of `max`
    lambda truths: bool(np.count_nonzero(truths)),
    np.add.at,
    np.exp,
)


def read(column: NDArray[Any], rows: Selection) -> Values:
    return column.item(rows) if type(rows) is int else column[rows]


def listed(rows: Selection) -> list[int]:
    return [rows] if isinstance(rows, int) else rows.tolist()


def where(chosen: Values, rows: Selection, *values: Values) -> tuple[Any, ...] | None:
    """The chosen rows and their values, or None if there are none."""
    if type(rows) is int:
        return (rows, *values) if chosen else None
    count = np.count_nonzero(chosen)
    if not count:
        return None
    if count == len(chosen):
        return rows, *values
    return tuple(v[chosen] if isinstance(v, np.ndarray) else v for v in (rows, *values))


def is_in(values: Rows, chosen: Rows) -> NDArray[np.bool_]:
    """`np.isin`, in a fifth of its time for small arrays."""
    if not len(ranked := np.sort(chosen, axis=None)):
        return np.zeros(values.shape, bool)
    found: NDArray[np.bool_] = ranked.take(ranked.searchsorted(values), mode="clip") == values
    return found


def saturated(values: Values) -> Values:
    """Finite values: infinity becomes the largest float, and NaN zero."""
    finite = np.isfinite(values).all() if type(values) is np.ndarray else cmath.isfinite(values)
    return values if finite else np.nan_to_num(values)


class RowSet(dict[int, None]):
    """Rows that were marked singly or in batches. A batch costs no Python for each row.

    Its first row is a key like any single one, so that the test for emptiness runs in C.
    """

    __slots__ = ("_batches",)

    def __init__(self) -> None:
        self._batches: list[Rows] = []

    def has(self, row: int) -> bool:
        return row in self._merged()

    def add(self, rows: Selection) -> None:
        if isinstance(rows, int):
            self[rows] = None
        elif len(rows):
            self[rows.item(0)] = None
            self._batches.append(rows)
            if len(self._batches) > _MOST_BATCHES:
                self._merged()

    def discard(self, row: int) -> None:
        self._merged().pop(row, None)

    def clear(self) -> None:
        self._batches.clear()
        super().clear()

    def array(self) -> Rows:
        """Every row, some perhaps twice."""
        singles = np.fromiter(self, np.intp)
        return np.concatenate([singles, *self._batches]) if self._batches else singles

    def selections(self, few: int) -> Iterable[Selection]:
        """Its rows singly if they are so few, or else all at once."""
        return self if len(self) <= few and not self._batches else [self.array()]

    def _merged(self) -> dict[int, None]:
        if self._batches:
            self.update(dict.fromkeys(self.array().tolist()))
            self._batches.clear()
        return self
