"""A body's mass and size, summed from its colliders."""

import math
from collections.abc import Collection

from .._base.tuning import SLOP
from .._geometry.mass import Mass, combine
from .._geometry.mass_tree import MassTree, Weighed, on_body
from .records import BodyRecord

_FEW = 32  # colliders, up to which a body is summed from scratch


def parts_of(body: BodyRecord) -> Collection[Weighed]:
    """Its colliders, or a few nodes of its tree that stand for them."""
    if len(body.colliders) <= _FEW:
        body.mass_tree = None
        return body.colliders
    body.mass_tree = body.mass_tree or MassTree({each.id: each for each in body.colliders})
    return body.mass_tree.top()


def weigh(body: BodyRecord, colliders: Collection[Weighed]) -> Mass:
    """A body's mass, centre and inertia, from its parts and its additional mass."""
    extra = body.additional_mass
    own = combine([on_body(c, c.shape._area).scaled(c.weighing_density) for c in colliders])
    if body.additional_shape is not None:
        return combine([own, Mass(extra, *body.additional_shape)])
    if not extra:
        return own
    pattern = own
    if not pattern.mass:
        pattern = combine([on_body(c, c.shape._area) for c in colliders])
    if not pattern.mass:
        pattern = combine([on_body(c, c.shape._wire) for c in colliders])
    total = own.mass + extra
    return Mass(total, pattern.center, pattern.inertia * total / (pattern.mass or 1))


def mass_of(body: BodyRecord) -> Mass:
    if body.mass is None:
        body.mass = weigh(body, parts_of(body))
    return body.mass


def thickness_of(parts: Collection[Weighed], unit: float) -> float:
    """How far a body may move without passing anything."""
    if not parts:
        return math.inf
    return max(min([part.shape._thickness for part in parts]), SLOP * unit)
