"""The one coordinator: it deals batches to teams, and books their results."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from functools import lru_cache

from mas.cluster.crew import Crew
from mas.cluster.placement import Placement
from mas.cluster.team import Job, Team
from mas.engine.study import Study
from mas.results.ledger import Ledger


def coordinate(study: Study, placement: Placement, crew: Crew, ledger: Ledger, played: Callable[[int], None]) -> None:
    """Plays all that is pending in the ledger. `played` is told of each further share of the work, in cell-rounds."""
    jobs: Iterator[Job] = (
        Job(rows, *study.batch(rows)) for _, rows in study.split(ledger.pending.copy(), placement.lanes)
    )
    cut = lru_cache(1)(placement.cut)
    teams = [Team(crew, members, cut) for members in placement.teams(crew.size)]
    for team, job in zip(teams, jobs, strict=False):
        team.start(job)
    while busy := [team for team in teams if team.playing]:
        unfinished = [[future for future in team.playing if not future.done()] for team in busy]
        if all(unfinished):
            wait([future for futures in unfinished for future in futures], return_when=FIRST_COMPLETED)
        for team in busy:
            if team.job and all(future.done() for future in team.playing):
                job, before = team.job, team.job.round
                results = team.report(job)
                played((job.round - before) * job.cells)
                if results is None:
                    team.go_on(job)
                    continue
                # The team gets its next batch first, so that it does not stand idle during the bookkeeping.
                if following := next(jobs, None):
                    team.start(following)
                ledger.add(job.rows, job.batch, job.seating, results)
