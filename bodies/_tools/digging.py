"""Dig and fill the cells of a tile map."""

from .._geometry.convex import Convex
from .._model.colliders import on_body
from .._model.records import ColliderRecord, Piece
from .._sim import Sim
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
    sim.hooks.follow(collider)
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
