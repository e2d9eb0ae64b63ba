"""The scalar kernels: contacts, forces and rays, for a dozen of each or fewer.

A NumPy call costs as much as a loop over so few. Each kernel does what its original does, and
`tests/motion/test_small_worlds.py` holds the two together. A feature has no twin here: a hook that
changes velocities turns the kernel for forces off, and all others run beside the kernels.
"""

from typing import Any, TypeAlias

from ._base.limits import MAX_SPEED, SLOWEST_BOUNCE, TOUCH
from ._base.tuning import (
    BOUNCE_SPEED,
    JITTER,
    NEARLY_ELASTIC,
    OVERLAP_LEFT_AFTER_A_SECOND,
    RESTING_OVERLAP,
    SHORTEST_RISE,
)
from ._model.records import Piece
from ._munk import manifolds, table
from ._munk.fields import BELOW, MEMORY, POINT_BYTES, WORD
from ._munk.manifolds import read_manifold, read_point, write_point
from ._munk.space import Space
from ._queries.search import MISS, Found, Line, cast_at

# Contacts

Parting: TypeAlias = tuple[int, int, float]  # a point, the place of its manifold, and its speed


def prepare_contacts(
    space: Space[Piece], gravity: complex, deep_from: float, found: list[Any] | None
) -> tuple[list[tuple[int, float]], list[int], list[Parting]]:
    """Return the deep contacts, those that bounce and the points that part.

    It follows `_solver/contacts.py`. Each part of `Points` goes into `found`.
    """
    deep, bounces, partings = [], [], []
    dt, unit, any_restitution = space.dt, space.unit, space.callbacks.any_restitution
    recovery = (OVERLAP_LEFT_AFTER_A_SECOND**dt - 1) / dt
    overlap, touch, tolerance = RESTING_OVERLAP * unit, TOUCH * unit, JITTER * unit
    for number, (manifold, shape, margin1, margin2) in enumerate(space.manifolds.few or ()):
        e, first_shape, count, first, nx, ny = read_manifold(MEMORY, manifold)
        if first_shape != shape:
            margin1, margin2 = margin2, margin1
        places = (first + BELOW,) if count == 1 else (first + BELOW, first + BELOW + POINT_BYTES)
        idle, margins = 0, margin1 + margin2
        for place in places:
            x1, y1, x2, y2, mass, slip_mass, rebound, force, grip, _, bias = read_point(
                MEMORY, place
            )
            gap = margins - bias * dt
            if gap < -deep_from:
                deep.append((number, -gap))
            if gap > touch:
                allowed = gap / dt
                bias = -allowed
            elif gap < -overlap:
                allowed, bias = 0.0, (gap + overlap) * recovery
            else:
                allowed = bias = 0.0
            jitter = tolerance if force > 0 else 0.0
            leaving = 0.0
            if rebound > jitter * e:
                leaving, force, grip = rebound if jitter else rebound / e, 0.0, 0.0
                if leaving > allowed:
                    partings.append((place // WORD, number, leaving))
            elif any_restitution:
                slowest = abs(nx * gravity.real + ny * gravity.imag) * SHORTEST_RISE + jitter
                if force > 0 and e < 1:
                    slowest += min((1 - e) / NEARLY_ELASTIC, 1) * BOUNCE_SPEED * unit
                if -rebound > slowest + SLOWEST_BOUNCE:
                    allowed, leaving = rebound, -rebound
                    bounces.append(number)
            if leaving and bias > 0:
                bias = max(bias - leaving, 0.0)
            idle += gap > touch and not jitter
            if found is not None:
                found.append((gap, jitter > 0, rebound / e, place // WORD, number))
            x1, y1 = x1 - nx * margin1, y1 - ny * margin1
            x2, y2 = x2 + nx * margin2, y2 + ny * margin2
            write_point(
                MEMORY, place, x1, y1, x2, y2, mass, slip_mass, allowed, force, grip, 0.0, bias
            )
        for place in places if idle == count else ():
            manifolds.normal_mass.set(place // WORD, 0.0)
    return deep, bounces, partings


# Forces, as in `_solver/velocities.py`

Kicked: TypeAlias = list[tuple[int, complex, float | None]]  # rows, velocities and changed spins


def integrate_velocities(rows: list[int], gravity: complex, dt: float) -> Kicked:
    """For a step of one solve. It does nothing if any would overflow."""
    kicked: Kicked = []
    flags_of, linvel_of, fall = table.flags.item, table.linvel.item, gravity * dt
    for row in rows:
        if (flags := flags_of(row)) & table.FORCED:
            force = table.user_force.item(row) + table.step_force.item(row)
            accel = force * table.inv_mass.item(row) + gravity * table.gravity_scale.item(row)
            torque = table.user_torque.item(row) + table.step_torque.item(row)
            linvel = (linvel_of(row) + accel * dt) * (1 / (1 + dt * table.linear_damping.item(row)))
            angvel = table.angvel.item(row) + torque * table.inv_inertia.item(row) * dt
            angvel /= 1 + dt * table.angular_damping.item(row)
            if not abs(linvel.real) + abs(linvel.imag) + abs(angvel) <= MAX_SPEED:
                return []
            kicked.append((row, linvel, angvel))
        elif flags & table.DYNAMIC:
            kicked.append((row, linvel_of(row) + fall, None))
    for row, linvel, spin in kicked:
        table.linvel[row] = linvel
        if spin is not None:
            table.angvel[row] = spin
    return kicked


def note_constraint_accels(kicked: Kicked, dt: float) -> None:
    rate = 1 / dt
    for row, linvel, spin in kicked:
        table.constraint_accel[row] = (table.linvel.item(row) - linvel) * rate
        if spin is not None:
            table.angular_constraint_accel[row] = (table.angvel.item(row) - spin) * rate


# Rays


def cast_rays(lines: list[Line], near: list[Piece], ground: int) -> list[Found]:
    """At pieces, oldest first. Sharp edges are crossed directly, which beats a general cast."""
    targets = []
    for piece in near:
        shape = piece.local if piece.row == ground else piece.placed()
        center, radius = shape.circle
        targets.append((center.real, center.imag, radius * radius, (shape, piece)))
    results = []
    for start, way, length in lines:
        best, back, dx, dy = MISS, way.conjugate(), way.real, way.imag
        level = (start * back).imag
        for x, y, square, target in targets:
            aside = y * dx - x * dy - level
            if aside * aside <= square:
                shape, piece = target
                x, y = x - start.real, y - start.imag
                is_outside = x * x + y * y > square or shape.distance(start)[0] > TOUCH
                if is_outside and not shape.radius:
                    hit = shape.crossing(start, back)
                else:
                    find = cast_at(piece, None, start, way, length)
                    hit = find and (find.distance, find.normal)
                if hit and hit[0] < best[0] and hit[0] <= length:
                    best = hit[0], hit[1], piece
        results.append(best)
    return results
