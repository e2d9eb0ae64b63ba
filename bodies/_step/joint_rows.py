"""The geometry of the joints' rows.

The engine solves one row at a time, so two rows of a joint would undo each other's work. With a
pin far from a light body's centre, that takes hundreds of iterations to settle. So each row is made
independent of the locked rows before it, and a single pass solves a joint whole.

`JointRows` does that in NumPy, and `FewRows` does the same in loops.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._joints.active import ActiveLinks, LinkValues
from .._joints.links import ACROSS, ALONG, ANGLE, Axis
from .._munk import constraints, table
from .._munk.constraints import FORCE, GEOMETRY, TARGET, read_number, write_geometry, write_number
from .._munk.layout import MEMORY, Ids

# The parts of a row: its weights on the bodies' relative velocity along the axis and across it and
# on their two spins, and then what is added to its target for velocities, and for closing gaps.
_ALONG, _ACROSS, _SPIN1, _SPIN2, _CURVE, _GAP = range(6)
_WEIGHTS = slice(_ALONG, _SPIN2 + 1)
_SHARE = 0.5  # of a gap that one solve closes
_LONGEST_WAY = 0.5  # metres or radians in one solve
_WORLD, _BODY, _ANCHORS = map(int, Axis)  # plain numbers are quicker
_TINY = 1e-100  # stands for zero where we divide
_FASTEST_TURN = 0.5  # radians in a solve, up to which a parabola follows an anchor's arc


def _inner(rows: Floats, weighted: Floats) -> Floats:
    product: Floats = (rows[..., _WEIGHTS, :] * weighted).sum(axis=-2)
    return product


def _part_along(rows: Floats, other: Floats, weights: Floats) -> Floats:
    """The multiple of `other` that each row holds."""
    weighted = other[_WEIGHTS] * weights
    return _inner(rows, weighted) / (_inner(other, weighted) + _TINY)


class Geometry(NamedTuple):
    """Some rows, as the engine takes them."""

    directions: Vectors
    levers: Vectors  # of both bodies
    spins: Floats  # the weights on both bodies' spins that the levers stand for
    masses: Floats
    curves: Floats  # what is added to their targets for velocities
    gaps: Floats  # and for closing gaps

    def speeds(self, ends: Rows) -> Floats:
        parts = (table.linvel[ends] * self.directions.conj()).real + table.angvel[ends] * self.spins
        speeds: Floats = parts[1] - parts[0]
        return speeds

    def write_dampers(self, ids: Ids, dampings: Floats) -> None:
        constraints.damper_arm1.set(ids, self.levers[0])
        constraints.damper_arm2.set(ids, self.levers[1])
        constraints.damper_direction.set(ids, self.directions)
        constraints.damper_mass.set(ids, self.masses)
        constraints.damper_share.set(ids, dampings / (dampings + self.masses + _TINY))


class JointRows:
    """The rows of the active links, for one solve of `dt` seconds."""

    def __init__(self, active: ActiveLinks, dt: float) -> None:
        self.active = active
        self._dt = dt
        ends = active.ends
        turns = table.turn[ends]
        self.arms = turns * active.arms
        anchors = table.center[ends] + self.arms
        offsets = anchors[1] - anchors[0]
        self.axes = self._axes(turns[0], offsets)
        self._offsets = offsets = offsets / self.axes
        angles = table.angle[ends]
        turned = angles[1] - angles[0] * active.ratios
        self.values = np.array([offsets.imag, offsets.real, turned]) - active.rests
        if len(active.ids) or len(active.soft_ids):
            inv_mass = table.solver_inv_mass[ends].sum(axis=0)
            self._weights = np.array([inv_mass, inv_mass, *table.solver_inv_inertia[ends]])
            self._by_coordinate = np.concatenate(self._independent(self._plain_rows()), axis=1)
        if len(active.ids):
            self.hard = self.pick(active.coordinates, active.link_of, active.signs)
            values = self.values[active.coordinates, active.link_of]
            self.below, self.above = active.lows - values, active.highs - values

    def _axes(self, turns: Vectors, offsets: Vectors) -> Vectors:
        active = self.active
        axes: Vectors = active.axes
        if active.on_body is not None:
            axes = np.where(active.on_body, axes * turns, axes)
        if active.on_anchors is not None:
            lengths = np.abs(offsets)
            axes = np.where(active.on_anchors & (lengths > _TINY), offsets / lengths, axes)
        return axes

    def _plain_rows(self) -> Floats:
        """For each coordinate, the parts of a row that holds it alone."""
        active, arms = self.active, self.arms / self.axes
        rows = np.zeros((3, 6, len(self.axes)))
        curves = self._curves(arms)
        if active.reaches is not None:
            arms += self._offsets * active.reaches
        rows[ALONG, _ALONG] = rows[ACROSS, _ACROSS] = rows[ANGLE, _SPIN2] = 1
        rows[ANGLE, _SPIN1] = active.ratios
        rows[ALONG, _SPIN1:_CURVE] = -arms.imag
        rows[ACROSS, _SPIN1:_CURVE] = arms.real
        rows[ALONG, _CURVE] = curves.real
        rows[ACROSS, _CURVE] = curves.imag
        rows[:, _GAP] = self.values * active.locked
        return rows

    def _curves(self, arms: Vectors) -> Vectors:
        """The speed that makes up for the arcs on which the anchors move.

        Without it every solve would open the joint a little, and closing that costs energy.
        """
        active, limit = self.active, _FASTEST_TURN / self._dt
        spins = np.minimum(np.maximum(table.angvel[active.ends], -limit), limit)
        inward = arms * (spins * spins)
        curves = inward[1] - inward[0]
        if active.on_body is not None or active.on_anchors is not None:
            velocities = table.linvel[active.ends] / self.axes + 1j * spins * arms
            sliding = velocities[1] - velocities[0]
            turning = 0.0 if active.on_body is None else spins[0] * active.on_body
            if active.on_anchors is not None:
                swing = (sliding.imag / (self._offsets.real + _TINY)).clip(-limit, limit)
                turning = turning + swing * active.on_anchors
                # A faster swing would get a pull in step with its speed, which could compound.
                sliding.imag = np.where(active.on_anchors, swing * self._offsets.real, sliding.imag)
            curves += turning * (2j * sliding + turning * self._offsets)
        result: Vectors = curves * (self._dt / 2)
        return result

    def _independent(self, rows: Floats) -> Floats:
        active = self.active
        across, along, angle = rows
        shares = _part_along(rows[ALONG:], across, self._weights) * active.locked[ACROSS]
        rows[ALONG:] -= shares[:, None] * across
        angle -= along * (_part_along(angle, along, self._weights) * active.turn_yields)
        if active.slide_yields is not None:
            along -= angle * (_part_along(along, angle, self._weights) * active.slide_yields)
        return rows

    def pick(self, coordinates: Rows, links: Rows, signs: Any = 1.0) -> Geometry:
        """Turn the rows of some links' coordinates into those of the engine."""
        rows = self._by_coordinate.take(coordinates * len(self.axes) + links, axis=1)
        ease = _inner(rows, rows[_WEIGHTS] * self._weights.take(links, axis=1))
        rows *= signs
        directions = np.empty(len(links), complex)
        directions.real, directions.imag = rows[_ALONG], rows[_ACROSS]
        directions = directions * self.axes.take(links) + _TINY
        spins, masses = rows[_SPIN1:_CURVE], (ease > 0) / (ease + _TINY)
        levers = spins * (-1j / directions.conj())
        return Geometry(directions, levers, spins, masses, rows[_CURVE], rows[_GAP])

    def _write(self, masses: Floats, targets: Floats) -> None:
        ids = self.active.ids
        constraints.arm1.set(ids, self.hard.levers[0])
        constraints.arm2.set(ids, self.hard.levers[1])
        constraints.direction.set(ids, self.hard.directions)
        constraints.mass.set(ids, masses)
        constraints.target.set(ids, targets)

    def hold(self) -> None:
        """Have the rows keep what gaps there are, and stop at the limits."""
        active = self.active
        least, most = np.minimum(self.below, 0) / self._dt, np.maximum(self.above, 0) / self._dt
        self._speeds = np.minimum(np.maximum(active.speeds, least), most) * active.signs
        self._write(self.hard.masses, self._speeds + self.hard.curves)

    def widest_gap(self, unit: float) -> float:
        """How far any row's coordinate is from where it may be, in metres or radians."""
        active = self.active
        if not len(active.ids):
            return 0.0
        errors = np.abs(np.maximum(self.below, 0) + np.minimum(self.above, 0))
        self._errors = errors / np.where(active.coordinates == ANGLE, 1, unit)
        return float(self._errors.max())

    def close_gaps(self) -> None:
        """After `widest_gap`: have the rows close a share of each link's gaps too. Motors rest."""
        active, by_link = self.active, np.zeros(len(self.active.slots))
        np.maximum.at(by_link, active.link_of, self._errors)
        shares = np.minimum(_SHARE, _LONGEST_WAY / by_link)
        limits = np.isinf(active.speeds)
        passed = np.where(active.signs > 0, np.minimum(self.above, 0), -np.maximum(self.below, 0))
        # A limit that has room must not count on its link's other gaps closing, as they may not.
        gaps = np.where(limits & (passed == 0), np.minimum(self.hard.gaps, 0), self.hard.gaps)
        ways = (passed * limits - gaps) * shares[active.link_of]
        masses = self.hard.masses.copy()
        masses[active.motors] = 0
        self._write(masses, self._speeds + self.hard.curves + ways / self._dt)


# The weights along and across the axis as one number, those of both spins, the curve and the gap.
_Row: TypeAlias = tuple[complex, float, float, float, float]


def _without(row: _Row, other: _Row, m: float, i1: float, i2: float) -> _Row:
    way, spin1, spin2, curve, gap = other
    weighted, weighted1, weighted2 = way.conjugate() * m, spin1 * i1, spin2 * i2
    share = ((row[0] * weighted).real + row[1] * weighted1 + row[2] * weighted2) / (
        (way * weighted).real + spin1 * weighted1 + spin2 * weighted2 + _TINY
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
        elif kind == _ANCHORS and (length := abs(offset)) > _TINY:
            axis = offset / length
        offset, local1, local2 = offset / axis, arm1 / axis, arm2 / axis
        turned = table.angle.item(second) - table.angle.item(first) * ratio
        values = offset.imag - rests[ACROSS], offset.real - rests[ALONG], turned - rests[ANGLE]

        curve = self._curve(link, axis, offset, local1, local2)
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
            ease = (way * way.conjugate()).real * m + spin1 * spin1 * i1 + spin2 * spin2 * i2
            direction = way * axis * sign + _TINY
            lever = -1j * sign / direction.conjugate()
            x, y = lever.real, lever.imag
            mass = 1 / (ease + _TINY) if ease > 0 else 0.0
            geometry = spin1 * x, spin1 * y, spin2 * x, spin2 * y, direction.real, direction.imag
            write_geometry(MEMORY, place + GEOMETRY, *geometry, mass)
            below, above, speed = (
                low - values[coordinate],
                high - values[coordinate],
                speeds[number],
            )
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

    def _curve(
        self, link: LinkValues, axis: complex, offset: complex, arm1: complex, arm2: complex
    ) -> complex:
        (first, second), limit = link.ends, _FASTEST_TURN / self._dt
        spin1 = min(max(table.angvel.item(first), -limit), limit)
        spin2 = min(max(table.angvel.item(second), -limit), limit)
        curve: complex = arm2 * (spin2 * spin2) - arm1 * (spin1 * spin1)
        if link.axis_kind != _WORLD:
            sliding = (table.linvel.item(second) - table.linvel.item(first)) / axis
            sliding += 1j * (spin2 * arm2 - spin1 * arm1)
            turning = spin1
            if link.axis_kind == _ANCHORS:
                turning = min(max(sliding.imag / (offset.real + _TINY or _TINY), -limit), limit)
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
            share = (_SHARE if error * _SHARE <= _LONGEST_WAY else _LONGEST_WAY / error) / self._dt
            for place, _, _, below, above, _, (number, sign, gap, target, geometry, mass) in rows:
                way = -gap * sign
                if math.isinf(self._speeds[number]):
                    passed = min(above, 0) if sign > 0 else -max(below, 0)
                    way = way + passed if passed else max(way, 0)
                write_number(MEMORY, place + TARGET, target + way * share)
                write_geometry(MEMORY, place + GEOMETRY, *geometry, mass * (number not in motors))
