"""Options that are one value for all bodies, or one for each."""

from collections.abc import Callable, Mapping, Sequence, Sized
from typing import Any

import numpy as np

_PAIRS = {"translation", "linvel", "one_way", "surface_velocity"}


def spread(
    options: Mapping[str, Any], count: int, check_row: Callable[[dict[str, Any]], dict[str, Any]]
) -> list[dict[str, Any]]:
    """Check options that are one value or one for each body, and return each body's own."""
    shared: dict[str, Any] = {}
    columns: dict[str, Any] = {}
    for name, value in options.items():
        if isinstance(value, np.ndarray) and name != "user_data":
            value = value.tolist()
        if name == "user_data":
            many = isinstance(value, list | range | np.ndarray) and np.iterable(value)
            many = many and len(value) == count
        else:
            many = isinstance(value, Sequence) and not isinstance(value, str | bytes)
            if many and name in _PAIRS and len(value):
                many = isinstance(value[0], Sized) or value[0] is None
            if many and len(value) != count:
                raise ValueError(
                    f"{name} must be one value or one for each of {count} bodies, got {len(value)}"
                )
        (columns if many else shared)[name] = value
    shared, rows = check_row(shared), []
    for row in range(count):
        try:
            own = columns and check_row({name: column[row] for name, column in columns.items()})
        except (TypeError, ValueError) as error:
            raise type(error)(f"row {row}: {error}") from None
        rows.append(shared | own)
    return rows
