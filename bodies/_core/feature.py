"""The parts of a simulation, and the hooks through which features join its steps and edits."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from .._base.interrupts import uninterrupted
from .._munk.space import Space
from .records import Piece, Record

if TYPE_CHECKING:
    from .sim import Sim

Hook: TypeAlias = tuple[Callable[..., Any], ...]
Resolve: TypeAlias = Callable[[Any, type[Any]], Any]  # the record that a saved value means


class Hooks:
    """The methods of these names, of each feature that has a user. Each comment gives arguments."""

    def __init__(self) -> None:
        for name in Hooks.__annotations__:
            setattr(self, name, ())

    begin_step: Hook  # dt
    before_solve: Hook  # before the engine looks for contacts
    filter_contact: Hook  # arbiter, two pieces: whether it is solid. For its users' contacts alone
    see_unsolved: Hook  # arbiter, two pieces: a contact of a sensor, or of no dynamic body
    modify_contacts: Hook  # before they are prepared
    see_contacts: Hook  # points, as prepared
    prepare_constraints: Hook
    modify_velocities: Hook  # rows, linvels: of the forced bodies, after their forces
    warm_start: Hook  # last before the solver
    finish_solve: Hook  # it may have the engine iterate further
    after_solve: Hook
    before_move: Hook  # dt
    near_sensors: Hook  # pairs of a CCD piece and another, one a sensor, that the move may cross
    after_move: Hook
    end_step: Hook  # dt
    is_busy: Hook  # whether it needs a step in which every body sleeps

    reconsider: Hook  # colliders that were teleported, given another surface or removed
    retouched: Hook  # a collider that may have begun or ceased to touch something by an edit
    left_space: Hook  # a collider
    shifted: Hook  # rows that `separate` has moved
    mentions: Hook  # a removed record: whether what it saves refers to that
    passes: Hook  # two pieces, a normal, a gap: whether they touch without blocking each other
    lets_by: Hook  # two pieces that are still apart, a normal: whether they would pass


class Part:
    """One job in a simulation. It reaches the others through `sim`."""

    space: Space[Piece]

    def __init__(self, sim: Sim) -> None:
        self.sim, self.space = sim, sim.space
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


class Feature(Part):
    """A part whose hooks are called only while it has `users`.

    Those are the records of the class that it `follows` that have changed one of its `options`.
    """

    follows: ClassVar[type[Record] | None] = None
    options: ClassVar[dict[str, Any]] = {}  # with their defaults, as they are stored
    hooks: ClassVar[list[str]]  # the names of those that it has
    _options_of: ClassVar[attrgetter[Any]]
    _unused: ClassVar[object]

    def __init_subclass__(cls) -> None:
        cls.hooks = [name for name in Hooks.__annotations__ if hasattr(cls, name)]
        if cls.follows is not None and cls.options:
            cls.follows.add_fields(cls.options)
            cls._options_of = attrgetter(*cls.options)
            cls._unused = cls._options_of(SimpleNamespace(**cls.options))

    def __init__(self, sim: Sim) -> None:
        self.users: dict[Any, None] = {}
        super().__init__(sim)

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
            self.start_over()
            self.sim.gather_hooks(self)
