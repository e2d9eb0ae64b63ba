"""C pointers to Python functions, even where no memory may be both writable and executable."""

import ctypes
from collections.abc import Callable
from typing import Any

from .native import ffi


def closure(signature: str, function: Callable[..., Any], **options: Any) -> Any:
    """`ffi.callback`, for a function that takes pointers and sizes, and returns nothing."""
    try:
        return ffi.callback(signature, function, **options)
    except MemoryError:  # as under systemd's MemoryDenyWriteExecute
        return _through_ctypes(ffi.typeof(signature.replace("(", "(*)(", 1)), function, **options)


def _through_ctypes(kind: Any, function: Callable[..., Any], onerror: Any = None) -> Any:
    """The libffi behind `ctypes` maps its code twice instead. The calls are a little slower."""

    def call(*words: int) -> None:
        pairs = zip(kind.args, words, strict=True)
        try:
            function(*[ffi.cast(t, word) if t.kind == "pointer" else word for t, word in pairs])
        except BaseException as error:
            if onerror is None:
                raise
            onerror(type(error), error, None)

    thunk = ctypes.CFUNCTYPE(None, *[ctypes.c_size_t] * len(kind.args))(call)
    # `gc` only keeps the thunk alive for as long as the pointer is.
    return ffi.gc(ffi.cast(kind, ctypes.cast(thunk, ctypes.c_void_p).value), lambda _: thunk)
