"""What each body type promises, alone and against each other type."""

import inspect
import itertools
import math

import pytest
from builders import BOX, DT, TYPES, box, close, floored, play, weightless

import bodies as bd


def drive(body, velocity):
    """A `before_step` that moves a body in the way that its type is meant to be moved."""
    if body.body_type == "kinematic_position":
        return lambda w: body.set_next_kinematic_translation(
            body.translation + bd.Vec2d(*velocity) * w.dt
        )
    if body.body_type != "fixed":
        body.linvel = velocity
    return None


@pytest.mark.parametrize("body_type", TYPES)
def test_only_a_dynamic_body_feels_gravity_forces_and_impulses(body_type):
    world = bd.World((0, -10))
    body = box(world, 0, 0, body_type)
    body.add_force((1, 0))
    body.apply_force((60, 0))
    body.apply_impulse((2, 0))
    body.add_torque(1 / 6)
    play(world, 60)
    expected = (4, -10, 1) if body_type == "dynamic" else (0, 0, 0)
    assert (*body.linvel, body.angvel) == close(expected)
    assert (body.translation == (0, 0)) == (body_type != "dynamic")


@pytest.mark.parametrize(("mover_type", "other_type"), list(itertools.product(TYPES, TYPES)))
def test_each_type_against_each_other(mover_type, other_type):
    world = weightless()
    mover, other = box(world, -2, 0, mover_type), box(world, 0, 0, other_type)
    play(world, 240, drive(mover, (1, 0)))
    if mover_type == "fixed":
        expected = (-2, 0)
    elif mover_type == "dynamic":
        expected = (0.5, 1.5) if other_type == "dynamic" else (-1, 0)
    else:
        expected = (2, 3 if other_type == "dynamic" else 0)
    assert (mover.translation.x, other.translation.x) == close(expected, 0.02)
    assert other_type == "dynamic" or other.translation == (0, 0)


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(TYPES, 2)))
@pytest.mark.parametrize("asleep", [False, True])
def test_a_type_can_change_in_the_middle_of_a_stack(first, second, asleep):
    world = floored()
    bottom, middle, top = box(world), box(world, 0, 1.5, first), box(world, 0, 2.5)
    play(world, 120 if asleep else 5)
    assert top.is_sleeping == asleep
    middle.body_type = second
    world.remove(bottom)
    play(world, 180)
    height = 0.5 if second == "dynamic" else 1.5
    assert (middle.translation.y, top.translation.y) == close((height, height + 1), 0.02)
    assert middle.body_type is bd.BodyType(second) and middle.mass == 1


def test_a_change_of_type_keeps_the_velocity_where_the_new_type_has_one():
    world = weightless()
    body = box(world, 0, 0, "kinematic_position")
    play(world, 3, drive(body, (3, 0)))
    for body_type, speed in zip(
        ("dynamic", "kinematic_velocity", "fixed", "dynamic"), (3, 3, 0, 0), strict=True
    ):
        body.body_type = body_type
        world.step()
        assert body.linvel == close((speed, 0))


@pytest.mark.parametrize("body_type", TYPES)
def test_a_disabled_body_is_out_of_the_world_until_enabled(body_type):
    world = floored()
    lower, upper = box(world, 0, 0.5, body_type), box(world, 0, 1.5)
    play(world, 120)
    place, lower.enabled = lower.translation, False
    assert world.intersect_point((0, 0.3)) == [] and lower not in world.active_bodies
    play(world, 90)
    assert (lower.translation, upper.translation.y) == (place, close(0.5, 0.01))
    lower.translation, lower.enabled = (5, 0.5), True
    assert world.intersect_point((5, 0.3)) == list(lower.colliders)


@pytest.mark.parametrize("body_type", TYPES)
def test_a_removed_body_keeps_only_its_identity(body_type):
    world = floored()
    body = box(world, 0, 0.5, body_type, user_data="mine")
    (collider,), number = body.colliders, body.id
    play(world, 60)
    world.remove(body)
    world.remove(body)
    world.remove(collider)
    assert (body.id, body.user_data, body.removed, collider.body) == (number, "mine", True, body)
    assert world.bodies == () and len(world.colliders) == 1 and "removed" in repr(body)
    for thing in (body, collider):
        names = {name for name in dir(thing) if name[0] != "_"}
        for name in names - {"id", "user_data", "removed", "body"}:
            with pytest.raises(bd.RemovedError):
                method = getattr(thing, name)
                method(*[(1, 0) if "torque" not in name else 1] * required(method))


def required(method):
    parameters = inspect.signature(method).parameters.values()
    return sum(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters)


def test_a_step_solves_and_then_moves():
    world = floored()
    world.add_collider(bd.Cuboid(0.05, 2), translation=(2.05, 2))
    player = box(world, lock_rotation=True)
    play(world, 120, lambda _: setattr(player, "linvel", (8, player.linvel.y)))
    assert player.translation == close((1.5, 0.5), 0.01)


def test_the_step_matches_pymunks_own_solver_run_in_our_order():
    import pymunk

    world, space = floored({"friction": 0.25}, max_substeps=1), pymunk.Space()
    ours = world.add_body("dynamic", translation=(0, 1), angvel=3, linvel=(2, 0))
    ours.add_collider(bd.Ball(0.5), friction=0.25)
    space.gravity, space.collision_slop, space.collision_bias = (0, -9.81), 0.001, 0.8**60
    theirs = pymunk.Body(ours.mass, ours.inertia)
    theirs.position, theirs.angular_velocity, theirs.velocity = (0, 1), 3, (2, 0)
    theirs.position_func = lambda *_: None
    shapes = [
        pymunk.Poly.create_box_bb(space.static_body, pymunk.BB(-100, -2, 100, 0)),
        pymunk.Circle(theirs, 0.5),
    ]
    shapes[0].friction = shapes[1].friction = 0.5
    space.add(theirs, *shapes)
    for _ in range(90):
        world.step()
        space.step(DT)
        pymunk.Body.update_position(theirs, DT)
    assert (*ours.translation, ours.rotation) == close((*theirs.position, theirs.angle), 1e-6)


def test_substeps_hold_a_tall_column():
    world = floored(substeps=4)
    top = [box(world, 0, 0.5 + level) for level in range(20)][-1]
    play(world, 600)
    assert top.translation == close((0, 19.5), 0.15)


def test_a_world_in_pixels_behaves_like_one_in_metres():
    ends = []
    for unit in (1, 100):
        world = bd.World((0, -9.81 * unit), length_unit=unit)
        world.add_collider(bd.Cuboid(50 * unit, unit), translation=(0, -unit))
        shape = bd.Cuboid(unit / 2, unit / 2)
        crate = world.add_body("dynamic", shape, translation=(0, 3 * unit), rotation=0.3)
        while not crate.is_sleeping:
            world.step()
        ends.append((world.time, *(crate.translation / unit)))
    assert ends[0] == close(ends[1], 1e-6)


def test_rotation_counts_turns_and_is_set_about_the_origin():
    world = weightless()
    body = world.add_body("dynamic", translation=(3, 0), angvel=math.tau)
    body.add_collider(BOX, translation=(2, 0))
    world.run(3)
    assert body.rotation == close(3 * math.tau)
    body.rotation = math.pi / 2
    assert (*body.translation, *body.center_of_mass) == close((3, 0, 3, 2))
    assert body.world_to_local(body.local_to_world((1, 2))) == close((1, 2))
    assert body.velocity_at_point((3, 3)) == close((-math.tau, 0))


def test_collections_are_in_creation_order():
    world = floored()
    made = [box(world, 2 * i - 60, 0.5, TYPES[i % 4]) for i in range(60)]
    play(world, 60)
    for body in made[::-8]:
        body.body_type = "dynamic"
    assert list(world.bodies) == made
    assert list(world.colliders[1:]) == [body.colliders[0] for body in made]
    assert list(world.active_bodies) == made[::-8][::-1]
    assert all(world.get(body.id) is world.get(body.id, bd.RigidBody) is body for body in made)
    assert world.get(made[0].id, bd.Collider) is world.get(0) is None
