"""Interrupt every kind of edit at every moment: it must then be whole, or not made.

To try all moments: python tests/moments.py
"""

import itertools
import signal
import sys

from builders import BOX, box, floored

import bodies as bd


class Scene:
    """Sleepers on a wall and a parked lift, a hinged arm, a one-way ledge and a character."""

    def __init__(self):
        self.world = world = floored({"events": True})
        self.wall, self.lift = box(world, 0, 3, "fixed"), box(world, 3, 3, "kinematic_velocity")
        self.crate, self.rider, self.arm = box(world, 0, 4), box(world, 3, 4), box(world, 0, 1.5)
        self.hinge = world.add_joint(bd.Revolute((0, -1.5)), self.wall, self.arm)
        self.ledge = world.add_collider(bd.Tiles([[1, 1]]), translation=(5, 2), one_way=(0, 1))
        self.hero = box(world, 6, 3.51, "kinematic_position")
        self.controller = bd.CharacterController(self.hero, push_mass=9)
        box(world, 7.02, 3.5, gravity_scale=0)
        world.run(0.7)
        self.flier, self.napper = box(world, 9, 9, linvel=(1, 0)), box(world, 12, 9)
        world.step()
        self.napper.sleep()
        self.group = world.group([self.crate, self.flier, self.napper])
        self.all = world.group(world.bodies)


EDITS = """
    wall.translation = (50, 0)
    lift.rotation = 1
    crate.translation = (0, 9)
    all.translations = all.translations + 1
    all.separate(2)
    lift.linvel = (1, 0)
    napper.angvel = 1
    group.linvels = (1, 0)
    crate.apply_force_at_point((9, 0), (0, 0))
    flier.apply_impulse_at_point((9, 0), (0, 0), wake_up=False)
    group.apply_forces((9, 0))
    group.apply_impulses((9, 0))
    world.explode((0, 5), 5, 1)
    hero.set_next_kinematic_translation((9, 9))
    hero.set_next_kinematic_rotation(5)
    controller.move((0.5, -0.1))
    controller.drop_through()
    controller.offset = 0.1
    flier.sleep()
    crate.wake_up()
    hinge.set_motor(1, 9)
    world.joint_group([hinge]).set_servos(1, 9, 1)
    hinge.spec = bd.Revolute()
    crate.body_type = "fixed"
    crate.set_additional_mass_properties(1, (1, 0), 1)
    crate.mass = 9
    ledge.friction = 0
    ledge.set_tile(0, 0, False)
    ledge.shape = BOX
    world.ignore_collisions([wall, crate])
    world.dt = 0.5
    world.gravity = (0, 1)
    world.add_projectile((0, 9), (0, -99), mass=1)
    world.add_body("dynamic", BOX)
    world.remove(wall)
    world.step()
""".strip().split("\n    ")


def run(edit, scene, moment):
    """Send Ctrl-C as the edit enters or leaves a function. Return whether it came to that."""
    count = itertools.count(1)

    def watch(_frame, _event, _argument):
        if next(count) == moment:
            signal.raise_signal(signal.SIGINT)

    code = compile(edit, "edit", "exec")
    try:
        sys.setprofile(watch)
        exec(code, {"bd": bd, "BOX": BOX}, vars(scene))
        sys.setprofile(None)
    except KeyboardInterrupt:
        sys.setprofile(None)
        return True
    assert not 0 < moment < next(count), f"Ctrl-C was swallowed at {moment} in {edit}"
    return False


def broken_moments(edit, growth=1.0):
    """Each moment that is tried is so many times the one before, and one more."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    scene = Scene()
    mark = scene.world.checkpoint()

    def outcome(edit, moment):
        scene.world.rewind(mark)
        scene.controller.offset = 0.01
        came, now = run(edit, scene, moment), scene.world.snapshot()
        scene.world.run(3 * scene.world.dt)
        return came, (now, scene.world.snapshot())

    sound, broken, moment, came = [outcome("pass", 0)[1], outcome(edit, 0)[1]], [], 0, True
    while came:
        came, state = outcome(edit, moment := int(moment * growth) + 1)
        broken += [moment] * (state not in sound)
    return broken


if __name__ == "__main__":
    for edit in EDITS:
        print(edit, broken_moments(edit), flush=True)
