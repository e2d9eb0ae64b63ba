"""The rules that the engine lacks, applied to single contacts while it solves.

Only the contacts of a collider with a special feature come here.
"""

from .._base.limits import TOUCH
from .._engine import arbiters, islands, table
from .._engine.arbiters import Arbiter
from .._engine.space import Space
from .._state.one_way import OneWay
from .._state.records import Piece
from .seams import Seams
from .touches import Touches


class ContactRules:
    """Sensors, materials, seams, one-way platforms, conveyors and events, in that order."""

    def __init__(
        self, space: Space[Piece], one_way: OneWay, seams: Seams, touches: Touches
    ) -> None:
        self._space = space
        self._pieces = space.proxies
        self._mix = space.callbacks.mix
        self._one_way = one_way
        self._seams = seams
        self._touches = touches

    def apply(self, arbiter: Arbiter) -> None:
        first, second = arbiters.proxies(arbiter, self._pieces)
        a, b = first.collider, second.collider
        if not a.meets(b):  # the engine lets mute sensors through, and the ends of an idle joint
            return
        sensed = a.sensor or b.sensor
        if not sensed:
            self._mix(arbiter)
            plain = not (a.one_way or b.one_way or a.surface_velocity or b.surface_velocity)
            if plain and self._touches.saw_again(a, b):
                arbiters.set_solid(arbiter, True)
                return
            self._seams.correct(arbiter, first, second)
        on_first, on_second, gap = arbiters.points(arbiter, first, second)
        touching = gap <= TOUCH * self._space.unit  # and not just within the engine's margin
        if not sensed:
            passes = (a.one_way or b.one_way) and self._one_way.passes_in_solve(
                second, first, arbiters.normal(arbiter), gap if touching else None, on_first
            )
            arbiters.set_solid(arbiter, not passes)
            if passes:
                return
            if a.surface_velocity or b.surface_velocity:  # a conveyor's load stays awake
                for row in (first.row, second.row):
                    if table.flags.item(row) & table.DYNAMIC:
                        islands.set_rest_time(row, 0)
        if touching and (sensed or a.events or b.events):
            self._touches.saw(a, b, (on_first + on_second) / 2, arbiter)
