"""The records of bodies, colliders, joints and projectiles. What moves is in the table instead.

An option's value is kept in the attribute of its name. Its public class declares it.
"""

from __future__ import annotations

import weakref
from cmath import rect
from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from typing import Any, Generic, TypeVar

from .._base import checks as check
from .._base.checks import ALL_BITS, CombineRule
from .._base.interrupts import Keepsake, gc_paused, keep_for_now
from .._base.limits import MAX_PIECES
from .._geometry.convex import Convex, dot
from .._geometry.mass import Mass, MassTree
from .._joints.links import AxisLock, Link
from .._munk import space as engine
from .._munk import table
from .._munk.shapes import Proxy, Surface
from ..joint_specs import JointSpec
from ..shapes import Shape

_LANDING_LEAN = 0.1  # a platform is solid where its normal leans this far along the passage


class _Slotted(type):
    """Gives a class a slot for each of its annotations, so that a field is named once."""

    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> type:
        members["__slots__"] = (*members["__annotations__"], *["__dict__"] * (not bases))
        return super().__new__(cls, name, bases, members)


class Record(metaclass=_Slotted):
    """What all four have."""

    id: int
    handle: Any  # the public object that stands for it; once removed, see `Contents.handle_of`
    weak_handle: Callable[[], Any]
    keepsake: object
    removed: bool
    user_data: Any

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.removed = False
        self.user_data = None
        any(map(setattr, repeat(self), values, values.values()))  # a loop, but in C

    @classmethod
    def add_fields(cls, defaults: Mapping[str, Any]) -> None:
        """Make room for a feature's options. Only a record that changes one holds a value."""
        for name in defaults.keys() - cls.__annotations__:
            cls.__annotations__[name] = Any
            setattr(cls, name, defaults[name])


def by_id(record: Record) -> int:
    return record.id


class BodyRecord(Record):
    """A body, whose pose, velocity and forces are in `row` of the table."""

    row: int
    kind: int  # the engine's type, but for parking
    in_space: bool
    colliders: dict[ColliderRecord, None]
    joints: dict[JointRecord, None]
    apart: dict[BodyRecord | None, int]  # those that it must not meet, and for how many reasons
    lock: AxisLock | None
    mass_tree: MassTree | None  # once it has many colliders
    mass: Mass | None  # None until a fixed body's is asked for
    additional_shape: tuple[complex, float] | None  # the extra mass's centre and inertia, if given
    halo: float  # of a character: the gap that it keeps, within which it counts as touching
    dropping: tuple[int, ...]  # of a character: the ids of the platforms that it has let go of

    body_type: str
    additional_mass: float
    linear_damping: float
    angular_damping: float
    gravity_scale: float
    lock_rotation: bool
    lock_x: bool
    lock_y: bool
    can_sleep: bool
    ccd_enabled: bool
    enabled: bool

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.kind = engine.DYNAMIC
        self.in_space = False
        self.halo, self.dropping = 0.0, ()
        self.colliders = {}
        self.joints, self.apart = {}, {}
        self.lock = self.mass_tree = self.mass = self.additional_shape = None
        super().__init__(values)

    def pieces(self) -> list[Piece]:
        pieces: list[Piece] = []
        for collider in self.colliders:
            pieces += collider.pieces
        return pieces

    def note_change(self, collider: ColliderRecord) -> None:
        """One of its colliders came or went, or has another size or mass."""
        if self.mass_tree is not None:
            self.mass_tree.note(collider.id, collider if collider in self.colliders else None)

    def keep_apart(self, other: BodyRecord, reasons: int) -> None:
        """Add reasons, or take some away."""
        for one, two in ((self, other), (other, self)):
            if count := one.apart.pop(two, 0) + reasons:
                one.apart[two] = count

    @property
    def is_movable(self) -> bool:
        """Whether the solver can move it."""
        return self.kind == engine.DYNAMIC


class ColliderRecord(Record):
    """A collider, on a body or on the ground."""

    body: BodyRecord | None
    row: int  # of its body, or of the ground
    shape: Shape
    pieces: list[Piece]
    retired: Sequence[Piece]  # replaced by `set_tile`, but still part of someone's contacts
    surface: Surface  # as the engine was last told

    translation: complex
    rotation: float
    density: float
    friction: float
    restitution: float
    friction_combine: CombineRule
    restitution_combine: CombineRule
    impact_speed: float | None
    sensor: bool
    events: bool
    groups: int
    mask: int
    one_way: complex | None
    surface_velocity: complex

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.body = None
        self.pieces, self.retired = [], ()
        super().__init__(values)

    @property
    def is_active(self) -> bool:
        return not self.removed and (self.body is None or self.body.enabled)

    @property
    def is_fixed(self) -> bool:
        return self.body is None or self.body.body_type == "fixed"

    @property
    def passage(self) -> complex:
        """The direction in the world in which bodies pass through it, or 0 for a solid."""
        if not self.one_way:
            return 0j
        turn: complex = table.turn.item(self.row) * rect(1, self.rotation)
        return turn * self.one_way

    def blocks(self, normal: complex) -> bool:
        """Whether it is solid where its surface has this normal, in the world."""
        return not self.one_way or dot(normal, self.passage) >= _LANDING_LEAN

    def is_in(self, mask: int) -> bool:
        return mask == ALL_BITS or bool(self.groups & mask)

    def meets(self, other: ColliderRecord) -> bool:
        """Whether bodies, filters and joints let these two touch at all."""
        mine, theirs = self.body, other.body
        if mine is theirs or not (self.groups & other.mask and other.groups & self.mask):
            return False
        return mine is None or theirs not in mine.apart


class Piece(Proxy):
    """One convex part of a collider."""

    __slots__ = ("backing", "collider", "packed")

    def __init__(self, collider: ColliderRecord, local: Convex) -> None:
        Proxy.__init__(self, collider.row, local)
        self.collider = collider
        self.backing = 0.0  # of a sliver: the thickness that its neighbours lend it
        self.packed = b""  # kept for the sweep of many at once

    @property
    def thickness(self) -> float:
        own = self.local.thickness
        return own if own > self.backing else self.backing


class JointRecord(Record):
    """A joint. It has no `link` while it has nothing to move."""

    spec: JointSpec
    body1: BodyRecord
    body2: BodyRecord
    angle: float  # body2's rotation minus body1's that counts as zero
    slot: int  # in the table of links, which holds its motor or servo
    link: Link | None
    space: engine.Space[Piece]
    parts_them: bool  # whether it counts among its bodies' reasons to be `apart`

    collide: bool
    break_force: float
    break_torque: float

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.link, self.parts_them = None, False
        super().__init__(values)

    @property
    def ends(self) -> tuple[BodyRecord, BodyRecord]:
        return self.body1, self.body2


class ProjectileRecord(Record):
    """A projectile."""

    ended: bool  # by a hit or by age, which leaves its last state readable
    flown: float
    exclude: frozenset[Record]

    translation: complex
    linvel: complex
    radius: float
    mass: float
    gravity_scale: float
    lifetime: float
    mask: int
    sensors: bool

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.ended = self.sensors = False
        self.flown = 0.0
        super().__init__(values)


# The lists of what is in a world, and their ids.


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
