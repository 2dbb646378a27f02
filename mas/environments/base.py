"""What the environments share: agents, spaces, seeds, noise and the end of an episode."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from gymnasium.spaces import Discrete
from pettingzoo import ParallelEnv

from mas.engine.plan.spec import Cohort, state_names
from mas.engine.plan.study import Study
from mas.errors import BadInput
from mas.rules.base import Rule
from mas.rules.parameters import Decay, Linear
from mas.scenario.model import Scenario

AnyRule = TypeVar("AnyRule", bound=Rule)


class Environment(ParallelEnv):
    """Observations and actions are numbers; `state_names` and `action_names` say what they stand for."""

    metadata: dict[str, Any] = {"name": "mas", "render_modes": []}  # noqa: RUF012 (PettingZoo's own attribute)
    render_mode = None

    def __init__(self, scenario: Scenario) -> None:
        study = Study(scenario)
        if len(study.points) > 1:
            raise BadInput(f"an environment is one point, but this sweeps {', '.join(scenario.sweep)}; pin those paths")
        self.scenario, population = study.points[0].scenario, study.population(0)
        if (schedule := self.scenario.schedule) != "sync":
            raise BadInput(f"in a parallel environment all act at once, so schedule must be sync, but is {schedule}")
        self.graph, self.game = population.graph, self.scenario.game
        self.nodes = np.flatnonzero(self.graph.degrees)
        self.possible_agents = [f"agent_{label}" for label in self.graph.labels[self.nodes]]
        self.agents: list[str] = []
        group_names, degrees = list(self.scenario.agents), self.graph.degrees
        self.group_of = [group_names[group] for group in population.group_of[self.nodes]]
        names = {
            name: list(
                state_names(self.scenario, Cohort(name, 0, int(degrees[population.group_of == index].max(initial=0))))
            )
            for index, name in enumerate(group_names)
        }
        self.action_names = list(self.game.action_names())
        self.state_names = {
            agent: names[group] for agent, group in zip(self.possible_agents, self.group_of, strict=True)
        }
        self.observation_spaces = {agent: Discrete(len(states)) for agent, states in self.state_names.items()}
        self.action_spaces = {agent: Discrete(len(self.action_names)) for agent in self.possible_agents}
        self.random, self.round = np.random.default_rng(self.scenario.seed), 0
        self.states = [0] * len(self.nodes)

    def observation_space(self, agent: str) -> Discrete:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Discrete:
        return self.action_spaces[agent]

    def first_state(self) -> int:
        return 0

    def play(self, actions: list[int]) -> tuple[list[float], list[float], bool, bool]:
        """Moves `states` on. Returns payoffs, rewards, whether the game is over, and whether its time is up."""
        raise NotImplementedError

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        if seed is not None:
            self.random = np.random.default_rng(seed)
        self.agents, self.round = list(self.possible_agents), 0
        self.states = [self.first_state()] * len(self.agents)
        return self._by_agent(np.array(self.states)), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Each agent's info has its `action` as it came out, and its `payoff` without shaping."""
        if not self.agents:
            raise BadInput("no episode is under way; call reset")
        for agent in self.agents:
            if agent not in actions or not self.action_spaces[agent].contains(actions[agent]):
                last = len(self.action_names) - 1
                raise BadInput(f"{agent} needs an action from 0 to {last}, but has {actions.get(agent)}")
        played = self._with_noise(np.array([int(actions[agent]) for agent in self.agents]))
        self.round += 1
        payoffs, rewards, over, timed_out = self.play(played)
        truncated = not over and (timed_out or self.round >= self.scenario.rounds)
        infos = [{"action": action, "payoff": payoff} for action, payoff in zip(played, payoffs, strict=True)]
        count = len(played)
        self.agents = [] if over or truncated else self.agents
        return tuple(map(self._by_agent, (np.array(self.states), rewards, [over] * count, [truncated] * count, infos)))

    def _with_noise(self, actions: np.ndarray) -> list[int]:
        count, slips = len(self.action_names), self.random.random(len(actions)) < self.game.noise
        return ((actions + slips * self.random.integers(1, count, len(actions))) % count).tolist()

    def _by_agent(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))

    def current(self, rule: AnyRule) -> AnyRule:
        """The rule with each rate at its value in this round of the episode."""
        rates = {name: rate.at(self.round) for name, rate in vars(rule).items() if isinstance(rate, Decay | Linear)}
        return rule.model_copy(update=rates) if rates else rule
