"""Copies of a world go the same way, wherever their bodies lie in the table."""

import copy

import laws
import pytest
from builders import box, floored, shuffle_rows

import bodies as bd


@pytest.mark.sample(4)
@pytest.mark.parametrize("seed", range(41, 61))
def test_two_restores_of_one_snapshot_never_part(seed):
    snapshot, ends = laws.random_world(seed).snapshot(), []
    for order in range(2):
        shuffle_rows(order)
        world = bd.World.restore(snapshot)
        world.run(1.5)
        ends.append(world.group(world.bodies).poses().tolist())
    assert ends[0] == ends[1]


def test_a_shallow_copy_of_what_belongs_to_a_world_is_refused_with_the_remedy():
    world = floored()
    joint = world.add_joint(bd.Rope(3), crate := box(world), box(world, 2))
    for thing in (crate, crate.colliders[0], joint, world.add_projectile((0, 9), (1, 0))):
        with pytest.raises(TypeError, match="deepcopy"):
            copy.copy(thing)
