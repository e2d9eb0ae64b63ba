"""Push all that lies near a point."""

from .._base.interrupts import uninterrupted
from .._geometry.convex import EPSILON, around, cross
from .._model.records import BodyRecord, by_id
from .._munk import table
from .._queries.search import Accept
from .._sim import Sim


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
