"""Forces, mass, damping, locks and materials."""

import math

import numpy as np
import pytest
from builders import BOX, DT, box, close, floored, play, weightless

import bodies as bd


@pytest.mark.parametrize("substeps", [1, 4])
def test_added_forces_persist_and_applied_ones_last_a_step(substeps):
    world = weightless(substeps=substeps)
    body = box(world, 0, 0)
    body.add_force((1, 0))
    body.add_force_at_point((2, 0), (0, -0.25))
    body.apply_force((0, 60))
    body.apply_torque(-10)
    assert (body.user_force, body.user_torque) == ((3, 0), 0.5)
    play(world, 60)
    assert (*body.linvel, body.angvel) == close((3, 1, 2))
    body.reset_forces()
    play(world, 60)
    body.reset_torques()
    play(world, 60)
    assert (*body.linvel, body.angvel) == close((3, 1, 5))


def test_impulses_change_the_velocity_at_once():
    body = box(weightless(), 2, 0, rotation=1, additional_mass=1)
    body.apply_impulse((4, 0))
    body.apply_impulse_at_point((0, 2), (2.5, 0))
    body.apply_torque_impulse(1)
    assert (*body.linvel, body.angvel) == close((2, 1, 6))
    assert (body.kinetic_energy, body.angular_momentum) == close((5 + 6, 2))


def test_an_impulse_without_waking_still_moves_an_awake_body():
    world = weightless()
    body = box(world, 0, 0, linvel=(1, 0))
    body.apply_impulse((2, 0), wake_up=False)
    assert body.linvel == (3, 0)
    play(world, 60)
    assert (*body.linvel, body.translation.x) == close((3, 0, 3))


@pytest.mark.parametrize("scale", [0, -1, 2.5])
def test_gravity_scale(scale):
    world = bd.World((1, -10))
    body = box(world, 0, 0, gravity_scale=scale, additional_mass=0.7)
    play(world, 20)
    assert body.linvel == close((scale / 3, -10 * scale / 3), 1e-12 if scale else 0)


def test_damping_divides_after_gravity_and_is_separate_for_spin():
    world = bd.World((0, -10))
    body = box(world, linvel=(3, 0), angvel=5, linear_damping=0.5, angular_damping=2)
    fall = 0
    for _ in range(90):
        world.step()
        fall = (fall - 10 * DT) / (1 + 0.5 * DT)
    assert body.linvel == close((3 / (1 + 0.5 * DT) ** 90, fall))
    assert body.angvel == close(5 / (1 + 2 * DT) ** 90)


@pytest.mark.sample(2)
@pytest.mark.parametrize(
    "shape",
    [
        bd.Ball(0.7),
        bd.Cuboid(0.9, 0.3),
        bd.Cuboid(0.5, 0.2, 0.3),
        bd.Capsule(0.5, 0.4),
        bd.Segment((-0.5, 0), (0.6, 0.4), 0.3),
        bd.Polygon([(-1, -1), (1, -1), (0, 0), (1, 0.8), (-0.7, 1)]),
        bd.Tiles([[1, 0], [1, 1]], 0.5),
    ],
)
def test_mass_centre_and_inertia_match_a_count_of_points(shape):
    world = weightless()
    body = world.add_body("dynamic")
    body.add_collider(shape, translation=(0.2, -0.1), rotation=0.6, density=3)
    axis = np.arange(-1.6, 1.6, 0.04) + 0.02
    points = np.array([(x, y) for x in axis for y in axis if world.intersect_point((x, y))])
    mass, center = 3 * len(points) * 0.04**2, points.mean(axis=0)
    inertia = mass * ((points - center) ** 2).sum(axis=1).mean()
    assert (body.mass, body.inertia) == pytest.approx((mass, inertia), rel=0.02)
    assert body.center_of_mass == close(tuple(center), 0.01)


def test_mass_follows_every_edit_of_the_colliders():
    world = weightless()
    body = box(world, 0, 0)
    extra = body.add_collider(BOX, translation=(2, 0), density=3)
    assert (body.mass, body.center_of_mass.x, body.inertia) == close((4, 1.5, 4 / 6 + 3))
    extra.density, extra.translation = 1, (4, 0)
    assert (body.mass, body.center_of_mass.x) == close((2, 2))
    extra.shape = bd.Cuboid(1, 1)
    assert body.mass == 5
    world.remove(extra)
    assert (body.mass, body.center_of_mass, body.translation) == (1, (0, 0), (0, 0))


def test_additional_mass_takes_its_inertia_from_the_shapes_unless_told():
    world = weightless()
    body = box(world, 0, 0, additional_mass=5)
    assert (body.mass, body.inertia) == close((6, 1))
    body.colliders[0].density = 0
    assert (body.mass, body.inertia) == close((5, 5 / 6))
    body.colliders[0].density = 1
    body.set_additional_mass_properties(1, (2, 0), 3)
    assert (body.mass, body.center_of_mass.x, body.inertia) == close((2, 1, 1 / 6 + 3 + 2))
    rod = world.add_body("dynamic", bd.Segment((-3, 0), (3, 0)), additional_mass=2)
    assert rod.inertia == close(2 * 36 / 12)


def test_zero_mass_is_infinite_mass():
    world = bd.World()
    deck = world.add_body("dynamic")
    collider = deck.add_collider(bd.Cuboid(2, 0.25), density=0)
    crate = box(world, 1, 2)
    deck.apply_impulse((5, 5))
    play(world, 180)
    assert (deck.translation, deck.rotation, crate.is_sleeping) == ((0, 0), 0, True)
    collider.density = 1
    play(world, 60)
    assert deck.linvel.y == close(-9.81, 0.2)


@pytest.mark.parametrize(
    "edit",
    [
        lambda body: None,
        lambda body: body.add_collider(bd.Ball(0.2), translation=(0, 0)),
        lambda body: setattr(body, "additional_mass", 3),
        lambda body: [setattr(body, "body_type", name) for name in ("fixed", "dynamic")],
        lambda body: [setattr(body, "enabled", value) for value in (False, True)],
        lambda body: setattr(body, "translation", (0.1, 0.2)),
        lambda body: setattr(body, "ccd_enabled", True),
    ],
)
@pytest.mark.parametrize(("lock", "axis"), [("lock_x", 0), ("lock_y", 1), ("lock_rotation", 2)])
def test_a_lock_holds_against_everything_and_survives_every_edit(lock, axis, edit):
    world = bd.World((1, -1))
    body = box(world, 0, 0, **{lock: True})
    world.step()
    edit(body)
    before = (*body.translation, body.rotation)
    world.add_body("dynamic", bd.Ball(0.5), translation=(-1, 1), linvel=(6, -3))
    body.linvel, body.angvel = (1, -1), 1
    body.apply_impulse_at_point((1, -1), (0, 1))
    body.add_force((1, -1))
    play(world, 60)
    moved = [a != b for a, b in zip(before, (*body.translation, body.rotation), strict=True)]
    assert moved == [i != axis for i in range(3)]
    assert (*body.linvel, body.angvel)[axis] == 0


def test_a_body_locked_on_both_axes_spins_and_bears_a_heavy_load():
    world = bd.World()
    wheel = world.add_body("dynamic", bd.Ball(0.5), lock_x=True, lock_y=True, angvel=2)
    wheel.colliders[0].friction = 0
    load = world.add_body("dynamic", translation=(0, 2), additional_mass=1000, lock_x=True)
    load.add_collider(BOX, friction=0)
    play(world, 120)
    assert (wheel.translation, load.translation.y) == ((0, 0), close(1, 0.01))
    assert wheel.angvel == close(2, 1e-6)


@pytest.mark.parametrize("others", [0, 30])
@pytest.mark.parametrize(("floor", "own"), [(0.4, 0.4), (0, 0.8), (0.7, 0.1)])
def test_friction_and_restitution_are_averaged(floor, own, others):
    world = bd.World()
    for i in range(others):  # many materials in one world take another path
        world.add_collider(BOX, translation=(0, -9), friction=i / 100)
    world.step()
    world.add_collider(bd.Cuboid(50, 1), translation=(0, -1), friction=floor, restitution=floor)
    slider, ball = (
        box(world, linvel=(4, 0)),
        box(world, -9, 0.5, linvel=(0, -10), lock_rotation=True),
    )
    for body in (slider, ball):
        body.colliders[0].friction = body.colliders[0].restitution = own
    world.step()
    assert (slider.linvel.x, ball.linvel.y) == close((4 - 0.4 * 9.81 * DT, 4), 1e-3)


@pytest.mark.parametrize(
    ("floor", "own", "meet"),
    [
        ({"groups": 1}, {"mask": 1}, True),
        ({"groups": 1}, {"mask": ~1}, False),
        ({"mask": 2}, {"groups": 1 << 31}, False),
        ({"mask": 1 << 31}, {"groups": 1 << 31}, True),
        ({}, {"mask": 0}, False),
        ({"groups": 0}, {}, False),
    ],
)
def test_colliders_meet_when_each_ones_groups_meet_the_others_mask(floor, own, meet):
    world = floored(floor)
    body = world.add_body("dynamic", translation=(0, 0.5))
    body.add_collider(BOX, **own)
    play(world, 60)
    assert (body.translation.y > 0) == meet


def test_every_option_is_a_settable_property():
    world = bd.World()
    values = {"translation": (1, 2), "linvel": (3, 4), "one_way": (0, 1), "groups": 5, "mask": 6}
    values |= {"surface_velocity": (1, 0), "user_data": math, "mass": 3, "fluid": bd.Fluid(2)}
    values |= {"friction_combine": "max", "restitution_combine": "min"}
    for thing, options in (
        (box(world), bd.BodyOptions),
        (world.add_collider(BOX), bd.ColliderOptions),
    ):
        for name in options.__annotations__:
            old = getattr(thing, name)
            new = values.get(name, not old if isinstance(old, bool) else 0.75)
            setattr(thing, name, new)
            assert getattr(thing, name) == new != old
    settings = {"gravity": (1, 2), "dt": 0.1, "substeps": 2, "iterations": 3, "allow_sleep": False}
    settings |= {"length_unit": 32, "bounds": bd.Bounds((0, 0), (9, 9)), "max_frame_time": 1}
    for name, value in settings.items():
        setattr(world, name, value)
        assert getattr(world, name) == value
