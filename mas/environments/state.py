"""A state game such as soccer. An episode is one game."""

from mas.environments.base import Environment
from mas.rules.events import Outcome
from mas.rules.games import StateGame


class StateEnvironment(Environment):
    game: StateGame

    def first_state(self) -> int:
        return self.game.start(self._chance())

    def _chance(self) -> int:
        return int(self.random.integers(self.game.chances))

    def play(self, actions: list[int]) -> tuple[list[float], list[float], bool, bool]:
        before = self.states[0]
        after, payoffs, over = self.game.move(before, actions[0], actions[1], self._chance())
        self.states, rewards = [after, after], list(map(float, payoffs))
        for player, other in ((0, 1), (1, 0)):
            if shaping := self.scenario.agents[self.group_of[player]].shaping:
                outcome = Outcome(actions[player], actions[other], payoffs[player], payoffs[other], before, False)
                rewards[player] = float(self.current(shaping).reward(outcome))
        return list(payoffs), rewards, bool(over), self.round == self.game.step_limit()
