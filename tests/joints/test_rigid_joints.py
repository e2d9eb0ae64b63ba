"""A rigid joint is rigid, and does no work. Each answer is statics or a conservation law."""

import math
import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from builders import close, weightless

import bodies as bd

GHOSTS = {"groups": 2, "mask": 1}  # they meet the scenery, but not each other


def pratt(bays, unit=1, **options):
    """A truss of rods with square bays of 1 m, and nodes of 2 kg. Nothing holds it yet."""
    world = bd.World((0, -10 * unit), length_unit=unit)

    def node(x, y):
        body = world.add_body("dynamic", translation=(x * unit, y * unit))
        body.add_collider(bd.Ball(0.1 * unit), mass=2, **GHOSTS)
        return body

    def rod(a, b):
        return world.add_joint(bd.Rod(abs(b.translation - a.translation)), a, b, **options)

    low, high = ([node(x, y) for x in range(bays + 1)] for y in (0, 1))
    for i in range(bays):
        rod(low[i], low[i + 1])
        rod(high[i], low[i + 1]) if i < bays / 2 else rod(low[i], high[i + 1])
    for a, b in zip(low, high, strict=True):
        rod(a, b)
    return world, low, high, [rod(a, b) for a, b in pairwise(high)]


def support(world, low, kind, friction=0):
    unit = world.length_unit
    for end, spec in ((low[0], bd.Revolute()), (low[-1], bd.Prismatic())):
        if kind == "pins":
            world.add_joint(spec, world.add_body("fixed"), end, at=end.translation)
        else:
            place, end.lock_rotation = end.translation - (0, 0.6 * unit), True
            world.add_collider(
                bd.Cuboid(0.5 * unit, 0.5 * unit), translation=place, friction=friction
            )


def middle_moment(bays, load):
    return 40 * bays**2 / 8 + 10 * load * bays / 4


@pytest.mark.parametrize("kind", ["pins", "piers"])
@pytest.mark.parametrize(("bays", "unit"), [(4, 1), (20, 1), (20, 100), (20, 0.01), (60, 1)])
def test_a_truss_is_rigid_and_has_the_forces_of_statics_from_the_first_step(kind, bays, unit):
    world, low, _, chords = pratt(bays, unit)
    support(world, low, kind)
    low[bays // 2].mass += 500
    for _ in range(60):
        world.step()
        assert low[bays // 2].translation.y / unit == close(0, 0.002)
        assert chords[bays // 2].force / unit == pytest.approx(middle_moment(bays, 500), rel=0.02)
    assert low[0].is_sleeping


@pytest.mark.parametrize(("margin", "breaks"), [(1.05, False), (0.95, True)])
def test_a_truss_breaks_at_the_load_of_statics(margin, breaks):
    world, low, *_ = pratt(20, break_force=margin * middle_moment(20, 0))
    support(world, low, "pins")
    count = len(world.joints)
    world.run(1)
    assert (len(world.joints) < count) == breaks


def test_redundant_rods_share_a_load_and_do_not_stress_each_other():
    world, low, high, chords = pratt(12)
    support(world, low, "pins")
    twin = world.add_joint(bd.Rod(1), high[6], high[7])
    world.run(1)
    assert low[6].translation.y == close(0, 0.001)
    assert chords[6].force + twin.force == pytest.approx(middle_moment(12, 0), rel=0.02)


@pytest.mark.parametrize("kind", ["pins", "piers"])
def test_a_truss_stays_straight_while_a_tonne_drives_over_it(kind):
    world, low, high, _ = pratt(16)
    support(world, low, kind, friction=1)
    for a, b in pairwise(high):
        plank = world.add_body("dynamic", translation=(a.translation + b.translation) / 2)
        plank.add_collider(bd.Cuboid(0.5, 0.1), mass=5, **GHOSTS)
        for end in (a, b):
            world.add_joint(bd.Revolute(), plank, end, at=end.translation)
    car = world.add_body("dynamic", bd.Cuboid(1, 0.1), translation=(2, 2), mass=1000)
    for x in (1.2, 2.8):
        wheel = world.add_body("dynamic", bd.Ball(0.4), translation=(x, 1.5), mass=20)
        world.add_joint(bd.Revolute(), car, wheel, at=(x, 1.5)).set_motor(-12, 800)
    for _ in range(150):
        world.step()
        assert low[8].translation.y == close(low[0].translation.y, 0.01)
    assert car.translation.x > 8 and car.translation.y == close(2, 0.03)


def beam(world, count):
    places = [(i / 2 + 0.25, 0.05) for i in range(count)]
    parts = list(world.add_bodies("dynamic", bd.Cuboid(0.25, 0.05), translations=places))
    for a, b in pairwise(parts):
        world.add_joint(bd.Weld((0.25, 0), (-0.25, 0)), a, b)
    return parts


@pytest.mark.parametrize("count", [4, 20, 40])
def test_a_crate_lands_dead_on_a_light_welded_beam_between_piers(count):
    world = bd.World()
    middle = beam(world, count)[count // 2]
    for x in (0, count / 2):
        world.add_collider(bd.Cuboid(0.2, 0.2), translation=(x, -0.2))
    crate = world.add_body("dynamic", bd.Cuboid(0.2, 0.2), translation=(count / 4, 1.5), mass=5)
    for _ in range(180):
        world.step()
        assert middle.translation.y == close(0.05, 0.01) and crate.linvel.y < 0.05
    assert crate.is_sleeping


@pytest.mark.parametrize("drive", ["limit", "motor", "servo"])
def test_a_long_boom_is_held_level_by_what_holds_its_hinge(drive):
    world = bd.World((0, -10))
    parts = beam(world, 20)
    spec = bd.Revolute(limits=(0, 1)) if drive == "limit" else bd.Revolute()
    hinge = world.add_joint(spec, world.add_body("fixed"), parts[0], at=(0, 0.05))
    if drive == "motor":
        hinge.set_motor(0, 60)
    elif drive == "servo":
        hinge.set_servo(0, 1e6, 1e4)
    world.run(1)
    assert parts[-1].translation.y == close(0.05, 0.005)
    assert hinge.torque == pytest.approx(50, rel=0.01)


def test_a_motor_too_weak_for_a_boom_gives_just_its_torque():
    world = bd.World((0, -10))
    parts = beam(world, 20)
    world.add_joint(bd.Revolute(), world.add_body("fixed"), parts[0], at=(0, 0.05)).set_motor(0, 40)
    world.run(0.5)
    assert [each.angvel for each in parts] == close([-10 / (100 / 3) * 0.5] * 20, 0.002)


def test_each_servo_of_a_long_arm_is_as_stiff_as_asked():
    world, hinges = bd.World((0, -10)), []
    last = world.add_body("fixed")
    for i in range(10):
        part = world.add_body("dynamic", bd.Cuboid(0.5, 0.05), translation=(i + 0.5, 0), mass=1)
        hinges.append(world.add_joint(bd.Revolute(), last, last := part, at=(i, 0)))
        hinges[-1].set_servo(0, 1e5, 1e4)
    world.run(3)
    torques = np.array([10 * (10 - i) ** 2 / 2 for i in range(10)])
    assert [-hinge.position for hinge in hinges] == close(torques / 1e5, 1e-4)


def test_a_structure_too_large_for_exact_forces_falls_back_on_iterations():
    world, low, *_ = pratt(250)
    for node in low[::2]:
        world.add_joint(bd.Revolute(), world.add_body("fixed"), node, at=node.translation)
    world.run(0.3)
    assert max(abs(node.translation.y) for node in low) < 0.01


def shaken_truss():
    world, low, *_ = pratt(40)
    support(world, low, "piers")
    world.add_body("dynamic", bd.Cuboid(1, 0.2), translation=(13, 1.6), mass=300)
    return world


def test_a_rewind_replays_a_structure_to_the_bit():
    world = shaken_truss()
    world.run(0.2)
    checkpoint, ends = world.checkpoint(), []
    for _ in range(2):
        world.run(0.3)
        ends.append(world.group(world.bodies).translations.tobytes())
        world.rewind(checkpoint)
    assert ends[0] == ends[1]


def test_the_threads_of_blas_change_no_bit():
    code = (
        "from test_rigid_joints import shaken_truss\n"
        "world = shaken_truss()\n"
        "world.run(0.4)\n"
        "print(world.group(world.bodies).translations.tobytes().hex())"
    )
    paths = os.pathsep.join([os.path.dirname(__file__), *sys.path])
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", code],
            env=os.environ | {"OPENBLAS_NUM_THREADS": threads, "PYTHONPATH": paths},
        )
        for threads in ("1", "4")
    }
    assert len(outputs) == 1


def pendulum(world, spec, length, degrees):
    place = bd.heading(math.radians(degrees - 90)) * length
    bob = world.add_body("dynamic", bd.Ball(length / 20), translation=place)
    specs = {"hinge": bd.Revolute(anchor2=-place), "rod": bd.Rod(length), "rope": bd.Rope(length)}
    world.add_joint(specs[spec], world.add_body("fixed"), bob)
    return bob


def widest_swing(world, bob):
    swings = []
    world.run(4, lambda _: swings.append(math.atan2(bob.translation.x, -bob.translation.y)))
    return math.degrees(max(swings))


@pytest.mark.parametrize("spec", ["hinge", "rod", "rope"])
def test_a_short_pendulum_keeps_its_swing(spec):
    world = bd.World()
    bob = pendulum(world, spec, 0.25, 60)
    world.run(30)
    assert widest_swing(world, bob) == close(60, 0.5)


def test_a_pendulum_keeps_its_swing_while_other_bodies_change_the_solves():
    world = bd.World()
    bob = pendulum(world, "hinge", 1, 60)
    world.add_collider(bd.Cuboid(1, 1), translation=(50, -1))
    ball = world.add_body("dynamic", bd.Ball(0.1), translation=(50, 0.1))
    for _ in range(12):
        world.run(2.05 - 1 / 30)  # about a period, so that errors would add up
        ball.translation, ball.linvel = (50, 0.6), (0, -20)
        world.run(1 / 6)
    assert widest_swing(world, bob) == close(60, 0.5)


@pytest.mark.parametrize(("count", "length"), [(2, 0.25), (2, 1), (3, 0.5)])
def test_a_chain_of_bars_keeps_its_energy(count, length):
    world, bars, seen = bd.World((0, -10)), [], []
    last = world.add_body("fixed")
    for i in range(count):
        bars.append(world.add_body("dynamic", translation=((i + 0.5) * length, 0)))
        bars[-1].add_collider(bd.Cuboid(length / 2, length / 20), mass=1, mask=0)
        world.add_joint(bd.Revolute(), last, last := bars[-1], at=(i * length, 0))
    world.run(8)
    world.run(2, lambda _: seen.append(sum(b.kinetic_energy + 10 * b.translation.y for b in bars)))
    assert np.mean(seen) == close(0, 0.02 * 10 * length * count**2 / 2)


@pytest.mark.parametrize("rate", [10, 50])
def test_a_rotor_spins_on(rate):
    world = weightless()
    bar = world.add_body("dynamic", bd.Cuboid(0.5, 0.05), translation=(0.5, 0))
    bar.linvel, bar.angvel = (0, rate / 2), rate
    world.add_joint(bd.Revolute(), world.add_body("fixed"), bar, at=(0, 0))
    world.run(1)
    settled = bar.angvel
    world.run(5)
    assert bar.angvel == pytest.approx(settled, rel=0.001) == pytest.approx(rate, rel=0.05)


def test_a_bead_flies_out_along_a_free_rail_and_slows_it_as_momentum_says():
    world = weightless()
    rail = world.add_body("dynamic", bd.Cuboid(3, 0.05), mass=1, angvel=4)
    world.add_joint(bd.Revolute(), world.add_body("fixed"), rail)
    bead = world.add_body("dynamic", bd.Ball(0.1), translation=(0.5, 0), mass=1)
    bead.linvel, bead.angvel = (0, 2), 4
    world.add_joint(bd.Prismatic(), rail, bead)
    before = rail.kinetic_energy + bead.kinetic_energy
    world.run(1.5)
    assert rail.kinetic_energy + bead.kinetic_energy == pytest.approx(before, rel=0.01)
    assert bead.translation.length > 3


def test_a_motor_with_no_load_reaches_200_radians_a_second():
    world = weightless()
    bar = world.add_body("dynamic", bd.Cuboid(0.25, 0.02), translation=(0.25, 0), mass=1)
    hinge = world.add_joint(bd.Revolute(), world.add_body("fixed"), bar, at=(0, 0))
    hinge.set_motor(200, 100)
    world.run(1)
    assert (bar.angvel, hinge.motor_force) == close((200, 0), 0.1)


def test_a_crate_held_by_friction_stays_on_its_spot_of_a_turntable():
    world = weightless()
    disc = world.add_body("kinematic_velocity", angvel=1.5)
    crate = world.add_body("dynamic", bd.Cuboid(0.5, 0.5), translation=(1, 0), mass=1)
    crate.linvel, crate.angvel = (0, 1.5), 1.5
    world.add_joint(bd.Friction(5, 5), disc, crate)
    world.run(20)
    assert disc.world_to_local(crate.translation) == close((1, 0), 0.001)


def test_a_spring_of_15_hertz_keeps_its_amplitude_from_the_first_step():
    world, seen = weightless(), []
    bob = world.add_body("dynamic", bd.Ball(0.05), translation=(1.1, 0), mass=1)
    world.add_joint(bd.Spring(1, (math.tau * 15) ** 2, 0), world.add_body("fixed"), bob)
    world.run(3, lambda _: seen.append(bob.translation.x - 1))
    assert max(seen[-120:]) == close(0.1, 0.005)


def test_a_pendulum_that_cannot_turn_survives_a_change_of_the_solves():
    world = bd.World()
    bob = world.add_body("dynamic", bd.Ball(0.1), translation=(0, -1), lock_rotation=True)
    world.add_joint(bd.Rod(1), world.add_body("fixed"), bob)
    world.step()
    bob.linvel = (40, 0)
    world.run(1)
    assert world.stats.solves > 1 and abs(bob.linvel) == pytest.approx(40, rel=0.05)
