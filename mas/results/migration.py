"""From a checkpoint in format 1 to the present one."""

from mas.engine.block.snapshot import Snapshot
from mas.engine.plan.batch import Batch
from mas.engine.plan.population import Population
from mas.engine.plan.study import Study


def changed_by_a_fix(study: Study) -> str | None:
    """What a fix has changed in this study's numbers since format 1, if anything."""
    return None


def upgraded(arrays: Snapshot, batch: Batch, population: Population, round_: int | None) -> Snapshot:
    """A batch that was paused after `round_`, or with None the results of a finished one."""
    return arrays
