"""Async games in one lane, a bill of them at a time: their draws are made side by side, then each is played in turn."""

from collections.abc import Callable

import numpy as np

from mas.engine.buffers import BlockMemory, CohortMemory
from mas.engine.design import Design, Role
from mas.engine.hints import apart, only_if, prefetch
from mas.engine.kernels.counting import outcome_row, recorded_in
from mas.engine.kernels.dice import rolling
from mas.engine.kernels.edge_order import EDGE_BITS, EDGE_MASK
from mas.engine.kernels.pairwise import Lot, choice_bits, choosing_end, cohort_finder, counting_end, learning_end
from mas.engine.kernels.spans import by_role

BILL = 512
AHEAD = 16
"""How many games ahead memory is fetched."""

# The rows of `block.bill`. The last three are each one for the low end and one for the high.
RANK, EDGE, CELL, LOT, ACTION, BILL_ROWS = 0, 1, 2, 4, 6, 8
ROW = BILL + AHEAD


def put_on_bill(block: BlockMemory, game: int, item: int, low: int, high: int) -> None:
    """The players are given as seats, which `perform` turns into cells."""
    block.bill[RANK * ROW + game], block.bill[EDGE * ROW + game] = item >> EDGE_BITS, item & EDGE_MASK
    block.bill[CELL * ROW + game], block.bill[(CELL + 1) * ROW + game] = low, high


def _membership(design: Design) -> Callable[[BlockMemory, CohortMemory, int, int], bool]:
    has_one_cohort = design.has_one_cohort

    def is_member(block: BlockMemory, cohort: CohortMemory, game: int, side: int) -> bool:
        cell = block.bill[(CELL + side) * ROW + game]
        return has_one_cohort | (cohort.first_cell <= cell) & (cell < cohort.last_seat * block.lanes)

    return is_member


def _rolling_bill(design: Design, role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, int], None]:
    is_member, roll = _membership(design), rolling(role)

    def roll_bill(block: BlockMemory, cohort: CohortMemory, games: int, lane: int, side: int) -> None:
        for game in range(games):
            bits = block.bill[(LOT + side) * ROW + game]
            change = only_if(is_member(block, cohort, game, side), bits ^ roll(cohort, lane, bits))
            block.bill[(LOT + side) * ROW + game] = bits ^ change

    return roll_bill


def _counting_bill(design: Design) -> Callable[[BlockMemory, CohortMemory, int, int, int], None]:
    """For two actions. With more, each game is counted as it is played."""
    is_member = _membership(design)

    def count_bill(block: BlockMemory, cohort: CohortMemory, games: int, lane: int, side: int) -> None:
        own = other = both = np.int32(0)
        for game in range(games):
            mine = only_if(is_member(block, cohort, game, side), block.bill[(ACTION + side) * ROW + game])
            theirs = only_if(is_member(block, cohort, game, side), block.bill[(ACTION + 1 - side) * ROW + game])
            own, other, both = np.int32(own + mine), np.int32(other + theirs), np.int32(both + (mine & theirs))
        cohort.counts[outcome_row(2, 0, 1) * cohort.width + lane] += other - both
        cohort.counts[outcome_row(2, 1, 0) * cohort.width + lane] += own - both
        cohort.counts[outcome_row(2, 1, 1) * cohort.width + lane] += both

    return count_bill


def performing(design: Design) -> Callable[[BlockMemory, int, int, int, int, Lot], None]:
    roles, counts_afterwards, cohort_of = design.roles, design.actions == 2, cohort_finder(design)
    choose = by_role(list(map(choosing_end, roles)))
    learn = by_role(list(map(learning_end if counts_afterwards else counting_end, roles)))
    roll_bill, count_bill = by_role([_rolling_bill(design, role) for role in roles]), _counting_bill(design)
    entries, has_one_cohort = max(role.table_entries for role in roles), design.has_one_cohort

    def prepare(block: BlockMemory, games: int, lane: int, round_: int, lot: Lot, side: int) -> None:
        for game in range(games):
            seat, key = block.bill[(CELL + side) * ROW + game], (block.bill[RANK * ROW + game], lot[2 + side])
            block.bill[(CELL + side) * ROW + game] = seat * block.lanes + lane
            block.bill[(LOT + side) * ROW + game] = choice_bits(key, round_)
            if not has_one_cohort:
                block.bill[(ACTION + side) * ROW + game] = seat
        for index in range(block.cohort_count):
            roll_bill(block, block.cohorts[index], games, lane, side)

    @apart
    def play_games(block: BlockMemory, games: int, upcoming: int, lane: int, round_: int, lot: Lot) -> None:
        bill, union = block.bill, 0
        for game in range(games):
            prefetch(block.ends, 2 * (block.order[upcoming + game] & EDGE_MASK))
            prefetch(block.played, 2 * bill[EDGE * ROW + game])
            for side in range(2):
                prefetch(block.values, bill[(CELL + side) * ROW + game + AHEAD] * entries)
            low, low_key = bill[CELL * ROW + game], (bill[RANK * ROW + game], lot.side)
            high, high_key = bill[(CELL + 1) * ROW + game], (bill[RANK * ROW + game], lot.other_side)
            first, second = (
                cohort_of(block, bill[ACTION * ROW + game]),
                cohort_of(block, bill[(ACTION + 1) * ROW + game]),
            )
            action = choose(block, first, low, lane, low_key, round_, bill[LOT * ROW + game])
            theirs = choose(block, second, high, lane, high_key, round_, bill[(LOT + 1) * ROW + game])
            union |= learn(block, first, low, lane, low_key, round_, action, theirs)
            union |= learn(block, second, high, lane, high_key, round_, theirs, action)
            bill[ACTION * ROW + game], bill[(ACTION + 1) * ROW + game] = action, theirs
        block.marks[lane] |= union

    def perform(block: BlockMemory, games: int, upcoming: int, lane: int, round_: int, lot: Lot) -> None:
        """`upcoming` is where the next bill's games start in `block.order`."""
        for side in range(2):
            prepare(block, games, lane, round_, lot, side)
        play_games(block, games, upcoming, lane, round_, lot)
        if counts_afterwards:
            for index in range(block.cohort_count):
                for side in range(2):
                    count_bill(block, block.cohorts[index], games, lane, side)
        for game in range(games * len(recorded_in(block, lane, lane + 1))):
            for side in range(2):
                end = 2 * block.bill[EDGE * ROW + game] + side
                block.played[end * block.lanes + lane] = block.bill[(ACTION + side) * ROW + game]

    return perform
