"""One-way platforms: where they are solid, and who is passing through."""

from collections.abc import Iterable
from typing import Any, ClassVar, TypeAlias

from .._base import checks as check
from .._base.limits import TOUCH
from .._geometry.convex import Convex, cross, dot
from .._model.part import Feature, Resolve, part
from .._model.passage import blocks, passage_of
from .._model.records import ColliderRecord, Piece
from .._model.registry import Contents
from .._munk import arbiters, islands, table
from .._munk.arbiters import Arbiter
from .._munk.space import Awake
from .._solver.ghost_contacts import GhostContactFilter

_Key: TypeAlias = tuple[int, int]  # the ids of a platform and of its guest

_RESTING_DEPTH = 2  # slops: a body no deeper than this is on top, however it moves
_RISING_SPEED = 10  # slops a second: a deeper body that leaves faster is coming through


def depth_beside(
    collider: ColliderRecord, difference: Convex, place: complex, normal: complex
) -> float:
    """How far below a platform's corner a round guest reaches that meets it there; else 0.

    The normal there leans upward even for one that comes from the side. `difference` is the
    platform's shape less the guest's, and `place` the guest's offset.
    """
    if not (collider.one_way and difference.radius):
        return 0.0
    corners = [corner - place for corner in difference.feature(normal)]
    if len(corners) == 1:
        return dot(corners[0], passage_of(collider)) + difference.radius
    sides = [cross(normal, corner) for corner in corners]
    return 0.0 if min(sides) <= 0 <= max(sides) else dot(corners[0], normal) + difference.radius


@part
class OneWay(Feature):
    """Whether each collider passes a platform. That is decided when they meet, until they part."""

    contents: Contents
    ghost_contacts: GhostContactFilter

    follows = ColliderRecord
    options: ClassVar[dict[str, Any]] = {"one_way": None}

    def start_over(self) -> None:
        self._passing: dict[_Key, bool] = {}
        self._keys_of: dict[int, set[_Key]] = {}  # by either id
        self._live: set[_Key] = set()  # those that the next solve must confirm: not at rest
        self._confirmed: dict[_Key, bool] = {}  # in the solve under way
        self._awake: Awake | None = None

    def save(self) -> dict[str, Any]:
        return {"one_way": sorted((*pair, passing) for pair, passing in self._passing.items())}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self.start_over()
        for a, b, passing in saved["one_way"]:
            if a in self.contents.colliders.by_id and b in self.contents.colliders.by_id:
                self._keep((int(a), int(b)), check.flag("passing", passing))

    def filter_contact(self, arbiter: Arbiter, first: Piece, second: Piece) -> bool:
        """The verdict is kept, if they do touch and are not just within the engine's margin."""
        if not (first.collider.one_way or second.collider.one_way):
            return True
        self.ghost_contacts.correct(arbiter, first, second)
        (point, _, gap) = arbiters.surface_points(arbiter, first, second)
        normal = arbiters.normal_of(arbiter)
        if gap > TOUCH * self.space.unit:
            return not self.lets_by(second, first, normal)
        return not self.passes(second, first, normal, gap, point)

    def _keep(self, key: _Key, passing: bool) -> None:
        if key not in self._passing:
            for id in key:
                self._keys_of.setdefault(id, set()).add(key)
        self._passing[key] = passing
        self._live.add(key)

    def _drop(self, key: _Key) -> None:
        del self._passing[key]
        self._live.discard(key)
        for id in set(key):
            self._keys_of[id].remove(key)
            if not self._keys_of[id]:
                del self._keys_of[id]

    def _is_at_rest(self, key: _Key) -> bool:
        return all(islands.is_resting(self.contents.colliders.by_id[id].row) for id in key)

    def after_solve(self) -> None:
        """Forget the pairs that the solve did not find, but for sleepers halfway through."""
        if not (self._passing or self._confirmed):
            return
        for key in self._live - self._confirmed.keys():
            if self._passing[key] and self._is_at_rest(key):
                self._live.remove(key)
            else:
                self._drop(key)
        for key, passing in self._confirmed.items():
            self._keep(key, passing)
        self._confirmed.clear()
        if len(self._live) < len(self._passing) and self._awake is not self.space.awake():
            self._awake = self.space.awake()
            self._live.update(key for key in self._passing if not self._is_at_rest(key))

    def reconsider(self, colliders: Iterable[ColliderRecord]) -> None:
        """Drop the verdicts on colliders that were edited, teleported or removed."""
        for collider in colliders:
            for key in list(self._keys_of.get(collider.id, ())):
                self._drop(key)

    def lets_by(self, piece: Piece, other: Piece, normal: complex) -> bool:
        """Whether two pieces that are still apart would pass. The normal is `other`'s."""
        for platform, guest, outward in ((other, piece, normal), (piece, other, -normal)):
            if platform.collider.one_way and not self._is_on_top(platform, guest, outward, 0.0):
                return True
        return False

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

    def _is_on_top(self, platform: Piece, guest: Piece, normal: complex, fallen: float) -> bool:
        if not blocks(platform.collider, normal):
            return False
        if not (platform.local.radius or guest.local.radius):
            return True
        difference = platform.placed().minus(guest.placed())
        depth = depth_beside(platform.collider, difference, 0j, normal)
        return depth <= _RESTING_DEPTH * self.space.slop + max(fallen, 0)

    def _lands(
        self, platform: Piece, guest: Piece, normal: complex, gap: float, point: complex | None
    ) -> bool:
        if point is None:
            point = table.center.item(guest.row)
        velocity = table.velocity_at(guest.row, point) - table.velocity_at(platform.row, point)
        fallen = -dot(velocity, passage_of(platform.collider)) * self.space.dt
        if not self._is_on_top(platform, guest, normal, fallen):
            return False
        slop = self.space.slop
        return -gap <= _RESTING_DEPTH * slop or dot(velocity, normal) <= _RISING_SPEED * slop
