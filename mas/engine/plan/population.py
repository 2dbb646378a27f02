"""Who sits where: from a graph and a scenario's groups to the slots that the engine plays.

A slot has one action at a time. Most agents are one slot. An agent that answers each neighbour apart is a slot for
each of them, and an agent without neighbours is none.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mas.engine.plan.grouping import group_agents
from mas.engine.plan.spec import Cohort
from mas.errors import BadInput
from mas.rules.games import StateGame
from mas.scenario.model import Scenario
from topologies import Graph
from topologies.graph import degrees_of

SYNC_COSTS, ASYNC_COSTS = (2e-9, 4), (2e-7, 1)
"""`Population.costs` for one round of one trial. Under sync a cut edge costs a byte; under async it makes games wait."""


@dataclass(frozen=True, eq=False)
class Population:
    graph: Graph
    group_of: np.ndarray
    """For each agent, its group's place in the scenario."""
    cohorts: tuple[Cohort, ...]
    agent: np.ndarray
    """For each slot, ascending."""
    identity: np.ndarray
    """For each slot, the number that its random key is made from."""
    cohort_of: np.ndarray
    edges: np.ndarray
    """The graph's edges, between slots."""
    costs: tuple[float, int]
    """For partitioning: the seconds that a cut edge adds to the run, and an agent's work in edge ends."""

    @property
    def is_plain(self) -> bool:
        """Whether the slots are the agents."""
        return self.edges is self.graph.edges

    @property
    def slots(self) -> int:
        return len(self.agent)

    @property
    def is_pair(self) -> bool:
        return self.graph.n == 2

    @cached_property
    def degrees(self) -> np.ndarray:
        return self.graph.degrees if self.is_plain else degrees_of(self.edges, self.slots)

    @cached_property
    def cohort_sizes(self) -> np.ndarray:
        return np.bincount(self.cohort_of)

    @cached_property
    def cohort_ends(self) -> np.ndarray:
        return np.array([self.degrees[self.cohort_of == cohort].sum() for cohort in range(len(self.cohorts))])


def populate(scenario: Scenario, graph: Graph, trial: int) -> Population:
    if len(graph.edges) == 0:
        raise BadInput("has no edges, so nobody would play", ["topology"])
    if isinstance(scenario.game, StateGame) and graph.n != 2:
        raise BadInput(f"must be a pair for {scenario.game.kind}, but has {graph.n:,} agents", ["topology"])
    names, (group_of, may_differ) = list(scenario.agents), group_agents(scenario, graph, trial)
    answers_apart = np.array([group.learner.per_neighbour for group in scenario.agents.values()])[group_of]
    splits = answers_apart & (graph.degrees > 1)
    identity, edges = np.arange(graph.n, dtype=np.int32), graph.edges
    agent = identity
    if splits.any():
        ends = edges.astype(np.int64)
        codes, edges = np.unique(ends << 32 | np.where(splits[ends], ends[:, ::-1] + 1, 0), return_inverse=True)
        agent, edges = (codes >> 32).astype(np.int32), edges.reshape(-1, 2).astype(np.int32)
        identity = codes << 32 | agent
    elif not graph.degrees.all():
        agent = identity = identity[graph.degrees > 0]
        edges = (np.cumsum(graph.degrees > 0, dtype=np.int32) - 1)[edges]
    seconds, node_work = ASYNC_COSTS if scenario.schedule == "async" else SYNC_COSTS
    costs = seconds * scenario.rounds * (1 if scenario.resamples else scenario.trials), node_work
    if graph.n == 2:
        cohorts = tuple(Cohort(names[group], player, 1) for player, group in enumerate(group_of))
        return Population(graph, group_of, cohorts, agent, identity, agent, edges, costs)
    # A group's tables have one size in all trials, wherever it is placed.
    degrees = np.where(may_differ, graph.degrees[may_differ].max(initial=0), graph.degrees)
    degrees, slot_group = np.where(answers_apart, 1, degrees)[agent], group_of[agent]
    present = np.flatnonzero(np.bincount(slot_group))
    cohorts = tuple(Cohort(names[group], 0, int(degrees[slot_group == group].max())) for group in present)
    cohort_of = np.searchsorted(present, np.arange(len(names))).astype(np.int16)[slot_group]
    return Population(graph, group_of, cohorts, agent, identity, cohort_of, edges, costs)
