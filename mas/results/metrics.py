"""From integer counts to metrics. Each column of counts is a trial, or a bin of rounds."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from mas.engine.memory import FRACTION
from mas.engine.plan.batch import Batch
from mas.engine.plan.counters import Counters
from mas.engine.plan.population import Population
from mas.engine.plan.spec import has_cooperation
from mas.engine.plan.transitions import transitions_of
from mas.rules.events import COOPERATE
from mas.rules.games import MatrixGame
from mas.scenario.model import Scenario

Metrics = dict[str, np.ndarray]


def ratio(part: Any, whole: Any) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.divide(part, whole)


@dataclass
class _CohortCounts:
    group: str
    chosen: np.ndarray
    steps: np.ndarray
    outcomes: np.ndarray
    learners: np.ndarray
    """Learners times rounds."""
    avoiding: np.ndarray
    payoff: np.ndarray
    games: np.ndarray
    scores: list[np.ndarray]


class MetricReader:
    """Reads the counts of one sweep point on one graph."""

    def __init__(self, scenario: Scenario, batch: Batch, population: Population) -> None:
        self.scenario, self.counters, self.cohorts = scenario, Counters.of(batch), population.cohorts
        self.roles = [batch.spec.roles[role] for role in batch.roles]
        self.sizes, self.ends, self.is_pair = population.cohort_sizes, population.cohort_ends, population.is_pair
        self.form, self.actions = batch.spec.form, list(scenario.game.action_names())
        self.cooperative = has_cooperation(scenario) and self.form != "state"

    def earned_bonus(self, counts: np.ndarray) -> Any:
        if self.form == "state":
            return counts[len(self.actions) :: self.counters.per_cohort][: len(self.cohorts)].any(axis=0)
        return counts[-1] > 0

    def read(self, counts: np.ndarray, rounds: Any) -> Metrics:
        """`rounds` is the number of rounds behind each column, over all its trials."""
        cohorts = [self._cohort(index, counts, rounds) for index in range(len(self.cohorts))]
        metrics = self._of_agents(cohorts)
        defected, avoided, _ = counts[-3:]
        if self.cooperative:
            metrics["all_cooperate"] = (rounds - defected) / rounds
        if "prefer_cooperation" in metrics:
            metrics["all_prefer_cooperation"] = (rounds - avoided) / rounds
        if self.form == "matrix" and self.is_pair:
            joint = zip(product(self.actions, repeat=2), cohorts[0].outcomes, strict=True)
            metrics |= {f"outcome_{first}_{second}": count / rounds for (first, second), count in joint}
        if self.form == "state":
            metrics |= self._of_matches(cohorts[0].outcomes)
        metrics = {name: metrics[name] for name in _ORDER if name in metrics} | metrics
        for group in self.scenario.agents if len(self.scenario.agents) > 1 else ():
            if own := [cohort for cohort in cohorts if cohort.group == group]:
                metrics |= {f"{group}.{name}": values for name, values in self._of_agents(own).items()}
        return metrics

    def _cohort(self, index: int, counts: np.ndarray, rounds: Any) -> _CohortCounts:
        game, actions, cohort = self.scenario.game, len(self.actions), self.cohorts[index]
        own = counts[index * self.counters.per_cohort :][: self.counters.per_cohort]
        chosen, outcomes = own[:actions], own[actions + 1 : self.counters.counts]
        sums = own[self.counters.counts :: 2] + own[self.counters.counts + 1 :: 2] / FRACTION
        chosen = _completed(chosen, rounds * self.sizes[index])
        if isinstance(game, MatrixGame):
            outcomes = _completed(outcomes, rounds * self.ends[index])
            by_action = outcomes.reshape(actions, actions, -1)
            chosen = by_action.sum(axis=1) if self.scenario.schedule == "async" else chosen
            games = by_action + game.self_play * np.eye(actions, dtype=int)[:, :, None] * chosen
            payoff, played = _weighted(games, game.matrices()[cohort.player]), games.sum(axis=(0, 1))
        elif self.form == "state":
            payoff, played = _weighted(outcomes[1:], transitions_of(game).endings[:, cohort.player]), chosen.sum(axis=0)
        else:
            payoff, played = sums[0], rounds * (self.ends[index] + self.sizes[index])
        learners = rounds * self.sizes[index] * self.roles[index].has_preference
        steps = chosen.sum(axis=0)
        return _CohortCounts(
            cohort.group, chosen, steps, outcomes, learners, own[actions], payoff, played, list(sums[1:])
        )

    def _of_agents(self, cohorts: list[_CohortCounts]) -> Metrics:
        def total(name: str) -> Any:
            return sum(np.asarray(getattr(cohort, name)) for cohort in cohorts)

        shares, metrics = total("chosen") / total("steps"), {}
        if self.cooperative:
            metrics["cooperation"] = shares[COOPERATE]
            if self.form == "matrix":
                metrics["mutual_cooperation"] = total("outcomes")[0] / total("outcomes").sum(axis=0)
            if np.any(learners := total("learners")):
                metrics["prefer_cooperation"] = (learners - total("avoiding")) / learners
        metrics["payoff"] = total("payoff") / total("games")
        for metric, score in zip(self.scenario.measure.metrics, total("scores"), strict=True):
            metrics[metric.kind or type(metric).__name__] = score / total("steps")
        return metrics | {f"share_{action}": share for action, share in zip(self.actions, shares, strict=True)}

    def _of_matches(self, outcomes: np.ndarray) -> Metrics:
        world, timed_out, endings = transitions_of(self.scenario.game), outcomes[0], outcomes[1:]
        won, lost = endings[world.winners > 0].sum(axis=0), endings[world.winners < 0].sum(axis=0)
        games = timed_out + endings[world.endings[:, 2] > 0].sum(axis=0)
        return {"win": ratio(won, games), "loss": ratio(lost, games), "draw": ratio(games - won - lost, games)}


_ORDER = (
    "cooperation",
    "mutual_cooperation",
    "all_cooperate",
    "prefer_cooperation",
    "all_prefer_cooperation",
    "payoff",
)


def _completed(counts: np.ndarray, total: Any) -> np.ndarray:
    """With the first row, which the kernels need not count, as what the others leave of the total."""
    return np.concatenate([[total - counts[1:].sum(axis=0)], counts[1:]])


def _weighted(counts: np.ndarray, weights: Any) -> np.ndarray:
    """Adds in a fixed order, which a matrix product does not promise."""
    terms = zip(counts.reshape(-1, counts.shape[-1]), np.ravel(weights), strict=True)
    return sum((count * weight for count, weight in terms), np.zeros(counts.shape[-1]))
