"""The four scalar kernels: contacts, integration, joints and rays, for a dozen of each or fewer.

A NumPy call costs as much as a loop over so few. Each kernel does what its original does, and
`tests/test_small_worlds.py` holds the two together. A feature has no twin here: a hook that changes
velocities or moves turns the kernel for those off, and all others run beside the kernels.
"""

import math
from math import cos, hypot, sin
from struct import Struct
from typing import Any, TypeAlias

from ._base.limits import (
    BOUNCE_SPEED,
    JITTER,
    MAX_COORDINATE,
    MAX_SPEED,
    NEARLY_ELASTIC,
    OVERLAP_LEFT_AFTER_A_SECOND,
    RESTING_OVERLAP,
    SHORTEST_RISE,
    SLOWEST_BOUNCE,
    TOUCH,
)
from ._core.records import Piece
from ._joints.active import ActiveLinks, LinkValues
from ._joints.jacobians import FASTEST_TURN, LONGEST_WAY, SHARE, TINY
from ._joints.links import ACROSS, ALONG, ANGLE, Axis
from ._munk import manifolds, table
from ._munk.constraints import FORCE, GEOMETRY, TARGET, read_number, write_geometry, write_number
from ._munk.layout import MEMORY, WORD
from ._munk.manifolds import POINT_BYTES, read_manifold, read_point, write_point
from ._munk.space import Space
from ._queries.search import MISS, Found, Line, cast_at

# Contacts


def prepare_contacts(
    space: Space[Piece],
    few: list[tuple[int, float, float]],
    gravity: complex,
    bounces: list[int],
    found: list[Any] | None,
) -> None:
    """As in `_core/contacts.py`. Each point's part of `Points` goes into `found`."""
    dt, unit, any_restitution = space.dt, space.unit, space.callbacks.any_restitution
    recovery = (OVERLAP_LEFT_AFTER_A_SECOND**dt - 1) / dt
    overlap, touch = RESTING_OVERLAP * unit, TOUCH * unit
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
                jitter = JITTER * unit if force > 0 else 0.0
                slowest = abs(nx * gravity.real + ny * gravity.imag) * SHORTEST_RISE + jitter
                if force > 0 and e < 1:
                    slowest += min((1 - e) / NEARLY_ELASTIC, 1) * BOUNCE_SPEED * unit
                if rebound / e > jitter:
                    allowed, force, grip = max(allowed, rebound / e), 0.0, 0.0
                elif -rebound > slowest + SLOWEST_BOUNCE:
                    allowed = rebound
                    bounces.append(number)
                bias = min(bias, max(bias - abs(allowed), 0.0))
            idle += gap > touch and not force > 0
            if found is not None:
                found.append((gap, force > 0, rebound / e, place // WORD, number))
            x1 = x1 - nx * margin1
            y1 = y1 - ny * margin1
            x2 = x2 + nx * margin2
            y2 = y2 + ny * margin2
            write_point(
                MEMORY, place, x1, y1, x2, y2, mass, slip_mass, allowed, force, grip, 0.0, bias
            )
        for place in places if idle == count else ():
            manifolds.normal_mass.set(place // WORD, 0.0)


# Integration, as in `_core/integrate.py` and `_core/motion.py`

Kicked: TypeAlias = list[tuple[int, complex, float | None]]  # rows, velocities and changed spins

# To read and write a row's neighbouring fields in one call.
_memory = table.MEMORY
_COG, _CENTER, _ANGLE, _TURN, _BIAS, _INDEXED = (
    table.OFFSETS[name] for name in ("cog", "center", "angle", "turn", "bias", "indexed_center")
)
_read_motion = Struct(f"6d{_ANGLE - _COG - 48}x2d{_BIAS - _ANGLE - 16}x3d").unpack_from
_write_one, _write_two, _write_three, _write_frame = (
    Struct(f"{n}d").pack_into for n in (1, 2, 3, 6)
)


def are_slow(max_travels: list[tuple[int, float, float]], allowed: float) -> bool:
    """Whether no body moves by more than so many times its `max_travel` in a second."""
    speed, spin = table.linvel.item, table.angvel.item
    for row, radius, max_travel in max_travels:
        if (abs(speed(row)) + abs(spin(row)) * radius) / max_travel > allowed:
            return False
    return True


def integrate_velocities(rows: list[int], gravity: complex, dt: float) -> Kicked:
    """For a step of one solve. It does nothing if any would overflow."""
    kicked: Kicked = []
    for row in rows:
        flags = table.flags.item(row)
        if flags & table.FORCED:
            pull = (table.user_force.item(row) + table.step_force.item(row)) * table.inv_mass.item(
                row
            )
            pull += gravity * table.gravity_scale.item(row)
            torque = table.user_torque.item(row) + table.step_torque.item(row)
            linvel = (table.linvel.item(row) + pull * dt) * (
                1 / (1 + dt * table.linear_damping.item(row))
            )
            angvel = table.angvel.item(row) + torque * table.inv_inertia.item(row) * dt
            angvel /= 1 + dt * table.angular_damping.item(row)
            if not abs(linvel.real) + abs(linvel.imag) + abs(angvel) <= MAX_SPEED:
                return []
            kicked.append((row, linvel, angvel))
        elif flags & table.DYNAMIC:
            kicked.append((row, table.linvel.item(row) + gravity * dt, None))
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


def integrate_positions(rows: list[int], dt: float) -> bool:
    """Move bodies by their velocities and biases, unless any number is past a limit."""
    moves = []
    for row in rows:
        place = row * table.ROW_SIZE
        cx, cy, x, y, vx, vy, turned, spin, bx, by, bw = _read_motion(_memory, place + _COG)
        after = x + (vx + bx) * dt, y + (vy + by) * dt, turned + (spin + bw) * dt
        if not hypot(cx, cy, vx, vy, spin, bx, by, bw, *after) < MAX_COORDINATE / 2:
            return False
        moves.append((place, cx, cy, x, y, turned, after))
    for place, cx, cy, x, y, turned, after in moves:
        _write_three(_memory, place + _INDEXED, x, y, turned)
        _write_three(_memory, place + _BIAS, 0.0, 0.0, 0.0)
        x, y, turned = after
        c, s = cos(turned), sin(turned)
        _write_two(_memory, place + _CENTER, x, y)
        _write_one(_memory, place + _ANGLE, turned)
        _write_frame(
            _memory, place + _TURN, c, s, -s, c, x - (c * cx - s * cy), y - (c * cy + s * cx)
        )
    return True


# Joints, as in `_joints/jacobians.py`

# The weights along and across the axis as one number, those of both spins, and both biases.
_Row: TypeAlias = tuple[complex, float, float, float, float]


def _without(row: _Row, other: _Row, m: float, i1: float, i2: float) -> _Row:
    way, spin1, spin2, curve, gap = other
    weighted, weighted1, weighted2 = way.conjugate() * m, spin1 * i1, spin2 * i2
    share = ((row[0] * weighted).real + row[1] * weighted1 + row[2] * weighted2) / (
        (way * weighted).real + spin1 * weighted1 + spin2 * weighted2 + TINY
    )
    return (
        row[0] - share * way,
        row[1] - share * spin1,
        row[2] - share * spin2,
        row[3] - share * curve,
        row[4] - share * gap,
    )


class FewRows:
    """The rows of a few links that have no springs, made to hold for one solve of `dt` seconds."""

    def __init__(self, active: ActiveLinks, few: list[LinkValues], dt: float) -> None:
        self.active = active
        self._dt = dt
        self._speeds = active.speeds.tolist()
        self._links = [self._hold(link) for link in few]
        self._errors: list[float] = []

    def _hold(self, link: LinkValues) -> tuple[complex, list[tuple[Any, ...]]]:
        (first, second), (arm1, arm2), kind, axis, rests, ratio, locked, rows = link
        dt, turn = self._dt, table.turn.item(first)
        arm1, arm2 = arm1 * turn, arm2 * table.turn.item(second)
        offset = (table.center.item(second) + arm2) - (table.center.item(first) + arm1)
        if kind == _BODY:
            axis *= turn
        elif kind == _ANCHORS and (length := abs(offset)) > TINY:
            axis = offset / length
        offset, local1, local2 = offset / axis, arm1 / axis, arm2 / axis
        turned = table.angle.item(second) - table.angle.item(first) * ratio
        values = offset.imag - rests[ACROSS], offset.real - rests[ALONG], turned - rests[ANGLE]

        curve = self._centripetal_bias(link, axis, offset, local1, local2)
        if kind == _BODY:
            local1 += offset
        m = table.solver_inv_mass.item(first) + table.solver_inv_mass.item(second)
        i1, i2 = table.solver_inv_inertia.item(first), table.solver_inv_inertia.item(second)
        across: _Row = 1j, local1.real, local2.real, curve.imag, values[ACROSS] * locked[ACROSS]
        along: _Row = 1 + 0j, -local1.imag, -local2.imag, curve.real, values[ALONG] * locked[ALONG]
        angle: _Row = 0j, ratio, 1.0, 0.0, values[ANGLE] * locked[ANGLE]
        if locked[ACROSS]:
            along, angle = _without(along, across, m, i1, i2), _without(angle, across, m, i1, i2)
        if locked[ALONG]:
            angle = _without(angle, along, m, i1, i2)
        elif locked[ANGLE]:
            along = _without(along, angle, m, i1, i2)

        by_coordinate, speeds, held = (across, along, angle), self._speeds, []
        for number, place, coordinate, low, high, sign in rows:
            way, spin1, spin2, bend, gap = by_coordinate[coordinate]
            inv_effective_mass = (
                (way * way.conjugate()).real * m + spin1 * spin1 * i1 + spin2 * spin2 * i2
            )
            direction = way * axis * sign + TINY
            lever = -1j * sign / direction.conjugate()
            x, y = lever.real, lever.imag
            mass = 1 / (inv_effective_mass + TINY) if inv_effective_mass > 0 else 0.0
            geometry = spin1 * x, spin1 * y, spin2 * x, spin2 * y, direction.real, direction.imag
            write_geometry(MEMORY, place + GEOMETRY, *geometry, mass)
            below = low - values[coordinate]
            above = high - values[coordinate]
            speed = speeds[number]
            if speed > 0:
                speed = min(speed, above / dt) if above > 0 else 0.0
            elif speed < 0:
                speed = max(speed, below / dt) if below < 0 else 0.0
            write_number(MEMORY, place + TARGET, target := (speed + bend) * sign)
            held.append(
                (
                    place,
                    direction,
                    spin2 * sign,
                    below,
                    above,
                    coordinate,
                    (number, sign, gap, target, geometry, mass),
                )
            )
        return arm2, held

    def _centripetal_bias(
        self, link: LinkValues, axis: complex, offset: complex, arm1: complex, arm2: complex
    ) -> complex:
        (first, second), limit = link.ends, FASTEST_TURN / self._dt
        spin1 = min(max(table.angvel.item(first), -limit), limit)
        spin2 = min(max(table.angvel.item(second), -limit), limit)
        curve: complex = arm2 * (spin2 * spin2) - arm1 * (spin1 * spin1)
        if link.axis_kind != _WORLD:
            sliding = (table.linvel.item(second) - table.linvel.item(first)) / axis
            sliding += 1j * (spin2 * arm2 - spin1 * arm1)
            turning = spin1
            if link.axis_kind == _ANCHORS:
                turning = min(max(sliding.imag / (offset.real + TINY or TINY), -limit), limit)
                sliding = complex(sliding.real, turning * offset.real)
            curve += turning * (2j * sliding + turning * offset)
        return curve * (self._dt / 2)

    def rooms(self) -> dict[int, tuple[float, float]]:
        """How far each row's coordinate is from its limits, by the row's number."""
        return {row[-1][0]: row[3:5] for _, rows in self._links for row in rows}

    def loads(self) -> list[tuple[complex, float]]:
        """After the solve: each link's force on its second body, and torque about the anchor."""
        found = []
        for arm, rows in self._links:
            load, moment = 0j, 0.0
            for place, direction, spin, _, _, _, _ in rows:
                (force,) = read_number(MEMORY, place + FORCE)
                load += force * direction
                moment += force * spin
            found.append((load, moment - (arm.conjugate() * load).imag))
        return found

    def widest_gap(self, unit: float) -> float:
        errors = self._errors
        for _, rows in self._links:
            widest = 0.0
            for _, _, _, below, above, coordinate, _ in rows:
                if (error := below if below > 0 else -above) > 0:
                    widest = max(widest, error if coordinate == ANGLE else error / unit)
            errors.append(widest)
        return max(errors)

    def close_gaps(self) -> None:
        motors = self.active.motors.tolist()
        for (_, rows), error in zip(self._links, self._errors, strict=True):
            share = (SHARE if error * SHARE <= LONGEST_WAY else LONGEST_WAY / error) / self._dt
            for place, _, _, below, above, _, (number, sign, gap, target, geometry, mass) in rows:
                way = -gap * sign
                if math.isinf(self._speeds[number]):
                    passed = min(above, 0) if sign > 0 else -max(below, 0)
                    way = way + passed if passed else max(way, 0)
                write_number(MEMORY, place + TARGET, target + way * share)
                write_geometry(MEMORY, place + GEOMETRY, *geometry, mass * (number not in motors))


_WORLD, _BODY, _ANCHORS = map(int, Axis)  # plain numbers are quicker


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
                if x * x + y * y > square and not shape.radius:
                    hit = shape.crossing(start, back)
                else:
                    find = cast_at(piece, None, start, way, length)
                    hit = find and (find.distance, find.normal)
                if hit and hit[0] < best[0] and hit[0] <= length:
                    best = hit[0], hit[1], piece
        results.append(best)
    return results
