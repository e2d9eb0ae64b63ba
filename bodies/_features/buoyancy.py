"""The forces of a fluid on what lies in it.

Let a body displace the mass A, with the first and second moments S and J about its centre of mass.
With its velocity u and its spin w relative to the fluid, and the fluid's drag c:

    force   = -A g - c (A u + w S⊥)
    torque  = -S × g - c (S × u + J w)

Both are taken at the start of a step. For a body that is far lighter than the fluid that would
overshoot, so they are then made implicit. Drag is a damper C, and buoyancy a spring K: the weight
displaced, over the depth of its centroid, which errs on the stiff side. For that step the body gets
the mass C dt + K dt² in addition, and the damping K dt, as far as its own mass does not suffice.
The solver sees that mass too, so a light float bears just what it displaces.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Vectors
from .._base.limits import TOUCH
from .._geometry.pairs import shortest
from .._model.edits import Edits
from .._model.records import Piece
from .._model.settings import Settings
from .._munk import table
from .._munk.space import Space
from .._queries.immersion import Dips, Immersed

_EXPLICIT = 0.5  # of a body's mass: up to so much of C dt + K dt² needs no added mass
_TINY = 1e-100


class Wetting(NamedTuple):
    """Some dips, with the fluid of each."""

    dips: Dips
    densities: Floats
    drags: Floats
    flows: Vectors

    def total(self, values: Floats) -> Floats:
        """For each body."""
        return np.bincount(self.dips.body_of, values)  # type: ignore[return-value]


def _beyond(wanted: Floats, own: Floats) -> Floats:
    return np.maximum(wanted - _EXPLICIT * own, 0)


class Buoyancy:
    """That of one world."""

    def __init__(self, space: Space[Piece], settings: Settings, edits: Edits) -> None:
        self._space, self._settings, self._edits = space, settings, edits
        self._own_masses: list[tuple[Any, ...]] = []  # rows, with what they had before this step

    @property
    def _down(self) -> complex:
        gravity = self._settings.gravity
        return gravity / abs(gravity) if gravity else 1

    def push(self, wetting: Wetting, pools_may_move: bool, dt: float) -> NDArray[np.bool_]:
        """Add the forces for a step. Return whether each dip has any area."""
        (dips, densities, drags, flows), total = wetting, wetting.total
        areas, firsts, seconds = dips.immersed(self._down)
        masses, firsts, seconds = areas * densities, firsts * densities, seconds * densities
        linvels, spins = table.linvel[dips.rows], table.angvel[dips.rows]
        if pools_may_move:
            carriers = dips.pools.rows[dips.pool_of]
            arms = shortest(table.center[dips.rows] - table.center[carriers], self._space.period)
            linvels -= table.linvel[carriers] + 1j * table.angvel[carriers] * arms
            spins -= table.angvel[carriers]
        pulls = (flows - linvels) * drags - self._settings.gravity  # on each kilogram displaced
        brakes = drags * spins
        forces = masses * pulls - 1j * brakes * firsts
        force = total(forces.real) + 1j * total(forces.imag)
        torque = total((firsts.conj() * pulls).imag - brakes * seconds)
        self._edits.add_force(dips.bodies, force, torque, once=True, wake_up=False)
        if self._may_overshoot(wetting, masses, dt):
            self._make_implicit(wetting, Immersed(masses, firsts, seconds), linvels, spins, dt)
        is_wet: NDArray[np.bool_] = areas > (TOUCH * self._space.unit) ** 2
        return is_wet

    def _may_overshoot(self, wetting: Wetting, masses: Floats, dt: float) -> bool:
        """A quick bound on C dt + K dt², with all that is displaced at the body's reach."""
        dips, rows = wetting.dips, wetting.dips.bodies
        springs = wetting.densities * dips.radii * (8 * abs(self._settings.gravity) * dt * dt)
        most = wetting.total(masses * wetting.drags * (2 * dt) + springs)
        inverse = np.maximum(table.inv_mass[rows], table.inv_inertia[rows] * table.reach[rows] ** 2)
        return bool(np.count_nonzero(most * inverse > _EXPLICIT))

    def _make_implicit(
        self, wetting: Wetting, displaced: Immersed, linvels: Vectors, spins: Floats, dt: float
    ) -> None:
        dips, total, (masses, firsts, seconds) = wetting.dips, wetting.total, displaced
        rows, gravity, down = dips.bodies, self._settings.gravity, self._down
        mass, inertia, inv_mass = table.mass[rows], table.inertia[rows], table.inv_mass[rows]

        # C and K dt of each dip. Off the centre of mass a force turns the body too, and the mass
        # must outweigh that. A buoyant force at an arm is a spring for the angle by itself.
        drags = wetting.drags * (1 + np.fmin(np.abs(firsts) / np.sqrt(masses * seconds), 1))
        depths = dips.depths(table.center[dips.rows] + firsts / (masses + _TINY), down)
        rates = abs(gravity) * dt / np.maximum(depths, TOUCH * self._space.unit)
        springs, twists = masses * rates, seconds * rates + np.abs(firsts) * (abs(gravity) * dt)

        damper, spring, twist = total(masses * drags) * dt, total(springs) * dt, total(twists) * dt
        added = _beyond(damper + spring, mass)
        added_inertia = _beyond(total(seconds * drags) * dt + twist, inertia)
        self._own_masses.append((rows, mass, inertia, inv_mass))
        heavier = mass + added
        self._space.set_mass(rows, heavier, inertia + added_inertia, inv_mass * (mass / heavier))

        sinking = total(springs * (linvels * down.conjugate()).real)
        force = -down * sinking * _beyond(spring, mass) / (spring + _TINY)
        torque = -total(twists * spins) * _beyond(twist, inertia) / (twist + _TINY)
        # The added mass has no weight, and no damping of the body's own.
        braking = table.linvel[rows] * table.linear_damping[rows]
        force += added * (braking - gravity * table.gravity_scale[rows])
        torque += added_inertia * table.angvel[rows] * table.angular_damping[rows]
        # Nor does the spring's part of it slow a body sideways, if the solver has no say there.
        is_free = (table.constraints[rows] == 0) & (table.constraint_accel[rows] == 0)
        pushes = table.user_force[rows] + table.step_force[rows] - mass * braking
        sideways = (pushes * down.conjugate()).imag * (1j * down)
        force += sideways * (heavier / (mass + _beyond(damper, mass)) - 1) * is_free
        self._edits.add_force(rows, force, torque, once=True, wake_up=False)

    def take_off_masses(self) -> None:
        while self._own_masses:
            self._space.set_mass(*self._own_masses.pop())
