"""Learners that move a value towards the reward plus the value that follows."""

from mas.rules.events import Step
from mas.rules.learners import ValueLearner
from mas.rules.parameters import Discount, Rate


class QLearning(ValueLearner, kind="q_learning"):
    """Moves an action's value towards the reward plus the best value that follows (Watkins 1989)."""

    alpha: Rate
    """The learning rate."""
    gamma: Discount
    """The discount."""

    def learn(self, step: Step) -> None:
        self.move_towards(step, max(self.q[step.next_state]))

    def move_towards(self, step: Step, next_value: float) -> None:
        target = step.reward if step.over else step.reward + self.gamma * next_value
        self.q[step.state, step.action] += self.alpha * (target - self.q[step.state, step.action])


class Sarsa(QLearning, kind="sarsa"):
    """Like Q-learning, but towards the value of the action that it will take next (Rummery and Niranjan 1994)."""

    looks_ahead = True

    def learn(self, step: Step) -> None:
        self.move_towards(step, self.q[step.next_state, step.next_action])
