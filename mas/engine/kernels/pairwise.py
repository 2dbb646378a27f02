"""One end of one game under async. Edge `e` has the ends `2e` and `2e + 1`, lower agent first."""

from collections.abc import Callable
from typing import NamedTuple

from mas.engine.draws import CHOICE, ORDER, OTHER_SIDE, SECOND_ORDER, SIDE, draw
from mas.engine.kernels.choosing import Key, choosing, state_reader
from mas.engine.kernels.counting import outcome_row
from mas.engine.kernels.learning import Played, learning, outcome_reader, shaper
from mas.engine.kernels.reward_tables import game_rewards
from mas.engine.kernels.spans import report_fault
from mas.engine.memory import (
    BAD_ODDS,
    DEFECTED,
    EARNED_BONUS,
    BlockMemory,
    CohortMemory,
)
from mas.engine.plan.spec import Role
from mas.rules.events import COOPERATE, NONE

EndLearner = Callable[[BlockMemory, CohortMemory, int, int, Key, int, int, int], int]
"""Takes the cell, its lane and key, the round and both actions. Returns the marks that they leave."""


def choice_bits(key: Key, round_: int) -> int:
    return draw(key[0], key[1], round_, CHOICE)


class Shuffle(NamedTuple):
    """A lane's draws for a round: two that order the edges, and one for each side of every edge."""

    first: int
    second: int
    side: int
    other_side: int


def shuffle_of(block: BlockMemory, lane: int, round_: int) -> Shuffle:
    low, high = block.lane_low[lane], block.lane_high[lane]
    return Shuffle(
        draw(low, high, round_, ORDER),
        draw(low, high, round_, SECOND_ORDER),
        draw(low, high, round_, SIDE),
        draw(low, high, round_, OTHER_SIDE),
    )


def choosing_end(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, Key, int, int], int]:
    choose = choosing(role)

    def choose_end(
        block: BlockMemory, cohort: CohortMemory, cell: int, lane: int, key: Key, round_: int, lot: int
    ) -> int:
        action, faulty = choose(block, cohort, cell, lane, key, round_, lot)
        report_fault(block, cohort, faulty, BAD_ODDS)
        return action

    return choose_end


def learning_end(role: Role) -> EndLearner:
    state_of, outcome_of, shape, learn = state_reader(role), outcome_reader(role), shaper(role), learning(role)
    has_table, rewards_of = role.tabulates == "game", game_rewards(role)

    def learn_end(
        block: BlockMemory, cohort: CohortMemory, cell: int, lane: int, key: Key, round_: int, action: int, theirs: int
    ) -> int:
        outcome = outcome_of(cohort, lane, action, theirs, state_of(block, cell), False)
        reward, earned = shape(cohort, cell, lane, outcome)
        if has_table:
            reward = rewards_of(cohort.rewards, cohort.width, lane)[action, theirs]
        played = Played(action, theirs, outcome.payoff, reward, int(theirs == COOPERATE), 1, NONE, 0.0)
        report_fault(block, cohort, learn(block, cohort, cell, lane, key, round_, played))
        return (action != COOPERATE) * DEFECTED | earned * EARNED_BONUS

    return learn_end


def counting_end(role: Role) -> EndLearner:
    """Learns, and counts the outcome, unless it is the first, which follows from the others."""
    actions, learn_end = role.actions, learning_end(role)

    def count_end(
        block: BlockMemory, cohort: CohortMemory, cell: int, lane: int, key: Key, round_: int, action: int, theirs: int
    ) -> int:
        cohort.counts[outcome_row(actions, action, theirs) * cohort.width + lane] += action | theirs != 0
        return learn_end(block, cohort, cell, lane, key, round_, action, theirs)

    return count_end
