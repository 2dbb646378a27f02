"""The choice between two actions whose odds depend only on which one has the higher value.

A die is what a draw would choose in each of the three cases, a bit for each, and an agent's leaning is the bit of the
case that it is in. So dice can be rolled ahead, for all points with the same odds, and choosing is an `and` of bytes.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mas.compiler.hints import only_if
from mas.engine.kernels.spans import report_fault
from mas.engine.memory import BAD_ODDS, BlockMemory, CohortMemory
from mas.engine.plan.spec import Role
from mas.rules.events import Option

CASES = 3
FIRST_BETTER, TIED, SECOND_BETTER = 1, 2, 4
LIMIT_ROWS = CASES + 1
"""For each case, the centred draw from which the second action is played; then the cases in which it can be."""


def leaning_of(values: Any) -> int:
    return 1 << (values[0] < values[1]) + (values[0] <= values[1])


def _limit_placer(role: Role) -> Callable[[CohortMemory, int, int], int]:
    shared = role.shares_parameters

    def place(cohort: CohortMemory, row: int, at: int) -> int:
        return row if shared else row * cohort.width + at

    return place


def setting_limits(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int], None]:
    exploration_of, has_dice, place = role.exploration, role.has_dice, _limit_placer(role)

    def set_limits(block: BlockMemory, cohort: CohortMemory, first: int, last: int) -> None:
        if has_dice:
            for case in range(CASES):
                for at in range(first, last):
                    exploration = exploration_of(cohort, cohort.first_cell, at)
                    weight = exploration.weight(Option(0, 2, 1 - case / 2, 0.0, 0.0))
                    total = weight + exploration.weight(Option(1, 2, case / 2, 0.0, 0.0))
                    is_valid = (0 <= weight <= total) & (0 < total < math.inf)
                    limit = np.ceil(weight / total * 2.0**32 - 2.0**31) if is_valid else 0.0
                    cohort.limits[place(cohort, case, at)] = int(np.int32(min(limit, 2.0**31 - 1)))
                    others = cohort.limits[place(cohort, CASES, at)] & ~(1 << case)
                    cohort.limits[place(cohort, CASES, at)] = others | only_if(limit < 2.0**31, 1 << case)
                    report_fault(block, cohort, not is_valid, BAD_ODDS)

    return set_limits


def rolling(role: Role) -> Callable[[CohortMemory, int, int], int]:
    has_dice, place = role.has_dice, _limit_placer(role)

    def roll(cohort: CohortMemory, at: int, bits: int) -> int:
        """The lot that a draw gives: a die, or for a role without dice the draw itself."""
        if not has_dice:
            return bits
        die = 0
        for case in range(CASES):
            die |= only_if(bool(np.int32(bits - 2**31) >= cohort.limits[place(cohort, case, at)]), 1 << case)
        return die & cohort.limits[place(cohort, CASES, at)]

    return roll
