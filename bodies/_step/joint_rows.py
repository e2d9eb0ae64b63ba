"""The geometry of the joints' rows.

The engine solves one row at a time, so two rows of a joint would undo each other's work. With a
pin far from a light body's centre, that takes hundreds of iterations to settle. So each row is made
independent of the locked rows before it, and a single pass solves a joint whole.
"""

from typing import Any, NamedTuple

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._engine import constraints, table
from .._engine.active_links import ActiveLinks
from .._engine.links import ACROSS, ALONG, ANGLE

# The parts of a row: its weights on the bodies' relative velocity along the axis and across it and
# on their two spins, and then what is added to its target for velocities, and for closing gaps.
_ALONG, _ACROSS, _SPIN1, _SPIN2, _CURVE, _GAP = range(6)
_WEIGHTS = slice(_ALONG, _SPIN2 + 1)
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
            self._by_coordinate = self._independent(self._plain_rows())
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
        if active.on_body is not None:
            arms[0] += self._offsets * active.on_body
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
        rows = self._by_coordinate[coordinates, :, links].T
        ease = _inner(rows, rows[_WEIGHTS] * self._weights[:, links])
        rows *= signs
        directions = (rows[_ALONG] + 1j * rows[_ACROSS]) * self.axes[links] + _TINY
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

    def errors(self) -> Floats:
        """How far each row's coordinate is from where it may be."""
        errors: Floats = np.maximum(self.below, 0) + np.minimum(self.above, 0)
        return errors

    def close_gaps(self, shares: Floats) -> None:
        """Have the rows close a share of each link's gaps as well. Motors rest."""
        active = self.active
        limits = np.isinf(active.speeds)
        passed = np.where(active.signs > 0, np.minimum(self.above, 0), -np.maximum(self.below, 0))
        ways = (passed * limits - self.hard.gaps) * shares[active.link_of]
        masses = self.hard.masses.copy()
        masses[active.motors] = 0
        self._write(masses, self._speeds + self.hard.curves + ways / self._dt)
