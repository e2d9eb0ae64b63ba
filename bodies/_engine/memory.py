"""Fields of the engine's structs as NumPy columns, wherever the engine has put the structs.

A field is an array laid over the whole address space, and a struct's `Ids` entry is its address in
words, less one. So one indexing call reads or writes the field of any number of structs. The arrays
stay hidden, because even printing one would read memory that is not there.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .native import ffi

Ids: TypeAlias = NDArray[np.intp]

WORD = 8  # bytes; every struct starts at a multiple
_SHIFT = 3
_WORDS = 2**53
MEMORY = ffi.buffer(ffi.cast("char *", WORD), WORD * _WORDS)
"""For `struct` to read and write one struct at a time. An address, less `WORD`, is an offset."""


class Field(NamedTuple):
    """One field of a kind of struct. Only ids of live structs of that kind may be used."""

    get: Callable[[Any], Any]
    set: Callable[[Any, Any], None]


def field(offset: int, dtype: DTypeLike = float) -> Field:
    """The field at `offset` bytes."""
    memory = ffi.buffer(ffi.cast("char *", offset + WORD), WORD * (_WORDS + 2))
    column: NDArray[Any] = np.ndarray(_WORDS, dtype, memory, strides=(WORD,))
    return Field(column.__getitem__, column.__setitem__)


def listed_in(array: Any) -> bytes:
    """The addresses in a `cpArray`."""
    addresses: bytes = ffi.buffer(array.arr, array.num * WORD)[:]
    return addresses


def ids_of(addresses: Any) -> Any:
    """For one address, an array of them or their bytes."""
    if isinstance(addresses, bytes):
        addresses = np.frombuffer(addresses, np.intp)
    return (addresses >> _SHIFT) - 1


def ids_of_pointers(pointers: list[Any]) -> Ids:
    ids: Ids = ids_of(ffi.buffer(ffi.new("void *[]", pointers))[:])
    return ids


def addresses_of(ids: Ids) -> Ids:
    return (ids + 1) << _SHIFT


def pointer_to(kind: Any, id: int) -> Any:
    return ffi.cast(kind, (id + 1) << _SHIFT)
