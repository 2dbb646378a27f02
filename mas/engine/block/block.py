"""Some slots in some lanes, with their tables. A plain object: an actor holds one, and so can a test."""

from bisect import bisect_right

import numpy as np

from mas.engine.allocation import allocate
from mas.engine.block.recorder import INT32_LIMIT, Notes
from mas.engine.block.snapshot import Snapshot
from mas.engine.cohort_memory import tables_of
from mas.engine.exchange import Exchange, Links
from mas.engine.faults import check_rules
from mas.engine.kernels.phases import LEAN, POLICY, RATES, ROUND
from mas.engine.kernels.rounds import compile_rounds
from mas.engine.plan.batch import Batch
from mas.engine.plan.shards import Shard
from mas.evaluation.assessment import assess
from mas.rules.games import StateGame


class Block:
    def __init__(self, batch: Batch, shard: Shard, links: Links | None = None) -> None:
        self.batch, self.shard, self.round = batch, shard, 0
        self.memory = allocate(batch, shard)
        self._kernel = compile_rounds(batch.spec)(self.memory)
        self._kernel(0, 0, RATES)
        self._notes = Notes(batch, shard, self.memory)
        self._exchange = Exchange(batch, shard, self.memory, self._kernel, links) if links and shard.count > 1 else None
        # Counts are 32 bits wide. All blocks of a batch collect theirs at the same rounds, since flags pass then.
        self._longest = max(INT32_LIMIT // (4 * shard.all_edges), 1)
        if self._exchange:
            self._longest = min(self._longest, self.memory.flag_rows)

    def advance(self, until: int) -> None:
        """Plays on to the end of round `until`."""
        times = self.batch.timetable
        collections = sorted({*times.bin_ends, times.first_measured - 1, *times.frames, *times.evaluations, until})
        self._kernel(self.round, self.round, LEAN)
        if self.round == 0:
            self._take_notes()
        while self.round < until:
            self._play_stretch(min(collections[bisect_right(collections, self.round)], self.round + self._longest))
        check_rules(self.batch.spec, self.memory, self.round)

    def _play_stretch(self, last: int) -> None:
        times, first = self.batch.timetable, self.round + 1
        every = times.trace_every if len(self.batch.recorded) else times.rounds + 1
        self.memory.measuring[0] = first >= times.first_measured
        self.memory.framed_round[0] = last * (self.batch.framed is not None and last in times.frames)
        while self.round < last:
            stop = min(last, (self.round // every + 1) * every)
            if self._exchange:
                self._exchange.play(self.round + 1, stop)
            else:
                self._kernel(self.round + 1, stop, ROUND)
            self.round = stop
            if stop % every == 0:
                self._notes.trace(stop // every - 1)
        if self.memory.fault[0]:
            check_rules(self.batch.spec, self.memory, self.round)
        if self._exchange:
            self._exchange.count_flags(first, last)
        self._notes.collect(first, last)
        self._take_notes()

    def _take_notes(self) -> None:
        batch, times = self.batch, self.batch.timetable
        if batch.framed is not None and self.round in times.frames:
            self._notes.frame(times.frames.index(self.round), batch.framed)
        if batch.evaluate and isinstance(batch.game, StateGame) and self.round in times.evaluations:
            own = self.policies(batch.evaluate.explore)
            if policies := self._exchange.at_leader(own) if self._exchange else {0: own}:
                both = np.concatenate(list(policies.values()))[:: -1 if self.shard.slots[0] else 1]
                scores = assess(batch, both, self.round, self._notes.totals.sum(axis=0), Block)
                self._notes.evaluations[times.evaluations.index(self.round)] = scores

    def policies(self, explore: bool) -> np.ndarray:
        """In a state game, each action's probability as [slot, lane, state, action]."""
        self._kernel(self.round, self.round, POLICY | RATES * explore)
        return self.memory.policies.reshape(self.memory.slots, self.batch.lanes, -1, self.batch.spec.actions)

    def tables(self, cohort: int) -> dict[str, np.ndarray]:
        """Writable views, as [slot, lane, row, column]."""
        grids = self.batch.spec.roles[self.batch.roles[cohort]].learner.tables
        return {name: tables_of(self.memory.cohorts[cohort], grid, self.batch.lanes) for name, grid in grids}

    def _state(self) -> Snapshot:
        memory, arrays = self.memory, {}
        for name in ("actions", "states", "planned", "clock", "agent_payoffs"):
            if len(array := getattr(memory, name)):
                arrays[f"seat.{name}"] = array[: memory.cells].reshape(memory.slots, memory.lanes)
        for cohort in range(len(memory.cohorts)):
            arrays |= {f"cohort{cohort}.{name}": tables for name, tables in self.tables(cohort).items()}
        return arrays

    def save(self) -> Snapshot:
        """All that it takes to go on from this round. The arrays are views."""
        return self._notes.arrays() | self._state()

    def restore(self, round_: int, piece: Snapshot) -> None:
        self.round = round_
        for name, array in self.save().items():
            array[...] = piece[name]

    def results(self) -> Snapshot:
        """The notes, and the state of the recorded lanes only."""
        state, recorded = self._state(), self.batch.recorded
        if isinstance(self.batch.game, StateGame):
            state["seat.policy"] = self.policies(not self.batch.evaluate or self.batch.evaluate.explore)
        every_lane = len(recorded) == self.batch.lanes
        return self._notes.arrays() | {
            name: array if every_lane else array[:, recorded] for name, array in state.items()
        }
