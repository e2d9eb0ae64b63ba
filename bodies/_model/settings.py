"""The settings of a world that its step reads."""

from dataclasses import dataclass

from ..bounds import Bounds


@dataclass(slots=True)
class Settings:
    """The values of the options that `World` declares. A new world sets every one."""

    gravity: complex = 0j
    substeps: int = 1
    max_substeps: int = 1
    iterations: int = 1
    allow_sleep: bool = True
    bounds: Bounds | None = None
