"""The engine's constraints, used as blank rows for its solver.

A row holds J v at a target, with J = [-n, -r1 × n, n, r2 × n]. The hook overwrites n, r1 and r2. So
the angular terms are free, while the linear ones are always equal and opposite.
"""

from typing import Any

import numpy as np

from .._base.checks import Rows
from . import table
from .fields import WORD, Field, Ids, ids_of
from .layout import CONSTRAINT_WORDS, DAMPER_WORDS, PIN_WORDS, ROW_WORDS, ffi, lib

_FAR = 1e30  # a rod to a point this far away always has the same direction


def _of(words: dict[str, int], name: str, dtype: Any = float, shift: int = 0) -> Any:
    return Field((words[name] + shift) * WORD, dtype)


# Of any constraint.
space = _of(CONSTRAINT_WORDS, "space", np.intp)
body1, body2 = (_of(CONSTRAINT_WORDS, name, np.intp) for name in ("body1", "body2"))
next1, next2 = (_of(CONSTRAINT_WORDS, name, np.intp) for name in ("next1", "next2"))
tag = _of(CONSTRAINT_WORDS, "user_data", np.intp)
max_force = _of(CONSTRAINT_WORDS, "max_force")  # the engine multiplies it by the solve's length

# Of a bilateral row. Those of a unilateral one lie `UNILATERAL_SHIFT` further on.
UNILATERAL_SHIFT = 1
unilateral_max_force = _of(CONSTRAINT_WORDS, "max_force", shift=-UNILATERAL_SHIFT)  # by those ids
arm1 = _of(ROW_WORDS, "arm1", complex)
arm2 = _of(ROW_WORDS, "arm2", complex)
direction = _of(ROW_WORDS, "direction", complex)
mass = _of(ROW_WORDS, "mass")
force = _of(ROW_WORDS, "force")
target = _of(ROW_WORDS, "target")

# Of a pin: the engine's pivot joint. Its force lies where a row's does, and in the word after that.
pin_arm1, pin_arm2 = _of(PIN_WORDS, "arm1", complex), _of(PIN_WORDS, "arm2", complex)
pin_mass_x, pin_mass_y = _of(PIN_WORDS, "mass_x", complex), _of(PIN_WORDS, "mass_y", complex)
pin_force, pin_target = _of(PIN_WORDS, "force", complex), _of(PIN_WORDS, "target", complex)

# Of a damper. It is a soft row: its target gives way by as much as its force pushes.
damper_arm1 = _of(DAMPER_WORDS, "arm1", complex)
damper_arm2 = _of(DAMPER_WORDS, "arm2", complex)
damper_direction = _of(DAMPER_WORDS, "direction", complex)
damper_share = _of(DAMPER_WORDS, "share")  # of the way to the target, that an iteration goes
damper_mass = _of(DAMPER_WORDS, "mass")
damper_force = _of(DAMPER_WORDS, "force")  # the engine starts it at 0 in each solve
damper_target = _of(DAMPER_WORDS, "target")


def ends_of(ids: Ids) -> Rows:
    return table.rows_at(np.array([body1.get(ids), body2.get(ids)]))


def _xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag


def bilateral_row(first: int, second: int) -> Any:
    return lib.cpPinJointNew(table.pointer(first), table.pointer(second), (0, 0), (1, 0))


def idle_row(first: int, second: int) -> Any:
    """It has no force, but links its bodies as any other row does."""
    row = bilateral_row(first, second)
    lib.cpConstraintSetMaxForce(row, 0)
    return row


class LooseRows:
    """Bilateral rows between (2, N) bodies, for a second solver. They last as long as this."""

    def __init__(self, ends: Rows) -> None:
        pattern, words = bilateral_row(0, 1), ROW_WORDS["target"] + 1
        blank = np.frombuffer(ffi.buffer(pattern, words * WORD), np.intp)
        self._memory = np.tile(blank, (ends.shape[1], 1))
        lib.cpConstraintFree(pattern)
        self.ends = ends
        self.ids: Ids = ids_of(self._memory.ctypes.data) + words * np.arange(ends.shape[1])
        body1.set(self.ids, table.addresses(ends[0]))
        body2.set(self.ids, table.addresses(ends[1]))


def unilateral_row(first: int, second: int) -> Any:
    """It only keeps the speed from rising above the target. Its limit is always passed."""
    return lib.cpSlideJointNew(table.pointer(first), table.pointer(second), (0, 0), (0, 0), -1, -1)


def pin(anchors: tuple[complex, complex], first: int, second: int) -> Any:
    """The engine leaves it the target that would close its whole gap in one solve."""
    made = lib.cpPivotJointNew2(table.pointer(first), table.pointer(second), *map(_xy, anchors))
    lib.cpConstraintSetErrorBias(made, 0)
    return made


def damper(first: int, second: int) -> Any:
    return lib.cpDampedSpringNew(*map(table.pointer, (first, second)), (0, 0), (1, 0), 0, 0, 0)


def axis_lock(anchor: int, body: int, axis: complex) -> Any:
    """A bilateral row that needs no hook. It stops a body's centre along a world axis."""
    points = _xy(axis * _FAR), _xy(table.cog.item(body))
    row = lib.cpPinJointNew(table.pointer(anchor), table.pointer(body), *points)
    lib.cpConstraintSetMaxBias(row, 0)
    return row
