"""Sweep many pairs at once, in arrays. What that cannot settle is left to `courses`.

Two pieces do not meet while a plane stays between them. Seen from the second, each corner of the
first goes from p0 to p1, and strays from that line by at most an eighth of its acceleration. So
along any direction n their gap is never less than

    min(n · p0, n · p1) - max(n · q) - both radii - acceleration / 8

over the corners p of the first and q of the second. That rules most pairs out. The others advance
toward their time of impact as in `_geometry/impact.py`, if the second is a wall that stands still.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows, Vectors
from .._base.rows import MANY, is_in
from .._model.records import Piece
from .._munk import table
from .._munk.space import Space
from .candidates import Candidates, Pair
from .depths import depths_of, stopping_depth
from .moves import moves_of

_MOST_CORNERS = 8  # a piece with more is taken for the circle around it, and is only ruled out
_FEW_LEFT = 3  # pairs, which are quicker to follow one by one
_ADVANCES = 8
_TINY = 1e-150
_RECORD = np.dtype(
    [
        ("row", np.intp),
        ("size", np.intp),
        ("kept", np.intp),  # of its corners
        ("thickness", float),
        ("radius", float),
        ("corners", complex, _MOST_CORNERS + 1),
    ]
)


class Settled(NamedTuple):
    """What the arrays made of a crowd's pairs."""

    stopped: Rows  # the bodies that stop at a wall, and meet nothing else
    times: Floats  # of their stops
    doubtful: list[Pair]


def settle(candidates: Candidates, space: Space[Piece], dt: float) -> Settled:
    pairs = candidates.pairs
    pieces = _Pieces(pairs, dt)
    (a, b), rows = np.arange(2 * len(pairs)).reshape(2, -1), pieces.rows
    flags, is_jointed = table.flags[rows], table.constraints[rows] != 0
    has_ccd, is_dynamic = flags & table.CCD != 0, flags & table.DYNAMIC != 0
    is_crowded = _among(rows, candidates.crowded) & has_ccd
    may_sink = np.where(has_ccd, is_jointed | is_crowded, table.is_held(rows))
    depths = depths_of(MANY, pieces.thickness, has_ccd, may_sink, space.unit)

    # Sensors and two lone CCD balls must not even graze each other.
    is_exact = pieces.is_ball & has_ccd & ~is_crowded
    may_graze = pieces.is_solid[a] & pieces.is_solid[b] & ~(is_exact[a] & is_exact[b])
    floors = -np.minimum(depths.allowed[a], np.where(has_ccd, depths.allowed, np.inf)[b])
    floors *= may_graze
    before, after = pieces.gaps(a, b)
    left = (~(np.minimum(before, after).max(axis=0) > floors)).nonzero()[0]
    if len(left) > _FEW_LEFT and not pieces.is_ball[a[left]].all():
        left = left[~(np.minimum(*pieces.gaps(b[left], a[left])).max(axis=0) > floors[left])]
    if len(left) <= _FEW_LEFT:
        return Settled(rows[:0], floors[:0], [pairs[place] for place in left.tolist()])

    a, b = a[left], b[left]
    is_alone = pieces.is_plain & ~is_jointed & ~_among(rows, candidates.in_company)
    stands = pieces.is_plain & ~is_dynamic & (pieces.motions == 0) & (pieces.spins == 0)
    times = np.full(len(left), np.nan)
    if len(simple := (is_alone[a] & stands[b]).nonzero()[0]) > _FEW_LEFT:
        inside = stopping_depth(MANY, depths.skin, pieces.is_ball, has_ccd, space.slop)[a[simple]]
        before, after = before[:, left[simple]], after[:, left[simple]]
        # The least gap is concave in time, so it stays above the line between its ends.
        safe = np.where((before > 0) & (after < before), (before + inside) / (before - after), 0)
        times[simple] = pieces.times_of_impact(
            a[simple], b[simple], inside, safe.max(axis=0).clip(0, 1)
        )

    # A body is followed one pair at a time if any of its pairs is in doubt.
    owners, earliest = rows[a].tolist(), dict[int, float]()
    in_doubt = set(rows[a[np.isnan(times)]].tolist())
    doubtful = []
    for place, row, time in zip(left.tolist(), owners, times.tolist(), strict=True):
        if row in in_doubt:
            doubtful.append(pairs[place])
        elif time < earliest.get(row, 1):
            earliest[row] = time
    return Settled(np.fromiter(earliest, np.intp), np.fromiter(earliest.values(), float), doubtful)


def _among(rows: Rows, chosen: set[int]) -> NDArray[np.bool_]:
    return is_in(rows, np.fromiter(chosen, np.intp)) if chosen else np.zeros(len(rows), bool)


def _pack(piece: Piece) -> bytes:
    """What never changes of a piece, as a `_RECORD`. Its last corner is repeated."""
    shape = piece.local
    corners, radius = shape.points, shape.radius
    if len(corners) > _MOST_CORNERS:
        corners, radius = [shape.circle[0]], shape.circle[1]
    padded = corners + corners[-1:] * (_MOST_CORNERS + 1 - len(corners))
    values = piece.row, len(shape.points), len(corners), piece.thickness, radius, padded
    piece.packed = np.array(values, _RECORD).tobytes()
    return piece.packed


class _Pieces:
    """Those of some pairs: the firsts, and then the seconds."""

    def __init__(self, pairs: list[Pair], dt: float) -> None:
        pieces = [piece for piece, _ in pairs] + [other for _, other in pairs]
        records = np.frombuffer(b"".join([each.packed or _pack(each) for each in pieces]), _RECORD)
        self.rows, self.thickness = records["row"].copy(), records["thickness"]
        self.is_ball = records["size"] == 1
        self.is_solid, self.is_plain = np.ones(len(pieces), bool), records["size"] <= _MOST_CORNERS
        for place in [place for place, each in enumerate(pieces) if each.surface.special]:
            collider = pieces[place].collider
            self.is_solid[place] = not collider.sensor
            self.is_plain[place] &= not (collider.sensor or collider.one_way)

        self._radii, size = records["radius"], int(MANY.largest(records["kept"])) + 1
        self._corners = records["corners"].T[:size] - table.cog[self.rows]
        self._edges = np.concatenate([self._corners[1:], self._corners[:1]]) - self._corners
        self.motions, self.spins = moves_of(self.rows, dt)
        self._centers = table.center[self.rows]
        self._starts = self._ends = table.turn[self.rows]
        if np.count_nonzero(self.spins):
            self._reaches = np.abs(self._corners).max(axis=0)
            self.spins *= self._reaches > 0  # a ball's own moves nothing
            self._ends = self._starts * table.turns(self.spins)

    def gaps(self, a: Rows, b: Rows) -> tuple[Floats, Floats]:
        """Before the move and after it, less the straying, along each of several directions.

        Those are the second's normals, and the lines between the two.
        """
        own, theirs, edges = self._corners[:-1, a], self._corners[:, b], self._edges[:, b]
        starts, ends, spins = self._starts, self._ends, self.spins
        offset, motion = self._centers[a] - self._centers[b], self.motions[a] - self.motions[b]
        before = (offset + own * starts[a]) / starts[b]
        after = (offset + motion + own * ends[a]) / ends[b]
        middle = (before + after).sum(axis=0) / (2 * len(own))
        normals = np.where(edges == 0, middle - theirs + _TINY, edges * -1j)
        backs = (normals / np.abs(normals)).conj()[:, None]
        levels = (theirs * backs).real.max(axis=1) + (self._radii[a] + self._radii[b])
        if np.count_nonzero(spins):
            swerve = np.abs(spins[b]) * (np.abs(offset) + np.abs(motion)) + 2 * np.abs(motion)
            acceleration = swerve * np.abs(spins[b]) + (spins[a] - spins[b]) ** 2 * self._reaches[a]
            levels += acceleration / 8
        return (before * backs).real.min(axis=1) - levels, (after * backs).real.min(axis=1) - levels

    def times_of_impact(self, a: Rows, b: Rows, depths: Floats, times: Floats) -> Floats:
        """When each first is this deep in a second that stands still, or 1 if it never is.

        The search starts from safe `times`. It gives NaN where the two touch already, or where it
        takes too long.
        """
        found, places = np.full(len(a), np.nan), np.arange(len(a))
        for _ in range(_ADVANCES):
            arms, gaps, normals = self._separation(a[places], b[places], times)
            has_arrived = gaps <= -depths[places] / 2
            found[places[has_arrived]] = np.where(times > 0, times, np.nan)[has_arrived]
            going = (~has_arrived & ((times > 0) | (gaps > 0))).nonzero()[0]
            if len(going) <= _FEW_LEFT:
                break
            places, room = places[going], (gaps + depths[places])[going]
            times = times[going] + self._safe_times(a[places], arms[:, going], normals[going], room)
            found[places[times >= 1]] = 1
            places, times = places[times < 1], times[times < 1]
            if len(places) <= _FEW_LEFT:
                break
        return found

    def _separation(self, a: Rows, b: Rows, times: Floats) -> tuple[Vectors, Floats, Vectors]:
        """The first's corners from its centre, the gap and the normal, at these times.

        The normal is that of a face, or the line between the two nearest corners.
        """
        turns, columns = self._starts[a] * table.turns(self.spins[a] * times), np.arange(len(a))
        arms, wall_turns = self._corners[:-1, a] * turns, self._starts[b]
        offset = self._centers[b] - self._centers[a] - self.motions[a] * times
        theirs = self._corners[:-1, b] * wall_turns + offset
        lines = (arms[:, None] - theirs).reshape(-1, len(a))
        nearest = lines[np.abs(lines).argmin(axis=0), columns] + _TINY
        faces = self._edges[:, b] * (wall_turns * -1j), self._edges[:, a] * (turns * 1j)
        normals = np.concatenate(faces)
        normals = np.where(normals == 0, nearest, normals)
        normals /= np.abs(normals)
        backs = normals.conj()[:, None]
        gaps = (arms * backs).real.min(axis=1) - (theirs * backs).real.max(axis=1)
        best = gaps.argmax(axis=0)
        return arms, gaps[best, columns] - self._radii[a] - self._radii[b], normals[best, columns]

    def _safe_times(self, a: Rows, arms: Vectors, normals: Vectors, room: Floats) -> Floats:
        """For how long each is sure to sink by less than its room.

        A corner has a height h along the normal, a speed v and an acceleration of at most a, so it
        is safe until the first root of h + v t - a t² / 2.
        """
        backs, spins = normals.conj(), self.spins[a]
        heights = (arms * backs).real
        heights += room - heights.min(axis=0)
        rising = ((self.motions[a] + 1j * spins * arms) * backs).real
        falling = np.sqrt(rising * rising + 2 * spins**2 * np.abs(arms) * heights) - rising
        times: Floats = (2 * heights / np.maximum(falling, _TINY)).min(axis=0)
        return times
