"""The bodies of a space that are awake, and what stages ask about them again and again."""

import math

import numpy as np

from .._base import limits
from .._base.checks import Rows
from . import table


class Awake:
    """The rows of the bodies that are awake. It is replaced when they or their flags change."""

    __slots__ = (
        "_subsets",
        "count",
        "few",
        "few_strides",
        "flags",
        "key",
        "plain",
        "rows",
        "spin_radii",
        "strides",
        "striding",
    )

    def __init__(self, key: bytes) -> None:
        self.key = key
        self.rows = np.sort(table.rows_at(np.frombuffer(key, np.intp))[1:])  # less the hook body
        self.few: list[int] | None = self.rows.tolist() if len(self.rows) <= limits.FEW else None
        self.count = len(self.rows) + 1
        flags = table.flags[self.rows]
        self.flags = int(np.bitwise_or.reduce(flags))
        self.plain = self.rows[flags & (table.DYNAMIC | table.FORCED) == table.DYNAMIC]
        self.striding = self.rows[table.stride[self.rows] < math.inf]
        self.strides = table.stride[self.striding]
        self.spin_radii = table.spin_radius[self.striding]
        columns = (self.striding, self.spin_radii, self.strides) if self.few else ()
        self.few_strides = list(zip(*(column.tolist() for column in columns), strict=True))
        self._subsets: dict[int, Rows] = {}

    def having(self, flags: int) -> Rows:
        if flags not in self._subsets:
            self._subsets[flags] = self.rows[table.flags[self.rows] & flags != 0]
        return self._subsets[flags]
