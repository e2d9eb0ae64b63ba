"""A small level for the character controller. A script plays it until you press a key."""

import math

import bodies as bd
from bodies.view import Overlay

from .demo import GOLD, GOOD, WHITE, Demo

MAP = """\
#..................................................%%..........#
#..................................................%%..........#
#..................................................%%..........#
#......................o.o........................o%%.....o.F..#
#.......................###.....o...........o..#################
#................o......###..........#####.....#################
#..........o............###..........#####.....#################
#.......................###..........###########################
#....o..................###..........###########################
###########################..........###########################
###########################..........###########################
###########################..........###########################
###########################..........###########################
###########################..........###########################
###########################..........###########################
###########################..........###########################
"""
GROUND = -7  # the y of the map's lower edge, so that the first floor is at 0
CLIFF = 16  # tiles of rock beyond each end
RUN, JUMP, GRAVITY = 5.0, 10.5, 24.0
STOPS = [(20.6, "space"), (20.6, "down"), (20.6, "space"), (22.3, "space")]  # of the script: x, key
STANDING, CROUCHING = bd.Capsule(0.4, 0.35), bd.Capsule(0.05, 0.35)
START = (2.5, 0.8)
LABELS = {
    "seesaw": (4.6, -0.7),
    "steps": (8, -0.7),
    "slope": (14, -0.7),
    "one-way": (21.3, 0.7),
    "moving platform": (32, 1.2),
    "crate": (39.5, 3.3),
    "conveyor": (44.5, 2.9),
    "dig": (52, 4.3),
    "crouch": (56, 4.3),
}


class Platformer(Demo):
    title = "A platformer: the character controller"
    keys = "Arrows: run    Space: jump    Down: crouch or drop    D: dig"
    frame = ((0, 0), (28, 13))
    steps = 930

    def __init__(self) -> None:
        super().__init__(world := bd.World(gravity=(0, -GRAVITY)))
        rows = MAP.splitlines()
        solid = [[cell == "#" for cell in row.center(len(row) + 2 * CLIFF, "#")] for row in rows]
        world.add_collider(bd.Tiles(solid), translation=(-CLIFF, GROUND))
        soil = bd.Tiles([[cell == "%" for cell in row] for row in rows])
        self.soil = world.add_collider(soil, translation=(0, GROUND))
        self.colors[self.soil] = (170, 120, 75)
        world.add_collider(bd.Cuboid(1, 2), translation=(56, 8))
        for y, row in enumerate(reversed(rows)):
            for x, cell in enumerate(row):
                if cell in "oF":
                    place = (x + 0.5, y + GROUND + (0.5 if cell == "o" else 1.5))
                    shape = bd.Ball(0.3) if cell == "o" else bd.Cuboid(0.2, 1.5)
                    prize = world.add_collider(
                        shape, translation=place, sensor=True, user_data=cell
                    )
                    self.colors[prize] = GOLD if cell == "o" else GOOD
        stairs = [(7 + x * 0.8, y * 0.3) for x in range(5) for y in (x, x + 1)]
        world.add_collider(bd.Polygon([*stairs, (12, 1.5), (15.5, 2.6), (17.5, 2.6), (20, 0)]))
        for place in ((21.3, 1.5), (22.7, 3.3)):
            ledge = world.add_collider(bd.Cuboid(1.2, 0.08), translation=place, one_way=(0, 1))
            self.colors[ledge] = WHITE
        self.ferry = world.add_body(
            "kinematic_position", bd.Cuboid(1.5, 0.2), translation=(28.6, 4.8)
        )
        belt = world.add_collider(bd.Cuboid(2.5, 0.2), translation=(44.5, 3.8))
        belt.surface_velocity, self.colors[belt] = (2, 0), GOOD
        world.add_body("dynamic", bd.Cuboid(0.4, 0.4), translation=(39, 4.4))
        plank = bd.Cuboid(1.3, 0.05)
        self.seesaw = world.add_body(
            "dynamic", plank, translation=(4.8, 0.25), rotation=0.15, mass=20
        )
        pivot = world.add_body(
            "fixed", bd.Polygon([(-0.2, 0), (0.2, 0), (0, 0.25)]), translation=(4.8, 0)
        )
        world.add_joint(bd.Revolute((0, 0.25)), pivot, self.seesaw)
        hook = world.add_body("fixed", translation=(14, 8))
        lantern = world.add_body("dynamic", bd.Ball(0.3), translation=(16, 6.5), can_sleep=False)
        world.add_joint(bd.Rope(2.5), hook, lantern)

        self.hero = world.add_body("kinematic_position", STANDING, translation=START)
        self.controller = bd.CharacterController(
            self.hero,
            max_slope=math.radians(50),
            step_height=0.35,
            snap_to_ground=0.4,
            push_mass=60,
        )
        self.follow, self.scripted, self.stops = self.hero, True, list(STOPS)
        self.ground: bd.Collider | None = None
        self.rise, self.coins, self.finish, self.at_wall = 0.0, 0, math.inf, False
        self.total, self.facing = MAP.count("o"), 1

    def script(self) -> set[str]:
        x, ferry = self.hero.translation.x, self.ferry.translation.x
        if self.stops and x > self.stops[0][0]:
            still = self.ground is not None and self.hero.linvel.length == 0
            return {self.stops.pop(0)[1]} if still else set()
        waiting = 26 < x < 26.3 and ferry > 28.8
        riding = 27 < x < 35.3 and x > ferry and ferry < 35.2
        if waiting or riding or self.finish < math.inf:
            return set()
        if 54 < x < 55.5:
            return {"right", "down"}
        return {"right", "d" if x > 50 else "space"} if self.at_wall else {"right"}

    def crouch(self, wanted: bool) -> None:
        """The feet stay where they are. It gets up only where it has room."""
        (body,) = self.hero.colliders
        if wanted:
            body.shape, body.translation = (
                CROUCHING,
                (0, CROUCHING.half_height - STANDING.half_height),
            )
        elif body.shape == CROUCHING and self.controller.fits(STANDING):
            body.shape, body.translation = STANDING, (0, 0)

    def dig(self) -> None:
        for height in (-0.5, 0.5):
            if cell := self.soil.tile_at(self.hero.translation + (0.8 * self.facing, height)):
                self.soil.set_tile(*cell, False)

    def before_step(self, world: bd.World) -> None:
        swing = (1 - math.cos(world.time * 0.95)) / 2
        self.ferry.set_next_kinematic_translation((28.6 + 6.8 * swing, 4.8 - swing))
        keys = self.script() if self.scripted else self.held
        steer = ("right" in keys) - ("left" in keys)
        self.facing = steer or self.facing
        self.crouch("down" in keys and not self.controller.drop_through())
        if "d" in keys:
            self.dig()
        leap = {"space", "up"} & keys and self.ground
        self.rise = JUMP if leap else self.rise - GRAVITY * world.dt
        move = self.controller.move((steer * RUN * world.dt, self.rise * world.dt))
        self.ground, self.at_wall = move.ground, move.translation.x < 1e-3 < steer
        if move.grounded or any(hit.normal.y < -0.7 and self.rise > 0 for hit in move.hits):
            self.rise = 0
        if move.crushed or self.hero.translation.y < -8:
            self.hero.translation, self.rise = START, 0

    def on_event(self, event: bd.Event) -> None:
        if isinstance(event, bd.CollisionEvent) and event.started:
            prize = event.other(self.hero)
            if prize is not None and prize.user_data == "o":
                self.world.remove(prize)
                self.coins += 1
            elif prize is not None:
                self.finish = min(self.finish, self.world.time)

    def on_key(self, key: str) -> None:
        self.scripted &= key not in ("left", "right", "up", "down", "space", "d")

    def draw(self, overlay: Overlay) -> None:
        self.caption = self.report() + (" Press an arrow key to take over." * self.scripted)
        for text, place in LABELS.items():
            overlay.text(place, text, WHITE)
        coins = [c.translation for c in self.world.colliders if c.user_data == "o"]
        overlay.circles(coins, 0.2, GOLD)
        for x in range(5):
            tip = bd.Vec2d(42.3 + (x + 2 * self.world.time) % 5 * 0.92, 3.8)
            overlay.path([tip + (-0.15, 0.12), tip, tip + (-0.15, -0.12)], WHITE)
        overlay.text((60.5, 8.5), "goal", GOOD, 13, bold=True)

    def report(self) -> str:
        state = f"Finished in {self.finish:.1f} s" if self.finish < math.inf else "On the way"
        return f"{state}, with {self.coins} of {self.total} coins."
