"""From a sweep point's scenario to its kernel spec, and to the numbers that fill it."""

from typing import Any, NamedTuple

import numpy as np

from mas.compiler.layout import Binding, Grid, ParameterRows
from mas.engine.plan.spec import GroupSpec, KernelSpec, SlotGroup, form_of, has_cooperation, setting_of
from mas.engine.plan.transitions import check_size
from mas.errors import BadInput
from mas.rules.base import Rule
from mas.rules.games import MatrixGame, StateGame
from mas.rules.learners import Learner, Uniform
from mas.rules.observations import MAX_STATES, NoObservation
from mas.rules.parameters import Decay, Linear
from mas.rules.tables import Setting
from mas.scenario.coherence import first_action_odds
from mas.scenario.messages import under
from mas.scenario.model import Group, Scenario


class PointNumbers(NamedTuple):
    """What sets a sweep point apart from the others with its spec."""

    point: int
    seed: int
    parameters: list[list[float | Decay | Linear]]
    """For each group, a number or a rate for each parameter row."""
    initial: list[dict[str, Any]]
    """For each group, each table's first values."""


def specialise(point: int, scenario: Scenario, groups: tuple[SlotGroup, ...]) -> tuple[KernelSpec, PointNumbers]:
    """Raises `BadInput` for rules that do not fit the groups' places in the graph."""
    if isinstance(scenario.game, StateGame):
        check_size(scenario.game, len(scenario.game.state_names()))
    matrices = _matrices(scenario, is_pair=groups[-1].player == 1)
    specs, numbers = [], PointNumbers(point, scenario.seed, [], [])
    for slots in groups:
        group, setting, rows = scenario.agents[slots.name], setting_of(scenario, slots), ParameterRows()
        with under("agents", slots.name):
            specs.append(_group_spec(scenario, slots, setting, matrices, rows))
            with under("learner"):
                numbers.initial.append(_first_tables(group.learner, setting))
        numbers.parameters.append(rows.numbers)
    has_rates = any(isinstance(number, Decay | Linear) for rows in numbers.parameters for number in rows)
    return KernelSpec(scenario.schedule, tuple(specs), has_rates), numbers


def _matrices(scenario: Scenario, is_pair: bool) -> Any:
    matrices = scenario.game.matrices() if isinstance(scenario.game, MatrixGame) else None
    if matrices and matrices[0] != matrices[1]:
        if not is_pair:
            problem = "is asymmetric, which needs the topology pair: elsewhere nobody is the second player"
            raise BadInput(problem, ["game"])
        if any(group.learner.role_model for group in scenario.agents.values()):
            raise BadInput("is asymmetric, so one player cannot imitate the other", ["game"])
    return matrices


def _check(group: Group, setting: Setting, max_degree: int, one_on_one: bool) -> None:
    learner, observation = group.learner, group.observation
    if observation.needs_one_opponent and (max_degree > 1 or not one_on_one):
        problem = f"{observation.kind} needs one opponent, as on a pair, but here an agent has up to {max_degree}"
        raise BadInput(f"{problem}; use cooperating_neighbours", ["observation"])
    if learner.needs_one_opponent and not one_on_one:
        problem = f"{learner.kind} learns from one opponent's action at a time, as on a pair or under async"
        raise BadInput(problem, ["learner"])
    if not 1 <= setting.states <= MAX_STATES:
        raise BadInput(f"must have 1 to {MAX_STATES:,} states, but has {setting.states:,}", ["observation"])
    with under("learner"):
        learner.check(setting)
        for name, table in learner.tables().items():
            table.check(name, learner, setting)


def _group_spec(
    scenario: Scenario, slots: SlotGroup, setting: Setting, matrices: Any, rows: ParameterRows
) -> GroupSpec:
    game, group, form = scenario.game, scenario.agents[slots.name], form_of(scenario)
    learner, self_play = group.learner, getattr(game, "self_play", False)
    one_on_one = form != "group" and not self_play and (scenario.timing.by_edge or slots.max_degree == 1)
    _check(group, setting, slots.max_degree, one_on_one)
    tables, odds = _table_grids(learner, setting), first_action_odds(scenario, group)
    has_values = any(name == "q" and (grid.rows, grid.columns) == setting[2:] for name, grid in tables)
    imitates = any(other.learner.role_model for other in scenario.agents.values())
    methods = ("learn",) if learner.is_greedy() else ("learn", "probability")
    numbers = [
        ("own_payoffs", 2, matrices and matrices[slots.player]),
        ("their_payoffs", 2, group.shaping and matrices and matrices[1 - slots.player]),
        ("first_odds", 1, odds),
        ("noise", 0, game.noise),
    ]

    def bind(rule: Rule | None, *methods: str) -> Binding | None:
        return rows.bind(rule, methods) if rule else None

    return GroupSpec(
        form=form,
        actions=setting.actions,
        states=setting.states,
        self_play=self_play,
        mean_payoffs=scenario.payoffs == "mean",
        one_on_one=one_on_one,
        has_preference=has_values and has_cooperation(scenario) and form != "state",
        shows_rewards=imitates,
        shows_payoffs=imitates and any(other.shaping for other in scenario.agents.values()),
        has_first_odds=bool(odds),
        has_noise=bool(game.noise),
        mirrors=getattr(learner, "symmetry", False),
        swaps=getattr(learner, "opponent_moves", False),
        numbers=Binding(Rule, parameters=tuple(rows.add(*number) for number in numbers if number[2])),
        learner=rows.bind(learner, (*methods, "take_first_action") if scenario.timing.takes_turns else methods, tables),
        exploration=rows.bind(group.exploration, ("weight",)),
        shaping=bind(group.shaping, "reward", "earned"),
        observation=bind(None if isinstance(group.observation, NoObservation) else group.observation, "observe"),
        group_game=bind(game if form == "group" else None, "takes_part", "stake", "payoff"),
        metrics=tuple(rows.bind(metric, ("score",)) for metric in scenario.measure.metrics),
    )


def _table_grids(learner: Learner, setting: Setting) -> tuple[tuple[str, Grid], ...]:
    grids, offset = [], 0
    for name, table in learner.tables().items():
        grids.append((name, grid := Grid(offset, *table.shape(learner, setting))))
        offset += grid.size
    return tuple(grids)


def _first_tables(learner: Learner, setting: Setting) -> dict[str, Any]:
    tables = {name: learner.first_values(name, setting) for name in learner.tables()}
    return {name: first if isinstance(first, Uniform) else np.asarray(first, float) for name, first in tables.items()}
