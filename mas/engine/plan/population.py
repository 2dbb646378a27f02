"""Who sits where: from a graph and a scenario's groups to the slots that the engine plays.

A slot has one action at a time. Most agents are one slot. An agent that answers each neighbour apart is a slot for
each of them, and an agent without neighbours is none.
"""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from mas.engine.draws import SHARE, subkeys
from mas.engine.plan.spec import Cohort
from mas.errors import BadInput, suggestion
from mas.rules.games import StateGame
from mas.scenario.model import Scenario
from topologies import Graph
from topologies.graph import degrees_of

LISTED_LABELS = 200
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


def populate(scenario: Scenario, graph: Graph) -> Population:
    if len(graph.edges) == 0:
        raise BadInput("has no edges, so nobody would play", ["topology"])
    if isinstance(scenario.game, StateGame) and graph.n != 2:
        raise BadInput(f"must be a pair for {scenario.game.kind}, but has {graph.n:,} agents", ["topology"])
    names, group_of = list(scenario.agents), _groups(scenario, graph)
    splits = np.array([group.learner.per_neighbour for group in scenario.agents.values()])[group_of]
    splits &= graph.degrees > 1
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
    costs = seconds * scenario.rounds * (1 if scenario.topology.resamples else scenario.trials), node_work
    if graph.n == 2:
        cohorts = tuple(Cohort(names[group], player, 1) for player, group in enumerate(group_of))
        return Population(graph, group_of, cohorts, agent, identity, agent, edges, costs)
    degrees, slot_group = np.where(splits, 1, graph.degrees)[agent], group_of[agent]
    present = np.flatnonzero(np.bincount(slot_group))
    cohorts = tuple(Cohort(names[group], 0, int(degrees[slot_group == group].max())) for group in present)
    cohort_of = np.searchsorted(present, np.arange(len(names))).astype(np.int16)[slot_group]
    return Population(graph, group_of, cohorts, agent, identity, cohort_of, edges, costs)


def _groups(scenario: Scenario, graph: Graph) -> np.ndarray:
    """Labels claim their agents first, then hubs, then shares, and the group with none of these takes the rest."""
    names, groups = list(scenario.agents), list(scenario.agents.values())
    group_of = np.full(graph.n, -1, np.int16)
    for index, group in enumerate(groups):
        if group.nodes is not None:
            path, numbers = ["agents", names[index], "nodes"], graph.find(group.nodes)
            for label, number in zip(group.nodes, numbers, strict=True):
                if number < 0:
                    hint = f"; {suggestion(label, map(str, graph.labels))}" if graph.n <= LISTED_LABELS else ""
                    raise BadInput(f'names "{label}", which is not a node of this graph of {graph.n:,}{hint}', path)
                if group_of[number] not in (-1, index):
                    raise BadInput(f'names "{label}", which is already in {names[group_of[number]]}', path)
                group_of[number] = index

    def claim(index: int, count: int, priority: np.ndarray, key: str) -> None:
        free = priority[group_of[priority] < 0]
        if count == 0 and getattr(groups[index], key):
            problem = f"is {getattr(groups[index], key):g}, which comes to none of {graph.n:,} agents"
            raise BadInput(problem, ["agents", names[index], key])
        if count > len(free):
            raise BadInput(f"asks for {count:,} agents, but only {len(free):,} are left", ["agents", names[index], key])
        group_of[free[:count]] = index

    for index, group in enumerate(groups):
        if group.hubs is not None:
            count = round(group.hubs if group.hubs >= 1 else group.hubs * graph.n)
            claim(index, count, np.argsort(-graph.degrees, kind="stable"), "hubs")
    if shares := {index: Decimal(repr(group.share)) for index, group in enumerate(groups) if group.share is not None}:
        lottery, total = np.argsort(subkeys(subkeys(scenario.seed, 2**40 + SHARE), np.arange(graph.n))), Decimal(0)
        for index, share in shares.items():
            # Rounding the running total lets shares that add up to 1 cover everyone.
            claim(index, round((total + share) * graph.n) - round(total * graph.n), lottery, "share")
            total += share
    rest = np.flatnonzero(group_of < 0)
    taker = next((index for index, group in enumerate(groups) if group.takes_the_rest), None)
    if taker is None and len(rest):
        problem = f'leave out {len(rest):,} of {graph.n:,} agents, such as "{graph.labels[rest[0]]}"'
        raise BadInput(f"{problem}; a group without nodes, share or hubs takes the rest", ["agents"])
    group_of[rest] = taker or 0
    return group_of
