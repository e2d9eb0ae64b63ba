"""The owner of one world's state. It builds the parts, and hands each the others that it needs."""

from collections.abc import Callable
from typing import Any

from .._base.clock import Clock
from .._joints.links import Links
from .._munk.broadphase import Index
from .._munk.space import Space
from .bodies import Bodies
from .carried import Carried
from .colliders import Colliders
from .contacts import Contacts
from .contents import Contents
from .edits import Edits
from .joint_arrays import JointArrays
from .joints import Joints
from .one_way import OneWay
from .rays import Rays
from .records import Piece, Record
from .search import Search
from .settings import Settings
from .sleep import Sleep
from .touching import Touching
from .watched import Watched


class State:
    """The parts of one world, and the changes of settings that concern several of them."""

    def __init__(self, world: object, make_handle: Callable[["State", Record], Any]) -> None:
        self.world = world  # only for the public classes to find it again
        self.renderer: Any = None  # only for the view to find it again
        self.clock = Clock()
        self.events: list[Any] = []
        self.settings = settings = Settings()
        self.contents = contents = Contents(lambda record: make_handle(self, record))
        self.space = space = Space[Piece](1.0)
        self.links = links = Links(space)
        self.index = index = Index(space, contents.pieces_of)
        self.carried = Carried(space)
        self.search = Search(space, index)
        self.rays = Rays(space, index, self.search)
        self.one_way = one_way = OneWay(space, contents)
        self.watched = watched = Watched()
        self.contacts = Contacts(space, index, contents, one_way)
        self.sleep = sleep = Sleep(space, index, contents, self.contacts, settings, watched)
        self.edits = Edits(space, index, contents, settings, sleep, one_way, watched)
        self.colliders = Colliders(space, index, contents, sleep, one_way, watched)
        self.joints = Joints(links, contents, sleep, watched)
        self.joint_arrays = JointArrays(links, self.joints, sleep)
        self.touching = Touching(links, index, contents, self.contacts, self.edits)
        self.bodies = Bodies(
            links,
            index,
            contents,
            settings,
            sleep,
            watched,
            self.edits,
            self.colliders,
            self.joints,
        )

    def configure(self) -> None:
        """Tell the engine the settings."""
        settings = self.settings
        if not settings.allow_sleep:
            self.sleep.wake_all()
        self.space.configure(self.clock.dt, settings.allow_sleep)

    def set_length_unit(self, unit: float) -> None:
        if unit != self.space.unit:
            self.space.set_unit(unit)
            for collider in self.contents.colliders.all():
                self.colliders.update_geometry(collider)
            for body in self.contents.bodies.all():
                self.bodies.rebuild(body)

    def update_bounds(self) -> None:
        if self.settings.bounds is None:
            self.sleep.wake_all()
            return
        for body in self.contents.bodies.all():
            self.sleep.prepare_to_move(body.row)
