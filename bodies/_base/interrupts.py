"""Hold back Ctrl-C, and other signals whose handlers may raise, while a world is half updated."""

import _signal  # type: ignore[import-not-found]  # `signal` without its slow conversions to enums
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_SIGNALS = [getattr(_signal, n) for n in ("SIGINT", "SIGTERM", "SIGALRM") if hasattr(_signal, n)]


class Uninterrupted:
    """A block in which those signals wait, to be delivered when the block ends."""

    __slots__ = ("_handlers", "_pending")

    def __enter__(self) -> None:
        self._handlers: dict[int, Any] = {}
        self._pending: dict[int, Any] = {}
        for number in _SIGNALS:
            if callable(_signal.getsignal(number)):
                try:
                    self._handlers[number] = _signal.signal(number, self._pending.setdefault)
                except ValueError:  # not the main thread, so no signal comes here
                    return

    def __exit__(self, *_: object) -> None:
        for number, handler in reversed(self._handlers.items()):
            _signal.signal(number, handler)
        for number, frame in self._pending.items():
            self._handlers[number](number, frame)


def uninterrupted(function: Callable[P, T]) -> Callable[P, T]:
    """Mark an edit that would leave the engine unsound if it stopped halfway."""

    @wraps(function)
    def whole(*arguments: P.args, **options: P.kwargs) -> T:
        with Uninterrupted():
            return function(*arguments, **options)

    return whole
