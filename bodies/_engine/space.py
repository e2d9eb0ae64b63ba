"""One engine space: what is in it, who is awake, and the solve.

Bodies and pieces go in lazily and in shuffled order, because a sorted row of them would make the
engine's trees degenerate.
"""

from __future__ import annotations

import math
import random
import weakref
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from .._base.checks import ALL_BITS, Rows, Vectors
from .._base.interrupts import Uninterrupted
from .._base.limits import (
    MAX_COINCIDENT,
    OVERLAP_LEFT_AFTER_A_SECOND,
    SLEEP_SPEED,
    SLEEP_TIME,
    SLOP,
)
from . import stack, table
from .native import (
    DO_NOTHING,
    SPACE_FIELDS,
    UPDATE_VELOCITY,
    address,
    array_at,
    ffi,
    lib,
    record_at,
)
from .piece import Piece, Surface

T = TypeVar("T")

DYNAMIC: int = lib.CP_BODY_TYPE_DYNAMIC
KINEMATIC: int = lib.CP_BODY_TYPE_KINEMATIC
STATIC: int = lib.CP_BODY_TYPE_STATIC

_SOLVERS = (lib.CP_CONTACT_SOLVER_AVX2, lib.CP_CONTACT_SOLVER_NEON, lib.CP_CONTACT_SOLVER_WASM_SIMD)
_MIXED, _SPECIAL = 16, 17  # collision types; lower ones each stand for one material
_REMOVALS_AT_ONCE = 200  # a step; each scans every contact, so further ones wait and go together
_CONTACT_LIFE = 3  # solves for which the engine remembers a contact that has ended
_RUN = 8  # neighbours that a shuffle keeps together
_POINTER_SIZE = ffi.sizeof("void *")


def shuffled(items: Iterable[T]) -> list[T]:
    """A fixed shuffle of short runs. Keeping neighbours together spares the processor's cache."""
    result = list(items)
    if len(result) <= 4 * _RUN:
        return result
    starts = list(range(0, len(result), _RUN))
    random.Random(0).shuffle(starts)
    return [item for start in starts for item in result[start : start + _RUN]]


def refuse_heap(rows: Rows, origins: Vectors) -> None:
    """Refuse many bodies with colliders on one point: their contacts grow with the square."""
    if len(rows) <= MAX_COINCIDENT or not (solid := table.reach[rows] > 0).any():
        return
    grain = 2 ** np.floor(np.log2(table.reach[rows[solid]] / 8))  # this close counts as one point
    spots, counts = np.unique(np.round(origins[solid] / grain) * grain, return_counts=True)
    if (count := counts.max()) > MAX_COINCIDENT:
        spot = spots[counts.argmax()] + 0
        raise ValueError(
            f"{count:,} bodies on the point ({spot.real:g}, {spot.imag:g}) are too many: "
            f"the limit is {MAX_COINCIDENT:,}; spread them out"
        )


class Awake:
    """The rows of the bodies that are awake. It is replaced when they or their flags change."""

    __slots__ = ("_subsets", "flags", "key", "rows")

    def __init__(self, key: bytes) -> None:
        self.key = key
        self.rows = np.sort(table.rows_at(key)[1:])  # the first is the space's own herald
        self.flags = int(np.bitwise_or.reduce(table.flags[self.rows]))
        self._subsets: dict[int, Rows] = {}

    def having(self, flags: int) -> Rows:
        if flags not in self._subsets:
            self._subsets[flags] = self.rows[table.flags[self.rows] & flags != 0]
        return self._subsets[flags]


class Space:
    def __init__(self, unit: float) -> None:
        # Bodiless colliders belong to the ground, and axis locks hang from the anchor. The engine
        # updates the herald's velocity first of all, which is our hook into its step.
        self.ground, self.anchor, self._herald = rows = table.allocate(3)
        self.pointer = lib.cpSpaceNew()
        self.pieces: dict[Any, Piece] = {}  # by their shape in the engine
        self.rows = set(rows)
        self.constraints: set[Any] = set()
        self._shapes: set[Any] = set()
        self._header = record_at(self.pointer, SPACE_FIELDS)
        self._awake_array = array_at(self._header, "awake")
        self.islands = array_at(self._header, "islands")
        self._contact_count = ffi.cast("unsigned *", int(self._header["cached_arbiters"]))
        self._awake: Awake | None = None
        self._new_rows: dict[int, None] = {}
        self._new_pieces: dict[Piece, None] = {}
        self._materials: dict[tuple[float, float], int] = {}
        self._callbacks: list[Any] = []
        self._error: BaseException | None = None
        self._solves = self._removals = self._odd_solves = 0
        self.dt = self.cached_dt = 1e-300  # of the latest solve, and of the cached impulses
        self._fresh: set[Any] = set()  # shapes that have not seen a solve
        self._graves: dict[int, tuple[list[Any], list[int]]] = {}
        owned = (self.pointer, self.islands, self._shapes, self.constraints, self.rows)
        weakref.finalize(self, _free, *owned).atexit = False

        self.set_unit(unit)
        lib.cpSpaceSetCollisionBias(self.pointer, OVERLAP_LEFT_AFTER_A_SECOND)
        lib.cpSpaceSetCollisionPersistence(self.pointer, _CONTACT_LIFE)
        for solver in _SOLVERS:  # the engine ignores those that this processor lacks
            lib.cpSpaceSetContactSolver(self.pointer, solver)
        for row, kind in zip(rows, (STATIC, STATIC, KINEMATIC), strict=True):
            self.set_kind(row, kind)
            lib.cpSpaceAddBody(self.pointer, table.pointer(row))

    def set_unit(self, unit: float) -> None:
        self.unit, self.slop = unit, SLOP * unit
        lib.cpSpaceSetCollisionSlop(self.pointer, self.slop)
        lib.cpSpaceSetIdleSpeedThreshold(self.pointer, SLEEP_SPEED * unit)

    def configure(self, gravity: complex, iterations: int, substep: float, sleep: bool) -> None:
        """Apply the world's settings. Sleepers must be awake before sleep is turned off."""
        before = lib.cpSpaceGetGravity(self.pointer)
        if complex(before.x, before.y) != gravity:  # setting it wakes sleepers
            lib.cpSpaceSetGravity(self.pointer, (gravity.real, gravity.imag))
        lib.cpSpaceSetIterations(self.pointer, iterations)
        # With very long steps, a body would fall asleep before gravity had its first effect.
        delay = max(SLEEP_TIME, 2.5 * substep) if sleep else math.inf
        lib.cpSpaceSetSleepTimeThreshold(self.pointer, delay)

    # Callbacks

    def _callback(self, signature: str, function: Callable[..., None]) -> Any:
        def keep(_kind: Any, error: BaseException, _traceback: Any) -> None:
            self._error = self._error or error  # C cannot pass it on; `solve` raises it

        self._callbacks.append(ffi.callback(signature, function, onerror=keep))
        return self._callbacks[-1]

    def connect(
        self, drive: Callable[[], None], mix: Callable[[Any], None], judge: Callable[[Any], None]
    ) -> None:
        """Say what integrates driven bodies, mixes unequal materials and judges special contacts.

        The callbacks declare fewer arguments than the engine passes, which C allows and is quicker.
        """
        self._drive = address(self._callback("void(void)", drive))
        self._mix, special = (
            ffi.cast("cpCollisionPreSolveFunc", self._callback("void(cpArbiter *)", rule))
            for rule in (mix, judge)
        )
        for other in range(_SPECIAL + 1):
            self._on_contact(other, _SPECIAL, special)
        self._on_contact(_MIXED, _MIXED, self._mix)

    def _on_contact(self, first: int, second: int, callback: Any) -> None:
        lib.cpSpaceAddCollisionHandler(self.pointer, first, second).preSolveFunc = callback

    def _collision_type(self, surface: Surface) -> int:
        if surface.special:
            return _SPECIAL
        material = (surface.friction, surface.restitution)
        if material not in self._materials:
            new = len(self._materials)
            if new == _MIXED:
                return _MIXED
            self._materials[material] = new
            for other in (*range(new), _MIXED):
                self._on_contact(other, new, self._mix)
        return self._materials[material]

    # Bodies and pieces

    def new_rows(self, count: int) -> list[int]:
        rows = table.allocate(count)
        self.rows.update(rows)
        return rows

    def set_kind(self, row: int, kind: int) -> None:
        """Change the engine's type. Nothing that touches it or hangs from it may be asleep."""
        lib.cpBodySetType(table.pointer(row), kind)

    def set_flags(self, rows: Rows | int, flags: Rows | int) -> None:
        table.flags[rows] = flags
        self._awake = None

    def moved_at_rest(self) -> None:
        """A body that is not awake has moved, which spoils what is cached along with `Awake`."""
        self._awake = None

    def drive(self, rows: Rows | int) -> None:
        """Take the integration of these bodies' velocities away from the engine."""
        table.velocity_func[rows] = DO_NOTHING
        self.set_flags(rows, table.flags[rows] | table.DRIVEN)

    def undrive(self, row: int) -> None:
        table.velocity_func[row] = UPDATE_VELOCITY

    def attach(self, row: int | None, pieces: Iterable[Piece]) -> None:
        if row is not None:
            self._new_rows[row] = None
        for piece in pieces:
            self._new_pieces[piece] = None

    def detach(self, row: int | None, pieces: Iterable[Piece], for_good: bool = False) -> None:
        """Take pieces out, then their body if a row is given. Its joints must be out already.

        `for_good` promises that their body will never change again, which lets the work wait.
        """
        if row is not None:
            lib.cpBodyActivate(table.pointer(row))
        for piece in pieces:
            shape, piece.pointer = piece.pointer, None
            if shape is None:
                self._new_pieces.pop(piece, None)
                continue
            del self.pieces[shape]
            self._removals += 1
            costly = min(self._removals, self._contact_count[0]) > _REMOVALS_AT_ONCE
            if for_good and costly and shape not in self._fresh:
                lib.cpShapeSetFilter(shape, (0, 0, 0))
                self._graves.setdefault(self._solves, ([], []))[0].append(shape)
            else:
                self._destroy(shape)
        if row is not None:
            self._new_rows.pop(row, None)
            if table.space.item(row):
                lib.cpSpaceRemoveBody(self.pointer, table.pointer(row))
            self._awake = None
            if for_good and table.shapes.item(row):  # shapes in a grave still point at the row
                self._graves.setdefault(self._solves, ([], []))[1].append(row)
            elif for_good:
                self._release([row])

    def _destroy(self, shape: Any) -> None:
        lib.cpSpaceRemoveShape(self.pointer, shape)
        self._shapes.remove(shape)
        self._fresh.discard(shape)
        lib.cpShapeFree(shape)

    def _release(self, rows: list[int]) -> None:
        self.rows.difference_update(rows)
        table.release(rows)

    def _bury(self, shapes: list[Any], rows: list[int]) -> None:
        """Destroy shapes whose contacts have expired, without a scan of all contacts for each."""
        if shapes:
            remembered = {shape for each in self._cached_arbiters() for shape in (each.a, each.b)}
            spare, space = lib.cpSpaceNew(), self._header
            real, empty = (
                space["cached_arbiters"],
                record_at(spare, SPACE_FIELDS)["cached_arbiters"],
            )
            try:
                for shape in shapes:
                    space["cached_arbiters"] = real if shape in remembered else empty
                    self._destroy(shape)
            finally:
                space["cached_arbiters"] = real
                lib.cpSpaceFree(spare)
        self._release(rows)

    def resurface(self, piece: Piece, surface: Surface) -> None:
        shape = piece.pointer
        if shape is None:
            return
        # The engine multiplies these, so roots give the average wherever both are the same.
        lib.cpShapeSetFriction(shape, math.sqrt(surface.friction))
        lib.cpShapeSetElasticity(shape, math.sqrt(surface.restitution))
        lib.cpShapeSetSurfaceVelocity(shape, (surface.velocity.real, surface.velocity.imag))
        lib.cpShapeSetCollisionType(shape, self._collision_type(surface))
        # An empty filter would hide the shape from queries too, so it becomes a mute sensor.
        # A filter's first field names shapes that never meet: those of one body, or all mutes.
        meets_any = bool(surface.groups and surface.mask)
        own, mute = (piece.row + 1, surface.groups, surface.mask), (1, ALL_BITS, ALL_BITS)
        lib.cpShapeSetSensor(shape, surface.sensor or not meets_any)
        lib.cpShapeSetFilter(shape, own if meets_any else mute)

    def check_crowding(self) -> None:
        if len(self._new_rows) > MAX_COINCIDENT:
            rows = np.fromiter(self._new_rows, np.intp)
            refuse_heap(rows, table.origin[rows])

    def flush(self, crowded: bool = False) -> None:
        """Insert what was attached. A heap on one point is refused unless `crowded` allows it."""
        if not (self._new_rows or self._new_pieces):
            return
        if not crowded:
            self.check_crowding()
        with Uninterrupted():
            rows, pieces = shuffled(self._new_rows), shuffled(self._new_pieces)
            self._new_rows, self._new_pieces, self._awake = {}, {}, None
            for row in rows:
                lib.cpSpaceAddBody(self.pointer, table.pointer(row))
            table.indexed_center[rows] = table.center[rows]
            table.indexed_angle[rows] = table.angle[rows]
            for piece in pieces:
                shape = piece.create()
                self._shapes.add(shape)
                self._fresh.add(shape)
                self.pieces[shape] = piece
                self.resurface(piece, piece.collider._surface)
                lib.cpSpaceAddShape(self.pointer, shape)

    # Stepping

    def awake(self) -> Awake:
        bodies = self._awake_array
        key = ffi.buffer(bodies.arr, bodies.num * _POINTER_SIZE)[:]
        if self._awake is None or self._awake.key != key:
            self._awake = Awake(key)
        return self._awake

    def active_rows(self) -> Rows:
        """The awake rows, with those that are still waiting to be inserted."""
        new = np.fromiter(self._new_rows, np.intp)
        return np.concatenate([self.awake().rows, new[table.idle[new] < math.inf]])

    def solve(self, dt: float, driven: bool) -> None:
        """Find contacts and solve velocities. Nothing moves."""
        table.velocity_func[self._herald] = self._drive if driven else DO_NOTHING
        self._odd_solves = self._odd_solves + 1 if dt != self.cached_dt else 0
        if self._odd_solves > 2 or dt > self.cached_dt:
            self._rescale_cache(dt)
        # The engine applies cached impulses times dt over this, but leaves them unscaled.
        lib.cpSpaceSetCurrentTimeStep(self.pointer, self.cached_dt)
        self.dt = dt
        stack.call(len(self.rows), lib.cpSpaceStep, self.pointer, dt)
        self._solves += 1
        self._removals = 0
        self._fresh.clear()
        if grave := self._graves.pop(self._solves - _CONTACT_LIFE - 1, None):
            self._bury(*grave)

    def _rescale_cache(self, dt: float) -> None:
        """Fit the cached contact impulses to a new step length that seems to be staying."""
        factor = min(dt / self.cached_dt, 4)  # any more would magnify their noise
        for arbiter in self._cached_arbiters():
            for i in range(arbiter.count if arbiter.state < lib.CP_ARBITER_STATE_CACHED else 0):
                arbiter.contacts[i].jnAcc *= factor
                arbiter.contacts[i].jtAcc *= factor
        self.cached_dt, self._odd_solves = dt, 0

    def _cached_arbiters(self) -> list[Any]:
        arbiters: list[Any] = []
        collect = ffi.callback("void(cpArbiter *)", arbiters.append)
        iterate = ffi.cast("cpArbiterIteratorFunc", collect)
        lib.cpSpaceEachCachedArbiter(self.pointer, iterate, ffi.NULL)
        return arbiters

    def raise_kept_error(self) -> None:
        if self._error is not None:
            error, self._error = self._error, None
            raise error


def wake_islands(islands: Any) -> None:
    # The engine's own loop skips every other island. From the end is also the quick way.
    while islands.num:
        lib.cpBodyActivate(ffi.cast("cpBody *", islands.arr[islands.num - 1]))


def _free(
    space: Any, islands: Any, shapes: set[Any], constraints: set[Any], rows: set[int]
) -> None:
    wake_islands(islands)  # sleepers own memory that only waking frees
    lib.cpSpaceFree(space)
    for constraint in constraints:
        lib.cpConstraintFree(constraint)
    for shape in shapes:
        lib.cpShapeFree(shape)
    table.release(list(rows))
