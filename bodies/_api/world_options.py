"""The options of a world: the part of `World` that its constructor takes."""

from functools import partial
from typing import Any

from pymunk import Vec2d

from .._base import checks as check
from .._base import limits
from .._base.checks import VecLike, vec2d
from .._base.interrupts import uninterrupted
from .._base.options import HasOptions, Option
from .._state.state import State
from ..bounds import Bounds

_gravity = partial(check.vector, limit=limits.MAX_FACTOR)
_dt = partial(check.number, low=limits.MIN_DT, high=limits.MAX_DT)
_substeps = partial(check.integer, low=1, high=limits.MAX_SUBSTEPS)
_iterations = partial(check.integer, low=1, high=limits.MAX_ITERATIONS)
_length_unit = partial(check.number, low=1e-6, high=1e6)
_frame_time = partial(check.number, low=limits.MIN_DT, high=60)


def _bounds(name: str, value: Any) -> Bounds:
    return check.instance(name, value, Bounds, "Bounds(lower, upper) or None")


class WorldWithOptions(HasOptions):
    """The hooks come first, and then the options that use them."""

    _world_state: State

    def _place_of(self, name: str) -> tuple[object, str]:
        state = self._world_state
        return state.clock if name == "max_frame_time" else state.settings, name

    def _configure(self) -> None:
        self._world_state.configure()

    def _wake_all(self) -> None:
        self._world_state.sleep.wake_all()

    def _update_bounds(self) -> None:
        self._world_state.update_bounds()

    @uninterrupted
    def _set_dt(self, dt: float) -> None:
        if dt != self.dt:
            self._world_state.clock.set_dt(dt)
            self._configure()

    @uninterrupted
    def _set_length_unit(self, unit: float) -> None:
        self._world_state.set_length_unit(unit)

    @Option[VecLike, Vec2d]((0, -9.81), _gravity, _wake_all)
    def gravity(self) -> Vec2d:
        """In m/s². Changing it wakes every body. Default: (0, -9.81)."""
        return vec2d(self._world_state.settings.gravity)

    @Option[float, float](1 / 60, _dt, write=_set_dt)
    def dt(self) -> float:
        """The length of a step in seconds; in `before_step`, of the coming one. Default: 1/60."""
        return self._world_state.clock.coming_dt

    @Option[int, int](1, _substeps)
    def substeps(self) -> int:
        """Into how many equal parts a step is divided, each of at least one solve. Default: 1."""
        return self._world_state.settings.substeps

    @Option[int, int](4, _substeps)
    def max_substeps(self) -> int:
        """The most solves that a step takes when stacks, joints or landings need them. Default: 4.

        At 1, a step is as cheap as it can be. It never lowers `substeps`.
        """
        return self._world_state.settings.max_substeps

    @Option[int, int](10, _iterations)
    def iterations(self) -> int:
        """The fewest passes that a solve makes over the contacts and joints. Default: 10.

        A pile or a machine gets more by itself, if its size or its masses need them.
        """
        return self._world_state.settings.iterations

    @Option[bool, bool](True, check.flag, _configure)
    def allow_sleep(self) -> bool:
        """Whether resting bodies fall asleep. Turning it off wakes them. Default: True."""
        return self._world_state.settings.allow_sleep

    @Option[float, float](1, _length_unit, write=_set_length_unit)
    def length_unit(self) -> float:
        """Units for each metre, such as 100 in pixels. It scales every tolerance. Default: 1."""
        return self._world_state.space.unit

    @Option[Bounds | None, Bounds | None](None, check.optional(_bounds), _update_bounds)
    def bounds(self) -> Bounds | None:
        """The rectangle that holds every moving body. Default: None."""
        return self._world_state.settings.bounds

    @Option[float, float](0.25, _frame_time)
    def max_frame_time(self) -> float:
        """The most seconds that one call of `advance` takes on. Default: 0.25."""
        return self._world_state.clock.max_frame_time
