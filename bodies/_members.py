"""What groups of bodies and of joints share: an order that never changes, and indexing."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import NDArray

from ._base import checks as check
from ._base.checks import Rows
from ._handle import H, sim_of
from ._model.registry import Registry
from .errors import RemovedError


class Members(Sequence[H]):
    """Handles, and their places in a table."""

    _noun: ClassVar[str]  # in the plural
    _place: ClassVar[str]  # the field of a record that holds it
    _registry: Registry[Any]

    def __init__(self, world: Any, handles: Iterable[H]) -> None:
        self._world = world
        self._sim = sim_of(world)
        self._registry = getattr(self._sim.contents, self._noun)
        self._handles = tuple(handles)
        self._places: Rows = np.empty(0, np.intp)
        self._removals = -1  # the registry's count when the members were last found alive

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._world, self._handles)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} {self._noun}>"

    def __len__(self) -> int:
        return len(self._handles)

    def __iter__(self) -> Iterator[H]:
        return iter(self._handles)

    @overload
    def __getitem__(self, index: int) -> H: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self._part(self._handles[index], index)
        if type(index) is int or (hasattr(index, "__index__") and not np.ndim(index)):
            return self._handles[index]
        chosen = self._chosen(index)
        return self._part(map(self._handles.__getitem__, chosen.tolist()), chosen)

    def _chosen(self, index: Any) -> Rows:
        values, count = np.asarray(index), len(self._handles)
        if values.ndim != 1 or (values.size and values.dtype.kind not in "biu"):
            raise TypeError(
                f"index must be a row, a slice, a mask or a list of rows, got {check.show(index)}"
            )
        if values.dtype.kind == "b":
            if len(values) != count:
                raise ValueError(f"a mask must have shape ({count},), got {values.shape}")
            return values.nonzero()[0]
        if values.size and not -count <= values.min() <= values.max() < count:
            raise IndexError(f"index must hold rows below {count}, got {check.show(index)}")
        chosen: Rows = values.astype(np.intp) % (count or 1)
        if len(np.unique(chosen)) < len(chosen):
            raise ValueError(f"index must list each row once, got {check.show(index)}")
        return chosen

    def _part(self, handles: Iterable[H], index: slice | Rows) -> Self:
        part = type(self)(self._world, handles)
        if self._removals == self._registry.removals:
            part._places, part._removals = self._places[index].copy(), self._removals
        return part

    def survivors(self) -> Self:
        """A new group of the members that have not been removed."""
        return type(self)(self._world, (each for each in self._handles if not each.removed))

    def _rows(self) -> Rows:
        """The members' places, unless any has been removed. A rewind may have changed them."""
        if self._removals != self._registry.removals:
            if gone := next((each for each in self._handles if each._record.removed), None):
                raise RemovedError(
                    f"row {self._handles.index(gone)} of this group was removed ({gone!r}); "
                    "get a group of the rest with group.survivors()"
                )
            places = [getattr(each._record, self._place) for each in self._handles]
            self._places, self._removals = np.array(places, np.intp), self._registry.removals
        return self._places


def gather(name: str, things: Any, kind: type[H], world: Any, maker: str) -> Iterable[H]:
    """Check that each is a live one of this world, and is there once."""
    if not isinstance(things, Iterable):
        raise TypeError(f"{name} must be a list of {name}, got {check.show(things)}")
    members: dict[H, None] = {}
    for row, thing in enumerate(things):
        place = f"row {row} of {name}"
        check.instance(place, thing, kind, f"a {maker} from World.add_{maker}")
        thing._check_in(sim_of(world), place)
        thing._check()
        if thing in members:
            raise ValueError(f"{place} repeats {thing!r}; list each {maker} once")
        members[thing] = None
    return members
