"""The scenes of the solidity benchmark hold at the defaults, at several sizes and in pixels."""

import pytest
from builders import SIZES

from benchmarks import solidity
from benchmarks.rigs import Bodies

each_size = pytest.mark.parametrize(("unit", "size"), SIZES)


@each_size
def test_a_column_sleeps_at_once(unit, size):
    assert solidity.sleep(Bodies(unit, size), 12) <= 70


@pytest.mark.sample(2)
@each_size
def test_a_tall_column_stands_without_the_help_of_sleep(unit, size):
    assert solidity.column(Bodies(unit, size, allow_sleep=False), 14) * size < 7


@pytest.mark.sample(3)
@each_size
@pytest.mark.parametrize("crowd", [0, 200])
def test_light_boxes_bear_a_heavy_one(unit, size, crowd):
    rig = Bodies(unit, size)
    for i in range(crowd):
        rig.box(9 + 0.45 * i + 0.15j, 0.15, 0.15)
    assert solidity.heavy(rig) * size < 10


@pytest.mark.sample(2)
@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize("length", [0.5, 3])
def test_a_pendulum_keeps_swinging(unit, length):
    assert solidity.pendulum(Bodies(unit, length)) < 1


# Those of the chain and the bridge are what Box2D 3 gets.
BARS = {"landing": 6.5, "shelf": 0, "seams": 0, "chain": 9.2, "bridge": 6, "flipper": 0.01}
BARS |= {"truss": 0.1, "short_pendulum": 0.5}


@pytest.mark.sample(2)
@pytest.mark.parametrize("scene", BARS)
def test_the_error_of_a_scene_is_within_its_bar(scene):
    assert getattr(solidity, scene)(Bodies()) <= BARS[scene]
