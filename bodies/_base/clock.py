"""Simulated time: the step length, the accumulator of `advance` and the plan of `run`."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from . import checks as check
from .limits import MAX_DT, MAX_RUN_STEPS

_ROUNDING = 1e-9  # of a step: sums of frame times miss a whole step by less than this
SHORT_STEP = 0.25  # of a step: the solver's cached impulses do not survive anything shorter
_SAVED = ("dt", "epoch", "ticks", "owed", "short_time")


@dataclass(slots=True)
class Clock:
    """The time of one world."""

    dt: float = 1.0
    max_frame_time: float = 1.0
    # Time is `epoch + ticks * dt`, because a running sum would gather rounding errors.
    epoch: float = 0.0
    ticks: int = 0
    owed: float = 0.0  # seconds given to `advance` and not yet stepped
    short_time: float = 0.0  # spent in very short solves since the latest normal one
    odd_dt: float = 0.0  # while user code prepares a step of another length than `dt`

    @property
    def time(self) -> float:
        return self.epoch + self.ticks * self.dt

    @property
    def coming_dt(self) -> float:
        return self.odd_dt or self.dt

    @property
    def alpha(self) -> float:
        return min(max(self.owed / self.dt, 0.0), math.nextafter(1, 0))

    def dump(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _SAVED}

    def load(self, saved: dict[str, Any]) -> None:
        self.epoch = check.number("epoch", saved["epoch"], 0, 1e100)
        self.ticks = check.integer("ticks", saved["ticks"], 0, 2**62)
        self.owed = check.number("owed", saved["owed"], -1, 2 * MAX_DT)
        self.short_time = check.number("short_time", saved["short_time"], 0)

    def set_time(self, time: float) -> None:
        self.epoch, self.ticks = time, 0

    def set_dt(self, dt: float) -> None:
        if dt != self.dt:
            self.set_time(self.time)
            self.dt = dt

    def tick(self, dt: float) -> None:
        if dt == self.dt:
            self.ticks += 1
        else:
            self.set_time(self.time + dt)

    def due(self, frame_time: float) -> Generator[float, None, None]:
        """The steps that a frame makes due. Each is paid for when the next is asked for."""
        self.owed += min(frame_time, self.max_frame_time)
        try:
            while self.owed >= (dt := self.dt) * (1 - _ROUNDING):
                yield dt
                self.owed -= dt
        finally:
            if self.owed >= self.dt:  # cut short by an exception: leave no backlog
                self.owed %= self.dt

    def plan(self, duration: float) -> Iterator[float]:
        """Step lengths that add up to `duration`."""
        check.number("duration", duration, 0, MAX_RUN_STEPS * self.dt)
        whole = math.floor(duration / self.dt + _ROUNDING)
        rest = duration - whole * self.dt
        if rest <= _ROUNDING * self.dt:
            return repeat(self.dt, whole)
        if whole and rest < SHORT_STEP * self.dt:
            return chain(repeat(self.dt, whole - 1), repeat((self.dt + rest) / 2, 2))
        return chain(repeat(self.dt, whole), [rest])
