"""A ship among rocks in a world that wraps, and a chaser that turns the short way."""

import math
import random
from collections import deque

import bodies as bd
from bodies.view import COLORS, Overlay

from .demo import FAINT, GOLD, Demo

HULL = bd.Polygon([(0.9, 0), (-0.6, 0.55), (-0.3, 0), (-0.6, -0.55)])
THRUST, TURN = 7.0, 2.6  # m/s² and rad/s
CHASE_SPEED, CHASE_TURN = 5.0, 3.0
BUOYS = [(9, -3), (-3, -4.5), (-10, 2.5), (2, 4.5)]
EDGES = bd.Bounds((-14.5, -7), (14.5, 7), wrap=True)
ROCKS = [
    (-13, -4, -1, 0.2),
    (12, -4, 1.2, 0),
    (6, 6, 0.2, 0.8),
    (6.5, -5, 0, -0.6),
    (-8, 6, -1, 0.5),
]
STONE, SMALLEST, MUZZLE = (150, 140, 135), 0.5, 22.0  # a colour, a radius, and a shot's m/s


class Ship(Demo):
    title = "Steering, in a world that wraps"
    caption = (
        "Rocks, shots and the ship cross the edges. The chaser turns, sails and stops on each buoy."
    )
    keys = "Arrows: take the helm    Space: shoot    Click: move the buoy"
    frame = ((-15, -7.3), (15, 7.3))
    steps = 690

    def __init__(self) -> None:
        super().__init__(world := bd.World((0, 0), bounds=EDGES))
        self.ship = world.add_body("dynamic", HULL, translation=(-3, -2), linear_damping=1)
        self.chaser = world.add_body("kinematic_position", HULL, rotation=math.radians(20))
        self.chaser.colliders[0].mask = 0
        self.buoy, self.arrivals, self.overshoot = bd.Vec2d(*BUOYS[0]), 0, 0.0
        self.helm, self.dice, self.hits = False, random.Random(1), 0
        for x, y, *drift in ROCKS:
            self.add_rock(bd.Vec2d(x, y), bd.Vec2d(*drift), 1.3)
        self.wakes: dict[bd.RigidBody, deque[bd.Vec2d]] = {
            body: deque(maxlen=620) for body in (self.ship, self.chaser)
        }

    def add_rock(self, place: bd.Vec2d, drift: bd.Vec2d, size: float) -> None:
        outline = [
            bd.heading(i * math.tau / 9) * size * self.dice.uniform(0.7, 1) for i in range(9)
        ]
        rock = self.world.add_body("dynamic", translation=place, linvel=drift, user_data=size)
        rock.add_collider(bd.Polygon(outline), restitution=0.9, friction=0.1)
        rock.angvel, self.colors[rock] = self.dice.uniform(-1, 1), STONE

    def shoot(self) -> None:
        velocity = self.ship.linvel + bd.heading(self.ship.rotation) * MUZZLE
        self.world.add_projectile(
            self.ship.local_to_world((0.9, 0)),
            velocity,
            lifetime=1,
            exclude=[self.ship, self.chaser],
        )

    def on_event(self, event: bd.Event) -> None:
        """A rock that is hit breaks in two, or into dust."""
        rock = event.hit.body if isinstance(event, bd.ProjectileHit) else None
        if isinstance(event, bd.ProjectileHit) and rock is not None and not rock.removed:
            place, drift, size = rock.translation, rock.linvel, rock.user_data * 0.65
            self.world.remove(rock)
            self.hits += 1
            for side in (-1, 1) if size >= SMALLEST else ():
                apart = event.hit.normal.perpendicular() * side
                self.add_rock(place + apart * size, drift + apart * 0.7, size)

    def before_step(self, world: bd.World) -> None:
        if self.helm:
            rudder: float = ("left" in self.held) - ("right" in self.held)
            ahead = float("up" in self.held)
        else:  # after a point that runs a figure of eight
            lure = 10.5 * math.sin(0.42 * world.time), 3.4 * math.sin(0.84 * world.time)
            bearing = bd.angle_to(self.ship.translation, lure)
            rudder = min(max(2 * bd.angle_difference(self.ship.rotation, bearing), -1), 1)
            ahead = min(self.ship.translation.get_distance(lure) / 5, 1)
            if round(world.time / world.dt) % 75 == 10:
                self.shoot()
        self.ship.angvel = TURN * rudder
        self.ship.apply_force(bd.heading(self.ship.rotation) * THRUST * ahead * self.ship.mass)
        self.chase(world.dt)
        for body, wake in self.wakes.items():
            wake.append(body.translation)

    def chase(self, dt: float) -> None:
        chaser, here = self.chaser, self.chaser.translation
        if here == self.buoy:
            self.arrivals += 1
            self.buoy = bd.Vec2d(*BUOYS[self.arrivals % len(BUOYS)])
        bearing = bd.angle_to(here, self.buoy)
        course = bd.turn_towards(chaser.rotation, bearing, CHASE_TURN * dt)
        off_course = bd.angle_difference(course, bearing)
        if abs(off_course) < 1e-9:
            ahead = bd.move_towards(here, self.buoy, CHASE_SPEED * dt)
        else:  # slow enough that the turning circle stays inside the way that is left
            speed = min(CHASE_SPEED, here.get_distance(self.buoy) * CHASE_TURN / 3)
            ahead = here + bd.heading(course) * speed * dt
        self.overshoot = max(self.overshoot, (ahead - self.buoy).dot(bd.heading(bearing)))
        chaser.set_next_kinematic_rotation(course)
        chaser.set_next_kinematic_translation(ahead)

    def on_key(self, key: str) -> None:
        self.helm |= key in ("left", "right", "up")
        if key == "space":
            self.shoot()

    def on_click(self, point: bd.Vec2d) -> None:
        self.buoy = bd.Vec2d(min(max(point.x, -14), 14), min(max(point.y, -6.5), 6.5))

    def draw(self, overlay: Overlay) -> None:
        for spot in BUOYS:
            overlay.circles(spot, 0.12, FAINT)
        overlay.circles(self.buoy, 0.5, (*GOLD, 50))
        overlay.circles(self.buoy, 0.18, GOLD)
        overlay.lines(self.chaser.translation, self.buoy, (*GOLD, 70), 1)
        for (body, wake), name in zip(self.wakes.items(), ("ship", "chaser"), strict=True):
            color, degrees = COLORS[body.body_type], math.degrees(bd.normalize_angle(body.rotation))
            overlay.circles(list(wake)[:-10:4], 0.05, (*color, 150))
            overlay.text(body.translation + (0, 1.3), f"{name}, heading {degrees:.0f}°", color)

    def report(self) -> str:
        return (
            f"the ship heads {math.degrees(bd.normalize_angle(self.ship.rotation)):.0f}° "
            f"at {self.ship.linvel.length:.2f} m/s, and has hit {self.hits} rocks\n"
            f"the chaser reached {self.arrivals} buoys and overshot by {self.overshoot:.6f} m"
        )
