"""How two materials combine."""

import gc
import itertools
import math
import sys

import pytest
from builders import BOX, box, close, floored, play, weightless

import bodies as bd

RULES = {
    "average": lambda a, b: (a + b) / 2,
    "min": min,
    "multiply": lambda a, b: a * b,
    "max": max,
    "geometric_mean": lambda a, b: math.sqrt(a * b),
}
PAIRS = list(itertools.product(RULES, RULES))


def winner(*rules):
    return RULES[max(rules, key=list(RULES).index)]


@pytest.mark.sample(19)
@pytest.mark.parametrize("values", [(0.8, 0.2), (0.6, 0.6), (0, 0.7), (1, 0.3)])
@pytest.mark.parametrize("rules", PAIRS)
def test_the_later_rule_gives_friction_and_bounce(rules, values):
    wanted = winner(*rules)(*values)
    world = floored({"friction": values[0], "friction_combine": rules[0]})
    sled = world.add_body("dynamic", translation=(0, 0.1), linvel=(10, 0))
    sled.add_collider(bd.Cuboid(0.5, 0.1), friction=values[1], friction_combine=rules[1])
    play(world, 30)
    assert sled.linvel.x == close(10 - 9.81 * wanted / 2, 0.01)

    world = weightless()
    world.add_collider(BOX, restitution=values[0], restitution_combine=rules[0])
    ball = world.add_body("dynamic", translation=(0, 1), linvel=(0, -3))
    ball.add_collider(bd.Ball(0.2), restitution=values[1], restitution_combine=rules[1])
    play(world, 20)
    assert ball.linvel.y == close(3 * wanted)


def python_calls(floor, materials):
    world, calls = floored(floor, allow_sleep=False), []
    for i, material in enumerate(materials):
        world.add_body("dynamic", translation=(2 * i - 60, 0.5)).add_collider(BOX, **material)
    play(world, 40)
    gc.collect()  # or the finalisers of older worlds might be counted
    sys.setprofile(lambda frame, event, _: calls.append(event))
    world.step()
    sys.setprofile(None)
    return calls.count("call")


@pytest.mark.parametrize("rule", RULES)
def test_no_python_runs_for_each_contact_whatever_the_materials(rule):
    materials = [{"friction": 0.01 * i, "friction_combine": rule} for i in range(60)]
    assert python_calls({"friction": 0.9}, materials) == python_calls(
        {"friction": 0.9}, materials[:30]
    )


@pytest.mark.parametrize("rule", ["average", "geometric_mean"])
def test_like_materials_cost_nothing(rule):
    floor = {"friction": 0.9, "friction_combine": rule}
    like = floor | {"friction": 0.2} if rule == "geometric_mean" else floor
    assert python_calls(floor, [like] * 50) == python_calls({}, [{}] * 50)


def test_many_materials_keep_their_own_values_and_a_new_rule_acts_at_once():
    world = floored({"friction": 0.4})
    sleds = world.add_bodies("dynamic", translations=[(3 * i - 60, 0.1) for i in range(30)])
    frictions = [0.02 * i for i in range(30)]
    for collider in sleds.add_collider(bd.Cuboid(0.5, 0.1), friction=frictions):
        collider.friction_combine = "max"
    sleds.linvels = (5, 0)
    play(world, 12)
    assert sleds.linvels[:, 0] == close([5 - 9.81 * 0.2 * max(f, 0.4) for f in frictions], 0.01)


def test_an_unknown_rule_is_refused_with_the_list():
    with pytest.raises(ValueError, match=r"friction_combine must be one of 'average'.*'mean'"):
        weightless().add_collider(BOX, friction_combine="mean")


@pytest.mark.parametrize("count", [1, 20])
def test_a_slope_that_turns_to_ice_lets_go_at_once(count):
    world = bd.World((3, -9), allow_sleep=False)
    floor = world.add_collider(bd.Cuboid(100, 1), translation=(0, -1), friction_combine="min")
    crates = world.group([box(world, 2 * x) for x in range(count)])
    play(world, 30)
    floor.friction = 0
    play(world, 30)
    assert crates.linvels[:, 0].tolist() == close([1.5] * count, 1e-3)
