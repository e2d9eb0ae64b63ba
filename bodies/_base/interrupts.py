"""Keep other code from running while a world is half updated.

Two kinds can start at any moment: finalisers, and signal handlers. `gc_paused` holds back the
first, which costs next to nothing, and so guards every call. `uninterrupted` holds back both, for
the calls that an exception must not stop halfway. That takes microseconds, so the most frequent
edits are `completed` instead.
"""

import _signal  # type: ignore[import-not-found]  # `signal` without its slow conversions to enums
import ctypes
import gc
import os
import threading
from collections.abc import Callable
from functools import wraps
from itertools import compress
from threading import get_ident
from typing import Any, ParamSpec, TypeVar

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


# Defer Ctrl-C, and other signals whose Python handlers may raise.
#
# Python offers no way but to swap the handlers. Leaving ours in place would be cheaper, but
# `asyncio` and others look for the default one. The swap is safe to interrupt at any point, because
# a stand-in that is left behind passes its signal on.


_NAMES = ("SIGINT", "SIGTERM", "SIGALRM", "SIGVTALRM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGBREAK")
_SIGNALS = [getattr(_signal, name) for name in _NAMES if hasattr(_signal, name)]

# Setting a handler also resets the system's own entry, which `faulthandler.register` and
# `signal.siginterrupt` may have changed. So that entry is saved and put back.
_sigaction = ctypes.PyDLL(None).sigaction if os.name == "posix" else None
_ENTRY_BYTES = 256  # more than any system's `struct sigaction`

_main_thread = threading.main_thread().ident
_deferring = False
_swapped: list["_StandIn"] = []
_pending: dict[int, tuple[Any, Any]] = {}  # a handler and a frame, by signal


class _StandIn:
    """Takes the place of one signal's handler."""

    __slots__ = ("entry", "handler", "number")

    def __init__(self, number: int, handler: Any) -> None:
        self.number = number
        self.handler = handler
        self.entry = ctypes.create_string_buffer(_ENTRY_BYTES)

    def __call__(self, number: int, frame: Any) -> None:
        if _deferring:
            _pending[number] = self.handler, frame
        else:
            self.handler(number, frame)

    def set_handler(self, handler: Any) -> None:
        try:
            _signal.signal(self.number, handler)
        finally:
            if _sigaction:
                _sigaction(self.number, self.entry, None)


_latest: dict[int, _StandIn] = {}


def defer() -> bool:
    """Start deferring, unless that is under way or needless here. If True, call `deliver`."""
    global _deferring
    if _deferring or get_ident() != _main_thread:
        return False
    _swapped.clear()
    for number in compress(_SIGNALS, map(callable, map(_signal.getsignal, _SIGNALS))):
        if type(handler := _signal.getsignal(number)) is _StandIn:
            handler = handler.handler
        stand_in = _latest.get(number)
        if stand_in is None or stand_in.handler is not handler:
            stand_in = _latest[number] = _StandIn(number, handler)
        if _sigaction:
            _sigaction(number, None, stand_in.entry)
        try:
            stand_in.set_handler(stand_in)
        except ValueError:  # not the main interpreter, so no signal comes here
            return False
        _swapped.append(stand_in)
    _deferring = True
    return True


def deliver() -> None:
    """Put the handlers back, and call those whose signals came, even if one of them raises."""
    global _deferring
    try:
        _deferring = False
        for stand_in in _swapped:
            stand_in.set_handler(stand_in.handler)
    finally:
        _call_pending()


def after_fork() -> None:
    """The thread that was deferring may be gone, and the signals that came were the parent's."""
    global _main_thread
    _main_thread = get_ident()
    _pending.clear()
    if _deferring:
        deliver()


def _call_pending() -> None:
    while _pending:
        handler, frame = _pending.pop(number := next(iter(_pending)))
        try:
            handler(number, frame)
        except BaseException:
            _call_pending()
            raise
