"""Prepare the joints for each solve, and measure their loads after it."""

import numpy as np

from .._base.checks import Floats, Rows
from .._base.limits import STALL
from .._core.feature import Feature
from .._core.records import JointRecord
from .._munk import constraints, islands, manifolds, table
from .._scalar import FewRows
from .active import ActiveLinks
from .jacobians import Geometry, JointRows
from .links import ANGLE, CARRIED, Links
from .springs import GeometricStiffness, SoftRows, note_closing_loads

_NEGLIGIBLE = 1e-4  # metres or radians
_ITERATIONS = 32  # at most: what they leave, the next solves close


class JointSolver(Feature):
    """Rows hold velocities only. What gaps are left, `gaps` closes without adding any speed."""

    follows = JointRecord

    def start_over(self) -> None:
        self._active: ActiveLinks | None = None
        self.rows: JointRows | FewRows | None = None  # of the latest solve
        self._soft: SoftRows | None = None

    def follow(self, _joint: JointRecord) -> None:
        self.use(self, self.sim.links.count)

    def prepare_constraints(self) -> None:
        self.rows = self._soft = None
        if not (listed := self.space.listed_constraints()):
            return
        if self._active is None or self._active.key != (listed, self.sim.links.revision):
            self._active = ActiveLinks(self.sim.links, listed)
        if not len((active := self._active).slots):
            return
        if (cold := self.sim.contacts.cold) is not None:
            start_joints_cold(cold, self.sim.links, active)
        self._stiffness = stiffness = (
            GeometricStiffness(self.sim.links, active) if active.has_chains else None
        )
        braced = stiffness is not None and stiffness.has_taut_ropes
        active.read_drives()
        if active.limits_written != (dt := self.space.dt):
            active.limits_written = dt
            constraints.max_force.set(active.ids[active.motors], active.max_forces / dt)
        if active.few is not None and not braced:
            self.rows = FewRows(active, active.few, dt)
            self._keep_few_awake(self.rows)
            return
        self.rows = rows = JointRows(active, dt)
        self._keep_awake(rows)
        if len(active.ids):
            rows.hold()
        if stiffness is not None and braced:
            stiffness.brace_ropes(rows)
        if len(active.soft_ids):
            self._soft = SoftRows(self.sim.links, rows, self.sim.iterations)

    def after_solve(self) -> None:
        if (rows := self.rows) is None:
            return
        self._measure(1 / self.sim.plan.number)
        if (widest := rows.widest_gap(self.space.unit)) > _NEGLIGIBLE:
            self._close_gaps(rows)
        soft = self._soft
        self.sim.effort.see_joints(
            widest, bool(soft and soft.is_too_stiff), bool(soft and soft.is_ringing)
        )
        if self._stiffness and self._stiffness.turns_heavily:
            self.space.reset_solver_masses(rows.active.bodies)

    def warm_start(self) -> None:
        if self._soft is not None:
            self._soft.start_warm()

    def _keep_awake(self, rows: JointRows) -> None:
        """Only a motor that is stalled at its limit may sleep."""
        active = rows.active
        if len(running := active.running):
            room = np.where(active.speeds[running] > 0, rows.above[running], -rows.below[running])
            stall = STALL * np.where(active.coordinates[running] == ANGLE, 1, self.space.unit)
            islands.restart_timers(active.ends[:, active.link_of[running[room > stall]]])

    def _keep_few_awake(self, rows: FewRows) -> None:
        active = rows.active
        rooms = rows.rooms() if len(active.running) else {}
        for number in active.running.tolist():
            below, above = rooms[number]
            stall = STALL if active.coordinates.item(number) == ANGLE else STALL * self.space.unit
            if (above if active.speeds.item(number) > 0 else -below) > stall:
                for row in active.ends[:, active.link_of.item(number)].tolist():
                    if table.flags.item(row) & table.DYNAMIC:
                        islands.set_rest_time(row, 0)

    def _close_gaps(self, rows: JointRows | FewRows) -> None:
        """Add what closes the gaps to the bias velocities. All else is then put back.

        A gap closed with real velocity feeds back, and a bridge shakes itself apart. So the engine
        solves the joints' rows once more, and its result counts for this move only. The contacts of
        jointed bodies take part, or a joint would pull a light foot into the ground.
        """
        ids, graph, found = rows.active.all_ids, self.sim.iterations.graph, self.space.manifolds
        jointed = np.zeros(len(graph.of_node), bool)
        jointed[graph.of_node[table.node[rows.active.bodies]]] = True
        chosen, bodies = jointed[graph.of_edge], graph.bodies[jointed[graph.of_node[1:]]]
        points = found.points[chosen.take(found.owners)] if found.any else ids[:0]
        linvels, angvels = table.linvel[bodies], table.angvel[bodies]
        forces, contact_forces = constraints.force.get(ids), manifolds.forces_both_ways.get(points)
        table.linvel[bodies] = linvels + table.bias[bodies]
        table.angvel[bodies] = angvels + table.angular_bias[bodies]
        constraints.force.set(ids, 0.0)
        if len(points):
            manifolds.forces_both_ways.set(points, 0.0)
            parting = np.maximum(manifolds.separating_bias.get(points), 0)
            manifolds.closing_speed.set(points, manifolds.closing_speed.get(points) - parting)
        rows.close_gaps()
        self.sim.iterations.repeat(chosen, _ITERATIONS)
        if rows.active.has_chains:
            note_closing_loads(self.sim.links, rows.active)
        constraints.force.set(ids, forces)
        manifolds.forces_both_ways.set(points, contact_forces)
        table.bias[bodies] = table.linvel[bodies] - linvels
        table.angular_bias[bodies] = table.angvel[bodies] - angvels
        table.linvel[bodies], table.angvel[bodies] = linvels, angvels

    def _measure(self, weight: float) -> None:
        """Blend the solve's forces into the loads, with this weight."""
        if (rows := self.rows) is None:
            return
        active, links = rows.active, self.sim.links.table
        if isinstance(rows, FewRows):
            forces, torques = links["load"], links["torque"]
            for slot, (load, torque) in zip(active.slots.tolist(), rows.loads(), strict=True):
                if weight < 1:
                    load = load * weight + forces.item(slot) * (1 - weight)
                    torque = torque * weight + torques.item(slot) * (1 - weight)
                forces[slot], torques[slot] = load, torque
            return
        loads, moments = np.zeros(len(active.slots), complex), np.zeros(len(active.slots))

        def add(places: Rows, forces: Floats, geometry: Geometry) -> None:
            np.add.at(loads, places, forces * geometry.directions)
            np.add.at(moments, places, forces * geometry.spins[1])

        if len(active.ids):
            add(active.link_of, constraints.force.get(active.ids), rows.hard)
        if self._soft is not None:
            add(active.soft_links, self._soft.forces(), self._soft.geometry)
        moments -= (rows.arms[1].conj() * loads).imag
        for column, values in ((links["load"], loads), (links["torque"], moments)):
            if weight < 1:
                values = values * weight + column[active.slots] * (1 - weight)
            column[active.slots] = values


def start_joints_cold(rows: Rows, links: Links, active: ActiveLinks) -> None:
    chosen = np.isin(active.ends, rows).any(axis=0)
    constraints.force.set(active.ids[chosen.take(active.link_of)], 0.0)
    for name in (*CARRIED, "soft_forces"):
        links.table[name][active.slots[chosen]] = 0
