"""Checked, settable properties, declared in one statement each."""

from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, overload

from .checks import Check, vec2d
from .interrupts import Uninterrupted

In = TypeVar("In")
Out = TypeVar("Out")


class HasOptions:
    """The base of a class with options. One that can be removed overrides these checks."""

    __slots__ = ()

    def _check(self) -> None:
        """Raise if it may no longer be changed."""

    def _check_readable(self) -> None:
        self._check()


class Option(Generic[In, Out]):
    """A checked, settable property, kept in the slot `_name`. A change calls the method `then`."""

    def __init__(self, check: Check, then: str | None, doc: str) -> None:
        self.check: Callable[[str, Any], Any] = check
        self._then = then
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self._slot = name, "_" + name

    @overload
    def __get__(self, holder: None, owner: type) -> Self: ...
    @overload
    def __get__(self, holder: HasOptions, owner: type) -> Out: ...
    def __get__(self, holder: HasOptions | None, owner: type) -> Any:
        if holder is None:
            return self
        holder._check_readable()
        value = getattr(holder, self._slot)
        return vec2d(value) if type(value) is complex else value

    def __set__(self, holder: HasOptions, value: In) -> None:
        holder._check()
        checked = self.check(self._name, value)
        if self._then is None:
            setattr(holder, self._slot, checked)
        elif checked != getattr(holder, self._slot):
            with Uninterrupted():
                setattr(holder, self._slot, checked)
                getattr(holder, self._then)()
