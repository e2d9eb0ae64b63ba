"""The four body types meeting each other, then damping and locks."""

from dataclasses import dataclass

import bodies as bd
from bodies.view import Overlay

from .demo import FAINT, PANEL, WHITE, Demo

MOVERS = ["dynamic", "kinematic_position", "kinematic_velocity"]
DAMPINGS = [0, 0.5, 2]
LOCKS = ["no lock", "lock_rotation", "lock_x", "lock_y"]
SPEED, PERIOD = 1.1, 200  # of the movers in m/s, and the steps before all starts again
BOX = bd.Cuboid(0.45, 0.45)


@dataclass
class Meeting:
    center: bd.Vec2d
    mover: bd.RigidBody
    obstacle: bd.RigidBody

    @property
    def outcome(self) -> str:
        if self.obstacle.translation.x > self.center.x + 0.01:
            return "pushes it"
        if self.mover.translation.x > self.center.x - 0.7:
            return "passes through"
        return "is stopped" if self.mover.contacts and self.mover.linvel.x < 0.01 else ""


class BodyTypes(Demo):
    title = "The four body types"
    caption = "Contacts move only dynamic bodies. Kinematic ones go where they are told."
    frame = ((-4.6, -6.6), (28, 9.4))
    steps = 165

    def __init__(self) -> None:
        super().__init__(world := bd.World(gravity=(0, 0)))
        self.tick, self.meetings = 0, []
        for row, mover_type in enumerate(MOVERS):
            for column, obstacle_type in enumerate(bd.BodyType):
                center = bd.Vec2d(3.6 + 6.8 * column, 6.6 - 2.5 * row)
                obstacle = world.add_body(obstacle_type, bd.Cuboid(0.3, 0.7), translation=center)
                mover = world.add_body(mover_type, bd.Ball(0.45), translation=center - (2.2, 0))
                self.meetings.append(Meeting(center, mover, obstacle))
        self.damped = [
            world.add_body(
                "dynamic",
                BOX,
                translation=(1, -2.4 - 1.5 * row),
                linear_damping=damping,
                angular_damping=damping,
            )
            for row, damping in enumerate(DAMPINGS)
        ]
        spots = [(13.2 + 3.7 * column, -5) for column in range(len(LOCKS))]
        self.locked = world.add_bodies("dynamic", BOX, translations=spots)
        for body, lock in zip(self.locked[1:], LOCKS[1:], strict=True):
            setattr(body, lock, True)
        self.starts = {body: body.translation for body in world.bodies}

    def restart(self) -> None:
        for body, start in self.starts.items():
            body.translation, body.rotation = start, 0
            body.linvel, body.angvel = (0, 0), 0
        for meeting in self.meetings:
            if meeting.mover.body_type != "kinematic_position":
                meeting.mover.linvel = (SPEED, 0)
        for body in self.damped:
            body.linvel, body.angvel = (2.8, 0), -3
        for body in self.locked:
            body.apply_impulse_at_point((0.4, 0.6), body.translation + (0.25, 0))

    def before_step(self, world: bd.World) -> None:
        if self.tick % PERIOD == 0:
            self.restart()
        self.tick += 1
        for meeting in self.meetings:
            if meeting.mover.body_type == "kinematic_position":
                ahead = meeting.mover.translation + (SPEED * world.dt, 0)
                meeting.mover.set_next_kinematic_translation(ahead)

    def draw(self, overlay: Overlay) -> None:
        for column, obstacle_type in enumerate(bd.BodyType):
            overlay.text((3.8 + 6.8 * column, 8.5), f"meets {obstacle_type}", bold=True)
        for row, mover_type in enumerate(MOVERS):
            overlay.text((0.2, 6.5 - 2.5 * row), mover_type, anchor="right", bold=True)
        for meeting in self.meetings:
            center = meeting.center
            overlay.rectangle(center - (3.1, 1.4), center + (3.5, 0.95), PANEL)
            overlay.text(center + (0.2, -1.05), meeting.outcome, FAINT, 10)
        overlay.rectangle((0.1, -6.3), (11.4, -1.5), PANEL)
        overlay.rectangle((11.8, -6.3), (27.5, -1.5), PANEL)
        overlay.text((5.7, -1), "the same throw, with damping", bold=True)
        overlay.text((19.6, -1), "the same impulse, with locks", bold=True)
        for body, damping in zip(self.damped, DAMPINGS, strict=True):
            overlay.text((-0.2, self.starts[body].y), f"damping {damping}", anchor="right")
        for body, lock in zip(self.locked, LOCKS, strict=True):
            overlay.text(self.starts[body] + (0.6, -0.9), lock, FAINT, 10)
        for body in (*self.damped, *self.locked):
            overlay.lines(self.starts[body], body.translation, (*WHITE, 110))

    def report(self) -> str:
        lines = [
            f"{m.mover.body_type:19} meets {m.obstacle.body_type:19} {m.outcome}"
            for m in self.meetings
        ]
        names = [f"damping {damping}" for damping in DAMPINGS] + LOCKS
        for name, body in zip(names, (*self.damped, *self.locked), strict=True):
            x, y = body.translation - self.starts[body]
            lines.append(f"{name:14} moved ({x:.2f}, {y:.2f}) m and turned {body.rotation:.2f} rad")
        return "\n".join(lines)
