"""A world that wraps is a torus: what happens on its seam is what happens anywhere."""

import random

import laws
import numpy as np
import pytest
from builders import close, play

import bodies as bd
from bodies.view import to_svg

SIZE = bd.Vec2d(40, 30)
MIDDLE, SEAMS = SIZE / 2, [(0, 15), (20, 0), (0, 0), (39.7, 29.9)]


def torus(gravity=(0, 0), **options):
    return bd.World(gravity, bounds=bd.Bounds((0, 0), SIZE, wrap=True), **options)


def wrap(point):
    return bd.Vec2d(point[0] % SIZE.x, point[1] % SIZE.y)


def offsets(world, middle):
    places = world.group(world.bodies).translations - middle
    return (places + MIDDLE) % SIZE - MIDDLE


@pytest.mark.sample(6)
@pytest.mark.parametrize("seam", SEAMS)
@pytest.mark.parametrize("seed", range(12))
def test_two_spinning_bodies_collide_on_a_seam_as_in_the_middle(seed, seam):
    ends = []
    for middle in (MIDDLE, bd.Vec2d(*seam)):
        rng, world = random.Random(seed), torus(max_substeps=1)
        way = bd.heading(rng.uniform(0, 7))
        for side in (-1, 1):
            body = world.add_body("dynamic", translation=wrap(middle + way * side))
            body.linvel, body.angvel = way * -side, rng.uniform(-2, 2)
            body.add_collider(laws.random_shape(rng, 1), restitution=0.5, events=True)
        first = next(event for event in play(world, 70) if event.started)
        ends.append((offsets(world, middle), world.group(world.bodies).angvels, first.impulse))
    for here, there in zip(*ends, strict=True):
        assert here == close(there, 0.02)


@pytest.mark.sample(8)
@pytest.mark.parametrize("seed", range(30))
def test_a_joint_of_any_kind_crosses_the_seam_unchanged(seed):
    ends = []
    for middle in (MIDDLE, bd.Vec2d(39, 29)):
        rng, world = random.Random(seed), torus()
        pair = [
            world.add_body("dynamic", bd.Ball(0.3), translation=MIDDLE + (x, 0)) for x in (0, 0.9)
        ]
        joint = world.add_joint(laws.random_spec(rng, *pair, 1), *pair)
        for body in pair:
            body.translation += middle - MIDDLE
            body.linvel, body.angvel = (1, 1 + rng.random()), rng.uniform(-2, 2)
        readings = []
        for _ in range(70):
            world.step()
            readings.append(joint.force)
            if isinstance(joint.spec, bd.Prismatic | bd.Rope | bd.Spring):
                readings += [joint.position, joint.velocity]
        ends.append((offsets(world, middle), readings))
    for here, there in zip(*ends, strict=True):
        assert here == close(there, 1e-3)


def test_a_joint_is_made_at_a_point_across_the_seam():
    world = torus()
    pair = [world.add_body("dynamic", bd.Ball(0.5), translation=(x, 9)) for x in (39, 1)]
    hinge = world.add_joint(bd.Revolute(), *pair, at=(0, 9))
    assert (hinge.spec.anchor1, hinge.spec.anchor2) == ((1, 0), (-1, 0))


def test_a_joint_that_spans_half_the_world_is_refused():
    world = torus()
    pair = [world.add_body("dynamic", bd.Ball(1), translation=(x, 9)) for x in (5, 9)]
    rope = world.add_joint(bd.Rope(14), *pair)
    for edit in (
        lambda: world.add_joint(bd.Rod(15), *pair),
        lambda: setattr(rope, "spec", bd.Rope(16)),
        lambda: setattr(world, "bounds", bd.Bounds((0, 0), (20, 20), wrap=True)),
    ):
        with pytest.raises(ValueError, match="must span less than"):
            edit()
    assert (world.joints, rope.spec.length, world.bounds.upper) == ((rope,), 14, SIZE)


def test_a_gas_keeps_its_energy_and_momentum_and_no_two_balls_pass():
    world, rng = (
        bd.World((0, 0), bounds=bd.Bounds((0, 0), (6, 6), wrap=True)),
        np.random.default_rng(0),
    )
    places = [(x + 0.5, y + 0.5) for x in range(6) for y in range(6)]
    gas = world.add_bodies("dynamic", translations=places, linvel=rng.normal(0, 1, (36, 2)))
    gas.add_collider(bd.Ball(0.3), restitution=1, friction=0)
    before = (gas.linvels**2).sum(), *gas.linvels.sum(axis=0)
    for _ in range(240):
        world.step()
        assert not len(gas.pairs_within(0.5))
    assert ((gas.linvels**2).sum(), *gas.linvels.sum(axis=0)) == pytest.approx(before, rel=1e-3)


FLOORS = {
    "box": (bd.Cuboid(20, 1), (20, 4)),
    "longer box": (bd.Cuboid(90, 1), (20, 4)),
    "tiles": (bd.Tiles([[1] * 40]), (0, 4)),
    "line": (bd.Segment((0, 0), (40, 0)), (0, 5)),
}


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("speed", [1, -7])
def test_a_crate_and_a_character_cross_the_seam_on_a_floor(floor, speed):
    world, (shape, place) = torus((0, -10)), FLOORS[floor]
    world.add_collider(shape, translation=place, friction=0, friction_combine="min")
    crate = world.add_body("dynamic", bd.Cuboid(0.3, 0.3), translation=wrap((-speed, 5.3)))
    crate.linvel = (speed, 0)
    hero = world.add_body("kinematic_position", bd.Ball(0.3), translation=wrap((-2 * speed, 5.31)))
    controller = bd.CharacterController(hero)
    for _ in range(180):
        assert controller.move((speed / 60, -0.01)).grounded
        world.step()
    assert crate.translation == close(wrap((2 * speed, 5.3)), 0.01)
    assert hero.translation == close(wrap((speed, 5.31)), 1e-6)


@pytest.mark.parametrize("speed", [2, 200])
@pytest.mark.parametrize("wall", [0, 0.2, 39.9])
def test_a_wall_at_the_seam_stops_a_ball_and_a_character_from_either_side(wall, speed):
    world = torus()
    world.add_collider(bd.Cuboid(0.02, 9), translation=(wall, 15))
    balls = [world.add_body("dynamic", bd.Ball(0.5), linvel=(speed * s, 0)) for s in (1, -1)]
    hero = world.add_body("kinematic_position", bd.Ball(0.5), translation=wrap((wall - 2, 20)))
    for ball, side in zip(balls, (-1, 1), strict=True):
        ball.translation = wrap((wall + 2 * side, 15))
    controller = bd.CharacterController(hero, up=None)
    world.run(2, lambda _: controller.move((0.05, 0)))
    assert offsets(world, (wall, 0))[:, 0] == close([-0.52, 0.52, -0.53], 0.01)


def pile_on_the_seam():
    world = torus((0, -10))
    world.add_collider(bd.Cuboid(20, 1), translation=(20, 4))
    for place in ((39.4, 5.5), (0.6, 5.5), (0.1, 6.5), (39.9, 7.5)):
        world.add_body("dynamic", bd.Cuboid(0.5, 0.5), translation=place)
    return world


def test_a_pile_sleeps_on_the_seam_knows_its_contacts_and_wakes_whole():
    world = pile_on_the_seam()
    world.run(1.5)
    left, _, middle, top = world.bodies
    assert not world.active_bodies and top.is_touching
    assert sum(c.impulse for c in top.contacts) == pytest.approx(10 / 60, rel=0.01)
    assert len(middle.contacts) == 3 and len(world.colliders) == 5
    for each in (world, bd.World.restore(world.snapshot())):
        assert not each.active_bodies
        each.add_body("dynamic", bd.Ball(0.1), translation=(39.9, 8.5))
        each.run(1)
        assert each.bodies[3].translation == close((39.9, 7.5), 0.01)
    world.remove(left)
    world.run(2)
    assert top.translation.y < 7


def test_a_rewind_replays_the_seam_to_the_bit():
    world = pile_on_the_seam()
    world.add_body("dynamic", bd.Ball(0.5), translation=(36, 6.5), linvel=(9, 2), mass=3)
    world.run(0.3)
    checkpoint, ends = world.checkpoint(), []
    for _ in range(2):
        world.run(1)
        ends.append(world.snapshot())
        world.rewind(checkpoint)
    assert ends[0] == ends[1]


@pytest.mark.parametrize("body_type", ["fixed", "kinematic_velocity"])
def test_a_sensor_reports_one_start_and_one_stop_across_the_seam(body_type):
    world = torus()
    zone = world.add_body(body_type, translation=(0.5, 9)).add_collider(bd.Ball(1), sensor=True)
    world.add_body("dynamic", bd.Ball(0.5), translation=(37, 9), linvel=(3, 0))
    assert not play(world, 38)
    assert [event.started for event in play(world, 4)] == [True] and zone.overlaps
    assert [event.started for event in play(world, 90)] == [False]


def test_points_see_across_the_seam_and_rays_go_straight_on():
    world = torus()
    rock = world.add_body("dynamic", bd.Ball(1), translation=(0.5, 9))
    world.step()
    assert world.intersect_point((39.8, 9)) == list(rock.colliders)
    assert world.cast_ray((30, 9), (1, 0)) is None
    assert world.cast_rays([(30, 9)], [(1, 0)]).distances[0] == np.inf


@pytest.mark.parametrize("speed", [100, -100, 9000])
def test_a_projectile_goes_around(speed):
    world = torus()
    rock = world.add_body("dynamic", bd.Ball(1), translation=(0.2 if speed > 0 else 39.8, 9))
    shot = world.add_projectile((20, 9), (speed, 0))
    stray = world.add_projectile((20, 20), (speed, 0))
    (event,) = play(world, 30)
    assert (event.projectile, event.hit.body, event.hit.distance) == (shot, rock, close(19.2))
    assert stray.translation == close(wrap((20 + speed / 2, 20)), 1e-6)


def test_a_body_on_a_corner_is_drawn_four_times():
    counts = []
    for place in (MIDDLE, (0.2, 0.2)):
        world = torus()
        world.add_body("dynamic", bd.Ball(1), translation=place)
        counts.append(to_svg(world).count("<rect"))
    assert counts[1] - counts[0] == 3
