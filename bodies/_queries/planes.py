"""Many rays against many convex shapes at once. A shape is what lies behind all of its planes."""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Vectors
from .._geometry.convex import EPSILON, Convex

_TINY = 1e-200


def planes_of(shape: Convex) -> Vectors:
    """(3, K): a point of each plane, its normal mirrored, and its edge's length and the radius.

    A line gets a plane at each end too, and a ball a square of them.
    """
    if shape.planes is None:
        edges = shape.edges
        if len(edges) == 2:
            (a, along, _), (b, back, _) = edges
            edges = [
                *edges,
                (b + along * EPSILON, along * 1j, 0.0),
                (a + back * EPSILON, back * 1j, 0.0),
            ]
        elif not edges:
            edges = [(shape.points[0], along, 0.0) for along in (1 + 0j, 1j, -1 + 0j, -1j)]
        elif len(edges) == 3:
            edges = [*edges, edges[0]]
        planes = [
            (start, (along * -1j).conjugate(), complex(length, shape.radius))
            for start, along, length in edges
        ]
        shape.planes = np.array(planes).T
    found: Vectors = shape.planes
    return found


def stack(shapes: list[Convex]) -> Vectors:
    """(3, K, N), where a shape with fewer planes repeats some."""
    planes = list(map(planes_of, shapes))
    if (most := max([each.shape[1] for each in planes])) > 4:
        planes = [each.take(range(most), axis=1, mode="wrap") for each in planes]
    return np.array(planes).transpose(1, 2, 0)


def cast(
    planes: Vectors, starts: Vectors, headings: Vectors, rounded: bool
) -> tuple[Floats, Vectors, NDArray[np.bool_]]:
    """Cast N rays, each at its own of (3, K, N) planes, and in the frame of that shape.

    Return the distances, infinite for a miss, and the normals. The third result marks the rays that
    start so near their shape that they must be cast one by one.
    """
    points, mirrored, sizes = planes
    heights, rates = ((starts - points) * mirrored).real, (headings * mirrored).real
    if rounded:
        heights = heights - sizes.imag
    closing = rates < 0
    entries = np.where(closing, heights / -rates, -np.inf)
    exits = np.where(closing, np.inf, (EPSILON - heights) / (rates + _TINY)).min(axis=0)
    distances = entries.max(axis=0)
    within = heights.max(axis=0) <= EPSILON
    distances[(distances > exits) | (exits < 0) | within] = np.inf
    faces = planes[:, entries.argmax(axis=0), np.arange(len(starts))]
    normals = faces[1].conj()
    if rounded:
        _round_corners(faces, starts, headings, distances, normals)
    return distances, normals, within


def _round_corners(
    faces: Vectors, starts: Vectors, headings: Vectors, distances: Floats, normals: Vectors
) -> None:
    """A ray that enters a plane beyond its edge hits the circle at that corner, or nothing."""
    points, mirrored, sizes = faces
    ways = ((starts + headings * distances - points) * mirrored).imag
    nearest = np.minimum(np.maximum(ways, 0), sizes.real)
    beyond = (nearest != ways) & (distances < np.inf) & (sizes.imag > 0)
    corners = ((points + normals * 1j * nearest - starts) / headings)[beyond]
    radii = sizes.imag[beyond]
    halves = np.sqrt(np.maximum(radii**2 - corners.imag**2, 0))
    distances[beyond] = np.where(
        np.abs(corners.imag) <= radii + EPSILON, corners.real - halves, np.inf
    )
    outward = -halves - 1j * corners.imag
    normals[beyond] = outward / np.abs(outward) * headings[beyond]
