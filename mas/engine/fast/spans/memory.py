"""What spans add to a block's memory.

Where a span holds several slots, each array with an entry per lane is repeated that many times, so that a flat loop
needs no division. A span's cells then have the place in such an array as their `lane`.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from mas.engine.fast.choice_masks import MaskGroup, with_limits
from mas.engine.fast.spans.draw_cache import SPAN, DrawCache, draw_cache
from mas.engine.memory import BlockMemory, Bytes, GroupMemory, Ints, Longs, Words, aligned, extended, padded
from mas.engine.parameter_memory import parameter_memory
from mas.engine.plan.batch import Batch
from mas.engine.plan.counters import GroupRows
from mas.engine.plan.spec import KernelSpec

BYTE = 255
ROW = SPAN + 64
"""The stride of a buffer with a row per action. It has room for the last slot's lanes to be written eight at a time."""
WINDOW_TABLE_BYTES = 1_100_000
"""A window's tables should stay in the second-level cache."""


@dataclass
class SpanGroup(MaskGroup):
    narrow_counts: Bytes
    wide_counts: Ints
    """One of them takes a span's counts, of which a vector then holds more. They are emptied into `counts` in time."""
    span_rows: int
    highest_count: Longs
    """The most that any of those can have reached."""
    most_games: int
    """Of a cell in one step."""
    block_counts: Longs
    """The block's own, which do not repeat the lanes."""


@dataclass
class SpanMemory(BlockMemory):
    groups: Annotated[Any, SpanGroup]
    windows: int
    window_starts: Ints
    span_slots: int
    recorded: Longs
    recorded_before: Ints
    """How many of the lanes before each one are recorded."""
    cache: DrawCache
    greedy_cases: Bytes
    """For each cell."""
    draws: Words
    """For each cell of a span."""


def span_memory(block: BlockMemory, spec: KernelSpec, batch: Batch, one_point: bool, turns: int = 1) -> SpanMemory:
    """With `one_point` each window holds lanes of a single point. A round has `turns` choices."""
    entries = sum(group.table_entries for group in spec.groups)
    widest = min(SPAN, max(WINDOW_TABLE_BYTES // (8 * entries + 1) // 8 * 8, 8))
    bounds = batch.point_bounds.tolist() if one_point else [0, block.lanes]
    starts = np.array([*(at for first, last in pairwise(bounds) for at in range(first, last, widest)), block.lanes])
    largest_group = max(group.last_slot - group.first_slot for group in block.groups)
    span_slots = min(SPAN // block.lanes, largest_group) if len(starts) == 2 and not spec.timing.by_edge else 1
    points = np.tile(batch.point_of, span_slots)

    def span_group(place: int, group: GroupMemory) -> SpanGroup:
        own, degrees = spec.groups[place], block.degrees[group.first_slot : group.last_slot]
        by_lane = {} if one_point else parameter_memory(own, batch, place, points)._asdict()
        counts = aligned((len(group.counts), padded(len(points))), np.int64) if span_slots > 1 else group.counts
        rows = len(counts) if spec.actions == 2 else GroupRows.of(own).avoiding + 1
        return extended(
            SpanGroup,
            with_limits(extended(GroupMemory, group, **by_lane)),
            counts=counts,
            width=counts.shape[1],
            narrow_counts=aligned(rows * ROW, np.uint8),
            wide_counts=aligned(rows * ROW, np.int32),
            span_rows=rows,
            highest_count=np.zeros(1, np.int64),
            most_games=1 if own.one_on_one else int(degrees.max(initial=1)),
            block_counts=group.counts,
        )

    return extended(
        SpanMemory,
        block,
        groups=[span_group(place, group) for place, group in enumerate(block.groups)],
        flags=aligned(len(points), np.uint8),
        windows=len(starts) - 1,
        window_starts=starts.astype(np.int32),
        span_slots=span_slots,
        recorded=batch.recorded,
        recorded_before=np.searchsorted(batch.recorded, np.arange(block.lanes + 1)).astype(np.int32),
        cache=draw_cache(spec, batch, starts, block.slots, turns),
        greedy_cases=aligned(block.slots * block.lanes, np.uint8),
        draws=aligned(2 * SPAN, np.uint32),
    )
