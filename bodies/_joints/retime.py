"""Keep a pendulum's energy when the solves change their length.

Semi-implicit Euler holds the velocities of half a solve ago. If solves of h seconds give way to
ones of h', those must be moved on by (h - h') / 2, or each change would feed or drain a swing.
Joints do no work, so over that time the kinetic energy changes by gravity's power alone:

    ΔK = Σ m g · v (h - h') / 2

All the velocities of a machine are scaled to match, which keeps its joints closed.
"""

import numpy as np

from .._base.checks import Floats, Rows
from .._base.rows import Values
from .._munk import table
from .batch import TINY

_MOST = 0.5  # of its kinetic energy. Near a standstill the formula fails, and matters little


def _totals(machine_of: Rows, values: Floats) -> Values:
    """Summed by size, so that the bodies' rows have no say in the rounding."""
    order = values.argsort()
    return np.bincount(machine_of[order], values[order])


def retime(bodies: Rows, machine_of: Rows, gravity: complex, seconds: float) -> None:
    """Move the velocities of machines that hang from fixed bodies on by these `seconds`."""
    linvels, angvels, masses = table.linvel[bodies], table.angvel[bodies], table.mass[bodies]
    power = masses * table.gravity_scale[bodies] * (linvels * gravity.conjugate()).real
    inertias = np.where(angvels != 0, table.inertia[bodies], 0)  # a locked body's is endless
    kinetic = (masses * np.abs(linvels) ** 2 + inertias * angvels**2) / 2
    shares = _totals(machine_of, power) * seconds / (_totals(machine_of, kinetic) + TINY)
    scales = np.sqrt(1 + shares.clip(-_MOST, _MOST))[machine_of]
    table.linvel[bodies], table.angvel[bodies] = linvels * scales, angvels * scales
