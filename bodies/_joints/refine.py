"""After the engine's iterations, go on with the machines that they have left too far from right.

Each pass aims the joints at the arcs of the latest velocities (see `arcs`), corrects their forces
where iterations have failed to find them (see `exact`), and has the engine iterate once more.
"""

import math

import numpy as np

from .._base.checks import Rows
from .._base.rows import Selection, where
from .active import ActiveLinks
from .checks import Check
from .passes import Passes

_MOST_PASSES = 6


def refine_solve(active: ActiveLinks, passes: Passes, dt: float, pushed: Rows | None) -> None:
    """`pushed` bodies have a force for this step alone."""
    disturbed = active.stiffness.stiffened
    if pushed is not None:
        disturbed = np.concatenate([disturbed, pushed])
    checks = active.checks.of_solve(passes.iterations, disturbed)
    stiff: list[Selection] = []
    for batch, springs in active.springs.items():
        if springs.needs_exact is not False:
            stiff += where(springs.needs_exact, active.places[batch]) or ()
    if checks or stiff:
        refine(active, passes, dt, checks, stiff, with_motors=True)


def refine(
    active: ActiveLinks,
    passes: Passes,
    dt: float,
    checks: list[Check],
    wrong: list[Selection],
    with_motors: bool,
) -> None:
    """`wrong` has the places of links whose forces are known to need correcting."""
    last_miss = math.inf
    for _ in range(_MOST_PASSES):
        miss = 0.0  # the greatest change of an arc, over its tolerance
        for batch, places, most_error, most_change in checks:
            error, change = batch.review(dt)
            wrong += where(error * dt > most_error, places) or ()
            if (own := batch.ops.largest(change / most_change) * dt) > miss:
                miss = own
        if not (wrong or 1 < miss < last_miss):
            return
        if miss < last_miss:  # or else aiming again would lead further away
            last_miss = miss
            for check in checks:
                check.batch.aim_again()
        if wrong:
            bodies, wrong = active.machines.bodies_of(np.hstack(wrong)), []
            active.exact.correct(passes.iterations.graph, bodies, with_motors)
        jointed = passes.islands(active.bodies)
        passes.iterations.run(jointed.rounds if with_motors else jointed.rounds_without_motors)
