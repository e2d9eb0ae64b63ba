"""What is in a world and how it is set, and the way back to that by ordinary edits."""

from itertools import chain
from operator import attrgetter, is_not
from typing import Any, Generic

from .._base.interrupts import keep_for_now
from .._features.projectiles import Projectiles
from .._model.records import BodyRecord, ColliderRecord, JointRecord, ProjectileRecord, by_id
from .._model.registry import R, Registry
from .._munk import table
from .._sim import Sim

# The fields that edits work out from the others, and those that the engine never hears of.
_DERIVED = {"row", "kind", "in_space", "colliders", "joints", "lock", "mass_tree", "mass", "pieces"}
_DERIVED |= {"retired", "surface", "slot", "link", "apart", "parts_them", "space"}
_QUIET = {"user_data", "halo", "dropping"}


class _Roll(Generic[R]):
    """The records of one kind, each with its values."""

    def __init__(self, kind: type[R], registry: Registry[R]) -> None:
        derived = () if kind is ProjectileRecord else _DERIVED
        self._names = ["user_data", *(name for name in kind.__annotations__ if name not in derived)]
        self._read = attrgetter(*self._names)
        self._registry = registry
        self.records = registry.all()
        self._values = list(map(self._read, self.records))

    def is_current(self) -> bool:
        if self._registry.all() != self.records:
            return False
        now = chain.from_iterable(map(self._read, self.records))
        return not any(map(is_not, now, chain.from_iterable(self._values)))

    def extras(self) -> list[R]:
        known = set(self.records)
        return [record for record in reversed(self._registry.all()) if record not in known]

    def put_back(self, sim: Sim) -> tuple[list[R], list[R]]:
        """Restore the values. Return the records that were revived, and those that were changed."""
        revived, changed = [], []
        for record, saved in zip(self.records, self._values, strict=True):
            values = dict(zip(self._names, saved, strict=True))
            if record.removed:
                revived.append(sim.contents.revive(record, values))
                continue
            names = [name for name, value in values.items() if getattr(record, name) is not value]
            keep_for_now(record.user_data)
            for name in names:
                setattr(record, name, values[name])
            changed += [record] * (not _QUIET.issuperset(names))
        return revived, changed

    def reorder(self) -> None:
        self._registry.reorder(self.records)


class Roster:
    """It holds the records themselves, so that their handles can come back to life."""

    def __init__(self, sim: Sim) -> None:
        contents = sim.contents
        self.bodies = _Roll(BodyRecord, contents.bodies)
        self.colliders = _Roll(ColliderRecord, contents.colliders)
        self.joints = _Roll(JointRecord, contents.joints)
        self._shots = _Roll(ProjectileRecord, contents.projectiles)
        self._places = [table.origin.item(body.row) for body in self.bodies.records]

    def put_back(self, sim: Sim) -> None:
        """The bodies' motion, and all that the engine remembers, is left to the caller."""
        if not all(roll.is_current() for roll in (self.bodies, self.colliders, self.joints)):
            self._put_back_parts(sim)
        if not self._shots.is_current():
            for shot in self._shots.extras():
                sim.contents.projectiles.discard(shot)
            self._shots.put_back(sim)
            self._shots.reorder()
            sim.feature(Projectiles).follow(None)

    def _put_back_parts(self, sim: Sim) -> None:
        missing = [i for i, body in enumerate(self.bodies.records) if body.removed]
        rows = sim.space.new_rows(len(missing))  # first, since it may refuse
        for joint in self.joints.extras():
            sim.joints.remove(joint)
        for body in self.bodies.extras():
            sim.bodies.remove(body)
        owners = []
        for collider in self.colliders.extras():
            sim.colliders.remove(collider)
            owners.append(collider.body)

        revived, changed = self.bodies.put_back(sim)
        for body, row, number in zip(revived, rows, missing, strict=True):
            body.row = row
            table.teleport(row, self._places[number], 0.0)
            sim.bodies.enlist(body)
        for body in changed:
            sim.bodies.update_wires(body)
            sim.bodies.update_presence(body)
        owners += revived
        back, edited = self.colliders.put_back(sim)
        for collider in back:
            sim.colliders.enlist(collider)
        for collider in edited:
            sim.colliders.update_geometry(collider)
        owners += [collider.body for collider in back + edited]
        for body in filter(None, dict.fromkeys(owners)):
            body.colliders = _by_age(body.colliders)
            sim.bodies.rebuild(body)

        joined, retuned = self.joints.put_back(sim)
        for joint in joined:
            sim.joints.enlist(joint)
        for joint in retuned:
            sim.joints.update_filter(joint)
        for body in {end for joint in joined for end in joint.ends}:
            body.joints = _by_age(body.joints)
        for roll in (self.bodies, self.colliders, self.joints):
            roll.reorder()


def _by_age(records: dict[Any, None]) -> dict[Any, None]:
    return dict.fromkeys(sorted(records, key=by_id))
