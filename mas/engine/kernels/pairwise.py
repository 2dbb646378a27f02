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
from mas.engine.kernels.counting import adding_by_action, is_recording
from mas.engine.kernels.learning import Played, learning, outcome_reader, preference_reader, shaper
from mas.engine.kernels.spans import Span, SpanKernel, report_fault
from mas.rules.events import COOPERATE, NONE

EARNED = 128
"""In `block.played`, beside an end's action."""


def choice_bits(key: Key, round_: int) -> int:
    return draw(key[0], key[1], round_, CHOICE)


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


def choosing_end(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, Key, int, int], int]:
    choose = choosing(role)

    def choose_end(
        block: BlockMemory, cohort: CohortMemory, cell: int, lane: int, key: Key, round_: int, bits: int
    ) -> int:
        action, faulty = choose(block, cohort, cell, lane, key, round_, bits)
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
    as_action, add_at = action_reader(role), adding_by_action(role.actions)

    def close_end(
        block: BlockMemory, cohort: CohortMemory, end: int, cell: int, at: int, lane: int, lanes: int
    ) -> None:
        own, other = end * block.lanes + lane, (end ^ 1) * block.lanes + lane
        for index in range(lanes):
            played = block.played[own + index]
            action, theirs = as_action(played & ~EARNED), as_action(block.played[other + index] & ~EARNED)
            block.marks[cell + index] |= (action != COOPERATE) * DEFECTED | (played >= EARNED) * EARNED_BONUS
            if actions == 2:
                for met in range(actions):
                    add_at(cohort, actions + 1 + met, actions, action, at + index, theirs == met)
            else:
                cohort.counts[(actions + 1 + action * actions + theirs) * cohort.width + at + index] += 1
        if is_recording(block, lane, lane + lanes):
            for index in range(lanes):
                action = as_action(block.played[own + index] & ~EARNED)
                theirs = as_action(block.played[other + index] & ~EARNED)
                block.cooperated[cell + index] += action == COOPERATE
                block.mutual[cell + index] += action | theirs == COOPERATE
                block.agent_payoffs[cell + index] += outcome_of(cohort, at + index, action, theirs, 0, False).payoff

    def close_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        for index in range(span.cells):
            block.avoids[index] = avoids_cooperation(block, cohort, span.cell + index, span.at + index)
        for index in range(span.cells):
            block.marks[span.cell + index] = block.avoids[index] * AVOIDS_COOPERATION
            cohort.counts[actions * cohort.width + span.at + index] += block.avoids[index]
        if is_recording(block, span.at, span.at + span.lanes):
            for index in range(span.cells):
                block.preferred[span.cell + index] += block.avoids[index] == 0
        for row in range(span.seats):
            offset = row * span.lanes
            for place in range(block.offsets[span.seat + row], block.offsets[span.seat + row + 1]):
                if block.lanes == 1:
                    close_end(block, cohort, block.own_ends[place], span.cell + row, row, 0, 1)
                else:
                    end, cell = block.own_ends[place], span.cell + offset
                    close_end(block, cohort, end, cell, span.at + offset, span.at, span.lanes)

    return close_span
