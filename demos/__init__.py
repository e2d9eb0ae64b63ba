"""The demos: one scene a file, on the public API alone. `bodies-demo` lists and runs them."""

from collections.abc import Callable

from .body_types import BodyTypes
from .bullets import Bullets
from .crowd import Crowd
from .demo import Demo
from .harbour import Harbour
from .integrators import Integrators
from .joints import Joints
from .pinball import Pinball
from .platform import Platform
from .platformer import Platformer
from .ship import Ship
from .siege import Siege
from .sleep import Sleep
from .warehouse import Warehouse

DEMOS: dict[str, Callable[[], Demo]] = {
    "platform": Platform,
    "bullets": Bullets,
    "body-types": BodyTypes,
    "sleep": Sleep,
    "integrators": Integrators,
    "ship": Ship,
    "crowd": Crowd,
    "platformer": Platformer,
    "joints": Joints,
    "siege": Siege,
    "pinball": Pinball,
    "warehouse": Warehouse,
    "harbour": Harbour,
}
