"""Prepare the contacts, so that they neither flicker nor add energy.

The engine gives a corner a contact only while it overlaps, so a resting box would rock from one
corner to the other. Its shapes are therefore a little larger than ours, and a pair that bears a
load keeps its points through that margin: they may close their gaps, but no more. Any other pair
within the margin is left alone, so the margin never shows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats
from .._base.limits import BOUNCE_SPEED, OVERLAP_LEFT_AFTER_A_SECOND, RESTING_OVERLAP, TOUCH
from .._engine import manifolds
from .._engine.manifolds import POINT_BYTES, read_manifold, read_point, write_point
from .._engine.memory import MEMORY, WORD
from .._engine.space import Space
from .._state.records import Piece

_SHORTEST_RISE = 0.03  # seconds: a bounce that gravity would end sooner is none, so heaps settle
_SLOWEST_BOUNCE = 1e-20  # below this, it is only the engine's stand-in for no restitution


class Points(NamedTuple):
    """The points of contact, as a solve found them."""

    gaps: Floats
    loaded: NDArray[np.bool_]  # in the solve before
    rebounds: Floats  # the speed at which the two part, times their restitution


def prepare_contacts(space: Space[Piece], gravity: complex) -> Points:
    """Runs in the hook."""
    found, dt, unit = space.manifolds, space.dt, space.unit
    points = found.points
    # As the engine leaves it, the bias is the whole overlap of its larger shapes.
    gaps = found.margins - manifolds.separating_bias.get(points) * dt
    normals = manifolds.normal.get(found.owner_ids)
    found.move_to_true_surfaces(normals)
    loaded = manifolds.force.get(points) > 0
    speeds = rebounds = manifolds.closing_speed.get(points)
    recovery = (1 - OVERLAP_LEFT_AFTER_A_SECOND**dt) / dt
    biases = np.minimum(gaps + RESTING_OVERLAP * unit, 0.0)
    biases *= -recovery
    if space.callbacks.any_restitution:
        slowest = np.abs((normals * gravity.conjugate()).real) * _SHORTEST_RISE + _SLOWEST_BOUNCE
        bouncing = -speeds > slowest + loaded * (BOUNCE_SPEED * unit)
        speeds = speeds * bouncing
        biases[bouncing] = 0  # a bounce undoes the overlap by itself
    apart = gaps > TOUCH * unit
    if np.count_nonzero(apart):
        allowed = gaps / dt
        speeds = np.where(apart, allowed, speeds)
        biases -= allowed * apart
        manifolds.normal_mass.set(points[found.for_all_points(apart > loaded)], 0.0)
    if speeds is not rebounds:
        manifolds.closing_speed.set(points, speeds)
    manifolds.separating_bias.set(points, biases)
    return Points(gaps, loaded, rebounds)


def prepare_few_contacts(
    space: Space[Piece], few: list[tuple[int, float, float]], gravity: complex
) -> list[tuple[float, float, int]]:
    """The same in one loop. Return each point's gap, its sinking under a load, and its manifold."""
    dt, unit, any_restitution = space.dt, space.unit, space.callbacks.any_restitution
    recovery = (1 - OVERLAP_LEFT_AFTER_A_SECOND**dt) / dt
    overlap, touch, found = RESTING_OVERLAP * unit, TOUCH * unit, []
    for number, (place, margin1, margin2) in enumerate(few):
        bounce, _, count, first, nx, ny = read_manifold(MEMORY, place)
        places = (first - WORD,) if count == 1 else (first - WORD, first - WORD + POINT_BYTES)
        idle, margins = 0, margin1 + margin2
        for place in places:
            x1, y1, x2, y2, mass, slip_mass, speed, force, grip, _, bias = read_point(MEMORY, place)
            gap = margins - bias * dt
            found.append((gap, speed / -bounce if force > 0 else 0.0, number))
            bias = (gap + overlap) * -recovery if gap < -overlap else 0.0
            if any_restitution:
                slowest = (
                    abs(nx * gravity.real + ny * gravity.imag) * _SHORTEST_RISE + _SLOWEST_BOUNCE
                )
                if -speed > slowest + (force > 0) * (BOUNCE_SPEED * unit):
                    bias = 0.0
                else:
                    speed = 0.0
            if gap > touch:
                speed = gap / dt
                bias -= speed
                idle += not force > 0
            x1, y1, x2, y2 = (
                x1 - nx * margin1,
                y1 - ny * margin1,
                x2 + nx * margin2,
                y2 + ny * margin2,
            )
            write_point(
                MEMORY, place, x1, y1, x2, y2, mass, slip_mass, speed, force, grip, 0.0, bias
            )
        for place in places if idle == count else ():
            manifolds.normal_mass.set(place // WORD, 0.0)
    return found
