"""Every optional feature. Within each hook, they are called in this order."""

from .._model.part import Feature
from .bounds import WorldBounds
from .breaking import Breaking
from .ccd import Ccd
from .character_weights import CharacterWeights
from .conveyor import Conveyors
from .events import CollisionEvents
from .fluids import Fluids
from .ignoring import Ignoring
from .images import Images
from .impacts import Impacts
from .max_speed import MaxSpeed
from .one_way import OneWay
from .projectiles import Projectiles
from .rolling import RollingResistance

FEATURES: list[type[Feature]] = [
    Fluids,  # it adds mass after the characters do, and so must take it off before them
    CharacterWeights,  # early, so that all others see the masses that it adds
    MaxSpeed,
    RollingResistance,  # before those that read the forces of contacts
    OneWay,
    Conveyors,
    Ignoring,
    Impacts,
    CollisionEvents,
    Ccd,
    Breaking,
    Images,  # after those that read where the engine has found a contact
    Projectiles,
    WorldBounds,  # last, so that projectiles meet bodies where they have moved to
]
