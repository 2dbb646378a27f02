"""A matrix or group game on a graph. An episode is one trial."""

from typing import Any

import numpy as np

from mas.environments.base import Environment
from mas.errors import BadInput
from mas.rules.events import COOPERATE, NONE, Neighbourhood, Outcome, Seen
from mas.rules.games import GroupGame, MatrixGame
from mas.scenario.model import Scenario


class NetworkEnvironment(Environment):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._neighbours: list[list[int]] = [[] for _ in self.nodes]
        for low, high in np.searchsorted(self.nodes, self.graph.edges).tolist():
            self._neighbours[low].append(high)
            self._neighbours[high].append(low)
        self._matrices: Any = self.game.matrices() if isinstance(self.game, MatrixGame) else None
        self._self_play = getattr(self.game, "self_play", False)
        for group, neighbours in zip(self.group_of, self._neighbours, strict=True):
            if (observation := self.scenario.agents[group].observation).needs_one_opponent and len(neighbours) > 1:
                raise BadInput(f"{observation.kind} needs one opponent, but an agent has {len(neighbours)} at once")

    def play(self, actions: list[int]) -> tuple[list[float], list[float], bool, bool]:
        if isinstance(self.game, GroupGame):
            payoffs = rewards = self._from_pools(self.current(self.game), actions)
        else:
            payoffs, rewards = self._from_edges(actions)
        self._observe(actions)
        return self._combined(payoffs), self._combined(rewards), False, False

    def _combined(self, games: list[list[float]]) -> list[float]:
        return [float(sum(own)) / (len(own) if self.scenario.payoffs == "mean" else 1) for own in games]

    def _from_edges(self, actions: list[int]) -> tuple[list[list[float]], list[list[float]]]:
        """The payoff and the reward of each game of each agent."""
        united = all(action == COOPERATE for action in actions)
        shapings = {name: self.current(group.shaping) for name, group in self.scenario.agents.items() if group.shaping}
        payoffs, rewards = [], []
        for agent, mine in enumerate(actions):
            player = agent if self.graph.n == 2 else 0
            own, other = self._matrices[player], self._matrices[1 - player]
            met = [actions[neighbour] for neighbour in self._neighbours[agent]] + [mine] * self._self_play
            games = [
                Outcome(mine, theirs, own[mine][theirs], other[theirs][mine], self.states[agent], united)
                for theirs in met
            ]
            shaping = shapings.get(self.group_of[agent])
            payoffs.append([game.payoff for game in games])
            rewards.append(list(map(shaping.reward, games)) if shaping else payoffs[-1])
        return payoffs, rewards

    def _from_pools(self, game: GroupGame, actions: list[int]) -> list[list[float]]:
        circles = [[host, *neighbours] for host, neighbours in enumerate(self._neighbours)]
        stakes = [game.stake(action, len(circle)) for action, circle in zip(actions, circles, strict=True)]
        pools = [
            Neighbourhood(
                len(circle),
                sum(game.takes_part(actions[member]) for member in circle),
                sum(stakes[member] for member in circle),
            )
            for circle in circles
        ]
        return [
            [game.payoff(actions[agent], stakes[agent], pools[host]) for host in hosts]
            for agent, hosts in enumerate(circles)
        ]

    def _observe(self, actions: list[int]) -> None:
        observations = {name: self.current(group.observation) for name, group in self.scenario.agents.items()}
        for agent, name in enumerate(self.possible_agents):
            met = [actions[neighbour] for neighbour in self._neighbours[agent]]
            theirs = met[0] if len(met) == 1 and self._matrices and not self._self_play else NONE
            seen = Seen(self.states[agent], actions[agent], theirs, met.count(COOPERATE), len(met))
            observation = observations[self.group_of[agent]]
            self.states[agent] = observation.observe(seen, len(self.action_names), len(self.state_names[name]))
