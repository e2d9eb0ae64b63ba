"""Report the hardest hit of each pair in a step, for the colliders that have an `impact_speed`.

A hit is a point that closes fast enough as a solve begins, in a contact that then pushes.
"""

from typing import Any, NamedTuple

import numpy as np

from .._base.checks import Floats, Rows, Vectors, vec2d
from .._base.limits import SLEEP_SPEED
from .._munk import arbiters, manifolds, table
from .._munk.space import Space
from .._state.records import Piece
from .._state.watched import Pair, by_age, pair_of
from ..events import ImpactEvent
from .margins import Points
from .totals import total_impulses

_SLACK = 1 + 1e-9  # so that a hit at exactly the speed is not lost to rounding
_SAME_SPEED = 1e-6  # of a speed: two points of a pair this alike are one flat hit


class _Hit(NamedTuple):
    """A hit, with the normal and the velocities in the order of its pair."""

    speed: float
    point: complex
    normal: complex
    linvels: tuple[complex, complex]
    points: int = 1  # the count of the points that `point` is the mean of


class Impacts:
    """Looks at each solve before and after it, and reports at the end of the step."""

    def __init__(self, space: Space[Piece], events: list[Any]) -> None:
        self._space = space
        self._events = events
        self._closing: tuple[Rows, Floats, Vectors] | None = None
        self._hardest: dict[Pair, _Hit] = {}

    def observe(self, points: Points) -> None:
        """Runs in the hook, before gravity."""
        found = self._space.manifolds
        speeds = -points.speeds
        fast = (speeds * _SLACK > found.impact_speeds()).nonzero()[0]
        if len(fast):  # the trembling of what bears a load is no hit, whatever was asked for
            fast = fast[speeds[fast] > points.loaded[fast] * (SLEEP_SPEED * self._space.unit)]
            rows = found.rows()[:, found.owners[fast]]
            self._closing = fast, speeds[fast], table.linvel[rows] + table.hidden_linvel[rows]

    def after_solve(self) -> bool:
        """Keep the hits, and return whether the step has any."""
        if self._closing is not None:
            (fast, speeds, linvels), self._closing = self._closing, None
            found = self._space.manifolds
            for i in np.flatnonzero(found.forces()[found.owners[fast]] > 0).tolist():
                arbiter = manifolds.arbiter_of(found.owner_ids.item(fast[i]))
                a, b = arbiters.proxies(arbiter, self._space.proxies)
                side = 1 if a.collider.id < b.collider.id else -1
                point = found.place_of(found.points.item(fast[i]), a.row, b.row)
                first, second = linvels[::side, i].tolist()
                hit = _Hit(
                    speeds.item(i), point, arbiters.normal_of(arbiter) * side, (first, second)
                )
                self._keep(pair_of(a.collider, b.collider), hit)
        return bool(self._hardest)

    def _keep(self, pair: Pair, hit: _Hit) -> None:
        best = self._hardest.get(pair)
        if best is None or hit.speed > best.speed * (1 + _SAME_SPEED):
            self._hardest[pair] = hit
        elif hit.speed > best.speed * (1 - _SAME_SPEED) and abs(hit.normal - best.normal) < 0.01:
            middle = best.point + (hit.point - best.point) / (best.points + 1)
            self._hardest[pair] = best._replace(point=middle, points=best.points + 1)

    def start_over(self) -> None:
        self._closing = None

    def end_step(self) -> None:
        if not self._hardest:
            return
        impulses = total_impulses(self._space, self._hardest)
        for pair in sorted(self._hardest, key=by_age):
            speed, point, normal, (first, second), _ = self._hardest[pair]
            where, linvels = (vec2d(point), vec2d(normal)), (vec2d(first), vec2d(second))
            handles = pair[0].handle, pair[1].handle
            self._events.append(ImpactEvent(*handles, *where, speed, impulses[pair], linvels))
        self._hardest.clear()
