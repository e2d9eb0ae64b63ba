"""The joints' Jacobians, effective masses and targets.

With the anchors' offset d = (x2 + r2) - (x1 + r1) and the axis u, a link has the coordinates

    across   C = u × d          J = [-u⊥, -r1 · u, u⊥, r2 · u]
    along    C = u · d          J = [-u, -r1 × u, u, r2 × u]
    angle    C = a2 - ratio a1  J = [0, -ratio, 0, 1]

where r1 reaches to the second anchor if the axis turns with the first body. A row holds J v at its
target, with the effective mass 1 / (J M⁻¹ Jᵀ).

The engine solves one row at a time, so two rows of a joint would undo each other's work. With a
pin far from a light body's centre, that takes hundreds of iterations to settle. So each row is made
orthogonal to the locked rows before it, and a single pass solves a joint whole.
"""

from typing import Any, NamedTuple

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._munk import constraints, table
from .._munk.layout import Ids
from .active import ActiveLinks
from .links import ACROSS, ALONG, ANGLE

# The parts of a row: its weights on the bodies' relative velocity along the axis and across it and
# on their two spins, and then what is added to its target for velocities, and for closing gaps.
_ALONG, _ACROSS, _SPIN1, _SPIN2, _CENTRIPETAL, _GAP = range(6)
_WEIGHTS = slice(_ALONG, _SPIN2 + 1)
SHARE = 0.5  # of a gap that one solve closes
LONGEST_WAY = 0.5  # metres or radians in one solve
TINY = 1e-100  # stands for zero where we divide
FASTEST_TURN = 0.5  # radians in a solve, up to which a parabola follows an anchor's arc


def _inner(rows: Floats, weighted: Floats) -> Floats:
    product: Floats = (rows[..., _WEIGHTS, :] * weighted).sum(axis=-2)
    return product


def _part_along(rows: Floats, other: Floats, weights: Floats) -> Floats:
    """The multiple of `other` that each row holds."""
    weighted = other[_WEIGHTS] * weights
    return _inner(rows, weighted) / (_inner(other, weighted) + TINY)


class Geometry(NamedTuple):
    """Some rows, as the engine takes them."""

    directions: Vectors
    levers: Vectors  # of both bodies
    spins: Floats  # the weights on both bodies' spins that the levers stand for
    masses: Floats
    centripetal: Floats  # what is added to their targets for velocities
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
        # An iteration adds the force (target - speed) m c / (c + m), for damping c and mass m.
        constraints.damper_share.set(ids, dampings / (dampings + self.masses + TINY))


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
            self._by_coordinate = np.concatenate(self._orthogonalize(self._plain_rows()), axis=1)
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
            axes = np.where(active.on_anchors & (lengths > TINY), offsets / lengths, axes)
        return axes

    def _plain_rows(self) -> Floats:
        """For each coordinate, the parts of a row that holds it alone."""
        active, arms = self.active, self.arms / self.axes
        rows = np.zeros((3, 6, len(self.axes)))
        centripetal = self._centripetal_bias(arms)
        if active.reaches is not None:
            arms += self._offsets * active.reaches
        rows[ALONG, _ALONG] = rows[ACROSS, _ACROSS] = rows[ANGLE, _SPIN2] = 1
        rows[ANGLE, _SPIN1] = active.ratios
        rows[ALONG, _SPIN1:_CENTRIPETAL] = -arms.imag
        rows[ACROSS, _SPIN1:_CENTRIPETAL] = arms.real
        rows[ALONG, _CENTRIPETAL] = centripetal.real
        rows[ACROSS, _CENTRIPETAL] = centripetal.imag
        rows[:, _GAP] = self.values * active.locked
        return rows

    def _centripetal_bias(self, arms: Vectors) -> Vectors:
        """The speed that makes up for the arcs on which the anchors move.

        A move changes C by J v dt + (dJ/dt) v dt² / 2, so the row aims at J v = -(dJ/dt) v dt / 2:

            (w2² r2 - w1² r1 + 2 i W s + W² d) dt / 2

        for an axis that turns at W while the anchors slide at s. Without it every solve would open
        the joint a little, and closing that costs energy.
        """
        active, limit = self.active, FASTEST_TURN / self._dt
        spins = np.minimum(np.maximum(table.angvel[active.ends], -limit), limit)
        inward = arms * (spins * spins)
        centripetal = inward[1] - inward[0]
        if active.on_body is not None or active.on_anchors is not None:
            velocities = table.linvel[active.ends] / self.axes + 1j * spins * arms
            sliding = velocities[1] - velocities[0]
            turning = 0.0 if active.on_body is None else spins[0] * active.on_body
            if active.on_anchors is not None:
                swing = (sliding.imag / (self._offsets.real + TINY)).clip(-limit, limit)
                turning = turning + swing * active.on_anchors
                # A faster swing would get a pull in step with its speed, which could compound.
                sliding.imag = np.where(active.on_anchors, swing * self._offsets.real, sliding.imag)
            centripetal += turning * (2j * sliding + turning * self._offsets)
        result: Vectors = centripetal * (self._dt / 2)
        return result

    def _orthogonalize(self, rows: Floats) -> Floats:
        """Gram-Schmidt in the metric of M⁻¹: J -= K (J M⁻¹ Kᵀ) / (K M⁻¹ Kᵀ), for a locked row K."""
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
        inv_effective_mass = _inner(rows, rows[_WEIGHTS] * self._weights.take(links, axis=1))
        rows *= signs
        directions = np.empty(len(links), complex)
        directions.real, directions.imag = rows[_ALONG], rows[_ACROSS]
        directions = directions * self.axes.take(links) + TINY
        spins = rows[_SPIN1:_CENTRIPETAL]
        masses = (inv_effective_mass > 0) / (inv_effective_mass + TINY)
        levers = spins * (-1j / directions.conj())
        return Geometry(directions, levers, spins, masses, rows[_CENTRIPETAL], rows[_GAP])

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
        self._write(self.hard.masses, self._speeds + self.hard.centripetal)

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
        shares = np.minimum(SHARE, LONGEST_WAY / by_link)
        limits = np.isinf(active.speeds)
        passed = np.where(active.signs > 0, np.minimum(self.above, 0), -np.maximum(self.below, 0))
        # A limit that has room must not count on its link's other gaps closing, as they may not.
        gaps = np.where(limits & (passed == 0), np.minimum(self.hard.gaps, 0), self.hard.gaps)
        ways = (passed * limits - gaps) * shares[active.link_of]
        masses = self.hard.masses.copy()
        masses[active.motors] = 0
        self._write(masses, self._speeds + self.hard.centripetal + ways / self._dt)
