"""Cast many rays at once. The results are those of `Search.first`, to within rounding."""

from collections import deque
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._engine import table
from .._engine.index import Index
from .._engine.space import Space
from .._geometry import slabs
from .records import Piece
from .search import Accept, cast_at

_FEW = 24  # pieces, up to which every ray is tried against all
_STRETCHES = (4, 16, 64, 256, np.inf)  # metres: a ray pays only for about the way to its hit
_BATCH = 1 << 15  # pairs of a ray and a piece in memory at once
_age, _radius = attrgetter("collider.id"), attrgetter("local.radius")


class Finds(NamedTuple):
    """What each ray met."""

    distances: Floats  # infinite for a miss
    normals: Vectors
    pieces: list[Piece | None]


class _Targets:
    """Some pieces as arrays, the oldest first, which is who wins a tie."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces = sorted(pieces, key=_age)
        self._rows = np.array([piece.row for piece in pieces])
        self._planes = slabs.stack([piece.local for piece in pieces])[:, :, None]
        self._rounded = any(map(_radius, pieces))

    def cast(
        self, starts: Vectors, headings: Vectors, lengths: Floats, which: Rows | None = None
    ) -> tuple[Floats, Vectors, Rows]:
        """Against all, or each against its row of `which`. Return the numbers of those hit too."""
        rows, planes = self._rows, self._planes
        if which is not None:
            rows, planes = rows[which], planes[:, :, 0, which]
        back = table.turn[rows].conj()
        local = (starts[:, None] - table.origin[rows]) * back
        distances, normals, near = slabs.cast(
            planes, local, headings[:, None] * back, self._rounded
        )
        normals /= back
        for ray, place in np.argwhere(near).tolist() if np.count_nonzero(near) else ():
            piece = self.pieces[place if which is None else which.item(ray, place)]
            if find := cast_at(
                piece, None, starts.item(ray), headings.item(ray), lengths.item(ray)
            ):
                distances[ray, place], normals[ray, place] = find.distance, find.normal
        best = np.arange(len(starts)), distances.argmin(axis=1)
        nearest = distances[best]
        nearest[nearest > lengths] = np.inf
        return nearest, normals[best], best[1] if which is None else which[best]


class Rays:
    """Finds the pieces near the rays, and leaves the casts to NumPy."""

    def __init__(self, space: Space[Piece], index: Index[Piece]) -> None:
        self._space = space
        self._index = index

    def cast(self, starts: Vectors, headings: Vectors, lengths: Floats, accept: Accept) -> Finds:
        count = len(starts)
        finds = Finds(np.full(count, np.inf), np.zeros(count, complex), [None] * count)
        ends = np.concatenate([starts, starts + headings * lengths]).view(float).reshape(-1, 2)
        if not count:
            return finds
        (left, bottom), (right, top) = ends.min(axis=0).tolist(), ends.max(axis=0).tolist()
        small = max(right - left, top - bottom) <= _STRETCHES[2] * self._space.unit
        if small or len(self._space.proxies) <= _FEW:
            near = self._index.in_box((left, bottom, right, top))
            if not (pieces := [piece for piece in near if accept(piece.collider)]):
                return finds
            if len(pieces) <= _FEW and count * len(pieces) <= _BATCH:
                targets = _Targets(pieces)
                distances, normals, numbers = targets.cast(starts, headings, lengths)
                hit = distances < np.inf
                choices = [*targets.pieces, None]
                return Finds(
                    distances,
                    normals * hit,
                    [choices[i] for i in np.where(hit, numbers, -1).tolist()],
                )
        rays, done = np.arange(count), 0.0
        for stretch in _STRETCHES:
            reach = np.minimum(lengths[rays], stretch * self._space.unit)
            begins = starts[rays] + headings[rays] * done
            owners, pieces = self._index.along_each(begins, headings[rays], reach - done)
            self._cast_pairs(rays[owners], pieces, (starts, headings, lengths), accept, finds)
            done = stretch * self._space.unit
            if not len(rays := rays[np.minimum(finds.distances[rays], lengths[rays]) > done]):
                break
        return finds

    def _cast_pairs(
        self,
        rays: Rows,
        pieces: list[Piece],
        lines: tuple[Any, ...],
        accept: Accept,
        finds: Finds,
    ) -> None:
        """Cast each of `rays` at its piece, and keep the hits that are nearer than any so far."""
        wanted = [piece for piece in dict.fromkeys(pieces) if accept(piece.collider)]
        if not wanted:
            return
        targets = _Targets(wanted)
        number_of = dict.fromkeys(pieces, -1) | {piece: i for i, piece in enumerate(targets.pieces)}
        numbers = np.fromiter(map(number_of.__getitem__, pieces), np.intp, len(pieces))
        rays, numbers = rays[numbers >= 0], numbers[numbers >= 0]
        parts = []
        for first in range(0, len(rays), _BATCH):
            starts, headings, lengths = (line[rays[first : first + _BATCH]] for line in lines)
            parts.append(
                targets.cast(starts, headings, lengths, numbers[first : first + _BATCH, None])
            )
        distances, normals, _ = map(np.concatenate, zip(*parts, strict=True))
        order = np.flatnonzero(distances < finds.distances[rays])
        order = order[np.lexsort((numbers[order], distances[order], rays[order]))]
        best = order[np.diff(rays[order], prepend=-1) != 0]
        finds.distances[rays[best]], finds.normals[rays[best]] = distances[best], normals[best]
        chosen = map(targets.pieces.__getitem__, numbers[best].tolist())
        deque(map(finds.pieces.__setitem__, rays[best].tolist(), chosen), 0)
