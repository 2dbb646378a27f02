"""From a sweep point's scenario to its spec, and to the numbers that fill it."""

from typing import Any, NamedTuple

from mas.compiler.layout import VECTOR_TABLE, Binding, Grid, ParameterRows
from mas.engine.memory import BYTE, TABULATED_DEGREE
from mas.engine.plan.spec import Cohort, KernelSpec, Role, Tabulated, form_of, has_cooperation, setting_of
from mas.engine.plan.transitions import check_size
from mas.errors import BadInput
from mas.rules.base import Rule
from mas.rules.games import MatrixGame, StateGame
from mas.rules.observations import MAX_STATES, NoObservation
from mas.rules.parameters import Decay, Linear
from mas.rules.tables import Setting
from mas.scenario.coherence import first_action_odds
from mas.scenario.messages import under
from mas.scenario.model import Scenario


class Venue(NamedTuple):
    """What a spec takes from the graph and the number of lanes."""

    cohorts: tuple[Cohort, ...]
    is_pair: bool
    shares_parameters: bool
    abreast: bool


class Casting(NamedTuple):
    """One sweep point's spec, and for each cohort its role and the numbers in its parameter rows."""

    spec: KernelSpec
    roles: tuple[int, ...]
    numbers: list[list[float | Decay | Linear]]


def cast(scenario: Scenario, venue: Venue) -> Casting:
    if isinstance(scenario.game, StateGame):
        check_size(scenario.game, len(scenario.game.state_names()))
    matrices = scenario.game.matrices() if isinstance(scenario.game, MatrixGame) else None
    if matrices and matrices[0] != matrices[1]:
        if not venue.is_pair:
            raise BadInput(
                "is asymmetric, which needs the topology pair: elsewhere nobody is the second player", ["game"]
            )
        if any(group.learner.role_model for group in scenario.agents.values()):
            raise BadInput("is asymmetric, so one player cannot imitate the other", ["game"])
    roles, numbers = [], []
    for cohort in venue.cohorts:
        rows = ParameterRows(venue.shares_parameters, not _in_vectors(scenario, venue))
        with under("agents", cohort.group):
            roles.append(_role(scenario, venue, cohort, matrices, rows))
        numbers.append(rows.numbers)
    distinct = tuple(dict.fromkeys(roles))
    has_rates = any(not isinstance(number, float) for row in numbers for number in row)
    has_one_cohort = len(roles) == 1 and scenario.schedule != "sync" and not venue.abreast
    spec = KernelSpec(scenario.schedule, distinct, has_rates, has_one_cohort)
    return Casting(spec, tuple(map(distinct.index, roles)), numbers)


def _role(scenario: Scenario, venue: Venue, cohort: Cohort, matrices: Any, rows: ParameterRows) -> Role:
    game, group, form = scenario.game, scenario.agents[cohort.group], form_of(scenario)
    learner, observation, setting = group.learner, group.observation, setting_of(scenario, cohort)
    self_play = getattr(game, "self_play", False)
    one_on_one = form != "group" and not self_play and (scenario.schedule == "async" or cohort.max_degree == 1)
    if observation.needs_one_opponent and (cohort.max_degree > 1 or not one_on_one):
        problem = (
            f"{observation.kind} needs one opponent, as on a pair, but here an agent has up to {cohort.max_degree}"
        )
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
    in_vectors = _in_vectors(scenario, venue)
    tables = _table_grids(learner, setting, not in_vectors)
    values = dict(tables).get("q")
    has_values = values is not None and (values.rows, values.columns) == (setting.states, setting.actions)
    odds = first_action_odds(scenario, group)

    def bind(rule: Rule | None, *methods: str) -> Binding | None:
        return rows.bind(rule, methods) if rule else None

    shaping = bind(group.shaping, "reward", "earned")
    is_steady = not shaping or all(isinstance(number, float) for number in shaping.numbers(rows.numbers))
    return Role(
        form=form,
        actions=setting.actions,
        states=setting.states,
        one_on_one=one_on_one,
        self_play=self_play,
        mean_payoffs=scenario.payoffs == "mean",
        stores_payoffs=form == "group" or any(other.learner.role_model for other in scenario.agents.values()),
        has_preference=has_values and has_cooperation(scenario) and form != "state",
        shares_parameters=venue.shares_parameters,
        abreast=venue.abreast,
        in_vectors=in_vectors,
        is_narrow=in_vectors and setting.actions == 2 and cohort.max_degree <= BYTE,
        tabulates=_tabulates(scenario, venue, cohort, setting, is_steady),
        learner=rows.bind(learner, ("learn",) if learner.is_greedy() else ("learn", "probability"), tables),
        exploration=rows.bind(group.exploration, ("weight",)),
        shaping=shaping,
        observation=bind(None if isinstance(observation, NoObservation) else observation, "observe"),
        group_game=bind(game if form == "group" else None, "takes_part", "stake", "payoff"),
        metrics=tuple(rows.bind(metric, ("score",)) for metric in scenario.measure.metrics),
        own_payoffs=rows.add(matrices[cohort.player]) if matrices else None,
        their_payoffs=rows.add(matrices[1 - cohort.player]) if matrices and group.shaping else None,
        first_odds=rows.add([odds]) if odds else None,
        noise=rows.add([[game.noise]]) if game.noise else None,
        mirrors=getattr(learner, "symmetry", False),
        swaps=getattr(learner, "opponent_moves", False),
    )


def _in_vectors(scenario: Scenario, venue: Venue) -> bool:
    """Elsewhere agents take turns, one at a time, and a table is best kept together and reached by address."""
    return (scenario.schedule == "sync" or venue.abreast) and form_of(scenario) != "state"


def _tabulates(scenario: Scenario, venue: Venue, cohort: Cohort, setting: Setting, is_steady: bool) -> Tabulated:
    """`is_steady` says that the shaping is the same in every round."""
    if form_of(scenario) != "matrix" or (setting.states, setting.actions) != (1, 2):
        return None
    if scenario.schedule == "async":
        return "game"
    is_small = venue.shares_parameters and cohort.max_degree <= TABULATED_DEGREE
    return "round" if scenario.schedule == "sync" and is_steady and is_small else None


def _table_grids(learner: Any, setting: Setting, by_agent: bool) -> tuple[tuple[str, Grid], ...]:
    grids, offset = [], 0
    for name, table in learner.tables().items():
        rows, columns = table.shape(learner, setting)
        grids.append((name, Grid(offset, rows, columns, planar=not by_agent and rows * columns <= VECTOR_TABLE)))
        offset += rows * columns
    return tuple(grids)
