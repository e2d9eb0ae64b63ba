"""Single jobs, each done by `bodies` and by hand-written Pymunk."""

import itertools
import math
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pymunk

import bodies as bd

from .engines import Bodies, Pymunk
from .games import digging
from .sandbox import cratering, floating, tracing
from .scenes import DT, Scene, grid, headings, pyramid, swarm
from .timing import Clock, Times, duel, race

EVERYTHING = pymunk.ShapeFilter()


def _both(scene: Scene) -> tuple[Bodies, Pymunk]:
    scene.dampings = None
    engines = Bodies(scene), Pymunk(scene)
    for engine in engines:
        engine.frame()
    return engines


def steering() -> Times:
    """A frame of 2,000 agents, each pulled toward its own goal"""
    places = grid(2000, 50, 3)
    goals = places + headings(2000)
    ours, theirs = _both(Scene("", "", places, lambda *_: True, 0.1, balls=True, gravity=0))
    spots = [pymunk.Vec2d(*goal) for goal in goals.tolist()]

    def with_arrays() -> None:
        ours.group.apply_forces((goals - ours.group.translations) * 0.1)
        ours.frame()

    def one_by_one() -> None:
        for body, goal in zip(theirs.bodies, spots, strict=True):
            body.force = (goal - body.position) * 0.1
        theirs.frame()

    return duel(with_arrays, one_by_one)


def materials() -> Times:
    """A frame of 1,000 bouncy balls on a floor of another material"""
    places = grid(1000, 1000, 0.6) + np.abs(headings(1000)) * (0, 8) + (0, 1)
    scene = Scene("", "", places, lambda *_: True, 0.25, balls=True, restitution=0.9)
    ours, theirs = _both(scene)
    ours.world.add_collider(bd.Cuboid(400, 1), translation=(0, -1), friction=0.9, restitution=0.7)
    # Pymunk multiplies, so by hand the floor is tuned to the one kind of ball, with no callback.
    floor = pymunk.Poly.create_box_bb(theirs.space.static_body, pymunk.BB(-400, -2, 400, 0))
    floor.friction, floor.elasticity = 0.7 / 0.5**0.5, 0.8 / 0.9**0.5
    theirs.space.add(floor)
    return duel(ours.frame, theirs.frame, 40)


def one_body() -> Times:
    """A frame of one falling body"""
    ours, theirs = _both(Scene("", "", grid(1, 1, 1), lambda *_: True))
    return duel(ours.frame, theirs.frame, 200)


def tiles() -> Times:
    """Loading 1,000 by 200 random tiles, against a shuffled box for each"""
    cells = np.random.default_rng(1).random((200, 1000)) < 0.5
    corners = np.random.default_rng(1).permutation(np.argwhere(cells)).tolist()

    def merged() -> None:
        world = bd.World()
        world.add_collider(bd.Tiles(cells))
        world.step()

    def by_hand() -> None:
        space = pymunk.Space()
        for y, x in corners:
            space.add(pymunk.Poly.create_box_bb(space.static_body, pymunk.BB(x, y, x + 1, y + 1)))

    times = race({"ours": merged, "theirs": by_hand}, calls=1, rounds=1)
    return times["ours"], times["theirs"]


def _rays(ours: Bodies, theirs: Pymunk) -> tuple[Callable[[], object], Callable[[], object]]:
    aims = itertools.cycle(headings(100).tolist())
    ends = itertools.cycle([(1 + 50 * x, 75 + 50 * y) for x, y in headings(100).tolist()])
    return (
        lambda: ours.world.cast_ray((1, 75), next(aims), 50),
        lambda: theirs.space.segment_query_first((1, 75), next(ends), 0, EVERYTHING),
    )


def ray() -> Times:
    """One ray among 3,000 moving bodies"""
    return duel(*_rays(*_both(swarm())), calls=500)


def first_ray() -> Times:
    """A step and the first ray after it, among 3,000 moving bodies"""
    ours, theirs = _both(swarm())
    our_ray, their_ray = _rays(ours, theirs)

    def with_bodies() -> None:
        ours.world.step()
        our_ray()

    def by_hand() -> None:
        theirs.space.step(DT)
        their_ray()

    return duel(with_bodies, by_hand)


def projectiles() -> Times:
    """A step of 1,000 projectiles above 820 sleeping boxes"""
    scene = pyramid()
    scene.sleep, scene.places = True, grid(820, 820, 1.2) * (0.2, 0) + (0, 0.1)
    scene.size = 0.1
    ours, theirs = _both(scene)
    starts, velocities = grid(1000, 50, 1) + np.array([0, 3]), np.abs(headings(1000)) * 300
    shots = []
    for start, velocity in zip(starts.tolist(), velocities.tolist(), strict=True):
        ours.world.add_projectile(start, velocity, lifetime=math.inf)
        shots.append([pymunk.Vec2d(*start), pymunk.Vec2d(*velocity)])

    def by_hand() -> None:
        theirs.space.step(DT)
        for shot in shots:
            end = shot[0] + shot[1] * DT
            if theirs.space.segment_query_first(shot[0], end, 0, EVERYTHING) is None:
                shot[0] = end

    return duel(ours.world.step, by_hand)


def create(ours: bool, count: int = 10_000) -> Any:
    """Build boxes one by one and take the first step, at which `bodies` inserts them."""
    places = grid(count, 100, 2).tolist()
    if ours:
        world, shape = bd.World(), bd.Cuboid(0.5, 0.5)
        for place in places:
            world.add_body("dynamic", shape, translation=place)
        world.step()
        return world
    space = pymunk.Space()
    for place in places:
        body = pymunk.Body()
        body.position = place
        box = pymunk.Poly.create_box(body, (1, 1))
        box.density, box.friction = 1, 0.7
        space.add(body, box)
    space.step(DT)
    return space


def creation() -> Times:
    """Creating 10,000 bodies one by one, and their first step"""
    return duel(lambda: create(True), lambda: create(False), calls=1)


def memory() -> tuple[float, float]:
    """The resident bytes that each of 10,000 bodies takes, measured in new processes on Linux."""
    code = (
        "from benchmarks.tasks import create; import sys, os\n"
        "page = os.sysconf('SC_PAGESIZE')\n"
        "size = lambda: int(open('/proc/self/statm').read().split()[1]) * page\n"
        "before = size(); kept = create(sys.argv[1] == 'ours'); print(size() - before)"
    )
    ours, theirs = (
        int(subprocess.check_output([sys.executable, "-c", code, side])) / 10_000
        for side in ("ours", "theirs")
    )
    return ours, theirs


def character() -> Times:
    """One character move on tiles, against our own pyramid frame"""
    world = bd.World()
    world.add_collider(bd.Tiles([[0] * 30 + [1] + [0] * 9, [1] * 40]), translation=(-20, -1))
    hero = world.add_body("kinematic_position", bd.Capsule(0.6, 0.3), translation=(9.69, 0.91))
    controller = bd.CharacterController(hero, step_height=0.3, snap_to_ground=0.2)
    strides = itertools.cycle([(0.1, -0.02), (-0.1, -0.02)])  # into the wall, and away from it
    ours = Bodies(pyramid())
    for _ in range(ours.scene.warm_up):
        ours.frame()
    return duel(lambda: controller.move(next(strides)), ours.frame)


def can_draw() -> bool:
    from bodies.view import has_display

    return has_display()


def drawing() -> Times:
    """Drawing 2,000 bodies, against `pyglet.shapes`: the calling thread"""
    return _draw(time.thread_time)


def rasterising() -> Times:
    """The same with the driver's threads, which fill the pixels where there is no GPU"""
    return _draw(time.process_time)


def _draw(clock: Clock) -> Times:
    import pyglet
    from pyglet import gl

    from bodies.view import Camera, Renderer

    window = pyglet.window.Window(800, 600, visible=False)
    world, batch = bd.World(), pyglet.graphics.Batch()
    group = world.add_bodies("dynamic", bd.Cuboid(0.3, 0.3), translations=grid(2000, 50, 1))
    renderer = Renderer(world, Camera((0, 20), 12, size=(800, 600)))
    boxes = [pyglet.shapes.Rectangle(0, 0, 7.2, 7.2, batch=batch) for _ in group]

    def with_renderer() -> None:
        renderer.draw()
        gl.glFinish()

    def with_shapes() -> None:
        for box, (x, y, angle) in zip(boxes, group.poses().tolist(), strict=True):
            box.position, box.rotation = (400 + 12 * x, 60 + 12 * y), -math.degrees(angle)
        batch.draw()
        gl.glFinish()

    times = duel(with_renderer, with_shapes, 10, clock)
    window.close()
    return times


TASKS = {
    task.__name__: task
    for task in (steering, materials, one_body, ray, first_ray, projectiles, tiles)
}
TASKS |= {"creation": creation, "character": character, "digging": digging}
TASKS |= {task.__name__: task for task in (floating, tracing, cratering)}
DRAWING = {"drawing": drawing, "rasterising": rasterising}
TASKS |= DRAWING
