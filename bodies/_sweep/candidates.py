"""Find the pieces that lie near the ways of the swept bodies.

A wall is a piece that the solver cannot move. Every dynamic body is swept against walls, and a CCD
body against dynamic bodies and sensors too.
"""

from collections import Counter
from functools import cached_property
from typing import TypeAlias

import numpy as np

from .._base import limits
from .._base.checks import Rows
from .._base.rows import ONE, is_in
from .._geometry.box_grid import BoxList, Grid, typical_size
from .._geometry.convex import Box
from .._geometry.pairs import closest_distances, overlapping
from .._model.records import Piece
from .._model.registry import Contents
from .._munk import table
from .._munk.broadphase import Broadphase
from .._munk.space import Space
from .._solver.nearby import Nearby
from .depths import unswept
from .moves import box_along, boxes_of, moves_of, path_of, travel_on, travels_of
from .pressed import PressedBodies
from .thresholds import Thresholds

Pair: TypeAlias = tuple[Piece, Piece]  # the first is dynamic, and has CCD if the second is too

_CROWD = 3  # moving neighbours, among which a CCD body may sink in further
_OUTWARD = np.array([-1.0, -1.0, 1.0, 1.0])


class Candidates:
    """The pairs of one move, and the search for more when a body changes course."""

    def __init__(
        self,
        space: Space[Piece],
        index: Broadphase[Piece],
        contents: Contents,
        thresholds: Thresholds,
        dt: float,
    ) -> None:
        self._space, self._index, self._pieces_of = space, index, contents.pieces_of
        self._thresholds, self._dt = thresholds, dt
        self.pairs: list[Pair] = []
        self.in_company: set[int] = set()  # the rows of those with more than still walls near
        self.crowded: set[int] = set()
        self._movers = np.empty(0, np.intp)  # the dynamic bodies that a CCD body must look out for
        self._mover_boxes: BoxList | None = None
        self._rerouted = Grid(lambda: typical_size(boxes_of(self._movers, dt)))

    def find_walls(self, rows: list[int]) -> None:
        """Near the ways of these dynamic bodies."""
        pieces_of, dt = self._pieces_of, self._dt
        if len(rows) <= limits.FEW:
            for row in rows:
                pieces, box = pieces_of(row), box_along(path_of(row, dt), row)
                for wall in self._index.near(pieces, box) + self._moving_walls_in(box):
                    if not table.flags.item(wall.row) & table.DYNAMIC:
                        self.pairs += [(piece, wall) for piece in pieces]
            return
        boxes = boxes_of(np.array(rows), dt)
        numbers, walls = self._index.walls_in(boxes)
        if self._thresholds.walls_move:
            i, j = overlapping(boxes, self._wall_boxes.boxes)
            self.in_company.update(map(rows.__getitem__, i.tolist()))
            numbers, walls = numbers + i.tolist(), walls + self._moving_walls(j.tolist())
        near = zip(numbers, walls, strict=True)
        self.pairs += [(piece, wall) for number, wall in near for piece in pieces_of(rows[number])]

    def find_struck(self, kinematic_rows: list[int]) -> None:
        """What lies in the way of these fast walls, and is too slow to be swept itself."""
        if not kinematic_rows:
            return
        walls, dt = self._thresholds.moving_walls, self._dt
        places = is_in(walls.rows, np.array(kinematic_rows)).nonzero()[0]
        travels = travels_of(walls.rows[places], dt).tolist()
        found = self._index.indexed_in_each(self._wall_boxes.boxes[places], 0.0, walls.rows[places])
        for number, pieces in found.items():
            (wall,) = self._moving_walls([places.item(number)])
            for piece in pieces:
                if (flags := table.flags.item(piece.row)) & table.DYNAMIC:
                    self.in_company.add(piece.row)
                    if travels[number] > unswept(
                        ONE, piece.thickness, flags & table.CCD != 0, True
                    ):
                        self.pairs.append((piece, wall))

    def find_dynamic(self, nearby: Nearby, bodies: PressedBodies) -> None:
        """The dynamic bodies that come near a CCD body, while either of them moves."""
        thresholds, dt, least = self._thresholds, self._dt, self._thresholds.near_ccd
        rows = thresholds.rows
        travels = travels_of(rows, dt)
        is_moving = travels > least
        if pressed := [row for row in bodies.rows if table.flags.item(row) & table.CCD]:
            is_moving |= is_in(rows, np.array(pressed)) & (travels > 0)
            least = 0.0
        self._movers = movers = rows[is_moving & (table.flags[rows] & table.DYNAMIC != 0)]
        if not len(movers):
            return
        self._mover_boxes = BoxList(boxes := boxes_of(movers, dt))
        a, b, both_move = nearby.pairs_with_ccd(movers, boxes, thresholds.ccd_rows)
        if not len(a):
            return
        self.in_company.update(a.tolist(), b.tolist())
        if len(a) >= _CROWD:
            counts = Counter(a[both_move].tolist() + b[both_move].tolist())
            self.crowded.update(row for row, count in counts.items() if count >= _CROWD)
        pieces_of, close = self._pieces_of, _pass_close(a, b, dt, least)
        for row, other in zip(a[close].tolist(), b[close].tolist(), strict=True):
            if not (bodies.tangles and bodies.are_tangled(row, other)):
                self.pairs += [(own, each) for own in pieces_of(row) for each in pieces_of(other)]

    def after_turn(self, row: int, box: Box, goes_on: bool) -> list[Piece]:
        """What a body may meet on a new course that lies in this box, or where it has stopped."""
        near = self._moving_walls_in(box)
        if goes_on:
            near += self._index.indexed_in(box, self._space.slop)
        if self._mover_boxes is not None:
            rows = self._movers[self._mover_boxes.near(box)].tolist() + self._rerouted.near(box)
            near += [piece for other in rows if other != row for piece in self._pieces_of(other)]
        elif len(self._thresholds.ccd_rows):  # nothing dynamic moved, until a wall pushed it
            self._movers, self._mover_boxes = np.array([row]), BoxList(np.array([box]))
        if self._mover_boxes is not None:
            self._rerouted.add(row, box)
        return near

    def is_still(self, row: int) -> bool:
        """Whether a dynamic body's own move is too short to count."""
        return travel_on(path_of(row, self._dt), row) <= self._thresholds.near_ccd

    def _moving_walls_in(self, box: Box) -> list[Piece]:
        return self._moving_walls(self._wall_boxes.near(box)) if self._thresholds.walls_move else []

    def _moving_walls(self, places: list[int]) -> list[Piece]:
        keys = self._thresholds.moving_walls.keys
        return [self._space.proxies[keys[place]] for place in places]

    @cached_property
    def _wall_boxes(self) -> BoxList:
        """Each holds a moving wall all along its move."""
        walls = self._thresholds.moving_walls
        (motions, spins), boxes = moves_of(walls.rows, self._dt), walls.boxes()
        shifts = motions.view(float).reshape(-1, 2)
        boxes[:, :2] += np.minimum(shifts, 0)
        boxes[:, 2:] += np.maximum(shifts, 0)
        swings = np.minimum(np.abs(spins), 2) * table.spin_radius[walls.rows]
        return BoxList(boxes + swings[:, None] * _OUTWARD)


def _pass_close(a: Rows, b: Rows, dt: float, least: float) -> Rows:
    """The places of the pairs that come within reach, and move by over `least` between them."""
    (motion_a, spin_a), (motion_b, spin_b) = moves_of(a, dt), moves_of(b, dt)
    offset, motion = table.center[b] - table.center[a], motion_a - motion_b
    swing = np.abs(spin_a) * table.spin_radius[a] + np.abs(spin_b) * table.spin_radius[b]
    close = closest_distances(offset, motion) <= table.reach[a] + table.reach[b]
    return (close & (np.abs(motion) + swing > least)).nonzero()[0]
