"""The rows of the one integer array that holds all of a lane's counts: each group's in turn, and then the flags'."""

from typing import NamedTuple

import numpy as np

from mas.engine.plan.spec import GroupSpec, KernelSpec
from mas.engine.plan.transitions import transitions_of
from mas.engine.sums import DIGITS, carry
from mas.rules.games import Game

FLAG_COUNT = 3
DEFECTED, AVOIDS_COOPERATION, EARNED_BONUS = 1, 2, 4
"""The flags. Each has a row that counts the rounds in which any cell raised it."""


class GroupRows(NamedTuple):
    """Where each kind of count starts, after a row for each action that counts how often it was chosen."""

    avoiding: int
    """Learners that prefer some action to C, at the end of a round."""
    pool_games: int
    scored_steps: int
    pool_payoff: int
    """This and each metric's score is a sum, with a row for each digit."""
    scores: int
    outcomes: int
    """Games, by both actions. In a state game: those that ran out of time, and then steps by their ending."""

    @classmethod
    def of(cls, spec: GroupSpec) -> "GroupRows":
        pools, metrics = spec.form == "group", len(spec.metrics)
        return cls(*np.cumsum([spec.actions, 1, pools, metrics > 0, DIGITS * pools, DIGITS * metrics]).tolist())


class Counters(NamedTuple):
    groups: int
    group_rows: GroupRows
    per_group: int

    @classmethod
    def of(cls, spec: KernelSpec, game: Game) -> "Counters":
        if spec.form == "state":
            outcomes = 1 + len(transitions_of(game).endings)
        else:
            outcomes = spec.actions**2 if spec.form == "matrix" else 0
        rows = GroupRows.of(spec.groups[0])
        return cls(len(spec.groups), rows, rows.outcomes + outcomes)

    @property
    def rows(self) -> int:
        return self.groups * self.per_group + FLAG_COUNT

    def of_group(self, counts: np.ndarray, group: int) -> np.ndarray:
        return counts[group * self.per_group :][: self.per_group]

    def carry(self, counts: np.ndarray) -> None:
        """In all sums of an array that is [row, ...]."""
        for row in range(self.group_rows.pool_payoff, self.group_rows.outcomes, DIGITS):
            for group in range(self.groups):
                carry(self.of_group(counts, group)[row : row + DIGITS])
