"""Close the joints' gaps in a position pass.

A gap closed with real velocity feeds back, and a bridge shakes itself apart. The contacts of
jointed bodies take part, or a joint would pull a light foot into the ground. Motors rest.
"""

from .._model.records import Piece
from .._munk import constraints
from .._munk.space import Space
from .._sweep.pressed import PressedBodies
from .active import ActiveLinks
from .passes import Passes
from .position_pass import PositionPass
from .refine import refine


def close_gaps(
    space: Space[Piece],
    active: ActiveLinks,
    passes: Passes,
    walls: PressedBodies | None,
) -> None:
    """`walls` have the last word, if given."""
    jointed = passes.islands(active.bodies)
    with PositionPass(space.manifolds, jointed, active.force_ids):
        constraints.force.set(active.force_ids, 0.0)
        for batch in active.batches:
            batch.close_gaps(space.dt)
        passes.iterations.run(jointed.rounds_without_motors)
        if checks := active.checks.of_position_pass():
            refine(active, passes, space.dt, checks, [], with_motors=False)
        if walls is not None and space.manifolds.any:
            walls.solve_walls_among(jointed.has_contact)
        active.stiffness.note_closing_loads(active.batches)
