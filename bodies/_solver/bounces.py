"""Keep a bounce from adding energy through friction, or through a third body.

An impulse P does the work P (u + v) / 2 at a point whose speed is u before and v after.

A bounce may drive a body back against another that it is leaving. To stop it there at v = 0 would
do work, so in an island with a bounce a parting point may close at v = -u. It then gets a bias of
as much, or a body whose velocity is set in every step would sink in further each time.

A bounce off a corner can reverse the slip there. Friction stops the slip that the solve ends with,
so it then pushes along the one that the bodies came with. Where that has happened, the solve goes
on with friction aiming at v = -e u instead of 0, as the normal does.
"""

import numpy as np

from .._base.checks import Rows
from .._base.tuning import JITTER
from .._model.part import Follower, part
from .._model.records import ColliderRecord
from .._munk import manifolds
from .._munk.fields import Ids
from .contacts import Contacts
from .iterations import Iterations

_NEGLIGIBLE = 1e-3  # of the normal force


@part
class Bounces(Follower):
    """Its users are the colliders that have a restitution."""

    iterations: Iterations
    contacts: Contacts

    follows = ColliderRecord

    def follow(self, collider: ColliderRecord) -> None:
        self.use(collider, collider.restitution and not collider.removed)

    def prepare(self) -> None:
        """Before gravity."""
        if (places := self.contacts.bouncing) is None or not self.users:
            return
        self._ids = ids = self.space.manifolds.ids[places]
        self._points = manifolds.end_points(ids)
        self._slips = manifolds.relative_velocities(ids, self._points[0]).imag
        self._returning: tuple[Ids, Rows] | None = None  # points, and the places of their manifolds
        if (parting := self.contacts.parting) is not None:
            (points, owners, speeds), graph = parting, self.iterations.graph
            has_bounce = np.zeros(len(graph.of_node), bool)
            has_bounce[graph.of_contact[places]] = True
            if len(chosen := has_bounce[graph.of_contact[owners]].nonzero()[0]):
                manifolds.closing_speed.set(points[chosen], speeds[chosen])
                self._returning = points[chosen], owners[chosen]

    def finish_solve(self) -> None:
        if (places := self.contacts.bouncing) is None or not self.users:
            return
        changed = self._aim_friction(places)
        if self._returning is not None:
            changed = np.concatenate([changed, self._hold_off(*self._returning)])
        if len(changed):
            iterations = self.iterations
            iterations.run(iterations.rounds_of(iterations.graph.of_contact[changed]))

    def _aim_friction(self, places: Rows) -> Rows:
        """Return the places of the manifolds whose friction has a new aim."""
        ids, (firsts, lasts) = self._ids, self._points
        forces = manifolds.forces_both_ways.get(firsts) + manifolds.forces_both_ways.get(lasts)
        pushing = forces.imag * np.sign(self._slips) > _NEGLIGIBLE * forces.real
        if len(ids := ids[pushing]):
            slips = manifolds.normal.get(ids) * 1j * self._slips[pushing]
            aims = slips * manifolds.restitution.get(ids).clip(0, 1)
            manifolds.surface_velocity.set(ids, manifolds.surface_velocity.get(ids) + aims)
        rough: Rows = places[pushing]
        return rough

    def _hold_off(self, points: Ids, places: Rows) -> Rows:
        """Return the places of the manifolds that have a new bias."""
        speeds = manifolds.relative_velocities(self.space.manifolds.ids[places], points).real
        biases = manifolds.separating_bias.get(points)  # below 0, it is the room that is left
        sinking = speeds - np.minimum(biases, 0) < -JITTER * self.space.unit
        manifolds.separating_bias.set(points[sinking], (biases - speeds)[sinking])
        held: Rows = places[sinking]
        return held
