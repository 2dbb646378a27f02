"""A simulation in this process, to look at and change between rounds."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mas.engine.block import snapshot
from mas.engine.plan.point_sets import Batching
from mas.engine.plan.population import Population
from mas.engine.plan.shards import uncut
from mas.engine.plan.study import Study
from mas.errors import BadInput
from mas.evaluation.block import EvaluatedBlock
from mas.report.results import Results
from mas.results.collector import Collector
from mas.scenario.idle_settings import check_nothing_is_idle
from mas.scenario.loading import load
from mas.scenario.model import Scenario


class _Trials(NamedTuple):
    """Those that share a population."""

    rows: np.ndarray
    population: Population
    block: EvaluatedBlock


class Simulation:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self._batches = scenario, []
        study = self._study
        if len(study.points) > 1:
            raise BadInput("mas.start holds one sweep point; pin the swept paths with mas.load(name, {path: value})")
        check_nothing_is_idle(scenario, study.points)
        for rows in study.split(np.ones(study.rows, bool), lambda point_set: Batching(point_set.lanes)):
            batch, population = study.batch(rows)
            self._batches.append(_Trials(rows, population, EvaluatedBlock(batch, uncut(population))))
        self._q: np.ndarray | None = None

    @cached_property
    def _study(self) -> Study:
        return Study(self.scenario)

    def __getstate__(self) -> dict[str, Any]:
        """A study's caches cannot be pickled, and it follows from the scenario."""
        return {name: value for name, value in vars(self).items() if name != "_study"}

    @property
    def round(self) -> int:
        """The rounds played so far."""
        return self._batches[0].block.round

    @property
    def q(self) -> np.ndarray:
        """The Q-values as [trial, agent, state, action]. Changes count from the next step.

        An agent shows NaN unless it has exactly one table. A number written there goes into each that it has.
        """
        if self._q is None:
            shapes = [table.shape[2:] for _, table, _ in self._value_tables()]
            if not shapes:
                raise AttributeError("no agent of this scenario has Q-values")
            agents = max(trials.population.graph.n for trials in self._batches)
            self._q = np.empty((self._study.rows, agents, *np.max(shapes, axis=0)))
            self._read_values(self._q)
        return self._q

    @q.setter
    def q(self, values: np.ndarray) -> None:
        self.q[...] = values

    def step(self, rounds: int = 1) -> None:
        if not isinstance(rounds, int | np.integer):
            raise BadInput(f"the rounds to play must be a whole number, but are {rounds!r}")
        left = self._rounds - self.round
        if not 0 <= rounds <= left:
            raise BadInput(f"cannot play {rounds:,} rounds: {left:,} of the scenario's {self._rounds:,} are left")
        if self._q is not None:
            for region, table, is_shown in self._value_tables():
                np.copyto(table, values := self._q[region], where=is_shown or ~np.isnan(values))
        until = self.round + int(rounds)
        for trials in self._batches:
            trials.block.advance(until)
        if self._q is not None:
            self._read_values(self._q)

    def finish(self) -> Results:
        """Plays the remaining rounds, and returns the results."""
        self.step(self._rounds - self.round)
        collector = Collector(self._study)
        for rows, population, block in self._batches:
            collector.add(rows, block.batch, population, snapshot.join([block.results()], population, [block.shard]))
        return Results.of(collector.results({"name": self.scenario.name, "headline": self.scenario.measure.headline}))

    @property
    def _rounds(self) -> int:
        return self._study.points[0].scenario.rounds

    def _value_tables(self) -> Iterator[tuple[Any, np.ndarray, bool]]:
        """Each group's region of `self.q`, its tables `q` as [slot, lane, state, action], and if they are shown."""
        groups = self._study.points[0].scenario.agents
        for rows, population, block in self._batches:
            for place, group in enumerate(population.groups):
                table, (first, last) = block.tables(place).get("q"), block.shard.group_starts[place : place + 2]
                if table is not None:
                    agents = population.agent[block.shard.slots[first:last]]
                    region = np.s_[rows, agents[:, None], : table.shape[2], : table.shape[3]]
                    yield region, table, not groups[group.name].learner.per_neighbour

    def _read_values(self, q: np.ndarray) -> None:
        q[...] = np.nan
        for region, table, is_shown in self._value_tables():
            if is_shown:
                q[region] = table


def start(scenario: Scenario | str | Path) -> Simulation:
    """Sets a scenario up in this process, before round 1."""
    return Simulation(scenario if isinstance(scenario, Scenario) else load(scenario))
