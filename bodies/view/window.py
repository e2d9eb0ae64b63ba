"""A ready window and loop."""

import math
import os
import time
from collections.abc import Callable, Sequence
from typing import Any

import pyglet
from pymunk import Vec2d

from .._base import checks as check
from .._base.interrupts import gc_paused
from ..world import BeforeStep, World
from . import _controls, _gl, _paint
from ._drag import Grip
from ._loop import Loop
from ._opening import density, open_window
from .camera import Camera
from .overlay import Overlay
from .renderer import Renderer
from .scene import Scene

_SLOW = 0.2
_CLICK = 4  # pixels that the pointer may move during a click


class _PlainScene(Scene):
    """A user's own world. Their code holds its bodies, so a restart puts those back."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.driver: BeforeStep | None = None
        self._start = [(b, b.translation, b.rotation, b.linvel, b.angvel) for b in world.bodies]

    def restart(self) -> Scene:
        for body, translation, rotation, linvel, angvel in self._start:
            if not body.removed:
                body.translation, body.rotation = translation, rotation
                if body.body_type in ("dynamic", "kinematic_velocity"):
                    body.linvel, body.angvel = linvel, angvel
        return self

    def before_step(self, world: World) -> None:
        if self.driver is not None:
            self.driver(world)


class View:
    """A window that plays a world: `View(world).run()`. Press H in it for the keys.

    Instead of a world it takes a list of `Scene` classes, and shows the one at `start` first.
    With `visible=False` it draws off screen, for `screenshot`, and needs no display. Then `size` is
    in pixels, and else in points. `y_down` suits a world whose y runs down.
    """

    def __init__(
        self,
        world: World | Sequence[Callable[[], Scene]],
        *,
        start: int = 0,
        size: tuple[int, int] = (1280, 720),
        visible: bool = True,
        y_down: bool = False,
    ) -> None:
        self._makers: Sequence[Callable[[], Scene]]
        self.scene: Scene
        self._grip: Grip | None = None
        if isinstance(world, World):
            self._plain = _PlainScene(world)
            self._makers, self.scene = [self._plain.restart], self._plain
        elif isinstance(world, Sequence) and world and all(map(callable, world)):
            self._makers = world
            self.scene = world[check.integer("start", start, 0, len(world) - 1)]()
        else:
            raise TypeError(f"world must be a World or a list of scenes, got {check.show(world)}")
        width, height = (check.integer("size", side, 1, 16_384) for side in size)
        self.camera = Camera(size=(width, height), y_down=y_down)
        self._hidden_size = None if check.flag("visible", visible) else (width, height)
        self.window = open_window((width, height), visible)
        """The Pyglet window, for handlers of your own."""
        self.renderer = Renderer(self.scene.world, self.camera)
        self.paused = self.slow_motion = self.show_help = False
        self._number, self._loop = start, Loop()
        self._pointer = self._pressed = Vec2d(0, 0)
        self._steps_left = math.inf
        self._status, self._status_time = "", -math.inf
        self._show(self.scene)
        handlers = {name[1:]: getattr(self, name) for name in vars(View) if name.startswith("_on_")}
        handlers["on_draw"] = self.draw
        self.window.push_handlers(**{name: self._loop.guard(f) for name, f in handlers.items()})

    def __repr__(self) -> str:
        return f"<View of {self.scene!r}>"

    def run(self, before_step: BeforeStep | None = None, *, steps: int | None = None) -> None:
        """Play until the window is closed. `before_step(world)` runs before each step.

        Given `steps`, it returns after that many, and leaves the window open.
        """
        self._steps_left = math.inf if steps is None else check.integer("steps", steps, 0, 2**62)
        if check.callback("before_step", before_step) is not None:
            check.instance("scene", self.scene, _PlainScene, "a plain world to take before_step")
            self._plain.driver = before_step
        try:
            self._loop.run(self.update)
        finally:
            self._steps_left = math.inf
            self._let_go()

    def close(self) -> None:
        """Close the window, which ends `run`."""
        self._let_go()
        if self.window.context is not None:
            self.window.close()

    def update(self, frame_time: float) -> None:
        """Play one frame of this many seconds. `run` calls it."""
        if not self.paused:
            if self._grip is not None:
                self._grip.pull(self.camera.screen_to_world(self._pointer), frame_time)
            world, seconds = self.scene.world, frame_time * (_SLOW if self.slow_motion else 1)
            self._steps_left -= self.scene.advance(min(seconds, self._steps_left * world.dt))
        if self._steps_left <= 0:
            pyglet.app.exit()
        self._follow(1 - math.exp(-5 * frame_time))

    def draw(self) -> None:
        """Draw one frame. `run` calls it."""
        self.window.switch_to()
        _gl.clear(_controls.BACKGROUND)
        with _gl.blending():
            self._draw_on(_paint.painter_of(self.window))

    def _measure(self) -> tuple[tuple[int, int], float]:
        """The size of the picture in the window's units, and how many of those make a point."""
        if self._hidden_size and not self.window.visible:
            return self._hidden_size, 1.0
        return (max(self.window.width, 1), max(self.window.height, 1)), density(self.window)

    @gc_paused
    def _draw_on(self, painter: _paint.Painter) -> None:
        scene, (self.camera.size, scale) = self.scene, self._measure()
        self.renderer.colors = scene.colors
        self.renderer._draw_on(painter, scene.interpolate and not self.paused, scale)
        # A scene's labels are laid out for its frame, so they grow and shrink with the picture.
        overlay = Overlay(self.camera, self.camera.zoom / self._design_zoom)
        scene.draw(overlay)
        overlay._paint(painter)

        size = self.camera.size / scale
        for layer in range(1 + self.show_help):
            hud = Overlay(Camera(size / 2, scale, self.camera.size), scale)
            if layer:
                _controls.help_panel(hud, *size)
            else:
                _controls.bars(hud, *size, scene, self._status_line())
            hud._paint(painter)

    def screenshot(self, path: str | os.PathLike[str]) -> None:
        """Draw a frame and save it as a PNG file."""
        if self.window.context is None:
            raise RuntimeError("the window is closed; take the screenshot before closing it")
        self._status_time = -math.inf
        self._follow(1)
        self.window.switch_to()
        size = self._measure()[0]
        pixels = self.window.get_framebuffer_size() if self.window.visible else size
        rows = _gl.picture(self.window, pixels, size, self.draw)
        height, width, _ = rows.shape
        image = pyglet.image.ImageData(width, height, "RGB", rows.tobytes(), -3 * width)
        with open(path, "wb") as file:
            image.save("screenshot.png", file)

    def _status_line(self) -> str:
        world, now = self.scene.world, time.monotonic()
        if now - self._status_time > 0.25:  # any quicker, and it could not be read
            self._status_time = now
            self._status = (
                f"step {self.scene.step_time * 1e3:.2f} ms    {len(world.bodies):,} bodies    "
                f"{len(world.active_bodies):,} awake    {world.time:.1f} s    "
                f"{world.stats.contacts:,} contacts    "
                f"solves: {world.stats.solves} ({world.stats.reason})"
            )
        return self._status + "    PAUSED" * self.paused + "    SLOW" * self.slow_motion

    # Scenes and the camera

    def _show(self, scene: Scene) -> None:
        self.scene = scene
        self.renderer._world, self.renderer._built = scene.world, None
        self.window.set_caption(scene.title)
        self._frame()

    def _switch(self, by: int) -> None:
        self._let_go()
        self._number = (self._number + by) % len(self._makers)
        self._show(self._makers[self._number]())

    def _frame(self) -> None:
        camera, ((width, height), scale) = self.camera, self._measure()
        top, bottom = _controls.TOP * scale, _controls.BOTTOM * scale
        camera.size = width, max(height - top - bottom, 1)
        if self.scene.frame is None:
            self.renderer.fit(20 * scale)
            self._design_zoom = camera.zoom / scale
        else:
            camera.fit(*self.scene.frame)
            design = Camera(size=(1280, 720 - _controls.TOP - _controls.BOTTOM))
            design.fit(*self.scene.frame)
            self._design_zoom = design.zoom
        camera.size = width, height
        camera.pan((0, (bottom - top) / 2))
        self._follow(1)
        self._steered = False

    def _follow(self, share: float) -> None:
        if (body := self.scene.follow) is not None and not body.removed:
            x, y, _ = self.scene.world.group([body]).poses(interpolate=not self.paused)[0]
            self.camera.center = self.camera.center.interpolate_to((x, y), share)

    # Input

    def _on_resize(self, *_: int) -> None:
        if not self._steered:
            self._frame()

    def _on_key_press(self, symbol: int, _modifiers: int) -> None:
        key = _key_name(symbol)
        self.scene.held.add(key)
        if switch := {"p": "paused", "m": "slow_motion", "h": "show_help"}.get(key):
            setattr(self, switch, not getattr(self, switch))
        elif key in _controls.TOGGLES:
            name = _controls.TOGGLES[key][0]
            setattr(self.renderer, name, not getattr(self.renderer, name))
        elif (by := {"r": 0, "bracketleft": -1, "bracketright": 1}.get(key)) is not None:
            self._switch(by)
        elif key == "o":
            self.paused = True
            self.scene.advance(self.scene.world.dt)
        elif key == "f":
            self._frame()
        else:
            self.scene.on_key(key)

    def _on_key_release(self, symbol: int, _modifiers: int) -> None:
        self.scene.held.discard(_key_name(symbol))

    def _on_deactivate(self) -> None:
        self.scene.held.clear()

    def _on_mouse_press(self, x: int, y: int, button: int, _modifiers: int) -> None:
        self._pointer = self._pressed = Vec2d(x, y)
        point, world = self.camera.screen_to_world(self._pointer), self.scene.world
        hit = world.project_point(point, _CLICK / self.camera.zoom, predicate=_is_dynamic)
        self._let_go()
        if hit and hit.body and button == pyglet.window.mouse.LEFT:
            self._grip = Grip(world, hit.body, point)

    def _on_mouse_drag(self, x: int, y: int, *_: int) -> None:
        before, self._pointer = self._pointer, Vec2d(x, y)
        if self._grip is None:
            self.camera.pan(self._pointer - before)
            self._steered = True

    def _on_mouse_release(self, x: int, y: int, button: int, _modifiers: int) -> None:
        self._let_go()
        if button == pyglet.window.mouse.LEFT and self._pressed.get_distance((x, y)) <= _CLICK:
            self.scene.on_click(self.camera.screen_to_world((x, y)))

    def _on_mouse_scroll(self, x: int, y: int, _across: float, notches: float) -> None:
        self.camera.zoom_at((x, y), 1.15 ** min(max(notches, -10), 10))
        self._steered = True

    def _let_go(self) -> None:
        if self._grip is not None:
            self._grip.release()
            self._grip = None


def _is_dynamic(collider: Any) -> bool:
    return collider.body is not None and collider.body.body_type == "dynamic"


def _key_name(symbol: int) -> str:
    return pyglet.window.key.symbol_string(symbol).lstrip("_").lower()
