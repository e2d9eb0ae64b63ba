"""Fields of the engine's structs as NumPy columns, wherever the engine has put the structs.

A field is an array laid over the whole address space, and a struct's `Ids` entry is its place
there in words. So one indexing call reads or writes the field of any number of structs. The
arrays stay hidden, because even printing one would read memory that is not there.

They start `BELOW` address 0, and so wrap around. NumPy then takes them to overlap nothing, where
it would else copy the ids and the values of every write.
"""

from collections.abc import Callable
from operator import setitem
from types import MethodType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .layout import ffi

Ids: TypeAlias = NDArray[np.intp]

WORD = 8  # bytes; every struct starts at a multiple
POINT_BYTES = ffi.sizeof("struct cpContact")
POINT_WORDS = POINT_BYTES // WORD
BELOW = 4096
_BELOW, _SHIFT = np.array(BELOW, np.intp), np.array(3, np.intp)  # NumPy converts a number anew
_WORDS = 2**53
MEMORY = ffi.buffer(ffi.cast("char *", -BELOW), WORD * _WORDS)
"""For `struct` to read and write one struct at a time. An address, plus `BELOW`, is an offset."""


class _Unprintable(np.ndarray[Any, Any]):
    """For a debugger that looks at a `Field.set`."""

    __repr__ = __str__ = object.__repr__


class Field:
    """One field of a kind of struct, at `offset` bytes. Only ids of live ones may be used."""

    __slots__ = ("get", "item", "set")

    def __init__(self, offset: int, dtype: DTypeLike = float) -> None:
        memory = ffi.buffer(ffi.cast("char *", offset - BELOW), WORD * (_WORDS + 2))
        column: NDArray[Any] = np.ndarray(_WORDS, dtype, memory, strides=(WORD,))
        self.get: Callable[[Any], Any] = column.__getitem__
        self.item: Callable[[int], Any] = column.item
        self.set: Callable[[Any, Any], None] = MethodType(setitem, column.view(_Unprintable))


def listed_in(array: Any) -> bytes:
    """The addresses in a `cpArray`."""
    addresses: bytes = ffi.buffer(array.arr, array.num * WORD)[:]
    return addresses


def ids_of(addresses: Any) -> Any:
    """For one address, an array of them or their bytes."""
    if isinstance(addresses, int):
        return (addresses + BELOW) // WORD
    if isinstance(addresses, bytes):
        addresses = np.frombuffer(addresses, np.intp)
    return (addresses + _BELOW) >> _SHIFT


def ids_of_pointers(pointers: list[Any]) -> Ids:
    ids: Ids = ids_of(ffi.buffer(ffi.new("void *[]", pointers))[:])
    return ids


def addresses_of(ids: Ids) -> Ids:
    return (ids << _SHIFT) - _BELOW


def pointer_to(kind: Any, id: int) -> Any:
    return ffi.cast(kind, id * WORD - BELOW)
