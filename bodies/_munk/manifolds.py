"""The contacts of the solve under way, as arrays. A manifold is two shapes and their points.

The engine has prepared them by the time it calls the hook, and solves what the hook leaves.
"""

from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import limits
from .._base.checks import Floats, Rows, Vectors
from .._base.rows import MANY, ONE, Arithmetic, Selection, Values, is_in
from .._geometry.pairs import shortest
from . import open_arcs, table
from .arbiters import Arbiter
from .fields import BELOW, MEMORY, POINT_WORDS, WORD, Field, Ids, ids_of, listed_in, pointer_to
from .layout import SHAPE_NOTES, array_at, ffi
from .shapes import (
    MOVING_IMAGE,
    SEAMS,
    SOLID,
    WATCHED,
    Proxy,
    impact_speed_note,
    notes,
    write_notes,
)


def _of_arbiter(name: str, dtype: Any = float) -> Field:
    return Field(ffi.offsetof("cpArbiter", name), dtype)


def _of_point(name: str, dtype: Any = float) -> Field:
    return Field(ffi.offsetof("struct cpContact", name), dtype)


first_point = _of_arbiter("contacts", np.intp)
point_count = _of_arbiter("count", np.intc)
shape1, shape2 = _of_arbiter("a", np.intp), _of_arbiter("b", np.intp)
body1, body2 = _of_arbiter("body_a", np.intp), _of_arbiter("body_b", np.intp)
_stamp = _of_arbiter("stamp", np.uintc)  # of the latest solve that found it
_read_notes = Struct("2d").unpack_from
_SHAPES = ffi.offsetof("cpArbiter", "a")
_SIDES = np.array([[1.0], [-1.0]])
_ARBITER = ffi.typeof("cpArbiter *")

# Of a manifold.
normal = _of_arbiter("n", complex)
restitution = _of_arbiter("e")  # never quite 0
friction = _of_arbiter("u")
surface_velocity = _of_arbiter("surface_vr", complex)  # friction aims at a slip of minus this
memo = _of_arbiter("data")  # ours to use; 0 when the shapes have just met

# Of a point.
arm1, arm2 = _of_point("r1", complex), _of_point("r2", complex)  # from the centres of mass
force = _of_point("jnAcc")  # along the normal: the latest solve's, and then this one's
FORCE_WORDS = ffi.offsetof("struct cpContact", "jnAcc") // WORD
forces_both_ways = _of_point("jnAcc", complex)  # with that of friction
friction_force = _of_point("jtAcc")
normal_mass = _of_point("nMass")  # at 0, the solver leaves the point alone
closing_speed = _of_point("bounce")  # the fastest that the solver lets the two approach
separating_bias = _of_point("bias")  # for this move only; it adds no energy

# One at a time, at an offset in `MEMORY`.
_COUNT = ffi.offsetof("cpArbiter", "count")
read_manifold = Struct(f"d{_SHAPES - 8}xq{_COUNT - _SHAPES - 8}xiq2d").unpack_from
"""Its restitution, first shape, count of points, their address, and its normal's x and y."""
read_point, write_point = Struct("11d").unpack_from, Struct("11d").pack_into
"""Both arms' x and y, two masses, the closing speed, two forces, the bias's force and the bias."""


class Manifolds:
    """Those of one space. `points` lists each one's first point, and then the second ones."""

    def __init__(self, header: Any) -> None:
        self.start_over(header)

    def start_over(self, header: Any) -> None:
        self._array = array_at(header, "arbiters")
        self._listed: bytes | None = None  # what the arrays were made for
        self._points: Ids | None = None
        self._seams_changed = False
        self._counts: bytes | None = None
        self.any = False
        self._list(b"")

    def forget(self) -> None:
        """Shapes have changed, so the same addresses may mean other pairs."""
        self._listed = None

    def listed_now(self) -> bytes:
        return listed_in(self._array)

    def find(self) -> None:
        """Look at the solve under way.

        An address that two solves in a row list is the same pair. The engine often reorders them or
        swaps their shapes, and then `ids` and `shapes` keep the order that they had.
        """
        before, self._listed = self._listed, (listed := listed_in(self._array))
        self._points, self.any = None, bool(listed)
        if listed != before and not (before and _is_reordering(listed, before)):
            self._list(listed)
        elif self._seams_changed:
            first, second = notes.get(ids_of(self.shapes)).imag.astype(np.uint16)
            self.on_seams: Ids = self.ids[((first | second) & SEAMS).nonzero()]
        self._seams_changed = False

    @property
    def points(self) -> Ids:
        """Asking also brings `owners`, `owner_ids`, `doubles` and `margins` up to date."""
        if self._points is None:
            self._points = self._find_points()
        return self._points

    def _find_points(self) -> Ids:
        counts, firsts = point_count.get(self.ids), shape1.get(self.ids)
        if (key := counts.tobytes()) != self._counts:
            self._counts, self._firsts = key, b""
            self.doubles: Ids = (counts == 2).nonzero()[0]  # the places of those with two points
            self.owners: Ids = np.concatenate([np.arange(len(counts)), self.doubles])
            self.owner_ids: Ids = self.ids.take(self.owners)
            self._steps = np.zeros(len(self.owners), np.intp)
            self._steps[len(counts) :] = POINT_WORDS
        if self.few is None and (key := firsts.tobytes()) != self._firsts:
            self._firsts, (one, two) = key, self._shape_margins
            if len(swapped := (firsts != self.shapes[0]).nonzero()[0]):
                one, two = one.copy(), two.copy()
                one[swapped], two[swapped] = two[swapped], one[swapped]
            one, two = one.take(self.owners), two.take(self.owners)
            self.margins: Floats = one + two  # of each point's two shapes
            self._inward = one.astype(complex), two.astype(complex)
        points: Ids = ids_of(first_point.get(self.owner_ids)) + self._steps
        return points

    def _list(self, listed: bytes) -> None:
        self._counts = None
        self.ids: Ids = ids_of(listed)
        self.shapes: Ids = np.array([shape1.get(self.ids), shape2.get(self.ids)])
        both = notes.get(ids_of(self.shapes))
        self._shape_margins: Floats = both.real.copy()
        first, second = both.imag.astype(np.uint16)
        marks = first | second
        self.on_seams = self.ids[(marks & SEAMS).nonzero()]  # with a shape that may have any
        self.watched: Ids = self.ids[(marks & WATCHED).nonzero()]
        # While they are few: the offset of each in `MEMORY`, one shape, its margin and the other's.
        self.few: list[tuple[int, int, float, float]] | None = None
        if len(self.ids) <= limits.FEW:
            columns = self.ids * WORD, self.shapes[0], *self._shape_margins
            self.few = list(zip(*[column.tolist() for column in columns], strict=True))

    def on_images(self) -> Ids:
        """Those that have the image of a moving body."""
        first, second = notes.get(ids_of(self.shapes)).imag >= MOVING_IMAGE
        ids: Ids = self.ids[first | second]
        return ids

    def impact_speeds(self) -> Floats:
        """For each manifold, the speed from which either shape wants a hit reported."""
        speeds: Floats = impact_speed_note.get(ids_of(self.shapes)).min(axis=0)
        return speeds

    def place_of(self, point: int, row1: int, row2: int, period: complex | None) -> complex:
        """Where a point lies, between the two surfaces."""
        first = table.center.item(row1) + arm1.item(point)
        return complex(
            first + shortest(table.center.item(row2) + arm2.item(point) - first, period) / 2
        )

    def move_to_true_surfaces(self, normals: Vectors) -> None:
        """Take the points off the margins, which would give friction too long a lever."""
        points, (first, second) = self.points, self._inward
        arm1.set(points, arm1.get(points) - normals * first)
        arm2.set(points, arm2.get(points) + normals * second)

    def for_all_points(self, truths: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """For each point, whether something holds for it and for the other of its manifold."""
        count = len(self.ids)
        both = truths[:count].copy()
        both[self.doubles] &= truths[count:]
        return both.take(self.owners)

    def rows(self) -> Rows:
        """The two bodies of each manifold."""
        return ends_of(self.ids)

    def forces(self) -> Floats:
        """Each manifold's force along its normal, after the solve."""
        forces = force.get(self.points)
        return np.bincount(self.owners, forces)  # type: ignore[return-value]

    def frictions(self) -> Vectors:
        """Each manifold's force of friction on the second of its `shapes`, after the solve."""
        along = np.bincount(self.owners, friction_force.get(self.points))
        turns = np.where(shape1.get(self.ids) == self.shapes[0], 1j, -1j)
        frictions: Vectors = normal.get(self.ids) * turns * along
        return frictions

    def rows_in_impact(self, speed: float) -> Rows:
        """The dynamic bodies with a loaded point that still closes or parts faster than this."""
        if not self.any:
            return self.ids
        speeds = closing_speed.get(self.points) / restitution.get(self.owner_ids)
        places = self.owners[(np.abs(speeds) > speed) & (force.get(self.points) > 0)]
        rows = self.rows().take(places, axis=1)
        hit: Rows = rows[table.flags[rows] & table.DYNAMIC != 0]
        return hit

    def scale_forces(self, rows: Rows, factor: float) -> None:
        """Those from which the contacts of some bodies start."""
        if self.any and len(rows):
            chosen = np.logical_or(*is_in(self.rows(), rows))
            points = self.points[chosen.take(self.owners)]
            forces_both_ways.set(points, forces_both_ways.get(points) * factor if factor else 0j)

    def set_seams(self, proxy: Proxy, has_seams: bool) -> None:
        """It is only a cache, so it must leave the order of `ids` alone."""
        write_notes(proxy, has_seams)
        self._seams_changed = True


def _is_reordering(listed: bytes, before: bytes) -> bool:
    if len(listed) != len(before):
        return False
    return set(memoryview(listed).cast("P")).issuperset(memoryview(before).cast("P"))


def has_solid(ops: Arithmetic, ids: Selection) -> Values:
    """Whether either shape of each is a polygon."""
    one, two = (ops.reader(notes)(ids_of(ops.reader(each)(ids))).imag for each in (shape1, shape2))
    return (one // SOLID % 2 + two // SOLID % 2) > 0


def ends_of(ids: Ids) -> Rows:
    return table.rows_at(np.array([body1.get(ids), body2.get(ids)]))


def classify(ids: Ids, rows: Rows) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each one's normal is open on both its shapes, and whether it is hidden on either."""
    shapes = ids_of(np.array([shape1.get(ids), shape2.get(ids)]))
    outward = normal.get(ids) * _SIDES * table.turn[rows].conj()
    is_open, is_hidden = open_arcs.classify(shapes, outward)
    return is_open[0] & is_open[1], is_hidden[0] | is_hidden[1]


def are_loaded(ids: Selection) -> Values:
    first, last = map((ONE if type(ids) is int else MANY).reader(force), end_points(ids))
    return first + last > 0


def overlaps(ids: Selection, dt: float) -> Values:
    """The deepest of each, with the margins, as the engine has prepared them."""
    ops = ONE if type(ids) is int else MANY
    return ops.max(*map(ops.reader(separating_bias), end_points(ids))) * dt


def hold_apart(ids: Selection, gap: float, dt: float) -> None:
    """Make each one point with this gap and no force, which the solver then leaves alone."""
    read = (ONE if type(ids) is int else MANY).reader
    points = ids_of(read(first_point)(ids))
    margins = sum(read(notes)(ids_of(read(shape)(ids))).real for shape in (shape1, shape2))
    before = read(separating_bias)(points) * -dt
    point_count.set(ids, 1)
    arm2.set(points, read(arm2)(points) + read(normal)(ids) * (gap - margins - before))
    separating_bias.set(points, (margins - gap) / dt)
    forces_both_ways.set(points, 0j)
    memo.set(ids, 0.0)


def arms_of(points: Ids) -> Vectors:
    return np.array([arm1.get(points), arm2.get(points)])


def relative_velocities(ids: Ids, points: Ids) -> Vectors:
    """At a point of each manifold: along its normal, and across."""
    rows = ends_of(ids)
    first, second = table.linvel[rows] + 1j * table.angvel[rows] * arms_of(points)
    velocities: Vectors = (second - first + surface_velocity.get(ids)) * normal.get(ids).conj()
    return velocities


def end_points(ids: Selection) -> tuple[Values, Values]:
    """The first and the last of each manifold, which may be the same."""
    reader = (ONE if type(ids) is int else MANY).reader
    first = ids_of(reader(first_point)(ids))
    return first, first + (reader(point_count)(ids) - 1) * POINT_WORDS


def set_restitutions(ids: Selection, restitutions: Values) -> None:
    """Put these in the place of the engine's products, after it has prepared the points."""
    reader = (ONE if type(ids) is int else MANY).reader
    factor, speed_of = restitutions / reader(restitution)(ids), reader(closing_speed)
    restitution.set(ids, restitutions)
    first, last = end_points(ids)
    speeds = speed_of(first) * factor, speed_of(last) * factor
    closing_speed.set(first, speeds[0])
    closing_speed.set(last, speeds[1])


def clear_friction_forces(ids: Selection) -> None:
    """Without friction, the solver would apply its latest force and never take it back."""
    for points in end_points(ids):
        friction_force.set(points, 0.0)


def forget_ended(listed: bytes, stamp: int) -> None:
    """Of manifolds from before a solve, empty those that it did not find again.

    The engine keeps one whose bodies have just fallen asleep, but reuses the memory of its points.
    When the two next met, they would start from the forces of others.
    """
    ids = ids_of(listed)
    point_count.set(ids[_stamp.get(ids) != stamp], 0)


def arbiter_of(id: int) -> Arbiter:
    return pointer_to(_ARBITER, id)


def marks_of(shape: int) -> float:
    marks: float = _read_notes(MEMORY, shape + SHAPE_NOTES + BELOW)[1]
    return marks
