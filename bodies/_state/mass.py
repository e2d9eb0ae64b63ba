"""A body's mass and size, summed from its colliders."""

import math
from cmath import rect

from .._base.limits import CCD_SKIN, LONGEST_STRIDE, SLOP
from .._geometry.convex import Convex
from .._geometry.mass import Mass, combine
from .records import BodyRecord, ColliderRecord

_USUAL_DEPTH, _DEEPEST = 0.4, 0.75  # of its thickness: how far a thin CCD piece may sink


def _on_body(collider: ColliderRecord, mass: Mass) -> Mass:
    """A mass of the collider's shape, moved into the body's frame."""
    if collider.translation or collider.rotation:
        center = collider.translation + rect(1, collider.rotation) * mass.center
        return mass._replace(center=center)
    return mass


def weigh(body: BodyRecord) -> Mass:
    """A body's mass, centre and inertia, from its colliders and its additional mass."""
    colliders, extra = body.colliders, body.additional_mass
    own = combine([_on_body(c, c.shape._area).scaled(c.density) for c in colliders])
    if body.additional_shape is not None:
        return combine([own, Mass(extra, *body.additional_shape)])
    if not extra:
        return own
    pattern = own
    if not pattern.mass:
        pattern = combine([_on_body(c, c.shape._area) for c in colliders])
    if not pattern.mass:
        pattern = combine([_on_body(c, c.shape._wire) for c in colliders])
    total = own.mass + extra
    return Mass(total, pattern.center, pattern.inertia * total / (pattern.mass or 1))


def mass_of(body: BodyRecord) -> Mass:
    if body.mass is None:
        body.mass = weigh(body)
    return body.mass


def radii(body: BodyRecord, center: complex) -> tuple[float, float]:
    """About a local centre: the radius that holds every collider, and every corner."""
    reach = spin_radius = 0.0
    for collider in body.colliders:
        corners, radius = collider.shape._extent
        arm = abs(_on_body(collider, collider.shape._area).center - center) + corners
        reach, spin_radius = max(reach, arm + radius), max(spin_radius, arm)
    return reach, spin_radius


def stride_of(body: BodyRecord, unit: float) -> float:
    """The furthest that a body should move in one solve. It is endless where sweeps look out."""
    if body.body_type == "fixed" or not body.colliders or (body.ccd_enabled and body.is_movable):
        return math.inf
    thickness = min([collider.shape._thickness for collider in body.colliders])
    return min(max(thickness, SLOP * unit), LONGEST_STRIDE * unit)


def skin_of(piece: Convex, unit: float) -> tuple[float, float]:
    """How deep a CCD piece may sink as a rule, and at the very most."""
    return min(_USUAL_DEPTH * piece.thickness, CCD_SKIN * unit), _DEEPEST * piece.thickness
