"""How the first player of a state game is evaluated."""

from itertools import count, takewhile
from typing import Annotated

from pydantic import Field

from mas.errors import BadInput
from mas.rules.base import Section
from mas.rules.exploration import Exploration, Greedy
from mas.rules.learners import Learner
from mas.rules.parameters import Limits, Probability

Steps = Annotated[int, Limits(at_least=0, below=2**31)]


class Rival(Section):
    """Node 1 in the evaluation games."""

    learner: Learner
    exploration: Exploration = Field(default_factory=Greedy)
    rounds: Steps = 0
    """The steps for which it first trains against the frozen node 0, as a challenger."""


class Recovery(Section):
    """Counts the games that node 0 needs to win again after a change."""

    after: Steps
    """The step at which the opponent changes."""
    win: Probability = 0.9
    """The share of evaluation games that counts as recovered."""


class Evaluate(Section):
    """Games with learning frozen, in a state game."""

    games: Annotated[int, Limits(at_least=1, at_most=10**7)] = 1000
    at: tuple[Annotated[int, Limits(at_least=0)], ...] | None = None
    """The steps after which to evaluate. By default 0 and the powers of ten. The end is always included."""
    explore: bool = True
    """Explore at the current rate, or else play greedily."""
    against: Rival | None = None
    """Another opponent than the one in training."""
    best_reply: bool = True
    """At the end, work out exactly what a best reply to node 0 wins."""
    recovery: Recovery | None = None

    def steps(self, rounds: int) -> list[int]:
        steps = list(self.at if self.at is not None else (0, *(10**power for power in range(1, 10))))
        if self.recovery:
            if self.recovery.after >= rounds:
                problem = f"must be below rounds ({rounds:,}), but is {self.recovery.after:,}"
                raise BadInput(problem, ["evaluate", "recovery", "after"])
            # Gaps that grow by a quarter time a quick recovery and a slow one equally well.
            gaps = takewhile(rounds.__gt__, (10 * 5**power // 4**power for power in count()))
            steps += [max(self.recovery.after + gap, 0) for gap in (-1, 0, *gaps)]
        return sorted({step for step in steps if step < rounds} | {rounds})
