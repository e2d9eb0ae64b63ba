"""Masses that are given instead of densities. Only the densities are kept."""

from collections.abc import Mapping
from typing import Any

from .._base import checks as check
from .._base.limits import MAX_FACTOR, MIN_FACTOR
from .._model.records import BodyRecord
from .._model.weighing import mass_of
from .._sim import Sim


def check_not_both(options: Mapping[str, Any]) -> None:
    if "mass" in options and "density" in options:
        raise ValueError("mass and density were both given; one sets the other, so give only one")


def density_for(mass: Any, area: float) -> float:
    if not (kilograms := check.mass("mass", mass)):
        return 0.0
    if not area:
        raise ValueError(f"mass={mass} needs a shape with an area; use the body's additional_mass")
    return _in_range(kilograms / area, kilograms)


def _in_range(density: float, mass: float) -> float:
    if not MIN_FACTOR <= density <= MAX_FACTOR:
        raise ValueError(
            f"mass={mass:g} would take a density of {density:g}; "
            f"choose one that keeps it from {MIN_FACTOR:g} to {MAX_FACTOR:g}"
        )
    return density


def set_mass(sim: Sim, body: BodyRecord, mass: float) -> None:
    """Scale all that a body is made of. One that has no mass yet gets it evenly."""
    if mass == (old := mass_of(body).mass):
        return
    shape, colliders = body.additional_shape, [c for c in body.colliders if c.fluid is None]
    if old:
        factor = mass / old
        densities = [each.density and mass and each.density * factor for each in colliders]
        densities = [each and _in_range(each, mass) for each in densities]
        extra = check.mass("its additional_mass", body.additional_mass / old * mass)
        shape = shape and (shape[0], check.mass("its additional inertia", shape[1] * factor))
    elif area := sum([each.shape.area for each in colliders]):
        densities, extra = [density_for(mass, area)] * len(colliders), 0.0
    else:
        densities, extra = [each.density for each in colliders], mass
    for collider, density in zip(colliders, densities, strict=True):
        collider.density = density
        body.note_change(collider)
    body.additional_mass, body.additional_shape = extra, shape
    sim.bodies.rebuild(body)
