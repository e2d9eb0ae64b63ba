"""Checkpoints: moments that a world can go back to."""

from typing import NoReturn

from ._save.rewind import Past

__all__ = ["Checkpoint"]


class Checkpoint:
    """A moment of one world, from `World.checkpoint`. It keeps alive all that was in it then."""

    __slots__ = ("_past", "_time")

    def __init__(self, past: Past) -> None:
        self._past, self._time = past, past.sim.clock.time

    def __repr__(self) -> str:
        return f"<Checkpoint at {self._time:g} s>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{self!r} cannot be copied or pickled; rewind to it and copy the world")
