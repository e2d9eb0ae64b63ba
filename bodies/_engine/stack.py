"""Give the engine a deep stack. It recurses over each island, by up to 64 bytes for a body."""

import contextvars
import threading
from collections.abc import Callable
from typing import Any

_SAFE_ON_MAIN, _SAFE_ELSEWHERE = (
    15_000,
    4_000,
)  # bodies: half of Windows's 2 MB, and of a Mac's 512 KB
_DEEP = 64 * 2**20
_resizing = threading.Lock()


def call(bodies: int, function: Callable[..., None], *arguments: Any) -> None:
    """Call a function here, or in a thread of its own if an island could overflow this stack."""
    if bodies <= _SAFE_ELSEWHERE or (
        bodies <= _SAFE_ON_MAIN and threading.current_thread() is threading.main_thread()
    ):
        function(*arguments)
        return
    worker = threading.Thread(target=contextvars.copy_context().run, args=(function, *arguments))
    with _resizing:
        usual = threading.stack_size(_DEEP)
        try:
            worker.start()
        finally:
            threading.stack_size(usual)
    try:
        worker.join()
    finally:
        worker.join()  # a signal handler that raises must not leave the engine running
