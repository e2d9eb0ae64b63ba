"""Colliders: a shape with a material, on a body or fixed in the world."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike
from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import ALL_BITS, CombineRule, Floats, VecLike, vec2d
from ._base.interrupts import gc_paused, gc_paused_calls, uninterrupted
from ._base.options import Option, checks_of, defaults_of
from ._handle import Handle
from ._model.records import BodyRecord, ColliderRecord
from ._queries import reading
from ._sim import Sim
from ._tools import digging as tools
from ._tools.given_mass import check_not_both, density_for
from .fluid import Fluid
from .shapes import Shape, Tiles, check_shape

if TYPE_CHECKING:
    from .body import RigidBody

__all__ = ["Collider", "ColliderOptions"]


class ColliderOptions(TypedDict, total=False):
    """The options of `add_collider`. Each is also a property of `Collider`, explained there."""

    translation: VecLike
    rotation: float
    density: float
    mass: float
    friction: float
    restitution: float
    rolling_resistance: float
    friction_combine: CombineRule
    restitution_combine: CombineRule
    impact_speed: float | None
    sensor: bool
    events: bool
    groups: int
    mask: int
    one_way: VecLike | None
    surface_velocity: VecLike
    fluid: Fluid | None
    user_data: Any


class CollidersOptions(TypedDict, total=False):
    """`ColliderOptions` for `BodyGroup.add_collider`: each is one value, or one for each body."""

    translation: ArrayLike
    rotation: ArrayLike
    density: ArrayLike
    mass: ArrayLike
    friction: ArrayLike
    restitution: ArrayLike
    rolling_resistance: ArrayLike
    friction_combine: ArrayLike
    restitution_combine: ArrayLike
    impact_speed: ArrayLike | None
    sensor: ArrayLike
    events: ArrayLike
    groups: ArrayLike
    mask: ArrayLike
    one_way: ArrayLike | None
    surface_velocity: ArrayLike
    fluid: Fluid | Sequence[Fluid | None] | None
    user_data: Any


_check_fluid = check.optional(partial(check.instance, kind=Fluid, example="a Fluid or None"))


def _check_fits_fluid(name: str, value: object, is_wrong: object) -> None:
    if is_wrong:
        raise ValueError(
            f"{name}={value} does not go with a fluid, which is a sensor with no mass; "
            "its own density is that of the Fluid"
        )


@gc_paused_calls
class Collider(Handle[ColliderRecord]):
    """A shape with a material. Make one with `RigidBody.add_collider` or `World.add_collider`."""

    __slots__ = ()

    _record_class = ColliderRecord
    _lasting = ("user_data", "body")

    def _update_geometry(self) -> None:
        self._sim.colliders.update_geometry(self._record)
        self._reweigh()

    def _update_surface(self) -> None:
        self._sim.colliders.update_surface(self._record)

    def _reweigh(self) -> None:
        self._sim.bodies.reweigh_owner(self._record)

    @Option[VecLike, Vec2d]((0, 0), check.vector, _update_geometry)
    def translation(self) -> Vec2d:
        """Its place in metres: on its body, or without one in the world. Default: (0, 0)."""
        return vec2d(self._live().translation)

    @Option[float, float](0, check.angle, _update_geometry)
    def rotation(self) -> float:
        """Its angle in radians: on its body, or without one in the world. Default: 0."""
        return self._live().rotation

    @Option[float, float](1, check.density, _reweigh)
    def density(self) -> float:
        """Mass for each unit of area, in kg/m². Sensors have mass too. Default: 1."""
        return self._live().density

    @property
    def mass(self) -> float:
        """In kg. Assigning sets the density. Default: that of the density."""
        return self._live().weighing_density * self.shape.area

    @mass.setter
    def mass(self, mass: float) -> None:
        if check.mass("mass", mass) != self.mass:
            _check_fits_fluid("mass", mass, self.fluid)
            self.density = density_for(mass, self.shape.area)

    @Option[float, float](0.5, check.factor, _update_surface)
    def friction(self) -> float:
        """Coulomb friction, combined with the other's by `friction_combine`. Default: 0.5."""
        return self._live().friction

    @Option[float, float](0, check.factor, _update_surface)
    def restitution(self) -> float:
        """Bounce, from 0 to 1, combined with the other's by `restitution_combine`. Default: 0."""
        return self._live().restitution

    @Option[float, float](0, check.factor, _update_surface)
    def rolling_resistance(self) -> float:
        """A torque against rolling, of at most this × the radius × the normal force. Default: 0.

        A contact takes the larger value, and the larger radius. That of sharp shapes is 0.
        """
        return float(self._stored("rolling_resistance"))

    @Option[CombineRule, CombineRule]("average", check.rule, _update_surface)
    def friction_combine(self) -> CombineRule:
        """How two frictions make a contact's. Default: "average".

        The others are "min", "multiply", "max" and "geometric_mean". Of two rules, the later wins.
        """
        return self._live().friction_combine

    @Option[CombineRule, CombineRule]("average", check.rule, _update_surface)
    def restitution_combine(self) -> CombineRule:
        """How two restitutions make a contact's, as in `friction_combine`. Default: "average"."""
        return self._live().restitution_combine

    @Option[float | None, float | None](None, check.optional(check.factor), _update_surface)
    def impact_speed(self) -> float | None:
        """Hits at this many m/s or more give an `ImpactEvent`. Default: None, for no events."""
        return self._live().impact_speed

    @uninterrupted
    def _set_sensor(self, sensor: bool) -> None:
        if sensor != self.sensor:
            _check_fits_fluid("sensor", sensor, self.fluid)
            self._record.sensor = sensor
            self._update_surface()

    @Option[bool, bool](False, check.flag, write=_set_sensor)
    def sensor(self) -> bool:
        """Whether it only reports overlaps and blocks nothing. Default: False."""
        return self._live().sensor

    @Option[bool, bool](False, check.flag, _update_surface)
    def events(self) -> bool:
        """Whether its contacts are reported in `World.events`. Default: False."""
        return self._live().events

    @Option[int, int](ALL_BITS, check.bits, _update_surface)
    def groups(self) -> int:
        """The 32 groups that it is in. Default: all."""
        return self._live().groups

    @Option[int, int](ALL_BITS, check.bits, _update_surface)
    def mask(self) -> int:
        """The 32 groups that it meets. Default: all."""
        return self._live().mask

    @Option[VecLike | None, Vec2d | None](None, check.optional(check.direction), _update_surface)
    def one_way(self) -> Vec2d | None:
        """The local direction in which bodies pass through it. Default: None, for a solid."""
        direction = self._live().one_way
        return None if direction is None else vec2d(direction)

    @Option[VecLike, Vec2d]((0, 0), check.velocity, _update_surface)
    def surface_velocity(self) -> Vec2d:
        """Its speed as a conveyor, in m/s in the world's frame. Default: (0, 0)."""
        return vec2d(self._live().surface_velocity)

    def _update_fluid(self) -> None:
        self._update_surface()
        self._reweigh()

    @Option[Fluid | None, Fluid | None](None, _check_fluid, _update_fluid)
    def fluid(self) -> Fluid | None:
        """The water or air that it is full of. Default: None.

        With one it is a sensor that has no mass. When that is taken away, it stays a sensor.
        """
        return self._live().fluid

    @property
    def body(self) -> RigidBody | None:
        """The body that carries it, or None. It stays readable after removal."""
        body = self._record.body
        return None if body is None else self._sim.contents.handle_of(body)

    @property
    def shape(self) -> Shape:
        """Its geometry. Assign another shape to resize it."""
        return self._live().shape

    @shape.setter
    @uninterrupted
    def shape(self, shape: Shape) -> None:
        collider = self._live()
        more = len(check_shape("shape", shape)._parts) - len(collider.pieces)
        self._sim.contents.check_room_for_pieces(more)
        if shape != collider.shape:
            collider.shape = shape
            self._update_geometry()

    @property
    @gc_paused
    def aabb(self) -> tuple[Vec2d, Vec2d]:
        """The lower and upper corner of the least upright rectangle around it, in world metres."""
        collider = self._live()
        origin, turn = reading.frame_of(collider)
        corners, radius = collider.shape._corners, collider.shape._radius
        points = check.xy(origin + turn * corners if len(corners) else np.array([origin]))
        lower = (points.min(axis=0) - radius).tolist()
        upper = (points.max(axis=0) + radius).tolist()
        return Vec2d(*lower), Vec2d(*upper)

    @property
    @gc_paused
    def overlaps(self) -> list[Collider]:
        """What is in a sensor now, asleep or not, oldest first. Filters apply as to its events."""
        return [other.handle for other in self._sim.touches.overlaps(self._live())]

    def outlines(self) -> list[Floats]:
        """Its edges as (N, 2) loops in world metres, with the solid on their left and no seams.

        Curves become short edges. A line of no width is a loop that goes there and back.
        """
        collider = self._live()
        origin, turn = reading.frame_of(collider)
        return [check.xy(origin + turn * np.array(loop)) for loop in collider.shape._loops]

    @property
    @gc_paused
    def __geo_interface__(self) -> dict[str, Any]:
        """Its outline in the world as GeoJSON, so that `shapely.geometry.shape(collider)` works."""
        collider = self._live()
        return collider.shape._geometry(*reading.frame_of(collider))

    def tile_at(self, point: VecLike) -> tuple[int, int] | None:
        """The (row, column) of the `Tiles` cell at a world point, solid or not. Outside: None."""
        tiles, (origin, turn) = self._tiles("tile_at"), reading.frame_of(self._record)
        local, cell = (check.vector("point", point) - origin) / turn, tiles._cell
        column, rise = math.floor(local.real / cell.real), math.floor(local.imag / cell.imag)
        inside = 0 <= column < len(tiles.grid[0]) and 0 <= rise < len(tiles.grid)
        return (len(tiles.grid) - 1 - rise, column) if inside else None

    @uninterrupted
    def set_tile(self, row: int, column: int, solid: bool) -> None:
        """Fill or clear one cell of `Tiles`, and wake only what is near it.

        `shape` becomes new `Tiles`, so other colliders that share the old ones are unchanged.
        """
        tiles = self._tiles("set_tile")
        row = check.integer("row", row, 0, len(tiles.grid) - 1)
        column = check.integer("column", column, 0, len(tiles.grid[0]) - 1)
        cell = np.array([row]), np.array([column])
        if tools.set_tiles(self._sim, self._record, tiles, *cell, check.flag("solid", solid)):
            self._reweigh()

    @uninterrupted
    def set_tiles(self, rows: ArrayLike, columns: ArrayLike, solid: ArrayLike) -> None:
        """`set_tile` for many cells at once. Each argument is one value, or one for each cell.

        They broadcast as NumPy's indices do, so `set_tiles(*np.nonzero(mask), False)` digs a mask.
        """
        tiles = self._tiles("set_tiles")
        edits = tools.check_edits(tiles, rows, columns, solid)
        if tools.set_tiles(self._sim, self._record, tiles, *edits):
            self._reweigh()

    def _tiles(self, method: str) -> Tiles:
        if not isinstance(shape := self._live().shape, Tiles):
            raise TypeError(f"{method} needs a collider whose shape is Tiles, got {self!r}")
        return shape

    def _describe(self) -> str:
        owner = "no body" if self.body is None else f"body {self.body.id}"
        return f"{'sensor ' * self.sensor}{check.show(self.shape)} on {owner}"

    def _remove(self) -> None:
        self._sim.colliders.remove(self._record)
        self._reweigh()


@cache
def _keyword_checks() -> dict[str, check.Check]:
    return checks_of(Collider) | {"mass": check.mass}


def check_collider(sim: Sim, shape: Shape, options: Mapping[str, Any]) -> dict[str, Any]:
    sim.contents.check_room_for_pieces(len(check_shape("shape", shape)._parts))
    check_not_both(options)
    checked = check.options(options, _keyword_checks(), "Motion belongs to the body: see add_body")
    if checked.get("fluid"):
        _check_fits_fluid("sensor", False, not checked.setdefault("sensor", True))
        _check_fits_fluid("mass", checked.get("mass"), checked.get("mass"))
    if "mass" in checked:
        checked["density"] = density_for(checked.pop("mass"), shape.area)
    return checked


def add_collider(
    sim: Sim, body: BodyRecord | None, shape: Shape, checked: dict[str, Any]
) -> Collider:
    record = sim.colliders.add(body, shape, defaults_of(Collider) | checked)
    sim.bodies.reweigh_owner(record)
    collider: Collider = record.handle
    return collider
