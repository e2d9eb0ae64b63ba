"""The direction in which bodies pass through a one-way collider."""

from cmath import rect

from .._geometry.convex import dot
from .._munk import table
from .records import ColliderRecord

_LANDING_LEAN = 0.1  # a platform is solid where its normal leans this far along the passage


def passage_of(collider: ColliderRecord) -> complex:
    """That direction in the world, or 0 for a solid."""
    if not collider.one_way:
        return 0j
    turn: complex = table.turn.item(collider.row) * rect(1, collider.rotation)
    return turn * collider.one_way


def blocks(collider: ColliderRecord, normal: complex) -> bool:
    """Whether it is solid where its surface has this normal, in the world."""
    return not collider.one_way or dot(normal, passage_of(collider)) >= _LANDING_LEAN
