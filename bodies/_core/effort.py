"""How many solves a substep takes: one while all is calm, and more where that would go wrong.

More are needed when a large pile keeps sinking for want of iterations, when a joint has opened or
is about to, and for a landing.

The error of a solve grows with dt², so halving the solves makes it fourfold. They are therefore
raised above one threshold, strained, and halved only below a far lower one, unsettled.
"""

from operator import ne, sub
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks as check
from .._base.limits import MAX_SUBSTEPS, RESTING_OVERLAP
from .._joints.active import ActiveLinks
from .._joints.retime import retime
from .._munk import table
from .contacts import Points
from .feature import Part, Resolve
from .predict import PRESENT, Edited, Velocities

_CALM, _UNSETTLED, _STRAINED = range(3)
_UNEDITED = Edited(False, False, False)
_PATIENCE = 30  # calm steps, after which the effort is halved

# A loaded contact is strained if it is this much too deep, in metres, and sinks at this speed.
_DEPTH, _SINKING = 0.0005, 0.005
# Contacts are unsettled while this share of them sinks or rises at this speed.
_MANY, _CREEPING = 0.05, 0.0002
# Above this many contacts, those figures grow in step with them, as the cost of a solve does. From
# so many times as many, it takes more strained contacts instead, since one slip is no sinking.
_FEW_CONTACTS, _LARGEST = 80, 4
_STIRRED = 0.5  # m/s: the spread of velocities from which a pile is not at rest
_OPEN, _AJAR = 0.04, 0.011  # of its size: gaps at which a joint is strained, and unsettled
_WHIRLING, _SWINGING = 0.5, 0.1  # the same for the radians that an arm turns in a solve
# The same in a free chain. It whips, and geometric stiffness would then take its energy.
_WHIPPING, _SWAYING = 0.17, 0.013
# If a solve has to undo a move d on an arm r, its arcs change by about d² / (2 r).
_JOLT = 0.1  # metres: the move that opens a link of half a metre by a twenty-fifth


class Effort(Part):
    """Watches the solves of one step, and chooses for the next."""

    def start_over(self) -> None:
        self._solves = self._chosen = 1
        self._calm_steps = 0
        self._verdict = _CALM
        # The counts of edits when the solves were last chosen.
        self._seen: tuple[int, ...] = -1, -1, -1

    @property
    def _most(self) -> int:
        return self.sim.settings.max_substeps // self.sim.settings.substeps or 1

    def save(self) -> dict[str, Any]:
        edited = Edited(*map(ne, self._count_edits(), self._seen))._asdict()
        counts = {"solves": self._solves, "chosen": self._chosen, "calm_steps": self._calm_steps}
        return {"effort": {**counts, "edited": edited}}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self._solves = check.integer("solves", saved["effort"]["solves"], 1, MAX_SUBSTEPS)
        self._calm_steps = check.integer("calm_steps", saved["effort"]["calm_steps"], 0, _PATIENCE)
        self._chosen = check.integer("chosen", saved["effort"]["chosen"], 1, MAX_SUBSTEPS)
        self._verdict = _CALM
        edited = [check.flag(name, saved["effort"]["edited"][name]) for name in Edited._fields]
        self._seen = tuple(map(sub, self._count_edits(), edited))

    def see_contacts(self, points: Points) -> None:
        """Their speeds are what the solve before left undone."""
        plan, iterations = self.sim.plan, self.sim.iterations
        if plan.number < plan.count or self.space.manifolds.few is not None:
            return
        if self._most == 1 or not iterations.any_large:
            return
        found, unit = self.space.manifolds, self.space.unit
        island_of = iterations.graph.of_contact[found.owners]
        sizes = np.maximum(iterations.contacts / _FEW_CONTACTS, 1)
        scale = (np.minimum(sizes, _LARGEST) * unit)[island_of]
        deep = points.gaps < -RESTING_OVERLAP * unit - _DEPTH * scale
        if self._solves == 1 and not np.count_nonzero(deep):
            return
        watched = points.loaded & (iterations.is_starved & self._are_quiet())[island_of]
        strained = watched & deep & (points.speeds < -_SINKING * scale)
        creeping = watched & (np.abs(points.speeds) > (_CREEPING * unit * sizes)[island_of])
        spared = np.maximum(iterations.contacts - _LARGEST * _FEW_CONTACTS, 0) * _MANY
        if np.count_nonzero(np.bincount(island_of, strained, len(sizes)) > spared):
            self._verdict = _STRAINED
        elif np.count_nonzero(np.bincount(island_of, creeping) > _MANY * np.bincount(island_of)):
            self._verdict = max(self._verdict, _UNSETTLED)

    def _are_quiet(self) -> NDArray[np.bool_]:
        """Whether each island moves as one. A pile that is being stirred has no shape to hold."""
        graph = self.sim.iterations.graph
        island_of, count = graph.of_node[1:], len(graph.of_node)
        linvels = table.linvel[graph.bodies]
        sums = (
            np.bincount(island_of, v, count)
            for v in (linvels.real, linvels.imag, np.abs(linvels) ** 2)
        )
        x, y, squares = np.array(list(sums)) / np.bincount(island_of, None, count)
        quiet: NDArray[np.bool_] = squares - x * x - y * y < (_STIRRED * self.space.unit) ** 2
        return quiet

    def see_joints(self, gap: float, turn: float, whip: float) -> None:
        """The widest gap, the greatest turn, and the greatest in a free chain."""
        if gap > _OPEN or turn > _WHIRLING or whip > _WHIPPING:
            self._verdict = _STRAINED
        elif gap > _AJAR or turn > _SWINGING or whip > _SWAYING:
            self._verdict = max(self._verdict, _UNSETTLED)

    def see_springs(self, is_too_stiff: bool) -> None:
        """Some are too stiff, or else ringing. A change of the solves would feed or drain those."""
        if is_too_stiff:
            self._verdict = _STRAINED
        else:
            self._solves = max(self._solves, self._chosen)
            self._verdict = max(self._verdict, _UNSETTLED)

    def spend_most(self) -> None:
        self._solves, self._calm_steps = self._most, 0

    def end_step(self) -> None:
        blow, self.sim.sweep.hardest_blow = self.sim.sweep.hardest_blow, 0.0
        if self._verdict == _STRAINED or blow * self.sim.plan.substep_dt > _JOLT * self.space.unit:
            self.spend_most()
        calm = self._verdict == _CALM and self._solves > 1
        self._calm_steps = self._calm_steps + 1 if calm else 0
        if self._calm_steps >= _PATIENCE:
            self._solves //= 2
            self._calm_steps = 0
        self._verdict = _CALM

    def choose(self, dt: float) -> int:
        """The solves for each substep of a step of `dt` seconds."""
        sim, before, most = self.sim, self._chosen, self._most
        links = sim.joint_solver.awake_links() if sim.links.count else None
        self._chosen = most if self._solves >= most else self._look_ahead(links, dt, most)
        if self._chosen != before and links is not None:
            seconds = sim.plan.substep_dt * (1 / before - 1 / self._chosen) / 2
            retime(*links.machines.pendulums(), sim.settings.gravity, seconds)
        return self._chosen

    def _look_ahead(self, links: ActiveLinks | None, dt: float, most: int) -> int:
        sim, solves, gains = self.sim, most, []
        if links is not None:
            counts = self._count_edits()
            edited = _UNEDITED if counts == self._seen else Edited(*map(ne, counts, self._seen))
            self._seen, gains = counts, links.gains(dt, edited)
        velocities = sim.prediction.make(gains, dt) if gains or sim.edits.pushed else PRESENT
        if links is not None and self._is_jolted(links, velocities, edited):
            self.spend_most()
        else:
            solves = sim.landings.solves(velocities, sim.plan.substep_dt, self._solves, most)
        if velocities is not PRESENT:
            sim.prediction.forget()
        return solves

    def _is_jolted(self, links: ActiveLinks, velocities: Velocities, edited: Edited) -> bool:
        """What a solve has left fits the joints, so only something new can jolt them."""
        if links.springs and links.rings_too_fast(self.sim.plan.substep_dt / self._solves):
            return True
        is_new = edited.scene or edited.velocities or velocities is not PRESENT
        if not (is_new or links.has_targets):
            return False
        return links.opens_by(_JOLT * self.space.unit, velocities, self.sim.plan.substep_dt)

    def _count_edits(self) -> tuple[int, int, int]:
        sim = self.sim
        return sim.edit_count(), sim.links.drive_revision, sim.edits.kicks
