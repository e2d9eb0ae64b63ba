"""One-way platforms: where they are solid, and who is passing through."""

from cmath import rect
from collections.abc import Iterable
from typing import Any

from .._base import checks as check
from .._engine import table
from .._engine.space import Space
from .._geometry.convex import dot
from .records import ColliderRecord, Piece

_LANDING_LEAN = 0.1  # a platform is solid where its normal leans this far along the passage
_RESTING_DEPTH = 2  # slops: a body no deeper than this is on top, however it moves
_RISING_SPEED = 10  # slops a second: a deeper body that leaves faster is coming through


def blocks(collider: ColliderRecord, normal: complex) -> bool:
    """Whether a collider is solid where its surface has this normal, in the world."""
    if not collider.one_way:
        return True
    turn: complex = table.turn.item(collider.row) * rect(1, collider.rotation)
    return dot(normal, turn * collider.one_way) >= _LANDING_LEAN


def meet_solidly(piece: Piece, other: Piece, normal: complex) -> bool:
    """Whether two pieces that are apart would block each other. The normal is `other`'s."""
    return blocks(other.collider, normal) and blocks(piece.collider, -normal)


class OneWay:
    """Whether each collider passes a platform. That is decided when they meet, until they part."""

    def __init__(self, space: Space[Piece]) -> None:
        self._space = space
        self._passing: dict[tuple[int, int], bool] = {}  # by the ids of platform and guest
        self._confirmed: dict[tuple[int, int], bool] = {}  # in the solve under way

    def __bool__(self) -> bool:
        return bool(self._passing)

    def dump(self) -> list[Any]:
        return sorted((*pair, passing) for pair, passing in self._passing.items())

    def load(self, saved: list[Any]) -> None:
        self._passing = {(int(a), int(b)): check.flag("passing", flag) for a, b, flag in saved}

    def after_solve(self) -> None:
        """Forget the pairs that the solve did not find."""
        if self._passing or self._confirmed:
            self._passing, self._confirmed = self._confirmed, {}

    def reconsider(self, colliders: Iterable[ColliderRecord]) -> None:
        """Drop the verdicts on colliders that were edited or teleported."""
        if self._passing:
            ids = {collider.id for collider in colliders}
            self._passing = {key: v for key, v in self._passing.items() if ids.isdisjoint(key)}

    def passes_in_solve(
        self, piece: Piece, other: Piece, normal: complex, gap: float | None, point: complex
    ) -> bool:
        """Two that are near but do not touch have no `gap`, and no verdict is kept on them."""
        if gap is None:
            return not meet_solidly(piece, other, normal)
        return self.passes(piece, other, normal, gap, point)

    def passes(
        self, piece: Piece, other: Piece, normal: complex, gap: float, point: complex | None = None
    ) -> bool:
        """Whether one of two touching pieces lets the other through. The normal is `other`'s.

        With the `point` of contact this is the solver asking, and the verdict is kept.
        """
        if piece.collider.sensor or other.collider.sensor:
            return False
        for platform, guest, outward in ((other, piece, normal), (piece, other, -normal)):
            if platform.collider.one_way:
                key = (platform.collider.id, guest.collider.id)
                verdict = self._passing.get(key)
                if verdict is None:
                    verdict = not self._lands(platform, guest, outward, gap, point)
                if point is not None:
                    self._confirmed[key] = verdict and self._confirmed.get(key, True)
                if verdict:
                    return True
        return False

    def _lands(
        self, platform: Piece, guest: Piece, normal: complex, gap: float, point: complex | None
    ) -> bool:
        if not blocks(platform.collider, normal):
            return False
        if point is None:
            point = table.center.item(guest.row)
        velocity = table.velocity_at(guest.row, point) - table.velocity_at(platform.row, point)
        slop = self._space.slop
        return -gap <= _RESTING_DEPTH * slop or dot(velocity, normal) <= _RISING_SPEED * slop
