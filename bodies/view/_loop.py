"""Run Pyglet's loop so that an exception ends it and is raised, and so that it leaves no timer.

On macOS frames run inside a C callback, and on Windows input does. C prints an exception and
carries on.
"""

import sys
from collections.abc import Callable
from typing import Any

import pyglet

from ._opening import signals_kept

_FRAME = 1 / 60


class Loop:
    """One view's way into the loop."""

    def __init__(self) -> None:
        self._running = False
        self._error: BaseException | None = None

    def _fail(self, error: BaseException) -> None:
        self._error = self._error or error
        pyglet.app.exit()

    def guard(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        def guarded(*arguments: Any) -> Any:
            if not self._running:
                return handler(*arguments)
            try:
                return None if self._error else handler(*arguments)
            except BaseException as error:
                return self._fail(error)

        return guarded

    def run(self, update: Callable[[float], None]) -> None:
        report, tick = sys.unraisablehook, self.guard(update)

        def catch(swallowed: Any) -> None:  # Ctrl-C, or the user's own handlers
            if "ctypes callback" in str(swallowed.err_msg):
                self._fail(swallowed.exc_value)
            else:
                report(swallowed)

        sys.unraisablehook, self._running = catch, True
        pyglet.clock.schedule_interval(tick, _FRAME)
        try:
            with signals_kept():
                pyglet.app.run(_FRAME)
        finally:
            sys.unraisablehook, self._running = report, False
            pyglet.clock.unschedule(tick)
            pyglet.clock.unschedule(pyglet.app.event_loop._redraw_windows)
            error, self._error = self._error, None
        if error is not None:
            raise error
