"""The integer counts behind every metric. Integers add up to the same in any order, so in any placement.

A cohort's `counts` has a row for each action, one for the learners that avoid cooperation, and one for each outcome.
Its `sums` has two rows, whole and fraction, for a group game's payoff and for each further metric.
On a network, the first action's and the first outcome's rows may be left out: they follow from the others.
A narrow role counts in bytes, its `ticks`, which are spilt into `counts` before they can overflow.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from mas.compiler.hints import apart
from mas.compiler.layout import Binding
from mas.engine.kernels.spans import Span, SpanKernel
from mas.engine.memory import BYTE, FLAGS, FRACTION, TILE, BlockMemory, CohortMemory
from mas.engine.plan.spec import Role
from mas.rules.events import Step

LARGEST_SUMMAND = 2.0**31


def outcome_row(actions: int, action: int, theirs: int) -> int:
    return actions + 1 + action * actions + theirs


def adding(role: Role) -> Callable[[CohortMemory, int, Span, int, int], None]:
    """The functions add to a row's count for a span's cell."""

    def tick(cohort: CohortMemory, row: int, span: Span, index: int, amount: int) -> None:
        cohort.ticks[row * TILE + index] += amount

    def count(cohort: CohortMemory, row: int, span: Span, index: int, amount: int) -> None:
        cohort.counts[row * cohort.width + span.at + index] += amount

    return tick if role.is_narrow else count


def _spill(ticks: Any, first_tick: int, counts: Any, first_count: int, length: int) -> None:
    for index in range(length):
        counts[first_count + index] += ticks[first_tick + index]
        ticks[first_tick + index] = 0


@apart
def spill_ticks(cohort: CohortMemory, first_lane: int, lanes: int) -> None:
    for row in range(1, cohort.tick_rows if cohort.ticked[0] else 0):
        _spill(cohort.ticks, row * TILE, cohort.counts, row * cohort.width + first_lane, cohort.pack * lanes)
    cohort.ticked[0] = 0


def making_room(role: Role) -> SpanKernel:
    is_narrow = role.is_narrow

    def make_room(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        """For counting one step of a span."""
        if is_narrow:
            if cohort.ticked[0] + cohort.most_games > BYTE:
                spill_ticks(cohort, span.at, span.lanes)
            cohort.ticked[0] += cohort.most_games

    return make_room


def add_to_sum(cohort: CohortMemory, row: int, at: int, value: float) -> bool:
    """Adds in fixed point. Returns whether the value was unusable."""
    usable = abs(value) < LARGEST_SUMMAND
    value = value if usable else 0.0
    whole = np.int32(value)
    cohort.sums[2 * row * cohort.width + at] += int(whole)
    cohort.sums[(2 * row + 1) * cohort.width + at] += int(np.int32(np.rint((value - whole) * FRACTION)))
    return not usable


def scoring(metrics: tuple[Binding, ...]) -> Callable[[CohortMemory, int, int, Step], bool]:
    if not metrics:
        return _score_nothing
    metric_of: Any = metrics[-1]
    row, score_others = len(metrics), scoring(metrics[:-1])

    def score(cohort: CohortMemory, cell: int, at: int, step: Step) -> bool:
        faulty = add_to_sum(cohort, row, at, float(metric_of(cohort, cell, at).score(step)))
        return faulty | score_others(cohort, cell, at, step)

    return score


def _score_nothing(cohort: CohortMemory, cell: int, at: int, step: Step) -> bool:
    return False


def recorded_in(block: BlockMemory, first_lane: int, last_lane: int) -> range:
    """Places in `block.recorded`."""
    return range(block.recorded_before[first_lane], block.recorded_before[last_lane])


def flag_row(block: BlockMemory, round_: int) -> int:
    """Where a round's flags start. The number of rows is a power of two."""
    return (round_ & block.flag_rows - 1) * block.lanes


@apart
def raise_flags(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
    """A round's flags are the union of the marks, which repeat the lanes like a cohort's arrays. It clears them."""
    row, repeats = flag_row(block, round_), block.pack
    while repeats > 1:
        kept = (repeats + 1) // 2
        for at in range((repeats - kept) * block.lanes):
            block.marks[at] |= block.marks[kept * block.lanes + at]
        repeats = kept
    for lane in range(first_lane, last_lane):
        block.flags[row + lane] = block.marks[lane]
    for at in range(first_lane, last_lane + (block.pack - 1) * block.lanes):
        block.marks[at] = 0


def count_flags(block: BlockMemory, first_lane: int, last_lane: int, round_: int, is_last: bool) -> None:
    first, lanes = flag_row(block, round_) + first_lane, last_lane - first_lane
    for index in range(lanes):
        for bit in range(len(FLAGS)):
            block.flag_ticks[bit * TILE + index] += block.flags[first + index] & 1 << bit != 0
    if is_last or round_ % 128 == 0:
        for bit in range(len(FLAGS)):
            _spill(block.flag_ticks, bit * TILE, block.flag_counts, bit * block.lanes + first_lane, lanes)
