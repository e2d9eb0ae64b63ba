"""Hand a blow on through bouncy bodies that touch, as in Newton's cradle.

Solved together with a bounce, contacts that bear no load would make such bodies act as one. In
truth the blow reaches them one after another. So they are left out at first. Then, for as long as
any of them is closing, those bounce in a pass of their own: v = -e u. No pass adds energy.

A heap, in which bodies do press on each other, takes its blows together. That is several times
cheaper, and no one could tell.
"""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows
from .._base.limits import SLOWEST_BOUNCE
from .._base.rows import is_in
from .._base.tuning import JITTER, LEAST_RESTITUTION_FOR_BLOWS, SHORTEST_RISE
from .._model.part import Follower, part
from .._model.records import ColliderRecord
from .._model.settings import Settings
from .._munk import manifolds
from .._munk.fields import Ids
from .contacts import Contacts
from .iterations import Iterations

_UNLOADED = 0.01  # m/s that a contact's force may have taken away in the solve before
_AT_REST = 0.1  # m/s: two that part any faster do not count as touching
_ITERATIONS = 16  # in each pass
# The passes are cut to this many over the count of points, or else to the second. What is left of a
# blow then goes on in the next solve.
_WORK, _FEWEST_PASSES = 2_000, 4


@part
class Blows(Follower):
    """Its users are the colliders that may be so bouncy."""

    settings: Settings
    iterations: Iterations
    contacts: Contacts

    follows = ColliderRecord

    def start_over(self) -> None:
        self._places: Rows | None = None  # in `Manifolds.points`, of those that hand a blow on
        self._spent: Ids | None = None  # the manifolds that did so in the latest solve

    def follow(self, collider: ColliderRecord) -> None:
        self.use(
            collider, collider.restitution >= LEAST_RESTITUTION_FOR_BLOWS and not collider.removed
        )

    def clear_spent_forces(self) -> None:
        """A blow that has passed must not start the next solve."""
        spent, self._spent = self._spent, None
        if spent is not None and (found := self.space.manifolds).any:
            for points in manifolds.end_points(found.ids[is_in(found.ids, spent)]):
                manifolds.forces_both_ways.set(points, 0j)

    def prepare(self) -> None:
        found, bouncing = self.space.manifolds, self.contacts.bouncing
        self._places = None
        if bouncing is None or not self.users or len(bouncing) == len(found.ids):
            return
        graph, is_bouncing = self.iterations.graph, np.zeros(len(found.ids), bool)
        has_bounce = np.zeros(len(graph.of_node), bool)
        is_bouncing[bouncing] = has_bounce[graph.of_contact[bouncing]] = True
        is_near = has_bounce[graph.of_contact] & ~is_bouncing
        if not np.count_nonzero(is_near):
            return
        points, masses = found.points, manifolds.normal_mass.get(found.points)
        is_unloaded = manifolds.force.get(points) < masses * (_UNLOADED * self.space.unit)
        is_unloaded = found.for_all_points(is_unloaded)
        is_inner = graph.contact_ends[0] * graph.contact_ends[1] != 0
        has_bounce[graph.of_contact[is_inner & ~is_unloaded[: len(is_inner)] & is_near]] = False
        is_bouncing &= has_bounce[graph.of_contact]
        is_near &= has_bounce[graph.of_contact]
        is_bouncy = manifolds.restitution.get(found.owner_ids) >= LEAST_RESTITUTION_FOR_BLOWS
        waits = is_unloaded & is_bouncy & is_near[found.owners]
        if np.count_nonzero(waits):
            speeds = np.abs(manifolds.relative_velocities(found.owner_ids, points).real)
            waits &= found.for_all_points(speeds < _AT_REST * self.space.unit)
        if np.count_nonzero(waits):
            self._places = (waits | is_bouncing[found.owners]).nonzero()[0]
            self._masses = masses[self._places]
            manifolds.normal_mass.set(points[waits], 0.0)
            manifolds.forces_both_ways.set(points[waits], 0j)

    def finish_solve(self) -> None:
        if (places := self._places) is None:
            return
        found, iterations = self.space.manifolds, self.iterations
        points, ids, owners = found.points[places], found.owner_ids[places], found.owners[places]
        rooms = np.maximum(-manifolds.separating_bias.get(points), 0)
        rises = np.abs((manifolds.normal.get(ids) * self.settings.gravity.conjugate()).real)
        slowest = rises * SHORTEST_RISE + SLOWEST_BOUNCE
        restitutions = manifolds.restitution.get(ids)
        spent, is_resting = np.zeros(len(points), complex), np.zeros(len(points), bool)

        def whole(truths: NDArray[np.bool_]) -> NDArray[np.bool_]:
            """For each point, whether it holds for any point of its manifold."""
            return np.bincount(owners, truths)[owners] > 0

        rounds = iterations.rounds_of(iterations.graph.of_contact[owners], _ITERATIONS)
        for _ in range(max(_WORK // len(points), _FEWEST_PASSES)):
            speeds = manifolds.relative_velocities(ids, points).real
            is_closing = whole(speeds + rooms < -JITTER * self.space.unit) & ~is_resting
            if not np.count_nonzero(is_closing):
                break
            bounces = is_closing & whole(-restitutions * speeds > slowest)
            forces = manifolds.forces_both_ways.get(points)
            spent += forces * ~is_resting
            manifolds.forces_both_ways.set(points, forces * is_resting)
            is_resting |= is_closing & ~bounces  # too slow to bounce: it holds from now on
            manifolds.normal_mass.set(points, self._masses * (is_closing | is_resting))
            manifolds.closing_speed.set(points, np.where(bounces, restitutions * speeds, rooms))
            iterations.run(rounds)

        # Leave each point as if it had been solved for the speed that it has, for later passes.
        forces = manifolds.forces_both_ways.get(points) + spent
        speeds = manifolds.relative_velocities(ids, points).real
        manifolds.forces_both_ways.set(points, forces)
        manifolds.normal_mass.set(points, self._masses)
        aims = np.where(forces.real > 0, -speeds, np.maximum(rooms, -speeds))
        manifolds.closing_speed.set(points, aims)
        if np.count_nonzero(manifolds.separating_bias.get(points) > 0):  # push out of overlaps
            iterations.run(rounds)
        self._spent = ids[spent != 0]
