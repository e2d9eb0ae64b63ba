"""Each engine's way to build a scene and play a frame: drive, step, read every pose."""

from importlib.util import find_spec
from typing import Any

import numpy as np
import pymunk

import bodies as bd

from .scenes import DT, FRICTION, LIFT, Array, Scene, rise


class Engine:
    name = ""
    module = "pymunk"
    has_ccd = True

    def __init__(self, scene: Scene) -> None:
        self.scene, self.time = scene, 0.0
        self.decks: list[list[float]] = [] if scene.lifts is None else scene.lifts.tolist()
        self.build(scene)

    def build(self, scene: Scene) -> None:
        raise NotImplementedError

    def play(self, height: float) -> Any:
        """Take the lifts to `height`, step, and return the poses."""
        raise NotImplementedError

    def frame(self) -> None:
        self.time += DT
        self.poses = self.play(rise(self.time))

    def places(self) -> Array:
        return np.array([pose[0] for pose in self.poses])


class Bodies(Engine):
    name = "bodies"

    def build(self, scene: Scene) -> None:
        self.world = world = bd.World((0, scene.gravity), DT, allow_sleep=scene.sleep)
        for x, y, hx, hy in scene.walls:
            world.add_collider(bd.Cuboid(hx, hy), translation=(x, y), restitution=scene.restitution)
        places, velocities, dampings, can_sleep = zip(*scene.each(), strict=True)
        self.group = world.add_bodies(
            "dynamic",
            translations=places,
            linvel=velocities,
            linear_damping=dampings,
            can_sleep=can_sleep,
            ccd_enabled=scene.ccd,
        )
        shape = bd.Ball(scene.size) if scene.balls else bd.Cuboid(scene.size, scene.size)
        self.group.add_collider(shape, restitution=scene.restitution)
        self.lifts = world.add_bodies(
            "kinematic_position", bd.Cuboid(*LIFT), translations=self.decks
        )
        self.everything = world.group([*self.group, *self.lifts])

    def play(self, height: float) -> Any:
        if self.scene.lifts is not None:
            self.lifts.set_next_kinematic_translations(self.scene.lifts + np.array([0, height]))
        self.world.step()
        return self.everything.poses()

    def places(self) -> Array:
        return self.group.translations


class Pymunk(Engine):
    """As its manual teaches it, but for the collision slop, whose default is meant for pixels."""

    name = "Pymunk"
    has_ccd = False

    def build(self, scene: Scene) -> None:
        self.space = space = pymunk.Space()
        space.gravity, space.collision_slop = (0, scene.gravity), 0.005
        if scene.sleep:
            space.sleep_time_threshold, space.idle_speed_threshold = 0.5, 0.05
        for x, y, hx, hy in scene.walls:
            self._add(pymunk.Body(body_type=pymunk.Body.STATIC), (x, y), (hx, hy))
        self.bodies, self.restless = [], []
        for place, velocity, damping, can_sleep in scene.each():
            body = self._add(pymunk.Body(), place, None if scene.balls else (scene.size,) * 2)
            body.velocity = velocity
            self.damp(body, damping)
            self.bodies.append(body)
            self.restless += [body] * (not can_sleep)
        kinematic = pymunk.Body.KINEMATIC
        self.lifts = [self._add(pymunk.Body(body_type=kinematic), at, LIFT) for at in self.decks]
        self.bodies += self.lifts

    def _add(self, body: pymunk.Body, place: Any, half: Any) -> pymunk.Body:
        body.position = place
        shape: pymunk.Shape
        if half is None:
            shape = pymunk.Circle(body, self.scene.size)
        else:
            shape = pymunk.Poly.create_box(body, (2 * half[0], 2 * half[1]))
        shape.density, shape.friction = 1, FRICTION**0.5
        shape.elasticity = self.scene.restitution**0.5
        self.space.add(body, shape)
        return body

    def damp(self, body: pymunk.Body, damping: float) -> None:
        def update(body: pymunk.Body, gravity: Any, _: float, dt: float) -> None:
            pymunk.Body.update_velocity(body, gravity, 1 / (1 + dt * damping), dt)

        if damping:
            body.velocity_func = update

    def step(self, height: float) -> None:
        for lift, (_, y) in zip(self.lifts, self.decks, strict=True):
            lift.velocity = (0, (y + height - lift.position.y) / DT)
        for body in self.restless:
            body.activate()
        self.space.step(DT)

    def play(self, height: float) -> Any:
        self.step(height)
        return [(body.position, body.angle) for body in self.bodies]

    def places(self) -> Array:
        return np.array([body.position for body in self.bodies[: len(self.scene.places)]])


class Floor(Pymunk):
    """The engine alone: its SIMD solver, no damping, nothing read. Lifts must still be driven."""

    name = "floor"

    def build(self, scene: Scene) -> None:
        super().build(scene)
        self.space.solver_mode = pymunk.SolverMode.AUTO

    def damp(self, body: pymunk.Body, damping: float) -> None:
        """Damping needs a Python callback, which is no part of the floor."""

    def play(self, height: float) -> None:
        self.step(height)


class PyBox2D(Engine):
    name = "pybox2d"
    module = "Box2D"

    def build(self, scene: Scene) -> None:
        import Box2D

        self.world = world = Box2D.b2World((0, scene.gravity), doSleep=scene.sleep)
        material = {"density": 1, "friction": FRICTION, "restitution": scene.restitution}
        for x, y, hx, hy in scene.walls:
            world.CreateStaticBody(position=(x, y)).CreatePolygonFixture(box=(hx, hy), **material)
        self.bodies = []
        for place, velocity, damping, can_sleep in scene.each():
            body = world.CreateDynamicBody(
                position=place,
                linearVelocity=velocity,
                linearDamping=damping,
                allowSleep=can_sleep,
                bullet=scene.ccd,
            )
            if scene.balls:
                body.CreateCircleFixture(radius=scene.size, **material)
            else:
                body.CreatePolygonFixture(box=(scene.size, scene.size), **material)
            self.bodies.append(body)
        self.lifts = [world.CreateKinematicBody(position=deck) for deck in self.decks]
        for lift in self.lifts:
            lift.CreatePolygonFixture(box=LIFT, **material)
        self.bodies += self.lifts

    def play(self, height: float) -> Any:
        for lift, (_, y) in zip(self.lifts, self.decks, strict=True):
            lift.linearVelocity = (0, (y + height - lift.position.y) / DT)
        self.world.Step(DT, 8, 3)
        return [(body.position, body.angle) for body in self.bodies]

    def places(self) -> Array:
        return np.array([tuple(pose[0]) for pose in self.poses[: len(self.scene.places)]])


class Box2D3(Engine):
    name = "Box2D 3"
    module = "pyb2d3"

    def build(self, scene: Scene) -> None:
        import pyb2d3 as b2

        self.world = world = b2.World(gravity=(0, scene.gravity))
        world.sleeping_enabled = scene.sleep
        surface = b2.surface_material(friction=FRICTION, restitution=scene.restitution)
        material = b2.shape_def(density=1, material=surface)
        for x, y, hx, hy in scene.walls:
            world.create_static_body(position=(x, y)).create_shape(material, b2.box(hx, hy))
        self.bodies, self.lifts = b2.Bodies(), b2.Bodies()
        shape = b2.circle(radius=scene.size) if scene.balls else b2.box(scene.size, scene.size)
        for place, velocity, damping, can_sleep in scene.each():
            body = world.create_dynamic_body(
                position=place,
                linear_velocity=velocity,
                linear_damping=damping,
                enable_sleep=can_sleep,
                is_bullet=scene.ccd,
            )
            body.create_shape(material, shape)
            self.bodies.append(body)
        for deck in self.decks:
            lift = world.create_kinematic_body(position=tuple(deck), enable_sleep=False)
            lift.create_shape(material, b2.box(*LIFT))
            self.lifts.append(lift)
            self.bodies.append(lift)
        # Left to allocate this itself, `get_transforms` corrupts the heap.
        self.transforms = np.empty((len(self.bodies), 4), np.float32)

    def play(self, height: float) -> Any:
        if self.scene.lifts is not None:
            ways = self.scene.lifts + np.array([0, height]) - self.lifts.get_positions()
            self.lifts.set_linear_velocities((ways / DT).astype(np.float32))
        self.world.step(DT, 4)
        return self.bodies.get_transforms(self.transforms)

    def places(self) -> Array:
        return np.array(self.bodies.get_positions()[: len(self.scene.places)], float)


ENGINES = [e for e in (Bodies, Pymunk, PyBox2D, Box2D3, Floor) if find_spec(e.module)]
