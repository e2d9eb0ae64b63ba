"""The bodies and colliders that a query or a projectile leaves out."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from .._base import checks as check
from .._state.records import Record
from .._state.state import State
from ..body import RigidBody
from ..collider import Collider

Exclude: TypeAlias = Iterable[RigidBody | Collider] | RigidBody | Collider


def check_exclude(state: State, exclude: Any) -> frozenset[Record]:
    things = list(exclude) if isinstance(exclude, Iterable) else [exclude]
    for thing in things:
        if not isinstance(thing, RigidBody | Collider):
            raise TypeError(f"exclude must hold bodies or colliders, got {check.show(thing)}")
        thing._check_in(state, "exclude")
    return frozenset([thing._record for thing in things])
