"""What a block keeps of the rounds that it has played."""

from bisect import bisect_left

import numpy as np

from mas.engine.block.snapshot import Snapshot
from mas.engine.cohort_memory import tables_of
from mas.engine.folding import fold
from mas.engine.memory import AGENT_COUNTS, FLAGS, BlockMemory
from mas.engine.plan.batch import Batch
from mas.engine.plan.counters import Counters
from mas.engine.plan.shards import Shard
from mas.evaluation.scores import SCORE_ROWS

INT32_LIMIT = 2**31 - 1


class Notes:
    def __init__(self, batch: Batch, shard: Shard, memory: BlockMemory) -> None:
        self.batch, self.memory, self.counters = batch, memory, Counters.of(batch)
        times, rows, recorded = batch.timetable, self.counters.rows, len(batch.recorded)
        self.totals = np.zeros((2, rows, batch.lanes), np.int64)
        """Before the measured rounds, and within them."""
        self.series = np.zeros((len(times.bin_ends), rows, len(batch.points)), np.int64)
        self.traces = np.zeros((len(times.trace_rounds), len(batch.traced), recorded, 1 + batch.spec.actions))
        self.evaluations = np.zeros((len(times.evaluations), SCORE_ROWS, batch.lanes), np.int64)
        self.frames = np.zeros((len(times.frames), memory.slots), np.uint8)
        self.agent_counts = np.zeros((3, memory.slots, recorded), np.int64)
        self._point_bounds = batch.point_bounds
        self._narrow = [(rows - len(FLAGS), memory.flag_counts.reshape(len(FLAGS), -1), 1)]
        """Each array of the kernel's counts, with its first row among the counters, and its pack."""
        for cohort in memory.cohorts:
            start = cohort.number * self.counters.per_cohort
            arrays = (start, cohort.counts), (start + self.counters.counts, cohort.sums)
            self._narrow += [(row, array, cohort.pack) for row, array in arrays if len(array)]
        self._agent_rounds, self._max_degree = 0, int(shard.degrees.max())
        self._traced = []
        own = np.flatnonzero(np.isin(shard.slots, batch.traced, kind="table"))
        for index, cohort in enumerate(memory.cohorts):
            slots = own[(cohort.first_slot <= own) & (own < cohort.last_slot)]
            if len(slots):
                role = batch.spec.roles[batch.roles[index]]
                grid = dict(role.learner.tables).get("q")
                fits = grid and (grid.rows, grid.columns) == (role.states, role.actions)
                values = tables_of(cohort, grid, batch.lanes) if grid and fits else None
                self._traced.append((np.searchsorted(batch.traced, shard.slots[slots]), slots, cohort, values))

    def arrays(self) -> Snapshot:
        """Views, so that a block can resume by writing into them."""
        self._empty_agent_counts()
        return {
            "sum.totals": self.totals,
            "sum.series": self.series,
            "sum.traces": self.traces,
            "sum.evaluations": self.evaluations,
            "seat.frames": self.frames.T,
            "seat.counts": self.agent_counts.transpose(1, 2, 0),
        }

    def collect(self, first: int, last: int) -> None:
        """Moves the kernel's narrow counts for some rounds of one bin into the totals and the series."""
        times = self.batch.timetable
        by_lane, by_point = (
            self.totals[int(last >= times.first_measured)],
            self.series[bisect_left(times.bin_ends, last)],
        )
        for row, narrow, pack in self._narrow:
            fold(narrow, pack, self._point_bounds, by_lane[row:], by_point[row:])
        self._agent_rounds += last - first + 1
        if self._agent_rounds * self._max_degree > INT32_LIMIT // 2:
            self._empty_agent_counts()

    def _empty_agent_counts(self) -> None:
        for name, totals in zip(AGENT_COUNTS if len(self.batch.recorded) else (), self.agent_counts, strict=False):
            narrow = getattr(self.memory, name)
            totals += narrow.reshape(self.memory.slots, -1)[:, self.batch.recorded]
            narrow.fill(0)
        self._agent_rounds = 0

    def _actions(self, slots: np.ndarray, lanes: np.ndarray | int) -> np.ndarray:
        """Under async, those towards each slot's first neighbour."""
        memory = self.memory
        if self.batch.spec.schedule == "async":
            return memory.played.reshape(-1, memory.lanes)[memory.own_ends[memory.offsets[slots]], lanes]
        return memory.actions.reshape(-1, memory.lanes)[slots, lanes]

    def trace(self, sample: int) -> None:
        lanes = self.batch.recorded
        for places, slots, cohort, values in self._traced:
            column = slots[:, None]
            self.traces[sample, places, :, 0] = self._actions(column, lanes)
            if values is None:
                self.traces[sample, places, :, 1:] = np.nan
            else:
                states = self.memory.states.reshape(-1, self.memory.lanes)[column, lanes] if values.shape[2] > 1 else 0
                self.traces[sample, places, :, 1:] = values[column - cohort.first_slot, lanes, states]

    def frame(self, index: int, lane: int) -> None:
        self.frames[index] = self._actions(slice(self.memory.slots), lane)  # type: ignore[arg-type]
