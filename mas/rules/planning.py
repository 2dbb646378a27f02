"""A learner that plans on a model of the game and of its opponent, both learned from play."""

from mas.errors import BadInput
from mas.rules.events import Step
from mas.rules.games import StateGame
from mas.rules.learners import ValueLearner
from mas.rules.parameters import Count, Discount, Probability
from mas.rules.tables import Setting, Table, even_odds, one_cell, per_state

TIMES, LEADS_TO, REWARD, OUTCOME = range(4)
"""An outcome in the model: how often it came, the next state or OVER, and the mean reward."""
OVER = -1
TRUST_RATE = 0.1
LEAST_DOUBT = 0.05


def _model_shape(learner: object, setting: Setting) -> tuple[int, int]:
    return setting.states * setting.actions**2, OUTCOME * setting.game.chances


class Adaptive(ValueLearner, kind="adaptive"):
    """Learns where each pair of moves leads and what its opponent has done lately, and plans a best reply to that."""

    gamma: Discount
    """The discount."""
    forgetting: Probability = 0.5
    """The weight of the opponent's latest move in a state, against its earlier ones there."""
    backups: Count = 40
    """How many states it plans anew at each step."""

    model = Table(_model_shape)
    habits = Table(initial=even_odds)
    trust = Table(one_cell, initial=0.5)
    """How far the opponent follows its habits, rather than moving at random."""
    value = Table(per_state, lambda learner, _: learner.initial)

    def check(self, setting: Setting) -> None:
        if not isinstance(setting.game, StateGame):
            raise BadInput(f"adaptive needs a state game such as soccer, but the game is {setting.game.kind}")
        super().check(setting)

    def learn(self, step: Step) -> None:
        self.remember(step)
        if not step.imagined:
            # The rules are symmetric, but a habit need not be.
            self.watch(step.state, step.their_action)
            self.plan(step.state)
            for turn in range(step.round * self.backups, (step.round + 1) * self.backups):
                self.plan(turn % len(self.q))
            self.plan(step.next_state)

    def remember(self, step: Step) -> None:
        actions, leads_to = len(self.q[0]), OVER if step.over else step.next_state
        outcomes = self.model[(step.state * actions + step.action) * actions + step.their_action]
        for at in range(0, len(outcomes), OUTCOME):
            if outcomes[at + TIMES] == 0 or outcomes[at + LEADS_TO] == leads_to:
                outcomes[at + TIMES] += 1
                outcomes[at + LEADS_TO] = leads_to
                outcomes[at + REWARD] += (step.reward - outcomes[at + REWARD]) / outcomes[at + TIMES]
                break

    def watch(self, state: int, their_action: int) -> None:
        habits, trust = self.habits[state], self.trust[0, 0]
        foreseen = trust * habits[their_action] / self.expects(state, their_action)
        self.trust[0, 0] = min(max(trust + TRUST_RATE * (foreseen - trust), LEAST_DOUBT), 1 - LEAST_DOUBT)
        for action in range(len(habits)):
            habits[action] += self.forgetting * ((action == their_action) - habits[action])

    def expects(self, state: int, their_action: int) -> float:
        habits, trust = self.habits[state], self.trust[0, 0]
        return trust * habits[their_action] + (1 - trust) / len(habits)

    def plan(self, state: int) -> None:
        """One step of value iteration. A reply that it has never seen counts as the mean of those that it has."""
        actions = len(self.q[0])
        for action in range(actions):
            total = known = 0.0
            for theirs in range(actions):
                outcomes, times, worth = self.model[(state * actions + action) * actions + theirs], 0.0, 0.0
                for at in range(0, len(outcomes), OUTCOME):
                    after = int(outcomes[at + LEADS_TO])
                    future = 0.0 if after == OVER else self.gamma * self.value[after, 0]
                    times += outcomes[at + TIMES]
                    worth += outcomes[at + TIMES] * (outcomes[at + REWARD] + future)
                if times > 0:
                    total += self.expects(state, theirs) * worth / times
                    known += self.expects(state, theirs)
            if known > 0:
                self.q[state, action] = total / known
        self.value[state, 0] = max(self.q[state])
