"""Where convex pieces meet: which of their faces and corners lie open, and which are hidden.

`flush` is the gap or the step below which two pieces make one surface.
"""

from cmath import phase
from math import pi, tau
from typing import TypeAlias

from .convex import Convex, dot, separation

Edge: TypeAlias = tuple[complex, complex, float]  # as in `Convex.edges`
Arc: TypeAlias = tuple[float, float]  # of directions: the first angle, and the width

_ROUNDING, _SHORT = 1e-9, 2e-3  # radians; an arc ends so far short of a face that is not open
# In flushes: a face is tested this far from its ends and in front of it, and is covered this near.
_INSET, _AHEAD, _COVERED = 3, 2, 1.25


def _may_cross(shape: Convex, start: complex, end: complex, margin: float) -> bool:
    """Whether a line enters a shape whose sides are moved out by a margin."""
    low, high, margin = 0.0, 1.0, margin + shape.radius
    for corner, along, _ in shape.edges:
        first = -((start - corner) / along).imag - margin
        last = -((end - corner) / along).imag - margin
        if first > 0 and last > 0:
            return False
        if first > 0:
            low = max(low, first / (first - last))
        elif last > 0:
            high = min(high, first / (first - last))
    return low <= high


def _is_hidden(edge: Edge, neighbours: list[Convex], flush: float) -> bool:
    """Whether a neighbour has the same edge the other way round, or one that holds it."""
    start, along, length = edge
    for other in neighbours:
        for corner, way, span in other.edges:
            if abs(way + along) * length < flush:
                first = (start - corner) / way
                if abs(first.imag) < flush and length - flush < first.real < span + flush:
                    return len(other.points) > 2
    return False


def _is_open(shape: Convex, edge: Edge, neighbours: list[Convex], flush: float) -> bool:
    start, along, length = edge
    start += along * -1j * (shape.radius + _AHEAD * flush)
    inset = min(_INSET * flush, length / 2)
    ends = start + along * inset, start + along * (length - inset)
    return not any(_may_cross(each, *ends, _COVERED * flush) for each in neighbours)


def _turn_until(offset: complex, along: complex, sign: int) -> float:
    """The turn of an edge's normal at which a point at this offset from its end comes level."""
    angle = sign * phase(offset / (along * sign))
    return pi if angle < _ROUNDING - pi else angle  # one that lies back along the edge never does


def _free_turn(
    shape: Convex, corner: complex, along: complex, sign: int, near: list[Convex], flush: float
) -> float:
    """How far an edge's normal can turn about one end before a neighbour there rises above it."""
    most = pi
    for other in near:
        if other.distance(corner)[0] <= shape.radius + flush:
            if other.radius or shape.radius:
                return 0.0
            for point in other.points:
                if abs(point - corner) > flush:
                    most = min(most, _turn_until(point - corner, along, sign))
    return max(most, 0.0)


def open_arcs(shape: Convex, neighbours: list[Convex], flush: float) -> tuple[list[Arc], bool]:
    """The directions of the normals that can only belong to its open faces and corners.

    The arc with the longest faces comes first. Also say whether all other faces are wholly hidden.
    """
    edges, found = shape.edges, []
    hidden = [_is_hidden(edge, neighbours, flush) for edge in edges]
    are_open = [
        not h and _is_open(shape, e, neighbours, flush) for h, e in zip(hidden, edges, strict=True)
    ]
    for i, (start, along, length) in enumerate(edges):
        if are_open[i]:
            turns = []
            for sign, corner in ((-1, start), (1, start + along * length)):
                j = (i + sign) % len(edges)
                to_next = abs(phase(edges[j][1] / along)) - (0 if are_open[j] else _SHORT)
                free = _free_turn(shape, corner, along, sign, neighbours, flush)
                turns.append(max(min(to_next, free), 0.0))
            found.append([length, phase(along * -1j) - turns[0], sum(turns)])
    are_hidden = not shape.radius and sum(hidden) + sum(are_open) == len(edges)
    merged: list[list[float]] = []
    for arc in found:
        if not (merged and _extend(merged[-1], arc)):
            merged.append(arc)
    if len(merged) > 1 and _extend(merged[-1], merged[0]):
        del merged[0]
    return [(first, width) for _, first, width in sorted(merged, reverse=True)], are_hidden


def open_arcs_of_line(line: Convex, near: list[Convex], flush: float) -> tuple[list[Arc], bool]:
    """Its two sides, each with the bends at its ends. Also say whether no other normal is open.

    That is known only if all that touches it is a like line that begins at one of its ends.
    """
    far_ends: dict[complex, list[complex]] = {end: [] for end in line.points}
    for other in near:
        shared = [point for point in other.points if point in far_ends]
        if len(shared) == 1 and len(other.points) == 2 and other.radius == line.radius:
            far_ends[shared[0]] += [point for point in other.points if point not in far_ends]
        elif separation(line, other)[0] <= flush:
            return sides_of_line(line), False
    arcs = []
    for end, (start, along, _) in zip(line.points, line.edges, strict=True):
        back, onward = (
            max(min([_turn_until(p - corner, along, sign) for p in far_ends[corner]] + [pi / 2]), 0)
            for sign, corner in ((-1, start), (1, end))
        )
        arcs.append((phase(along * -1j) - back, back + onward))
    return arcs, not any(_is_sharp(line, end, others) for end, others in far_ends.items())


def _is_sharp(line: Convex, end: complex, far_ends: list[complex]) -> bool:
    """Whether it bends there by over a right angle, so that the bend is open past its tip."""
    back = sum(line.points) - 2 * end
    return any(dot(point - end, back) > 0 for point in far_ends)


def sides_of_line(line: Convex) -> list[Arc]:
    return [(phase(along * -1j), 0.0) for _, along, _ in line.edges]


def _extend(arc: list[float], following: list[float]) -> bool:
    """Add an arc that begins within another. Each is a length of faces, an angle and a width."""
    offset = (following[1] - arc[1] + _ROUNDING) % tau
    if offset > arc[2] + 2 * _ROUNDING:
        return False
    arc[0], arc[2] = arc[0] + following[0], max(arc[2], offset + following[2])
    return True


def _is_open_at(shape: Convex, edge: Edge, way: float, near: list[Convex], flush: float) -> bool:
    start, along, length = edge
    inset = min(_INSET * flush, length / 2)
    way = min(max(way, inset), length - inset)
    spot = start + along * complex(way, -shape.radius - _AHEAD * flush)
    return all(each.distance(spot)[0] > _COVERED * flush for each in near if each is not shape)


def open_face(
    shape: Convex,
    guest: Convex,
    point: complex,
    neighbours: list[Convex],
    flush: float,
    shallow: float,
    deepest: float,
) -> Edge | None:
    """Of the open faces that end at a seam near a point, the one that a guest is least deep in."""
    best, least = None, deepest
    for edge in shape.edges:
        start, along, length = edge
        face = along * -1j
        depth = dot(start, face) + shape.radius + guest.support(-face)
        if depth >= least:
            continue
        way = min(max(dot(point - start, along), 0), length)
        nearest = start + face * shape.radius + along * way
        if (
            abs(nearest - point) < shallow + max(depth, 0)
            and min([each.distance(nearest)[0] for each in neighbours]) <= flush
            and _is_open_at(shape, edge, way, neighbours, flush)
        ):
            best, least = edge, depth
    return best


def on_face(
    shape: Convex, guest: Convex, edge: Edge, neighbours: list[Convex], flush: float
) -> tuple[complex, complex, complex] | None:
    """The places and normal of a guest's deepest point, if that lies over this face.

    In a notch, the face counts as going on within its neighbour. A corner that has sunk in there
    lies over neither face.
    """
    start, along, length = edge
    face = along * -1j
    for corner in guest.feature(-face):
        way = dot(corner - start, along)
        spot = start + along * way + face * shape.radius
        if (
            -flush <= way <= length + flush
            or any(each.distance(spot + face * flush)[0] <= 0 for each in neighbours)
            or _is_behind_a_bend(shape, corner, edge, neighbours, flush)
        ):
            return spot, corner - face * guest.radius, face
    return None


def _is_behind_a_bend(
    line: Convex, corner: complex, edge: Edge, neighbours: list[Convex], flush: float
) -> bool:
    """Whether a corner has passed through a line's end, where no neighbour is any nearer."""
    if len(line.points) != 2 or dot(corner - edge[0], edge[1] * -1j) > line.radius:
        return False
    least = line.distance(corner)[0] - flush / 1000
    return all(each.distance(corner)[0] >= least for each in neighbours)


def way_out(pieces: list[Convex], point: complex, flush: float) -> tuple[float, complex] | None:
    """The distance and the direction from a point within some pieces to their nearest open face."""
    candidates = []
    for shape in pieces:
        for edge in shape.edges:
            start, along, length = edge
            local = (point - start) / along
            if local.imag > 0:  # behind the face
                way = min(max(local.real, 0), length)
                offset = (way - local) * along
                candidates.append((abs(offset) + shape.radius, offset, shape, edge, way))
    candidates.sort(key=lambda each: (each[0], each[1].real, each[1].imag))
    for distance, offset, shape, edge, way in candidates:
        if _is_open_at(shape, edge, way, pieces, flush):
            return distance, offset / abs(offset)
    return None
