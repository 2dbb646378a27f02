"""All that decides a kernel's code. Sweep points with equal specs differ only in numbers, and share blocks."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from mas.compiler.layout import Binding, Grid
from mas.rules.games import GroupGame, StateGame
from mas.rules.tables import Setting
from mas.scenario.model import Scenario

Form = Literal["matrix", "group", "state"]
Tabulated = Literal["game", "round"] | None


class Cohort(NamedTuple):
    """The slots of one group. On a pair each player is a cohort by itself, since the game may tell them apart."""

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
    tabulates: Tabulated
    """It looks up the reward of each game, or of a whole round."""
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
class KernelSpec:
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
