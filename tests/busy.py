"""A world with one of everything, for the tests of saving."""

import math

from builders import DT, box, play

import bodies as bd


def busy_world():
    """One of everything, in mid-flight."""
    world = bd.World(substeps=2, bounds=bd.Bounds((-50, -9), (50, 50)))
    world.add_collider(bd.Tiles([[1] * 40, [1, 0] * 20]), translation=(-20, -2), events=True)
    world.add_collider(bd.Ball(2), translation=(-10, 0), sensor=True, user_data={"zone": [1, 2]})
    world.add_collider(bd.Polyline([(12, 3), (14, 3), (16, 4)]), one_way=(0, 1), groups=5)
    world.add_collider(bd.Segment((-19, 1), (-16, 1), 0.1), surface_velocity=(0.2, 0))
    box(world, -10, user_data="sleeper")
    box(world, -10, 1.5)
    box(world, -18, 1.6, lock_rotation=True)
    doomed = box(world, -5)
    lift = world.add_body("kinematic_position", bd.Cuboid(1, 0.1, 0.05), translation=(0, 5))
    fan = world.add_body("kinematic_velocity", bd.Capsule(1, 0.1), translation=(5, 9), angvel=2)
    hook = world.add_body("fixed", translation=(8, 9))
    swing = world.add_body("dynamic", bd.Polygon([(0, 0), (1, 0), (0.3, 0.3), (0, 1)]))
    swing.translation, swing.linear_damping = (10, 9), 0.1
    swing.set_additional_mass_properties(1, (0.1, 0), 0.5)
    world.add_joint(bd.Rope(2), hook, swing, break_force=500, user_data=7)
    world.add_joint(bd.Spring(1, 30, 1), swing, box(world, 11.5, 9))
    world.add_joint(bd.Weld((1, 0), (-1, 0)), fan, box(world, 7, 9, enabled=False))
    world.add_joint(bd.Prismatic(limits=(-9, 9)), hook, box(world, 8, 9)).set_motor(-0.1, 5)
    world.add_joint(bd.Revolute((0, 5)), hook, box(world, 8, 14)).set_motor(1, math.inf)
    world.run(1.5)
    world.advance(DT / 2)
    flier = world.add_body("dynamic", bd.Ball(0.1), translation=(0, 20), ccd_enabled=True)
    flier.add_force((0.1, 0))
    flier.apply_torque(0.001)
    flier.apply_impulse((0, 0.1), wake_up=False)
    world.add_projectile((0, 30), (3, 0), gravity_scale=1, lifetime=math.inf, exclude=[flier])
    lift.set_next_kinematic_translation((0.1, 5))
    world.remove(doomed)
    return world


def story(world, steps=120):
    events = [
        (e.collider1.id, e.collider2.id, e.started, e.removed)
        for e in play(world, steps)
        if isinstance(e, bd.CollisionEvent)
    ]
    return events, world.snapshot()
