"""Keep other code from running while a world is half updated.

Two kinds can start at any moment: finalisers, and signal handlers. `gc_paused` holds back the
first, which costs next to nothing, and so guards every call. `uninterrupted` holds back both, for
the calls that an exception must not stop halfway. That takes microseconds, so the most frequent
edits are `completed` instead.
"""

import gc
import os
import threading
from collections.abc import Callable
from functools import wraps
from threading import get_ident
from typing import Any, ParamSpec, TypeVar

from .signals import after_fork, defer, deliver

P = ParamSpec("P")
T = TypeVar("T")

_MOST_GARBAGE = 100_000  # objects that may pile up while threads keep the collector off in turn

# The collector is paused by a threshold of 0, which leaves `gc.disable` to the user.
_callers: dict[int, None] = {}  # the threads in which a call is under way
_threshold = 0  # to be put back, if it was we who paused it
_lock = threading.RLock()
_kept: list[object] = []


def keep_for_now(thing: object) -> None:
    """Keep an object alive until no call is under way, so that its finaliser waits too."""
    if _callers:
        _kept.append(thing)


class Keepsake:
    """Holds user data for something that may be dropped in the middle of a call."""

    __slots__ = ("_data",)

    def __init__(self, data: object) -> None:
        self._data = data

    def __del__(self, keep: Callable[[object], None] = keep_for_now) -> None:
        keep(self._data)


def _resume() -> None:
    global _threshold
    with _lock:
        if _threshold and not _callers:
            if not gc.get_threshold()[0]:
                gc.set_threshold(_threshold)
            _threshold = 0
    while _kept and not _callers:
        del _kept[-1:]  # a finaliser may have emptied it this instant


def _after_fork() -> None:
    """The other threads are gone, and their calls will never end."""
    global _lock
    _lock = threading.RLock()
    for thread in _callers.keys() - {get_ident()}:
        del _callers[thread]
    after_fork()
    _resume()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def gc_paused(function: Callable[P, T]) -> Callable[P, T]:
    """No finaliser runs during a call."""

    @wraps(function)
    def guarded(*arguments: P.args, **options: P.kwargs) -> T:
        global _threshold
        if (thread := get_ident()) in _callers:
            return function(*arguments, **options)
        try:
            _callers[thread] = None
            with _lock:
                if threshold := gc.get_threshold()[0]:
                    _threshold = threshold
                    gc.set_threshold(0)
            return function(*arguments, **options)
        finally:
            del _callers[thread]
            try:
                _resume()
            except BaseException:  # from a signal's handler
                _resume()
                raise

    return guarded


def completed(function: Callable[P, None]) -> Callable[P, None]:
    """For an edit that may be made twice: if a signal's handler cuts it short, it is."""

    @wraps(function)
    def completing(*arguments: P.args, **options: P.kwargs) -> None:
        try:
            function(*arguments, **options)
        except BaseException:
            uninterrupted(function)(*arguments, **options)
            raise

    return completing


def uninterrupted(function: Callable[P, T]) -> Callable[P, T]:
    """No finaliser and no signal handler runs during a call."""

    @wraps(function)
    def deferring(*arguments: P.args, **options: P.kwargs) -> T:
        if not defer():
            return function(*arguments, **options)
        try:
            return function(*arguments, **options)
        finally:
            deliver()

    return gc_paused(deferring)


def collect_if_starved() -> None:
    """Call between steps. Worlds in several threads may never all be idle at once."""
    if _threshold and gc.get_count()[0] > _MOST_GARBAGE:
        gc.collect()
        _kept.clear()


def gc_paused_calls(kind: type[T]) -> type[T]:
    """Make `gc_paused` a class's public methods and setters, but for those marked as they need."""
    for name, member in vars(kind).items():
        if name.startswith("_") or hasattr(member, "__wrapped__") or hasattr(member, "plain"):
            continue
        if type(member) is property and member.fset and not hasattr(member.fset, "__wrapped__"):
            setattr(kind, name, member.setter(gc_paused(member.fset)))
        elif isinstance(member, type(gc_paused)):
            setattr(kind, name, gc_paused(member))
    return kind


def runs_user_code(function: T) -> T:
    """Mark a method that guards its own parts, since it may go on for long."""
    marked: Any = function
    marked.plain = True
    return function
