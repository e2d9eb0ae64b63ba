"""What bodies, colliders, joints and projectiles share: a record, an identity and removal.

Saved pickles name `_reattach` in this module, so it must stay here.
"""

from typing import Any, ClassVar, Generic, NoReturn, Self, TypeVar

from ._base import checks as check
from ._base.interrupts import gc_paused
from ._base.options import HasOptions, Option
from ._model.records import Record
from ._model.registry import R
from ._sim import Sim
from .errors import RemovedError


class Handle(HasOptions, Generic[R]):
    """The public face of a record. It checks arguments, and leaves the work to the simulation."""

    __slots__ = ("__weakref__", "_record", "_sim")

    _record_class: ClassVar[type[Record]]
    _lasting: ClassVar[tuple[str, ...]] = ("user_data",)  # what outlives a removal
    _record: R
    _sim: Sim

    def __init__(self) -> None:
        name = type(self).__name__
        maker = name.removeprefix("Rigid").lower()
        raise TypeError(f"a {name} belongs to a world; make one with World.add_{maker}")

    @classmethod
    def _around(cls, sim: Sim, record: R) -> Self:
        self = cls.__new__(cls)
        self._sim = sim
        self._record = record
        return self

    @property
    def id(self) -> int:
        """A number that nothing else in this world has. Snapshots keep it; a rewind frees it."""
        return self._record.id

    @property
    def removed(self) -> bool:
        """Whether it has left its world."""
        return self._record.removed

    @Option[Any, Any](None, check.anything)
    def user_data(self) -> Any:
        """Anything you like. It stays readable after removal. Default: None."""
        return self._record.user_data

    @property
    def _world(self) -> Any:
        return self._sim.world

    def _live(self) -> R:
        """Its record, unless it has been removed."""
        record = self._record
        if record.removed:
            self._refuse_use()
        return record

    def _stored(self, name: str) -> Any:
        """The value of an option that a feature has added to its record."""
        return getattr(self._live(), name)

    def _check(self) -> None:
        if self._record.removed:
            self._refuse_use()

    def _place_of(self, name: str) -> tuple[object, str]:
        return self._record, name

    def _refuse_use(self) -> NoReturn:
        raise RemovedError(f"{self!r} is no longer in its world; test `.removed` before using it")

    def _check_in(self, sim: Sim, name: str) -> None:
        if self._sim is not sim:
            raise ValueError(f"{name} belongs to another world: {self!r}; use one of this world's")

    def _describe(self) -> str:
        raise NotImplementedError

    def _remove(self) -> None:
        raise NotImplementedError

    @gc_paused
    def __repr__(self) -> str:
        state = "removed" if self.removed else self._describe()
        return f"<{type(self).__name__} {self.id}: {state}>"

    def __copy__(self) -> NoReturn:
        maker = type(self).__name__.removeprefix("Rigid").lower()
        raise TypeError(
            f"{self!r} belongs to its world, so it has no shallow copy; make another with "
            f"add_{maker}, or use copy.deepcopy to get its twin in a copy of the whole world"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = type(self), self._world, self.id, self.removed
        if not self.removed:
            return _reattach, arguments
        is_saved = any(hook(self._record) for hook in self._sim.hooks.mentions)
        return _reattach, (*arguments, is_saved), (None, self._remains())

    def _remains(self) -> dict[str, Any]:
        return {"_" + name: getattr(self, name) for name in self._lasting}

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        for name, value in state[1].items():
            is_link = name != "_user_data" and isinstance(value, Handle)
            setattr(self._record, name[1:], value._record if is_link else value)


H = TypeVar("H", bound=Handle[Any])


def sim_of(world: Any) -> Sim:
    """The only path from a world to its state, for the classes that are given a world."""
    sim: Sim = world._sim
    return sim


def _reattach(
    kind: type[Handle[Any]], world: Any, id: int, removed: bool = False, is_saved: bool = True
) -> Any:
    """The same object in an unpickled world.

    A rewind gives ids out again. So a removed one goes by its id only if the snapshot holds it.
    """
    contents = sim_of(world).contents
    if not is_saved:
        return contents.identify(kind._record_class({"removed": True}), id).handle
    return ((not removed and contents.get(id)) or contents.tombstone(kind._record_class, id)).handle
