"""Give a stopped body back what it paid to forces for a move that it did not make.

The solve left it the velocity for the whole move. With the acceleration a, the speed v, and the
time τ that the stop took from it, it must be left with the speed

    w' = sqrt(w² - 2 a v τ)

where w is the speed that it truly has at the end of the move. A body in flight holds the velocity
of the middle of its substep, and its change lies along its acceleration. A body on a contact or a
joint holds that of the middle of its move. It can only go on as it goes, so its change lies along
its velocity.

A velocity here has three parts: x, y, and the spin times the radius of gyration.
"""

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._base.plan import Plan
from .._munk import table

_TINY = 1e-150


def refunds(
    rows: Rows, lost: tuple[Vectors, Floats], accels: tuple[Vectors, Floats], plan: Plan
) -> tuple[Vectors, Floats]:
    """The changes of their velocities and spins, for the motions and turns that they `lost`."""
    inv_inertias = table.inv_inertia[rows]
    radii = (inv_inertias > 0) / np.sqrt(inv_inertias * table.mass[rows] + _TINY)

    def stacked(linear: Vectors, angular: Floats) -> Floats:
        return np.array([linear.real, linear.imag, angular * radii])

    velocity = stacked(table.linvel[rows], table.angvel[rows])
    accel = stacked(table.unlocked(rows, accels[0]), accels[1])
    power = (accel * velocity).sum(axis=0)
    lost_time = (accel * stacked(*lost)).sum(axis=0) * power / (power * power + _TINY)
    work = power * lost_time.clip(0, plan.move_dt)

    is_free = ~table.is_held(rows)
    direction = np.where(is_free, accel * np.sign(power), velocity)
    direction /= np.sqrt((direction * direction).sum(axis=0)) + _TINY
    speed = (velocity * direction).sum(axis=0)
    lead = plan.move_dt * np.where(is_free, plan.solve + 1 - plan.solves / 2, 0.5)
    true_speed = np.maximum(speed + (accel * direction).sum(axis=0) * lead, 0)
    gain = np.sqrt(np.maximum(true_speed**2 - 2 * work, 0)) - true_speed
    x, y, spin = direction * np.maximum(gain, -speed)
    return x + 1j * y, spin / (radii + _TINY)
