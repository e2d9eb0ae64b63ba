"""Read and adjust single contacts, which the engine calls arbiters. To others they are opaque."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from . import table
from .native import ffi, lib
from .proxy import P

Arbiter: TypeAlias = Any


def proxies(arbiter: Arbiter, by_shape: Mapping[Any, P]) -> tuple[P, P]:
    return by_shape[arbiter.a], by_shape[arbiter.b]


def is_new(arbiter: Arbiter) -> bool:
    return bool(arbiter.state == lib.CP_ARBITER_STATE_FIRST_COLLISION)


def normal(arbiter: Arbiter) -> complex:
    """From the first proxy toward the second."""
    n = arbiter.n
    return complex(n.x, n.y)


def set_normal(arbiter: Arbiter, normal: complex) -> None:
    arbiter.n = (normal.real, normal.imag)


def set_solid(arbiter: Arbiter, solid: bool) -> None:
    """Whether the solver is to keep the two apart."""
    arbiter.processCollision = solid


def points(arbiter: Arbiter, row_a: int, row_b: int) -> tuple[complex, complex]:
    """The middle of the contact on each of the two surfaces. Valid until the bodies move."""
    first, last = arbiter.contacts[0], arbiter.contacts[arbiter.count - 1]
    a1, a2, b1, b2 = first.r1, last.r1, first.r2, last.r2
    return (
        table.center.item(row_a) + complex(a1.x + a2.x, a1.y + a2.y) / 2,
        table.center.item(row_b) + complex(b1.x + b2.x, b1.y + b2.y) / 2,
    )


def impulse(arbiter: Arbiter) -> float:
    return float(sum(arbiter.contacts[i].jnAcc for i in range(arbiter.count)))


def impulses_on(row: int, by_shape: Mapping[Any, P]) -> list[tuple[P, P, float]]:
    """The proxies and the impulse of each contact that a body had in its latest solve."""
    found: list[Arbiter] = []
    collect = ffi.callback("void(void *, cpArbiter *)", lambda _, arbiter: found.append(arbiter))
    iterate = ffi.cast("cpBodyArbiterIteratorFunc", collect)
    lib.cpBodyEachArbiter(table.pointer(row), iterate, ffi.NULL)
    alive = (arbiter for arbiter in found if arbiter.a in by_shape and arbiter.b in by_shape)
    return [(*proxies(arbiter, by_shape), impulse(arbiter)) for arbiter in alive]


def cached(space: Any) -> list[Arbiter]:
    """Every contact that a space remembers, those that have just ended too."""
    found: list[Arbiter] = []
    collect = ffi.callback("void(cpArbiter *)", found.append)
    lib.cpSpaceEachCachedArbiter(space, ffi.cast("cpArbiterIteratorFunc", collect), ffi.NULL)
    return found
