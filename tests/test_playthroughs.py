import pytest
from playthroughs import CASES, essence, scenario, stored

import mas

STORED = stored()


@pytest.mark.parametrize("name", CASES)
def test_a_playthrough_gives_its_stored_results(name):
    assert essence(mas.simulate(scenario(name), placement="local"), like=STORED[name]) == STORED[name]
