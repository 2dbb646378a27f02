"""Sweep points that can share a block, and their size."""

from dataclasses import dataclass

import numpy as np

from mas.engine.plan.population import Population
from mas.engine.plan.recording import recorded_trials
from mas.engine.plan.spec import KernelSpec, form_of
from mas.engine.plan.specialisation import Casting
from mas.scenario.model import Scenario

TWINS = 10


@dataclass(eq=False)
class PointSet:
    """Where each trial has its own graph, the sizes are the first one's."""

    scenario: Scenario
    """The first point's."""
    spec: KernelSpec
    agents: int
    slots: int
    edges: int
    max_degree: int
    table_entries: int
    """Per lane."""
    updates_per_round: int
    """Per lane."""
    notes: tuple[str, ...]
    points: list[int]
    lanes: int = 0

    @classmethod
    def empty(cls, scenario: Scenario, population: Population, casting: Casting) -> "PointSet":
        roles = [casting.spec.roles[role] for role in casting.roles]
        learns = np.array([role.learner_class.defines("learn") for role in roles])
        steps = population.cohort_ends if scenario.schedule == "async" else population.cohort_sizes
        return cls(
            scenario=scenario,
            spec=casting.spec,
            agents=population.graph.n,
            slots=population.slots,
            edges=len(population.edges),
            max_degree=int(population.graph.degrees.max()),
            table_entries=int(population.cohort_sizes @ [role.table_entries for role in roles]),
            updates_per_round=int(steps[learns].sum()),
            notes=population.graph.notes,
            points=[],
        )

    @property
    def twins(self) -> int:
        """How many points gain from playing a trial in one batch, since under async they share its order of games."""
        return min(len(self.points), TWINS) if self.spec.schedule == "async" and not self.spec.abreast else 1

    @property
    def recorded_lanes(self) -> int:
        return len(self.points) * len(recorded_trials(self.scenario))

    @property
    def cell_rounds(self) -> int:
        return self.lanes * self.scenario.rounds * self.slots

    @property
    def updates(self) -> int:
        return self.lanes * self.scenario.rounds * self.updates_per_round


def kinship(scenario: Scenario) -> str:
    """Equal for points with the same population and timetable."""
    groups = [
        (name, group.nodes, group.share, group.resamples, group.hubs, group.learner.per_neighbour)
        for name, group in scenario.agents.items()
    ]
    draws_slots = any(group.share is not None for group in scenario.agents.values())
    seeds = scenario.topology.graph_seed(scenario.seed, 0), scenario.seed if draws_slots else None
    game = scenario.game if form_of(scenario) == "state" else scenario.game.action_names()
    times = scenario.schedule, scenario.rounds, scenario.first_measured, scenario.evaluate
    return repr((scenario.topology, seeds, groups, game, times, scenario.record, len(recorded_trials(scenario))))
