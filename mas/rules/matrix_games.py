"""Games between the two ends of an edge."""

from typing import Annotated, Self

from pydantic import model_validator

from mas.errors import BadInput
from mas.rules.events import COOPERATE
from mas.rules.games import MatrixGame
from mas.rules.parameters import Limits, Number, Positive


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


class StagHunt(TwoByTwo, kind="stag_hunt"):
    """Cooperating pays best if the other does too, but defecting is safer."""

    R: Number = 4.0
    S: Number = 0.0
    T: Number = 3.0
    P: Number = 2.0

    @model_validator(mode="after")
    def _is_a_stag_hunt(self) -> Self:
        return self.require(self.R > self.T >= self.P > self.S, "R > T >= P > S")


class Snowdrift(MatrixGame, kind="snowdrift"):
    """Both gain b if anyone cooperates, and those who do share the cost c. Also known as chicken, or hawk-dove."""

    b: Positive = 4.0
    """The benefit."""
    c: Positive = 2.0
    """The cost."""

    def payoff(self, mine: int, theirs: int) -> float:
        return ((self.b - self.c / 2, self.b - self.c), (self.b, 0.0))[mine][theirs]


class Donation(MatrixGame, kind="donation"):
    """A cooperator pays c to give the other b."""

    b: Positive = 3.0
    """The benefit."""
    c: Annotated[float, Limits(at_least=0)] = 1.0
    """The cost."""

    def payoff(self, mine: int, theirs: int) -> float:
        return self.b * (theirs == COOPERATE) - self.c * (mine == COOPERATE)


class WeakDilemma(MatrixGame, kind="weak_dilemma"):
    """The dilemma with one parameter: R = 1 and S = P = 0 (Nowak and May 1992)."""

    T: Annotated[float, Limits(at_least=1)] = 1.9
    """The temptation, which the literature also calls b."""

    def payoff(self, mine: int, theirs: int) -> float:
        return ((1.0, 0.0), (self.T, 0.0))[mine][theirs]


class MatchingPennies(MatrixGame, kind="matching_pennies"):
    """Node 0 wins 1 from node 1 if their coins match, and otherwise loses 1."""

    def action_names(self) -> tuple[str, ...]:
        return ("heads", "tails")

    def payoff(self, mine: int, theirs: int) -> float:
        return 1.0 if mine == theirs else -1.0

    def second_payoff(self, mine: int, theirs: int) -> float:
        return -self.payoff(theirs, mine)


class RockPaperScissors(MatrixGame, kind="rock_paper_scissors"):
    """Each action wins 1 from the one before it."""

    def action_names(self) -> tuple[str, ...]:
        return ("rock", "paper", "scissors")

    def payoff(self, mine: int, theirs: int) -> float:
        return (0.0, 1.0, -1.0)[(mine - theirs) % 3]
