"""The position pass: add what closes the joints' gaps to the bias velocities.

A gap closed with real velocity feeds back, and a bridge shakes itself apart. So the engine solves
the joints' rows once more, and its result counts for this move only. All else is then put back. The
contacts of jointed bodies take part, or a joint would pull a light foot into the ground. Motors
rest.
"""

import numpy as np

from .._core.records import Piece
from .._munk import constraints, manifolds, table
from .._munk.space import Space
from .._sweep.pressed import PressedBodies
from .active import ActiveLinks
from .passes import Passes
from .refine import refine


def close_gaps(
    space: Space[Piece],
    active: ActiveLinks,
    passes: Passes,
    walls: PressedBodies | None,
) -> None:
    """`walls` have the last word, if given."""
    ids, iterations, found = active.force_ids, passes.iterations, space.manifolds
    jointed = passes.islands(active.bodies)
    bodies = jointed.bodies
    points = found.points[jointed.has_contact.take(found.owners)] if found.any else ids[:0]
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
    for batch in active.batches:
        batch.close_gaps(space.dt)

    iterations.run(jointed.rounds_without_motors)
    if checks := active.checks.of_position_pass():
        refine(active, passes, space.dt, checks, [], with_motors=False)
    if walls is not None and len(points):
        walls.solve_walls_among(jointed.has_contact)

    active.stiffness.note_closing_loads(active.batches)
    constraints.force.set(ids, forces)
    if len(points):
        manifolds.forces_both_ways.set(points, contact_forces)
        manifolds.closing_speed.set(points, closing_speeds)
    table.bias[bodies] = table.linvel[bodies] - linvels
    table.angular_bias[bodies] = table.angvel[bodies] - angvels
    table.linvel[bodies], table.angvel[bodies] = linvels, angvels
