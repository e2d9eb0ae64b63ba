"""A rope over two points: length1 + ratio × length2 stays at most what it was."""

import pickle

import pytest
from builders import box, close

import bodies as bd

G, TOP = 9.81, (0, 0.5)


def atwood(world, first, second, ratio=1, x=0, depth=10, anchor=(0, 0)):
    ends = box(world, x - 3, -depth, mass=first), box(world, x + 3, -depth, mass=second)
    return world.add_joint(bd.Pulley((x - 3, 0), (x + 3, 0), anchor, anchor, ratio), *ends)


def rope(joint):
    spec = joint.spec
    first = abs(joint.body1.local_to_world(spec.anchor1) - spec.ground1)
    return first + spec.ratio * abs(joint.body2.local_to_world(spec.anchor2) - spec.ground2)


def energy(world):
    return sum(
        b.mass * (G * b.translation.y + abs(b.linvel) ** 2 / 2) + b.inertia * b.angvel**2 / 2
        for b in world.bodies
    )


@pytest.mark.parametrize("copies", [1, 15])
@pytest.mark.parametrize(
    "first, second, ratio", [(3, 2, 1), (3, 2, 2), (5, 2, 0.1), (1000, 1, 1), (1, 1e6, 1)]
)
def test_atwoods_machine_has_its_acceleration_and_tension_at_once(first, second, ratio, copies):
    world = bd.World()
    joint, *_ = [atwood(world, first, second, ratio, x=10 * i) for i in range(copies)]
    accel = (first - second / ratio) * G / (first + second / ratio**2)
    world.step()
    assert joint.reaction == pytest.approx((0, ratio * first * (G - accel)), rel=1e-4, abs=1e-9)
    world.run(0.5 - world.dt)
    speeds = joint.body1.linvel.y, joint.body2.linvel.y
    assert speeds == pytest.approx((-accel / 2, accel / 2 / ratio), rel=1e-4)
    assert rope(joint) == close(10 + 10 * ratio, 1e-6)


def test_it_works_in_pixels_with_y_down():
    world = bd.World((0, 981), length_unit=100)
    crate = bd.Cuboid(50, 50)
    ends = [world.add_body("dynamic", crate, translation=(99 * m, 500), mass=m) for m in (3, 1)]
    world.add_joint(bd.Pulley((297, 0), (99, 0)), *ends)
    world.run(0.5)
    assert ends[0].linvel == close((0, 981 / 4), 0.01)
    world.run(4)
    assert ends[1].translation == close((99, 1), 0.1)


@pytest.mark.parametrize("anchor", [(0, 0), TOP])
def test_a_swinging_machine_keeps_its_energy_and_its_rope(anchor):
    world = bd.World()
    joint = atwood(world, 2.1, 2, depth=12, anchor=anchor)
    joint.body2.linvel = (3, 0)
    before, length = energy(world), rope(joint)
    for _ in range(600):
        world.step()
        assert energy(world) == close(before, 0.15) and rope(joint) == close(length, 1e-5)


def test_the_rope_goes_slack_and_does_not_push():
    world = bd.World()
    joint = atwood(world, 1, 1)
    joint.body1.linvel = joint.body2.linvel = (0, 5)
    world.run(0.5)
    assert joint.force == 0 and joint.body1.linvel.y == close(5 - G / 2, 1e-4)  # the rope has mass
    world.run(3)
    assert rope(joint) == close(20, 1e-3) and joint.body1.is_sleeping


@pytest.mark.parametrize("masses", [(3, 2), (1, 1000), (1e6, 1)])
def test_a_side_that_is_pulled_all_the_way_up_hangs_there(masses):
    world = bd.World()
    joint = atwood(world, *masses, depth=3)
    for _ in range(300):
        world.step()
        assert rope(joint) < 6.001
    assert sorted(b.translation.y for b in world.bodies) == close([-5.99, -0.01], 1e-3)
    assert joint.body1.is_sleeping and joint.force == pytest.approx(masses[1] * G, rel=1e-4)


@pytest.mark.parametrize("counterweight", [1000, 1300])
def test_a_light_hook_carries_a_tonne_without_shaking(counterweight):
    world = bd.World()
    joint = atwood(world, counterweight, 1, depth=2)
    load = box(world, 3, -4, mass=999, linvel=(0.3, 0))
    world.add_joint(bd.Rope(2), joint.body2, load)
    before = energy(world)
    for _ in range(480):
        world.step()
        assert energy(world) < before + 5
    assert rope(joint) == close(4, 1e-3) and abs(joint.body2.linvel) < 0.5


def test_a_counterweight_on_the_ground_bears_the_difference():
    world = bd.World()
    world.add_collider(bd.Cuboid(1, 0.5), translation=(-3, -11))
    joint = atwood(world, 5, 2)
    world.run(2)
    assert joint.body1.contacts[0].impulse / world.dt == close(3 * G, 1e-3)
    assert joint.body2.is_sleeping and joint.body2.translation.y == close(-10, 0.003)
    joint.body1.apply_impulse((0, 1))
    assert not joint.body2.is_sleeping


@pytest.mark.parametrize("hauler, speed", [("body1", 0.5), ("body2", 2)])
def test_a_kinematic_body_hauls_by_the_ratio_and_lets_its_load_sleep(hauler, speed):
    world = bd.World()
    joint = atwood(world, 1, 1, ratio=2)
    winch = getattr(joint, hauler)
    (load,) = set(world.bodies) - {winch}
    winch.body_type = "kinematic_velocity"
    world.run(2)
    assert load.is_sleeping
    winch.linvel = (0, -1)
    world.run(1)
    assert (load.linvel.y, load.translation.y) == close((speed, speed - 10), 1e-6)


def test_it_keeps_its_length_when_saved_or_reweighed_and_breaks_like_any_joint():
    world = bd.World()
    joint = atwood(world, 3, 2)
    joint.body1.linvel = joint.body2.linvel = (0, 3)
    world.run(0.2)
    joint.body2.mass = 3
    checkpoint, copies = world.checkpoint(), [pickle.loads(pickle.dumps(world))]
    world.remove(joint)
    world.rewind(checkpoint)
    for each in [world, *copies, bd.World.restore(world.snapshot())]:
        each.run(1)
        assert rope(each.joints[0]) == close(20, 1e-3)
    joint.break_force = 20
    world.step()
    assert joint.removed


def test_bad_pulleys_are_refused():
    with pytest.raises(ValueError, match="ratio must be"):
        bd.Pulley((0, 0), (1, 0), ratio=0)
    with pytest.raises(TypeError, match="ground2 must be"):
        bd.Pulley((0, 0), None)
    world = bd.World(bounds=bd.Bounds((-15, -15), (15, 15), wrap=True))
    with pytest.raises(ValueError, match="spans 20"):
        atwood(world, 1, 1)
    assert not world.joints and rope(atwood(world, 1, 1, x=8, depth=5)) == 10
