"""Report the hardest hit of each pair in a step, for the colliders that have an `impact_speed`.

A hit is a point that closes fast enough as a solve begins, in a contact that then pushes.
"""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from .._base.checks import Rows, Vectors, vec2d
from .._base.plan import Plan
from .._base.tuning import SLEEP_SPEED
from .._model.part import Feature, part
from .._model.records import ColliderRecord
from .._munk import arbiters, manifolds, table
from .._solver.contacts import Points
from ..events import ImpactEvent
from .pair_impulses import total_impulses
from .tracked_pairs import Pair, by_age, pair_of

_SLACK = 1 + 1e-9  # so that a hit at exactly the speed is not lost to rounding
_SAME_SPEED = 1e-6  # of a speed: two points of a pair this alike are one flat hit


class _Hit(NamedTuple):
    """A hit, with the normal and the velocities in the order of its pair."""

    speed: float
    point: complex
    normal: complex
    linvels: tuple[complex, complex]
    points: int = 1  # the count of the points that `point` is the mean of


@part
class Impacts(Feature):
    """Looks at each solve before and after it, and reports at the end of the step."""

    plan: Plan
    events: list[Any]

    follows = ColliderRecord
    options: ClassVar[dict[str, Any]] = {"impact_speed": None}

    def start_over(self) -> None:
        self._closing: tuple[Points, Rows, Vectors] | None = None
        self._hardest: dict[Pair, _Hit] = {}
        self._given: dict[Pair, float] = {}  # the impulses of those that no contact made

    def see_contacts(self, points: Points) -> None:
        found, speeds = self.space.manifolds, -points.speeds
        fast = (speeds * _SLACK > found.impact_speeds().take(points.owners)).nonzero()[0]
        if len(fast):  # the trembling of what bears a load is no hit, whatever was asked for
            fast = fast[speeds[fast] > points.loaded[fast] * (SLEEP_SPEED * self.space.unit)]
            rows = found.rows()[:, points.owners[fast]]
            self._closing = points, fast, table.linvel[rows] + table.hidden_linvel[rows]

    def after_solve(self) -> None:
        if self._closing is not None:
            (points, fast, linvels), self._closing = self._closing, None
            found, owners = self.space.manifolds, points.owners[fast]
            for i in np.flatnonzero(found.forces()[owners] > 0).tolist():
                arbiter = manifolds.arbiter_of(found.ids.item(owners[i]))
                a, b = arbiters.proxies(arbiter, self.space.proxies)
                side = 1 if a.collider.id < b.collider.id else -1
                point = found.place_of(points.ids.item(fast[i]), a.row, b.row, self.space.period)
                first, second = linvels[::side, i].tolist()
                normal, speed = arbiters.normal_of(arbiter) * side, -points.speeds.item(fast[i])
                hit = _Hit(speed, point, normal, (first, second))
                self._keep(pair_of(a.collider, b.collider), hit)
        if self._hardest and not self.space.impulses.are_summed:
            self.space.impulses.note(self.plan.move_dt)

    def note(
        self,
        a: ColliderRecord,
        b: ColliderRecord,
        speed: float,
        point: complex,
        normal: complex,
        linvels: tuple[complex, complex],
        impulse: float,
    ) -> None:
        """A hit on a character that has a mass, which its controller settles before the step."""
        asked = [each.impact_speed for each in (a, b) if each.impact_speed is not None]
        if asked and speed * _SLACK > max(min(asked), SLEEP_SPEED * self.space.unit):
            if a.id > b.id:
                normal, linvels = -normal, (linvels[1], linvels[0])
            self._keep(pair := pair_of(a, b), _Hit(speed, point, normal, linvels))
            self._given[pair] = impulse

    def is_busy(self) -> bool:
        return bool(self._hardest)

    def _keep(self, pair: Pair, hit: _Hit) -> None:
        best = self._hardest.get(pair)
        if best is None or hit.speed > best.speed * (1 + _SAME_SPEED):
            self._hardest[pair] = hit
        elif hit.speed > best.speed * (1 - _SAME_SPEED) and abs(hit.normal - best.normal) < 0.01:
            middle = best.point + (hit.point - best.point) / (best.points + 1)
            self._hardest[pair] = best._replace(point=middle, points=best.points + 1)

    def end_step(self, _dt: float) -> None:
        if not self._hardest:
            return
        impulses = total_impulses(self.space, self._hardest)
        for pair in sorted(self._hardest, key=by_age):
            if pair[0].removed or pair[1].removed:
                continue
            impulses[pair] += self._given.get(pair, 0.0)
            speed, point, normal, (first, second), _ = self._hardest[pair]
            where, linvels = (vec2d(point), vec2d(normal)), (vec2d(first), vec2d(second))
            handles = pair[0].handle, pair[1].handle
            self.events.append(ImpactEvent(*handles, *where, speed, impulses[pair], linvels))
        self._hardest.clear()
        self._given.clear()
