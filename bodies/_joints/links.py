"""Links: joints as the engine holds them, each a few rows between two bodies.

A link has three coordinates: the offset of its second anchor `ACROSS` its axis and `ALONG` it, and
the `ANGLE` between its bodies. Each may be locked or sprung. One may have limits, and one a drive.
"""

import math
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks as check
from .._base.checks import Floats
from .._base.interrupts import uninterrupted
from .._geometry.convex import cross
from .._geometry.pairs import shortest
from .._munk import constraints, table
from .._munk.fields import Ids, ids_of, ids_of_pointers
from .._munk.layout import address
from .._munk.space import Space

ACROSS, ALONG, ANGLE = range(3)


class Axis(IntEnum):
    """Where a link's axis points."""

    WORLD = 0  # along x
    BODY = 1  # it turns with the first body
    ANCHORS = 2  # from the first anchor to the second
    NONE = 3  # it holds no place, and only resists motion
    PULLEY = 4  # each anchor has its own, from a point of the world


class Role(IntEnum):
    """What a row does. Locks and springs come in the order of their coordinates."""

    LOCK_ACROSS, LOCK_ALONG, LOCK_ANGLE, LOWER, UPPER, OTHER_LIMIT, MOTOR = range(7)
    SOFT_ACROSS, SOFT_ALONG, SERVO, BRACE, NEAR_BRACE, FAR_BRACE, NONE, PIN = range(7, 15)


UNILATERAL = (Role.LOWER, Role.UPPER, Role.OTHER_LIMIT)
SOFT = (Role.SOFT_ACROSS, Role.SOFT_ALONG, Role.SERVO)
DAMPERS = (*SOFT, Role.BRACE, Role.NEAR_BRACE, Role.FAR_BRACE)
_FIELDS = np.dtype(
    [
        ("ends", np.intp, 2),  # the bodies' rows in the table
        ("arms", complex, 2),  # from each centre of mass to its anchor, in the body's frame
        ("axis_kind", np.intp),
        ("axis", complex),
        ("grounds", complex, 2),  # of a pulley: the points that its rope runs over
        ("rest", float, 3),  # the value of each coordinate that counts as zero
        ("ratio", float),  # the angle is the second body's, less this times the first's
        ("mover", np.intp),  # one of its bodies that is dynamic
        ("free", np.intp),  # the coordinate of the limits and the position
        ("limits", float, 2),
        ("driven", np.intp),  # that of the motor or the servo, or -1 if it can have none
        ("spring", float, 3),  # stiffness, damping and the most force, between the anchors
        ("grip", float, 2),  # the most force and torque of its friction
        ("strength", float, 2),  # the force and the torque above which it breaks
        ("load", complex),  # the mean force on the second body, in the latest step that solved it
        ("torque", float),  # the same for the torque about its anchor
        ("drive_force", float),  # the same for its motor or servo alone
        ("stiffened", float),  # the inertia on an arm of 1 that the latest solve asked for it
        ("kept", float),  # the part of that which it had in the solve before too
        ("closing_load", float),  # with which the latest solve closed its gaps
        ("soft_forces", float, len(SOFT)),  # in the latest solve
        ("rows", np.intp),  # a bit for each role that it has; 0 while its joint is idle
    ],
    align=True,
)
# What is carried from one solve to the next, with its key in a snapshot.
CARRIED = {
    "load": "load",
    "torque": "twist",
    "drive_force": "drive_force",
    "stiffened": "stiffened",
    "closing_load": "closing_load",
}
_BLANK = np.zeros((), _FIELDS)
_BLANK["axis"], _BLANK["limits"], _BLANK["strength"] = 1, (-math.inf, math.inf), math.inf
_BLANK["ratio"], _BLANK["driven"] = 1, -1

# The columns of a drive. A motor has a speed, and a servo the next three.
SPEED, TARGET, STIFFNESS, DAMPING, MOTOR_FORCE, SERVO_FORCE = range(6)
DRIVES = (Role.MOTOR, MOTOR_FORCE), (Role.SERVO, SERVO_FORCE)
_WINCH = (Role.LOWER, MOTOR_FORCE), (Role.UPPER, MOTOR_FORCE)  # a rope has the second anyway
_MAKERS = {Role.MOTOR: constraints.bilateral_row, Role.SERVO: constraints.damper}
# The engine solves the firmest rows last.
_ORDER = sorted(Role, key=lambda role: (role < Role.LOWER or role == Role.PIN, role in UNILATERAL))


class Links:
    """The table of one space's links. A row's tag tells its link's slot and its role.

    A joint keeps its slot and its drive for life, even while it has no link.
    """

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        self.table: NDArray[Any] = np.zeros(8, _FIELDS)
        self.drives: Floats = np.zeros((len(self.table), 6))
        self._free = list(range(len(self.table) - 1, 0, -1))  # slot 0 stands for axis locks
        self.sheaves: dict[int, int] = {}  # by slot: the row of each pulley's hidden body
        self.count = 0
        self.revision = 0  # a count of all changes but those to drives
        self.drive_revision = 0

    def allocate(self, with_sheave: bool) -> int:
        sheave = self.space.new_hidden_row() if with_sheave else None  # first, since it may refuse
        if not self._free:
            size = len(self.table)
            self.table = np.concatenate([self.table, np.zeros(size, _FIELDS)])
            self.drives = np.concatenate([self.drives, np.zeros_like(self.drives)])
            self._free = list(range(2 * size - 1, size - 1, -1))
        self.count += 1
        self.revision += 1
        self.table[self._free[-1]] = _BLANK
        if sheave is not None:
            self.sheaves[self._free[-1]] = sheave
        return self._free.pop()

    def release(self, slot: int) -> None:
        self.count -= 1
        self.drives[slot] = 0
        self._free.append(slot)
        if slot in self.sheaves:
            self.space.detach(self.sheaves.pop(slot), (), for_good=True)

    def add_row(
        self, constraint: Any, ends: tuple[int, int], slot: int, role: Role, collide: bool = True
    ) -> Any:
        self.revision += 1
        return self.space.add_constraint(constraint, ends, slot * len(Role) + role, collide)

    def remove_row(self, constraint: Any, ends: tuple[int, int]) -> None:
        self.revision += 1
        self.space.remove_constraint(constraint, ends)


def read_tags(ids: Ids) -> tuple[Ids, Ids, Ids, Ids]:
    """The slots and roles of constraints, the ids at which their fields lie, and `force_ids`."""
    slots, roles = np.divmod(constraints.tag.get(ids), len(Role))
    ids = ids + constraints.UNILATERAL_SHIFT * ((roles >= Role.LOWER) & (roles < Role.MOTOR))
    firsts = ids[(roles <= Role.MOTOR) | (roles >= Role.NONE)]
    return slots, roles, ids, np.concatenate([firsts, ids[roles == Role.PIN] + 1])


def roles_of(ids: Ids) -> Ids:
    roles: Ids = constraints.tag.get(ids) % len(Role)
    return roles


def force_ids(rows: list[Any]) -> Ids:
    """The ids of the constraints, among these, that the engine starts from their latest force."""
    return read_tags(ids_of_pointers(rows))[-1] if rows else np.empty(0, np.intp)


class AxisLock:
    """Stops a body's centre along some of the world's axes, wherever it is put."""

    def __init__(self, links: Links, row: int, axes: list[complex]) -> None:
        self._links, self._ends = links, (links.space.anchor, row)
        locks = (constraints.axis_lock(*self._ends, axis) for axis in axes)
        self.rows = [links.add_row(lock, self._ends, 0, Role.NONE) for lock in locks]

    def destroy(self) -> None:
        while self.rows:
            self._links.remove_row(self.rows.pop(), self._ends)


class Link:
    """One link. The solver divides by the inverse masses, so one of its bodies must be dynamic."""

    def __init__(
        self,
        links: Links,
        slot: int,
        rows: tuple[int, int],
        anchors: tuple[complex, complex],
        collide: bool,
    ) -> None:
        self._links = links
        self._collide = collide
        self._ends, self._anchors = rows, anchors
        self._rows: dict[Role, Any] = {}
        self.slot = slot
        links.table[self.slot] = _BLANK
        self._set("ends", rows)
        self.follow_masses()
        self._set("mover", rows[table.flags.item(rows[1]) & table.DYNAMIC])

    def follow_masses(self) -> None:
        """Its arms begin at its bodies' centres of mass."""
        self._links.revision += 1
        if self._links.table["axis_kind"].item(self.slot) != Axis.NONE:
            ends = zip(self._anchors, self._ends, strict=True)
            self._set("arms", [anchor - table.cog.item(row) for anchor, row in ends])

    def _set(self, name: str, value: Any) -> None:
        self._links.table[name][self.slot] = value

    def _ends_of(self, _role: Role) -> tuple[int, int]:
        return self._ends

    @uninterrupted
    def _add(self, role: Role, make: Callable[[int, int], Any]) -> None:
        ends = self._ends_of(role)
        self._rows[role] = self._links.add_row(make(*ends), ends, self.slot, role, self._collide)
        self._links.table["rows"][self.slot] |= 1 << role

    def destroy(self) -> None:
        """In a fixed order, since each removal reorders the engine's other constraints."""
        for role in reversed(_ORDER):
            if role in self._rows:
                self._links.remove_row(self._rows.pop(role), self._ends_of(role))
        self._links.table[self.slot] = _BLANK

    def set_axis(self, kind: Axis, local: complex = 1) -> None:
        self._set("axis_kind", kind)
        self._set("axis", local)
        if kind == Axis.ANCHORS:
            self._add(Role.BRACE, constraints.damper)

    def set_rest(self, coordinate: int, value: float) -> None:
        self._links.table["rest"][self.slot, coordinate] = value

    def resist(self, force: float, torque: float) -> None:
        self._set("axis_kind", Axis.NONE)
        self._set("arms", 0)
        self._set("grip", (force, torque))
        if torque:
            self.lock(ANGLE)
        self.pin()

    def set_ratio(self, ratio: float) -> None:
        self._set("ratio", ratio)

    def pin(self) -> None:
        """Lock the offset both ways."""
        self._add(Role.PIN, partial(constraints.pin, self._anchors))

    def lock(self, *coordinates: int) -> None:
        for coordinate in coordinates:
            self._add(Role(coordinate), constraints.bilateral_row)

    def free(self, coordinate: int, limits: tuple[float, float] | None, driven: int = -1) -> None:
        """Name the coordinate that may move within limits, and that which may be driven."""
        self._set("free", coordinate)
        self._set("driven", driven)
        if limits is not None:
            self._set("limits", limits)
            for role, limit in zip((Role.LOWER, Role.UPPER), limits, strict=True):
                if math.isfinite(limit):
                    self._add(role, constraints.unilateral_row)

    def _drives(self) -> tuple[tuple[Role, int], ...]:
        """The rows that its drives need, each with the column of the drive's force."""
        if Role.BRACE not in self._rows:
            return DRIVES
        return _WINCH if Role.LOCK_ALONG in self._rows else _WINCH[:1]

    def equip(self) -> None:
        """Give it the rows that its drive needs. Once there, a row stays, idle at no force."""
        for role, column in self._drives():
            if role not in self._rows and self._links.drives.item(self.slot, column):
                self._add(role, _MAKERS.get(role, constraints.unilateral_row))

    def rows_in_order(self) -> list[Any]:
        """Its constraints, in an order that no history changes. Idle drives lose theirs."""
        self.equip()
        for role, column in self._drives():
            if role in self._rows and not self._links.drives.item(self.slot, column):
                self._links.remove_row(self._rows.pop(role), self._ends)
                self._links.table["rows"][self.slot] &= ~(1 << role)
                if Role.LOCK_ALONG in self._rows:  # it has served as a ram's motor
                    constraints.max_force.set(
                        ids_of(address(self._rows[Role.LOCK_ALONG])), math.inf
                    )
        return [self._rows[role] for role in _ORDER if role in self._rows]

    def set_strength(self, force: float, torque: float) -> None:
        self._set("strength", (force, torque))

    def soften(self, *coordinates: int, spring: tuple[float, float, float]) -> None:
        """A spring that the solver works out, and that is stable at any stiffness."""
        self._set("spring", spring)
        for coordinate in coordinates:
            self._add(SOFT[coordinate], constraints.damper)

    @property
    def motor_speed(self) -> float:
        """That of its motor, if it has any force."""
        drives = self._links.drives
        return drives.item(self.slot, SPEED) if drives.item(self.slot, MOTOR_FORCE) else 0.0

    @property
    def load(self) -> complex:
        return complex(self._links.table["load"][self.slot])

    @property
    def torque(self) -> float:
        return float(self._links.table["torque"][self.slot])

    @property
    def is_sprung(self) -> bool:
        return not self._rows.keys().isdisjoint(SOFT)

    def load_on(self, row: int) -> tuple[complex, float]:
        """The force on one of its bodies, and the torque about that one's centre of mass."""
        second = self._ends[1]
        arm = table.to_world(second, self._anchors[1]) - table.center.item(row)
        arm = shortest(arm, self._links.space.period)
        sign = 1 if row == second else -1
        return self.load * sign, (self.torque + cross(arm, self.load)) * sign

    @property
    def drive_force(self) -> float:
        is_on = self._links.drives[self.slot, MOTOR_FORCE:].any()
        return float(self._links.table["drive_force"][self.slot]) if is_on else 0.0

    def _force_ids(self) -> dict[Role, int]:
        ids = {role: ids_of(address(row)) for role, row in self._rows.items()}
        if Role.PIN in ids:
            ids |= {Role.LOCK_ALONG: ids[Role.PIN], Role.LOCK_ACROSS: ids[Role.PIN] + 1}
        shift = constraints.UNILATERAL_SHIFT
        return {
            role: id + shift * (role in UNILATERAL)
            for role, id in ids.items()
            if role <= Role.MOTOR
        }

    def dump(self) -> dict[str, Any]:
        """Its load, and the force of each row that has one, from which the next solve starts."""
        found = {role: float(constraints.force.get(id)) for role, id in self._force_ids().items()}
        found |= zip(SOFT, self._links.table["soft_forces"][self.slot].tolist(), strict=True)
        for role, column in self._drives():
            if not self._links.drives.item(self.slot, column):
                found[role] = 0
        forces = {role.name.lower(): found[role] for role in sorted(found) if found[role]}
        return {key: self._links.table[n].item(self.slot) for n, key in CARRIED.items()} | forces

    def load_saved(self, saved: dict[str, Any]) -> None:
        names = [*CARRIED.values(), *(role.name.lower() for role in Role)][1:]
        checked = {name: check.number(name, saved.get(name, 0)) for name in names}
        self.carry_on({**checked, "load": check.vector("load", saved["load"], check.HUGE)})

    def carry_on(self, dumped: dict[str, Any]) -> None:
        """Start the next solve from the forces of a `dump`."""
        for name, key in CARRIED.items():
            self._set(name, dumped[key])
        self._set("soft_forces", [dumped.get(role.name.lower(), 0) for role in SOFT])
        for role, id in self._force_ids().items():
            constraints.force.set(id, dumped.get(role.name.lower(), 0))
