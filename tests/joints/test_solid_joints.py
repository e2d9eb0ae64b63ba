"""Chains, limits, motors and pendulums at the default settings, at several sizes and in pixels."""

import math
import random
from itertools import pairwise

import pytest
from builders import box, close, floored, gap, play, weightless

import bodies as bd


def scaled(unit, **options):
    return bd.World((0, -9.81 * unit), length_unit=unit, **options)


def worst(world, steps, measure):
    values = []
    play(world, steps, lambda _: values.append(measure()))
    return max(values)


@pytest.mark.sample(1)
@pytest.mark.parametrize(
    ("unit", "length", "load", "stretch"),
    [(1, 0.4, 100, 0.04), (100, 0.4, 100, 0.04), (1, 0.1, 100, 0.09), (1, 2, 1000, 0.05)],
)
@pytest.mark.parametrize("kind", ["hinges", "ropes"])
def test_a_chain_swings_a_heavy_load(unit, length, load, stretch, kind):
    world, size = scaled(unit), length * unit
    parts = [world.add_body("fixed")]
    for i in range(1, 16):
        parts.append(world.add_body("dynamic", translation=(i * size, 0)))
        parts[-1].add_collider(
            bd.Cuboid(size / 2, size / 10), mask=0, density=load if i == 15 else 1
        )
    spec = bd.Rope(size) if kind == "ropes" else bd.Revolute((size / 2, 0), (-size / 2, 0))
    joints = [world.add_joint(spec, a, b) for a, b in pairwise(parts)]
    allowed = size * (kind == "ropes")
    assert worst(world, 240, lambda: sum(map(gap, joints)) / 15 - allowed) < stretch * size


@pytest.mark.sample(2)
@pytest.mark.parametrize("angle", [-0.5, 0, 0.1])
@pytest.mark.parametrize("kind", ["rods", "bobs", "planks"])
def test_a_double_pendulum_keeps_most_of_its_energy(kind, angle):
    world, ahead = bd.World(), bd.heading(angle)
    shape, back = (bd.Cuboid(0.5, 0.05), 0.5) if kind == "planks" else (bd.Ball(0.1), 0)
    above = world.add_body("fixed")
    for i in (0, 1):
        place = ahead * (i + 1 - back)
        link = world.add_body("dynamic", shape, translation=place, rotation=angle, mass=1)
        if kind == "rods":
            world.add_joint(bd.Rod(1), above, link)
        else:
            world.add_joint(bd.Revolute(), above, link, at=ahead * i)
        above = link

    def energy():
        heights = sum(body.translation.y for body in world.bodies) + 3 - 2 * back
        return sum(body.kinetic_energy for body in world.bodies) + 9.81 * heights

    before = energy()
    world.run(30)
    assert 0.7 < energy() / before < 1.02


@pytest.mark.parametrize("parts", [3, 4, 6, 8])
def test_a_welded_cantilever_is_as_good_as_rigid(parts):
    world = bd.World()
    tip = world.add_body("fixed")
    for i in range(parts):
        part = world.add_body("dynamic", bd.Cuboid(0.5, 0.25), translation=(i + 0.5, 0))
        world.add_joint(bd.Weld(), tip, part, at=(i, 0))
        tip = part
    for _ in range(150):
        world.step()
        assert abs(tip.translation.y) < 0.005 * parts
    assert tip.is_sleeping


def test_the_worlds_iterations_also_go_to_closing_gaps():
    world = weightless(iterations=1000, max_substeps=1)
    parts = [world.add_body("fixed"), *(box(world, 2 * i + 0.1, 0) for i in range(1, 11))]
    for a, b in pairwise(parts):
        world.add_joint(bd.Rod(2), a, b)
    world.step()
    assert [body.translation.x for body in parts[1:]] == close(list(range(2, 21, 2)), 1e-4)


def test_a_tonne_that_falls_on_light_wheels_ends_on_its_axles():
    world = floored()
    cart = world.add_body("dynamic", bd.Cuboid(1, 0.1), translation=(0, 3), mass=1000)
    axles = []
    for x in (-0.9, 0.9):
        wheel = world.add_body("dynamic", bd.Ball(0.1), translation=(x, 2.8), mass=1.5)
        axles.append(world.add_joint(bd.Revolute(), cart, wheel, at=wheel.translation))
    world.run(3)
    assert cart.is_sleeping and cart.translation.y == close(0.3, 0.005)
    assert max(map(gap, axles)) < 0.001


def test_a_ball_on_a_rope_keeps_swinging():
    world = bd.World()
    bob = world.add_body("dynamic", bd.Ball(0.1), translation=bd.heading(-0.3) * 2)
    world.add_joint(bd.Rope(2), world.add_body("fixed"), bob)
    world.run(9)
    assert worst(world, 200, lambda: bob.translation.y) == close(2 * math.sin(-0.3), 0.02)


@pytest.mark.parametrize("most", [1, 4])
@pytest.mark.parametrize("speed", [-200, -3, 20, 90])
@pytest.mark.parametrize("motor", [False, True])
def test_a_limit_acts_before_it_is_passed(most, speed, motor):
    for spec in (bd.Revolute(limits=(-0.3, 0.7)), bd.Prismatic(limits=(-0.3, 0.7))):
        world = weightless(max_substeps=most)
        body = box(world, 0, 0, linvel=(speed, 0), angvel=speed)
        joint = world.add_joint(spec, world.add_body("fixed"), body)
        joint.set_motor(speed, 1e4 * motor)
        assert worst(world, 20, lambda joint=joint: abs(joint.position - 0.2)) < 0.5 + 1e-6
        assert joint.position == close(0.7 if speed > 0 else -0.3, 1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_a_thrown_ragdoll_keeps_its_limits_and_comes_to_rest(seed):
    rng, world = random.Random(seed), floored({"groups": 1})
    part = {"groups": 2, "mask": 1}
    torso = world.add_body("dynamic", translation=(0, 4), angvel=rng.uniform(-15, 15))
    torso.add_collider(bd.Cuboid(0.15, 0.35), density=3, **part)
    for height in (0.3, 0.3, -0.35, -0.35):
        above, anchor = torso, (0, height)
        for _ in range(2):
            limb = world.add_body("dynamic", translation=above.local_to_world(anchor) - (0, 0.2))
            limb.add_collider(bd.Capsule(0.15, 0.05), **part)
            world.add_joint(bd.Revolute(anchor, (0, 0.2), (-0.5, 0.7)), above, limb)
            above, anchor = limb, (0, -0.2)
    excess = worst(world, 240, lambda: max(abs(joint.position - 0.1) for joint in world.joints))
    world.run(4)  # one of them teeters on its head for a while
    assert excess - 0.6 < math.radians(2) and torso.is_sleeping


@pytest.mark.parametrize("arm", [1, 10])
def test_a_pin_far_from_a_light_body_holds_it_on_its_limit_at_one_iteration(arm):
    world = bd.World(iterations=1)
    body = world.add_body("dynamic", bd.Ball(0.05), translation=(arm, 0))
    joint = world.add_joint(bd.Revolute((0, 0), (-arm, 0), (0, 1)), world.add_body("fixed"), body)
    assert worst(world, 40, lambda: gap(joint) + abs(joint.position)) < 1e-9
    assert joint.force == close(9.81 * body.mass)


@pytest.mark.parametrize("spec", [bd.Revolute(limits=(0, 1)), bd.Prismatic(limits=(0, 1))])
def test_a_motor_sleeps_only_when_it_is_stalled_at_its_limit(spec):
    world = weightless()
    body = box(world, 0, 0)
    joint = world.add_joint(spec, world.add_body("fixed"), body)
    joint.set_motor(0.04, 100)
    world.run(2)
    body.sleep()
    assert not body.is_sleeping
    joint.set_motor(2, 100)
    world.run(2)
    assert body.is_sleeping and bd.World.restore(world.snapshot()).bodies[0].is_sleeping
    joint.set_motor(-2, 100)
    world.run(1)
    assert joint.position == close(0, 1e-6)


@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize(
    "spec",
    [
        lambda u: bd.Revolute((u, 0), (-u, 0), (0.5, 1)),
        lambda u: bd.Prismatic((0, u / 2), limits=(0, 2 * u)),
        lambda u: bd.Weld((u, u / 3), (-u, 0)),
        lambda u: bd.Rope(2 * u),
    ],
)
def test_a_joint_built_open_or_past_its_limits_closes_at_once_and_adds_no_speed(unit, spec):
    world = weightless(length_unit=unit)
    square = bd.Cuboid(unit / 2, unit / 2)
    ends = [world.add_body("dynamic", square, translation=(x * unit, 0)) for x in (0, 2.7)]
    joint = world.add_joint(spec(unit), *ends)
    play(world, 5)
    if isinstance(joint.spec, bd.Prismatic | bd.Rope):
        assert gap(joint) == close(2 * unit, 0.005 * unit)
    else:
        assert gap(joint) < 0.005 * unit
    assert not isinstance(joint.spec, bd.Revolute) or joint.position > 0.495
    assert [(body.linvel, body.angvel) for body in ends] == [((0, 0), 0)] * 2


def test_a_light_foot_under_a_heavy_body_rises_out_of_the_ground():
    world = floored(allow_sleep=False)
    foot = world.add_body("dynamic", bd.Cuboid(0.3, 0.1), translation=(0, 0))
    world.add_joint(bd.Weld((0, 0.6)), foot, box(world, 0, 0.6, additional_mass=2))
    play(world, 90)
    assert foot.translation.y == close(0.1, 0.005)


@pytest.mark.parametrize("unit", [1, 100])
def test_a_sprung_cart_stays_parked_at_its_true_height(unit):
    world = scaled(unit)
    world.add_collider(bd.Cuboid(50 * unit, unit), translation=(0, -unit))
    chassis = world.add_body("dynamic", translation=(0, 1.4 * unit))
    chassis.add_collider(bd.Cuboid(unit, unit / 4), density=10)
    stiffness = 50 * chassis.mass
    for x in (-unit, unit):
        foot = world.add_body("dynamic", bd.Ball(0.4 * unit), translation=(x, 0.4 * unit))
        world.add_joint(bd.Prismatic((x, 0), axis=(0, 1)), chassis, foot)
        world.add_joint(bd.Spring(unit, stiffness, stiffness / 10, (x, 0)), chassis, foot)
    world.run(5)
    assert chassis.is_sleeping and chassis.translation / unit == close((0, 1.4 - 0.0981), 0.003)


CHANGES = {
    "shorter dt": lambda world: setattr(world, "dt", world.dt / 5),
    "longer dt": lambda world: setattr(world, "dt", world.dt * 2),
    "substeps": lambda world: setattr(world, "substeps", 3),
    "max_substeps": lambda world: setattr(world, "max_substeps", 1),
    "restore": lambda world: bd.World.restore(world.snapshot()),
}


@pytest.mark.sample(2)
@pytest.mark.parametrize("change", CHANGES)
def test_a_resting_chain_keeps_its_load(change):
    world = bd.World(allow_sleep=False)
    parts = [world.add_body("fixed"), *(box(world, 0, -1.5 * i) for i in range(1, 13))]
    for above, link in pairwise(parts):
        world.add_joint(bd.Revolute(anchor2=(0, 1.5)), above, link)
    world.run(8)
    world = CHANGES[change](world) or world
    assert worst(world, 60, lambda: abs(world.joints[0].force / (12 * 9.81) - 1)) < 0.01


@pytest.mark.sample(1)
@pytest.mark.parametrize("spec", [bd.Revolute((0.5, 0)), bd.Rope(1, (0.5, 0)), bd.Weld((0.5, 0))])
def test_a_tug_that_nobody_can_win_does_not_blow_up(spec):
    world = bd.World()
    post = world.add_body("fixed")
    winch = world.add_body("kinematic_velocity", translation=(1, 0), linvel=(0.2, 0))
    link = world.add_body("dynamic", bd.Cuboid(0.5, 0.1), translation=(0.5, 0))
    world.add_joint(bd.Revolute((-0.5, 0)), link, post)
    world.add_joint(spec, link, winch)
    world.run(15)
    assert link.enabled and link.translation.length < 5


def heavy_chain(kind, length, angle):
    """Twenty links from a hook at the origin. The last weighs 1,000 times as much."""
    world, way = bd.World(), bd.heading(angle) * length
    last, anchors = world.add_body("fixed"), ((length / 2, 0), (-length / 2, 0))
    last.rotation = angle
    for i in range(1, 21):
        link = world.add_body("dynamic", translation=way * i, rotation=angle)
        link.add_collider(bd.Ball(length / 5), mask=0, density=1000 if i == 20 else 1)
        world.add_joint(bd.Revolute(*anchors) if kind is bd.Revolute else kind(length), last, link)
        last = link
    return world, last


@pytest.mark.sample(1)
@pytest.mark.parametrize(("length", "angle"), [(0.2, 0), (0.3, 0.5)])
@pytest.mark.parametrize("kind", [bd.Revolute, bd.Rope, bd.Rod])
def test_a_chain_swings_1000_times_a_link_and_gains_nothing(kind, length, angle):
    world, load = heavy_chain(kind, length, angle)
    start, reaches, heights = load.translation.y, [], []
    for _ in range(150):
        world.step()
        reaches.append(load.translation.length / (20 * length))
        heights.append(load.translation.y + load.kinetic_energy / (load.mass * 9.81))
    assert max(reaches) < 1.1 and max(heights) < start + 0.02 * 20 * length


def test_a_rope_that_is_reeled_in_by_new_specs_keeps_its_load():
    world, load = heavy_chain(bd.Rope, 0.2, -math.pi / 2)
    world.run(1.5)
    height = load.translation.y
    for _ in range(20):
        for joint in world.joints:
            joint.spec = bd.Rope(joint.spec.length - 1e-6)
        world.step()
    assert load.translation.y > height - 0.002


@pytest.mark.parametrize("unit", [0.01, 1, 100])
@pytest.mark.parametrize("others", [0, 13])
def test_a_slow_slider_reaches_its_limit_in_any_unit(unit, others):
    world = weightless(length_unit=unit)
    rail = world.add_body("fixed")
    for _ in range(1 + others):
        cart = world.add_body("dynamic", additional_mass=1)
        joint = world.add_joint(bd.Prismatic(limits=(0, 0.03 * unit)), rail, cart)
        joint.set_motor(0.02 * unit, 1e9)
    world.run(2.2)
    assert joint.position / unit == close(0.03, 1e-6) and cart.is_sleeping
