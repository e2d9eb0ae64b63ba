"""One world's simulation: its parts, its features and its settings."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from .._base.clock import Clock, Plan
from .._joints.links import Links
from .._joints.solve import JointSolver
from .._joints.store import Joints
from .._munk.broadphase import Broadphase
from .._munk.space import Space
from .._queries.rays import Rays
from .._queries.search import Search
from .._queries.touches import TouchQuery
from .._sweep.pressed import PressedBodies
from .._sweep.sweep import Sweep
from .bodies import Bodies
from .colliders import Colliders
from .contacts import Contacts
from .edits import Edits
from .effort import Effort
from .feature import Feature, Hooks, Resolve
from .integrate import Forces, Motion
from .iterations import Iterations
from .landings import Landings
from .nearby import Nearby
from .predict import Prediction
from .records import Contents, Piece, Record
from .settings import Settings
from .sleep import Sleep
from .torus import Torus

F = TypeVar("F", bound=Feature)
Order: TypeAlias = Mapping[str, Sequence[type[Feature]]]


class Sim:
    """It builds the parts. `order` ranks the features in each hook, and others follow by name."""

    def __init__(
        self, world: object, make_handle: Callable[["Sim", Record], Any], order: Order
    ) -> None:
        self.world = world  # only for the public classes to find it again
        self.renderer: Any = None  # only for the view to find it again
        self.clock, self.plan, self.settings = Clock(), Plan(), Settings()
        self.events: list[Any] = []
        self.hooks = Hooks()
        self.contents = Contents(lambda record: make_handle(self, record))
        self.space = Space[Piece](1.0)
        self.links = Links(self.space)
        self.index = Broadphase(self.space, self.contents.pieces_of)
        self.search, self.rays, self.touches = Search(self), Rays(self), TouchQuery(self)
        self.bodies, self.colliders, self.joints = Bodies(self), Colliders(self), Joints(self)
        self.edits, self.sleep = Edits(self), Sleep(self)
        self.torus = Torus(self.space, self.contents, self.edits, self.settings)
        self.forces, self.motion, self.contacts = Forces(self), Motion(self), Contacts(self)
        self.effort, self.iterations = Effort(self), Iterations(self)
        self.landings, self.nearby = Landings(self), Nearby(self.space, self.index, self.contents)
        self.prediction = Prediction(self.space, self.forces, self.edits.pushed)
        cold_starts = self.edits.cold_starts
        self.pressed = PressedBodies(self.space, self.contacts, self.iterations, cold_starts)
        self.sweep = Sweep(
            self.space,
            self.index,
            self.nearby,
            self.contents,
            self.settings,
            self.plan,
            self.hooks,
            self.sleep,
            self.forces,
            self.pressed,
            cold_starts,
        )
        self.idle_at = -1  # the count of edits, if the latest step found all at rest

        kinds = sorted(Feature.__subclasses__(), key=lambda kind: kind.__name__)
        self._features = {kind: kind(self) for kind in kinds}
        self.joint_solver = self.feature(JointSolver)
        self._ranked = {
            name: [
                self._features[kind]
                for kind in dict.fromkeys([*order.get(name, ()), *kinds])
                if name in kind.hooks
            ]
            for name in Hooks.__annotations__
        }
        self._followers: dict[type | None, list[Feature]] = {}
        for feature in self._features.values():
            self._followers.setdefault(feature.follows, []).append(feature)

    def feature(self, kind: type[F]) -> F:
        return self._features[kind]  # type: ignore[return-value]

    def gather_hooks(self, changed: Feature) -> None:
        """It has gained its first user, or lost its last."""
        for name in changed.hooks:
            features = self._ranked[name]
            setattr(self.hooks, name, tuple([getattr(f, name) for f in features if f.users]))

    def follow(self, record: Record) -> None:
        """Tell the features that a record was made, edited or removed."""
        for feature in self._followers[type(record)]:
            feature.follow(record)

    def edit_count(self) -> int:
        """It stays the same for as long as nothing is added, removed, reshaped or teleported."""
        moves = self.edits.teleports + self.index.updates
        return self.contents.revision + self.links.revision + moves

    def save(self) -> dict[str, Any]:
        parts = self.effort, *self._features.values()
        return {name: section for part in parts for name, section in part.save().items()}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        self.idle_at = -1
        for part in (self.effort, self.iterations, self.landings, *self._features.values()):
            part.restore(saved, find)

    def configure(self) -> None:
        """Tell the engine the settings."""
        if not self.settings.allow_sleep:
            self.sleep.wake_all()
        self.space.configure(self.clock.dt, self.settings.allow_sleep)

    def set_length_unit(self, unit: float) -> None:
        if unit != self.space.unit:
            self.space.set_unit(unit)
            for collider in self.contents.colliders.all():
                self.colliders.update_geometry(collider)
            for body in self.contents.bodies.all():
                self.bodies.rebuild(body)
