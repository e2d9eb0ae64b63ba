"""The bases of the parts of a simulation.

A part is a dataclass whose fields are its collaborators. `Sim` gives it those of the same names.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, ClassVar, TypeAlias, TypeVar, dataclass_transform

from .._base.interrupts import uninterrupted
from .._munk.space import Space
from .hooks import Hooks
from .records import Piece, Record

Resolve: TypeAlias = Callable[[Any, type[Any]], Any]  # the record that a saved value means
T = TypeVar("T")


@dataclass_transform(eq_default=False)
def part(kind: type[T]) -> type[T]:
    return dataclass(eq=False, repr=False)(kind)


@part
class Part:
    """One job in a simulation."""

    space: Space[Piece]

    def __post_init__(self) -> None:
        self.set_up()
        self.start_over()

    def set_up(self) -> None:
        """Make what it keeps for as long as its world lasts."""

    def start_over(self) -> None:
        """Forget all that it remembers of the engine, which has been filled anew."""

    def save(self) -> dict[str, Any]:
        """Its sections of a snapshot or of a checkpoint. A snapshot writes records as their ids."""
        return {}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self.start_over()


@part
class Follower(Part):
    """A part that has work only while it has `users`.

    Those are the records of the class that it `follows` that have changed one of its `options`,
    unless it has a rule of its own.
    """

    follows: ClassVar[type[Record] | None] = None
    options: ClassVar[dict[str, Any]] = {}  # with their defaults, as they are stored
    _options_of: ClassVar[Any]
    _unused: ClassVar[object]

    def __init_subclass__(cls) -> None:
        if cls.follows is not None and cls.options:
            cls.follows.add_fields(cls.options)
            cls._options_of = attrgetter(*cls.options)
            cls._unused = cls._options_of(SimpleNamespace(**cls.options))

    def __post_init__(self) -> None:
        self.users: dict[Any, None] = {}
        super().__post_init__()

    def follow(self, record: Any) -> None:
        """It was made, edited or removed."""
        if (is_set := self._options_of(record) != self._unused) or record in self.users:
            self.use(record, is_set and not record.removed)

    def use(self, user: object, wanted: object) -> None:
        if bool(wanted) != (user in self.users):
            self._switch(user)

    @uninterrupted
    def _switch(self, user: object) -> None:
        is_new = self.users.pop(user, False) is False
        if is_new:
            self.users[user] = None
        if len(self.users) == is_new:  # the first or the last
            self._switched()

    def _switched(self) -> None:
        self.start_over()


@part
class Feature(Follower):
    """What a user opts into. It has methods named after the `Hooks` that it needs."""

    hooks: Hooks

    def _switched(self) -> None:
        self.start_over()
        self.hooks.gather()
