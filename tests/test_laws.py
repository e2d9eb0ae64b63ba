"""The laws of mechanics hold in scenes that nobody wrote. Odd seeds make large worlds."""

import laws
import pytest


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("law", laws.BARS, ids=lambda law: law.__name__)
def test_a_law_holds_in_a_random_scene(law, seed):
    assert law(seed) <= laws.BARS[law]
