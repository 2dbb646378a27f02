"""Async games, a bill of them at a time: their draws are made side by side, and then each is played in turn."""

from collections.abc import Callable

import numpy as np

from mas.compiler.hints import apart, only_if, prefetch
from mas.engine.kernels.counting import outcome_row, recorded_in
from mas.engine.kernels.dice import rolling
from mas.engine.kernels.pairwise import Shuffle, choice_bits, choosing_end, counting_end, learning_end
from mas.engine.kernels.spans import by_role, cohort_finder
from mas.engine.memory import BlockMemory, CohortMemory
from mas.engine.plan.spec import KernelSpec, Role

BILL = 512
AHEAD = 16
"""How many games ahead memory is fetched."""

# The rows of `block.bill`. From SEAT on, each is one for the low end and one for the high.
RANK, EDGE, SEAT, BITS, CELL, LOT, ACTION, BILL_ROWS = 0, 1, *range(2, 14, 2)
ROW = BILL + AHEAD
WATCHED = 4096
"""The length of `block.watched`."""

BillKernel = Callable[[BlockMemory, CohortMemory, int, int, int], None]
"""Takes the number of games, the lane and a side."""


def put_on_bill(block: BlockMemory, game: int, edge_rank: int, edge: int, low: int, high: int) -> None:
    block.bill[RANK * ROW + game], block.bill[EDGE * ROW + game] = edge_rank, edge
    block.bill[SEAT * ROW + game], block.bill[(SEAT + 1) * ROW + game] = low, high


def _membership(spec: KernelSpec) -> Callable[[BlockMemory, CohortMemory, int, int], bool]:
    has_one_cohort = spec.has_one_cohort

    def is_member(block: BlockMemory, cohort: CohortMemory, game: int, side: int) -> bool:
        slot = np.int32(block.bill[(SEAT + side) * ROW + game])
        return has_one_cohort | bool((np.int32(cohort.first_slot) <= slot) & (slot < np.int32(cohort.last_slot)))

    return is_member


def _preparing(spec: KernelSpec, role: Role) -> BillKernel:
    is_member, roll = _membership(spec), rolling(role)

    def prepare(block: BlockMemory, cohort: CohortMemory, games: int, lane: int, side: int) -> None:
        bill = block.bill
        for game in range(games):
            at, is_own = side * ROW + game, is_member(block, cohort, game, side)
            bill[CELL * ROW + at] = bill[SEAT * ROW + at] * block.lanes + lane
            lot, before = roll(cohort, lane, bill[BITS * ROW + at]), bill[LOT * ROW + at]
            bill[LOT * ROW + at] = before ^ only_if(is_own, before ^ lot)

    return prepare


def _counting_bill(spec: KernelSpec) -> BillKernel:
    """For two actions. With more, each game is counted as it is played."""
    is_member = _membership(spec)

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


def _playing(spec: KernelSpec) -> Callable[[BlockMemory, int, int, int, Shuffle], None]:
    roles, cohort_of, entries = spec.roles, cohort_finder(spec), max(role.table_entries for role in spec.roles)
    choose = by_role(list(map(choosing_end, roles)))
    learn = by_role(list(map(learning_end if spec.actions == 2 else counting_end, roles)))

    @apart
    def play(block: BlockMemory, games: int, lane: int, round_: int, shuffle: Shuffle) -> None:
        bill, union = block.bill, 0
        for game in range(games):
            if block.is_large:
                for side in range(2):
                    prefetch(block.values, bill[(CELL + side) * ROW + game + AHEAD] * entries)
            first, second = cohort_of(block, bill[SEAT * ROW + game]), cohort_of(block, bill[(SEAT + 1) * ROW + game])
            low, low_key = bill[CELL * ROW + game], (bill[RANK * ROW + game], shuffle.side)
            high, high_key = bill[(CELL + 1) * ROW + game], (bill[RANK * ROW + game], shuffle.other_side)
            action = choose(block, first, low, lane, low_key, round_, bill[LOT * ROW + game])
            theirs = choose(block, second, high, lane, high_key, round_, bill[(LOT + 1) * ROW + game])
            union |= learn(block, first, low, lane, low_key, round_, action, theirs)
            union |= learn(block, second, high, lane, high_key, round_, theirs, action)
            bill[ACTION * ROW + game], bill[(ACTION + 1) * ROW + game] = action, theirs
        block.marks[lane] |= union

    return play


def _note_played(block: BlockMemory, games: int, lane: int, round_: int) -> None:
    """Outside the measured rounds and the frames, only the traces need any."""
    needs_all = block.measuring[0] or round_ == block.framed_round[0]
    for game in range(games):
        edge = block.bill[EDGE * ROW + game]
        if needs_all or block.watched[edge % WATCHED]:
            for side in range(2):
                block.played[(2 * edge + side) * block.lanes + lane] = block.bill[(ACTION + side) * ROW + game]


def performing(spec: KernelSpec) -> Callable[[BlockMemory, int, range, int, Shuffle], None]:
    prepare, play = by_role([_preparing(spec, role) for role in spec.roles]), _playing(spec)
    counts_afterwards, count_bill = spec.actions == 2, _counting_bill(spec)

    def perform(block: BlockMemory, games: int, lanes: range, round_: int, shuffle: Shuffle) -> None:
        """In lanes that share their draws."""
        bill = block.bill
        for game in range(games):
            bill[BITS * ROW + game] = choice_bits((bill[RANK * ROW + game], shuffle.side), round_)
            bill[(BITS + 1) * ROW + game] = choice_bits((bill[RANK * ROW + game], shuffle.other_side), round_)
        for lane in lanes:
            for index in range(block.cohort_count):
                for side in range(2):
                    prepare(block, block.cohorts[index], games, lane, side)
            play(block, games, lane, round_, shuffle)
            for index in range(block.cohort_count if counts_afterwards else 0):
                for side in range(2):
                    count_bill(block, block.cohorts[index], games, lane, side)
            if len(recorded_in(block, lane, lane + 1)):
                _note_played(block, games, lane, round_)

    return perform
