"""Prepare the contacts, so that they neither flicker nor add energy.

The engine gives a corner a contact only while it overlaps, so a resting box would rock from one
corner to the other. Its shapes are therefore a little larger than ours, and a pair that bears a
load keeps its points through that margin as speculative contacts: they may close their gaps, but
no more. Any other pair within the margin is left alone, so the margin never shows.

A point that parts at u before a solve and at v after it does the work P (u + v) / 2 with its
impulse P. So no point may be made to leave with u + v > 0:

    closing, and fast enough to bounce    v >= -e u
    parting                               v >= -u     a third body may push it back
    at rest                               v >= 0
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats
from .._base.limits import BOUNCE_SPEED, OVERLAP_LEFT_AFTER_A_SECOND, RESTING_OVERLAP, TOUCH
from .._munk import manifolds
from .._munk.layout import MEMORY, WORD
from .._munk.manifolds import POINT_BYTES, read_manifold, read_point, write_point
from .._munk.space import Space
from .._state.records import Piece

_SHORTEST_RISE = 0.03  # seconds: a bounce that gravity would end sooner is none, so heaps settle
_SLOWEST_BOUNCE = 1e-20  # below this, it is only the engine's stand-in for no restitution
_JITTER = 0.02  # m/s: at a point that bears a load, anything slower is the solver's own error
_NEARLY_ELASTIC = 0.1  # within this of a restitution of 1, `BOUNCE_SPEED` fades out


class Points(NamedTuple):
    """The points of contact, as a solve found them."""

    gaps: Floats
    loaded: NDArray[np.bool_]  # in the solve before
    speeds: Floats  # at which the two part


def prepare_contacts(space: Space[Piece], gravity: complex, bounces: list[int]) -> Points:
    """Runs in the hook. It adds the places of the manifolds that bounce to `bounces`."""
    found, dt, unit = space.manifolds, space.dt, space.unit
    points = found.points
    # As the engine leaves it, the bias is the whole overlap of its larger shapes.
    gaps = found.margins - manifolds.separating_bias.get(points) * dt
    normals = manifolds.normal.get(found.owner_ids)
    found.move_to_true_surfaces(normals)
    loaded = manifolds.force.get(points) > 0
    rebounds = manifolds.closing_speed.get(points)
    restitutions = manifolds.restitution.get(found.owner_ids)
    speeds = rebounds / restitutions
    biases = np.minimum(gaps + RESTING_OVERLAP * unit, 0.0)
    biases *= (OVERLAP_LEFT_AFTER_A_SECOND**dt - 1) / dt
    apart = gaps > TOUCH * unit
    allowed = gaps * apart / dt
    biases -= allowed
    if space.callbacks.any_restitution:
        jitter = loaded * (_JITTER * unit)
        parting = speeds > jitter
        manifolds.forces_both_ways.set(points[parting & loaded], 0j)
        loaded &= ~parting
        lossy = np.clip((1 - restitutions) / _NEARLY_ELASTIC, 0, 1)
        slowest = np.abs((normals * gravity.conjugate()).real) * _SHORTEST_RISE + _SLOWEST_BOUNCE
        bouncing = -rebounds > slowest + jitter + loaded * lossy * (BOUNCE_SPEED * unit)
        allowed = np.where(bouncing, rebounds, np.maximum(allowed, speeds * parting))
        # What leaves by itself needs no push out of an overlap.
        biases = np.minimum(biases, np.maximum(biases - np.abs(allowed), 0))
        bounces += found.owners[bouncing].tolist()
    if space.callbacks.any_ice:
        manifolds.friction_force.set(points[manifolds.slip_mass.get(points) == 0], 0.0)
    if np.count_nonzero(apart):
        manifolds.normal_mass.set(points[found.for_all_points(apart > loaded)], 0.0)
    manifolds.closing_speed.set(points, allowed)
    manifolds.separating_bias.set(points, biases)
    return Points(gaps, loaded, speeds)


def prepare_few_contacts(
    space: Space[Piece], few: list[tuple[int, float, float]], gravity: complex, bounces: list[int]
) -> list[tuple[float, float, int]]:
    """The same in one loop. Return each point's gap, its sinking under a load, and its manifold."""
    dt, unit, any_restitution = space.dt, space.unit, space.callbacks.any_restitution
    recovery = (OVERLAP_LEFT_AFTER_A_SECOND**dt - 1) / dt
    overlap, touch, found = RESTING_OVERLAP * unit, TOUCH * unit, []
    for number, (manifold, margin1, margin2) in enumerate(few):
        e, _, count, first, nx, ny = read_manifold(MEMORY, manifold)
        places = (first - WORD,) if count == 1 else (first - WORD, first - WORD + POINT_BYTES)
        idle, margins = 0, margin1 + margin2
        for place in places:
            x1, y1, x2, y2, mass, slip_mass, rebound, force, grip, _, bias = read_point(
                MEMORY, place
            )
            gap, grip = margins - bias * dt, grip if slip_mass else 0.0
            if gap > touch:
                allowed = gap / dt
                bias = -allowed
            else:
                allowed, bias = 0.0, (gap + overlap) * recovery if gap < -overlap else 0.0
            if any_restitution:
                jitter = _JITTER * unit if force > 0 else 0.0
                slowest = abs(nx * gravity.real + ny * gravity.imag) * _SHORTEST_RISE + jitter
                if force > 0 and e < 1:
                    slowest += min((1 - e) / _NEARLY_ELASTIC, 1) * BOUNCE_SPEED * unit
                if rebound / e > jitter:
                    allowed, force, grip = max(allowed, rebound / e), 0.0, 0.0
                elif -rebound > slowest + _SLOWEST_BOUNCE:
                    allowed = rebound
                    bounces.append(number)
                bias = min(bias, max(bias - abs(allowed), 0.0))
            idle += gap > touch and not force > 0
            found.append((gap, rebound / -e if force > 0 else 0.0, number))
            x1, y1, x2, y2 = (
                x1 - nx * margin1,
                y1 - ny * margin1,
                x2 + nx * margin2,
                y2 + ny * margin2,
            )
            write_point(
                MEMORY, place, x1, y1, x2, y2, mass, slip_mass, allowed, force, grip, 0.0, bias
            )
        for place in places if idle == count else ():
            manifolds.normal_mass.set(place // WORD, 0.0)
    return found
