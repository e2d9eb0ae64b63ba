"""Drop the forces that the solver carries over for a body that a sweep holds still.

The solver takes such a body to have moved. It stays wedged, so those forces would grow without end.
"""

import numpy as np

from .._engine import constraints, manifolds
from .._engine.manifolds import Manifolds
from .joint_rows import FewRows, JointRows


def drop_carried_forces(
    jammed: set[int], found: Manifolds, joints: JointRows | FewRows | None
) -> None:
    """Runs in the hook."""
    rows = list(jammed)
    if found.any:
        wedged = np.isin(found.rows(), rows).any(axis=0)
        manifolds.forces_both_ways.set(found.points[wedged.take(found.owners)], 0j)
    if joints is not None:
        active = joints.active
        wedged = np.isin(active.ends, rows).any(axis=0)
        constraints.force.set(active.ids[wedged.take(active.link_of)], 0.0)
