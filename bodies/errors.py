"""The errors and warnings that `bodies` adds to Python's own."""


class RemovedError(RuntimeError):
    """An object was used after it had been removed from its world."""


class SnapshotError(ValueError):
    """The data given to `World.restore` is no snapshot that this release can open."""


class OverflowWarning(RuntimeWarning):
    """A body left the range of valid numbers, so it was put back and disabled."""
