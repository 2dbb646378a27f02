"""The workers that play one batch together: a single one, or one for each part of the graph."""

import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import numpy as np

from mas.cluster.crew import Crew
from mas.cluster.links import PeerLost
from mas.engine import snapshot
from mas.engine.batch import Batch
from mas.engine.parts import Part
from mas.engine.seating import Seating
from mas.engine.snapshot import Snapshot

SLICE_SECONDS = 1.0
"""How long a team plays before it reports. This bounds the wait for progress, a checkpoint or Ctrl-C."""
FIRST_GUESS = 3e7
"""Cells a second."""


@dataclass(eq=False)
class Job:
    """A batch, and how far it has come."""

    rows: np.ndarray
    batch: Batch
    seating: Seating
    round: int = 0
    saved: Snapshot | None = None
    """The state to start from, unless that is round 0."""

    @property
    def cells(self) -> int:
        return self.batch.lanes * self.seating.seats


def results_of(futures: Iterable[Future[Any]]) -> list[Any]:
    """Raises the cause of a failure, rather than the lost links that follow from it."""
    futures = list(futures)
    errors = [error for future in futures if (error := future.exception())]
    if errors:
        error = min(errors, key=lambda error: isinstance(error, PeerLost))
        raise getattr(error, "cause", None) or error
    return [future.result() for future in futures]


class Team:
    def __init__(self, crew: Crew, members: Sequence[int], cut: Callable[[Seating], list[Part]]) -> None:
        self._crew, self._members, self._cut = crew, members, cut
        self._seating: Seating | None = None
        self._parts: list[Part] = []
        self._speeds: dict[Any, float] = {}
        self.job: Job | None = None
        self.playing: list[Future[Any]] = []

    def _call_each(self, method: str, arguments: Callable[[Part], tuple[Any, ...]]) -> list[Future[Any]]:
        return [self._crew.call(self._members[part.index], method, *arguments(part)) for part in self._parts]

    def seat(self, seating: Seating) -> None:
        """Hands out the parts of a graph, unless the workers hold them already."""
        if seating is self._seating:
            return
        self._seating, self._parts, addresses = seating, self._cut(seating), {}
        if len(self._parts) > 1:
            secret = secrets.token_bytes(32)
            addresses = dict(enumerate(results_of(self._call_each("listen", lambda _: (secret,)))))
        results_of(self._call_each("hold", lambda part: (part, addresses)))

    def start(self, job: Job) -> None:
        self.seat(job.seating)
        self.job, until, saved = job, self._plan_slice(job), job.saved

        def arguments(part: Part) -> tuple[Any, ...]:
            return job.batch, job.round, saved and snapshot.share(saved, job.seating, part), until

        self.playing, job.saved = self._call_each("start", arguments), None

    def go_on(self, job: Job) -> None:
        until = self._plan_slice(job)
        self.playing = self._call_each("advance", lambda _: (until,))

    def _plan_slice(self, job: Job) -> int:
        # Exchanges cost time whatever the number of cells.
        guess = FIRST_GUESS if len(self._parts) == 1 else min(FIRST_GUESS, 1000 * job.cells)
        speed = self._speeds.get((job.batch.design, job.seating.seats), guess)
        rounds, left = max(int(speed * SLICE_SECONDS / job.cells), 1), job.batch.timetable.rounds - job.round
        self._until, self._since = job.round + (left if left < 1.5 * rounds else rounds), time.perf_counter()
        return self._until

    def report(self, job: Job) -> Snapshot | None:
        """Once `playing` is done: moves the job on, and returns its results if it is finished."""
        pieces, self.playing = results_of(self.playing), []
        seconds = time.perf_counter() - self._since
        self._speeds[job.batch.design, job.seating.seats] = (self._until - job.round) * job.cells / seconds
        job.round = self._until
        return snapshot.join(pieces, job.seating, self._parts) if pieces[0] else None

    def save(self, job: Job) -> Snapshot:
        """Between slices: the job's whole state, from which any placement can go on."""
        return snapshot.join(results_of(self._call_each("save", lambda _: ())), job.seating, self._parts)
