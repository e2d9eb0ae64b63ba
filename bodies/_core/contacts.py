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

A loaded point that parts has lost its support or overshot. It gets v >= -e u, and no warm start,
or the force that stopped a heavy load would go on to throw it back. A pile that is starved of
iterations could not rebuild its forces, so there only a true bounce starts cold.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _scalar
from .._base.checks import Floats, Rows
from .._base.limits import (
    BOUNCE_SPEED,
    DEEP,
    JITTER,
    NEARLY_ELASTIC,
    OVERLAP_LEFT_AFTER_A_SECOND,
    RESTING_OVERLAP,
    SHORTEST_RISE,
    SLOWEST_BOUNCE,
    TOUCH,
)
from .._munk import arbiters, contact_graph, manifolds, table
from .._munk.arbiters import Arbiter
from .._munk.layout import Ids, ids_of
from .._munk.space import Space
from .feature import Part
from .iterations import Iterations
from .records import Piece


class Points(NamedTuple):
    """The points of contact, as a solve found them."""

    gaps: Floats
    loaded: NDArray[np.bool_]  # in the solve before
    speeds: Floats  # at which the two part
    ids: Ids
    owners: Ids  # the place of each one's manifold


class Contacts(Part):
    """Prepares all contacts of a solve, and applies the rules that single ones have."""

    def start_over(self) -> None:
        self.bouncing: Rows | None = None  # the places of the manifolds that bounce in this solve
        self.cold: Rows | None = None  # the bodies that start it from no forces
        self.deep: Rows | list[int] = []  # the places of the manifolds that overlap deeply
        self._rough: RoughBounces | None = None

    def prepare(self) -> Points | None:
        """Runs in the hook. The scalar kernel lists its points only if a feature wants them."""
        space = self.space
        cold_starts = self.sim.edits.cold_starts
        gravity = self.sim.settings.gravity
        found = space.manifolds
        bouncing: list[int] = []
        points = self.bouncing = self.cold = self._rough = None
        if cold_starts:  # the forces of a teleported or reweighed body say nothing about its next
            self.cold = cold_starts.array()
            found.scale_forces(self.cold, 0.0)
            cold_starts.clear()
        if space.stretch > 1:  # an impact must keep its impulse, as a load keeps its force
            found.scale_forces(found.rows_in_impact(JITTER * space.unit), 1 / space.stretch)
        if found.few is None:
            points = prepare_contacts(space, gravity, bouncing, self.sim.iterations)
            self.deep = found.owners[points.gaps < -DEEP * space.unit]
        elif found.any:
            listed: list[Any] | None = [] if self.sim.hooks.see_contacts else None
            self.deep = _scalar.prepare_contacts(space, found.few, gravity, bouncing, listed)
            points = Points(*map(np.array, zip(*listed, strict=True))) if listed else None
        if bouncing:
            self.bouncing = np.array(sorted(set(bouncing)))
            self._rough = RoughBounces(self.bouncing, found.ids)
        return points

    def finish_bounces(self) -> None:
        if self._rough is not None and len(places := self._rough.aim_friction()):
            iterations = self.sim.iterations
            iterations.run(iterations.rounds_of(iterations.graph.of_contact[places]))

    def on_special_contact(self, arbiter: Arbiter) -> None:
        """The engine calls this for sensors, filtered contacts and unsolved pairs."""
        first, second = arbiters.proxies(arbiter, self.space.proxies)
        a, b, hooks = first.collider, second.collider, self.sim.hooks
        if not a.meets(b):  # the engine's own filters do not know every reason
            self.space.let_pass(arbiter)
            return
        if not (sensed := a.sensor or b.sensor):
            for hook in hooks.filter_contact:
                if not hook(arbiter, first, second):
                    self.space.let_pass(arbiter)
                    return
        if (
            sensed
            or not (table.flags.item(first.row) | table.flags.item(second.row)) & table.DYNAMIC
        ):
            for hook in hooks.see_unsolved:
                hook(arbiter, first, second)


def prepare_contacts(
    space: Space[Piece], gravity: complex, bounces: list[int], islands: Iterations
) -> Points:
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
    allowed = room = gaps * apart / dt
    jitter = loaded * (JITTER * unit)
    if np.count_nonzero(parting := speeds > jitter):
        starved = islands.is_starved[islands.graph.of_contact[found.owners]]
        manifolds.forces_both_ways.set(points[np.where(starved, rebounds, speeds) > jitter], 0j)
        allowed = np.maximum(allowed, np.where(loaded, rebounds, speeds) * parting)
    if space.callbacks.any_restitution:
        lossy = np.minimum(np.maximum((1 - restitutions) / NEARLY_ELASTIC, 0), 1)
        slowest = np.abs((normals * gravity.conjugate()).real) * SHORTEST_RISE + SLOWEST_BOUNCE
        bouncing = -rebounds > slowest + jitter + loaded * lossy * (BOUNCE_SPEED * unit)
        allowed = np.where(bouncing, rebounds, allowed)
        bounces += found.owners[bouncing].tolist()
    # What leaves by itself needs no push out of an overlap.
    biases = np.maximum(biases - np.abs(allowed), 0) - room
    if np.count_nonzero(apart):
        manifolds.normal_mass.set(points[found.for_all_points(apart > loaded)], 0.0)
    manifolds.closing_speed.set(points, allowed)
    manifolds.separating_bias.set(points, biases)
    return Points(gaps, loaded, speeds, points, found.owners)


# Keep friction from adding energy in a bounce.
#
# A bounce off a corner can reverse the slip there. Friction stops the slip that the solve ends
# with, so it then pushes along the one that the bodies came with: for an impulse P, and slips u
# before and v after, it does the work P (u + v) / 2 > 0. Where that has happened, the solve goes on
# with friction aiming at v = -e u instead of 0, as the normal does.


_NEGLIGIBLE = 1e-3  # of the normal force


class RoughBounces:
    """The manifolds that bounce with friction in one solve. Make it in the hook, before gravity."""

    def __init__(self, places: Rows, listed: Ids) -> None:
        self._places = places
        self._ids = ids = listed[places]
        self._firsts = ids_of(manifolds.first_point.get(ids))
        rows = contact_graph.ends_of(ids)
        arms = contact_graph.arms_of(self._firsts)
        velocities = table.linvel[rows] + 1j * table.angvel[rows] * arms
        self._tangents = manifolds.normal.get(ids) * 1j
        slips = velocities[1] - velocities[0] + manifolds.surface_velocity.get(ids)
        self._slips = (slips * self._tangents.conj()).real

    def aim_friction(self) -> Rows:
        """After the solve. Return the places of those whose friction has a new aim."""
        ids, firsts = self._ids, self._firsts
        lasts = firsts + (manifolds.point_count.get(ids) - 1) * manifolds.POINT_WORDS
        forces = manifolds.forces_both_ways.get(firsts) + manifolds.forces_both_ways.get(lasts)
        pushing = forces.imag * np.sign(self._slips) > _NEGLIGIBLE * forces.real
        rough: Rows = self._places[pushing]
        if len(ids := ids[pushing]):
            shares = manifolds.restitution.get(ids).clip(0, 1)
            aims = (self._tangents * self._slips)[pushing] * shares
            manifolds.surface_velocity.set(ids, manifolds.surface_velocity.get(ids) + aims)
        return rough
