"""Find the velocities and poses that have left the range of valid numbers."""

import numpy as np

from .._base.checks import Floats, Rows, Vectors
from .._base.limits import MAX_SPEED, ONE_THREAD
from .._base.rows import RowSet


def beyond(vectors: Vectors, limit: float, numbers: Floats, number_limit: float) -> Rows | None:
    """The indices of values that are too large or NaN, or None if all are sound."""
    parts = vectors.view(np.float64)
    if len(parts) < ONE_THREAD and parts.dot(parts) + numbers.dot(numbers) < limit * limit:
        return None
    sound = np.abs(parts) <= limit
    sound = sound[::2] & sound[1::2] & (np.abs(numbers) <= number_limit)
    return None if sound.all() else np.flatnonzero(~sound)


def stop_too_fast(rows: Rows, linvels: Vectors, angvels: Floats, overflowed: RowSet) -> bool:
    """Zero the velocities that are out of range, and mark their rows. Return whether any was."""
    if (bad := beyond(linvels, MAX_SPEED, angvels, MAX_SPEED)) is not None:
        linvels[bad] = angvels[bad] = 0
        overflowed.add(rows[bad])
    return bad is not None
