"""The wiring of one world's simulation. No part imports this."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

from ._base.clock import Clock
from ._base.plan import Plan
from ._features.listing import FEATURES
from ._joints.links import Links
from ._joints.solve import JointSolver
from ._joints.store import Joints
from ._model.bodies import Bodies
from ._model.colliders import Colliders
from ._model.edits import Edits
from ._model.hooks import Hooks
from ._model.marks import Marks
from ._model.part import Feature, Part, Resolve
from ._model.records import Piece, Record
from ._model.registry import Contents
from ._model.settings import Settings
from ._model.sleep import Sleep
from ._model.torus import Torus
from ._munk.broadphase import Broadphase
from ._munk.space import Space
from ._queries.rays import Rays
from ._queries.search import Search
from ._queries.touches import TouchQuery
from ._solver.axis_locks import AxisLocks
from ._solver.balance import Balance
from ._solver.blows import Blows
from ._solver.bounces import Bounces
from ._solver.contacts import Contacts
from ._solver.depenetration import Depenetration
from ._solver.effort import Effort
from ._solver.ghost_contacts import GhostContactFilter
from ._solver.iterations import Iterations
from ._solver.kinematic import Kinematic
from ._solver.landings import Landings
from ._solver.materials import Materials
from ._solver.nearby import Nearby
from ._solver.positions import Motion
from ._solver.predict import Prediction
from ._solver.step import Step
from ._solver.velocities import Forces
from ._solver.warm_start import WarmStartCache
from ._sweep.pressed import PressedBodies
from ._sweep.sweep import Sweep

P = TypeVar("P", bound=Part)
F = TypeVar("F", bound=Feature)


class Sim:
    """It builds the parts, each after those that it needs."""

    def __init__(self, world: object, make_handle: Callable[["Sim", Record], Any]) -> None:
        self.world = world  # only for the public classes to find it again
        self.renderer: Any = None  # only for the view to find it again
        self.clock, self.plan, self.settings = Clock(), Plan(), Settings()
        self.events: list[Any] = []
        self.hooks = hooks = Hooks()
        self._features: dict[Any, Feature] = {}

        # The model, and the ways to ask and edit it.
        self.contents = contents = Contents(lambda record: make_handle(self, record))
        self.space = space = Space[Piece](1.0)
        self.links = Links(space)
        self.index = index = Broadphase(space, contents.pieces_of)
        self.marks = marks = Marks(space, contents, self.links, index)
        self.torus = Torus(space, contents, marks, self.settings)
        self.search = self._build(Search)
        self.rays = self._build(Rays)
        self.touches = self._build(TouchQuery)
        self.sleep = Sleep(space, contents, self.settings, index, self.touches, hooks)
        self.colliders = self._build(Colliders)
        self.edits = self._build(Edits)
        self.joints = self._build(Joints)
        self.bodies = self._build(Bodies)

        # The stages of a step.
        self.kinematic = self._build(Kinematic)
        self.forces = self._build(Forces)
        self.motion = self._build(Motion)
        self.iterations = self._build(Iterations)
        self.contacts = self._build(Contacts)
        self.warm_start = self._build(WarmStartCache)
        self.pressed = PressedBodies(space, self.contacts, self.iterations, marks.cold_starts)
        self.materials = self._build(Materials)
        self.ghost_contacts = self._build(GhostContactFilter)
        self.bounces = self._build(Bounces)
        self.blows = self._build(Blows)
        self.depenetration = self._build(Depenetration)
        self.joint_solver = self._build(JointSolver)
        self.axis_locks = self._build(AxisLocks)
        self.nearby = Nearby(space, index, contents)
        self.sweep = self._build(Sweep)
        self.prediction = Prediction(space, self.forces, marks.pushed)
        self.landings = self._build(Landings)
        self.effort = self._build(Effort)
        self.balance = self._build(Balance)
        self.step = self._build(Step)

        followers = [self.kinematic, self.materials, self.ghost_contacts, self.bounces, self.blows]
        followers += [self.depenetration, self.joint_solver, self.axis_locks]
        for kind in FEATURES:
            self._features[kind] = self._build(kind)
        hooks.connect(followers, list(self._features.values()))
        self._remembering: list[Part] = [self.step, self.effort, self.iterations, self.landings]
        self._remembering += [*followers, *self._features.values()]
        space.set_hook(self.step.prepare_solve)
        space.callbacks.on_special_contact(self.contacts.on_special_contact)

    def _build(self, kind: type[P]) -> P:
        """Give it the part that each of its fields names, or the feature of that field's class."""
        given: list[Any] = [
            self._features.get(each.type) or getattr(self, each.name) for each in fields(kind)
        ]
        return kind(*given)

    def feature(self, kind: type[F]) -> F:
        return self._features[kind]  # type: ignore[return-value]

    def save(self) -> dict[str, Any]:
        return {name: value for each in self._remembering for name, value in each.save().items()}

    def restore(self, saved: dict[str, Any], find: Resolve) -> None:
        for each in self._remembering:
            each.restore(saved, find)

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
