"""Give the engine a deep stack. It recurses over each island, by up to 64 bytes for a body."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

_SAFE_ON_MAIN = 15_000  # bodies: half of Windows's 2 MB
_SAFE_ELSEWHERE = 4_000  # and of a Mac's 512 KB
_DEEP = 64 * 2**20
_resizing = threading.Lock()


def call(bodies: int, function: Callable[..., None], *arguments: Any) -> BaseException | None:
    """Call a function here, or in a thread of its own if an island could overflow this stack.

    It never returns before the function has. What a signal's handler raises meanwhile is returned.
    """
    if bodies <= _SAFE_ELSEWHERE or (
        bodies <= _SAFE_ON_MAIN and threading.current_thread() is threading.main_thread()
    ):
        function(*arguments)
        return None
    claim, done, error = threading.Lock(), threading.Event(), None

    def work() -> None:
        if claim.acquire(blocking=False):  # an interrupted start may or may not have made a thread
            with np.errstate(all="ignore"):
                function(*arguments)
            done.set()

    while not done.is_set():
        try:
            if not claim.locked():
                _start(threading.Thread(target=work))
            done.wait()
        except BaseException as raised:
            if isinstance(raised, RuntimeError | MemoryError) and not claim.locked():
                raise  # no thread is to be had
            error = error or raised
    return error


def _start(thread: threading.Thread) -> None:
    with _resizing:
        usual = threading.stack_size(_DEEP)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
