"""Options: checked, settable properties. Each is declared once, as a decorator on its getter.

The declaration holds the default, the check, what follows a change, and the docstring. Keyword
arguments are checked, and snapshots written and read, from these declarations.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

from .checks import Check, amount
from .interrupts import gc_paused, keep_for_now, uninterrupted

In = TypeVar("In")
Out = TypeVar("Out")

if TYPE_CHECKING:
    _Property = object  # a type checker takes a property's setter to accept what its getter gives
else:
    _Property = property


class HasOptions:
    """The base of a class with options. By default, it keeps each in the attribute `_name`."""

    __slots__ = ()

    def _check(self) -> None:
        """Raise if it may no longer be changed."""

    def _place_of(self, name: str) -> tuple[object, str]:
        """The object and the attribute that hold an option's value."""
        return self, "_" + name


@uninterrupted
def _store(
    place: object, attribute: str, value: Any, then: Callable[[Any], None], holder: HasOptions
) -> None:
    setattr(place, attribute, value)
    then(holder)


class Option(_Property, Generic[In, Out]):
    """An option that takes an `In` and gives an `Out`.

    A checked value is stored, and `then(holder)` is called if it differs from the last. An option
    that is more than a stored value has `write(holder, value)` instead.
    """

    def __init__(
        self,
        default: Any,
        check: Check,
        then: Callable[[Any], None] | None = None,
        *,
        write: Callable[[Any, Any], None] | None = None,
    ) -> None:
        self.default = default
        self.check = check
        self._then = then
        self._write = write
        self.may_be_infinite = check is amount

    def __call__(self, getter: Callable[[Any], Out]) -> Self:
        self.name = getter.__name__
        if not TYPE_CHECKING:
            property.__init__(self, getter, gc_paused(self._set))
        self.__doc__ = getter.__doc__
        return self

    def _set(self, holder: HasOptions, value: In) -> None:
        holder._check()
        checked = self.check(self.name, value)
        if self._write is not None:
            self._write(holder, checked)
            return
        place, attribute = holder._place_of(self.name)
        if self._then is None:
            keep_for_now(getattr(place, attribute, None))
            setattr(place, attribute, checked)
        elif checked != getattr(place, attribute):
            _store(place, attribute, checked, self._then, holder)

    if TYPE_CHECKING:

        @overload
        def __get__(self, holder: None, owner: type) -> Self: ...
        @overload
        def __get__(self, holder: HasOptions, owner: type) -> Out: ...
        def __get__(self, holder: HasOptions | None, owner: type) -> Any: ...
        def __set__(self, holder: HasOptions, value: In) -> None: ...


@cache
def options_of(kind: type) -> dict[str, Option[Any, Any]]:
    """A class's options, by name."""
    members = (item for owner in reversed(kind.__mro__) for item in vars(owner).items())
    return {name: member for name, member in members if isinstance(member, Option)}


@cache
def checks_of(kind: type) -> dict[str, Check]:
    return {name: option.check for name, option in options_of(kind).items()}


@cache
def defaults_of(kind: type) -> dict[str, Any]:
    """The defaults as they are stored."""
    return {name: option.check(name, option.default) for name, option in options_of(kind).items()}
