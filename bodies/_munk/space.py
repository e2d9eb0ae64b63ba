"""One engine space: what is in it, who is awake, and the solve.

Bodies and proxies go in lazily, so that they can be shuffled.

The engine is given each inverse mass times the length of a solve. What it takes for impulses, and
carries from one solve to the next, are then forces, so a change of that length jolts nothing.
"""

import math
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any, Generic

import numpy as np

from .._base import limits
from .._base.checks import Rows
from .._base.interrupts import gc_paused, uninterrupted
from .._base.limits import MAX_COINCIDENT
from .._base.rows import Selection, Values, read, where
from .._base.tuning import SLEEP_SPEED, SLEEP_TIME, SLOP
from . import arbiters, constraints, deep_stack, table
from .callbacks import Callbacks
from .crowding import room_after
from .fields import WORD, Field, ids_of_pointers, listed_in
from .hubs import Hubs
from .impulses import Impulses
from .layout import BODY_BYTES, DO_NOTHING, SHAPE_WORDS, address, array_at, ffi, lib, record_at
from .manifolds import Manifolds, forget_ended
from .removals import CONTACT_LIFE, Removals
from .shapes import P, ShapeList
from .shuffle import HARMLESS, shuffled
from .trees import Trees

DYNAMIC: int = lib.CP_BODY_TYPE_DYNAMIC
KINEMATIC: int = lib.CP_BODY_TYPE_KINEMATIC
STATIC: int = lib.CP_BODY_TYPE_STATIC

_MOVES = table.DYNAMIC | table.KINEMATIC
_SIMD = ("AVX2", "NEON", "WASM_SIMD") if hasattr(lib, "cpSpaceSetContactSolver") else ()  # from 7.4
_SHAPE_LINKS = [Field(words * WORD, np.intp) for words in SHAPE_WORDS.values()]
# A point's feature id is a symmetric hash of shapes' ids and corners' numbers. With ids as small as
# those, a manifold's two points could get the same, and one would start from the other's force.
_FIRST_SHAPE_ID = 2**20
_STEPS_BEFORE_SLEEP = 2.5  # at least, or a body could fall asleep before gravity had an effect


def is_inserted(rows: Selection) -> Values:
    """Whether each body has reached the engine. One that is new or disabled has not."""
    return read(table.space, rows) != 0


class Awake:
    """The rows of the bodies that are awake. It is replaced when they or their flags change."""

    __slots__ = (
        "_subsets",
        "count",
        "few",
        "few_limited",
        "flags",
        "key",
        "limited",
        "max_travels",
        "plain",
        "pointers",
        "rows",
        "spin_radii",
        "thinnest",
    )

    def __init__(self, key: bytes) -> None:
        self.key = key
        self.rows = np.sort(table.rows_at(np.frombuffer(key, np.intp))[1:])  # less the hook body
        self.few: list[int] | None = self.rows.tolist() if len(self.rows) <= limits.FEW else None
        self.count, self.pointers = len(self.rows) + 1, table.pointers(self.rows)
        flags = table.flags[self.rows]
        self.flags = int(np.bitwise_or.reduce(flags))
        self.plain = self.rows[flags & (table.DYNAMIC | table.FORCED) == table.DYNAMIC]
        self.thinnest = float(table.thinnest[self.rows].min(initial=math.inf))
        self.limited = self.rows[table.max_travel[self.rows] < math.inf]
        self.max_travels = table.max_travel[self.limited]
        self.spin_radii = table.spin_radius[self.limited]
        columns = (self.limited, self.spin_radii, self.max_travels) if self.few else ()
        self.few_limited = list(zip(*(column.tolist() for column in columns), strict=True))
        self._subsets: dict[int, Rows] = {}

    def having(self, flags: int) -> Rows:
        if flags not in self._subsets:
            self._subsets[flags] = self.rows[table.flags[self.rows] & flags != 0]
        return self._subsets[flags]


class Space(Generic[P]):
    """A `cpSpace`, with the rows, shapes and constraints that are freed along with it."""

    def __init__(self, unit: float) -> None:
        self.pointer = lib.cpSpaceNew()
        self.proxies: dict[Any, P] = {}  # by their shape in the engine
        self.walls: dict[P, None] = {}  # those of them that are not on a dynamic body
        self._wall_list: ShapeList | None = None
        self.period: complex | None = None  # the size of a world that wraps
        self.images: dict[P, dict[complex, P]] = {}  # of each proxy that has any, by their laps
        self.constraints: set[Any] = set()
        self.constraints_made = 0  # a new one may get the address of one that has just gone
        self.callbacks = Callbacks(self.pointer)
        self._removals = Removals(self.pointer)
        self.rows = self._removals.rows
        self.trees = Trees(self.pointer)
        self._hubs = Hubs()
        self._room = MAX_COINCIDENT  # so many bodies can arrive before heaps are counted again
        self.header = header = record_at(self.pointer)
        self._iterations = ffi.cast("int *", self.pointer)  # its first field
        self.manifolds = Manifolds(header)
        self.impulses = Impulses(self.manifolds, self.proxies, self.images, self._removals.unsolved)
        self._awake: Awake | None = None
        self._may_differ = False
        self._passing: list[arbiters.Arbiter] = []
        self._all_rows: Rows | None = None
        self._new_rows: dict[int, None] = {}
        self._new_proxies: dict[P, None] = {}
        self.dt = self.stretch = 1.0  # the latest solve's length, and that over the one before's
        owned = (self.pointer, self._removals.shapes, self.constraints, self.rows)
        # The collector calls back on what it tracks before it runs finalisers, which may still use
        # this space. It does not track arrays, so this one dies only when the space is truly gone.
        self._life = np.empty(0)
        weakref.finalize(self._life, _free, *owned).atexit = False

        self.unit, self.solves, self.sleep_time = unit, 0, math.inf
        self._set_up()
        # Bodiless colliders belong to the ground, and axis locks hang from the anchor. The engine
        # updates the hook body's velocity first of all, which is our way into its step.
        self.ground, self.anchor, self._hook_body = rows = self.new_rows(3)
        for row, kind in zip(rows, (STATIC, STATIC, KINEMATIC), strict=True):
            self.set_kind(row, kind)
            lib.cpSpaceAddBody(self.pointer, table.pointer(row))

    def _set_up(self) -> None:
        self._constraint_array = array_at(self.header, "constraints")
        self._awake_array = array_at(self.header, "awake")
        self.islands = array_at(self.header, "islands")
        self.set_unit(self.unit)
        # With these two, a contact's bias is its whole overlap, from which the hook takes over.
        lib.cpSpaceSetCollisionSlop(self.pointer, 0)
        lib.cpSpaceSetCollisionBias(self.pointer, 0)
        lib.cpSpaceSetCurrentTimeStep(self.pointer, self.dt)
        lib.cpSpaceSetShapeIDCounter(self.pointer, _FIRST_SHAPE_ID)
        lib.cpSpaceSetCollisionPersistence(self.pointer, CONTACT_LIFE)
        for name in _SIMD:  # the engine ignores those that this processor lacks
            lib.cpSpaceSetContactSolver(self.pointer, getattr(lib, "CP_CONTACT_SOLVER_" + name))

    def set_unit(self, unit: float) -> None:
        self.unit = unit
        self.slop = SLOP * unit
        lib.cpSpaceSetIdleSpeedThreshold(self.pointer, SLEEP_SPEED * unit)

    def set_iterations(self, iterations: int) -> None:
        """For the solve under way."""
        self._iterations[0] = iterations

    def configure(self, dt: float, sleep: bool) -> None:
        """Apply the world's settings. Sleepers must be awake before sleep is turned off."""
        delay = max(SLEEP_TIME, _STEPS_BEFORE_SLEEP * dt) if sleep else math.inf
        self.sleep_time = delay
        lib.cpSpaceSetSleepTimeThreshold(self.pointer, delay)

    def set_hook(self, hook: Callable[[], None]) -> None:
        """Say what a solve is to call between its sleep test and its solver."""
        table.velocity_func[self._hook_body] = self.callbacks.address_of(hook)

    # Bodies and proxies

    def new_rows(self, count: int) -> list[int]:
        rows = table.allocate(count)
        self.rows.update(rows)
        self._all_rows = None
        return rows

    def new_hidden_row(self) -> int:
        """For a body that only constraints see. The solver changes its spin, and nothing moves."""
        (row,) = self.new_rows(1)
        self.set_kind(row, STATIC)
        return row

    def all_rows(self) -> Rows:
        if self._all_rows is None or len(self._all_rows) != len(self.rows):
            self._all_rows = np.fromiter(self.rows, np.intp)
        return self._all_rows

    def set_kind(self, row: int, kind: int) -> None:
        """Change the engine's type. Nothing that touches it or hangs from it may be asleep."""
        lib.cpBodySetType(table.pointer(row), kind)
        table.inv_mass[row] = table.inv_inertia[row] = table.node[row] = 0
        self._awake = None

    def set_mass(self, row: Selection, mass: Values, inertia: Values, inv_mass: Values) -> None:
        table.mass[row], table.inertia[row] = mass, inertia
        table.inv_mass[row], table.inv_inertia[row] = inv_mass, 1 / inertia
        table.solver_inv_mass[row] = inv_mass * self.dt
        table.solver_inv_inertia[row] = 1 / inertia * self.dt

    def reset_solver_masses(self, rows: Selection) -> None:
        table.solver_inv_mass[rows] = table.inv_mass[rows] * self.dt
        table.solver_inv_inertia[rows] = table.inv_inertia[rows] * self.dt

    def set_flags(self, rows: Selection, flags: Values) -> None:
        self._awake = None
        table.flags[rows] = flags

    def attach(self, row: int | None, proxies: Iterable[P]) -> None:
        if row is not None:
            self._new_rows[row] = None
        for proxy in proxies:
            self._new_proxies[proxy] = None

    def detach(self, row: int | None, proxies: Iterable[P], for_good: bool = False) -> None:
        """Take proxies out, then their body if a row is given. Its joints must be out already.

        `for_good` promises that their body will never change again, which lets the work wait.
        """
        if row is not None:
            lib.cpBodyActivate(table.pointer(row))
        if self.images:
            self.drop_images(proxies := list(proxies))
        for proxy in proxies:
            shape, proxy.pointer = proxy.pointer, None
            self._forget(proxy)
            if shape is None:
                self._new_proxies.pop(proxy, None)
            else:
                del self.proxies[shape]
                self.manifolds.forget()
                self._removals.remove_shape(shape, for_good)
        if row is not None:
            self._new_rows.pop(row, None)
            if is_inserted(row):
                lib.cpSpaceRemoveBody(self.pointer, table.pointer(row))
            self._awake = None
            if for_good:
                self._removals.remove_row(row)

    def retire(self, proxies: list[P]) -> list[P]:
        """Take proxies of one body out, without waking what touches them.

        The engine would wake all that rests on a shape that it removes. So those that are part of
        a contact are only kept from making more. They are returned, to be passed in again later.
        """
        self.drop_images(proxies)
        contacts = arbiters.of_body(proxies[0].row) if proxies else []
        in_use = {shape for each in contacts for shape in (each.a, each.b)}
        kept = [each for each in proxies if each.pointer in in_use]
        for proxy in kept:
            lib.cpShapeSetFilter(proxy.pointer, (0, 0, 0))
            self._forget(proxy)
        self.detach(None, [proxy for proxy in proxies if proxy not in kept])
        return kept

    def add_image(self, original: P, image: P, lap: complex) -> None:
        image.lap = lap
        image.follow(original)
        self.images.setdefault(original, {})[lap] = image
        self._add_shape(image, is_wall=not table.flags.item(image.row) & _MOVES)

    def drop_image(self, original: P, lap: complex) -> None:
        if (image := self.images.get(original, {}).pop(lap, None)) is not None:
            if not self.images[original]:
                del self.images[original]
            self.detach(None, [image])

    def drop_images(self, originals: Iterable[P]) -> None:
        for original in originals:
            for lap in list(self.images.get(original, ())):
                self.drop_image(original, lap)

    def has_shapes(self, rows: Rows) -> Values:
        return table.shapes[rows] != 0

    def _forget(self, proxy: P) -> None:
        self.trees.forget(proxy)
        if proxy in self.walls:
            del self.walls[proxy]
            self._wall_list = None

    def wall_list(self) -> ShapeList:
        if self._wall_list is None:
            self._wall_list = ShapeList(list(self.walls))
        return self._wall_list

    def _room_after(self, rows: Selection, origins: Values, limit: int = MAX_COINCIDENT) -> int:
        count = 1 if isinstance(rows, int) else len(rows)
        if count <= self._room:
            return self._room - count
        everyone = self.all_rows()
        others = everyone[is_inserted(everyone) & ~np.isin(everyone, rows)]
        return room_after(others, np.atleast_1d(rows), np.atleast_1d(origins), limit)

    def admit(self, rows: Selection, origins: Values) -> None:
        """Refuse a teleport that would make a heap on one point. New bodies wait for `flush`."""
        if present := where(is_inserted(rows), rows, origins):
            self._room = self._room_after(*present)

    @gc_paused
    def check_crowding(self, limit: int = MAX_COINCIDENT) -> int:
        """Refuse new proxies that would make such a heap, or say how much room they would leave."""
        rows = np.fromiter({proxy.row for proxy in self._new_proxies}, np.intp)
        return self._room_after(rows, table.origin[rows], limit)

    @property
    def has_arrivals(self) -> bool:
        return bool(self._new_rows or self._new_proxies)

    def flush(self, heap_limit: int = MAX_COINCIDENT) -> None:
        """Insert what was attached."""
        if self._new_rows or self._new_proxies:
            self._room = self.check_crowding(heap_limit)
            self._insert()

    @uninterrupted
    def _insert(self) -> None:
        rows, proxies = shuffled(self._new_rows), shuffled(self._new_proxies)
        self._new_rows, self._new_proxies = {}, {}
        self._awake = None
        for row in rows:
            lib.cpSpaceAddBody(self.pointer, table.pointer(row))
        table.note_indexed(np.array(rows, np.intp))
        for proxy in proxies:
            self._add_shape(proxy, is_wall=not table.flags.item(proxy.row) & table.DYNAMIC)
        if len(proxies) <= HARMLESS:
            self.trees.note(proxies)

    def _add_shape(self, proxy: P, is_wall: bool) -> None:
        shape = proxy.create(self.unit)
        self._removals.own(shape)
        self.proxies[shape] = proxy
        if is_wall:
            self.walls[proxy], self._wall_list = None, None
        self.callbacks.apply_surface(proxy)
        lib.cpSpaceAddShape(self.pointer, shape)

    def add_constraint(self, made: Any, ends: tuple[int, int], tag: int, collide: bool) -> Any:
        self._hubs.before_adding(address(made), ends)
        lib.cpConstraintSetUserData(made, ffi.cast("void *", tag))
        lib.cpConstraintSetCollideBodies(made, collide)
        self.constraints.add(made)
        self.constraints_made += 1
        return lib.cpSpaceAddConstraint(self.pointer, made)

    def remove_constraint(self, constraint: Any, ends: tuple[int, int]) -> None:
        self._hubs.before_removing(address(constraint), ends)
        lib.cpSpaceRemoveConstraint(self.pointer, constraint)
        self.constraints.remove(constraint)
        lib.cpConstraintFree(constraint)

    # Stepping

    def awake(self) -> Awake:
        """They are the same while their count is, unless a solve has woken and stopped some."""
        awake = self._awake
        if awake is None or self._may_differ or awake.count != self._awake_array.num:
            self._may_differ = False
            key = listed_in(self._awake_array)
            if awake is None or awake.key != key:
                awake = self._awake = Awake(key)
        return awake

    @property
    def awake_count(self) -> int:
        count: int = self._awake_array.num
        return count

    @property
    def any_awake(self) -> bool:
        return self.awake_count > 1  # the hook body always is

    def woken_since(self, count: int) -> list[int]:
        """The rows that woke after there were so many awake, if none has left since."""
        listed = self._awake_array
        return [table.row_at(address(listed.arr[i])) for i in range(count, listed.num)]

    def active_rows(self) -> Rows:
        """The awake rows, with those that are still waiting to be inserted."""
        new = np.fromiter(self._new_rows, np.intp)
        return np.concatenate([self.awake().rows, new[table.idle[new] < math.inf]])

    def set_solve_length(self, dt: float) -> None:
        self.dt = dt
        self.reset_solver_masses(self.all_rows())
        lib.cpSpaceSetCurrentTimeStep(self.pointer, dt)  # or it would scale the forces

    def solve(self, dt: float) -> None:
        """Find contacts, test for sleep, call the hook and solve velocities. Nothing moves."""
        self.stretch = dt / self.dt
        if dt != self.dt:
            self.set_solve_length(dt)
        self.solves += 1
        before, awake = self.manifolds.listed_now(), self.awake()
        self._may_differ = self.islands.num > 0
        if error := deep_stack.call(len(self.rows), lib.cpSpaceStep, self.pointer, dt):
            self.callbacks.keep_error(error)
        while self._passing:
            arbiters.set_solid(self._passing.pop(), True)
        if self.islands.num and self.awake() is not awake:
            forget_ended(before, self.header["stamp"])
        self._removals.after_solve()

    def let_pass(self, arbiter: arbiters.Arbiter) -> None:
        """Leave a contact out of the solve under way, and of no other."""
        arbiters.set_solid(arbiter, False)
        self._passing.append(arbiter)

    def find_contacts(self) -> None:
        """The first half of a solve: find contacts and test for sleep. No velocity changes."""
        rows, hook = self.all_rows(), table.velocity_func[self._hook_body]
        velocities = table.linvel[rows], table.angvel[rows]
        iterations, self.header["iterations"] = self.header["iterations"], 0
        table.velocity_func[self._hook_body] = DO_NOTHING
        self.solve(self.dt)
        table.velocity_func[self._hook_body], self.header["iterations"] = hook, iterations
        table.linvel[rows], table.angvel[rows] = velocities

    def empty(self, dt: float) -> None:
        """Have the engine forget all but our own three bodies. Nothing of ours is freed."""
        if self._new_rows or self._new_proxies:
            self._insert()
        self.drop_images(list(self.images))
        wake_islands(self.islands)
        size = address(lib.cpSpaceGetStaticBody(self.pointer)) - address(self.pointer) + BODY_BYTES
        lib.cpSpaceDestroy(self.pointer)
        ffi.memmove(self.pointer, bytes(size), size)
        lib.cpSpaceInit(self.pointer)
        self.dt, self._room, self._awake = dt, 0, None
        self._set_up()
        self.callbacks.install()
        self._removals.start_over()
        self.manifolds.start_over(self.header)
        self.trees = Trees(self.pointer)
        own = np.array([self.ground, self.anchor, self._hook_body])
        table.unhook(self.all_rows())
        self._add_all(lib.cpSpaceAddBody, table.pointers(own))

    def refill(self, rows: Rows, proxies: list[P], rods: list[Any]) -> None:
        """Put bodies, shapes and constraints back, in an order that only they decide."""
        shapes = [proxy.pointer for proxy in shuffled(proxies)]
        for column in _SHAPE_LINKS:
            column.set(ids_of_pointers(shapes), 0)
        constraints.space.set(ids_of_pointers(rods), 0)
        order = np.array(shuffled(rows.tolist()), np.intp)
        self._add_all(lib.cpSpaceAddBody, table.pointers(order))
        self._add_all(lib.cpSpaceAddShape, shapes)
        self._add_all(lib.cpSpaceAddConstraint, rods)
        self._hubs.start_over()
        table.note_indexed(rows)

    def _add_all(self, add: Callable[[Any, Any], Any], things: Iterable[Any]) -> None:
        deque(map(add, repeat(self.pointer), things), 0)

    def listed_constraints(self) -> bytes:
        """The addresses of those that are being solved."""
        return listed_in(self._constraint_array)


def wake_islands(islands: Any) -> None:
    # The engine's own loop skips every other island. From the end is also the quick way.
    while islands.num:
        lib.cpBodyActivate(ffi.cast("cpBody *", islands.arr[islands.num - 1]))


def _free(space: Any, shapes: set[Any], constraints: set[Any], rows: set[int]) -> None:
    # Sleepers own memory that only waking frees.
    wake_islands(array_at(record_at(space), "islands"))
    lib.cpSpaceFree(space)
    for constraint in constraints:
        lib.cpConstraintFree(constraint)
    for shape in shapes:
        lib.cpShapeFree(shape)
    table.release(list(rows))
