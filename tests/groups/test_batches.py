"""Masks, joint groups, bulk rays and `touching` agree with the calls for one."""

import math
import pickle

import numpy as np
import pytest
from builders import BOX, box, close, floored, play, weightless
from machine import SHAPES

import bodies as bd


def test_masks_and_lists_of_rows_give_groups():
    world = weightless()
    group = world.add_bodies("dynamic", translations=[(x, 0) for x in range(4)])
    group[group.translations[:, 0] > 1].translations = (9, 9)
    assert group[[3, 0, -3]].translations.tolist() == [[9, 9], [0, 0], [1, 0]]
    assert group[np.int64(1)] is group[1] and len(group[[]]) == 0 == len(group[[False] * 4].poses())
    world.remove(group[0])
    assert len(group[1:].poses()) == 3
    for index, error in (([True], ValueError), ([1, -3], ValueError), ([4], IndexError)):
        with pytest.raises(error, match="must"):
            group[index]
    with pytest.raises(TypeError, match="index must"):
        group[[0.5]]


def test_torques_impulses_at_points_and_target_angles_equal_the_single_calls():
    values, results = np.random.default_rng(0).uniform(-9, 9, (5, 6)), []
    for bulk in (True, False):
        world = weightless()
        crates = world.add_bodies("dynamic", BOX, translations=values[:, :2] * 9)
        fans = world.add_bodies("kinematic_position", translations=values[:, :2])
        world.run(1)
        if bulk:
            crates.apply_torques(values[:, 0])
            crates.apply_impulses_at_points(values[:, 1:3], values[:, 3:5])
            fans.set_next_kinematic_rotations(values[:, 5])
        for crate, fan, row in () if bulk else zip(crates, fans, values, strict=True):
            crate.apply_torque(row[0])
            crate.apply_impulse_at_point(row[1:3], row[3:5])
            fan.set_next_kinematic_rotation(row[5])
        world.step()
        results.append(world.snapshot())
    assert results[0] == results[1]


def machines():
    world = floored()
    post = world.add_body("fixed", translation=(0, 5), rotation=0.3)
    specs = [bd.Revolute((1, 0), (0.2, 0)), bd.Prismatic(axis=(1, 1)), bd.Revolute(limits=(0, 1))]
    joints = [world.add_joint(spec, post, box(world, 2 * i, 5)) for i, spec in enumerate(specs)]
    joints.append(world.add_joint(specs[1], joints[0].body2, box(world, 3, 7)))
    joints.append(world.add_joint(specs[1], post, box(world, 9, 9, "fixed")))
    return world, world.joint_group(joints)


def test_a_joint_group_reads_and_drives_as_its_joints_do():
    (world, group), (twin, singles) = machines(), machines()
    for values in np.random.default_rng(0).uniform(0, 3, (12, 5)).round():
        if values[0] > 1:
            group.set_servos(values, 50, values[::-1], 90)
        else:
            group.set_motors(values - 1, 20 * values[::-1])
        for joint, first, second in zip(singles, values, values[::-1], strict=True):
            if values[0] > 1:
                joint.set_servo(first, 50, second, 90)
            else:
                joint.set_motor(first - 1, 20 * second)
        play(world, 5), play(twin, 5)
        assert world.snapshot() == twin.snapshot()
        ours = np.array([group.positions, group.velocities, group.forces, group.torques]).T
        assert ours == close(
            np.array([(j.position, j.velocity, j.force, j.torque) for j in singles])
        )
    copied = pickle.loads(pickle.dumps(group[[1, 0]]))
    assert copied.positions == close(group.positions[1::-1])


def test_a_joint_group_follows_the_edits_of_its_joints():
    world, group = machines()
    mark = world.checkpoint()
    edits = [
        lambda: setattr(group[1], "spec", bd.Prismatic((0, 1), axis=(0, 1))),
        lambda: setattr(group[0], "spec", bd.Revolute((1, 0), (0.2, 0), reference_angle=1)),
        lambda: setattr(group[4].body2, "body_type", "dynamic"),
        lambda: group[3].body2.add_collider(BOX, translation=(2, 0)),
        lambda: setattr(group[0].body2, "enabled", False),
        lambda: (world.remove(group[2].body2), world.rewind(mark)),
    ]
    for speed, edit in enumerate(edits):
        edit()
        group.set_motors(speed, 1e4)
        play(world, 3)
        ours = np.array([group.positions, group.velocities]).T
        assert ours == close(np.array([(joint.position, joint.velocity) for joint in group]))
    assert all(joint.motor_force for joint in group[:4])


def test_a_joint_group_refuses_whole_and_names_the_row():
    world, group = machines()
    before = world.snapshot()
    with pytest.raises(ValueError, match="max_forces must be 0 or more, but row 4"):
        group.set_motors(1, [1, 1, 1, 1, -1])
    assert world.snapshot() == before
    mixed = world.joint_group([group[0], world.add_joint(bd.Weld(), *world.bodies[:2])])
    with pytest.raises(TypeError, match="row 1: positions needs a Revolute"):
        _ = mixed.positions
    world.remove(mixed[1:])
    with pytest.raises(bd.RemovedError, match="row 1"):
        _ = mixed.forces
    assert list(mixed.survivors()) == [group[0]]


def test_a_motor_that_goes_to_zero_force_and_back_keeps_its_load():
    world = bd.World()
    hinge = world.add_joint(bd.Revolute(), world.add_body("fixed"), box(world, 0, 0))
    for force in (0, 5, 0, 5):
        world.step()
        hinge.set_motor(1, force)
        assert hinge.force == close(9.81)


def clutter(seed, count):
    rng, world = np.random.default_rng(seed), floored()
    for _ in range(count):
        kind = rng.choice(["dynamic", "fixed", "kinematic_velocity"], p=(0.6, 0.3, 0.1))
        place, speed = rng.uniform((-6, 0), (6, 6)), rng.uniform(-20, 20, 2) * (kind != "fixed")
        body = world.add_body(kind, translation=place, rotation=rng.uniform(0, 7), linvel=speed)
        body.add_collider(rng.choice(SHAPES), groups=rng.integers(1, 4), sensor=rng.random() < 0.1)
    return rng, world


@pytest.mark.sample(1)
@pytest.mark.parametrize("rays", [10, 200])
@pytest.mark.parametrize("count", [4, 60])
@pytest.mark.parametrize("seed", range(6))
def test_many_rays_find_what_each_would_alone(seed, count, rays):
    rng, world = clutter(seed, count)
    filters = [{}, {"mask": 1, "sensors": True}, {"exclude": world.bodies[:2]}]
    for options in filters * (200 // rays):
        world.step()
        origins, aims = rng.uniform((-8, -1), (8, 8), (rays, 2)), rng.normal(size=(rays, 2))
        aims[::7, seed % 2] = 0
        lengths = rng.choice([0, 0.5, 5, 30, math.inf] if seed % 3 else [1, 2], rays)
        if fan := rng.random() < 0.4:
            origins[:], lengths[:] = origins[0], lengths[0]
        start, length = (tuple(origins[0].tolist()), lengths.item(0)) if fan else (origins, lengths)
        scan = world.cast_rays(start, aims, length, **options)
        for i, line in enumerate(zip(origins, aims, lengths, strict=True)):
            hit = world.cast_ray(*line, **options)
            assert scan.colliders[i] is (hit and hit.collider)
            if hit:
                assert (scan.distances[i], *scan.points[i]) == close(
                    (hit.distance, *hit.point), 1e-6
                )
                assert scan.normals[i] == close(hit.normal, 1e-5)


@pytest.mark.parametrize("corners", [8, 30, 200])
def test_no_ray_slips_through_a_joint_of_a_thin_wall(corners):
    world = weightless()
    points = bd.heading(np.arange(corners) * math.tau / corners) * 7
    world.add_collider(bd.Polyline(points, closed=True))
    scan = world.cast_rays((0.3, 0.1), points - (0.3, 0.1))
    assert scan.points == close(points, 1e-8) and ((scan.normals * points).sum(axis=1) < -6).all()


@pytest.mark.sample(1)
@pytest.mark.parametrize("seed", range(4))
def test_touching_is_whether_there_are_contacts(seed):
    rng, world = clutter(seed, 15)
    group, seen = world.group(world.bodies), set()
    for step in range(150):
        world.step()
        if step % 10 == 9:
            body = group[int(rng.integers(15))]
            body.translation += (0, 0.01)
            group[int(rng.integers(15))].colliders[0].mask = rng.choice([0, 3, 3])
        truth = [bool(body.contacts) for body in group]
        assert group.touching.tolist() == truth == [body.is_touching for body in group]
        seen.update(truth)
    assert seen == {True, False}


@pytest.mark.parametrize("edit", [bd.RigidBody.sleep, lambda body: setattr(body, "lock_x", True)])
def test_a_body_that_has_just_left_the_floor_is_not_touching_after_an_edit(edit):
    crate = box(world := floored())
    play(world, 5)
    crate.linvel = (0, 5)
    world.step()
    edit(crate)
    assert not crate.is_touching


@pytest.mark.parametrize("size", [5e-324, 1e-200, 1, 1e200, 1.7e308])
@pytest.mark.parametrize("order", "CF")
def test_the_directions_of_a_fan_may_have_any_length_and_layout(size, order):
    aims = np.array([(size, -size), (0, -size), (0, size)], float, order=order)
    scan = floored().cast_rays((0, 2), aims)
    assert scan.points == close(np.array([(2, 0), (0, 0), (0, 2)]))
    assert scan.hit.tolist() == [True, True, False]
