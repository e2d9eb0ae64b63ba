"""The rules that the engine lacks, applied to single contacts while it solves.

Only the contacts of a collider with a special feature come here.
"""

from .._engine import arbiters, islands, table
from .._engine.arbiters import Arbiter
from .._engine.space import Space
from .._geometry.convex import dot
from .._state.one_way import OneWay
from .._state.records import Piece
from .seams import Seams
from .touches import Touches


class ContactRules:
    """Sensors, materials, seams, one-way platforms, conveyors and events, in that order."""

    def __init__(
        self, space: Space[Piece], one_way: OneWay, seams: Seams, touches: Touches
    ) -> None:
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
        if a.sensor or b.sensor:
            self._touches.saw(a, b, arbiter)
            return
        self._mix(arbiter)
        self._seams.smooth(arbiter, first, second)
        solid = not ((a.one_way or b.one_way) and self._passes(arbiter, first, second))
        arbiters.set_solid(arbiter, solid)
        if not solid:
            return
        if a.surface_velocity or b.surface_velocity:  # a conveyor's load stays awake
            for row in (first.row, second.row):
                if table.flags.item(row) & table.DYNAMIC:
                    islands.set_rest_time(row, 0)
        if a.events or b.events:
            self._touches.saw(a, b, arbiter)

    def _passes(self, arbiter: Arbiter, first: Piece, second: Piece) -> bool:
        on_first, on_second = arbiters.points(arbiter, first.row, second.row)
        normal = arbiters.normal(arbiter)
        gap = dot(on_second - on_first, normal)
        return self._one_way.passes(second, first, normal, gap, on_first)
