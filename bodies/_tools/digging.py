"""Dig and fill the cells of a tile map. What is far from those cells sees no edit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks as check
from .._base.checks import Rows
from .._base.limits import MAX_TILES
from .._geometry import tiling
from .._model.colliders import on_body
from .._model.records import ColliderRecord, Piece
from .._sim import Sim
from ..shapes import Tiles, rectangles_of


def check_edits(tiles: Tiles, rows: Any, columns: Any, solid: Any) -> list[NDArray[Any]]:
    """The three as flat arrays of one length."""
    arrays = [
        _indices("rows", rows, len(tiles.grid)),
        _indices("columns", columns, len(tiles.grid[0])),
        check.array("solid", solid) != 0,
    ]
    try:
        check.room("cells", np.broadcast(*arrays).size, MAX_TILES)
        return [each.ravel() for each in np.broadcast_arrays(*arrays)]
    except ValueError as error:
        raise ValueError(f"rows, columns and solid must go together, but {error}") from None


def _indices(name: str, value: Any, count: int) -> Rows:
    numbers = check.array(name, value)
    if numbers.size and np.asarray(value).dtype.kind not in "iu":
        raise TypeError(
            f"{name} must hold whole numbers, got {check.show(value)}; of a mask, take np.nonzero"
        )
    if len(outside := numbers[(numbers < 0) | (numbers >= count)]):
        raise ValueError(f"{name} must be from 0 to {count - 1}, but one is {outside[0]:.0f}")
    return numbers.astype(np.intp)


def set_tiles(
    sim: Sim, collider: ColliderRecord, tiles: Tiles, rows: Rows, columns: Rows, solid: Any
) -> bool:
    """Replace the pieces that the cells change. Return whether any did."""
    if not len(rows):
        return False
    grid, first, end = tiles.grid, int(rows.min()), int(rows.max()) + 1
    before = np.frombuffer(b"".join(grid[first:end]), np.bool_).reshape(end - first, -1)
    band, bottom = before.copy(), len(grid) - end
    band[rows - first, columns] = solid
    if not len(changed := tiling.rectangles((band != before)[::-1], bottom)):
        return False
    places, new = tiling.recover(tiles._covers, band[::-1], bottom)
    sim.contents.check_room_for_pieces(len(new) - len(places))
    if len(changed) > len(places) + len(new):  # these hold the changed cells too
        changed = np.concatenate([tiles._covers[places], new])

    parts, pieces, covers = tiles._parts.copy(), collider.pieces, tiles._covers.copy()
    gone = [pieces[place] for place in places.tolist()]
    for place in places[::-1].tolist():  # the last takes its place
        parts[place], pieces[place], covers[place] = parts[-1], pieces[-1], covers[len(parts) - 1]
        del parts[-1], pieces[-1]
    covers, added = np.concatenate([covers[: len(parts)], new]), rectangles_of(new, tiles._cell)
    grid = (*grid[:first], *map(bytes, band), *grid[end:])
    collider.shape = object.__new__(type(tiles))
    collider.shape._define(parts + added, grid=grid, size=tiles.size, _covers=covers)
    spots = on_body(collider, rectangles_of(changed, tiles._cell))
    fresh = [Piece(collider, part) for part in on_body(collider, added)]
    _replace(sim, collider, gone, fresh, [Piece(collider, spot) for spot in spots])
    return True


def _replace(
    sim: Sim, collider: ColliderRecord, gone: list[Piece], new: list[Piece], spots: list[Piece]
) -> None:
    """Tell the engine, and wake what is near the spots."""
    collider.pieces += new
    for piece in new:
        piece.surface = collider.surface
    sim.contents.piece_count += len(new) - len(gone)
    sim.contents.revision += 1
    sim.hooks.follow(collider)
    if collider.body is not None:
        collider.body.note_change(collider)
    if collider.is_active:
        sim.sleep.wake(collider.row)
        sim.sleep.wake_near(spots)
        for spot in spots if sim.hooks.retouched else ():
            near = sim.index.indexed_in(spot.placed().box, sim.space.slop)
            sim.colliders.retouch([each.collider for each in near if each.collider is not collider])
        collider.retired = sim.space.retire([*collider.retired, *gone])
        sim.space.attach(None, new)
