"""Lays out the cohorts' parameters and tables, as they are before round 1."""

import math
from typing import Any

import numpy as np

from mas.compiler.layout import Grid
from mas.engine import draws
from mas.engine.kernels import rates
from mas.engine.kernels.dice import LIMIT_ROWS
from mas.engine.kernels.reward_tables import ROUND_REWARDS
from mas.engine.memory import TILE, CohortMemory
from mas.engine.plan.batch import Batch
from mas.engine.plan.counters import Counters
from mas.engine.plan.shards import Shard
from mas.rules.learners import Uniform


def aligned(shape: Any, dtype: Any = float, values: Any = None) -> np.ndarray:
    """Zeros, or `values`, starting on a cache line. NumPy's own arrays make every other vector straddle two."""
    size = math.prod(shape if isinstance(shape, tuple) else [shape]) * np.dtype(dtype).itemsize
    # The last slot's few lanes are read eight at a time.
    raw = np.zeros(size + 64 + 8, np.uint8)
    array = raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
    if values is not None:
        array[...] = values
    return array


def _padded(length: int) -> int:
    """A stride that spreads an array's rows over the cache's sets."""
    return length + (-length % 16 if length <= 128 else (144 - length) % 512)


def tables_of(cohort: CohortMemory, grid: Grid, lanes: int) -> np.ndarray:
    """A writable view, as [slot, lane, row, column]."""
    slots = cohort.last_slot - cohort.first_slot
    return grid.view(cohort.values, cohort.stride)[: slots * lanes].reshape(slots, lanes, grid.rows, grid.columns)


def cohort_memories(batch: Batch, shard: Shard, pack: int, keys: np.ndarray) -> tuple[list[CohortMemory], np.ndarray]:
    """The cohorts, and the array that holds all their values. `keys` is [slot, lane]."""
    cells = (np.diff(shard.cohort_starts) * batch.lanes).tolist()
    strides = list(map(_padded, cells))
    ends = np.cumsum(np.multiply(strides, [batch.spec.roles[role].table_entries for role in batch.roles]))
    values = aligned(ends[-1])
    shares = enumerate(zip(strides, np.split(values, ends[:-1]), strict=True))
    cohorts = [_cohort(batch, shard, number, pack, *share) for number, share in shares]
    for cohort in cohorts:
        _set_first_values(batch, cohort, keys[cohort.first_slot : cohort.last_slot])
    return cohorts, values


def _cohort(batch: Batch, shard: Shard, number: int, pack: int, stride: int, values: np.ndarray) -> CohortMemory:
    first, last = map(int, shard.cohort_starts[number : number + 2])
    pack, counters = max(min(pack, last - first), 1), Counters.of(batch)
    width = _padded(pack * batch.lanes)
    point_at = np.tile(batch.point_of, -(-width // batch.lanes))[:width]
    numbers = [point.parameters[number] for point in batch.points]
    varying = [row for row, column in enumerate(zip(*numbers, strict=True)) if set(map(type, column)) != {float}]
    starts = np.array([[getattr(rate, "start", rate) for rate in own] for own in numbers], float)
    terms = np.array([[term for row in varying for term in rates.terms(own[row])] for own in numbers], float)
    settings = aligned((starts.shape[1], width), values=starts.T[:, point_at])
    role = batch.spec.roles[batch.roles[number]]
    tick_rows = counters.counts * role.is_narrow
    return CohortMemory(
        number=number,
        role=batch.roles[number],
        player=batch.players[number],
        first_slot=first,
        last_slot=last,
        first_cell=first * batch.lanes,
        pack=pack,
        width=width,
        parameter_rows=len(settings),
        settings=settings,
        parameters=starts[0].copy() if batch.spec.shares_parameters else settings,
        rate_count=len(varying),
        rate_rows=np.array(varying, np.int32),
        rates=terms.T.take(point_at, axis=1),
        limits=aligned(LIMIT_ROWS * width, np.int32),
        rewards=aligned(max(4 * width, ROUND_REWARDS)),
        stride=stride,
        values=values,
        counts=aligned((counters.counts, width), np.int32),
        tick_rows=tick_rows,
        ticks=aligned(tick_rows * TILE, np.uint8),
        ticked=np.zeros(1, np.int64),
        most_games=1 if role.one_on_one else int(shard.degrees[first:last].max(initial=1)),
        sums=aligned((counters.sums, width), np.int64),
    )


def _set_first_values(batch: Batch, cohort: CohortMemory, keys: np.ndarray) -> None:
    bounds = batch.point_bounds
    for name, grid in batch.spec.roles[cohort.role].learner.tables:
        tables = tables_of(cohort, grid, batch.lanes)
        for point, start, stop in zip(batch.points, bounds, bounds[1:], strict=False):
            initial = point.initial[cohort.number][name]
            tables[:, start:stop] = (
                _drawn(initial, keys[:, start:stop], grid) if isinstance(initial, Uniform) else initial
            )


def _drawn(initial: Uniform, keys: np.ndarray, grid: Grid) -> np.ndarray:
    entries = 2**40 * draws.INITIAL + grid.offset + np.arange(grid.size).reshape(grid.rows, grid.columns)
    low, high = initial.uniform
    return low + (high - low) * ((draws.subkeys(keys[:, :, None, None], entries) >> 11) * 2.0**-53)
