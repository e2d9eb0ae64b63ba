"""The lists of what is in a world, and their ids."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from .._base import checks as check
from .._base.interrupts import Keepsake, gc_paused, keep_for_now
from .._base.limits import MAX_PIECES
from .records import BodyRecord, ColliderRecord, JointRecord, Piece, ProjectileRecord, Record

R = TypeVar("R", bound=Record)


class Registry(Generic[R]):
    """The records of one kind, oldest first."""

    def __init__(self) -> None:
        self.by_id: dict[int, R] = {}
        self._handles: tuple[Any, ...] | None = ()
        self.removals = 0  # a count that tells groups to look again

    def __len__(self) -> int:
        return len(self.by_id)

    def all(self) -> list[R]:
        return list(self.by_id.values())

    def handles(self) -> tuple[Any, ...]:
        if self._handles is None:
            return self._list_handles()
        return self._handles

    @gc_paused
    def _list_handles(self) -> tuple[Any, ...]:
        self._handles = handles = tuple([record.handle for record in self.by_id.values()])
        return handles

    def add(self, record: R) -> None:
        self.by_id[record.id] = record
        self._handles = None

    def reorder(self, records: list[R]) -> None:
        """These are all of them, oldest first."""
        self.by_id.clear()
        self.by_id.update((record.id, record) for record in records)
        self._handles = None

    def discard(self, record: R) -> None:
        del self.by_id[record.id]
        self.removals += 1
        record.removed = True
        record.weak_handle = weakref.ref(record.handle)
        keep_for_now(record.handle)
        if record.user_data is not None:
            record.keepsake = Keepsake(record.user_data)
        record.handle = None  # or the two would keep each other, and the user's data, alive
        self._handles = None


class Contents:
    """Every record of one world. `make_handle` gives a new record its public object."""

    def __init__(self, make_handle: Callable[[Record], Any]) -> None:
        self._make_handle = make_handle
        self.bodies = Registry[BodyRecord]()
        self.colliders = Registry[ColliderRecord]()
        self.joints = Registry[JointRecord]()
        self.projectiles = Registry[ProjectileRecord]()
        self.by_row: dict[int, BodyRecord] = {}
        self.characters: dict[BodyRecord, None] = {}  # those with a halo
        self.widest_halo = 0.0  # that there ever was
        self.last_id = 0
        self.piece_count = 0
        self.revision = 0  # a count that tells renderers to look again
        self._tombstones: dict[tuple[type, int], Record] = {}

    def identify(self, record: R, id: int | None = None) -> R:
        """Give a new record its handle, and its id unless it brings one from a snapshot."""
        if id is None:
            id = self.last_id = self.last_id + 1
        record.id = id
        record.handle = self._make_handle(record)
        return record

    def revive(self, record: R, values: Mapping[str, Any]) -> R:
        """Make a removed record new again, with the handle that it had."""
        keep_for_now(record.user_data)
        record.handle, record.keepsake = self.handle_of(record), None
        type(record).__init__(record, values)
        return record

    def handle_of(self, record: Record) -> Any:
        """The handle of a record that may have been removed."""
        handle = record.handle or record.weak_handle()
        if handle is None:  # nobody holds the old one, so nobody can tell the difference
            record.weak_handle = weakref.ref(handle := self._make_handle(record))
        return handle

    def get(self, id: int) -> Record | None:
        registries = (self.bodies, self.colliders, self.joints, self.projectiles)
        return next((each.by_id[id] for each in registries if id in each.by_id), None)

    def tombstone(self, kind: type[Record], id: int) -> Record:
        """The stand-in, in a restored world, for a record that was removed before the save."""
        if (kind, id) not in self._tombstones:
            self._tombstones[kind, id] = self.identify(kind({"removed": True}), id)
        return self._tombstones[kind, id]

    def set_halo(self, body: BodyRecord, halo: float) -> None:
        """Make a body a character, or at 0 an ordinary one."""
        body.halo = halo
        if halo:
            self.characters[body] = None
            self.widest_halo = max(self.widest_halo, halo)
        else:
            self.characters.pop(body, None)
            body.dropping = ()

    def pieces_of(self, row: int) -> list[Piece]:
        body = self.by_row.get(row)
        return body.pieces() if body is not None and body.enabled else []

    def check_room_for_pieces(self, count: int) -> None:
        check.room("convex pieces in a world", self.piece_count + count, MAX_PIECES)
