"""`run` and `advance`, and the integrator against closed forms and conservation laws."""

import math
import random

import numpy as np
import pytest
from builders import DT, box, close, floored, play, sized, weightless

import bodies as bd


@pytest.mark.parametrize(
    ("duration", "count"), [(0, 0), (1, 60), (0.999, 60), (1.001, 61), (0.01, 1), (1e-7, 1)]
)
def test_run_lands_exactly_on_time(duration, count):
    world = weightless()
    body, lengths = box(world, 0, 0, linvel=(1, 0)), []
    assert world.run(duration, lambda w: lengths.append(w.dt)) == count == len(lengths)
    assert (world.time, world.dt) == (duration, DT)
    assert (body.translation.x, sum(lengths)) == close((duration, duration), 1e-12)


def test_a_target_that_is_a_function_of_time_is_met_after_a_short_step():
    world = weightless()
    lift = world.add_body("kinematic_position")
    world.run(0.507, lambda w: lift.set_next_kinematic_translation((w.time + w.dt, 0)))
    assert (lift.translation.x, lift.linvel.x) == close((0.507, 1))


@pytest.mark.sample(3)
@pytest.mark.parametrize("rest", [1e-12, 1e-7, 1e-4, 3e-3, 5e-3, 1e-2])
@pytest.mark.parametrize("alone", [False, True])
def test_no_remainder_disturbs_a_stack(rest, alone):
    world = floored(allow_sleep=False)
    stack = world.group(box(world, 0, 0.5 + level) for level in range(6))
    world.run(8)
    for _ in range(30):
        for duration in (rest, 2 * DT) if alone else (2 * DT + rest,):
            world.run(duration)
            assert np.abs(stack.linvels).max() < 0.1


def test_many_very_short_runs_still_fall_and_land():
    world = floored()
    crate = box(world, 0, 1.5)
    for _ in range(300):
        world.run(0.001)
    assert crate.linvel.y == close(-9.81 * 0.3)
    for _ in range(700):
        world.run(0.001)
    assert crate.translation.y == close(0.5, 0.006)


def test_the_frame_rate_does_not_change_a_single_bit():
    def simulate(frames):
        world = floored()
        lift = world.add_body("kinematic_position", bd.Cuboid(2, 0.2))
        pile = world.group(box(world, 0.3 * level, 1 + 1.2 * level) for level in range(5))

        def drive(world):
            lift.set_next_kinematic_translation((math.sin(world.time), world.time / 3))

        assert sum(world.advance(frame, drive) for frame in frames) == 180
        return pile.poses().tobytes(), world.time

    cuts = sorted([0, 3, *(random.Random(i).uniform(0, 3) for i in range(200))])
    results = {simulate([1 / fps] * 3 * fps) for fps in (30, 60, 144)} | {simulate(np.diff(cuts))}
    assert len(results) == 1


def test_rounding_never_loses_a_step_and_a_pause_makes_no_spiral():
    world = weightless()
    for second in range(1, 101):
        assert sum(world.advance(1 / 144) for _ in range(144)) == 60
        assert (world.time, world.alpha) == close((second, 0))
    assert (world.advance(3600), world.advance(0)) == (15, 0)
    assert (world.advance(DT * 0.75), world.alpha) == (0, close(0.75))


def test_interpolation_lies_between_the_steps_and_no_jump_streaks():
    world = weightless(bounds=bd.Bounds((0, 0), (10, 10), wrap=True))
    movers = world.add_bodies("kinematic_velocity", translations=[(1, 1), (9.5, 1), (1, 1)])
    movers.linvels, movers.angvels = (60, 0), 6
    world.advance(1.25 * DT)
    movers[2].translation = (5, 5)
    expected = np.array([(1.25, 1, 0.025), (0.5, 1, 0.1), (5, 5, 0.1)])
    assert movers.poses(interpolate=True) == close(expected)


def test_free_flight_and_constant_torque_match_the_closed_form_of_the_scheme():
    world = bd.World((0, -9.8), dt=0.1)
    body = box(world, 0, 0, linvel=(4, 12), angvel=2)
    body.add_torque(3 * body.inertia)
    for step in range(1, 50):
        world.step()
        time = step / 10
        lag = time * (time + 0.1) / 2
        expected = (4 * time, 12 * time - 9.8 * lag, 2 * time + 3 * lag)
        assert (*body.translation, body.rotation) == close(expected)


def test_the_error_halves_with_the_step():
    def error(dt):
        world = weightless(dt=dt)
        body = box(world, 1, 0)
        world.run(1, lambda _: body.apply_force(body.translation * -4))
        return body.translation.x - math.cos(2)

    errors = np.array([error(0.02 / 2**i) for i in range(4)])
    assert errors[:-1] / errors[1:] == close(2, 0.02)


@pytest.mark.parametrize("seed", range(5))
def test_collisions_keep_momentum_and_angular_momentum(seed):
    rng, world = random.Random(seed), weightless(dt=1 / 240, allow_sleep=False)
    for i in range(6):
        place = bd.heading(i + rng.uniform(0, 0.3)) * 3
        body = world.add_body("dynamic", translation=place, linvel=-place.rotated(0.15), angvel=i)
        shape = rng.choice([bd.Ball(0.5), bd.Cuboid(0.6, 0.3)])
        body.add_collider(shape, restitution=rng.random(), density=rng.uniform(1, 3), events=True)

    def totals():
        linear = sum((body.linvel * body.mass for body in world.bodies), bd.Vec2d(0, 0))
        orbits = (b.center_of_mass.cross(b.linvel) * b.mass for b in world.bodies)
        return linear, sum(orbits) + sum(body.angular_momentum for body in world.bodies)

    linear, angular = totals()
    assert len(play(world, 480)) > 6
    assert totals()[0] == close(linear)
    assert totals()[1] == pytest.approx(angular, rel=0.02)  # overlapping bodies are nudged apart


@pytest.mark.parametrize("joint", [False, True])
def test_a_spring_keeps_its_energy_for_minutes(joint):
    world = weightless(dt=1 / 30)
    body, energies = box(world, 3, 0), []
    if joint:
        world.add_joint(bd.Spring(2, 10, 0), world.add_body("fixed"), body)

    def pull(_):
        stretch = body.translation.x - 2
        energies.append(body.kinetic_energy + 5 * stretch**2)
        body.apply_force((0 if joint else -10 * stretch, 0))

    world.run(sized(60, 600), pull)
    swing = math.sqrt(10) / 30 / 2  # the scheme's own wobble
    assert 5 / (1 + swing) - 1e-6 < min(energies) < max(energies) < 5 / (1 - swing) + 1e-6


@pytest.mark.sample(1)
@pytest.mark.parametrize("factor", [0.25, 0.5, 2])
def test_a_change_of_dt_neither_jolts_a_stack_nor_changes_its_weight(factor):
    world = floored(allow_sleep=False, dt=1 / 120)
    spots = [(x * 1.05 + y * 0.525, y + 0.5) for y in range(8) for x in range(8 - y)]
    pyramid = world.add_bodies("dynamic", bd.Cuboid(0.5, 0.5), translations=spots)
    world.run(5)
    world.dt *= factor
    for _ in range(30):
        world.step()
        assert abs(pyramid.linvels).max() < 0.005
    floor = sum(c.impulse for body in pyramid[:8] for c in body.contacts if c.body is None)
    assert floor / world.dt == close(36 * 9.81, 1)
