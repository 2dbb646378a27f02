"""The one coordinator: it deals batches to teams, books their results, and keeps the checkpoint current."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from functools import lru_cache

import numpy as np

from mas.cluster.crew import Crew, results_of
from mas.cluster.interrupts import Interrupts
from mas.cluster.placement import Placement
from mas.cluster.team import Job, Team
from mas.engine.plan.study import Study
from mas.results.collector import Collector
from mas.results.run_record import RunRecord

CHECKPOINT_SECONDS = 60.0
CHECKPOINT_SHARE = 0.03
"""Unless the user chose the interval, it stretches so that saving takes at most this share of the time."""


class Coordinator:
    def __init__(
        self,
        study: Study,
        record: RunRecord,
        every: float | None,
        interrupts: Interrupts,
        progress: Callable[[float], None] | None,
    ) -> None:
        self._study, self._record, self._interrupts, self._progress = study, record, interrupts, progress
        self._checkpoint, self._chosen_every, self._every = record.checkpoint, every, every or CHECKPOINT_SECONDS
        self._committed = time.monotonic()
        self.collector = Collector(study)
        for rows, results in self._checkpoint.finished():
            self.collector.add(rows, *study.batch(rows), results)
        self._slots = np.zeros(len(study.points))
        for point_set in study.point_sets:
            self._slots[point_set.points] = point_set.slots
        self._work = sum(point_set.cell_rounds for point_set in study.point_sets)
        self._played = self.safe_share()

    def _share(self, rows: np.ndarray, rounds: int) -> float:
        """Of the whole study's work."""
        return self._slots[self._study.locate(rows[:1])[0][0]] * len(rows) * rounds / self._work

    def safe_share(self) -> float:
        """The share of the work that the death of an actor would not undo."""
        study = self._study
        finished = np.add.reduceat(~self.collector.pending, study.row_starts[:-1], dtype=np.int64)
        rounds = [point.scenario.rounds for point in study.points]
        paused = sum(self._share(batch.rows, batch.round) for batch in self._checkpoint.paused.values())
        return float(finished * self._slots @ rounds / self._work + paused)

    def _jobs(self, placement: Placement) -> Iterator[Job]:
        unstarted = self.collector.pending.copy()
        for paused in list(self._checkpoint.paused.values()):
            unstarted[paused.rows] = False
            yield Job(paused.rows, *self._study.batch(paused.rows), paused.round, self._checkpoint.state_of(paused))
        for _, rows in self._study.split(unstarted, placement.lanes):
            yield Job(rows, *self._study.batch(rows))

    def play(self, placement: Placement, crew: Crew) -> None:
        """Plays all that is pending, or saves where it is if interrupted. After `WorkerLost` it can be called again."""
        jobs, groups, self._played = self._jobs(placement), placement.teams(crew.size), self.safe_share()
        cut = lru_cache(1 if len(groups) > 1 else 0)(placement.cut)
        teams = [Team(crew, members, cut, self._every) for members in groups]
        for team, job in zip(teams, jobs, strict=False):
            team.load(job)
        results_of(call for team in teams for call in team.calls)
        self._record.start_playing()
        for team in teams:
            if team.calls:
                team.play()
        while busy := [team for team in teams if team.calls]:
            unfinished = [call for team in busy for call in team.calls if not call.done()]
            if not any(team.can_report for team in busy):
                wait(unfinished, return_when=FIRST_COMPLETED)
            for team in busy:
                if team.can_report:
                    self._hear(team, jobs)

    def _hear(self, team: Team, jobs: Iterator[Job]) -> None:
        job, before = team.job, team.job.round
        results, is_stopping = team.report(), self._interrupts.is_pending
        self._record.count_playing()
        self._played += self._share(job.rows, job.round - before)
        if self._progress:
            self._progress(min(self._played, 1))
        if results is None:
            if is_stopping or job.unsaved_seconds >= self._every:
                self._save(team)
            if not is_stopping:
                team.play()
            return
        # The team gets its next batch first, so that it does not stand idle during the bookkeeping.
        if not is_stopping and (following := next(jobs, None)):
            team.load(following)
            team.play()
        self.collector.add(job.rows, job.batch, job.population, results)
        if self.collector.pending.any():
            self._checkpoint.finish(job.rows, results)
            if time.monotonic() - self._committed >= self._every:
                self.commit()

    def _save(self, team: Team) -> None:
        job, began = team.job, time.monotonic()
        self._checkpoint.pause(job.rows, job.round, team.save())
        self.commit()
        job.unsaved_seconds, cost = 0.0, time.monotonic() - began
        self._record.run["seconds"]["checkpoints"] += cost
        self._every = self._chosen_every or max(CHECKPOINT_SECONDS, cost / CHECKPOINT_SHARE)

    def commit(self) -> None:
        """Makes all that is finished or paused safe on disk."""
        self._checkpoint.commit()
        self._record.note(checkpointed=self.safe_share())
        self._committed = time.monotonic()
