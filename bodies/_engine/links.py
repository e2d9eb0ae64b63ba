"""Links: joints as the engine holds them, each a few rows between two bodies.

A link has three coordinates: the offset of its second anchor `ACROSS` its axis and `ALONG` it, and
the `ANGLE` between its bodies. Any may be locked, and one that is free may have limits and a motor.
"""

import math
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks as check
from . import constraints, table
from .memory import ids_of
from .native import address, lib
from .space import Space

ACROSS, ALONG, ANGLE = range(3)


class Axis(IntEnum):
    """Where a link's axis points."""

    WORLD = 0  # along x
    BODY = 1  # it turns with the first body
    ANCHORS = 2  # from the first anchor to the second


class Role(IntEnum):
    """What a row does. The first three lock the coordinate of the same number."""

    LOCK_ACROSS, LOCK_ALONG, LOCK_ANGLE, LOWER, UPPER, MOTOR, DAMPER, NONE = range(8)


ONE_WAY = (Role.LOWER, Role.UPPER)
_FIELDS = np.dtype(
    [
        ("ends", np.intp, 2),  # the bodies' rows in the table
        ("arms", complex, 2),  # from each centre of mass to its anchor, in the body's frame
        ("axis_kind", np.intp),
        ("axis", complex),
        ("rest", float, 3),  # the value of each coordinate that counts as zero
        ("locked", bool, 3),
        ("free", np.intp),  # the coordinate of the limits and the motor
        ("limits", float, 2),
        ("motor", float, 2),  # speed and force
        ("spring", float, 2),  # stiffness and damping, along the axis
        ("strength", float),  # the load above which it breaks
        ("load", complex),  # the mean force on the second body, in the latest step that solved it
    ],
    align=True,
)
_BLANK = np.zeros((), _FIELDS)
_BLANK["axis"], _BLANK["limits"], _BLANK["strength"] = 1, (-math.inf, math.inf), math.inf


class Links:
    """The table of one space's links. A row's tag is its link's slot times 8, plus its role."""

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        self.table: NDArray[Any] = np.zeros(8, _FIELDS)
        self._free = list(range(len(self.table) - 1, 0, -1))  # slot 0 stands for axis locks
        self.count = 0
        self.revision = 0  # a count of all changes but those to motors
        self.motor_revision = 0

    def allocate(self) -> int:
        if not self._free:
            size = len(self.table)
            self.table = np.concatenate([self.table, np.zeros(size, _FIELDS)])
            self._free = list(range(2 * size - 1, size - 1, -1))
        self.count += 1
        return self._free.pop()

    def release(self, slot: int) -> None:
        self.count -= 1
        self._free.append(slot)

    def add_row(self, constraint: Any, slot: int, role: Role, collide: bool = True) -> Any:
        constraints.set_tag(constraint, slot * len(Role) + role)
        lib.cpConstraintSetCollideBodies(constraint, collide)
        self.space.constraints.add(constraint)
        self.revision += 1
        return lib.cpSpaceAddConstraint(self.space.pointer, constraint)

    def remove_row(self, constraint: Any) -> None:
        lib.cpSpaceRemoveConstraint(self.space.pointer, constraint)
        self.space.constraints.remove(constraint)
        self.revision += 1
        lib.cpConstraintFree(constraint)


class AxisLock:
    """Stops a body's centre along some of the world's axes, wherever it is put.

    The engine would list all locks on the anchor and search that list to remove one. It has no
    other use for it, so the list is kept empty.
    """

    def __init__(self, links: Links, row: int, axes: list[complex]) -> None:
        self._links = links
        ends, center = (table.pointer(links.space.anchor), table.pointer(row)), table.cog.item(row)
        self._rows = []
        for axis in axes:
            self._rows.append(
                links.add_row(constraints.axis_lock(*ends, center, axis), 0, Role.NONE)
            )
            table.constraints[links.space.anchor] = 0

    def destroy(self) -> None:
        while self._rows:
            table.constraints[self._links.space.anchor] = address(self._rows[-1])
            self._links.remove_row(self._rows.pop())


class Link:
    """One link. The solver divides by the inverse masses, so one of its bodies must be dynamic."""

    def __init__(
        self, links: Links, rows: tuple[int, int], anchors: tuple[complex, complex], collide: bool
    ) -> None:
        self._links = links
        self._collide = collide
        self._anchors = anchors
        self._bodies = table.pointer(rows[0]), table.pointer(rows[1])
        self._rows: dict[Role, Any] = {}
        self.slot = links.allocate()
        arms = [anchor - table.cog.item(row) for anchor, row in zip(anchors, rows, strict=True)]
        links.table[self.slot] = _BLANK
        self._set("ends", rows)
        self._set("arms", arms)

    def _set(self, name: str, value: Any) -> None:
        self._links.table[name][self.slot] = value

    def _add(self, role: Role, constraint: Any) -> None:
        self._rows[role] = self._links.add_row(constraint, self.slot, role, self._collide)

    def destroy(self) -> None:
        while self._rows:
            self._links.remove_row(self._rows.popitem()[1])
        self._links.release(self.slot)

    def set_axis(self, kind: Axis, local: complex = 1) -> None:
        self._set("axis_kind", kind)
        self._set("axis", local)

    def set_rest(self, coordinate: int, value: float) -> None:
        self._links.table["rest"][self.slot, coordinate] = value

    def lock(self, *coordinates: int) -> None:
        for coordinate in coordinates:
            self._links.table["locked"][self.slot, coordinate] = True
            self._add(Role(coordinate), constraints.two_way_row(*self._bodies))

    def free(self, coordinate: int, limits: tuple[float, float] | None) -> None:
        """Name the coordinate that may move, within these limits."""
        self._set("free", coordinate)
        if limits is not None:
            self._set("limits", limits)
            for role, limit in zip((Role.LOWER, Role.UPPER), limits, strict=True):
                if math.isfinite(limit):
                    self._add(role, constraints.one_way_row(*self._bodies))

    def set_motor(self, speed: float, max_force: float) -> None:
        self._set("motor", (speed, max_force))
        self._links.motor_revision += 1
        if max_force and Role.MOTOR not in self._rows:
            self._add(Role.MOTOR, constraints.two_way_row(*self._bodies))

    def set_strength(self, force: float) -> None:
        self._set("strength", force)

    def set_spring(self, stiffness: float, damping: float) -> None:
        self._set("spring", (stiffness, damping))
        self._links.revision += 1
        if Role.DAMPER not in self._rows:
            self._add(Role.DAMPER, constraints.damper(*self._bodies, *self._anchors))

    @property
    def load(self) -> complex:
        return complex(self._links.table["load"][self.slot])

    def _force_ids(self) -> dict[Role, int]:
        return {
            role: ids_of(address(row)) + constraints.ONE_WAY_SHIFT * (role in ONE_WAY)
            for role, row in self._rows.items()
            if role != Role.DAMPER
        }

    def dump(self) -> dict[str, Any]:
        """Its load, and the force of each row that has one, from which the next solve starts."""
        found = {role: float(constraints.force.get(id)) for role, id in self._force_ids().items()}
        return {"load": self.load} | {r.name.lower(): found[r] for r in sorted(found) if found[r]}

    def load_saved(self, saved: dict[str, Any]) -> None:
        self._set("load", check.vector("load", saved["load"], check.HUGE))
        for role, id in self._force_ids().items():
            name = role.name.lower()
            constraints.force.set(id, check.number(name, saved.get(name, 0)))
