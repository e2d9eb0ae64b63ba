"""What bodies, colliders, joints and projectiles share: identity and removal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Generic, NoReturn, Self, TypeVar

from ._base.options import HasOptions
from .errors import RemovedError

if TYPE_CHECKING:
    from .world import World


class Handle(HasOptions):
    __slots__ = ("__weakref__", "_id", "_removed", "_user_data", "_world")

    _lasting: ClassVar[tuple[str, ...]] = ("_user_data",)  # what outlives a removal
    _id: int
    _removed: bool
    _user_data: Any
    _world: World

    def __init__(self) -> None:
        name = type(self).__name__
        maker = name.removeprefix("Rigid").lower()
        raise TypeError(f"a {name} belongs to a world; make one with World.add_{maker}")

    @classmethod
    def _new(cls, world: World, id: int | None = None) -> Self:
        self = cls.__new__(cls)
        if id is None:
            id = world._last_id = world._last_id + 1
        self._world, self._id, self._user_data, self._removed = world, id, None, False
        return self

    @classmethod
    def _tombstone(cls, world: World, id: int) -> Self:
        """The stand-in, in a restored world, for an object that was removed before the save."""
        self = cls._new(world, id)
        self._removed = True
        return self

    @property
    def id(self) -> int:
        """A number that nothing else in this world ever has. Snapshots keep it."""
        return self._id

    @property
    def removed(self) -> bool:
        """Whether it has left its world."""
        return self._removed

    @property
    def user_data(self) -> Any:
        """Anything you like. It stays readable after removal."""
        return self._user_data

    @user_data.setter
    def user_data(self, value: Any) -> None:
        self._check()
        self._user_data = value

    def _check(self) -> None:
        if self._removed:
            self._gone()

    def _gone(self) -> NoReturn:
        raise RemovedError(f"{self!r} is no longer in its world; test `.removed` before using it")

    def _check_in(self, world: World, name: str) -> None:
        if self._world is not world:
            raise ValueError(f"{name} belongs to another world: {self!r}; use one of this world's")

    def _describe(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        state = "removed" if self._removed else self._describe()
        return f"<{type(self).__name__} {self._id}: {state}>"

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {name: getattr(self, name) for name in self._lasting}
        state = (None, kept) if self._removed else None
        return _reattach, (type(self), self._world, self._id), state


def _reattach(kind: type[Handle], world: World, id: int) -> Handle:
    """The same object in an unpickled world."""
    return world.get(id) or world._tombstones.setdefault(id, kind._tombstone(world, id))


H = TypeVar("H", bound=Handle)


class Registry(Generic[H]):
    """A world's objects of one kind, oldest first."""

    def __init__(self) -> None:
        self.by_id: dict[int, H] = {}
        self._all: tuple[H, ...] | None = ()

    def add(self, handle: H) -> None:
        self.by_id[handle._id], self._all = handle, None

    def discard(self, handle: H) -> None:
        del self.by_id[handle._id]
        self._all = None

    def all(self) -> tuple[H, ...]:
        if self._all is None:
            self._all = tuple(self.by_id.values())
        return self._all
