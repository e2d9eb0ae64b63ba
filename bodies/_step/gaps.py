"""Close the gaps in joints, without adding energy.

A gap closed with real velocity feeds back, and a bridge shakes itself apart. So the engine solves
the joints' rows once more, and its result counts for this move only. The contacts of jointed bodies
take part, or a joint would pull a light foot into the ground.
"""

import numpy as np

from .._joints.links import Links
from .._munk import constraints, manifolds, table
from .iterations import Iterations
from .joint_rows import FewRows, JointRows
from .stiffening import note_closing_loads

_NEGLIGIBLE = 1e-4  # metres or radians
_ITERATIONS = 32  # at most: what they leave, the next solves close


class Gaps:
    """Runs between the solve and the move."""

    def __init__(self, links: Links, iterations: Iterations) -> None:
        self._links = links
        self._space = links.space
        self._iterations = iterations

    def close(self, rows: JointRows | FewRows | None) -> float:
        """Add what closes the gaps to the bias velocities. Return the widest, in m or rad."""
        widest = 0.0 if rows is None else rows.widest_gap(self._space.unit)
        if rows is not None and widest > _NEGLIGIBLE:
            self._solve_again(rows)
        return widest

    def _solve_again(self, rows: JointRows | FewRows) -> None:
        """From the whole of the coming move, with no forces. All else is then put back."""
        ids, graph, found = rows.active.all_ids, self._iterations.graph, self._space.manifolds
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
        self._iterations.repeat(chosen, _ITERATIONS)
        if rows.active.has_chains:
            note_closing_loads(self._links, rows.active)
        constraints.force.set(ids, forces)
        manifolds.forces_both_ways.set(points, contact_forces)
        table.bias[bodies] = table.linvel[bodies] - linvels
        table.angular_bias[bodies] = table.angvel[bodies] - angvels
        table.linvel[bodies], table.angvel[bodies] = linvels, angvels
