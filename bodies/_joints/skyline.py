"""Solve K x = r for symmetric matrices that are mostly zero far from their diagonals.

They are factored as K = L Lᵀ in square tiles, and only up to the last tile of each row that is not
zero. So the cost of a long, narrow structure grows with its length. A tile is also small enough
that LAPACK and BLAS start no threads, whose number would change the last bits.

K is singular where rows are redundant. With a diagonal of ones and a small δ, the solution is

    x = (K + δ)⁻¹ K (K + δ)⁻¹ r

which is K⁻¹ r in every direction that moves anything, and has no part in those that only stress it.
"""

import math

import numpy as np

from .._base.checks import Floats, Rows

TILE = 48  # rows at the most
_DELTA = 1e-9  # a mode this much softer than a single row counts as redundant
_MOST_WORK = 210  # products of two tiles: as for a full matrix of 8 by 8 tiles
ALWAYS_FITS = 8 * TILE  # rows


class TooWideError(Exception):
    """Too many rows are coupled to others far from them."""


class Factors:
    """Of a stack of `count` matrices of up to `size` rows, with ones on their diagonals."""

    def __init__(
        self, count: int, size: int, where: tuple[Rows, Rows, Rows], values: Floats
    ) -> None:
        """Entries off the diagonal are sums of `values`, each at a matrix, a row and a column."""
        self._tiles = tiles = -(-size // TILE)
        self._side = side = -(-size // tiles)
        tile_rows, rows = divmod(where[1], side)
        tile_columns, columns = divmod(where[2], side)
        last = np.arange(tiles)
        if tiles > 1:
            np.maximum.at(last, tile_rows, tile_columns)
        self._ends: list[int] = (np.maximum.accumulate(last) + 1).tolist()
        if sum((end - k - 1) ** 2 for k, end in enumerate(self._ends)) > _MOST_WORK:
            raise TooWideError
        places = (((where[0] * tiles + tile_rows) * tiles + tile_columns) * side + rows) * side
        shape = count, tiles, tiles, side, side
        entries = np.bincount(places + columns, values, math.prod(shape))
        self._factor(entries.astype(float, copy=False).reshape(shape))

    def _factor(self, matrix: Floats) -> None:
        """Keep the inverse of each of L's tiles on the diagonal, and the tiles of Lᵀ beside it."""
        diagonal = np.eye(self._side) * (1 + _DELTA)
        self._inverses: list[Floats] = []
        self._beside: list[Floats] = []
        for k, end in enumerate(self._ends):
            inverse = np.linalg.inv(np.linalg.cholesky(matrix[:, k, k] + diagonal))
            beside = inverse[:, None] @ matrix[:, k, k + 1 : end]
            if end > k + 1:
                matrix[:, k + 1 : end, k + 1 : end] -= (
                    beside.swapaxes(2, 3)[:, :, None] @ beside[:, None]
                )
            self._inverses.append(inverse)
            self._beside.append(beside)

    def solve(self, matrices: Rows, rows: Rows, values: Floats) -> Floats:
        """For a right side with these values at these places. The others are 0."""
        right = np.zeros((len(self._inverses[0]), self._tiles * self._side))
        right[matrices, rows] = values
        once = self._divide(right.reshape(-1, self._tiles, self._side, 1))
        solution: Floats = (once - _DELTA * self._divide(once.copy())).reshape(right.shape)
        return solution[matrices, rows]

    def _divide(self, x: Floats) -> Floats:
        """(K + δ)⁻¹ x, in place."""
        steps = list(enumerate(zip(self._ends, self._inverses, self._beside, strict=True)))
        for k, (end, inverse, beside) in steps:
            x[:, k] = inverse @ x[:, k]
            if end > k + 1:
                x[:, k + 1 : end] -= beside.swapaxes(2, 3) @ x[:, k, None]
        for k, (end, inverse, beside) in reversed(steps):
            if end > k + 1:
                x[:, k] -= (beside @ x[:, k + 1 : end]).sum(axis=1)
            x[:, k] = inverse.swapaxes(1, 2) @ x[:, k]
        return x
