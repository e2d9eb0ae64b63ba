"""Edits of many things at once that take no part in a step: digging and explosions."""

from .._base.interrupts import uninterrupted
from .._core.colliders import on_body
from .._core.records import BodyRecord, ColliderRecord, Piece, by_id
from .._core.sim import Sim
from .._geometry.convex import EPSILON, Convex, around, cross
from .._munk import table
from .._queries.search import Accept
from ..shapes import Tiles


def set_tile(
    sim: Sim, collider: ColliderRecord, tiles: Tiles, row: int, column: int, solid: bool
) -> None:
    """Replace the few pieces that a cell changes. What is far from the cell sees no edit."""
    tiles, places, count = tiles._with_cell(row, column, solid)
    sim.contents.check_room_for_pieces(count - len(places))
    cell, rise = tiles._cell, len(tiles.grid) - 1 - row
    corner = complex(column * cell.real, rise * cell.imag)
    outline = Convex([corner + p for p in (0, cell.real, cell, cell.imag * 1j)])
    parts = [outline, *tiles._parts[len(tiles._parts) - count :]]
    spot, *new = (Piece(collider, part) for part in on_body(collider, parts))
    collider.shape = tiles
    gone = [collider.pieces.pop(place) for place in places]
    collider.pieces += new
    for piece in new:
        piece.surface = collider.surface
    sim.contents.piece_count += count - len(gone)
    sim.contents.revision += 1
    sim.follow(collider)
    if collider.body is not None:
        collider.body.note_change(collider)
    if collider.is_active:
        sim.sleep.wake(collider.row)
        sim.sleep.wake_near([spot])
        for near in sim.index.indexed_in(spot.placed().box, sim.space.slop):
            if near.collider is not collider:
                sim.colliders.retouch([near.collider])
        collider.retired = sim.space.retire([*collider.retired, *gone])
        sim.space.attach(None, new)


@uninterrupted
def explode(
    sim: Sim, center: complex, radius: float, impulse: float, accept: Accept
) -> list[BodyRecord]:
    """Push each dynamic body at its nearest point, and return those bodies, oldest first."""
    nearest: dict[BodyRecord, tuple[float, float, float]] = {}
    for piece in sim.index.in_box(around(center, radius)):
        body = piece.collider.body
        if body is not None and body.is_movable and accept(piece.collider):
            distance, normal = piece.placed().distance(center)
            if distance < radius:
                found = distance, normal.real, normal.imag
                nearest[body] = min(nearest.get(body, found), found)
    bodies = sorted(nearest, key=by_id)
    for body in bodies:
        distance, x, y = nearest[body]
        outward, offset = -complex(x, y), table.center.item(body.row) - center
        if distance <= 0:  # from within, it pushes the centre of mass
            outward = offset / abs(offset) if abs(offset) > EPSILON else outward
        push = outward * (impulse * (1 - max(distance, 0) / radius))
        sim.edits.apply_impulse(body.row, push, cross(-offset, push) if distance > 0 else 0.0)
    return bodies
