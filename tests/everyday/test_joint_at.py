"""`add_joint(at=)` pins two bodies where they stand."""

import pytest
from builders import box, close, weightless

import bodies as bd


@pytest.mark.parametrize(
    "spec", [bd.Weld(), bd.Revolute(), bd.Prismatic(), bd.Wheel(9, 1), bd.Rope(1), bd.Grab(9)]
)
def test_both_anchors_lie_on_the_point_and_nothing_moves(spec):
    world = weightless()
    one, two = box(world, 0, 0, rotation=1), box(world, 3, 1, rotation=-2)
    joint = world.add_joint(spec, one, two, at=(1, 2))
    world.run(0.3)
    assert (*one.pose(), *two.pose()) == close((0, 0, 1, 3, 1, -2))
    anchors = *one.local_to_world(joint.spec.anchor1), *two.local_to_world(joint.spec.anchor2)
    assert anchors == close((1, 2, 1, 2)) and spec.anchor1 == (0, 0)


def test_a_kind_without_anchors_is_unchanged():
    world = weightless()
    assert world.add_joint(bd.Gear(2), box(world), box(world, 3), at=(1, 2)).spec == bd.Gear(2)


def test_a_bad_point_or_anchors_given_twice_are_refused():
    world = weightless()
    ends = box(world), box(world, 3)
    with pytest.raises(ValueError, match="at sets both anchors"):
        world.add_joint(bd.Weld((1, 0)), *ends, at=(1, 2))
    with pytest.raises(TypeError, match="at must be a pair"):
        world.add_joint(bd.Weld(), *ends, at=5)
    assert not world.joints
