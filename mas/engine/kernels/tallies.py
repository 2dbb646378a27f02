"""What a span's neighbours played, counted by action into `block.tally`.

A reward is then a count times a payoff for each action, which is the same to the bit in any order of neighbours.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from mas.compiler.hints import eight_bytes, only_if, set_eight_bytes
from mas.engine.kernels.choosing import action_reader
from mas.engine.kernels.spans import Span, SpanKernel, over_runs
from mas.engine.memory import SORTED_DEGREE, TALLY_ROW, BlockMemory, CohortMemory
from mas.engine.plan.spec import Role
from mas.rules.events import NONE

FEW_LANES = 48
"""Up to this many, a loop over a slot's lanes is too short for vectors to pay."""


class Tallies(NamedTuple):
    of: Callable[[BlockMemory], Any]
    gather: SpanKernel
    neighbours: Callable[[BlockMemory, int], int]
    their_action: Callable[[BlockMemory, int], int]
    met: Callable[[BlockMemory, int], range]
    """The actions that a cell may have met."""
    times: Callable[[BlockMemory, int, int], int]
    """How many of a cell's neighbours played an action."""


def _gather_by_eights(block: BlockMemory, span: Span) -> None:
    """For a narrow role in all of a few lanes. What it tallies beyond a slot's last lane, the next slot overwrites."""
    for slot in range(span.slot, span.slot + span.slots):
        for lane in range(0, span.lanes, 8):
            index, defectors = (slot - span.slot) * span.lanes + lane, 0
            for place in range(block.offsets[slot], block.offsets[slot + 1]):
                defectors += eight_bytes(block.actions, block.neighbours[place] * block.lanes + lane)
            set_eight_bytes(block.narrow_tally, index, block.degrees[slot] * 0x0101010101010101)
            set_eight_bytes(block.narrow_tally, TALLY_ROW + index, defectors)


def tallies(role: Role) -> Tallies:
    """Row 0 holds the number of neighbours and row `a` those who played `a`; one on one, row 1 is the action."""
    actions, one_on_one, as_action = role.actions, role.one_on_one, action_reader(role)
    sums_actions = actions == 2 or one_on_one
    rows = 2 if sums_actions else actions
    is_sparse, may_sit_out, is_narrow = one_on_one and actions > 2, role.abreast, role.is_narrow
    tally_of = (lambda block: block.narrow_tally) if role.is_narrow else (lambda block: block.tally)

    def begin(block: BlockMemory, index: int, degree: int) -> None:
        tally_of(block)[index] = degree
        for row in range(1, rows):
            tally_of(block)[row * TALLY_ROW + index] = 0

    def add(block: BlockMemory, index: int, action: int) -> None:
        for row in range(1, rows):
            tally_of(block)[row * TALLY_ROW + index] += action if sums_actions else action == row

    def gather_slot(block: BlockMemory, slot: int, index: int, lane: int, lanes: int) -> None:
        first, last = block.offsets[slot], block.offsets[slot + 1]
        one, two = (block.neighbours[first] * block.lanes + lane, block.neighbours[last - 1] * block.lanes + lane)
        # The first pass starts the tally, and takes in the first neighbour and any last one.
        for offset in range(lanes):
            begin(block, index + offset, last - first)
            add(block, index + offset, block.actions[one + offset])
            add(block, index + offset, only_if(last - first > 1, block.actions[two + offset]))
        for place in range(first + 1, last - 1):
            theirs = block.neighbours[place] * block.lanes + lane
            for offset in range(lanes):
                add(block, index + offset, block.actions[theirs + offset])

    def gather_evenly(block: BlockMemory, slot: int, start: int, slots: int) -> None:
        """For one lane, and slots of one degree: a long loop for each neighbour, not a short one for each slot."""
        first, degree = block.offsets[slot], block.degrees[slot]
        for index in range(slots):
            begin(block, start + index, degree)
        for place in range(first, first + degree - 1, 2):
            for index in range(slots):
                add(block, start + index, block.actions[block.neighbours[place + index * degree]])
                add(block, start + index, block.actions[block.neighbours[place + index * degree + 1]])
        for index in range(slots * (degree & 1)):
            add(block, start + index, block.actions[block.neighbours[first + (index + 1) * degree - 1]])

    def gather_one_lane(block: BlockMemory, span: Span) -> None:
        slot, stop = span.slot, span.slot + span.slots
        while slot < stop and block.degrees[slot] < SORTED_DEGREE:
            slots = stop - slot if block.degrees[stop - 1] == block.degrees[slot] else 1
            while slot + slots < stop and block.degrees[slot + slots] == block.degrees[slot]:
                slots += 1
            gather_evenly(block, slot, slot - span.slot, slots)
            slot += slots
        for hub in range(slot, stop):
            gather_slot(block, hub, hub - span.slot, 0, 1)

    gather_runs = over_runs(lambda block, _, span, run: gather_slot(block, run.slot, run.start, span.at, run.cells))

    def gather(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        # Two samples, away from the round numbers at which a lattice's rows tend to start.
        is_scattered = block.followers[span.slot + span.slots // 7] + block.followers[span.slot + span.slots // 3] < 16
        if span.cells == 1:
            gather_slot(block, span.slot, 0, span.at, 1)
        elif block.lanes == 1 and is_scattered:
            gather_one_lane(block, span)
        elif is_narrow and block.windows == 1 and block.lanes <= FEW_LANES and is_scattered:
            _gather_by_eights(block, span)
        else:
            gather_runs(block, cohort, span)

    def neighbours(block: BlockMemory, index: int) -> int:
        return 1 if one_on_one else tally_of(block)[index]

    def their_action(block: BlockMemory, index: int) -> int:
        return as_action(tally_of(block)[TALLY_ROW + index] & 0xFF) if one_on_one else NONE

    def met(block: BlockMemory, index: int) -> range:
        first = their_action(block, index) if is_sparse else 0
        return range(first, first + (1 if is_sparse else actions))

    def times(block: BlockMemory, index: int, action: int) -> int:
        if one_on_one:
            return only_if(their_action(block, index) == action, tally_of(block)[index] if may_sit_out else 1)
        count = tally_of(block)[action * TALLY_ROW + index]
        for row in range(1, rows):
            count -= tally_of(block)[row * TALLY_ROW + index] if action == 0 else 0
        return count

    return Tallies(tally_of, gather, neighbours, their_action, met, times)
