"""Let characters that have a `push_mass` weigh on what they stand on.

For the length of a step, a character's mass m is added to the body under its feet, at the arm r:

    mass + m        inertia + m |r|²        torque + r × m g

So the solver bears its weight as any other, and a light plank does not fall faster than gravity.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .._base import checks as check
from .._geometry.convex import cross
from .._model.marks import Marks
from .._model.part import Feature, Resolve, part
from .._model.records import BodyRecord, ColliderRecord
from .._model.registry import Contents
from .._model.settings import Settings
from .._model.sleep import Sleep
from .._munk import islands, table


class Stance(NamedTuple):
    """What a character's latest move has left, for the step and for its next move."""

    mass: float
    ground: BodyRecord | None  # a dynamic body, or another character
    foot: complex  # in that body's frame
    shove: complex  # the velocity at which it is being pushed along


@part
class CharacterWeights(Feature):
    """Its users are the characters that have a stance."""

    settings: Settings
    contents: Contents
    marks: Marks
    sleep: Sleep

    follows = BodyRecord

    def set_up(self) -> None:
        self.stances: dict[BodyRecord, Stance] = {}
        self._unloaded: dict[int, tuple[Any, ...]] = {}  # what each row had before this step

    def note(self, body: BodyRecord, stance: Stance | None) -> None:
        before = self.stances.pop(body, None)
        if stance is not None and (stance.ground is not None or stance.shove):
            self.stances[body] = stance
        self.use(body, body in self.stances)
        if not _bear_alike(before, stance, self.space.slop):
            for each in (before, stance):
                if each is not None and (bearer := self._bearer(each)[0]) is not None:
                    self.sleep.wake(bearer.row)
        elif before is not None and stance is not None and body in self.stances:
            self.stances[body] = stance._replace(foot=before.foot)  # or it could creep unnoticed

    def follow(self, body: BodyRecord) -> None:
        if body in self.stances and (body.removed or not (body.halo and body.enabled)):
            self.note(body, None)

    def reconsider(self, colliders: Iterable[ColliderRecord]) -> None:
        """One that was teleported stands nowhere until its next move."""
        for collider in colliders:
            if collider.body in self.stances and collider.body is not None:
                self.note(collider.body, None)

    def _bearer(self, stance: Stance) -> tuple[BodyRecord | None, complex]:
        """The dynamic body that bears it, perhaps through other characters, and the foot there."""
        for _ in range(len(self.stances) + 1):
            ground = stance.ground
            if ground is None or ground.removed or not ground.enabled:
                break
            if ground.is_movable:
                return ground, stance.foot
            if ground not in self.stances:
                break
            stance = self.stances[ground]
        return None, 0j

    def begin_step(self, _dt: float) -> None:
        gravity = self.settings.gravity
        for body in sorted(self.stances, key=lambda body: body.id):
            mass, (bearer, foot) = self.stances[body].mass, self._bearer(self.stances[body])
            if bearer is None or islands.is_asleep(row := bearer.row):
                continue
            own, inertia, inv_mass = (
                c.item(row) for c in (table.mass, table.inertia, table.inv_mass)
            )
            forces = table.user_force.item(row), table.user_torque.item(row)
            self._unloaded.setdefault(row, (own, inertia, inv_mass, *forces))
            arm = table.to_world(row, foot) - table.center.item(row)
            inv_mass *= own / (own + mass)
            self.space.set_mass(row, own + mass, inertia + mass * abs(arm) ** 2, inv_mass)
            self.marks.mark_forced(row)
            table.user_force[row] += gravity * mass * (1 - table.gravity_scale.item(row))
            table.user_torque[row] += cross(arm, gravity * mass)

    def end_step(self, _dt: float) -> None:
        while self._unloaded:
            row, (*masses, force, torque) = self._unloaded.popitem()
            self.space.set_mass(row, *masses)
            if self.contents.by_row[row].enabled:  # one that overflowed has lost its forces
                table.user_force[row], table.user_torque[row] = force, torque

    def save(self) -> dict[str, Any]:
        entries = []
        for body, stance in sorted(self.stances.items(), key=lambda item: item[0].id):
            is_gone = stance.ground is not None and stance.ground.removed
            entries.append((body, *stance._replace(ground=None if is_gone else stance.ground)))
        return {"stances": entries}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self.stances = {
            find(body, BodyRecord): Stance(
                check.mass("a character's mass", mass),
                None if ground is None else find(ground, BodyRecord),
                _vector("a character's foot", foot),
                _vector("a character's shove", shove),
            )
            for body, mass, ground, foot, shove in saved["stances"]
        }
        for body in [*self.users, *self.stances]:
            self.use(body, body in self.stances)


def _vector(name: str, value: Any) -> complex:
    return value if isinstance(value, complex) else check.vector(name, value, check.HUGE)


def _bear_alike(first: Stance | None, second: Stance | None, slop: float) -> bool:
    if first is None or second is None:
        return first is second
    return first[:2] == second[:2] and abs(first.foot - second.foot) <= slop
