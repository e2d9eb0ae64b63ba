"""Read the engine's contacts, which it calls arbiters."""

from typing import Any

from . import table
from .native import ffi, lib

FIRST_CONTACT: int = lib.CP_ARBITER_STATE_FIRST_COLLISION


def normal(arbiter: Any) -> complex:
    """From the arbiter's shape `a` toward its shape `b`."""
    n = arbiter.n
    return complex(n.x, n.y)


def points(arbiter: Any, row_a: int, row_b: int) -> tuple[complex, complex]:
    """The middle of the contact on each of the two surfaces. Valid until the bodies move."""
    first, last = arbiter.contacts[0], arbiter.contacts[arbiter.count - 1]
    a1, a2, b1, b2 = first.r1, last.r1, first.r2, last.r2
    return (
        table.center.item(row_a) + complex(a1.x + a2.x, a1.y + a2.y) / 2,
        table.center.item(row_b) + complex(b1.x + b2.x, b1.y + b2.y) / 2,
    )


def impulse(arbiter: Any) -> float:
    return float(sum(arbiter.contacts[i].jnAcc for i in range(arbiter.count)))


def of_body(row: int) -> list[Any]:
    found: list[Any] = []
    collect = ffi.callback("void(void *, cpArbiter *)", lambda _, arbiter: found.append(arbiter))
    iterate = ffi.cast("cpBodyArbiterIteratorFunc", collect)
    lib.cpBodyEachArbiter(table.pointer(row), iterate, ffi.NULL)
    return found
