"""A further pass of the engine whose result counts for one move only, as bias velocities.

The engine pushes bodies out of overlaps by biases, which no joint sees. In this pass the biases are
part of the velocities, so contacts and joints are solved together. All else is then put back.
"""

import numpy as np

from .._munk import constraints, manifolds, table
from .._munk.fields import Ids
from .._munk.manifolds import Manifolds
from .passes import JointedIslands


class PositionPass:
    """Iterate within a `with` block. `force_ids` are those of all the islands' constraints."""

    def __init__(self, found: Manifolds, islands: JointedIslands, force_ids: Ids) -> None:
        self._bodies, self._force_ids = islands.bodies, force_ids
        self._points = force_ids[:0]
        if found.any:
            self._points = found.points[islands.has_contact.take(found.owners)]

    def __enter__(self) -> None:
        bodies, points = self._bodies, self._points
        self._linvels, self._angvels = table.linvel[bodies], table.angvel[bodies]
        self._forces = constraints.force.get(self._force_ids)
        if len(points):
            table.linvel[bodies] = self._linvels + table.bias[bodies]
            table.angvel[bodies] = self._angvels + table.angular_bias[bodies]
            self._contact_forces = manifolds.forces_both_ways.get(points)
            manifolds.forces_both_ways.set(points, 0.0)
            parting = np.maximum(manifolds.separating_bias.get(points), 0)
            self._closing_speeds = manifolds.closing_speed.get(points)
            manifolds.closing_speed.set(points, self._closing_speeds - parting)

    def __exit__(self, *_error: object) -> None:
        bodies, points = self._bodies, self._points
        constraints.force.set(self._force_ids, self._forces)
        if len(points):
            manifolds.forces_both_ways.set(points, self._contact_forces)
            manifolds.closing_speed.set(points, self._closing_speeds)
        table.bias[bodies] = table.linvel[bodies] - self._linvels
        table.angular_bias[bodies] = table.angvel[bodies] - self._angvels
        table.linvel[bodies], table.angvel[bodies] = self._linvels, self._angvels
