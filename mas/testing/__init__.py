"""A conformance check to run on your own rules: `mas.testing.check(MyLearner(alpha=0.1))`."""

from pathlib import Path

import pandas as pd

from mas.api import simulate
from mas.cluster.session import ray_session
from mas.engine.plan.study import Study
from mas.rules.base import Rule
from mas.scenario.loading import load
from mas.scenario.model import Scenario
from mas.testing.plays import check_blocks
from mas.testing.settings import settings_for, shortened

__all__ = ["check"]


def check(subject: Rule | Scenario | str | Path, rounds: int = 60, trials: int = 3, on_ray: bool = True) -> None:
    """Raises `AssertionError` unless the numbers are the same when run again, placed otherwise, and resumed.

    A rule is tried in a small scenario under each schedule that accepts it. A scenario, or its file, is cut down to
    `rounds` and `trials`. Without `on_ray`, blocks run in threads only, which spares starting Ray.
    """
    if isinstance(subject, Rule):
        scenarios = settings_for(subject, rounds, trials)
    else:
        scenarios = [shortened(subject if isinstance(subject, Scenario) else load(subject), rounds, trials)]
    for scenario in scenarios:
        check_blocks(Study(scenario))
    if on_ray:
        with ray_session(None):
            for scenario in scenarios:
                _check_actors(scenario)


def _check_actors(scenario: Scenario) -> None:
    here, there = simulate(scenario, placement="local"), simulate(scenario, placement="trials", actors=2)
    for name in ("trials", "agents", "state_values"):
        what = f"On Ray actors, under {scenario.schedule}, results.{name}"
        pd.testing.assert_frame_equal(getattr(here, name), getattr(there, name), check_exact=True, obj=what)
