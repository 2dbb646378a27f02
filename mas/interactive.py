"""A simulation in this process, to look at and change between rounds."""

from pathlib import Path

import numpy as np

from mas.engine.block import snapshot
from mas.engine.block.block import Block
from mas.engine.plan.shards import cut
from mas.engine.plan.study import Study
from mas.errors import BadInput
from mas.report.results import Results
from mas.results.collector import Collector
from mas.scenario.loading import load
from mas.scenario.model import Scenario


class Simulation:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self._study = scenario, Study(scenario)
        if len(self._study.points) > 1 or (scenario.resamples and scenario.trials > 1):
            raise BadInput(
                "mas.start holds one point on one graph; pin the swept paths with mas.load(name, {path: value})"
            )
        self._rows = np.arange(self._study.rows)
        self._batch, self._population = self._study.batch(self._rows)
        self._shards = cut(self._population)
        self._block = Block(self._batch, self._shards[0])
        self._q: np.ndarray | None = None

    @property
    def round(self) -> int:
        """The rounds played so far."""
        return self._block.round

    @property
    def q(self) -> np.ndarray:
        """The Q-values as [trial, agent, state, action]; NaN where there is none. Changes count from the next step."""
        if self._q is None:
            tables = [table for _, table in self._value_tables()]
            if not tables:
                raise AttributeError("no agent of this scenario has Q-values of its own")
            rows, columns = np.max([table.shape[2:] for table in tables], axis=0)
            self._q = np.full((self._batch.lanes, self._population.graph.n, rows, columns), np.nan)
            self._copy_values(self._q, into_block=False)
        return self._q

    @q.setter
    def q(self, values: np.ndarray) -> None:
        self.q[...] = values

    def step(self, rounds: int = 1) -> None:
        if not isinstance(rounds, int | np.integer):
            raise BadInput(f"the rounds to play must be a whole number, but are {rounds!r}")
        left = self.scenario.rounds - self.round
        if not 0 <= rounds <= left:
            raise BadInput(
                f"cannot play {rounds:,} rounds: {left:,} of the scenario's {self.scenario.rounds:,} are left"
            )
        if self._q is not None:
            self._copy_values(self._q, into_block=True)
        self._block.advance(self.round + int(rounds))
        if self._q is not None:
            self._copy_values(self._q, into_block=False)

    def finish(self) -> Results:
        """Plays the remaining rounds, and returns the results."""
        self.step(self.scenario.rounds - self.round)
        collector, arrays = (
            Collector(self._study),
            snapshot.join([self._block.results()], self._population, self._shards),
        )
        collector.add(self._rows, self._batch, self._population, arrays)
        return Results.of(collector.results({"name": self.scenario.name, "headline": self.scenario.measure.headline}))

    def _value_tables(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each cohort with a slot per agent and a table `q`: its agents, and that table."""
        shard, found = self._shards[0], []
        for cohort, (group, *_) in enumerate(self._population.cohorts):
            table = self._block.tables(cohort).get("q")
            if table is not None and not self.scenario.agents[group].learner.per_neighbour:
                found.append(
                    (self._population.agent[shard.slots[slice(*shard.cohort_starts[cohort : cohort + 2])]], table)
                )
        return found

    def _copy_values(self, q: np.ndarray, into_block: bool) -> None:
        for agents, table in self._value_tables():
            region = np.s_[:, agents, : table.shape[2], : table.shape[3]]
            if into_block:
                table[...] = q[region].swapaxes(0, 1)
            else:
                q[region] = table.swapaxes(0, 1)


def start(scenario: Scenario | str | Path) -> Simulation:
    """Sets a scenario up in this process, before round 1."""
    return Simulation(scenario if isinstance(scenario, Scenario) else load(scenario))
