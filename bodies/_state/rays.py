"""Cast many rays at once. The results are those of `Search.first`, to within rounding."""

from collections import deque
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._engine import table
from .._engine.index import Index
from .._engine.space import Space
from .._geometry import slabs
from .._geometry.convex import Box
from .records import Piece
from .search import Accept, Search, cast_at

Line: TypeAlias = tuple[complex, complex, float]  # a start, a unit heading and a length

_MISS: tuple[float, complex, Piece | None] = np.inf, 0j, None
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
    """Finds the pieces near the rays, and casts at those."""

    def __init__(self, space: Space[Piece], index: Index[Piece], search: Search) -> None:
        self._search = search
        self._space = space
        self._index = index

    def cast_few(
        self, lines: list[Line], accept: Accept
    ) -> list[tuple[float, complex, Piece | None]]:
        """In loops. Sharp edges are crossed directly, which is quicker than a general cast."""
        spots = [spot for start, way, length in lines for spot in (start, start + way * length)]
        xs, ys = [spot.real for spot in spots], [spot.imag for spot in spots]
        box = min(xs), min(ys), max(xs), max(ys)
        near = self._index.in_box(box) if self._is_local(box) else None
        if near is None or len(near) > 2 * _FEW:
            finds = (self._search.first(None, *line, accept) for line in lines)
            return [(f.distance, f.normal, f.piece) if f else _MISS for f in finds]
        targets = [(p, *p.placed().circle) for p in sorted(near, key=_age) if accept(p.collider)]
        results = []
        for start, way, length in lines:
            best, back = _MISS, way.conjugate()
            for piece, center, radius in targets:
                if -radius <= (local := (center - start) * back).imag <= radius:
                    if abs(local) > radius and not (shape := piece.placed()).radius:
                        hit = shape.crossing(start, back)
                    else:
                        find = cast_at(piece, None, start, way, length)
                        hit = find and (find.distance, find.normal)
                    if hit and hit[0] < best[0] and hit[0] <= length:
                        best = *hit, piece
            results.append(best)
        return results

    def _is_local(self, box: Box) -> bool:
        """Whether one search of a box around all the rays is sure to be cheap."""
        size = max(box[2] - box[0], box[3] - box[1])
        return size <= _STRETCHES[1] * self._space.unit or len(self._space.proxies) <= _FEW

    def cast(self, starts: Vectors, headings: Vectors, lengths: Floats, accept: Accept) -> Finds:
        """In NumPy."""
        count = len(starts)
        finds = Finds(np.full(count, np.inf), np.zeros(count, complex), [None] * count)
        ends = np.concatenate([starts, starts + headings * lengths]).view(float).reshape(-1, 2)
        if not count:
            return finds
        (left, bottom), (right, top) = ends.min(axis=0).tolist(), ends.max(axis=0).tolist()
        if self._is_local(box := (left, bottom, right, top)):
            if not (pieces := [p for p in self._index.in_box(box) if accept(p.collider)]):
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
