"""All that decides a kernel's code. Sweep points with equal designs differ only in numbers, and share blocks."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from mas.engine.buffers import BYTE, TABULATED_DEGREE
from mas.engine.layout import VECTOR_TABLE, Binding, Grid, ParameterRows
from mas.engine.world import check_size
from mas.errors import BadInput
from mas.rules.base import Rule
from mas.rules.games import GroupGame, MatrixGame, StateGame
from mas.rules.observations import MAX_STATES, NoObservation
from mas.rules.parameters import Decay, Linear
from mas.rules.tables import Setting
from mas.scenario.coherence import first_action_odds
from mas.scenario.messages import under
from mas.scenario.model import Scenario

Form = Literal["matrix", "group", "state"]


class Cohort(NamedTuple):
    """The seats of one group. On a pair each player is a cohort by itself, since the game may tell them apart."""

    group: str
    player: int
    max_degree: int


@dataclass(frozen=True)
class Role:
    """All that decides the code for one cohort."""

    form: Form
    actions: int
    states: int
    one_on_one: bool
    """Each of its steps is a single game."""
    self_play: bool
    mean_payoffs: bool
    stores_payoffs: bool
    """Payoffs are worked out in a phase of their own, because neighbours need them or they come from pools."""
    has_preference: bool
    shares_parameters: bool
    """Each window holds one sweep point, so that its parameters stay in registers. For points of many trials."""
    abreast: bool
    """Under async, the graph is small and the lanes are many, so they take their turns together."""
    in_vectors: bool
    """Whole spans choose and learn at a time, on a network."""
    is_narrow: bool
    """Its tallies and counts fit bytes, of which a vector holds four times as many."""
    tabulates: Literal["game", "round"] | None
    """Whose reward it looks up, if any."""
    learner: Binding
    exploration: Binding
    shaping: Binding | None
    observation: Binding | None
    group_game: Binding | None
    metrics: tuple[Binding, ...]
    own_payoffs: Grid | None
    their_payoffs: Grid | None
    first_odds: Grid | None
    noise: Grid | None
    mirrors: bool
    swaps: bool

    @property
    def table_entries(self) -> int:
        return sum(grid.size for _, grid in self.learner.tables)

    @property
    def learner_class(self) -> Any:
        return self.learner.rule

    @property
    def sees_everyone(self) -> bool:
        return bool(self.shaping and self.shaping.rule.sees_everyone)  # type: ignore[attr-defined]

    @property
    def has_dice(self) -> bool:
        """Whether its odds depend only on which of two values is higher."""
        needs_values = self.exploration.rule.needs_values  # type: ignore[attr-defined]
        return self.actions == 2 and self.learner_class.is_greedy() and not needs_values

    @property
    def keeps_leanings(self) -> bool:
        return self.has_dice and self.in_vectors


@dataclass(frozen=True)
class Design:
    schedule: str
    roles: tuple[Role, ...]
    """The distinct ones."""
    has_rates: bool
    has_one_cohort: bool
    """Known only where it saves work: where agents take turns."""

    @property
    def shares_parameters(self) -> bool:
        return self.roles[0].shares_parameters

    @property
    def abreast(self) -> bool:
        return self.roles[0].abreast

    @property
    def form(self) -> Form:
        return self.roles[0].form

    @property
    def actions(self) -> int:
        return self.roles[0].actions

    @property
    def sees_everyone(self) -> bool:
        return any(role.sees_everyone for role in self.roles)

    @property
    def imitates(self) -> bool:
        return any(role.learner_class.role_model for role in self.roles)


class Venue(NamedTuple):
    """What a design takes from the graph and the number of lanes."""

    cohorts: tuple[Cohort, ...]
    is_pair: bool
    shares_parameters: bool
    abreast: bool


class Casting(NamedTuple):
    """One sweep point's design, and for each cohort its role and the numbers in its parameter rows."""

    design: Design
    roles: tuple[int, ...]
    numbers: list[list[float | Decay | Linear]]


def form_of(scenario: Scenario) -> Form:
    game = scenario.game
    return "state" if isinstance(game, StateGame) else "group" if isinstance(game, GroupGame) else "matrix"


def has_cooperation(scenario: Scenario) -> bool:
    return scenario.game.action_names()[0] == "C"


def state_names(scenario: Scenario, cohort: Cohort) -> Any:
    game = scenario.game
    if isinstance(game, StateGame):
        return game.state_names()
    return scenario.agents[cohort.group].observation.state_names(game.action_names(), cohort.max_degree)


def setting_of(scenario: Scenario, cohort: Cohort) -> Setting:
    return Setting(scenario.game, cohort.player, len(state_names(scenario, cohort)), len(scenario.game.action_names()))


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
    design = Design(scenario.schedule, distinct, has_rates, has_one_cohort)
    return Casting(design, tuple(map(distinct.index, roles)), numbers)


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
        tabulates=_tabulates(scenario, venue, cohort, setting),
        learner=rows.bind(learner, ("learn",) if learner.is_greedy() else ("learn", "probability"), tables),
        exploration=rows.bind(group.exploration, ("weight",)),
        shaping=bind(group.shaping, "reward", "earned"),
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


def _tabulates(scenario: Scenario, venue: Venue, cohort: Cohort, setting: Setting) -> Literal["game", "round"] | None:
    if form_of(scenario) != "matrix" or (setting.states, setting.actions) != (1, 2):
        return None
    if scenario.schedule == "async":
        return "game"
    shaping = scenario.agents[cohort.group].shaping
    is_steady = not any(isinstance(value, Decay | Linear) for value in dict(shaping or {}).values())
    is_small = venue.shares_parameters and cohort.max_degree <= TABULATED_DEGREE
    return "round" if scenario.schedule == "sync" and is_steady and is_small else None


def _table_grids(learner: Any, setting: Setting, by_agent: bool) -> tuple[tuple[str, Grid], ...]:
    grids, offset = [], 0
    for name, table in learner.tables().items():
        rows, columns = table.shape(learner, setting)
        grids.append((name, Grid(offset, rows, columns, planar=not by_agent and rows * columns <= VECTOR_TABLE)))
        offset += rows * columns
    return tuple(grids)
