"""A world's colliders as arrays of rounded boxes and triangles, in their bodies' frames."""

from cmath import rect
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows, Vectors
from .._model.records import ColliderRecord
from ..shapes import Ball, Cuboid, Shape
from ._paint import FLAT, OUTLINED, SPOKED

_BOX = np.dtype(
    [("center", complex), ("axis", complex), ("half", complex), ("radius", float), ("style", int)]
)


_cuts: WeakKeyDictionary[Shape, tuple[NDArray[Any], Vectors]] = WeakKeyDictionary()


def _cut(shape: Shape) -> tuple[NDArray[Any], Vectors]:
    """A shape's boxes, and the corners of its triangles. They are kept while the shape lasts."""
    if (found := _cuts.get(shape)) is None:
        found = _cuts[shape] = _cut_anew(shape)
    return found


def _cut_anew(shape: Shape) -> tuple[NDArray[Any], Vectors]:
    parts, nothing = shape._parts, np.empty(0, complex)
    if isinstance(shape, Ball):
        return np.array([(0, 1, 0, shape.radius, SPOKED)], _BOX), nothing
    if isinstance(shape, Cuboid):
        half = complex(shape.hx, shape.hy)
        return np.array([(0, 1, half, shape.radius, OUTLINED)], _BOX), nothing
    radius = parts[0].radius if parts else 0
    starts, ends = shape._outline
    if len(parts) == 1 and len(parts[0].points) < 3:
        starts, ends = starts[:1], ends[:1]
    edges, halves = np.empty(len(starts), _BOX), (ends - starts) / 2
    edges["center"], edges["axis"] = starts + halves, np.exp(1j * np.angle(halves))
    edges["half"] = abs(halves)
    edges["radius"] = radius
    edges["style"] = OUTLINED if radius else FLAT
    fans = [
        corner
        for part in parts
        for i in range(2, len(part.points))
        for corner in (part.points[0], part.points[i - 1], part.points[i])
    ]
    return edges, np.array(fans, complex)


class Mesh(NamedTuple):
    """The boxes and triangles of all colliders, each in the frame of its body."""

    colliders: list[ColliderRecord]
    rows: Rows  # of each collider's body in the table
    boxes: NDArray[Any]
    box_owners: Rows  # by their number in `colliders`
    corners: Vectors
    corner_owners: Rows


def build(everyone: list[ColliderRecord]) -> Mesh:
    colliders = [collider for collider in everyone if collider.is_active and collider.pieces]
    colliders.sort(key=lambda collider: collider.sensor)  # translucent ones go on top
    sharers: dict[int, list[int]] = {}
    for number, collider in enumerate(colliders):
        sharers.setdefault(id(collider.shape), []).append(number)
    boxes, corners = [np.empty(0, _BOX)], [np.empty(0, complex)]
    box_owners, corner_owners = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
    for numbers in sharers.values():
        own_boxes, own_corners = _cut(colliders[numbers[0]].shape)
        boxes.append(np.tile(own_boxes, len(numbers)))
        corners.append(np.tile(own_corners, len(numbers)))
        box_owners.append(np.repeat(numbers, len(own_boxes)))
        corner_owners.append(np.repeat(numbers, len(own_corners)))
    offsets = np.array([collider.translation for collider in colliders], complex)
    turns = np.array([rect(1, collider.rotation) for collider in colliders], complex)
    owners, fans = np.concatenate(box_owners), np.concatenate(corner_owners)
    order = np.argsort(owners, kind="stable")
    placed, owners = np.concatenate(boxes)[order], owners[order]
    placed["center"] = offsets[owners] + turns[owners] * placed["center"]
    placed["axis"] *= turns[owners]
    rows = np.array([collider.row for collider in colliders], np.intp)
    points = offsets[fans] + turns[fans] * np.concatenate(corners)
    return Mesh(colliders, rows, placed, owners, points, fans)
