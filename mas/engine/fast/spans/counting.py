"""A span's counts. Vectors cannot scatter, so with two actions a cell adds to every row, mostly 0."""

from collections.abc import Callable
from typing import Any

from mas.compiler.hints import only_if
from mas.engine.fast.choice_masks import SECOND_BETTER
from mas.engine.fast.spans.engine import Span, SpanEngine, SpanStep
from mas.engine.fast.spans.memory import BYTE, ROW, SpanGroup, SpanMemory
from mas.engine.plan.counters import AVOIDS_COOPERATION, GroupRows
from mas.engine.plan.spec import GroupSpec
from mas.engine.steps.counting import flags_of, make_count_games, make_count_pools, raise_flags
from mas.engine.steps.rewarding import make_reward
from mas.rules.maths import scratch


def make_room_step(engine: SpanEngine) -> SpanStep:
    limit, empty_counts = BYTE if engine.is_narrow else 2**31 - 1, engine.make_count_emptier()

    def make_room(block: SpanMemory, group: SpanGroup, span: Span) -> None:
        """In the span's counts, for one step."""
        if group.highest_count[0] + group.most_games > limit:
            empty_counts(group, span.lane, span.lanes * block.span_slots)
        group.highest_count[0] += group.most_games

    return make_room


def make_games_step(engine: SpanEngine, spec: GroupSpec, meeting_of: Any, counts_choices: bool = True) -> SpanStep:
    """Counts the games of a tallied span, and raises their flags."""
    actions, rows, has_pools, one_on_one = spec.actions, GroupRows.of(spec), spec.form == "group", spec.one_on_one
    cell_of, counts_of = engine.make_cell_reader(), engine.make_count_reader()
    reward, count_games, count_pools = make_reward(spec), make_count_games(spec), make_count_pools(spec)

    def count_span(block: SpanMemory, group: SpanGroup, span: Span) -> None:
        for index in range(span.cells):
            cell, meeting = cell_of(block, span, index), meeting_of(block, span, index, scratch(1, actions)[0])
            earnings, plays = reward(block, group, cell, meeting), meeting.neighbours > 0 if one_on_one else True
            raise_flags(block, cell, flags_of(meeting, earnings))
            if actions > 2:
                if plays:
                    count_games(group, cell, meeting, earnings)
                continue
            for action in range(2):
                chose, at = plays & (meeting.action == action), (rows.outcomes + 2 * action) * ROW + index
                if counts_choices:
                    counts_of(group)[action * ROW + index] += chose
                if not has_pools:
                    counts_of(group)[at] += only_if(chose, meeting.cooperators)
                    counts_of(group)[at + ROW] += only_if(chose, meeting.neighbours - meeting.cooperators)
            if has_pools:
                count_pools(group, cell, meeting, earnings)

    return count_span


def avoids_cooperation(block: SpanMemory, number: int) -> bool:
    return block.greedy_cases[number] == SECOND_BETTER


def make_preference_step(engine: SpanEngine, spec: GroupSpec) -> SpanStep:
    """For a span whose greedy cases are up to date."""
    counts_of, row = engine.make_count_reader(), GroupRows.of(spec).avoiding

    def count_preferences(block: SpanMemory, group: SpanGroup, span: Span) -> None:
        for index in range(span.cells):
            avoids = avoids_cooperation(block, span.cell + index)
            counts_of(group)[row * ROW + index] += avoids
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
