"""Hold back Ctrl-C while the world is half updated."""

import _signal  # type: ignore[import-not-found]  # `signal` without its slow conversions to enums
from typing import Any


class Uninterrupted:
    """A block in which Ctrl-C waits, to be delivered when the block ends."""

    __slots__ = ("_handler", "_pending")

    def __enter__(self) -> None:
        self._pending: tuple[Any, ...] | None = None
        self._handler = _signal.getsignal(_signal.SIGINT)
        if callable(self._handler):
            try:
                _signal.signal(_signal.SIGINT, self._hold)
            except ValueError:  # not the main thread, so no signal comes here
                self._handler = None

    def _hold(self, *arguments: Any) -> None:
        self._pending = arguments

    def __exit__(self, *_: object) -> None:
        if callable(self._handler):
            _signal.signal(_signal.SIGINT, self._handler)
            if self._pending is not None:
                self._handler(*self._pending)
