"""Prepare the joints for each solve. After it, measure their loads and close their gaps."""

from typing import Any

import numpy as np

from .._base.checks import Rows
from .._base.rows import Values, is_in
from .._core.feature import Feature
from .._core.records import JointRecord
from .._munk import constraints, manifolds, table
from .active import ActiveLinks
from .links import CARRIED, Role, has_role

# Shares of a link's size. A wide gap is closed in each solve, one above the slack in the last of
# each substep, and any less only once in a round of so many steps.
_WIDE, _SLACK, _NEGLIGIBLE, _ROUND = 1e-2, 5e-4, 5e-5, 8
# The position pass gives an island no more iterations than its solve did. Unless the world asks for
# them, they are also cut to this work, or else to this count: the next solves close what is left.
_WORK, _ITERATIONS = 1_000, 16


class JointSolver(Feature):
    """Rows hold velocities only. A position pass closes what gaps are left, and adds no speed."""

    follows = JointRecord

    def start_over(self) -> None:
        self._kept: ActiveLinks | None = None
        self._jointed: tuple[Any, ...] = (None,)  # of the islands with joints
        self.active: ActiveLinks | None = None  # in the latest solve

    def follow(self, _joint: JointRecord) -> None:
        self.use(self, self.sim.links.count)

    def awake_links(self) -> ActiveLinks | None:
        if not (self.users and (listed := self.space.listed_constraints())):
            return None
        if self._kept is None or self._kept.key != (listed, self.sim.links.revision):
            self._kept = ActiveLinks(self.sim.links, listed)
        return self._kept if self._kept.batches else None

    def prepare_constraints(self) -> None:
        self.active = active = self.awake_links()
        if active is None:
            return
        dt = self.space.dt
        if (cold := self.sim.contacts.cold) is not None:
            self._start_cold(active, cold)
        is_stiffened = active.stiffness.add(dt)
        for batch in active.batches:
            batch.prepare(dt, is_stiffened)
        if is_stiffened:
            active.stiffness.brace_ropes(dt)
        for springs in active.springs.values():
            springs.prepare(dt, self.sim.iterations)

    def _start_cold(self, active: ActiveLinks, rows: Rows) -> None:
        places = np.flatnonzero(is_in(active.ends, rows).any(axis=0))
        pins, others = active.ids[places, Role.PIN], active.ids[places, : Role.MOTOR + 1]
        pins = pins[pins != 0]
        constraints.force.set(np.concatenate([pins, pins + 1, others[others != 0]]), 0.0)
        for name in (*CARRIED, "soft_forces"):
            self.sim.links.table[name][active.slots[places]] = 0

    def warm_start(self) -> None:
        if self.active is not None:
            for springs in self.active.springs.values():
                springs.start_warm()

    def after_solve(self) -> None:
        if (active := self.active) is None:
            return
        weight, tautness, widest = 1 / self.sim.plan.number, 0.0, 0.0
        is_too_stiff, is_ringing, errors = False, False, []
        for winches in active.winches:
            for slot, length in winches.wind(self.sim.plan.move_dt):
                joint = self.sim.joints.by_slot[slot]
                joint.spec = joint.spec._with(length=length)
        for batch in active.batches:
            forces = batch.forces()
            if springs := active.springs.get(batch):
                forces += springs.forces()
                is_too_stiff |= springs.is_too_stiff
                is_ringing |= springs.is_ringing
            if (taut := batch.measure(forces, weight)) > tautness:
                tautness = taut
            errors.append(own := batch.errors())
            if (error := batch.ops.largest(own / batch.size)) > widest:
                widest = error
        active.stiffness.tautness = tautness
        plan = self.sim.plan
        is_due = plan.number == plan.count and not self.sim.clock.ticks % _ROUND
        least = _SLACK if plan.solve == plan.solves - 1 else _WIDE
        if widest > (_NEGLIGIBLE if is_due else least):
            self._close_gaps(active, errors, is_wide=widest > _WIDE)
        self.sim.effort.see_joints(widest, is_too_stiff, is_ringing)
        if active.stiffness.turns_heavily:
            self.space.reset_solver_masses(active.bodies)

    def _close_gaps(self, active: ActiveLinks, errors: list[Values], is_wide: bool) -> None:
        """Add what closes the gaps to the bias velocities. All else is then put back.

        A gap closed with real velocity feeds back, and a bridge shakes itself apart. So the engine
        solves the joints' rows once more, and its result counts for this move only. The contacts of
        jointed bodies take part, or a joint would pull a light foot into the ground. Motors rest.
        """
        ids, iterations, found = active.force_ids, self.sim.iterations, self.space.manifolds
        if self._jointed[0] is not iterations.key:
            graph = iterations.graph
            jointed = np.zeros(len(graph.of_node), bool)
            jointed[graph.of_node[table.node[active.bodies]]] = True
            jointed[0] = False
            islands = jointed.nonzero()[0]
            most = iterations.rounded(np.maximum(_WORK / iterations.work[islands], _ITERATIONS))
            rounds = iterations.rounds_of(islands, most, ~has_role(graph.rows, Role.MOTOR))
            members = graph.bodies[jointed[graph.of_node[1:]]], jointed[graph.of_contact]
            self._jointed = iterations.key, rounds, *members
        _, rounds, bodies, contacts = self._jointed
        points = found.points[contacts.take(found.owners)] if found.any else ids[:0]
        linvels, angvels = table.linvel[bodies], table.angvel[bodies]
        forces = constraints.force.get(ids)
        constraints.force.set(ids, 0.0)
        if len(points):
            table.linvel[bodies] = linvels + table.bias[bodies]
            table.angvel[bodies] = angvels + table.angular_bias[bodies]
            contact_forces = manifolds.forces_both_ways.get(points)
            manifolds.forces_both_ways.set(points, 0.0)
            parting = np.maximum(manifolds.separating_bias.get(points), 0)
            closing_speeds = manifolds.closing_speed.get(points)
            manifolds.closing_speed.set(points, closing_speeds - parting)
        for batch, own in zip(active.batches, errors, strict=True):
            batch.close_gaps(self.space.dt, own)
        iterations.run(rounds)
        if is_wide and len(points):  # a wall may be what holds it open
            self.sim.pressed.solve_walls_among(contacts)
        active.stiffness.note_closing_loads(active.batches)
        constraints.force.set(ids, forces)
        if len(points):
            manifolds.forces_both_ways.set(points, contact_forces)
            manifolds.closing_speed.set(points, closing_speeds)
        table.bias[bodies] = table.linvel[bodies] - linvels
        table.angular_bias[bodies] = table.angvel[bodies] - angvels
        table.linvel[bodies], table.angvel[bodies] = linvels, angvels
