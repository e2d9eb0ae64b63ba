"""The same lift and shuttle, moved in three ways."""

import math
from dataclasses import dataclass

import bodies as bd
from bodies.view import Overlay

from .demo import BAD, FAINT, GOOD, PANEL, WHITE, Demo

DECK, CRATE = bd.Cuboid(2.4, 0.15), bd.Cuboid(0.45, 0.45)
SEAT = bd.Vec2d(0, 0.6)
LOST = 150  # centimetres below its seat, from which a crate is put back
WAYS = {  # the body type, and the line of code that moves it
    "next target": ("kinematic_position", "set_next_kinematic_translation(p)"),
    "velocity": ("kinematic_velocity", "linvel = (p - translation) / dt"),
    "teleport": ("kinematic_position", "translation = p"),
}


@dataclass
class Ride:
    way: str
    name: str
    home: bd.Vec2d
    stroke: bd.Vec2d
    deck: bd.RigidBody
    crate: bd.RigidBody
    worst_slip: float = 0
    worst_sink: float = 0

    @property
    def error(self) -> bd.Vec2d:
        """How far the crate is from its seat, in centimetres."""
        return (self.deck.translation + SEAT - self.crate.translation) * 100


class Platform(Demo):
    title = "Moving platforms: target, velocity or teleport"
    caption = "A target or a velocity carries the crates. A teleport leaves them behind."
    frame = ((-1, -1.6), (27, 12.1))
    steps = 440
    interpolate = False

    def __init__(self) -> None:
        super().__init__(bd.World())
        self.rides = []
        for column, (way, (body_type, _)) in enumerate(WAYS.items()):
            x = 4 + 9 * column
            for name, home, stroke in (
                ("shuttle", bd.Vec2d(x - 0.8, 7.8), bd.Vec2d(1.6, 0)),
                ("lift", bd.Vec2d(x, 0.6), bd.Vec2d(0, 3.6)),
            ):
                deck = self.world.add_body(body_type, DECK, translation=home)
                crate = self.world.add_body("dynamic", CRATE, translation=home + SEAT)
                self.rides.append(Ride(way, name, home, stroke, deck, crate))

    def before_step(self, world: bd.World) -> None:
        share = (1 - math.cos(1.9 * (world.time + world.dt))) / 2
        for ride in self.rides:
            if ride.error.y > LOST:
                ride.crate.translation, ride.crate.rotation = ride.deck.translation + SEAT, 0
                ride.crate.linvel, ride.crate.angvel = ride.deck.linvel, 0
            ride.worst_slip = max(ride.worst_slip, abs(ride.error.x))
            ride.worst_sink = max(ride.worst_sink, ride.error.y)
            place = ride.home + ride.stroke * share
            if ride.way == "next target":
                ride.deck.set_next_kinematic_translation(place)
            elif ride.way == "velocity":
                ride.deck.linvel = (place - ride.deck.translation) / world.dt
            else:
                ride.deck.translation = place

    def draw(self, overlay: Overlay) -> None:
        for column, (way, (_, code)) in enumerate(WAYS.items()):
            x = 4.0 + 9 * column
            overlay.rectangle((x - 4.3, -1.3), (x + 4.3, 11.8), PANEL)
            overlay.text((x, 11.1), f"by {way}", size=15, bold=True)
            overlay.text((x, 10.4), code, FAINT)
        for ride in self.rides:
            seat, x = ride.deck.translation + SEAT, (ride.home + ride.stroke / 2).x
            corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
            for rail in (-2.6, 2.6) if ride.name == "lift" else ():
                overlay.lines(ride.home + (rail, -0.3), ride.home + (rail, 4), (*WHITE, 50), 3)
            if ride.name == "shuttle":
                overlay.lines(ride.home + (-2.6, -0.3), ride.home + (4.2, -0.3), (*WHITE, 50), 3)
            overlay.path([seat + bd.Vec2d(*c) * 0.45 for c in corners], (*WHITE, 150), 1)
            slip, sink = abs(ride.error.x), max(ride.error.y, 0)
            text = f"{ride.name}:  slip {slip:.1f} cm,  sink {sink:.1f} cm"
            overlay.text((x, ride.home.y - 1), text, BAD if max(slip, sink) > 2 else GOOD, 12)

    def report(self) -> str:
        rows = (
            f"{r.way:12} {r.name:8} {r.worst_slip:9.1f} {r.worst_sink:9.1f}" for r in self.rides
        )
        return "\n".join(["driven by    deck     slip (cm) sink (cm)   at their worst", *rows])
