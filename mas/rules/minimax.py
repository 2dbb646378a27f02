"""A learner that expects the worst of its opponent."""

from mas.rules.events import Outcome, Step
from mas.rules.learners import ExperienceLearner
from mas.rules.parameters import Discount, Number, Rate
from mas.rules.shaping import Shaping
from mas.rules.tables import Table, even_odds, per_state
from mas.rules.zero_sum import solve


class MinimaxQ(ExperienceLearner, kind="minimax_q"):
    """Values each pair of actions, and plays the mix that is safest against any opponent (Littman 1994)."""

    needs_one_opponent = True

    alpha: Rate
    """The learning rate."""
    gamma: Discount
    """The discount."""
    initial: Number = 0.0
    """The first values."""

    joint_q = Table(lambda _, setting: (setting.states, setting.actions**2), lambda learner, _: learner.initial)
    value = Table(per_state, lambda learner, _: learner.initial)
    policy = Table(initial=even_odds)

    def probability(self, state: int, action: int) -> float:
        return self.policy[state, action]

    def learn(self, step: Step) -> None:
        values, policy = self.joint_q[step.state], self.policy[step.state]
        joint = step.action * len(policy) + step.their_action
        target = step.reward if step.over else step.reward + self.gamma * self.value[step.next_state, 0]
        values[joint] += self.alpha * (target - values[joint])
        self.value[step.state, 0] = solve(values, policy)


class ZeroSum(Shaping, kind="zero_sum"):
    """Half the lead over the opponent's payoff, which makes any game the kind that minimax-Q assumes."""

    def reward(self, outcome: Outcome) -> float:
        return (outcome.payoff - outcome.their_payoff) / 2
