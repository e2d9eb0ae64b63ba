"""How many solves a substep takes: one while all is calm, and more where that would go wrong.

More are needed when a large pile keeps sinking in spite of its iterations, when a joint has opened,
and when a body is about to sink into another by more than its `max_travel`.

The error of a solve grows with dt², so halving the solves makes it fourfold. They are therefore
raised above one threshold, strained, and halved only below a far lower one, unsettled.
"""

import math
from typing import Any

import numpy as np

from .. import _scalar
from .._base import checks as check
from .._base.limits import MAX_SUBSTEPS, RESTING_OVERLAP
from .._geometry.convex import around, dot, swept
from .._munk import table
from .contacts import Points
from .feature import Part, Resolve
from .records import Piece

_CALM, _UNSETTLED, _STRAINED = range(3)
_PATIENCE = 30  # calm steps, after which the effort is halved

# A loaded contact is strained if it is this much too deep, in metres, and sinks at this speed.
_DEPTH, _SINKING = 0.0005, 0.005
# Contacts are unsettled while this share of them sinks at this speed.
_MANY, _CREEPING = 0.05, 0.0002
# Above this many contacts, those figures grow in step with them, as the cost of a solve does.
_FEW_CONTACTS = 80
_OPEN, _AJAR = 0.015, 0.004  # metres or radians: gaps at which a joint is strained, and unsettled

_HOPELESS = 8  # times its reach: a body that moves so far in the shortest solve is a case for CCD
# With more fast bodies than this number and this share, searching costs as much as solving.
_FEW_FAST, _SHARE_FAST = 48, 0.05


class Effort(Part):
    """Watches the solves of one step, and chooses for the next."""

    def start_over(self) -> None:
        self._solves = self._chosen = 1
        self._calm_steps = 0
        self._verdict = _CALM

    @property
    def _most(self) -> int:
        return self.sim.settings.max_substeps // self.sim.settings.substeps or 1

    def save(self) -> dict[str, Any]:
        return {"effort": {"solves": self._solves, "calm_steps": self._calm_steps}}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self._solves = check.integer("solves", saved["effort"]["solves"], 1, MAX_SUBSTEPS)
        self._calm_steps = check.integer("calm_steps", saved["effort"]["calm_steps"], 0, _PATIENCE)
        self._chosen, self._verdict = self._solves, _CALM

    def see_contacts(self, points: Points) -> None:
        """Their speeds are what the solve before left undone."""
        plan, iterations = self.sim.plan, self.sim.iterations
        if plan.number < plan.count or self.space.manifolds.few is not None:
            return
        if self._most == 1 or not np.count_nonzero(iterations.is_large):
            return
        found, unit = self.space.manifolds, self.space.unit
        islands = iterations.graph.of_edge[found.owners]
        scale = (
            np.maximum(np.bincount(iterations.graph.of_edge[: len(found.ids)]) / _FEW_CONTACTS, 1)[
                islands
            ]
            * unit
        )
        deep = points.gaps < -RESTING_OVERLAP * unit - _DEPTH * scale
        if self._solves == 1 and not np.count_nonzero(deep):
            return
        sinking = -points.speeds * (points.loaded & iterations.is_large[islands])
        if np.count_nonzero(deep & (sinking > _SINKING * scale)):
            self._verdict = _STRAINED
        elif np.any(
            np.bincount(islands, sinking > _CREEPING * scale) > _MANY * np.bincount(islands)
        ):
            self._verdict = max(self._verdict, _UNSETTLED)

    def see_joints(self, widest_gap: float, is_too_stiff: bool, is_ringing: bool) -> None:
        """A change in the length of the solves would feed or drain a spring that rings."""
        if widest_gap > _OPEN or is_too_stiff:
            self._verdict = _STRAINED
        elif is_ringing:
            self._solves = max(self._solves, self._chosen)
            self._verdict = max(self._verdict, _UNSETTLED)
        elif widest_gap > _AJAR:
            self._verdict = max(self._verdict, _UNSETTLED)

    def end_step(self) -> None:
        if self._verdict == _STRAINED:
            self._solves = self._most
        calm = self._verdict == _CALM and self._solves > 1
        self._calm_steps = self._calm_steps + 1 if calm else 0
        if self._calm_steps >= _PATIENCE:
            self._solves //= 2
            self._calm_steps = 0
        self._verdict = _CALM

    def choose(self, dt: float) -> int:
        """The solves for substeps of `dt` seconds."""
        self._chosen = self._choose(dt)
        return self._chosen

    def _choose(self, dt: float) -> int:
        if self._solves >= (most := self._most):
            return most
        awake = self.space.awake()
        if not len(rows := awake.limited) or len(self.space.proxies) < 2:
            return self._solves
        if awake.few is not None and _scalar.are_slow(awake.few_limited, self._solves / dt):
            return self._solves
        ways = np.abs(table.linvel[rows]) + np.abs(table.angvel[rows]) * awake.spin_radii
        needs = ways / awake.max_travels
        fast = (needs > self._solves / dt).nonzero()[0]
        if len(fast):
            ways *= dt
            needs *= dt
            fast = fast[ways[fast] < _HOPELESS * most * table.reach[rows[fast]]]
        if not len(fast):
            return self._solves
        if len(fast) > _FEW_FAST + len(awake.rows) * _SHARE_FAST:
            return math.ceil(min(needs[fast].max(), most))
        longest = float(ways[fast].max())
        for i in fast[np.argsort(-needs[fast])].tolist():
            if self._may_hit(rows.item(i), longest, dt):
                return math.ceil(min(needs.item(i), most))
        return self._solves

    def _may_hit(self, row: int, longest_way: float, dt: float) -> bool:
        box = swept(
            around(table.center.item(row), table.reach.item(row)), table.linvel.item(row) * dt
        )
        # What it meets may be on its way too, and the index is a move behind.
        near = [
            other for other in self.sim.index.indexed_in(box, 2 * longest_way) if other.row != row
        ]
        if not near:
            return False
        pieces, movable = self.sim.contents.pieces_of(row), table.flags.item(row) & table.DYNAMIC
        own = {piece.collider for piece in pieces if not piece.collider.sensor}
        near = [
            other
            for other in near
            if (movable or table.flags.item(other.row) & table.DYNAMIC)
            and not other.collider.sensor
            and any(map(other.collider.meets, own))
        ]
        return any(_may_sink_in(row, pieces, other, dt) for other in near)


def _may_sink_in(row: int, pieces: list[Piece], other: Piece, dt: float) -> bool:
    """Whether a body may pass the plane between it and a piece by over its `max_travel`.

    So one that rolls along a floor or flies past a wall does not count.
    """
    center, turn = table.center.item(row), table.turn.item(row)
    distance, normal = other.placed().distance(center)
    motion = table.linvel.item(row) - table.velocity_at(other.row, center - normal * distance)
    swing = abs(table.angvel.item(row)) * table.spin_radius.item(row)
    extent = table.reach.item(row)
    if len(pieces) == 1:
        extent = pieces[0].local.support(-normal / turn) + dot(table.cog.item(row), normal / turn)
    return (swing - dot(motion, normal)) * dt - max(distance - extent, 0) > table.max_travel.item(
        row
    )
