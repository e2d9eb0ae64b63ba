"""The impulses between pairs of colliders over a whole step, for its events."""

from collections.abc import Iterable

from .._model.records import ColliderRecord, Piece
from .._munk import table
from .._munk.space import Space
from .tracked_pairs import Pair, pair_of


def _crowding(collider: ColliderRecord) -> tuple[bool, int]:
    return not table.flags.item(collider.row) & table.DYNAMIC, len(collider.pieces)


def total_impulses(space: Space[Piece], pairs: Iterable[Pair]) -> dict[Pair, float]:
    """Each pair is looked up from the side that is likely to have fewer contacts."""
    totals = dict.fromkeys(pairs, 0.0)
    sides = {min(pair, key=_crowding) for pair in totals}
    pieces = [piece for collider in sides for piece in collider.pieces]
    for first, second, impulse, _ in space.impulses.noted_on(pieces):
        if (pair := pair_of(first.collider, second.collider)) in totals:
            totals[pair] += impulse
    return totals
