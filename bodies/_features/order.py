"""The order of the features within each hook. It never depends on which got a user first.

Importing a feature here is also what makes it a part of every world.
"""

from .._core.sim import Order
from .._joints.solve import JointSolver
from .axis_locks import AxisLocks
from .blows import Blows
from .bounces import Bounces
from .bounds import WorldBounds
from .breaking import Breaking
from .ccd import Ccd
from .character_weights import CharacterWeights
from .conveyor import Conveyors
from .depenetration import Depenetration
from .events import CollisionEvents
from .ghost_contacts import GhostContactFilter
from .ignoring import Ignoring
from .images import Images
from .impacts import Impacts
from .kinematic import Kinematic
from .materials import Materials
from .max_speed import MaxSpeed
from .one_way import OneWay
from .projectiles import Projectiles
from .rolling import RollingResistance

ORDER: Order = {
    "begin_step": (Kinematic, GhostContactFilter, CharacterWeights),
    "filter_contact": (OneWay, Conveyors, Ignoring),
    "modify_contacts": (Materials, Blows, GhostContactFilter, CollisionEvents, Images),
    "near_sensors": (Ccd,),
    "prepare_constraints": (Bounces, Blows, JointSolver),
    "modify_velocities": (MaxSpeed,),
    "warm_start": (MaxSpeed, JointSolver),
    "finish_solve": (Bounces, Blows, MaxSpeed, JointSolver, Depenetration),
    "after_solve": (RollingResistance, OneWay, Impacts, CollisionEvents, JointSolver, AxisLocks),
    "after_move": (Images, Projectiles, WorldBounds),
    "end_step": (CharacterWeights, CollisionEvents, Impacts, Breaking, Kinematic),
}
