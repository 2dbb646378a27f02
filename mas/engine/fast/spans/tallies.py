"""What a span's neighbours played. Row 0 of a tally holds their number, and row `a` those who played `a`.

With two actions or one opponent, row 1 is simply the sum of their actions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mas.compiler import compile_kernel
from mas.compiler.hints import eight_bytes, only_if, set_eight_bytes
from mas.engine.fast.spans.engine import Span, SpanEngine, SpanStep
from mas.engine.fast.spans.memory import BYTE, ROW, SpanGroup, SpanMemory
from mas.engine.memory import Bytes, Ints, Longs, aligned, extended
from mas.engine.plan.shards import SORTED_DEGREE
from mas.engine.plan.spec import GroupSpec
from mas.engine.steps.cells import as_float, make_action_reader
from mas.engine.steps.gathering import Meeting, one_game
from mas.rules.events import COOPERATE, NONE

FEW_LANES = 48
"""Up to this many, a loop over a slot's lanes is too short for vectors to pay."""


@dataclass
class TallyMemory(SpanMemory):
    followers: Bytes
    """How many of the next slots each have their predecessor's neighbours shifted by one, as in a lattice or ring."""
    wide_tally: Ints
    narrow_tally: Bytes


@dataclass
class _Graph:
    offsets: Longs
    neighbours: Ints
    followers: Bytes


def _count_followers(graph: _Graph, slots: int, _: int, __: int) -> None:
    for slot in range(slots - 2, -1, -1):
        degree = graph.offsets[slot + 1] - graph.offsets[slot]
        follows = graph.offsets[slot + 2] - graph.offsets[slot + 1] == degree
        for place in range(graph.offsets[slot], graph.offsets[slot] + degree * follows):
            follows &= graph.neighbours[place + degree] == graph.neighbours[place] + 1
        graph.followers[slot] = min(graph.followers[slot + 1] + 1, 255) * follows


@cache
def _compile_followers() -> Any:
    return compile_kernel(_count_followers, _Graph)


def tally_memory(block: SpanMemory, actions: int) -> TallyMemory:
    graph = _Graph(block.offsets, block.neighbours, np.zeros(block.slots, np.uint8))
    if block.span_slots > 1:
        _compile_followers()(graph)(block.slots, 0, 0)
    wide, narrow = aligned(actions * ROW, np.int32), aligned(2 * ROW, np.uint8)
    return extended(TallyMemory, block, followers=graph.followers, wide_tally=wide, narrow_tally=narrow)


class Run(NamedTuple):
    """Cells of a span whose neighbours' cells are consecutive too: one slot's, or with its followers' in a lattice."""

    slot: int
    start: int
    """Its first cell's index in the span."""
    cells: int


def each_run(step: Callable[[Any, SpanGroup, Span, Run], None]) -> SpanStep:
    def over_runs(block: TallyMemory, group: SpanGroup, span: Span) -> None:
        slot, last = span.slot, span.slot + span.slots - 1
        while slot <= last:
            slots = 1 if slot == last else 1 + min(block.followers[slot], last - slot)
            step(block, group, span, Run(slot, (slot - span.slot) * span.lanes, slots * span.lanes))
            slot += slots

    return over_runs


def make_tally_reader(engine: SpanEngine) -> Callable[[TallyMemory], Any]:
    return (lambda block: block.narrow_tally) if engine.is_narrow else (lambda block: block.wide_tally)


def _tally_by_eights(block: TallyMemory, span: Span) -> None:
    """For bytes in all of a few lanes. What it tallies beyond a slot's last lane, the next slot overwrites."""
    for slot in range(span.slot, span.slot + span.slots):
        for lane in range(0, span.lanes, 8):
            index, defectors = (slot - span.slot) * span.lanes + lane, 0
            for place in range(block.offsets[slot], block.offsets[slot + 1]):
                defectors += eight_bytes(block.actions, block.neighbours[place] * block.lanes + lane)
            set_eight_bytes(block.narrow_tally, index, block.degrees[slot] * 0x0101010101010101)
            set_eight_bytes(block.narrow_tally, ROW + index, defectors)


def make_tally_step(engine: SpanEngine, spec: GroupSpec) -> SpanStep:
    is_narrow, tally_of = engine.is_narrow, make_tally_reader(engine)
    sums_actions = spec.actions == 2 or spec.one_on_one
    rows = 2 if sums_actions else spec.actions

    def begin(block: TallyMemory, index: int, degree: int) -> None:
        tally_of(block)[index] = degree
        for row in range(1, rows):
            tally_of(block)[row * ROW + index] = 0

    def add(block: TallyMemory, index: int, action: int) -> None:
        for row in range(1, rows):
            tally_of(block)[row * ROW + index] += action if sums_actions else action == row

    def tally_run(block: TallyMemory, group: SpanGroup, span: Span, run: Run) -> None:
        first, last = block.offsets[run.slot], block.offsets[run.slot + 1]
        one = block.neighbours[first] * block.lanes + span.lane
        two = block.neighbours[last - 1] * block.lanes + span.lane
        # The first pass starts the tally, and takes in the first neighbour and any last one.
        for offset in range(run.cells):
            begin(block, run.start + offset, last - first)
            add(block, run.start + offset, block.actions[one + offset])
            add(block, run.start + offset, only_if(last - first > 1, block.actions[two + offset]))
        for place in range(first + 1, last - 1):
            theirs = block.neighbours[place] * block.lanes + span.lane
            for offset in range(run.cells):
                add(block, run.start + offset, block.actions[theirs + offset])

    def tally_one_degree(block: TallyMemory, slot: int, start: int, slots: int) -> None:
        """In one lane: a long loop for each place among the neighbours, rather than a short one for each slot."""
        first, degree = block.offsets[slot], block.degrees[slot]
        for index in range(slots):
            begin(block, start + index, degree)
        for place in range(first, first + degree - 1, 2):
            for index in range(slots):
                add(block, start + index, block.actions[block.neighbours[place + index * degree]])
                add(block, start + index, block.actions[block.neighbours[place + index * degree + 1]])
        for index in range(slots * (degree & 1)):
            add(block, start + index, block.actions[block.neighbours[first + (index + 1) * degree - 1]])

    def tally_one_lane(block: TallyMemory, group: SpanGroup, span: Span) -> None:
        slot, stop = span.slot, span.slot + span.slots
        while slot < stop and block.degrees[slot] < SORTED_DEGREE:
            slots = stop - slot if block.degrees[stop - 1] == block.degrees[slot] else 1
            while slot + slots < stop and block.degrees[slot + slots] == block.degrees[slot]:
                slots += 1
            tally_one_degree(block, slot, slot - span.slot, slots)
            slot += slots
        for hub in range(slot, stop):
            tally_run(block, group, span, Run(hub, hub - span.slot, 1))

    tally_runs = each_run(tally_run)

    def tally_span(block: TallyMemory, group: SpanGroup, span: Span) -> None:
        # Two samples, away from the round numbers at which a lattice's rows tend to start.
        is_scattered = block.followers[span.slot + span.slots // 7] + block.followers[span.slot + span.slots // 3] < 16
        if block.lanes == 1 and is_scattered:
            tally_one_lane(block, group, span)
        elif is_narrow and block.windows == 1 and block.lanes <= FEW_LANES and is_scattered:
            _tally_by_eights(block, span)
        else:
            tally_runs(block, group, span)

    return tally_runs if engine.spec.timing.by_edge else tally_span


def make_meeting_reader(engine: SpanEngine, spec: GroupSpec) -> Callable[[Any, Span, int, Any], Meeting]:
    """For a tallied span. Like `gather`, the function takes a row of zeros."""
    actions, tally_of, action_at = spec.actions, make_tally_reader(engine), make_action_reader(spec)

    largest = BYTE if engine.is_narrow else 2**31 - 1

    def meet_one(block: TallyMemory, span: Span, index: int, tally: Any) -> Meeting:
        return one_game(action_at(block.actions, span.cell + index), action_at(tally_of(block), ROW + index))

    def meet_all(block: TallyMemory, span: Span, index: int, tally: Any) -> Meeting:
        neighbours = cooperators = tally_of(block)[index]
        for action in range(1, actions):
            cooperators -= tally_of(block)[action * ROW + index]
            tally[action] = as_float(tally_of(block)[action * ROW + index])
        cooperators &= largest  # So that the compiler knows how few bits it needs.
        tally[COOPERATE] = as_float(cooperators)
        return Meeting(action_at(block.actions, span.cell + index), NONE, neighbours, cooperators, tally)

    return meet_one if spec.one_on_one else meet_all
