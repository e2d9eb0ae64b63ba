"""One way to build boxes, balls and hinges in each engine, at its default settings."""

import math
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import bodies as bd

from .scenes import DT

Pair = tuple[float, float]
GRAVITY = (0, -9.81)


def _xy(point: complex) -> Pair:
    return point.real, point.imag


class Rig:
    """Places and anchors are complex numbers."""

    def box(self, place: complex, hx: float, hy: float, **options: Any) -> Any:
        return self._place(place, (hx, hy), **options)

    def ball(self, place: complex, radius: float, **options: Any) -> Any:
        return self._place(place, (radius,), **options)

    def _place(
        self,
        place: complex,
        size: tuple[float, ...],
        fixed: bool = False,
        speed: float = 0,
        density: float = 1,
        friction: float = 0.5,
    ) -> Any:
        body = self.add_body((place.real, place.imag), fixed, (speed, 0))
        self.add_shape(body, size, density, friction)
        return body

    def add_body(self, place: Pair, fixed: bool, velocity: Pair) -> Any:
        raise NotImplementedError

    def add_shape(self, body: Any, size: Any, density: float, friction: float) -> None:
        raise NotImplementedError

    def hinge(
        self,
        a: Any,
        b: Any,
        x1: complex,
        x2: complex,
        limits: Pair | None = None,
        motor: Pair = (0, 0),
    ) -> None:
        raise NotImplementedError

    def rod(self, a: Any, b: Any, length: float) -> None:
        """Between their centres."""
        raise NotImplementedError

    def wheel(self, car: Any, wheel: Any, anchor: complex, mass: float, motor: Pair) -> None:
        """On a spring of 4 Hz for this mass."""
        raise NotImplementedError

    def sweep(self, body: Any) -> None:
        """Sweep it against dynamic bodies too."""
        raise NotImplementedError

    def fan(self, place: complex, outline: list[complex]) -> None:
        """A body whose outline has a dent at every second corner, from the first."""
        raise NotImplementedError

    def step(self) -> None:
        raise NotImplementedError

    def pose(self, body: Any) -> tuple[complex, float]:
        return complex(*body.position), body.angle

    def is_asleep(self, body: Any) -> bool:
        return not body.awake


class Bodies(Rig):
    """It builds a scene `size` times as large, in `unit`s for each metre, and reads it back so."""

    def __init__(self, unit: float = 1, size: float = 1, **options: Any) -> None:
        self.world = bd.World(bd.Vec2d(*GRAVITY) * unit, DT, length_unit=unit, **options)
        self.scale = unit * size

    def add_body(self, place: Pair, fixed: bool, velocity: Pair) -> Any:
        translation, linvel = (bd.Vec2d(*pair) * self.scale for pair in (place, velocity))
        return self.world.add_body(
            "fixed" if fixed else "dynamic", translation=translation, linvel=linvel
        )

    def add_shape(self, body: Any, size: Any, density: float, friction: float) -> None:
        size = [length * self.scale for length in size]
        shape = bd.Cuboid(*size) if len(size) == 2 else bd.Ball(*size)
        body.add_collider(shape, density=density, friction=friction)

    def hinge(
        self,
        a: Any,
        b: Any,
        x1: complex,
        x2: complex,
        limits: Pair | None = None,
        motor: Pair = (0, 0),
    ) -> None:
        spec = bd.Revolute(_xy(x1 * self.scale), _xy(x2 * self.scale), limits)
        self.world.add_joint(spec, a, b).set_motor(motor[0], motor[1] * self.scale**4)

    def rod(self, a: Any, b: Any, length: float) -> None:
        self.world.add_joint(bd.Rod(length * self.scale), a, b)

    def wheel(self, car: Any, wheel: Any, anchor: complex, mass: float, motor: Pair) -> None:
        rate = 4 * math.tau
        spec = bd.Wheel(mass * rate**2, 1.4 * mass * rate, _xy(anchor))
        self.world.add_joint(spec, car, wheel).set_motor(*motor)

    def sweep(self, body: Any) -> None:
        body.ccd_enabled = True

    def fan(self, place: complex, outline: list[complex]) -> None:
        self.add_body(_xy(place), False, (0, 0)).add_collider(bd.Polygon(map(_xy, outline)))

    def step(self) -> None:
        self.world.step()

    def pose(self, body: Any) -> tuple[complex, float]:
        return complex(*body.translation) / self.scale, body.rotation

    def is_asleep(self, body: Any) -> bool:
        return bool(body.is_sleeping)


class Box2D3(Rig):
    def __init__(self) -> None:
        import pyb2d3

        self.b2 = pyb2d3
        self.world = pyb2d3.World(gravity=GRAVITY)

    def add_body(self, place: Pair, fixed: bool, velocity: Pair) -> Any:
        make = self.world.create_static_body if fixed else self.world.create_dynamic_body
        return make(position=place, linear_velocity=velocity)

    def add_shape(self, body: Any, size: Any, density: float, friction: float) -> None:
        b2 = self.b2
        material = b2.shape_def(density=density, material=b2.surface_material(friction=friction))
        body.create_shape(material, b2.box(*size) if len(size) == 2 else b2.circle(radius=size[0]))

    def hinge(
        self,
        a: Any,
        b: Any,
        x1: complex,
        x2: complex,
        limits: Pair | None = None,
        motor: Pair = (0, 0),
    ) -> None:
        options: dict[str, Any] = {"local_anchor_a": _xy(x1), "local_anchor_b": _xy(x2)}
        if limits:
            options |= {"enable_limit": True, "lower_angle": limits[0], "upper_angle": limits[1]}
        joint = self.world.create_revolute_joint(a, b, **options)
        joint.motor_enabled = bool(motor[1])
        joint.motor_speed, joint.max_motor_torque = motor

    def rod(self, a: Any, b: Any, length: float) -> None:
        self.world.create_distance_joint(a, b, length=length)

    def step(self) -> None:
        self.world.step(DT, 4)


class PyBox2D(Rig):
    def __init__(self) -> None:
        import Box2D

        self.world = Box2D.b2World(gravity=GRAVITY)

    def add_body(self, place: Pair, fixed: bool, velocity: Pair) -> Any:
        make = self.world.CreateStaticBody if fixed else self.world.CreateDynamicBody
        return make(position=place, linearVelocity=velocity)

    def add_shape(self, body: Any, size: Any, density: float, friction: float) -> None:
        if len(size) == 2:
            body.CreatePolygonFixture(box=size, density=density, friction=friction)
        else:
            body.CreateCircleFixture(radius=size[0], density=density, friction=friction)

    def hinge(
        self,
        a: Any,
        b: Any,
        x1: complex,
        x2: complex,
        limits: Pair | None = None,
        motor: Pair = (0, 0),
    ) -> None:
        anchors = {"localAnchorA": _xy(x1), "localAnchorB": _xy(x2)}
        joint = self.world.CreateRevoluteJoint(bodyA=a, bodyB=b, **anchors)
        if limits:
            joint.limitEnabled, joint.limits = True, limits
        joint.motorEnabled = bool(motor[1])
        joint.motorSpeed, joint.maxMotorTorque = motor

    def rod(self, a: Any, b: Any, length: float) -> None:
        self.world.CreateDistanceJoint(bodyA=a, bodyB=b, length=length)

    def wheel(self, car: Any, wheel: Any, anchor: complex, mass: float, motor: Pair) -> None:
        joint = self.world.CreateWheelJoint(
            bodyA=car, bodyB=wheel, anchor=wheel.position, axis=(0, 1), frequencyHz=4
        )
        joint.motorEnabled, (joint.motorSpeed, joint.maxMotorTorque) = True, motor

    def sweep(self, body: Any) -> None:
        body.bullet = True

    def fan(self, place: complex, outline: list[complex]) -> None:
        """It has no concave shapes, so each tooth is a convex one."""
        body = self.add_body(_xy(place), False, (0, 0))
        for tip in range(1, len(outline), 2):
            tooth = [0j, *(outline * 2)[tip - 1 : tip + 2]]
            body.CreatePolygonFixture(vertices=list(map(_xy, tooth)), density=1, friction=0.5)

    def step(self) -> None:
        self.world.Step(DT, 8, 3)


RIGS: dict[str, Callable[[], Rig]] = {
    "bodies": Bodies,
    "`max_substeps=1`": lambda: Bodies(max_substeps=1),
}
if find_spec("pyb2d3"):
    RIGS["Box2D 3"] = Box2D3
if find_spec("Box2D"):
    RIGS["pybox2d"] = PyBox2D
