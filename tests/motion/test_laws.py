"""The laws of mechanics hold in scenes that nobody wrote. Odd seeds make large worlds."""

import laws
import pytest


@pytest.mark.sample(6)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("law", laws.BARS, ids=lambda law: law.__name__)
def test_a_law_holds_in_a_random_scene(law, seed):
    assert law(seed) <= laws.BARS[law]


def test_a_limit_with_room_does_not_hold_a_machine_up_while_its_gaps_are_closed():
    assert laws.energy_gained_by_a_machine(1438) < 0.001
