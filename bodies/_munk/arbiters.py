"""Read and adjust single contacts, which the engine calls arbiters. To others they are opaque."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from .._geometry.convex import dot
from . import table
from .fields import POINT_WORDS, WORD, ids_of
from .layout import address, closure, ffi, lib
from .shapes import P, Proxy

Arbiter: TypeAlias = Any

_ARBITER, _NUMBERS = ffi.typeof("cpArbiter *"), ffi.typeof("double *")
_MEMO = ffi.offsetof("cpArbiter", "data") // WORD


def proxies(arbiter: Arbiter, by_shape: Mapping[Any, P]) -> tuple[P, P]:
    return by_shape[arbiter.a], by_shape[arbiter.b]


def normal_of(arbiter: Arbiter) -> complex:
    """From the first proxy toward the second. It is 0 where the engine cannot tell."""
    n = arbiter.n
    return complex(n.x, n.y)


def set_solid(arbiter: Arbiter, solid: bool) -> None:
    """Whether the solver is to keep the two apart. The engine remembers it."""
    arbiter.processCollision = solid


def _arms(arbiter: Arbiter) -> tuple[complex, complex, complex, complex]:
    """On the two bodies, for its first point and then for its last."""
    v = ffi.unpack(ffi.cast(_NUMBERS, arbiter.contacts), 4 + POINT_WORDS * (arbiter.count - 1))
    return complex(v[0], v[1]), complex(v[2], v[3]), complex(v[-4], v[-3]), complex(v[-2], v[-1])


def surface_points(arbiter: Arbiter, first: Proxy, second: Proxy) -> tuple[complex, complex, float]:
    """The middle of the contact on each of the two surfaces, and the least gap between them."""
    (a1, b1, a2, b2), n = _arms(arbiter), normal_of(arbiter)
    start = table.center.item(first.row) - n * first.margin
    end = table.center.item(second.row) + n * second.margin
    a1, a2, b1, b2 = start + a1, start + a2, end + b1, end + b2
    gap1, gap2 = dot(b1 - a1, n), dot(b2 - a2, n)
    return (a1 + a2) / 2, (b1 + b2) / 2, gap2 if gap2 < gap1 else gap1


def first_arm(arbiter: Arbiter, proxy: Proxy) -> complex:
    """From a proxy's centre of mass to one of its points, to within the margin."""
    arm = arbiter.contacts.r1 if arbiter.a == proxy.pointer else arbiter.contacts.r2
    return complex(arm.x, arm.y)


def rewrite(
    arbiter: Arbiter,
    proxies: tuple[Proxy, Proxy],
    places: tuple[complex, complex],
    normal: complex,
    dt: float,
) -> None:
    """Make it one point, with a place on each surface, and prepare that as the engine would."""
    point = arbiter.contacts[0]
    arbiter.count = 1
    arbiter.n = (normal.real, normal.imag)
    belt = proxies[1].surface.velocity - proxies[0].surface.velocity
    belt -= normal * (belt / normal).real
    arbiter.surface_vr = (belt.real, belt.imag)
    sides = zip(proxies, places, (1, -1), strict=True)
    ends = [place + normal * (side * proxy.margin) for proxy, place, side in sides]
    rows = proxies[0].row, proxies[1].row
    arms = [end - table.center.item(row) for end, row in zip(ends, rows, strict=True)]
    _prepare(arbiter, point, rows, arms)
    point.bias = ((ends[0] - ends[1]) / normal).real / dt


def _prepare(arbiter: Arbiter, point: Any, rows: tuple[int, int], arms: list[complex]) -> None:
    """Give a point its arms, and the masses and the rebound that follow from them."""
    normal, speed, inv_normal_mass, inv_tangent_mass = normal_of(arbiter), 0.0, 0.0, 0.0
    for row, arm, side in zip(rows, arms, (1, -1), strict=True):
        inv_mass, inv_inertia = table.solver_inv_mass.item(row), table.solver_inv_inertia.item(row)
        inv_normal_mass += inv_mass + inv_inertia * (arm / normal).imag ** 2
        inv_tangent_mass += inv_mass + inv_inertia * (arm / normal).real ** 2
        velocity = table.linvel.item(row) + 1j * table.angvel.item(row) * arm
        speed -= side * (velocity / normal).real
    point.r1, point.r2 = ((arm.real, arm.imag) for arm in arms)
    point.nMass = 1 / (inv_normal_mass or 1)
    point.tMass = (arbiter.u != 0) / (inv_tangent_mass or 1)
    point.bounce = speed * arbiter.e


def shorten_arms(
    arbiter: Arbiter, rows: tuple[int, int], is_first: bool, lap: complex
) -> list[int]:
    """Take a lap off the arms on one body. Return the ids of the points that have changed."""
    ids = []
    for point in map(arbiter.contacts.__add__, range(arbiter.count if normal_of(arbiter) else 0)):
        arms = [complex(point.r1.x, point.r1.y), complex(point.r2.x, point.r2.y)]
        arms[not is_first] -= lap
        _prepare(arbiter, point, rows, arms)
        ids.append(ids_of(address(point)))
    return ids


def id_of(arbiter: Arbiter) -> int:
    id: int = ids_of(address(arbiter))
    return id


def memo_of(arbiter: Arbiter) -> Any:
    """A number that stays with it while its shapes meet, as item 0."""
    return ffi.cast(_NUMBERS, arbiter) + _MEMO


def force_of(arbiter: Arbiter) -> float:
    return float(sum(arbiter.contacts[i].jnAcc for i in range(arbiter.count)))


def friction_of(arbiter: Arbiter) -> complex:
    along = sum(arbiter.contacts[i].jtAcc for i in range(arbiter.count))
    return normal_of(arbiter) * complex(0, along)


def of_body(row: int) -> list[Arbiter]:
    """The contacts that it had in its latest solve, those with sleepers too."""
    found, body = [], table.pointer(row)
    arbiter = ffi.cast(_ARBITER, table.arbiters.item(row))
    while arbiter:
        found.append(arbiter)
        arbiter = (arbiter.thread_a if arbiter.body_a == body else arbiter.thread_b).next
    return found


def forces_on(row: int, by_shape: Mapping[Any, P]) -> list[tuple[P, P, float, complex]]:
    """The proxies of each, its normal force, and its friction on the second."""
    alive = (each for each in of_body(row) if each.a in by_shape and each.b in by_shape)
    return [(*proxies(each, by_shape), force_of(each), friction_of(each)) for each in alive]


def cached(space: Any) -> list[Arbiter]:
    """Every contact that a space remembers, those that have just ended too."""
    found: list[Arbiter] = []
    collect = closure("void(cpArbiter *)", found.append)
    lib.cpSpaceEachCachedArbiter(space, ffi.cast("cpArbiterIteratorFunc", collect), ffi.NULL)
    return found
