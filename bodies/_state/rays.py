"""Cast many rays at once. The results are those of `Search.first`, to within rounding."""

import itertools
from collections import deque
from operator import attrgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._geometry import slabs
from .._geometry.convex import Box
from .._munk import table
from .._munk.broadphase import Index
from .._munk.space import Space
from .records import Piece
from .search import Accept, Search, cast_at

Line: TypeAlias = tuple[complex, complex, float]  # a start, a unit heading and a length
Found: TypeAlias = tuple[float, complex, Piece | None]  # a distance, a normal and what was met

_MISS: Found = np.inf, 0j, None
_FEW = 48  # pieces, up to which every ray is compared with all
_STRETCHES = (4, 16, 64, 256, np.inf)  # metres: a ray pays only for about the way to its hit
_BATCH = 1 << 15  # pairs of a ray and a piece in memory at once
_age, _radius = attrgetter("collider.id"), attrgetter("local.radius")
_collider = attrgetter("collider")


class Finds(NamedTuple):
    """What each ray met."""

    distances: Floats  # infinite for a miss
    normals: Vectors
    pieces: list[Piece | None]


class _Lines(NamedTuple):
    """Rays as arrays."""

    starts: Vectors
    headings: Vectors
    lengths: Floats


def _cast_pairs(
    lines: _Lines, rays: Rows, pieces: list[Piece], numbers: Rows, finds: Finds
) -> None:
    """Cast each of `rays` at the piece of its number, and keep the nearest hits so far.

    Of two pieces that tie, the earlier wins.
    """
    owners = np.array([piece.row for piece in pieces])
    planes, rounded = slabs.stack([piece.local for piece in pieces]), any(map(_radius, pieces))
    for first in range(0, len(rays), _BATCH):
        ray, number = rays[first : first + _BATCH], numbers[first : first + _BATCH]
        starts, headings, lengths = lines.starts[ray], lines.headings[ray], lines.lengths[ray]
        back = table.turn[owners].conj()[number]
        local = (starts - table.origin[owners][number]) * back
        distances, normals, near = slabs.cast(
            planes.take(number, 2), local, headings * back, rounded
        )
        normals *= back.conj()
        for i in np.flatnonzero(near).tolist():
            line = starts.item(i), headings.item(i), lengths.item(i)
            if find := cast_at(pieces[number.item(i)], None, *line):
                distances[i], normals[i] = find.distance, find.normal
        order = np.flatnonzero((distances < finds.distances[ray]) & (distances <= lengths))
        order = order[np.lexsort((number[order], distances[order], ray[order]))]
        best = order[np.diff(ray[order], prepend=-1) != 0]
        finds.distances[ray[best]], finds.normals[ray[best]] = distances[best], normals[best]
        chosen = map(pieces.__getitem__, number[best].tolist())
        deque(map(finds.pieces.__setitem__, ray[best].tolist(), chosen), 0)


class Rays:
    """Finds the pieces near the rays, and casts at those."""

    def __init__(self, space: Space[Piece], index: Index[Piece], search: Search) -> None:
        self._search = search
        self._space = space
        self._index = index

    def cast_each(self, lines: list[Line], accept: Accept) -> list[Found]:
        """One by one. `accept` is asked only about what a ray does hit, and may edit the world."""
        finds = (self._search.first(None, *line, accept) for line in lines)
        return [(find.distance, find.normal, find.piece) if find else _MISS for find in finds]

    def cast_few(self, lines: list[Line], accept: Accept) -> list[Found]:
        """In loops. Sharp edges are crossed directly, which is quicker than a general cast."""
        xs: list[float] = []
        ys: list[float] = []
        origin = None
        for start, way, length in lines:
            if start is not origin:  # those of a fan share one
                origin = start
                xs.append(start.real)
                ys.append(start.imag)
            end = start + way * length
            xs.append(end.real)
            ys.append(end.imag)
        xs.sort()
        ys.sort()
        local = lines and self._is_local(box := (xs[0], ys[0], xs[-1], ys[-1]))
        if not local or len(near := self._index.in_box(box)) > _FEW:
            return self.cast_each(lines, accept)
        colliders = set(map(_collider, near))
        if len(colliders) != 1 or not accept(*colliders):
            near = sorted((piece for piece in near if accept(piece.collider)), key=_age)
        targets, ground = [], self._space.ground
        for piece in near:
            shape = piece.local if piece.row == ground else piece.placed()
            center, radius = shape.circle
            targets.append((center.real, center.imag, radius * radius, (shape, piece)))
        results = []
        for start, way, length in lines:
            best, back, dx, dy = _MISS, way.conjugate(), way.real, way.imag
            level = (start * back).imag
            for x, y, square, target in targets:
                aside = y * dx - x * dy - level
                if aside * aside <= square:
                    shape, piece = target
                    x, y = x - start.real, y - start.imag
                    if x * x + y * y > square and not shape.radius:
                        hit = shape.crossing(start, back)
                    else:
                        find = cast_at(piece, None, start, way, length)
                        hit = find and (find.distance, find.normal)
                    if hit and hit[0] < best[0] and hit[0] <= length:
                        best = hit[0], hit[1], piece
            results.append(best)
        return results

    def _is_local(self, box: Box) -> bool:
        """Whether one search of a box around all the rays is sure to be cheap."""
        size = max(box[2] - box[0], box[3] - box[1])
        return size <= _STRETCHES[1] * self._space.unit or len(self._space.proxies) <= _FEW

    def cast(self, starts: Vectors, headings: Vectors, lengths: Floats, accept: Accept) -> Finds:
        """In NumPy, for one ray or more."""
        count, lines = len(starts), _Lines(starts, headings, lengths)
        finds = Finds(np.full(count, np.inf), np.zeros(count, complex), [None] * count)
        spots = np.concatenate([starts, starts + headings * lengths])
        box = spots.real.min(), spots.imag.min(), spots.real.max(), spots.imag.max()
        near = self._index.in_box(box) if self._is_local(box) else None
        if near is None or len(near) > _FEW or count * len(near) > _FEW * _BATCH:
            self._cast_far(lines, accept, finds)
        elif pieces := sorted((piece for piece in near if accept(piece.collider)), key=_age):
            centers, radii = np.array([piece.placed().circle for piece in pieces]).T
            offsets = np.abs(((centers - starts[:, None]) * headings.conj()[:, None]).imag)
            rays, numbers = np.nonzero(offsets <= radii.real)
            _cast_pairs(lines, rays, pieces, numbers, finds)
        return finds

    def _cast_far(self, lines: _Lines, accept: Accept, finds: Finds) -> None:
        """Search along each ray, stretch by stretch."""
        (starts, headings, lengths), done = lines, 0.0
        rays = np.arange(len(starts))
        for stretch in _STRETCHES:
            begins, reach = starts[rays] + headings[rays] * done, stretch * self._space.unit
            ways = np.minimum(lengths[rays], reach) - done
            owners, near = self._index.along_each(begins, headings[rays], ways)
            number_of = dict.fromkeys(near, -1)
            if pieces := sorted((piece for piece in number_of if accept(piece.collider)), key=_age):
                number_of |= zip(pieces, itertools.count())
                numbers = np.fromiter(map(number_of.__getitem__, near), np.intp, len(near))
                _cast_pairs(lines, rays[owners[numbers >= 0]], pieces, numbers[numbers >= 0], finds)
            done = reach
            if not len(rays := rays[np.minimum(finds.distances[rays], lengths[rays]) > done]):
                return
