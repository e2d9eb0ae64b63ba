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
from .._base.checks import Rows
from .._base.limits import MAX_SUBSTEPS
from .._base.plan import Plan
from .._base.tuning import (
    CALM_STEPS_FOR_PILES,
    CALM_STEPS_TO_HALVE,
    CONTACTS_AT_FULL_CARE,
    CREEPING_SHARE,
    CREEPING_SPEED,
    JOINT_GAP_TO_HOLD,
    JOINT_GAP_TO_STRAIN,
    JOLT_TRAVEL,
    LEAST_RESTITUTION_FOR_BLOWS,
    MOST_LENIENCE,
    RESTING_OVERLAP,
    SINKING_DEPTH,
    SINKING_SPEED,
    STEPS_TO_NEXT_BOUNCE,
    STIRRED_SPEED,
    TURN_TO_HOLD,
    TURN_TO_STRAIN,
    WHIP_TO_HOLD,
    WHIP_TO_STRAIN,
)
from .._joints.active import ActiveLinks
from .._joints.links import Links
from .._joints.retime import retime
from .._joints.solve import JointSolver, Strain
from .._model.marks import Marks
from .._model.part import Part, Resolve, part
from .._model.settings import Settings
from .._munk import manifolds, table
from .._sweep.sweep import Sweep
from .contacts import Points
from .iterations import Iterations
from .landings import Landings
from .predict import PRESENT, Edited, Prediction, Velocities

_CALM, _UNSETTLED, _STRAINED = range(3)
_UNEDITED = Edited(False, False, False)


@part
class Effort(Part):
    """Watches the solves of one step, and chooses for the next."""

    plan: Plan
    settings: Settings
    links: Links
    marks: Marks
    iterations: Iterations
    joint_solver: JointSolver
    sweep: Sweep
    prediction: Prediction
    landings: Landings

    def start_over(self) -> None:
        self._solves = self._chosen = 1
        self._calm_steps = 0  # below 0 while more bounces are likely
        self._verdict, self._has_bounced = _CALM, False
        self._cause = "earlier strain"  # of the solves that have yet to calm down
        # The counts of edits when the solves were last chosen.
        self._seen: tuple[int, ...] = -1, -1, -1

    @property
    def _most(self) -> int:
        return self.settings.max_substeps // self.settings.substeps or 1

    def save(self) -> dict[str, Any]:
        edited = Edited(*map(ne, self._count_edits(), self._seen))._asdict()
        counts = {"solves": self._solves, "chosen": self._chosen, "calm_steps": self._calm_steps}
        return {"effort": {**counts, "edited": edited}}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self._solves = check.integer("solves", saved["effort"]["solves"], 1, MAX_SUBSTEPS)
        self._calm_steps = check.integer(
            "calm_steps", saved["effort"]["calm_steps"], -STEPS_TO_NEXT_BOUNCE, CALM_STEPS_TO_HALVE
        )
        self._chosen = check.integer("chosen", saved["effort"]["chosen"], 1, MAX_SUBSTEPS)
        self._verdict, self._has_bounced = _CALM, False
        edited = [check.flag(name, saved["effort"]["edited"][name]) for name in Edited._fields]
        self._seen = tuple(map(sub, self._count_edits(), edited))

    def see_contacts(self, points: Points) -> None:
        """Their speeds are what the solve before left undone."""
        plan, iterations = self.plan, self.iterations
        if plan.number < plan.count or self.space.manifolds.few is not None:
            return
        if self._most == 1 or not iterations.any_large:
            return
        found, unit = self.space.manifolds, self.space.unit
        island_of = iterations.graph.of_contact[found.owners]
        sizes = np.maximum(iterations.contacts / CONTACTS_AT_FULL_CARE, 1)
        scale = (np.minimum(sizes, MOST_LENIENCE) * unit)[island_of]
        deep = points.gaps < -RESTING_OVERLAP * unit - SINKING_DEPTH * scale
        if self._solves == 1 and not np.count_nonzero(deep):
            return
        watched = points.loaded & (iterations.is_starved & self._are_quiet())[island_of]
        strained = watched & deep & (points.speeds < -SINKING_SPEED * scale)
        creeping = watched & (np.abs(points.speeds) > (CREEPING_SPEED * unit * sizes)[island_of])
        spared = (
            np.maximum(iterations.contacts - MOST_LENIENCE * CONTACTS_AT_FULL_CARE, 0)
            * CREEPING_SHARE
        )
        if np.count_nonzero(np.bincount(island_of, strained, len(sizes)) > spared):
            self._strain("sinking pile")
        elif np.count_nonzero(
            np.bincount(island_of, creeping) > CREEPING_SHARE * np.bincount(island_of)
        ):
            self._verdict = max(self._verdict, _UNSETTLED)

    def _are_quiet(self) -> NDArray[np.bool_]:
        """Whether each island moves as one. A pile that is being stirred has no shape to hold."""
        graph = self.iterations.graph
        island_of, count = graph.of_node[1:], len(graph.of_node)
        linvels = table.linvel[graph.bodies]
        sums = (
            np.bincount(island_of, v, count)
            for v in (linvels.real, linvels.imag, np.abs(linvels) ** 2)
        )
        x, y, squares = np.array(list(sums)) / np.bincount(island_of, None, count)
        quiet: NDArray[np.bool_] = squares - x * x - y * y < (STIRRED_SPEED * self.space.unit) ** 2
        return quiet

    def see_joints(self, strain: Strain) -> None:
        gap, turn, whip, is_too_stiff, is_ringing = strain
        if gap > JOINT_GAP_TO_STRAIN:
            self._strain("open joint")
        elif turn > TURN_TO_STRAIN or whip > WHIP_TO_STRAIN:
            self._strain("fast swing")
        elif gap > JOINT_GAP_TO_HOLD or turn > TURN_TO_HOLD or whip > WHIP_TO_HOLD:
            self._verdict = max(self._verdict, _UNSETTLED)
        if is_too_stiff:
            self._strain("stiff spring")
        elif is_ringing:  # a change of the solves would feed or drain it
            if self._chosen > self._solves:
                self._solves, self._cause = self._chosen, "stiff spring"
            self._verdict = max(self._verdict, _UNSETTLED)

    def see_bounces(self, places: Rows) -> None:
        """A bounce between jointed bodies gives a swing to one that then curves another way.

        That errs by a share of the turn in a solve, and in Newton's cradle the errors add up.
        """
        ids = self.space.manifolds.ids[places]
        ends = manifolds.ends_of(ids[manifolds.restitution.get(ids) >= LEAST_RESTITUTION_FOR_BLOWS])
        are_jointed = (table.constraints[ends] != 0) & (table.flags[ends] & table.DYNAMIC != 0)
        self._has_bounced |= bool(np.count_nonzero(are_jointed[0] & are_jointed[1]))

    def _strain(self, cause: str) -> None:
        self._verdict, self._cause = _STRAINED, cause

    def request_maximum(self, cause: str) -> None:
        self._solves, self._calm_steps, self._cause = self._most, 0, cause

    def end_step(self) -> None:
        blow, self.sweep.hardest_blow = self.sweep.hardest_blow, 0.0
        if self._has_bounced:
            self.request_maximum("jolt")
            self._calm_steps, self._has_bounced = -STEPS_TO_NEXT_BOUNCE, False
        elif self._verdict == _STRAINED:
            self.request_maximum(self._cause)
        elif blow * self.plan.substep_dt > JOLT_TRAVEL * self.space.unit:
            self.request_maximum("jolt")
        calm = self._verdict == _CALM and self._solves > 1
        if calm:
            self._calm_steps += 1
        elif self._calm_steps > 0:
            self._calm_steps = 0
        has_joints = self.links.count and self.joint_solver.active is not None
        is_patient = has_joints or self.settings.allow_sleep
        if self._calm_steps >= (CALM_STEPS_TO_HALVE if is_patient else CALM_STEPS_FOR_PILES):
            self._solves //= 2
            self._calm_steps = 0
        self._verdict = _CALM

    def choose(self, dt: float) -> int:
        """The solves for each substep of a step of `dt` seconds."""
        before, most = self._chosen, self._most
        links = self.joint_solver.awake_links() if self.links.count else None
        self._chosen = most if self._solves >= most else self._look_ahead(links, dt, most)
        if self._chosen != before and links is not None:
            seconds = self.plan.substep_dt * (1 / before - 1 / self._chosen) / 2
            retime(*links.machines.pendulums(), self.settings.gravity, seconds)
        return self._chosen

    def reason(self) -> str:
        """For the solves that were chosen last."""
        if self._chosen > self._solves:
            return "landing"
        return self._cause if self._chosen > 1 else "calm"

    def _look_ahead(self, links: ActiveLinks | None, dt: float, most: int) -> int:
        solves, gains = most, []
        if links is not None:
            counts = self._count_edits()
            edited = _UNEDITED if counts == self._seen else Edited(*map(ne, counts, self._seen))
            self._seen, gains = counts, links.gains(dt, edited)
        velocities = self.prediction.make(gains, dt) if gains or self.marks.pushed else PRESENT
        if links is not None and self._is_jolted(links, velocities, edited):
            self.request_maximum("jolt")
        else:
            solves = self.landings.solves(velocities, self.plan.substep_dt, self._solves, most)
        if velocities is not PRESENT:
            self.prediction.forget()
        return solves

    def _is_jolted(self, links: ActiveLinks, velocities: Velocities, edited: Edited) -> bool:
        """What a solve has left fits the joints, so only something new can jolt them."""
        if links.springs and links.rings_too_fast(self.plan.substep_dt / self._solves):
            return True
        is_new = edited.scene or edited.velocities or velocities is not PRESENT
        if not (is_new or links.has_targets):
            return False
        return links.opens_by(JOLT_TRAVEL * self.space.unit, velocities, self.plan.substep_dt)

    def _count_edits(self) -> tuple[int, int, int]:
        return self.marks.edit_count(), self.links.drive_revision, self.marks.kicks
