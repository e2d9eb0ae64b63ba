"""A character with a `push_mass` weighs, pushes and is pushed. Characters ride each other."""

from itertools import pairwise

import pytest
from builders import close, floored

import bodies as bd

ICE = {"friction": 0, "friction_combine": "min"}


class Hero:
    """1 m tall and 0.6 m wide."""

    def __init__(self, world, x, y=0.51, shape=None, **options):
        self.world, self.rise = world, 0
        shape = shape or bd.Capsule(0.2, 0.3)
        self.body = world.add_body("kinematic_position", shape, translation=(x, y))
        self.controller = bd.CharacterController(self.body, **options)

    def walk(self, speed=0):
        self.rise += self.world.gravity.y * self.world.dt
        move = self.controller.move((speed * self.world.dt, self.rise * self.world.dt))
        self.rise *= not move.grounded
        return move


def block(world, x, mass, **options):
    shape = bd.Cuboid(0.5, 0.6)
    return world.add_body("dynamic", shape, translation=(x, 0.6), mass=mass, **options)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0), (0, 2, 1)])
@pytest.mark.parametrize(("linvel", "speed"), [((0, 1), 0), ((2, -1), 0), ((1, 1), 1)])
def test_characters_ride_each_other_and_their_lift_in_any_order(order, linvel, speed):
    world = bd.World()
    lift = world.add_body("kinematic_velocity", bd.Cuboid(9, 0.5), linvel=linvel)
    tower = [Hero(world, 0, 1.01 * (i + 1), bd.Cuboid(0.4, 0.5)) for i in range(3)]
    for _ in range(60):
        moves = [tower[i].walk(speed * (i == 0)) for i in order]
        assert not any(move.crushed for move in moves)
        world.step()
    places = [hero.body.translation - lift.translation for hero in tower]
    assert places == [close((speed, 1.01 * i), 1e-6) for i in (1, 2, 3)]


@pytest.mark.parametrize("rate", [30, 240])
@pytest.mark.parametrize(
    ("mass", "force", "moves"), [(130, None, True), (150, None, False), (2000, 11_000, True)]
)
def test_it_moves_a_crate_only_if_its_force_beats_the_friction(mass, force, moves, rate):
    world = floored(dt=1 / rate)
    crate, hero = block(world, 0.81, mass), Hero(world, 0, push_mass=70, push_force=force)
    world.run(2, lambda _: hero.walk(3))
    accel = max((force or 70 * 9.81) / mass - 0.5 * 9.81, 0)
    assert (accel > 0) == moves and crate.translation.x - 0.81 == close(accel * 2, 0.08)


@pytest.mark.parametrize("plank", [0.2, 30])
def test_it_balances_a_seesaw_against_its_own_mass(plank):
    world = bd.World()
    beam = world.add_body("dynamic", bd.Cuboid(3, 0.05), mass=plank)
    hinge = world.add_joint(bd.Revolute(), world.add_body("fixed"), beam)
    hinge.set_servo(0, 14_000, 3000)
    left, right = Hero(world, -2, 0.56, push_mass=70), Hero(world, 1, 0.56, push_mass=70)
    world.run(2, lambda _: (left.walk(), right.walk()))
    assert beam.rotation == close(70 * 9.81 / 14_000, 0.003)
    world.remove(left.body)
    world.run(2, lambda _: right.walk())
    assert beam.rotation == close(-70 * 9.81 / 14_000, 0.003) and right.walk().grounded
    assert (beam.mass, beam.user_torque) == (pytest.approx(plank), 0)


def test_a_light_plank_under_it_falls_no_faster_than_it_does():
    world = bd.World()
    plank = world.add_body("dynamic", bd.Cuboid(1, 0.05), mass=0.1)
    hero = Hero(world, 0, 0.56, push_mass=70)
    world.run(0.5, lambda _: hero.walk())
    assert plank.linvel.y == close(-9.81 / 2, 0.01)


def test_a_tower_of_characters_weighs_on_a_scale_and_lets_it_sleep():
    world = bd.World()
    deck = world.add_body("dynamic", bd.Cuboid(1, 0.1), mass=10)
    spring = world.add_joint(bd.Prismatic(axis=(0, 1)), world.add_body("fixed"), deck)
    spring.set_servo(0, 30_000, 4000)
    tower = [Hero(world, 0, 0.61 + 1.01 * i, bd.Cuboid(0.3, 0.5), push_mass=70) for i in range(2)]
    world.run(3, lambda _: [hero.walk() for hero in tower])
    assert deck.translation.y == close(-150 * 9.81 / 30_000, 0.002) and deck.is_sleeping


def test_it_sags_a_rope_bridge_and_walks_it_steadily():
    world = bd.World()
    last = post = world.add_body("fixed")
    knots = [bd.Vec2d(x / 2, (x / 2 - 4) ** 2 / 40 - 0.4) for x in range(17)]
    for a, b in pairwise(knots):
        pose = {"translation": (a + b) / 2, "rotation": (b - a).angle}
        plank = world.add_body("dynamic", bd.Cuboid(abs(b - a) / 2, 0.05), mass=4, **pose)
        plank.linear_damping = 1
        world.add_joint(bd.Revolute(), last, last := plank, at=a)
    end = world.add_joint(bd.Revolute(), last, post, at=knots[-1])
    world.run(1)
    unloaded, hero = end.force, Hero(world, 0.5, 0.5, push_mass=70, step_height=0.2)
    world.run(0.5, lambda _: hero.walk())
    moves = []
    world.run(2, lambda _: moves.append(hero.walk(1.75)))
    assert all(move.grounded and abs(move.translation.y) < 0.04 for move in moves)
    world.run(3, lambda _: hero.walk())
    assert end.force > 2 * unloaded


@pytest.mark.parametrize("rate", [30, 240])
@pytest.mark.parametrize("mass", [70, 2000])
def test_what_hits_it_shoves_it_by_their_masses(mass, rate):
    world = floored(ICE, dt=1 / rate)
    truck = block(world, -2, mass, linvel=(8, 0), lock_rotation=True)
    truck.colliders[0].impact_speed = 1
    hero = Hero(world, 0, push_mass=70, push_force=0)
    world.run(0.5, lambda _: hero.walk())
    shared = 8 * mass / (mass + 70)
    assert (truck.linvel.x, hero.body.linvel.x) == close((shared, shared), 0.01)
    assert hero.body.translation.x - truck.translation.x == close(0.81, 0.02)
    (impact,) = world.events
    assert (impact.speed, impact.impulse) == pytest.approx((8, 70 * shared), rel=0.01)


def test_it_brakes_what_shoves_it_with_its_force():
    world = floored(ICE)
    truck, hero = block(world, -1, 630, linvel=(4, 0)), Hero(world, 0, push_mass=70, push_force=700)
    world.run(2, lambda _: hero.walk())
    assert truck.linvel.x == close(3.6 - 1.95, 0.05)


def test_a_slow_bulldozer_moves_it_only_if_it_is_the_stronger():
    ways = []
    for force in (500, 2000):
        world = floored(ICE)
        dozer, hero = block(world, -0.81, 500), Hero(world, 0, push_mass=70)
        dozer.add_force((force, 0))
        world.run(2, lambda _, hero=hero: hero.walk())
        ways.append(hero.body.translation.x)
    assert ways == close([0, (2000 - 687) / 570 * 2], 0.4) and abs(ways[0]) < 0.02


@pytest.mark.parametrize("speed", [3, 30])
def test_it_is_never_shoved_through_a_wall(speed):
    world = floored(ICE)
    world.add_collider(bd.Segment((2, 0), (2, 3)))
    boulder = world.add_body("dynamic", bd.Ball(0.8), translation=(-3, 0.8), mass=2000)
    boulder.linvel, hero = (speed, 0), Hero(world, 0, push_mass=70)
    world.run(3, lambda _: hero.walk())
    assert hero.body.translation == close((1.69, 0.51), 0.02) and boulder.translation.x < 0.8


def test_without_a_mass_it_is_immovable_and_weightless():
    world = floored(ICE)
    truck, hero = block(world, -2, 2000, linvel=(8, 0)), Hero(world, 0)
    world.run(1, lambda _: hero.walk())
    assert (hero.body.translation.x, truck.linvel.x) == close((0, 0), 1e-6)


def test_a_snapshot_between_a_move_and_its_step_keeps_the_weight():
    world = bd.World()
    deck = world.add_body("dynamic", bd.Cuboid(1, 0.1), mass=10)
    spring = world.add_joint(bd.Prismatic(axis=(0, 1)), world.add_body("fixed"), deck)
    spring.set_servo(0, 3000, 100)
    hero = Hero(world, 0, 0.61, push_mass=70)
    world.run(0.1, lambda _: hero.walk())
    hero.walk()
    twin = bd.World.restore(world.snapshot())
    world.step(), twin.step()
    assert twin.bodies[0].linvel == close(deck.linvel, 1e-9)
