"""Water and air."""

from dataclasses import dataclass

from pymunk import Vec2d

from ._base import checks as check
from ._base.checks import VecLike, vec2d


@dataclass(frozen=True, init=False)
class Fluid:
    """What a collider can be full of: `world.add_collider(shape, fluid=Fluid(2))`.

    The area of a dynamic body's solid colliders that lies in it is buoyed by the weight that it
    displaces, at that area's centroid. So a body floats if its own density is less than `density`,
    in kg/m². Mind that a collider's default is 1, and not 1,000.

    That area is also dragged toward the velocity `flow`, in m/s in the world's frame, with a force
    of `drag` × the displaced mass × the difference. Its spin is braked likewise. At a `drag` of 1,
    what floats bobs for some seconds. At 0 it bobs for ever, and at 10 the fluid is like syrup.
    A fluid on a moving body moves along with it.
    """

    density: float
    drag: float
    flow: Vec2d

    def __init__(self, density: float, drag: float = 1, flow: VecLike = (0, 0)) -> None:
        vars(self).update(
            density=check.density("density", density),
            drag=check.factor("drag", drag),
            flow=vec2d(check.velocity("flow", flow)),
        )
