"""Players of a state game whose probabilities are written down in a table."""

import numpy as np

from mas.errors import BadInput
from mas.rules.games import StateGame
from mas.rules.learners import Learner
from mas.rules.saved import Saved
from mas.rules.tables import Setting, Table, even_odds


class FixedPolicy(Learner):
    """Plays whatever is written into its table."""

    policy = Table(initial=even_odds)

    def probability(self, state: int, action: int) -> float:
        return self.policy[state, action]


class Frozen(FixedPolicy, kind="frozen"):
    """Plays as an agent of an earlier run did at its end, on either side, and learns nothing."""

    start_from: Saved
    """A result folder, or {folder, point, trial, node}."""

    policy = Table(initial=lambda learner, setting: learner.saved_policy(setting))

    def check(self, setting: Setting) -> None:
        if not isinstance(setting.game, StateGame):
            raise BadInput(f"frozen needs a state game such as soccer, but the game is {setting.game.kind}")

    def saved_policy(self, setting: Setting) -> np.ndarray:
        game = setting.game
        policy = self.start_from.table("play", (setting.states, setting.actions), setting)
        if policy.min() < 0 or not policy.any(axis=1).all():
            raise BadInput("holds a table play whose rows are not all probabilities", ["start_from"])
        if self.start_from.node_for(setting) != setting.player:
            if not game.defines("swap"):
                raise BadInput(f"is the other player, and {game.kind} has no swap", ["start_from", "node"])
            # In soccer it takes both to turn one player's kick-off into the other's.
            for image in filter(None, (game.swap(), game.mirror())):
                policy = policy[np.ix_(image.states, image.actions)]
        return policy
