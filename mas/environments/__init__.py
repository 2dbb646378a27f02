"""A scenario's game as a PettingZoo parallel environment, for learners of your own."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mas.errors import BadInput
from mas.scenario.loading import load
from mas.scenario.model import Scenario


def parallel_env(scenario: Scenario | str | Path, overrides: Mapping[str, Any] | None = None) -> Any:
    """Takes the game, graph, shapings, observations and rounds from a scenario, and leaves its learners out."""
    if find_spec("pettingzoo") is None:
        raise ModuleNotFoundError("mas.environments needs PettingZoo: pip install pettingzoo", name="pettingzoo")
    from mas.environments.parallel import Environment

    if isinstance(scenario, Scenario) and overrides:
        raise BadInput("overrides apply to a scenario's file or name, not to a Scenario")
    scenario = scenario if isinstance(scenario, Scenario) else load(scenario, overrides)
    return Environment(scenario)
