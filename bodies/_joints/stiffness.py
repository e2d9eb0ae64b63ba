"""Geometric stiffness: keep a taut chain from swinging across faster than a solve can follow.

A tension T on an arm r resists a turn with the stiffness T r, and in a rope of length L it resists
a move across with T / L. A solve of dt is stable only while mass > stiffness * dt² / 4. So a link
that is too light for its tension gets the inertia 2 T r dt² for that solve, and a rope's ends get a
mass of 2 T dt² / L between them, which a damper row carries. In a zigzag a link turns about
the middle of its anchors, so the inertia of its mass about that point counts toward what it needs.

Inertia that was added since the solve before starts at rest, or it would bring energy with it.
"""

import numpy as np

from .._base.checks import Floats, Rows
from .._base.limits import MAX_MASS
from .._base.rows import Values
from .._base.tuning import STIFFNESS_SAFETY
from .._munk import table
from .batch import TINY, Batch, Jacobian
from .links import ACROSS, Axis, Links, Role
from .pulleys import Pulleys
from .springs import speed_of

_SPARE = 1  # of its own inertia: what that safety can do without while a link is only just taut
_NONE: Rows = np.empty(0, np.intp)


class GeometricStiffness:
    """Of the active links. It costs a solve next to nothing while no link is nearly taut."""

    def __init__(self, links: Links, slots: Rows, bodies: Rows, body_of: Rows) -> None:
        """`body_of` has the places in `bodies` of both ends of each link."""
        self._links, self._slots = links, slots
        self._bodies, self._body_of = bodies, body_of.ravel()
        counts, arms = np.bincount(self._body_of)[body_of], np.abs(links.table["arms"][slots].T)
        inv_inertias = table.inv_inertia[bodies][body_of]
        can_turn = links.table["rows"][slots] & 1 << Role.LOCK_ANGLE == 0
        # Only a chain or a pulley can pull on a body far harder than its own weight does.
        is_pulled = (counts > 1) | (links.table["axis_kind"][slots] == Axis.PULLEY)
        self._levers = arms * (is_pulled & (inv_inertias > 0) & can_turn)
        middles = np.zeros(len(bodies), complex)
        np.add.at(middles, body_of, links.table["arms"][slots].T / counts)
        self._spare = table.mass[bodies] * np.abs(middles) ** 2 + _SPARE * table.inertia[bodies]
        inertias = (table.inertia[bodies] + self._spare)[body_of]
        self._inv_load_limits = np.maximum(
            *np.where(self._levers, self._levers * counts / inertias, 0)
        )
        self._ropes: list[tuple[Batch, Values, Values]] = []
        self._pulleys: list[Pulleys] = []
        self.tautness = np.inf  # the most of any link's load times its inv_load_limit
        self._was_taut = False
        self.stiffened = _NONE  # the bodies that have more inertia in this solve

    def watch(self, batch: Batch, places: Values) -> None:
        """Give a batch its inv_load_limit, if its links are in a chain or are ropes."""
        inv_load_limits = batch.ops.get(self._inv_load_limits, places)
        if Role.BRACE in batch.ids:
            get, (stiffness, _, most) = batch.ops.get, batch.column("spring")
            ends = zip((batch.first, batch.second), batch.column("arms"), strict=True)
            inv_mass = sum(
                get(table.inv_mass, e) + get(table.inv_inertia, e) * abs(r) ** 2 for e, r in ends
            )
            self._ropes.append((batch, 1 / inv_mass, (most > 0) / (stiffness + TINY)))
            batch.rope_inv_load_limit = STIFFNESS_SAFETY * 2 * inv_mass
        elif isinstance(batch, Pulleys):
            self._pulleys.append(batch)
        if Role.BRACE in batch.ids or isinstance(batch, Pulleys) or batch.ops.any(inv_load_limits):
            batch.inv_load_limit = STIFFNESS_SAFETY * inv_load_limits

    def add(self, dt: float) -> bool:
        """For one solve, whose masses are over its length. Return whether any may be stiffened."""
        is_taut = not self.tautness * dt * dt <= 1
        self.stiffened = _NONE
        if not (is_taut or self._was_taut):
            return False
        self._was_taut, links, slots = is_taut, self._links.table, self._slots
        now = (np.abs(links["load"][slots]) + links["closing_load"][slots]) * (
            STIFFNESS_SAFETY * dt
        )
        before = np.minimum(now, links["stiffened"][slots] / dt)
        links["closing_load"][slots], links["stiffened"][slots] = 0, now * dt
        if self._ropes or self._pulleys:
            links["kept"][slots] = before
        bodies = self._bodies
        own = table.solver_inv_inertia[bodies]
        eased = self._eased(own, now, dt)
        self.stiffened = bodies[eased < own]
        if len(self.stiffened):
            kept = self._eased(own, before, dt)
            table.solver_inv_inertia[bodies] = eased
            table.angvel[bodies] *= np.fmin(eased / kept, 1)
        return bool(len(self.stiffened) or self._ropes or self._pulleys)

    def _eased(self, inv_inertias: Floats, tensions: Floats, dt: float) -> Floats:
        needed = np.bincount(self._body_of, (tensions * self._levers).ravel()) - self._spare / dt
        eased: Floats = np.fmin(inv_inertias, 1 / np.fmax(needed, TINY))
        return eased

    def brace_ropes(self, dt: float) -> None:
        for batch, mass, compliance in self._ropes:
            row, (now, before) = batch.jacobians[ACROSS], self._wanted(batch, dt)
            length = batch.length + now / (STIFFNESS_SAFETY * dt) * compliance + TINY
            added = _beyond(batch, mass, dt, now / length, before / length)
            _brace(row, batch.ids[Role.BRACE], speed_of(batch, row), *added)
        for batch in self._pulleys:
            now, before = self._wanted(batch, dt)
            for ids, side in batch.braces:
                (row, speed), scale = side.across(), side.share / side.length
                added = _beyond(batch, 1 / side.inv_anchor_mass, dt, now * scale, before * scale)
                _brace(row, ids, speed, *added)

    def _wanted(self, batch: Batch, dt: float) -> tuple[Values, Values]:
        """The mass over dt for a rope of length 1, and the part that it had in the solve before."""
        links, get = self._links.table, batch.ops.get
        return get(links["stiffened"], batch.slots) / dt, get(links["kept"], batch.slots)

    def note_closing_loads(self, batches: list[Batch]) -> None:
        """Closing its gaps pulls on a chain too, and would make its links zigzag."""
        column, most = self._links.table["closing_load"], 0.0
        for batch in batches:
            if batch.inv_load_limit is not None:
                load = batch.ops.min(abs(batch.load_of(batch.forces())[0]), MAX_MASS)
                column[batch.slots] = load
                most = max(most, batch.tautness(load))
        self.tautness += most


def _beyond(batch: Batch, own_mass: Values, dt: float, *wanted: Values) -> list[Values]:
    return [batch.ops.max(each - own_mass / (2 * dt), 0.0) for each in wanted]


def _brace(row: Jacobian, ids: Values, speed: Values, added: Values, kept: Values) -> None:
    """A mass m between two bodies is a damper of m / dt that aims at their present speed."""
    row.write_damper(ids, added, speed * kept / (added + TINY))
