"""Async games in one lane, a bill of them at a time: their draws are made side by side, then each is played in turn."""

from collections.abc import Callable

from mas.engine.buffers import BlockMemory, CohortMemory
from mas.engine.design import Design
from mas.engine.hints import apart, only_if, prefetch
from mas.engine.kernels.dice import rolling
from mas.engine.kernels.edge_order import EDGE_BITS, EDGE_MASK
from mas.engine.kernels.pairwise import Lot, choice_bits, choosing_end, cohort_finder, counting_end
from mas.engine.kernels.spans import by_role

BILL = 512
AHEAD = 16
"""How many games ahead memory is fetched."""

# The rows of `block.bill`. A seat and a lot each have one for the low end and one for the high.
RANK, EDGE, SEAT, LOT, BILL_ROWS = 0, 1, 2, 4, 6
ROW = BILL + AHEAD


def put_on_bill(block: BlockMemory, game: int, item: int, low: int, high: int) -> None:
    block.bill[RANK * ROW + game], block.bill[EDGE * ROW + game] = item >> EDGE_BITS, item & EDGE_MASK
    block.bill[SEAT * ROW + game], block.bill[(SEAT + 1) * ROW + game] = low, high


def _drawing(design: Design) -> Callable[[BlockMemory, int, int, int, Lot], None]:
    has_one_cohort = design.has_one_cohort

    def rolling_bill(roll: Callable[[CohortMemory, int, int], int]) -> Callable[..., None]:
        def roll_bill(block: BlockMemory, cohort: CohortMemory, games: int, lane: int, side: int) -> None:
            for game in range(games):
                seat, bits = block.bill[(SEAT + side) * ROW + game], block.bill[(LOT + side) * ROW + game]
                is_own = has_one_cohort | (cohort.first_seat <= seat) & (seat < cohort.last_seat)
                block.bill[(LOT + side) * ROW + game] = bits ^ only_if(is_own, bits ^ roll(cohort, lane, bits))

        return roll_bill

    roll_bill = by_role([rolling_bill(rolling(role)) for role in design.roles])

    def draw_lots(block: BlockMemory, games: int, lane: int, round_: int, lot: Lot) -> None:
        for side in range(2):
            for game in range(games):
                key = block.bill[RANK * ROW + game], lot.other_side if side else lot.side
                block.bill[(LOT + side) * ROW + game] = choice_bits(key, round_)
            for index in range(block.cohort_count):
                roll_bill(block, block.cohorts[index], games, lane, side)

    return draw_lots


def performing(design: Design) -> Callable[[BlockMemory, int, int, int, int, Lot], None]:
    choose, learn = by_role(list(map(choosing_end, design.roles))), by_role(list(map(counting_end, design.roles)))
    draw_lots, cohort_of = _drawing(design), cohort_finder(design)
    entries = max(role.table_entries for role in design.roles)

    def fetch_ahead(block: BlockMemory, game: int, upcoming: int, lane: int) -> None:
        prefetch(block.ends, 2 * (block.order[upcoming + game] & EDGE_MASK))
        for side in range(2):
            prefetch(block.values, (block.bill[(SEAT + side) * ROW + game + AHEAD] * block.lanes + lane) * entries)

    @apart
    def perform(block: BlockMemory, games: int, upcoming: int, lane: int, round_: int, lot: Lot) -> None:
        """`upcoming` is where the next bill's games start in `block.order`."""
        draw_lots(block, games, lane, round_, lot)
        bill, lanes, union = block.bill, block.lanes, 0
        is_recorded = block.recorded_before[lane + 1] > block.recorded_before[lane]
        for game in range(games):
            if block.is_large:
                fetch_ahead(block, game, upcoming, lane)
            low, high, edge_rank = bill[SEAT * ROW + game], bill[(SEAT + 1) * ROW + game], bill[RANK * ROW + game]
            first, first_cell, first_key = cohort_of(block, low), low * lanes + lane, (edge_rank, lot.side)
            second, second_cell, second_key = cohort_of(block, high), high * lanes + lane, (edge_rank, lot.other_side)
            action = choose(block, first, first_cell, lane, first_key, round_, bill[LOT * ROW + game])
            theirs = choose(block, second, second_cell, lane, second_key, round_, bill[(LOT + 1) * ROW + game])
            union |= learn(block, first, first_cell, lane, first_key, round_, action, theirs)
            union |= learn(block, second, second_cell, lane, second_key, round_, theirs, action)
            if is_recorded:
                place = 2 * bill[EDGE * ROW + game] * lanes + lane
                block.played[place], block.played[place + lanes] = action, theirs
        block.marks[lane] |= union

    return perform
