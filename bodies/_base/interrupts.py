"""Keep other code from running while a world is half updated.

Two kinds can start at any moment: finalisers, and signal handlers. `whole` holds back the first,
which costs next to nothing, and so guards every call. `uninterrupted` holds back both, for the
calls that would leave the engine unsound if an exception stopped them halfway.
"""

import gc
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from . import signals

P = ParamSpec("P")
T = TypeVar("T")

_MOST_GARBAGE = 100_000  # objects that may pile up while threads keep the collector off in turn

_calls = 0  # under way, in all threads
_paused = False  # whether it was we who turned the collector off
_kept: list[object] = []


def keep_for_now(thing: object) -> None:
    """Keep an object alive until no call is under way, so that its finaliser waits too."""
    if _calls:
        _kept.append(thing)


class Keepsake:
    """Holds user data for something that may be dropped in the middle of a call."""

    __slots__ = ("_data",)

    def __init__(self, data: object) -> None:
        self._data = data

    def __del__(self, keep: Callable[[object], None] = keep_for_now) -> None:
        keep(self._data)


def whole(function: Callable[P, T]) -> Callable[P, T]:
    """No finaliser runs during a call."""

    @wraps(function)
    def guarded(*arguments: P.args, **options: P.kwargs) -> T:
        global _calls, _paused
        _calls += 1
        try:
            if gc.isenabled():
                _paused = True
                gc.disable()
            return function(*arguments, **options)
        finally:
            _calls -= 1
            if not _calls:
                if _paused:
                    _paused = False
                    gc.enable()
                while _kept and not _calls:
                    del _kept[-1:]  # a finaliser may have emptied it this instant

    return guarded


def uninterrupted(function: Callable[P, T]) -> Callable[P, T]:
    """No finaliser and no signal handler runs during a call."""

    @wraps(function)
    def deferring(*arguments: P.args, **options: P.kwargs) -> T:
        if not signals.defer():
            return function(*arguments, **options)
        try:
            return function(*arguments, **options)
        finally:
            signals.deliver()

    return whole(deferring)


def collect_if_starved() -> None:
    """Call between steps. Worlds in several threads may never all be idle at once."""
    if _paused and gc.get_count()[0] > _MOST_GARBAGE:
        gc.collect()
        _kept.clear()


def whole_calls(kind: type[T]) -> type[T]:
    """Make `whole` a class's public methods and setters, but for those marked as they need."""
    for name, member in vars(kind).items():
        if name.startswith("_") or hasattr(member, "__wrapped__") or hasattr(member, "plain"):
            continue
        if type(member) is property and member.fset and not hasattr(member.fset, "__wrapped__"):
            setattr(kind, name, member.setter(whole(member.fset)))
        elif isinstance(member, type(whole)):
            setattr(kind, name, whole(member))
    return kind


def runs_user_code(function: T) -> T:
    """Mark a method that guards its own parts, since it may go on for long."""
    marked: Any = function
    marked.plain = True
    return function
