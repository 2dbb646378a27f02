"""A span's counts. Vectors cannot scatter, so with two actions a cell adds to every row, mostly 0."""

from collections.abc import Callable
from typing import Any

from mas.compiler.hints import not_inlined, only_if
from mas.engine.fast.choice_masks import SECOND_BETTER
from mas.engine.fast.spans.engine import Span, SpanEngine, SpanStep
from mas.engine.fast.spans.memory import SpanGroup, SpanMemory
from mas.engine.plan.counters import AVOIDS_COOPERATION, GroupRows
from mas.engine.plan.spec import GroupSpec
from mas.engine.steps.cells import Cell
from mas.engine.steps.counting import add, make_count_games, make_count_pools
from mas.engine.steps.gathering import Meeting
from mas.engine.steps.rewarding import Earnings

BYTE = 255


def _add_to_byte(group: SpanGroup, row: int, cell: Cell, amount: int) -> None:
    group.byte_counts[row * group.width + cell.lane] += amount


@not_inlined
def _empty_bytes(group: SpanGroup, first_lane: int, lanes: int) -> None:
    for row in range(group.byte_rows):
        for at in range(row * group.width + first_lane, row * group.width + first_lane + lanes):
            group.counts[at] += group.byte_counts[at]
            group.byte_counts[at] = 0
    group.highest_count[first_lane] = 0


def make_room_step(engine: SpanEngine) -> SpanStep:
    def make_room(block: SpanMemory, group: SpanGroup, span: Span) -> None:
        """In the bytes, for one step of a span."""
        if group.highest_count[span.lane] + group.most_games > BYTE:
            _empty_bytes(group, span.lane, span.lanes * block.span_slots)
        group.highest_count[span.lane] += group.most_games

    return make_room if engine.is_narrow else lambda block, group, span: None


def make_count_games_in_span(
    engine: SpanEngine, spec: GroupSpec
) -> Callable[[Any, Cell, Meeting, Earnings, bool], None]:
    """The function also takes whether the cell played at all."""
    add_to_row, first_outcome, has_pools = (
        _add_to_byte if engine.is_narrow else add,
        GroupRows.of(spec).outcomes,
        spec.form == "group",
    )
    count_games, count_pools = make_count_games(spec), make_count_pools(spec)

    def count_two_actions(group: SpanGroup, cell: Cell, meeting: Meeting, earnings: Earnings, plays: bool) -> None:
        for action in range(2):
            chose = plays & (meeting.action == action)
            add_to_row(group, action, cell, chose)
            if not has_pools:
                row, cooperators = first_outcome + 2 * action, meeting.cooperators
                add_to_row(group, row, cell, only_if(chose, cooperators))
                add_to_row(group, row + 1, cell, only_if(chose, meeting.neighbours - cooperators))
        if has_pools:
            count_pools(group, cell, meeting, earnings)

    def count_more_actions(group: SpanGroup, cell: Cell, meeting: Meeting, earnings: Earnings, plays: bool) -> None:
        if plays:
            count_games(group, cell, meeting, earnings)

    return count_two_actions if spec.actions == 2 else count_more_actions


def avoids_cooperation(block: SpanMemory, number: int) -> bool:
    return block.greedy_cases[number] == SECOND_BETTER


def make_preference_step(engine: SpanEngine, spec: GroupSpec) -> SpanStep:
    """For a span whose greedy cases are up to date."""
    add_to_row, row = _add_to_byte if engine.is_narrow else add, GroupRows.of(spec).avoiding

    def count_preferences(block: SpanMemory, group: SpanGroup, span: Span) -> None:
        for index in range(span.cells):
            avoids = avoids_cooperation(block, span.cell + index)
            add_to_row(group, row, Cell(span.cell + index, span.slot, span.lane + index, 0, 0, 0, span.round), avoids)
            block.flags[span.lane + index] |= avoids * AVOIDS_COOPERATION

    return count_preferences if spec.has_preference else lambda block, group, span: None


def each_recorded(spec: GroupSpec, record: Callable[[Any, SpanGroup, Span, int, int], None]) -> SpanStep:
    """In a measured round, records each such cell's games by its index and its record's place, and its preference."""
    has_preference = spec.has_preference

    def record_cell(block: SpanMemory, group: SpanGroup, span: Span, index: int, place: int) -> None:
        record(block, group, span, index, place)
        if has_preference:
            block.preferred[place] += not avoids_cooperation(block, span.cell + index)

    def record_span(block: SpanMemory, group: SpanGroup, span: Span) -> None:
        if not block.measuring[0]:
            return
        if block.recorded_lanes == block.lanes:
            for index in range(span.cells):
                record_cell(block, group, span, index, span.cell + index)
            return
        for place in range(block.recorded_before[span.lane], block.recorded_before[span.lane + span.lanes]):
            for slot in range(span.slots):
                index = slot * span.lanes + block.recorded[place] - span.lane
                record_cell(block, group, span, index, (span.slot + slot) * block.recorded_lanes + place)

    return record_span
