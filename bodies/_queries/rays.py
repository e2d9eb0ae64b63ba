"""Cast many rays at once. The results are those of `Search.first`, to within rounding."""

import itertools
from collections import deque
from operator import attrgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _scalar
from .._base.checks import Floats, Rows, Vectors
from .._geometry.convex import Box
from .._geometry.pairs import least_of_each
from .._model.part import Part, part
from .._model.records import BodyRecord, Piece
from .._munk import table
from .._munk.broadphase import Broadphase
from .planes import cast, stack
from .search import MISS, Accept, Found, Line, Search, cast_at

_FEW = 48  # pieces, up to which every ray is compared with all
_STRETCHES = (4, 16, 64, 256, np.inf)  # metres: a ray pays only for about the way to its hit
_BATCH = 1 << 15  # pairs of a ray and a piece in memory at once
_age, _radius = attrgetter("collider.id"), attrgetter("local.radius")
_collider = attrgetter("collider")
Spared: TypeAlias = list[BodyRecord | None] | None  # a body for each ray to leave out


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
    spared: Rows | None  # the row of the body that each leaves out, or -1


def _cast_pairs(
    lines: _Lines, rays: Rows, pieces: list[Piece], numbers: Rows, finds: Finds
) -> None:
    """Cast each of `rays` at the piece of its number, and keep the nearest hits so far.

    Of two pieces that tie, the earlier wins.
    """
    owners = np.array([piece.row for piece in pieces])
    if lines.spared is not None:
        kept = owners[numbers] != lines.spared[rays]
        rays, numbers = rays[kept], numbers[kept]
    planes, rounded = stack([piece.local for piece in pieces]), any(map(_radius, pieces))
    for first in range(0, len(rays), _BATCH):
        ray, number = rays[first : first + _BATCH], numbers[first : first + _BATCH]
        starts, headings, lengths = lines.starts[ray], lines.headings[ray], lines.lengths[ray]
        back = table.turn[owners].conj()[number]
        local = (starts - table.origin[owners][number]) * back
        distances, normals, near = cast(planes.take(number, 2), local, headings * back, rounded)
        normals *= back.conj()
        for i in np.flatnonzero(near).tolist():
            line = starts.item(i), headings.item(i), lengths.item(i)
            if find := cast_at(pieces[number.item(i)], None, *line):
                distances[i], normals[i] = find.distance, find.normal
        order = np.flatnonzero((distances < finds.distances[ray]) & (distances <= lengths))
        best = order[least_of_each(ray[order], distances[order], number[order])]
        finds.distances[ray[best]], finds.normals[ray[best]] = distances[best], normals[best]
        chosen = map(pieces.__getitem__, number[best].tolist())
        deque(map(finds.pieces.__setitem__, ray[best].tolist(), chosen), 0)


def _sparing(body: BodyRecord | None, accept: Accept) -> Accept:
    return accept if body is None else lambda other: other.body is not body and accept(other)


@part
class Rays(Part):
    """Finds the pieces near the rays, and casts at those."""

    index: Broadphase[Piece]
    search: Search

    def cast_each(self, lines: list[Line], accept: Accept, spared: Spared = None) -> list[Found]:
        """One by one. `accept` is asked only about what a ray does hit, and may edit the world."""
        filters = [_sparing(body, accept) for body in spared or [None] * len(lines)]
        pairs = zip(lines, filters, strict=True)
        finds = (self.search.first(None, *line, own) for line, own in pairs)
        return [(find.distance, find.normal, find.piece) if find else MISS for find in finds]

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
        if not local or len(near := self.index.in_box(box)) > _FEW:
            return self.cast_each(lines, accept)
        colliders = set(map(_collider, near))
        if len(colliders) != 1 or not accept(*colliders):
            near = sorted((piece for piece in near if accept(piece.collider)), key=_age)
        return _scalar.cast_rays(lines, near, self.space.ground)

    def _is_local(self, box: Box) -> bool:
        """Whether one search of a box around all the rays is sure to be cheap."""
        size = max(box[2] - box[0], box[3] - box[1])
        return size <= _STRETCHES[1] * self.space.unit or len(self.space.proxies) <= _FEW

    def cast(
        self, starts: Vectors, headings: Vectors, lengths: Floats, accept: Accept, spared: Spared
    ) -> Finds:
        """In NumPy, for one ray or more."""
        rows = np.array([body.row if body else -1 for body in spared]) if spared else None
        count, lines = len(starts), _Lines(starts, headings, lengths, rows)
        finds = Finds(np.full(count, np.inf), np.zeros(count, complex), [None] * count)
        spots = np.concatenate([starts, starts + headings * lengths])
        box = spots.real.min(), spots.imag.min(), spots.real.max(), spots.imag.max()
        near = self.index.in_box(box) if self._is_local(box) else None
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
        (starts, headings, lengths, _), done = lines, 0.0
        rays = np.arange(len(starts))
        for stretch in _STRETCHES:
            begins, reach = starts[rays] + headings[rays] * done, stretch * self.space.unit
            ways = np.minimum(lengths[rays], reach) - done
            owners, near = self.index.along_each(begins, headings[rays], ways)
            number_of = dict.fromkeys(near, -1)
            if pieces := sorted((piece for piece in number_of if accept(piece.collider)), key=_age):
                number_of |= zip(pieces, itertools.count())
                numbers = np.fromiter(map(number_of.__getitem__, near), np.intp, len(near))
                _cast_pairs(lines, rays[owners[numbers >= 0]], pieces, numbers[numbers >= 0], finds)
            done = reach
            if not len(rays := rays[np.minimum(finds.distances[rays], lengths[rays]) > done]):
                return
