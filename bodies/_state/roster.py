"""What is in a world and how it is set, and the way back to that by ordinary edits."""

from itertools import chain
from operator import attrgetter, is_not
from typing import Any, Generic

from .._base.interrupts import keep_for_now
from .._munk import table
from .contents import R, Registry
from .records import BodyRecord, ColliderRecord, JointRecord, ProjectileRecord, by_id
from .state import State

# The fields that edits work out from the others, and those that the engine never hears of.
_DERIVED = {"row", "kind", "in_space", "colliders", "joints", "lock", "lumps", "mass", "pieces"}
_DERIVED |= {"retired", "surface", "slot", "link"}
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

    def put_back(self, state: State) -> tuple[list[R], list[R]]:
        """Restore the values. Return the records that were revived, and those that were changed."""
        revived, changed = [], []
        for record, saved in zip(self.records, self._values, strict=True):
            values = dict(zip(self._names, saved, strict=True))
            if record.removed:
                revived.append(state.contents.revive(record, values))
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

    def __init__(self, state: State) -> None:
        contents = state.contents
        self.bodies = _Roll(BodyRecord, contents.bodies)
        self.colliders = _Roll(ColliderRecord, contents.colliders)
        self.joints = _Roll(JointRecord, contents.joints)
        self._shots = _Roll(ProjectileRecord, contents.projectiles)
        self._places = [table.origin.item(body.row) for body in self.bodies.records]

    def put_back(self, state: State) -> None:
        """The bodies' motion, and all that the engine remembers, is left to the caller."""
        if not (
            self.bodies.is_current() and self.colliders.is_current() and self.joints.is_current()
        ):
            self._put_back_parts(state)
        if not self._shots.is_current():
            for shot in self._shots.extras():
                state.contents.projectiles.discard(shot)
            self._shots.put_back(state)
            self._shots.reorder()

    def _put_back_parts(self, state: State) -> None:
        missing = [i for i, body in enumerate(self.bodies.records) if body.removed]
        rows = state.space.new_rows(len(missing))  # first, since it may refuse
        for joint in self.joints.extras():
            state.joints.remove(joint)
        for body in self.bodies.extras():
            state.bodies.remove(body)
        owners = []
        for collider in self.colliders.extras():
            state.colliders.remove(collider)
            owners.append(collider.body)

        revived, changed = self.bodies.put_back(state)
        for body, row, number in zip(revived, rows, missing, strict=True):
            body.row = row
            table.teleport(row, self._places[number], 0.0)
            state.bodies.enlist(body)
        for body in changed:
            state.bodies.update_ccd(body)
            state.bodies.update_presence(body)
        owners += revived
        back, edited = self.colliders.put_back(state)
        for collider in back:
            state.colliders.enlist(collider)
        for collider in edited:
            state.colliders.update_geometry(collider)
        owners += [collider.body for collider in back + edited]
        for body in filter(None, dict.fromkeys(owners)):
            body.colliders = _by_age(body.colliders)
            state.bodies.rebuild(body)

        joined, retuned = self.joints.put_back(state)
        for joint in joined:
            state.joints.enlist(joint)
        for joint in retuned:
            state.joints.update_filter(joint)
        for body in {end for joint in joined for end in joint.ends}:
            body.joints = _by_age(body.joints)
        for roll in (self.bodies, self.colliders, self.joints):
            roll.reorder()


def _by_age(records: dict[Any, None]) -> dict[Any, None]:
    return dict.fromkeys(sorted(records, key=by_id))
