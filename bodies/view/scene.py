"""A scene: a world together with what drives it, labels it and answers the keys."""

import time

from pymunk import Vec2d

from .._base.checks import VecLike
from ..body import RigidBody
from ..collider import Collider
from ..events import Event
from ..world import World
from .overlay import Color, Overlay


class Scene:
    """Subclass it for `View` to show. It holds no window code, so it also runs without one.

    A subclass's constructor takes no arguments, so that `View` can restart it.
    """

    title = "bodies"
    caption = ""
    """One line under the title."""
    keys = ""
    """One line on the scene's own keys."""
    frame: tuple[VecLike, VecLike] | None = None
    """The lower and upper corner to show, in metres. Default: everything."""
    interpolate = True
    """Whether bodies are drawn between their last two poses."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.held: set[str] = set()
        """The keys that are down, by Pyglet's names in lower case: "a", "left", "space"."""
        self.colors: dict[RigidBody | Collider, Color] = {}
        """Colours of their own for bodies or colliders."""
        self.follow: RigidBody | None = None
        """A body for the camera to follow."""
        self.step_time = 0.0
        """The seconds that a step has lately taken, `before_step` included."""

    def __repr__(self) -> str:
        return f"<Scene {self.title!r}: {self.world!r}>"

    def advance(self, frame_time: float) -> int:
        """Play this many seconds, hand out the events, and return the count of steps."""
        start = time.perf_counter()
        count = self.world.advance(frame_time, self.before_step)
        if count:
            latest = (time.perf_counter() - start) / count
            self.step_time += (latest - self.step_time) * (0.15 if self.step_time else 1)
        for event in self.world.events:
            self.on_event(event)
        return count

    def before_step(self, world: World) -> None:
        """Runs before each step."""

    def on_event(self, event: Event) -> None:
        """Runs for each of the world's events, after the frame's steps."""

    def on_key(self, key: str) -> None:
        """Runs when a key goes down."""

    def on_click(self, point: Vec2d) -> None:
        """Runs on a click that drags nothing, with its place in metres."""

    def draw(self, overlay: Overlay) -> None:
        """Add labels and marks to a frame."""
