"""Cover a grid of cells with rectangles, and keep that up as cells change.

A *cover* is a rectangle's left, bottom, right and top, in cells. Row 0 is at the bottom.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._base.rows import is_in

Covers: TypeAlias = NDArray[np.intp]  # (N, 4)


def runs(cells: NDArray[np.bool_]) -> NDArray[np.intp]:
    """(row, first column, column after the last) of each run of true cells."""
    padded = np.zeros((len(cells), cells.shape[1] + 2), bool)
    padded[:, 1:-1] = cells
    rows, columns = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), cells.shape[1] + 1)
    return np.array([rows[::2], columns[::2], columns[1::2]]).T


def _stacked(covers: Covers) -> Covers:
    """Merge those that lie on each other and are equally wide."""
    covers = covers[np.lexsort((covers[:, 1], covers[:, 2], covers[:, 0]))]
    left, bottom, right, top = covers.T
    breaks = np.ones(len(covers) + 1, bool)
    breaks[1:-1] = (left[1:] != left[:-1]) | (right[1:] != right[:-1]) | (bottom[1:] != top[:-1])
    merged = covers.compress(breaks[:-1], axis=0)
    merged[:, 3] = top[breaks[1:]]
    return merged


def _covers_of_runs(cells: NDArray[np.bool_], bottom: int) -> Covers:
    covers: Covers = runs(cells)[:, (1, 0, 2, 0)] + (0, bottom, 0, bottom + 1)
    return covers


def rectangles(cells: NDArray[np.bool_], bottom: int = 0) -> Covers:
    """Cover the true cells: whole runs, stacked where equal. Their first row is at `bottom`."""
    return _stacked(_covers_of_runs(cells, bottom))


def fewest_rectangles(cells: NDArray[np.bool_]) -> int:
    """A quick lower bound for `rectangles`: one begins at each outer corner of one kind."""
    corners = cells.copy()
    corners[1:] &= ~cells[:-1]
    corners[:, 1:] &= ~cells[:, :-1]
    return int(np.count_nonzero(corners))


def recover(
    covers: Covers, band: NDArray[np.bool_], bottom: int
) -> tuple[NDArray[np.intp], Covers]:
    """The places of the `rectangles` that go, and those that come, when a band of rows is new."""
    top = bottom + len(band)
    places = np.flatnonzero((covers[:, 1] <= top) & (covers[:, 3] >= bottom))
    old = covers[places]
    below, above = old[old[:, 1] < bottom], old[old[:, 3] > top]
    below[:, 3], above[:, 1] = bottom, top
    new = _stacked(np.concatenate([below, _covers_of_runs(band, bottom), above]))
    width, height = band.shape[1] + 1, int(old[:, 3].max(initial=top)) + 1
    digits = np.cumprod([1, width, height, width])  # that make one number of each cover
    old_keys, new_keys = old @ digits, new @ digits
    return places[~is_in(old_keys, new_keys)], new[~is_in(new_keys, old_keys)]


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
