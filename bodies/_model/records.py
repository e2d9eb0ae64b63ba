"""The records of bodies, colliders, joints and projectiles. What moves is in the table instead.

An option's value is kept in the attribute of its name. Its public class declares it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from typing import Any

from .._base.checks import ALL_BITS, CombineRule
from .._geometry.convex import Convex
from .._geometry.mass import Mass
from .._geometry.mass_tree import MassTree
from .._joints.links import AxisLock, Link
from .._munk import space as engine
from .._munk.shapes import Proxy, Surface
from ..fluid import Fluid
from ..joint_specs import JointSpec
from ..shapes import Shape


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
    retired: Sequence[Piece]  # replaced by `set_tiles`, but still part of someone's contacts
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
    fluid: Fluid | None

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.body = None
        self.pieces, self.retired = [], ()
        super().__init__(values)

    @property
    def is_active(self) -> bool:
        return not self.removed and (self.body is None or self.body.enabled)

    @property
    def weighing_density(self) -> float:
        return self.density if self.fluid is None else 0.0

    @property
    def is_fixed(self) -> bool:
        return self.body is None or self.body.body_type == "fixed"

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

    __slots__ = ("arcs", "backing", "collider", "packed")
    arcs: list[int]  # the normals that no neighbour hides, once the ghost filter has found them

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
    angle: float  # body2's rotation minus body1's that counts as zero, or a pulley's length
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
