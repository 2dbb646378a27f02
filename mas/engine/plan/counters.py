"""The rows of the one integer array that holds all of a lane's counts."""

from dataclasses import dataclass

from mas.engine.memory import FLAGS
from mas.engine.plan.batch import Batch
from mas.engine.plan.transitions import transitions_of


@dataclass(frozen=True)
class Counters:
    """Each cohort's `counts` and `sums` in turn, and then the flags."""

    cohorts: int
    counts: int
    sums: int

    @classmethod
    def of(cls, batch: Batch) -> "Counters":
        spec = batch.spec
        if spec.form == "state":
            outcomes = 1 + len(transitions_of(batch.game).endings)
        else:
            outcomes = spec.actions**2 if spec.form == "matrix" else 0
        has_sums = spec.form == "group" or bool(spec.roles[0].metrics)
        return cls(len(batch.roles), spec.actions + 1 + outcomes, 2 * (1 + len(spec.roles[0].metrics)) * has_sums)

    @property
    def per_cohort(self) -> int:
        return self.counts + self.sums

    @property
    def rows(self) -> int:
        return self.cohorts * self.per_cohort + len(FLAGS)
