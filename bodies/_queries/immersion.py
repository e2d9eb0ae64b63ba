"""Find how much of each body's pieces lies in each piece of fluid, in arrays."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._geometry import clipping
from .._geometry.clipping import Polygons, outline_of
from .._model.records import BodyRecord, Piece
from .._munk import table

_NOWHERE = -1e100  # the offset of a plane that cuts nothing off


class Pools:
    """The convex pieces of all fluids, each with its lap. In its planes, n · p + offset <= 0."""

    def __init__(self, pieces: list[tuple[Piece, complex]]) -> None:
        self.colliders = [piece.collider for piece, _ in pieces]
        self.rows: Rows = np.array([piece.row for piece, _ in pieces], np.intp)
        self._laps = np.array([lap for _, lap in pieces], complex)
        outlines = [outline_of(piece.local) for piece, _ in pieces]
        shape = max([len(each.corners) for each in outlines], default=3), len(pieces)
        self._corners, self._normals = np.zeros(shape, complex), np.ones(shape, complex)
        self._is_plane = np.zeros(shape, bool)
        for number, (center, corners, _) in enumerate(outlines):
            edges, own = np.roll(corners, -1) - corners, (slice(len(corners)), number)
            self._corners[:, number] = np.resize(center + corners, shape[0])
            self._normals[own], self._is_plane[own] = np.exp(1j * np.angle(edges * -1j)), edges != 0
        self.place()

    def place(self) -> None:
        """Follow their bodies."""
        turns = table.turn[self.rows]
        corners = table.origin[self.rows] + self._laps + turns * self._corners
        self.mirrored_normals: Vectors = (turns * self._normals).conj()
        self.offsets = np.where(self._is_plane, -(corners * self.mirrored_normals).real, _NOWHERE)
        x, y = corners.real, corners.imag
        self.boxes: Floats = np.array([x.min(0), y.min(0), x.max(0), y.max(0)]).T.copy()


class Immersed(NamedTuple):
    """The area of each dip, and its first and second moments about its body's centre of mass."""

    areas: Floats
    firsts: Vectors
    seconds: Floats


class Dips:
    """Pairs of a solid piece and a pool that it may lie in, from pairs of a body and a pool."""

    def __init__(self, pools: Pools, near: Iterable[tuple[BodyRecord, int]]) -> None:
        found = [
            (piece, pool)
            for body, pool in near
            for collider in body.colliders
            if not collider.sensor and collider.meets(pools.colliders[pool])
            for piece in collider.pieces
        ]
        self.pools, self.pieces = pools, [piece for piece, _ in found]
        self.pool_of: Rows = np.array([pool for _, pool in found], np.intp)
        self.rows: Rows = np.array([piece.row for piece in self.pieces], np.intp)
        self.bodies, self.body_of = np.unique(self.rows, return_inverse=True)
        if not found:
            return
        outlines = [outline_of(piece.local) for piece in self.pieces]
        centers, corners, radii = zip(*outlines, strict=True)
        self.radii = np.array(radii)
        self._centers = np.array(centers, complex)
        self._is_ball = np.array([len(piece.local.points) == 1 for piece in self.pieces])
        owners = np.arange(len(found)).repeat(list(map(len, corners)))
        self._outlines = Polygons(np.concatenate(corners), owners, clipping.places_of_next(owners))

    def immersed(self, down: complex) -> Immersed:
        """A ball's outline keeps a corner pointing `down`, or its turning would rock it."""
        rows, count, pools = self.rows, len(self.rows), self.pools
        turns = table.turn[rows]
        arms = (self._centers - table.cog[rows]) * turns
        corners, owners, following = self._outlines
        corners = corners * np.where(self._is_ball, down, turns).take(owners)
        polygons = Polygons(corners, owners, following)
        normals = pools.mirrored_normals.take(self.pool_of, axis=1)
        heights = (normals * (table.center[rows] + arms)).real
        heights += pools.offsets.take(self.pool_of, axis=1)
        columns, least = np.arange(count), -self.radii
        while True:  # by the plane that cuts each most deeply, until none cuts any
            planes = heights.argmax(axis=0) * count + columns
            if not np.count_nonzero((deepest := heights.take(planes)) > least):
                break
            polygons = clipping.clipped(polygons, normals.take(planes), deepest)
            heights.put(planes, _NOWHERE)
            if np.count_nonzero(is_dry := deepest > self.radii):
                heights[:, is_dry] = _NOWHERE
        areas, firsts, seconds = clipping.moments(polygons, count)
        shifted = firsts + areas * arms
        return Immersed(areas, shifted, seconds + ((firsts + shifted) * arms.conj()).real)

    def depths(self, points: Vectors, down: complex) -> Floats:
        """How far a point of each would have to rise to leave its pool."""
        normals = self.pools.mirrored_normals.take(self.pool_of, axis=1)
        below = -(normals * points).real - self.pools.offsets.take(self.pool_of, axis=1)
        rises = -(normals * down).real
        depths: Floats = np.where(rises > 0, below / rises, np.inf).min(axis=0)
        return depths
