"""Agents that follow a rule and learn nothing."""

from mas.errors import BadInput
from mas.rules.events import COOPERATE, Step
from mas.rules.learners import Learner
from mas.rules.parameters import Probability
from mas.rules.tables import Setting, Table, one_cell


class Random(Learner, kind="random"):
    """Plays every action equally often."""

    ignores_state = True

    def probability(self, state: int, action: int) -> float:
        return 1.0


class MemoryOne(Learner, kind="memory_one"):
    """Cooperates with a chance that depends on its last game with the same neighbour."""

    per_neighbour = True

    p: tuple[Probability, Probability, Probability, Probability]
    """The chance of C after CC, CD, DC and DD, its own action first."""

    chance = Table(one_cell, initial=1.0)

    def probability(self, state: int, action: int) -> float:
        return self.chance[0, 0] if action == COOPERATE else 1 - self.chance[0, 0]

    def learn(self, step: Step) -> None:
        self.chance[0, 0] = self.p[2 * step.action + step.their_action]

    def check(self, setting: Setting) -> None:
        if setting.actions != 2:
            raise BadInput(f"{self.kind} needs a game of two actions, but this one has {setting.actions}")
