"""One end of one game under async. Edge `e` has the ends `2e` and `2e + 1`, lower agent first."""

from collections.abc import Callable
from typing import NamedTuple

from mas.engine.buffers import (
    AVOIDS_COOPERATION,
    DEFECTED,
    EARNED_BONUS,
    BlockMemory,
    CohortMemory,
)
from mas.engine.design import Role
from mas.engine.draws import CHOICE, ORDER, OTHER_SIDE, SECOND_ORDER, SIDE, draw
from mas.engine.kernels.choosing import Key, action_reader, choosing, state_reader
from mas.engine.kernels.counting import is_recording
from mas.engine.kernels.learning import Played, learning, outcome_reader, preference_reader, shaper
from mas.engine.kernels.spans import Span, SpanKernel, report_fault
from mas.rules.events import COOPERATE, NONE

EARNED = 128
"""In `block.played`, beside an end's action."""


class Lot(NamedTuple):
    """A lane's draws for a round: two that order the edges, and one for each side of every edge."""

    first: int
    second: int
    side: int
    other_side: int


def lot_of(block: BlockMemory, lane: int, round_: int) -> Lot:
    low, high = block.lane_low[lane], block.lane_high[lane]
    return Lot(
        draw(low, high, round_, ORDER),
        draw(low, high, round_, SECOND_ORDER),
        draw(low, high, round_, SIDE),
        draw(low, high, round_, OTHER_SIDE),
    )


def choosing_end(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, Key, int], int]:
    choose = choosing(role)

    def choose_end(block: BlockMemory, cohort: CohortMemory, cell: int, lane: int, key: Key, round_: int) -> int:
        action, faulty = choose(block, cohort, cell, lane, key, round_, draw(key[0], key[1], round_, CHOICE))
        report_fault(block, cohort, faulty)
        return action

    return choose_end


def learning_end(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, Key, int, int, int], int]:
    state_of, outcome_of, shape, learn = state_reader(role), outcome_reader(role), shaper(role), learning(role)

    def learn_end(
        block: BlockMemory, cohort: CohortMemory, cell: int, lane: int, key: Key, round_: int, action: int, theirs: int
    ) -> int:
        """Returns what to keep in `block.played`."""
        outcome = outcome_of(cohort, lane, action, theirs, state_of(block, cell), False)
        reward, earned = shape(cohort, cell, lane, outcome)
        played = Played(action, theirs, outcome.payoff, reward, int(theirs == COOPERATE), 1, NONE, 0.0)
        report_fault(block, cohort, learn(block, cohort, cell, lane, key, round_, played))
        return action | earned * EARNED

    return learn_end


def closing_span(role: Role) -> SpanKernel:
    """Counts a round's games afterwards, seat by seat: in the order of play every count would miss the cache."""
    actions, avoids_cooperation, outcome_of = role.actions, preference_reader(role), outcome_reader(role)
    as_action = action_reader(role)

    def close_seat(block: BlockMemory, cohort: CohortMemory, seat: int, at: int, lane: int, lanes: int) -> None:
        cell, records = seat * block.lanes + lane, is_recording(block, lane, lane + lanes)
        for index in range(lanes):
            avoids = avoids_cooperation(block, cohort, cell + index, at + index)
            block.marks[cell + index] = avoids * AVOIDS_COOPERATION
            cohort.counts[actions * cohort.width + at + index] += avoids
        for place in range(block.offsets[seat], block.offsets[seat + 1]):
            own, other = block.own_ends[place] * block.lanes + lane, (block.own_ends[place] ^ 1) * block.lanes + lane
            for index in range(lanes):
                played = block.played[own + index]
                action, theirs = as_action(played & ~EARNED), as_action(block.played[other + index] & ~EARNED)
                block.marks[cell + index] |= (action != COOPERATE) * DEFECTED | (played >= EARNED) * EARNED_BONUS
                cohort.counts[(actions + 1 + action * actions + theirs) * cohort.width + at + index] += 1
                if records:
                    block.cooperated[cell + index] += action == COOPERATE
                    block.mutual[cell + index] += action | theirs == COOPERATE
                    block.agent_payoffs[cell + index] += outcome_of(cohort, at + index, action, theirs, 0, False).payoff
        if records:
            for index in range(cell, cell + lanes):
                block.preferred[index] += block.marks[index] & AVOIDS_COOPERATION == 0

    def close_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        if block.lanes == 1:
            for row in range(span.seats):
                close_seat(block, cohort, span.seat + row, row, 0, 1)
        else:
            for row in range(span.seats):
                close_seat(block, cohort, span.seat + row, span.at + row * span.lanes, span.at, span.lanes)

    return close_span
