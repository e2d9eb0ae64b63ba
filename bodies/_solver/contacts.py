"""Prepare the contacts, so that they neither flicker nor add energy.

The engine gives a corner a contact only while it overlaps, so a resting box would rock from one
corner to the other. Its shapes are therefore a little larger than ours, and a pair that bears a
load keeps its points through that margin as speculative contacts: they may close their gaps, but
no more. Any other pair within the margin is left alone, so the margin never shows.

A point that parts at u before a solve and at v after it does the work P (u + v) / 2 with its
impulse P. So no point may be made to leave with u + v > 0:

    closing, and fast enough to bounce    v >= -e u
    parting, where another bounces        v >= -u     see `_solver/bounces.py`
    any other                             v >= 0

A loaded point that parts has lost its support or overshot. Its u counts as e u, and it gets no warm
start, or the force that stopped a heavy load would go on to throw it back. A pile that is starved
of iterations could not rebuild its forces, so there only a true bounce starts cold.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _scalar
from .._base.checks import Floats, Rows
from .._base.limits import SLOWEST_BOUNCE, TOUCH
from .._base.tuning import (
    BOUNCE_SPEED,
    DEEP,
    JITTER,
    NEARLY_ELASTIC,
    OVERLAP_LEFT_AFTER_A_SECOND,
    PRESSED,
    RESTING_OVERLAP,
    SHORTEST_RISE,
)
from .._model.hooks import Hooks
from .._model.marks import Marks
from .._model.part import Part, part
from .._model.settings import Settings
from .._munk import arbiters, manifolds, table
from .._munk.arbiters import Arbiter
from .._munk.fields import Ids
from .iterations import Iterations


class Points(NamedTuple):
    """The points of contact, as a solve found them."""

    gaps: Floats
    loaded: NDArray[np.bool_]  # in the solve before
    speeds: Floats  # at which the two part
    ids: Ids
    owners: Ids  # the place of each one's manifold


@part
class Contacts(Part):
    """Prepares all contacts of a solve, and applies the rules that single ones have."""

    settings: Settings
    hooks: Hooks
    marks: Marks
    iterations: Iterations

    def start_over(self) -> None:
        self.bouncing: Rows | None = None  # the places of the manifolds that bounce in this solve
        self.cold: Rows | None = None  # the bodies that start it from no forces
        # Of the points that overlap deeply: the places of their manifolds, and their depths.
        self.deep: tuple[Rows, Floats] | None = None
        self.parting: tuple[Any, ...] | None = None  # with a bounce: points, owners and speeds

    def prepare(self) -> Points | None:
        """Runs in the hook. The scalar kernel lists its points only if a feature wants them."""
        space, found, cold_starts = self.space, self.space.manifolds, self.marks.cold_starts
        self.bouncing = self.cold = self.parting = self.deep = None
        if cold_starts:  # the forces of a turned or reweighed body say nothing about its next
            self.cold = cold_starts.array()
            found.scale_forces(self.cold, 0.0)
            cold_starts.clear()
        if space.stretch > 1:  # an impact must keep its impulse, as a load keeps its force
            found.scale_forces(found.rows_in_impact(JITTER * space.unit), 1 / space.stretch)
        if not found.any:
            return None
        gravity = self.settings.gravity
        deep_from = min(DEEP * space.unit, PRESSED * space.awake().thinnest)
        if found.few is None:
            return self._prepare_many(gravity, deep_from)
        listed: list[Any] | None = [] if self.hooks.see_contacts else None
        deep, bounces, partings = _scalar.prepare_contacts(space, gravity, deep_from, listed)
        if deep:
            self.deep = np.array([place for place, _ in deep]), np.array([each for _, each in deep])
        if bounces:
            self.bouncing = np.array(sorted(set(bounces)))
            self.parting = tuple(map(np.array, zip(*partings, strict=True))) or None
        return Points(*map(np.array, zip(*listed, strict=True))) if listed else None

    def _prepare_many(self, gravity: complex, deep_from: float) -> Points:
        space, islands = self.space, self.iterations
        found, dt, unit = space.manifolds, space.dt, space.unit
        points, owners = found.points, found.owners
        # As the engine leaves it, the bias is the whole overlap of its larger shapes.
        gaps = found.margins - manifolds.separating_bias.get(points) * dt
        if len(deep := (gaps < -deep_from).nonzero()[0]):
            self.deep = owners[deep], -gaps[deep]
        normals = manifolds.normal.get(found.owner_ids)
        found.move_to_true_surfaces(normals)
        loaded = manifolds.force.get(points) > 0
        rebounds = manifolds.closing_speed.get(points)
        restitutions = manifolds.restitution.get(found.owner_ids)
        speeds = rebounds / restitutions
        biases = np.minimum(gaps + RESTING_OVERLAP * unit, 0.0)
        biases *= (OVERLAP_LEFT_AFTER_A_SECOND**dt - 1) / dt
        apart = gaps > TOUCH * unit
        room = np.where(apart, gaps, 0.0) / dt  # the speed at which a speculative point may close
        allowed = room  # the same for any point
        leaving = room  # the speed at which one parts, if that is more
        jitter = loaded * (JITTER * unit)
        if np.count_nonzero(parting := speeds > jitter):
            cold = parting
            if islands.any_large:  # no other can be starved
                starved = islands.is_starved[islands.graph.of_contact][owners]
                cold = np.where(starved, rebounds, speeds) > jitter
            manifolds.forces_both_ways.set(points[cold], 0j)
            leaving = np.maximum(room, np.where(loaded, rebounds, speeds) * parting)
        if space.callbacks.any_restitution:
            lossy = np.minimum(np.maximum((1 - restitutions) / NEARLY_ELASTIC, 0), 1)
            slowest = np.abs((normals * gravity.conjugate()).real) * SHORTEST_RISE + SLOWEST_BOUNCE
            bouncing = -rebounds > slowest + jitter + loaded * lossy * (BOUNCE_SPEED * unit)
            if np.count_nonzero(bouncing):
                self.bouncing = np.bincount(owners[bouncing]).nonzero()[0]
                if len(places := (leaving > room).nonzero()[0]):
                    self.parting = points[places], owners[places], leaving[places]
                allowed, leaving = (np.where(bouncing, rebounds, each) for each in (room, leaving))
        if leaving is not room:  # what leaves by itself needs no push out of an overlap
            biases = np.maximum(biases - np.abs(leaving), 0)
        idle = apart & ~loaded
        if np.count_nonzero(idle):
            manifolds.normal_mass.set(points[found.for_all_points(idle)], 0.0)
        manifolds.closing_speed.set(points, allowed)
        manifolds.separating_bias.set(points, biases - room)
        return Points(gaps, loaded, speeds, points, owners)

    def on_special_contact(self, arbiter: Arbiter) -> None:
        """The engine calls this for sensors, filtered contacts and unsolved pairs."""
        first, second = arbiters.proxies(arbiter, self.space.proxies)
        a, b, hooks = first.collider, second.collider, self.hooks
        # The engine's own filters do not know every reason. A fixed piece has images of its own.
        if not a.meets(b) or (first.lap and b.is_fixed) or (second.lap and a.is_fixed):
            self.space.let_pass(arbiter)
            return
        if not (sensed := a.sensor or b.sensor):
            for hook in hooks.filter_contact:
                if not hook(arbiter, first, second):
                    self.space.let_pass(arbiter)
                    return
        flags = table.flags.item
        if sensed or not (flags(first.row) | flags(second.row)) & table.DYNAMIC:
            for hook in hooks.see_unsolved:
                hook(arbiter, first, second)
