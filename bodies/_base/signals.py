"""Defer Ctrl-C, and other signals whose Python handlers may raise.

Python offers no way but to swap the handlers. Leaving ours in place would be cheaper, but
`asyncio` and others look for the default one. The swap is safe to interrupt at any point, because
a stand-in that is left behind passes its signal on.
"""

import _signal  # type: ignore[import-not-found]  # `signal` without its slow conversions to enums
import ctypes
import os
import threading
from itertools import compress
from threading import get_ident
from typing import Any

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
