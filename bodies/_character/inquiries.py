"""What a character asks of the level without moving."""

from __future__ import annotations

from cmath import rect

from .._geometry.convex import (
    EPSILON,
    Convex,
    separation,
    swept,
)
from .._model.records import BodyRecord
from .._munk import table
from .._sim import Sim
from .obstacles import coming_path
from .surroundings import Surroundings


def platforms_underfoot(sim: Sim, body: BodyRecord, gap: float, up: complex) -> tuple[int, ...]:
    """The ids of the colliders that it stands on, if all of them are one-way."""
    near = Surroundings(sim, body, gap, up)
    near.look(near.start, 0j, 3 * gap)
    touches = near.cast_all(near.start, -up * (2 * gap + near.sinking(up)), before=True)
    colliders = {touch.collider for touch in touches}
    return tuple(sorted(c.id for c in colliders)) if all(c.one_way for c in colliders) else ()


def fits(sim: Sim, body: BodyRecord, parts: list[Convex]) -> bool:
    """Whether local parts would overlap nothing solid, at its target if it has one."""
    origin, angle = table.next_pose(body.row)
    has_moved, dt = table.has_target(body.row), sim.clock.coming_dt
    own = [collider for collider in body.colliders if not collider.sensor]
    for local in parts:
        part = local.moved(origin, rect(1, angle))
        for piece in sim.index.in_box(swept(part.box, 0j, EPSILON)):
            other, shape = piece.collider, piece.placed()
            if other.body is body or other.sensor or other.one_way:
                continue
            if has_moved and table.flags.item(piece.row) & table.KINEMATIC:
                shape = coming_path(piece.row, dt).place(piece.local, 1.0)
            meets = not own or any(collider.meets(other) for collider in own)
            if meets and separation(shape, part)[0] < -EPSILON:
                return False
    return True
