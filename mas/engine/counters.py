"""The rows of the one integer array that holds all of a lane's counts."""

from dataclasses import dataclass

from mas.engine.batch import Batch
from mas.engine.buffers import FLAGS
from mas.engine.world import world_of


@dataclass(frozen=True)
class Counters:
    """Each cohort's `counts` and `sums` in turn, and then the flags."""

    cohorts: int
    counts: int
    sums: int

    @classmethod
    def of(cls, batch: Batch) -> "Counters":
        design = batch.design
        if design.form == "state":
            outcomes = 1 + len(world_of(batch.game).endings)
        else:
            outcomes = design.actions**2 if design.form == "matrix" else 0
        has_sums = design.form == "group" or bool(design.roles[0].metrics)
        return cls(len(batch.roles), design.actions + 1 + outcomes, 2 * (1 + len(design.roles[0].metrics)) * has_sums)

    @property
    def per_cohort(self) -> int:
        return self.counts + self.sums

    @property
    def rows(self) -> int:
        return self.cohorts * self.per_cohort + len(FLAGS)
