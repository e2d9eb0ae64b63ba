"""What touches what right now, worked out from geometry, so that it holds for sleepers too."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pymunk import Vec2d

from ._base.checks import vec2d
from ._engine import arbiters
from ._geometry.convex import EPSILON, separation, swept, touch_point

if TYPE_CHECKING:
    from .body import RigidBody
    from .collider import Collider


@dataclass(frozen=True, slots=True)
class Contact:
    """A body's `own_collider` touches another `collider` at `point`, in metres.

    The unit `normal` points out of the other collider, so ground underfoot gives (0, 1).
    `impulse` is how hard the two pushed in the latest step that solved them, in N·s.
    """

    collider: Collider
    own_collider: Collider
    point: Vec2d
    normal: Vec2d
    impulse: float

    @property
    def body(self) -> RigidBody | None:
        """The other collider's body, if it has one."""
        return self.collider.body


def touching(
    collider: Collider, margin: float, only: Collider | None = None
) -> Iterator[tuple[Collider, complex, complex]]:
    """Each collider within `margin`, once, with a point on it and its outward normal there."""
    world, seen = collider._world, set()
    for piece in collider._pieces if collider._active else ():
        mine = piece.placed()
        for near in world._index.in_box(swept(mine.box, 0j, margin)):
            other = near.collider
            if (only is None or other is only) and other not in seen and collider._meets(other):
                gap, normal = separation(near.placed(), mine)
                if gap <= margin and not world._rules.passes(piece, near, normal, gap):
                    seen.add(other)
                    yield other, touch_point(near.placed(), mine, normal, margin + EPSILON), normal


def _solid_touches(body: RigidBody) -> Iterator[tuple[Collider, Collider, complex, complex]]:
    for own in body._colliders:
        for other, point, normal in () if own._sensor else touching(own, body._world._space.slop):
            if not other._sensor:
                yield own, other, point, normal


def contacts_of(body: RigidBody) -> list[Contact]:
    pieces = body._world._space.pieces
    impulses: dict[frozenset[Collider], float] = defaultdict(float)
    for arbiter in arbiters.of_body(body._row):
        if arbiter.a in pieces and arbiter.b in pieces:
            pair = frozenset((pieces[arbiter.a].collider, pieces[arbiter.b].collider))
            impulses[pair] += arbiters.impulse(arbiter)
    found = [
        Contact(other, own, vec2d(point), vec2d(normal), impulses[frozenset((own, other))])
        for own, other, point, normal in _solid_touches(body)
    ]
    return sorted(found, key=lambda contact: (contact.own_collider.id, contact.collider.id))


def island_of(body: RigidBody) -> list[RigidBody]:
    """The awake bodies that can sleep and are linked to this one by contacts and joints."""
    body._world._space.flush()
    island, seen = [body], {body}
    for member in island:
        linked = [other._body for _, other, _, _ in _solid_touches(member)]
        linked += [end for joint in member._joints for end in (joint._body1, joint._body2)]
        for other in linked:
            if other and other not in seen and other._may_sleep and not other.is_sleeping:
                seen.add(other)
                island.append(other)
    return island
