"""Clip many convex polygons at once, by Sutherland and Hodgman's method, and measure them."""

from typing import Any, NamedTuple

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .convex import Convex
from .mass import area_of
from .polygons import area, grown


class Outline(NamedTuple):
    """A polygon with the area and the centroid of a convex shape, whose curves it stands for."""

    center: complex
    corners: Vectors  # from the centre
    radius: float


def outline_of(shape: Convex) -> Outline:
    if shape.outline is None:
        size, center, _ = area_of(shape)
        ring = grown(shape.points, shape.radius)
        corners = (np.array(ring) - center) * ((size / area(ring)) ** 0.5 if shape.radius else 1)
        shape.outline = Outline(center, corners, float(np.abs(corners).max()))
    found: Outline = shape.outline
    return found


class Polygons(NamedTuple):
    """The corners of all in one array, each with its polygon's number and the next one's place."""

    corners: Vectors
    owners: Rows
    following: Rows


def places_of_next(owners: Rows) -> Rows:
    breaks = np.ones(len(owners) + 1, bool)
    np.not_equal(owners[1:], owners[:-1], breaks[1:-1])
    firsts, following = breaks.nonzero()[0], np.arange(1, len(owners) + 1)
    following[firsts[1:] - 1] = firsts[:-1]
    return following


def clipped(polygons: Polygons, mirrored_normals: Vectors, offsets: Floats) -> Polygons:
    """The part of each in which normal · point + offset <= 0."""
    corners, owners, following = polygons
    heights = (corners * mirrored_normals.take(owners)).real + offsets.take(owners)
    next_heights = heights.take(following)
    points, kept = np.empty((len(owners), 2), complex), np.empty((len(owners), 2), bool)
    points[:, 0], kept[:, 0] = corners, (is_inside := heights <= 0)
    kept[:, 1] = is_inside != (next_heights <= 0)
    shares = heights / (heights - next_heights)  # which means something where the edge crosses
    points[:, 1] = corners + (corners.take(following) - corners) * shares
    places = kept.ravel().nonzero()[0]
    owners = owners.take(places >> 1)
    return Polygons(points.take(places), owners, places_of_next(owners))


def moments(polygons: Polygons, count: int) -> tuple[Floats, Vectors, Floats]:
    """About the origin: ∫ dA, ∫ p dA and ∫ |p|² dA, each summed over the triangles of the edges."""
    starts, owners, following = polygons
    ends = starts.take(following)
    products, sums = starts.conj() * ends, starts + ends
    doubled, x, y = products.imag, sums.real, sums.imag

    def total(values: Floats) -> Floats:
        return np.bincount(owners, values, count)  # type: ignore[return-value]

    first: Any = (total(doubled * x) + 1j * total(doubled * y)) * (1 / 6)
    return total(doubled) / 2, first, total(doubled * (x * x + y * y - products.real)) / 12
