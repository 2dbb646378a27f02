"""Metrics beyond the standard ones."""

from mas.rules.base import Rule
from mas.rules.events import Step


class Metric(Rule, family="metric"):
    """Scores each step of each agent, in compiled code. The results hold the mean, under the name of its kind."""

    def score(self, step: Step) -> float:
        raise NotImplementedError
