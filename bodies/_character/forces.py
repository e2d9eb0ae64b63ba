"""What a character that has a mass and dynamic bodies do to each other.

Along a normal, the two meet in an inelastic collision. The character, of mass m and speed w, can
also push with the force F for the step of dt. So with a body of mass M and speed u they share the
speed

    v = (M u + m w - F dt) / (M + m)

If that is toward the character, it is shoved. If not, it holds its ground, and the solver does the
rest.
"""

from typing import NamedTuple

import numpy as np

from .._base.checks import Floats, Rows
from .._features.impacts import Impacts
from .._geometry.convex import cross, dot
from .._model.records import BodyRecord
from .._munk import table
from .._sim import Sim
from .._solver.materials import restitution_of
from .obstacles import Touch


class Strength(NamedTuple):
    """A character's, with how it was moving."""

    mass: float
    force: float
    velocity: complex
    was_shoved: bool


class Load:
    """A dynamic body at a touch, as felt along the normal toward the character.

    What moves along with it in its island counts too, as a car does behind its bumper.
    """

    def __init__(self, sim: Sim, touch: Touch) -> None:
        self._sim, self._touch, row = sim, touch, touch.row
        self.normal = normal = touch.normal
        self._point = point = touch.point + touch.obstacle.lap
        self._arm = cross(point - table.center.item(row), normal)
        self.speed = dot(table.velocity_at(row, point), normal)
        free = dot(table.unlocked(row, normal), normal) / table.mass.item(row)
        self._inv_mass = free + self._arm**2 * table.inv_inertia.item(row) + 1e-100
        self.mass = 1 / self._inv_mass
        self._train: tuple[Rows, Floats] | None = None

    def gather_train(self) -> None:
        """Count the others of its island, each by its share of this one's speed."""
        graph, row = self._sim.iterations.graph, self._touch.row
        own = dot(table.linvel.item(row), self.normal)
        if graph.awake is not self._sim.space.awake() or not own > 0:
            return
        rows = graph.bodies[graph.of_node[1:] == graph.of_node[table.node.item(row)]]
        rows = rows[rows != row]
        shares = ((table.linvel[rows] * self.normal.conjugate()).real / own).clip(0, 1)
        self._train = rows, shares
        self.mass += float(np.sort(table.mass[rows] * shares**2).sum())

    def change_speed(self, change: float) -> None:
        edits, impulse = self._sim.edits, change / self._inv_mass
        edits.apply_impulse(self._touch.row, self.normal * impulse, self._arm * impulse)
        if self._train is not None and len(rows := self._train[0]):
            impulses = table.mass[rows] * self._train[1] * (self.normal * change)
            edits.apply_impulse(rows, impulses, np.zeros(len(rows)))

    def pressed_on(self, body: BodyRecord) -> float:
        """Its impulse on a character in the latest step, which the solver took for immovable."""
        pieces = self._sim.contents.pieces_of(self._touch.row)
        pushes = self._sim.space.impulses.on(self._touch.row, pieces)
        return sum(impulse for a, b, impulse, _ in pushes if body.row in (a.row, b.row))

    def collide(self, body: BodyRecord, own_speed: float, shared: float) -> None:
        """Leave it the shared speed, less its rebound, and report the hit."""
        touch, change = self._touch, shared - self.speed
        if change < 0:
            change *= 1 + restitution_of(touch.obstacle.collider, touch.collider)
        velocities = table.linvel.item(touch.row), table.linvel.item(body.row)
        self.change_speed(change)
        speed, impulse = self.speed - own_speed, max(-change, 0) * self.mass
        self._sim.feature(Impacts).note(
            touch.collider,
            touch.obstacle.collider,
            speed,
            self._point,
            self.normal,
            velocities,
            impulse,
        )

    def push(self, strength: Strength, velocity: complex, dt: float) -> None:
        """Bring it toward a character's wished velocity, by its momentum and then by its force."""
        row, inward = self._touch.row, -self.normal
        wanted, speed = dot(velocity, inward), -self.speed
        closing = min(dot(strength.velocity, inward), wanted) - speed
        gain = max(closing, 0) * strength.mass / (strength.mass + self.mass)
        self.change_speed(-gain)
        resisted = max(dot(table.constraint_accel.item(row), self.normal), 0.0)
        needed = (
            (wanted - speed - gain) / dt + resisted * self._inv_mass * table.mass.item(row)
        ) * self.mass
        if wanted > 0 and (force := min(needed, strength.force)) > 0:
            self._sim.edits.add_force(
                row, inward * force, -self._arm * force, once=True, wake_up=True
            )

    def land(self, strength: Strength) -> None:
        """A character comes down on it."""
        if (closing := self.speed - dot(strength.velocity, self.normal)) > 0:
            self.change_speed(-closing * strength.mass / (strength.mass + self.mass))
