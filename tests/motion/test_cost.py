"""What a step costs, without a clock: the calls that it makes, and its solves."""

import gc
import sys

import numpy as np
import pytest
from builders import box, close, floored, python

import bodies as bd
from benchmarks import machines
from benchmarks.rigs import Bodies


def calls_in_a_step(world, steps=64):
    """The mean count of calls of Python functions, of NumPy's and others in C, and of solves."""
    counts = {"call": 0, "c_call": 0, "solves": 0}

    def count(_frame, event, _):
        if event in counts:
            counts[event] += 1

    gc.collect()  # or the finalisers of older worlds might be counted
    for _ in range(steps):
        sys.setprofile(count)
        try:
            world.step()
        finally:
            sys.setprofile(None)
        counts["c_call"] -= 1  # that of `setprofile`
        counts["solves"] += world.stats.solves
    return [each / steps for each in counts.values()]


def resting_boxes():
    world = floored(allow_sleep=False)
    for i in range(5):
        box(world, 2 * i)
    return world


def slider_crank():
    world = bd.World()
    frame = world.add_body("fixed")
    crank, rod, piston = box(world, 0.5, 0), box(world, 2.5, 0), box(world, 4, 0)
    world.add_joint(bd.Revolute(anchor2=(-0.5, 0)), frame, crank).set_motor(2, 1000)
    world.add_joint(bd.Revolute((0.5, 0), (-1.5, 0)), crank, rod)
    world.add_joint(bd.Revolute((1.5, 0)), rod, piston)
    world.add_joint(bd.Prismatic(), frame, piston)
    return world


def car():
    machines.car(rig := Bodies())
    return rig.world


@pytest.mark.parametrize(
    ("scene", "most"),
    [(resting_boxes, (97, 118, 1)), (slider_crank, (175, 175, 1)), (car, (415, 500, 1))],
)
def test_a_step_of_a_small_world_makes_few_calls(scene, most):
    world = scene()
    world.run(1)
    counts = calls_in_a_step(world)
    assert all(count <= limit for count, limit in zip(counts, most, strict=True)), counts


def crates(count, speed, **options):
    """Rows of them that slide along shelves of ice."""
    world = bd.World()
    for shelf in range(count // 10):
        world.add_collider(bd.Cuboid(500, 0.1), translation=(0, 3 * shelf - 0.1), friction=0)
    places = [(i % 10 * 3, i // 10 * 3 + 0.5) for i in range(count)]
    group = world.add_bodies("dynamic", translations=places, linvel=(speed, 0), **options)
    group.add_collider(bd.Cuboid(0.5, 0.5), friction=0)
    world.run(0.2)
    return world


def test_no_python_runs_for_a_ccd_body_that_is_too_slow_to_pass_anything():
    few, many = (calls_in_a_step(crates(n, 2, ccd_enabled=True), 16)[0] for n in (20, 200))
    assert many <= few + 2


def test_a_fast_ccd_body_that_only_slides_is_ruled_out_in_arrays():
    few, many = (calls_in_a_step(crates(n, 30, ccd_enabled=True), 4)[0] for n in (20, 200))
    assert (many - few) / 180 < 15


def test_no_python_runs_for_a_body_that_is_too_slow_to_pass_a_wall():
    few, many = (calls_in_a_step(crates(n, 3), 16)[0] for n in (20, 200))
    assert many <= few + 2


def test_a_crowd_of_shots_is_stopped_in_arrays_and_in_one_solve():
    counts = []
    for count in (100, 400):
        world = bd.World((0, 0))
        world.add_collider(bd.Segment((0.5, -1), (0.5, count)))
        places = [(0, y) for y in range(count)]
        shots = world.add_bodies("dynamic", bd.Ball(0.05), translations=places)
        world.step()
        shots.linvels = (60, 0)
        counts.append(calls_in_a_step(world, 1))
        assert shots.translations[:, 0] == close([0.451] * count, 0.0005)
    assert (counts[1][0] - counts[0][0]) / 300 < 8 and counts[1][2] == 1


def test_a_crowded_row_that_bears_nothing_takes_one_solve():
    world = floored(allow_sleep=False)
    world.add_bodies("dynamic", bd.Ball(0.4), translations=[(0.7 * i, 0.4) for i in range(100)])
    assert calls_in_a_step(world)[2] == 1


def test_a_reset_a_steady_pull_and_a_dash_over_a_floor_joint_are_no_jolts():
    world = bd.World((0, 0))
    floor, player, held = world.add_body("fixed"), box(world, -9), box(world, 1, 0)
    wheel = box(world, 9, 0, angvel=9.5)
    world.add_joint(bd.Friction(1), floor, player)
    world.add_joint(bd.Revolute(), floor, held, at=(0, 0))
    world.add_joint(bd.Revolute(), floor, wheel, at=(9, 0))
    world.run(2, lambda _: held.apply_force((1000, 0)))
    held.apply_force((1000, 0))
    player.linvel, wheel.angvel = (0, 30), 0
    assert calls_in_a_step(world, 1)[2] == 1


def test_a_wheel_that_spins_up_is_no_jolt_unless_something_hangs_from_its_rim():
    world = bd.World((0, 0))
    wheel = world.add_body("dynamic", bd.Ball(0.5))
    axle = world.add_joint(bd.Revolute(), world.add_body("fixed"), wheel)
    axle.set_motor(30, 1e5)
    assert calls_in_a_step(world, 1)[2] == 1
    world.add_joint(bd.Rod(4, anchor1=(0.5, 0)), wheel, box(world, *wheel.local_to_world((0.5, 4))))
    axle.set_motor(-30, 1e5)
    assert calls_in_a_step(world, 1)[2] == 4


def test_a_force_that_a_wall_already_bears_takes_one_solve():
    world = floored()
    box(world, 1, body_type="fixed")
    crate = box(world)
    world.run(1, lambda _: crate.apply_force((1000, 0)))
    crate.apply_force((1000, 0))
    assert calls_in_a_step(world, 1)[2] == 1


def test_no_frame_stalls_to_import_a_module():
    code = """
    import sys
    known = set(sys.modules)
    world = floored()
    for i in range(5):  # fast balls, that wake sleepers in the middle of a step
        box(world, 2 * i)
        world.add_body("dynamic", bd.Ball(0.1), translation=(2 * i, 10 + i))
    world.run(2)
    world.rewind(world.checkpoint())
    world.step()
    print(sorted(set(sys.modules) - known))
    """
    assert python(code) == "[]\n"


def iterations_in_a_step(world):
    asked = []

    def note(frame, event, _):
        if event == "call" and frame.f_code.co_name == "set_iterations":
            asked.append(frame.f_locals["iterations"])

    sys.setprofile(note)
    try:
        world.step()
    finally:
        sys.setprofile(None)
    return max(asked)


@pytest.mark.parametrize("plates", [1, 2])
def test_light_bodies_get_many_iterations_only_while_they_are_pinched(plates):
    world = floored(allow_sleep=False)
    crate = box(world, mass=200)
    for y in range(plates):
        world.add_body("dynamic", bd.Cuboid(0.4, 0.1), translation=(0, 1.1 + 0.2 * y), mass=1)
    world.run(1)
    assert iterations_in_a_step(world) <= 16
    lid = box(world, 0, height := 1.5 + 0.2 * plates, mass=200)
    world.run(1)
    assert iterations_in_a_step(world) > 500
    assert (crate.translation.y, lid.translation.y) == close((0.5, height), 0.005)


def test_a_pair_that_touches_nothing_else_gets_the_least_iterations_which_suffice():
    world = bd.World((0, 0))
    heavy, light = box(world, mass=6, linvel=(1, 0)), box(world, 0.999, mass=1)
    assert iterations_in_a_step(world) == world.iterations
    assert (heavy.linvel.x, light.linvel.x) == close((6 / 7, 6 / 7), 1e-4)


def test_a_new_mass_costs_a_few_calls_for_each_joint():
    world, calls = bd.World((0, 0)), []
    hub = box(world)
    for i in range(100):
        world.add_joint(bd.Friction(1, 1), hub, box(world, 2 + 2 * i))
    sys.setprofile(lambda _frame, event, _: calls.append(event == "call"))
    hub.mass = 7
    sys.setprofile(None)
    assert sum(calls) < 20 * 100  # to build a joint anew takes five times as many


def test_the_stats_tell_the_work_of_a_step_and_why():
    world = floored()
    assert world.stats == bd.Stats()
    stack = [box(world, 0, 0.5 + i) for i in range(3)]
    world.step()
    assert world.stats == bd.Stats(1, "calm", 16, awake=3, contacts=3, sweeps=0)
    box(world, 0, 3.6).linvel = (0, -12)
    world.add_body("dynamic", bd.Ball(0.05), translation=(9, 9), linvel=(300, 0))
    world.step()
    assert (world.stats.solves, world.stats.reason, world.stats.sweeps) == (4, "landing", 4)
    world.remove(world.bodies[-1])
    world.run(3)
    assert stack[0].is_sleeping and world.stats == bd.Stats()


def test_shards_that_start_in_each_other_are_not_swept_pair_by_pair():
    world, rng = floored(), np.random.default_rng(0)
    places, linvels = rng.uniform(2, 2.4, (100, 2)), rng.normal(0, 10, (100, 2))
    shard = bd.Cuboid(0.1, 0.1)
    world.add_bodies("dynamic", shard, translations=places, linvel=linvels, ccd_enabled=True)
    calls, _, _ = calls_in_a_step(world, 1)
    assert world.stats.contacts > 2000 and calls < 5 * world.stats.contacts
