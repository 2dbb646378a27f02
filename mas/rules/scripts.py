"""Soccer players that follow a few written rules. They are scripts, and stand for no person."""

from collections.abc import Callable
from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from mas.errors import BadInput
from mas.rules.events import Step
from mas.rules.learners import Learner
from mas.rules.parameters import Count, one_of
from mas.rules.soccer import DOWN, LEFT, RIGHT, STAY, UP, Soccer, Square
from mas.rules.tables import Setting, Table, one_cell

Habit = Callable[[Soccer, Square, Square, bool], list[int]]
"""P's moves, all equally likely, from its square, C's square and whether it has the ball."""


def _towards(own: Square, target: Square) -> list[int]:
    """Into the target's row, and then along it."""
    if own[1] != target[1]:
        return [UP if target[1] < own[1] else DOWN]
    return [STAY if target == own else LEFT if target[0] < own[0] else RIGHT]


def _runs_along(row: int) -> Habit:
    def habit(game: Soccer, own: Square, other: Square, has_ball: bool) -> list[int]:
        return _towards(own, (game.width if has_ball else 0, game.goal_rows()[row]))

    return habit


def _runs_for_goal(game: Soccer, own: Square, other: Square, has_ball: bool) -> list[int]:
    if not has_ball:
        return _towards(own, other)
    return _towards(own, (game.width, min(game.goal_rows(), key=lambda row: abs(row - own[1]))))


def _blocks(game: Soccer, own: Square, other: Square, has_ball: bool) -> list[int]:
    if not has_ball:
        return _towards(own, (max(other[0] - 1, 0), other[1]))
    if other == (own[0] + 1, own[1]):
        return [STAY, DOWN if own[1] < game.height // 2 else UP]
    return _runs_for_goal(game, own, other, has_ball)


HABITS = {
    "runs_for_goal": _runs_for_goal,
    "blocks": _blocks,
    "keeps_high": _runs_along(0),
    "keeps_low": _runs_along(-1),
}
HabitName = Annotated[str, one_of(*HABITS)]


def _policy(habit: str, setting: Setting) -> np.ndarray:
    game, policy = setting.game, np.zeros((setting.states, setting.actions))
    for state, ((other, own), holder) in enumerate(game.positions()):
        moves = HABITS[habit](game, own, other, holder == 1)
        policy[state, moves] = 1 / len(moves)
    return policy if setting.player else policy[np.ix_(*game.swap())]


class Script(Learner, kind="script"):
    """A scripted soccer player, which can change its habit once."""

    habit: HabitName
    """runs_for_goal, blocks, keeps_high or keeps_low."""
    then: HabitName | None = None
    """The habit that it changes to."""
    after: Count | None = None
    """The steps after which it changes."""

    # All three are tables so that every script shares one kernel.
    first = Table(initial=lambda script, setting: _policy(script.habit, setting))
    second = Table(initial=lambda script, setting: _policy(script.then or script.habit, setting))
    steps_left = Table(one_cell, initial=lambda script, _: script.after or 0)

    @model_validator(mode="after")
    def _changes_at_some_step(self) -> Self:
        if (self.then is None) != (self.after is None):
            raise BadInput("needs both then and after to change its habit, or neither")
        return self

    def check(self, setting: Setting) -> None:
        if not isinstance(setting.game, Soccer):
            raise BadInput(f"script plays only soccer, but the game is {setting.game.kind}")

    def probability(self, state: int, action: int) -> float:
        return self.first[state, action] if self.steps_left[0, 0] > 0 else self.second[state, action]

    def learn(self, step: Step) -> None:
        self.steps_left[0, 0] = max(self.steps_left[0, 0] - 1, 0.0)
