"""What a block keeps of the rounds that it has played."""

from bisect import bisect_left

import numpy as np

from mas.engine.block.allocation import tables_of
from mas.engine.block.snapshot import Snapshot
from mas.engine.memory import BlockMemory
from mas.engine.plan.batch import Batch
from mas.engine.plan.counters import Counters
from mas.engine.plan.shards import Shard
from mas.engine.plan.spec import KernelSpec

AGENT_TOTALS = ("cooperated", "mutual", "preferred", "agent_payoffs")


class Recorder:
    def __init__(self, spec: KernelSpec, batch: Batch, shard: Shard, memory: BlockMemory, counts: np.ndarray) -> None:
        self._batch, self._memory, self._counters = batch, memory, Counters.of(spec, batch.game)
        times, recorded = batch.timetable, len(batch.recorded)
        self.counts = counts
        """The kernel's own, as [row, lane]."""
        self.warm_up_counts = np.zeros(counts.shape, np.int64)
        """Those of the rounds before the measured ones, once those are over."""
        self._series = np.zeros((len(times.bin_ends), len(counts), len(batch.points)), np.int64)
        self._traces = np.zeros((len(times.trace_rounds), len(batch.traced), recorded, 1 + spec.actions))
        self._frames = np.zeros((len(times.frames), memory.slots), np.uint8)
        self._point_starts = batch.point_bounds[:-1]
        self._traced = []
        own = np.flatnonzero(np.isin(shard.slots, batch.traced, kind="table"))
        for group_spec, group in zip(spec.groups, memory.groups, strict=True):
            if len(slots := own[(group.first_slot <= own) & (own < group.last_slot)]):
                values = tables_of(group, group_spec.values, batch.lanes) if group_spec.values else None
                self._traced.append((np.searchsorted(batch.traced, shard.slots[slots]), slots[:, None], group, values))
        self.restart()

    def arrays(self) -> Snapshot:
        """Views, so that a block can resume by writing into them and calling `restart`."""
        return {
            "sum.counts": self.counts,
            "sum.warm_up_counts": self.warm_up_counts,
            "sum.series": self._series,
            "sum.traces": self._traces,
            "slot.frames": self._frames.T,
        } | {f"slot.{name}": getattr(self._memory, name) for name in AGENT_TOTALS}

    def restart(self) -> None:
        self._in_series = np.add.reduceat(self.counts, self._point_starts, axis=1)

    def collect(self, round_: int) -> None:
        """Adds the counts since the last call, which are all of one bin, to the series."""
        times, before = self._batch.timetable, self._in_series
        self._counters.carry(self.counts)
        self.restart()
        self._series[bisect_left(times.bin_ends, round_)] += self._in_series - before
        if round_ == times.first_measured - 1:
            self.warm_up_counts += self.counts
            self.counts[:] = self._in_series[:] = 0

    def trace(self, sample: int) -> None:
        memory, lanes = self._memory, self._batch.recorded
        for places, slots, group, values in self._traced:
            self._traces[sample, places, :, 0] = memory.shown_actions(slots, lanes)
            if values is None:
                self._traces[sample, places, :, 1:] = np.nan
            else:
                states = memory.states.reshape(-1, memory.lanes)[slots, lanes] if values.shape[2] > 1 else 0
                self._traces[sample, places, :, 1:] = values[slots - group.first_slot, lanes, states]

    def frame(self, index: int) -> None:
        self._frames[index] = self._memory.shown_actions(slice(self._memory.slots), self._batch.framed)
