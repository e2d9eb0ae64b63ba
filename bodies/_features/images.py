"""Let contacts cross the seam of a world that wraps.

A piece near the seam gets an *image*: one more shape on the same body, a lap away. So the engine
finds contacts there, and knows whose they are. Only their arms are a lap too long, which the hook
mends.

Images never meet each other. Each pair must meet once, so a moving body has images toward only half
of the directions, which meet only moving bodies. A fixed piece has them toward all.
"""

import numpy as np

from .._base.checks import Rows
from .._base.rows import is_in
from .._model.part import Feature, part
from .._model.records import ColliderRecord, Piece
from .._model.registry import Contents
from .._model.torus import Torus
from .._munk import arbiters, islands, manifolds, table

_MOVING = table.DYNAMIC | table.KINEMATIC


@part
class Images(Feature):
    """The world is its user while it wraps."""

    contents: Contents
    torus: Torus

    follows = ColliderRecord

    def start_over(self) -> None:
        self._surveyed: object = None
        self._of_walls: set[tuple[Piece, complex]] = set()
        self._of_movers: dict[int, dict[tuple[Piece, complex], None]] = {}  # by row
        self._shortened: list[tuple[list[int], bool, complex]] = []

    def follow(self, collider: ColliderRecord) -> None:
        """Its images are made anew, with whatever has changed."""
        if self.space.images:
            self.space.drop_images(collider.pieces)

    def before_solve(self) -> None:
        space = self.space
        if not space.proxies:
            return
        surveyed = self.torus.survey()
        rows = space.awake().rows if surveyed == self._surveyed else space.all_rows()
        # The engine restarts the sleep timers of all around a shape that comes or goes.
        dynamic = space.awake().having(table.DYNAMIC)
        timers = islands.timers(dynamic)
        if surveyed != self._surveyed:
            self._surveyed = surveyed
            self._update_walls()
        self._update_movers(rows)
        islands.set_timers(dynamic, timers)

    def _update_walls(self) -> None:
        torus = self.torus
        reach = torus.overhang + self.space.slop
        wanted = [
            (piece, lap) for lap in torus.next_laps() for piece in torus.walls_within(lap, reach)
        ]
        wanted.sort(key=lambda each: _age(*each))
        for piece, lap in sorted(self._of_walls.difference(wanted), key=lambda each: _age(*each)):
            self.space.drop_image(piece, lap)
        self._of_walls = set(wanted)
        for piece, lap in wanted:
            self._place(piece, lap)

    def _update_movers(self, rows: Rows) -> None:
        torus, by_row = self.torus, self.contents.by_row
        scanned = rows = rows[table.flags[rows] & _MOVING != 0]
        left, bottom, _, top = torus.box
        centers, reaches = table.center[rows], table.reach[rows] + torus.overhang + self.space.slop
        is_left, is_low = centers.real - reaches < left, centers.imag - reaches < bottom
        places = (is_left | is_low).nonzero()[0]
        is_high = centers.imag[places] + reaches[places] > top
        wanted: dict[int, dict[tuple[Piece, complex], None]] = {}
        laps = torus.next_laps()[:4]
        columns = (
            each.tolist() for each in (rows[places], is_left[places], is_low[places], is_high)
        )
        for row, a, b, c in zip(*columns, strict=True):
            own = [
                lap for lap, is_near in zip(laps, (a, b, a and b, a and c), strict=True) if is_near
            ]
            if pieces := self.contents.pieces_of(row):
                wanted[row] = {(piece, lap): None for piece in pieces for lap in own}
        known = np.fromiter(self._of_movers, np.intp)
        stale = known[is_in(known, scanned) | (table.flags[known] & _MOVING == 0)].tolist()
        for row in sorted(
            {*wanted, *stale}, key=lambda row: by_row[row].id if row in by_row else 0
        ):
            now = wanted.get(row, {})
            for piece, lap in self._of_movers.pop(row, {}):
                if (piece, lap) not in now and (piece, lap) not in self._of_walls:
                    self.space.drop_image(piece, lap)
            for piece, lap in now:
                self._place(piece, lap)
            if now:
                self._of_movers[row] = now

    def _place(self, piece: Piece, lap: complex) -> None:
        if (image := self.space.images.get(piece, {}).get(lap)) is not None:
            if image.turn == table.turn.item(piece.row):
                return
            if not piece.collider.is_fixed:
                image.follow(piece)
                return
            self.space.drop_image(piece, lap)  # the engine does not look at a fixed shape anew
        if piece.is_inserted and piece.surface.groups and piece.surface.mask:
            image = Piece(piece.collider, piece.local)
            image.backing, image.surface = piece.backing, piece.surface
            if not piece.collider.is_fixed:
                image.surface = piece.surface._replace(special=True)
            self.space.add_image(piece, image, lap)

    def modify_contacts(self) -> None:
        """Last of all, since the others work where the engine has found the contact."""
        self._shortened = []
        if self.space.images and (found := self.space.manifolds).any:
            for arbiter in map(manifolds.arbiter_of, found.on_images().tolist()):
                first, second = arbiters.proxies(arbiter, self.space.proxies)
                lap, rows = first.lap or second.lap, (first.row, second.row)
                points = arbiters.shorten_arms(arbiter, rows, bool(first.lap), lap)
                self._shortened.append((points, bool(first.lap), lap))

    def after_move(self) -> None:
        """The engine solves the contacts of a sleeper that wakes as it finds them."""
        while self._shortened:
            points, is_first, lap = self._shortened.pop()
            arm = manifolds.arm1 if is_first else manifolds.arm2
            for point in points:
                arm.set(point, arm.item(point) + lap)


def _age(piece: Piece, lap: complex) -> tuple[float, ...]:
    corner = sum(piece.local.points)
    return piece.collider.id, corner.real, corner.imag, lap.real, lap.imag
