"""Draw a world into a Pyglet window."""

from collections.abc import Iterator, Mapping
from functools import reduce
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks as check
from .._base.checks import Floats, Vectors, vec2d, xy
from .._base.interrupts import gc_paused_calls
from .._base.limits import MAX_COORDINATE
from .._geometry.convex import around, union
from .._geometry.pairs import shortest
from .._handle import sim_of
from .._queries import reading
from ..body import RigidBody
from ..body_type import BodyType
from ..collider import Collider
from ..joint_specs import Friction, Pulley
from ..world import World
from . import _gl, _mesh, _paint
from ._opening import current_window, density
from .camera import Camera
from .overlay import INK, Color, Overlay, rgba

COLORS: Mapping[BodyType, Color] = MappingProxyType(
    {
        BodyType.DYNAMIC: (240, 168, 32),
        BodyType.FIXED: (104, 112, 130),
        BodyType.KINEMATIC_POSITION: (86, 170, 255),
        BodyType.KINEMATIC_VELOCITY: (170, 245, 215),
    }
)
"""The colour of each body type. They differ in lightness or in blueness, so all can tell them."""

_ASLEEP, _SENSOR = 0.55, 0.25  # brightness and opacity
_MARK, _FLUID = (255, 110, 90), (70, 150, 255)


@gc_paused_calls
class Renderer:
    """Draws a world into the current Pyglet window: call `draw` in your `on_draw`.

    It draws in the window's pixels, like sprites, and keeps `camera.size` equal to the window's.
    Without a camera it makes one that frames the world. `colors` maps bodies or colliders to
    colours of their own, and the `show_` attributes add debugging marks.
    It may draw into any number of windows, and leaves OpenGL's state as it found it.
    """

    def __init__(self, world: World, camera: Camera | None = None) -> None:
        self._world = check.instance("world", world, World, "a World")
        self._framed = camera is not None
        self.camera = check.instance("camera", camera or Camera(), Camera, "a Camera or None")
        self.colors: dict[RigidBody | Collider, Color] = {}
        self.show_contacts = self.show_velocities = self.show_centers = self.show_targets = False
        self.show_joints = True
        self._built: object = None

    def __repr__(self) -> str:
        return f"<Renderer of {self._world!r}>"

    @property
    def world(self) -> World:
        """The world that it draws."""
        return self._world

    def fit(self, margin: float = 40) -> None:
        """Point the camera at everything in the world, with `margin` pixels around it."""
        world, self._framed = self._world, True
        if world.bounds is not None:
            self.camera.fit(world.bounds.lower, world.bounds.upper, margin)
            return
        colliders = sim_of(world).contents.colliders.all()
        boxes = [piece.placed().box for collider in colliders for piece in collider.pieces]
        boxes += [around(complex(*body.translation), world.length_unit) for body in world.bodies]
        box = reduce(union, boxes or [around(0j, 5 * world.length_unit)])
        corners = np.clip(box, -MAX_COORDINATE, MAX_COORDINATE)
        self.camera.fit(corners[:2], corners[2:], margin)

    def draw(self, interpolate: bool = False) -> None:
        """Draw the world. With `World.advance`, pass `interpolate=True` for smooth motion."""
        window = current_window()
        self.camera.size = max(window.width, 1), max(window.height, 1)
        with _gl.blending():
            self._draw_on(_paint.painter_of(window), interpolate, density(window))

    def _draw_on(self, canvas: _paint.Canvas, interpolate: bool, scale: float) -> None:
        if not self._framed:
            self.fit()
        back = (1 - self._world.alpha) * interpolate
        self._draw_colliders(canvas, back, scale)
        marks = Overlay(self.camera, scale)
        self._mark(marks, back, scale)
        marks._paint_shapes(canvas)

    def _refresh(self) -> None:
        contents = sim_of(self._world).contents
        if self._built == (state := (contents.revision, self._world.bodies, self.colors)):
            return
        self._mesh = _mesh.build(contents.colliders.all())
        self._is_moving = np.array([not each.is_fixed for each in self._mesh.colliders], bool)
        self._built = (*state[:2], dict(self.colors))
        bare = [body.row for body in contents.bodies.all() if body.enabled and not body.colliders]
        self._bare = np.array(bare, np.intp)
        choices = [self._color_of(collider.handle) for collider in self._mesh.colliders]
        palette = {color: rgba(color) for color in set(choices)}
        self._colors = np.array([palette[color] for color in choices]).reshape(-1, 4)
        self._colors[[collider.sensor for collider in self._mesh.colliders], 3] *= _SENSOR

    def _color_of(self, collider: Collider) -> tuple[int, ...]:
        body = collider.body
        own = self.colors.get(collider) or (body and self.colors.get(body))
        usual = _FLUID if collider.fluid else COLORS[body.body_type if body else BodyType.FIXED]
        return tuple(own or usual)

    def _draw_colliders(self, painter: _paint.Canvas, back: float, scale: float) -> None:
        self._refresh()
        mesh, rim = self._mesh, 1.5 * scale
        origins, turns = reading.frames(mesh.rows, back)
        colors: Floats = self._colors
        if sim_of(self._world).sleep.any_asleep:
            colors = colors.copy()
            colors[reading.is_asleep(mesh.rows), :3] *= _ASLEEP
        self._paint_mesh(painter, origins, turns, colors, slice(None), slice(None), rim)
        for lap, shown in self._repeats(origins):
            parts = shown[mesh.corner_owners], shown[mesh.box_owners]
            self._paint_mesh(painter, origins + lap, turns, colors, *parts, rim)

    def _paint_mesh(
        self,
        painter: _paint.Canvas,
        origins: Vectors,
        turns: Vectors,
        colors: Floats,
        some_corners: Any,
        some_boxes: Any,
        rim: float,
    ) -> None:
        mesh, camera = self._mesh, self.camera
        if len(owners := mesh.corner_owners[some_corners]):
            corners = camera._project(origins[owners] + turns[owners] * mesh.corners[some_corners])
            painter.triangles(corners, colors[owners] * (*[_paint.FILL] * 3, 1))
        owners, boxes = mesh.box_owners[some_boxes], mesh.boxes[some_boxes]
        centers = camera._project(origins[owners] + turns[owners] * boxes["center"])
        halves, radii = boxes["half"] * camera.zoom, boxes["radius"] * camera.zoom
        radii = np.maximum(radii, rim / 2 - np.minimum(halves.real, halves.imag))  # stay visible
        axes = camera._mirrored(turns[owners] * boxes["axis"])
        rows = _paint.boxes(centers, axes, halves, radii, boxes["style"], colors[owners])
        painter.boxes(rows, rim)

    def _repeats(self, origins: Vectors) -> Iterator[tuple[complex, NDArray[np.bool_]]]:
        """Each lap of a world that wraps, with the colliders that reach in from there."""
        sim, mesh = sim_of(self._world), self._mesh
        if sim.space.period is None or not mesh.colliders:
            return
        boxes = reading.boxes_around(mesh.rows, origins)
        for lap in sim.torus.next_laps():
            shown = sim.torus.come_within(boxes.T, lap, -sim.space.slop) & self._is_moving
            walls = {piece.collider for piece in sim.torus.walls_within(lap, -sim.space.slop)}
            if walls:
                shown |= [collider in walls for collider in mesh.colliders]
            if shown.any():
                yield lap, shown

    def _mark(self, marks: Overlay, back: float, scale: float) -> None:
        world, point = self._world, scale / self.camera.zoom  # a screen point, in metres
        contents = sim_of(world).contents
        if len(self._bare):
            marks.circles(xy(reading.frames(self._bare, back)[0]), 2 * point, (*INK, 150))
        if shots := world.projectiles:
            tips = np.array([shot.translation for shot in shots])
            tails = tips - np.array([shot.linvel for shot in shots]) * world.dt / 3
            marks.lines(tails, tips, INK, 2)
        if (bounds := world.bounds) is not None:
            (left, bottom), (right, top) = bounds.lower, bounds.upper
            edge = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
            marks.path(edge, (*COLORS[BodyType.FIXED], 90 if bounds.wrap else 255), 2)
        if self.show_joints:
            self._mark_joints(marks, back, point)
        if self.show_contacts:
            for contact in (c for body in world.active_bodies for c in body.contacts):
                marks.lines(contact.point, contact.point + contact.normal * 14 * point, _MARK)
                marks.circles(contact.point, 3 * point, _MARK)
        if self.show_velocities or self.show_centers:
            moving = (body for body in contents.bodies.all() if body.body_type != "fixed")
            rows = np.array([body.row for body in moving], np.intp)
            origins, turns = reading.frames(rows, back)
            centers = origins + turns * reading.local_centers(rows)
            if self.show_velocities:  # where each will be in a quarter of a second
                marks.lines(xy(centers), xy(centers + reading.linvels(rows) / 4), INK)
            if self.show_centers:
                marks.circles(xy(centers), 4 * point, INK)
                marks.circles(xy(centers), 2 * point, (0, 0, 0))
        for body in world.bodies if self.show_targets else ():
            if body.body_type is BodyType.KINEMATIC_POSITION:
                target = complex(*body.next_translation)
                for arm in (9 * point, 9j * point):
                    marks.lines(vec2d(target - arm), vec2d(target + arm), _MARK, 2)

    def _mark_joints(self, marks: Overlay, back: float, point: float) -> None:
        sim = sim_of(self._world)
        joints = [each for each in sim.contents.joints.all() if not isinstance(each.spec, Friction)]
        if not joints:
            return
        rows = np.array([(joint.body1.row, joint.body2.row) for joint in joints]).ravel()
        anchors = np.array([(joint.spec.anchor1, joint.spec.anchor2) for joint in joints])
        origins, turns = reading.frames(rows, back)
        lines = (origins + turns * anchors.view(complex).ravel()).reshape(-1, 2)
        ropes = []  # a pulley's has two more stretches
        for line, joint in zip(lines, joints, strict=True):
            if isinstance(joint.spec, Pulley):
                first, second = complex(*joint.spec.ground1), complex(*joint.spec.ground2)
                ropes += [(first, second), (second, line[1])]
                line[1] = first
        starts, ends = np.concatenate([lines, np.array(ropes, complex).reshape(-1, 2)]).T.copy()
        laps = shortest(ends - starts, sim.space.period) - (ends - starts)
        marks.lines(xy(starts), xy(ends + laps), (*INK, 190))
        if (crosses := laps != 0).any():  # the same line, from its other end
            marks.lines(xy(starts - laps)[crosses], xy(ends)[crosses], (*INK, 190))
        marks.circles(xy(np.column_stack([starts, ends]).ravel()), 2 * point, INK)
