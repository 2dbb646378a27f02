"""Which group of a scenario each agent belongs to."""

from decimal import Decimal
from typing import NamedTuple

import numpy as np

from mas.engine.draws import SHARE, subkeys
from mas.errors import BadInput, suggestion
from mas.scenario.model import Scenario
from topologies import Graph

LISTED_LABELS = 200
UNCLAIMED = -1


class Grouping(NamedTuple):
    group_of: np.ndarray
    """For each agent, its group's place in the scenario."""
    may_differ: np.ndarray
    """For each agent, whether another trial could put it in another group."""


def group_agents(scenario: Scenario, graph: Graph, trial: int) -> Grouping:
    """Labels claim their agents first, then hubs, then shares, and the group with none of these takes the rest."""
    names, groups = list(scenario.agents), list(scenario.agents.values())
    group_of = _by_label(scenario, graph)

    def claim(index: int, count: int, priority: np.ndarray, key: str) -> None:
        free = priority[group_of[priority] == UNCLAIMED]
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
    total, may_differ = Decimal(0), np.zeros(graph.n, bool)
    for resamples in (False, True):
        shares = {
            index: Decimal(repr(group.share))
            for index, group in enumerate(groups)
            if group.share is not None and group.resamples == resamples
        }
        if shares:
            may_differ = (group_of == UNCLAIMED) & resamples
            key = subkeys(scenario.seed, 2**40 + SHARE + 2**8 * trial * resamples)
            lottery = np.argsort(subkeys(key, np.arange(graph.n)))
        for index, share in shares.items():
            # Rounding the running total lets shares that add up to 1 cover everyone.
            claim(index, round((total + share) * graph.n) - round(total * graph.n), lottery, "share")
            total += share
    rest = np.flatnonzero(group_of == UNCLAIMED)
    taker = next((index for index, group in enumerate(groups) if group.takes_the_rest), None)
    if taker is None and len(rest):
        problem = f'leave out {len(rest):,} of {graph.n:,} agents, such as "{graph.labels[rest[0]]}"'
        raise BadInput(f"{problem}; a group without nodes, share or hubs takes the rest", ["agents"])
    group_of[rest] = taker or 0
    return Grouping(group_of, may_differ)


def _by_label(scenario: Scenario, graph: Graph) -> np.ndarray:
    names, group_of = list(scenario.agents), np.full(graph.n, UNCLAIMED, np.int16)
    for index, group in enumerate(scenario.agents.values()):
        if group.nodes is not None:
            path, numbers = ["agents", names[index], "nodes"], graph.find(group.nodes)
            for label, number in zip(group.nodes, numbers, strict=True):
                if number < 0:
                    hint = f"; {suggestion(label, map(str, graph.labels))}" if graph.n <= LISTED_LABELS else ""
                    raise BadInput(f'names "{label}", which is not a node of this graph of {graph.n:,}{hint}', path)
                if group_of[number] not in (UNCLAIMED, index):
                    raise BadInput(f'names "{label}", which is already in {names[group_of[number]]}', path)
                group_of[number] = index
    return group_of
