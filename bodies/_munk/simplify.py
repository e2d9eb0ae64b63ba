"""The engine's Douglas-Peucker."""

from pymunk.autogeometry import simplify_curves


def simplified(ring: list[complex], tolerance: float) -> list[complex]:
    """Some of a ring's corners, such that the others lie within `tolerance` of its edges."""
    closed = [(p.real, p.imag) for p in ring + ring[:1]]
    return [complex(*p) for p in simplify_curves(closed, tolerance)[:-1]]
