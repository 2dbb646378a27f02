"""What a learner's state is made of."""

from collections.abc import Sequence
from typing import ClassVar

from mas.rules.base import Rule
from mas.rules.events import Seen


class Observation(Rule, family="observation"):
    """Gives an agent its next state, in compiled code. Every agent starts in state 0."""

    needs_one_opponent: ClassVar[bool] = False
    """It reads `seen.their_action`."""
    needs_all_neighbours: ClassVar[bool] = False
    """It reads `seen.cooperators`, which counts the actions of all neighbours at once."""

    def state_names(self, actions: Sequence[str], max_degree: int) -> Sequence[str]:
        raise NotImplementedError

    def observe(self, seen: Seen, actions: int, states: int) -> int:
        raise NotImplementedError


class NoObservation(Observation, kind="none"):
    """One state."""

    def state_names(self, actions: Sequence[str], max_degree: int) -> Sequence[str]:
        return ("any",)

    def observe(self, seen: Seen, actions: int, states: int) -> int:
        return 0
