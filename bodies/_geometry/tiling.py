"""Cover a grid of cells with rectangles, and keep that up as single cells change."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Cover: TypeAlias = tuple[int, int, int, int]  # left, bottom, right and top, in cells


def runs(cells: NDArray[np.bool_]) -> NDArray[np.intp]:
    """(row, first column, column after the last) of each run of true cells."""
    rows, columns = np.nonzero(np.diff(cells, axis=1, prepend=False, append=False))
    return np.column_stack([rows[::2], columns[::2], columns[1::2]])


def rectangles(cells: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Cover the true cells with (left, bottom, right, top): whole runs, stacked where equal."""
    found = runs(cells)
    found = found[np.lexsort(found.T[[0, 2, 1]])]
    continues = (np.diff(found, axis=0, prepend=-2) == (1, 0, 0)).all(axis=1)
    first, last = found[~continues], found[~np.roll(continues, -1)]
    return np.column_stack([first[:, 1], first[:, 0], first[:, 2], last[:, 0] + 1])


def fewest_rectangles(cells: NDArray[np.bool_]) -> int:
    """A quick lower bound for `rectangles`: one begins at each outer corner of one kind."""
    corners = cells.copy()
    corners[1:] &= ~cells[:-1]
    corners[:, 1:] &= ~cells[:, :-1]
    return int(np.count_nonzero(corners))


def _runs_near(line: bytes, column: int) -> set[tuple[int, int]]:
    """The runs that hold a cell or one beside it."""
    solid = (i for i in range(max(column - 1, 0), min(column + 2, len(line))) if line[i])
    return {(line.rfind(0, 0, i) + 1, line.find(0, i) % (len(line) + 1)) for i in solid}


def _stacks(lines: tuple[bytes, ...], row: int, run: tuple[int, int]) -> Iterator[Cover]:
    """The rectangles of one run, in a row and in those beside it. Row 0 is on top."""
    (left, right), height = run, len(lines)
    start = max(left - 1, 0)
    pattern = (b"\0" * (left > 0) + b"\1" * (right - left) + b"\0")[: len(lines[0]) - start]

    def has_it(row: int) -> bool:
        return 0 <= row < height and lines[row].startswith(pattern, start)

    top, bottom = row, row + 1
    while has_it(top - 1):
        top -= 1
    while has_it(bottom):
        bottom += 1
    for first, end in [(top, bottom)] if has_it(row) else [(top, row), (row + 1, bottom)]:
        if first < end:
            yield left, height - end, right, height - first


def recover(
    old: tuple[bytes, ...], new: tuple[bytes, ...], row: int, column: int
) -> tuple[list[Cover], list[Cover]]:
    """The `rectangles` that go and those that come, when one cell changes."""
    changed = sorted(_runs_near(old[row], column) ^ _runs_near(new[row], column))
    gone = [cover for run in changed for cover in _stacks(old, row, run)]
    return gone, [cover for run in changed for cover in _stacks(new, row, run)]


def edges(cells: NDArray[np.bool_]) -> NDArray[np.complex128]:
    """(2, N) starts and ends, in cells, with the solid on the left. Row 0 is at the bottom."""
    padded = np.pad(cells, 1)
    below, above = padded[:-1, 1:-1], padded[1:, 1:-1]
    west, east = padded[1:-1, :-1].T, padded[1:-1, 1:].T
    found = []
    for mask, upright, way in (
        (above & ~below, False, 1),
        (below & ~above, False, -1),
        (west & ~east, True, 1),
        (east & ~west, True, -1),
    ):
        level, *ends = runs(mask).T
        found.append([level + 1j * end if upright else end + 1j * level for end in ends[::way]])
    return np.concatenate(found, axis=1)
