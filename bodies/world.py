"""The world: what users add things to, and step."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, TypeAlias

import numpy as np

from ._api.building import Building
from ._api.world_options import WorldWithOptions
from ._base import checks as check
from ._base.checks import VecLike
from ._base.interrupts import collect_if_starved, runs_user_code, uninterrupted, whole, whole_calls
from ._handle import Handle
from ._snapshot.load import load
from ._snapshot.save import save, saved_records
from ._state.records import Record
from ._state.state import State
from ._step.pipeline import Pipeline
from ._step.rewind import Past
from .body import RigidBody
from .bounds import Bounds
from .checkpoint import Checkpoint
from .collider import Collider
from .errors import OverflowWarning
from .events import Event
from .joints import Joint
from .projectiles import Projectile

__all__ = ["BeforeStep", "World"]

BeforeStep: TypeAlias = Callable[["World"], object]

_HANDLES: dict[type[Record], type[Handle[Any]]] = {
    kind._record_class: kind for kind in (RigidBody, Collider, Joint, Projectile)
}


def _slots_of(kind: type) -> list[str]:
    return [name for name, member in vars(kind).items() if inspect.ismemberdescriptor(member)]


def _make_handle(state: State, record: Record) -> Handle[Any]:
    return _HANDLES[type(record)]._around(state, record)


@whole_calls
class World(WorldWithOptions, Building):
    """Bodies, colliders, joints and projectiles, and their time. Every argument is a property too.

    >>> world = World(gravity=(0, -10), dt=0.1)
    >>> stone = world.add_body("dynamic", additional_mass=1)
    >>> world.step()
    >>> stone.linvel, stone.translation
    (Vec2d(0.0, -1.0), Vec2d(0.0, -0.1))

    Args:
        gravity: In m/s². Default: (0, -9.81).
        dt: The length of a step in seconds. Default: 1/60.
        substeps: Into how many equal parts a step is divided. Default: 1.
        max_substeps: The most solves that a step takes when it needs them. Default: 4.
        iterations: The fewest passes that a solve makes. Default: 10.
        allow_sleep: Whether resting bodies fall asleep. Default: True.
        length_unit: Units for each metre, such as 100 in pixels. Default: 1.
        bounds: The rectangle that holds every moving body. Default: None.

    Raises:
        TypeError: For a value of the wrong type.
        ValueError: For NaN, or a value out of range.
    """

    def __init__(
        self,
        gravity: VecLike = (0, -9.81),
        dt: float = 1 / 60,
        *,
        substeps: int = 1,
        max_substeps: int = 4,
        iterations: int = 10,
        allow_sleep: bool = True,
        length_unit: float = 1.0,
        bounds: Bounds | None = None,
    ) -> None:
        self._world_state = State(self, _make_handle)
        self._pipeline = Pipeline(self._world_state)
        self._callbacks = 0
        self.gravity = gravity
        self.dt = dt
        self.substeps = substeps
        self.max_substeps = max_substeps
        self.iterations = iterations
        self.allow_sleep = allow_sleep
        self.length_unit = length_unit
        self.bounds = bounds
        self.max_frame_time = World.max_frame_time.default

    def __repr__(self) -> str:
        contents = self._world_state.contents
        counts = len(contents.bodies), len(contents.colliders), len(contents.joints)
        listing = "{:,} bodies, {:,} colliders, {:,} joints".format(*counts)
        return f"<World at {self.time:g} s: {listing}>"

    # Stepping

    @runs_user_code
    def step(self) -> None:
        """Advance by one step of `dt` seconds.

        Raises:
            RuntimeError: From inside `before_step` or a predicate.
            ValueError: If over 1,000 new bodies lie on one point.
        """
        self._play([self._world_state.clock.dt], None)

    @runs_user_code
    def run(self, duration: float, before_step: BeforeStep | None = None) -> int:
        """Step until exactly `duration` seconds have passed, and return the count of steps.

        The last one or two steps may be short. `before_step(world)` runs before each.
        """
        duration = check.number("duration", duration, 0)
        clock = self._world_state.clock
        end = clock.time + duration
        count = self._play(clock.plan(duration), before_step)
        if clock.time != end:
            clock.set_time(end)
        return count

    @runs_user_code
    def advance(self, frame_time: float, before_step: BeforeStep | None = None) -> int:
        """Add a frame's seconds, at most `max_frame_time`, run the steps due and return the count.

        `before_step(world)` runs before each. What is left over shows in `alpha`.
        """
        frame_time = check.number("frame_time", frame_time, 0)
        with closing(self._world_state.clock.due(frame_time)) as steps:
            return self._play(steps, before_step)

    def _play(self, steps: Iterable[float], before_step: BeforeStep | None) -> int:
        check.callback("before_step", before_step)
        self._check_outside_callbacks("step")
        state, overflowed = self._world_state, self._pipeline.overflow.unreported
        state.space.flush()  # it may refuse, and then the events must stay
        state.events.clear()
        count = 0
        for dt in steps:
            if before_step is not None:
                state.clock.odd_dt = dt if dt != state.clock.dt else 0.0
                try:
                    self._call(before_step, self)
                finally:
                    state.clock.odd_dt = 0.0
            if not (self._pipeline.was_idle and self._sleep_through(dt)):
                self._take_step(dt)
            collect_if_starved()
            count += 1
            state.space.callbacks.raise_error()
            while overflowed:
                warnings.warn(
                    f"{overflowed.pop(0)!r} overflowed, so it was put back and disabled; "
                    "give it smaller forces or speeds, and set enabled=True",
                    OverflowWarning,
                    stacklevel=3,
                )
        return count

    def _check_outside_callbacks(self, verb: str) -> None:
        if self._callbacks:
            raise RuntimeError(
                f"a world cannot {verb} from inside its own before_step or predicate; "
                f"{verb} after that call has returned"
            )

    @whole
    def _sleep_through(self, dt: float) -> bool:
        return self._pipeline.sleep_through(dt)

    @uninterrupted
    def _take_step(self, dt: float) -> None:
        with np.errstate(all="ignore"):  # overflow is looked for, and handled
            self._pipeline.step(dt)

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return self._world_state.clock.time

    @property
    def alpha(self) -> float:
        """The share of a step, in [0, 1), that `advance` has yet to simulate."""
        return self._world_state.clock.alpha

    @property
    def events(self) -> list[Event]:
        """What happened in the latest `step`, `run` or `advance`, in order."""
        return list(self._world_state.events)

    # Saving

    @uninterrupted
    def checkpoint(self) -> Checkpoint:
        """Keep this moment in memory, for `rewind`. It may change the last bits of what follows."""
        past = Past(self._world_state, self._pipeline)
        past.put_back()
        return Checkpoint(past)

    @uninterrupted
    def rewind(self, checkpoint: Checkpoint) -> None:
        """Go back, or forward, to a checkpoint. The same calls then give the same bits and events.

        Handles stay valid: what was removed since comes back, and what was added is removed.
        """
        check.instance("checkpoint", checkpoint, Checkpoint, "the result of World.checkpoint")
        if checkpoint._past.state is not self._world_state:
            raise ValueError(
                f"checkpoint belongs to another world: {checkpoint!r}; rewind that one"
            )
        self._check_outside_callbacks("rewind")
        checkpoint._past.put_back()

    def snapshot(self, user_data: bool = True) -> bytes:
        """The whole world as versioned JSON. With `user_data=False`, all user data is left out."""
        return save(self, self._world_state, self._pipeline, check.flag("user_data", user_data))

    @classmethod
    @whole
    def restore(cls, data: bytes | bytearray | memoryview | str) -> World:
        """A new world from a snapshot. Loading runs no code from the data.

        Raises:
            SnapshotError: If the data is damaged, foreign, or from a newer release.
        """
        world = cls.__new__(cls)
        World.__init__(world)
        load(data, world, world._world_state, world._pipeline)
        return world

    @whole
    def __reduce__(self) -> tuple[Any, ...]:
        # User data goes in afterwards, so that it may refer back to this world and its bodies.
        records = saved_records(self._world_state)
        owned = {each.id: each.user_data for each in records if each.user_data is not None}
        slots = (name for kind in type(self).__mro__ for name in _slots_of(kind))
        added = vars(self) | {name: getattr(self, name) for name in slots if hasattr(self, name)}
        for name in ("_world_state", "_pipeline", "_callbacks"):
            del added[name]
        return type(self).restore, (self.snapshot(user_data=False),), (owned, added)

    def __setstate__(self, state: tuple[dict[int, Any], dict[str, Any]]) -> None:
        for record in saved_records(self._world_state):
            record.user_data = state[0].get(record.id)
        for name, value in state[1].items():
            object.__setattr__(self, name, value)
