"""Remove a constraint from a body that has thousands, without a search of them all.

The engine keeps a body's constraints in a singly linked list. For a hub we note who comes before
whom, and so can bring any one to the front, where the engine finds it at once.
"""

from collections import Counter

from . import table
from .constraints import body1, next1, next2
from .fields import Field, ids_of

_HUB = 64  # constraints, up to which the engine's own search is quicker


class Hubs:
    """Those of one space. Constraints are given by their addresses."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()
        self._before: dict[int, dict[int, int]] = {}  # by row, from its first removal on

    def start_over(self) -> None:
        """The engine has listed all constraints anew."""
        self._before.clear()

    def before_adding(self, constraint: int, rows: tuple[int, int]) -> None:
        for row in rows:
            self._counts[row] += 1
            if row in self._before:
                self._before[row][table.constraints.item(row)] = constraint

    def before_removing(self, constraint: int, rows: tuple[int, int]) -> None:
        for row in rows:
            self._counts[row] -= 1
            if self._counts[row] > _HUB:
                self._bring_to_front(constraint, row)
            else:
                self._before.pop(row, None)

    def _bring_to_front(self, constraint: int, row: int) -> None:
        first = table.constraints.item(row)
        if (before := self._before.get(row)) is None:
            before = self._before[row] = {}
            each = first
            while each:
                following = _next(each, row)
                before[following], each = each, following
        following, previous = _next(constraint, row), before.pop(constraint, 0)
        before[following] = previous
        if constraint != first:
            _link(previous, row).set(ids_of(previous), following)
            _link(constraint, row).set(ids_of(constraint), first)
            table.constraints[row] = constraint


def _link(constraint: int, row: int) -> Field:
    is_first = body1.get(ids_of(constraint)) == table.addresses(row)
    link: Field = next1 if is_first else next2
    return link


def _next(constraint: int, row: int) -> int:
    return int(_link(constraint, row).get(ids_of(constraint)))
