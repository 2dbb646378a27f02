"""Games between the two ends of an edge."""

from typing import Self

from pydantic import model_validator

from mas.errors import BadInput
from mas.rules.games import MatrixGame
from mas.rules.parameters import Number


class TwoByTwo(MatrixGame, kind="two_by_two"):
    """Any symmetric game of cooperating (C) or defecting (D)."""

    R: Number
    """Reward: both cooperate."""
    S: Number
    """Sucker's payoff: cooperating with a defector."""
    T: Number
    """Temptation: defecting on a cooperator."""
    P: Number
    """Punishment: both defect."""

    def payoff(self, mine: int, theirs: int) -> float:
        return ((self.R, self.S), (self.T, self.P))[mine][theirs]

    def require(self, holds: bool, condition: str) -> Self:
        if not holds:
            payoffs = f"R={self.R:g}, S={self.S:g}, T={self.T:g}, P={self.P:g}"
            raise BadInput(f"{self.kind} needs {condition}, but has {payoffs}; two_by_two takes any four payoffs")
        return self


class PrisonersDilemma(TwoByTwo, kind="prisoners_dilemma"):
    """Defecting always pays more, yet both do better if both cooperate."""

    R: Number = 3.0
    S: Number = 0.0
    T: Number = 5.0
    P: Number = 1.0

    @model_validator(mode="after")
    def _is_a_dilemma(self) -> Self:
        holds = self.T > self.R > self.P > self.S and 2 * self.R > self.T + self.S
        return self.require(holds, "T > R > P > S and 2R > T + S")
