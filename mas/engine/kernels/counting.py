"""The integer counts behind every metric. Integers add up to the same in any order, so in any placement.

A cohort's `counts` has a row for each action, one for the learners that avoid cooperation, and one for each outcome.
Its `sums` has two rows, whole and fraction, for a group game's payoff and for each further metric.
On a network, the first action's and the first outcome's rows may be left out: they follow from the others.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from mas.engine.buffers import FLAGS, FRACTION, BlockMemory, CohortMemory
from mas.engine.layout import Binding
from mas.rules.events import Step

LARGEST_SUMMAND = 2.0**31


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


def is_recording(block: BlockMemory, first_lane: int, last_lane: int) -> bool:
    return (block.measuring[0] != 0) & (block.recorded_before[last_lane] > block.recorded_before[first_lane])


def flag_row(block: BlockMemory, round_: int) -> int:
    """Where a round's flags start. The number of rows is a power of two."""
    return (round_ & block.flag_rows - 1) * block.lanes


def raise_flags(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
    """A round's flags are the union of its cells' marks."""
    row = flag_row(block, round_)
    if block.lanes == 1:
        flags = np.uint8(0)
        for cell in range(block.seats):
            flags = np.uint8(flags | block.marks[cell])
        block.flags[row] = int(flags)
        return
    for lane in range(first_lane, last_lane):
        block.flags[row + lane] = block.marks[lane]
    for seat in range(1, block.seats):
        for lane in range(first_lane, last_lane):
            block.flags[row + lane] |= block.marks[seat * block.lanes + lane]


def count_flags(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
    row = flag_row(block, round_)
    for bit in range(len(FLAGS)):
        for lane in range(first_lane, last_lane):
            block.flag_counts[bit * block.lanes + lane] += block.flags[row + lane] >> bit & 1
