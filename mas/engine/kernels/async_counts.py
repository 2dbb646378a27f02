"""Counts an async round's games afterwards, seat by seat: in the order of play, every count would miss the cache."""

from collections.abc import Callable

from mas.engine.buffers import AVOIDS_COOPERATION, DEFECTED, EARNED_BONUS, TILE, BlockMemory, CohortMemory
from mas.engine.design import Role
from mas.engine.hints import only_if
from mas.engine.kernels.choosing import action_reader
from mas.engine.kernels.counting import is_recording
from mas.engine.kernels.learning import outcome_reader, preference_reader
from mas.engine.kernels.pairwise import EARNED
from mas.engine.kernels.payoffs import as_float
from mas.engine.kernels.spans import Span, SpanKernel
from mas.rules.events import COOPERATE

GameCounter = Callable[[BlockMemory, CohortMemory, Span, int, int, int, int], None]

# With two actions, the rows of `block.tally`: a cell's games, and those in which it, the other, and both defected.
GAMES, OWN, OTHER, BOTH = range(4)


def _counting_games(role: Role, records: bool) -> GameCounter:
    actions, outcome_of = role.actions, outcome_reader(role)

    def count(
        block: BlockMemory, cohort: CohortMemory, span: Span, index: int, mine: int, theirs: int, games: int
    ) -> None:
        cell, at = span.cell + index, span.at + index
        if records:
            block.cooperated[cell] += only_if(mine == COOPERATE, games)
            block.mutual[cell] += only_if(mine | theirs == COOPERATE, games)
            block.agent_payoffs[cell] += as_float(games) * outcome_of(cohort, at, mine, theirs, 0, False).payoff
        else:
            cohort.counts[(actions + 1 + mine * actions + theirs) * cohort.width + at] += games

    return count


def _counting_tallies(count: GameCounter) -> SpanKernel:
    def count_tallies(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        for index in range(span.cells):
            both = block.tally[BOTH * TILE + index]
            own, other = block.tally[OWN * TILE + index] - both, block.tally[OTHER * TILE + index] - both
            count(block, cohort, span, index, 0, 0, block.tally[GAMES * TILE + index] - own - other - both)
            count(block, cohort, span, index, 0, 1, other)
            count(block, cohort, span, index, 1, 0, own)
            count(block, cohort, span, index, 1, 1, both)

    return count_tallies


def closing_span(role: Role) -> SpanKernel:
    actions, avoids_cooperation, as_action = role.actions, preference_reader(role), action_reader(role)
    count, record = _counting_games(role, records=False), _counting_games(role, records=True)
    count_tallies, record_tallies = _counting_tallies(count), _counting_tallies(record)

    def read_seat(block: BlockMemory, cohort: CohortMemory, span: Span, seat: int, first: int, lanes: int) -> None:
        for index in range(first, first + lanes):
            block.tally[GAMES * TILE + index] = block.degrees[seat]
            block.tally[OWN * TILE + index] = block.tally[OTHER * TILE + index] = block.tally[BOTH * TILE + index] = 0
            block.lots[index] = 0
        for place in range(block.offsets[seat], block.offsets[seat + 1]):
            end = block.own_ends[place]
            for offset in range(lanes):
                index, played = first + offset, block.played[end * block.lanes + span.at + offset]
                mine = as_action(played & ~EARNED)
                theirs = as_action(block.played[(end ^ 1) * block.lanes + span.at + offset] & ~EARNED)
                block.lots[index] |= played
                if actions == 2:
                    block.tally[OWN * TILE + index] += mine
                    block.tally[OTHER * TILE + index] += theirs
                    block.tally[BOTH * TILE + index] += mine & theirs
                else:
                    count(block, cohort, span, index, mine, theirs, 1)
                    if is_recording(block, span.at, span.at + span.lanes):
                        record(block, cohort, span, index, mine, theirs, 1)

    def close_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        if block.lanes == 1:
            for row in range(span.seats):
                read_seat(block, cohort, span, span.seat + row, row, 1)
        else:
            for row in range(span.seats):
                read_seat(block, cohort, span, span.seat + row, row * span.lanes, span.lanes)
        for index in range(span.cells):
            block.avoids[index] = avoids_cooperation(block, cohort, span.cell + index, span.at + index)
        for index in range(span.cells):
            played = (block.lots[index] & ~EARNED != COOPERATE) * DEFECTED | (
                block.lots[index] >= EARNED
            ) * EARNED_BONUS
            block.marks[span.cell + index] = played | block.avoids[index] * AVOIDS_COOPERATION
            cohort.counts[actions * cohort.width + span.at + index] += block.avoids[index]
        if actions == 2:
            count_tallies(block, cohort, span)
        if is_recording(block, span.at, span.at + span.lanes):
            if actions == 2:
                record_tallies(block, cohort, span)
            for index in range(span.cells):
                block.preferred[span.cell + index] += block.avoids[index] == 0

    return close_span
