"""The rules that the engine lacks, applied to single contacts while it solves.

Only the contacts of a collider with a special feature come here.
"""

from .._base.limits import TOUCH
from .._munk import arbiters, islands, table
from .._munk.arbiters import Arbiter
from .._munk.space import Space
from .._state.one_way import OneWay
from .._state.records import Piece
from .seams import Seams
from .touches import Touches


class ContactRules:
    """Materials, one-way platforms and conveyors, and the touches that the solver does not list."""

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
            if not self._is_solid(arbiter, first, second):
                return
            if a.surface_velocity or b.surface_velocity:  # a conveyor's load stays awake
                for row in (first.row, second.row):
                    if table.flags.item(row) & table.DYNAMIC:
                        islands.set_rest_time(row, 0)
        solved = (table.flags.item(first.row) | table.flags.item(second.row)) & table.DYNAMIC
        if sensed or ((a.events or b.events) and not solved):
            self._touches.saw(arbiter, first, second)

    def _is_solid(self, arbiter: Arbiter, first: Piece, second: Piece) -> bool:
        solid = True
        if first.collider.one_way or second.collider.one_way:
            self._seams.correct(arbiter, first, second)
            point, _, gap = arbiters.surface_points(arbiter, first, second)
            touching = gap <= TOUCH * self._space.unit  # and not just within the engine's margin
            normal = arbiters.normal_of(arbiter)
            solid = not self._one_way.passes_in_solve(second, first, normal, gap, point, touching)
        if not solid:
            self._space.let_pass(arbiter)
        return solid
