"""Rapier's 2D rigid-body model over Pymunk. Start with `World`.

Units are metres, kilograms, seconds and radians; y is up and angles run counter-clockwise.
"""

from pymunk import Vec2d

from .angles import (
    angle_difference,
    angle_to,
    full_turns,
    heading,
    move_towards,
    normalize_angle,
    turn_towards,
    wrap_angle,
)
from .body import RigidBody
from .body_type import BodyOptions, BodyType
from .bounds import Bounds
from .character import CharacterController, CharacterMove
from .checkpoint import Checkpoint
from .collider import Collider, ColliderOptions
from .contacts import Contact
from .errors import OverflowWarning, RemovedError, SnapshotError
from .events import CollisionEvent, Event, Hit, ImpactEvent, JointBroken, ProjectileHit
from .fluid import Fluid
from .group import BodyGroup
from .joint_group import JointGroup
from .joint_specs import (
    Friction,
    Gear,
    Grab,
    JointSpec,
    Prismatic,
    Pulley,
    Revolute,
    Rod,
    Rope,
    Spring,
    Weld,
    Wheel,
)
from .joints import Joint
from .outlines import shapes_from, trace
from .projectiles import Projectile
from .queries import QueryOptions, RayHits
from .shapes import Ball, Capsule, Cuboid, Polygon, Polyline, Segment, Shape, Tiles
from .stats import Stats
from .world import World

__version__ = "0.1.0"

__all__ = [
    "Ball",
    "BodyGroup",
    "BodyOptions",
    "BodyType",
    "Bounds",
    "Capsule",
    "CharacterController",
    "CharacterMove",
    "Checkpoint",
    "Collider",
    "ColliderOptions",
    "CollisionEvent",
    "Contact",
    "Cuboid",
    "Event",
    "Fluid",
    "Friction",
    "Gear",
    "Grab",
    "Hit",
    "ImpactEvent",
    "Joint",
    "JointBroken",
    "JointGroup",
    "JointSpec",
    "OverflowWarning",
    "Polygon",
    "Polyline",
    "Prismatic",
    "Projectile",
    "ProjectileHit",
    "Pulley",
    "QueryOptions",
    "RayHits",
    "RemovedError",
    "Revolute",
    "RigidBody",
    "Rod",
    "Rope",
    "Segment",
    "Shape",
    "SnapshotError",
    "Spring",
    "Stats",
    "Tiles",
    "Vec2d",
    "Weld",
    "Wheel",
    "World",
    "angle_difference",
    "angle_to",
    "full_turns",
    "heading",
    "move_towards",
    "normalize_angle",
    "shapes_from",
    "trace",
    "turn_towards",
    "wrap_angle",
]
